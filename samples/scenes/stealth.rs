//! A yard at night, with shadowed lamps, cover, and a figure that hides behind it.
//!
//! `lucerna probe stealth --at -1.2,1,2.6` is a point in the crates' shadow, and `--at -2,1,-2` is one in the open.

use anyhow::Result;
use lucerna::glam::{Quat, Vec2, Vec3, dvec3, vec2, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{Light, Material, Object, Spot, Transform};

use super::shapes::{cuboid, ground, joined, lathe, placed, sphere, tiled};
use super::{add_camera, object, patterns};

/// The lights are `street_lamp`, `searchlight` and `doorway`, and the figure is `thief`.
pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    scene.add_light(None, Transform::IDENTITY, Light::ambient(vec3(0.5, 0.6, 1.0), 0.04))?;
    let skyglow = Light { cast_shadows: false, ..Light::directional(vec3(0.5, 0.6, 1.0), 0.25) };
    scene.add_light(None, Transform::IDENTITY.facing(vec3(-1.0, -0.6, -0.5)), skyglow)?;

    let masonry = patterns::masonry(scene)?;
    let wood = Material::physical(vec3(0.42, 0.25, 0.12), 0.0, 0.7);
    let iron = Material::physical(Vec3::splat(0.2), 0.5, 0.5);
    let cloak = lathe([24, 16], |t| vec2(0.2 * (6.0 * t).min(1.0).sqrt() + 0.14 * t, 1.45 * (1.0 - t)));
    let figure = joined([cloak, placed(sphere(0.15, 24), Transform::at(0.0, 1.56, 0.0))]);
    let turned = |x, y, z, angle| Transform::at(x, y, z).rotated(Quat::from_rotation_y(angle));
    let stack = [turned(-0.7, 0.65, 0.0, 0.1), turned(0.7, 0.65, 0.1, -0.15), turned(0.0, 1.95, 0.0, 0.3)];
    let crates = joined(stack.map(|place| placed(cuboid(Vec3::splat(1.3)), place)));
    let wall = |width: f32, height: f32| tiled(cuboid(vec3(width, height, 0.5)), Vec2::splat(0.6));
    let things = [
        ("yard", tiled(ground(40.0, 40.0), Vec2::splat(16.0)), masonry.clone(), Transform::IDENTITY),
        ("house", wall(40.0, 5.0), masonry.clone(), Transform::at(0.0, 2.5, -6.25)),
        ("low_wall", wall(3.5, 1.3), masonry, turned(4.0, 0.65, -0.5, 0.2)),
        ("crates", crates, wood, turned(-2.2, 0.0, 0.8, 0.5)),
        ("lamp_post", cuboid(vec3(0.1, 3.1, 0.1)), iron, Transform::at(-4.3, 1.55, -3.0)),
        ("thief", figure, Material::physical(vec3(0.6, 0.08, 0.06), 0.0, 0.6), Transform::at(-0.6, 0.0, 3.0)),
    ];
    for (name, shape, material, place) in things {
        let thing = object(scene, shape, material)?;
        let node = scene.add_object(None, place, thing)?;
        scene.set_name(node, name)?;
    }

    let (warm, cold, door) = (vec3(1.0, 0.62, 0.28), vec3(0.7, 0.85, 1.0), vec2(1.2, 2.2));
    let beam = Light::spot(cold, 260.0, 22.0, Spot::degrees(16.0, 28.0));
    let lamps = [
        ("street_lamp", Light::point(warm, 55.0, 16.0), sphere(0.3, 16), Transform::at(-4.3, 3.4, -3.0)),
        ("searchlight", beam, sphere(0.2, 16), Transform::at(7.0, 4.4, -5.6).looking_at(dvec3(3.2, 0.0, 1.0))),
        (
            "doorway",
            Light::rect(warm, 4.0, 9.0, door),
            cuboid(door.extend(0.01)),
            Transform::at(1.0, 1.1, -5.97).facing(Vec3::Z),
        ),
    ];
    for (name, light, shape, place) in lamps {
        let node = scene.add_light(None, place, Light { cast_shadows: true, ..light })?;
        scene.set_name(node, name)?;
        // The glass casts no shadow, so it blocks neither its own light nor a probe.
        let glass = Material { emissive: light.diffuse * 4.0, ..Material::default() };
        let glass = Object { cast_shadows: false, ..object(scene, shape, glass)? };
        scene.set_object(node, glass)?;
    }

    add_camera(&mut file, "yard", dvec3(5.0, 6.0, 10.5), dvec3(0.3, 0.6, -0.5), 45.0)?;
    Ok(file)
}
