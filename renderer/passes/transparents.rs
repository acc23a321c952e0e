//! Draws blended surfaces, lines and points over a resolved view, from far to near.
//!
//! They are drawn twice. The first time finds their depths in each pixel, so that they get light lists of their own.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use ash::vk::{self, AttachmentLoadOp as Load, CullModeFlags as Cull, ImageLayout};

use super::Counters;
use super::cull_lights::LightLists;
use super::{DEPTH_FORMAT, area, geometry, or_made, shaders};
use crate::Error;
use crate::draw_plan::BlendedDraw;
use crate::gpu::{Attachments, Blend, Commands, Device, Image, ImageShape, Pipeline, Raster};
use crate::resident::Resident;
use crate::scene::Topology;
use crate::shaders::Shader;
use crate::shared::*;

const RANGE_FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;

/// What a view has once it has seen anything blended.
pub struct BlendedState {
    range: Image,
    pub light_lists: LightLists,
    pub counters: Counters,
}

impl BlendedState {
    pub fn new(device: &Arc<Device>, size: [u32; 2]) -> Result<Self, Error> {
        let shape = ImageShape::flat(size, RANGE_FORMAT);
        Ok(Self {
            range: Image::new(device, "blended depths", shape, vk::ImageUsageFlags::COLOR_ATTACHMENT)?,
            light_lists: LightLists::new(device, size.into())?,
            counters: Counters::new(device)?,
        })
    }
}

/// What both of the passes draw.
pub struct Blending<'a> {
    pub resident: &'a Resident,
    pub draws: &'a [BlendedDraw],
    pub depth: &'a Image,
    pub size: [u32; 2],
    /// Whether the view is mirrored.
    pub mirrored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Range,
    /// Into an image of this format, with the simplest lighting or with all of it.
    Light {
        format: vk::Format,
        is_plain: bool,
    },
}

/// Its pipelines are built once a scene has anything blended.
pub struct Transparents {
    device: Arc<Device>,
    pipelines: HashMap<(Job, Topology), Pipeline>,
    tile_depths: Option<Pipeline>,
    nearest: vk::Sampler,
}

impl Transparents {
    pub fn new(device: &Arc<Device>, nearest: vk::Sampler) -> Self {
        Self { device: device.clone(), pipelines: HashMap::new(), tile_depths: None, nearest }
    }

    /// Builds all that draws one topology into an HDR image of that format.
    pub fn prepare(&mut self, format: vk::Format, topology: Topology) -> Result<(), Error> {
        or_made(&mut self.tile_depths, || {
            Pipeline::compute(&self.device, "blended depths", &shaders::BLENDED_DEPTHS_COMP)
        })?;
        let (bare, vertex) = if topology == Topology::Points {
            (&shaders::POSITION_VERT_POINTS, &shaders::GBUFFER_VERT_POINTS)
        } else {
            (&shaders::POSITION_VERT, &shaders::GBUFFER_VERT_READS_DETAIL)
        };
        for (job, vertex, fragment) in [
            (Job::Range, bare, &shaders::BLENDED_RANGE_FRAG),
            (Job::Light { format, is_plain: true }, vertex, &shaders::TRANSPARENTS_FRAG),
            (Job::Light { format, is_plain: false }, vertex, &shaders::TRANSPARENTS_FRAG_WITH_EVERYTHING),
        ] {
            if let Entry::Vacant(entry) = self.pipelines.entry((job, topology)) {
                entry.insert(build(&self.device, job, topology, vertex, fragment)?);
            }
        }
        Ok(())
    }

    /// Writes the fine tiles' depths: those of the surfaces, and of the air up to `air_depth`.
    pub fn record_depths(&self, commands: &mut Commands, blending: &Blending, state: &BlendedState, air_depth: f32) {
        commands.begin_pass(c"blended depths");
        state.range.discard_contents();
        self.draw(commands, blending, (&state.range, Load::CLEAR), Job::Range);
        commands.bind_image(BIND_BLENDED_RANGE, &state.range, self.nearest);
        if let Some(pipeline) = &self.tile_depths {
            commands.dispatch_groups(pipeline, &air_depth, state.light_lists.levels.count(0).div_ceil(GROUP_SIZE));
        }
        commands.end_pass();
    }

    /// `features` is one of the `RESOLVE_` constants.
    pub fn record(&self, commands: &mut Commands, blending: &Blending, hdr: &Image, features: u32) {
        puffin::profile_function!();
        commands.begin_pass(c"transparents");
        let job = Job::Light { format: hdr.shape.format, is_plain: features == RESOLVE_PLAIN };
        self.draw(commands, blending, (hdr, Load::LOAD), job);
        commands.end_pass();
    }

    fn draw(&self, commands: &mut Commands, blending: &Blending, (target, load): (&Image, Load), job: Job) {
        let Blending { resident, draws, depth, size, mirrored } = *blending;
        commands.transition(target, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        commands.begin_rendering_over(
            &Attachments { colors: &[(target.view(), load)], depth: None, area: area(size) },
            depth,
        );
        geometry::bind(commands, resident);
        for run in draws.chunk_by(|a, b| a.batch == b.batch) {
            let batch = resident.instances.batches.get(run[0].batch);
            let mut texture_use = batch.texture_use();
            texture_use.present |= if batch.topology == Topology::Triangles { 0 } else { HAS_NO_FACES };
            batch.bind_textures(commands, &resident.assets, self.nearest);
            commands.use_pipeline(&self.pipelines[&(job, batch.topology)], &texture_use);
            commands.set_faces(!batch.double_sided, batch.mirrored != mirrored);
            // A decal that lies in an opaque surface wins over it.
            commands.set_depth_bias(16.0, 1.0 / 64.0);
            let has_two_sides = batch.double_sided && batch.topology == Topology::Triangles && job != Job::Range;
            let sides: &[Cull] = if has_two_sides { &[Cull::FRONT, Cull::BACK] } else { &[Cull::NONE] };
            // An object's far side goes first.
            for object in run.chunk_by(|a, b| a.instance.owner.0 == b.instance.owner.0) {
                for &side in sides {
                    if has_two_sides {
                        commands.set_culling(side);
                    }
                    for draw in object {
                        let first_instance = draw.instance.slot;
                        let CullRecord { first_index, index_count, vertex_offset, .. } =
                            *resident.instances.chunks.records.get(first_instance);
                        commands.draw_indexed(Draw {
                            index_count,
                            instance_count: 1,
                            first_index,
                            vertex_offset,
                            first_instance,
                        });
                    }
                }
            }
        }
        commands.end_rendering();
        commands.transition(target, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
    }
}

fn build(
    device: &Arc<Device>,
    job: Job,
    topology: Topology,
    vertex: &Shader,
    fragment: &Shader,
) -> Result<Pipeline, Error> {
    let (name, format, blend) = match job {
        Job::Range => ("blended range", RANGE_FORMAT, Blend::Greatest),
        Job::Light { format, .. } => ("transparents", format, Blend::Filtered),
    };
    let topology = match topology {
        Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        Topology::Points => vk::PrimitiveTopology::POINT_LIST,
    };
    let raster = Raster {
        streams: geometry::ALL,
        topology,
        colors: &[format],
        blend,
        depth: DEPTH_FORMAT,
        writes_depth: false,
        biases_depth: true,
        ..Raster::new(vertex, Some(fragment))
    };
    Pipeline::raster(device, name, raster)
}
