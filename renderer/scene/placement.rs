//! Where a light is in the world, and the space that it fills.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3};

use super::{Aabb, Light, LightKind, NodeId, Scene, SceneError, Transform};

/// A light's shape in the world. Its node's scale and shear move and turn it, but never change its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The node's origin, which is a rect's centre.
    pub position: DVec3,
    /// The unit direction that it shines in: [`Transform::forward`].
    pub direction: Vec3,
    /// Infinite for directional and ambient lights.
    pub range: f32,
    /// The light's kind.
    pub kind: LightKind,
    /// The unit direction of a rect's width; zero for other kinds.
    right: Vec3,
    /// The cosine and sine of the angle from `direction` within which it shines.
    pub(crate) spread: DVec2,
}

impl Placement {
    /// The shape of `light` on a node whose [`Scene::aim`] is `world`.
    pub fn new(light: &Light, world: &Transform) -> Self {
        let (right, spread) = match light.kind {
            LightKind::Spot(cone) => (Vec3::ZERO, DVec2::from_angle(half_angle(cone.outer))),
            LightKind::Rect { .. } => (world.right(), DVec2::Y),
            _ => (Vec3::ZERO, DVec2::NEG_X),
        };
        let range = if light.kind.is_local() { light.attenuation.range } else { f32::INFINITY };
        Self { position: world.translation, direction: world.forward(), range, kind: light.kind, right, spread }
    }

    /// From a rect's centre to the middle of its +X side and of its +Y side; zero for other kinds.
    ///
    /// The second is made from the first and the direction, so a mirrored node's may point along its -Y.
    pub fn half_axes(&self) -> [Vec3; 2] {
        let half = self.half_size();
        [self.right * half.x, self.right.cross(self.direction) * half.y]
    }

    /// `(position, 1)`, or for a directional light `(-direction, 0)`: `xyz - w * p` points from `p` to the light.
    /// An ambient light's is zero.
    pub fn homogeneous(&self) -> DVec4 {
        match self.kind {
            LightKind::Directional => (-self.direction).as_dvec3().extend(0.0),
            LightKind::Ambient => DVec4::ZERO,
            _ => self.position.extend(1.0),
        }
    }

    /// The box around all that the light can reach, its own place included. It is infinite where the range is.
    pub fn bounds(&self) -> Aabb {
        let reach = |along: f64| {
            let across = (1.0 - along * along).max(0.0).sqrt();
            let share = if along >= self.spread.x { 1.0 } else { self.spread.dot(DVec2::new(along, across)) };
            // The slack covers the rounding of `direction`, and keeps an infinite range from meeting a zero.
            if share > -1e-6 { (share + 2e-6).min(1.0) * f64::from(self.range) } else { 0.0 }
        };
        let direction = self.direction.as_dvec3().normalize();
        let [width, height] = self.half_axes().map(|axis| axis.as_dvec3().abs());
        let source = Aabb::around(self.position, (width + height) * (1.0 + 1e-6));
        Aabb { min: source.min - (-direction).map(reach), max: source.max + direction.map(reach) }
    }

    /// The distance that attenuation uses: to the light, or to a rect's nearest point. 0 unless the light is local.
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        match self.kind {
            LightKind::Point | LightKind::Spot(_) => point.distance(self.position),
            LightKind::Rect { .. } => {
                let half = self.half_size().as_dvec2().extend(0.0);
                (self.local(point).abs() - half).max(DVec3::ZERO).length()
            }
            LightKind::Directional | LightKind::Ambient => 0.0,
        }
    }

    /// The solid angle that a rect's shining side fills as seen from `point`, in steradians; 0 for other kinds.
    pub fn solid_angle(&self, point: DVec3) -> f64 {
        let (at, half) = (self.local(point), self.half_size().as_dvec2());
        if at.z <= 0.0 {
            return 0.0;
        }
        let up_to = |x: f64, y: f64| (x * y).atan2(at.z * DVec3::new(x, y, at.z).length());
        let (low, high) = (-half - at.truncate(), half - at.truncate());
        (up_to(high.x, high.y) - up_to(low.x, high.y) - up_to(high.x, low.y) + up_to(low.x, low.y)).max(0.0)
    }

    fn half_size(&self) -> Vec2 {
        if let LightKind::Rect { size } = self.kind { size / 2.0 } else { Vec2::ZERO }
    }

    /// `point` along a rect's width, height and direction.
    fn local(&self, point: DVec3) -> DVec3 {
        let (offset, right, direction) = (point - self.position, self.right.as_dvec3(), self.direction.as_dvec3());
        DVec3::new(offset.dot(right), offset.dot(right.cross(direction)), offset.dot(direction))
    }
}

/// Half a whole cone. 360° in f32 is a little more than 2π.
pub(super) fn half_angle(whole: f32) -> f64 {
    (f64::from(whole) / 2.0).min(std::f64::consts::PI)
}

impl Scene {
    /// Where a node's light is in the world.
    pub fn placement(&self, light: NodeId) -> Result<Placement, SceneError> {
        Ok(Placement::new(self.require_light(light)?, &self.aim(light)?))
    }
}
