//! What the renderer needs of a device, published before one exists.
#![allow(unsafe_code, reason = "asks a physical device what it has")]

use std::ffi::CStr;

use ash::vk;

/// The version, extensions and features that a host must enable on the device that it lends to a renderer.
///
/// A host that needs more turns its own features on in these structs before it chains them.
#[derive(Clone, Copy, Debug)]
pub struct Requirements {
    /// For `VkDeviceCreateInfo::pEnabledFeatures`.
    pub features: vk::PhysicalDeviceFeatures,
    /// For `VkDeviceCreateInfo`'s chain.
    pub features_12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// For `VkDeviceCreateInfo`'s chain.
    pub features_13: vk::PhysicalDeviceVulkan13Features<'static>,
}

/// Gives the one list of features both to what enables them and to what checks them.
macro_rules! required_features {
    ($($group:ident . $feature:ident : $name:literal,)*) => {
        impl Default for Requirements {
            fn default() -> Self {
                let mut required = Self::no_features();
                $(required.$group.$feature = vk::TRUE;)*
                required
            }
        }

        fn missing_features(offered: &Requirements) -> impl Iterator<Item = &'static str> {
            [$((offered.$group.$feature == vk::FALSE).then_some($name)),*].into_iter().flatten()
        }
    };
}

required_features! {
    features.multi_draw_indirect: "multiDrawIndirect",
    features.draw_indirect_first_instance: "drawIndirectFirstInstance",
    features.full_draw_index_uint32: "fullDrawIndexUint32",
    features.depth_clamp: "depthClamp",
    features.dual_src_blend: "dualSrcBlend",
    features.shader_storage_image_write_without_format: "shaderStorageImageWriteWithoutFormat",
    features_12.draw_indirect_count: "drawIndirectCount",
    features_12.separate_depth_stencil_layouts: "separateDepthStencilLayouts",
    features_13.dynamic_rendering: "dynamicRendering",
    features_13.synchronization2: "synchronization2",
}

impl Requirements {
    /// The lowest version, of the instance and of the device.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;
    /// The device extensions to enable.
    pub const EXTENSIONS: &[&CStr] = &[ash::khr::push_descriptor::NAME];
    /// What the queue that runs the renderer's commands must be able to do.
    pub const QUEUE_FLAGS: vk::QueueFlags =
        vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());

    /// Names what a device lacks, as the Vulkan specification spells it. It is suitable if the list is empty.
    ///
    /// # Safety
    ///
    /// `physical_device` belongs to `instance`, which was made for [`API_VERSION`](Self::API_VERSION) or later.
    pub unsafe fn missing(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Vec<String> {
        // SAFETY: the caller vouches for the handles.
        let version = unsafe { instance.get_physical_device_properties(physical_device) }.api_version;
        if version < Self::API_VERSION {
            let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
            return vec![format!("Vulkan 1.3 (it has {major}.{minor})")];
        }
        let mut offered = Self::no_features();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut offered.features_12)
            .push_next(&mut offered.features_13);
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        // SAFETY: as above, and a 1.3 device knows every struct in both chains.
        let (extensions, families) = unsafe {
            instance.get_physical_device_features2(physical_device, &mut features);
            instance.get_physical_device_properties2(physical_device, &mut properties);
            (
                instance.enumerate_device_extension_properties(physical_device).unwrap_or_default(),
                instance.get_physical_device_queue_family_properties(physical_device),
            )
        };
        offered.features = features.features;

        let is_offered = |name: &CStr| extensions.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name));
        let absent = Self::EXTENSIONS.iter().filter(|name| !is_offered(name));
        let mut missing: Vec<String> = absent.map(|name| name.to_string_lossy().into()).collect();
        missing.extend(missing_features(&offered).map(String::from));
        let operations =
            vk::SubgroupFeatureFlags::BASIC | vk::SubgroupFeatureFlags::VOTE | vk::SubgroupFeatureFlags::ARITHMETIC;
        if !subgroup.supported_operations.contains(operations)
            || !subgroup.supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
        {
            missing.push("subgroup votes and arithmetic in compute shaders".into());
        }
        if !families.iter().any(|family| family.queue_flags.contains(Self::QUEUE_FLAGS)) {
            missing.push("a graphics and compute queue".into());
        }
        missing
    }

    fn no_features() -> Self {
        Self { features: Default::default(), features_12: Default::default(), features_13: Default::default() }
    }
}
