//! What lets a mesh deform: the joints that pull on its vertices, and its morph targets.

use std::collections::BTreeMap;

use bytemuck::{cast, cast_slice};
use glam::{DMat3, DVec3, Vec3, Vec4};
use half::f16;

use super::error::{require, require_bounded, require_non_negative};
use super::{Aabb, Mesh, MeshData, Pose, SceneError, Topology};
use crate::shared::{MorphOffset, NONE, PackedInfluences, RigVertex};

/// Lavapipe 22 ends a thread's loops after 65,535 turns, and a flat triangle walks three vertices' targets.
const MAX_TARGETS: usize = 4096;

/// Four joints that pull on a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    /// Places in a skin's list of joints.
    pub joints: [u16; 4],
    /// From 0 up. A vertex's weights are scaled to sum to 1, and kept to 16 bits. With all 0, no joint moves it.
    pub weights: Vec4,
}

/// What a morph target adds to the vertices at weight 1. Each list is empty, or has one entry a vertex.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// In the node's space.
    pub positions: Vec<Vec3>,
    /// Added to unit normals.
    pub normals: Vec<Vec3>,
    /// Added to unit tangents.
    pub tangents: Vec<Vec3>,
}

/// How the vertices of a [`MeshData`] deform, for [`Mesh::rigged`]. Targets apply first, and then joints.
#[derive(Clone, Debug, Default)]
pub struct RigData {
    /// Up to eight joints a vertex. Each list is empty, or has one entry a vertex.
    pub influences: [Vec<Influences>; 2],
    /// At most 4,096. Only the vertices that a target changes are kept.
    pub targets: Vec<MorphTarget>,
}

/// A mesh's [`RigData`] as the device reads it, in the prepared order of vertices.
#[derive(Clone)]
pub(crate) struct Rig {
    pub vertices: Vec<RigVertex>,
    /// `sets` for each vertex.
    pub influences: Vec<PackedInfluences>,
    pub sets: u32,
    pub offsets: Vec<MorphOffset>,
    /// Each three vertices are a triangle, whose normal follows from its corners.
    pub is_flat: bool,
    pub whole: Reach,
    pub clusters: Vec<Reach>,
    target_count: usize,
}

/// What bounds some vertices in any pose.
#[derive(Clone, Default)]
pub(crate) struct Reach {
    /// The box at rest of those that each joint pulls on. Joint `NONE` has those that none does.
    joints: Vec<(u32, Aabb)>,
    /// The box around what each target adds to them.
    targets: Vec<(u32, Aabb)>,
}

impl Mesh {
    /// As [`new`](Self::new), for a mesh that takes the pose of each node that shows it. With no pose it is at rest.
    ///
    /// It keeps 64 bytes more a vertex, 16 for each list of influences, and 32 for each target that changes the vertex.
    pub fn rigged(data: MeshData, rig: &RigData) -> Result<Self, SceneError> {
        Self::rigged_for_uv_set(data, rig, 0)
    }

    pub(crate) fn rigged_for_uv_set(mut data: MeshData, rig: &RigData, uv_set: usize) -> Result<Self, SceneError> {
        data.check()?;
        rig.check(data.positions.len())?;
        let is_flat = data.normals.is_empty() && data.topology == Topology::Triangles;
        // Triangles that lie in one plane at rest need not stay so.
        let corners = if is_flat { data.separate_triangles() } else { Vec::new() };
        let (mut mesh, mut origins) = Self::traced(data, uv_set)?;
        if !corners.is_empty() {
            origins.iter_mut().for_each(|origin| *origin = corners[*origin as usize]);
        }
        mesh.is_solid = false;
        mesh.rig = Some(Box::new(Rig::new(&mesh, rig, &origins, is_flat)));
        Ok(mesh)
    }

    /// One more than the highest joint that pulls on a vertex; 0 if none does.
    pub fn joint_count(&self) -> usize {
        let joints = self.rig.iter().flat_map(|rig| &rig.whole.joints);
        joints.map(|&(joint, _)| joint.wrapping_add(1) as usize).max().unwrap_or(0)
    }

    /// How many morph targets it has.
    pub fn target_count(&self) -> usize {
        self.rig.as_ref().map_or(0, |rig| rig.target_count)
    }
}

impl RigData {
    fn check(&self, vertices: usize) -> Result<(), SceneError> {
        require(self.targets.len() <= MAX_TARGETS, "a mesh's number of morph targets", "at most 4,096")?;
        let lists = self.targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        let mut lengths = lists.clone().map(Vec::len).chain(self.influences.iter().map(Vec::len));
        let is_complete = lengths.all(|length| length == 0 || length == vertices);
        require(is_complete, "each of a rig's lists", "absent or given for every vertex")?;
        lists.into_iter().try_for_each(|list| require_bounded(cast_slice(list), "a morph target's offset"))?;
        let mut influences = self.influences.iter().flatten();
        influences.try_for_each(|four| require_non_negative(four.weights.as_ref(), "a joint's weight"))
    }
}

