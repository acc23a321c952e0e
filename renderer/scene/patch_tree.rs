//! An environment's light, summed over the patches of a quadtree on the sphere.
//!
//! The prefilter takes large patches where a lobe varies slowly and small ones near its peak. A patch stands where its
//! light is centred, so a sun is counted once, whole and in its place, at whatever level it is taken.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::panorama::share_above;

/// The layout of `Patch` in `layout.rs`: the unit direction, the share of the sphere, and the radiance times that share.
pub(crate) type Patch = [f32; 8];

#[derive(Clone, Copy, Default)]
struct Sum {
    /// Directions, weighted by their light.
    moment: Vec3,
    share: f32,
    light: Vec3,
}

impl Sum {
    fn add(&mut self, other: &Self) {
        self.moment += other.moment;
        self.share += other.share;
        self.light += other.light;
    }

    fn patch(&self) -> Patch {
        let [x, y, z] = self.moment.as_dvec3().normalize_or_zero().as_vec3().to_array();
        [x, y, z, self.share, self.light.x, self.light.y, self.light.z, 0.0]
    }
}

/// Every level from the root down to `4^depth` leaves. The children of a level's patch `i` are the next level's `4i` on.
pub(super) fn build([width, height]: [usize; 2], texels: &[Vec3], depth: u32) -> Vec<Patch> {
    puffin::profile_function!();
    let side = 1 << depth;
    // Texels that are larger than leaves are split, so that each leaf gets some.
    let (across, down) = ((4 * side as usize).div_ceil(width), (2 * side as usize).div_ceil(height));
    let (columns, rows) = ((width * across) as f64, (height * down) as f64);
    let headings = (0..width * across).map(|x| (x / across, TAU * ((x as f64 + 0.5) / columns - 0.5)));
    let headings = Vec::from_iter(headings.map(|(x, angle)| (x, DVec2::from_angle(angle).as_vec2())));
    let mut level = vec![Sum::default(); 1 << (2 * depth)];
    for y in 0..height * down {
        let share = ((share_above((y + 1) as f64 / rows) - share_above(y as f64 / rows)) / columns) as f32;
        let (sine, cosine) = ((PI * (y as f64 + 0.5) / rows) as f32).sin_cos();
        let row = &texels[y / down * width..];
        for &(x, heading) in &headings {
            let (direction, light) = (Vec3::new(sine * heading.x, cosine, sine * heading.y), row[x] * share);
            // A black patch has a place too, since it darkens the mean.
            let moment = direction * (light.element_sum() + 1e-12 * share);
            level[leaf_of(direction, side)].add(&Sum { moment, share, light });
        }
    }
    let mut patches = Vec::new();
    while !level.is_empty() {
        patches.extend(level.iter().rev().map(Sum::patch));
        let join = |children: &[Sum; 4]| {
            let mut sum = Sum::default();
            children.iter().for_each(|child| sum.add(child));
            sum
        };
        level = level.as_chunks().0.iter().map(join).collect();
    }
    patches.reverse();
    patches
}

/// Unfolds the sphere as an octahedron, and numbers its cells along a Z-order curve.
fn leaf_of(direction: Vec3, side: u32) -> usize {
    let flat = direction.xz() / direction.abs().element_sum();
    let unfolded = if direction.y < 0.0 { (Vec2::ONE - flat.yx().abs()).copysign(flat) } else { flat };
    let cell = ((unfolded + 1.0) * (0.5 * side as f32)).as_uvec2().min(UVec2::splat(side - 1));
    let spread = [(4, 0x0F0F), (2, 0x3333), (1, 0x5555)]
        .iter()
        .fold(cell, |bits, &(by, keep)| (bits | bits << by as u32) & keep as u32);
    (spread.x | spread.y << 1) as usize
}
