//! Light that comes from all around, from infinitely far away.

use std::sync::Arc;

use glam::{Quat, Vec3};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::error::{require, require_non_negative};
use super::patch_tree::{self, Patch};
use super::{Scene, SceneError, Texture, panorama};

/// The radiance in every direction, as an equirectangular image. Making one needs no scene, so any thread can.
///
/// The top row is +Y. The middle column is +X, and +Z lies a quarter of the width to its right. It takes 11 bytes a
/// texel and up to 3 MB more, and on the device 11 bytes a texel and up to 8 MB more.
pub struct EnvironmentMap {
    size: [u32; 2],
    /// Mipmaps, divided by `scale` so that the brightest texel fits.
    pub(crate) levels: Vec<Vec<[f16; 4]>>,
    pub(crate) scale: f32,
    /// Divided by `scale` too.
    pub(crate) patches: Vec<Patch>,
    /// Of the patches' leaves. It also says how narrow a lobe is prefiltered.
    pub(crate) depth: u32,
}

impl EnvironmentMap {
    /// Takes radiance from 0 to 1e12, top row first. Negative values count as 0.
    ///
    /// Texels keep three digits down to a billionth of the brightest one.
    pub fn new(size: [u32; 2], mut radiance: Vec<Vec3>) -> Result<Self, SceneError> {
        puffin::profile_function!();
        Self::check_size(size)?;
        let mut sides = size.map(|side| side as usize);
        require(radiance.len() == sides[0] * sides[1], "an environment's data", "one value for each texel")?;
        let in_range = radiance.iter().all(|value| value.cmple(Vec3::splat(1e12)).all());
        require(in_range, "an environment's texel", "a number up to 1e12")?;
        let brightest = radiance.iter().fold(1e-20, |most: f32, value| most.max(value.max_element()));
        // A power of two, so that the texels of `radiance` give this same map again.
        let scale = (brightest / f16::MAX.to_f32()).log2().ceil().exp2();
        radiance.iter_mut().for_each(|value| *value = value.max(Vec3::ZERO) / scale);

        let depth = (size[0] / 4).clamp(32, 256).ilog2();
        let patches = patch_tree::build(sides, &radiance, depth);
        let mut levels = vec![halves(&radiance)];
        while sides != [1, 1] {
            radiance = panorama::halved(sides, &radiance);
            sides = sides.map(|side| (side / 2).max(1));
            levels.push(halves(&radiance));
        }
        Ok(Self { size, levels, scale, patches, depth })
    }

    /// Calls `radiance` with the unit direction of each texel's centre.
    pub fn from_fn(size: [u32; 2], radiance: impl Fn(Vec3) -> Vec3) -> Result<Self, SceneError> {
        Self::check_size(size)?;
        let angle = |index: u32, count: u32| std::f32::consts::PI * (index as f32 + 0.5) / count as f32;
        let headings = Vec::from_iter((0..size[0]).map(|x| (2.0 * angle(x, size[0])).sin_cos()));
        let directions = (0..size[1]).map(|y| angle(y, size[1]).sin_cos()).flat_map(|(radius, height)| {
            headings.iter().map(move |(sine, cosine)| Vec3::new(-radius * cosine, height, -radius * sine))
        });
        Self::new(size, directions.map(radiance).collect())
    }

    /// Refuses a size that is larger than a device's images can be.
    pub fn check_size(size: [u32; 2]) -> Result<(), SceneError> {
        let fits = (1..=Texture::MAX_SIDE).contains(&size[0]) && (1..=Texture::MAX_SIDE / 2).contains(&size[1]);
        require(fits, "an environment's size", "from 1x1 to 16384x8192")
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The radiance of a texel as it is kept, if there is one in that column and row.
    pub fn radiance(&self, [x, y]: [u32; 2]) -> Option<Vec3> {
        let row = self.levels[0].chunks(self.size[0] as usize).nth(y as usize)?;
        Some(Vec3::from_slice(&row.get(x as usize)?.map(f16::to_f32)) * self.scale)
    }
}

fn halves(texels: &[Vec3]) -> Vec<[f16; 4]> {
    let mut halves = vec![[f16::ZERO; 4]; texels.len()];
    for (half, texel) in halves.iter_mut().zip(texels) {
        half.convert_from_f32_slice(&texel.min(Vec3::splat(f16::MAX.to_f32())).extend(1.0).to_array());
    }
    halves
}

/// How an [`EnvironmentMap`] lights a scene. It casts no shadows.
///
/// A renderer prefilters a map in the first frame that has it. The other fields cost nothing to change.
#[derive(Clone)]
pub struct Environment {
    /// The image.
    pub map: Arc<EnvironmentMap>,
    /// Multiplies the image, to give nits. Default: 1.
    pub intensity: f32,
    /// Turns the image in the world. Unturned, its +Y and -Z are the up and forward of the scene's conventions.
    /// Default: none.
    pub rotation: Quat,
    /// Whether it is seen where nothing is drawn, in mirrors too. Default: true.
    pub sky: bool,
    /// It lights an object only if their masks share a bit. Default: all bits.
    pub light_mask: u32,
}

impl Environment {
    /// That map, with default values.
    pub fn new(map: impl Into<Arc<EnvironmentMap>>) -> Self {
        Self { map: map.into(), intensity: 1.0, rotation: Quat::IDENTITY, sky: true, light_mask: u32::MAX }
    }
}

impl Scene {
    /// Lights the scene with an environment, or takes it away.
    pub fn set_environment(&mut self, environment: Option<Environment>) -> Result<(), SceneError> {
        if let Some(Environment { intensity, rotation, .. }) = environment {
            require_non_negative(&[intensity], "an environment's intensity")?;
            require((rotation.length() - 1.0).abs() < 1e-2, "an environment's rotation", "a unit quaternion")?;
        }
        self.environment = environment;
        Ok(())
    }

    /// The environment, if there is one.
    pub fn environment(&self) -> Option<&Environment> {
        self.environment.as_ref()
    }
}
