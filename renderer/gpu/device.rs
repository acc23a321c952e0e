//! The host's device, and the freeing of our objects on it once their frame has retired.

use std::collections::{HashMap, VecDeque};
use std::ffi::CString;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;

use super::clock::DeviceClock;
use super::memory::{Held, Ledger};
use super::variants::Registry;
use super::{Capabilities, Capability, DefaultAllocator, HostDevice, LogCallback, MemoryRequest, MemoryUse};
use crate::Error;

/// An object that its owner has dropped, and that a frame in flight may still use.
pub(super) enum Garbage {
    Buffer(vk::Buffer),
    Image(vk::Image),
    ImageView(vk::ImageView),
    Memory(Held),
    /// The host hears that it has been dropped.
    Loan(Arc<()>),
    Pipeline(vk::Pipeline),
    PipelineLayout(vk::PipelineLayout),
    SetLayout(vk::DescriptorSetLayout),
    QueryPool(vk::QueryPool),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SamplerState {
    pub magnify: vk::Filter,
    pub minify: vk::Filter,
    pub mipmaps: Option<vk::SamplerMipmapMode>,
    pub wrap: [vk::SamplerAddressMode; 2],
    /// In quarters of a mipmap level.
    pub bias: i8,
}

impl SamplerState {
    pub const fn clamped(filter: vk::Filter) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mipmaps: None,
            wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
            bias: 0,
        }
    }
}

pub(crate) struct Device {
    pub(super) raw: ash::Device,
    pub(super) push_descriptor: ash::khr::push_descriptor::Device,
    pub(super) debug_utils: Option<ash::ext::debug_utils::Device>,
    pub(super) pipeline_cache: vk::PipelineCache,
    pub(super) timestamp_bits: u32,
    pub(super) clock: Option<DeviceClock>,
    pub limits: vk::PhysicalDeviceLimits,
    pub is_software: bool,
    pub(super) pipelines_built: AtomicU32,
    pub(super) registry: Mutex<Registry>,
    pub frames_in_flight: Option<NonZeroU32>,
    enabled: Capabilities,
    anisotropy: f32,
    shared_families: Option<[u32; 2]>,
    log: Option<LogCallback>,
    /// The frame being recorded, or the next one.
    frame: AtomicU64,
    memory: Ledger,
    samplers: Mutex<HashMap<SamplerState, vk::Sampler>>,
    garbage: Mutex<VecDeque<(u64, Garbage)>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Device {
    /// # Safety
    ///
    /// The handles are valid, and outlive the result.
    pub unsafe fn new(host: &HostDevice) -> Result<Arc<Self>, Error> {
        // SAFETY: the caller vouches for the handles.
        let missing = unsafe { host.missing() };
        if !missing.is_empty() {
            return Err(Error::Missing(missing));
        }
        // SAFETY: as above.
        let (properties, families) = unsafe {
            (
                host.instance.get_physical_device_properties(host.physical_device),
                host.instance.get_physical_device_queue_family_properties(host.physical_device),
            )
        };
        let allocator = match &host.allocator {
            Some(allocator) => allocator.clone(),
            // SAFETY: as above.
            None => Arc::new(unsafe { DefaultAllocator::new(host) }?),
        };
        let second_family = host.compute_queue_family.filter(|&family| family != host.queue_family);
        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        let anisotropy = host.anisotropy.unwrap_or(if is_software { 1 } else { 8 }).max(1);
        let most = if host.enabled.contains(Capability::SamplerAnisotropy) {
            properties.limits.max_sampler_anisotropy
        } else {
            1.0
        };
        Ok(Arc::new(Self {
            raw: host.device.clone(),
            push_descriptor: ash::khr::push_descriptor::Device::new(host.instance, host.device),
            debug_utils: host.debug_utils.then(|| ash::ext::debug_utils::Device::new(host.instance, host.device)),
            pipeline_cache: host.pipeline_cache,
            timestamp_bits: families.get(host.queue_family as usize).map_or(0, |family| family.timestamp_valid_bits),
            // SAFETY: as above.
            clock: unsafe { DeviceClock::new(host) },
            limits: properties.limits,
            is_software,
            anisotropy: f32::from(anisotropy).min(most),
            pipelines_built: AtomicU32::new(0),
            registry: Mutex::default(),
            frames_in_flight: host.frames_in_flight,
            enabled: host.enabled,
            shared_families: second_family.map(|second| [host.queue_family, second]),
            log: host.log.clone(),
            frame: AtomicU64::new(0),
            memory: Ledger::new(allocator),
            samplers: Mutex::default(),
            garbage: Mutex::default(),
        }))
    }

    pub fn frame(&self) -> u64 {
        self.frame.load(Ordering::Relaxed)
    }

    pub fn advance_frame(&self) {
        self.frame.fetch_add(1, Ordering::Relaxed);
    }

    pub fn pipelines_built(&self) -> u32 {
        self.pipelines_built.load(Ordering::Relaxed)
    }

    pub fn memory_bytes(&self) -> u64 {
        self.memory.bytes()
    }

    pub fn list_memory(&self, into: &mut Vec<MemoryUse>) {
        self.memory.list(into);
    }

    /// Whether the host has enabled it.
    pub fn has(&self, capability: Capability) -> bool {
        self.enabled.contains(capability)
    }

    /// Tells the host's callback, or else the `log` crate.
    pub fn log(&self, level: log::Level, message: std::fmt::Arguments) {
        match &self.log {
            Some(callback) => callback(level, &message.to_string()),
            None => log::log!(level, "{message}"),
        }
    }

    pub fn sampler(&self, state: SamplerState) -> Result<vk::Sampler, Error> {
        let mut samplers = lock(&self.samplers);
        if let Some(&sampler) = samplers.get(&state) {
            return Ok(sampler);
        }
        let is_trilinear = state.minify == vk::Filter::LINEAR && state.mipmaps == Some(vk::SamplerMipmapMode::LINEAR);
        let anisotropy = if is_trilinear && state.magnify == vk::Filter::LINEAR { self.anisotropy } else { 1.0 };
        let info = vk::SamplerCreateInfo::default()
            .anisotropy_enable(anisotropy > 1.0)
            .max_anisotropy(anisotropy)
            .mag_filter(state.magnify)
            .min_filter(state.minify)
            .mipmap_mode(state.mipmaps.unwrap_or(vk::SamplerMipmapMode::NEAREST))
            .address_mode_u(state.wrap[0])
            .address_mode_v(state.wrap[1])
            .mip_lod_bias(f32::from(state.bias) / 4.0)
            // A limit of 0 would always pick the magnifying filter; the specification suggests 0.25.
            .max_lod(if state.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 });
        // SAFETY: the description is complete, and the device is alive.
        let sampler = unsafe { self.raw.create_sampler(&info, None) }?;
        self.name(sampler, "sampler");
        samplers.insert(state, sampler);
        Ok(sampler)
    }

