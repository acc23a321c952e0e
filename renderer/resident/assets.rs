//! Meshes and textures in device memory.
//!
//! A new asset waits its turn in the upload budget, and may take many frames. A replacement goes at once, so that
//! nothing blinks out.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use super::loans::Loans;
use super::meshes::{MeshRanges, Meshes};
use super::textures::Textures;
use crate::Error;
use crate::gpu::{Device, Image, ImageShape, Slice, Uploads};
use crate::scene::{Change, Cursor, Lightmap, MeshId, Scene, TextureId};

/// Assets are staged in pieces of at most this size, so that any staging block can be used again.
pub(super) const PIECE_BYTES: u64 = 256 << 10;
/// A frame frees this many times the budget of removed textures.
const FREED_FOR_EACH_BYTE: u64 = 4;

#[derive(Clone, Copy)]
enum Waiting {
    Mesh(MeshId),
    Texture(TextureId),
}

pub struct Assets {
    device: Arc<Device>,
    pub meshes: Meshes,
    textures: Textures,
    pub loans: Loans,
    waiting: VecDeque<Waiting>,
    /// Whether the last update made any waiting asset resident.
    pub any_arrived: bool,
    /// Stands in for any texture that a shader declares and does not read, and for a missing picture.
    pub placeholder: Image,
    /// The applied lightmap, and its image.
    pub lightmap: Option<(Arc<Lightmap>, Image)>,
}

impl Assets {
    pub fn new(device: &Arc<Device>, uploads: &mut Uploads) -> Result<Self, Error> {
        let black = ImageShape::flat([1, 1], vk::Format::R8G8B8A8_UNORM);
        Ok(Self {
            device: device.clone(),
            meshes: Meshes::new(device)?,
            textures: Textures::new(device),
            loans: Loans::default(),
            waiting: VecDeque::new(),
            any_arrived: false,
            lightmap: None,
            placeholder: uploads.image(device, "placeholder texture", black, &[[0; 4]])?,
        })
    }

    pub fn is_loading(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Where a mesh is, once it is resident.
    pub fn mesh(&self, id: MeshId) -> Option<&MeshRanges> {
        self.meshes.get(id)
    }

    /// A texture's image, once it is resident.
    pub fn texture(&self, id: TextureId) -> Option<&Image> {
        self.textures.get(id)
    }

    pub fn indices(&self) -> Slice {
        self.meshes.indices()
    }

    pub fn vertex_streams(&self) -> [Slice; 3] {
        self.meshes.vertex_streams()
    }

    pub fn update(&mut self, scene: &Scene, since: Cursor, uploads: &mut Uploads, budget: u64) -> Result<(), Error> {
        puffin::profile_function!();
        self.loans.update(scene, since);
        for replaced in self.take_changes(scene, since)? {
            self.upload(scene, replaced, uploads, &mut { u64::MAX })?;
        }
        self.textures.free(budget.saturating_mul(FREED_FOR_EACH_BYTE));
        self.update_lightmap(scene, uploads)?;

        // What an abandoned frame took is still to be copied, and counts.
        let before = budget.max(1).saturating_sub(uploads.budget_used);
        let mut room = before;
        self.meshes.grow(uploads, &mut room)?;
        self.any_arrived = false;
        while room > 0
            && let Some(&asset) = self.waiting.front()
            && self.upload(scene, asset, uploads, &mut room)?
        {
            self.waiting.pop_front();
            self.any_arrived = true;
        }
        uploads.budget_used += before - room;
        Ok(())
    }

    /// Queues what is new, and returns what takes the place of an asset that is resident or on its way: one that
    /// changes every frame would never arrive otherwise.
    fn take_changes(&mut self, scene: &Scene, since: Cursor) -> Result<Vec<Waiting>, Error> {
        let mut replaced = Vec::new();
        let mut queue = |asset, had_begun| if had_begun { replaced.push(asset) } else { self.waiting.push_back(asset) };
        for slot in scene.changed(Change::Mesh, since) {
            let id = scene.mesh_in_slot(slot);
            let had_begun = id.is_some_and(|id| self.meshes.has_begun(id));
            self.meshes.remove(slot);
            let Some((id, mesh)) = id.zip(id.and_then(|id| scene.mesh(id))) else { continue };
            self.meshes.add(id, mesh)?;
            queue(Waiting::Mesh(id), had_begun);
        }
        for slot in scene.changed(Change::Texture, since) {
            let id = scene.texture_in_slot(slot);
            let had_begun = id.is_some_and(|id| self.textures.has_begun(id));
            self.textures.remove(slot, id);
            match (id, self.loans.images.get(&slot)) {
                (Some(id), Some((_, lent, lease))) => self.textures.add_lent(id, *lent, lease),
                (Some(id), None) => queue(Waiting::Texture(id), had_begun),
                (None, _) => {}
            }
        }
        Ok(replaced)
    }

    fn update_lightmap(&mut self, scene: &Scene, uploads: &mut Uploads) -> Result<(), Error> {
        let lightmap = scene.lightmap().map(|applied| &applied.map);
        self.lightmap.take_if(|(held, _)| !lightmap.is_some_and(|map| Arc::ptr_eq(map, held)));
        if let Some(map) = lightmap.filter(|_| self.lightmap.is_none()) {
            let shape = ImageShape::flat(map.size, vk::Format::R16G16B16A16_SFLOAT);
            let image =
                uploads.image(&self.device, "lightmap", shape, &[bytemuck::cast_slice::<_, u8>(&map.texels)])?;
            self.lightmap = Some((map.clone(), image));
        }
        Ok(())
    }

    /// Spends `room` on an asset. True if it is resident, or was removed while it waited, or waits for a loan.
    fn upload(&mut self, scene: &Scene, asset: Waiting, uploads: &mut Uploads, room: &mut u64) -> Result<bool, Error> {
        let outcome = match asset {
            Waiting::Mesh(id) => scene.mesh(id).map(|mesh| self.meshes.upload((id, mesh), &self.loans, uploads, room)),
            Waiting::Texture(id) => scene.texture(id).map(|texture| self.textures.upload((id, texture), uploads, room)),
        };
        outcome.unwrap_or(Ok(true))
    }
}
