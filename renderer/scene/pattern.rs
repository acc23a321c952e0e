//! Cookies and profiles: what makes a light brighter in some directions than in others.

use std::sync::{Arc, LazyLock};

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3};

use super::error::require;
use super::placement::half_angle;
use super::{Change, LightKind, LightProfile, NodeId, Scene, SceneError, Transform, panorama};

/// An image that a light shines through. Any number of lights can share one. It takes 4 bytes a texel, on the device too.
#[derive(Clone, PartialEq)]
pub struct Cookie {
    size: [u32; 2],
    texels: Vec<u8>,
}

impl Cookie {
    /// The longest side.
    pub const MAX_SIDE: u32 = 4096;

    /// Takes RGBA bytes, top row first. The colours are sRGB, and alpha multiplies them.
    pub fn new(size: [u32; 2], rgba: Vec<u8>) -> Result<Self, SceneError> {
        Self::check_size(size)?;
        require(rgba.len() == 4 * size[0] as usize * size[1] as usize, "a cookie's data", "4 bytes for each texel")?;
        Ok(Self { size, texels: rgba })
    }

    /// Refuses a size that is too large.
    pub fn check_size(size: [u32; 2]) -> Result<(), SceneError> {
        require(size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)), "a cookie's side", "from 1 to 4096")
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The bytes that it was made from.
    pub fn rgba(&self) -> &[u8] {
        &self.texels
    }

    /// The linear colour of a texel.
    pub(crate) fn color(&self, index: usize) -> Vec3 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| super::decode_srgb(byte as f32 / 255.0)));
        let [red, green, blue, alpha] = self.texels.as_chunks().0[index];
        Vec3::from([red, green, blue].map(|byte| LINEAR[usize::from(byte)])) * (f32::from(alpha) / 255.0)
    }

    fn at(&self, uv: DVec2, repeats: [bool; 2]) -> DVec3 {
        let place = uv * DVec2::from(self.size.map(f64::from)) - 0.5;
        bilinear(self.size, repeats, place, |index| self.color(index).as_dvec3())
    }
}

/// What multiplies a light's colours, by the direction in which it shines. An ambient light ignores it.
///
/// A local light with a cookie or a profile costs a pixel several times what a plain glTF light does.
#[derive(Clone, PartialEq)]
pub struct LightPattern {
    /// Seen from the light, it is upright with the node's +X to the right. Default: none.
    ///
    /// A spot of under 180° projects it as a slide whose sides touch its outer cone. Other local lights wrap it
    /// around themselves as an equirectangular image with -Z in the middle. A directional light repeats it.
    pub cookie: Option<Arc<Cookie>>,
    /// The width and height of one repeat of a directional light's cookie, which is centred on its node. In world
    /// units. Default: 1 by 1.
    pub cookie_size: Vec2,
    /// For point, spot and rect lights. A spot's cone and a rect's own falling off still apply. Default: none.
    pub profile: Option<Arc<LightProfile>>,
}

impl Default for LightPattern {
    fn default() -> Self {
        Self { cookie: None, cookie_size: Vec2::ONE, profile: None }
    }
}

impl LightPattern {
    /// Just a cookie.
    pub fn cookie(cookie: impl Into<Arc<Cookie>>) -> Self {
        Self { cookie: Some(cookie.into()), ..Self::default() }
    }

    /// Just a profile.
    pub fn profile(profile: impl Into<Arc<LightProfile>>) -> Self {
        Self { profile: Some(profile.into()), ..Self::default() }
    }

    /// The factor at `point`, for a light of that kind on a node whose [`Scene::aim`] is `world`.
    pub fn at(&self, kind: LightKind, world: &Transform, point: DVec3) -> Vec3 {
        let local = DVec3::from(axes(world).map(|axis| axis.dot(point - world.translation)));
        let slide = |cosine: f64| 0.5 * cosine / ((1.0 - cosine * cosine).sqrt() * local.z).max(1e-30);
        let color = self.cookie.as_ref().map_or(DVec3::ONE, |cookie| match kind {
            LightKind::Ambient => DVec3::ONE,
            LightKind::Directional => {
                cookie.at(self.cookie_planes(world, point).map(|plane| plane.w).into(), [true; 2])
            }
            LightKind::Spot(cone) if half_angle(cone.outer).cos() > 0.0 => {
                cookie.at(0.5 + DVec2::new(local.x, -local.y) * slide(half_angle(cone.outer).cos()), [false; 2])
            }
            _ => cookie.at(panorama::uv_of(local), [true, false]),
        });
        let profile = self.profile.as_ref().filter(|_| kind.is_local());
        let share = profile.map(|profile| profile.at(local.truncate().length().atan2(local.z), local.y.atan2(local.x)));
        (color * share.unwrap_or(1.0)).as_vec3()
    }

    /// The planes whose values are the coordinates in a directional light's cookie, for places measured from `origin`.
    pub(crate) fn cookie_planes(&self, world: &Transform, origin: DVec3) -> [DVec4; 2] {
        let ([right, up, _], size) = (axes(world), self.cookie_size.as_dvec2());
        [right / size.x, -up / size.y]
            .map(|normal| normal.extend((0.5 + normal.dot(origin - world.translation)).rem_euclid(1.0)))
    }
}

/// A light's right, up and ahead. A mirrored node mirrors its pattern.
fn axes(world: &Transform) -> [DVec3; 3] {
    let (right, forward) = (world.right(), world.forward());
    let up = right.cross(forward) * if world.is_mirrored() { -1.0 } else { 1.0 };
    [right, up, forward].map(|axis| axis.as_dvec3())
}

/// Blends the four values around `place`, which is whole at a value. Each axis repeats, or else ends at its edge.
pub(super) fn bilinear(size: [u32; 2], repeats: [bool; 2], place: DVec2, value: impl Fn(usize) -> DVec3) -> DVec3 {
    let (corner, share) = (place.floor(), place - place.floor());
    let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
        let count = f64::from(size[axis]);
        [corner[axis], corner[axis] + 1.0]
            .map(|at| (if repeats[axis] { at.rem_euclid(count) } else { at }).clamp(0.0, count - 1.0) as usize)
    });
    let row = |y: usize| value(y * size[0] as usize + left).lerp(value(y * size[0] as usize + right), share.x);
    row(top).lerp(row(bottom), share.y)
}

impl Scene {
    /// Gives a light a cookie, a profile or both. The default pattern takes them away.
    pub fn set_light_pattern(&mut self, light: NodeId, pattern: LightPattern) -> Result<(), SceneError> {
        let has_size = pattern.cookie_size.to_array().iter().all(|side| (1e-6..=1e12).contains(side));
        require(has_size, "a cookie's size", "from 1e-6 to 1e12")?;
        self.require_light(light)?;
        self.details_mut(light)?.pattern = (pattern.cookie.is_some() || pattern.profile.is_some()).then_some(pattern);
        self.changes.mark(Change::Light, light.slot());
        Ok(())
    }

    /// The light's cookie and profile, if it has either.
    pub fn light_pattern(&self, light: NodeId) -> Option<&LightPattern> {
        self.details(light)?.pattern.as_ref()
    }
}
