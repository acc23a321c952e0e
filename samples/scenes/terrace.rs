//! Light from images: an evening sky, wall lamps with a measured profile, and a projector with a cookie.

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use lucerna::glam::{Vec2, Vec3, Vec3Swizzles, dvec3, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{
    Cookie, Environment, EnvironmentMap, Light, LightPattern, LightProfile, Material, Spot, Transform, kelvin_color,
};

use super::patterns::clouds;
use super::shapes::{cuboid, sphere};
use super::{add_camera, object};

const TO_SUN: Vec3 = vec3(0.4, 0.22, -1.0);

pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    // From a file, this would be `import::load_environment`.
    scene.set_environment(Some(Environment::new(EnvironmentMap::from_fn([1000, 500], evening)?)))?;

    // An environment casts no shadows, so the sun is a light of its own.
    scene.add_light(None, Transform::IDENTITY.facing(-TO_SUN), Light::directional(vec3(1.0, 0.6, 0.3), 5.0))?;

    let floor = object(scene, cuboid(vec3(20.0, 0.4, 14.0)), Material::physical(vec3(0.42, 0.38, 0.33), 0.0, 0.55))?;
    let wall = object(scene, cuboid(vec3(0.3, 3.2, 10.0)), Material::physical(vec3(0.7, 0.66, 0.6), 0.0, 0.9))?;
    scene.add_object(None, Transform::at(5.8, -0.2, 2.0), floor)?;
    scene.add_object(None, Transform::at(-4.0, 1.6, 0.0), wall)?;
    let metals = [(vec3(0.95, 0.95, 0.97), 0.05), (vec3(1.0, 0.77, 0.34), 0.25), (vec3(0.95, 0.6, 0.5), 0.45)];
    for ((color, roughness), [x, z]) in metals.into_iter().zip([[-1.7, 0.5], [-0.1, -1.9], [2.6, -2.0]]) {
        let ball = object(scene, sphere(0.7, 96), Material::physical(color, 1.0, roughness))?;
        scene.add_object(None, Transform::at(x, 0.7, z), ball)?;
    }

    // Any number of lights can share a profile. From a file, this would be `import::load_ies`.
    let profile = Arc::new(wall_washer()?);
    let light = Light::point(kelvin_color(2900.0)?, profile.peak_candela(), 8.0);
    let housing = object(scene, cuboid(vec3(0.14, 0.14, 0.3)), Material::physical(Vec3::splat(0.04), 0.0, 0.4))?;
    for z in [-3.75, -1.25, 1.25, 3.75] {
        let lamp = scene.add_light(None, Transform::at(-3.68, 2.2, z).facing(Vec3::NEG_Y), light)?;
        scene.set_light_pattern(lamp, LightPattern::profile(profile.clone()))?;
        scene.set_object(lamp, housing.clone())?;
    }

    let projector = Light { cast_shadows: true, ..Light::spot(Vec3::ONE, 600.0, 20.0, Spot::degrees(34.0, 35.0)) };
    let projector = scene.add_light(None, Transform::at(2.0, 7.0, 2.5).looking_at(dvec3(0.9, 0.0, 0.9)), projector)?;
    scene.set_light_pattern(projector, LightPattern::cookie(rose_window()?))?;

    add_camera(&mut file, "terrace", dvec3(5.2, 2.5, 6.6), dvec3(-0.7, 0.8, -0.4), 40.0)?;
    Ok(file)
}

/// The radiance from a direction: the glow around a low sun, clouds, and a sea that mirrors them.
fn evening(direction: Vec3) -> Vec3 {
    let up = direction.y.abs();
    let from_sun = direction.with_y(up).distance(TO_SUN.normalize());
    let haze = vec3(0.55, 0.5, 0.62).lerp(vec3(2.6, 1.3, 0.5), (-2.0 * from_sun).exp());
    let clear = vec3(0.1, 0.22, 0.5).lerp(haze, (-7.0 * up).exp());
    let cover = clouds((direction.xz() / (up + 0.12) / 20.0).rem_euclid(Vec2::ONE), 12);
    let sky = clear.lerp(haze * vec3(1.1, 0.8, 0.7), (4.0 * cover - 1.9).clamp(0.0, 1.0) * (12.0 * up).min(0.9));
    if direction.y < 0.0 { sky * vec3(0.2, 0.28, 0.45) } else { sky }
}

/// A wide beam down with a bright rim, and a narrow one up. One horizontal angle makes it the same all around.
fn wall_washer() -> Result<LightProfile> {
    let angles = [0.0, 15.0, 25.0, 32.0, 38.0, 42.0, 55.0, 60.0, 145.0, 152.0, 165.0, 180.0];
    let candela = [30.0, 34.0, 16.0, 9.0, 14.0, 2.5, 0.8, 0.0, 0.0, 6.0, 14.0, 16.0];
    Ok(LightProfile::new(&angles, &[0.0], &candela)?)
}

/// Rings of coloured panes, with lead between them.
fn rose_window() -> Result<Cookie> {
    const SIDE: u32 = 512;
    let glass = [vec3(255.0, 200.0, 90.0), vec3(240.0, 80.0, 70.0), vec3(70.0, 150.0, 255.0), vec3(90.0, 220.0, 170.0)];
    let texels = (0..SIDE * SIDE).flat_map(|index| {
        let at = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) * 2.0 / SIDE as f32 - 1.0;
        let ring = 4.4 * at.length() * (1.0 - 0.07 * (6.0 * at.to_angle()).cos().abs());
        let pane = 6.0 * ring.floor().exp2().min(4.0) * (at.to_angle() / TAU + 1.0);
        let to_lead = (0.5 - (ring.fract() - 0.5).abs()).min(0.5 * ring.min(2.0) * (0.5 - (pane.fract() - 0.5).abs()));
        let clear = if ring < 4.0 { (30.0 * to_lead - 1.2).clamp(0.0, 1.0) } else { 0.0 };
        (glass[(ring as usize + 2 * (pane as usize % 2)) % 4] * clear).extend(255.0).to_array().map(|byte| byte as u8)
    });
    Ok(Cookie::new([SIDE; 2], texels.collect())?)
}
