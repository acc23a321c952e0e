//! The light model's formulas, in float64.

use std::f64::consts::PI;

use lucerna::glam::{DAffine3, DVec2, DVec3};
use lucerna::scene::{Light, LightKind, Shading, Spot};

use super::surface::Surface;

/// A light, placed in the world.
pub struct Source {
    pub light: Light,
    pub position: DVec3,
    pub direction: DVec3,
    /// No point farther than this from the position is lit.
    pub reach: f64,
    /// The unit directions of a rectangle's width and height.
    sides: [DVec3; 2],
    half_size: DVec2,
}

impl Source {
    pub fn new(light: Light, world: DAffine3) -> Self {
        let direction = -world.matrix3.z_axis.normalize();
        let right = world.matrix3.x_axis.reject_from(direction).normalize();
        let half_size = if let LightKind::Rect { size } = light.kind { size.as_dvec2() / 2.0 } else { DVec2::ZERO };
        let range = if light.kind.is_local() { light.attenuation.range.into() } else { f64::INFINITY };
        let (sides, reach) = ([right, right.cross(direction)], range + half_size.length());
        Self { light, position: world.translation, direction, reach, sides, half_size }
    }

    /// The position, then the corners of a rectangle.
    pub fn outline(&self) -> Vec<DVec3> {
        let signs = [(0.0, 0.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(DVec2::from);
        let count = if self.half_size == DVec2::ZERO { 1 } else { 5 };
        signs[..count].iter().map(|&sign| self.point_on(sign * self.half_size)).collect()
    }

    /// `power * A * S` at a point, and 0 behind a rectangle.
    pub fn strength(&self, point: DVec3) -> f64 {
        let offset = point - self.position;
        let factor = match self.light.kind {
            _ if offset.length_squared() > self.reach * self.reach => 0.0,
            LightKind::Ambient | LightKind::Directional => 1.0,
            LightKind::Point => self.attenuation(offset.length()),
            LightKind::Spot(spot) => self.attenuation(offset.length()) * self.cone(spot, offset),
            LightKind::Rect { .. } if offset.dot(self.direction) <= 0.0 => 0.0,
            LightKind::Rect { .. } => {
                let across = DVec2::from(self.sides.map(|side| side.dot(offset)));
                self.attenuation(point.distance(self.point_on(across.clamp(-self.half_size, self.half_size))))
            }
        };
        f64::from(self.light.power) * factor
    }

    /// What the light adds to a surface that nothing shadows.
    pub fn shine(&self, surface: &Surface) -> DVec3 {
        let strength = self.strength(surface.position);
        if strength == 0.0 || surface.shading == Shading::Unlit {
            return DVec3::ZERO;
        }
        let [diffuse, specular] = match self.light.kind {
            LightKind::Ambient => [surface.ambient, DVec3::ZERO],
            LightKind::Directional => response(surface, -self.direction),
            LightKind::Point | LightKind::Spot(_) => response(surface, (self.position - surface.position).normalize()),
            LightKind::Rect { .. } => self.rect_response(surface),
        };
        (diffuse * (1.0 - surface.transmission) * self.light.diffuse.as_dvec3()
            + specular * self.light.specular.as_dvec3())
            * strength
    }

    fn point_on(&self, at: DVec2) -> DVec3 {
        self.position + self.sides[0] * at.x + self.sides[1] * at.y
    }

    fn attenuation(&self, d: f64) -> f64 {
        let law = self.light.attenuation;
        let [range, c, l, q] = [law.range, law.constant, law.linear, law.quadratic].map(f64::from);
        if d > range {
            return 0.0;
        }
        let denominator = c + l * d + q * d * d;
        let window = if law.smooth_range { 1.0 - (d / range).powi(4) } else { 1.0 };
        window / denominator.abs().max(1e-4).copysign(denominator)
    }

    fn cone(&self, spot: Spot, offset: DVec3) -> f64 {
        let rho = offset.normalize().dot(self.direction);
        let [inner, outer] = [spot.inner, spot.outer].map(|angle| (f64::from(angle) / 2.0).cos());
        if rho < outer || (spot.near_clip > 0.0 && offset.dot(self.direction) < spot.near_clip.into()) {
            0.0
        } else if inner == outer {
            1.0
        } else {
            ((rho - outer) / (inner - outer)).min(1.0).powf(spot.falloff.into())
        }
    }

    /// Integrates over the rectangle, halving each piece until it looks small from the surface.
    fn rect_response(&self, surface: &Surface) -> [DVec3; 2] {
        let has_highlight = self.light.specular != lucerna::glam::Vec3::ZERO;
        let largest_half_angle = if has_highlight { 0.03 } else { 0.05 };
        let (mut form_factor, mut specular) = (0.0, DVec3::ZERO);
        let mut pieces = vec![(DVec2::ZERO, self.half_size)];
        while let Some((center, half)) = pieces.pop() {
            let (to_light, distance) = (self.point_on(center) - surface.position).normalize_and_length();
            if half.max_element() > (largest_half_angle * distance).max(1e-4) {
                let step = half / 2.0 * DVec2::AXES[half.max_position()];
                pieces.extend([(center - step, half - step), (center + step, half - step)]);
                continue;
            }
            let solid_angle = 4.0 * half.x * half.y * -to_light.dot(self.direction) / (distance * distance);
            form_factor += solid_angle * to_light.dot(surface.normal).max(0.0) / PI;
            if has_highlight {
                specular += response(surface, to_light)[1] * solid_angle;
            }
        }
        let metallic = if let Shading::Physical { metallic, .. } = surface.shading { metallic.into() } else { 0.0 };
        [surface.base * (1.0 - metallic) * form_factor, specular]
    }
}

/// What multiplies `Cd * E` and `Cs * E`, for light that comes from one direction.
fn response(surface: &Surface, to_light: DVec3) -> [DVec3; 2] {
    let halfway = (to_light + surface.to_eye).normalize();
    let [n_l, n_v, n_h] = [to_light, surface.to_eye, halfway].map(|direction| surface.normal.dot(direction));
    match surface.shading {
        _ if n_l <= 0.0 => [DVec3::ZERO; 2],
        Shading::Unlit => [DVec3::ZERO; 2],
        Shading::Classic { specular, shininess } => {
            let highlight = if shininess == 0.0 { 0.0 } else { n_h.max(0.0).powf(shininess.into()) };
            [surface.base * n_l, specular.as_dvec3() * highlight]
        }
        Shading::Physical { metallic, roughness } => {
            let (metallic, alpha2) = (f64::from(metallic), f64::from(roughness).max(0.045).powi(4));
            let f0 = DVec3::splat(0.04).lerp(surface.base, metallic);
            let fresnel = f0 + (1.0 - f0) * (1.0 - surface.to_eye.dot(halfway).abs()).powi(5);
            let distribution = if n_h > 0.0 { alpha2 / (PI * (n_h * n_h * (alpha2 - 1.0) + 1.0).powi(2)) } else { 0.0 };
            let masking = |cosine: f64| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
            let visibility = 0.5 / (n_v.abs() * masking(n_l) + n_l * masking(n_v));
            [(1.0 - fresnel) * surface.base * (1.0 - metallic) / PI * n_l, fresnel * distribution * visibility * n_l]
        }
    }
}
