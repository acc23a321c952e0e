//! Nodes: the hierarchy, transforms one by one and in bulk, and perspectives.

use std::ffi::c_char;

use glam::{DVec3, Mat3, Mat4};

use super::pointers::*;
use super::status::{LucStatus, guard};
use super::values::{LucBool, LucNode, LucPoint, LucScene, LucTransform};
use crate::scene::{ExclusionMask, NodeId, Scene, SceneError, Transform};

/// Adds an empty node under `parent`, or as a root if that is none. A null `local` is the identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_add(
    scene: LucScene,
    parent: LucNode,
    local: *const LucTransform,
    node: *mut LucNode,
) -> LucStatus {
    guard(|| {
        let local = if local.is_null() { Transform::IDENTITY } else { read(local, "local")?.into() };
        Out::new(node, "node")?.put(scene.edit(|scene| scene.add_node(parent.optional(), local))?.into())
    })
}

/// Removes a node and everything under it.
#[unsafe(no_mangle)]
pub extern "C" fn luc_node_remove(scene: LucScene, node: LucNode) -> LucStatus {
    guard(|| scene.edit(|scene| scene.remove_node(node.id())))
}

/// Puts a node under `parent`, or makes it a root if that is none. It keeps its local transform. Costs its subtree.
#[unsafe(no_mangle)]
pub extern "C" fn luc_node_attach(scene: LucScene, node: LucNode, parent: LucNode) -> LucStatus {
    guard(|| scene.edit(|scene| scene.attach(node.id(), parent.optional())))
}

/// Takes a node off its parent. Its subtree is not shown until it is attached again.
#[unsafe(no_mangle)]
pub extern "C" fn luc_node_detach(scene: LucScene, node: LucNode) -> LucStatus {
    guard(|| scene.edit(|scene| scene.detach(node.id())))
}

/// Sets `count` transforms, relative to each node's parent: all of them or, on an error, none. Costs their subtrees.
///
/// A root's transform is its world transform, so a host with a hierarchy of its own adds only roots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_nodes_set_transforms(
    scene: LucScene,
    nodes: *const LucNode,
    transforms: *const LucTransform,
    count: usize,
) -> LucStatus {
    guard(|| {
        let moves = slice(nodes, count, "nodes")?.iter().zip(slice(transforms, count, "transforms")?);
        scene.edit(|scene| scene.set_transforms(moves.map(|(node, &local)| (node.id(), Transform::from(local)))))
    })
}

/// The same from 4x4 matrices that lie `stride` bytes apart, as in the host's own structs.
///
/// Each is 16 floats, with the translation in the 13th to the 15th. Every fourth float is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_nodes_set_matrices(
    scene: LucScene,
    nodes: *const LucNode,
    matrices: *const f32,
    stride: usize,
    count: usize,
) -> LucStatus {
    guard(|| {
        check_array(matrices, count, stride, "matrices")?;
        if stride < size_of::<Mat4>() {
            return Err(LucStatus::BadValue.because("the stride of matrices must be at least 64"));
        }
        let moves = slice(nodes, count, "nodes")?.iter().enumerate().map(|(i, node)| {
            let matrix = Mat4::from_cols_array(&matrices.byte_add(i * stride).cast::<[f32; 16]>().read_unaligned());
            (node.id(), Transform { translation: matrix.w_axis.truncate().as_dvec3(), linear: Mat3::from_mat4(matrix) })
        });
        scene.edit(|scene| scene.set_transforms(moves))
    })
}

/// The same for positions alone, which costs less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_nodes_set_translations(
    scene: LucScene,
    nodes: *const LucNode,
    translations: *const LucPoint,
    count: usize,
) -> LucStatus {
    guard(|| {
        let moves = slice(nodes, count, "nodes")?.iter().zip(slice(translations, count, "translations")?);
        scene.edit(|scene| scene.set_translations(moves.map(|(node, point)| (node.id(), DVec3::from(point.xyz)))))
    })
}

/// A node's transform relative to the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_get_world_transform(
    scene: LucScene,
    node: LucNode,
    world: *mut LucTransform,
) -> LucStatus {
    guard(|| scene.read(|scene| Out::new(world, "world")?.put(scene.world_transform(node.id())?.into())))
}

/// Shows or hides `count` nodes and their subtrees: all of them or, on an error, none. Default: visible.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_nodes_set_visible(
    scene: LucScene,
    nodes: *const LucNode,
    visible: LucBool,
    count: usize,
) -> LucStatus {
    guard(|| {
        let nodes = slice(nodes, count, "nodes")?;
        scene.edit(|scene| edit_each(scene, nodes, |scene, node| scene.set_visible(node, visible != 0)))
    })
}

/// Edits no node if one is stale.
pub(super) fn edit_each(
    scene: &mut Scene,
    nodes: &[LucNode],
    mut edit: impl FnMut(&mut Scene, NodeId) -> Result<(), SceneError>,
) -> Result<(), SceneError> {
    let mut nodes = nodes.iter().map(|node| node.id());
    match nodes.clone().find(|&node| !scene.contains(node)) {
        Some(stale) => Err(SceneError::StaleNode(stale)),
        None => nodes.try_for_each(|node| edit(scene, node)),
    }
}

/// Sets the perspectives that a node and its subtree are left out of. Default: none, which is an empty list.
///
/// `perspectives` has names with spaces between them, such as "direct.primary widget.shadow". A part that is left out
/// means all of them, and ".shadow" stops the casting of shadows in place of the drawing or shining.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_set_exclusion(
    scene: LucScene,
    node: LucNode,
    perspectives: *const c_char,
) -> LucStatus {
    guard(|| {
        let mut names = text(perspectives, "perspectives")?.split_whitespace();
        let mask = names.try_fold(ExclusionMask::NONE, |mask, name| name.parse().map(|bits| mask | bits))?;
        scene.edit(|scene| scene.set_exclusion(node.id(), mask))
    })
}

/// Stores a number for the host, such as its own entity. Default: 0.
#[unsafe(no_mangle)]
pub extern "C" fn luc_node_set_user_data(scene: LucScene, node: LucNode, user_data: u64) -> LucStatus {
    guard(|| scene.edit(|scene| scene.set_user_data(node.id(), user_data)))
}

/// What `luc_node_set_user_data` stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_get_user_data(scene: LucScene, node: LucNode, user_data: *mut u64) -> LucStatus {
    guard(|| scene.read(|scene| Out::new(user_data, "user_data")?.put(scene.user_data(node.id())?)))
}
