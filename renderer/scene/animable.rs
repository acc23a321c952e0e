//! A light's values by name, so that any animation system can drive them.

use smallvec::SmallVec;

use super::error::require;
use super::{Attenuation, Light, LightKind, NodeId, Scene, SceneError};

/// One of a light's values that can be driven by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Animable {
    /// What the calls know it by.
    pub name: &'static str,
    /// How many numbers it has.
    pub components: usize,
}

const ANIMABLES: [Animable; 7] = [
    Animable { name: "diffuse", components: 3 },
    Animable { name: "specular", components: 3 },
    Animable { name: "power", components: 1 },
    Animable { name: "attenuation", components: 4 },
    Animable { name: "spot_inner", components: 1 },
    Animable { name: "spot_outer", components: 1 },
    Animable { name: "spot_falloff", components: 1 },
];

impl Light {
    /// The values that can be driven by name: `diffuse`, `specular`, `power` and `attenuation` (range, constant,
    /// linear, quadratic), and for a spot `spot_inner`, `spot_outer` (radians) and `spot_falloff`.
    pub fn animables(&self) -> &'static [Animable] {
        if matches!(self.kind, LightKind::Spot(_)) { &ANIMABLES } else { &ANIMABLES[..4] }
    }

    /// The numbers of one of [`animables`](Self::animables).
    pub fn animable(&self, name: &str) -> Result<SmallVec<[f32; 4]>, SceneError> {
        let mut copy = *self;
        Ok(copy.components(name)?.into_iter().map(|component| *component).collect())
    }

    fn components(&mut self, name: &str) -> Result<SmallVec<[&mut f32; 4]>, SceneError> {
        let Attenuation { range, constant, linear, quadratic, .. } = &mut self.attenuation;
        Ok(match (name, &mut self.kind) {
            ("diffuse", _) => self.diffuse.as_mut().iter_mut().collect(),
            ("specular", _) => self.specular.as_mut().iter_mut().collect(),
            ("power", _) => smallvec::smallvec![&mut self.power],
            ("attenuation", _) => [range, constant, linear, quadratic].into(),
            ("spot_inner", LightKind::Spot(cone)) => smallvec::smallvec![&mut cone.inner],
            ("spot_outer", LightKind::Spot(cone)) => smallvec::smallvec![&mut cone.outer],
            ("spot_falloff", LightKind::Spot(cone)) => smallvec::smallvec![&mut cone.falloff],
            _ => {
                return Err(SceneError::OutOfRange {
                    what: "an animable value's name",
                    expected: "diffuse, specular, power, attenuation or, on a spot, spot_inner, spot_outer or spot_falloff",
                });
            }
        })
    }
}

impl Scene {
    /// Sets some of a light's [`animables`](Light::animables) by name: all of them or, on an error, none.
    ///
    /// Only the result is checked, so a cone's two angles can pass each other's old values in one call.
    pub fn set_animables(&mut self, light: NodeId, values: &[(&str, &[f32])]) -> Result<(), SceneError> {
        self.animate(light, values, |_, value| value)
    }

    /// The same as [`set_animables`](Self::set_animables), but adds to the values, as blended tracks do.
    pub fn add_to_animables(&mut self, light: NodeId, deltas: &[(&str, &[f32])]) -> Result<(), SceneError> {
        self.animate(light, deltas, |old, delta| old + delta)
    }

    fn animate(
        &mut self,
        node: NodeId,
        values: &[(&str, &[f32])],
        combine: fn(f32, f32) -> f32,
    ) -> Result<(), SceneError> {
        let mut light = *self.require_light(node)?;
        for &(name, numbers) in values {
            let components = light.components(name)?;
            let expected = "3 numbers for a colour, 4 for attenuation, and otherwise 1";
            require(components.len() == numbers.len(), "an animable value", expected)?;
            for (component, &number) in components.into_iter().zip(numbers) {
                *component = combine(*component, number);
            }
        }
        self.set_light(node, light)
    }
}
