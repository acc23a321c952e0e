//! Pictures, and how different two of them look by NVIDIA's FLIP.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageReader};
use nv_flip::FlipImageRgb8;

/// FLIP holds some 100 bytes a pixel.
const MAX_PIXELS: u64 = 4096 * 4096;
/// The peak is a mean over a square of this side. Drivers disagree about a lone pixel on an edge, and faults are wider.
const PATCH_SIDE: usize = 5;

/// Kept as a PNG, since a run holds all its pictures until it writes its report.
pub struct Picture {
    pub size: [u32; 2],
    pub png: Vec<u8>,
}

impl Picture {
    /// From three bytes of sRGB for each pixel.
    pub fn new(size: [u32; 2], pixels: &[u8]) -> Result<Self> {
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive);
        encoder.write_image(pixels, size[0], size[1], ExtendedColorType::Rgb8)?;
        Ok(Self { size, png })
    }

    /// Reads a PNG, JPEG or WebP file as 8-bit sRGB, less its alpha.
    pub fn read(path: &Path) -> Result<Self> {
        let attempt = || {
            let reader = || ImageReader::open(path)?.with_guessed_format();
            let size = reader()?.into_dimensions()?.into();
            require_size(size)?;
            Self::new(size, &reader()?.decode()?.into_rgb8())
        };
        attempt().with_context(|| format!("cannot read {}", path.display()))
    }

    fn for_flip(&self) -> Result<FlipImageRgb8> {
        Ok(FlipImageRgb8::with_data(self.size[0], self.size[1], &image::load_from_memory(&self.png)?.into_rgb8()))
    }
}

pub fn require_size([width, height]: [u32; 2]) -> Result<()> {
    let fits = (1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height)));
    ensure!(fits, "{width}x{height} cannot be compared: the area must be at most that of 4096x4096");
    Ok(())
}

/// FLIP's error, from 0 for none to 1.
pub struct Difference {
    /// Over all pixels, which shows a faint change to much of the picture.
    pub mean: f64,
    /// Of the worst patch, which shows a small thing that changed.
    pub peak: f64,
    /// Where the middle of that patch is, from the top left.
    pub peak_at: [usize; 2],
    /// Each pixel's error, from black through purple and orange to white.
    pub map: Picture,
}

impl Difference {
    /// The pictures have one size.
    pub fn between(before: &Picture, after: &Picture) -> Result<Self> {
        let map = nv_flip::flip(before.for_flip()?, after.for_flip()?, nv_flip::DEFAULT_PIXELS_PER_DEGREE);
        let errors = map.to_vec();
        let (peak, peak_at) = worst_patch(&errors, after.size);
        Ok(Self {
            mean: errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64,
            peak,
            peak_at,
            map: Picture::new(after.size, &map.apply_color_lut(&nv_flip::magma_lut()).to_vec())?,
        })
    }
}

fn worst_patch(errors: &[f32], size: [u32; 2]) -> (f64, [usize; 2]) {
    let [width, height] = size.map(|side| side as usize);
    let (across, down) = (PATCH_SIDE.min(width), PATCH_SIDE.min(height));
    let corners = (0..=height - down).flat_map(|top| (0..=width - across).map(move |left| (left, top)));
    let patches = corners.map(|(left, top)| {
        let sum: f32 = (top..top + down).flat_map(|row| &errors[row * width + left..][..across]).sum();
        (f64::from(sum) / (across * down) as f64, [left + across / 2, top + down / 2])
    });
    patches.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a picture has pixels")
}
