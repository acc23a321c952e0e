//! Reads the lightmaps that a bake wrote, and puts one into a saved scene.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::{Fault, ImportError, Result, ensure, quote, refuse, within};
use super::files::Files;
use super::float_images::{EXR_MAGIC, ExrImage, encode_exr};
use super::{ImportOptions, textures};
use crate::scene::{AppliedLightmap, Lightmap, Scene};

/// Raised only when older versions would misread a file. Files of every earlier version must keep opening.
const VERSION: u64 = 1;
/// A texel as the decoder gives it, as f32, and as it is kept.
const BYTES_A_TEXEL: u64 = 8 + 12 + 8;

/// What a lightmap file records beside its texels, as JSON in a PNG's text chunk or an EXR's attribute.
#[derive(Serialize, Deserialize)]
pub(crate) struct LightmapHeader {
    version: u64,
    /// The world X and Z of the top left corner, and of the bottom right one.
    min: [f64; 2],
    max: [f64; 2],
    /// The radiance of a sample of 1, which in a PNG is the largest.
    scale: f32,
    light: Option<String>,
}

impl LightmapHeader {
    /// The name of the chunk or the attribute.
    pub const KEY: &str = "lucerna.lightmap";

    pub fn text([min, max]: [DVec2; 2], scale: f32, light: Option<String>) -> String {
        serde_json::json!(Self { version: VERSION, min: min.into(), max: max.into(), scale, light }).to_string()
    }

    /// Parses the record, once the size is known to fit.
    fn read(text: Option<&[u8]>, size: [u32; 2], files: &Files) -> Result<Self> {
        let Some(text) = text else {
            refuse!("it has no \"{}\" record, which image editors can drop; make it with `lucerna bake`", Self::KEY)
        };
        Lightmap::check_size(size)?;
        files.reserve(u64::from(size[0] * size[1]) * BYTES_A_TEXEL)?;
        within(Self::KEY, || {
            let record: Value = serde_json::from_slice(text)?;
            let version = record["version"].as_u64().unwrap_or(VERSION);
            ensure!(version <= VERSION, "its format is version {version}, and this program reads up to {VERSION}");
            let header: Self = serde_json::from_value(record)?;
            ensure!(header.scale > 0.0, "its scale must be more than 0");
            Ok(header)
        })
    }
}

/// Reads a PNG or EXR lightmap, and applies it to the terrain of `scene`, over the area that the file records.
///
/// It stands for the directional light with the name that it records, or else for the first. After an error the scene is
/// as it was.
pub fn load_lightmap(scene: &mut Scene, path: &Path, options: &ImportOptions) -> std::result::Result<(), ImportError> {
    let mut load = || {
        let files = Files::beside(path, options)?;
        apply(scene, &files.read_file(path, |_| Ok(()))?, &files)
    };
    load().map_err(|fault| fault.in_file(path))
}

/// Applies the lightmap that a scene file names.
pub(super) fn apply_named(scene: &mut Scene, uri: &str, files: &Files) -> Result<()> {
    within(format_args!("lightmap {}", quote(uri)), || {
        let bytes = files.read_uri(uri).map_err(|fault| fault.with_remedy("`lucerna bake` makes a lightmap"))?;
        apply(scene, &bytes, files)
    })
}

/// An applied lightmap as an EXR in a data URI. `light` names the light that it stands for.
pub(super) fn data_uri(applied: &AppliedLightmap, light: String) -> std::io::Result<String> {
    let (size, texels) = (applied.map.size(), Vec::from_iter(applied.map.radiance()));
    let header = LightmapHeader::text([applied.min, applied.max], 1.0, Some(light));
    let bytes = encode_exr(size, |[x, y]| texels[(y * size[0] + x) as usize], Some((LightmapHeader::KEY, &header)))?;
    Ok(format!("data:image/x-exr;base64,{}", BASE64_STANDARD.encode(bytes)))
}

fn apply(scene: &mut Scene, bytes: &[u8], files: &Files) -> Result<()> {
    puffin::profile_function!();
    let (header, size, mut radiance) = match bytes {
        [0x89, b'P', b'N', b'G', ..] => read_png(bytes, files)?,
        _ if bytes.starts_with(EXR_MAGIC) => read_exr(bytes, files)?,
        _ => refuse!("not a PNG or EXR image"),
    };
    radiance.iter_mut().for_each(|value| *value *= header.scale);
    let is_named = |&sun: &_| scene.name(sun) == header.light.as_deref();
    // A light that has been hidden since still is the one that was baked.
    let light = scene.bakeable_lights().chain(scene.directional_lights()).find(is_named);
    let light = light.or_else(|| scene.bakeable_lights().chain(scene.directional_lights()).next());
    let light = light.ok_or_else(|| Fault::new("the scene has no directional light for it to stand for"))?;
    let map = Arc::new(Lightmap::new(size, bytemuck::cast_slice::<f32, Vec3>(&radiance))?);
    let [min, max] = [header.min, header.max].map(DVec2::from);
    Ok(scene.set_lightmap(Some(AppliedLightmap { map, light, min, max }))?)
}

type Decoded = (LightmapHeader, [u32; 2], Vec<f32>);

fn read_png(bytes: &[u8], files: &Files) -> Result<Decoded> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info()?;
    let info = reader.info();
    let chunk = info.utf8_text.iter().find(|chunk| chunk.keyword == LightmapHeader::KEY);
    let (text, size) = (chunk.map(|chunk| chunk.get_text()).transpose()?, [info.width, info.height]);
    let header = LightmapHeader::read(text.as_deref().map(str::as_bytes), size, files)?;
    Ok((header, size, textures::image_reader(bytes, image::ImageFormat::Png).decode()?.into_rgb32f().into_raw()))
}

fn read_exr(bytes: &[u8], files: &Files) -> Result<Decoded> {
    let image = ExrImage::open(bytes)?;
    let header = LightmapHeader::read(image.text(LightmapHeader::KEY), image.size, files)?;
    Ok((header, image.size, image.decode()?.into_flattened()))
}
