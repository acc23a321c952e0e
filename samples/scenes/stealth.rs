//! A yard at night, with shadowed lamps, cover, and a figure that hides behind it.
//!
//! `lucerna probe stealth --at -1.2,1,2.6` is a point in the crates' shadow, and `--at -2,1,-2` is one in the open.

use anyhow::Result;
use lucerna::glam::{Quat, Vec2, Vec3, dvec3, vec2, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{Light, Material, MeshData, Object, Spot, Transform};

use super::shapes::{cuboid, ground, joined, lathe, placed, sphere, tiled};
use super::{add_camera, object, patterns};

/// The lights are `street_lamp`, `searchlight` and `doorway`, and the figure is `thief`.
pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    scene.add_light(None, Transform::IDENTITY, Light::ambient(vec3(0.4, 0.55, 1.0), 0.1))?;
    let skyglow = Light { cast_shadows: false, ..Light::directional(vec3(0.5, 0.6, 1.0), 0.45) };
    scene.add_light(None, Transform::IDENTITY.facing(vec3(-1.0, -0.5, -0.35)), skyglow)?;

    let masonry = patterns::masonry(scene)?;
    let wood = Material::physical(vec3(0.5, 0.33, 0.2), 0.0, 0.7);
    let iron = Material::physical(Vec3::splat(0.2), 0.5, 0.5);
    let cloak = lathe([24, 16], |t| vec2(0.2 * (6.0 * t).min(1.0).sqrt() + 0.14 * t, 1.45 * (1.0 - t)));
    let figure = joined([cloak, placed(sphere(0.15, 24), Transform::at(0.0, 1.56, 0.0))]);
    let turned = |x, y, z, angle| Transform::at(x, y, z).rotated(Quat::from_rotation_y(angle));
    let stack = [turned(-0.7, 0.65, 0.0, 0.1), turned(0.7, 0.65, 0.1, -0.15), turned(0.0, 1.95, 0.0, 0.3)];
    let crates = joined(stack.map(|place| placed(wooden_crate(), place)));
    let wall = |width: f32, height: f32| tiled(cuboid(vec3(width, height, 0.5)), Vec2::splat(0.6));
    let things = [
        ("yard", tiled(ground(60.0, 60.0), Vec2::splat(24.0)), masonry.clone(), Transform::IDENTITY),
        ("house", wall(60.0, 12.0), masonry.clone(), Transform::at(0.0, 6.0, -6.25)),
        ("woodwork", woodwork(), wood.clone(), Transform::at(1.0, 0.0, -6.0)),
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
    let search = Light::spot(cold, 260.0, 22.0, Spot::degrees(16.0, 28.0));
    let lamps = [
        ("street_lamp", Light::point(warm, 55.0, 16.0), sphere(0.3, 16), Transform::at(-4.3, 3.4, -3.0)),
        ("searchlight", search, sphere(0.2, 16), Transform::at(7.0, 4.4, -5.6).looking_at(dvec3(3.2, 0.0, 1.0))),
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

    add_camera(&mut file, "yard", dvec3(3.4, 3.4, 10.0), dvec3(0.4, 1.5, -0.5), 44.0)?;
    Ok(file)
}

fn beam(center: Vec3, size: Vec3) -> MeshData {
    placed(cuboid(size), Transform::from_translation(center.as_dvec3()))
}

/// A box with a batten along each edge and a diagonal one on each side.
fn wooden_crate() -> MeshData {
    let edges = (0..12).map(|i| {
        let [along, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(i + turn) % 3]);
        let [a, b] = [i / 3 % 2, i / 6].map(|side| 1.16 * side as f32 - 0.58);
        beam(u * a + v * b, 0.14 + along * 1.15)
    });
    let braces = [0.0, 90f32.to_radians()].map(|turn| {
        let rotation = Quat::from_rotation_y(turn) * Quat::from_rotation_z(45f32.to_radians());
        placed(cuboid(vec3(1.6, 0.13, 1.27)), Transform::IDENTITY.rotated(rotation))
    });
    joined(edges.chain(braces).chain([cuboid(Vec3::splat(1.12))]))
}

/// The door's frame, a beam along the wall, and posts between shuttered windows.
fn woodwork() -> MeshData {
    let jambs = [-0.7, 0.7].map(|x| beam(vec3(x, 1.1, 0.0), vec3(0.2, 2.2, 0.24)));
    let lintels = [beam(Vec3::Y * 2.32, vec3(1.9, 0.24, 0.3)), beam(Vec3::Y * 3.9, vec3(50.0, 0.3, 0.3))];
    let posts = (-6..6).map(|i| beam(vec3(3.6 * i as f32 + 1.8, 5.0, 0.0), vec3(0.26, 10.0, 0.26)));
    let slats = [-10.8, -7.2, -3.6, 3.6, 7.2]
        .into_iter()
        .flat_map(|x| (0..9).map(move |i| beam(vec3(x, 1.5 + 0.17 * i as f32, 0.0), vec3(1.2, 0.13, 0.2))));
    joined(jambs.into_iter().chain(lintels).chain(posts).chain(slats))
}
