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
    /// A bit for each item that changed.
    changed: Vec<u64>,
    /// Which of those words are not 0.
    changed_words: Vec<u32>,
    runs: Vec<Range<usize>>,
    buffer: Buffer,
}

impl<T: Pod + PartialEq> Table<T> {
    pub fn new(device: &Arc<Device>, name: &'static str, usage: vk::BufferUsageFlags) -> Result<Self, Error> {
        Ok(Self {
            items: Vec::new(),
            changed: Vec::new(),
            changed_words: Vec::new(),
            runs: Vec::new(),
            buffer: Buffer::on_device(device, name, usage)?,
        })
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

    /// Adds zeros until there are at least that many items.
    pub fn grow_to(&mut self, len: u32) {
        for index in self.len()..len {
            self.changed.resize(index as usize / 64 + 1, 0);
            self.mark(index);
        }
        self.items.resize(self.items.len().max(len as usize), T::zeroed());
    }

    /// Sets an item, growing the table with zeros to reach it.
    #[inline]
    pub fn set(&mut self, index: u32, item: T) {
        if index >= self.len() {
            self.grow_to(index + 1);
        }
        if std::mem::replace(&mut self.items[index as usize], item) != item {
            self.mark(index);
        }
    }

    /// An item that is about to change. Unlike `set`, this does not wait to read the old one.
    #[inline]
    pub fn edit(&mut self, index: u32) -> &mut T {
        self.mark(index);
        &mut self.items[index as usize]
    }

    #[inline]
    fn mark(&mut self, index: u32) {
        let word = &mut self.changed[index as usize / 64];
        if *word == 0 {
            self.changed_words.push(index / 64);
        }
        *word |= 1 << (index % 64);
    }

    pub fn upload(&mut self, uploads: &mut Uploads) -> Result<(), Error> {
        uploads.grow(&mut self.buffer, size_of_val(&self.items[..]) as u64)?;
        self.changed_words.sort_unstable();
        for word in self.changed_words.drain(..).map(|word| word as usize) {
            let mut bits = std::mem::take(&mut self.changed[word]);
            while bits != 0 {
                let first = bits.trailing_zeros();
                let end = first + (bits >> first).trailing_ones();
                bits &= u64::MAX.unbounded_shl(end);
                let (first, end) = (64 * word + first as usize, 64 * word + end as usize);
                match self.runs.last_mut() {
                    Some(run) if first <= run.end + LARGEST_GAP => run.end = end,
                    _ => self.runs.push(first..end),
                }
            }
        }
        let count = self.runs.iter().map(Range::len).sum();
        uploads.scatter(self.buffer.slice(), count, self.runs.drain(..).map(|run| (run.start, &self.items[run])))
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
