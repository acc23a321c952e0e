//! The light that a scene with none is shown in.

use anyhow::Result;
use lucerna::glam::Vec3;
use lucerna::scene::{Environment, EnvironmentMap};

/// Where each is, its half width and height as slopes, and its radiance: a key to the upper left of the framing camera,
/// a fill to its right, a strip behind the subject, and a panel overhead.
const SOFT_BOXES: [(Vec3, [f32; 2], f32); 4] = [
    (Vec3::new(-0.15, 0.75, 1.0), [0.36, 0.26], 4.2),
    (Vec3::new(1.0, 0.3, -0.1), [0.22, 0.36], 1.7),
    (Vec3::new(-1.0, 0.45, -0.7), [0.12, 0.42], 3.5),
    (Vec3::new(0.1, 1.0, -0.2), [0.3, 0.3], 1.5),
];

/// A grey room with soft boxes, in which a white surface is nearly white at exposure 1. The background stays black.
pub fn environment() -> Result<Environment> {
    let boxes = SOFT_BOXES.map(|(toward, half_size, radiance)| {
        let right = toward.cross(Vec3::Y).normalize();
        ([right, right.cross(toward.normalize()), toward.normalize()], half_size, radiance)
    });
    // A small map is quick to prefilter, also on a software device.
    let map = EnvironmentMap::from_fn([256, 128], |direction| {
        let walls = 0.33 + 0.17 * ((direction.y + 0.25) / 0.5).clamp(0.0, 1.0);
        let lamps = boxes.iter().map(|(axes, [half_width, half_height], radiance)| {
            let [x, y, ahead] = axes.map(|axis| axis.dot(direction));
            let inside = (half_width * ahead - x.abs()).min(half_height * ahead - y.abs());
            radiance * (0.5 + inside / 0.06).clamp(0.0, 1.0)
        });
        Vec3::splat(walls + lamps.sum::<f32>())
    })?;
    Ok(Environment { sky: false, ..Environment::new(map) })
}
