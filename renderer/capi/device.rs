//! What a renderer needs of a device, and the device, allocator and log that a host lends to it.

use std::ffi::{CStr, c_char, c_void};
use std::mem::offset_of;
use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk::{self, Handle};

use super::pointers::*;
use super::status::{LucStatus, Outcome, c_text, guard};
use super::values::LucBool;
use super::vulkan::*;
use crate::gpu::{Allocator, Capabilities, Capability, Dispatch, Memory, MemoryRequest, Requirements};
use crate::{Error, Renderer, RendererSettings};

/// What kind of thing a renderer needs or can use.
pub type LucNeedKind = u32;
/// A member of one of Vulkan's feature structs.
pub const LUC_NEED_FEATURE: LucNeedKind = 0;
/// A device extension.
pub const LUC_NEED_EXTENSION: LucNeedKind = 1;
/// A member of `VkPhysicalDeviceLimits`.
pub const LUC_NEED_LIMIT: LucNeedKind = 2;

/// Something that a renderer needs or can use, beside Vulkan 1.3 and a graphics and compute queue.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucNeed {
    /// As the Vulkan specification spells it. The text is never freed.
    pub name: *const c_char,
    /// What it is.
    pub kind: LucNeedKind,
    /// The least value that it must have: 1 for a required feature or extension, and 0 for an optional one.
    pub least: u32,
}

/// Lists all that a renderer needs or can use. It needs no device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_needs(needs: *mut LucNeed, capacity: usize, count: *mut usize) -> LucStatus {
    guard(|| {
        let capabilities = Capability::ALL.iter().map(|it| LucNeed {
            name: it.name().as_ptr(),
            kind: if it.is_extension() { LUC_NEED_EXTENSION } else { LUC_NEED_FEATURE },
            least: it.is_required().into(),
        });
        let limits = Requirements::LIMITS.iter().map(|it| LucNeed {
            name: it.name.as_ptr(),
            kind: LUC_NEED_LIMIT,
            least: it.least,
        });
        put_list(capabilities.chain(limits), (needs, capacity), count)
    })
}

/// The structs are runs of `VkBool32` from `first` to `last`, which are offsets.
unsafe fn turn_on<T>(own: *mut T, needed: &T, first: usize, last: usize) {
    for offset in (first..=last).step_by(size_of::<vk::Bool32>()) {
        *own.byte_add(offset).cast::<vk::Bool32>() |= *std::ptr::from_ref(needed).byte_add(offset).cast::<vk::Bool32>();
    }
}

/// Turns the required features on in the host's own structs, and leaves the rest as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_enable_features(
    features: *mut VkPhysicalDeviceFeatures,
    features_12: *mut VkPhysicalDeviceVulkan12Features,
    features_13: *mut VkPhysicalDeviceVulkan13Features,
) -> LucStatus {
    guard(|| {
        Out::new(features, "features")
            .and(Out::new(features_12, "features_12"))
            .and(Out::new(features_13, "features_13"))?;
        let (needed, header) = (Requirements::default(), size_of::<vk::BaseOutStructure>());
        turn_on(features, &needed.features, 0, offset_of!(VkPhysicalDeviceFeatures, inherited_queries));
        let last = offset_of!(VkPhysicalDeviceVulkan12Features, subgroup_broadcast_dynamic_id);
        turn_on(features_12, &needed.features_12, header, last);
        turn_on(features_13, &needed.features_13, header, offset_of!(VkPhysicalDeviceVulkan13Features, maintenance4));
        Ok(())
    })
}

fn require_set(is_set: bool, names: &str) -> Outcome {
    if is_set { Ok(()) } else { Err(LucStatus::BadPointer.because(format_args!("{names} must not be null"))) }
}

/// Gives `LUC_STATUS_UNSUPPORTED`, and a message that names what is missing, unless a renderer can run on that device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_check_physical_device(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical_device: VkPhysicalDevice,
) -> LucStatus {
    guard(|| {
        require_set(!instance.is_null() && !physical_device.is_null(), "`instance` and `physical_device`")?;
        let loader = ash::StaticFn { get_instance_proc_addr: entry_point(get_instance_proc_addr)? };
        let missing = Requirements::missing(&ash::Instance::load(&loader, instance), physical_device);
        if missing.is_empty() { Ok(()) } else { Err(Error::Missing(missing).into()) }
    })
}

