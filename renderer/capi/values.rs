//! Handles and small values. They never change, so they carry no size.

use glam::Mat3;

use super::registry::index;
use crate::scene::{Aabb, MaterialId, MeshId, NodeId, TextureId, Transform};

/// 0 is false, and any other value is true.
pub type LucBool = u32;

/// A scene, from `luc_scene_create`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucScene {
    /// 0 is none.
    pub bits: u64,
}

/// A view, from `luc_view_create`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucView {
    /// 0 is none.
    pub bits: u64,
}

/// A renderer, from `luc_renderer_create`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucRenderer {
    /// 0 is none.
    pub bits: u64,
}

/// A mesh, an image or the like that is ready for any number of scenes, until `luc_prepared_destroy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucPrepared {
    /// 0 is none.
    pub bits: u64,
}

/// A host's buffers or image that a renderer reads, until `luc_loan_destroy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucLoan {
    /// 0 is none.
    pub bits: u64,
}

/// A node of one scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucNode {
    /// 0 is none.
    pub bits: u64,
}

/// A mesh of one scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucMeshId {
    /// 0 is none.
    pub bits: u64,
}

/// A material of one scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucMaterialId {
    /// 0 is none.
    pub bits: u64,
}

/// A texture of one scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LucTextureId {
    /// 0 is none.
    pub bits: u64,
}

macro_rules! scene_handles {
    ($($handle:ident = $id:ident),*) => {$(
        impl From<$id> for $handle {
            fn from(id: $id) -> Self {
                Self { bits: id.0.to_bits() }
            }
        }

        impl $handle {
            pub(super) fn id(self) -> $id {
                $id(index(self.bits))
            }

            #[allow(dead_code, reason = "not every kind is optional anywhere")]
            pub(super) fn optional(self) -> Option<$id> {
                (self.bits != 0).then(|| self.id())
            }
        }
    )*};
}

scene_handles!(LucNode = NodeId, LucMeshId = MeshId, LucMaterialId = MaterialId, LucTextureId = TextureId);

/// A position, in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct LucPoint {
    /// X, Y and Z.
    pub xyz: [f64; 3],
}

/// An affine transform.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct LucTransform {
    /// Where the origin goes, in world units.
    pub translation: [f64; 3],
    /// Rotation, scale and shear: where X goes, then Y, then Z.
    pub linear: [f32; 9],
    /// Ignored.
    pub padding: u32,
}

impl From<Transform> for LucTransform {
    fn from(transform: Transform) -> Self {
        Self { translation: transform.translation.into(), linear: transform.linear.to_cols_array(), padding: 0 }
    }
}

impl From<LucTransform> for Transform {
    fn from(transform: LucTransform) -> Self {
        Self { translation: transform.translation.into(), linear: Mat3::from_cols_array(&transform.linear) }
    }
}

/// A box along the world's axes, in world units. It is empty if `low` is above `high`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct LucBounds {
    /// The least X, Y and Z.
    pub low: [f64; 3],
    /// The greatest.
    pub high: [f64; 3],
}

impl From<Aabb> for LucBounds {
    fn from(bounds: Aabb) -> Self {
        Self { low: bounds.min.into(), high: bounds.max.into() }
    }
}
