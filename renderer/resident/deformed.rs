//! The rigs of posed meshes on the device, and the vertices that each posed node has for itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use glam::Vec4;
use range_alloc::RangeAllocator;

use super::Assets;
use crate::Error;
use crate::gpu::{Buffer, Device, Slice, Uploads};
use crate::scene::{Aabb, Change, Cursor, Mesh, MeshId, NodeId, Pose, Rig, Scene};
use crate::shared::*;

/// Rigs are placed in steps that hold a whole number of each of their structs.
const BLOCK_BYTES: usize = size_of::<RigVertex>();

/// A rigged mesh as one node shows it.
pub struct PosedMesh {
    id: MeshId,
    pub mesh: Arc<Mesh>,
    pub rig: RigPlace,
    /// In the vertex streams.
    pub vertices: Range<u32>,
}

pub struct Posed {
    node: NodeId,
    pub meshes: Vec<PosedMesh>,
    pub pose: Pose,
    /// What the last change replaced.
    earlier: Pose,
    is_stale: bool,
}

impl Posed {
    /// Where its own copy of a mesh starts, if it has one.
    pub fn first_vertex(&self, id: MeshId) -> Option<u32> {
        Some(self.meshes.iter().find(|mesh| mesh.id == id)?.vertices.start)
    }

    /// The bounds in its pose of a cluster of the mesh that starts there.
    pub fn cluster_bounds(&self, first_vertex: u32, cluster: u32) -> Option<Aabb> {
        Some(self.mesh_at(first_vertex)?.mesh.rig.as_ref()?.clusters[cluster as usize].bounds(&self.pose))
    }

    pub fn is_drawable(&self) -> bool {
        self.meshes
            .iter()
            .filter_map(|posed| posed.mesh.rig.as_ref())
            .all(|rig| !rig.whole.bounds(&self.pose).is_empty())
    }

    fn mesh_at(&self, first_vertex: u32) -> Option<&PosedMesh> {
        self.meshes.iter().find(|mesh| mesh.vertices.start == first_vertex)
    }
}

struct HeldRig {
    blocks: Range<u32>,
    place: RigPlace,
    users: u32,
}

pub struct Deformed {
    /// By node slot.
    nodes: BTreeMap<u32, Posed>,
    /// The slots of those whose pose the last update changed, in order.
    pub reposed: Vec<u32>,
    /// The slots of those whose vertices no finished frame has brought up to date.
    stale: Vec<u32>,
    /// The slots of those with a mesh that is not resident yet.
    waiting: BTreeSet<u32>,
    /// By the mesh's address, which its users keep from being used again.
    rigs: HashMap<usize, HeldRig>,
    blocks: RangeAllocator<u32>,
    buffer: Buffer,
}

