//! What both sample hosts show: a box on a floor, three lights, and a banner that the host draws behind the box.

use anyhow::Result;
use lucerna::View;
use lucerna::glam::{DVec3, Vec3, dvec3, vec3};
use lucerna::scene::*;

pub const SIZE: [u32; 2] = [320, 180];

/// Where the banner's square from -1 to 1 hangs.
pub fn banner() -> Transform {
    Transform::at(-0.5, 1.5, -1.0).scaled(vec3(2.0, 1.0, 1.0))
}

/// All but the banner.
pub fn scene() -> Result<Scene> {
    let mut scene = Scene::new();
    let corner = |i: u32| Vec3::from_array([1, 2, 4].map(|bit| if i & bit != 0 { 0.5 } else { -0.5 }));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let cube = scene.add_mesh(Mesh::new(MeshData {
        positions: (0..8).map(corner).collect(),
        indices: faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
        ..MeshData::default()
    })?);
    let block = Object::new(cube, scene.add_material(Material::physical(Vec3::splat(0.7), 0.0, 0.5))?);
    scene.add_object(None, Transform::at(0.0, -0.1, 0.0).scaled(vec3(10.0, 0.2, 8.0)), block.clone())?;
    scene.add_object(None, Transform::at(-1.0, 0.75, 0.5).scaled(vec3(1.2, 1.5, 1.0)), block)?;

    let cone = Spot { falloff: 2.0, ..Spot::degrees(30.0, 40.0) };
    for (light, from) in [
        (Light::directional(Vec3::ONE, 1.5), dvec3(-3.0, 4.0, 1.0)),
        (Light::point(vec3(1.0, 0.3, 0.1), 8.0, 6.0), dvec3(-2.5, 1.0, 2.5)),
        (Light::spot(vec3(0.2, 1.0, 0.3), 80.0, 12.0, cone), dvec3(3.0, 3.0, 2.0)),
    ] {
        scene.add_light(None, Transform::from_translation(from).looking_at(DVec3::ZERO), light)?;
    }
    Ok(scene)
}

pub fn view() -> View {
    let lens = Projection::Perspective { vertical_fov: 0.9, near: 0.1, far: 100.0 };
    let mut view = View::new(SIZE, Camera::new(Transform::at(1.0, 3.0, 6.0).looking_at(DVec3::ZERO), lens));
    view.exposure = 0.8;
    view
}
