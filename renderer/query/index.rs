//! What queries know of a scene, and how it follows the scene's changes.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::tree::BoxTree;
use super::{Queries, QueryError, TriangleTree};
use crate::scene::{Aabb, Change, Cursor, ExclusionMask, MeshId, NodeId, Placement, Scene, Transform};

/// Trees over a scene's shown lights and objects. Updating one costs what has changed since the last time.
#[derive(Default)]
pub struct SceneIndex {
    cursor: Cursor,
    /// By node slot, as are the trees' leaves.
    lights: Vec<Option<LightEntry>>,
    objects: Vec<Option<Box<ObjectEntry>>>,
    /// Lights of finite range, by what they reach.
    pub(super) ranged_lights: BoxTree,
    /// Local lights of infinite range, by where they are, so that a probe's radius still culls them.
    pub(super) endless_lights: BoxTree,
    pub(super) global_lights: BTreeSet<u32>,
    pub(super) object_tree: BoxTree,
    /// By mesh slot.
    triangle_trees: Vec<Option<TriangleTree>>,
    offered: HashMap<MeshId, TriangleTree>,
}

/// What filters test, with the scene's defaults and inheritance applied.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub light_mask: u32,
    pub query: u32,
    pub visibility: u32,
    pub exclusion: ExclusionMask,
}

/// All that finding a light reads, in two cache lines.
#[repr(align(64))]
pub(super) struct LightEntry {
    pub node: NodeId,
    pub placement: Placement,
    pub flags: Flags,
    pub has_lists: bool,
}

pub(super) struct ObjectEntry {
    pub node: NodeId,
    pub bounds: Aabb,
    pub world: Transform,
    pub flags: Flags,
    pub casts: bool,
    /// For each part of a posed object: the tree of its pose, which the first line of sight to reach it makes.
    pub posed: Vec<OnceLock<TriangleTree>>,
}

impl SceneIndex {
    /// An index of nothing. Its first update takes in the whole scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Catches up with `scene`, and gives the queries. Given another scene than last time, it starts afresh.
    ///
    /// It makes the [`TriangleTree`] of each shadow caster's mesh that has none yet.
    pub fn update<'a>(&'a mut self, scene: &'a Scene) -> Queries<'a> {
        puffin::profile_function!();
        if !self.cursor.same_scene(scene.cursor()) {
            *self = Self { offered: std::mem::take(&mut self.offered), ..Self::default() };
        }
        let since = std::mem::replace(&mut self.cursor, scene.cursor());
        self.update_triangle_trees(scene, since);
        let shown = |slot| (slot, scene.node_in_slot(slot).filter(|&node| scene.is_shown(node)));
        let changed = |change| {
            let mut slots: Vec<u32> = scene.changed(change, since).chain(scene.changed(Change::Moved, since)).collect();
            // The stable sort merges the two runs in linear time.
            slots.sort();
            slots.dedup();
            slots.into_iter().map(shown)
        };
        for (slot, node) in changed(Change::Light) {
            self.set_light(slot, node.and_then(|node| LightEntry::new(scene, node)));
        }
        let reposed = scene.changed(Change::Pose, since).map(shown);
        for (slot, node) in changed(Change::Object).chain(reposed) {
            self.set_object(scene, slot, node.and_then(|node| ObjectEntry::new(scene, node)));
        }
        for tree in [&mut self.ranged_lights, &mut self.endless_lights, &mut self.object_tree] {
            tree.commit();
        }
        Queries { scene, index: self }
    }

    /// The queries without an update, for code that shares the index. An error if `scene` has changed since the last.
    pub fn queries<'a>(&'a self, scene: &'a Scene) -> Result<Queries<'a>, QueryError> {
        if self.cursor == scene.cursor() { Ok(Queries { scene, index: self }) } else { Err(QueryError::StaleIndex) }
    }

    /// Hands over a tree that was made elsewhere, so that the next update need not make it.
    /// That update drops it if `mesh` no longer holds the triangles that it was made from.
    pub fn offer_triangle_tree(&mut self, mesh: MeshId, tree: TriangleTree) {
        self.offered.insert(mesh, tree);
    }

    pub(super) fn light(&self, slot: u32) -> Option<&LightEntry> {
        self.lights.get(slot as usize)?.as_ref()
    }

    pub(super) fn object(&self, slot: u32) -> Option<&ObjectEntry> {
        self.objects.get(slot as usize)?.as_deref()
    }

