//! How one frame rendered a view.

use glam::{DMat4, DVec3};

use crate::gpu::Slice;

#[derive(Clone, Copy)]
pub(crate) struct Take {
    /// Counts the view's finished frames.
    pub number: u64,
    pub cuts: u64,
    pub position: DVec3,
    /// Without jitter.
    pub clip_from_relative: DMat4,
    pub size: [u32; 2],
    pub exposure: f32,
    pub has_motion: bool,
    /// Whether anti-aliasing has an earlier picture to blend with.
    pub has_past_picture: bool,
    /// Whether blended surfaces may have moved over what is behind them.
    pub blended_moves: bool,
    pub is_accumulated: bool,
    /// Where the device copies the exposure that it metered.
    pub reading: Option<Slice>,
}
