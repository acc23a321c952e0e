//! What a host asks to see.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use crate::scene::{Camera, NodeId, Perspective};
use crate::secondary::SecondaryViews;
use crate::{AutoExposure, DebugView};

/// How exposed radiance becomes a colour for a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMap {
    /// Khronos PBR Neutral: colours stay true up to 0.76, and highlights roll off toward white.
    #[default]
    PbrNeutral,
    /// The values as they are.
    None,
}

/// A set of render queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueSet(u128);

impl QueueSet {
    /// Every queue.
    pub const ALL: Self = Self(u128::MAX);

    /// One queue.
    pub const fn only(queue: u8) -> Self {
        Self(if queue < 128 { 1 << queue } else { 0 })
    }

    /// This set and one more queue.
    pub const fn with(self, queue: u8) -> Self {
        Self(self.0 | Self::only(queue).0)
    }

    /// This set but for one queue.
    pub const fn without(self, queue: u8) -> Self {
        Self(self.0 & !Self::only(queue).0)
    }

    /// Whether the set holds that queue.
    pub const fn contains(self, queue: u8) -> bool {
        self.0 & Self::only(queue).0 != 0
    }
}

/// Wireframes over a view's output. Both are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugDisplay {
    /// The sphere, cone or rectangle of each local light, in its colour.
    pub lights: bool,
    /// The boxes that instances are culled by, in green.
    pub bounds: bool,
}

/// The smallest tiles, in pixels, that lights are culled into. Larger ones make the culling cheaper and the lists longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TileSize {
    /// 8x4, tested against the lights' true shapes.
    #[default]
    Fine,
    /// 32x32, tested against their rectangles on screen and their depths.
    Medium,
    /// 256x128, tested in the same way.
    Large,
    /// 1024x1024, tested against their rectangles alone.
    Huge,
}

impl TileSize {
    /// Every one, from the smallest up.
    pub const ALL: [Self; 4] = [Self::Fine, Self::Medium, Self::Large, Self::Huge];

    /// Its width and height, as the command line spells them.
    pub const fn name(self) -> &'static str {
        ["8x4", "32x32", "256x128", "1024x1024"][self as usize]
    }
}

/// What a view is baking. No draw limit or shadow far distance applies then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bake {
    /// The scene as it is, without its applied lightmap.
    Minimap,
    /// Plain white surfaces under this directional light and the ambient lights, with only static casters.
    Lightmap(NodeId),
}

