//! Where memory comes from, and what it is used for.

use std::collections::HashMap;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::HostDevice;
use super::device::lock;
use crate::Error;

/// The memory that one buffer or image needs.
#[derive(Clone, Copy, Debug)]
pub struct MemoryRequest {
    /// What it is for, as [`MemoryUse`] names it.
    pub purpose: &'static str,
    /// The size and alignment in bytes, and the memory types that will do.
    pub requirements: vk::MemoryRequirements,
    /// True asks for host-visible, host-coherent memory that stays mapped. False prefers device-local memory.
    pub mapped: bool,
    /// True for a buffer and false for an image of optimal tiling, for `bufferImageGranularity`.
    pub linear: bool,
}

/// Memory that an [`Allocator`] has handed out. The renderer binds it, and never maps or frees the `VkDeviceMemory`.
#[derive(Debug)]
pub struct Memory {
    /// The block that it lies in.
    pub memory: vk::DeviceMemory,
    /// Where it starts in the block, in bytes.
    pub offset: u64,
    /// Its first byte, if it was to be mapped.
    pub mapped: Option<NonNull<u8>>,
    /// Whatever the allocator needs to free it.
    pub key: u64,
}

// SAFETY: the pointer is to a mapping, which any thread may use.
unsafe impl Send for Memory {}
// SAFETY: nothing is written through a shared reference.
unsafe impl Sync for Memory {}

/// A source of device memory. Renderers on several threads may share one.
///
/// # Safety
///
/// What `allocate` returns is of the renderer's device, meets the request, and overlaps no other until it is freed.
pub unsafe trait Allocator: Send + Sync {
    /// An error becomes [`Error::Allocation`].
    fn allocate(&self, request: &MemoryRequest) -> Result<Memory, vk::Result>;

    /// Takes memory back.
    ///
    /// # Safety
    ///
    /// It came from this allocator, and the device has finished with it.
    unsafe fn free(&self, memory: Memory);
}

/// The `gpu-allocator` crate, with blocks of 32 MiB on the device and 8 MiB on the host.
pub struct DefaultAllocator(Mutex<Pool>);

struct Pool {
    allocator: gpu_allocator::vulkan::Allocator,
    held: HashMap<u64, Allocation>,
    made: u64,
}

impl DefaultAllocator {
    /// One that holds no memory yet.
    ///
    /// # Safety
    ///
    /// The handles are valid, and outlive it.
    pub unsafe fn new(host: &HostDevice) -> Result<Self, Error> {
        let allocator = gpu_allocator::vulkan::Allocator::new(&AllocatorCreateDesc {
            instance: host.instance.clone(),
            device: host.device.clone(),
            physical_device: host.physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // Small blocks go back to the driver sooner.
            allocation_sizes: AllocationSizes::new(32 << 20, 8 << 20),
        });
        Ok(Self(Mutex::new(Pool { allocator: allocator.map_err(result_of)?, held: HashMap::new(), made: 0 })))
    }
}

// SAFETY: gpu-allocator meets requests so, and its `CpuToGpu` memory is coherent and stays mapped.
unsafe impl Allocator for DefaultAllocator {
    fn allocate(&self, request: &MemoryRequest) -> Result<Memory, vk::Result> {
        let mut pool = lock(&self.0);
        let description = AllocationCreateDesc {
            name: request.purpose,
            requirements: request.requirements,
            location: if request.mapped { MemoryLocation::CpuToGpu } else { MemoryLocation::GpuOnly },
            linear: request.linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = pool.allocator.allocate(&description).map_err(result_of)?;
        pool.made += 1;
        let (offset, mapped, key) = (allocation.offset(), allocation.mapped_ptr().map(NonNull::cast), pool.made);
        // SAFETY: the block is only bound to, and not freed.
        let memory = unsafe { allocation.memory() };
        pool.held.insert(key, allocation);
        Ok(Memory { memory, offset, mapped, key })
    }

    unsafe fn free(&self, memory: Memory) {
        let mut pool = lock(&self.0);
        if let Some(Err(error)) = pool.held.remove(&memory.key).map(|allocation| pool.allocator.free(allocation)) {
            log::error!("device memory was not freed: {error}");
        }
    }
}

fn result_of(error: AllocationError) -> vk::Result {
    match error {
        AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
        AllocationError::FailedToMap(_) => vk::Result::ERROR_MEMORY_MAP_FAILED,
        AllocationError::NoCompatibleMemoryTypeFound => vk::Result::ERROR_FEATURE_NOT_PRESENT,
        _ => vk::Result::ERROR_UNKNOWN,
    }
}

/// The memory that a renderer holds for one purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    /// What it is for, such as `texture`, `indices` or `staging`. Debuggers show the objects under the same name.
    pub purpose: &'static str,
    /// The sum of the sizes that were asked of the allocator.
    pub bytes: u64,
    /// How many buffers or images share them.
    pub allocations: u32,
}

/// Memory, with what it was asked for.
pub(super) struct Held {
    pub memory: Memory,
    purpose: &'static str,
    bytes: u64,
}

/// An allocator, and an account of what came from it.
pub(super) struct Ledger {
    allocator: Arc<dyn Allocator>,
    /// By purpose.
    uses: Mutex<Vec<MemoryUse>>,
}

impl Ledger {
    pub fn new(allocator: Arc<dyn Allocator>) -> Self {
        Self { allocator, uses: Mutex::default() }
    }

    pub fn allocate(&self, request: &MemoryRequest) -> Result<Held, Error> {
        let (purpose, bytes) = (request.purpose, request.requirements.size);
        let memory = self.allocator.allocate(request).map_err(|cause| Error::Allocation { purpose, bytes, cause })?;
        let mut uses = lock(&self.uses);
        let index = uses.binary_search_by_key(&purpose, |used| used.purpose).unwrap_or_else(|index| {
            uses.insert(index, MemoryUse { purpose, bytes: 0, allocations: 0 });
            index
        });
        uses[index].bytes += bytes;
        uses[index].allocations += 1;
        Ok(Held { memory, purpose, bytes })
    }

    /// # Safety
    ///
    /// The device has finished with it.
    pub unsafe fn free(&self, held: Held) {
        if let Some(used) = lock(&self.uses).iter_mut().find(|used| used.purpose == held.purpose) {
            used.bytes -= held.bytes;
            used.allocations -= 1;
        }
        // SAFETY: it is this allocator's, and the caller vouches for the rest.
        unsafe { self.allocator.free(held.memory) };
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.uses).iter().map(|used| used.bytes).sum()
    }

    pub fn list(&self, into: &mut Vec<MemoryUse>) {
        into.clear();
        into.extend(lock(&self.uses).iter().filter(|used| used.allocations > 0));
    }
}
