//! Gives a file's nodes their skins and morph weights.

use std::sync::Arc;

use glam::{DAffine3, Mat4};

use super::accessors::Accessor;
use super::assets::Assets;
use super::buffers::Buffers;
use super::channels::{Channels, NodeProperty, Property};
use super::curves::Curve;
use super::document;
use super::error::{Item, Result, ensure, within};
use super::meshes::VERTEX_BYTES;
use crate::scene::{NodeId, Scene, Skin};

/// What the scene and a renderer keep for each joint or weight of each posed node, for the memory limit.
const POSE_BYTES: u64 = 200;

/// A node of the file whose mesh deforms.
pub(super) struct PosedNode {
    source: usize,
    /// It, or its instances.
    pub objects: Vec<NodeId>,
    /// What drives its morph weights.
    pub curve: Option<Curve>,
}

/// `ids` has the handle of each of the file's nodes that is in the scene.
pub(super) fn apply(
    buffers: &Buffers,
    assets: &mut Assets,
    channels: &Channels,
    ids: &[Option<NodeId>],
    scene: &mut Scene,
) -> Result<Vec<PosedNode>> {
    let document = buffers.document;
    let skins = document.skins.iter().enumerate();
    let skins = skins.map(|(index, skin)| within(Item("skin", index, None), || read_skin(buffers, skin, ids)));
    let skins = skins.collect::<Result<Vec<_>>>()?;
    let target_count = |mesh: &document::Mesh| mesh.primitives.iter().map(|it| it.targets.len()).max().unwrap_or(0);
    let target_counts: Vec<usize> = document.meshes.iter().map(target_count).collect();
    let mut own_nodes = Vec::from_iter(ids.iter().flatten().copied());
    own_nodes.sort_unstable();

    // All is counted before anything is set, since setting a skin costs its joints.
    let mut counted = Vec::new();
    for (source, (node, id)) in document.nodes.iter().zip(ids).enumerate() {
        let Some((mesh, id)) = node.mesh.map(|mesh| mesh.get()).zip(*id) else { continue };
        let count = target_counts[mesh];
        let mesh_curve = channels.get(&Property::MeshWeights(mesh)).filter(|_| node.weights.is_empty());
        let curve = channels.get(&Property::Node(source, NodeProperty::Weights)).or(mesh_curve).filter(|_| count > 0);
        let given: &[f32] = if node.weights.is_empty() { &document.meshes[mesh].weights } else { &node.weights };
        let weights = &given[..count.min(given.len())];
        let weights = if weights.iter().all(|&weight| weight == 0.0) { &[] } else { weights };
        within(document.node_item(source), || {
            let skin = node.skin.map(|skin| skin.of(&skins, "skin")).transpose()?;
            if skin.is_some_and(Option::is_none) {
                assets.warn("skins with no joints, or with joints outside the scene, are ignored");
            }
            let skin = skin.and_then(Option::as_ref);
            if skin.is_none() && curve.is_none() && weights.is_empty() {
                return Ok(());
            }
            let width = curve.map_or(count, |curve| curve.width);
            ensure!(width == count, "its animation has {width} weights for {count} morph targets");
            let (mut objects, space) = (vec![id], node.extensions.instancing.is_some().then_some(id));
            if space.is_some() {
                objects = scene.children(id).filter(|child| own_nodes.binary_search(child).is_err()).collect();
            }
            let parts = count + skin.map_or(0, |skin| skin.joints.len());
            buffers.files.reserve((objects.len().max(1) as u64).saturating_mul(parts as u64 * POSE_BYTES))?;
            counted.push((PosedNode { source, objects, curve: curve.cloned() }, skin, space, weights));
            Ok(())
        })?;
    }
    for &(PosedNode { source, ref objects, .. }, skin, space, weights) in &counted {
        let mut skin = skin.cloned();
        if space.is_some() {
            skin.iter_mut().for_each(|skin| Arc::make_mut(skin).space = space);
        }
        within(document.node_item(source), || {
            for &object in objects {
                scene.set_skin(object, skin.clone())?;
                scene.set_morph_weights(object, weights)?;
            }
            Ok(())
        })?;
    }
    Ok(counted.into_iter().map(|(posed, ..)| posed).collect())
}

/// What can be known only once the meshes are decoded.
pub(super) fn check(buffers: &Buffers, posed: &[PosedNode], scene: &Scene) -> Result<()> {
    for PosedNode { source, objects, .. } in posed {
        let Some((&node, object)) = objects.first().and_then(|node| Some((node, scene.object(*node)?))) else {
            continue;
        };
        let joints = scene.skin(node).map_or(usize::MAX, |skin| skin.joints.len());
        within(buffers.document.node_item(*source), || {
            for mesh in object.parts.iter().filter_map(|part| scene.mesh(part.mesh)).filter(|mesh| mesh.rig.is_some()) {
                let used = mesh.joint_count();
                ensure!(used <= joints, "its mesh uses joint {}, past the {joints} of its skin", used - 1);
                let vertices = objects.len() as u64 * mesh.positions().len() as u64;
                buffers.files.reserve(vertices.saturating_mul(VERTEX_BYTES))?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// None if it has no joints, or one that is not in the scene.
fn read_skin(buffers: &Buffers, skin: &document::Skin, ids: &[Option<NodeId>]) -> Result<Option<Arc<Skin>>> {
    let joints = skin.joints.iter().map(|joint| joint.of(ids, "node").copied()).collect::<Result<Vec<_>>>()?;
    let Some(joints) = joints.into_iter().collect::<Option<Vec<_>>>().filter(|joints| !joints.is_empty()) else {
        return Ok(None);
    };
    let count = joints.len();
    buffers.files.reserve(count as u64 * POSE_BYTES)?;
    let mut binds = vec![Mat4::IDENTITY.to_cols_array(); count];
    if let Some(index) = skin.inverse_bind_matrices {
        let accessor = Accessor::open(buffers, index, 16..=16)?;
        ensure!(accessor.count >= count, "{} has {} matrices for {count} joints", accessor.item, accessor.count);
        binds = accessor.vectors(&Vec::from_iter(0..count as u32))?;
    }
    let binds = binds.iter().map(|bind| DAffine3::from_mat4(Mat4::from_cols_array(bind).as_dmat4()).into());
    Ok(Some(Arc::new(Skin { joints: joints.into_iter().zip(binds).collect(), space: None })))
}
