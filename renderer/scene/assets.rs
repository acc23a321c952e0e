//! Meshes, materials and textures, and who uses them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use thunderdome::Arena;

use super::{Change, Material, MaterialId, Mesh, MeshId, NodeId, Object, Scene, SceneError, Texture, TextureId};

/// Pairs of an asset's handle and a user's slot, so that an asset's users are one range.
struct Users<Id>(BTreeSet<(Id, u32)>);

impl<Id> Default for Users<Id> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<Id: Ord + Copy> Users<Id> {
    fn of(&self, asset: Id) -> impl Iterator<Item = u32> + '_ {
        let range: RangeInclusive<(Id, u32)> = (asset, 0)..=(asset, u32::MAX);
        self.0.range(range).map(|&(_, user)| user)
    }
}

#[derive(Default)]
pub(super) struct Assets {
    pub meshes: Arena<Arc<Mesh>>,
    pub materials: Arena<Material>,
    pub textures: Arena<Arc<Texture>>,
    mesh_users: Users<MeshId>,
    material_users: Users<MaterialId>,
    texture_users: Users<TextureId>,
}

impl Assets {
    pub fn add_user(&mut self, node: NodeId, object: &Object) {
        for part in object.all_parts() {
            self.mesh_users.0.insert((part.mesh, node.slot()));
            self.material_users.0.insert((part.material, node.slot()));
        }
    }

    pub fn remove_user(&mut self, node: NodeId, object: &Object) {
        for part in object.all_parts() {
            self.mesh_users.0.remove(&(part.mesh, node.slot()));
            self.material_users.0.remove(&(part.material, node.slot()));
        }
    }
}

impl Scene {
    /// Adds a mesh, which any number of objects can use.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> MeshId {
        let id = MeshId(self.assets.meshes.insert(mesh.into()));
        self.mesh_changed(id);
        id
    }

    /// Replaces a mesh in every object that uses it.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: impl Into<Arc<Mesh>>) -> Result<(), SceneError> {
        *self.assets.meshes.get_mut(id.0).ok_or(SceneError::StaleMesh(id))? = mesh.into();
        self.mesh_changed(id);
        Ok(())
    }

    /// Removes a mesh. Parts that use it are no longer drawn.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<Arc<Mesh>, SceneError> {
        let mesh = self.assets.meshes.remove(id.0).ok_or(SceneError::StaleMesh(id))?;
        self.mesh_changed(id);
        Ok(mesh)
    }

    /// Adds a material, which any number of objects can use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, SceneError> {
        self.check_material(&material, None)?;
        let id = MaterialId(self.assets.materials.insert(material));
        self.material_changed(id, None);
        Ok(id)
    }

    /// Replaces a material in every object that uses it.
    pub fn replace_material(&mut self, id: MaterialId, material: Material) -> Result<(), SceneError> {
        self.check_material(&material, Some(self.material(id).ok_or(SceneError::StaleMaterial(id))?))?;
        let old = std::mem::replace(&mut self.assets.materials[id.0], material);
        self.material_changed(id, Some(&old));
        Ok(())
    }

    /// Removes a material. Parts that use it are drawn with [`Material::default`].
    pub fn remove_material(&mut self, id: MaterialId) -> Result<Material, SceneError> {
        let old = self.assets.materials.remove(id.0).ok_or(SceneError::StaleMaterial(id))?;
        self.material_changed(id, Some(&old));
        Ok(old)
    }

    /// Adds a texture, which any number of materials can use.
    pub fn add_texture(&mut self, texture: impl Into<Arc<Texture>>) -> TextureId {
        let id = TextureId(self.assets.textures.insert(texture.into()));
        self.texture_changed(id);
        id
    }

    /// Replaces a texture in every material that uses it.
    pub fn replace_texture(&mut self, id: TextureId, texture: impl Into<Arc<Texture>>) -> Result<(), SceneError> {
        *self.assets.textures.get_mut(id.0).ok_or(SceneError::StaleTexture(id))? = texture.into();
        self.texture_changed(id);
        Ok(())
    }

    /// Removes a texture. Materials that use it are drawn as if they had none there.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<Arc<Texture>, SceneError> {
        let texture = self.assets.textures.remove(id.0).ok_or(SceneError::StaleTexture(id))?;
        self.texture_changed(id);
        Ok(texture)
    }

    /// The mesh, unless it was removed.
    pub fn mesh(&self, id: MeshId) -> Option<&Arc<Mesh>> {
        self.assets.meshes.get(id.0)
    }

    /// The material, unless it was removed.
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.assets.materials.get(id.0)
    }

    /// The texture, unless it was removed.
    pub fn texture(&self, id: TextureId) -> Option<&Arc<Texture>> {
        self.assets.textures.get(id.0)
    }

    pub(crate) fn mesh_in_slot(&self, slot: u32) -> Option<MeshId> {
        self.assets.meshes.contains_slot(slot).map(MeshId)
    }

    pub(crate) fn material_in_slot(&self, slot: u32) -> Option<MaterialId> {
        self.assets.materials.contains_slot(slot).map(MaterialId)
    }

    pub(crate) fn texture_in_slot(&self, slot: u32) -> Option<TextureId> {
        self.assets.textures.contains_slot(slot).map(TextureId)
    }

    fn check_material(&self, material: &Material, old: Option<&Material>) -> Result<(), SceneError> {
        material.check()?;
        let is_new = |id: &TextureId| old.is_none_or(|old| old.texture_ids().all(|kept| kept != *id));
        match material.texture_ids().filter(is_new).find(|&id| self.texture(id).is_none()) {
            Some(stale) => Err(SceneError::StaleTexture(stale)),
            None => Ok(()),
        }
    }

    fn mesh_changed(&mut self, id: MeshId) {
        self.changes.mark(Change::Mesh, id.slot());
        for node in self.assets.mesh_users.of(id) {
            self.changes.mark(Change::Object, node);
        }
    }

    fn material_changed(&mut self, id: MaterialId, old: Option<&Material>) {
        for texture in old.into_iter().flat_map(Material::texture_ids) {
            self.assets.texture_users.0.remove(&(texture, id.slot()));
        }
        for texture in self.assets.materials.get(id.0).into_iter().flat_map(Material::texture_ids) {
            self.assets.texture_users.0.insert((texture, id.slot()));
        }
        self.changes.mark(Change::Material, id.slot());
        if old.zip(self.material(id)).is_some_and(|(old, new)| old.draws_like(new)) {
            return;
        }
        for node in self.assets.material_users.of(id) {
            self.changes.mark(Change::Object, node);
        }
    }

    fn texture_changed(&mut self, id: TextureId) {
        self.changes.mark(Change::Texture, id.slot());
        let users: Vec<_> = self.assets.texture_users.of(id).filter_map(|slot| self.material_in_slot(slot)).collect();
        for material in users {
            self.material_changed(material, None);
        }
    }
}
