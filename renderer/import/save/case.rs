//! Saves what a host is showing as a case for `lucerna check`.

use std::io::{self, Write};
use std::path::Path;

use super::glb::Glb;
use super::{nodes, write_file};
use crate::import::Orbits;
use crate::scene::Scene;
use crate::{QueueSet, TileSize, View};

/// Fails unless `name` is a letter or digit, and then up to 99 letters, digits and the signs `-_.`. It names files.
pub fn check_case_name(name: &str) -> io::Result<()> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if is_plain && name.len() <= 100 && name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(invalid("a name is a letter or digit, and then up to 99 letters, digits and the signs - _ ."))
}

/// Saves the scene as it stands, with the view's camera, as `NAME.glb`, and a suite of that one case as `NAME.toml`.
///
/// Returns, and logs, what the files could not hold.
pub fn save_case(scene: &Scene, view: &View, folder: &Path, name: &str) -> io::Result<Vec<String>> {
    check_case_name(name)?;
    view.camera.check().map_err(io::Error::other)?;
    if view.size.contains(&0) {
        return Err(invalid("a case's view must have pixels"));
    }
    let (mut glb, plain) = (Glb::default(), View::new(view.size, view.camera));
    for (is_lost, warning) in [
        (view.camera.clip_plane.is_some(), "the camera loses its clip plane"),
        (view.visibility_mask != plain.visibility_mask, "the view loses its visibility mask"),
        (view.queues != QueueSet::ALL, "the view draws every queue"),
        (view.tone_map != plain.tone_map, "the view gets the default tone map"),
        (view.secondary_depth != plain.secondary_depth, "secondary views nest to the default depth"),
        (view.mip_bias != plain.mip_bias, "the view loses its mipmap bias"),
        (view.air_depth != plain.air_depth, "the view loses its air depth"),
        (view.auto_exposure.is_some(), "the view's automatic exposure stays at its last value"),
        (view.bake.is_some(), "the view does not bake"),
        (
            scene.lights().next().is_none() && scene.environment().is_none(),
            "a scene with no lights gets a studio light",
        ),
    ] {
        if is_lost {
            glb.warn(warning);
        }
    }
    let contents = nodes::Contents { scene, viewer: Some(&view.camera), cameras: &[], orbits: &Orbits::default() };
    let warnings = write_file(&folder.join(format!("{name}.glb")), |out| {
        nodes::add(&contents, &mut glb)?;
        glb.finish(out)
    })?;
    write_file(&folder.join(format!("{name}.toml")), |out| write_suite(scene, view, name, out).map(|()| Vec::new()))?;
    Ok(warnings)
}

fn write_suite(scene: &Scene, view: &View, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let View { size: [width, height], perspective, exposure, .. } = view;
    writeln!(out, "format = 1\n\n[[case]]\nname = \"{name}\"\nscene = \"{name}.glb\"")?;
    writeln!(out, "size = \"{width}x{height}\"\nperspective = \"{perspective}\"\nexposure = {exposure:?}")?;
    let tile_size = (view.tile_size != TileSize::default()).then(|| ("tile_size", view.tile_size.name()));
    for (key, value) in tile_size.into_iter().chain(view.debug_view.map(|shown| ("debug_view", shown.name()))) {
        writeln!(out, "{key} = \"{value}\"")?;
    }
    let parts = scene.objects().flat_map(|(_, object)| object.all_parts());
    let has_code = parts.filter_map(|part| scene.material(part.material)).any(|material| material.custom.is_some());
    let switches = [
        ("custom_materials", has_code),
        ("no_light_culling", !view.light_culling),
        ("no_occlusion_culling", !view.occlusion_culling),
        ("show_lights", view.debug.lights),
        ("show_bounds", view.debug.bounds),
    ];
    switches.iter().filter(|(_, is_on)| *is_on).try_for_each(|(key, _)| writeln!(out, "{key} = true"))
}

fn invalid(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
