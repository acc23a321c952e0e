//! The lobes as the lighting model states them, summed over directions to the light. The normal is +Z, and the viewer
//! is towards -X.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec3;

const STEPS: u32 = 200;

#[derive(Clone, Copy, Debug)]
pub enum Highlight {
    Physical { roughness: f64, f0: f64 },
    Classic { shininess: f64 },
}

impl Highlight {
    fn reflected(self, v: DVec3, l: DVec3) -> f64 {
        let h = (v + l).normalize();
        match self {
            Self::Classic { shininess } => h.z.powf(shininess),
            Self::Physical { roughness, f0 } => {
                let a2 = roughness.powi(4);
                let distribution = a2 / (PI * (h.z * h.z * (a2 - 1.0) + 1.0).powi(2));
                let lambda = |w: DVec3| ((1.0 + a2 * (1.0 / (w.z * w.z) - 1.0)).sqrt() - 1.0) / 2.0;
                let masking = 1.0 / (1.0 + lambda(v) + lambda(l));
                distribution * masking * (f0 + (1.0 - f0) * (1.0 - v.dot(h)).powi(5)) / (4.0 * v.z)
            }
        }
    }
}

/// Integrates `integrand(direction, lobe's value)` over the hemisphere. It must be even in Y.
pub fn integrate(lobe: Highlight, n_dot_v: f64, integrand: impl Fn(DVec3, f64) -> f64) -> f64 {
    let view = DVec3::new(-(1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let mirror = n_dot_v.acos();
    let mut sum = 0.0;
    // Angles in and out of the plane of view, both from the mirror direction.
    for (along, along_step) in steps(-FRAC_PI_2 - mirror, FRAC_PI_2 - mirror) {
        let (x, z) = (mirror + along).sin_cos();
        for (across, across_step) in steps(0.0, FRAC_PI_2) {
            let (y, ring) = across.sin_cos();
            let light = DVec3::new(x * ring, y, z * ring);
            sum += integrand(light, lobe.reflected(view, light)) * 2.0 * ring * along_step * across_step;
        }
    }
    sum
}

/// Midpoints and lengths of steps that are finest near zero, where the sharpest lobe is.
fn steps(from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
    const FINEST: f64 = 1e-3;
    let start = (from / FINEST).asinh();
    let step = ((to / FINEST).asinh() - start) / f64::from(STEPS);
    let middles = (0..STEPS).map(move |index| start + (f64::from(index) + 0.5) * step);
    middles.map(move |middle| (FINEST * middle.sinh(), FINEST * middle.cosh() * step))
}
