//! A moonlit courtyard between arcades, with thousands of small moving lights.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use anyhow::Result;
use fastrand::Rng;
use lucerna::glam::{DVec3, Quat, Vec2, Vec3, dvec3, vec2, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{Light, Material, MeshData, Object, Scene, SceneDefaults, Shading, Spot, Transform};

use super::shapes::{cuboid, ground, joined, lathe, placed, quad, sheet, sphere, tiled, torus};
use super::{add_camera, object, patterns};

/// The distance between columns, and the number of arches along the courtyard, which starts at Z = 0.
const BAY: f32 = 3.0;
const BAYS: u32 = 10;
const LENGTH: f32 = BAY * BAYS as f32;
/// The arcades stand this far to each side, and a wall closes the right aisle.
const ARCADE_X: f32 = 2.0 * BAY;
const WALL_X: f32 = ARCADE_X + BAY;
const COLUMN_HEIGHT: f32 = 3.2;
const STOREY: f32 = 5.2;
const TO_MOON: Vec3 = vec3(-0.59, 0.345, -0.73);
const PALETTE: [Vec3; 5] =
    [vec3(1.0, 0.5, 0.1), vec3(1.0, 0.2, 0.06), vec3(1.0, 0.1, 0.45), vec3(0.25, 0.25, 1.0), vec3(0.05, 0.8, 0.7)];

/// The courtyard with `lights` small lights.
pub fn build(lights: usize) -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let mut random = Rng::with_seed(1);
    add_night(&mut file.scene, &mut random)?;
    add_building(&mut file.scene)?;
    add_panels(&mut file.scene)?;
    add_exhibits(&mut file.scene)?;
    add_fireflies(&mut file, lights, &mut random)?;
    add_camera(&mut file, "entrance", dvec3(1.0, 2.2, 0.4), dvec3(-0.4, 2.6, -16.0), 52.0)?;
    add_camera(&mut file, "aisle", dvec3(7.4, 1.7, -1.0), dvec3(5.0, 1.9, -16.0), 60.0)?;
    add_camera(&mut file, "above", dvec3(3.0, 13.0, 7.0), dvec3(0.0, 0.0, -13.0), 50.0)?;
    Ok(file)
}

fn at(position: Vec3) -> Transform {
    Transform::from_translation(position.as_dvec3())
}

/// An object that shows a colour, whatever the light, and casts no shadow.
fn glowing(scene: &mut Scene, shape: MeshData, color: Vec3) -> Result<Object> {
    let material = Material { shading: Shading::Unlit, base_color: color.extend(1.0), ..Material::default() };
    Ok(Object { cast_shadows: false, ..object(scene, shape, material)? })
}

/// The sky, the stars, far hills and the moon, and their light.
fn add_night(scene: &mut Scene, random: &mut Rng) -> Result<()> {
    // The camera faces the moon, whose glare on the floor would drown the small lights at full strength.
    let moonlight = Light { specular: vec3(0.07, 0.09, 0.14), ..Light::directional(vec3(0.5, 0.65, 1.0), 1.7) };
    scene.add_light(None, Transform::IDENTITY.facing(-TO_MOON), moonlight)?;
    scene.add_light(None, Transform::IDENTITY, Light::ambient(vec3(0.45, 0.55, 1.0), 0.06))?;
    scene.set_defaults(SceneDefaults { shadow_far_distance: 60.0, ..SceneDefaults::default() })?;

    let mut dome = sphere(100.0, 48);
    dome.indices.reverse();
    let tint = |direction: &Vec3| {
        let horizon = vec3(0.1, 0.06, 0.13) * (1.0 - direction.y.abs()).powi(6);
        let halo = vec3(0.04, 0.06, 0.11) * direction.dot(TO_MOON).max(0.0).powi(24);
        (vec3(0.01, 0.016, 0.045) + horizon + halo).extend(1.0)
    };
    dome.colors = dome.normals.iter().map(tint).collect();
    let stars = joined((0..500).map(|_| {
        let direction = vec3(random.f32() - 0.5, random.f32() / 2.0, random.f32() - 0.5).normalize();
        let size = 0.06 + 0.12 * random.f32().powi(4);
        placed(quad(size, size), at(direction * 98.0).facing(direction))
    }));
    let hills = sheet([160, 1], |uv| {
        let angle = uv.x * TAU;
        let ridge = 3.0 + 2.0 * (5.0 * angle).sin() + 1.1 * (13.0 * angle).sin() + 0.4 * (31.0 * angle).sin();
        vec3(90.0 * angle.sin(), 1.0 + ridge, -90.0 * angle.cos()).lerp(vec3(angle.sin(), -3.0, -angle.cos()), uv.y)
    });
    let moon = placed(sphere(1.8, 32), at(TO_MOON * 95.0));
    let colors = [Vec3::ONE, vec3(0.7, 0.8, 1.0), vec3(0.017, 0.018, 0.036), vec3(1.6, 1.7, 1.9)];
    for (shape, color) in [dome, stars, hills, moon].into_iter().zip(colors) {
        let sky = glowing(scene, shape, color)?;
        scene.add_object(None, Transform::at(0.0, 0.0, -15.0), sky)?;
    }
    Ok(())
}

