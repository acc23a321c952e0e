//! How a luminaire's intensity varies with direction, as an IES file measures it.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::SceneError;
use super::error::{require, require_non_negative};
use super::pattern::bilinear;

/// The most steps of the grid: between the first and the last vertical angle, and around the axis.
const MOST_STEPS: [usize; 2] = [720, 360];

/// A table of type C photometry, scaled so that its brightest direction is 1. Any number of lights can share one.
///
/// The vertical angle is 0° along the light's -Z and 180° along its +Z. The horizontal angle is 0° toward its +X and
/// 90° toward its +Y. It is kept on an even grid, at 4 bytes a value and at most 1 MB, on the device too.
#[derive(Clone, Debug, PartialEq)]
pub struct LightProfile {
    /// The first and last vertical angle, in degrees. No light goes outside them.
    pub(crate) vertical: [f32; 2],
    /// The values in each half plane, and the number of those, which are spread around the whole axis.
    pub(crate) size: [u32; 2],
    pub(crate) values: Vec<f32>,
    peak: f32,
}

impl LightProfile {
    /// Takes rising angles in degrees, and for each horizontal angle in turn the candela at each vertical one.
    ///
    /// The horizontal angles say what symmetry there is. A single one is the same all around. From 0° to 90° they are
    /// mirrored into each quadrant, and from 0° to 180° or 90° to 270° into the other half. From 0° to beyond 180° they
    /// go all the way round.
    pub fn new(vertical: &[f32], horizontal: &[f32], candela: &[f32]) -> Result<Self, SceneError> {
        let rise = |angles: &[f32], most: f32| {
            angles.is_sorted_by(|a, b| a < b) && angles.iter().all(|angle| (0.0..=most).contains(angle))
        };
        let is_usable =
            vertical.len() >= 2 && rise(vertical, 180.0) && vertical[vertical.len() - 1] - vertical[0] > 0.01;
        require(is_usable, "a profile's vertical angles", "two or more, rising within 0° to 180°")?;
        require(rise(horizontal, 360.0), "a profile's horizontal angles", "rising within 0° to 360°")?;
        let planes = all_around(horizontal)?;
        let is_whole = Some(candela.len()) == vertical.len().checked_mul(horizontal.len());
        require(is_whole, "a profile's data", "one value for each pair of angles")?;
        require_non_negative(candela, "a profile's intensity")?;

        let range = [vertical[0], vertical[vertical.len() - 1]];
        let along = even_steps(vertical, range, MOST_STEPS[0]);
        let mut around =
            even_steps(&Vec::from_iter(planes.iter().map(|&(angle, _)| angle)), [0.0, 360.0], MOST_STEPS[1]);
        // 360° is 0° again.
        around.pop();
        let between = |values: &[f32], share: f32| values[0] + (values[1] - values[0]) * share;
        let value = |(plane, turn): (usize, f32), (row, share): (usize, f32)| {
            let in_plane = |plane: usize| between(&candela[planes[plane].1 * vertical.len() + row..], share);
            between(&[in_plane(plane), in_plane(plane + 1)], turn).max(0.0)
        };
        let mut values =
            Vec::from_iter(around.iter().flat_map(|&plane| along.iter().map(move |&row| value(plane, row))));
        let peak = values.iter().copied().fold(0.0, f32::max);
        require(peak > 0.0, "a profile's intensity", "more than 0 in some direction")?;
        values.iter_mut().for_each(|value| *value /= peak);
        let size = [along.len() as u32, around.len() as u32];
        Ok(Self { vertical: range, size, values, peak })
    }

    /// The measured intensity in the brightest direction. A physical light of this power shines as was measured.
    pub fn peak_candela(&self) -> f32 {
        self.peak
    }

    /// The factor, from 0 to 1, at a vertical and a horizontal angle in radians.
    pub fn at(&self, vertical: f64, horizontal: f64) -> f64 {
        let ([first, last], [rows, planes]) = (self.vertical.map(f64::from), self.size.map(f64::from));
        let share = (vertical.to_degrees() - first) / (last - first);
        if !(0.0..=1.0 + 1e-9).contains(&share) {
            return 0.0;
        }
        let place = DVec2::new(share * (rows - 1.0), horizontal / TAU * planes);
        bilinear(self.size, [false, true], place, |index| DVec3::splat(self.values[index].into())).x
    }
}

/// The angles that the symmetry gives, which span 0° to 360°, each with the index of the measured one that it repeats.
fn all_around(horizontal: &[f32]) -> Result<Vec<(f32, usize)>, SceneError> {
    let mut planes = Vec::from_iter(horizontal.iter().copied().zip(0..));
    let mirrors: &[f32] = match *horizontal {
        [_] => return Ok(vec![(0.0, 0), (360.0, 0)]),
        [0.0, .., 90.0] => &[90.0, 180.0],
        [0.0, .., 180.0] => &[180.0],
        [90.0, .., 270.0] => &[90.0, 270.0],
        [0.0, .., last] if last > 180.0 => &[],
        _ => {
            let expected = "a single one, or run from 0° to 90°, from 0° to 180° or beyond, or from 90° to 270°";
            return Err(SceneError::OutOfRange { what: "a profile's horizontal angles", expected });
        }
    };
    for mirror in mirrors {
        planes.extend(planes.clone().into_iter().map(|(angle, index)| (2.0 * mirror - angle, index)));
    }
    planes.sort_by(|a, b| a.0.total_cmp(&b.0));
    planes.dedup_by_key(|(angle, _)| *angle);
    if planes[planes.len() - 1].0 < 360.0 {
        planes.push((360.0, 0));
    }
    Ok(planes)
}

/// Spreads points evenly from `first` to `last`: the fewest that meet every angle, or else `most` steps.
/// Each is given as the index of the angle before it, and its share of the way to the next.
fn even_steps(angles: &[f32], [first, last]: [f32; 2], most: usize) -> Vec<(usize, f32)> {
    let (first, span) = (f64::from(first), f64::from(last - first));
    let meets_all = |&steps: &usize| {
        let places = angles.iter().map(|&angle| (f64::from(angle) - first) / span * steps as f64);
        places.into_iter().all(|place| (place - place.round()).abs() * span < 1e-3 * steps as f64)
    };
    let steps = (1..most).find(meets_all).unwrap_or(most);
    let locate = |step: usize| {
        let angle = (first + span * step as f64 / steps as f64) as f32;
        let before = angles.partition_point(|&known| known <= angle).clamp(1, angles.len() - 1) - 1;
        (before, ((angle - angles[before]) / (angles[before + 1] - angles[before])).clamp(0.0, 1.0))
    };
    (0..=steps).map(locate).collect()
}
