//! An image for the renderer's output that no window shows, and the way back to the CPU.

use std::sync::Arc;

use ash::vk;

use super::owned::Owned;
use super::{HostError, Vulkan};
use crate::Target;

/// What a pixel of the output holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Srgb,
    Float,
}

impl Encoding {
    pub fn format(self) -> vk::Format {
        match self {
            Self::Srgb => vk::Format::R8G8B8A8_SRGB,
            Self::Float => vk::Format::R32G32B32A32_SFLOAT,
        }
    }

    fn bytes(self) -> u64 {
        match self {
            Self::Srgb => 4,
            Self::Float => 16,
        }
    }
}

pub(super) struct Offscreen {
    pub size: [u32; 2],
    encoding: Encoding,
    view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    /// Made when it is first read, as timed frames never are.
    readback: Option<(Owned<vk::Buffer>, Owned<vk::DeviceMemory>)>,
    vulkan: Arc<Vulkan>,
}

impl Offscreen {
    /// Neither side of `size` is 0.
    pub fn new(vulkan: &Arc<Vulkan>, size: [u32; 2], encoding: Encoding) -> Result<Self, HostError> {
        // SAFETY: the physical device is this instance's.
        let limits = unsafe { vulkan.instance.raw.get_physical_device_properties(vulkan.physical_device) }.limits;
        let limit = limits.max_image_dimension2_d;
        if size[0].max(size[1]) > limit {
            return Err(HostError::TooLarge { size, limit });
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(encoding.format())
            .extent(extent(size))
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let device = &vulkan.device;
        // SAFETY: every device has both formats for these uses, and the memory fits the image.
        let (image, memory) = unsafe {
            let image = vulkan.own(device.create_image(&info, None)?, ash::Device::destroy_image, "headless output");
            let (needs, local) = (device.get_image_memory_requirements(*image), vk::MemoryPropertyFlags::DEVICE_LOCAL);
            let memory = vulkan.allocate(needs, vk::MemoryPropertyFlags::empty(), local, "headless output")?;
            device.bind_image_memory(*image, *memory, 0)?;
            (image, memory)
        };
        let view = vulkan.color_view(*image, encoding.format(), "headless output")?;
        Ok(Self { size, encoding, view, image, _memory: memory, readback: None, vulkan: vulkan.clone() })
    }

    pub fn target(&self) -> Target {
        Target {
            image: *self.image,
            view: *self.view,
            format: self.encoding.format(),
            offset: [0, 0],
            layout_in: vk::ImageLayout::UNDEFINED,
            layout_out: vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
        }
    }

    /// Makes the buffer that [`copy`](Self::copy) fills, unless it exists.
    pub fn prepare_readback(&mut self) -> Result<(), HostError> {
        use vk::MemoryPropertyFlags as Memory;
        if self.readback.is_none() {
            let (vulkan, device) = (&self.vulkan, &self.vulkan.device);
            let info = vk::BufferCreateInfo::default().size(self.bytes()).usage(vk::BufferUsageFlags::TRANSFER_DST);
            // SAFETY: the size is not 0, and the memory fits the buffer.
            unsafe {
                let buffer = vulkan.own(device.create_buffer(&info, None)?, ash::Device::destroy_buffer, "read-back");
                let needs = device.get_buffer_memory_requirements(*buffer);
                let mappable = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
                let memory = vulkan.allocate(needs, mappable, Memory::HOST_CACHED, "read-back")?;
                device.bind_buffer_memory(*buffer, *memory, 0)?;
                self.readback = Some((buffer, memory));
            }
        }
        Ok(())
    }

    /// Records the copy to the CPU, after the renderer's output.
    pub fn copy(&self, commands: vk::CommandBuffer) {
        let (buffer, _) = self.readback.as_ref().expect("the read-back is prepared");
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent(self.size));
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let device = &self.vulkan.device;
        // SAFETY: the command buffer is open, and the output left the image in this layout, behind a full barrier.
        unsafe {
            device.cmd_copy_image_to_buffer(commands, *self.image, self.target().layout_out, **buffer, &[region]);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
        }
    }

    /// Converts each pixel that was copied, once that frame has retired.
    pub fn read<P: bytemuck::Pod, T>(&self, convert: impl Fn(P) -> T) -> Result<Vec<T>, HostError> {
        puffin::profile_function!();
        let (_, memory) = self.readback.as_ref().expect("the read-back is prepared");
        let device = &self.vulkan.device;
        // SAFETY: the memory is coherent, the device has finished with it, and the slice ends before the unmap.
        unsafe {
            let mapped = device.map_memory(**memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            let bytes = std::slice::from_raw_parts(mapped.cast::<u8>(), self.bytes() as usize);
            let pixels = bytemuck::cast_slice(bytes).iter().copied().map(convert).collect();
            device.unmap_memory(**memory);
            Ok(pixels)
        }
    }

    fn bytes(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1]) * self.encoding.bytes()
    }
}

fn extent([width, height]: [u32; 2]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth: 1 }
}
