//! Vertices as a user supplies them: their checks, and the attributes that are made where missing.

use std::collections::HashMap;

use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec4};

use super::SceneError;
use super::error::{require, require_bounded};

/// What a mesh's indices describe. Lines and points are one pixel wide, cast no shadow, and block no query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Three for each.
    #[default]
    Triangles,
    /// Two for each. They cost what blended surfaces do.
    Lines,
    /// One for each, at the same cost.
    Points,
}

impl Topology {
    pub(crate) const ALL: [Self; 3] = [Self::Triangles, Self::Lines, Self::Points];

    pub(crate) fn corners(self) -> usize {
        3 - self as usize
    }
}

/// Triangles as a user supplies them. Every list but `positions` may be empty; otherwise it has one entry a vertex.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    /// In the node's space.
    pub positions: Vec<Vec3>,
    /// Without them, each triangle is flat.
    pub normals: Vec<Vec3>,
    /// XYZ along +U, and in W the sign of the bitangent, as in glTF. Without them, they are made from the first UV set.
    pub tangents: Vec<Vec4>,
    /// The two UV sets; (0, 0) is a texture's top left corner.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear colour and alpha from 0 to 1, which multiply the base colour.
    pub colors: Vec<Vec4>,
    /// Three for each triangle, counter-clockwise from its front. Without them, each three vertices are a triangle.
    pub indices: Vec<u32>,
    /// Lines and points with no normals need an unlit material. Default: triangles.
    pub topology: Topology,
}

impl MeshData {
    /// Replaces the tangents with MikkTSpace ones for a UV set, 0 or 1. [`Mesh::new`] does this for set 0 by itself.
    pub fn generate_tangents(&mut self, uv_set: u8) -> Result<(), SceneError> {
        require(uv_set < 2, "a UV set", "0 or 1")?;
        self.check()?;
        self.complete();
        self.make_tangents(uv_set.into());
        Ok(())
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        let vertices = self.positions.len();
        require(
            vertices.max(self.indices.len()) <= 1 << 28,
            "a mesh's number of vertices and indices",
            "at most 2^28",
        )?;
        let lengths =
            [self.normals.len(), self.tangents.len(), self.uvs[0].len(), self.uvs[1].len(), self.colors.len()];
        let complete = lengths.iter().all(|&length| length == 0 || length == vertices);
        require(complete, "each of a mesh's attributes", "absent or given for every vertex")?;
        let corners = if self.indices.is_empty() { vertices } else { self.indices.len() };
        let is_whole = corners.is_multiple_of(self.topology.corners());
        require(is_whole, "a mesh's number of corners", "a multiple of 3, or of 2 for lines")?;
        if let Some(&index) = self.indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(SceneError::IndexPastVertices { index, vertices });
        }
        require_bounded(cast_slice(&self.positions), "a vertex position")?;
        require_bounded(cast_slice(&self.normals), "a vertex normal")?;
        require_bounded(cast_slice(&self.tangents), "a vertex tangent")?;
        require_bounded(cast_slice(&self.colors), "a vertex colour")?;
        self.uvs.iter().try_for_each(|uvs| require_bounded(cast_slice(uvs), "a texture coordinate"))
    }

    /// Gives each corner a vertex of its own, in order, and returns the indices that it had.
    pub(super) fn separate_triangles(&mut self) -> Vec<u32> {
        fn pick<T: Copy>(values: &mut Vec<T>, corners: &[u32]) {
            *values = corners.iter().filter_map(|&corner| values.get(corner as usize).copied()).collect();
        }
        let corners = std::mem::take(&mut self.indices);
        if !corners.is_empty() {
            pick(&mut self.positions, &corners);
            pick(&mut self.tangents, &corners);
            pick(&mut self.colors, &corners);
            self.uvs.iter_mut().for_each(|uvs| pick(uvs, &corners));
        }
        corners
    }

    /// Fills in missing indices and normals. Gives the vertices that it copied, as the next two do.
    pub(super) fn complete(&mut self) -> Vec<u32> {
        if self.indices.is_empty() {
            self.indices = (0..self.positions.len() as u32).collect();
        }
        if self.topology != Topology::Triangles {
            self.normals.resize(self.positions.len(), Vec3::ZERO);
        }
        if !self.normals.is_empty() {
            return Vec::new();
        }
        let flat = self.indices.chunks(3).flat_map(|triangle| {
            let [a, b, c] = [0, 1, 2].map(|corner| self.positions[triangle[corner] as usize].as_dvec3());
            [(b - a).cross(c - a).normalize_or_zero().as_vec3().extend(0.0); 3]
        });
        let (normals, copied) = self.split_vertices(&flat.collect::<Vec<_>>());
        self.normals = normals.into_iter().map(Vec4::truncate).collect();
        copied
    }

    pub(super) fn make_tangents(&mut self, uv_set: usize) -> Vec<u32> {
        if self.uvs[uv_set].is_empty() || self.topology != Topology::Triangles {
            return Vec::new();
        }
        let normals: Vec<Vec3> = self.normals.iter().map(|normal| normal.normalize_or(Vec3::Z)).collect();
        let corners = meshopt::generate_tangents(
            Some(&self.indices),
            cast_slice(&self.positions),
            cast_slice(&normals),
            cast_slice(&self.uvs[uv_set]),
            meshopt::TangentOptions::Compatible,
        );
        // MikkTSpace has V running up the image and glTF has it running down, which flips the bitangent.
        let corners: Vec<Vec4> = corners.into_iter().map(|[x, y, z, w]| Vec4::new(x, y, z, -w)).collect();
        let (tangents, copied) = self.split_vertices(&corners);
        self.tangents = tangents;
        copied
    }

    /// Turns values per triangle corner into values per vertex, copying the vertices whose corners disagree.
    fn split_vertices(&mut self, corners: &[Vec4]) -> (Vec<Vec4>, Vec<u32>) {
        fn append_copies<T: Copy>(values: &mut Vec<T>, originals: &[u32]) {
            for &original in originals {
                values.extend(values.get(original as usize).copied());
            }
        }
        let mut values: Vec<Option<Vec4>> = vec![None; self.positions.len()];
        let (mut originals, mut copies) = (Vec::new(), HashMap::new());
        for (index, &value) in self.indices.iter_mut().zip(corners) {
            if *values[*index as usize].get_or_insert(value) != value {
                *index = *copies.entry((*index, value.to_array().map(f32::to_bits))).or_insert_with(|| {
                    originals.push(*index);
                    values.push(Some(value));
                    values.len() as u32 - 1
                });
            }
        }
        append_copies(&mut self.positions, &originals);
        append_copies(&mut self.normals, &originals);
        append_copies(&mut self.tangents, &originals);
        append_copies(&mut self.colors, &originals);
        self.uvs.iter_mut().for_each(|uvs| append_copies(uvs, &originals));
        (values.into_iter().map(Option::unwrap_or_default).collect(), originals)
    }
}
