//! Copies to device memory. They are kept until a frame that recorded them is submitted, so abandoning one loses none.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use bytemuck::Pod;

use super::{Belt, Buffer, Commands, Device, Image, ImageShape, Pipeline, Slice};
use crate::Error;
use crate::shared::{BIND_LENT, BIND_REPACKED, GROUP_SIZE, Repacking};

enum Step {
    /// Later copies may touch what earlier ones did.
    Barrier,
    Buffer {
        from: vk::Buffer,
        to: vk::Buffer,
        regions: Range<usize>,
    },
    Image {
        from: vk::Buffer,
        to: vk::Image,
        region: vk::BufferImageCopy,
    },
    Transition {
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        layouts: [ImageLayout; 2],
    },
    Repack {
        pipeline: Arc<Pipeline>,
        from: Slice,
        to: Slice,
        job: Repacking,
    },
}

pub(crate) struct Uploads {
    staging: Belt,
    steps: Vec<Step>,
    regions: Vec<vk::BufferCopy>,
    bytes: u64,
    /// How much of the upload budget the next submitted frame has used.
    pub budget_used: u64,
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
            budget_used: 0,
            recorded: 0,
            largest_frame: 0,
        }
    }

    /// Writes `items` to the start of a slice.
    pub fn write<T: Pod>(&mut self, to: Slice, items: &[T]) -> Result<(), Error> {
        self.scatter(to, items.len(), std::iter::once((0, items)))
    }

    /// Writes runs of `count` items in all, each given with its first index.
    pub(super) fn scatter<'a, T: Pod>(
        &mut self,
        to: Slice,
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
            let target = to.part((first * size_of::<T>()) as u64, size as u64);
            self.regions.push(vk::BufferCopy {
                src_offset: staged.offset + written as u64,
                dst_offset: target.offset,
                size: target.size,
            });
            written += size;
        }
        self.bytes += written as u64;
        self.steps.push(Step::Buffer { from: staged.buffer, to: to.buffer, regions: first_region..self.regions.len() });
        Ok(())
    }

    /// Makes room for `size` bytes, and keeps the contents.
    pub fn grow(&mut self, buffer: &mut Buffer, size: u64) -> Result<(), Error> {
        if let Some(old) = buffer.reserve(size)? {
            self.copy_in_order(old.slice(), buffer.slice(), std::iter::once(0..old.size()));
        }
        Ok(())
    }

    /// Copies parts that do not overlap to the same places in another buffer, after earlier steps and before later ones.
    pub(super) fn copy_parts(&mut self, from: &Buffer, to: &Buffer, parts: impl IntoIterator<Item = Range<u64>>) {
        self.bytes += self.copy_in_order(from.slice(), to.slice(), parts);
    }

    /// Runs jobs that fill `scratch` from the host's buffers, and copies that to `to`.
    pub fn repack(
        &mut self,
        pipeline: &Arc<Pipeline>,
        jobs: impl Iterator<Item = (Slice, Repacking)>,
        scratch: Slice,
        to: Slice,
    ) {
        self.steps.extend(jobs.map(|(from, job)| Step::Repack { pipeline: pipeline.clone(), from, to: scratch, job }));
        self.bytes += self.copy_in_order(scratch, to, std::iter::once(0..to.size));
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
        for (bytes, level) in levels.iter().zip(0..) {
            self.write_rows(&image, level, 0..(shape.size[1] >> level).max(1), bytes.as_ref())?;
        }
        self.transition(&image, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        Ok(image)
    }

    /// Writes rows of texels of one mipmap, in every layer. The image needs a [`transition`](Self::transition) at the end.
    pub fn write_rows(&mut self, image: &Image, level: u32, rows: Range<u32>, bytes: &[u8]) -> Result<(), Error> {
        let (staged, range) = (self.staging.write(bytes)?, image.shape.range());
        self.transition(image, ImageLayout::TRANSFER_DST_OPTIMAL);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(range.aspect_mask).mip_level(level);
        let width = (image.shape.size[0] >> level).max(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(staged.offset)
            .image_subresource(layers.layer_count(range.layer_count))
            .image_offset(vk::Offset3D { x: 0, y: rows.start as i32, z: 0 })
            .image_extent(vk::Extent3D { width, height: rows.len() as u32, depth: 1 });
        self.steps.push(Step::Image { from: staged.buffer, to: image.raw, region });
        self.bytes += bytes.len() as u64;
        Ok(())
    }

    pub fn transition(&mut self, image: &Image, layout: ImageLayout) {
        let old = image.layout.replace(layout);
        if old != layout {
            self.steps.push(Step::Transition { image: image.raw, range: image.shape.range(), layouts: [old, layout] });
        }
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
                &Step::Image { from, to, region } => commands.copy_to_image(from, to, region),
                &Step::Transition { image, range, layouts: [old, new] } => {
                    commands.transition_raw(image, range, old, new)
                }
                Step::Repack { pipeline, from, to, job } => {
                    commands.bind(BIND_LENT, *from);
                    commands.bind(BIND_REPACKED, *to);
                    commands.dispatch_groups(pipeline, job, job.count.div_ceil(GROUP_SIZE));
                }
            }
        }
        commands.end_pass();
        // If this frame is abandoned, the next one's copies follow these.
        self.barrier();
    }

    /// Forgets the recorded copies, now that their frame will run.
    pub fn submitted(&mut self) {
        self.steps.clear();
        self.regions.clear();
        (self.bytes, self.budget_used, self.recorded) = (0, 0, 0);
    }

    pub fn trim(&mut self) {
        self.staging.trim();
    }

    pub fn retire(&mut self, frame: u64) {
        self.staging.retire(frame);
    }

    fn barrier(&mut self) {
        if !matches!(self.steps.last(), Some(Step::Barrier)) {
            self.steps.push(Step::Barrier);
        }
    }

    /// Returns the bytes copied.
    fn copy_in_order(&mut self, from: Slice, to: Slice, parts: impl IntoIterator<Item = Range<u64>>) -> u64 {
        let first = self.regions.len();
        self.regions.extend(parts.into_iter().filter(|part| !part.is_empty()).map(|part| vk::BufferCopy {
            src_offset: from.offset + part.start,
            dst_offset: to.offset + part.start,
            size: part.end - part.start,
        }));
        if self.regions.len() > first {
            self.barrier();
            self.steps.push(Step::Buffer { from: from.buffer, to: to.buffer, regions: first..self.regions.len() });
            self.barrier();
        }
        self.regions[first..].iter().map(|region| region.size).sum()
    }
}
