//! Images for materials, and their mipmaps.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use super::error::require;
use super::{SceneError, TextureFormat};

/// What a texture's bytes mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours: base colour and emissive textures.
    Srgb,
    /// Data: normal, metallic-roughness and occlusion textures.
    Linear,
}

/// An image of 8 bits a channel or of compressed blocks, top row first. Making one needs no scene, so any thread can.
#[derive(Clone)]
pub struct Texture {
    size: [u32; 2],
    color_space: ColorSpace,
    format: TextureFormat,
    levels: Vec<Vec<u8>>,
    is_external: bool,
}

impl Texture {
    /// The longest side, which is what desktop GPUs and lavapipe take.
    pub const MAX_SIDE: u32 = 16384;

    /// A texture without mipmaps.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>, color_space: ColorSpace) -> Result<Self, SceneError> {
        Self::compressed(width, height, TextureFormat::Rgba8, vec![rgba], color_space)
    }

    /// A texture in any format, with as many mipmaps as `levels` has, largest first. It stays so on the device.
    pub fn compressed(
        width: u32,
        height: u32,
        format: TextureFormat,
        levels: Vec<Vec<u8>>,
        color_space: ColorSpace,
    ) -> Result<Self, SceneError> {
        let sides = 1..=Self::MAX_SIDE;
        require(sides.contains(&width) && sides.contains(&height), "a texture's side", "from 1 to 16384")?;
        let counts = 1..=width.max(height).ilog2() as usize + 1;
        require(counts.contains(&levels.len()), "a texture's mipmaps", "at least one, and none past 1x1")?;
        let is_data = matches!(format, TextureFormat::Bc4 | TextureFormat::Bc5);
        require(!is_data || color_space == ColorSpace::Linear, "a BC4 or BC5 texture", "linear")?;
        let texture = Self { size: [width, height], color_space, format, levels, is_external: false };
        let is_whole = |(level, bytes): (usize, &Vec<u8>)| bytes.len() == format.bytes_for(texture.size(level));
        let expected =
            if format == TextureFormat::Rgba8 { "4 bytes for each texel" } else { "a block for each 4x4 texels" };
        require(texture.levels.iter().enumerate().all(is_whole), "a texture's data", expected)?;
        Ok(texture)
    }

    /// A texture that shows what [`Renderer::lend_image`](crate::Renderer::lend_image) gives.
    ///
    /// For queries and saved files it is one white texel.
    pub fn external() -> Self {
        let (color_space, format) = (ColorSpace::Linear, TextureFormat::Rgba8);
        Self { size: [1, 1], color_space, format, levels: vec![vec![255; 4]], is_external: true }
    }

    /// Adds all mipmaps, averaged in linear light. They take a third more memory. A compressed texture becomes RGBA.
    pub fn with_mipmaps(self) -> Self {
        puffin::profile_function!();
        let mut texture = self.plain_and_alone();
        for level in 0..texture.size[0].max(texture.size[1]).ilog2() as usize {
            texture.levels.push(texture.halved(level));
        }
        texture
    }

    /// Its first level alone, uncompressed.
    fn plain_and_alone(mut self) -> Self {
        if self.format != TextureFormat::Rgba8 {
            (self.levels, self.format) = (vec![self.rgba(0).into()], TextureFormat::Rgba8);
        }
        self.levels.truncate(1);
        self
    }

    /// Adds mipmaps in which the same share passes `cutoff` once filtered, and in the same places: leaves stay as dense
    /// far away. Their alpha is of use for that test alone.
    pub fn with_cutout_mipmaps(self, cutoff: f32) -> Self {
        let threshold = (cutoff * 255.0).ceil();
        if !(1.0..=255.0).contains(&threshold) {
            return self.with_mipmaps();
        }
        // They are made from the test's result, so that scaling them does not move an edge along a slope of alpha.
        let mut texture = self.plain_and_alone();
        let original = texture.levels[0].clone();
        for alpha in texture.levels[0].iter_mut().skip(3).step_by(4) {
            *alpha = if *alpha >= threshold as u8 { 255 } else { 0 };
        }
        texture = texture.with_mipmaps();
        texture.levels[0] = original;
        let passing = texture.at_least(0);
        let coverage = passing[threshold as usize] as f32 / passing[0] as f32;
        for level in 1..texture.levels.len() {
            let passing = texture.at_least(level);
            let error = |alpha: usize| (passing[alpha] as f32 - coverage * passing[0] as f32).abs();
            let nearness = |alpha: usize| (alpha as f32 - threshold).abs();
            let best =
                (1..256).min_by(|&a, &b| error(a).total_cmp(&error(b)).then(nearness(a).total_cmp(&nearness(b))));
            let scale = threshold / best.unwrap_or(1) as f32;
            for alpha in texture.levels[level].iter_mut().skip(3).step_by(4) {
                *alpha = (f32::from(*alpha) * scale + 1e-3) as u8;
            }
        }
        texture
    }

    /// Width and height of a mipmap; 0 is the full size.
    pub fn size(&self, level: usize) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// What the bytes mean.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// How the texels are stored.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// Whether it was made by [`external`](Self::external).
    pub fn is_external(&self) -> bool {
        self.is_external
    }

    /// One of its mipmaps as RGBA bytes. A compressed one is decoded, at some nanoseconds a texel.
    pub fn rgba(&self, level: usize) -> Cow<'_, [u8]> {
        self.rgba_rows(level, 0..self.size(level)[1].div_ceil(self.format.block_side()))
    }

    /// One texel of the full size.
    #[cfg(feature = "query")]
    pub(crate) fn texel(&self, [x, y]: [u32; 2]) -> [u8; 4] {
        let (side, bytes) = (self.format.block_side(), self.format.block_bytes());
        let block = &self.rows(0, y / side..y / side + 1)[(x / side) as usize * bytes..][..bytes];
        self.format.decode(block)[(y % side * side + x % side) as usize]
    }

    /// Some of a mipmap's rows of blocks, or of texels if it has no blocks.
    pub(crate) fn rows(&self, level: usize, rows: Range<u32>) -> &[u8] {
        let row_bytes = self.format.bytes_for([self.size(level)[0], 1]);
        &self.levels[level][rows.start as usize * row_bytes..rows.end as usize * row_bytes]
    }

    /// The same as RGBA.
    pub(crate) fn rgba_rows(&self, level: usize, rows: Range<u32>) -> Cow<'_, [u8]> {
        let blocks = self.rows(level, rows.clone());
        if self.format == TextureFormat::Rgba8 {
            return blocks.into();
        }
        let [width, height] = self.size(level);
        let (width, height) = (width as usize, (height.min(4 * rows.end) - 4 * rows.start) as usize);
        let mut texels = vec![[0; 4]; width * height];
        for (number, block) in blocks.chunks(self.format.block_bytes()).enumerate() {
            let (left, top) = (number % width.div_ceil(4) * 4, number / width.div_ceil(4) * 4);
            let (decoded, columns) = (self.format.decode(block), (width - left).min(4));
            for (y, row) in (top..height).zip(decoded.chunks(4)) {
                texels[y * width + left..][..columns].copy_from_slice(&row[..columns]);
            }
        }
        texels.into_flattened().into()
    }

    /// The bytes of each mipmap in its [`format`](Self::format), largest first.
    pub fn levels(&self) -> &[Vec<u8>] {
        &self.levels
    }

    /// For each alpha, how many of a level's filtered samples have at least that much.
    fn at_least(&self, level: usize) -> [u32; 256] {
        let [width, height] = self.size(level).map(|side| side as usize);
        let mut counts = [0; 256];
        // A small level is gone over several times, at other places, so that it has enough samples.
        for (y, pass) in
            (0..(4096 / (width * height)).clamp(1, 16)).flat_map(|pass| (0..height).map(move |y| (y, pass)))
        {
            let [row, next] = [y, (y + 1) % height].map(|y| &self.levels[level][4 * y * width..][..4 * width]);
            for x in 0..width {
                // In eighths of a texel, spread so that each 4x4 block tries sixteen places.
                let (across, down) = (2 * ((x + pass) % 4) + 1, 2 * ((y + pass / 4) % 4) + 1);
                let right = if x + 1 < width { x + 1 } else { 0 };
                let blend =
                    |row: &[u8]| usize::from(row[4 * x + 3]) * (8 - across) + usize::from(row[4 * right + 3]) * across;
                counts[(blend(row) * (8 - down) + blend(next) * down) / 64] += 1;
            }
        }
        for alpha in (0..255).rev() {
            counts[alpha] += counts[alpha + 1];
        }
        counts
    }

    fn halved(&self, level: usize) -> Vec<u8> {
        let [width, height] = self.size(level).map(|side| side as usize);
        let [new_width, new_height] = self.size(level + 1).map(|side| side as usize);
        let source: &[[u8; 4]] = bytemuck::cast_slice(&self.levels[level]);
        let curve = (self.color_space == ColorSpace::Srgb).then(|| &*SRGB);
        // With an odd side the last texel takes three, so that none is lost.
        let span = |i: usize, new: usize, old: usize| 2 * i..if i + 1 == new { old } else { 2 * i + 2 };
        let mut halved = Vec::with_capacity(4 * new_width * new_height);
        for y in 0..new_height {
            for x in 0..new_width {
                let (rows, columns) = (span(y, new_height, height), span(x, new_width, width));
                let count = (rows.len() * columns.len()) as u32;
                let mut sum = [count / 2; 4];
                for texel in rows.flat_map(|row| &source[row * width..][columns.clone()]) {
                    let decode = |byte: u8| curve.map_or(byte.into(), |curve| curve.decode[usize::from(byte)]);
                    let linear = [decode(texel[0]), decode(texel[1]), decode(texel[2]), texel[3].into()];
                    sum = std::array::from_fn(|channel| sum[channel] + linear[channel]);
                }
                let mean = if count == 4 { sum.map(|sum| sum / 4) } else { sum.map(|sum| sum / count) };
                let encode = |linear: u32| curve.map_or(linear as u8, |curve| curve.encode[linear as usize]);
                halved.extend([encode(mean[0]), encode(mean[1]), encode(mean[2]), mean[3] as u8]);
            }
        }
        halved
    }
}

pub(crate) fn decode_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Tables between sRGB bytes and linear values of 13 bits, which is enough for every byte to come back unchanged.
struct Curve {
    decode: [u32; 256],
    encode: Vec<u8>,
}

static SRGB: LazyLock<Curve> = LazyLock::new(|| {
    const WHITE: u32 = 8191;
    let decode: [u32; 256] =
        std::array::from_fn(|byte| (decode_srgb(byte as f32 / 255.0) * WHITE as f32).round() as u32);
    let halfway: Vec<u32> = decode.windows(2).map(|pair| (pair[0] + pair[1]) / 2).collect();
    Curve { decode, encode: (0..=WHITE).map(|linear| halfway.partition_point(|&edge| edge < linear) as u8).collect() }
});
