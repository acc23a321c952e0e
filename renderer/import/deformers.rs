//! Finds the nodes whose meshes are skinned or morphed, and replaces those meshes when their pose changes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, Mat4};
use rayon::prelude::*;

use super::accessors::Accessor;
use super::assets::{Assets, Deformation};
use super::buffers::Buffers;
use super::channels::{Channels, NodeProperty, Property};
use super::curves::Curve;
use super::document::Whole;
use super::error::{Item, Result, ensure, within};
use super::shapes::{Pose, Shape};
use crate::scene::{Mesh, MeshId, NodeId, Part, Scene, SceneError};

type Posed<T> = std::result::Result<T, SceneError>;

#[derive(Default)]
pub(super) struct Deformers {
    deformers: Vec<Deformer>,
    shapes: Vec<Shape>,
}

/// Meshes that take one pose.
struct Deformer {
    /// The index in the file of the first node that shows them.
    source: usize,
    /// Each with the index of its shape.
    meshes: Vec<(MeshId, usize)>,
    weights: Vec<f32>,
    curve: Option<Curve>,
    skin: Option<Skin>,
    shown: Option<Pose>,
}

struct Skin {
    /// The node that shows the meshes. Its transform is taken out again, since glTF has only the joints count.
    node: NodeId,
    /// Each with its inverse bind matrix.
    joints: Vec<(NodeId, DAffine3)>,
}

impl Deformers {
    pub fn is_empty(&self) -> bool {
        self.deformers.is_empty()
    }

    /// Takes the decoded shapes, and puts their meshes in the scene, at rest.
    pub fn start(&mut self, shapes: Vec<Shape>, buffers: &Buffers, scene: &mut Scene) -> Result<()> {
        let last_joints: Vec<_> = shapes.iter().map(Shape::last_joint).collect();
        self.shapes = shapes;
        for deformer in &mut self.deformers {
            within(buffers.document.node_item(deformer.source), || {
                let count = deformer.skin.as_ref().map_or(0, |skin| skin.joints.len());
                if let Some(last) = deformer.meshes.iter().filter_map(|&(_, shape)| last_joints[shape]).max() {
                    ensure!(usize::from(last) < count, "its mesh uses joint {last}, past the {count} of its skin");
                }
                let meshes = deformer.changed_meshes(&self.shapes, scene)?;
                Ok(meshes.into_iter().try_for_each(|(id, mesh)| scene.replace_mesh(id, mesh))?)
            })?;
        }
        Ok(())
    }

    /// Brings the meshes up to date with the weights of `frame`, and with the joints as they stand.
    pub fn pose(&mut self, scene: &mut Scene, frame: i64) -> Posed<()> {
        if self.is_empty() {
            return Ok(());
        }
        puffin::profile_function!();
        let changed = self.deformers.par_iter_mut().map(|deformer| {
            deformer.curve.iter().for_each(|curve| curve.all_at(frame, &mut deformer.weights));
            deformer.changed_meshes(&self.shapes, scene)
        });
        // One that fails holds up no other, since each counts its new pose as shown.
        let mut outcome = Ok(());
        for meshes in changed.collect::<Vec<_>>() {
            let replace = |meshes: Vec<_>| meshes.into_iter().try_for_each(|(id, mesh)| scene.replace_mesh(id, mesh));
            outcome = outcome.and(meshes.and_then(replace));
        }
        outcome
    }
}

impl Deformer {
    fn changed_meshes(&mut self, shapes: &[Shape], scene: &Scene) -> Posed<Vec<(MeshId, Mesh)>> {
        let joints = self.skin.as_ref().map_or(Ok(Vec::new()), |skin| skin.matrices(scene))?;
        let pose = Pose { weights: self.weights.clone(), joints };
        if self.shown.as_ref() == Some(&pose) {
            return Ok(Vec::new());
        }
        let meshes = self.meshes.par_iter().map(|&(id, shape)| Ok((id, shapes[shape].posed(&pose)?)));
        meshes.collect::<Posed<_>>().inspect(|_| self.shown = Some(pose))
    }
}

impl Skin {
    fn matrices(&self, scene: &Scene) -> Posed<Vec<glam::Affine3A>> {
        let world = |node| scene.world_transform(node).map(DAffine3::from);
        let node = world(self.node)?;
        // A node that is scaled to nothing has no inverse, and shows nothing.
        let node_from_world = if node.matrix3.determinant().is_normal() { node.inverse() } else { DAffine3::ZERO };
        self.joints.iter().map(|&(joint, bind)| Ok((node_from_world * world(joint)? * bind).as_affine3a())).collect()
    }
}

/// Gives nodes their parts, and notes those that deform.
pub(super) struct Planner<'a> {
    buffers: &'a Buffers<'a>,
    /// Whether each of the file's skins has joints, and all of them in the scene.
    usable_skins: Vec<bool>,
    /// For each of the file's meshes, its number of morph targets and whether its own weights use any.
    morphs: Vec<(usize, bool)>,
    deformers: Vec<(Deformer, Option<Whole>)>,
    /// The parts of nodes that have no skin or curve of their own, by their mesh and the bits of any weights they set.
    shared: HashMap<(Whole, Vec<u32>), Arc<[Part]>>,
}

