//! The built-in scenes. Each is made in code, through the public API.

mod gallery;
mod patterns;
mod perspectives;
mod scopes;
mod shapes;
mod stealth;
mod terrace;
mod terrain;

use anyhow::Result;
use lucerna::glam::DVec3;
use lucerna::host::Headless;
use lucerna::import::{FileCamera, SceneFile};
use lucerna::scene::{Material, Mesh, MeshData, Object, Projection, Scene, Transform};

/// Each scene's name and what it shows. The first is the default.
pub const NAMES: &[(&str, &str)] = &[
    ("gallery", "a moonlit courtyard with thousands of moving lights"),
    ("perspectives", "a first-person body in a mirror and on a monitor, with water and a portal"),
    ("scopes", "light masks, scopes and exclusion scopes"),
    ("stealth", "shadowed lamps, cover and a figure, for `lucerna probe`"),
    ("terrace", "metals under an evening sky, with IES profiles and a cookie"),
    ("terrain", "an island with a baked lightmap, live shadows and its minimap"),
];

/// Each scene's name and what it shows, a line each.
pub fn list(indent: &str) -> String {
    let width = NAMES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    NAMES.iter().map(|(name, description)| format!("{indent}{name:width$}  {description}\n")).collect()
}

/// Makes the scene of that name, if there is one. `lights` is the number of small lights in `gallery`.
pub fn build(name: &str, lights: Option<usize>) -> Option<Result<SceneFile>> {
    Some(match name {
        "gallery" => gallery::build(lights.unwrap_or(2000)),
        "perspectives" => perspectives::build(),
        "scopes" => scopes::build(),
        "stealth" => stealth::build(),
        "terrace" => terrace::build(),
        "terrain" => terrain::build(),
        _ => return None,
    })
}

/// What finishes the scene of that name on a device, if it needs one.
pub fn bake_step(name: &str) -> Option<fn(&mut Scene, &mut Headless) -> Result<()>> {
    (name == "terrain").then_some(terrain::bake)
}

/// Adds a mesh and a material to the scene, and returns an object that any number of nodes can carry.
fn object(scene: &mut Scene, shape: MeshData, material: Material) -> Result<Object> {
    Ok(Object::new(scene.add_mesh(Mesh::new(shape)?), scene.add_material(material)?))
}

/// Adds a camera with a vertical angle in degrees.
fn add_camera(file: &mut SceneFile, name: &str, from: DVec3, to: DVec3, degrees: f32) -> Result<()> {
    let node = file.scene.add_node(None, Transform::from_translation(from).looking_at(to))?;
    file.cameras.push(FileCamera { node, projection: Projection::degrees(degrees), name: Some(name.into()) });
    Ok(())
}
