//! What a host says of a whole renderer.

use crate::shaders::Shaders;

/// What applies to all of a renderer's views. It may be changed between frames.
#[derive(Clone, Debug, PartialEq)]
pub struct RendererSettings {
    /// False redraws every shadow in every frame: the same picture, slowly. Default: true.
    pub shadow_cache: bool,
    /// A view's local lights share this many shadow texels squared, at 4 bytes each. Default: 4096.
    ///
    /// Resolution drops until they fit. It stops at 16 texels a side, and the atlas then grows: no shadow is dropped.
    pub shadow_atlas_size: u32,
    /// The bytes of new meshes and textures that one frame copies. Larger ones take several frames. Default: 4 MiB.
    ///
    /// Lights, transforms and replacements of what is resident never wait, and do not count.
    pub upload_budget: u64,
    /// Whether the device gathers the [`ViewCounters`] that cost time, in a pass that is built at its first use.
    /// Default: false.
    pub count: bool,
    /// How many of each view's lights [`FrameReport::costliest_lights`] names. Any but 0 also turns
    /// [`count`](Self::count) on, and costs a walk over every tile's list and over the scene's lights. Default: 0.
    pub rank_lights: usize,
    /// Whether the device counts each pass's work, for [`FrameReport::statistics`]. Default: false.
    pub pipeline_statistics: bool,
    /// Whether each pass is timed, for [`FrameReport::passes`] and, while its scopes are on, for puffin's timeline.
    /// That costs a software device up to a tenth. Default: false.
    pub time_passes: bool,
    /// The passes' shaders. The frame after a change rebuilds the pipelines that differ. Default: the built-in ones.
    pub shaders: Shaders,
}

impl Default for RendererSettings {
    fn default() -> Self {
        Self {
            shadow_cache: true,
            shadow_atlas_size: 4096,
            upload_budget: 4 << 20,
            count: false,
            rank_lights: 0,
            pipeline_statistics: false,
            time_passes: false,
            shaders: Shaders::default(),
        }
    }
}
