//! How much light a light gives, and lights set from physical units. Lengths are in metres here.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Mat3, Vec3};

use super::error::{require, require_non_negative};
use super::placement::half_angle;
use super::{Attenuation, Light, LightKind, Placement, SceneError, Spot};

/// A denominator that is smaller in size counts as this.
const SMALLEST_DENOMINATOR: f64 = 1e-4;

/// The luminance of a linear colour, by the weights of Rec. 709.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The linear colour of a black body from 1,000 to 15,000 K, with luminance 1. Under 1,900 K it has no blue.
pub fn kelvin_color(kelvin: f32) -> Result<Vec3, SceneError> {
    require((1000.0..=15000.0).contains(&kelvin), "a colour temperature", "from 1000 to 15000 K")?;
    // Krystek's fit of the Planckian locus in CIE 1960 (u, v).
    let powers = DVec3::new(1.0, kelvin.into(), f64::from(kelvin).powi(2));
    let ratio = |above: [f64; 3], below: [f64; 3]| (powers.dot(above.into()) / powers.dot(below.into())) as f32;
    let u = ratio([0.860117757, 1.54118254e-4, 1.28641212e-7], [1.0, 8.42420235e-4, 7.08145163e-7]);
    let v = ratio([0.317398726, 4.22806245e-5, 4.20481691e-8], [1.0, -2.89741816e-5, 1.61456053e-7]);
    let xyz = Vec3::new(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v);
    let rgb_from_xyz =
        Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);
    let color = (rgb_from_xyz * xyz).max(Vec3::ZERO);
    Ok(color / luminance(color))
}

impl Attenuation {
    /// The factor at `distance`.
    pub fn at(&self, distance: f64) -> f64 {
        let range = f64::from(self.range);
        if distance > range || (self.smooth_range && distance == range) {
            return 0.0;
        }
        let [constant, linear, quadratic] = [self.constant, self.linear, self.quadratic].map(f64::from);
        let denominator = constant + (linear + quadratic * distance) * distance;
        let fade = if self.smooth_range { 1.0 - (distance / range).powi(4) } else { 1.0 };
        fade / if denominator < 0.0 {
            denominator.min(-SMALLEST_DENOMINATOR)
        } else {
            denominator.max(SMALLEST_DENOMINATOR)
        }
    }
}

impl Spot {
    /// The factor in a direction whose angle to the axis has this cosine.
    pub fn at(&self, cosine: f64) -> f64 {
        let [inner, outer] = self.cosines();
        if cosine >= inner {
            1.0
        } else if cosine < outer {
            0.0
        } else {
            ((cosine - outer) / (inner - outer)).powf(self.falloff.into())
        }
    }

    /// The integral of [`at`](Self::at) over all directions, in steradians.
    fn solid_angle(&self) -> f64 {
        let [inner, outer] = self.cosines();
        TAU * (1.0 - inner + (inner - outer) / (f64::from(self.falloff) + 1.0))
    }

    fn cosines(&self) -> [f64; 2] {
        [self.inner, self.outer].map(|whole| half_angle(whole).cos())
    }
}

/// The `with_` calls allow for the luminance of the diffuse colour, so set the colour first. All these calls take
/// lengths as metres: for a scene in another unit, multiply the range and a rect's size afterwards.
impl Light {
    /// The illuminance that this light, placed so, gives at `point` with nothing in the way. It may be negative.
    pub fn illuminance(&self, placement: &Placement, point: DVec3) -> f64 {
        let distance = placement.distance(point);
        let shape = match self.kind {
            LightKind::Directional | LightKind::Ambient => return self.brightness(),
            LightKind::Point => 1.0,
            LightKind::Rect { .. } => placement.solid_angle(point),
            LightKind::Spot(cone) => {
                let along = (point - placement.position).dot(placement.direction.as_dvec3().normalize());
                if cone.near_clip > 0.0 && along < cone.near_clip.into() {
                    return 0.0;
                }
                cone.at(if distance > 0.0 { (along / distance).max(-1.0) } else { 1.0 })
            }
        };
        self.brightness() * self.attenuation.at(distance) * shape
    }

    /// Gives both colours the hue of [`kelvin_color`]. Each keeps its luminance.
    pub fn with_kelvin(self, kelvin: f32) -> Result<Self, SceneError> {
        let hue = kelvin_color(kelvin)?;
        Ok(Self { diffuse: hue * luminance(self.diffuse), specular: hue * luminance(self.specular), ..self })
    }

