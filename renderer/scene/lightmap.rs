//! Baked light on the terrain.

use std::sync::Arc;

use glam::{DVec2, Vec3};
use half::f16;

use super::error::require;
use super::{ExclusionMask, LightKind, NodeId, Scene, SceneError, Texture};

/// The diffuse light of one directional light and of the ambient lights, on white terrain seen from above.
#[derive(Clone)]
pub struct Lightmap {
    pub(crate) size: [u32; 2],
    /// Divided by `scale`, so that sunlight in lux fits.
    pub(crate) texels: Vec<[f16; 4]>,
    pub(crate) scale: f32,
}

impl Lightmap {
    /// Takes radiance row by row, with +X to the right and +Z down. It is kept at 8 bytes a texel.
    pub fn new(size: [u32; 2], radiance: &[Vec3]) -> Result<Self, SceneError> {
        Self::check_size(size)?;
        require(
            radiance.len() == size[0] as usize * size[1] as usize,
            "a lightmap's data",
            "one value for each texel",
        )?;
        require(radiance.iter().all(|value| value.is_finite()), "a lightmap's texel", "a finite number")?;
        let scale = radiance.iter().fold(1e-20, |most: f32, value| most.max(value.max_element())) / 1024.0;
        let texels =
            radiance.iter().map(|value| (value.max(Vec3::ZERO) / scale).extend(1.0).to_array().map(f16::from_f32));
        Ok(Self { size, texels: texels.collect(), scale })
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The radiance of each texel as it is kept, in the order of [`new`](Self::new).
    pub fn radiance(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.texels.iter().map(|texel| Vec3::from_slice(&texel.map(f16::to_f32)) * self.scale)
    }

    /// Refuses a size that is larger than a device's images can be.
    pub fn check_size(size: [u32; 2]) -> Result<(), SceneError> {
        let fits = size.iter().all(|side| (1..=Texture::MAX_SIDE).contains(side));
        require(fits, "each side of a lightmap that is applied", "from 1 to 16384")
    }
}

/// A lightmap on every object of the terrain queue.
///
/// There it replaces the diffuse light of `light` and the ambient lights, and only objects that are not static cast
/// that light's shadows.
#[derive(Clone)]
pub struct AppliedLightmap {
    /// The baked light.
    pub map: Arc<Lightmap>,
    /// The directional light that was baked.
    pub light: NodeId,
    /// The world X and Z of the map's top left corner.
    pub min: DVec2,
    /// The world X and Z of its bottom right corner.
    pub max: DVec2,
}

impl Scene {
    /// Applies a lightmap to the terrain, or takes it off.
    pub fn set_lightmap(&mut self, lightmap: Option<AppliedLightmap>) -> Result<(), SceneError> {
        if let Some(AppliedLightmap { light, min, max, .. }) = lightmap {
            self.require_default_conventions("a scene with a lightmap")?;
            let is_sun = self.require_light(light)?.kind == LightKind::Directional;
            require(is_sun, "a lightmap's light", "directional")?;
            require((max - min).is_finite() && min.cmplt(max).all(), "a lightmap's area", "finite and not empty")?;
        }
        self.lightmap = lightmap;
        Ok(())
    }

    /// The lightmap on the terrain, if there is one.
    pub fn lightmap(&self) -> Option<&AppliedLightmap> {
        self.lightmap.as_ref()
    }

    /// The directional lights that shine in bakes. The first is a lightmap's default. Costs a walk over all nodes.
    pub fn bakeable_lights(&self) -> impl Iterator<Item = NodeId> {
        self.directional_lights().filter(|&node| self.shines_in_bakes(node))
    }

    pub(crate) fn directional_lights(&self) -> impl Iterator<Item = NodeId> {
        self.lights().filter(|(_, light)| light.kind == LightKind::Directional).map(|(node, _)| node)
    }

    pub(crate) fn shines_in_bakes(&self, light: NodeId) -> bool {
        self.is_shown(light)
            && self.inherited_exclusion(light).is_ok_and(|mask| !mask.intersects(ExclusionMask::ILLUMINANCE_SPACE))
    }
}
