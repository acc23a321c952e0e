//! Times and counters of a finished frame, as plain data.

use crate::gpu::PassTime;

/// What one view of a frame did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewCounters {
    /// Its width times its height.
    pub pixels: u64,
    /// Shadow texels that were redrawn, cascades and local maps together.
    pub shadow_texels_redrawn: u64,
    /// Local lights' maps, or cube faces, that had any texel redrawn.
    pub shadow_faces_drawn: u32,
    /// The mean number of local lights in a pixel's list, before any early skip.
    ///
    /// This and the fields below need [`RendererSettings::count`](crate::RendererSettings::count).
    pub listed_per_pixel: f64,
    /// Local lights whose bounds touch the view.
    pub lights_in_view: u32,
    /// Instances drawn to the G-buffer. Each cluster of a large mesh counts as one.
    pub instances_drawn: u32,
    /// Triangles drawn to the G-buffer.
    pub triangles_drawn: u32,
    /// Triangles drawn to shadow maps.
    pub shadow_triangles_drawn: u32,
}

/// What a frame did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameReport {
    /// The device's time for each pass, in order. It is empty without
    /// [`RendererSettings::time_passes`](crate::RendererSettings::time_passes), and where the queue has no timestamps.
    pub passes: Vec<PassTime>,
    /// One for each view, in the order that they were rendered: secondary views come before the one that sees them.
    pub views: Vec<ViewCounters>,
    /// Bytes of the scene that were copied to the device.
    pub bytes_uploaded: u64,
    /// Pipelines built since the renderer was made.
    pub pipelines_built: u32,
    /// Bytes of device and staging memory that the renderer holds.
    pub memory_bytes: u64,
}
