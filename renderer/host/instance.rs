//! The Vulkan instance, its validation messages, and the devices that it offers.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, vk};

use super::HostError;
use crate::gpu::Requirements;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Collects the validation layer's warnings and errors. Clones share one list, which outlives the device.
#[derive(Clone, Debug, Default)]
pub struct Messages(Arc<Mutex<Vec<String>>>);

impl Messages {
    /// The messages since the last call, oldest first.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'_> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        // General messages are the loader's remarks on other drivers, not on our use of Vulkan.
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    list: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the `Instance` keeps the list alive until it is destroyed.
    let (message, list) = unsafe { ((*data).message_as_c_str(), &*list.cast::<Mutex<Vec<String>>>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    log::error!("{message}");
    list.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}

/// A device that the system offers.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// Its place in Vulkan's list, from 0.
    pub index: usize,
    /// Vulkan's `deviceName`.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether it is a discrete GPU, an integrated one, or a CPU.
    pub kind: vk::PhysicalDeviceType,
    /// The Vulkan version that it supports: major, minor and patch.
    pub version: [u32; 3],
    /// What the renderer needs and the device lacks. It is suitable if this is empty.
    pub missing: Vec<String>,
}

impl DeviceInfo {
    /// Picks the device whose index is `wanted`, or else the best suitable one whose name holds it, in any case.
    /// Discrete GPUs are best, then integrated ones, virtual ones, and CPUs.
    pub fn choose<'a>(devices: &'a [Self], wanted: Option<&str>) -> Result<&'a Self, HostError> {
        use vk::PhysicalDeviceType as Kind;
        let wanted = wanted.unwrap_or_default();
        // A number that is no index, such as 4090, is a part of a name. One digit is always an index.
        let matching: Vec<&Self> = match wanted.parse::<usize>() {
            Ok(index) if index < devices.len().max(10) => devices.get(index).into_iter().collect(),
            _ => devices.iter().filter(|device| device.name.to_lowercase().contains(&wanted.to_lowercase())).collect(),
        };
        if matching.is_empty() {
            let names: Vec<_> = devices.iter().map(|device| format!("{} {}", device.index, device.name)).collect();
            return Err(HostError::NoSuchDevice { wanted: wanted.into(), devices: names.join(", ") });
        }
        let best_first = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::CPU];
        let rank = |device: &&Self| best_first.iter().take_while(|&&kind| kind != device.kind).count();
        matching.iter().copied().filter(|device| device.missing.is_empty()).min_by_key(rank).ok_or_else(|| {
            let lacks = matching.iter().map(|device| format!("{} lacks {}", device.name, device.missing.join(", ")));
            HostError::UnsuitableDevice(lacks.collect::<Vec<_>>().join("; "))
        })
    }
}

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub debug_utils: bool,
    pub messages: Messages,
    messenger: vk::DebugUtilsMessengerEXT,
}

impl Instance {
    /// `extensions` are those that a window needs.
    pub fn new(validation: bool, messages: Messages, extensions: &[*const c_char]) -> Result<Self, HostError> {
        puffin::profile_function!();
        // SAFETY: the system's loader is trusted, and `entry` outlives all that is loaded from it.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| HostError::NoLoader(error.to_string()))?;
        let offers = |layer: Option<&CStr>, name: &CStr| {
            // SAFETY: the call takes no handle.
            let offered = unsafe { entry.enumerate_instance_extension_properties(layer) };
            offered.unwrap_or_default().iter().any(|offer| offer.extension_name_as_c_str() == Ok(name))
        };
        let debug_utils = validation || offers(None, ext::debug_utils::NAME);
        let mut extensions = extensions.to_vec();
        extensions.extend(debug_utils.then_some(ext::debug_utils::NAME.as_ptr()));

        let application = vk::ApplicationInfo::default().engine_name(c"Lucerna").api_version(Requirements::API_VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut messenger_info = messages.messenger_info();
        // Without the second, current layers leave what shaders read and write out of synchronisation checks.
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| vk::LayerSettingEXT {
            value_count: 1,
            p_values: std::ptr::from_ref(&vk::TRUE).cast(),
            ..vk::LayerSettingEXT::default()
                .layer_name(VALIDATION_LAYER)
                .setting_name(name)
                .ty(vk::LayerSettingTypeEXT::BOOL32)
        });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if validation {
            info = info.enabled_layer_names(&layers).push_next(&mut messenger_info);
            // Layers before 1.3.272 have only the older way to turn checks on.
            if offers(Some(VALIDATION_LAYER), ext::layer_settings::NAME) {
                // The extension is left off: older loaders refuse its name, and the layer reads the chain anyway.
                info = info.push_next(&mut settings);
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info = info.push_next(&mut features);
            }
        }
        // SAFETY: all that `info` points to outlives the call.
        let created = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = created.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => HostError::NoValidationLayer,
            // A window's extensions come from the driver.
            vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_EXTENSION_NOT_PRESENT => HostError::NoDriver,
            other => other.into(),
        })?;
        let mut instance = Self { entry, raw, debug_utils, messages, messenger: Default::default() };
        if validation {
            let info = instance.messages.messenger_info();
            // SAFETY: the extension is enabled, and the messenger is destroyed before the list that it fills.
            instance.messenger = unsafe { instance.debug().create_debug_utils_messenger(&info, None) }?;
        }
        Ok(instance)
    }

    /// Every device, with its handle at the same index. There is at least one.
    pub fn devices(&self) -> Result<(Vec<DeviceInfo>, Vec<vk::PhysicalDevice>), HostError> {
        // SAFETY: the instance is alive.
        let handles = match unsafe { self.raw.enumerate_physical_devices() } {
            Ok(handles) if !handles.is_empty() => handles,
            Ok(_) | Err(vk::Result::ERROR_INITIALIZATION_FAILED) => return Err(HostError::NoDriver),
            Err(other) => return Err(other.into()),
        };
        Ok((handles.iter().enumerate().map(|(index, &handle)| self.describe(index, handle)).collect(), handles))
    }

    fn describe(&self, index: usize, handle: vk::PhysicalDevice) -> DeviceInfo {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: the handle is this instance's, and a device from 1.2 on knows the driver's struct.
        let (properties, missing) = unsafe {
            let properties = self.raw.get_physical_device_properties(handle);
            if properties.api_version >= vk::API_VERSION_1_2 {
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                self.raw.get_physical_device_properties2(handle, &mut chain);
            }
            (properties, Requirements::missing(&self.raw, handle))
        };
        let [name, driver_name, driver_version] =
            [properties.device_name_as_c_str(), driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
                .map(|text| text.unwrap_or_default().to_string_lossy());
        DeviceInfo {
            index,
            name: name.into(),
            driver: format!("{driver_name} {driver_version}"),
            kind: properties.device_type,
            version: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(properties.api_version)),
            missing,
        }
    }

    fn debug(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device and surface holds the instance, so all are gone.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                self.debug().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
