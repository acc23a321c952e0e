//! The scene through its public API. Nothing here needs a device.

mod assets;
mod hierarchy;
mod lights;
mod model;
mod perspectives;
mod photometry;
mod refusals;

use lucerna::glam::Vec3;
use lucerna::scene::{Material, Mesh, MeshData, Object, Scene};

fn triangle() -> MeshData {
    MeshData { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], ..MeshData::default() }
}

fn triangle_object(scene: &mut Scene) -> Object {
    Object::new(scene.add_mesh(Mesh::new(triangle()).unwrap()), scene.add_material(Material::default()).unwrap())
}