fn entry_point(function: PFN_vkGetInstanceProcAddr) -> Outcome<vk::PFN_vkGetInstanceProcAddr> {
    function.ok_or_else(|| LucStatus::BadPointer.because("`get_instance_proc_addr` is null"))
}

/// The memory that one buffer or image needs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucMemoryRequest {
    /// The struct's size in bytes.
    pub size: usize,
    /// How many bytes.
    pub bytes: u64,
    /// What their offset must be a multiple of.
    pub alignment: u64,
    /// The memory types that will do.
    pub memory_type_bits: u32,
    /// True asks for host-visible, host-coherent memory that stays mapped. False prefers device-local memory.
    pub mapped: LucBool,
    /// True for a buffer and false for an image of optimal tiling, for `bufferImageGranularity`.
    pub linear: LucBool,
    /// What it is for.
    pub purpose: [c_char; 44],
}

/// Memory that the host hands out. The renderer binds it, and never maps or frees it itself.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucMemory {
    /// The block that it lies in.
    pub memory: VkDeviceMemory,
    /// Where it starts in the block, in bytes.
    pub offset: u64,
    /// Its first byte, if it was to be mapped.
    pub mapped: *mut c_void,
    /// Whatever the host needs to free it.
    pub key: u64,
}

/// A device that the host lends to a renderer, which never destroys, submits to or waits on any of it.
///
/// Callbacks run on the thread that calls the renderer. They must not throw, nor call that renderer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucDevice {
    /// The struct's size in bytes.
    pub size: usize,
    /// The loader's entry point. Lucerna does not link to Vulkan.
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// Made for Vulkan 1.3 or later.
    pub instance: VkInstance,
    /// The physical device.
    pub physical_device: VkPhysicalDevice,
    /// The device.
    pub device: VkDevice,
    /// What the device was made from, which tells its features and extensions. Default: null.
    pub create_info: *const VkDeviceCreateInfo,
    /// Or else the names of those features and extensions. With neither, it has the required ones. Default: none.
    pub enabled: *const *const c_char,
    /// How many names there are.
    pub enabled_count: usize,
    /// A cache for the renderer's pipelines. Default: null.
    pub pipeline_cache: VkPipelineCache,
    /// The family of the queue that will run the renderer's commands. Default: 0.
    pub queue_family: u32,
    /// The family of a second queue, for `luc_frame_cull_lights_in`. Default: `VK_QUEUE_FAMILY_IGNORED`, none.
    pub compute_queue_family: u32,
    /// Whether the instance has `VK_EXT_debug_utils`, for names and labels. Default: false.
    pub debug_utils: LucBool,
    /// With a count of n, the host promises that at most n - 1 of the renderer's frames still run when it begins
    /// another, and older ones retire by themselves. Default: 0, and the host calls `luc_renderer_retire`.
    pub frames_in_flight: u32,
    /// The most samples of a texture read; 1 is off. It needs `samplerAnisotropy`. Default: 0, which is 8 on a GPU.
    pub anisotropy: u32,
    /// Ignored.
    pub padding: u32,
    /// Passed to each callback. Default: null.
    pub user: *mut c_void,
    /// Gives all device and staging memory. Default: null, an allocator of the renderer's own.
    pub allocate: Option<
        unsafe extern "C" fn(user: *mut c_void, request: *const LucMemoryRequest, memory: *mut LucMemory) -> VkResult,
    >,
    /// Takes it back, once the device has finished with it. Set both or neither.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void, memory: *const LucMemory)>,
    /// Takes messages. `level` is 1 for an error, 2 for a warning, and up to 5 for less. Default: null.
    pub log: Option<unsafe extern "C" fn(user: *mut c_void, level: u32, message: *const c_char)>,
}

