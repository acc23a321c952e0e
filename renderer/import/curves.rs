//! An animation sampler: values that change with time.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Quat;

use super::accessors::Accessor;
use super::buffers::Buffers;
use super::document::{AnimationSampler, Interpolation, Whole, unit_rotation};
use super::error::{Result, ensure, within};

pub(super) const FRAMES_A_SECOND: f64 = 60.0;

#[derive(Clone)]
pub(super) struct Curve {
    /// In seconds. There is at least one, and they never fall.
    times: Arc<[f32]>,
    /// For each time its value or, in a spline, the tangent that leads in, the value, and the tangent that leads out.
    values: Arc<[f32]>,
    /// How many numbers one value has.
    pub width: usize,
    interpolation: Interpolation,
    /// The length of its animation, after which it starts again.
    period: f32,
}

impl Curve {
    pub fn at<const N: usize>(&self, frame: i64) -> [f32; N] {
        let mut value = [0.0; N];
        self.fill(self.span(frame), &mut value);
        value
    }

    pub fn all_at(&self, frame: i64, value: &mut [f32]) {
        self.fill(self.span(frame), value);
    }

    pub fn rotation_at(&self, frame: i64) -> Quat {
        let rotation = |span| {
            let mut value = [0.0; 4];
            self.fill(span, &mut value);
            unit_rotation(value.into())
        };
        match self.span(frame) {
            (key, share) if share > 0.0 && self.interpolation == Interpolation::Linear => {
                rotation((key, 0.0)).slerp(rotation((key + 1, 0.0)), share).normalize()
            }
            span => rotation(span),
        }
    }

    /// The key that `frame` follows, and how far it is toward the next. Outside the keys the nearest one holds.
    fn span(&self, frame: i64) -> (usize, f32) {
        let seconds = frame as f64 / FRAMES_A_SECOND;
        // Rounded as the keys are, so that a frame that falls on one meets it.
        let time = match seconds as f32 {
            time if (0.0..=self.period).contains(&time) || self.period <= 0.0 => time,
            _ => seconds.rem_euclid(self.period.into()) as f32,
        };
        match self.times.partition_point(|&key| key <= time) {
            0 => (0, 0.0),
            next if next == self.times.len() => (next - 1, 0.0),
            next => (next - 1, (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1])),
        }
    }

    fn fill(&self, (key, t): (usize, f32), value: &mut [f32]) {
        let rows = |first: usize, weights: &[f32], value: &mut [f32]| {
            for (i, number) in value.iter_mut().enumerate() {
                *number = (first..).zip(weights).map(|(row, weight)| weight * self.values[row * self.width + i]).sum();
            }
        };
        match self.interpolation {
            Interpolation::Linear if t > 0.0 => {
                // In this form a value that holds still comes out unchanged.
                let (from, to) = (&self.values[key * self.width..], &self.values[(key + 1) * self.width..]);
                value.iter_mut().enumerate().for_each(|(i, number)| *number = from[i] + t * (to[i] - from[i]));
            }
            Interpolation::CubicSpline if t > 0.0 => {
                let (length, rest) = (self.times[key + 1] - self.times[key], 1.0 - t);
                let arrived = t * t * (3.0 - 2.0 * t);
                rows(3 * key + 1, &[1.0 - arrived, length * t * rest * rest, -length * t * t * rest, arrived], value);
            }
            Interpolation::CubicSpline => rows(3 * key + 1, &[1.0], value),
            Interpolation::Linear | Interpolation::Step => rows(key, &[1.0], value),
        }
    }
}

/// Reads curves. Those that share an accessor share its numbers.
pub(super) struct CurveReader<'a> {
    buffers: &'a Buffers<'a>,
    times: HashMap<Whole, Arc<[f32]>>,
    values: HashMap<Whole, Arc<[f32]>>,
}

impl<'a> CurveReader<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, times: HashMap::new(), values: HashMap::new() }
    }

    pub fn times(&mut self, sampler: &AnimationSampler) -> Result<Arc<[f32]>> {
        if let Some(times) = self.times.get(&sampler.input) {
            return Ok(times.clone());
        }
        within("input", || {
            let accessor = Accessor::open(self.buffers, sampler.input, 1..=1)?;
            let times = self.numbers(&accessor)?;
            within(accessor.item, || {
                ensure!(!times.is_empty(), "it has no times");
                ensure!(times.is_sorted(), "its times are out of order");
                Ok(())
            })?;
            self.times.insert(sampler.input, times.clone());
            Ok(times)
        })
    }

    /// `width` is the numbers in a value, or `None` for morph weights, which are any number of scalars.
    pub fn curve(&mut self, sampler: &AnimationSampler, width: Option<usize>, period: f32) -> Result<Curve> {
        let (times, interpolation) = (self.times(sampler)?, sampler.interpolation);
        within("output", || {
            let components = width.unwrap_or(1);
            let accessor = Accessor::open(self.buffers, sampler.output, components..=components)?;
            let Accessor { item, count, .. } = accessor;
            let rows = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
            let fits = if width.is_some() { count == rows } else { count.is_multiple_of(rows) };
            ensure!(fits, "{item} has {count} elements, where {} times need {rows}", times.len());
            let values = match self.values.get(&sampler.output) {
                Some(values) => values.clone(),
                None => self.numbers(&accessor)?,
            };
            self.values.insert(sampler.output, values.clone());
            Ok(Curve { width: values.len() / rows, times, values, interpolation, period })
        })
    }

    fn numbers(&self, accessor: &Accessor) -> Result<Arc<[f32]>> {
        self.buffers.files.reserve(accessor.count as u64 * size_of::<[f32; 4]>() as u64)?;
        Ok(accessor.numbers()?.into())
    }
}