/// The floor, arcades on three sides, and a covered aisle on the right.
fn add_building(scene: &mut Scene) -> Result<()> {
    let (marble, masonry) = (patterns::marble(scene)?, patterns::masonry(scene)?);
    let floor = object(scene, tiled(ground(30.0, 48.0), vec2(10.0, 16.0)), marble)?;
    scene.add_object(None, Transform::at(0.0, 0.0, -15.0), floor)?;

    let wall = placed(cuboid(vec3(0.4, STOREY, LENGTH)), at(vec3(WALL_X + 0.2, STOREY / 2.0, 0.0)));
    let roof = placed(cuboid(vec3(BAY, 0.2, LENGTH)), at(vec3(ARCADE_X + BAY / 2.0, STOREY - 0.15, 0.0)));
    let aisle = object(scene, tiled(joined([wall, roof]), Vec2::splat(0.6)), masonry.clone())?;
    scene.add_object(None, at(Vec3::NEG_Z * LENGTH / 2.0), aisle)?;

    let arch = object(scene, arch(), masonry)?;
    let column = object(scene, column(), Material::physical(vec3(0.66, 0.6, 0.52), 0.0, 0.45))?;
    // Each arcade is a start, a step from column to column, and a number of arches.
    let sides = [-ARCADE_X, ARCADE_X].map(|x| (Vec3::X * x, Vec3::NEG_Z * BAY, BAYS));
    let ends = [0.0, STOREY].map(|y| (vec3(-ARCADE_X, y, -LENGTH - 0.8), Vec3::X * BAY, 4));
    for (start, step, arches) in sides.into_iter().chain(ends) {
        for i in 0..=arches {
            let foot = start + step * i as f32;
            scene.add_object(None, at(foot), column.clone())?;
            if i < arches {
                let place = at(foot + step / 2.0 + Vec3::Y * COLUMN_HEIGHT).facing(step.cross(Vec3::Y));
                scene.add_object(None, place, arch.clone())?;
            }
        }
    }
    Ok(())
}

/// A fluted column with its base and capital, standing on the origin.
fn column() -> MeshData {
    let shaft = sheet([64, 4], |uv| {
        let radius = (0.22 + 0.05 * uv.y.sqrt()) * (1.0 + 0.04 * (uv.x * 16.0 * TAU).cos());
        vec3(radius * (uv.x * TAU).sin(), COLUMN_HEIGHT * (1.0 - uv.y), radius * (uv.x * TAU).cos())
    });
    let trim = [
        (cuboid(vec3(0.8, 0.24, 0.8)), 0.12),
        (torus(0.3, 0.08, 24), 0.31),
        (torus(0.24, 0.035, 24), COLUMN_HEIGHT - 0.45),
        (torus(0.25, 0.09, 24), COLUMN_HEIGHT - 0.22),
        (cuboid(vec3(0.74, 0.16, 0.74)), COLUMN_HEIGHT - 0.08),
    ];
    joined(trim.map(|(shape, y)| placed(shape, at(Vec3::Y * y))).into_iter().chain([shaft]))
}

