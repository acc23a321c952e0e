//! Converts specular-glossiness colours and textures to metallic-roughness ones.

use glam::{Vec3, Vec4};
use image::{Rgba, RgbaImage};

use crate::scene::decode_srgb;

/// What a dielectric reflects, head on.
const DIELECTRIC: f32 = 0.04;

/// Which texture a conversion makes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Output {
    BaseColor,
    MetallicRoughness,
}

/// A surface in linear values.
#[derive(Clone, Copy)]
pub(super) struct SpecularGlossiness {
    /// Colour and alpha.
    pub diffuse: Vec4,
    /// Colour and glossiness.
    pub specular: Vec4,
}

impl SpecularGlossiness {
    pub fn to_bits(self) -> [u32; 8] {
        bytemuck::cast([self.diffuse, self.specular])
    }

    pub fn from_bits(bits: [u32; 8]) -> Self {
        let [diffuse, specular] = bytemuck::cast(bits);
        Self { diffuse, specular }
    }

    /// The base colour, metallic and roughness that reflect as much, diffusely and specularly.
    pub fn convert(self) -> (Vec4, f32, f32) {
        let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
        let specular = self.specular.truncate();
        // Both models dim their diffuse term by what is reflected: this is base * (1 - metallic).
        let diffuse = self.diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
        // With specular = DIELECTRIC * (1 - metallic) + base * metallic, removing base leaves a quadratic.
        let b = brightness(diffuse) + brightness(specular) - 2.0 * DIELECTRIC;
        let c = DIELECTRIC - brightness(specular);
        let root = ((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC);
        let metallic = if c < 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
        // The sum of base * (1 - metallic) and base * metallic.
        let metal = if c < 0.0 { specular - DIELECTRIC * (1.0 - metallic) } else { Vec3::ZERO };
        let base = (diffuse + metal).clamp(Vec3::ZERO, Vec3::ONE);
        (base.extend(self.diffuse.w), metallic, (1.0 - self.specular.w).clamp(0.0, 1.0))
    }

    /// Converts each texel, with `self` as the factors, at the size of the larger image.
    pub fn convert_images(
        self,
        diffuse: Option<&RgbaImage>,
        specular: Option<&RgbaImage>,
        output: Output,
    ) -> RgbaImage {
        let sizes = diffuse.into_iter().chain(specular).map(RgbaImage::dimensions);
        let (width, height) = sizes.max_by_key(|(width, height)| width * height).unwrap_or((1, 1));
        let linear: [f32; 256] = std::array::from_fn(|byte| decode_srgb(byte as f32 / 255.0));
        RgbaImage::from_fn(width, height, |x, y| {
            let texel = |image: &RgbaImage| {
                let Rgba([r, g, b, a]) = image[(x * image.width() / width, y * image.height() / height)];
                Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)])).extend(f32::from(a) / 255.0)
            };
            let surface = Self {
                diffuse: self.diffuse * diffuse.map_or(Vec4::ONE, texel),
                specular: self.specular * specular.map_or(Vec4::ONE, texel),
            };
            let (base, metallic, roughness) = surface.convert();
            let values = match output {
                Output::BaseColor => base.truncate().map(encode_srgb).extend(base.w),
                Output::MetallicRoughness => Vec4::new(1.0, roughness, metallic, 1.0),
            };
            Rgba(values.to_array().map(|value| (value * 255.0 + 0.5) as u8))
        })
    }
}

pub(super) fn encode_srgb(value: f32) -> f32 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
