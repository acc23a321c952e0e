//! Pictures of the renderer's own data.

/// What a view shows in place of its lit picture. Its values are linear, and are neither exposed nor tone-mapped.
///
/// The frame is still lit as usual, and then one more pass runs, whose pipelines are built at their first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugView {
    /// The base or diffuse colour.
    BaseColor,
    /// The shading normal in the world's axes, as 0.5 + 0.5 n.
    Normal,
    /// The triangle's own normal, in the same way.
    FaceNormal,
    /// Roughness, as grey.
    Roughness,
    /// Metalness, as grey.
    Metallic,
    /// Ambient occlusion, as grey.
    Occlusion,
    /// The radiance that a material emits.
    Emission,
    /// The index into the table of surfaces: grey for plain materials, and a colour for each other one.
    Surface,
    /// 1 / (1 + the distance along the view's axis), as grey.
    Depth,
    /// A heat map of the local lights in each tile's list, with its legend.
    LightsPerTile,
    /// The first shadowed sun's cascades in red, green, blue, yellow and so on, and darker where it does not shine.
    Cascades,
    /// The layers of the shadow atlas, with the parts that this view reads. Nearer to the light is brighter.
    ShadowAtlas,
    /// A heat map of the triangles over each pixel that culling left for the G-buffer, with its legend.
    Overdraw,
}

impl DebugView {
    /// Every one, in the order of their declaration.
    pub const ALL: [Self; 13] = [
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
        }
    }
}
