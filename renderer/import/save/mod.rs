//! Writes a scene as a `.glb` that loads as it was. What glTF cannot say goes in `extras.lucerna`.

mod case;
mod glb;
mod keys;
mod lighting;
mod materials;
mod meshes;
mod names;
mod nodes;

use std::io::{self, Write};
use std::path::Path;

pub use case::{check_case_name, save_case};

use super::{OutputFile, SceneFile};

/// Saves the scene as it stands, with its cameras, orbits and lightmap, as one `.glb`. A file that exists is replaced
/// only by a complete one.
///
/// Returns, and logs, what the file could not hold, such as animations.
pub fn save(file: &SceneFile, path: &Path) -> io::Result<Vec<String>> {
    write_file(path, |out| write_glb(file, out))
}

/// Replaces a file, and logs the warnings that `contents` gives.
fn write_file(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<Vec<String>>,
) -> io::Result<Vec<String>> {
    let written = OutputFile::new(path).and_then(|output| output.write(|out| contents(out)));
    let warnings =
        written.map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))?;
    for warning in &warnings {
        log::warn!("{}: {warning}", path.display());
    }
    Ok(warnings)
}

/// Writes what [`save`] saves, and returns its warnings. Fails if that takes more than the format's 4 GiB.
pub fn write_glb(file: &SceneFile, out: impl Write) -> io::Result<Vec<String>> {
    puffin::profile_function!();
    let mut glb = glb::Glb::default();
    if !file.animation.is_empty() {
        glb.warn(meshes::ONLY_THE_POSE);
    }
    let SceneFile { scene, cameras, orbits, .. } = file;
    nodes::add(&nodes::Contents { scene, viewer: None, cameras, orbits }, &mut glb)?;
    glb.finish(out)
}
