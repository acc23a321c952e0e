//! Replaces a view's picture with one of the renderer's own data.

use std::sync::Arc;

use ash::vk::{self, AttachmentLoadOp as Load, ImageLayout};

use super::gbuffer::Drawing;
use super::{area, geometry, shaders};
use crate::gpu::{Attachments, Belt, Blend, Commands, Device, Image, ImageShape, Pipeline, Raster, SamplerState};
use crate::shadows::{Cache, ViewShadows};
use crate::shared::*;
use crate::{DebugView, Error};

/// Every device can blend it, and it counts to 2,048.
const OVERDRAW_FORMAT: vk::Format = vk::Format::R16_SFLOAT;

pub struct DebugViews {
    device: Arc<Device>,
    show: Pipeline,
    show_atlas: Pipeline,
    overdraw: Pipeline,
    nearest: vk::Sampler,
    patches: Vec<AtlasPatch>,
}

impl DebugViews {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let overdraw = Raster {
            streams: geometry::ALL,
            colors: &[OVERDRAW_FORMAT],
            blend: Blend::Sum,
            ..Raster::new(&shaders::POSITION_VERT, Some(&shaders::OVERDRAW_FRAG))
        };
        Ok(Self {
            device: device.clone(),
            show: Pipeline::compute(device, "debug view", &shaders::DEBUG_VIEW_COMP)?,
            show_atlas: Pipeline::compute(device, "show shadow atlas", &shaders::SHOW_ATLAS_COMP)?,
            overdraw: Pipeline::raster(device, "overdraw", overdraw)?,
            nearest: device.sampler(SamplerState::clamped(vk::Filter::NEAREST))?,
            patches: Vec::new(),
        })
    }

    /// Draws a phase of the G-buffer again, with no depth test, into a count for each pixel.
    pub fn record_overdraw(
        &self,
        commands: &mut Commands,
        counts: &mut Option<Image>,
        size: [u32; 2],
        drawing: &Drawing,
    ) -> Result<(), Error> {
        let shape = ImageShape::flat(size, OVERDRAW_FORMAT);
        let counts = super::or_made(counts, || {
            Image::new(&self.device, "overdraw", shape, vk::ImageUsageFlags::COLOR_ATTACHMENT)
        })?;
        let is_first = drawing.phase == PHASE_EARLY;
        if is_first {
            counts.discard_contents();
        }
        commands.begin_pass(c"overdraw");
        commands.transition(counts, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        let colors = &[(counts.view(), if is_first { Load::CLEAR } else { Load::LOAD })];
        commands.begin_rendering(&Attachments { colors, depth: None, area: area(drawing.size) });
        geometry::bind(commands, drawing.resident);

        for (list, number) in drawing.plan.kinds.iter().filter_map(|kind| kind.batch()).enumerate() {
            let batch = drawing.resident.instances.batches.get(number);
            batch.bind_textures(commands, &drawing.resident.assets, self.nearest);
            commands.use_pipeline(&self.overdraw, &());
            commands.set_faces(!batch.double_sided, batch.mirrored != drawing.frustum.mirrored);
            drawing.culled.draw(commands, drawing.plan, list);
        }
        commands.end_rendering();
        commands.transition(counts, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.end_pass();
        commands.bind_image(BIND_OVERDRAW, counts, self.nearest);
        Ok(())
    }

    /// Follows the resolve, and reads what is bound for it. `unread` stands in for images that `shown` does not need.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        belt: &mut Belt,
        shown: DebugView,
        [hdr, unread]: [&Image; 2],
        size: [u32; 2],
        (shadows, cache): (&ViewShadows, &Cache),
    ) -> Result<(), Error> {
        let [columns, rows] = size.map(|side| side.div_ceil(8));
        commands.begin_pass(c"debug view");
        if shown != DebugView::Overdraw {
            commands.bind_image(BIND_OVERDRAW, unread, self.nearest);
        }
        commands.transition(hdr, ImageLayout::GENERAL);
        commands.bind_image(BIND_HDR_OUT, hdr, vk::Sampler::null());
        commands.dispatch(&self.show, &(shown as u32), [columns, rows, 1]);
        if shown == DebugView::ShadowAtlas {
            self.patches.clear();
            shadows.atlas_patches(cache, size.into(), &mut self.patches);
            let count = self.patches.len() as u32;
            commands.bind(BIND_ATLAS_PATCHES, belt.write(&self.patches)?);
            commands.dispatch_groups(&self.show_atlas, &count, count);
        }
        commands.transition(hdr, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.end_pass();
        Ok(())
    }
}
