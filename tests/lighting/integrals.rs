//! Environments to test with, and what they do to a surface, summed texel by texel.

use crate::prelude::*;

/// Each texel's direction, solid angle and radiance.
pub struct Panorama {
    size: [u32; 2],
    texels: Vec<(DVec3, f64, DVec3)>,
}

/// Differs along every axis, and in every colour.
pub fn gradient(direction: DVec3) -> DVec3 {
    dvec3(1.0 + 0.8 * direction.x, 0.6 + 0.5 * direction.y, 0.3 + 0.25 * direction.z + 0.4 * direction.x.powi(2))
}

impl Panorama {
    pub fn new(size: [u32; 2], radiance: impl Fn(DVec3) -> DVec3) -> Self {
        let step = dvec2(TAU, PI) / DVec2::from(size.map(f64::from));
        let texels = image_of(size, |pixel| {
            let (heading, descent) = (pixel.x * step.x - PI, pixel.y * step.y);
            let direction = dvec3(descent.sin() * heading.cos(), descent.cos(), descent.sin() * heading.sin());
            (direction, step.x * 2.0 * descent.sin() * (step.y / 2.0).sin(), radiance(direction))
        });
        Self { size, texels: texels.pixels }
    }

    /// Gives one texel that illuminance, and returns its direction.
    pub fn add_sun(&mut self, [x, y]: [u32; 2], illuminance: DVec3) -> DVec3 {
        let (direction, solid_angle, radiance) = &mut self.texels[(y * self.size[0] + x) as usize];
        *radiance += illuminance / *solid_angle;
        *direction
    }

    pub fn environment(&self) -> Outcome<Environment> {
        Ok(Environment::new(EnvironmentMap::new(self.size, self.texels.iter().map(|it| it.2.as_vec3()).collect())?))
    }

    pub fn integral(&self, weight: impl Fn(DVec3) -> DVec3) -> DVec3 {
        self.texels.iter().map(|&(direction, solid_angle, radiance)| weight(direction) * radiance * solid_angle).sum()
    }

    /// The irradiance over π.
    pub fn diffuse(&self, normal: DVec3) -> DVec3 {
        self.integral(|direction| DVec3::splat(direction.dot(normal).max(0.0) / PI))
    }

    /// What a physical surface sends to the eye, by the manual's formula. `white` is a panorama of 1.
    pub fn physical(
        &self,
        white: &Self,
        base: DVec3,
        metallic: f64,
        roughness: f64,
        normal: DVec3,
        to_eye: DVec3,
    ) -> DVec3 {
        let f0 = DVec3::splat(0.04).lerp(base, metallic);
        let lobe = |f0| move |to_light| ggx(f0, roughness, normal, to_eye, to_light);
        let (albedo, lost) = (white.integral(lobe(f0)), 1.0 - white.integral(lobe(DVec3::ONE)));
        let kept = lost * (f0 + (1.0 - f0) / 21.0);
        let scattered = albedo * kept / (1.0 - kept);
        self.integral(lobe(f0))
            + (scattered + base * (1.0 - metallic) * (1.0 - albedo - scattered)) * self.diffuse(normal)
    }
}

/// glTF's specular term, times N.L.
fn ggx(f0: DVec3, roughness: f64, normal: DVec3, to_eye: DVec3, to_light: DVec3) -> DVec3 {
    let (halfway, alpha2) = ((to_light + to_eye).normalize_or_zero(), roughness.powi(4));
    let [n_l, n_v, n_h] = [to_light, to_eye, halfway].map(|direction| normal.dot(direction).max(0.0));
    let distribution = alpha2 / (PI * (n_h * n_h * (alpha2 - 1.0) + 1.0).powi(2));
    let masking = |cosine: f64| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
    let visibility = 0.5 / (n_v * masking(n_l) + n_l * masking(n_v));
    (f0 + (1.0 - f0) * (1.0 - to_eye.dot(halfway)).powi(5)) * distribution * visibility * n_l
}
