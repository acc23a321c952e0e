//! Reads environments from Radiance HDR and OpenEXR images.

use std::path::Path;

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageError};

use super::ImportOptions;
use super::error::{ImportError, Result, catching, ensure, refuse, within};
use super::files::Files;
use super::float_images::{EXR_MAGIC, ExrImage};
use crate::scene::EnvironmentMap;

/// A texel as f32 and as it is kept, each with its mipmaps.
const BYTES_A_TEXEL: u64 = 26;

/// Reads an equirectangular `.hdr` or `.exr` image.
pub fn load_environment(path: &Path, options: &ImportOptions) -> std::result::Result<EnvironmentMap, ImportError> {
    let load = || {
        let files = Files::beside(path, options)?;
        decode(&files.read_file(path, check_head)?, &files)
    };
    load().map_err(|fault| fault.in_file(path))
}

pub(super) fn check_head(head: &[u8]) -> Result<()> {
    ensure!(head.starts_with(b"#?") || head.starts_with(EXR_MAGIC), "not a Radiance HDR or OpenEXR image");
    Ok(())
}

pub(super) fn decode(bytes: &[u8], files: &Files) -> Result<EnvironmentMap> {
    puffin::profile_function!();
    check_head(bytes)?;
    let admit = |size @ [width, height]: [u32; 2]| {
        within(format_args!("size {width}x{height}"), || {
            EnvironmentMap::check_size(size)?;
            files.reserve(u64::from(width) * u64::from(height) * BYTES_A_TEXEL)
        })
    };
    let (size, mut texels) = catching(|| {
        if bytes.starts_with(EXR_MAGIC) {
            let image = ExrImage::open(bytes)?;
            admit(image.size)?;
            return Ok((image.size, image.decode()?));
        }
        // Not strict, so that the signature may name any program.
        let decoder = HdrDecoder::new_nonstrict(bytes)?;
        let size = <[u32; 2]>::from(decoder.dimensions());
        admit(size)?;
        // Zeros take no memory until they are written over, so a file that is cut short costs only what it holds.
        let mut texels = vec![[0f32; 3]; size[0] as usize * size[1] as usize];
        match decoder.read_image(bytemuck::cast_slice_mut(&mut texels)) {
            // Reading from memory fails in no other way.
            Err(ImageError::IoError(_)) => refuse!("it is cut short"),
            result => result?,
        }
        Ok((size, texels))
    })?;
    for (index, value) in texels.as_flattened_mut().iter_mut().enumerate() {
        if value.is_nan() {
            refuse!(
                "the texel in column {} of row {} is a NaN",
                index / 3 % size[0] as usize,
                index / 3 / size[0] as usize
            );
        }
        // A sun that was too bright for half floats.
        if *value == f32::INFINITY {
            *value = half::f16::MAX.to_f32();
        }
    }
    Ok(EnvironmentMap::new(size, texels.into_iter().map(Vec3::from).collect())?)
}
