//! KTX2 images in Basis Universal compression. Only the largest level is read, as RGBA.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;

use super::error::{Fault, Result, catching, ensure, refuse};

pub(super) const MAGIC: &[u8] = b"\xABKTX";
const BYTES_A_BLOCK: u64 = 16;

/// The width and height, once the header is known to ask for no more memory than they need.
pub(super) fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    let Some(header) = bytes.first_chunk::<104>() else { refuse!("it is cut short, inside its header") };
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| header[at + i]));
    let long = |at: usize| u64::from_le_bytes(std::array::from_fn(|i| header[at + i]));
    let ([width, height, layers, faces], [offset, length, inflated]) =
        ([20, 24, 32, 36].map(word), [80, 88, 96].map(long));
    ensure!(layers <= 1 && faces == 1, "it is an array or a cube map, where one picture is needed");
    let end = offset.saturating_add(length);
    ensure!(end <= bytes.len() as u64, "it is cut short: it has {} of its {end} bytes", bytes.len());
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    ensure!(inflated / BYTES_A_BLOCK <= blocks, "it claims {inflated} bytes for a size of {width}x{height}");
    Ok((width, height))
}

pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    catching(|| {
        let is_basis = |it: &Transcoder| matches!(it.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr);
        let Some(transcoder) = Transcoder::new(bytes).ok().filter(is_basis) else {
            refuse!("it is damaged, or a KTX2 image that is neither ETC1S nor UASTC")
        };
        let (width, height) = transcoder.base_dimensions();
        let texels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).ok();
        texels
            .and_then(|texels| RgbaImage::from_vec(width, height, texels))
            .ok_or_else(|| Fault::new("its data is damaged"))
    })
}
