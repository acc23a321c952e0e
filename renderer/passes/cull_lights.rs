//! Bins a view's lights into tiles, from the largest down.
//!
//! Each level gathers a tile's lights into a list and tests that list against the tile's 32 children, so the cost
//! follows the lights in view. Lists keep the lights' own order, whatever order groups run in.

use std::sync::Arc;

use glam::UVec2;

use super::shaders;
use super::{Counters, Levels};
use crate::gpu::{Buffer, Commands, Device, Pipeline};
use crate::shared::*;
use crate::{Error, TileSize};

/// With fewer places in the groups of lights in view, finding the tiles' planes costs more than it saves.
const PLANES_FROM: u32 = 1024;

fn tile_size(level: u32) -> UVec2 {
    let width = 1 << (TILE_WIDTHS_LOG2 >> (4 * level) & 15);
    UVec2::new(width, (32 << (5 * level)) / width)
}

/// A view's tiles and their lights.
pub struct LightLists {
    pub levels: Levels,
    /// Those of the largest size, which decide how much memory it takes.
    room: Levels,
    view_lights: Buffer,
    light_bounds: Buffer,
    planes: Buffer,
    depths: Buffer,
    lists: Buffer,
    fine_lists: Buffer,
    pool: Buffer,
    block_owners: Buffer,
    /// What recent frames asked for. A frame that wants more than there is is slower, not wrong.
    blocks_wanted: u32,
    fine_words_wanted: u32,
    most_words: u32,
    lights_per_round: u32,
}

impl LightLists {
    pub fn new(device: &Arc<Device>, size: UVec2) -> Result<Self, Error> {
        let levels = Levels::new(size, tile_size);
        Ok(Self {
            levels,
            room: levels,
            fine_lists: Buffer::storage_for::<FineList>(device, "fine tile lists", levels.count(0))?,
            planes: Buffer::storage_for::<TilePlanes>(device, "tile planes", levels.count(0))?,
            light_bounds: Buffer::storage(device, "light bounds")?,
            view_lights: Buffer::storage(device, "lights in view")?,
            depths: Buffer::storage_for::<TileDepth>(device, "tile depths", levels.total())?,
            lists: Buffer::storage_for::<TileList>(device, "tile lists", levels.total() - levels.count(0))?,
            pool: Buffer::storage(device, "light list pool")?,
            block_owners: Buffer::storage(device, "light list owners")?,
            blocks_wanted: 0,
            fine_words_wanted: 0,
            lights_per_round: if device.is_software { SOFTWARE_ROUND } else { 1 << ENTRY_INDEX_BITS },
            most_words: device.limits.max_storage_buffer_range.min(512 << 20) / 4,
        })
    }

    /// Learns from a finished frame how much room the next ones need.
    pub fn follow(&mut self, totals: &Totals) {
        let slowly_falling = |old: u32, new: u32| new.max(old - old / 32);
        let blocks = totals.blocks_wanted.into_iter().fold(0, u32::saturating_add);
        self.blocks_wanted = slowly_falling(self.blocks_wanted, blocks);
        self.fine_words_wanted = slowly_falling(self.fine_words_wanted, totals.fine_words_wanted);
    }

