//! The vertex inputs of the G-buffer and shadow passes. `vertex.glsl` has the shaders' side.

use std::mem::offset_of;

use ash::vk::{Format, VertexInputRate};

use crate::gpu::{Commands, VertexStream};
use crate::resident::Resident;
use crate::scene::{DetailVertex, SurfaceVertex};
use crate::shared::Instance;

const INSTANCE: [(u32, Format, usize); 5] = [
    (0, Format::R32G32B32A32_SFLOAT, offset_of!(Instance, rows)),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(Instance, rows) + 16),
    (2, Format::R32G32B32A32_SFLOAT, offset_of!(Instance, rows) + 32),
    (3, Format::R32G32B32_SFLOAT, offset_of!(Instance, translation_low)),
    (5, Format::R32_UINT, offset_of!(Instance, surface)),
];

const fn stream<T>(rate: VertexInputRate, attributes: &'static [(u32, Format, usize)]) -> VertexStream<'static> {
    VertexStream { stride: size_of::<T>(), rate, attributes }
}

const POSITION: VertexStream = stream::<glam::Vec3>(VertexInputRate::VERTEX, &[(4, Format::R32G32B32_SFLOAT, 0)]);
const NORMAL_AND_UV: [(u32, Format, usize); 2] = [
    (6, Format::R16G16B16A16_SNORM, offset_of!(SurfaceVertex, normal)),
    (7, Format::R32G32_SFLOAT, offset_of!(SurfaceVertex, uv)),
];
const DETAILS: [(u32, Format, usize); 3] = [
    (8, Format::R16G16B16A16_SNORM, offset_of!(DetailVertex, tangent)),
    (9, Format::R32G32_SFLOAT, offset_of!(DetailVertex, second_uv)),
    (10, Format::R16G16B16A16_UNORM, offset_of!(DetailVertex, color)),
];

/// A pipeline keeps those that its shader reads.
pub const ALL: &[VertexStream] = &[
    stream::<Instance>(VertexInputRate::INSTANCE, &INSTANCE),
    POSITION,
    stream::<SurfaceVertex>(VertexInputRate::VERTEX, &NORMAL_AND_UV),
    stream::<DetailVertex>(VertexInputRate::VERTEX, &DETAILS),
];

pub fn bind(commands: &mut Commands, resident: &Resident) {
    let [positions, surfaces, details] = resident.assets.vertex_streams();
    commands.bind_geometry(
        resident.assets.indices(),
        [resident.instances.chunks.placements.slice(), positions, surfaces, details],
    );
}