    /// Sets the power of a point, spot or rect light from all that it sends out, and its coefficients to the physical
    /// ones. The flux is gathered into a spot's cone or spread over a rect's area, so set those first.
    pub fn with_lumens(self, lumens: f32) -> Result<Self, SceneError> {
        let spread = match self.kind {
            LightKind::Point => 4.0 * PI,
            LightKind::Spot(cone) => cone.solid_angle(),
            LightKind::Rect { size } => PI * size.as_dvec2().element_product(),
            LightKind::Directional | LightKind::Ambient => 0.0,
        };
        require(spread > 0.0, "a light set in lumens", "a point, a spot with an angle or a rect with an area")?;
        self.physical().with_brightness(lumens, spread)
    }

    /// Sets the intensity of a point light, or of a spot on its axis, and the inverse square law.
    pub fn with_candela(self, candela: f32) -> Result<Self, SceneError> {
        require(
            matches!(self.kind, LightKind::Point | LightKind::Spot(_)),
            "a light set in candela",
            "a point or spot",
        )?;
        self.physical().with_brightness(candela, 1.0)
    }

    /// Sets the luminance of a rect light's surface, and coefficients that leave the falling off to its geometry.
    pub fn with_nits(self, nits: f32) -> Result<Self, SceneError> {
        require(matches!(self.kind, LightKind::Rect { .. }), "a light set in nits", "a rect")?;
        self.physical().with_brightness(nits, 1.0)
    }

    /// Sets the power so that a probe `distance` in front of the light reads `lux`, by the light's own attenuation.
    /// A directional or ambient light gives that much at any distance.
    pub fn with_lux(self, lux: f32, distance: f32) -> Result<Self, SceneError> {
        require_non_negative(&[distance], "a distance")?;
        let unit = Self { diffuse: Vec3::ONE, power: 1.0, ..self }.on_axis(distance.into());
        require(unit > 0.0, "the distance of an illuminance", "one at which the light shines")?;
        self.with_brightness(lux, unit)
    }

    /// Sets a local light's range to where its illuminance falls to `lux`, the smooth end aside. That is infinite if
    /// it never does. Set the power first; no coefficient may be negative.
    pub fn with_cutoff(mut self, lux: f32) -> Result<Self, SceneError> {
        let Attenuation { constant, linear, quadratic, .. } = self.attenuation;
        self.check()?;
        require(self.kind.is_local(), "a light with a cut-off", "a point, spot or rect")?;
        require(lux > 0.0, "a cut-off illuminance", "more than 0")?;
        require_non_negative(&[constant, linear, quadratic], "an attenuation coefficient of a light with a cut-off")?;
        let mut endless = Self { attenuation: Attenuation::new(f32::INFINITY, constant, linear, quadratic), ..self };
        if let LightKind::Spot(_) = self.kind {
            endless.kind = LightKind::Point;
        }
        // Floats that are not negative are ordered as their bits are, so this finds the last one that is lit.
        let (mut lit, mut dark) = (0, f32::INFINITY.to_bits() + 1);
        while dark - lit > 1 {
            let middle = lit.midpoint(dark);
            let distance = f32::from_bits(middle).min(f32::MAX);
            *if endless.on_axis(distance.into()).abs() >= lux.into() { &mut lit } else { &mut dark } = middle;
        }
        self.attenuation.range = f32::from_bits(lit);
        Ok(self)
    }

    fn brightness(&self) -> f64 {
        f64::from(luminance(self.diffuse)) * f64::from(self.power)
    }

    fn on_axis(&self, distance: f64) -> f64 {
        self.illuminance(&Placement::new(self, &Default::default()), DVec3::NEG_Z * distance)
    }

    fn physical(self) -> Self {
        let (constant, quadratic) = if matches!(self.kind, LightKind::Rect { .. }) { (1.0, 0.0) } else { (0.0, 1.0) };
        Self { attenuation: Attenuation { constant, linear: 0.0, quadratic, ..self.attenuation }, ..self }
    }

    /// Makes the luminance of the colour, times the power, times `unit`, equal `amount`.
    fn with_brightness(mut self, amount: f32, unit: f64) -> Result<Self, SceneError> {
        require_non_negative(&[amount], "an amount of light")?;
        require(
            luminance(self.diffuse) > 0.0,
            "the diffuse colour of a light set in physical units",
            "brighter than black",
        )?;
        self.power = (f64::from(amount) / unit / f64::from(luminance(self.diffuse))) as f32;
        self.check().map(|()| self)
    }
}
