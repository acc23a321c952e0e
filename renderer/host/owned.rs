//! A host's Vulkan objects, named when made and destroyed when dropped.

use std::ops::Deref;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;

use super::Vulkan;

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// Its owner drops it only once the device has finished with it.
pub(super) struct Owned<H: Copy> {
    handle: H,
    destroy: Destroy<H>,
    vulkan: Arc<Vulkan>,
}

impl Vulkan {
    /// Takes charge of an object that this device has just made.
    pub(super) fn own<H: vk::Handle + Copy>(self: &Arc<Self>, handle: H, destroy: Destroy<H>, name: &str) -> Owned<H> {
        Owned { handle: self.named(handle, name), destroy, vulkan: self.clone() }
    }

    pub(super) fn command_pool(self: &Arc<Self>, name: &str) -> VkResult<Owned<vk::CommandPool>> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
        // SAFETY: the device has that family.
        let pool = unsafe { self.device.create_command_pool(&info, None) }?;
        Ok(self.own(pool, ash::Device::destroy_command_pool, name))
    }

    #[cfg(feature = "window")]
    pub(super) fn semaphore(self: &Arc<Self>, name: &str) -> VkResult<Owned<vk::Semaphore>> {
        // SAFETY: the default is a plain binary semaphore.
        let semaphore = unsafe { self.device.create_semaphore(&Default::default(), None) }?;
        Ok(self.own(semaphore, ash::Device::destroy_semaphore, name))
    }

    /// A view of the whole of one of this device's colour images.
    pub(super) fn color_view(
        self: &Arc<Self>,
        image: vk::Image,
        format: vk::Format,
        name: &str,
    ) -> VkResult<Owned<vk::ImageView>> {
        let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(range.level_count(1).layer_count(1));
        // SAFETY: callers pass a live image of that format.
        let view = unsafe { self.device.create_image_view(&info, None) }?;
        Ok(self.own(view, ash::Device::destroy_image_view, name))
    }

    /// Memory of its own for one resource, with the `needed` flags, and the `preferred` ones if a type has them.
    pub(super) fn allocate(
        self: &Arc<Self>,
        requirements: vk::MemoryRequirements,
        needed: vk::MemoryPropertyFlags,
        preferred: vk::MemoryPropertyFlags,
        name: &str,
    ) -> VkResult<Owned<vk::DeviceMemory>> {
        // SAFETY: the physical device is this instance's.
        let memory = unsafe { self.instance.raw.get_physical_device_memory_properties(self.physical_device) };
        let find = |flags| {
            (0..memory.memory_type_count).find(|&index| {
                requirements.memory_type_bits & (1 << index) != 0
                    && memory.memory_types[index as usize].property_flags.contains(flags)
            })
        };
        let index = find(needed | preferred).or_else(|| find(needed)).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let heap = memory.memory_heaps[memory.memory_types[index as usize].heap_index as usize];
        if requirements.size > heap.size {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        let info = vk::MemoryAllocateInfo::default().allocation_size(requirements.size).memory_type_index(index);
        // SAFETY: the type is one of the device's, and its heap is large enough.
        let memory = unsafe { self.device.allocate_memory(&info, None) }?;
        Ok(self.own(memory, ash::Device::free_memory, name))
    }
}

impl<H: Copy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the object is this device's, and its owner has waited for the work that used it.
        unsafe { (self.destroy)(&self.vulkan.device, self.handle, None) };
    }
}
