//! Plays a file's animations on the nodes and lights of its scene.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::{DAffine3, Quat, Vec3};
use smallvec::SmallVec;

use super::channels::{Channels, LightProperty, NodeProperty, Property};
use super::curves::Curve;
use super::deformers::PosedNode;
use super::document::{self, Document};
use crate::scene::{Light, LightKind, NodeId, Scene, SceneError, Transform};

/// The animations that play in a file. [`SceneFile::pose`](super::SceneFile::pose) applies them.
#[derive(Default)]
pub struct Animation {
    nodes: Vec<AnimatedNode>,
    lights: Vec<AnimatedLight>,
    /// Each with the nodes whose morph weights it drives.
    weights: Vec<(Curve, Vec<NodeId>)>,
}

struct AnimatedNode {
    node: NodeId,
    /// What a scene's transform cannot give back, for when a curve drives only the other.
    rest: (Quat, Vec3),
    curves: Vec<(NodeProperty, Curve)>,
}

#[derive(Default)]
struct AnimatedLight {
    /// Each with its inner cone at rest, which a narrow outer cone limits only for as long as it is narrow.
    nodes: Vec<(NodeId, f32)>,
    curves: Vec<(LightProperty, Curve)>,
}

impl Animation {
    /// Whether nothing is animated.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.lights.is_empty() && self.weights.is_empty()
    }

    /// `ids` has an entry for each of the file's nodes, which is empty unless the node is in the scene.
    pub(super) fn new(
        document: &Document,
        channels: Channels,
        ids: &[Option<NodeId>],
        scene: &Scene,
        posed: &[PosedNode],
    ) -> Self {
        let (mut nodes, mut lights) = (Vec::<AnimatedNode>::new(), BTreeMap::<_, AnimatedLight>::new());
        for (property, curve) in channels {
            match property {
                Property::Node(_, NodeProperty::Weights) | Property::MeshWeights(_) => {}
                Property::Node(index, property) => {
                    let Some(node) = ids[index] else { continue };
                    let rest = rest_pose(&document.nodes[index]);
                    let earlier = nodes.pop_if(|last| last.node == node);
                    let mut animated = earlier.unwrap_or(AnimatedNode { node, rest, curves: Vec::new() });
                    animated.curves.push((property, curve));
                    nodes.push(animated);
                }
                Property::Light(index, property) => lights.entry(index).or_default().curves.push((property, curve)),
            }
        }
        for (source, id) in document.nodes.iter().zip(ids) {
            let animated = source.extensions.punctual.as_ref().and_then(|used| lights.get_mut(&used.light.get()));
            if let Some((animated, id)) = animated.zip(*id) {
                let kind = scene.light(id).map(|light| light.kind);
                animated.nodes.push((id, if let Some(LightKind::Spot(spot)) = kind { spot.inner } else { 0.0 }));
            }
        }
        let weights = posed.iter().filter_map(|posed| Some((posed.curve.clone()?, posed.objects.clone()))).collect();
        Self { nodes, lights: lights.into_values().collect(), weights }
    }

    pub(super) fn play(&self, scene: &mut Scene, frame: i64) -> Result<(), SceneError> {
        self.nodes.iter().try_for_each(|node| node.pose(scene, frame))?;
        let mut weights = SmallVec::<[f32; 64]>::new();
        for (curve, nodes) in &self.weights {
            weights.resize(curve.width, 0.0);
            curve.all_at(frame, &mut weights);
            nodes.iter().try_for_each(|&node| scene.set_morph_weights(node, &weights))?;
        }
        self.lights.iter().try_for_each(|light| light.pose(scene, frame))
    }
}

fn rest_pose(node: &document::Node) -> (Quat, Vec3) {
    if node.matrix.is_none() {
        return node.rotation_and_scale();
    }
    let (scale, rotation, _) = DAffine3::from(node.transform()).to_scale_rotation_translation();
    (if rotation.is_finite() { rotation.as_quat().normalize() } else { Quat::IDENTITY }, scale.as_vec3())
}

impl AnimatedNode {
    fn pose(&self, scene: &mut Scene, frame: i64) -> Result<(), SceneError> {
        let (mut local, mut rotation, mut scale) = (scene.transform(self.node)?, None, None);
        for (property, curve) in &self.curves {
            match property {
                NodeProperty::Translation => local.translation = Vec3::from(curve.at(frame)).as_dvec3(),
                NodeProperty::Rotation => rotation = Some(curve.rotation_at(frame)),
                NodeProperty::Scale => scale = Some(Vec3::from(curve.at(frame))),
                NodeProperty::Visible => scene.set_visible(self.node, curve.at(frame) != [0.0])?,
                NodeProperty::Weights => {}
            }
        }
        if rotation.is_some() || scale.is_some() {
            local =
                Transform::from_trs(local.translation, rotation.unwrap_or(self.rest.0), scale.unwrap_or(self.rest.1));
        }
        scene.set_transform(self.node, local)
    }
}

impl AnimatedLight {
    fn pose(&self, scene: &mut Scene, frame: i64) -> Result<(), SceneError> {
        for &(node, inner) in &self.nodes {
            let old = *scene.light(node).ok_or(SceneError::NoLight(node))?;
            let light = self.posed(old, inner, frame);
            if light != old {
                scene.set_light(node, light)?;
            }
        }
        Ok(())
    }

    /// Splines overshoot, so what a light would refuse is clamped.
    fn posed(&self, mut light: Light, mut inner: f32, frame: i64) -> Light {
        let mut outer = None;
        for (property, curve) in &self.curves {
            let amount = || curve.at::<1>(frame)[0].max(0.0);
            match property {
                LightProperty::Color => {
                    light.diffuse = Vec3::from(curve.at(frame)).max(Vec3::ZERO);
                    light.specular = light.diffuse;
                }
                LightProperty::Intensity => light.power = amount(),
                LightProperty::Range => light.attenuation.range = amount(),
                LightProperty::InnerCone => inner = 2.0 * amount(),
                LightProperty::OuterCone => outer = Some(2.0 * amount().min(PI)),
            }
        }
        if let LightKind::Spot(spot) = &mut light.kind {
            spot.outer = outer.unwrap_or(spot.outer);
            spot.inner = inner.min(spot.outer);
        }
        light
    }
}
