//! A device of our own, with one queue.

use std::ffi::{CStr, CString};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, vk};

use super::instance::Instance;
use super::pipeline_cache::PipelineCache;
use super::{DeviceInfo, HostError, Messages};
use crate::gpu::{Capabilities, HostDevice, Requirements};

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
pub struct VulkanOptions {
    /// An index or a part of a name, as [`DeviceInfo::choose`] takes. Default: the best suitable device.
    pub device: Option<String>,
    /// Whether to load the validation layer, with synchronisation checks. It is slow. Default: false.
    pub validation: bool,
    /// Where validation messages go. Read it after the device is dropped, and it also has reports of leaks.
    pub messages: Messages,
    /// A folder that keeps built pipelines: read when the device opens, and written when it is dropped. Default: none.
    pub pipeline_cache: Option<PathBuf>,
}

/// An instance, a device with every capability that it offers, and a queue. Any number of hosts and threads may share it.
pub struct Vulkan {
    pub(super) instance: Arc<Instance>,
    pub(super) physical_device: vk::PhysicalDevice,
    pub(super) device: ash::Device,
    pub(super) queue_family: u32,
    enabled: Capabilities,
    pipeline_cache: Option<PipelineCache>,
    queue: Mutex<vk::Queue>,
    names: Option<ext::debug_utils::Device>,
    info: DeviceInfo,
}

impl Vulkan {
    /// Opens a device that needs no display.
    pub fn new(options: &VulkanOptions) -> Result<Arc<Self>, HostError> {
        let instance = Instance::new(options.validation, options.messages.clone(), &[])?;
        Self::open(Arc::new(instance), options, &[], |_, _| true)
    }

    /// Lists every device, suitable or not. There is at least one.
    pub fn devices(options: &VulkanOptions) -> Result<Vec<DeviceInfo>, HostError> {
        Ok(Instance::new(options.validation, options.messages.clone(), &[])?.devices()?.0)
    }

    /// Opens a device with more `extensions`, on a queue family that `presents`.
    pub(super) fn open(
        instance: Arc<Instance>,
        options: &VulkanOptions,
        extensions: &[&CStr],
        presents: impl Fn(vk::PhysicalDevice, u32) -> bool,
    ) -> Result<Arc<Self>, HostError> {
        puffin::profile_function!();
        let find_family = |handle| {
            // SAFETY: the handle is this instance's.
            let families = unsafe { instance.raw.get_physical_device_queue_family_properties(handle) };
            (0..families.len() as u32).find(|&family| {
                families[family as usize].queue_flags.contains(Requirements::QUEUE_FLAGS) && presents(handle, family)
            })
        };
        let (mut devices, handles) = instance.devices()?;
        for device in devices.iter_mut().filter(|device| device.missing.is_empty()) {
            if find_family(handles[device.index]).is_none() {
                device.missing.push("a queue that presents to this display".into());
            }
        }
        let info = DeviceInfo::choose(&devices, options.device.as_deref())?.clone();
        let physical_device = handles[info.index];
        let queue_family = find_family(physical_device).expect("a suitable device has a queue");

        // SAFETY: the handle is this instance's, and a suitable device has the version.
        let enabled = unsafe { Capabilities::offered(&instance.raw, physical_device) };
        let mut required = Requirements::enabling(enabled);
        let extensions: Vec<_> =
            enabled.extensions().map(CStr::as_ptr).chain(extensions.iter().map(|name| name.as_ptr())).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&required.features)
            .push_next(&mut required.features_12)
            .push_next(&mut required.features_13);
        // SAFETY: the device offers all that `create` asks for.
        let device = unsafe { instance.raw.create_device(physical_device, &create, None) }?;
        // SAFETY: the device was made with this queue.
        let queue = unsafe { device.get_device_queue(queue_family, 0) };
        let names = instance.debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &device));
        // SAFETY: the properties are those of the device.
        let pipeline_cache = options.pipeline_cache.as_ref().and_then(|folder| unsafe {
            PipelineCache::open(&device, &instance.raw.get_physical_device_properties(physical_device), folder)
        });
        log::info!("using {} ({})", info.name, info.driver);
        let vulkan = Self {
            instance,
            physical_device,
            device,
            queue_family,
            enabled,
            pipeline_cache,
            queue: Mutex::new(queue),
            names,
            info,
        };
        vulkan.named(vulkan.device.handle(), "host device");
        vulkan.named(queue, "host queue");
        Ok(Arc::new(vulkan))
    }

    /// The device that was chosen.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// The validation warnings and errors since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        self.instance.messages.take()
    }

    /// The handles, to make a [`Renderer`](crate::Renderer) or objects of one's own. Drop those first.
    pub fn host_device(&self) -> HostDevice<'_> {
        let Instance { entry, raw, debug_utils, .. } = &*self.instance;
        HostDevice {
            enabled: self.enabled,
            debug_utils: *debug_utils,
            pipeline_cache: self.pipeline_cache.as_ref().map_or(vk::PipelineCache::null(), |cache| cache.handle),
            ..HostDevice::new(entry, raw, self.physical_device, &self.device, self.queue_family)
        }
    }

    /// The queue, which is the caller's alone while it holds the guard.
    pub fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Names one of this device's objects for debuggers and validation messages.
    pub(super) fn named<H: vk::Handle + Copy>(&self, handle: H, name: &str) -> H {
        if let (Some(names), Ok(name)) = (&self.names, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: callers pass an object that they have just made. A name that fails to stick does no harm.
            _ = unsafe { names.set_debug_utils_object_name(&info) };
        }
        handle
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: every host holds this, so all are gone, and each waited for its work.
        unsafe {
            self.pipeline_cache.take().into_iter().for_each(|cache| cache.close(&self.device));
            self.device.destroy_device(None);
        }
    }
}
