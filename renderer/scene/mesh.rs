//! Triangle meshes, checked and prepared for drawing.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::error::{require, require_bounded};
use super::{Aabb, MeshData, Pose, Rig, SceneError, Topology};

/// A mesh with more triangles is split into clusters, which are culled one by one.
const CLUSTER_TRIANGLES: usize = 768;
/// Every cluster of every object costs an instance record, so huge meshes get larger clusters instead of more.
const MAX_CLUSTERS: usize = 128;

/// What every view reads beside the position.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SurfaceVertex {
    pub normal: [i16; 4],
    pub uv: Vec2,
}

/// What only some materials read.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DetailVertex {
    pub tangent: [i16; 4],
    pub second_uv: Vec2,
    pub color: [u16; 4],
}

/// Triangles that lie close together.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub indices: Range<u32>,
    pub bounds: Aabb,
}

/// What a scene knows of triangles that live in a host's buffers.
#[derive(Clone, Copy, Debug)]
pub struct ExternalMesh {
    /// How many vertices, from 1 to 2²⁸.
    pub vertices: u32,
    /// How many indices: a multiple of 3, up to 2²⁸.
    pub indices: u32,
    /// A box around the positions. What lies outside it may be culled.
    pub bounds: Aabb,
    /// Whether materials read vertex colours.
    pub has_colors: bool,
}

/// A mesh that is ready to draw. Making one needs no scene, so any thread can.
#[derive(Clone)]
pub struct Mesh {
    positions: Vec<Vec3>,
    indices: Vec<u32>,
    topology: Topology,
    /// The numbers of vertices and indices, if the host has them.
    external: Option<[u32; 2]>,
    bounds: Aabb,
    pub(crate) surface: Vec<SurfaceVertex>,
    pub(crate) detail: Vec<DetailVertex>,
    pub(crate) clusters: Vec<Cluster>,
    pub(crate) has_colors: bool,
    /// From outside, its back faces are hidden by its front faces.
    pub(crate) is_solid: bool,
    pub(crate) rig: Option<Box<Rig>>,
}

impl Mesh {
    /// Checks the data, fills in what is missing, and orders triangles and vertices for culling and caches.
    ///
    /// Costs `n log n` in triangles. The limit is 2²⁸ vertices and as many indices.
    pub fn new(data: MeshData) -> Result<Self, SceneError> {
        Self::traced(data, 0).map(|(mesh, _)| mesh)
    }

    /// A mesh that is drawn from what [`Renderer::lend_mesh`](crate::Renderer::lend_mesh) gives.
    ///
    /// It is culled as a whole. The CPU has none of its triangles, so queries and saved files leave it out.
    pub fn external(ExternalMesh { vertices, indices, bounds, has_colors }: ExternalMesh) -> Result<Self, SceneError> {
        let counts_fit = [vertices, indices].iter().all(|count| (1..=1 << 28).contains(count));
        require(counts_fit, "an external mesh's number of vertices and indices", "from 1 to 2^28")?;
        require(indices % 3 == 0, "a mesh's number of triangle corners", "a multiple of 3")?;
        require_bounded(cast_slice(&[bounds.min.as_vec3(), bounds.max.as_vec3()]), "a corner of a mesh's bounds")?;
        require(bounds.min.cmple(bounds.max).all(), "an external mesh's bounds", "a box that is not empty")?;
        let (external, clusters) = (Some([vertices, indices]), vec![Cluster { indices: 0..indices, bounds }]);
        Ok(Self { external, bounds, clusters, has_colors, is_solid: false, ..Self::new(MeshData::default())? })
    }

    /// Whether it was made by [`external`](Self::external).
    pub fn is_external(&self) -> bool {
        self.external.is_some()
    }

    /// The numbers of vertices and indices that are drawn.
    pub(crate) fn counts(&self) -> [u32; 2] {
        self.external.unwrap_or([self.positions.len() as u32, self.indices.len() as u32])
    }

