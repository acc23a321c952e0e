//! Draws what egui has laid out over a window's picture.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, ImageData, TextureId, TexturesDelta};
use egui_ash_renderer::{DynamicRendering, Options, Renderer};

use super::owned::Owned;
use super::runner::Runner;
use super::{HostError, MAX_FRAMES_IN_FLIGHT, Vulkan};
use crate::Target;

/// One frame of an egui interface, for [`Windowed::set_overlay`](super::Windowed::set_overlay).
pub struct Overlay {
    /// From `Context::tessellate`.
    pub primitives: Vec<ClippedPrimitive>,
    /// From `FullOutput`. A change waits for the frames in flight.
    pub textures: TexturesDelta,
    /// From `FullOutput`.
    pub pixels_per_point: f32,
}

/// Its owner drops it only once the device has finished with it.
pub(super) struct Painter {
    renderer: Renderer,
    /// egui-ash-renderer lets the driver discard the rest of a texture when it updates a part, so each is sent whole.
    images: HashMap<TextureId, ImageDelta>,
    /// The textures that the next overlay no longer uses.
    to_free: Vec<TextureId>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    pool: Owned<vk::CommandPool>,
    vulkan: Arc<Vulkan>,
}

impl Painter {
    pub fn new(vulkan: &Arc<Vulkan>, format: vk::Format) -> Result<Self, HostError> {
        let options = Options {
            in_flight_frames: MAX_FRAMES_IN_FLIGHT,
            srgb_framebuffer: matches!(format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB),
            ..Default::default()
        };
        let renderer = Renderer::with_default_allocator(
            &vulkan.instance.raw,
            vulkan.physical_device,
            vulkan.device.clone(),
            DynamicRendering { color_attachment_format: format, depth_attachment_format: None },
            options,
        )?;
        Ok(Self {
            renderer,
            images: HashMap::new(),
            to_free: Vec::new(),
            primitives: Vec::new(),
            pixels_per_point: 1.0,
            pool: vulkan.command_pool("overlay command pool")?,
            vulkan: vulkan.clone(),
        })
    }

    pub fn set(&mut self, overlay: Overlay, runner: &mut Runner) -> Result<(), HostError> {
        let freed = std::mem::replace(&mut self.to_free, overlay.textures.free);
        if !freed.is_empty() || !overlay.textures.set.is_empty() {
            runner.wait_until(0)?;
            self.images.retain(|id, _| !freed.contains(id));
            self.renderer.free_textures(&freed)?;
            let mut changed: Vec<_> = overlay.textures.set.iter().map(|&(id, _)| id).collect();
            changed.dedup();
            overlay.textures.set.into_iter().for_each(|(id, delta)| self.merge(id, delta));
            let whole: Vec<_> = changed.iter().filter_map(|id| Some((*id, self.images.get(id)?.clone()))).collect();
            self.renderer.set_textures(*self.vulkan.queue(), *self.pool, &whole)?;
        }
        (self.primitives, self.pixels_per_point) = (overlay.primitives, overlay.pixels_per_point);
        Ok(())
    }

    fn merge(&mut self, id: TextureId, delta: ImageDelta) {
        let Some([left, top]) = delta.pos else {
            self.images.insert(id, delta);
            return;
        };
        if let Some(ImageDelta { image: ImageData::Color(whole), .. }) = self.images.get_mut(&id) {
            let (whole, ImageData::Color(part)) = (Arc::make_mut(whole), delta.image);
            for (at, &color) in part.pixels.iter().enumerate() {
                whole[(left + at % part.width(), top + at / part.width())] = color;
            }
        }
    }

    /// Records the overlay onto a target that is in its final layout, and leaves it so.
    pub fn record(&mut self, commands: vk::CommandBuffer, target: &Target, size: [u32; 2]) -> Result<(), HostError> {
        puffin::profile_function!();
        if self.primitives.is_empty() {
            return Ok(());
        }
        let device = &self.vulkan.device;
        let transition = |from, to| {
            let (stages, access) =
                (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE);
            let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
            let barrier = [vk::ImageMemoryBarrier2::default()
                .image(target.image)
                .subresource_range(range.level_count(1).layer_count(1))
                .src_stage_mask(stages)
                .src_access_mask(access)
                .dst_stage_mask(stages)
                .dst_access_mask(access)
                .old_layout(from)
                .new_layout(to)];
            let info = vk::DependencyInfo::default().image_memory_barriers(&barrier);
            // SAFETY: the buffer is open and outside a render pass, and the image is in that layout.
            unsafe { device.cmd_pipeline_barrier2(commands, &info) };
        };
        let extent = vk::Extent2D { width: size[0], height: size[1] };
        let color = [vk::RenderingAttachmentInfo::default()
            .image_view(target.view)
            .image_layout(ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)];
        let info = vk::RenderingInfo::default().render_area(extent.into()).layer_count(1).color_attachments(&color);

        transition(target.layout_out, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        // SAFETY: the target has that size and the pipeline's format.
        unsafe { device.cmd_begin_rendering(commands, &info) };
        let drawn = self.renderer.cmd_draw(commands, extent, self.pixels_per_point, &self.primitives);
        // SAFETY: it was begun above.
        unsafe { device.cmd_end_rendering(commands) };
        transition(ImageLayout::COLOR_ATTACHMENT_OPTIMAL, target.layout_out);
        Ok(drawn?)
    }
}
