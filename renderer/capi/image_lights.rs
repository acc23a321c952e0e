//! Light from images and measurements: environments, cookies and profiles.

use glam::Quat;

use super::assets::prepare;
use super::pointers::*;
use super::status::{LucStatus, guard};
use super::values::{LucBool, LucNode, LucPrepared, LucScene};
use crate::scene::{Cookie, Environment, EnvironmentMap, LightPattern, LightProfile};

/// Prepares an equirectangular image, of 3 floats of radiance a texel, on any thread. Costs n in texels.
///
/// The top row comes first, and is the scene's `up`. The middle column is its right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_environment_prepare(
    width: u32,
    height: u32,
    radiance: *const f32,
    prepared: *mut LucPrepared,
) -> LucStatus {
    prepare(prepared, || {
        EnvironmentMap::check_size([width, height])?;
        Ok(EnvironmentMap::new([width, height], vectors(radiance, width as usize * height as usize, "radiance")?)?)
    })
}

/// Light from all around, which can also be the sky.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucEnvironment {
    /// The struct's size in bytes.
    pub size: usize,
    /// From `luc_environment_prepare`. Default: none, no environment.
    pub map: LucPrepared,
    /// Multiplies the image, to give nits. Default: 1.
    pub intensity: f32,
    /// A quaternion, X, Y, Z and W, that turns the image in the world. Default: the identity.
    pub rotation: [f32; 4],
    /// Whether it is seen where nothing is drawn. Default: true.
    pub sky: LucBool,
    /// It lights an object only if their masks share a bit. Default: all bits.
    pub light_mask: u32,
    /// Ignored.
    pub padding: u32,
}

impl Default for LucEnvironment {
    fn default() -> Self {
        let rotation = Quat::IDENTITY.into();
        Self { size: size_of::<Self>(), intensity: 1.0, rotation, sky: 1, light_mask: u32::MAX, ..zeroed() }
    }
}

/// What shapes a light beside its cone. Either makes the view use its dearest resolve shader.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucLightPattern {
    /// The struct's size in bytes.
    pub size: usize,
    /// From `luc_cookie_prepare`. Default: none.
    pub cookie: LucPrepared,
    /// From `luc_profile_prepare`. Default: none.
    pub profile: LucPrepared,
    /// The width and height of one repeat of a directional light's cookie, in world units. Default: 1 by 1.
    pub cookie_size: [f32; 2],
}

impl Default for LucLightPattern {
    fn default() -> Self {
        Self { size: size_of::<Self>(), cookie_size: [1.0; 2], ..zeroed() }
    }
}

versioned!(LucEnvironment, LucLightPattern);

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_environment_init(environment: *mut LucEnvironment, size: usize) -> LucStatus {
    guard(|| init(environment, size, Default::default()))
}

/// Lights the scene with an environment, or takes it away. A new map is filtered on the device once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_scene_set_environment(scene: LucScene, environment: *const LucEnvironment) -> LucStatus {
    guard(|| {
        let it = read_versioned(environment, "environment")?;
        let environment = it.map.optional::<EnvironmentMap>()?.map(|map| Environment {
            intensity: it.intensity,
            rotation: Quat::from_array(it.rotation),
            sky: it.sky != 0,
            light_mask: it.light_mask,
            ..Environment::new(map)
        });
        scene.edit(|scene| scene.set_environment(environment))
    })
}

/// Prepares an image for lights to project, of 4 sRGB bytes a texel, top row first. A side has at most 4,096 texels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_cookie_prepare(
    width: u32,
    height: u32,
    rgba: *const u8,
    prepared: *mut LucPrepared,
) -> LucStatus {
    prepare(prepared, || {
        Cookie::check_size([width, height])?;
        Ok(Cookie::new([width, height], slice(rgba, 4 * width as usize * height as usize, "rgba")?.to_vec())?)
    })
}

/// Prepares a lamp's measured shape, as an IES file has it: rising angles in degrees, and for each horizontal angle in
/// turn the candela at each vertical one. It scales a light by 1 in its brightest direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_profile_prepare(
    vertical: *const f32,
    vertical_count: usize,
    horizontal: *const f32,
    horizontal_count: usize,
    candela: *const f32,
    prepared: *mut LucPrepared,
) -> LucStatus {
    prepare(prepared, || {
        Ok(LightProfile::new(
            slice(vertical, vertical_count, "vertical")?,
            slice(horizontal, horizontal_count, "horizontal")?,
            slice(candela, vertical_count.saturating_mul(horizontal_count), "candela")?,
        )?)
    })
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_light_pattern_init(pattern: *mut LucLightPattern, size: usize) -> LucStatus {
    guard(|| init(pattern, size, Default::default()))
}

/// Gives a light a cookie, a profile, both or neither.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_light_set_pattern(
    scene: LucScene,
    light: LucNode,
    pattern: *const LucLightPattern,
) -> LucStatus {
    guard(|| {
        let it = read_versioned(pattern, "pattern")?;
        let (cookie, profile, cookie_size) = (it.cookie.optional()?, it.profile.optional()?, it.cookie_size.into());
        scene.edit(|scene| scene.set_light_pattern(light.id(), LightPattern { cookie, cookie_size, profile }))
    })
}
