//! The hierarchy: transforms, parents, and what nodes inherit.

use std::borrow::Borrow;

use glam::{DVec3, Vec4};

use super::transform::check_translation;
use super::{Change, ExclusionMask, Light, NodeId, Notice, Object, Scene, SceneError, ShadowSettings, Transform};

/// A link to another node's slot.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Link(u32);

impl Link {
    const NONE: Self = Self(u32::MAX);

    pub fn slot(self) -> Option<u32> {
        (self != Self::NONE).then_some(self.0)
    }
}

/// What few nodes have, kept out of line so that a million lights stay small.
#[derive(Clone, Default)]
pub(super) struct Details {
    pub name: Option<Box<str>>,
    pub user_data: u64,
    pub shadow: Option<ShadowSettings>,
    pub parameters: Vec<Vec4>,
    pub pattern: Option<super::LightPattern>,
}

pub(super) struct Node {
    local: Transform,
    world: Transform,
    pub parent: Link,
    first_child: Link,
    next: Link,
    previous: Link,
    /// The nearest node, from this one up, that some light lists.
    pub nearest_listed: Link,
    own_exclusion: ExclusionMask,
    exclusion: ExclusionMask,
    visible: bool,
    detached: bool,
    shown: bool,
    pub watched: bool,
    /// Whether a skin has ever followed it.
    pub leads_poses: bool,
    pub object: Option<Box<Object>>,
    pub light: Option<Box<Light>>,
    pub details: Option<Box<Details>>,
}

impl Scene {
    /// Adds an empty node under `parent`, or as a root.
    pub fn add_node(&mut self, parent: Option<NodeId>, local: Transform) -> Result<NodeId, SceneError> {
        local.check()?;
        parent.map(|parent| self.node(parent)).transpose()?;
        let id = NodeId(self.nodes.insert(Node {
            local,
            world: local,
            parent: Link::NONE,
            first_child: Link::NONE,
            next: Link::NONE,
            previous: Link::NONE,
            nearest_listed: Link::NONE,
            own_exclusion: ExclusionMask::NONE,
            exclusion: ExclusionMask::NONE,
            visible: true,
            detached: false,
            shown: true,
            watched: false,
            leads_poses: false,
            object: None,
            light: None,
            details: None,
        }));
        if let Some(parent) = parent {
            self.link(id.slot(), parent.slot());
            self.place(id.slot());
            self.inherit(id.slot());
        }
        Ok(id)
    }

    /// Removes `node` and everything under it.
    pub fn remove_node(&mut self, node: NodeId) -> Result<(), SceneError> {
        self.node(node)?;
        self.unlink(node.slot());
        let subtree: Vec<NodeId> = self.subtree(node).collect();
        // Children go first, so that no step leaves a link to a removed node.
        for &id in subtree.iter().rev() {
            self.unlink(id.slot());
            self.remove_object(id)?;
            self.remove_light(id)?;
            self.forget_listed(id);
            self.forget_poses_of(id);
            if self.nodes.remove(id.0).is_some_and(|removed| removed.watched) {
                self.notices.push(Notice::Removed(id));
            }
        }
        Ok(())
    }

    /// Puts `node` under `parent`, or makes it a root. Its local transform is kept. Costs the size of its subtree.
    pub fn attach(&mut self, node: NodeId, parent: Option<NodeId>) -> Result<(), SceneError> {
        self.node(node)?;
        if let Some(parent) = parent {
            self.node(parent)?;
            let childless = node != parent && self.children(node).next().is_none();
            if !childless && self.ancestry(parent).any(|ancestor| ancestor == node) {
                return Err(SceneError::Cycle { node, parent });
            }
        }
        self.relink(node, parent, false);
        Ok(())
    }

    /// Takes `node` off its parent. Its subtree keeps existing, but is not shown until it is attached again.
    pub fn detach(&mut self, node: NodeId) -> Result<(), SceneError> {
        self.node(node)?;
        self.relink(node, None, true);
        Ok(())
    }

    /// Sets the transform relative to the parent. Costs the size of the subtree.
    pub fn set_transform(&mut self, node: NodeId, local: Transform) -> Result<(), SceneError> {
        self.set_transforms([(node, local)])
    }

