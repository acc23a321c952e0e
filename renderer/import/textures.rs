//! Decodes images into textures.

use std::borrow::Cow;
use std::io::Cursor;

use image::{ImageFormat, ImageReader, RgbaImage};

use super::buffers::Buffers;
use super::document::Whole;
use super::error::{Item, Result, ensure, refuse, within};
use super::files::{Files, names_file};
use super::ktx;
use super::specular_glossiness::{Output, SpecularGlossiness};
use crate::scene::{ColorSpace, Texture};

/// Where a texture's texels come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Texels {
    Image(Whole),
    /// One half of a conversion to metallic-roughness.
    Converted {
        output: Output,
        factors: [u32; 8],
        diffuse: Option<Whole>,
        specular: Option<Whole>,
    },
}

/// All that decides a texture, so that materials share one where they can.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub texels: Texels,
    pub color_space: ColorSpace,
    /// The bits of the alpha under which a texel is a hole, for mipmaps that keep their coverage.
    pub cutoff: Option<u32>,
}

/// A recipe with its images read and measured, but not decoded.
pub(super) struct Prepared<'a> {
    recipe: Recipe,
    images: [Option<Encoded<'a>>; 2],
}

impl Recipe {
    pub fn prepare<'a>(self, buffers: &'a Buffers) -> Result<Prepared<'a>> {
        let [first, second] = match self.texels {
            Texels::Image(image) => [Some(image), None],
            Texels::Converted { diffuse, specular, .. } => [diffuse, specular],
        }
        .map(|image| image.map(|image| Encoded::read(buffers, image)).transpose());
        Ok(Prepared { recipe: self, images: [first?, second?] })
    }
}

impl Prepared<'_> {
    pub fn build(self, mipmaps: bool) -> Result<Texture> {
        puffin::profile_function!();
        let Recipe { texels, color_space, cutoff } = self.recipe;
        if let (Texels::Image(_), Some(image @ Encoded { format: None, .. })) = (texels, &self.images[0]) {
            return within(image.item, || ktx::texture(&image.bytes, color_space, mipmaps, cutoff.map(f32::from_bits)));
        }
        let [first, second] = self.images.map(|image| image.map(Encoded::decode).transpose());
        let image = match texels {
            Texels::Image(_) => first?.unwrap_or_default(),
            Texels::Converted { output, factors, .. } => {
                SpecularGlossiness::from_bits(factors).convert_images(first?.as_ref(), second?.as_ref(), output)
            }
        };
        let texture = Texture::new(image.width(), image.height(), image.into_raw(), color_space)?;
        Ok(match cutoff {
            _ if !mipmaps => texture,
            Some(cutoff) => texture.with_cutout_mipmaps(f32::from_bits(cutoff)),
            None => texture.with_mipmaps(),
        })
    }
}

struct Encoded<'a> {
    item: Item<'a>,
    bytes: Cow<'a, [u8]>,
    /// `None` for KTX2.
    format: Option<ImageFormat>,
}

impl<'a> Encoded<'a> {
    fn read(buffers: &'a Buffers, index: Whole) -> Result<Self> {
        let image = index.of(&buffers.document.images, "image")?;
        let file = image.uri.as_deref().filter(|uri| names_file(uri));
        let item = Item("image", index.get(), file.or(image.name.as_deref()));
        within(item, || {
            let bytes = match (&image.uri, image.buffer_view) {
                (_, Some(view)) => Cow::Borrowed(buffers.view(view)?),
                (Some(uri), None) => Cow::Owned(buffers.files.read_uri(uri)?),
                (None, None) => refuse!("it has neither a URI nor a buffer view"),
            };
            Ok(Self { item, format: measure(&bytes, buffers.files, Texture::MAX_SIDE)?, bytes })
        })
    }

    fn decode(self) -> Result<RgbaImage> {
        within(self.item, || decode(&self.bytes, self.format))
    }
}

/// The format of an image that starts so. `None` is KTX2.
pub(super) fn format_of(head: &[u8]) -> Result<Option<ImageFormat>> {
    match image::guess_format(head) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Ok(Some(format)),
        _ if head.starts_with(ktx::MAGIC) => Ok(None),
        _ => refuse!("not a KTX2, PNG, JPEG or WebP image"),
    }
}

/// Checks an image's size against `most` a side and the memory limit, and gives its format.
pub(super) fn measure(bytes: &[u8], files: &Files, most: u32) -> Result<Option<ImageFormat>> {
    let format = format_of(bytes)?;
    let (width, height) = match format {
        Some(format) => image_reader(bytes, format).into_dimensions()?,
        None => ktx::dimensions(bytes)?,
    };
    ensure!(width.max(height) <= most, "its size of {width}x{height} is past the limit of {most} a side");
    if format == Some(ImageFormat::Jpeg) {
        check_whole_jpeg(bytes, width, height)?;
    }
    // Four bytes a texel, and a third more for mipmaps.
    files.reserve(u64::from(width) * u64::from(height) * 16 / 3)?;
    Ok(format)
}

pub(super) fn decode(bytes: &[u8], format: Option<ImageFormat>) -> Result<RgbaImage> {
    match format {
        Some(format) => Ok(image_reader(bytes, format).decode()?.into_rgba8()),
        None => ktx::decode(bytes),
    }
}

pub(super) fn image_reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    // The largest image that is taken, at 16 bits a channel, and room to work.
    limits.max_alloc = Some(9 * u64::from(Texture::MAX_SIDE).pow(2));
    reader.limits(limits);
    reader
}

/// The JPEG decoder makes up whatever pixels a file lacks, and reports nothing.
fn check_whole_jpeg(bytes: &[u8], width: u32, height: u32) -> Result<()> {
    const START_OF_SCAN: &[u8] = b"\xFF\xDA";
    const END_OF_IMAGE: &[u8] = b"\xFF\xD9";
    let last = bytes.windows(2).rfind(|marker| [START_OF_SCAN, END_OF_IMAGE].contains(marker));
    ensure!(last == Some(END_OF_IMAGE), "it is cut short: its last scan has no end");
    // Each block of 64 pixels takes at least a bit.
    let possible = u64::from(width) * u64::from(height) <= 64 * 8 * bytes.len() as u64;
    ensure!(possible, "its size of {width}x{height} is more than its {} bytes can hold", bytes.len());
    Ok(())
}
