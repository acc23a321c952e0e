//! Meshes that joints and morph targets deform on the device.

use super::assets::{LucMeshData, prepare};
use super::pointers::*;
use super::status::{LucStatus, guard};
use super::values::{LucNode, LucPrepared, LucScene, LucTransform};
use crate::scene::{Influences, Mesh, MorphTarget, RigData, Transform};

/// Four joints that pull on a vertex.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucInfluences {
    /// Places in the list of `luc_node_set_joint_transforms`.
    pub joints: [u16; 4],
    /// From 0 up. A vertex's weights are scaled to sum to 1.
    pub weights: [f32; 4],
}

/// What a morph target adds to each vertex at a weight of 1. Each array is null, or has 3 floats a vertex.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucMorphTarget {
    /// In the node's space.
    pub positions: *const f32,
    /// Added to unit normals.
    pub normals: *const f32,
    /// Added to unit tangents.
    pub tangents: *const f32,
}

/// How a mesh can be deformed. All but `size` is zero by default. All is copied.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucRig {
    /// The struct's size in bytes.
    pub size: usize,
    /// Up to eight joints a vertex. Each array is null, or has one entry a vertex.
    pub influences: [*const LucInfluences; 2],
    /// The morph targets.
    pub targets: *const LucMorphTarget,
    /// How many there are, at most 4,096.
    pub target_count: usize,
}

impl Default for LucRig {
    fn default() -> Self {
        Self { size: size_of::<Self>(), ..zeroed() }
    }
}

versioned!(LucRig);

/// As `luc_mesh_prepare`, for a mesh that takes the pose of each node that shows it. It keeps 64 bytes more a vertex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_mesh_prepare_rigged(
    data: *const LucMeshData,
    rig: *const LucRig,
    prepared: *mut LucPrepared,
) -> LucStatus {
    prepare(prepared, || {
        let (data, it) = (read_versioned(data, "data")?.data()?, read_versioned(rig, "rig")?);
        let count = |is_null| if is_null { 0 } else { data.positions.len() };
        let mut rig = RigData::default();
        for (list, given) in rig.influences.iter_mut().zip(it.influences) {
            let given = slice(given, count(given.is_null()), "influences")?.iter();
            list.extend(given.map(|it| Influences { joints: it.joints, weights: it.weights.into() }));
        }
        for target in slice(it.targets, it.target_count, "targets")? {
            let [positions, normals, tangents] = [target.positions, target.normals, target.tangents]
                .map(|it| vectors::<3, _>(it, count(it.is_null()), "a target"));
            rig.targets.push(MorphTarget { positions: positions?, normals: normals?, tangents: tangents? });
        }
        Ok(Mesh::rigged(data, &rig)?)
    })
}

/// Sets where each of up to 65,536 joints takes a node's rigged meshes from rest, in the node's space.
///
/// A posed node takes 52 bytes a vertex on the device, which deforms them in each frame where the pose changed. A
/// count of 0 takes the joints away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_set_joint_transforms(
    scene: LucScene,
    node: LucNode,
    joints: *const LucTransform,
    count: usize,
) -> LucStatus {
    guard(|| {
        let joints: Vec<Transform> = slice(joints, count, "joints")?.iter().map(|&joint| joint.into()).collect();
        scene.edit(|scene| scene.set_joint_transforms(node.id(), &joints))
    })
}

/// Sets how much of each morph target a node's rigged meshes take, at the same cost. Missing weights are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_set_morph_weights(
    scene: LucScene,
    node: LucNode,
    weights: *const f32,
    count: usize,
) -> LucStatus {
    guard(|| {
        slice(weights, count, "weights")
            .and_then(|weights| scene.edit(|scene| scene.set_morph_weights(node.id(), weights)))
    })
}
