//! Tone-maps a view into the host's image, and draws the debug wireframes over it.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use ash::vk::{self, Format, ImageLayout};
use glam::{UVec2, Vec2};

use super::{area, shaders};
use crate::Error;
use crate::Target;
use crate::gpu::{Attachments, Commands, Device, Image, Pipeline, Raster};
use crate::resident::Resident;
use crate::shared::*;
use crate::view::{ToneMap, View};

/// A rendered view.
pub struct Source<'a> {
    pub picture: &'a Image,
    /// The part of it that is the view's.
    pub size: [u32; 2],
    pub exposure: Option<&'a Image>,
    /// Whether anti-aliasing has taken its jitter out.
    pub is_accumulated: bool,
}

struct Pipelines {
    tone_map: Pipeline,
    lights: Pipeline,
    bounds: Pipeline,
}

pub struct Output {
    device: Arc<Device>,
    pipelines: HashMap<Format, Pipelines>,
    nearest: vk::Sampler,
}

impl Output {
    pub fn new(device: &Arc<Device>, nearest: vk::Sampler) -> Self {
        Self { device: device.clone(), pipelines: HashMap::new(), nearest }
    }

    pub fn prepare(&mut self, format: Format) -> Result<(), Error> {
        if let Entry::Vacant(entry) = self.pipelines.entry(format) {
            let build = |name, vertex, fragment, topology| {
                Pipeline::raster(
                    &self.device,
                    name,
                    Raster { colors: &[format], topology, ..Raster::new(vertex, Some(fragment)) },
                )
            };
            let (triangles, lines) = (vk::PrimitiveTopology::TRIANGLE_LIST, vk::PrimitiveTopology::LINE_LIST);
            entry.insert(Pipelines {
                tone_map: build("output", &shaders::OUTPUT_VERT, &shaders::OUTPUT_FRAG, triangles)?,
                lights: build("light wireframes", &shaders::WIREFRAME_VERT, &shaders::WIREFRAME_FRAG, lines)?,
                bounds: build("bounds wireframes", &shaders::WIREFRAME_VERT_BOUNDS, &shaders::WIREFRAME_FRAG, lines)?,
            });
        }
        Ok(())
    }

    pub fn record(
        &mut self,
        commands: &mut Commands,
        resident: &Resident,
        view: &View,
        Source { picture, size, exposure, is_accumulated }: Source,
        target: &Target,
    ) -> Result<(), Error> {
        puffin::profile_function!();
        self.prepare(target.format)?;
        let pipelines = &self.pipelines[&target.format];
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let area = area(size).offset(vk::Offset2D { x: target.offset[0] as i32, y: target.offset[1] as i32 });

        commands.begin_pass(c"output");
        commands.transition_raw(target.image, range, target.layout_in, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        commands.begin_rendering(&Attachments {
            colors: &[(target.view, vk::AttachmentLoadOp::DONT_CARE)],
            depth: None,
            area,
        });
        commands.bind_image(BIND_HDR, picture, self.nearest);
        commands.bind_image(BIND_EXPOSURE, exposure.unwrap_or(picture), self.nearest);
        let constants = OutputConstants {
            uv_scale: UVec2::from(size).as_vec2() / UVec2::from(picture.shape.size).as_vec2(),
            is_metered: exposure.is_some().into(),
            unused: 0,
            tone_map: (view.tone_map == ToneMap::PbrNeutral && view.debug_view.is_none()).into(),
            encode_srgb: (!takes_linear(target.format)).into(),
        };
        commands.use_pipeline(&pipelines.tone_map, &constants);
        let shift = if is_accumulated { view.clip_jitter() } else { Vec2::ZERO };
        commands.draw(3, 0..1);
        if view.debug.bounds {
            commands.use_pipeline(&pipelines.bounds, &shift);
            for (number, chunk) in resident.instances.chunks.matching(|_| true) {
                commands
                    .draw(DEBUG_BOX_VERTICES, number * CHUNK_SIZE..number * CHUNK_SIZE + chunk.members.len() as u32);
            }
        }
        if view.debug.lights {
            commands.use_pipeline(&pipelines.lights, &shift);
            commands.draw(DEBUG_LIGHT_VERTICES, 0..resident.lights.records.len());
        }
        commands.end_rendering();
        commands.transition_raw(target.image, range, ImageLayout::COLOR_ATTACHMENT_OPTIMAL, target.layout_out);
        commands.end_pass();
        Ok(())
    }
}

/// Whether a shader writes linear values: to floats, and to formats that encode sRGB themselves.
fn takes_linear(format: Format) -> bool {
    matches!(
        format,
        Format::R8G8B8A8_SRGB
            | Format::B8G8R8A8_SRGB
            | Format::A8B8G8R8_SRGB_PACK32
            | Format::B10G11R11_UFLOAT_PACK32
            | Format::E5B9G9R9_UFLOAT_PACK32
            | Format::R16G16B16A16_SFLOAT
            | Format::R32G32B32A32_SFLOAT
    )
}
