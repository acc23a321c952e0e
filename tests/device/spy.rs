//! An entry point that stands between the renderer and the loader, to watch its calls and to fail them.
//!
//! It withholds the functions that submit, wait or destroy the device, so calling one ends the test. It also offers
//! a compute queue family that the driver may lack. Its state is the calling thread's.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::transmute;

use lucerna::host::Vulkan;

use crate::prelude::*;

thread_local! {
    static REAL: RefCell<HashMap<CString, unsafe extern "system" fn()>> = RefCell::default();
    /// After so many more objects and allocations, one fails with this.
    static FUSE: Cell<Option<(u32, vk::Result)>> = const { Cell::new(None) };
    /// For each buffer that was made, the families that share it.
    pub static BUFFER_FAMILIES: RefCell<Vec<Vec<u32>>> = RefCell::default();
    /// What to report as `maxComputeWorkGroupInvocations`.
    pub static GROUP_LIMIT: Cell<Option<u32>> = const { Cell::new(None) };
}

pub fn fail_after(calls: u32, error: vk::Result) {
    FUSE.set(Some((calls, error)));
}

/// Calls off a failure, and says whether it was still to come.
pub fn defuse() -> bool {
    FUSE.take().is_some()
}

/// Counts one call, which may be the one to fail.
pub fn tick() -> Result<(), vk::Result> {
    match FUSE.take() {
        Some((0, error)) => return Err(error),
        fuse => FUSE.set(fuse.map(|(calls, error)| (calls - 1, error))),
    }
    Ok(())
}

pub fn dispatch(vulkan: &Vulkan) -> Dispatch {
    let host = vulkan.host_device();
    // SAFETY: the pointer is cast back before it is called, and the handles came through it.
    unsafe {
        let entry = transmute::<vk::PFN_vkGetInstanceProcAddr, unsafe extern "system" fn()>(
            host.entry.static_fn().get_instance_proc_addr,
        );
        REAL.with_borrow_mut(|real| real.insert(c"vkGetInstanceProcAddr".into(), entry));
        Dispatch::load(instance_function, host.instance.handle(), host.device.handle())
    }
}

/// # Safety
///
/// `F` is that function's type.
unsafe fn real<F>(name: &CStr) -> F {
    // SAFETY: the caller vouches for the type.
    REAL.with_borrow(|real| unsafe { std::mem::transmute_copy(&real[name]) })
}

const CREATORS: [&CStr; 7] = [
    c"vkCreateImage",
    c"vkCreateImageView",
    c"vkCreateSampler",
    c"vkCreateQueryPool",
    c"vkCreateShaderModule",
    c"vkCreatePipelineLayout",
    c"vkAllocateMemory",
];

fn interpose(name: &CStr, function: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    let creators = [create::<0>, create::<1>, create::<2>, create::<3>, create::<4>, create::<5>, create::<6>];
    let text = name.to_str().ok()?;
    let ours = match text {
        _ if text.starts_with("vkQueue") || text.contains("Wait") => return None,
        "vkDestroyDevice" | "vkDestroyInstance" | "vkDestroyPipelineCache" | "vkGetDeviceQueue" => return None,
        "vkGetDeviceProcAddr" => device_function as *const (),
        "vkGetPhysicalDeviceProperties" => properties as *const (),
        "vkGetPhysicalDeviceQueueFamilyProperties" => queue_families as *const (),
        "vkCreateBuffer" => create_buffer as *const (),
        _ => match CREATORS.iter().position(|&creator| creator == name) {
            Some(index) => creators[index] as *const (),
            None => return function,
        },
    };
    let function = function?;
    REAL.with_borrow_mut(|real| real.insert(name.into(), function));
    // SAFETY: each has the signature of the function that it stands for.
    Some(unsafe { transmute::<*const (), unsafe extern "system" fn()>(ours) })
}

unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: here and below, the arguments are passed on as they came.
    unsafe {
        interpose(CStr::from_ptr(name), real::<vk::PFN_vkGetInstanceProcAddr>(c"vkGetInstanceProcAddr")(instance, name))
    }
}

unsafe extern "system" fn device_function(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: as above.
    unsafe {
        interpose(CStr::from_ptr(name), real::<vk::PFN_vkGetDeviceProcAddr>(c"vkGetDeviceProcAddr")(device, name))
    }
}

unsafe extern "system" fn create<const WHICH: usize>(
    device: vk::Device,
    info: *const c_void,
    callbacks: *const c_void,
    made: *mut u64,
) -> vk::Result {
    type Create = unsafe extern "system" fn(vk::Device, *const c_void, *const c_void, *mut u64) -> vk::Result;
    // SAFETY: as above.
    tick().err().unwrap_or_else(|| unsafe { real::<Create>(CREATORS[WHICH])(device, info, callbacks, made) })
}

unsafe extern "system" fn create_buffer(
    device: vk::Device,
    info: *const vk::BufferCreateInfo,
    callbacks: *const vk::AllocationCallbacks,
    made: *mut vk::Buffer,
) -> vk::Result {
    // SAFETY: as above, but for the family that the driver does not know.
    tick().err().unwrap_or_else(|| unsafe {
        let count =
            if (*info).sharing_mode == vk::SharingMode::CONCURRENT { (*info).queue_family_index_count } else { 0 };
        let families = (0..count as usize).map(|index| *(*info).p_queue_family_indices.add(index));
        BUFFER_FAMILIES.with_borrow_mut(|all| all.push(families.collect()));
        let info = (*info).sharing_mode(vk::SharingMode::EXCLUSIVE);
        real::<vk::PFN_vkCreateBuffer>(c"vkCreateBuffer")(device, &info, callbacks, made)
    })
}

unsafe extern "system" fn properties(device: vk::PhysicalDevice, out: *mut vk::PhysicalDeviceProperties) {
    // SAFETY: as above.
    unsafe {
        real::<vk::PFN_vkGetPhysicalDeviceProperties>(c"vkGetPhysicalDeviceProperties")(device, out);
        let limit = &mut (*out).limits.max_compute_work_group_invocations;
        *limit = GROUP_LIMIT.get().unwrap_or(*limit);
    }
}

unsafe extern "system" fn queue_families(
    device: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut vk::QueueFamilyProperties,
) {
    // SAFETY: as above, and a list has the room that the call before it asked for.
    unsafe {
        let name = c"vkGetPhysicalDeviceQueueFamilyProperties";
        real::<vk::PFN_vkGetPhysicalDeviceQueueFamilyProperties>(name)(device, count, out);
        if !out.is_null() {
            out.add(*count as usize).write(vk::QueueFamilyProperties::default().queue_flags(vk::QueueFlags::COMPUTE));
        }
        *count += 1;
    }
}