impl Deformed {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let (nodes, reposed, stale, waiting, rigs) = Default::default();
        let (blocks, buffer) = (RangeAllocator::new(0..u32::MAX), Buffer::storage(device, "rigs")?);
        Ok(Self { nodes, reposed, stale, waiting, rigs, blocks, buffer })
    }

    pub fn rigs(&self) -> Slice {
        self.buffer.slice()
    }

    pub fn of(&self, slot: u32) -> Option<&Posed> {
        self.nodes.get(&slot)
    }

    pub fn is_reposed(&self, slot: u32) -> bool {
        self.reposed.binary_search(&slot).is_ok()
    }

    /// The rig of a node's mesh whose vertices start there.
    pub fn rig_at(&self, node: NodeId, first_vertex: u32) -> Option<RigPlace> {
        Some(self.of(node.slot())?.mesh_at(first_vertex)?.rig)
    }

    /// The poses that the last update replaced.
    pub fn earlier_poses(&self) -> impl Iterator<Item = (NodeId, &Pose)> {
        self.reposed.iter().filter_map(|&slot| self.of(slot)).map(|posed| (posed.node, &posed.earlier))
    }

    /// Those whose vertices the frame has to compute.
    pub fn stale(&self) -> impl Iterator<Item = &Posed> {
        self.stale.iter().filter_map(|&slot| self.of(slot))
    }

    /// Call it when a frame that computed them is finished.
    pub fn submitted(&mut self) {
        for slot in self.stale.drain(..) {
            self.nodes.entry(slot).and_modify(|posed| posed.is_stale = false);
        }
    }

    pub fn update(
        &mut self,
        scene: &Scene,
        since: Cursor,
        assets: &mut Assets,
        uploads: &mut Uploads,
    ) -> Result<(), Error> {
        puffin::profile_function!();
        self.reposed.clear();
        if !scene.has_poses() && self.nodes.is_empty() {
            return Ok(());
        }
        let waiting = if assets.any_arrived { std::mem::take(&mut self.waiting) } else { BTreeSet::new() };
        for slot in scene.changed(Change::Object, since).chain(waiting) {
            self.renew(scene, slot, assets, uploads)?;
        }
        for slot in scene.changed(Change::Pose, since) {
            let Some(posed) = self.nodes.get_mut(&slot) else { continue };
            if scene.read_pose(posed.node, &mut posed.earlier) && posed.earlier != posed.pose {
                std::mem::swap(&mut posed.earlier, &mut posed.pose);
                self.reposed.push(slot);
                self.mark_stale(slot);
            }
        }
        Ok(())
    }

    /// Gives a node vertices for the rigged meshes that it has now.
    fn renew(&mut self, scene: &Scene, slot: u32, assets: &mut Assets, uploads: &mut Uploads) -> Result<(), Error> {
        self.waiting.remove(&slot);
        let mut old = self.nodes.remove(&slot);
        if old.as_ref().is_some_and(|old| old.is_stale) {
            self.stale.retain(|&stale| stale != slot);
        }
        let mut unused = old.as_mut().map(|old| std::mem::take(&mut old.meshes)).unwrap_or_default();
        let node = scene.node_in_slot(slot).filter(|&node| scene.is_shown(node) && scene.is_posed(node));
        let mut meshes = Vec::<PosedMesh>::new();
        let object = node.and_then(|node| scene.object(node)).filter(|object| !object.drawn_by_host);
        for part in object.into_iter().flat_map(|object| object.all_parts()) {
            let Some((mesh, rig)) = scene.mesh(part.mesh).and_then(|mesh| Some((mesh, mesh.rig.as_ref()?))) else {
                continue;
            };
            if rig.vertices.is_empty() || meshes.iter().any(|posed| posed.id == part.mesh) {
                continue;
            }
            if let Some(kept) = unused.iter().position(|posed| posed.id == part.mesh && Arc::ptr_eq(&posed.mesh, mesh))
            {
                meshes.push(unused.swap_remove(kept));
            } else if assets.mesh(part.mesh).is_some() {
                let vertices = assets.meshes.reserve_vertices(rig.vertices.len() as u32, uploads)?;
                meshes.push(PosedMesh {
                    id: part.mesh,
                    mesh: mesh.clone(),
                    rig: self.acquire(mesh, rig, uploads)?,
                    vertices,
                });
            } else {
                self.waiting.insert(slot);
            }
        }
        for PosedMesh { mesh, vertices, .. } in unused {
            assets.meshes.free_vertices(vertices);
            self.release(&mesh);
        }
        if let Some(node) = node.filter(|_| !meshes.is_empty()) {
            // The same node keeps its pose for now, so that a change of that is seen as one.
            let pose = old.filter(|old| old.node == node).map(|old| old.pose).or_else(|| scene.pose(node));
            let (pose, earlier) = (pose.unwrap_or_default(), Pose::default());
            self.nodes.insert(slot, Posed { node, meshes, pose, earlier, is_stale: false });
            self.mark_stale(slot);
        }
        Ok(())
    }

    fn mark_stale(&mut self, slot: u32) {
        if self.nodes.get_mut(&slot).is_some_and(|posed| !std::mem::replace(&mut posed.is_stale, true)) {
            self.stale.push(slot);
        }
    }

    fn acquire(&mut self, mesh: &Arc<Mesh>, rig: &Rig, uploads: &mut Uploads) -> Result<RigPlace, Error> {
        if let Some(held) = self.rigs.get_mut(&Arc::as_ptr(mesh).addr()) {
            held.users += 1;
            return Ok(held.place);
        }
        let count = blocks_for(&rig.vertices) + blocks_for(&rig.influences) + blocks_for(&rig.offsets);
        let blocks = self.blocks.allocate_range(count).map_err(|_| vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        uploads.grow(&mut self.buffer, u64::from(blocks.end) * BLOCK_BYTES as u64)?;
        let mut next = blocks.start;
        let place = RigPlace {
            first_vertex: self.write(uploads, &mut next, &rig.vertices)?,
            first_influences: self.write(uploads, &mut next, &rig.influences)?,
            first_offset: self.write(uploads, &mut next, &rig.offsets)?,
            sets: rig.sets,
        };
        self.rigs.insert(Arc::as_ptr(mesh).addr(), HeldRig { blocks, place, users: 1 });
        Ok(place)
    }

    /// Writes from `block` on, moves that past the items, and gives the index of the first.
    fn write<T: Pod>(&self, uploads: &mut Uploads, block: &mut u32, items: &[T]) -> Result<u32, Error> {
        let first = *block * (BLOCK_BYTES / size_of::<T>()) as u32;
        *block += blocks_for(items);
        uploads.write(self.buffer.slice().items::<T>(first, items.len() as u32), items).map(|()| first)
    }

    fn release(&mut self, mesh: &Arc<Mesh>) {
        if let std::collections::hash_map::Entry::Occupied(mut held) = self.rigs.entry(Arc::as_ptr(mesh).addr()) {
            held.get_mut().users -= 1;
            if held.get().users == 0 {
                self.blocks.free_range(held.remove().blocks);
            }
        }
    }
}

fn blocks_for<T>(items: &[T]) -> u32 {
    size_of_val(items).div_ceil(BLOCK_BYTES) as u32
}

/// Appends a pose as `deform.glsl` reads it.
pub fn pack_pose(pose: &Pose, packed: &mut Vec<Vec4>) -> PosePlace {
    let first = packed.len() as u32;
    for joint in &pose.joints {
        packed.extend([0, 1, 2].map(|row| joint.linear.row(row).extend(joint.translation[row] as f32)));
    }
    packed.extend(pose.weights.iter().map(|&weight| Vec4::splat(weight)));
    PosePlace { first, joint_count: pose.joints.len() as u32, weight_count: pose.weights.len() as u32 }
}
