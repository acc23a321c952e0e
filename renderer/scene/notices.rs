//! Change notices for hosts.

use super::{NodeId, Scene, SceneError};

/// Something that happened to a watched node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    /// It got a new parent, or became a root.
    Attached(NodeId),
    /// It was taken off its parent. A re-parented node is detached, then attached.
    Detached(NodeId),
    /// Its world transform changed, by its own edit or an ancestor's.
    Moved(NodeId),
    /// It was removed, alone or with an ancestor.
    Removed(NodeId),
}

impl Scene {
    /// Turns notices for `node` on or off. They are off by default, and cost nothing then.
    pub fn watch(&mut self, node: NodeId, watched: bool) -> Result<(), SceneError> {
        self.node_mut(node)?.watched = watched;
        Ok(())
    }

    /// Takes the notices since the last call, oldest first.
    pub fn drain_notices(&mut self) -> impl Iterator<Item = Notice> + '_ {
        self.notices.drain(..)
    }
}
