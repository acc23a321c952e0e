//! Nodes that circle a point, which is the motion that benchmarks time.

use std::f64::consts::TAU;

use glam::DVec3;

use super::curves::FRAMES_A_SECOND;
use crate::scene::{NodeId, Scene, SceneError};

/// Nodes are posed this many at a time, so that they are still in the first-level cache when the scene moves them.
const CHUNK: usize = 64;

/// Nodes that circle their rest positions in the XZ plane.
///
/// At frame `n` a node's local translation is `rest + radius * (cos a, 0, sin a)`, with
/// `a = 2π * (n / 60) / period + phase`.
#[derive(Clone, Debug, Default)]
pub struct Orbits {
    circles: Vec<Circle>,
    turns_a_frame: Vec<f64>,
    first_turn: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Circle {
    node: NodeId,
    rest: DVec3,
    radius: f64,
}

impl Orbits {
    /// Adds a node. `period` is in seconds, negative to go the other way, and not 0; `phase` is in radians.
    pub fn add(&mut self, node: NodeId, rest: DVec3, radius: f64, period: f64, phase: f64) {
        self.circles.push(Circle { node, rest, radius });
        self.turns_a_frame.push(1.0 / (FRAMES_A_SECOND * period));
        self.first_turn.push(phase / TAU);
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.circles.len()
    }

    /// Whether nothing orbits.
    pub fn is_empty(&self) -> bool {
        self.circles.is_empty()
    }

    /// Each node, with its centre and its `[radius, period, phase]`.
    pub(super) fn keys(&self) -> impl Iterator<Item = (NodeId, (DVec3, [f64; 3]))> {
        self.circles.iter().zip(self.turns_a_frame.iter().zip(&self.first_turn)).map(|(circle, (rate, start))| {
            (circle.node, (circle.rest, [circle.radius, 1.0 / (FRAMES_A_SECOND * rate), start * TAU]))
        })
    }

    /// Moves every node to its place at `frame`, which may be negative. Allocates nothing.
    ///
    /// Fails if a node was removed or its place is not finite; some other nodes may have moved by then.
    pub fn pose(&self, scene: &mut Scene, frame: i64) -> Result<(), SceneError> {
        puffin::profile_function!();
        let Some(first) = self.circles.first() else { return Ok(()) };
        let mut moves = [(first.node, DVec3::ZERO); CHUNK];
        let (mut sines, mut cosines) = ([0.0; CHUNK], [0.0; CHUNK]);
        let angles = self.turns_a_frame.chunks(CHUNK).zip(self.first_turn.chunks(CHUNK));
        for (circles, (rates, starts)) in self.circles.chunks(CHUNK).zip(angles) {
            for ((sine, cosine), (rate, start)) in sines.iter_mut().zip(&mut cosines).zip(rates.iter().zip(starts)) {
                (*sine, *cosine) = sin_cos_of_turns(frame as f64 * rate + start);
            }
            for ((moved, circle), (&sine, &cosine)) in moves.iter_mut().zip(circles).zip(sines.iter().zip(&cosines)) {
                *moved = (circle.node, circle.rest + circle.radius * DVec3::new(cosine, 0.0, sine));
            }
            scene.set_translations(&moves[..circles.len()])?;
        }
        Ok(())
    }
}

/// Within 1e-10 of the true values. It has no branch or call, so loops over it vectorise.
#[inline]
fn sin_cos_of_turns(turns: f64) -> (f64, f64) {
    // Adding this pushes the fraction out of the mantissa. `f64::round` is a library call without SSE 4.1.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const SINE: [f64; 6] = [-1.0 / 39916800.0, 1.0 / 362880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COSINE: [f64; 7] =
        [1.0 / 479001600.0, -1.0 / 3628800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -1.0 / 2.0, 1.0];
    // Taylor series of a quarter of the angle, which is at most 45°, and then the double-angle rule twice.
    let quarter = (turns - (turns + ROUNDER - ROUNDER)) * (TAU / 4.0);
    let series = |terms: &[f64]| terms[1..].iter().fold(terms[0], |sum, term| sum * (quarter * quarter) + term);
    let doubled = |(sine, cosine): (f64, f64)| (2.0 * sine * cosine, 1.0 - 2.0 * sine * sine);
    doubled(doubled((quarter * series(&SINE), series(&COSINE))))
}
