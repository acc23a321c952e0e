//! Why an edit was refused.

use super::{MaterialId, MeshId, NodeId, TextureId};

/// A refused edit. The scene is as it was before the call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The node was removed.
    #[error("{0:?} has been removed")]
    StaleNode(NodeId),
    /// The mesh was removed.
    #[error("{0:?} has been removed")]
    StaleMesh(MeshId),
    /// The material was removed.
    #[error("{0:?} has been removed")]
    StaleMaterial(MaterialId),
    /// The texture was removed.
    #[error("{0:?} has been removed")]
    StaleTexture(TextureId),
    /// The call needs a light, and the node has none.
    #[error("{0:?} has no light")]
    NoLight(NodeId),
    /// The call needs an object, and the node has none.
    #[error("{0:?} has no object")]
    NoObject(NodeId),
    /// The node would become its own ancestor.
    #[error("{node:?} cannot go under {parent:?}, which is in its own subtree")]
    Cycle {
        /// The node to attach.
        node: NodeId,
        /// The parent asked for.
        parent: NodeId,
    },
    /// A value is not a number, or lies outside its range.
    #[error("{what} must be {expected}")]
    OutOfRange {
        /// The value's name.
        what: &'static str,
        /// What it may be.
        expected: &'static str,
    },
    /// A mesh's index names a vertex that it does not have.
    #[error("index {index} is past the mesh's {vertices} vertices")]
    IndexPastVertices {
        /// The index.
        index: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// Text that names no perspective.
    #[error(
        "`{0}` is not a perspective: join direct, portal or widget, then primary, reflection or refraction, with a dot, \
         or use illuminance_space"
    )]
    UnknownPerspective(String),
}

/// The largest size of a colour, power, length or coefficient. Products of three such values stay finite in f32.
const LARGEST: f32 = 1e12;

pub(crate) fn require(holds: bool, what: &'static str, expected: &'static str) -> Result<(), SceneError> {
    if holds { Ok(()) } else { Err(SceneError::OutOfRange { what, expected }) }
}

pub(super) fn require_bounded(values: &[f32], what: &'static str) -> Result<(), SceneError> {
    require(values.iter().all(|value| value.abs() <= LARGEST), what, "a number between -1e12 and 1e12")
}

pub(super) fn require_non_negative(values: &[f32], what: &'static str) -> Result<(), SceneError> {
    require(values.iter().all(|value| (0.0..=LARGEST).contains(value)), what, "a number from 0 to 1e12")
}

pub(super) fn require_unit(values: &[f32], what: &'static str) -> Result<(), SceneError> {
    require(values.iter().all(|value| (0.0..=1.0).contains(value)), what, "between 0 and 1")
}
