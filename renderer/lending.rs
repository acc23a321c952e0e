//! What is resident, and meshes and textures that live in the host's memory.
#![allow(unsafe_code, reason = "these are entry points that take the host's handles")]

use std::sync::Arc;

use crate::gpu::{Lease, LentImage, LentMesh, LentValues, Loan, Pipeline};
use crate::resident::{MeshLoan, Repacker};
use crate::scene::{MeshId, Scene, SceneError, TextureId, require};
use crate::shaders::built_in;
use crate::shared::LENT_UINT;
use crate::{Error, Renderer};

impl Renderer {
    pub(crate) fn prepare_lending(&mut self) -> Result<(), Error> {
        let make = || Repacker::new(&self.device, Pipeline::compute(&self.device, "repack", &built_in::REPACK_COMP)?);
        crate::passes::or_made(&mut self.resident.assets.loans.repacker, make).map(drop)
    }

    /// Whether the mesh was on the device in the last frame that was begun. Later frames draw it too.
    pub fn is_mesh_resident(&self, mesh: MeshId) -> bool {
        self.resident.assets.mesh(mesh).is_some()
    }

    /// The same of a texture. A part of an object is drawn once its mesh and its material's textures are resident.
    pub fn is_texture_resident(&self, texture: TextureId) -> bool {
        self.resident.assets.texture(texture).is_some()
    }

    /// Gives an [external mesh](crate::scene::Mesh::external) its vertices. Call it again when they have changed.
    ///
    /// The next frames copy them on the device, into 52 bytes a vertex: the first time within the upload budget, and
    /// later at once. The loan ends when the mesh is lent anew, removed, or replaced by one of other counts or not external, and
    /// when the renderer turns to another scene or is dropped. The first call builds a pipeline.
    ///
    /// # Safety
    ///
    /// Until the loan [is free](Loan::is_free), the buffers are this device's, belong to the renderer's queue family, and
    /// hold as many values as the mesh says. Writes to them come before or after a frame in that queue's order.
    pub unsafe fn lend_mesh(&mut self, scene: &mut Scene, id: MeshId, lent: &LentMesh) -> Result<Loan, Error> {
        let mesh = scene.mesh(id).ok_or(SceneError::StaleMesh(id))?.clone();
        require(mesh.is_external(), "a mesh that is lent buffers", "external")?;
        check(&lent.indices, true)?;
        let attributes = [Some(lent.positions), lent.normals, lent.tangents, lent.uvs[0], lent.uvs[1], lent.colors];
        attributes.iter().flatten().try_for_each(|values| check(values, false))?;
        self.prepare_lending()?;
        let loans = &mut self.resident.assets.loans;
        let counts = mesh.counts();
        scene.replace_mesh(id, mesh)?;
        let (lease, loan) = Lease::new(&self.device);
        loans.keep_to(scene);
        loans.meshes.insert(id.slot(), MeshLoan { id, counts, lent: *lent, _lease: lease });
        Ok(loan)
    }

    /// Gives an [external texture](crate::scene::Texture::external) its image. Nothing is copied.
    ///
    /// Frames show what the image holds when they run. Call it again when a cut-out's alpha has changed, so that its
    /// shadows are redrawn. The loan ends as that of [a mesh](Self::lend_mesh) does.
    ///
    /// # Safety
    ///
    /// Until the loan [is free](Loan::is_free), the image is this device's, belongs to the renderer's queue family, and
    /// is as `lent` says. Writes to it come before or after a frame in that queue's order.
    pub unsafe fn lend_image(&mut self, scene: &mut Scene, id: TextureId, lent: &LentImage) -> Result<Loan, Error> {
        let texture = scene.texture(id).ok_or(SceneError::StaleTexture(id))?.clone();
        require(texture.is_external(), "a texture that is lent an image", "external")?;
        require(lent.view != ash::vk::ImageView::null(), "a lent image's view", "a handle, and not null")?;
        scene.replace_texture(id, texture)?;
        let ((lease, loan), loans) = (Lease::new(&self.device), &mut self.resident.assets.loans);
        loans.keep_to(scene);
        loans.images.insert(id.slot(), (id, *lent, Arc::new(lease)));
        Ok(loan)
    }
}

fn check(values: &LentValues, are_indices: bool) -> Result<(), SceneError> {
    require(values.buffer != ash::vk::Buffer::null(), "a lent buffer", "a handle, and not null")?;
    let [kind, bytes, _] = values.components().unwrap_or_default();
    require(bytes > 0 && (kind == LENT_UINT) == are_indices, "a lent buffer's format", "one that `LentValues` lists")?;
    let is_aligned = values.offset.is_multiple_of(bytes.into()) && values.stride.is_multiple_of(bytes);
    require(is_aligned, "a lent buffer's offset and stride", "multiples of a component's size")?;
    require(values.stride <= LentValues::LARGEST_STRIDE, "a lent buffer's stride", "at most 2048")
}
