//! Chooses the animations that play, and reads the curve of each property that they drive.

use std::collections::BTreeMap;

use super::assets::Assets;
use super::buffers::Buffers;
use super::curves::{Curve, CurveReader};
use super::document::{Animation, ChannelTarget, Document, Whole};
use super::error::{Item, Result, within};
use super::names::choose;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NodeProperty {
    Translation,
    Rotation,
    Scale,
    Visible,
    Weights,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LightProperty {
    Color,
    Intensity,
    Range,
    InnerCone,
    OuterCone,
}

/// Something that an animation drives, with the index of an owner that exists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Property {
    Node(usize, NodeProperty),
    Light(usize, LightProperty),
    MeshWeights(usize),
}

pub(super) type Channels = BTreeMap<Property, Curve>;

/// Reads the animation with the `wanted` name or index, or else each that drives nothing that an earlier one plays.
pub(super) fn read<'a>(buffers: &'a Buffers<'a>, assets: &mut Assets, wanted: Option<&str>) -> Result<Channels> {
    let document = buffers.document;
    let names = document.animations.iter().map(|animation| animation.name.as_deref());
    let chosen = wanted.map(|wanted| choose("animation", names, wanted)).transpose()?;
    let (mut channels, mut reader) = (Channels::new(), CurveReader::new(buffers));
    for (index, animation) in document.animations.iter().enumerate() {
        if chosen.is_none_or(|chosen| chosen == index) {
            let item = Item("animation", index, animation.name.as_deref());
            within(item, || add(animation, assets, &mut reader, &mut channels))?;
        }
    }
    Ok(channels)
}

fn add(animation: &Animation, assets: &mut Assets, reader: &mut CurveReader, channels: &mut Channels) -> Result<()> {
    let mut driven = Vec::new();
    for (index, channel) in animation.channels.iter().enumerate() {
        let item = Item("channel", index, None);
        within(item, || {
            let sampler = channel.sampler.of(&animation.samplers, "sampler")?;
            match Property::of(&channel.target, assets.document)? {
                Some(property) => driven.push((item, property, sampler)),
                None => assets.warn("only nodes, morph weights and lights are animated; all else holds still"),
            }
            Ok(())
        })?;
    }
    if driven.iter().any(|(_, property, _)| channels.contains_key(property)) {
        return Ok(());
    }
    let mut period = 0f32;
    for (index, sampler) in animation.samplers.iter().enumerate() {
        let times = within(Item("sampler", index, None), || reader.times(sampler))?;
        period = period.max(times[times.len() - 1]);
    }
    for (item, property, sampler) in driven {
        channels.insert(property, within(item, || reader.curve(sampler, property.width(), period))?);
    }
    Ok(())
}

impl Property {
    fn of(target: &ChannelTarget, document: &Document) -> Result<Option<Self>> {
        let pointer = match (&target.extensions.pointer, target.node) {
            (Some(pointer), _) => &pointer.pointer,
            (None, Some(node)) => &format!("/nodes/{}/{}", node.0, target.path),
            (None, None) => return Ok(None),
        };
        let entry = |list: &str| {
            let (index, rest) = pointer.strip_prefix(list)?.split_once('/')?;
            Some((Whole(index.parse().ok()?), rest))
        };
        if let Some((node, path)) = entry("/nodes/") {
            node.of(&document.nodes, "node")?;
            return Ok(NodeProperty::named(path).map(|property| Self::Node(node.get(), property)));
        }
        if let Some((light, path)) = entry("/extensions/KHR_lights_punctual/lights/") {
            light.of(&document.extensions.punctual.lights, "light")?;
            return Ok(LightProperty::named(path).map(|property| Self::Light(light.get(), property)));
        }
        let Some((mesh, "weights")) = entry("/meshes/") else { return Ok(None) };
        mesh.of(&document.meshes, "mesh")?;
        Ok(Some(Self::MeshWeights(mesh.get())))
    }

    /// How many numbers a value has; `None` where the mesh decides.
    fn width(self) -> Option<usize> {
        match self {
            Self::Node(_, NodeProperty::Weights) | Self::MeshWeights(_) => None,
            Self::Node(_, NodeProperty::Rotation) => Some(4),
            Self::Node(_, NodeProperty::Translation | NodeProperty::Scale) | Self::Light(_, LightProperty::Color) => {
                Some(3)
            }
            Self::Node(_, NodeProperty::Visible) | Self::Light(..) => Some(1),
        }
    }
}

impl NodeProperty {
    fn named(path: &str) -> Option<Self> {
        Some(match path {
            "translation" => Self::Translation,
            "rotation" => Self::Rotation,
            "scale" => Self::Scale,
            "weights" => Self::Weights,
            "extensions/KHR_node_visibility/visible" => Self::Visible,
            _ => return None,
        })
    }
}

impl LightProperty {
    fn named(path: &str) -> Option<Self> {
        Some(match path {
            "color" => Self::Color,
            "intensity" => Self::Intensity,
            "range" => Self::Range,
            "spot/innerConeAngle" => Self::InnerCone,
            "spot/outerConeAngle" => Self::OuterCone,
            _ => return None,
        })
    }
}
