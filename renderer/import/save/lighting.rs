//! Writes the environment, cookies and profiles into buffer views.

use std::collections::hash_map::{Entry, HashMap};
use std::io;
use std::sync::Arc;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::glb::Glb;
use super::keys::Keys;
use crate::import::float_images::encode_exr;
use crate::import::ies;
use crate::scene::{Cookie, Environment, LightPattern};

pub(super) fn add_environment(environment: &Environment, keys: &mut Keys, glb: &mut Glb) -> io::Result<()> {
    let map = &environment.map;
    let image = encode_exr(map.size(), |at| map.radiance(at).unwrap_or_default(), None)?;
    keys.set("environment", glb.view(&image, None));
    let both = [environment, &Environment::new(map.clone())];
    keys.differing("environment_intensity", both, |it| it.intensity);
    keys.differing("environment_rotation", both, |it| it.rotation.to_array());
    keys.differing("environment_light_mask", both, |it| it.light_mask);
    keys.differing("sky", both, |it| it.sky);
    Ok(())
}

/// The buffer view of each cookie and profile that is written, by its address.
#[derive(Default)]
pub(super) struct Patterns(HashMap<usize, usize>);

impl Patterns {
    pub fn add(&mut self, pattern: &LightPattern, keys: &mut Keys, glb: &mut Glb) -> io::Result<()> {
        if let Some(cookie) = &pattern.cookie {
            keys.set("cookie", self.view(cookie, png, glb)?);
        }
        if let Some(profile) = &pattern.profile {
            keys.set("ies", self.view(profile, |profile| Ok(ies::write(profile).into()), glb)?);
        }
        keys.differing("cookie_size", [pattern, &LightPattern::default()], |it| it.cookie_size.to_array());
        Ok(())
    }

    fn view<T>(&mut self, item: &Arc<T>, encode: fn(&T) -> io::Result<Vec<u8>>, glb: &mut Glb) -> io::Result<usize> {
        Ok(match self.0.entry(Arc::as_ptr(item).addr()) {
            Entry::Occupied(written) => *written.get(),
            Entry::Vacant(place) => *place.insert(glb.view(&encode(item)?, None)),
        })
    }
}

fn png(cookie: &Cookie) -> io::Result<Vec<u8>> {
    let ([width, height], mut bytes) = (cookie.size(), Vec::new());
    let written = PngEncoder::new(&mut bytes).write_image(cookie.rgba(), width, height, ExtendedColorType::Rgba8);
    written.map(|()| bytes).map_err(io::Error::other)
}
