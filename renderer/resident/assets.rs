//! Meshes and textures in device memory.
//!
//! A new asset waits its turn in the upload budget. A replacement goes at once, so that nothing blinks out.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::Vec3;
use range_alloc::RangeAllocator;

use super::slot_entry;
use crate::Error;
use crate::gpu::{Buffer, Device, Image, ImageShape, Slice, Uploads};
use crate::scene::{Change, ColorSpace, Cursor, DetailVertex, Lightmap, MeshId, Scene, SurfaceVertex, TextureId};

pub const VERTEX_STRIDES: [usize; 3] = [size_of::<Vec3>(), size_of::<SurfaceVertex>(), size_of::<DetailVertex>()];

pub struct MeshRanges {
    id: MeshId,
    uploaded: bool,
    pub vertices: Range<u32>,
    pub indices: Range<u32>,
}

enum Waiting {
    Mesh(MeshId),
    Texture(TextureId),
}

pub struct Assets {
    device: Arc<Device>,
    meshes: Vec<Option<MeshRanges>>,
    textures: Vec<Option<(TextureId, Image)>>,
    waiting: VecDeque<Waiting>,
    /// Whether the last update made any waiting asset resident.
    pub any_arrived: bool,
    vertex_ranges: RangeAllocator<u32>,
    index_ranges: RangeAllocator<u32>,
    /// Positions, surface attributes and detail attributes, all with the same vertex numbers.
    vertices: [Buffer; 3],
    indices: Buffer,
    /// Stands in for any texture that a shader declares and does not read, and for a missing picture.
    pub placeholder: Image,
    /// The applied lightmap, and its image.
    pub lightmap: Option<(Arc<Lightmap>, Image)>,
}

impl Assets {
    pub fn new(device: &Arc<Device>, uploads: &mut Uploads) -> Result<Self, Error> {
        let stream = |name| Buffer::on_device(device, name, vk::BufferUsageFlags::VERTEX_BUFFER);
        let black = ImageShape::flat([1, 1], vk::Format::R8G8B8A8_UNORM);
        Ok(Self {
            device: device.clone(),
            meshes: Vec::new(),
            textures: Vec::new(),
            waiting: VecDeque::new(),
            any_arrived: false,
            lightmap: None,
            // A draw's vertex offset is signed.
            vertex_ranges: RangeAllocator::new(0..i32::MAX as u32),
            index_ranges: RangeAllocator::new(0..u32::MAX),
            vertices: [stream("vertex positions")?, stream("vertex surfaces")?, stream("vertex details")?],
            indices: Buffer::on_device(device, "indices", vk::BufferUsageFlags::INDEX_BUFFER)?,
            placeholder: uploads.image(device, "placeholder texture", black, &[[0; 4]])?,
        })
    }

