//! The specular lobes to be fitted, around the normal +Z, and weighted samples of them.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

const RINGS: u32 = 192;
const SPOKES: u32 = 48;

/// A family of highlights. Its `width` is GGX's alpha, or `sqrt(2 / (shininess + 2))`, which is about as wide.
#[derive(Clone, Copy)]
pub enum Lobe {
    /// GGX with height-correlated Smith masking and Schlick's Fresnel term, times N.L.
    Physical { f0: f64 },
    /// Blinn-Phong, which has no N.L.
    Classic,
}

/// A direction to the light as its slope, `xy / z`, and the part of the lobe's integral that it stands for.
pub struct Sample {
    pub slope: DVec2,
    pub energy: f64,
}

impl Lobe {
    /// Covers the half of the lobe where Y is positive; the other half mirrors it, and is counted in the energies.
    pub fn samples(self, view: DVec3, width: f64) -> Vec<Sample> {
        let cells = (0..RINGS).flat_map(|ring| (0..SPOKES).map(move |spoke| (ring, spoke)));
        let samples = cells.filter_map(|(ring, spoke)| {
            // Half vectors are spread like GGX's, whose tails are at least as long as either lobe's.
            let tilt = (f64::from(ring) + 0.5) / f64::from(RINGS) * PI / 2.0;
            let turn = (f64::from(spoke) + 0.5) / f64::from(SPOKES) * PI;
            let half = (DVec2::from_angle(turn) * width * tilt.tan()).extend(1.0).normalize();
            let probability = (2.0 * tilt).sin() * PI / 2.0 / f64::from(RINGS * SPOKES);
            let solid_angle = probability * 4.0 * view.dot(half) / (ggx(half, width) * half.z);
            let light = -view.reflect(half);
            (light.z > 0.0).then(|| Sample {
                slope: light.truncate() / light.z,
                energy: self.value(view, half, light, width) * solid_angle,
            })
        });
        samples.collect()
    }

    fn value(self, view: DVec3, half: DVec3, light: DVec3, width: f64) -> f64 {
        match self {
            Self::Physical { f0 } => {
                let stretched = |cosine: f64| (width * width + (1.0 - width * width) * cosine * cosine).sqrt();
                let visibility = 0.5 / (light.z * stretched(view.z) + view.z * stretched(light.z));
                let fresnel = f0 + (1.0 - f0) * (1.0 - view.dot(half)).powi(5);
                ggx(half, width) * visibility * fresnel * light.z
            }
            Self::Classic => half.z.powf(2.0 / (width * width) - 2.0),
        }
    }
}

fn ggx(half: DVec3, alpha: f64) -> f64 {
    alpha * alpha / (PI * (half.truncate().length_squared() + (alpha * half.z).powi(2)).powi(2))
}
