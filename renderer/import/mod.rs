//! Reads glTF scene files.

mod orbits;

pub use orbits::Orbits;

use crate::scene::{NodeId, Projection, Scene};

/// A scene with what a file says beside it: its cameras and its moving nodes.
#[derive(Default)]
pub struct SceneFile {
    /// The nodes, assets and lights.
    pub scene: Scene,
    /// The cameras, in the file's order.
    pub cameras: Vec<FileCamera>,
    /// The nodes that have an `orbit` key. They stand at their centres until they are posed.
    pub orbits: Orbits,
}

/// A camera that looks along its node's -Z.
#[derive(Clone, Debug, PartialEq)]
pub struct FileCamera {
    /// Where it is.
    pub node: NodeId,
    /// How it projects. The file's aspect ratio is left out, since the picture decides that.
    pub projection: Projection,
    /// The camera's name or, where it has none, its node's.
    pub name: Option<String>,
}