    /// Sets many transforms: all of them or, on an error, none. It takes a slice, or an iterator that it walks twice.
    ///
    /// A root's transform is its world transform, so a host with a hierarchy of its own adds only roots.
    pub fn set_transforms(
        &mut self,
        moves: impl IntoIterator<Item: Borrow<(NodeId, Transform)>, IntoIter: Clone>,
    ) -> Result<(), SceneError> {
        let moves = moves.into_iter().map(|entry| *entry.borrow());
        for (node, local) in moves.clone() {
            self.node(node)?;
            local.check()?;
        }
        for (node, local) in moves {
            if std::mem::replace(&mut self.nodes[node.0].local, local) != local {
                self.walk(node.slot(), Self::place);
            }
        }
        Ok(())
    }

    /// Sets the position relative to the parent. Costs the size of the subtree.
    pub fn set_translation(&mut self, node: NodeId, translation: DVec3) -> Result<(), SceneError> {
        self.set_translations([(node, translation)])
    }

    /// As [`set_transforms`](Self::set_transforms), for positions alone, which costs less.
    pub fn set_translations(
        &mut self,
        moves: impl IntoIterator<Item: Borrow<(NodeId, DVec3)>, IntoIter: Clone>,
    ) -> Result<(), SceneError> {
        let moves = moves.into_iter().map(|entry| *entry.borrow());
        for (node, translation) in moves.clone() {
            self.node(node)?;
            check_translation(translation)?;
        }
        for (node, translation) in moves {
            if std::mem::replace(&mut self.nodes[node.0].local.translation, translation) != translation {
                self.walk(node.slot(), Self::shift);
            }
        }
        Ok(())
    }