    pub fn is_loading(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Where a mesh is, once it is resident.
    pub fn mesh(&self, id: MeshId) -> Option<&MeshRanges> {
        self.meshes.get(id.slot() as usize)?.as_ref().filter(|mesh| mesh.id == id && mesh.uploaded)
    }

    /// A texture's image, once it is resident.
    pub fn texture(&self, id: TextureId) -> Option<&Image> {
        self.textures.get(id.slot() as usize)?.as_ref().filter(|(held, _)| *held == id).map(|(_, image)| image)
    }

    pub fn indices(&self) -> Slice {
        self.indices.slice()
    }

    /// Room in the vertex streams that no mesh has.
    pub fn reserve_vertices(&mut self, count: u32, uploads: &mut Uploads) -> Result<Range<u32>, Error> {
        let vertices = self.vertex_ranges.allocate_range(count).map_err(|_| vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        for (buffer, stride) in self.vertices.iter_mut().zip(VERTEX_STRIDES) {
            uploads.grow(buffer, u64::from(vertices.end) * stride as u64)?;
        }
        Ok(vertices)
    }

    pub fn free_vertices(&mut self, vertices: Range<u32>) {
        self.vertex_ranges.free_range(vertices);
    }

    pub fn vertex_streams(&self) -> [Slice; 3] {
        self.vertices.each_ref().map(Buffer::slice)
    }

    pub fn update(&mut self, scene: &Scene, since: Cursor, uploads: &mut Uploads, budget: u64) -> Result<(), Error> {
        puffin::profile_function!();
        let mut replaced = Vec::new();
        let mut ends = [0; 2];
        for slot in scene.changed(Change::Mesh, since) {
            let id = scene.mesh_in_slot(slot);
            let was_resident = id.is_some_and(|id| self.mesh(id).is_some());
            if let Some(old) = slot_entry(&mut self.meshes, slot).take() {
                self.vertex_ranges.free_range(old.vertices);
                self.index_ranges.free_range(old.indices);
            }
            let Some((id, mesh)) = id.zip(id.and_then(|id| scene.mesh(id))) else { continue };
            let full = |_| vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
            let vertices = self.vertex_ranges.allocate_range(mesh.positions().len().max(1) as u32).map_err(full)?;
            let indices = self.index_ranges.allocate_range(mesh.drawn_indices().len().max(1) as u32).map_err(full)?;
            ends = [ends[0].max(vertices.end), ends[1].max(indices.end)];
            self.meshes[slot as usize] = Some(MeshRanges { id, uploaded: false, vertices, indices });
            if was_resident { replaced.push(Waiting::Mesh(id)) } else { self.waiting.push_back(Waiting::Mesh(id)) }
        }
        for (buffer, stride) in self.vertices.iter_mut().zip(VERTEX_STRIDES) {
            uploads.grow(buffer, u64::from(ends[0]) * stride as u64)?;
        }
        uploads.grow(&mut self.indices, u64::from(ends[1]) * 4)?;

        for slot in scene.changed(Change::Texture, since) {
            let old = slot_entry(&mut self.textures, slot).take().map(|(id, _)| id);
            match scene.texture_in_slot(slot) {
                Some(id) if old == Some(id) => replaced.push(Waiting::Texture(id)),
                Some(id) => self.waiting.push_back(Waiting::Texture(id)),
                None => {}
            }
        }
        replaced.into_iter().try_for_each(|asset| self.upload(scene, asset, uploads))?;

        let lightmap = scene.lightmap().map(|applied| &applied.map);
        self.lightmap.take_if(|(held, _)| !lightmap.is_some_and(|map| Arc::ptr_eq(map, held)));
        if let Some(map) = lightmap.filter(|_| self.lightmap.is_none()) {
            let shape = ImageShape::flat(map.size, vk::Format::R16G16B16A16_SFLOAT);
            let image =
                uploads.image(&self.device, "lightmap", shape, &[bytemuck::cast_slice::<_, u8>(&map.texels)])?;
            self.lightmap = Some((map.clone(), image));
        }

        // Every frame takes at least one, so that an asset larger than the budget arrives too.
        let (before, mut room) = (uploads.bytes(), true);
        self.any_arrived = !self.waiting.is_empty();
        while room && let Some(asset) = self.waiting.pop_front() {
            self.upload(scene, asset, uploads)?;
            room = uploads.bytes() - before < budget;
        }
        Ok(())
    }

    /// Does nothing for an asset that was removed, or uploaded, while it waited.
    fn upload(&mut self, scene: &Scene, asset: Waiting, uploads: &mut Uploads) -> Result<(), Error> {
        match asset {
            Waiting::Mesh(id) => {
                let ranges = self.meshes[id.slot() as usize].as_mut().filter(|ranges| !ranges.uploaded);
                let Some((mesh, ranges)) = scene.mesh(id).zip(ranges) else { return Ok(()) };
                uploads.write(&self.vertices[0], ranges.vertices.start, mesh.positions())?;
                uploads.write(&self.vertices[1], ranges.vertices.start, &mesh.surface)?;
                uploads.write(&self.vertices[2], ranges.vertices.start, &mesh.detail)?;
                uploads.write(&self.indices, ranges.indices.start, mesh.drawn_indices())?;
                ranges.uploaded = true;
            }
            Waiting::Texture(id) => {
                let Some(texture) = scene.texture(id).filter(|_| self.texture(id).is_none()) else { return Ok(()) };
                let format = match texture.color_space() {
                    ColorSpace::Srgb => vk::Format::R8G8B8A8_SRGB,
                    ColorSpace::Linear => vk::Format::R8G8B8A8_UNORM,
                };
                let shape =
                    ImageShape { levels: texture.levels().len() as u32, ..ImageShape::flat(texture.size(0), format) };
                self.textures[id.slot() as usize] =
                    Some((id, uploads.image(&self.device, "texture", shape, texture.levels())?));
            }
        }
        Ok(())
    }
}
