//! The device features and extensions that the renderer needs or can use.

use std::ffi::CStr;

use ash::vk;

use super::Requirements;

/// Gives the one list to what publishes, enables and checks it.
macro_rules! capabilities {
    (
        features { $($feature:ident, $group:ident . $field:ident, $name:literal, $needed:literal, $why:literal;)* }
        extensions { $($extension:ident, $path:expr, $extension_needed:literal, $extension_why:literal;)* }
    ) => {
        /// A feature or a device extension that the renderer needs or can use.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Capability {
            $(#[doc = $why] $feature,)*
            $(#[doc = $extension_why] $extension,)*
        }

        impl Capability {
            /// Every one, features first.
            pub const ALL: &[Self] = &[$(Self::$feature,)* $(Self::$extension,)*];

            /// As the Vulkan specification spells it.
            pub const fn name(self) -> &'static CStr {
                match self {
                    $(Self::$feature => $name,)*
                    $(Self::$extension => $path,)*
                }
            }

            /// Whether no renderer can be made without it.
            pub const fn is_required(self) -> bool {
                match self {
                    $(Self::$feature => $needed,)*
                    $(Self::$extension => $extension_needed,)*
                }
            }

            /// Whether it is an extension, and no feature.
            pub const fn is_extension(self) -> bool {
                matches!(self, $(Self::$extension)|*)
            }

            pub(super) fn switch(self, structs: &mut Requirements) -> Option<&mut vk::Bool32> {
                match self {
                    $(Self::$feature => Some(&mut structs.$group.$field),)*
                    _ => None,
                }
            }
        }
    };
}

capabilities! {
    features {
        MultiDrawIndirect, features.multi_draw_indirect, c"multiDrawIndirect", true,
            "Required: one call draws many instances.";
        DrawIndirectFirstInstance, features.draw_indirect_first_instance, c"drawIndirectFirstInstance", true,
            "Required: a draw names its instance.";
        FullDrawIndexUint32, features.full_draw_index_uint32, c"fullDrawIndexUint32", true,
            "Required: meshes of more than 2²⁴ vertices.";
        DepthClamp, features.depth_clamp, c"depthClamp", true,
            "Required: casters behind a cascade.";
        DualSrcBlend, features.dual_src_blend, c"dualSrcBlend", true,
            "Required: glass tints what lies behind it.";
        StorageImageWriteWithoutFormat, features.shader_storage_image_write_without_format,
            c"shaderStorageImageWriteWithoutFormat", true,
            "Required: one resolve shader for both precisions.";
        DrawIndirectCount, features_12.draw_indirect_count, c"drawIndirectCount", true,
            "Required: culling decides the number of draws.";
        SeparateDepthStencilLayouts, features_12.separate_depth_stencil_layouts, c"separateDepthStencilLayouts", true,
            "Required: layouts for depth alone.";
        DynamicRendering, features_13.dynamic_rendering, c"dynamicRendering", true,
            "Required: every render pass.";
        Synchronization2, features_13.synchronization2, c"synchronization2", true,
            "Required: every barrier.";
        TextureCompressionBc, features.texture_compression_bc, c"textureCompressionBC", false,
            "Optional: block-compressed textures stay compressed. Without it they are decoded as they are uploaded.";
        SamplerAnisotropy, features.sampler_anisotropy, c"samplerAnisotropy", false,
            "Optional: textures stay sharp at grazing angles.";
        PipelineStatisticsQuery, features.pipeline_statistics_query, c"pipelineStatisticsQuery", false,
            "Optional: counts of shader invocations.";
    }
    extensions {
        PushDescriptor, ash::khr::push_descriptor::NAME, true,
            "Required: every descriptor is pushed.";
        CalibratedTimestamps, ash::ext::calibrated_timestamps::NAME, false,
            "Optional: pass times on the CPU's clock.";
    }
}

/// A set of [`Capability`]: what a device offers, or what its host has enabled. The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Capabilities(u64);

impl Capabilities {
    /// What [`Requirements::default`] and [`Requirements::EXTENSIONS`] enable.
    pub fn required() -> Self {
        Capability::ALL.iter().copied().filter(|capability| capability.is_required()).collect()
    }

