//! Arrays in device memory that take only their changes.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use range_alloc::RangeAllocator;

use super::{Buffer, Device, Slice, Uploads};
use crate::Error;

/// Changed items this close together go in one copy, with what lies between.
const LARGEST_GAP: usize = 2;

pub(crate) struct Table<T> {
    items: Vec<T>,
    /// Runs of changed items, in the order of their first change.
    changed: Vec<Range<usize>>,
    buffer: Buffer,
}

impl<T: Pod + PartialEq> Table<T> {
    pub fn new(device: &Arc<Device>, name: &'static str, usage: vk::BufferUsageFlags) -> Result<Self, Error> {
        Ok(Self { items: Vec::new(), changed: Vec::new(), buffer: Buffer::on_device(device, name, usage)? })
    }

    pub fn storage(device: &Arc<Device>, name: &'static str) -> Result<Self, Error> {
        Self::new(device, name, vk::BufferUsageFlags::STORAGE_BUFFER)
    }

    pub fn len(&self) -> u32 {
        self.items.len() as u32
    }

    pub fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    /// Sets an item, growing the table with zeros to reach it.
    #[inline]
    pub fn set(&mut self, index: u32, item: T) {
        let (index, first_new) = (index as usize, self.items.len());
        if index >= first_new {
            self.items.resize(index + 1, T::zeroed());
        } else if self.items[index] == item {
            return;
        }
        self.items[index] = item;
        match self.changed.last_mut() {
            Some(run) if run.end == index.min(first_new) => run.end = index + 1,
            _ => self.changed.push(index.min(first_new)..index + 1),
        }
    }

    pub fn upload(&mut self, uploads: &mut Uploads) -> Result<(), Error> {
        uploads.grow(&mut self.buffer, size_of_val(&self.items[..]) as u64)?;
        self.changed.sort_unstable_by_key(|run| run.start);
        self.changed.dedup_by(|next, run| {
            let joins = next.start <= run.end + LARGEST_GAP;
            run.end = if joins { run.end.max(next.end) } else { run.end };
            joins
        });
        let count = self.changed.iter().map(Range::len).sum();
        uploads.scatter(&self.buffer, count, self.changed.drain(..).map(|run| (run.start, &self.items[run])))
    }

    pub fn slice(&self) -> Slice {
        self.buffer.slice()
    }
}

/// Runs of words of any length, in one table.
pub(crate) struct WordPool {
    pub table: Table<u32>,
    ranges: RangeAllocator<u32>,
}

impl WordPool {
    /// A pool whose first `reserved` words stay zero.
    pub fn new(device: &Arc<Device>, name: &'static str, reserved: u32) -> Result<Self, Error> {
        let mut table = Table::storage(device, name)?;
        table.set(reserved - 1, 0);
        Ok(Self { table, ranges: RangeAllocator::new(reserved..u32::MAX) })
    }

    /// Stores `words` in place of the run `old`, which may be empty. No words give the run `0..0`.
    pub fn replace(&mut self, old: Range<u32>, words: &[u32]) -> Result<Range<u32>, Error> {
        let mut run = old;
        if run.len() != words.len() {
            if !run.is_empty() {
                self.ranges.free_range(run);
            }
            run = match words.len() as u32 {
                0 => 0..0,
                count => self.ranges.allocate_range(count).map_err(|_| vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?,
            };
        }
        run.clone().zip(words).for_each(|(index, &word)| self.table.set(index, word));
        Ok(run)
    }
}
