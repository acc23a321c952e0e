//! Turns a glTF primitive into a mesh.

use super::accessors::Accessor;
use super::buffers::Buffers;
use super::document::{Attributes, Draco, MorphTarget, Primitive, Whole};
use super::draco::Decoded;
use super::error::{Result, ensure, refuse, within};
use super::rigs;
use super::vertices::Vertices;
use crate::scene::{Mesh, MeshData, Topology};

/// What a prepared vertex, and a triangle's corner take, for the memory limit.
pub(super) const VERTEX_BYTES: u64 = 52;
const CORNER_BYTES: u64 = 4;
/// A vertex's rest pose, and its two sets of joints as they are read and as they are packed.
const RIG_BYTES: u64 = 64 + 2 * (32 + 16);
/// A vertex of a morph target as it is read, which is held while it is packed.
const OFFSET_BYTES: u64 = 36 + 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    List,
    Strip,
    Fan,
}

/// All that decides a mesh, so that primitives that differ only in their material share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Geometry<'a> {
    position: Whole,
    attributes: &'a Attributes,
    targets: &'a [MorphTarget],
    draco: Option<&'a Draco>,
    indices: Option<Whole>,
    mode: Mode,
    /// The UV set of the material's normal map, which missing tangents follow.
    pub tangent_uv_set: u8,
}

impl<'a> Geometry<'a> {
    /// `None` for a primitive with no positions.
    pub fn of(primitive: &'a Primitive) -> Result<Option<Self>> {
        let mode = match primitive.mode.map_or(4, |mode| mode.0) {
            0 => Mode::Points,
            1 => Mode::Lines,
            2 => Mode::LineLoop,
            3 => Mode::LineStrip,
            4 => Mode::List,
            5 => Mode::Strip,
            6 => Mode::Fan,
            mode => refuse!("{mode} is not a primitive mode"),
        };
        let Primitive { ref attributes, ref targets, indices, .. } = *primitive;
        let draco = primitive.extensions.draco.as_deref();
        Ok(attributes.position.map(|position| Self {
            position,
            attributes,
            targets,
            draco,
            indices,
            mode,
            tangent_uv_set: 0,
        }))
    }

    /// Whether it is lines or points with no normals, which glTF has unlit.
    pub fn is_unlit(&self) -> bool {
        self.mode.topology() != Topology::Triangles && self.attributes.normal.is_none()
    }

    /// Counts the mesh against the memory limit.
    pub fn reserve(&self, buffers: &Buffers) -> Result<()> {
        let (vertices, corners) = self.size(buffers)?;
        let vertex_bytes =
            VERTEX_BYTES + if self.is_rigged() { RIG_BYTES + self.targets.len() as u64 * OFFSET_BYTES } else { 0 };
        buffers.files.reserve(vertices.saturating_mul(vertex_bytes).saturating_add(corners * CORNER_BYTES))
    }

    fn is_rigged(&self) -> bool {
        !self.targets.is_empty() || self.attributes.joints_0.is_some()
    }

    pub fn build(&self, buffers: &Buffers) -> Result<Mesh> {
        puffin::profile_function!();
        let (vertices, indices) = self.triangles(buffers)?;
        let data = MeshData {
            positions: vertices.read("POSITION", |of| of.position, 3..=3)?,
            normals: vertices.read("NORMAL", |of| of.normal, 3..=3)?,
            // glTF has tangents ignored where normals are missing.
            tangents: vertices.read("TANGENT", |of| self.attributes.normal.and(of.tangent), 4..=4)?,
            uvs: [
                vertices.read("TEXCOORD_0", |of| of.texcoord_0, 2..=2)?,
                vertices.read("TEXCOORD_1", |of| of.texcoord_1, 2..=2)?,
            ],
            colors: vertices.read("COLOR_0", |of| of.color_0, 3..=4)?,
            indices,
            topology: self.mode.topology(),
        };
        if self.is_rigged() {
            return Ok(Mesh::rigged_for_uv_set(
                data,
                &rigs::read(&vertices, self.targets)?,
                self.tangent_uv_set.into(),
            )?);
        }
        Ok(Mesh::traced(data, self.tangent_uv_set.into())?.0)
    }

    /// The vertices that are used, and three indices into them for each triangle.
    fn triangles<'b, 'file>(&'b self, buffers: &'b Buffers<'file>) -> Result<(Vertices<'b, 'file>, Vec<u32>)> {
        let draco = self.draco.map(|draco| Decoded::new(buffers, draco, self.size(buffers)?.1)).transpose()?;
        let (count, mut indices) = match &draco {
            Some(draco) => (draco.count(), draco.indices()),
            None => {
                let (Accessor { count, .. }, indices) = self.open(buffers)?;
                let indices = within("indices", || indices.map(|indices| indices.indices(count)).transpose())?;
                (count, self.mode.list(indices.unwrap_or_else(|| (0..count as u32).collect()))?)
            }
        };
        let chosen = used_vertices(&mut indices, count);
        Ok((Vertices { buffers, attributes: self.attributes, draco, count, chosen }, indices))
    }

    /// About how many vertices the mesh has, and at most how many corners.
    fn size(&self, buffers: &Buffers) -> Result<(u64, u64)> {
        let (positions, indices) = if self.draco.is_some() {
            let count = |index: Whole| index.of(&buffers.document.accessors, "accessor").map(|it| it.count.get());
            (count(self.position)?, self.indices.map(count).transpose()?)
        } else {
            self.open(buffers).map(|(positions, indices)| (positions.count, indices.map(|indices| indices.count)))?
        };
        let count = indices.unwrap_or(positions) as u64;
        let corners = if self.mode == Mode::List { count } else { 3 * count };
        Ok((if self.attributes.normal.is_some() { count.min(positions as u64) } else { corners }, corners))
    }

    fn open<'b>(&self, buffers: &'b Buffers) -> Result<(Accessor<'b>, Option<Accessor<'b>>)> {
        let positions = within("POSITION", || Accessor::open(buffers, self.position, 3..=3))?;
        let indices =
            within("indices", || self.indices.map(|index| Accessor::open(buffers, index, 1..=1)).transpose())?;
        Ok((positions, indices))
    }
}

impl Mode {
    fn topology(self) -> Topology {
        match self {
            Self::Points => Topology::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip => Topology::Lines,
            Self::List | Self::Strip | Self::Fan => Topology::Triangles,
        }
    }

    /// The indices of each point, line or triangle.
    fn list(self, indices: Vec<u32>) -> Result<Vec<u32>> {
        let triangles = 0..indices.len().saturating_sub(2);
        let joined = |count| (0..count).flat_map(|i| [indices[i], indices[(i + 1) % indices.len()]]).collect();
        Ok(match self {
            Self::LineLoop => joined(indices.len()),
            Self::LineStrip => joined(indices.len().saturating_sub(1)),
            Self::Points | Self::Lines => indices,
            Self::List => {
                ensure!(
                    indices.len().is_multiple_of(3),
                    "its {} corners are not a whole number of triangles",
                    indices.len()
                );
                indices
            }
            Self::Strip => triangles.flat_map(|i| [i, i + 1 + i % 2, i + 2 - i % 2].map(|i| indices[i])).collect(),
            Self::Fan => triangles.flat_map(|i| [i + 1, i + 2, 0].map(|i| indices[i])).collect(),
        })
    }
}

/// The vertices to read, with `indices` changed to point into that list.
///
/// Some exporters give all primitives one large vertex list, and each must cost only its own share.
fn used_vertices(indices: &mut [u32], count: usize) -> Vec<u32> {
    if indices.len() >= count {
        return (0..count as u32).collect();
    }
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}
