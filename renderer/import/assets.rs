//! Gathers the meshes, materials and textures that nodes use, then decodes them all in parallel.
//!
//! Until then, the scene holds placeholders under their handles.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::buffers::Buffers;
use super::custom_materials::FileShaders;
use super::document::{Document, Primitive, Whole};
use super::error::{Item, Result, within};
use super::meshes::Geometry;
use super::textures::Recipe;
use super::{ImportOptions, Progress, materials};
use crate::scene::{ColorSpace, MaterialId, Mesh, MeshData, MeshId, Part, Scene, Texture, TextureId};

/// The mesh and primitive that first asked for a geometry.
type Origin<'a> = (Item<'a>, Item<'a>);

pub(super) struct Assets<'a> {
    pub document: &'a Document<'a>,
    buffers: &'a Buffers<'a>,
    pub shaders: FileShaders,
    warnings: BTreeSet<String>,
    parts: Vec<Option<Arc<[Part]>>>,
    /// With whether it is made unlit.
    materials: HashMap<(Option<Whole>, bool), MaterialId>,
    meshes: HashMap<Geometry<'a>, (MeshId, Origin<'a>)>,
    /// With whether any sampler reads its mipmaps.
    textures: HashMap<Recipe, (TextureId, bool)>,
}

impl<'a> Assets<'a> {
    pub fn new(buffers: &'a Buffers<'a>, options: &ImportOptions) -> Self {
        let document = buffers.document;
        let (materials, meshes, textures) = Default::default();
        let parts = vec![None; document.meshes.len()];
        Self {
            document,
            buffers,
            shaders: FileShaders::new(options),
            warnings: document.warnings(),
            parts,
            materials,
            meshes,
            textures,
        }
    }

    pub fn warn(&mut self, warning: &str) {
        self.warnings.insert(warning.into());
    }

    /// The parts of a glTF mesh that exists.
    pub fn parts(&mut self, scene: &mut Scene, index: Whole) -> Result<Arc<[Part]>> {
        if let Some(parts) = &self.parts[index.get()] {
            return Ok(parts.clone());
        }
        let mesh = &self.document.meshes[index.get()];
        let mut parts = Vec::new();
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let origin = (Item("mesh", index.get(), mesh.name.as_deref()), Item("primitive", number, None));
            let Some((geometry, material)) = self.geometry_and_material(scene, primitive, origin)? else { continue };
            parts.push(Part { mesh: within_primitive(origin, || self.mesh(scene, geometry, origin))?, material });
        }
        Ok(self.parts[index.get()].insert(parts.into()).clone())
    }

    fn geometry_and_material(
        &mut self,
        scene: &mut Scene,
        primitive: &'a Primitive,
        origin: Origin,
    ) -> Result<Option<(Geometry<'a>, MaterialId)>> {
        let geometry = within_primitive(origin, || {
            primitive.material.map(|index| index.of(&self.document.materials, "material")).transpose()?;
            Geometry::of(primitive)
        })?;
        let Some(mut geometry) = geometry else {
            self.warn("primitives with no positions are not drawn");
            return Ok(None);
        };
        let key = (primitive.material, geometry.is_unlit());
        let material = match self.materials.get(&key) {
            Some(&material) => material,
            None => materials::add(self, scene, key)?,
        };
        self.materials.insert(key, material);
        let normal_map = scene.material(material).and_then(|material| material.normal_texture);
        geometry.tangent_uv_set = normal_map.map_or(0, |map| map.uv_set);
        Ok(Some((geometry, material)))
    }

    fn mesh(&mut self, scene: &mut Scene, geometry: Geometry<'a>, origin: Origin<'a>) -> Result<MeshId> {
        if !self.meshes.contains_key(&geometry) {
            self.meshes.insert(geometry, (self.placeholder(scene, &geometry)?, origin));
        }
        Ok(self.meshes[&geometry].0)
    }

    fn placeholder(&self, scene: &mut Scene, geometry: &Geometry) -> Result<MeshId> {
        geometry.reserve(self.buffers)?;
        Ok(scene.add_mesh(Mesh::new(MeshData::default())?))
    }

    pub fn texture(&mut self, scene: &mut Scene, recipe: Recipe, mipmaps: bool) -> Result<TextureId> {
        let placeholder = Texture::new(1, 1, vec![0; 4], ColorSpace::Linear)?;
        let entry = self.textures.entry(recipe).or_insert_with(|| (scene.add_texture(placeholder), false));
        entry.1 |= mipmaps;
        Ok(entry.0)
    }

    /// Replaces the placeholders, and returns the warnings.
    pub fn decode(self, scene: &mut Scene, progress: Option<&Progress>) -> Result<Vec<String>> {
        puffin::profile_function!();
        let mut meshes = Vec::from_iter(self.meshes);
        let mut textures = Vec::from_iter(self.textures);
        meshes.sort_unstable_by_key(|(_, (id, _))| *id);
        textures.sort_unstable_by_key(|(_, (id, _))| *id);
        // Every image is found and measured before any is decoded.
        let textures = textures.into_iter().map(|(recipe, used)| Ok((recipe.prepare(self.buffers)?, used)));
        let textures = textures.collect::<Result<Vec<_>>>()?;

        let (done, total) = (Mutex::new(0), meshes.len() + textures.len());
        let advance = || {
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            progress.inspect(|report| report(*done, total));
        };
        // Their costs differ a lot, so each is a task of its own.
        let textures = textures.into_par_iter().with_max_len(1).map(|(prepared, (id, mipmaps))| {
            prepared.build(mipmaps).map(|texture| (id, texture)).inspect(|_| advance())
        });
        let meshes = meshes.into_par_iter().with_max_len(1).map(|(geometry, (id, origin))| {
            within_primitive(origin, || geometry.build(self.buffers)).map(|mesh| (id, mesh)).inspect(|_| advance())
        });
        let (textures, meshes) =
            rayon::join(|| textures.collect::<Result<Vec<_>>>(), || meshes.collect::<Result<Vec<_>>>());
        meshes?.into_iter().try_for_each(|(id, mesh)| scene.replace_mesh(id, mesh))?;
        textures?.into_iter().try_for_each(|(id, texture)| scene.replace_texture(id, texture))?;
        Ok(self.warnings.into_iter().collect())
    }
}

fn within_primitive<T>((mesh, primitive): Origin, work: impl FnOnce() -> Result<T>) -> Result<T> {
    within(mesh, || within(primitive, work))
}
