//! Pictures of the renderer's own data.

use crate::shared::*;

/// What a view shows in place of its lit picture. Its values are linear, and are neither exposed nor tone-mapped.
///
/// One more pass follows the resolve, in place of the stages after it. Its pipelines are built at their first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum DebugView {
    /// The base or diffuse colour.
    BaseColor = SHOW_BASE_COLOR,
    /// The shading normal in the world's axes, as 0.5 + 0.5 n.
    Normal = SHOW_NORMAL,
    /// The triangle's own normal, in the same way.
    FaceNormal = SHOW_FACE_NORMAL,
    /// Roughness, as grey.
    Roughness = SHOW_ROUGHNESS,
    /// Metalness, as grey.
    Metallic = SHOW_METALLIC,
    /// Ambient occlusion, as grey.
    Occlusion = SHOW_OCCLUSION,
    /// The radiance that a material emits.
    Emission = SHOW_EMISSION,
    /// The index into the table of surfaces: grey for plain materials, and a colour for each other one.
    Surface = SHOW_SURFACE,
    /// 1 / (1 + the distance along the view's axis), as grey.
    Depth = SHOW_DEPTH,
    /// A heat map of the local lights in each tile's list, with its legend.
    LightsPerTile = SHOW_LIGHTS_PER_TILE,
    /// The first shadowed sun's cascades in red, green, blue, yellow and so on, and darker where it does not shine.
    Cascades = SHOW_CASCADES,
    /// The layers of the shadow atlas, with the parts that this view reads. Nearer to the light is brighter.
    ShadowAtlas = SHOW_SHADOW_ATLAS,
    /// A heat map of the triangles over each pixel that culling left for the G-buffer, with its legend.
    Overdraw = SHOW_OVERDRAW,
    /// The motion vectors in pixels: X as red and Y as green, with their signs, and their length as blue.
    Motion = SHOW_MOTION,
}

impl DebugView {
    /// Every one, in the order of their declaration.
    pub const ALL: [Self; 14] = [
        Self::BaseColor,
        Self::Normal,
        Self::FaceNormal,
        Self::Roughness,
        Self::Metallic,
        Self::Occlusion,
        Self::Emission,
        Self::Surface,
        Self::Depth,
        Self::LightsPerTile,
        Self::Cascades,
        Self::ShadowAtlas,
        Self::Overdraw,
        Self::Motion,
    ];

    /// As the command line spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::BaseColor => "base-color",
            Self::Normal => "normal",
            Self::FaceNormal => "face-normal",
            Self::Roughness => "roughness",
            Self::Metallic => "metallic",
            Self::Occlusion => "occlusion",
            Self::Emission => "emission",
            Self::Surface => "surface",
            Self::Depth => "depth",
            Self::LightsPerTile => "lights-per-tile",
            Self::Cascades => "cascades",
            Self::ShadowAtlas => "shadow-atlas",
            Self::Overdraw => "overdraw",
            Self::Motion => "motion",
        }
    }
}
