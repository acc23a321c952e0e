//! Copies one scene into another, and takes it out again: how a level streams.

use std::collections::HashMap;
use std::sync::Arc;

use super::error::require;
use super::{Listing, Material, MaterialId, Mesh, MeshId, NodeId, Object, Part, Scene, SceneError, SecondaryKind};
use super::{Skin, Texture, TextureId, TextureRef, Transform};

/// What [`Scene::graft`] added. Each map goes from a handle of the source to that of its copy.
#[derive(Debug)]
pub struct Graft {
    /// A new node above the copies of the source's roots.
    pub root: NodeId,
    /// The nodes.
    pub nodes: HashMap<NodeId, NodeId>,
    /// The meshes.
    pub meshes: HashMap<MeshId, MeshId>,
    /// The materials.
    pub materials: HashMap<MaterialId, MaterialId>,
    /// The textures.
    pub textures: HashMap<TextureId, TextureId>,
}

/// What [`Scene::prune`] removed. Freeing a level's vertices and texels takes milliseconds, so drop it on another thread.
pub struct Pruned {
    /// The meshes.
    pub meshes: Vec<Arc<Mesh>>,
    /// The textures.
    pub textures: Vec<Arc<Texture>>,
}

impl Scene {
    /// Adds a copy of all nodes and assets of `source`, under a new node at `local` below `parent`.
    ///
    /// Vertices and texels are shared, so it costs about a microsecond for each node and asset. The source's defaults,
    /// environment, lightmap and watches are left out. Both scenes must have the same conventions.
    pub fn graft(&mut self, source: &Scene, parent: Option<NodeId>, local: Transform) -> Result<Graft, SceneError> {
        puffin::profile_function!();
        require(
            source.conventions == self.conventions,
            "a grafted scene's conventions",
            "those of the scene it joins",
        )?;
        let (nodes, meshes, materials, textures) = Default::default();
        // Nothing can fail after this, since the source has checked all that it holds.
        let mut graft = Graft { root: self.add_node(parent, local)?, nodes, meshes, materials, textures };
        for (index, mesh) in &source.assets.meshes {
            graft.meshes.insert(MeshId(index), self.add_mesh(mesh.clone()));
        }
        for (index, texture) in &source.assets.textures {
            graft.textures.insert(TextureId(index), self.add_texture(texture.clone()));
        }
        for (index, material) in &source.assets.materials {
            graft.materials.insert(MaterialId(index), self.add_material(graft.material(material))?);
        }
        let roots = source.nodes().filter(|&node| source.parent(node).is_none());
        for node in roots.flat_map(|root| source.subtree(root)) {
            let parent = source.parent(node).map_or(graft.root, |parent| graft.nodes[&parent]);
            let copy = self.add_node(Some(parent), source.transform(node)?)?;
            if parent == graft.root && !source.is_attached(node) {
                self.detach(copy)?;
            }
            self.set_visible(copy, source.visible(node)?)?;
            self.set_exclusion(copy, source.exclusion(node)?)?;
            self.nodes[copy.0].details = source.nodes[node.0].details.clone();
            graft.nodes.insert(node, copy);
        }
        // What the source refers to and has removed is removed here too.
        let gone = (self.add_node(None, Transform::IDENTITY)?, self.add_material(Material::DEFAULT)?);
        for (node, object) in source.objects() {
            self.set_object(graft.nodes[&node], graft.object(object, gone))?;
        }
        for (node, &light) in source.lights() {
            let copy = graft.nodes[&node];
            self.set_light(copy, light)?;
            for (listed, listing) in source.listings(node) {
                self.set_listing(copy, graft.nodes[&listed], Some(listing))?;
            }
            if source.is_confined(node) && !self.is_confined(copy) {
                self.set_listing(copy, gone.0, Some(Listing::Scope))?;
            }
        }
        let mut skins = HashMap::new();
        for node in source.nodes().filter(|&node| source.is_posed(node)) {
            let copy = graft.nodes[&node];
            self.set_morph_weights(copy, source.morph_weights(node))?;
            source.joint_transforms(node).map(|joints| self.set_joint_transforms(copy, joints)).transpose()?;
            if let Some(skin) = source.skin(node) {
                let skin = skins.entry(Arc::as_ptr(skin)).or_insert_with(|| Arc::new(graft.skin(skin, gone.0)));
                self.set_skin(copy, Some(skin.clone()))?;
            }
        }
        self.remove_node(gone.0)?;
        self.remove_material(gone.1)?;
        Ok(graft)
    }

    /// Removes what is left of a graft, with all that has been put under its nodes. It costs what the graft did.
    pub fn prune(&mut self, graft: Graft) -> Pruned {
        puffin::profile_function!();
        // In order, so that later handles do not depend on a hash.
        fn sorted<Id: Ord>(map: HashMap<Id, Id>) -> impl Iterator<Item = Id> {
            map.into_values().collect::<std::collections::BTreeSet<_>>().into_iter()
        }
        [graft.root].into_iter().chain(sorted(graft.nodes)).for_each(|node| _ = self.remove_node(node));
        sorted(graft.materials).for_each(|material| _ = self.remove_material(material));
        Pruned {
            meshes: sorted(graft.meshes).filter_map(|mesh| self.remove_mesh(mesh).ok()).collect(),
            textures: sorted(graft.textures).filter_map(|texture| self.remove_texture(texture).ok()).collect(),
        }
    }
}

impl Graft {
    fn node(&self, node: NodeId, gone: NodeId) -> NodeId {
        self.nodes.get(&node).copied().unwrap_or(gone)
    }

    fn skin(&self, skin: &Skin, gone: NodeId) -> Skin {
        let joints = skin.joints.iter().map(|&(joint, bind)| (self.node(joint, gone), bind)).collect();
        Skin { joints, space: skin.space.map(|space| self.node(space, gone)) }
    }

    fn material(&self, material: &Material) -> Material {
        let mut copy = material.clone();
        for used in copy.textures_mut() {
            *used = used.and_then(|used| Some(TextureRef { texture: *self.textures.get(&used.texture)?, ..used }));
        }
        copy
    }

    fn object(&self, object: &Object, (gone_node, gone_material): (NodeId, MaterialId)) -> Object {
        let mut copy = object.clone();
        for parts in [&mut copy.parts].into_iter().chain(copy.detail_levels.iter_mut().map(|level| &mut level.parts)) {
            let material = |part: &Part| self.materials.get(&part.material).copied().unwrap_or(gone_material);
            let part = |part: &Part| Some(Part { mesh: *self.meshes.get(&part.mesh)?, material: material(part) });
            *parts = parts.iter().filter_map(part).collect();
        }
        if let Some(SecondaryKind::Portal { exit: node } | SecondaryKind::Widget { camera: node, .. }) =
            copy.secondary.as_mut().map(|view| &mut view.kind)
        {
            *node = self.node(*node, gone_node);
        }
        copy
    }
}
