//! Turns a glTF primitive into a mesh.

use std::ops::RangeInclusive;

use super::accessors::Accessor;
use super::buffers::Buffers;
use super::document::{Attributes, Primitive, Whole};
use super::error::{Result, ensure, refuse, within};
use crate::scene::{Mesh, MeshData};

/// What a prepared vertex and a triangle's corner take, for the memory limit.
const VERTEX_BYTES: u64 = 52;
const CORNER_BYTES: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// All that decides a mesh, so that primitives that differ only in their material share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Geometry {
    position: Whole,
    attributes: Attributes,
    indices: Option<Whole>,
    topology: Topology,
    /// The UV set of the material's normal map, which missing tangents follow.
    pub tangent_uv_set: u8,
}

impl Geometry {
    /// `None` for points, lines, and a primitive with no positions.
    pub fn of(primitive: &Primitive) -> Result<Option<Self>> {
        let topology = match primitive.mode.map_or(4, |mode| mode.0) {
            0..=3 => return Ok(None),
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => refuse!("{mode} is not a primitive mode"),
        };
        let Primitive { attributes, indices, .. } = *primitive;
        Ok(attributes.position.map(|position| Self { position, attributes, indices, topology, tangent_uv_set: 0 }))
    }

    /// Whether the positions can be read without an extension.
    pub fn has_plain_positions(&self, buffers: &Buffers) -> bool {
        self.position.of(&buffers.document.accessors, "accessor").is_ok_and(|accessor| accessor.buffer_view.is_some())
    }

    /// Counts the mesh against the memory limit.
    pub fn reserve(&self, buffers: &Buffers) -> Result<()> {
        let (positions, indices) = self.open(buffers)?;
        let count = indices.map_or(positions.count, |indices| indices.count) as u64;
        let corners = if self.topology == Topology::List { count } else { 3 * count };
        let vertices = if self.attributes.normal.is_some() { count.min(positions.count as u64) } else { corners };
        buffers.files.reserve(vertices * VERTEX_BYTES + corners * CORNER_BYTES)
    }

    pub fn build(&self, buffers: &Buffers) -> Result<Mesh> {
        puffin::profile_function!();
        let (positions, indices) = self.open(buffers)?;
        let count = positions.count;
        let indices =
            within("indices", || indices.map_or_else(|| Ok((0..count as u32).collect()), |i| i.indices(count)))?;
        let mut indices = self.topology.triangles(indices)?;
        let used = used_vertices(&mut indices, count);
        let vertices = Vertices { buffers, count, used: &used };
        let Attributes { normal, tangent, texcoord_0, texcoord_1, color_0, .. } = self.attributes;
        let mut data = MeshData {
            positions: within("POSITION", || positions.vectors(&used))?,
            normals: vertices.read("NORMAL", normal, 3..=3)?,
            // glTF has tangents ignored where normals are missing.
            tangents: vertices.read("TANGENT", normal.and(tangent), 4..=4)?,
            uvs: [vertices.read("TEXCOORD_0", texcoord_0, 2..=2)?, vertices.read("TEXCOORD_1", texcoord_1, 2..=2)?],
            colors: vertices.read("COLOR_0", color_0, 3..=4)?,
            indices,
        };
        if data.tangents.is_empty() && self.tangent_uv_set != 0 {
            data.generate_tangents(self.tangent_uv_set)?;
        }
        Ok(Mesh::new(data)?)
    }

    fn open<'a>(&self, buffers: &'a Buffers) -> Result<(Accessor<'a>, Option<Accessor<'a>>)> {
        let positions = within("POSITION", || Accessor::open(buffers, self.position, 3..=3))?;
        let indices =
            within("indices", || self.indices.map(|index| Accessor::open(buffers, index, 1..=1)).transpose())?;
        Ok((positions, indices))
    }
}

impl Topology {
    fn triangles(self, indices: Vec<u32>) -> Result<Vec<u32>> {
        let triangles = 0..indices.len().saturating_sub(2);
        Ok(match self {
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

struct Vertices<'a, 'file> {
    buffers: &'a Buffers<'file>,
    count: usize,
    used: &'a [u32],
}

impl Vertices<'_, '_> {
    fn read<T: From<[f32; N]>, const N: usize>(
        &self,
        name: &str,
        accessor: Option<Whole>,
        widths: RangeInclusive<usize>,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        within(name, || {
            let accessor = Accessor::open(self.buffers, accessor, widths)?;
            let Accessor { item, count, .. } = accessor;
            ensure!(count >= self.count, "{item} has {count} elements for {} vertices", self.count);
            accessor.vectors(self.used)
        })
    }
}
