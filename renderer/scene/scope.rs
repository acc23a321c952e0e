//! Which objects a light may reach: its scope and exclusion scope.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Change, NodeId, Scene, SceneError};

/// Which of a light's two lists a node is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The node's subtree is lit, and whatever is under no listed node is not.
    Scope,
    /// The node's subtree is not lit.
    Exclusion,
}

#[derive(Default)]
struct Lists {
    nodes: BTreeMap<NodeId, Listing>,
    /// Also counts nodes removed from the scene, so that removing a room does not let its lamp out.
    in_scope: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    lists: HashMap<NodeId, Lists>,
    /// The lights that list each node, by the node's slot.
    listers: HashMap<u32, HashSet<NodeId>>,
}

impl Scopes {
    pub fn is_listed(&self, slot: u32) -> bool {
        !self.listers.is_empty() && self.listers.contains_key(&slot)
    }
}

impl Scene {
    /// Puts `node` on one of the light's lists and takes it off the other; `None` takes it off both.
    ///
    /// Costs the node's subtree if this is the first or last light to list it, and otherwise a look-up.
    pub fn set_listing(&mut self, light: NodeId, node: NodeId, listing: Option<Listing>) -> Result<(), SceneError> {
        self.require_light(light)?;
        self.node(node)?;
        let lists = self.scopes.lists.entry(light).or_default();
        let old = match listing {
            Some(listing) => lists.nodes.insert(node, listing),
            None => lists.nodes.remove(&node),
        };
        lists.in_scope += usize::from(listing == Some(Listing::Scope));
        lists.in_scope -= usize::from(old == Some(Listing::Scope));
        self.changes.mark(Change::Light, light.slot());

        let was_listed = self.scopes.is_listed(node.slot());
        let listers = self.scopes.listers.entry(node.slot()).or_default();
        if listing.is_some() {
            listers.insert(light);
        } else {
            listers.remove(&light);
        }
        if listers.is_empty() {
            self.scopes.listers.remove(&node.slot());
        }
        if was_listed != self.scopes.is_listed(node.slot()) {
            self.refresh_scoped(node);
        }
        Ok(())
    }

    /// Adds `node` to the light's scope, and takes it off its exclusion scope.
    ///
    /// A light whose listed nodes are all removed from the scene lights nothing, until [`clear_scope`](Self::clear_scope).
    pub fn add_to_scope(&mut self, light: NodeId, node: NodeId) -> Result<(), SceneError> {
        self.set_listing(light, node, Some(Listing::Scope))
    }

    /// Adds `node` to the light's exclusion scope, and takes it off its scope.
    pub fn add_to_exclusion_scope(&mut self, light: NodeId, node: NodeId) -> Result<(), SceneError> {
        self.set_listing(light, node, Some(Listing::Exclusion))
    }

    /// Empties both of the light's lists.
    pub fn clear_scope(&mut self, light: NodeId) -> Result<(), SceneError> {
        self.require_light(light)?;
        for (node, _) in self.listings(light).collect::<Vec<_>>() {
            self.set_listing(light, node, None)?;
        }
        self.scopes.lists.remove(&light);
        self.changes.mark(Change::Light, light.slot());
        Ok(())
    }

    /// The nodes on the light's two lists, in slot order.
    pub fn listings(&self, light: NodeId) -> impl Iterator<Item = (NodeId, Listing)> + '_ {
        self.scopes
            .lists
            .get(&light)
            .into_iter()
            .flat_map(|lists| &lists.nodes)
            .map(|(&node, &listing)| (node, listing))
    }

    /// Whether the light's scope is not empty, so that it lights only what is listed.
    pub fn is_confined(&self, light: NodeId) -> bool {
        self.scopes.lists.get(&light).is_some_and(|lists| lists.in_scope > 0)
    }

    /// Whether the light's lists let it reach `node`: the nearest listed node, from `node` up, decides.
    pub fn in_scope(&self, light: NodeId, node: NodeId) -> bool {
        let Some(lists) = self.scopes.lists.get(&light) else { return true };
        match self.listed_ancestry(node).find_map(|listed| lists.nodes.get(&listed)) {
            Some(&listing) => listing == Listing::Scope,
            None => lists.in_scope == 0,
        }
    }

    /// The nodes, from `node` up, that any light lists.
    pub(crate) fn listed_ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let nearest = |node: NodeId| self.follow(self.node(node).ok()?.nearest_listed);
        std::iter::successors(nearest(node), move |&listed| nearest(self.parent(listed)?))
    }

    /// Takes a node that is being removed off every list.
    pub(super) fn forget_listed(&mut self, node: NodeId) {
        for light in self.scopes.listers.remove(&node.slot()).into_iter().flatten() {
            if let Some(lists) = self.scopes.lists.get_mut(&light) {
                lists.nodes.remove(&node);
            }
            self.changes.mark(Change::Light, light.slot());
        }
    }

    /// Updates a subtree whose listed ancestry changed. That can be above a node's nearest listed one, so no branch is skipped.
    pub(super) fn refresh_scoped(&mut self, node: NodeId) {
        self.walk(node.slot(), |scene, slot| {
            scene.inherit(slot);
            scene.mark_scoped_object(slot);
            true
        });
    }
}
