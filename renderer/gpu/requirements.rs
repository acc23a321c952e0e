//! What the renderer needs of a device, published before one exists.

use std::ffi::CStr;

use ash::vk;

use super::Capabilities;

/// The structs that enable the renderer's features on a host's device. The default has the required ones.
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

/// A device limit that has to be higher than Vulkan 1.3 promises.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// Its field in `VkPhysicalDeviceLimits`.
    pub name: &'static CStr,
    /// The lowest value that will do.
    pub least: u32,
    read: fn(&vk::PhysicalDeviceLimits) -> u32,
}

impl Default for Requirements {
    fn default() -> Self {
        Self::enabling(Capabilities::required())
    }
}

impl Requirements {
    /// The lowest version, of the instance and of the device.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;
    /// The required device extensions.
    pub const EXTENSIONS: &[&CStr] = &[ash::khr::push_descriptor::NAME];
    /// What the queue that runs the renderer's commands must be able to do.
    pub const QUEUE_FLAGS: vk::QueueFlags =
        vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());
    /// The subgroup operations that compute shaders use. Any subgroup size will do.
    pub const SUBGROUP_OPERATIONS: vk::SubgroupFeatureFlags = vk::SubgroupFeatureFlags::from_raw(
        vk::SubgroupFeatureFlags::BASIC.as_raw()
            | vk::SubgroupFeatureFlags::VOTE.as_raw()
            | vk::SubgroupFeatureFlags::ARITHMETIC.as_raw(),
    );
    /// The limits that have to be higher than Vulkan's least.
    pub const LIMITS: &[Limit] = &[
        Limit {
            name: c"maxPerStageDescriptorStorageBuffers",
            least: 24,
            read: |limits| limits.max_per_stage_descriptor_storage_buffers,
        },
        Limit {
            name: c"maxComputeWorkGroupInvocations",
            least: 256,
            read: |limits| limits.max_compute_work_group_invocations,
        },
        Limit { name: c"maxComputeWorkGroupSize[0]", least: 256, read: |limits| limits.max_compute_work_group_size[0] },
    ];

    /// With the features of `capabilities` on, and no others. [`Capabilities::offered`] gives all that can be used.
    pub fn enabling(capabilities: Capabilities) -> Self {
        let (features, features_12, features_13) = Default::default();
        let mut structs = Self { features, features_12, features_13 };
        for capability in capabilities.iter() {
            capability.switch(&mut structs).into_iter().for_each(|on| *on = vk::TRUE);
        }
        structs
    }

    /// Names what a device lacks, as the Vulkan specification spells it. It is suitable if the list is empty.
    ///
    /// # Safety
    ///
    /// `physical_device` belongs to `instance`, which was made for [`API_VERSION`](Self::API_VERSION) or later.
    pub unsafe fn missing(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Vec<String> {
        // SAFETY: the caller vouches for the handles.
        let vk::PhysicalDeviceProperties { api_version, limits, .. } =
            unsafe { instance.get_physical_device_properties(physical_device) };
        if api_version < Self::API_VERSION {
            let (major, minor) = (vk::api_version_major(api_version), vk::api_version_minor(api_version));
            return vec![format!("Vulkan 1.3 (it has {major}.{minor})")];
        }
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        // SAFETY: as above, and a 1.3 device knows the subgroup's struct.
        let (offered, families) = unsafe {
            instance.get_physical_device_properties2(physical_device, &mut properties);
            (
                Capabilities::offered(instance, physical_device),
                instance.get_physical_device_queue_family_properties(physical_device),
            )
        };
        let mut missing: Vec<String> = offered.missing().collect();
        for Limit { name, least, read } in Self::LIMITS.iter().filter(|limit| (limit.read)(&limits) < limit.least) {
            missing.push(format!("{} of {least} (it has {})", name.to_string_lossy(), read(&limits)));
        }
        if !subgroup.supported_operations.contains(Self::SUBGROUP_OPERATIONS)
            || !subgroup.supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
        {
            missing.push("subgroup votes and arithmetic in compute shaders".into());
        }
        if !families.iter().any(|family| family.queue_flags.contains(Self::QUEUE_FLAGS)) {
            missing.push("a graphics and compute queue".into());
        }
        missing
    }
}
