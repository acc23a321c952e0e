//! All meshes' vertices and indices, in four buffers.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::cast_slice;
use glam::Vec3;
use range_alloc::RangeAllocator;

use super::assets::PIECE_BYTES;
use super::loans::{Loans, Repacker};
use super::slot_entry;
use crate::Error;
use crate::gpu::{Device, GrowingBuffer, Slice, Uploads};
use crate::scene::{DetailVertex, Mesh, MeshId, SurfaceVertex};

/// Of each stream: positions, surface attributes and detail attributes, all with the same vertex numbers, and indices.
pub const STRIDES: [usize; 4] = [size_of::<Vec3>(), size_of::<SurfaceVertex>(), size_of::<DetailVertex>(), 4];
pub const VERTEX_STRIDES: [usize; 3] = [STRIDES[0], STRIDES[1], STRIDES[2]];
const INDICES: usize = 3;

pub struct MeshRanges {
    id: MeshId,
    pub vertices: Range<u32>,
    pub indices: Range<u32>,
    /// The stream that is being uploaded, and how many of its items have been.
    progress: (usize, u32),
}

pub struct Meshes {
    /// By slot.
    ranges: Vec<Option<MeshRanges>>,
    vertex_ranges: RangeAllocator<u32>,
    index_ranges: RangeAllocator<u32>,
    /// How many vertices and indices the buffers have to hold.
    ends: [u32; 2],
    streams: [GrowingBuffer; 4],
}

impl Meshes {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let stream = |name| GrowingBuffer::new(device, name, vk::BufferUsageFlags::VERTEX_BUFFER);
        let indices = GrowingBuffer::new(device, "indices", vk::BufferUsageFlags::INDEX_BUFFER)?;
        Ok(Self {
            ranges: Vec::new(),
            // A draw's vertex offset is signed.
            vertex_ranges: RangeAllocator::new(0..i32::MAX as u32),
            index_ranges: RangeAllocator::new(0..u32::MAX),
            ends: [0; 2],
            streams: [stream("vertex positions")?, stream("vertex surfaces")?, stream("vertex details")?, indices],
        })
    }

    /// Where a mesh is, once it is resident.
    pub fn get(&self, id: MeshId) -> Option<&MeshRanges> {
        self.ranges.get(id.slot() as usize)?.as_ref().filter(|mesh| mesh.id == id && mesh.progress.0 == STRIDES.len())
    }

    pub fn has_begun(&self, id: MeshId) -> bool {
        matches!(self.ranges.get(id.slot() as usize), Some(Some(mesh)) if mesh.id == id && mesh.progress != (0, 0))
    }

    pub fn indices(&self) -> Slice {
        self.streams[INDICES].slice()
    }

    pub fn vertex_streams(&self) -> [Slice; 3] {
        std::array::from_fn(|stream| self.streams[stream].slice())
    }

    pub fn remove(&mut self, slot: u32) {
        if let Some(old) = slot_entry(&mut self.ranges, slot).take() {
            self.vertex_ranges.free_range(old.vertices);
            self.index_ranges.free_range(old.indices);
        }
    }

    /// Finds a mesh its place, which may lie past the buffers' ends.
    pub fn add(&mut self, id: MeshId, mesh: &Mesh) -> Result<(), Error> {
        let (full, [vertices, indices]) = (|_| vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, mesh.counts());
        let vertices = self.vertex_ranges.allocate_range(vertices.max(1)).map_err(full)?;
        let indices = self.index_ranges.allocate_range(indices.max(1)).map_err(full)?;
        self.ends = [self.ends[0].max(vertices.end), self.ends[1].max(indices.end)];
        *slot_entry(&mut self.ranges, id.slot()) = Some(MeshRanges { id, vertices, indices, progress: (0, 0) });
        Ok(())
    }

    /// Room in the vertex streams that no mesh has, for the device to write.
    pub fn reserve_vertices(&mut self, count: u32, uploads: &mut Uploads) -> Result<Range<u32>, Error> {
        let vertices = self.vertex_ranges.allocate_range(count).map_err(|_| vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        for (buffer, stride) in self.streams.iter_mut().zip(VERTEX_STRIDES) {
            let [start, end] = [vertices.start, vertices.end].map(|vertex| u64::from(vertex) * stride as u64);
            buffer.grow_toward(end, uploads, &mut { u64::MAX })?;
            buffer.make_volatile(start..end);
        }
        Ok(vertices)
    }

    pub fn free_vertices(&mut self, vertices: Range<u32>) {
        for (buffer, stride) in self.streams.iter_mut().zip(VERTEX_STRIDES) {
            buffer.end_volatile(u64::from(vertices.start) * stride as u64);
        }
        self.vertex_ranges.free_range(vertices);
    }

    /// Spends `room` on larger buffers. If any is left, every mesh has its place in them.
    pub fn grow(&mut self, uploads: &mut Uploads, room: &mut u64) -> Result<(), Error> {
        (0..STRIDES.len()).try_for_each(|stream| {
            let size = u64::from(self.ends[usize::from(stream == INDICES)]) * STRIDES[stream] as u64;
            self.streams[stream].grow_toward(size, uploads, room)
        })
    }

    /// Spends `room` on more of a mesh. True if no more is to be done for it.
    pub fn upload(
        &mut self,
        (id, mesh): (MeshId, &Mesh),
        loans: &Loans,
        uploads: &mut Uploads,
        room: &mut u64,
    ) -> Result<bool, Error> {
        let lent = loans.meshes.get(&id.slot()).zip(loans.repacker.as_ref());
        let ranges = self.ranges[id.slot() as usize].as_mut().filter(|_| lent.is_some() || !mesh.is_external());
        let Some(MeshRanges { vertices, indices, progress: (stream, sent), .. }) = ranges else { return Ok(true) };
        while let Some(&stride) = STRIDES.get(*stream) {
            let (place, stride) = (if *stream == INDICES { indices.clone() } else { vertices.clone() }, stride as u64);
            let left = mesh.counts()[usize::from(*stream == INDICES)] - *sent;
            if left == 0 {
                (*stream, *sent) = (*stream + 1, 0);
                continue;
            }
            if *room == 0 {
                return Ok(false);
            }
            let piece = if lent.is_some() { Repacker::MOST_ITEMS.into() } else { PIECE_BYTES / stride };
            let items = *sent..*sent + (*room / stride).clamp(1, piece).min(left.into()) as u32;
            let [start, end, base] = [items.start, items.end, place.start].map(|item| u64::from(item) * stride);
            let buffer = &mut self.streams[*stream];
            // Only a replacement, which cannot wait, finds no place.
            buffer.grow_toward(u64::from(place.end) * stride, uploads, &mut { u64::MAX })?;
            let to = buffer.rewrite(base + start..base + end);
            match lent {
                Some((loan, repacker)) => repacker.repack((mesh, &loan.lent), *stream, items.clone(), to, uploads),
                None => uploads.write(to, &stream_bytes(mesh)[*stream][start as usize..end as usize])?,
            }
            (*sent, *room) = (items.end, room.saturating_sub(end - start));
        }
        Ok(true)
    }
}

fn stream_bytes(mesh: &Mesh) -> [&[u8]; 4] {
    [
        cast_slice(mesh.positions()),
        cast_slice(&mesh.surface),
        cast_slice(&mesh.detail),
        cast_slice(mesh.drawn_indices()),
    ]
}
