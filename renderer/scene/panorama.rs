//! Equirectangular images: which direction a texel shows, and how much of the sphere it covers.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3};

/// Where a panorama shows a direction, given as its parts to the right, upward and ahead. Ahead is in the middle.
pub(super) fn uv_of(direction: DVec3) -> DVec2 {
    let DVec3 { x: right, y: up, z: ahead } = direction;
    DVec2::new(0.5 + right.atan2(ahead) / TAU, right.hypot(ahead).atan2(up) / PI)
}

/// The share of the sphere that lies above the height `v`, which is 0 at the top and 1 at the bottom.
pub(super) fn share_above(v: f64) -> f64 {
    (PI * v / 2.0).sin().powi(2)
}

/// Gives the mipmap that follows one of that size. It holds as much light in all, whether the sides are even or odd.
pub(super) fn halved(size: [usize; 2], texels: &[Vec3]) -> Vec<Vec3> {
    let (columns, rows) = (overlaps(size[0], |u| u), overlaps(size[1], share_above));
    let width = (size[0] / 2).max(1);
    let mut halved = vec![Vec3::ZERO; width * (size[1] / 2).max(1)];
    for &(y, new_y, row_weight) in &rows {
        let (from, to) = (&texels[y * size[0]..], &mut halved[new_y * width..]);
        for &(x, new_x, weight) in &columns {
            to[new_x] += from[x] * (weight * row_weight);
        }
    }
    halved
}

/// Each pair of one of `count` spans and one of half as many that overlap, with the share of the latter that does.
fn overlaps(count: usize, measure: fn(f64) -> f64) -> Vec<(usize, usize, f32)> {
    let new_count = (count / 2).max(1);
    let edges = |index: usize, count: usize| [index, index + 1].map(|edge| measure(edge as f64 / count as f64));
    let pairs = (0..new_count)
        .flat_map(|new| (new * count / new_count..((new + 1) * count).div_ceil(new_count)).map(move |old| (old, new)));
    let weigh = |(old, new)| {
        let ([start, end], [new_start, new_end]) = (edges(old, count), edges(new, new_count));
        (old, new, ((end.min(new_end) - start.max(new_start)) / (new_end - new_start)) as f32)
    };
    pairs.map(weigh).collect()
}
