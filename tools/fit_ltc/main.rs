//! Fits the tables of linearly transformed cosines that light rects: `cargo run --example fit_ltc [FILE]`.
//!
//! The transforms are those that keep the horizon where it is, so the shader clips a rect once, and exactly. Seen in
//! slopes (`xy / z`), such a cosine is a Student's t distribution with a centre and two scales, and reweighted means
//! find those without a search. `shaders-glsl/include/rect_light.glsl` decodes what `texel` encodes.

mod lobes;
#[path = "../../renderer/passes/ltc_layout.rs"]
mod ltc_layout;

use std::path::PathBuf;
use std::{env, fs, io};

use glam::{DVec2, DVec3};
use half::f16;

use lobes::{Lobe, Sample};
use ltc_layout::{LTC_LAYERS, LTC_SIZE};

const LAYERS: [Lobe; LTC_LAYERS as usize] = [Lobe::Physical { f0: 1.0 }, Lobe::Physical { f0: 0.04 }, Lobe::Classic];
const ITERATIONS: u32 = 40;

fn main() -> io::Result<()> {
    let committed = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("renderer/passes/ltc.bin");
    let path = env::args_os().nth(1).map_or_else(committed, PathBuf::from);
    let axis = || (0..LTC_SIZE).map(|index| (f64::from(index) / f64::from(LTC_SIZE - 1)).powi(2));
    let mut bytes = Vec::new();
    for lobe in LAYERS {
        for width in axis() {
            // The edges of the table are limits, so they are fitted just inside.
            let row = axis().flat_map(|cosine| texel(lobe, cosine.clamp(1e-4, 0.9995), width.max(1e-4)));
            bytes.extend(row.flat_map(|value| f16::from_f64(value).to_le_bytes()));
        }
    }
    let unfinished = path.with_extension("part");
    fs::write(&unfinished, bytes)?;
    fs::rename(unfinished, &path)?;
    println!("wrote {}", path.display());
    Ok(())
}

/// The lobe's centre, two scales and albedo, each relative to its trend, so that even the sharpest lobe survives f16
/// and bilinear filtering.
fn texel(lobe: Lobe, cosine: f64, width: f64) -> [f64; 4] {
    let sine = (1.0 - cosine * cosine).sqrt();
    let samples = lobe.samples(DVec3::new(-sine, 0.0, cosine), width);
    let albedo: f64 = samples.iter().map(|sample| sample.energy).sum();
    let lift = cosine * cosine + width * width;
    let albedo_trend = match lobe {
        Lobe::Physical { .. } => 1.0,
        Lobe::Classic => width * width * lift.sqrt(),
    };
    let scale_trend = DVec2::new(width / lift, width);
    let (centre, scale) = fit(&samples, sine * cosine / lift, scale_trend);
    let scale = scale / scale_trend;
    [(centre * lift / sine - cosine) / width, scale.x, scale.y, albedo / albedo_trend]
}

/// Refines a first guess into the most likely fit, by expectation maximisation.
fn fit(samples: &[Sample], mut centre: f64, mut scale: DVec2) -> (f64, DVec2) {
    for _ in 0..ITERATIONS {
        let (mut total, mut shift, mut squares) = (0.0, 0.0, DVec2::ZERO);
        for sample in samples {
            let offset = sample.slope - DVec2::new(centre, 0.0);
            let weight = sample.energy / (1.0 + (offset / scale).length_squared());
            total += weight;
            shift += weight * offset.x;
            squares += weight * offset * offset;
        }
        centre += shift / total;
        scale = (2.0 * squares / total).map(f64::sqrt);
    }
    (centre, scale)
}
