//! Buffers.

use std::sync::Arc;

use ash::vk;

use super::device::Garbage;
use super::memory::Held;
use super::{Device, MemoryRequest};
use crate::Error;

/// Part of a buffer. It must not be kept past the frame in which the buffer is dropped.
#[derive(Clone, Copy)]
pub(crate) struct Slice {
    pub(super) buffer: vk::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Slice {
    pub fn size(self) -> u64 {
        self.size
    }

    pub fn part(self, offset: u64, size: u64) -> Self {
        assert!(offset + size <= self.size, "a slice lies within its buffer");
        Self { buffer: self.buffer, offset: self.offset + offset, size }
    }

    /// Item `index` of an array of `T`, and `count - 1` more.
    pub fn items<T>(self, index: u32, count: u32) -> Self {
        self.part(u64::from(index) * size_of::<T>() as u64, u64::from(count) * size_of::<T>() as u64)
    }

    pub fn descriptor(self) -> vk::DescriptorBufferInfo {
        vk::DescriptorBufferInfo { buffer: self.buffer, offset: self.offset, range: self.size }
    }
}

pub(crate) struct Buffer {
    pub(super) device: Arc<Device>,
    name: &'static str,
    raw: vk::Buffer,
    size: u64,
    usage: vk::BufferUsageFlags,
    memory: Option<Held>,
}

impl Buffer {
    /// Vulkan has no empty buffer, and a descriptor must hold one item of any struct.
    const LEAST_SIZE: u64 = 256;

    /// A buffer for shaders and indirect commands, of the least size.
    pub fn storage(device: &Arc<Device>, name: &'static str) -> Result<Self, Error> {
        Self::on_device(device, name, vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER)
    }

    /// As [`storage`](Self::storage), with room for `count` items.
    pub fn storage_for<T>(device: &Arc<Device>, name: &'static str, count: u32) -> Result<Self, Error> {
        let mut buffer = Self::storage(device, name)?;
        buffer.reserve_for::<T>(count)?;
        Ok(buffer)
    }

    /// A buffer in device memory, of the least size.
    pub fn on_device(device: &Arc<Device>, name: &'static str, usage: vk::BufferUsageFlags) -> Result<Self, Error> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        Self::new(device, name, Self::LEAST_SIZE, usage, false)
    }

    /// Every buffer is shared with the host's compute queue, which costs a buffer nothing.
    pub(super) fn new(
        device: &Arc<Device>,
        name: &'static str,
        size: u64,
        usage: vk::BufferUsageFlags,
        mapped: bool,
    ) -> Result<Self, Error> {
        let (sharing, families) = device.sharing();
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the size is not 0, and the memory is bound once, as the buffer requires it.
        unsafe {
            let raw = device.raw.create_buffer(&info.sharing_mode(sharing).queue_family_indices(families), None)?;
            let mut buffer = Self { device: device.clone(), name, raw, size, usage, memory: None };
            let requirements = device.raw.get_buffer_memory_requirements(raw);
            let request = MemoryRequest { purpose: name, requirements, mapped, linear: true };
            let Held { memory, .. } = buffer.memory.insert(device.allocate(&request)?);
            device.raw.bind_buffer_memory(raw, memory.memory, memory.offset)?;
            device.name(raw, name);
            Ok(buffer)
        }
    }

    /// Its bytes, if it was made mapped.
    pub(super) fn mapped(&self) -> Option<&[u8]> {
        let start = self.memory.as_ref()?.memory.mapped?;
        // SAFETY: the allocator mapped at least the buffer's size, for as long as the buffer lives.
        Some(unsafe { std::slice::from_raw_parts(start.as_ptr(), self.size as usize) })
    }

    pub(super) fn mapped_mut(&mut self) -> Option<&mut [u8]> {
        let start = self.memory.as_ref()?.memory.mapped?;
        // SAFETY: as above, and no other buffer has these bytes.
        Some(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), self.size as usize) })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn slice(&self) -> Slice {
        Slice { buffer: self.raw, offset: 0, size: self.size }
    }

    /// Makes room for `size` bytes. If that takes a new buffer, whose contents are undefined, it returns the old one.
    pub fn reserve(&mut self, size: u64) -> Result<Option<Self>, Error> {
        if size <= self.size {
            return Ok(None);
        }
        let larger = self.larger(size)?;
        Ok(Some(std::mem::replace(self, larger)))
    }

    /// A new one like it, of `size` bytes and at least half as large again.
    pub(super) fn larger(&self, size: u64) -> Result<Self, Error> {
        let is_storage = self.usage.contains(vk::BufferUsageFlags::STORAGE_BUFFER);
        let limit = if is_storage { self.device.limits.max_storage_buffer_range.into() } else { u64::MAX };
        Error::check_limit(self.name, size, limit)?;
        let grown = size.max(self.size + self.size / 2).min(limit).next_multiple_of(4).min(limit & !3);
        Self::new(&self.device, self.name, grown, self.usage, false)
    }

    /// Starts over, with undefined contents, if it is large and over four times what `count` items need.
    pub fn shrink_toward<T>(&mut self, count: u32) -> Result<(), Error> {
        if self.size > (16 << 20).max(4 * u64::from(count) * size_of::<T>() as u64) {
            *self = Self::on_device(&self.device, self.name, self.usage)?;
        }
        Ok(())
    }

    /// As [`reserve`](Self::reserve), for `count` items whose old values do not matter.
    pub fn reserve_for<T>(&mut self, count: u32) -> Result<bool, Error> {
        Ok(self.reserve(u64::from(count) * size_of::<T>() as u64)?.is_some())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.device.discard(Garbage::Buffer(self.raw));
        self.memory.take().into_iter().for_each(|memory| self.device.discard(Garbage::Memory(memory)));
    }
}
