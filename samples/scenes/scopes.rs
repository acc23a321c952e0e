//! Which light reaches what. Every lamp is in range of all three booths, and none casts shadows.

use anyhow::Result;
use lucerna::glam::{Vec3, dvec3, vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{Light, Material, Object, Transform};

use super::shapes::{cuboid, ground, joined, placed, sphere};
use super::{add_camera, object};

/// Light mask bits: what every surface has, and what only the hero has.
const SCENERY: u32 = 1;
const HERO: u32 = 2;

/// From left to right: a scope, an exclusion scope inside a scope, and a mask.
pub fn build() -> Result<SceneFile> {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    let mut scenery = |shape, gray: f32| -> Result<Object> {
        Ok(Object { light_mask: SCENERY, ..object(scene, shape, Material::physical(Vec3::splat(gray), 0.0, 0.4))? })
    };
    let platform = placed(cuboid(vec3(3.6, 0.2, 3.0)), Transform::at(0.0, 0.1, 0.0));
    let backdrop = placed(cuboid(vec3(3.6, 3.0, 0.2)), Transform::at(0.0, 1.5, -1.6));
    let (floor, booth) = (scenery(ground(60.0, 60.0), 0.3)?, scenery(joined([platform, backdrop]), 0.6)?);
    let ball = scenery(sphere(0.48, 48), 0.8)?;

    scene.add_object(None, Transform::IDENTITY, floor)?;
    scene.add_light(None, Transform::IDENTITY, Light::ambient(Vec3::ONE, 0.04))?;
    let fill = Light { cast_shadows: false, ..Light::directional(Vec3::ONE, 0.25) };
    scene.add_light(None, Transform::IDENTITY.facing(vec3(-0.4, -1.0, -0.6)), fill)?;

    // A booth is a node with three balls and a lamp under it. This returns the booth, its middle ball and its lamp.
    let mut add_booth = |name: &str, x: f64, color: Vec3| -> Result<_> {
        let booth = scene.add_object(None, Transform::at(x, 0.0, 0.0), booth.clone())?;
        scene.set_name(booth, name)?;
        let mut add_ball = |x: f64| scene.add_object(Some(booth), Transform::at(x, 0.68, 0.0), ball.clone());
        let (_, middle, _) = (add_ball(-1.15)?, add_ball(0.0)?, add_ball(1.15)?);
        let lamp = scene.add_light(Some(booth), Transform::at(0.0, 2.8, 1.8), Light::point(color, 12.0, 20.0))?;
        Ok((booth, middle, lamp))
    };
    let (left, _, amber) = add_booth("scope", -3.9, vec3(1.0, 0.45, 0.1))?;
    let (center, outcast, teal) = add_booth("exclusion", 0.0, vec3(0.1, 0.8, 0.7))?;
    let (_, hero, magenta) = add_booth("mask", 3.9, vec3(1.0, 0.15, 0.6))?;

    // The amber lamp lights its booth and all under it, but neither the floor nor the next booth.
    scene.add_to_scope(amber, left)?;

    // The nearest listed node decides, so the teal lamp lights its booth without the middle ball.
    scene.add_to_scope(teal, center)?;
    scene.add_to_exclusion_scope(teal, outcast)?;

    // The magenta lamp shares a mask bit with one ball only.
    scene.edit_light(magenta, |light| light.light_mask = HERO)?;
    scene.edit_object(hero, |object| object.light_mask |= HERO)?;

    add_camera(&mut file, "front", dvec3(0.0, 5.5, 12.0), dvec3(0.0, 1.0, 0.0), 33.0)?;
    Ok(file)
}