/// One picture of a scene, from frame to frame.
///
/// It needs no device. A renderer makes its targets, depth pyramid, visibility history and light lists when it
/// first renders it, remakes them when its [`target_size`](Self::target_size) changes, and frees them once it is dropped and its frames retire.
#[derive(Debug)]
pub struct View {
    /// Width and height in pixels, at most 16,384 each. With a 0, nothing is drawn. Memory is about 40 bytes a pixel
    /// and 80 for each light in view, and more where over 48 lights reach each pixel.
    pub size: [u32; 2],
    /// Its targets are made this large, and a frame uses their top left part, so that `size` can change up to this
    /// with no allocation. Default: none, which is `size`.
    pub largest_size: Option<[u32; 2]>,
    /// Where it looks from.
    pub camera: Camera,
    /// Which exclusion bits apply. Default: `direct.primary`.
    pub perspective: Perspective,
    /// Objects and lights show only if their visibility flags share a bit with this. Default: all bits.
    pub visibility_mask: u32,
    /// The render queues that are drawn. The others still cast shadows. Default: all.
    pub queues: QueueSet,
    /// Where in each pixel the sample is taken, in pixels from its centre, with +Y down. Default: 0.
    pub jitter: Vec2,
    /// Added to the mipmap level of materials' textures, in steps of 0.25, and at most 4 or the device's limit each way.
    /// Upscalers want the log2 of `size` over their output's, or one less. Default: 0.
    pub mip_bias: f32,
    /// Whether it has [`Resource::MotionVectors`](crate::Resource::MotionVectors). They cost 4 bytes a pixel, a pass over
    /// the pixels, and a second drawing of what moved. Default: false.
    pub motion_vectors: bool,
    /// Whether [`Stage::Post`](crate::Stage::Post) blends its frames over time. Each frame then sets `jitter` and makes
    /// motion vectors. It costs 52 bytes a pixel in all, and holds exposed values up to 65,504. Default: false.
    pub anti_aliasing: bool,
    /// Multiplies radiance before it is stored: an upscaler's pre-exposure. Default: 1.
    pub exposure: f32,
    /// With it, [`Stage::Post`](crate::Stage::Post) meters the exposure that the output has, in one small dispatch.
    /// Each frame then sets `exposure` to the newest that has come back, which only keeps values in range. Default: none.
    pub auto_exposure: Option<AutoExposure>,
    /// Applied by [`Frame::output`](crate::Frame::output). Default: Khronos PBR Neutral.
    pub tone_map: ToneMap,
    /// Whether radiance is stored as f32 rather than f16, which ends at 65,504. Costs 8 bytes a pixel. Default: false.
    pub full_precision: bool,
    /// False puts every light on every pixel: the same picture, slowly. Default: true.
    pub light_culling: bool,
    /// For comparing costs: every size gives the same picture. Default: 8x4.
    pub tile_size: TileSize,
    /// False also draws what is hidden behind other objects: the same picture. Default: true.
    pub occlusion_culling: bool,
    /// After [`Stage::Transparents`](crate::Stage::Transparents), the tiles' lists hold every light in front of the
    /// opaque surfaces up to this depth, in world units, for the host's particles and fog. It costs a second light
    /// culling. Default: 0.
    pub air_depth: f32,
    /// Wireframes over the output, which cost a draw of every light or instance in the scene. Default: none.
    pub debug: DebugDisplay,
    /// Shows the renderer's own data in place of the picture, for one more pass. The stages after the resolve then do
    /// nothing. Default: none.
    pub debug_view: Option<DebugView>,
    /// How deep mirrors, portals and screens nest; past that they show black. 0 turns them off. Default: 2.
    pub secondary_depth: u32,
    /// Makes it a lightmap or a minimap, which `bake` sets. Default: none.
    pub bake: Option<Bake>,
    /// How often its history was reset.
    pub(crate) cuts: u64,
    pub(crate) secondary: SecondaryViews,
    /// Renderers hold weak references to this, to know the view again and to see it dropped.
    pub(crate) identity: Arc<()>,
}

impl View {
    /// A view with default settings.
    pub fn new(size: [u32; 2], camera: Camera) -> Self {
        Self {
            size,
            largest_size: None,
            camera,
            perspective: Perspective::DIRECT,
            visibility_mask: u32::MAX,
            queues: QueueSet::ALL,
            jitter: Vec2::ZERO,
            mip_bias: 0.0,
            motion_vectors: false,
            anti_aliasing: false,
            exposure: 1.0,
            auto_exposure: None,
            cuts: 0,
            tone_map: ToneMap::default(),
            full_precision: false,
            light_culling: true,
            tile_size: TileSize::default(),
            occlusion_culling: true,
            air_depth: 0.0,
            debug: DebugDisplay::default(),
            debug_view: None,
            secondary_depth: 2,
            bake: None,
            secondary: SecondaryViews::default(),
            identity: Arc::new(()),
        }
    }
}

impl View {
    /// Says that the camera has cut: the next frame has no motion, blends with no earlier picture, and takes its
    /// metered exposure at once.
    pub fn reset_history(&mut self) {
        self.cuts += 1;
    }

    /// The size of the images that a renderer keeps for it: [`size`](Self::size), or [`largest_size`](Self::largest_size).
    pub fn target_size(&self) -> [u32; 2] {
        UVec2::from(self.size).max(self.largest_size.unwrap_or_default().into()).into()
    }

    /// What takes the jitter out of clip space.
    pub(crate) fn clip_jitter(&self) -> Vec2 {
        2.0 * self.jitter / UVec2::from(self.size).as_vec2()
    }
}