/// The wall over one bay, with a round arch cut from it and a cornice on top. The origin is the arch's centre.
fn arch() -> MeshData {
    let (radius, height, depth) = (BAY / 2.0 - 0.28, STOREY - COLUMN_HEIGHT - 0.2, 0.56);
    let curve = |t: f32| vec3(-(t * PI).cos(), (t * PI).sin(), 0.0) * radius;
    let mut face = sheet([24, 1], |uv| curve(uv.x).with_y(height).lerp(curve(uv.x), uv.y).with_z(depth / 2.0));
    face.uvs[0] = face.positions.iter().map(|position| vec2(position.x, height - position.y)).collect();
    let moulding =
        sheet([24, 6], |uv| curve(uv.x) * (1.06 + 0.06 * (uv.y * PI).cos()) + Vec3::Z * 0.05 * (uv.y * PI).sin());
    let front = joined([face, placed(tiled(moulding, vec2(4.0, 0.2)), at(Vec3::Z * depth / 2.0))]);
    let back = placed(front.clone(), Transform::IDENTITY.rotated(Quat::from_rotation_y(PI)));
    let underside = tiled(sheet([24, 1], |uv| curve(uv.x).with_z((0.5 - uv.y) * depth)), vec2(4.0, depth));
    let pier =
        |side: f32| placed(cuboid(vec3(0.28, height, depth)), at(vec3(side * (radius + 0.14), height / 2.0, 0.0)));
    let cornice = placed(cuboid(vec3(BAY, 0.2, depth + 0.3)), at(Vec3::Y * (height + 0.1)));
    tiled(joined([front, back, underside, pier(-1.0), pier(1.0), cornice]), Vec2::splat(0.6))
}

/// Windows along the aisle's wall. Each is a grid of emissive panes, and a rect light of the same size and radiance.
fn add_panels(scene: &mut Scene) -> Result<()> {
    let (color, nits, size) = (vec3(1.0, 0.45, 0.14), 1.8, vec2(1.1, 2.4));
    let pane = size / vec2(3.0, 5.0);
    let shape = joined((0..15).map(|i| {
        let center = vec2((i % 3 - 1) as f32, (i / 3 - 2) as f32) * pane;
        placed(quad(pane.x - 0.05, pane.y - 0.05), at(center.extend(0.0)).facing(Vec3::Z))
    }));
    let panel = object(scene, shape, Material { emissive: color * nits, ..Material::physical(Vec3::ZERO, 0.0, 0.5) })?;
    for bay in 1..BAYS {
        let place = at(vec3(WALL_X - 0.03, 2.0, -BAY * (bay as f32 + 0.5))).facing(Vec3::NEG_X);
        let node = scene.add_light(None, place, Light::rect(color, nits, 5.5, size))?;
        scene.set_object(node, panel.clone())?;
    }
    Ok(())
}

/// Two rows of pedestals with vases and spheres, and a golden armillary between them.
fn add_exhibits(scene: &mut Scene) -> Result<()> {
    let vase =
        lathe([40, 32], |t| vec2(0.22 + 0.05 * t - 0.15 * (t * 5.6 + 0.5).sin() * (0.7 + 0.5 * t), 1.2 * (1.0 - t)));
    let ball = placed(sphere(0.45, 48), Transform::at(0.0, 0.45, 0.0));
    let exhibits = [
        (ball.clone(), Material::physical(vec3(0.95, 0.64, 0.45), 1.0, 0.35)),
        (vase.clone(), Material { double_sided: true, ..Material::physical(vec3(0.8, 0.8, 0.76), 0.0, 0.15) }),
        (vase, Material { double_sided: true, ..Material::physical(vec3(0.05, 0.3, 0.3), 0.0, 0.2) }),
        (ball, Material::classic(vec3(0.2, 0.015, 0.02), Vec3::splat(0.8), 120.0)),
    ];
    let exhibits =
        exhibits.map(|(shape, material)| object(scene, shape, material)).into_iter().collect::<Result<Vec<_>>>()?;
    let tiers = [(0.8, 0.12, 0.06), (0.6, 0.8, 0.5), (0.76, 0.1, 0.95)];
    let pedestal = joined(tiers.map(|(side, height, y)| placed(cuboid(vec3(side, height, side)), at(Vec3::Y * y))));
    let pedestal = object(scene, pedestal, Material::physical(Vec3::splat(0.35), 0.0, 0.35))?;
    let warm = vec3(1.0, 0.82, 0.6);
    for i in 0..8 {
        let foot = vec3(if i % 2 == 0 { -3.4 } else { 3.4 }, 0.0, -7.5 - 6.0 * (i / 2) as f32);
        let stand = scene.add_object(None, at(foot), pedestal.clone())?;
        scene.add_object(Some(stand), Transform::at(0.0, 1.0, 0.0), exhibits[(i + i / 4) % 4].clone())?;
        let lamp = Transform::at(0.6, 3.4, 1.4).looking_at(DVec3::Y * 1.4);
        scene.add_light(Some(stand), lamp, Light::spot(warm, 12.0, 3.6, Spot::degrees(18.0, 34.0)))?;
    }

    let stand = scene.add_object(None, Transform::at(0.0, 0.0, -13.5).scaled(vec3(2.0, 1.0, 2.0)), pedestal)?;
    let center = scene.world_transform(stand)?.translation + DVec3::Y * 2.58;
    let rings = [(1.55, 0.0, 0.3), (1.4, 0.9, 1.3), (1.25, -0.9, -0.5), (1.1, FRAC_PI_2, 0.4)];
    let rings = joined(rings.map(|(radius, tilt, turn)| {
        let rotation = Quat::from_rotation_y(turn) * Quat::from_rotation_x(FRAC_PI_2 + tilt);
        placed(torus(radius, 0.06, 72), Transform::IDENTITY.rotated(rotation))
    }));
    let rings = object(scene, rings, Material::physical(vec3(1.0, 0.72, 0.28), 0.9, 0.42))?;
    let armillary = scene.add_object(None, Transform::from_translation(center), rings)?;
    let core = glowing(scene, sphere(0.26, 32), vec3(1.0, 0.6, 0.25) * 6.0)?;
    let core = scene.add_object(Some(armillary), Transform::IDENTITY, core)?;
    scene.set_light(core, Light::point(warm, 12.0, 7.0))?;
    Ok(())
}

