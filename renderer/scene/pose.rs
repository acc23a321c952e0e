//! The skins and morph weights of nodes, which pose the rigged meshes that they show.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DAffine3;

use super::error::{require, require_bounded};
use super::{Aabb, Change, Mesh, MeshId, NodeId, Scene, SceneError, Transform};

/// Vertices name their joints in 16 bits.
const MAX_JOINTS: usize = 1 << 16;

/// Nodes that serve as joints. Any number of nodes can share one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// At most 65,536, each with its inverse bind transform: from the mesh at rest to the joint's space.
    pub joints: Vec<(NodeId, Transform)>,
    /// The node whose transform is taken out of the joints'. Default: the skinned node, so that only the joints place
    /// the mesh, as in glTF. With another, several nodes repeat one pose in places of their own.
    pub space: Option<NodeId>,
}

#[derive(Default)]
enum Joints {
    #[default]
    None,
    Nodes(Arc<Skin>),
    Given(Vec<Transform>),
}

#[derive(Default)]
struct Poser {
    joints: Joints,
    weights: Vec<f32>,
}

#[derive(Default)]
pub(super) struct Posers {
    by_node: BTreeMap<NodeId, Poser>,
    /// Pairs of a node and the slot of one whose pose depends on where it is.
    followers: BTreeSet<(NodeId, u32)>,
}

/// All that the vertices of a node's rigged meshes depend on.
#[derive(Default, PartialEq)]
pub(crate) struct Pose {
    /// From the mesh at rest to the node's space.
    pub joints: Vec<Transform>,
    pub weights: Vec<f32>,
}

impl Pose {
    pub fn joint(&self, joint: u32) -> &Transform {
        self.joints.get(joint as usize).unwrap_or(&Transform::IDENTITY)
    }

    pub fn weight(&self, target: u32) -> f64 {
        self.weights.get(target as usize).map_or(0.0, |&weight| weight.into())
    }
}

impl Scene {
    /// Makes the node's [rigged](Mesh::rigged) meshes follow other nodes, or no joints. The default is none.
    ///
    /// A joint that the skin lacks, or that is removed, leaves its vertices at rest. Each posed node takes 52 bytes a
    /// vertex on the device, which deforms them in each frame where the pose changed. The CPU's cost follows the joints.
    pub fn set_skin(&mut self, node: NodeId, skin: Option<Arc<Skin>>) -> Result<(), SceneError> {
        self.node(node)?;
        let Some(skin) = skin else {
            self.set_joints(node, Joints::None);
            return Ok(());
        };
        check_joints(skin.joints.iter().map(|(_, bind)| bind))?;
        skin.leaders(node).try_for_each(|leader| self.node(leader).map(drop))?;
        self.set_joints(node, Joints::Nodes(skin));
        Ok(())
    }

    /// In place of a skin, for a host that has its own skeletons: where each joint takes the mesh at rest, in the node's
    /// space. At most 65,536. An empty list takes the node's joints or skin away.
    pub fn set_joint_transforms(&mut self, node: NodeId, joints: &[Transform]) -> Result<(), SceneError> {
        self.node(node)?;
        check_joints(joints.iter())?;
        if joints.is_empty() {
            self.set_joints(node, Joints::None);
        } else if let Some(Poser { joints: Joints::Given(old), .. }) = self.posers.by_node.get_mut(&node) {
            joints.clone_into(old);
            self.changes.mark(Change::Pose, node.slot());
        } else {
            self.set_joints(node, Joints::Given(joints.to_vec()));
        }
        Ok(())
    }

    /// Sets how much of each morph target the node's [rigged](Mesh::rigged) meshes take. Missing weights are 0, which is
    /// the default. It costs as a [skin](Self::set_skin) does, until it is given an empty list.
    pub fn set_morph_weights(&mut self, node: NodeId, weights: &[f32]) -> Result<(), SceneError> {
        self.node(node)?;
        require_bounded(weights, "a morph weight")?;
        if self.morph_weights(node) != weights {
            self.edit_poser(node, |poser| weights.clone_into(&mut poser.weights));
        }
        Ok(())
    }

    /// What [`set_skin`](Self::set_skin) set.
    pub fn skin(&self, node: NodeId) -> Option<&Arc<Skin>> {
        if let Joints::Nodes(skin) = &self.posers.by_node.get(&node)?.joints { Some(skin) } else { None }
    }

    /// What [`set_joint_transforms`](Self::set_joint_transforms) set.
    pub fn joint_transforms(&self, node: NodeId) -> Option<&[Transform]> {
        if let Joints::Given(joints) = &self.posers.by_node.get(&node)?.joints { Some(joints) } else { None }
    }

    /// What [`set_morph_weights`](Self::set_morph_weights) set.
    pub fn morph_weights(&self, node: NodeId) -> &[f32] {
        self.posers.by_node.get(&node).map_or(&[], |poser| &poser.weights)
    }