    /// The tree of a mesh that still exists and that a caster uses.
    pub(super) fn triangle_tree(&self, mesh: MeshId) -> Option<&TriangleTree> {
        self.triangle_trees.get(mesh.slot() as usize)?.as_ref()
    }

    fn update_triangle_trees(&mut self, scene: &Scene, since: Cursor) {
        let fits = |tree: &TriangleTree, mesh| scene.mesh(mesh).is_some_and(|mesh| Arc::ptr_eq(mesh, &tree.mesh));
        for slot in scene.changed(Change::Mesh, since) {
            if let Some(tree) = self.triangle_trees.get_mut(slot as usize) {
                tree.take_if(|tree| scene.mesh_in_slot(slot).is_none_or(|mesh| !fits(tree, mesh)));
            }
        }
        for (mesh, tree) in self.offered.drain().filter(|(mesh, tree)| fits(tree, *mesh)) {
            store(&mut self.triangle_trees, mesh.slot(), Some(tree));
        }
    }

    fn set_light(&mut self, slot: u32, entry: Option<LightEntry>) {
        let placement = entry.as_ref().map(|entry| entry.placement);
        if placement.is_some_and(|placement| !placement.kind.is_local()) {
            self.global_lights.insert(slot);
        } else {
            self.global_lights.remove(&slot);
        }
        let local = placement.filter(|placement| placement.kind.is_local());
        let ranged = local.filter(|placement| placement.range.is_finite());
        self.ranged_lights.set(slot, ranged.map(|placement| placement.bounds()));
        let source = local.filter(|_| ranged.is_none()).map(|placement| {
            let [width, height] = placement.half_axes();
            Aabb::around(placement.position, DVec3::splat((width + height).as_dvec3().length() * 1.001))
        });
        self.endless_lights.set(slot, source);
        store(&mut self.lights, slot, entry);
    }

    fn set_object(&mut self, scene: &Scene, slot: u32, entry: Option<ObjectEntry>) {
        let caster = entry.as_ref().filter(|entry| entry.casts).and_then(|entry| scene.object(entry.node));
        for part in caster.into_iter().flat_map(|object| &object.parts) {
            if let Some(mesh) = scene.mesh(part.mesh).filter(|_| self.triangle_tree(part.mesh).is_none()) {
                store(&mut self.triangle_trees, part.mesh.slot(), Some(TriangleTree::new(mesh.clone())));
            }
        }
        self.object_tree.set(slot, entry.as_ref().map(|entry| entry.bounds));
        store(&mut self.objects, slot, entry.map(Box::new));
    }
}

fn store<T>(items: &mut Vec<Option<T>>, slot: u32, item: Option<T>) {
    if item.is_some() && items.len() <= slot as usize {
        items.resize_with(slot as usize + 1, || None);
    }
    if let Some(place) = items.get_mut(slot as usize) {
        *place = item;
    }
}

impl Flags {
    fn new(scene: &Scene, node: NodeId, light_mask: u32, query: Option<u32>, visibility: Option<u32>) -> Option<Self> {
        Some(Self {
            light_mask,
            query: query.unwrap_or(scene.defaults().query_flags),
            visibility: visibility.unwrap_or(scene.defaults().visibility_flags),
            exclusion: scene.inherited_exclusion(node).ok()?,
        })
    }
}

// Nested scales can overflow a world transform. What has no finite place is left out.
impl LightEntry {
    fn new(scene: &Scene, node: NodeId) -> Option<Self> {
        let light = scene.light(node)?;
        Some(Self {
            node,
            placement: scene.placement(node).ok().filter(|placement| placement.position.is_finite())?,
            flags: Flags::new(scene, node, light.light_mask, light.query_flags, light.visibility_flags)?,
            has_lists: scene.is_confined(node) || scene.listings(node).next().is_some(),
        })
    }
}

impl ObjectEntry {
    fn new(scene: &Scene, node: NodeId) -> Option<Self> {
        let object = scene.object(node)?;
        Some(Self {
            node,
            bounds: Some(scene.object_bounds(node))
                .filter(|bounds| bounds.min.is_finite() && bounds.max.is_finite())?,
            world: scene.world_transform(node).ok()?,
            flags: Flags::new(scene, node, object.light_mask, object.query_flags, object.visibility_flags)?,
            casts: object.cast_shadows,
            posed: object.parts.iter().filter(|_| scene.is_posed(node)).map(|_| OnceLock::new()).collect(),
        })
    }
}
