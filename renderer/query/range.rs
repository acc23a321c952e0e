//! Whether a sphere or a box is in a light's range.

use glam::{DVec2, DVec3};

use crate::scene::{Aabb, LightKind, Placement};

/// Covers the rounding of a light's axes to f32, as a share of the lengths involved.
const SLACK: f64 = 1e-6;
/// How often a box that may touch a cone's edge is halved before the answer is yes.
const HALVINGS: u32 = 9;

impl Placement {
    /// Whether the light can reach any point of the sphere. Never a false no.
    ///
    /// It is exact but where a near clip meets the cone, and along the rim of a rect's plane.
    #[inline]
    pub fn touches_sphere(&self, center: DVec3, radius: f64) -> bool {
        let offset = center - self.position;
        let range = f64::from(self.range);
        match self.kind {
            LightKind::Directional | LightKind::Ambient => true,
            LightKind::Point => offset.length() <= range + radius,
            LightKind::Spot(_) | LightKind::Rect { .. } => {
                let (length, along) = (offset.length(), offset.dot(self.direction.as_dvec3()));
                let radius = radius + SLACK * length;
                let in_range = self.distance(center) <= range + radius;
                in_range && along + radius >= self.nearest_along() && self.touches_cone(offset, radius)
            }
        }
    }

    /// Whether the light can reach any point of the box. Never a false no, for any cone angle.
    ///
    /// It is exact for a point light. Otherwise a box that misses by less than an eighth of its diagonal may get a yes.
    pub fn touches_box(&self, bounds: &Aabb) -> bool {
        match self.kind {
            _ if bounds.is_empty() => false,
            LightKind::Directional | LightKind::Ambient => true,
            LightKind::Point => bounds.distance_squared(self.position).sqrt() <= self.range.into(),
            LightKind::Spot(_) | LightKind::Rect { .. } if bounds.min == bounds.max => {
                self.touches_sphere(bounds.min, 0.0)
            }
            LightKind::Spot(_) | LightKind::Rect { .. } => {
                let shared = bounds.intersection(self.bounds());
                !shared.is_empty() && (!shared.radius().is_finite() || self.touches_halves(shared, HALVINGS))
            }
        }
    }

    fn touches_halves(&self, bounds: Aabb, halvings: u32) -> bool {
        let center = bounds.center();
        // Far from the origin, the centre itself is rounded.
        if !self.touches_sphere(center, bounds.radius() + 4.0 * f64::EPSILON * center.abs().max_element()) {
            return false;
        }
        let (mut low, mut high, axis) = (bounds, bounds, bounds.extent().max_position());
        (low.max[axis], high.min[axis]) = (center[axis], center[axis]);
        halvings == 0
            || self.touches_sphere(center, 0.0)
            || self.touches_halves(low, halvings - 1)
            || self.touches_halves(high, halvings - 1)
    }

    /// Where along its direction the light starts.
    fn nearest_along(&self) -> f64 {
        match self.kind {
            LightKind::Spot(cone) if cone.near_clip > 0.0 => cone.near_clip.into(),
            LightKind::Rect { .. } => 0.0,
            _ => f64::NEG_INFINITY,
        }
    }

    /// In the plane through the axis and the centre, the centre is inside the cone or nearest to its one edge.
    fn touches_cone(&self, offset: DVec3, radius: f64) -> bool {
        let LightKind::Spot(_) = self.kind else { return true };
        let direction = self.direction.as_dvec3();
        let center = DVec2::new(offset.dot(direction), offset.cross(direction).length());
        let on_edge = self.spread * center.dot(self.spread).clamp(0.0, self.range.into());
        self.spread.perp_dot(center) < 0.0 || center.distance_squared(on_edge) <= radius * radius
    }
}