    /// Whether the node has joints or morph weights.
    pub fn is_posed(&self, node: NodeId) -> bool {
        self.posers.by_node.contains_key(&node)
    }

    /// A mesh as the node shows it, unless it was removed. If that deforms it, this is a new one, at `n` in vertices.
    pub fn posed_mesh(&self, node: NodeId, mesh: MeshId) -> Option<Arc<Mesh>> {
        let mesh = self.mesh(mesh)?;
        Some(self.pose(node).and_then(|pose| mesh.posed(&pose)).map_or_else(|| mesh.clone(), Arc::new))
    }

    pub(crate) fn has_poses(&self) -> bool {
        !self.posers.by_node.is_empty()
    }

    pub(crate) fn pose(&self, node: NodeId) -> Option<Pose> {
        let mut pose = Pose::default();
        self.read_pose(node, &mut pose).then_some(pose)
    }

    /// False, with `pose` left alone, if the node has none.
    pub(crate) fn read_pose(&self, node: NodeId, pose: &mut Pose) -> bool {
        let Some(Poser { joints, weights }) = self.posers.by_node.get(&node) else { return false };
        pose.weights.clone_from(weights);
        pose.joints.clear();
        match joints {
            Joints::None => {}
            Joints::Given(joints) => pose.joints.extend(joints),
            Joints::Nodes(skin) => {
                let world = |node| self.world_transform(node).ok().map(DAffine3::from);
                let space = skin.space.and_then(world).or(world(node)).unwrap_or_default();
                // A node that is scaled to nothing has no inverse, and shows nothing.
                let from_world = if space.matrix3.determinant().is_normal() { space.inverse() } else { DAffine3::ZERO };
                pose.joints.extend(skin.joints.iter().map(|&(joint, bind)| {
                    let moved = world(joint).map(|joint| Transform::from(from_world * joint * DAffine3::from(bind)));
                    moved.filter(|moved| moved.translation.is_finite() && moved.linear.is_finite()).unwrap_or_default()
                }));
            }
        }
        true
    }

    /// [`local_bounds`](Self::local_bounds), given the node's pose.
    pub(crate) fn bounds_in_pose(&self, node: NodeId, pose: Option<&Pose>) -> Aabb {
        let meshes =
            self.object(node).into_iter().flat_map(|object| &object.parts).filter_map(|part| self.mesh(part.mesh));
        let bounds =
            meshes.map(|mesh| mesh.rig.as_ref().zip(pose).map_or(mesh.bounds(), |(rig, pose)| rig.whole.bounds(pose)));
        bounds.fold(Aabb::EMPTY, Aabb::union)
    }

    /// Call it when a node that leads poses moves, or is about to go.
    pub(super) fn mark_followers(&mut self, leader: NodeId) {
        for &(_, follower) in self.posers.followers.range((leader, 0)..=(leader, u32::MAX)) {
            self.changes.mark(Change::Pose, follower);
        }
    }

    /// Call it before a node is removed.
    pub(super) fn forget_poses_of(&mut self, node: NodeId) {
        self.mark_followers(node);
        if self.is_posed(node) {
            self.set_joints(node, Joints::None);
            self.posers.by_node.remove(&node);
        }
    }

    fn set_joints(&mut self, node: NodeId, joints: Joints) {
        if let Some(old) = self.skin(node).cloned() {
            old.leaders(node).for_each(|leader| _ = self.posers.followers.remove(&(leader, node.slot())));
        }
        if let Joints::Nodes(skin) = &joints {
            for leader in skin.leaders(node) {
                self.nodes[leader.0].leads_poses = true;
                self.posers.followers.insert((leader, node.slot()));
            }
        }
        self.edit_poser(node, |poser| poser.joints = joints);
    }

    fn edit_poser(&mut self, node: NodeId, edit: impl FnOnce(&mut Poser)) {
        let was_posed = self.is_posed(node);
        let poser = self.posers.by_node.entry(node).or_default();
        edit(poser);
        if matches!(poser.joints, Joints::None) && poser.weights.is_empty() {
            self.posers.by_node.remove(&node);
        }
        self.changes.mark(Change::Pose, node.slot());
        if was_posed != self.is_posed(node) {
            self.changes.mark(Change::Object, node.slot());
        }
    }
}

impl Skin {
    /// The nodes whose moves change the pose of `node`.
    fn leaders(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.joints.iter().map(|&(joint, _)| joint).chain([self.space.unwrap_or(node)])
    }
}

fn check_joints<'a>(mut transforms: impl ExactSizeIterator<Item = &'a Transform>) -> Result<(), SceneError> {
    require(transforms.len() <= MAX_JOINTS, "a skin's number of joints", "at most 65,536")?;
    transforms.try_for_each(Transform::check)
}
