//! What a host says of exposure and jitter.

use glam::Vec2;

use crate::scene::{SceneError, require};

/// Exposure that the device meters from a histogram of each frame, and follows as an eye does.
///
/// It meets halfway between a mid-grey median and white highlights. Black pixels do not count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoExposure {
    /// Stops to add, from -32 to 32: 1 doubles the exposure. Default: 0.
    pub compensation: f32,
    /// The least and the most exposure. Default, and widest: 1e-12 and 1e12.
    pub range: [f32; 2],
    /// Seconds in which it closes all but 1/e of the gap, in stops, to what it meters. 0 is at once. Default: 0.4.
    pub adaptation: f32,
    /// Seconds since the view's last frame. Default: 1/60.
    pub elapsed: f32,
}

impl Default for AutoExposure {
    fn default() -> Self {
        Self { compensation: 0.0, range: [1e-12, 1e12], adaptation: 0.4, elapsed: 1.0 / 60.0 }
    }
}

impl AutoExposure {
    pub(crate) fn check(&self) -> Result<(), SceneError> {
        require(self.compensation.abs() <= 32.0, "an exposure's compensation", "from -32 to 32 stops")?;
        let [least, most] = self.range;
        require([1e-12, least, most, 1e12].is_sorted(), "an exposure's range", "in order, and from 1e-12 to 1e12")?;
        let is_time = |seconds: f32| (0.0..f32::INFINITY).contains(&seconds);
        require(is_time(self.adaptation) && is_time(self.elapsed), "an exposure's times", "finite, and 0 or more")
    }

    /// The share of the gap that one frame closes.
    pub(crate) fn step(&self) -> f32 {
        if self.adaptation == 0.0 { 1.0 } else { -(-self.elapsed / self.adaptation).exp_m1() }
    }
}

/// The [`View::jitter`](crate::View::jitter) for a frame: Halton's points in bases 2 and 3, from -0.5 to 0.5 pixels,
/// which repeat after `phases` frames.
///
/// Upscalers ask for 8 phases times the square of their scale.
pub fn jitter_sequence(frame: u64, phases: u32) -> Vec2 {
    // Point 0 is the pixel's corner.
    let point = frame % u64::from(phases.max(1)) + 1;
    let mirrored_digits = |base: u64| {
        let digits = std::iter::successors(Some(point), |rest| (*rest >= base).then_some(rest / base));
        digits.zip(1..).map(|(rest, place)| (rest % base) as f32 / (base as f32).powi(place)).sum::<f32>()
    };
    Vec2::new(mirrored_digits(2), mirrored_digits(3)) - 0.5
}
