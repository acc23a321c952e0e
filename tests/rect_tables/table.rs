//! Reads the table as the shader does.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, DVec4};
use half::f16;

use crate::integration::Highlight;
use crate::ltc_layout::LTC_SIZE;

pub const TABLE: &[u8] = include_bytes!("../../renderer/passes/ltc.bin");

pub fn texel(index: usize) -> DVec4 {
    let channels: [f16; 4] = bytemuck::pod_read_unaligned(&TABLE[index * 8..][..8]);
    DVec4::from(channels.map(f16::to_f64))
}

fn bilinear(layer: usize, at: DVec2) -> DVec4 {
    let size = LTC_SIZE as usize;
    let at = at * (size - 1) as f64;
    let cell = at.floor().min(DVec2::splat((size - 2) as f64));
    let first = (layer * size + cell.y as usize) * size + cell.x as usize;
    let row = |index| texel(index).lerp(texel(index + 1), at.x - cell.x);
    row(first).lerp(row(first + size), at.y - cell.y)
}

/// A fitted lobe.
pub struct Cosine {
    pub albedo: f64,
    centre: f64,
    scale: DVec2,
}

impl Cosine {
    pub fn look_up(lobe: Highlight, n_dot_v: f64) -> Self {
        let (layer, width) = match lobe {
            Highlight::Physical { roughness, f0 } => (usize::from(f0 < 1.0), roughness * roughness),
            Highlight::Classic { shininess } => (2, (2.0 / (shininess + 2.0)).sqrt()),
        };
        let texel = bilinear(layer, DVec2::new(n_dot_v.sqrt(), width.sqrt()));
        let lift = n_dot_v * n_dot_v + width * width;
        Self {
            albedo: texel.w * if layer == 2 { width * width * lift.sqrt() } else { 1.0 },
            centre: (1.0 - n_dot_v * n_dot_v).sqrt() * (n_dot_v + width * texel.x) / lift,
            scale: DVec2::new(texel.y / lift, texel.z) * width,
        }
    }

    /// Into the space where the lobe is a clamped cosine.
    pub fn transform(&self, light: DVec3) -> DVec3 {
        (DVec2::new(light.x - self.centre * light.z, light.y) / self.scale).extend(light.z)
    }

    pub fn value(&self, light: DVec3) -> f64 {
        self.albedo * light.z / (PI * self.scale.element_product() * self.transform(light).length_squared().powi(2))
    }
}
