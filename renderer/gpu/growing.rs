//! A buffer that moves to a larger one over several frames, so that no frame copies all of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::{Buffer, Device, Slice, Uploads};
use crate::Error;

struct Move {
    larger: Buffer,
    copied: u64,
    /// What was written after it was copied.
    stale: Vec<Range<u64>>,
}

pub(crate) struct GrowingBuffer {
    /// The one in use, until a move ends.
    buffer: Buffer,
    /// Nothing was written from here on.
    filled: u64,
    /// The start and end of each part that any frame may write to.
    volatile: BTreeMap<u64, u64>,
    moving: Option<Move>,
}

impl GrowingBuffer {
    pub fn new(device: &Arc<Device>, name: &'static str, usage: vk::BufferUsageFlags) -> Result<Self, Error> {
        Ok(Self { buffer: Buffer::on_device(device, name, usage)?, filled: 0, volatile: BTreeMap::new(), moving: None })
    }

    pub fn slice(&self) -> Slice {
        self.buffer.slice()
    }

    /// The part to write to. Every write has to be told here, or a move loses it.
    pub fn rewrite(&mut self, bytes: Range<u64>) -> Slice {
        self.filled = self.filled.max(bytes.end);
        if let Some(moving) = self.moving.as_mut().filter(|moving| bytes.start < moving.copied) {
            moving.stale.push(bytes.clone());
        }
        self.slice().part(bytes.start, bytes.end - bytes.start)
    }

    /// Lets frames write to a part without telling, after their uploads.
    pub fn make_volatile(&mut self, bytes: Range<u64>) {
        self.filled = self.filled.max(bytes.end);
        self.volatile.insert(bytes.start, bytes.end);
    }

    pub fn end_volatile(&mut self, start: u64) {
        self.volatile.remove(&start);
    }

    /// Copies up to `room` bytes on the way to holding `size`, and takes them off `room`. If any is left, it holds `size`.
    pub fn grow_toward(&mut self, size: u64, uploads: &mut Uploads, room: &mut u64) -> Result<(), Error> {
        while *room > 0 && self.buffer.size() < size {
            let moving = match &mut self.moving {
                Some(moving) => moving,
                none => none.insert(Move { larger: self.buffer.larger(size)?, copied: 0, stale: Vec::new() }),
            };
            let part = moving.copied..moving.copied + (self.filled - moving.copied).min(*room);
            (moving.copied, *room) = (part.end, *room - (part.end - part.start));
            uploads.copy_parts(&self.buffer, &moving.larger, [part]);
            if let Some(Move { larger, mut stale, .. }) = self.moving.take_if(|moving| moving.copied == self.filled) {
                stale.extend(self.volatile.iter().map(|(&start, &end)| start..end));
                uploads.copy_parts(&self.buffer, &larger, merged(stale));
                self.buffer = larger;
            }
        }
        Ok(())
    }
}

fn merged(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}
