//! Turns the scene's objects into instances: one for each cluster of each part.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use super::batches::Batches;
use super::chunks::{Arrival, Class, Member};
use super::{Assets, Batch, Chunks, Deformed, Surfaces, slot_entry};
use crate::Error;
use crate::gpu::{Device, WordPool};
use crate::scene::{Aabb, Change, Cluster, Cursor, Material, NodeId, Perspective, Scene, Topology, Transform};
use crate::shared::*;

/// A place where a caster appeared or vanished in the last update. A move is both.
#[derive(Clone, Copy, PartialEq)]
pub struct CasterChange {
    pub bounds: Aabb,
    pub moving: bool,
    pub visibility_flags: u32,
    pub exclusion: u32,
}

/// An object that has instances.
struct Placed {
    id: NodeId,
    world: Transform,
    moving: bool,
    exclusion: u32,
    /// The surface and the batch of each part.
    parts: SmallVec<[(u32, u32); 1]>,
}

pub struct Instances {
    device: Arc<Device>,
    pub chunks: Chunks,
    pub batches: Batches,
    pub caster_changes: Vec<CasterChange>,
    /// Where the objects that the last update moved were before it, if `notes_moves`.
    pub moves: Vec<(NodeId, Transform)>,
    pub notes_moves: bool,
    /// The scene's time, and what it was before the last update if that changed it.
    pub time: f32,
    pub earlier_time: Option<f32>,
    /// The shown objects that have a secondary view, by node slot.
    pub secondary: BTreeMap<u32, NodeId>,
    /// By node slot.
    placed: Vec<Option<Placed>>,
    /// The slots of nodes whose meshes or textures are not all resident yet.
    waiting: BTreeSet<u32>,
    /// How many objects have each exclusion mask.
    exclusions: BTreeMap<u32, u32>,
}

