//! Copies to device memory. They are kept until a frame that recorded them is submitted, so abandoning one loses none.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{Belt, Buffer, Commands, Device, Image, ImageShape, Slice};
use crate::Error;

enum Step {
    /// Later copies may touch what earlier ones did.
    Barrier,
    Buffer {
        from: vk::Buffer,
        to: vk::Buffer,
        regions: Range<usize>,
    },
    Image {
        image: vk::Image,
        shape: ImageShape,
        levels: Vec<Slice>,
    },
}

pub(crate) struct Uploads {
    staging: Belt,
    steps: Vec<Step>,
    regions: Vec<vk::BufferCopy>,
    bytes: u64,
    /// `bytes` when they were last recorded, and the most that they ever grew from one recording to the next.
    recorded: u64,
    largest_frame: u64,
}

impl Uploads {
    pub fn new(device: &Arc<Device>) -> Self {
        Self {
            staging: Belt::new(device, "staging"),
            steps: Vec::new(),
            regions: Vec::new(),
            bytes: 0,
            recorded: 0,
            largest_frame: 0,
        }
    }

    /// Writes `items` to an array of their type, from `first` on.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer, first: u32, items: &[T]) -> Result<(), Error> {
        self.scatter(buffer, items.len(), std::iter::once((first as usize, items)))
    }

    /// Writes runs of `count` items in all, each given with its first index.
    pub(super) fn scatter<'a, T: Pod>(
        &mut self,
        buffer: &Buffer,
        count: usize,
        runs: impl Iterator<Item = (usize, &'a [T])>,
    ) -> Result<(), Error> {
        if count == 0 {
            return Ok(());
        }
        let (staged, bytes) = self.staging.reserve(count * size_of::<T>())?;
        let (first_region, mut written) = (self.regions.len(), 0);
        for (first, run) in runs {
            let size = size_of_val(run);
            bytes[written..][..size].copy_from_slice(bytemuck::cast_slice(run));
            let target = buffer.slice().part((first * size_of::<T>()) as u64, size as u64);
            self.regions.push(vk::BufferCopy {
                src_offset: staged.offset + written as u64,
                dst_offset: target.offset,
                size: target.size,
            });
            written += size;
        }
        self.bytes += written as u64;
        self.steps.push(Step::Buffer {
            from: staged.buffer,
            to: buffer.slice().buffer,
            regions: first_region..self.regions.len(),
        });
        Ok(())
    }

    /// Makes room for `size` bytes, and keeps the contents.
    pub fn grow(&mut self, buffer: &mut Buffer, size: u64) -> Result<(), Error> {
        if let Some(old) = buffer.reserve(size)? {
            self.regions.push(vk::BufferCopy::default().size(old.size()));
            let regions = self.regions.len() - 1..self.regions.len();
            let copy = Step::Buffer { from: old.slice().buffer, to: buffer.slice().buffer, regions };
            self.steps.extend([Step::Barrier, copy, Step::Barrier]);
        }
        Ok(())
    }

    /// An image for shaders to read, with the tightly packed bytes of each mipmap.
    pub fn image(
        &mut self,
        device: &Arc<Device>,
        name: &'static str,
        shape: ImageShape,
        levels: &[impl AsRef<[u8]>],
    ) -> Result<Image, Error> {
        let image = Image::new(device, name, shape, vk::ImageUsageFlags::TRANSFER_DST)?;
        self.bytes += levels.iter().map(|level| level.as_ref().len() as u64).sum::<u64>();
        let levels = levels.iter().map(|level| self.staging.write(level.as_ref())).collect::<Result<_, _>>()?;
        self.steps.push(Step::Image { image: image.raw, shape, levels });
        image.layout.set(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        Ok(image)
    }

    /// The bytes that the next submitted frame will upload, so far.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn largest_frame(&self) -> u64 {
        self.largest_frame
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn record(&mut self, commands: &mut Commands) {
        self.largest_frame = self.largest_frame.max(self.bytes - std::mem::replace(&mut self.recorded, self.bytes));
        if self.steps.is_empty() {
            return;
        }
        commands.begin_pass(c"upload");
        commands.begin_transfers();
        for step in &self.steps {
            match step {
                Step::Barrier => commands.begin_transfers(),
                Step::Buffer { from, to, regions } => commands.copy_regions(*from, *to, &self.regions[regions.clone()]),
                Step::Image { image, shape, levels } => commands.fill_image(*image, shape, levels),
            }
        }
        commands.end_pass();
        // If this frame is abandoned, the next one's copies follow these.
        if !matches!(self.steps.last(), Some(Step::Barrier)) {
            self.steps.push(Step::Barrier);
        }
    }

    /// Forgets the recorded copies, now that their frame will run.
    pub fn submitted(&mut self) {
        self.steps.clear();
        self.regions.clear();
        (self.bytes, self.recorded) = (0, 0);
    }

    pub fn trim(&mut self) {
        self.staging.trim();
    }

    pub fn retire(&mut self, frame: u64) {
        self.staging.retire(frame);
    }
}
