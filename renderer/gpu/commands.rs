//! Records into the host's command buffer.
//!
//! The frame is one chain, each step needing the one before it. So every dispatch, render pass and run of transfers
//! starts with one memory barrier from the kind of work before it, and no resource is tracked but for image layouts.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, ImageLayout, PipelineStageFlags2 as Stage};
use bytemuck::Pod;
use smallvec::SmallVec;

use super::pipeline::PUSH_CONSTANT_BYTES;
use super::{Device, Image, Pipeline, Slice, Timers};
use crate::shaders::Modules;
use crate::shared::{BIND_TEXTURES, Draw, GROUPS_PER_ROW, TEXTURE_COUNT};

const BINDINGS: usize = (BIND_TEXTURES + TEXTURE_COUNT) as usize;
const ANY_ACCESS: Access = Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw());
const COMPUTE: Stage = Stage::from_raw(Stage::COMPUTE_SHADER.as_raw() | Stage::DRAW_INDIRECT.as_raw());

/// What a render pass draws to. Each attachment is in its optimal layout, and is stored.
pub(crate) struct Attachments<'a> {
    pub colors: &'a [(vk::ImageView, vk::AttachmentLoadOp)],
    /// Clearing sets it to 0, the far plane.
    pub depth: Option<(vk::ImageView, vk::AttachmentLoadOp)>,
    pub area: vk::Rect2D,
}

pub(crate) struct Commands {
    device: Arc<Device>,
    raw: vk::CommandBuffer,
    timers: Timers,
    /// Which of the frame's views the next passes belong to.
    pub view: usize,
    /// The custom material whose variants of pipelines are used, until the render pass ends.
    pub material: Option<Modules>,
    /// What `bind_texture` applies, from `Device::bias_samplers`.
    pub mip_bias: i8,
    last_work: Stage,
    buffers: [vk::DescriptorBufferInfo; BINDINGS],
    images: [vk::DescriptorImageInfo; BINDINGS],
}

/// Records one command.
macro_rules! record {
    ($commands:ident.$call:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: `new` was promised a recording command buffer, and dropped objects live until their frame retires.
        unsafe { $commands.device.raw.$call($commands.raw, $($argument),*) }
    };
}

impl Commands {
    /// # Safety
    ///
    /// `raw` is recording outside a render pass, on a graphics and compute queue, until [`finish`](Self::finish).
    pub unsafe fn new(device: &Arc<Device>, raw: vk::CommandBuffer, mut timers: Timers) -> Self {
        // SAFETY: the caller vouches for the command buffer.
        unsafe { timers.reset(raw) };
        let (buffers, images) = ([Default::default(); BINDINGS], [Default::default(); BINDINGS]);
        Self {
            device: device.clone(),
            raw,
            timers,
            view: 0,
            material: None,
            mip_bias: 0,
            last_work: Stage::ALL_COMMANDS,
            buffers,
            images,
        }
    }

    /// Lets the host read what was copied for it.
    pub fn finish(mut self) -> Timers {
        self.last_work = Stage::ALL_COMMANDS;
        self.barrier(Stage::ALL_COMMANDS | Stage::HOST);
        self.timers
    }

    pub fn abandon(self) -> Timers {
        self.timers
    }

    pub fn raw(&self) -> vk::CommandBuffer {
        self.raw
    }

    /// Lets the host's commands follow, and the next work follow them, with no barrier of the host's.
    pub fn yield_to_host(&mut self) {
        self.barrier(Stage::ALL_COMMANDS);
    }

    /// Goes on in another command buffer, and returns the last.
    ///
    /// # Safety
    ///
    /// As for [`new`](Self::new); a compute queue's is given only compute work.
    pub unsafe fn switch_to(&mut self, raw: vk::CommandBuffer) -> vk::CommandBuffer {
        self.last_work = Stage::ALL_COMMANDS;
        std::mem::replace(&mut self.raw, raw)
    }

    /// Says whether the next passes are for a queue that may lack graphics.
    pub fn set_aside(&mut self, is_aside: bool) {
        self.timers.is_aside = is_aside;
    }