    /// Makes missing tangents from that UV set, and also gives the vertex of `data` that each prepared one came from.
    pub(crate) fn traced(mut data: MeshData, tangent_uv_set: usize) -> Result<(Self, Vec<u32>), SceneError> {
        puffin::profile_function!();
        data.check()?;
        let given = data.positions.len() as u32;
        let mut copied = data.complete();
        if data.tangents.is_empty() {
            copied.extend(data.make_tangents(tangent_uv_set));
        }
        let (is_solid, clusters) = if data.topology == Topology::Triangles {
            (super::solid::is_solid(&data.positions, &data.indices), cluster(&data.positions, &mut data.indices))
        } else {
            (false, runs(&data.positions, &data.indices))
        };
        let mut origins: Vec<u32> = (0..data.positions.len() as u32).collect();
        if !data.indices.is_empty() && data.topology == Topology::Triangles {
            origins = meshopt::optimize_vertex_fetch(&mut data.indices, &origins);
        }
        let order = || origins.iter().map(|&vertex| vertex as usize);
        let uv = |set: usize, vertex: usize| data.uvs[set].get(vertex).copied().unwrap_or_default();
        let surface = |vertex: usize| SurfaceVertex {
            normal: snorm(data.normals[vertex].normalize_or_zero().extend(0.0)),
            uv: uv(0, vertex),
        };
        let detail = |vertex: usize| {
            let tangent = data.tangents.get(vertex).copied().unwrap_or(Vec4::W);
            let color = data.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
            DetailVertex {
                tangent: snorm(tangent.truncate().normalize_or_zero().extend(tangent.w.signum())),
                second_uv: uv(1, vertex),
                color: (color * 65535.0).round().to_array().map(|value| value as u16),
            }
        };
        let mesh = Self {
            positions: order().map(|vertex| data.positions[vertex]).collect(),
            surface: order().map(surface).collect(),
            detail: order().map(detail).collect(),
            bounds: clusters.iter().fold(Aabb::EMPTY, |bounds, cluster| bounds.union(cluster.bounds)),
            has_colors: !data.colors.is_empty(),
            is_solid,
            rig: None,
            indices: data.indices,
            topology: data.topology,
            external: None,
            clusters,
        };
        for origin in &mut origins {
            while let Some(copy) = origin.checked_sub(given) {
                *origin = copied[copy as usize];
            }
        }
        Ok((mesh, origins))
    }

    /// A copy with no rig, whose vertices are where the pose puts them. None if it has no rig.
    pub(super) fn posed(&self, pose: &Pose) -> Option<Self> {
        let rig = self.rig.as_ref()?;
        let (positions, surface, detail) = (self.positions.clone(), self.surface.clone(), self.detail.clone());
        let (indices, clusters) = (self.indices.clone(), self.clusters.clone());
        let mut mesh = Self { positions, indices, bounds: Aabb::EMPTY, surface, detail, clusters, rig: None, ..*self };
        let pack = |direction: DVec3| snorm(direction.normalize_or_zero().as_vec3().extend(0.0));
        for (vertex, (surface, detail)) in mesh.surface.iter_mut().zip(&mut mesh.detail).enumerate() {
            let rest = [self.positions[vertex], unit(surface.normal).truncate(), unit(detail.tangent).truncate()];
            let [position, normal, tangent] = rig.deform(vertex, rest, pose);
            // No mesh has a position past that.
            mesh.positions[vertex] = position.clamp(DVec3::splat(-1e12), DVec3::splat(1e12)).as_vec3();
            surface.normal = pack(normal);
            detail.tangent[..3].copy_from_slice(&pack(tangent)[..3]);
        }
        for (corners, surfaces) in mesh.positions.chunks(3).zip(mesh.surface.chunks_mut(3)).filter(|_| rig.is_flat) {
            let [a, b, c] = [0, 1, 2].map(|corner| corners[corner].as_dvec3());
            surfaces.iter_mut().for_each(|surface| surface.normal = pack((b - a).cross(c - a)));
        }
        for cluster in &mut mesh.clusters {
            cluster.bounds =
                bounds_of(&mesh.positions, &mesh.indices[cluster.indices.start as usize..cluster.indices.end as usize]);
            mesh.bounds = mesh.bounds.union(cluster.bounds);
        }
        Some(mesh)
    }

