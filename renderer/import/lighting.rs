//! The keys that name an environment, a cookie or an IES profile, and the reading of what they name.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec4};
use serde_json::Value;

use super::buffers::Buffers;
use super::document::Whole;
use super::error::{ImportError, Result, ensure, quote, within};
use super::files::{Files, names_file};
use super::keys::{expected, floats, integer, number};
use super::{ImportOptions, ies, panoramas, textures};
use crate::scene::{Cookie, Environment, Light, LightPattern, LightProfile};

/// Reads an IES photometric file (LM-63, 1986 to 2019) of type C.
pub fn load_ies(path: &Path) -> std::result::Result<LightProfile, ImportError> {
    let load = || {
        let files = Files::beside(path, &ImportOptions::default())?;
        ies::check_length(path.metadata()?.len())?;
        ies::parse(&files.read_file(path, |_| Ok(()))?)
    };
    load().map_err(|fault| fault.in_file(path))
}

/// Where a key's data is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Uri(String),
    View(u32),
}

impl Source {
    pub fn parse(value: &Value) -> Result<Self> {
        let uri = value.as_str().map(|uri| Self::Uri(uri.into()));
        let source = uri.or_else(|| integer(value, u32::MAX).ok().map(Self::View));
        source.ok_or_else(|| expected("a URI, or the index of a buffer view", value))
    }

    /// `read` gets the path of a file, to look at before it reads it all.
    fn bytes<'a>(&self, buffers: &'a Buffers, read: impl FnOnce(&Path) -> Result<Vec<u8>>) -> Result<Cow<'a, [u8]>> {
        Ok(match self {
            Self::Uri(uri) if names_file(uri) => read(&buffers.files.locate(uri)?)?.into(),
            Self::Uri(uri) => buffers.files.read_uri(uri)?.into(),
            Self::View(index) => buffers.view(Whole(*index))?.into(),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uri(uri) if names_file(uri) => f.write_str(&quote(uri)),
            Self::Uri(_) => f.write_str("in a data URI"),
            Self::View(index) => write!(f, "in buffer view {index}"),
        }
    }
}

/// What a scene's keys say of its environment.
#[derive(Default)]
pub(super) struct EnvironmentKeys {
    pub map: Option<Source>,
    pub intensity: Option<f32>,
    pub rotation: Quat,
    pub sky: Option<bool>,
    pub light_mask: Option<u32>,
}

impl EnvironmentKeys {
    pub fn read(&self, buffers: &Buffers) -> Result<Option<Environment>> {
        let Some(source) = &self.map else { return Ok(None) };
        let map = within(format_args!("environment {source}"), || {
            let bytes = source.bytes(buffers, |path| buffers.files.read_file(path, panoramas::check_head))?;
            panoramas::decode(&bytes, buffers.files)
        })?;
        let default = Environment::new(map);
        Ok(Some(Environment {
            intensity: self.intensity.unwrap_or(default.intensity),
            rotation: self.rotation,
            sky: self.sky.unwrap_or(default.sky),
            light_mask: self.light_mask.unwrap_or(default.light_mask),
            ..default
        }))
    }
}

/// Degrees about +Y, or a quaternion.
pub(super) fn rotation(value: &Value) -> Result<Quat> {
    if value.is_number() {
        return number(value).map(|degrees| Quat::from_rotation_y(degrees.to_radians()));
    }
    let quaternion = Vec4::from(floats(value, "degrees about +Y, or a quaternion [x, y, z, w]")?);
    ensure!(quaternion.try_normalize().is_some(), "its quaternion has no direction");
    Ok(Quat::from_vec4(if quaternion.is_normalized() { quaternion } else { quaternion.normalize() }))
}

/// What a light's keys say of its pattern.
#[derive(Default)]
pub(super) struct PatternKeys {
    pub cookie: Option<Source>,
    pub cookie_size: Option<Vec2>,
    pub ies: Option<Source>,
    /// Whether the profile's peak multiplies the light's power.
    pub ies_candela: bool,
}

/// Each is read once, however many lights name it.
#[derive(Default)]
pub(super) struct Patterns {
    cookies: HashMap<Source, Arc<Cookie>>,
    profiles: HashMap<Source, Arc<LightProfile>>,
}

impl Patterns {
    /// The pattern of `light`, if its keys give it one.
    pub fn read(&mut self, keys: &PatternKeys, buffers: &Buffers, light: &mut Light) -> Result<Option<LightPattern>> {
        let files = buffers.files;
        let cookie = shared(&mut self.cookies, "cookie", &keys.cookie, |source| {
            let bytes =
                source.bytes(buffers, |path| files.read_file(path, |head| textures::format_of(head).map(drop)))?;
            let image = textures::decode(&bytes, textures::measure(&bytes, files, Cookie::MAX_SIDE)?)?;
            Ok(Cookie::new(image.dimensions().into(), image.into_raw())?)
        })?;
        let profile = shared(&mut self.profiles, "IES profile", &keys.ies, |source| {
            let profile = ies::parse(&source.bytes(buffers, |path| {
                ies::check_length(path.metadata()?.len())?;
                files.read_file(path, |_| Ok(()))
            })?)?;
            files.reserve(size_of_val(&profile.values[..]) as u64).map(|()| profile)
        })?;
        if let Some(profile) = profile.as_ref().filter(|_| keys.ies_candela && light.kind.is_local()) {
            light.power *= profile.peak_candela();
        }
        let cookie_size = keys.cookie_size.unwrap_or(LightPattern::default().cookie_size);
        Ok((cookie.is_some() || profile.is_some()).then_some(LightPattern { cookie, cookie_size, profile }))
    }
}

fn shared<T>(
    known: &mut HashMap<Source, Arc<T>>,
    kind: &str,
    source: &Option<Source>,
    read: impl FnOnce(&Source) -> Result<T>,
) -> Result<Option<Arc<T>>> {
    let Some(source) = source else { return Ok(None) };
    if !known.contains_key(source) {
        known.insert(source.clone(), Arc::new(within(format_args!("{kind} {source}"), || read(source))?));
    }
    Ok(known.get(source).cloned())
}