    /// Gives each sampler of mipmaps a twin with the nearest bias that there is, and returns that bias.
    pub fn bias_samplers(&self, levels: f32) -> Result<i8, Error> {
        let most = (self.limits.max_sampler_lod_bias.min(4.0) * 4.0).floor();
        let bias = (levels * 4.0).round().clamp(-most, most) as i8;
        let missing = || {
            let samplers = lock(&self.samplers);
            let twins =
                samplers.keys().filter(|state| state.mipmaps.is_some()).map(|&state| SamplerState { bias, ..state });
            twins.into_iter().find(|twin| !samplers.contains_key(twin))
        };
        while bias != 0
            && let Some(twin) = missing()
        {
            self.sampler(twin)?;
        }
        Ok(bias)
    }

    /// The twin that `bias_samplers` gave a sampler, or else the sampler.
    pub(super) fn biased(&self, sampler: vk::Sampler, bias: i8) -> vk::Sampler {
        let samplers = lock(&self.samplers);
        let state =
            samplers.iter().find(|(_, held)| **held == sampler).map(|(&state, _)| SamplerState { bias, ..state });
        state.and_then(|twin| samplers.get(&twin).copied()).unwrap_or(sampler)
    }

    /// Frees what was dropped up to the end of `frame`.
    ///
    /// # Safety
    ///
    /// The device has finished that frame and all before it.
    pub unsafe fn retire(&self, frame: u64) {
        let mut garbage = lock(&self.garbage);
        let done = garbage.partition_point(|&(dropped, _)| dropped <= frame);
        for (_, object) in garbage.drain(..done) {
            // SAFETY: each object is ours, was dropped once, and is in no frame that still runs.
            unsafe {
                match object {
                    Garbage::Buffer(buffer) => self.raw.destroy_buffer(buffer, None),
                    Garbage::Image(image) => self.raw.destroy_image(image, None),
                    Garbage::ImageView(view) => self.raw.destroy_image_view(view, None),
                    Garbage::Pipeline(pipeline) => self.raw.destroy_pipeline(pipeline, None),
                    Garbage::PipelineLayout(layout) => self.raw.destroy_pipeline_layout(layout, None),
                    Garbage::SetLayout(layout) => self.raw.destroy_descriptor_set_layout(layout, None),
                    Garbage::QueryPool(pool) => self.raw.destroy_query_pool(pool, None),
                    Garbage::Loan(token) => drop(token),
                    Garbage::Memory(memory) => self.memory.free(memory),
                }
            }
        }
    }

    /// Lets what has been dropped go with the newest frame in flight, or at once, instead of with the next frame.
    ///
    /// # Safety
    ///
    /// The next frame will not use any of it, and no frame later than `in_flight` is still running.
    pub unsafe fn release_unrecorded(&self, in_flight: Option<u64>) {
        match in_flight {
            Some(frame) => lock(&self.garbage).iter_mut().for_each(|(dropped, _)| *dropped = frame.min(*dropped)),
            // SAFETY: the caller vouches that no frame runs.
            None => unsafe { self.retire(u64::MAX) },
        }
    }

    pub(super) fn discard(&self, object: Garbage) {
        lock(&self.garbage).push_back((self.frame(), object));
    }

    pub(super) fn allocate(&self, request: &MemoryRequest) -> Result<Held, Error> {
        self.memory.allocate(request).inspect_err(|error| self.log(log::Level::Error, format_args!("{error}")))
    }

    /// The sharing mode and the families of what both of the host's queues use.
    pub(super) fn sharing(&self) -> (vk::SharingMode, &[u32]) {
        self.shared_families
            .as_ref()
            .map_or((vk::SharingMode::EXCLUSIVE, &[]), |both| (vk::SharingMode::CONCURRENT, both))
    }

    pub(super) fn name(&self, object: impl vk::Handle, name: &str) {
        let Some(debug_utils) = &self.debug_utils else { return };
        let name = CString::new(format!("lucerna {name}")).unwrap_or_default();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: callers pass an object that they have just made on this device.
        if let Err(error) = unsafe { debug_utils.set_debug_utils_object_name(&info) } {
            self.log(log::Level::Warn, format_args!("{name:?} has no debug name: {error}"));
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: a renderer may be dropped only once its frames have finished, and every object of ours holds the device.
        unsafe {
            self.retire(u64::MAX);
            for &sampler in lock(&self.samplers).values() {
                self.raw.destroy_sampler(sampler, None);
            }
        }
    }
}
