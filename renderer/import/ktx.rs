//! KTX2 images in Basis Universal compression, transcoded to blocks that a device samples.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;

use super::error::{Fault, Result, catching, ensure, refuse};
use crate::scene::{ColorSpace, Texture, TextureFormat};

pub(super) const MAGIC: &[u8] = b"\xABKTX";
const BYTES_A_BLOCK: u64 = 16;
const HEADER_BYTES: usize = 80;
const BYTES_A_LEVEL: usize = 24;

/// The width and height, once the header is known to ask for no more memory than they need.
pub(super) fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    let Some(header) = bytes.first_chunk::<HEADER_BYTES>() else { refuse!("it is cut short, inside its header") };
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| header[at + i]));
    let [width, height, layers, faces, levels] = [20, 24, 32, 36, 40].map(word);
    ensure!(layers <= 1 && faces == 1, "it is an array or a cube map, where one picture is needed");
    ensure!(levels <= 1 + (width | height | 1).ilog2(), "it claims {levels} mipmaps for a size of {width}x{height}");
    for level in 0..levels.max(1) as usize {
        let entry = bytes.get(HEADER_BYTES + level * BYTES_A_LEVEL..).and_then(<[u8]>::first_chunk::<BYTES_A_LEVEL>);
        let Some(entry) = entry else { refuse!("it is cut short, inside its header") };
        let [offset, length, inflated] =
            [0, 8, 16].map(|at| u64::from_le_bytes(std::array::from_fn(|i| entry[at + i])));
        let end = offset.saturating_add(length);
        ensure!(end <= bytes.len() as u64, "it is cut short: it has {} of its {end} bytes", bytes.len());
        let blocks: u64 = [width, height].iter().map(|side| u64::from((side >> level).max(1).div_ceil(4))).product();
        ensure!(inflated / BYTES_A_BLOCK <= blocks, "it claims {inflated} bytes for a size of {width}x{height}");
    }
    Ok((width, height))
}

/// The largest level, as RGBA.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    catching(|| {
        let transcoder = open(bytes)?;
        let (width, height) = transcoder.base_dimensions();
        RgbaImage::from_vec(width, height, transcode(&transcoder, 0, TargetFormat::Rgba32)?).ok_or_else(damaged)
    })
}

/// BC7 with the file's own mipmaps. Where mipmaps have to be made, colours are BC3, and data, which that would spoil, RGBA.
///
/// A `cutoff` needs mipmaps that keep their coverage, which a file's are not known to do.
pub(super) fn texture(bytes: &[u8], color_space: ColorSpace, mipmaps: bool, cutoff: Option<f32>) -> Result<Texture> {
    catching(|| {
        let transcoder = open(bytes)?;
        let ((width, height), stored) = (transcoder.base_dimensions(), transcoder.level_count().max(1));
        if !mipmaps || (stored > 1 && cutoff.is_none()) {
            let levels = 0..if mipmaps { stored } else { 1 };
            let levels =
                levels.map(|level| transcode(&transcoder, level, TargetFormat::Bc7Rgba)).collect::<Result<_>>();
            return Ok(Texture::compressed(width, height, TextureFormat::Bc7, levels?, color_space)?);
        }
        let plain = Texture::new(width, height, transcode(&transcoder, 0, TargetFormat::Rgba32)?, color_space)?;
        let plain = match cutoff {
            Some(cutoff) => plain.with_cutout_mipmaps(cutoff),
            None => plain.with_mipmaps(),
        };
        if color_space == ColorSpace::Linear {
            return Ok(plain);
        }
        let mut levels = vec![transcode(&transcoder, 0, TargetFormat::Bc3Rgba)?];
        levels.extend((1..plain.levels().len()).map(|level| encode_bc3(&plain.levels()[level], plain.size(level))));
        Ok(Texture::compressed(width, height, TextureFormat::Bc3, levels, color_space)?)
    })
}

fn open(bytes: &[u8]) -> Result<Transcoder<'_>> {
    let is_basis = |it: &Transcoder| matches!(it.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr);
    let Some(transcoder) = Transcoder::new(bytes).ok().filter(is_basis) else {
        refuse!("it is damaged, or a KTX2 image that is neither ETC1S nor UASTC")
    };
    Ok(transcoder)
}

fn transcode(transcoder: &Transcoder, level: u32, format: TargetFormat) -> Result<Vec<u8>> {
    transcoder.transcode(level, format, DecodeFlags::NONE).map_err(|_| damaged())
}

fn damaged() -> Fault {
    Fault::new("its data is damaged")
}

fn encode_bc3(rgba: &[u8], size: [u32; 2]) -> Vec<u8> {
    let mut blocks = vec![0; TextureFormat::Bc3.bytes_for(size)];
    let quick = texpresso::Params { algorithm: texpresso::Algorithm::RangeFit, ..Default::default() };
    texpresso::Format::Bc3.compress(rgba, size[0] as usize, size[1] as usize, quick, &mut blocks);
    blocks
}
