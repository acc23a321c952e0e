//! What a host lends to a renderer.

use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;

use super::{Allocator, Capabilities, Requirements};

/// Takes a renderer's messages. It is called on the thread that calls the renderer, and must not call the renderer.
pub type LogCallback = Arc<dyn Fn(log::Level, &str) + Send + Sync>;

/// A device that a host lends to a renderer, which calls Vulkan through these tables alone.
///
/// A host that has raw handles gets the tables from [`Dispatch`].
#[derive(Clone)]
pub struct HostDevice<'a> {
    /// The loader's entry point.
    pub entry: &'a ash::Entry,
    /// The instance, made for [`Requirements::API_VERSION`] or later.
    pub instance: &'a ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: &'a ash::Device,
    /// The features and extensions that the device was made with. Default: the required ones.
    pub enabled: Capabilities,
    /// The family of the queue that will run the renderer's commands.
    pub queue_family: u32,
    /// The family of a second queue, for light culling. If it is another one, the renderer's buffers and the images that
    /// light culling reads are shared between the two, and need no transfer of ownership. Default: none.
    pub compute_queue_family: Option<u32>,
    /// With a count of `n`, the host promises that at most `n - 1` of the renderer's frames still run when it begins
    /// another, and older ones retire by themselves. Default: none, and the host calls [`retire`](crate::Renderer::retire).
    pub frames_in_flight: Option<NonZeroU32>,
    /// The most samples of a trilinear texture read, within the device's limit; 1 is off. It needs
    /// [`SamplerAnisotropy`](super::Capability::SamplerAnisotropy). Default: 8, and 1 on a software device, where it is slow.
    pub anisotropy: Option<u8>,
    /// Whether the instance has `VK_EXT_debug_utils`. With it, objects have names and passes have labels. Default: false.
    pub debug_utils: bool,
    /// A cache for the renderer's pipelines. Default: null.
    pub pipeline_cache: vk::PipelineCache,
    /// Where all device and staging memory comes from. Default: a [`DefaultAllocator`](super::DefaultAllocator) for
    /// each renderer.
    pub allocator: Option<Arc<dyn Allocator>>,
    /// Where messages go. Default: the `log` crate.
    pub log: Option<LogCallback>,
}

impl<'a> HostDevice<'a> {
    /// A device that was made with [`Requirements::default`] and [`Requirements::EXTENSIONS`], and all the defaults.
    pub fn new(
        entry: &'a ash::Entry,
        instance: &'a ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &'a ash::Device,
        queue_family: u32,
    ) -> Self {
        Self {
            entry,
            instance,
            physical_device,
            device,
            enabled: Capabilities::required(),
            queue_family,
            compute_queue_family: None,
            frames_in_flight: None,
            anisotropy: None,
            debug_utils: false,
            pipeline_cache: vk::PipelineCache::null(),
            allocator: None,
            log: None,
        }
    }

    /// Names what the renderer needs, and the device lacks or the host has not enabled.
    ///
    /// # Safety
    ///
    /// The handles are valid.
    pub unsafe fn missing(&self) -> Vec<String> {
        // SAFETY: the caller vouches for the handles.
        let (mut missing, families) = unsafe {
            (
                Requirements::missing(self.instance, self.physical_device),
                self.instance.get_physical_device_queue_family_properties(self.physical_device),
            )
        };
        let disabled: Vec<String> = self.enabled.missing().filter(|name| !missing.contains(name)).collect();
        missing.extend(disabled);
        let can = |family: u32, flags| families.get(family as usize).is_some_and(|it| it.queue_flags.contains(flags));
        if !can(self.queue_family, Requirements::QUEUE_FLAGS) {
            missing.push(format!("graphics and compute on queue family {}", self.queue_family));
        }
        let unable = self.compute_queue_family.filter(|&family| !can(family, vk::QueueFlags::COMPUTE));
        missing.extend(unable.map(|family| format!("compute on queue family {family}")));
        missing
    }
}

/// Function tables for a host's raw handles. It owns nothing, and can be dropped once the renderer is made.
pub struct Dispatch {
    /// The loader's functions.
    pub entry: ash::Entry,
    /// The instance's.
    pub instance: ash::Instance,
    /// The device's.
    pub device: ash::Device,
}

impl Dispatch {
    /// Looks up every function through the host's `vkGetInstanceProcAddr`.
    ///
    /// # Safety
    ///
    /// `instance` was made through that entry point, and `device` from `instance`.
    pub unsafe fn load(
        get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
        instance: vk::Instance,
        device: vk::Device,
    ) -> Self {
        // SAFETY: the caller vouches for all three.
        unsafe {
            let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
            let instance = ash::Instance::load(entry.static_fn(), instance);
            Self { device: ash::Device::load(instance.fp_v1_0(), device), entry, instance }
        }
    }

    /// As [`HostDevice::new`].
    pub fn host_device(&self, physical_device: vk::PhysicalDevice, queue_family: u32) -> HostDevice<'_> {
        HostDevice::new(&self.entry, &self.instance, physical_device, &self.device, queue_family)
    }
}
