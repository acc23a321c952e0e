//! Host-visible memory that lasts for one frame, and is then used again.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{Buffer, Device, Slice};
use crate::Error;

const LEAST_BLOCK: u64 = 1 << 20;
/// The most that Vulkan lets a device ask of a buffer offset.
const ALIGNMENT: u64 = 256;
/// A block that no frame has used for this long is freed.
const IDLE_FRAMES: u64 = 4;

struct Block {
    buffer: Buffer,
    /// 0 once its frame has retired.
    used: u64,
    frame: u64,
}

pub(crate) struct Belt {
    device: Arc<Device>,
    name: &'static str,
    blocks: Vec<Block>,
}

impl Belt {
    pub fn new(device: &Arc<Device>, name: &'static str) -> Self {
        Self { device: device.clone(), name, blocks: Vec::new() }
    }

    /// `size` bytes for the current frame. The slice may be longer, so that it is never empty.
    pub fn reserve(&mut self, size: usize) -> Result<(Slice, &mut [u8]), Error> {
        let (frame, padded) = (self.device.frame(), (size as u64).max(1).next_multiple_of(ALIGNMENT));
        let fits =
            |block: &Block| (block.used == 0 || block.frame == frame) && block.used + padded <= block.buffer.size();
        let smallest =
            (0..self.blocks.len()).filter(|&i| fits(&self.blocks[i])).min_by_key(|&i| self.blocks[i].buffer.size());
        if smallest.is_none() {
            use vk::BufferUsageFlags as Usage;
            let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
            // The spare eighth lets a slightly larger frame use the block again.
            let size = (padded + padded / 8).next_multiple_of(LEAST_BLOCK);
            let buffer = Buffer::new(&self.device, self.name, size, usage, true)?;
            self.blocks.push(Block { buffer, used: 0, frame });
        }
        let index = smallest.unwrap_or(self.blocks.len() - 1);
        let block = &mut self.blocks[index];
        let slice = block.buffer.slice().part(block.used, padded);
        (block.used, block.frame) = (block.used + padded, frame);
        let bytes = block.buffer.mapped_mut().ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
        Ok((slice, &mut bytes[slice.offset as usize..][..size]))
    }

    pub fn write<T: Pod>(&mut self, items: &[T]) -> Result<Slice, Error> {
        let (slice, bytes) = self.reserve(size_of_val(items))?;
        bytes.copy_from_slice(bytemuck::cast_slice(items));
        Ok(slice)
    }

    /// What the device wrote to a slice. Its frame has finished, and the belt has not retired it yet.
    pub fn read<T: Pod>(&self, slice: Slice) -> T {
        bytemuck::pod_read_unaligned(&self.bytes(slice)[..size_of::<T>()])
    }

    /// As [`read`](Self::read). The memory may be uncached, so copy what is read piece by piece.
    pub fn bytes(&self, slice: Slice) -> &[u8] {
        let block = self.blocks.iter().find(|block| block.buffer.slice().buffer == slice.buffer);
        let bytes = block.and_then(|block| block.buffer.mapped()).expect("the slice is from this belt");
        &bytes[slice.offset as usize..][..slice.size as usize]
    }

    pub fn retire(&mut self, frame: u64) {
        self.blocks.retain(|block| block.frame + IDLE_FRAMES > frame);
        self.blocks.iter_mut().filter(|block| block.frame <= frame).for_each(|block| block.used = 0);
    }

    /// Frees the blocks that no frame holds.
    pub fn trim(&mut self) {
        self.blocks.retain(|block| block.used != 0);
    }

    /// Takes back what the current frame has reserved.
    pub fn rewind(&mut self) {
        let frame = self.device.frame();
        self.blocks.iter_mut().filter(|block| block.frame == frame).for_each(|block| block.used = 0);
    }
}