/// Small lights that circle near the floor, the arcades and the wall. Every fifth is a spot.
///
/// More lights are smaller and nearer to their surface, so a pixel has about as many, and as much light, at any count.
fn add_fireflies(file: &mut SceneFile, count: usize, random: &mut Rng) -> Result<()> {
    let range = (48.0 / (count as f32).sqrt()).min(4.0);
    // Beyond a few thousand, their bodies would be smaller than a pixel.
    let bodies =
        PALETTE.iter().filter(|_| count <= 5000).map(|&color| glowing(&mut file.scene, sphere(0.014, 6), color * 4.0));
    let bodies = bodies.collect::<Result<Vec<_>>>()?;
    for i in 0..count {
        let (across, along, up) = (2.0 * random.f32() - 1.0, -LENGTH * random.f32(), random.f32());
        let (surface, normal) = match random.u32(..20) {
            0..12 => (vec3(across * WALL_X, 0.0, along), Vec3::Y),
            12..17 => (vec3(across.signum() * (ARCADE_X - 0.3), up * STOREY, along), Vec3::NEG_X * across.signum()),
            17..19 => (vec3(across * ARCADE_X, 2.0 * up * STOREY, -LENGTH - 0.5), Vec3::Z),
            _ => (vec3(WALL_X, up * STOREY, along), Vec3::NEG_X),
        };
        let lift = range * (0.2 + 0.25 * random.f32());
        let place = at(surface + normal * lift).facing(vec3(random.f32() - 0.5, -0.3, random.f32() - 0.5) - normal);
        // Colours drift across the courtyard in bands, so that neighbours do not add up to white.
        let band = 0.5 + 0.5 * (0.3 * surface.z + 0.35 * surface.x + (0.5 * surface.x + 0.4 * surface.y).sin()).sin();
        let hue = ((band * 4.0 + 1.4 * random.f32() - 0.2) as usize).min(PALETTE.len() - 1);
        let candela = lift * lift * (0.3 + 4.0 * random.f32().powi(4));
        let light = match i % 5 {
            0 => Light::spot(PALETTE[hue], 2.0 * candela, 1.3 * range, Spot::degrees(10.0, 95.0)),
            _ => Light::point(PALETTE[hue], candela, range),
        };
        let node = file.scene.add_light(None, place, light)?;
        if let Some(body) = bodies.get(hue) {
            file.scene.set_object(node, body.clone())?;
        }
        let radius = if normal == Vec3::Y { 0.6 * range } else { 0.6 * lift };
        file.orbits.add(
            node,
            place.translation,
            radius.into(),
            4.0 + 6.0 * random.f64(),
            random.f64() * f64::from(TAU),
        );
    }
    Ok(())
}