    /// Starts a debug label and a timer.
    pub fn begin_pass(&mut self, name: &'static CStr) {
        // SAFETY: see `record`.
        unsafe {
            if let Some(debug_utils) = &self.device.debug_utils {
                debug_utils.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(name));
            }
            self.timers.begin(self.raw, name, self.view);
        }
    }

    pub fn end_pass(&mut self) {
        // SAFETY: see `record`.
        unsafe {
            self.timers.end(self.raw);
            if let Some(debug_utils) = &self.device.debug_utils {
                debug_utils.cmd_end_debug_utils_label(self.raw);
            }
        }
    }

    /// Gives a buffer to every later shader that uses `binding`.
    pub fn bind(&mut self, binding: u32, slice: Slice) {
        self.buffers[binding as usize] = slice.descriptor();
    }

    /// Gives an image, in its present layout, to every later shader that uses `binding`.
    pub fn bind_image(&mut self, binding: u32, image: &Image, sampler: vk::Sampler) {
        self.images[binding as usize] =
            vk::DescriptorImageInfo { sampler, image_view: image.view(), image_layout: image.layout.get() };
    }

    /// The same for a material's texture.
    pub fn bind_texture(&mut self, binding: u32, image: &Image, sampler: vk::Sampler) {
        let sampler = if self.mip_bias == 0 { sampler } else { self.device.biased(sampler, self.mip_bias) };
        self.bind_image(binding, image, sampler);
    }

    pub fn transition(&mut self, image: &Image, layout: ImageLayout) {
        let old = image.layout.replace(layout);
        if old != layout {
            self.transition_raw(image.raw, image.shape.range(), old, layout);
        }
    }

    pub fn transition_raw(
        &mut self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        old: ImageLayout,
        new: ImageLayout,
    ) {
        let barrier = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(ANY_ACCESS)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .old_layout(old)
            .new_layout(new)
            .image(image)
            .subresource_range(range)];
        record!(self.cmd_pipeline_barrier2(&vk::DependencyInfo::default().image_memory_barriers(&barrier)));
    }

    /// Starts transfers that do not depend on each other.
    pub fn begin_transfers(&mut self) {
        self.barrier(Stage::ALL_TRANSFER);
    }

    pub fn fill(&mut self, slice: Slice, word: u32) {
        if slice.size > 0 {
            record!(self.cmd_fill_buffer(slice.buffer, slice.offset, slice.size, word));
        }
    }

    /// Copies all of `from` to the start of `to`.
    pub fn copy(&mut self, from: Slice, to: Slice) {
        let region =
            vk::BufferCopy { src_offset: from.offset, dst_offset: to.part(0, from.size).offset, size: from.size };
        self.copy_regions(from.buffer, to.buffer, &[region]);
    }

    pub(super) fn copy_regions(&mut self, from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]) {
        record!(self.cmd_copy_buffer(from, to, regions));
    }

    /// Copies rectangles, each with its layer, to the same places in another image of the same format.
    pub fn copy_rects(&mut self, from: &Image, to: &Image, rects: &[(u32, vk::Rect2D)]) {
        if rects.is_empty() {
            return;
        }
        self.transition(from, ImageLayout::TRANSFER_SRC_OPTIMAL);
        self.transition(to, ImageLayout::TRANSFER_DST_OPTIMAL);
        self.begin_transfers();
        for &(layer, rect) in rects {
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(from.shape.range().aspect_mask)
                .base_array_layer(layer)
                .layer_count(1);
            let offset = vk::Offset3D { x: rect.offset.x, y: rect.offset.y, z: 0 };
            let region = vk::ImageCopy {
                src_subresource: layers,
                src_offset: offset,
                dst_subresource: layers,
                dst_offset: offset,
                extent: rect.extent.into(),
            };
            record!(self.cmd_copy_image(from.raw, from.layout.get(), to.raw, to.layout.get(), &[region]));
        }
    }

    pub(super) fn copy_to_image(&mut self, from: vk::Buffer, to: vk::Image, region: vk::BufferImageCopy) {
        record!(self.cmd_copy_buffer_to_image(from, to, ImageLayout::TRANSFER_DST_OPTIMAL, &[region]));
    }

    pub fn dispatch(&mut self, pipeline: &Pipeline, constants: &impl Pod, [x, y, z]: [u32; 3]) {
        if x != 0 && y != 0 {
            self.barrier(COMPUTE);
            self.use_pipeline(pipeline, constants);
            record!(self.cmd_dispatch(x, y, z));
        }
    }

    /// Dispatches at least `groups` groups, which shaders number with `GROUP_INDEX`.
    pub fn dispatch_groups(&mut self, pipeline: &Pipeline, constants: &impl Pod, groups: u32) {
        self.dispatch(pipeline, constants, [groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1]);
    }

    pub fn dispatch_indirect(&mut self, pipeline: &Pipeline, constants: &impl Pod, groups: Slice) {
        self.barrier(COMPUTE);
        self.use_pipeline(pipeline, constants);
        record!(self.cmd_dispatch_indirect(groups.buffer, groups.offset));
    }

    /// Starts a render pass, with its area as viewport and scissor.
    pub fn begin_rendering(&mut self, attachments: &Attachments) {
        self.begin_rendering_with(attachments, None);
    }

    /// The same, with a depth image that is only tested against, in the layout for that.
    pub fn begin_rendering_over(&mut self, attachments: &Attachments, depth: &Image) {
        let depth = vk::RenderingAttachmentInfo::default().image_view(depth.view()).image_layout(depth.layout.get());
        self.begin_rendering_with(attachments, Some(depth.store_op(vk::AttachmentStoreOp::NONE)));
    }

    fn begin_rendering_with(&mut self, attachments: &Attachments, read_depth: Option<vk::RenderingAttachmentInfo>) {
        self.barrier(Stage::ALL_GRAPHICS);
        let attachment = |layout: ImageLayout, (view, load): (vk::ImageView, vk::AttachmentLoadOp)| {
            vk::RenderingAttachmentInfo::default().image_view(view).image_layout(layout).load_op(load)
        };
        let colors: SmallVec<[_; 2]> =
            attachments.colors.iter().map(|&color| attachment(ImageLayout::COLOR_ATTACHMENT_OPTIMAL, color)).collect();
        let depth =
            attachments.depth.map(|depth| attachment(ImageLayout::DEPTH_ATTACHMENT_OPTIMAL, depth)).or(read_depth);
        let info = vk::RenderingInfo::default().render_area(attachments.area).layer_count(1).color_attachments(&colors);
        record!(self.cmd_begin_rendering(&depth.as_ref().map_or(info, |depth| info.depth_attachment(depth))));
        self.set_viewport(attachments.area, attachments.area);
    }

    pub fn end_rendering(&mut self) {
        self.material = None;
        record!(self.cmd_end_rendering());
    }

    pub fn set_viewport(&mut self, area: vk::Rect2D, scissor: vk::Rect2D) {
        let (x, y, width, height) =
            (area.offset.x as f32, area.offset.y as f32, area.extent.width as f32, area.extent.height as f32);
        record!(self.cmd_set_viewport(0, &[vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }]));
        record!(self.cmd_set_scissor(0, &[scissor]));
    }

    pub fn set_culling(&mut self, faces: vk::CullModeFlags) {
        record!(self.cmd_set_cull_mode(faces));
    }

    pub fn set_faces(&mut self, cull_back: bool, mirrored: bool) {
        self.set_culling(if cull_back { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE });
        record!(self.cmd_set_front_face(if mirrored {
            vk::FrontFace::CLOCKWISE
        } else {
            vk::FrontFace::COUNTER_CLOCKWISE
        }));
    }

    /// Brings triangles nearer by that many steps of the depth's last digit, and pixels' worth of their slope.
    pub fn set_depth_bias(&mut self, steps: f32, pixels: f32) {
        record!(self.cmd_set_depth_bias(steps, 0.0, pixels));
    }

    /// Sets part of the depth attachment to the far plane.
    pub fn clear_depth(&mut self, rect: vk::Rect2D) {
        let depth = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH);
        record!(self.cmd_clear_attachments(&[depth], &[vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 }]));
    }

    pub fn bind_geometry<const N: usize>(&mut self, indices: Slice, streams: [Slice; N]) {
        record!(self.cmd_bind_index_buffer(indices.buffer, indices.offset, vk::IndexType::UINT32));
        record!(self.cmd_bind_vertex_buffers(
            0,
            &streams.map(|stream| stream.buffer),
            &streams.map(|stream| stream.offset)
        ));
    }

    /// Binds a pipeline, with no culling or bias, and with the resources that are now bound to the numbers that it uses.
    pub fn use_pipeline(&mut self, pipeline: &Pipeline, constants: &impl Pod) {
        self.push_constants(pipeline, constants);
        let pipeline = pipeline.variant(self.material.as_ref());
        record!(self.cmd_bind_pipeline(pipeline.bind_point, pipeline.raw));
        // Only now: the last pipeline may have been a host's, in which these are not dynamic.
        if pipeline.bind_point == vk::PipelineBindPoint::GRAPHICS {
            self.set_faces(false, false);
            self.set_depth_bias(0.0, 0.0);
        }
        let writes = pipeline.bindings.iter().map(|binding| {
            self.descriptor_write(binding).unwrap_or_else(|| panic!("binding {} is set", binding.binding))
        });
        let writes: SmallVec<[_; 32]> = writes.collect();
        if !writes.is_empty() {
            // SAFETY: see `record`; the writes follow the pipeline's own layout.
            unsafe {
                self.device.push_descriptor.cmd_push_descriptor_set(
                    self.raw,
                    pipeline.bind_point,
                    pipeline.layout,
                    0,
                    &writes,
                )
            };
        }
    }

    /// What is now bound to that number, if anything is.
    pub fn descriptor_write(&self, binding: &vk::DescriptorSetLayoutBinding) -> Option<vk::WriteDescriptorSet<'_>> {
        let (buffer, image) = (&self.buffers[binding.binding as usize], &self.images[binding.binding as usize]);
        let write =
            vk::WriteDescriptorSet::default().dst_binding(binding.binding).descriptor_type(binding.descriptor_type);
        (buffer.range > 0 || image.image_view != vk::ImageView::null())
            .then(|| write.buffer_info(std::slice::from_ref(buffer)).image_info(std::slice::from_ref(image)))
    }

    pub fn push_constants<T: Pod>(&mut self, pipeline: &Pipeline, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES) };
        if size_of::<T>() > 0 {
            let pipeline = pipeline.variant(self.material.as_ref());
            record!(self.cmd_push_constants(pipeline.layout, pipeline.stages, 0, bytemuck::bytes_of(constants)));
        }
    }

    pub fn draw(&mut self, vertices: u32, instances: std::ops::Range<u32>) {
        record!(self.cmd_draw(vertices, instances.len() as u32, 0, instances.start));
    }

    pub fn draw_indexed(
        &mut self,
        Draw { index_count, instance_count, first_index, vertex_offset, first_instance }: Draw,
    ) {
        record!(self.cmd_draw_indexed(index_count, instance_count, first_index, vertex_offset as i32, first_instance));
    }

    /// Runs as many of `draws` as the word in `count` says.
    pub fn draw_indirect(&mut self, draws: Slice, count: Slice) {
        let stride = size_of::<Draw>() as u32;
        let most = (draws.size / u64::from(stride)) as u32;
        record!(self.cmd_draw_indexed_indirect_count(
            draws.buffer,
            draws.offset,
            count.buffer,
            count.offset,
            most,
            stride
        ));
    }

    /// Makes `next` wait for the last work. Earlier work is covered too, since that waited for it in the same way.
    fn barrier(&mut self, next: Stage) {
        let last = std::mem::replace(&mut self.last_work, next);
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(last)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(next)
            .dst_access_mask(ANY_ACCESS)];
        record!(self.cmd_pipeline_barrier2(&vk::DependencyInfo::default().memory_barriers(&barrier)));
    }
}