impl<'a> Planner<'a> {
    /// `members` are the nodes of the scene, in rising order.
    pub fn new(buffers: &'a Buffers<'a>, members: &[Whole]) -> Result<Self> {
        let document = buffers.document;
        let usable = document.skins.iter().enumerate().map(|(index, skin)| {
            within(Item("skin", index, None), || {
                skin.joints.iter().try_for_each(|joint| joint.of(&document.nodes, "node").map(drop))
            })?;
            let is_member = |joint: &Whole| members.binary_search_by_key(&joint.0, |node| node.0).is_ok();
            Ok(!skin.joints.is_empty() && skin.joints.iter().all(is_member))
        });
        let morphs = document.meshes.iter().map(|mesh| {
            let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
            (count, uses_any(&mesh.weights, count))
        });
        Ok(Self {
            buffers,
            morphs: morphs.collect(),
            usable_skins: usable.collect::<Result<_>>()?,
            deformers: Vec::new(),
            shared: HashMap::new(),
        })
    }

    /// The parts of a node whose mesh exists.
    pub fn parts(
        &mut self,
        (source, mesh_index): (usize, Whole),
        channels: &Channels,
        assets: &mut Assets<'a>,
        scene: &mut Scene,
    ) -> Result<Arc<[Part]>> {
        let document = self.buffers.document;
        let (node, mesh, item) =
            (&document.nodes[source], &document.meshes[mesh_index.get()], document.node_item(source));
        let is_usable = within(item, || node.skin.map(|skin| skin.of(&self.usable_skins, "skin")).transpose())?;
        if is_usable == Some(&false) {
            assets.warn("skins with no joints, or with joints outside the scene, are ignored");
        }
        let skin = node.skin.filter(|_| is_usable == Some(&true));
        let (count, mesh_morphs) = self.morphs[mesh_index.get()];
        let own_curve = channels.get(&Property::Node(source, NodeProperty::Weights));
        let mesh_curve = channels.get(&Property::MeshWeights(mesh_index.get())).filter(|_| node.weights.is_empty());
        let curve = own_curve.or(mesh_curve).filter(|_| count > 0);
        let (given, morphs) = if node.weights.is_empty() {
            (&*mesh.weights, mesh_morphs)
        } else {
            (&*node.weights, uses_any(&node.weights, count))
        };
        if skin.is_none() && curve.is_none() && !morphs {
            return assets.parts(scene, mesh_index);
        }

        let bits = node.weights.iter().map(|weight| weight.to_bits()).collect();
        let key = (skin.is_none() && own_curve.is_none()).then_some((mesh_index, bits));
        if let Some(parts) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return Ok(parts.clone());
        }
        within(item, || {
            let width = curve.map_or(count, |curve| curve.width);
            ensure!(width == count, "its animation has {width} weights for {count} morph targets");
            self.buffers.files.reserve(2 * (count * size_of::<f32>()) as u64)
        })?;
        let mut deformation = Deformation { is_skinned: skin.is_some(), meshes: Vec::new() };
        let parts = assets.deformed_parts(scene, mesh_index, Some(&mut deformation))?;
        self.shared.extend(key.map(|key| (key, parts.clone())));
        let weights = given.iter().copied().chain(std::iter::repeat(0.0)).take(count).collect();
        let Deformation { meshes, .. } = deformation;
        self.deformers
            .push((Deformer { source, meshes, weights, curve: curve.cloned(), skin: None, shown: None }, skin));
        Ok(parts)
    }

    /// `ids` has the handle of each of the file's nodes that is in the scene.
    pub fn finish(self, ids: &[Option<NodeId>]) -> Result<Deformers> {
        let deformers = self.deformers.into_iter().map(|(deformer, skin)| {
            let skin = skin.zip(ids[deformer.source]).map(|(skin, node)| {
                within(Item("skin", skin.get(), None), || Ok(Skin { node, joints: joints(self.buffers, skin, ids)? }))
            });
            Ok(Deformer { skin: skin.transpose()?, ..deformer })
        });
        Ok(Deformers { deformers: deformers.collect::<Result<_>>()?, shapes: Vec::new() })
    }
}

fn uses_any(weights: &[f32], targets: usize) -> bool {
    weights.iter().take(targets).any(|&weight| weight != 0.0)
}

fn joints(buffers: &Buffers, skin: Whole, ids: &[Option<NodeId>]) -> Result<Vec<(NodeId, DAffine3)>> {
    let skin = &buffers.document.skins[skin.get()];
    let count = skin.joints.len();
    buffers.files.reserve(2 * (count * size_of::<(NodeId, DAffine3)>()) as u64)?;
    let mut binds = vec![Mat4::IDENTITY.to_cols_array(); count];
    if let Some(index) = skin.inverse_bind_matrices {
        let accessor = Accessor::open(buffers, index, 16..=16)?;
        ensure!(accessor.count >= count, "{} has {} matrices for {count} joints", accessor.item, accessor.count);
        binds = accessor.vectors(&Vec::from_iter(0..count as u32))?;
    }
    let binds = binds.iter().map(|bind| DAffine3::from_mat4(Mat4::from_cols_array(bind).as_dmat4()));
    Ok(skin.joints.iter().filter_map(|joint| ids[joint.get()]).zip(binds).collect())
}