    /// The vertices as they are kept, in the prepared order. Normals, UV sets and tangents that are all zero are left out.
    pub fn to_data(&self) -> MeshData {
        fn unless_all<T: PartialEq>(values: impl Iterator<Item = T> + Clone, absent: T) -> Vec<T> {
            if values.clone().all(|value| value == absent) { Vec::new() } else { values.collect() }
        }
        let (surface, detail) = (self.surface.iter(), self.detail.iter());
        MeshData {
            positions: self.positions.clone(),
            normals: unless_all(surface.clone().map(|vertex| unit(vertex.normal).truncate()), Vec3::ZERO),
            tangents: unless_all(detail.clone().map(|vertex| unit(vertex.tangent)), Vec4::W),
            uvs: [
                unless_all(surface.map(|vertex| vertex.uv), Vec2::ZERO),
                unless_all(detail.clone().map(|vertex| vertex.second_uv), Vec2::ZERO),
            ],
            colors: unless_all(detail.map(|vertex| Vec4::from(vertex.color.map(f32::from)) / 65535.0), Vec4::ONE),
            indices: self.indices.clone(),
            topology: self.topology,
        }
    }

    /// The vertices' positions, in the prepared order.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Three indices into [`positions`](Self::positions) for each triangle. Lines and points have none.
    pub fn indices(&self) -> &[u32] {
        if self.topology == Topology::Triangles { &self.indices } else { &[] }
    }

    /// Those of lines and points too.
    pub(crate) fn drawn_indices(&self) -> &[u32] {
        &self.indices
    }

    /// What it is made of.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The bounds of the triangles.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}

fn snorm(unit: Vec4) -> [i16; 4] {
    (unit * 32767.0).round().to_array().map(|value| value as i16)
}

fn unit(packed: [i16; 4]) -> Vec4 {
    Vec4::from(packed.map(f32::from)) / 32767.0
}

fn bounds_of(positions: &[Vec3], indices: &[u32]) -> Aabb {
    Aabb::of_points(indices.iter().map(|&vertex| positions[vertex as usize].as_dvec3()))
}

/// Splits lines or points into clusters as they come.
fn runs(positions: &[Vec3], indices: &[u32]) -> Vec<Cluster> {
    let size = 2 * CLUSTER_TRIANGLES.max(indices.len().div_ceil(2 * MAX_CLUSTERS));
    let cluster = |(run, first): (&[u32], u32)| Cluster {
        indices: first..first + run.len() as u32,
        bounds: bounds_of(positions, run),
    };
    indices.chunks(size).zip((0..).step_by(size)).map(cluster).collect()
}

/// Sorts triangles into clusters, each in vertex-cache order.
fn cluster(positions: &[Vec3], indices: &mut Vec<u32>) -> Vec<Cluster> {
    if indices.is_empty() {
        return Vec::new();
    }
    let ordered = meshopt::optimize_vertex_cache(indices, positions.len());
    let triangles: &[[u32; 3]] = cast_slice(&ordered);
    let center = |triangle: &[u32; 3]| triangle.iter().map(|&vertex| positions[vertex as usize]).sum::<Vec3>() / 3.0;
    let mut items: Vec<(Vec3, u32)> = triangles.iter().map(center).zip(0..).collect();
    let size = CLUSTER_TRIANGLES.max(triangles.len().div_ceil(MAX_CLUSTERS));
    let mut clusters = Vec::new();
    indices.clear();
    super::bounds::split_spatially(&mut items, size, &|item| item.0.as_dvec3(), &mut |group| {
        group.sort_unstable_by_key(|item| item.1);
        let first = indices.len();
        indices.extend(group.iter().flat_map(|item| triangles[item.1 as usize]));
        let bounds = bounds_of(positions, &indices[first..]);
        clusters.push(Cluster { indices: first as u32..indices.len() as u32, bounds });
    });
    clusters
}