impl Rig {
    /// `origins` has the vertex of `data` that each of the mesh's came from.
    fn new(mesh: &Mesh, data: &RigData, origins: &[u32], is_flat: bool) -> Self {
        let sets = data.influences.iter().filter(|set| !set.is_empty());
        let (mut vertices, mut influences, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for (vertex, origin) in origins.iter().map(|&origin| origin as usize).enumerate() {
            let total: f32 = sets.clone().map(|set| set[origin].weights.element_sum()).sum();
            influences.extend(sets.clone().map(|set| {
                let weights = (set[origin].weights / total * 65535.0).round().to_array().map(|weight| weight as u16);
                PackedInfluences { joints: cast(set[origin].joints), weights: cast(weights) }
            }));
            let first_offset = offsets.len() as u32;
            for (MorphTarget { positions, normals, tangents }, target) in data.targets.iter().zip(0..) {
                let parts = [positions, normals, tangents].map(|list| list.get(origin).copied().unwrap_or_default());
                if parts != [Vec3::ZERO; 3] {
                    let [normal, tangent] = [parts[1], parts[2]].map(|part| cast(halves(part)));
                    offsets.push(MorphOffset { position: parts[0], target, normal, tangent });
                }
            }
            vertices.push(RigVertex {
                position: mesh.positions()[vertex],
                first_offset,
                surface: cast(mesh.surface[vertex]),
                detail: cast(mesh.detail[vertex]),
                end_offset: offsets.len() as u32,
                unused: 0,
            });
        }
        let (sets, target_count, (whole, clusters)) = (sets.count() as u32, data.targets.len(), Default::default());
        let mut rig = Self { vertices, influences, sets, offsets, is_flat, whole, clusters, target_count };
        let reach_of = |cluster: &super::mesh::Cluster| {
            let mut used = mesh.drawn_indices()[cluster.indices.start as usize..cluster.indices.end as usize].to_vec();
            used.sort_unstable();
            used.dedup();
            rig.reach(used.into_iter().map(|vertex| vertex as usize))
        };
        (rig.clusters, rig.whole) = (mesh.clusters.iter().map(reach_of).collect(), rig.reach(0..origins.len()));
        rig
    }

    fn reach(&self, vertices: impl Iterator<Item = usize>) -> Reach {
        let (mut joints, mut targets) = (BTreeMap::<u32, Aabb>::new(), BTreeMap::new());
        let grow = |bounds: &mut Aabb, point: Vec3| *bounds = bounds.union(Aabb::around(point.into(), DVec3::ZERO));
        for vertex in vertices {
            let unpulled = self.pulls(vertex).next().is_none().then_some(NONE);
            for joint in self.pulls(vertex).map(|(joint, _)| joint).chain(unpulled) {
                grow(joints.entry(joint).or_default(), self.vertices[vertex].position);
            }
            for offset in self.offsets_of(vertex) {
                grow(targets.entry(offset.target).or_insert(Aabb::around(DVec3::ZERO, DVec3::ZERO)), offset.position);
            }
        }
        Reach { joints: joints.into_iter().collect(), targets: targets.into_iter().collect() }
    }

    /// The joints that pull on a vertex, with their weights.
    fn pulls(&self, vertex: usize) -> impl Iterator<Item = (u32, f64)> {
        let sets = &self.influences[vertex * self.sets as usize..][..self.sets as usize];
        let pulls = sets
            .iter()
            .flat_map(|set| cast::<_, [u16; 4]>(set.joints).into_iter().zip(cast::<_, [u16; 4]>(set.weights)));
        pulls.filter(|&(_, weight)| weight != 0).map(|(joint, weight)| (joint.into(), weight.into()))
    }

    fn offsets_of(&self, vertex: usize) -> &[MorphOffset] {
        &self.offsets[self.vertices[vertex].first_offset as usize..self.vertices[vertex].end_offset as usize]
    }

    /// A vertex's position, normal and tangent in a pose, from those at rest. Keep in step with `deform` in GLSL.
    pub fn deform(&self, vertex: usize, rest: [Vec3; 3], pose: &Pose) -> [DVec3; 3] {
        let [mut position, mut normal, mut tangent] = rest.map(DVec3::from);
        let unpack = |packed| DVec3::from_slice(&cast::<_, [f16; 4]>(packed).map(f16::to_f64));
        for offset in self.offsets_of(vertex) {
            let weight = pose.weight(offset.target);
            position += weight * offset.position.as_dvec3();
            normal += weight * unpack(offset.normal);
            tangent += weight * unpack(offset.tangent);
        }
        let (mut linear, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for (joint, weight) in self.pulls(vertex) {
            linear += pose.joint(joint).linear.as_dmat3() * weight;
            translation += pose.joint(joint).translation * weight;
            total += weight;
        }
        if total == 0.0 {
            return [position, normal, tangent];
        }
        // Unlike the inverse transpose, the cofactors exist for every matrix.
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * linear.determinant().signum();
        [(linear * position + translation) / total, cofactors * normal, linear * tangent]
    }
}

impl Reach {
    /// A blend of joints puts a vertex among the places where each alone would, so their boxes hold it.
    ///
    /// It is empty for a pose too large to draw.
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let (mut shift, mut spread) = (DVec3::ZERO, DVec3::ZERO);
        for (target, offsets) in &self.targets {
            shift += offsets.center() * pose.weight(*target);
            spread += offsets.extent() * pose.weight(*target).abs();
        }
        let moved = self.joints.iter().map(|(joint, rest)| {
            Aabb::around(rest.center() + shift, rest.extent() + spread).transformed(pose.joint(*joint))
        });
        let bounds = moved.fold(Aabb::EMPTY, Aabb::union);
        let size = bounds.min.abs().max(bounds.max.abs()).max_element();
        // The device rounds to f32.
        if size < 1e15 { Aabb::around(bounds.center(), bounds.extent() + 1e-6 * size) } else { Aabb::EMPTY }
    }
}

fn halves(direction: Vec3) -> [f16; 4] {
    direction.extend(0.0).to_array().map(|value| f16::from_f32(value).clamp(f16::MIN, f16::MAX))
}