    /// Shows or hides `node` and its subtree. A hidden object casts no shadow, and a hidden light does not shine.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) -> Result<(), SceneError> {
        self.node_mut(node)?.visible = visible;
        self.refresh_inherited(node);
        Ok(())
    }

    /// Sets the perspectives that `node` and its subtree are left out of. The default is none.
    pub fn set_exclusion(&mut self, node: NodeId, exclusion: ExclusionMask) -> Result<(), SceneError> {
        self.node_mut(node)?.own_exclusion = exclusion;
        self.refresh_inherited(node);
        Ok(())
    }

    /// Names `node`. Names need not be unique.
    pub fn set_name(&mut self, node: NodeId, name: &str) -> Result<(), SceneError> {
        self.details_mut(node)?.name = Some(name.into());
        Ok(())
    }

    /// Stores a number for the host, such as its own entity. The default is 0.
    pub fn set_user_data(&mut self, node: NodeId, user_data: u64) -> Result<(), SceneError> {
        self.details_mut(node)?.user_data = user_data;
        Ok(())
    }

    /// Whether `node` still exists.
    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.contains(node.0)
    }

    /// Every node, in slot order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + '_ {
        self.nodes.iter().map(|(index, _)| NodeId(index))
    }

    /// The first node of that name. Costs a walk over all nodes.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|&node| self.name(node) == Some(name))
    }

    /// The node's name, if it has one.
    pub fn name(&self, node: NodeId) -> Option<&str> {
        self.details(node)?.name.as_deref()
    }

    /// What [`set_user_data`](Self::set_user_data) stored.
    pub fn user_data(&self, node: NodeId) -> Result<u64, SceneError> {
        Ok(self.node(node)?.details.as_ref().map_or(0, |details| details.user_data))
    }

    /// The transform relative to the parent.
    pub fn transform(&self, node: NodeId) -> Result<Transform, SceneError> {
        Ok(self.node(node)?.local)
    }

    /// The transform relative to the world.
    pub fn world_transform(&self, node: NodeId) -> Result<Transform, SceneError> {
        Ok(self.node(node)?.world)
    }

    /// What [`set_visible`](Self::set_visible) set on this node itself.
    pub fn visible(&self, node: NodeId) -> Result<bool, SceneError> {
        Ok(self.node(node)?.visible)
    }

    /// Whether `node` exists, and it and all its ancestors are visible and attached.
    pub fn is_shown(&self, node: NodeId) -> bool {
        self.node(node).is_ok_and(|node| node.shown)
    }

    /// Whether `node` exists, and neither it nor an ancestor is detached. Costs its depth.
    pub fn is_attached(&self, node: NodeId) -> bool {
        self.ancestry(node).last().is_some_and(|root| !self.nodes[root.0].detached)
    }

    /// What [`set_exclusion`](Self::set_exclusion) set on this node itself.
    pub fn exclusion(&self, node: NodeId) -> Result<ExclusionMask, SceneError> {
        Ok(self.node(node)?.own_exclusion)
    }

    /// The node's exclusion bits together with its ancestors'.
    pub fn inherited_exclusion(&self, node: NodeId) -> Result<ExclusionMask, SceneError> {
        Ok(self.node(node)?.exclusion)
    }

    /// The parent, unless `node` is a root, detached or removed.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.follow(self.node(node).ok()?.parent)
    }

    /// The children, newest first.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let first = self.node(node).ok().and_then(|node| self.follow(node.first_child));
        std::iter::successors(first, |child| self.follow(self.nodes[child.0].next))
    }

    /// `node`, then its parent, and so on up.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(self.contains(node).then_some(node), |&node| self.parent(node))
    }

    /// `node` and everything under it, parents before their children.
    pub fn subtree(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let first = self.contains(node).then_some(node);
        std::iter::successors(first, move |at| self.node_in_slot(self.after(at.slot(), node.slot(), true)?))
    }

    /// The node that now lives in `slot`.
    pub(crate) fn node_in_slot(&self, slot: u32) -> Option<NodeId> {
        self.nodes.contains_slot(slot).map(NodeId)
    }

    #[inline]
    pub(crate) fn world_in_slot(&self, slot: u32) -> Option<&Transform> {
        Some(&self.nodes.get_by_slot(slot)?.1.world)
    }

    /// Every node's slot is less than this.
    pub(crate) fn node_slots(&self) -> u32 {
        self.nodes.capacity().try_into().unwrap_or(u32::MAX)
    }

    pub(super) fn follow(&self, link: Link) -> Option<NodeId> {
        self.node_in_slot(link.slot()?)
    }

    pub(super) fn node(&self, node: NodeId) -> Result<&Node, SceneError> {
        self.nodes.get(node.0).ok_or(SceneError::StaleNode(node))
    }

    pub(super) fn node_mut(&mut self, node: NodeId) -> Result<&mut Node, SceneError> {
        self.nodes.get_mut(node.0).ok_or(SceneError::StaleNode(node))
    }

    pub(super) fn details(&self, node: NodeId) -> Option<&Details> {
        self.node(node).ok()?.details.as_deref()
    }

    pub(super) fn details_mut(&mut self, node: NodeId) -> Result<&mut Details, SceneError> {
        Ok(self.node_mut(node)?.details.get_or_insert_default())
    }

    pub(super) fn refresh_inherited(&mut self, node: NodeId) {
        self.walk(node.slot(), Self::inherit);
    }

    fn at(&self, slot: u32) -> &Node {
        self.nodes.get_by_slot(slot).expect("links lead to live nodes").1
    }

    fn at_mut(&mut self, slot: u32) -> (NodeId, &mut Node) {
        let (index, node) = self.nodes.get_by_slot_mut(slot).expect("links lead to live nodes");
        (NodeId(index), node)
    }

    fn link(&mut self, slot: u32, parent: u32) {
        let next = std::mem::replace(&mut self.at_mut(parent).1.first_child, Link(slot));
        if let Some(next) = next.slot() {
            self.at_mut(next).1.previous = Link(slot);
        }
        let node = self.at_mut(slot).1;
        (node.parent, node.next) = (Link(parent), next);
    }

    fn unlink(&mut self, slot: u32) {
        let node = self.at_mut(slot).1;
        let [parent, previous, next] =
            [&mut node.parent, &mut node.previous, &mut node.next].map(|link| std::mem::replace(link, Link::NONE));
        match (previous.slot(), parent.slot()) {
            (Some(previous), _) => self.at_mut(previous).1.next = next,
            (None, Some(parent)) => self.at_mut(parent).1.first_child = next,
            (None, None) => {}
        }
        if let Some(next) = next.slot() {
            self.at_mut(next).1.previous = previous;
        }
    }

    fn relink(&mut self, id: NodeId, parent: Option<NodeId>, detached: bool) {
        self.unlink(id.slot());
        if let Some(parent) = parent {
            self.link(id.slot(), parent.slot());
        }
        let node = &mut self.nodes[id.0];
        let was_detached = std::mem::replace(&mut node.detached, detached);
        if node.watched {
            self.notices.extend((!was_detached).then_some(Notice::Detached(id)));
            self.notices.extend((!detached).then_some(Notice::Attached(id)));
        }
        self.walk(id.slot(), Self::place);
        self.refresh_scoped(id);
    }

    /// The node after `slot` in a walk of `top`'s subtree. It needs no stack, so any depth is safe.
    fn after(&self, mut slot: u32, top: u32, descend: bool) -> Option<u32> {
        if let Some(child) = self.at(slot).first_child.slot().filter(|_| descend) {
            return Some(child);
        }
        while slot != top {
            let node = self.at(slot);
            if let Some(next) = node.next.slot() {
                return Some(next);
            }
            slot = node.parent.slot()?;
        }
        None
    }

    /// Visits `top`'s subtree, going below only those nodes for which `visit` is true.
    #[inline]
    pub(super) fn walk(&mut self, top: u32, mut visit: impl FnMut(&mut Self, u32) -> bool) {
        let mut next = Some(top);
        while let Some(slot) = next {
            let descend = visit(self, slot);
            next = self.after(slot, top, descend);
        }
    }

    /// Brings a node's world transform up to date with its parent's, and says whether it changed.
    #[inline]
    fn place(&mut self, slot: u32) -> bool {
        let node = self.at(slot);
        let world = node.parent.slot().map_or(node.local, |parent| self.at(parent).world * node.local);
        let node = self.at_mut(slot).1;
        let has_turned = std::mem::replace(&mut node.world.linear, world.linear) != world.linear;
        if has_turned && node.light.is_some() {
            self.changes.mark(Change::Turned, slot);
        }
        self.move_to(slot, world.translation, has_turned)
    }

    /// As `place`, where nothing has turned.
    #[inline]
    fn shift(&mut self, slot: u32) -> bool {
        let node = self.at(slot);
        let local = node.local.translation;
        self.move_to(slot, node.parent.slot().map_or(local, |parent| self.at(parent).world.point(local)), false)
    }

    #[inline]
    fn move_to(&mut self, slot: u32, translation: DVec3, has_turned: bool) -> bool {
        let (id, node) = self.at_mut(slot);
        if std::mem::replace(&mut node.world.translation, translation) == translation && !has_turned {
            return false;
        }
        let (watched, occupied) = (node.watched, node.object.is_some() || node.light.is_some());
        if node.leads_poses {
            self.mark_followers(id);
        }
        if watched {
            self.notices.push(Notice::Moved(id));
        }
        if occupied {
            self.changes.mark(Change::Moved, slot);
        }
        true
    }

    /// Brings a node's inherited state up to date with its parent's, and says whether it changed.
    pub(super) fn inherit(&mut self, slot: u32) -> bool {
        let (shown, exclusion, listed) = match self.at(slot).parent.slot().map(|parent| self.at(parent)) {
            Some(parent) => (parent.shown, parent.exclusion, parent.nearest_listed),
            None => (true, ExclusionMask::NONE, Link::NONE),
        };
        let listed = if self.scopes.is_listed(slot) { Link(slot) } else { listed };
        let node = self.at_mut(slot).1;
        let state = (shown && node.visible && !node.detached, exclusion | node.own_exclusion, listed);
        if state == (node.shown, node.exclusion, node.nearest_listed) {
            return false;
        }
        (node.shown, node.exclusion, node.nearest_listed) = state;
        self.mark_components(slot);
        true
    }

    pub(super) fn mark_components(&mut self, slot: u32) {
        if self.at(slot).object.is_some() {
            self.changes.mark(Change::Object, slot);
        }
        if self.at(slot).light.is_some() {
            self.changes.mark(Change::Light, slot);
        }
    }

    pub(super) fn mark_scoped_object(&mut self, slot: u32) {
        let node = self.at(slot);
        if node.object.is_some() && node.nearest_listed.slot().is_some() {
            self.changes.mark(Change::Object, slot);
        }
    }
}
