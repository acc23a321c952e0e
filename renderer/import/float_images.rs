//! Reads and writes the colours of OpenEXR images.

use std::io::{self, Cursor};

use exr::meta::BlockDescription;
use exr::meta::attribute::{AttributeValue, Text};
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, SpecificChannels, WritableImage};
use glam::Vec3;

use super::error::{Fault, Result, ensure, refuse};

pub(super) const EXR_MAGIC: &[u8] = &[0x76, 0x2F, 0x31, 0x01];

/// The decoder fills as much memory as a block claims, before it reads any. This is 256 of the widest RGBA rows.
const MAX_BLOCK_BYTES: usize = 64 << 20;

/// An image that is measured, but not decoded.
pub(super) struct ExrImage<'a> {
    bytes: &'a [u8],
    header: Header,
    pub size: [u32; 2],
}

impl<'a> ExrImage<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let meta = exr::meta::MetaData::read_from_buffered(bytes, false)?;
        let [header] = &meta.headers[..] else { refuse!("it must have one layer") };
        let (width, height) = header.layer_size.into();
        Ok(Self { bytes, header: header.clone(), size: [u32::try_from(width)?, u32::try_from(height)?] })
    }

    pub fn text(&self, key: &str) -> Option<&[u8]> {
        match self.header.own_attributes.other.get(&Text::from(key))? {
            AttributeValue::Text(text) => Some(text.bytes()),
            _ => None,
        }
    }

    /// With all channels, and with what lies outside the image. `None` if it overflows.
    fn block_bytes(&self) -> Option<usize> {
        let (width, height) = match self.header.blocks {
            BlockDescription::Tiles(tiles) => tiles.tile_size.into(),
            BlockDescription::ScanLines => (self.size[0] as usize, self.header.compression.scan_lines_per_block()),
        };
        width.checked_mul(height)?.checked_mul(self.header.channels.bytes_per_pixel)
    }

    /// The caller has checked the size.
    pub fn decode(&self) -> Result<Vec<[f32; 3]>> {
        let [width, height] = self.size.map(|side| side as usize);
        let fits = self.block_bytes().is_some_and(|bytes| bytes <= MAX_BLOCK_BYTES);
        ensure!(fits, "its tiles or blocks of rows are past the limit of {} MiB each", MAX_BLOCK_BYTES >> 20);
        // Each block has an offset of 8 bytes, and a head of as many.
        let is_whole = self.header.chunk_count <= self.bytes.len() / 16;
        ensure!(is_whole, "it is cut short: {} bytes cannot hold {width}x{height} texels", self.bytes.len());
        let channels = exr::prelude::read().no_deep_data().largest_resolution_level().rgb_channels(
            |_, _| vec![[0.0; 3]; width * height],
            move |texels: &mut Vec<[f32; 3]>, at, texel: (f32, f32, f32)| {
                texels[at.y() * width + at.x()] = texel.into()
            },
        );
        // Pedantic, or the rows that a cut file lacks would be black.
        let image = channels.first_valid_layer().all_attributes().pedantic().from_buffered(Cursor::new(self.bytes));
        let image = image.map_err(|error| match error {
            exr::error::Error::Invalid(_) => Fault::new(format_args!("it is cut short, damaged or not RGB ({error})")),
            _ => error.into(),
        })?;
        Ok(image.layer_data.channel_data.pixels)
    }
}

/// A lossless image, with a text attribute if a key and its value are given.
pub(super) fn encode_exr(
    [width, height]: [u32; 2],
    texel: impl Fn([u32; 2]) -> Vec3 + Sync,
    attribute: Option<(&str, &str)>,
) -> io::Result<Vec<u8>> {
    let channels = SpecificChannels::rgb(|at: exr::math::Vec2<usize>| -> (f32, f32, f32) {
        texel([at.x() as u32, at.y() as u32]).into()
    });
    let (size, encoding) = ((width as usize, height as usize), exr::image::Encoding::SMALL_LOSSLESS);
    let mut image = exr::image::Image::from_encoded_channels(size, encoding, channels);
    let text = |text: &str| AttributeValue::Text(Text::from_slice_unchecked(text.as_bytes()));
    image.layer_data.attributes.other.extend(attribute.map(|(key, value)| (key.into(), text(value))));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}
