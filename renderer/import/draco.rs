//! Primitives in Draco compression.

use std::ops::RangeInclusive;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};

use super::accessors::{Accessor, Component};
use super::buffers::Buffers;
use super::document::{Attributes, Draco, Whole};
use super::error::{Item, Result, catching, ensure, refuse, within};

/// Room for every attribute that an exporter writes.
const MOST_BYTES_A_VERTEX: u64 = 256;

pub(super) struct Decoded<'a> {
    mesh: Mesh,
    /// The ID that each attribute has in `mesh`.
    pub attributes: &'a Attributes,
}

impl<'a> Decoded<'a> {
    /// Data that holds more than `corners`, which the memory limit has counted, is refused.
    pub fn new(buffers: &Buffers, draco: &'a Draco, corners: u64) -> Result<Self> {
        puffin::profile_function!();
        let bytes = buffers.view(draco.buffer_view)?;
        let limits = DecodeLimits::default().with_max_points(corners).with_max_faces(corners / 3);
        let limits = limits.with_max_decoded_bytes(corners * MOST_BYTES_A_VERTEX);
        within(format_args!("Draco data in buffer view {}", draco.buffer_view.0), || {
            let mut mesh = Mesh::new();
            catching(|| Ok(MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)?))?;
            let count = mesh.num_points();
            if let Some(index) = mesh.faces().as_flattened().iter().find(|index| index.0 as usize >= count) {
                refuse!("index {} is past the {count} vertices", index.0);
            }
            Ok(Self { mesh, attributes: &draco.attributes })
        })
    }

    pub fn count(&self) -> usize {
        self.mesh.num_points()
    }

    /// Three for each triangle, each less than [`count`](Self::count).
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|index| index.0).collect()
    }

    /// As [`Accessor::vectors`].
    pub fn vectors<T: From<[f32; N]>, const N: usize>(
        &self,
        id: Whole,
        normalized: bool,
        widths: RangeInclusive<usize>,
        chosen: &[u32],
    ) -> Result<Vec<T>> {
        let item = Item("Draco attribute", id.get(), None);
        let Some(attribute) = self.mesh.attribute_by_unique_id(id.0) else { refuse!("{item} does not exist") };
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => refuse!("{item} holds {other:?}, which glTF does not have"),
        };
        let width = attribute.num_components().into();
        ensure!(widths.contains(&width), "{item} has {width} components, where {} are needed", widths.start());
        let values = Accessor::packed(item, attribute.buffer().data(), component, width, normalized);
        let chosen: Vec<u32> = chosen.iter().map(|&point| attribute.mapped_index(PointIndex(point)).0).collect();
        ensure!(chosen.iter().all(|&value| (value as usize) < values.count), "{item} lacks values for some vertices");
        values.vectors(&chosen)
    }
}
