//! Renders a view for the kind of file that was asked for, and writes it.

use std::path::PathBuf;

use anyhow::Result;
use exr::prelude::{SpecificChannels, WritableImage};
use image::ImageEncoder;
use indicatif::ProgressBar;
use lucerna::View;
use lucerna::glam::{Vec2, Vec3};
use lucerna::host::{Headless, HostError, Image};
use lucerna::scene::Scene;

use crate::exposure::{self, LookArgs};
use crate::output::OutputFile;
use crate::session::Session;

/// Where a PNG samples each pixel, in sixteenths from its centre. No two share a row, a column or a diagonal.
const SAMPLES: [[i8; 2]; 8] = [[-7, -1], [-5, 5], [-3, -5], [-1, 3], [1, -3], [3, 7], [5, 1], [7, -7]];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// For people.
    Png,
    /// Plain radiance.
    Exr,
}

/// A picture's path on the command line.
#[derive(Clone)]
pub struct PicturePath(PathBuf, Format);

/// Takes the names that end in `.png` or `.exr`, in any case.
pub fn path_parser() -> impl clap::builder::TypedValueParser<Value = PicturePath> {
    clap::builder::TypedValueParser::try_map(clap::builder::PathBufValueParser::new(), |path| {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "png" => Ok(PicturePath(path, Format::Png)),
            Some(extension) if extension == "exr" => Ok(PicturePath(path, Format::Exr)),
            _ => Err("the name must end in .png or .exr"),
        }
    })
}

pub struct PictureFile {
    pub file: OutputFile,
    pub format: Format,
}

impl PictureFile {
    /// Fails now if the file could not be written later.
    pub fn new(PicturePath(path, format): &PicturePath) -> Result<Self> {
        Ok(Self { file: OutputFile::new(path)?, format: *format })
    }

    /// Renders `view` and writes it. `look` applies to a PNG alone, and may add a studio light to the scene.
    pub fn render(
        &self,
        session: &Session,
        headless: &mut Headless,
        scene: &mut Scene,
        view: &mut View,
        look: &LookArgs,
    ) -> Result<()> {
        if self.format == Format::Exr {
            let radiance = headless.radiance(scene, view)?;
            session.end_frame();
            return self.write(&radiance);
        }
        if view.debug_view.is_some() {
            // It needs no exposure, and a mean of samples would be a value that no pixel has.
            look.apply(scene, view)?;
            let values = headless.colors(scene, view)?;
            session.end_frame();
            return self.write(&values);
        }
        expose(session, headless, scene, view, look)?;
        self.write(&anti_aliased(session, headless, scene, view, &ProgressBar::new(SAMPLES.len() as u64))?)
    }

    /// Writes linear values: as they are to an EXR, and from 0 to 1 in sRGB to a PNG.
    pub fn write(&self, image: &Image<Vec3>) -> Result<()> {
        puffin::profile_function!();
        let [width, height] = image.size;
        self.file.write(|out| match self.format {
            Format::Png => {
                let bytes = srgb_bytes(&image.pixels);
                let encoder = image::codecs::png::PngEncoder::new(out);
                Ok(encoder.write_image(&bytes, width, height, image::ExtendedColorType::Rgb8)?)
            }
            Format::Exr => {
                let (width, height) = (width as usize, height as usize);
                let channels = SpecificChannels::rgb(|at: exr::math::Vec2<usize>| -> (f32, f32, f32) {
                    image.pixels[at.y() * width + at.x()].into()
                });
                // Rows in order, so that the same picture gives the same bytes.
                let encoding = exr::image::Encoding::SMALL_LOSSLESS;
                Ok(exr::image::Image::from_encoded_channels((width, height), encoding, channels)
                    .write()
                    .to_unbuffered(out)?)
            }
        })
    }
}

/// Readies the scene and the view for people, and sets the view's exposure.
pub fn expose(
    session: &Session,
    headless: &mut Headless,
    scene: &mut Scene,
    view: &mut View,
    look: &LookArgs,
) -> Result<()> {
    if look.apply(scene, view)? {
        view.exposure = exposure::meter(headless, scene, view)?;
        session.end_frame();
    }
    Ok(())
}

/// The mean of several samples of each pixel, taken after tone mapping, or one bright sample would fill its pixel.
pub fn anti_aliased(
    session: &Session,
    headless: &mut Headless,
    scene: &Scene,
    view: &mut View,
    progress: &ProgressBar,
) -> Result<Image<Vec3>, HostError> {
    let mut mean = Image { size: view.size, pixels: vec![Vec3::ZERO; (view.size[0] * view.size[1]) as usize] };
    for [x, y] in progress.wrap_iter(SAMPLES.into_iter()) {
        view.jitter = Vec2::new(x.into(), y.into()) / 16.0;
        for (sum, color) in mean.pixels.iter_mut().zip(headless.colors(scene, view)?.pixels) {
            *sum += color.min(Vec3::ONE) / SAMPLES.len() as f32;
        }
        session.end_frame();
    }
    Ok(mean)
}

/// Three bytes for each linear colour from 0 to 1.
pub fn srgb_bytes(colors: &[Vec3]) -> Vec<u8> {
    colors.iter().flat_map(|color| color.to_array().map(srgb)).collect()
}

fn srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
