//! The host's buffers and images, on loan.

use std::sync::{Arc, Weak};

use ash::vk::{self, Format};

use super::device::Garbage;
use super::{Device, Slice};
use crate::shared::*;

/// One value for each vertex or index, in a host's buffer that has `STORAGE_BUFFER` usage.
///
/// It is read in words, so the buffer must reach the next multiple of 4 bytes after the last value.
#[derive(Clone, Copy, Debug)]
pub struct LentValues {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Where the first value is, in bytes: a multiple of a component's size.
    pub offset: u64,
    /// From one value to the next, in bytes: a multiple of a component's size, up to 2048.
    pub stride: u32,
    /// For indices, `R16_UINT` or `R32_UINT`. For the rest, two to four components in RGBA order, of 32-bit `SFLOAT`,
    /// 16-bit `SFLOAT`, `SNORM` or `UNORM`, or 8-bit `SNORM` or `UNORM`.
    pub format: Format,
}

/// A mesh in a host's buffers, interleaved or not. Each field means what it does in [`MeshData`](crate::scene::MeshData).
#[derive(Clone, Copy, Debug)]
pub struct LentMesh {
    /// In the node's space.
    pub positions: LentValues,
    /// Three for each triangle. One that is past the vertices counts as the last vertex.
    pub indices: LentValues,
    /// Default: none, and each triangle is flat.
    pub normals: Option<LentValues>,
    /// A normal texture needs them. Default: none.
    pub tangents: Option<LentValues>,
    /// Default: none, and all are zero.
    pub uvs: [Option<LentValues>; 2],
    /// Default: none, and all are white.
    pub colors: Option<LentValues>,
}

impl LentMesh {
    /// Positions and indices alone.
    pub fn new(positions: LentValues, indices: LentValues) -> Self {
        Self { positions, indices, normals: None, tangents: None, uvs: [None; 2], colors: None }
    }
}

/// A host's image, which materials sample where it is.
#[derive(Clone, Copy, Debug)]
pub struct LentImage {
    /// A 2D view of an image with `SAMPLED` usage, in a format that gives floats and can be filtered.
    pub view: vk::ImageView,
    /// The layout that it is in whenever one of the renderer's frames runs.
    pub layout: vk::ImageLayout,
}

/// Tells when what was lent is the host's again. Dropping this does not end the loan.
#[derive(Clone, Debug)]
pub struct Loan(Weak<()>);

impl Loan {
    /// Whether the loan has ended, and every frame that could read it has retired. Any thread may ask.
    pub fn is_free(&self) -> bool {
        self.0.strong_count() == 0
    }
}

/// The renderer's end of a [`Loan`].
pub(crate) struct Lease {
    device: Arc<Device>,
    token: Arc<()>,
}

impl Lease {
    pub fn new(device: &Arc<Device>) -> (Self, Loan) {
        let token = Arc::new(());
        let loan = Loan(Arc::downgrade(&token));
        (Self { device: device.clone(), token }, loan)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.device.discard(Garbage::Loan(self.token.clone()));
    }
}

impl LentValues {
    pub(crate) const LARGEST_STRIDE: u32 = 2048;

    /// The kind of its components, their bytes and their number.
    pub(crate) fn components(&self) -> Option<[u32; 3]> {
        use Format as F;
        let families = [
            (LENT_FLOAT, 4, [F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT]),
            (LENT_FLOAT, 2, [F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT]),
            (LENT_SNORM, 2, [F::R16G16_SNORM, F::R16G16B16_SNORM, F::R16G16B16A16_SNORM]),
            (LENT_UNORM, 2, [F::R16G16_UNORM, F::R16G16B16_UNORM, F::R16G16B16A16_UNORM]),
            (LENT_SNORM, 1, [F::R8G8_SNORM, F::R8G8B8_SNORM, F::R8G8B8A8_SNORM]),
            (LENT_UNORM, 1, [F::R8G8_UNORM, F::R8G8B8_UNORM, F::R8G8B8A8_UNORM]),
        ];
        match self.format {
            F::R16_UINT => Some([LENT_UINT, 2, 1]),
            F::R32_UINT => Some([LENT_UINT, 4, 1]),
            format => families.into_iter().find_map(|(kind, bytes, formats)| {
                Some([kind, bytes, 2 + formats.iter().position(|&other| other == format)? as u32])
            }),
        }
    }

    /// The words that hold `count` values from `first` on, and how a shader finds the values in them.
    pub(crate) fn locate(&self, first: u32, count: u32) -> (Slice, Repacking) {
        let [kind, component_bytes, components] = self.components().unwrap_or_default();
        let start = self.offset + u64::from(first) * u64::from(self.stride);
        let end = start + u64::from(count - 1) * u64::from(self.stride) + u64::from(component_bytes * components);
        // No device asks more of a descriptor's offset.
        let offset = start & !255;
        let (first_byte, stride) = ((start - offset) as u32, self.stride);
        (
            Slice { buffer: self.buffer, offset, size: end.next_multiple_of(4) - offset },
            Repacking { first_byte, stride, kind, component_bytes, components, count, ..Default::default() },
        )
    }
}
