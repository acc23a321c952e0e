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

pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    // From a file, this would be `import::load_environment`.
    scene.set_environment(Some(Environment::new(EnvironmentMap::from_fn([512, 256], evening)?)))?;

    let floor = object(scene, cuboid(vec3(13.0, 0.4, 10.0)), Material::physical(Vec3::splat(0.3), 0.0, 0.45))?;
    let wall = object(scene, cuboid(vec3(0.3, 3.2, 10.0)), Material::physical(vec3(0.7, 0.66, 0.6), 0.0, 0.9))?;
    scene.add_object(None, Transform::at(0.0, -0.2, 0.0), floor)?;
    scene.add_object(None, Transform::at(-4.0, 1.6, 0.0), wall)?;
    let metals = [(vec3(0.95, 0.95, 0.97), 0.05), (vec3(1.0, 0.77, 0.34), 0.25), (vec3(0.95, 0.6, 0.5), 0.45)];
    for ((color, roughness), [x, z]) in metals.into_iter().zip([[-1.9, 0.4], [-0.3, -1.7], [2.3, -2.2]]) {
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

    let projector = Light { cast_shadows: true, ..Light::spot(Vec3::ONE, 420.0, 20.0, Spot::degrees(34.0, 35.0)) };
    let projector = scene.add_light(None, Transform::at(2.0, 7.0, 2.5).looking_at(dvec3(0.9, 0.0, 0.9)), projector)?;
    scene.set_light_pattern(projector, LightPattern::cookie(rose_window()?))?;

    add_camera(&mut file, "terrace", dvec3(5.2, 2.5, 6.6), dvec3(-0.7, 0.8, -0.4), 40.0)?;
    Ok(file)
}

/// The radiance from a direction: a low sun, clouds, and a sea that mirrors them.
fn evening(direction: Vec3) -> Vec3 {
    let (up, to_sun) = (direction.y.abs(), vec3(-0.3, 0.05, -1.0).normalize());
    let from_sun = direction.with_y(up).distance(to_sun);
    let haze = vec3(0.45, 0.3, 0.38).lerp(vec3(2.2, 0.9, 0.3), (-1.8 * from_sun).exp());
    let clear = vec3(0.05, 0.11, 0.3).lerp(haze, (-6.0 * up).exp());
    let cover = (4.0 * clouds((direction.xz() / (up + 0.15) / 16.0).rem_euclid(Vec2::ONE), 12) - 2.0).clamp(0.0, 1.0);
    let sky = clear.lerp(0.7 * haze, cover * (8.0 * up).min(0.8));
    if direction.y < 0.0 {
        return sky * vec3(0.2, 0.27, 0.35);
    }
    sky + vec3(1.0, 0.5, 0.15) * (200.0 * (-(from_sun / 0.012).powi(2)).exp() + (-18.0 * from_sun).exp())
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
        let pane = 6.0
            * (ring.floor() + 1.0).min(2.0)
            * (at.to_angle() / TAU + 1.0)
            * (ring / 2.0).floor().max(0.0).exp2().min(2.0);
        let to_lead = (0.5 - (ring.fract() - 0.5).abs()).min(0.5 * ring.min(2.0) * (0.5 - (pane.fract() - 0.5).abs()));
        let clear = if ring < 4.0 { (30.0 * to_lead - 1.2).clamp(0.0, 1.0) } else { 0.0 };
        (glass[(ring as usize + 2 * (pane as usize % 2)) % 4] * clear).extend(255.0).to_array().map(|byte| byte as u8)
    });
    Ok(Cookie::new([SIDE; 2], texels.collect())?)
}