impl Default for LucDevice {
    fn default() -> Self {
        Self { size: size_of::<Self>(), compute_queue_family: vk::QUEUE_FAMILY_IGNORED, ..zeroed() }
    }
}

versioned!(LucDevice);

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_device_init(device: *mut LucDevice, size: usize) -> LucStatus {
    guard(|| init(device, size, Default::default()))
}

/// Only the callbacks and `user` are read.
struct Callbacks(LucDevice);

// SAFETY: the header tells the host that its callbacks run on whichever thread calls the renderer.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

// SAFETY: the host vouches for its memory.
unsafe impl Allocator for Callbacks {
    fn allocate(&self, request: &MemoryRequest) -> Result<Memory, vk::Result> {
        let vk::MemoryRequirements { size: bytes, alignment, memory_type_bits } = request.requirements;
        let asked = LucMemoryRequest {
            size: size_of::<LucMemoryRequest>(),
            bytes,
            alignment,
            memory_type_bits,
            mapped: request.mapped.into(),
            linear: request.linear.into(),
            purpose: fixed_text(request.purpose),
        };
        let mut given = LucMemory { memory: VkDeviceMemory::null(), offset: 0, mapped: std::ptr::null_mut(), key: 0 };
        let allocate = self.0.allocate.ok_or(vk::Result::ERROR_UNKNOWN)?;
        // SAFETY: both pointers are to live values.
        unsafe { allocate(self.0.user, &asked, &mut given) }.result()?;
        let LucMemory { memory, offset, mapped, key } = given;
        Ok(Memory { memory, offset, mapped: NonNull::new(mapped.cast()), key })
    }

    unsafe fn free(&self, Memory { memory, offset, mapped, key }: Memory) {
        let mapped = mapped.map_or(std::ptr::null_mut(), |mapped| mapped.as_ptr().cast());
        self.0.release.inspect(|release| release(self.0.user, &LucMemory { memory, offset, mapped, key }));
    }
}

impl Callbacks {
    fn log(&self, level: log::Level, message: &str) {
        // SAFETY: the text outlives the call.
        self.0.log.inspect(|log| unsafe { log(self.0.user, level as u32, c_text(message).as_ptr()) });
    }
}

impl LucDevice {
    pub(super) unsafe fn renderer(&self, settings: RendererSettings) -> Outcome<Renderer> {
        let is_set = !self.instance.is_null() && !self.physical_device.is_null() && !self.device.is_null();
        require_set(is_set, "`instance`, `physical_device` and `device`")?;
        require_set(self.allocate.is_some() == self.release.is_some(), "with `allocate` or `release`, the other")?;
        let names = slice(self.enabled, self.enabled_count, "enabled")?;
        require_set(names.iter().all(|name| !name.is_null()), "a name in `enabled`")?;

        let dispatch = Dispatch::load(entry_point(self.get_instance_proc_addr)?, self.instance, self.device);
        let mut host = dispatch.host_device(self.physical_device, self.queue_family);
        if !self.create_info.is_null() {
            host.enabled = Capabilities::from_create_info(&read(self.create_info, "create_info")?);
        } else if !names.is_empty() {
            host.enabled = Capabilities::from_names(names.iter().map(|&name| CStr::from_ptr(name)));
        }
        host.compute_queue_family = Some(self.compute_queue_family).filter(|&it| it != vk::QUEUE_FAMILY_IGNORED);
        (host.debug_utils, host.pipeline_cache) = (self.debug_utils != 0, self.pipeline_cache);
        host.frames_in_flight = self.frames_in_flight.try_into().ok();
        host.anisotropy = (self.anisotropy != 0).then(|| self.anisotropy.try_into().unwrap_or(u8::MAX));
        let callbacks = Arc::new(Callbacks(*self));
        if self.allocate.is_some() {
            host.allocator = Some(callbacks.clone());
        }
        if self.log.is_some() {
            host.log = Some(Arc::new(move |level, message| callbacks.log(level, message)));
        }
        Ok(Renderer::new(&host, settings)?)
    }
}
