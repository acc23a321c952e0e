//! A terrace by the sea, seen through a robot's eyes. The robot is unseen directly, but is in the mirror, on the monitor
//! and in its own shadow. The pool shows its floor through water, and the gate leads to a grove at night.

use std::f32::consts::PI;

use anyhow::Result;
use lucerna::glam::{DVec3, Quat, Vec2, Vec3, dvec3, vec2, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{
    ExclusionMask, Light, Material, MeshData, NodeId, Scene, SceneDefaults, SecondaryKind, SecondaryView, Shading,
    Transform,
};

use super::shapes::{cuboid, ground, joined, lathe, placed, quad, sphere, tiled};
use super::{add_camera, object, patterns};

const EYE: DVec3 = dvec3(0.0, 1.62, 0.0);
const GROVE: DVec3 = dvec3(0.0, 0.0, 120.0);
/// The pool's middle, and its width and length.
const POOL: (DVec3, Vec2) = (dvec3(1.55, 0.0, -4.0), vec2(2.1, 2.0));

/// The cameras are `eyes`, `monitor` and `outside`.
pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    scene.set_defaults(SceneDefaults { shadow_far_distance: 30.0, ..SceneDefaults::default() })?;
    let daylight = add_terrace(scene)?;
    add_robot(scene)?;
    add_mirror(scene)?;
    add_pool(scene)?;
    add_gate(&mut file, daylight)?;
    add_camera(&mut file, "eyes", EYE, dvec3(0.0, 0.7, -5.0), 52.0)?;
    add_monitor(&mut file)?;
    add_camera(&mut file, "outside", dvec3(4.5, 3.6, 4.5), dvec3(0.0, 0.6, -3.0), 45.0)?;
    Ok(file)
}

fn add(scene: &mut Scene, shape: MeshData, material: Material, place: Transform) -> Result<NodeId> {
    let thing = object(scene, shape, material)?;
    Ok(scene.add_object(None, place, thing)?)
}

/// Adds a surface that shows a view. It is black, so it shows nothing else.
fn add_surface(scene: &mut Scene, shape: MeshData, view: SecondaryView, place: Transform) -> Result<NodeId> {
    let node = add(scene, shape, Material::classic(Vec3::ZERO, Vec3::ZERO, 0.0), place)?;
    scene.edit_object(node, |surface| surface.secondary = Some(Box::new(view)))?;
    Ok(node)
}

fn block(size: Vec3, center: Vec3) -> MeshData {
    placed(cuboid(size), Transform::from_translation(center.as_dvec3()))
}

/// Four bars around an upright opening.
fn frame(opening: Vec2, bar: f32, depth: f32) -> MeshData {
    let reach = (opening + bar) / 2.0;
    joined([-1.0, 1.0].into_iter().flat_map(|side| {
        let across = block(vec3(opening.x + 2.0 * bar, bar, depth), Vec3::Y * side * reach.y);
        [across, block(vec3(bar, opening.y, depth), Vec3::X * side * reach.x)]
    }))
}

fn paint(color: Vec3) -> Material {
    Material::physical(color, 0.0, 0.45)
}

fn glow(color: Vec3) -> Material {
    Material { shading: Shading::Unlit, base_color: color.extend(1.0), ..Material::default() }
}

/// A dome around `center`, which shades from the horizon's colour to the zenith's.
fn add_sky(scene: &mut Scene, center: DVec3, horizon: Vec3, zenith: Vec3) -> Result<()> {
    let mut dome = sphere(50.0, 64);
    dome.indices.reverse();
    dome.colors = dome.normals.iter().map(|up| zenith.lerp(horizon, (1.0 - up.y.abs()).powi(5)).extend(1.0)).collect();
    let sky = add(scene, dome, glow(Vec3::ONE), Transform::from_translation(center))?;
    Ok(scene.edit_object(sky, |sky| sky.cast_shadows = false)?)
}