impl Instances {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            device: device.clone(),
            chunks: Chunks::new(device)?,
            batches: Batches::default(),
            caster_changes: Vec::new(),
            moves: Vec::new(),
            notes_moves: false,
            time: 0.0,
            earlier_time: None,
            secondary: BTreeMap::new(),
            placed: Vec::new(),
            waiting: BTreeSet::new(),
            exclusions: BTreeMap::new(),
        })
    }

    /// The shadow bit of the first perspective that has the same casters, so that their views share maps.
    pub fn shared_shadow_bit(&self, perspective: Perspective) -> u32 {
        let own = perspective.shadow_bit().bits();
        let agrees = |&other: &u32| self.exclusions.keys().all(|mask| (mask & own == 0) == (mask & other == 0));
        Perspective::all().map(|other| other.shadow_bit().bits()).find(agrees).unwrap_or(own)
    }

    /// Whether the instances in that node's slot are its own.
    pub fn holds(&self, node: NodeId) -> bool {
        matches!(self.placed.get(node.slot() as usize), Some(Some(placed)) if placed.id == node)
    }

    pub fn update(
        &mut self,
        scene: &Scene,
        since: Cursor,
        (assets, deformed): (&Assets, &Deformed),
        surfaces: &mut Surfaces,
        words: &mut WordPool,
    ) -> Result<(), Error> {
        puffin::profile_function!();
        self.caster_changes.clear();
        self.moves.clear();
        let mut renewed: Vec<u32> = scene.changed(Change::Object, since).collect();
        let edited = renewed.len();
        let only_moved = scene.changed(Change::Moved, since).filter(|&slot| !deformed.is_reposed(slot));
        for slot in only_moved.chain(deformed.reposed.iter().copied()) {
            let is_placed = self.placed.get(slot as usize).is_some_and(Option::is_some);
            if is_placed && renewed[..edited].binary_search(&slot).is_err() && !self.follow_move(scene, slot, deformed)
            {
                renewed.push(slot);
            }
        }
        let mut only_waited = if assets.any_arrived { std::mem::take(&mut self.waiting) } else { BTreeSet::new() };
        renewed.iter().for_each(|slot| _ = only_waited.remove(slot));
        renewed.extend(&only_waited);
        renewed.sort_unstable();
        renewed.dedup();
        for slot in renewed {
            let vanished = self.caster_changes.len();
            self.note_casters(slot);
            let appeared = self.caster_changes.len();
            self.chunks.remove(slot);
            self.waiting.remove(&slot);
            self.secondary.remove(&slot);
            let old = slot_entry(&mut self.placed, slot).take();
            self.placed[slot as usize] = self.place(scene, slot, old.as_ref(), (assets, deformed), surfaces, words)?;
            if only_waited.contains(&slot) {
                self.forget_kept_casters(vanished, appeared);
            }
            // Last, so that what the object keeps using keeps its number.
            let Some(old) = old else { continue };
            self.count_exclusion(old.exclusion, -1);
            for (surface, batch) in old.parts {
                surfaces.release(surface, words)?;
                self.batches.release(batch);
            }
        }
        self.chunks.settle();
        self.earlier_time =
            Some(std::mem::replace(&mut self.time, scene.time())).filter(|&earlier| earlier != self.time);
        if self.earlier_time.is_some() && self.batches.any_animated() {
            self.note_animated();
        }
        Ok(())
    }

    /// Moves a node's instances within their slots, or fits them to its pose. It is false if they have to change chunks instead.
    fn follow_move(&mut self, scene: &Scene, slot: u32, deformed: &Deformed) -> bool {
        let Some(Some(placed)) = self.placed.get_mut(slot as usize) else { return true };
        let Ok(world) = scene.world_transform(placed.id) else { return false };
        let posed = deformed.of(slot);
        if world == placed.world && !deformed.is_reposed(slot) {
            return true;
        }
        if !placed.moving
            || placed.parts.is_empty()
            || !is_drawable(&world)
            || world.is_mirrored() != placed.world.is_mirrored()
        {
            return false;
        }
        let object_bounds = scene.bounds_in_pose(placed.id, posed.map(|posed| &posed.pose)).transformed(&world);
        if posed.is_some_and(|posed| !posed.is_drawable()) {
            return false;
        }
        let before = std::mem::replace(&mut placed.world, world);
        if self.notes_moves && before != world {
            self.moves.push((placed.id, before));
        }
        self.note_casters(slot);
        for index in 0..self.chunks.slots_of(slot).len() {
            let at = self.chunks.slots_of(slot)[index];
            let (mut member, record) = (*self.chunks.member(at), *self.chunks.records.get(at));
            if let Some(bounds) = posed.and_then(|posed| posed.cluster_bounds(record.vertex_offset, member.cluster)) {
                member.local_bounds = bounds.grown(member.reach);
            }
            member.bounds = member.local_bounds.transformed(&world);
            let placement = placement(&world, self.chunks.placements.get(at).surface);
            self.chunks.replace(at, member, placement, located(record, member.bounds, object_bounds));
        }
        self.note_casters(slot);
        true
    }

    fn place(
        &mut self,
        scene: &Scene,
        slot: u32,
        old: Option<&Placed>,
        (assets, deformed): (&Assets, &Deformed),
        surfaces: &mut Surfaces,
        words: &mut WordPool,
    ) -> Result<Option<Placed>, Error> {
        let id = scene.node_in_slot(slot).filter(|&id| scene.is_shown(id));
        let Some((id, object)) = id.zip(id.and_then(|id| scene.object(id))) else { return Ok(None) };
        let (world, object_bounds) = (scene.world_transform(id)?, scene.object_bounds(id));
        let (old, posed) = (old.filter(|old| old.id == id), deformed.of(slot));
        let mut materials = object.all_parts().filter_map(|part| scene.material(part.material));
        let is_animated = materials.any(|material| material.shaping_code().is_some_and(|code| code.animated));
        let moving =
            is_animated || old.is_some_and(|old| old.moving || old.world != world || deformed.is_reposed(slot));
        self.moves.extend(old.filter(|old| self.notes_moves && old.world != world).map(|old| (id, old.world)));
        let is_drawn = is_drawable(&world) && posed.is_none_or(|posed| posed.is_drawable());
        let mut exclusion = scene.inherited_exclusion(id)?.bits();
        exclusion |= if object.cast_shadows { 0 } else { EXCLUDE_NON_CASTER };
        exclusion |= if object.is_static { EXCLUDE_STATIC } else { EXCLUDE_NON_STATIC };
        let shared = CullRecord {
            visibility_flags: object.visibility_flags.unwrap_or(scene.defaults().visibility_flags),
            exclusion,
            ..CullRecord::default()
        };
        let (mut parts, mut count) = (SmallVec::new(), 0);
        for (part, [least, most]) in object.parts_by_size().filter(|_| is_drawn) {
            let Some(mesh) = scene.mesh(part.mesh) else { continue };
            let material = scene.material(part.material).unwrap_or(&Material::DEFAULT);
            let batch = Batch::new(&self.device, scene, (id, object), mesh, material, world.is_mirrored())?;
            let Some(ranges) = assets.mesh(part.mesh).filter(|_| batch.is_resident(assets)) else {
                self.waiting.insert(slot);
                continue;
            };
            let casts = material.casts_shadows() && batch.topology == Topology::Triangles;
            let shared = CullRecord { exclusion: exclusion | if casts { 0 } else { EXCLUDE_NON_CASTER }, ..shared };
            let (surface, batch) =
                (surfaces.acquire(scene, id, object, part.material, words)?, self.batches.acquire(batch));
            parts.push((surface, batch));
            // The host is asked once for each instance, so its object has one, with no triangles.
            let whole =
                (object.drawn_by_host && count == 0).then(|| Cluster { indices: 0..0, bounds: scene.local_bounds(id) });
            let clusters = if object.drawn_by_host { whole.as_slice() } else { &mesh.clusters };
            let reach = material.shaping_code().map_or(0.0, |code| code.reach);
            let vertex_offset = posed.and_then(|posed| posed.first_vertex(part.mesh)).unwrap_or(ranges.vertices.start);
            for (cluster, number) in clusters.iter().zip(0..) {
                let local_bounds =
                    posed.and_then(|posed| posed.cluster_bounds(vertex_offset, number)).unwrap_or(cluster.bounds);
                let local_bounds = local_bounds.grown(reach);
                let bounds = local_bounds.transformed(&world);
                let (first_index, index_count) =
                    (ranges.indices.start + cluster.indices.start, cluster.indices.len() as u32);
                let limits = Vec3::new(object.limits.rendering_distance, least, most);
                let record = CullRecord { limits, first_index, index_count, vertex_offset, ..shared };
                self.caster_changes.extend(caster_change(bounds, &record, moving));
                self.chunks.add(Arrival {
                    class: Class { batch, moving },
                    member: Member { owner: (slot, count), cluster: number, local_bounds, reach, bounds },
                    placement: placement(&world, surface),
                    record: located(record, bounds, object_bounds),
                });
                count += 1;
            }
        }
        self.count_exclusion(exclusion, 1);
        self.secondary.extend(object.secondary.is_some().then_some((slot, id)));
        Ok(Some(Placed { id, world, moving, exclusion, parts }))
    }

    /// Cancels the changes from `vanished` on that come again from `appeared` on, in the same order: the parts that an
    /// object had before more of it arrived.
    fn forget_kept_casters(&mut self, vanished: usize, appeared: usize) {
        let mut new = self.caster_changes.split_off(appeared);
        let mut old = self.caster_changes.split_off(vanished).into_iter().peekable();
        new.retain(|change| old.next_if_eq(change).is_none());
        self.caster_changes.extend(old.chain(new));
    }

    /// Notes that the places where a node's instances now are have changed.
    fn note_casters(&mut self, slot: u32) {
        let Some(Some(placed)) = self.placed.get(slot as usize) else { return };
        let change =
            |&at: &u32| caster_change(self.chunks.member(at).bounds, self.chunks.records.get(at), placed.moving);
        self.caster_changes.extend(self.chunks.slots_of(slot).iter().filter_map(change));
    }

    /// Notes that the instances whose shape follows the time have changed, and their objects moved on the spot.
    fn note_animated(&mut self) {
        let moving = self.chunks.matching(|summary| summary.has_moving);
        let animated = moving.filter(|(_, chunk)| self.batches.get(chunk.class.batch).is_animated);
        for (member, record) in animated.flat_map(|(number, _)| self.chunks.members(number)) {
            self.caster_changes.extend(caster_change(member.bounds, record, true));
            let placed = self.placed[member.owner.0 as usize].as_ref().filter(|_| self.notes_moves);
            self.moves.extend(placed.map(|placed| (placed.id, placed.world)));
        }
    }

    fn count_exclusion(&mut self, exclusion: u32, by: i32) {
        let count = self.exclusions.entry(exclusion).or_default();
        *count = count.wrapping_add_signed(by);
        if *count == 0 {
            self.exclusions.remove(&exclusion);
        }
    }
}

