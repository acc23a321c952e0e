//! A light's own values. Its place and direction are its node's.

use glam::{Vec2, Vec3};

use super::error::{require, require_bounded, require_non_negative};
use super::{DrawLimits, SceneError};

/// How light falls off: `1 / (constant + linear*d + quadratic*d²)` up to `range`, and 0 beyond.
///
/// Coefficients may be negative, and a negative result subtracts light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attenuation {
    /// In world units; may be infinite. A light costs the pixels within it. Default: 1000.
    pub range: f32,
    /// Default: 1.
    pub constant: f32,
    /// Default: 0.
    pub linear: f32,
    /// Default: 0.
    pub quadratic: f32,
    /// Whether to multiply by `1 - (d/range)⁴`, so that the light ends without an edge. Default: false.
    pub smooth_range: bool,
}

impl Default for Attenuation {
    fn default() -> Self {
        Self::new(1000.0, 1.0, 0.0, 0.0)
    }
}

impl Attenuation {
    /// Ogre's four values, with a hard end at `range`.
    pub const fn new(range: f32, constant: f32, linear: f32, quadratic: f32) -> Self {
        Self { range, constant, linear, quadratic, smooth_range: false }
    }

    /// The physical law with a smooth end at `range`, as glTF lights have. Power is then in candela.
    pub const fn inverse_square(range: f32) -> Self {
        Self { range, constant: 0.0, linear: 0.0, quadratic: 1.0, smooth_range: true }
    }
}

/// A spot light's cone. Angles are whole cones in radians, from 0 to 2π.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Full strength inside this angle. Default: 30°.
    pub inner: f32,
    /// No light outside this angle. Equal to `inner`, it gives a hard cone. Default: 40°.
    pub outer: f32,
    /// The exponent of the fade between them; 0 gives a hard cone. Default: 1.
    pub falloff: f32,
    /// What is nearer than this along the axis is unlit, in world units. Default: 0, off.
    pub near_clip: f32,
}

impl Default for Spot {
    fn default() -> Self {
        Self::degrees(30.0, 40.0)
    }
}

impl Spot {
    /// A cone with whole angles in degrees, and falloff 1.
    pub const fn degrees(inner: f32, outer: f32) -> Self {
        Self { inner: inner.to_radians(), outer: outer.to_radians(), falloff: 1.0, near_clip: 0.0 }
    }
}

/// A light's kind, with the values that only that kind has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Shines from its node in all directions.
    Point,
    /// Shines from its node in a cone about -Z.
    Spot(Spot),
    /// Shines along its node's -Z everywhere, without attenuation.
    Directional,
    /// A rectangle that shines from its -Z side. Colour times power is its radiance.
    Rect {
        /// Width along the node's X, and height, in world units.
        size: Vec2,
    },
    /// Adds its diffuse colour, times power, times the material's ambient colour, everywhere.
    Ambient,
}

impl LightKind {
    /// As scene files and reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Spot(_) => "spot",
            Self::Directional => "directional",
            Self::Rect { .. } => "rect",
            Self::Ambient => "ambient",
        }
    }

    /// Whether the light has a position and a range: point, spot and rect lights do.
    pub fn is_local(&self) -> bool {
        !matches!(self, Self::Directional | Self::Ambient)
    }
}

/// A light of any kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The kind.
    pub kind: LightKind,
    /// The linear colour of diffuse light. Default: white.
    pub diffuse: Vec3,
    /// The linear colour of highlights. Default: black, none.
    pub specular: Vec3,
    /// Multiplies both colours. Default: 1.
    pub power: f32,
    /// Used by point, spot and rect lights.
    pub attenuation: Attenuation,
    /// The light reaches an object only if their masks share a bit. Default: all bits.
    pub light_mask: u32,
    /// The light shines in a view only if these share a bit with its visibility mask. Default: the scene's.
    pub visibility_flags: Option<u32>,
    /// Tested against a query's mask. Default: the scene's.
    pub query_flags: Option<u32>,
    /// Whether it has shadow maps. Default: true for a directional light, else false.
    pub cast_shadows: bool,
    /// An object casts this light's shadow only if its visibility flags share a bit with this. Default: all bits.
    pub caster_mask: u32,
    /// When a point, spot or rect light is too far or too small to shine.
    pub limits: DrawLimits,
}

impl Light {
    /// A light of that kind, with default values.
    pub fn new(kind: LightKind) -> Self {
        Self {
            kind,
            diffuse: Vec3::ONE,
            specular: Vec3::ZERO,
            power: 1.0,
            attenuation: Attenuation::default(),
            light_mask: u32::MAX,
            visibility_flags: None,
            query_flags: None,
            cast_shadows: kind == LightKind::Directional,
            caster_mask: u32::MAX,
            limits: DrawLimits::NONE,
        }
    }

    /// A point light as glTF has them: one colour, `intensity` in candela, and the inverse square law.
    pub fn point(color: Vec3, intensity: f32, range: f32) -> Self {
        Self {
            attenuation: Attenuation::inverse_square(range),
            ..Self::new(LightKind::Point).colored(color, intensity)
        }
    }

    /// The same as [`point`](Self::point), within a cone.
    pub fn spot(color: Vec3, intensity: f32, range: f32, cone: Spot) -> Self {
        Self { kind: LightKind::Spot(cone), ..Self::point(color, intensity, range) }
    }

    /// A sun that casts shadows, with `illuminance` in lux.
    pub fn directional(color: Vec3, illuminance: f32) -> Self {
        Self::new(LightKind::Directional).colored(color, illuminance)
    }

    /// A glowing rectangle with `luminance` in nits, which fades smoothly to nothing at `range`.
    pub fn rect(color: Vec3, luminance: f32, range: f32, size: Vec2) -> Self {
        let attenuation = Attenuation { range, smooth_range: true, ..Attenuation::default() };
        Self { attenuation, ..Self::new(LightKind::Rect { size }).colored(color, luminance) }
    }

    /// An ambient light.
    pub fn ambient(color: Vec3, power: f32) -> Self {
        Self { diffuse: color, power, ..Self::new(LightKind::Ambient) }
    }

    fn colored(self, color: Vec3, power: f32) -> Self {
        Self { diffuse: color, specular: color, power, ..self }
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        let Attenuation { range, constant, linear, quadratic, .. } = self.attenuation;
        require_bounded(&self.diffuse.to_array(), "a light's diffuse colour")?;
        require_bounded(&self.specular.to_array(), "a light's specular colour")?;
        require_bounded(&[self.power], "a light's power")?;
        require(range >= 0.0, "a light's range", "0 or more")?;
        require_bounded(&[constant, linear, quadratic], "an attenuation coefficient")?;
        match self.kind {
            LightKind::Spot(Spot { inner, outer, falloff, near_clip }) => {
                // The slack lets 360° through however it was rounded.
                let whole_cone = 0.0..=std::f32::consts::TAU + 1e-5;
                require(
                    whole_cone.contains(&inner) && whole_cone.contains(&outer),
                    "a spot's angle",
                    "from 0° to 360°",
                )?;
                require(inner <= outer, "a spot's inner angle", "at most its outer angle")?;
                require_non_negative(&[falloff], "a spot's falloff")?;
                require_non_negative(&[near_clip], "a spot's near clip")?;
            }
            LightKind::Rect { size } => require_non_negative(&size.to_array(), "a rect light's size")?,
            LightKind::Point | LightKind::Directional | LightKind::Ambient => {}
        }
        self.limits.check()
    }
}
