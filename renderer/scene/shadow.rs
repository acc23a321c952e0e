//! How a light's shadow maps are placed and drawn.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::error::{require, require_non_negative};
use super::{Aabb, Camera, SceneError};

/// How one light's shadows are drawn. Set a field back to `None` to have it derived again.
#[derive(Clone, Debug)]
pub struct ShadowSettings {
    /// Shadows are at full strength up to this distance from the camera, and fade over a tenth more.
    /// Default: the scene's.
    pub far_distance: Option<f32>,
    /// What is nearer to a local light than this casts no shadow. Default: a thousandth of its range, at most 0.05.
    ///
    /// For a directional light, the distance before the camera, along the light, where casters start. Default: none.
    pub near_clip: Option<f32>,
    /// What is farther from a local light than this casts no shadow; nothing does if it is below the near clip.
    /// Default: its range.
    ///
    /// For a directional light, the distance past the camera, along the light, where casters end. Default: none.
    pub far_clip: Option<f32>,
    /// How far a surface moves toward the light before the test, in shadow texels. Default: 0.5.
    pub depth_bias: f32,
    /// How far a surface moves along its normal before the test, in shadow texels. Default: 0.25.
    pub normal_bias: f32,
    /// Multiplies the resolution that a local light asks of the atlas. Default: 1.
    pub priority: f32,
    /// The side of a cascade, or the most for a local light's face, in texels: a power of two from 16 to 8192.
    /// Default: 2048 for a cascade and 512 for a face.
    pub resolution: Option<u32>,
    /// Where a directional light's cascades go, unless it has a `camera`.
    pub cascades: CascadeFit,
    /// Places the light's shadow maps in its own way. Default: none.
    pub camera: Option<Arc<dyn ShadowCamera>>,
}

impl Default for ShadowSettings {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl ShadowSettings {
    pub(super) const DEFAULT: Self = Self {
        far_distance: None,
        near_clip: None,
        far_clip: None,
        depth_bias: 0.5,
        normal_bias: 0.25,
        priority: 1.0,
        resolution: None,
        cascades: CascadeFit { count: None, splits: Vec::new() },
        camera: None,
    };

    /// The most cascades of one light.
    pub const MAX_CASCADES: usize = 8;

    pub(super) fn check(&self) -> Result<(), SceneError> {
        require(self.far_distance.is_none_or(|far| far > 0.0), "shadow_far_distance", "more than 0")?;
        require_non_negative(self.near_clip.as_slice(), "shadow_near_clip")?;
        require(self.far_clip.is_none_or(|far| far > 0.0), "shadow_far_clip", "more than 0")?;
        require_non_negative(&[self.depth_bias, self.normal_bias], "a shadow bias")?;
        require(self.priority > 0.0 && self.priority.is_finite(), "a shadow's priority", "more than 0")?;
        let is_side = |side: u32| side.is_power_of_two() && (16..=8192).contains(&side);
        require(self.resolution.is_none_or(is_side), "a shadow's resolution", "a power of two from 16 to 8192")?;
        let CascadeFit { count, splits } = &self.cascades;
        let most = Self::MAX_CASCADES;
        require(count.is_none_or(|count| (1..=most).contains(&count)), "the number of cascades", "from 1 to 8")?;
        require_non_negative(splits, "a cascade split")?;
        require(
            splits.len() < most && splits.is_sorted_by(|a, b| a < b),
            "cascade splits",
            "at most 7 rising distances",
        )?;
        let agree = splits.is_empty() || count.is_none_or(|count| count == splits.len() + 1);
        require(agree, "the number of cascade splits", "one less than the number of cascades")
    }
}

/// A sphere whose surfaces one shadow map serves. The map is the square around it, as the light sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowVolume {
    /// The middle, in the world.
    pub center: DVec3,
    /// The radius. While it stays the same, the map's texels hold still and are reused.
    pub radius: f64,
}

/// What a [`ShadowCamera`] is told, once for each view and frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShadowFitInput {
    /// The view's camera.
    pub camera: Camera,
    /// The picture's width over its height.
    pub aspect: f64,
    /// Where the light is.
    pub light_position: DVec3,
    /// The unit direction that the light shines in.
    pub light_direction: Vec3,
    /// No shadow is needed farther from the camera than this. It may be infinite.
    pub far_distance: f64,
    /// Holds every object.
    pub scene_bounds: Aabb,
}

/// Places a light's shadow maps.
///
/// A directional light gets a cascade for each of the first eight volumes; a surface uses the first that holds it.
/// A local light gets one map, aimed at the first volume, if it lies outside it. Other surfaces are unshadowed.
pub trait ShadowCamera: std::fmt::Debug + Send + Sync {
    /// Appends the volumes to cover, finest first.
    fn fit(&self, input: &ShadowFitInput, volumes: &mut Vec<ShadowVolume>);
}

/// The default shadow camera of directional lights: spheres around ever longer slices of the view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CascadeFit {
    /// How many cascades, from 1 to 8. Default: 4, and more where shadows reach over 2,560 times the near plane.
    pub count: Option<usize>,
    /// The distances from the camera at which each cascade but the last ends. Default: a constant ratio apart.
    pub splits: Vec<f32>,
}
