//! Times and counters of a finished frame, as plain data.

use crate::gpu::{FrameStart, PassStatistics, PassTime};
use crate::{LightCost, ViewCounters};

/// What a frame did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameReport {
    /// The device's time for each pass, in order. It is empty without
    /// [`RendererSettings::time_passes`](crate::RendererSettings::time_passes), and where the queue has no timestamps.
    pub passes: Vec<PassTime>,
    /// When the first of those passes started, by the CPU's clock.
    pub start: Option<FrameStart>,
    /// What the device counted in each pass, in order. It is empty without
    /// [`RendererSettings::pipeline_statistics`](crate::RendererSettings::pipeline_statistics), and where the device
    /// does not have that feature on.
    pub statistics: Vec<PassStatistics>,
    /// One for each view, in the order that they were rendered: secondary views come before the one that sees them.
    pub views: Vec<ViewCounters>,
    /// The [`RendererSettings::rank_lights`](crate::RendererSettings::rank_lights) lights that cost the most in each
    /// view, by view and then from the dearest down. A light that cost nothing is left out.
    pub costliest_lights: Vec<LightCost>,
    /// Bytes of the scene that were copied to the device.
    pub bytes_uploaded: u64,
    /// Pipelines built since the renderer was made.
    pub pipelines_built: u32,
    /// Bytes of device and staging memory that the renderer holds.
    pub memory_bytes: u64,
    /// The same by purpose, in the order of their names.
    pub memory: Vec<crate::gpu::MemoryUse>,
}