/// Returns the parent of the daylight.
fn add_terrace(scene: &mut Scene) -> Result<NodeId> {
    let daylight = scene.add_node(None, Transform::IDENTITY)?;
    let sun = Light::directional(vec3(1.0, 0.85, 0.66), 6.0);
    scene.add_light(Some(daylight), Transform::IDENTITY.facing(vec3(-0.22, -0.4, -1.0)), sun)?;
    scene.add_light(Some(daylight), Transform::IDENTITY, Light::ambient(vec3(0.6, 0.72, 1.0), 0.4))?;
    // The robot's face is turned from the sun.
    let bounce = Light { cast_shadows: false, specular: Vec3::ZERO, ..Light::directional(vec3(1.0, 0.9, 0.8), 1.1) };
    scene.add_light(Some(daylight), Transform::IDENTITY.facing(vec3(0.5, -0.15, 1.0)), bounce)?;
    add_sky(scene, DVec3::ZERO, vec3(1.5, 1.35, 1.15), vec3(0.2, 0.5, 1.25))?;
    let sea = Material::physical(vec3(0.02, 0.16, 0.27), 0.0, 0.8);
    add(scene, ground(100.0, 100.0), sea, Transform::at(0.0, -1.5, 0.0))?;

    // The paving is four slabs around the pool.
    let (marble, masonry) = (patterns::marble(scene)?, patterns::masonry(scene)?);
    let (center, half) = (vec2(POOL.0.x as f32, POOL.0.z as f32), POOL.1 / 2.0);
    let (low, high) = (center - half, center + half);
    let slabs = [
        [-8.0, -8.0, low.x, 6.0],
        [high.x, -8.0, 8.0, 6.0],
        [low.x, -8.0, high.x, low.y],
        [low.x, high.y, high.x, 6.0],
    ];
    let mut paving = joined(slabs.map(|[left, far, right, near]| {
        let middle = dvec3((left + right).into(), 0.0, (far + near).into()) / 2.0;
        placed(ground(right - left, near - far), Transform::from_translation(middle))
    }));
    paving.uvs[0] = paving.positions.iter().map(|at| vec2(at.x, at.z) / 1.6 + 8.0).collect();
    add(scene, paving, marble, Transform::IDENTITY)?;
    let parapet = joined([-1.0, 1.0].into_iter().flat_map(|side| {
        [
            block(vec3(16.8, 2.4, 0.4), vec3(0.0, -0.3, 7.2 * side - 1.0)),
            block(vec3(0.4, 2.4, 14.0), vec3(8.2 * side, -0.3, -1.0)),
        ]
    }));
    add(scene, tiled(parapet, Vec2::splat(0.7)), masonry, Transform::IDENTITY)?;
    Ok(daylight)
}

/// The player's body, with its eyes at the first camera.
fn add_robot(scene: &mut Scene) -> Result<()> {
    let limb = |from: Vec3, to: Vec3, radius: f32| {
        let length = from.distance(to);
        let capsule = lathe([16, 17], |t| {
            let (sin, cos) = (t * PI).sin_cos();
            vec2(radius * sin, radius * cos + if t < 0.5 { length } else { 0.0 })
        });
        let turn = Quat::from_rotation_arc(Vec3::Y, (to - from) / length);
        placed(capsule, Transform::from_translation(from.as_dvec3()).rotated(turn))
    };
    let shell = joined([
        limb(vec3(0.0, 0.98, 0.0), vec3(0.0, 1.2, 0.0), 0.23),
        limb(vec3(-0.04, 1.62, 0.0), vec3(0.04, 1.62, 0.0), 0.16),
        block(vec3(0.17, 0.1, 0.3), vec3(-0.16, 0.05, -0.04)),
        block(vec3(0.17, 0.1, 0.3), vec3(0.16, 0.05, -0.04)),
    ]);
    let limbs = joined([
        limb(vec3(-0.12, 0.8, 0.0), vec3(-0.16, 0.12, 0.0), 0.075),
        limb(vec3(0.12, 0.8, 0.0), vec3(0.16, 0.12, 0.0), 0.075),
        limb(vec3(-0.25, 1.28, 0.0), vec3(-0.4, 0.78, 0.0), 0.055),
        limb(vec3(0.25, 1.28, 0.0), vec3(0.52, 1.36, -0.05), 0.055),
        limb(vec3(0.52, 1.36, -0.05), vec3(0.6, 1.75, -0.1), 0.055),
        limb(vec3(0.0, 1.4, 0.0), vec3(0.0, 1.92, 0.0), 0.015),
    ]);
    let eyes = joined([-0.07, 0.07].map(|x| placed(sphere(0.036, 12), Transform::at(x, 1.64, -0.14))));
    let robot = scene.add_node(None, Transform::IDENTITY)?;
    scene.set_name(robot, "robot")?;
    scene.set_exclusion(robot, ExclusionMask::FIRST_PERSON)?;
    let materials = [paint(vec3(0.9, 0.06, 0.02)), paint(Vec3::splat(0.08)), glow(vec3(1.2, 1.2, 1.0))];
    for (shape, material) in [shell, limbs, eyes].into_iter().zip(materials) {
        let part = object(scene, shape, material)?;
        scene.add_object(Some(robot), Transform::IDENTITY, part)?;
    }
    Ok(())
}

fn add_mirror(scene: &mut Scene) -> Result<()> {
    let (size, place) = (vec2(1.5, 2.2), Transform::at(-2.45, 1.2, -4.7).facing(vec3(-2.45, 0.0, -4.7)));
    let glass = SecondaryView { kind: SecondaryKind::Mirror, tint: vec3(0.88, 0.92, 0.92) };
    add_surface(scene, quad(size.x, size.y), glass, place)?;
    add(scene, frame(size, 0.1, 0.12), Material::physical(vec3(0.75, 0.5, 0.16), 0.4, 0.4), place)?;
    Ok(())
}

