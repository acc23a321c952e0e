//! Redraws the stale parts of the shadow atlas.

use std::sync::Arc;

use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage};
use glam::UVec2;

use super::cull_instances::CullInstances;
use super::{DEPTH_FORMAT, area, geometry, shaders};
use crate::Error;
use crate::draw_plan::ListKind;
use crate::gpu::{Attachments, Belt, Buffer, Commands, Device, Image, ImageShape, Pipeline, Raster};
use crate::host_objects::{HostObjects, HostPass};
use crate::resident::Resident;
use crate::shadows::{Redraw, RedrawRegion};
use crate::shared::*;

pub struct Shadow {
    device: Arc<Device>,
    /// For opaque and masked casters, each with depth clipped and clamped.
    pipelines: [[Pipeline; 2]; 2],
    atlas: Image,
    /// Holds the still casters of pages that moving ones overlap. It exists once there are any.
    copy: Option<Image>,
    summarize: Pipeline,
    summaries: Buffer,
    nearest: vk::Sampler,
}

/// Spare texels at the end of each row. Rows a power of two apart would all compete for the same cache sets.
const ROW_PADDING: u32 = 16;

fn atlas_image(device: &Arc<Device>, name: &'static str, (side, layers): (u32, u32)) -> Result<Image, Error> {
    let shape =
        ImageShape { layers: Some(layers.max(1)), ..ImageShape::flat([side + ROW_PADDING, side.max(1)], DEPTH_FORMAT) };
    Image::new(device, name, shape, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
}

/// The corner of a layer that holds all its work, if the clears are much of that. Devices clear a whole render area
/// faster than rectangles in it.
fn mostly_cleared(clears: &[(u32, vk::Rect2D)], regions: &[RedrawRegion]) -> Option<[u32; 2]> {
    let size = |rect: vk::Rect2D| UVec2::new(rect.extent.width, rect.extent.height);
    let rects = clears.iter().map(|clear| clear.1).chain(regions.iter().map(|region| region.scissor));
    let ends = rects.map(|rect| UVec2::new(rect.offset.x as u32, rect.offset.y as u32) + size(rect));
    let corner = ends.fold(UVec2::ONE, UVec2::max);
    let cleared: u32 = clears.iter().map(|clear| size(clear.1).element_product()).sum();
    (2 * cleared >= corner.element_product()).then_some(corner.into())
}

impl Shadow {
    pub fn new(device: &Arc<Device>, nearest: vk::Sampler) -> Result<Self, Error> {
        let build = |name, raster: Raster| -> Result<[Pipeline; 2], Error> {
            let with =
                |clamp_depth| Pipeline::raster(device, name, Raster { depth: DEPTH_FORMAT, clamp_depth, ..raster });
            Ok([with(false)?, with(true)?])
        };
        let opaque = Raster { streams: geometry::ALL, ..Raster::new(&shaders::SHADOW_VERT, None) };
        let masked =
            Raster { streams: geometry::ALL, ..Raster::new(&shaders::SHADOW_VERT_MASKED, Some(&shaders::SHADOW_FRAG)) };
        let pipelines = [build("opaque casters", opaque)?, build("masked casters", masked)?];
        Ok(Self {
            device: device.clone(),
            pipelines,
            atlas: atlas_image(device, "shadow atlas", (0, 0))?,
            copy: None,
            summarize: Pipeline::compute(device, "summarize shadows", &shaders::SUMMARIZE_SHADOWS_COMP)?,
            summaries: Buffer::storage(device, "shadow summaries")?,
            nearest,
        })
    }

    /// Forgets the images' layouts, since the frame that changed them will not run.
    pub fn abandon(&self) {
        self.copy.iter().chain([&self.atlas]).for_each(Image::discard_contents);
    }

    /// Gives the images the cache's side and layers.
    pub fn prepare(&mut self, shape: (u32, u32), redraw: &Redraw) -> Result<(), Error> {
        self.summaries.reserve_for::<ShadowSummary>((shape.0 / SHADOW_CELL).pow(2).saturating_mul(shape.1))?;
        if shape.1 > 0 && shape != (self.atlas.shape.size[1], self.atlas.shape.layers.unwrap_or(0)) {
            (self.atlas, self.copy) = (atlas_image(&self.device, "shadow atlas", shape)?, None);
        }
        if self.copy.is_none() && !redraw.saves.is_empty() {
            self.copy = Some(atlas_image(&self.device, "still shadows", shape)?);
        }
        Ok(())
    }

    pub fn atlas(&self) -> &Image {
        &self.atlas
    }

    /// The size of a texel in the atlas's coordinates.
    pub fn texel_size(&self) -> glam::Vec2 {
        UVec2::from(self.atlas.shape.size).as_vec2().recip()
    }

    /// The cells along a side of the atlas.
    pub fn cells(&self) -> u32 {
        self.atlas.shape.size[1] / SHADOW_CELL
    }

    /// Runs `redraw`, whose plan is culled, and leaves the atlas bound for the resolve.
    pub fn record(
        &self,
        commands: &mut Commands,
        belt: &mut Belt,
        resident: &Resident,
        redraw: &Redraw,
        culled: &CullInstances,
        host: HostObjects,
    ) -> Result<(), Error> {
        puffin::profile_function!();
        if redraw.texels > 0 {
            commands.begin_pass(c"shadows");
            geometry::bind(commands, resident);
            let draw = |commands: &mut Commands, region: &RedrawRegion| {
                self.draw(commands, resident, redraw, culled, host, region)
            };
            self.render(commands, &redraw.clears, redraw.blank_layers, &redraw.first, draw);
            if let Some(copy) = &self.copy {
                commands.copy_rects(&self.atlas, copy, &redraw.saves);
                commands.copy_rects(copy, &self.atlas, &redraw.restores);
            }
            self.render(commands, &[], 0, &redraw.moving, draw);
            commands.end_pass();
        }
        commands.transition(&self.atlas, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.bind_image(BIND_SHADOW_ATLAS, &self.atlas, self.nearest);
        commands.bind(BIND_SHADOW_SUMMARIES, self.summaries.slice());
        if !redraw.summaries.is_empty() {
            let count = redraw.summaries.len() as u32;
            commands.bind(BIND_SUMMARY_JOBS, belt.write(&redraw.summaries)?);
            commands.begin_pass(c"summarize shadows");
            commands.dispatch_groups(&self.summarize, &count, count);
            commands.end_pass();
        }
        Ok(())
    }

    /// One render pass for each layer that has work. Both lists are sorted by layer.
    fn render(
        &self,
        commands: &mut Commands,
        mut clears: &[(u32, vk::Rect2D)],
        blank_layers: u64,
        mut regions: &[RedrawRegion],
        draw: impl Fn(&mut Commands, &RedrawRegion),
    ) {
        while let Some(layer) =
            clears.first().map(|clear| clear.0).into_iter().chain(regions.first().map(|region| region.tile.layer)).min()
        {
            let (own_clears, own_regions);
            (own_clears, clears) = clears.split_at(clears.partition_point(|clear| clear.0 == layer));
            (own_regions, regions) = regions.split_at(regions.partition_point(|region| region.tile.layer == layer));
            commands.transition(&self.atlas, ImageLayout::DEPTH_ATTACHMENT_OPTIMAL);
            let is_blank = blank_layers.unbounded_shr(layer) & 1 != 0;
            let whole = is_blank.then(|| mostly_cleared(own_clears, own_regions)).flatten();
            let load = if whole.is_some() { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD };
            let (depth, size) = (Some((self.atlas.layer_view(layer), load)), whole.unwrap_or(self.atlas.shape.size));
            commands.begin_rendering(&Attachments { colors: &[], depth, area: area(size) });
            own_clears.iter().filter(|_| whole.is_none()).for_each(|&(_, rect)| commands.clear_depth(rect));
            own_regions.iter().for_each(|region| draw(commands, region));
            commands.end_rendering();
        }
    }

    fn draw(
        &self,
        commands: &mut Commands,
        resident: &Resident,
        redraw: &Redraw,
        culled: &CullInstances,
        host: HostObjects,
        region: &RedrawRegion,
    ) {
        commands.set_viewport(region.tile.rect([0; 2], [region.tile.side; 2]), region.scissor);
        for list in region.lists.clone() {
            let (batch, mut constants) = (
                redraw.plan.kinds[list].batch().map(|number| resident.instances.batches.get(number)),
                region.constants,
            );
            if batch.is_some_and(|batch| batch.hosted) {
                let pass = HostPass::Shadow { clamp_depth: region.clamps_depth };
                host.draw_list(commands, resident, (&redraw.plan, list), pass, constants.clip_from_relative);
                geometry::bind(commands, resident);
                continue;
            }
            if let Some(batch) = batch {
                let (used, base) = (batch.texture_use(), TEXTURE_BASE_COLOR as usize);
                (constants.uv_linear, constants.uv_offset_x, constants.uv_offset_y) =
                    (used.linear[base], used.offset[base].x, used.offset[base].y);
                (constants.has_texture, constants.second_uv) = (used.present & 1 << base, used.second_uv & 1 << base);
                batch.bind_textures(commands, &resident.assets, self.nearest);
            } else {
                commands.material = None;
            }
            commands.use_pipeline(
                &self.pipelines[usize::from(batch.is_some_and(|batch| batch.masked))][usize::from(region.clamps_depth)],
                &constants,
            );
            // A map's Y points up, where a view's points down, so its front faces wind the other way.
            let kind = redraw.plan.kinds[list];
            commands.set_faces(matches!(kind, ListKind::Solids { .. }), kind == ListKind::Solids { mirrored: false });
            culled.draw(commands, &redraw.plan, list);
        }
    }
}