/// Nested scales can multiply up to more than shaders can hold.
fn is_drawable(world: &Transform) -> bool {
    world.translation.length() < 1e17 && world.linear.to_cols_array().iter().all(|value| value.abs() < 1e17)
}

fn caster_change(
    bounds: Aabb,
    &CullRecord { visibility_flags, exclusion, .. }: &CullRecord,
    moving: bool,
) -> Option<CasterChange> {
    (exclusion & EXCLUDE_NON_CASTER == 0).then_some(CasterChange { bounds, moving, visibility_flags, exclusion })
}

pub fn placement(world: &Transform, surface: u32) -> Instance {
    let (high, translation_low) = split(world.translation);
    Instance { rows: [0, 1, 2].map(|row| world.linear.row(row).extend(high[row])), translation_low, surface }
}

fn located(record: CullRecord, bounds: Aabb, object_bounds: Aabb) -> CullRecord {
    let (center_high, center_low) = split(bounds.center());
    // A level of detail can outlive the meshes that give the object its bounds.
    let object_bounds = if object_bounds.is_empty() { bounds } else { object_bounds };
    let object_sphere = (object_bounds.center() - bounds.center()).extend(object_bounds.radius()).as_vec4();
    CullRecord { center_high, center_low, extent: bounds.extent().as_vec3(), object_sphere, ..record }
}