fn add_pool(scene: &mut Scene) -> Result<()> {
    let (center, size) = POOL;
    let level = |height: f64| Transform::from_translation(center + DVec3::Y * height);
    let stone = paint(vec3(0.8, 0.78, 0.72));
    add(scene, frame(size - 0.02, 0.16, 0.1), stone, level(0.03).facing(Vec3::NEG_Y))?;
    let basin = joined([
        placed(frame(size - 0.04, 0.05, 0.5), level(-0.27).facing(Vec3::NEG_Y)),
        placed(ground(size.x, size.y), level(-0.5)),
    ]);
    let tiles = patterns::masonry(scene)?;
    add(scene, tiled(basin, Vec2::splat(1.6)), tiles, Transform::IDENTITY)?;
    add(scene, sphere(0.26, 32), paint(vec3(0.95, 0.7, 0.1)), level(0.04) * Transform::at(0.3, 0.0, -0.2))?;

    let clear = SecondaryView { kind: SecondaryKind::Refraction, tint: vec3(0.25, 0.85, 1.5) };
    let water = add_surface(scene, ground(size.x, size.y), clear, level(-0.04))?;
    Ok(scene.edit_object(water, |water| water.cast_shadows = false)?)
}

fn add_gate(file: &mut SceneFile, daylight: NodeId) -> Result<()> {
    let scene = &mut file.scene;
    let (size, place) = (vec2(1.6, 2.5), Transform::at(2.9, 1.27, -6.3).facing(vec3(0.35, 0.0, -1.0)));
    let exit = scene.add_node(None, Transform::from_translation(GROVE + DVec3::Y * 1.27))?;
    add_surface(
        scene,
        quad(size.x, size.y),
        SecondaryView { kind: SecondaryKind::Portal { exit }, tint: Vec3::ONE },
        place,
    )?;
    let masonry = patterns::masonry(scene)?;
    add(scene, frame(size, 0.3, 0.4), masonry, place)?;

    // It is night there, because the daylight does not shine for portal cameras.
    scene.set_exclusion(daylight, ExclusionMask::PORTAL)?;
    let grove = Transform::from_translation(GROVE);
    add_sky(scene, GROVE, vec3(0.2, 0.05, 0.25), vec3(0.005, 0.005, 0.04))?;
    add(scene, ground(100.0, 100.0), Material::physical(vec3(0.2, 0.22, 0.3), 0.0, 0.7), grove)?;
    let mut random = fastrand::Rng::with_seed(3);
    let bough = |y: f32| lathe([12, 1], |t| vec2(t * (0.9 - 0.25 * y), y + 1.3 * (1.0 - t)));
    let pine = object(scene, joined([0.3, 1.0, 1.7].map(bough)), paint(vec3(0.2, 0.45, 0.4)))?;
    for row in 0..8 {
        for side in [-1.0, 1.0] {
            let (x, z) = (side * (1.5 + 0.5 * random.f64()), -3.0 - 2.6 * f64::from(row) - random.f64());
            scene.add_object(None, grove * Transform::at(x, 0.0, z), pine.clone())?;
        }
    }
    for (index, color) in [vec3(0.1, 0.9, 1.0), vec3(1.0, 0.15, 0.7), vec3(0.4, 1.0, 0.3)].into_iter().enumerate() {
        let rest = GROVE + dvec3(0.0, 0.6 + 0.5 * index as f64, -2.5 - 3.0 * index as f64);
        let wisp = add(scene, sphere(0.1, 16), glow(color * 3.0), Transform::from_translation(rest))?;
        scene.edit_object(wisp, |wisp| wisp.cast_shadows = false)?;
        scene.set_light(wisp, Light { cast_shadows: true, ..Light::point(color, 9.0, 7.0) })?;
        file.orbits.add(wisp, rest, 0.5, 7.0, 2.5 * index as f64);
    }
    Ok(())
}

fn add_monitor(file: &mut SceneFile) -> Result<()> {
    add_camera(file, "monitor", dvec3(1.3, 2.3, 3.0), dvec3(-0.6, 0.9, -1.0), 42.0)?;
    let (scene, source) = (&mut file.scene, &file.cameras[1]);
    let kind = SecondaryKind::Widget { camera: source.node, projection: source.projection, size: [768, 480] };
    let (size, place) = (vec2(2.4, 1.5), Transform::at(0.0, 1.9, -6.0));
    add_surface(scene, quad(size.x, size.y), SecondaryView { kind, tint: Vec3::ONE }, place)?;
    let legs = [-0.8, 0.8].map(|x| block(vec3(0.07, 1.15, 0.07), vec3(x, -1.33, 0.0)));
    let back = block(size.extend(0.06), Vec3::Z * -0.04);
    add(scene, joined(legs.into_iter().chain([back, frame(size, 0.06, 0.14)])), paint(Vec3::splat(0.03)), place)?;
    Ok(())
}