    /// Those among the names of features and extensions. Other names are ignored.
    pub fn from_names<'a>(names: impl IntoIterator<Item = &'a CStr>) -> Self {
        let known = |name| Capability::ALL.iter().copied().find(|capability| capability.name() == name);
        names.into_iter().filter_map(known).collect()
    }

    /// Those that a device was made with, whichever of Vulkan's structs enabled them.
    ///
    /// # Safety
    ///
    /// `info` is valid for `vkCreateDevice`.
    pub unsafe fn from_create_info(info: &vk::DeviceCreateInfo) -> Self {
        let mut on = Requirements::enabling(Self::default());
        // SAFETY: the caller vouches for each pointer and count, and a struct's type says what it is.
        let extensions = unsafe {
            on.features = info.p_enabled_features.as_ref().copied().unwrap_or_default();
            let mut next = info.p_next.cast::<vk::BaseInStructure>();
            while !next.is_null() {
                ash::match_in_struct!(match next {
                    it @ vk::PhysicalDeviceFeatures2 => {
                        on.features = it.features;
                    }
                    it @ vk::PhysicalDeviceVulkan12Features => {
                        on.features_12 = *std::ptr::from_ref(it).cast();
                    }
                    it @ vk::PhysicalDeviceVulkan13Features => {
                        on.features_13 = *std::ptr::from_ref(it).cast();
                    }
                    it @ vk::PhysicalDeviceSeparateDepthStencilLayoutsFeatures => {
                        on.features_12.separate_depth_stencil_layouts = it.separate_depth_stencil_layouts;
                    }
                    it @ vk::PhysicalDeviceDynamicRenderingFeatures => {
                        on.features_13.dynamic_rendering = it.dynamic_rendering;
                    }
                    it @ vk::PhysicalDeviceSynchronization2Features => {
                        on.features_13.synchronization2 = it.synchronization2;
                    }
                });
                next = (*next).p_next;
            }
            let name = |index| CStr::from_ptr(*info.pp_enabled_extension_names.add(index as usize));
            (0..info.enabled_extension_count).map(name).collect::<Vec<_>>()
        };
        // That extension stands for the feature, which has no struct of its own.
        on.features_12.draw_indirect_count |= u32::from(extensions.contains(&ash::khr::draw_indirect_count::NAME));
        Self::from_names(extensions).with_features(on)
    }

    /// Those that a device has.
    ///
    /// # Safety
    ///
    /// `physical_device` belongs to `instance`, and both have [`Requirements::API_VERSION`] or later.
    pub unsafe fn offered(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Self {
        let mut on = Requirements::enabling(Self::default());
        let mut chain =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut on.features_12).push_next(&mut on.features_13);
        // SAFETY: the caller vouches for the handles, and a 1.3 device knows every struct in the chain.
        let extensions = unsafe {
            instance.get_physical_device_features2(physical_device, &mut chain);
            instance.enumerate_device_extension_properties(physical_device).unwrap_or_default()
        };
        on.features = chain.features;
        Self::from_names(extensions.iter().filter_map(|offer| offer.extension_name_as_c_str().ok())).with_features(on)
    }

    /// Whether it has that one.
    pub fn contains(self, capability: Capability) -> bool {
        self.0 >> capability as u32 & 1 != 0
    }

    /// The same and one more.
    pub fn with(self, capability: Capability) -> Self {
        Self(self.0 | 1 << capability as u32)
    }

    /// The same but one.
    pub fn without(self, capability: Capability) -> Self {
        Self(self.0 & !(1 << capability as u32))
    }

    /// Each, in the order of [`Capability::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Capability> {
        Capability::ALL.iter().copied().filter(move |&capability| self.contains(capability))
    }

    /// The names of its extensions, for `VkDeviceCreateInfo`.
    pub fn extensions(self) -> impl Iterator<Item = &'static CStr> {
        self.iter().filter(|capability| capability.is_extension()).map(Capability::name)
    }

    /// The names of the required ones that it lacks.
    pub fn missing(self) -> impl Iterator<Item = String> {
        let lacked = Self::required().iter().filter(move |&capability| !self.contains(capability));
        lacked.map(|capability| capability.name().to_string_lossy().into())
    }

    fn with_features(self, mut structs: Requirements) -> Self {
        let is_on = |capability: &Capability| capability.switch(&mut structs).is_some_and(|on| *on != vk::FALSE);
        Capability::ALL.iter().copied().filter(is_on).fold(self, Self::with)
    }
}

impl FromIterator<Capability> for Capabilities {
    fn from_iter<I: IntoIterator<Item = Capability>>(capabilities: I) -> Self {
        capabilities.into_iter().fold(Self::default(), Self::with)
    }
}

impl std::fmt::Debug for Capabilities {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.iter().map(Capability::name)).finish()
    }
}
