//! Which light reaches what. Every lamp is in range of all three niches, and of the floor.

use std::f32::consts::{FRAC_PI_2, PI};

use anyhow::Result;
use lucerna::glam::{Vec3, dvec3, vec2, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{Light, Material, MeshData, Object, Transform};

use super::shapes::{cuboid, ground, joined, lathe, placed, sheet, sphere, tiled};
use super::{add_camera, object, patterns};

/// Light mask bits: what every surface has, and what only the hero has.
const SCENERY: u32 = 1;
const HERO: u32 = 2;

/// From left to right: a scope, an exclusion scope inside a scope, and a mask.
pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    let (marble, masonry) = (patterns::marble(scene)?, patterns::masonry(scene)?);
    let plaster = Material { double_sided: true, ..Material::physical(Vec3::splat(0.55), 0.0, 0.6) };
    let mut scenery = |shape, material| anyhow::Ok(Object { light_mask: SCENERY, ..object(scene, shape, material)? });
    let floor = scenery(tiled(ground(60.0, 60.0), vec2(24.0, 24.0)), marble)?;
    let wall = scenery(tiled(cuboid(vec3(40.0, 20.0, 0.2)), vec2(0.5, 0.5)), masonry)?;
    let niche = scenery(niche(), plaster)?;
    let ball = scenery(sphere(0.42, 48), Material::physical(Vec3::splat(0.8), 0.0, 0.2))?;

    scene.add_object(None, Transform::IDENTITY, floor)?;
    scene.add_object(None, Transform::at(0.0, 0.0, -2.0), wall)?;
    scene.add_light(None, Transform::IDENTITY, Light::ambient(Vec3::ONE, 0.025))?;
    scene.add_light(None, Transform::IDENTITY.facing(vec3(-0.4, -0.5, -0.8)), Light::directional(Vec3::ONE, 0.15))?;

    // A niche is a node with three balls and a lamp under it. This returns the niche, its middle ball and its lamp.
    let mut add_niche = |name: &str, x: f64, color: Vec3| -> Result<_> {
        let niche = scene.add_object(None, Transform::at(x, 0.0, 0.0), niche.clone())?;
        scene.set_name(niche, name)?;
        let mut add_ball = |x, y| scene.add_object(Some(niche), Transform::at(x, y, 0.0), ball.clone());
        let (_, middle, _) = (add_ball(-1.0, 1.32)?, add_ball(0.0, 1.92)?, add_ball(1.0, 1.32)?);
        let lamp = Light { cast_shadows: true, ..Light::point(color, 9.0, 20.0) };
        Ok((niche, middle, scene.add_light(Some(niche), Transform::at(0.4, 3.2, 1.4), lamp)?))
    };
    let (left, _, amber) = add_niche("scope", -4.0, vec3(1.0, 0.36, 0.06))?;
    let (center, outcast, teal) = add_niche("exclusion", 0.0, vec3(0.04, 0.6, 0.55))?;
    let (_, hero, magenta) = add_niche("mask", 4.0, vec3(1.0, 0.06, 0.4))?;

    // The amber lamp lights its niche and all under it, but neither the floor nor the next niche.
    scene.add_to_scope(amber, left)?;

    // The nearest listed node decides, so the teal lamp lights its niche without the middle ball.
    scene.add_to_scope(teal, center)?;
    scene.add_to_exclusion_scope(teal, outcast)?;

    // The magenta lamp shares a mask bit with one ball only.
    scene.edit_light(magenta, |light| light.light_mask = HERO)?;
    scene.edit_object(hero, |object| object.light_mask |= HERO)?;

    add_camera(&mut file, "front", dvec3(0.0, 2.6, 12.0), dvec3(0.0, 1.9, 0.0), 37.0)?;
    Ok(file)
}

/// A fluted half cylinder under a half dome, on two steps, with a pedestal for each ball.
fn niche() -> MeshData {
    let shell = sheet([144, 32], |uv| {
        let (around, up) = (uv.x * PI, (1.0 - 2.0 * uv.y).max(0.0) * FRAC_PI_2);
        let radius = 1.65 + 0.09 * (12.0 * around).sin().abs() * up.cos();
        let wall = 2.9 * (2.0 - 2.0 * uv.y).min(1.0);
        vec3(-around.cos() * up.cos(), up.sin(), -around.sin() * up.cos()) * radius + Vec3::Y * wall
    });
    let rim = sheet([48, 8], |uv| {
        let (along, around) = ((uv.x - 0.5) * (PI + 1.0), uv.y * 2.0 * PI);
        let (angle, radius) = (along.clamp(-FRAC_PI_2, FRAC_PI_2), 1.72 + 0.14 * around.cos());
        vec3(radius * angle.sin(), 2.9 + radius * angle.cos() - 5.8 * (along - angle).abs(), 0.14 * around.sin())
    });
    let steps = [(3.9, 0.15), (3.7, 0.3)].map(|(side, height)| {
        placed(cuboid(vec3(side, height, side - 3.0 * height)), Transform::at(0.0, f64::from(height) / 2.0, -0.4))
    });
    let pedestals = [(-1.0, 0.95), (0.0, 1.55), (1.0, 0.95)].map(|(x, height)| {
        let baluster = lathe([24, 16], |t| vec2(0.1 + 0.2 * (1.8 * t - 0.8).powi(2), height - (height - 0.3) * t));
        placed(baluster, Transform::at(x, 0.0, 0.0))
    });
    joined([shell, rim].into_iter().chain(steps).chain(pedestals))
}