    /// Makes room for that many lights, and fills in their part of the uniforms.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        light_count: u32,
        uniforms: &mut ViewUniforms,
    ) -> Result<(), Error> {
        self.levels = Levels::new(uniforms.size, tile_size);
        let (root_blocks, fine) = (light_count.div_ceil(32), self.levels.0[0]);
        let pool_start = root_blocks * (32 + self.room.count(TILE_LEVELS - 1));
        // At first, room for each light in 8 lists, and for a few blocks in every list.
        let guess = 8 * root_blocks + root_blocks.min(8) * (self.room.total() - self.room.count(0));
        let pool_blocks = guess
            .max(self.blocks_wanted.saturating_add(self.blocks_wanted / 4))
            .min(self.most_words.saturating_sub(pool_start) / BLOCK_WORDS);
        let fine_words = (light_count.min(48) * self.room.count(0))
            .max(self.fine_words_wanted.saturating_add(self.fine_words_wanted / 4));
        let blocks_end = pool_start + pool_blocks * BLOCK_WORDS;
        let pool_end = blocks_end + fine_words.min(self.most_words.saturating_sub(blocks_end));
        self.view_lights.reserve_for::<ViewLight>(light_count + 1)?;
        self.light_bounds.reserve_for::<LightBounds>(light_count + 1)?;
        self.pool.shrink_toward::<u32>(pool_end)?;
        if let Err(error) = self.pool.reserve_for::<u32>(pool_end) {
            // Only the root list is needed for a right picture.
            self.most_words = pool_end / 2;
            return if self.most_words > pool_start {
                self.prepare(commands, light_count, uniforms)
            } else {
                Err(error)
            };
        }
        self.block_owners.reserve_for::<[u32; 2]>(pool_blocks)?;
        *uniforms = ViewUniforms {
            tiles: self.levels.0,
            light_count,
            root_blocks,
            pool_start,
            pool_blocks,
            pool_end,
            has_planes: (light_count >= PLANES_FROM).into(),
            lights_per_round: self.lights_per_round,
            resolve_groups: glam::UVec3::new(
                fine.x,
                fine.y.div_ceil(BAND_ROWS * BAND_INTERLEAVE) * BAND_ROWS,
                BAND_INTERLEAVE,
            ),
            ..*uniforms
        };

        self.bind(commands);
        commands.fill(self.view_lights.slice().items::<ViewLight>(0, 1), 0);
        commands.fill(self.pool.slice().items::<u32>(0, pool_start), 0);
        Ok(())
    }

    pub fn bind(&self, commands: &mut Commands) {
        commands.bind(BIND_VIEW_LIGHTS, self.view_lights.slice());
        commands.bind(BIND_LIGHT_BOUNDS, self.light_bounds.slice());
        commands.bind(BIND_TILE_PLANES, self.planes.slice());
        commands.bind(BIND_TILE_DEPTHS, self.depths.slice());
        commands.bind(BIND_TILE_LISTS, self.lists.slice());
        commands.bind(BIND_FINE_LISTS, self.fine_lists.slice());
        commands.bind(BIND_LIST_POOL, self.pool.slice());
        commands.bind(BIND_BLOCK_OWNERS, self.block_owners.slice());
    }
}

pub struct CullLights {
    tile_depths: Pipeline,
    place: Pipeline,
    /// For the lists of 32x32 tiles, and for larger ones.
    gather: [Pipeline; 2],
    test: [Pipeline; 2],
    list: Pipeline,
}

impl CullLights {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let build = |name, shader| Pipeline::compute(device, name, shader);
        Ok(Self {
            tile_depths: build("tile depths", &shaders::TILE_DEPTHS_COMP)?,
            place: build("place lights", &shaders::PLACE_LIGHTS_COMP)?,
            list: build("list lights", &shaders::LIST_LIGHTS_COMP)?,
            gather: [
                build("gather lights", &shaders::GATHER_LIGHTS_COMP)?,
                build("gather many lights", &shaders::GATHER_LIGHTS_COMP_WIDE)?,
            ],
            test: [
                build("test light shapes", &shaders::TEST_LIGHTS_COMP_FINE)?,
                build("test light bounds", &shaders::TEST_LIGHTS_COMP)?,
            ],
        })
    }

    /// Level 0 comes from the G-buffer, and each other from the one below.
    pub fn record_tile_depths(&self, commands: &mut Commands, lists: &LightLists, first_level: u32) {
        commands.begin_pass(c"tile depths");
        for level in first_level..TILE_LEVELS - 1 {
            commands.dispatch_groups(&self.tile_depths, &level, lists.levels.count(level).div_ceil(GROUP_SIZE));
        }
        commands.end_pass();
    }

    /// Needs the tiles' depths, if the view culls its lights.
    pub fn record(
        &self,
        commands: &mut Commands,
        lists: &LightLists,
        counters: &Counters,
        uniforms: &ViewUniforms,
        size: TileSize,
    ) {
        puffin::profile_function!();
        commands.begin_pass(c"place lights");
        commands.dispatch_groups(&self.place, &(), uniforms.light_count / GROUP_SIZE);
        commands.end_pass();
        if uniforms.cull_lights == 0 {
            return;
        }
        let finest_level = size as u32;
        for level in (finest_level.max(1)..TILE_LEVELS).rev() {
            let (tiles, coarse) = (lists.levels.0[level as usize], usize::from(level > 1));
            commands.begin_pass(c"gather lights");
            commands.dispatch(&self.gather[coarse], &level, [tiles.x, tiles.y, 1]);
            commands.end_pass();
            if level == finest_level {
                break;
            }
            commands.begin_pass(if level > 1 { c"test light bounds" } else { c"test light shapes" });
            commands.dispatch_indirect(&self.test[coarse], &level, counters.list_tests(level));
            commands.end_pass();
        }
        commands.begin_pass(c"list lights");
        commands.dispatch(&self.list, &finest_level, [lists.levels.0[1].x, lists.levels.0[1].y, 1]);
        commands.end_pass();
    }
}
