//! The kinds of view, and the masks that leave nodes out of them.

use std::fmt;
use std::str::FromStr;

use super::SceneError;

/// Whose eye a view is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraKind {
    /// The player's.
    Direct,
    /// One that looks through a portal.
    Portal,
    /// One whose picture is shown on a screen in the scene.
    Widget,
}

/// Which image of a camera a view is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    /// What the camera sees itself.
    Primary,
    /// What it sees in a mirror.
    Reflection,
    /// What it sees through water or glass.
    Refraction,
}

const CAMERAS: [(CameraKind, &str); 3] =
    [(CameraKind::Direct, "direct"), (CameraKind::Portal, "portal"), (CameraKind::Widget, "widget")];
const BUFFERS: [(BufferKind, &str); 3] =
    [(BufferKind::Primary, "primary"), (BufferKind::Reflection, "reflection"), (BufferKind::Refraction, "refraction")];
const ILLUMINANCE_SPACE: &str = "illuminance_space";
/// Draw bits are the low half of a mask, and shadow bits the high half.
const SHADOW_SHIFT: u32 = 16;

/// What kind of view something is seen in. As text: `direct.primary`, `widget.reflection`, `illuminance_space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Perspective {
    /// One buffer of one camera.
    Camera(CameraKind, BufferKind),
    /// A bake.
    IlluminanceSpace,
}

impl Default for Perspective {
    fn default() -> Self {
        Self::DIRECT
    }
}

impl Perspective {
    /// `direct.primary`: the player's own view.
    pub const DIRECT: Self = Self::Camera(CameraKind::Direct, BufferKind::Primary);

    /// All ten.
    pub fn all() -> impl Iterator<Item = Self> {
        let cameras =
            CAMERAS.into_iter().flat_map(|(camera, _)| BUFFERS.map(|(buffer, _)| Self::Camera(camera, buffer)));
        cameras.chain([Self::IlluminanceSpace])
    }

    /// The bit that keeps an object from being drawn, or a light from shining, in this perspective.
    pub const fn draw_bit(self) -> ExclusionMask {
        ExclusionMask(match self {
            Self::Camera(camera, buffer) => 1 << (3 * camera as u32 + buffer as u32),
            Self::IlluminanceSpace => 1 << 9,
        })
    }

    /// The bit that keeps an object or a light from casting shadows in this perspective.
    pub const fn shadow_bit(self) -> ExclusionMask {
        self.draw_bit().shadows()
    }
}

impl fmt::Display for Perspective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Camera(camera, buffer) => write!(f, "{}.{}", CAMERAS[camera as usize].1, BUFFERS[buffer as usize].1),
            Self::IlluminanceSpace => f.write_str(ILLUMINANCE_SPACE),
        }
    }
}

impl FromStr for Perspective {
    type Err = SceneError;

    /// A part that is left out is `direct` or `primary`, so `reflection` is `direct.reflection`.
    fn from_str(text: &str) -> Result<Self, SceneError> {
        let mask: ExclusionMask = text.parse()?;
        let first = Self::all().find(|perspective| mask.intersects(perspective.draw_bit()));
        first.ok_or_else(|| SceneError::UnknownPerspective(text.into()))
    }
}

/// A draw bit and a shadow bit for each perspective. Combine masks with `|`, and narrow them with `&`.
///
/// As text, parts join with dots, a part left out means all of them, and `.shadow` picks the shadow bits:
/// `direct.primary`, `reflection`, `widget.shadow`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExclusionMask(u32);

impl ExclusionMask {
    /// No bit.
    pub const NONE: Self = Self(0);
    /// The draw bits of all ten perspectives.
    pub const EVERYWHERE: Self = Self(0b1_111_111_111);
    /// The draw bits of the direct camera.
    pub const DIRECT: Self = Self(0b000_000_111);
    /// The draw bits of portal cameras.
    pub const PORTAL: Self = Self(0b000_111_000);
    /// The draw bits of camera widgets.
    pub const WIDGET: Self = Self(0b111_000_000);
    /// The draw bits of every camera's primary buffer.
    pub const PRIMARY: Self = Self(0b001_001_001);
    /// The draw bits of every camera's reflections.
    pub const REFLECTION: Self = Self(0b010_010_010);
    /// The draw bits of every camera's refractions.
    pub const REFRACTION: Self = Self(0b100_100_100);
    /// The draw bit of bakes.
    pub const ILLUMINANCE_SPACE: Self = Perspective::IlluminanceSpace.draw_bit();
    /// For the player's own body: unseen directly, yet in every mirror and shadow.
    pub const FIRST_PERSON: Self = Perspective::DIRECT.draw_bit();

    /// The shadow bits of the perspectives whose draw bits this mask has.
    pub const fn shadows(self) -> Self {
        Self(self.0 << SHADOW_SHIFT)
    }

    /// Whether the masks share a bit.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) const fn bits(self) -> u32 {
        self.0
    }
}

impl std::ops::BitOr for ExclusionMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for ExclusionMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromStr for ExclusionMask {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let mut parts = text.trim().split('.').peekable();
        let mut take = |name: &str| parts.next_if(|part| part.eq_ignore_ascii_case(name)).is_some();
        let mut mask = Self::EVERYWHERE;
        if take(ILLUMINANCE_SPACE) {
            mask = Self::ILLUMINANCE_SPACE;
        } else {
            if let Some(camera) = CAMERAS.iter().position(|(_, name)| take(name)) {
                mask = mask & [Self::DIRECT, Self::PORTAL, Self::WIDGET][camera];
            }
            if let Some(buffer) = BUFFERS.iter().position(|(_, name)| take(name)) {
                mask = mask & [Self::PRIMARY, Self::REFLECTION, Self::REFRACTION][buffer];
            }
        }
        if take("shadow") {
            mask = mask.shadows();
        }
        parts.next().map_or(Ok(mask), |_| Err(SceneError::UnknownPerspective(text.into())))
    }
}
