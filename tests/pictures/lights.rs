//! Each term of the light model, on each kind of material.

use crate::prelude::*;

/// Strips of floor and balls in six materials, from dull to the sharpest that has a tolerance for each pixel.
fn swatches() -> Outcome<Stage> {
    let materials = [
        Material::classic(vec3(0.8, 0.5, 0.2), vec3(0.3, 0.6, 0.9), 12.0),
        Material::physical(vec3(0.9, 0.6, 0.3), 1.0, 0.35),
        Material::physical(vec3(0.2, 0.5, 0.8), 0.0, 0.2),
        Material { ambient: Some(vec3(0.1, 0.9, 0.3)), ..Material::classic(GRAY, Vec3::ONE, 256.0) },
        Material { ambient: Some(vec3(0.6, 0.1, 0.3)), ..Material::physical(vec3(0.7, 0.8, 0.3), 0.5, 1.0) },
        Material::classic(vec3(0.5, 0.3, 0.6), Vec3::ONE, 0.0),
    ];
    let mut stage = Stage::default();
    for (material, x) in materials.into_iter().zip([-3.75, -2.25, -0.75, 0.75, 2.25, 3.75]) {
        stage.put(ground(1.5, 9.0), material.clone(), Transform::at(x, 0.0, 0.0))?;
        stage.put(sphere(0.65, 24), material, Transform::at(x, 0.65, 1.0))?;
    }
    Ok(stage)
}

/// Checks the swatches under each light in turn.
fn check_each(place: Transform, lights: impl IntoIterator<Item = Light>) -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, swatches()?, overview([144, 96]));
    let node = stage.add_node(None, place)?;
    for light in lights {
        stage.set_light(node, Light { cast_shadows: false, ..light })?;
        gpu.check(&format!("{light:?}"), &stage, &mut view)?;
    }
    Ok(())
}

fn spot(inner: f32, outer: f32, falloff: f32) -> Light {
    flat(LightKind::Spot(Spot { falloff, ..Spot::degrees(inner, outer) }), 30.0)
}

#[test]
fn every_kind_of_light_on_every_kind_of_material() -> Outcome {
    let colors = [(vec3(1.0, 0.7, 0.4), vec3(0.3, 0.6, 1.0)), (Vec3::ONE, Vec3::ZERO)];
    let lights = each_kind().into_iter().flat_map(|(name, light)| {
        // A rect light's highlight has a tolerance for its energy only.
        let colors = colors.into_iter().skip(usize::from(name == "rect"));
        colors.map(move |(diffuse, specular)| Light { diffuse, specular, power: 2.0 * light.power, ..light })
    });
    check_each(key_light_place(), lights)
}

#[test]
fn a_black_diffuse_colour_leaves_the_highlights() -> Outcome {
    let highlight = |kind| Light { diffuse: Vec3::ZERO, specular: vec3(1.0, 0.5, 0.8), power: 3.0, ..flat(kind, 30.0) };
    check_each(key_light_place(), [LightKind::Point, LightKind::Directional].map(highlight))
}

#[test]
fn attenuation_follows_its_coefficients_and_range() -> Outcome {
    let laws = [
        Attenuation::default(),
        Attenuation::new(3.5, 1.0, 0.0, 0.0),
        Attenuation::new(5.0, 0.5, 0.7, 0.0),
        Attenuation::new(f32::INFINITY, 0.2, 0.1, 0.3),
        Attenuation { smooth_range: true, ..Attenuation::new(4.5, 1.0, 0.2, 0.0) },
        Attenuation::inverse_square(6.0),
        Attenuation::inverse_square(f32::INFINITY),
    ];
    let light = |attenuation| Light { attenuation, ..Light::point(Vec3::ONE, 4.0, 1.0) };
    check_each(Transform::at(0.4, 2.2, 0.0), laws.map(light))
}

#[test]
fn cones_fade_between_their_angles() -> Outcome {
    let cones = [(30.0, 40.0, 1.0), (0.0, 90.0, 2.0), (20.0, 120.0, 0.4), (10.0, 70.0, 8.0)];
    check_each(key_light_place(), cones.map(|(inner, outer, falloff)| spot(inner, outer, falloff)))
}

#[test]
fn equal_angles_or_no_falloff_give_a_hard_cone() -> Outcome {
    check_each(key_light_place(), [spot(50.0, 50.0, 1.0), spot(10.0, 60.0, 0.0), spot(45.0, 45.0, 0.0)])
}

#[test]
fn cones_open_up_to_a_whole_turn() -> Outcome {
    let cones = [(170.0, 180.0), (150.0, 270.0), (300.0, 300.0), (340.0, 358.0), (0.0, 360.0), (360.0, 360.0)];
    let lights = cones.map(|(inner, outer)| spot(inner, outer, 1.0));
    check_each(Transform::at(0.0, 1.8, -0.5).facing(vec3(1.0, 0.5, 0.2)), lights)
}

#[test]
fn a_near_clip_leaves_unlit_what_is_nearer_along_the_axis() -> Outcome {
    let clipped = |outer, near_clip| flat(LightKind::Spot(Spot { near_clip, ..Spot::degrees(60.0, outer) }), 30.0);
    check_each(Transform::at(-3.0, 2.0, 0.0).facing(vec3(1.0, -0.6, 0.0)), [clipped(120.0, 3.0), clipped(300.0, 0.5)])
}

#[test]
fn scale_and_shear_move_a_light_but_keep_its_shape() -> Outcome {
    let sheared = Transform::at(0.5, 3.0, 0.0).scaled(vec3(3.0, 0.4, -1.5)).rotated(Quat::from_rotation_x(-1.4));
    let rect = flat(LightKind::Rect { size: vec2(2.5, 0.8) }, 4.0);
    let lights = [flat(LightKind::Point, 4.0), spot(50.0, 80.0, 1.0), Light { power: 9.0, ..rect }];
    check_each(sheared.rotated(Quat::from_rotation_z(0.6)), lights)
}

#[test]
fn negative_attenuation_subtracts_light_and_only_the_sum_is_clamped() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(14.0)?, overview(SMALL));
    let glowing = Material { emissive: vec3(0.5, 0.1, 0.3), ..matte(GRAY) };
    stage.put(ground(2.0, 6.0), glowing, Transform::at(0.0, 0.05, 0.0))?;
    let dark = |c, l, q| Light { attenuation: Attenuation::new(6.0, c, l, q), ..Light::new(LightKind::Point) };
    // The dark light comes first, so that a sum which is clamped on the way is wrong.
    let node = stage.lamp(dark(-1.0, 0.0, 0.0), Transform::at(0.0, 1.5, 0.0))?;
    stage.lamp(Light { diffuse: vec3(1.0, 0.6, 0.8), ..flat(LightKind::Point, 30.0) }, Transform::at(1.0, 8.0, 0.0))?;
    for light in [dark(-1.0, 0.0, 0.0), dark(0.0, -0.5, -0.1), dark(-3.0, 1.0, 0.0)] {
        stage.set_light(node, light)?;
        gpu.check(&format!("{:?}", light.attenuation), &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn a_tiny_denominator_counts_as_a_ten_thousandth_with_its_sign() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(14.0)?, overview(SMALL));
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    let node = stage.add_node(None, Transform::at(0.0, 3.0, 0.0))?;
    for constant in [0.0, 1e-6, -1e-6] {
        let attenuation = Attenuation::new(5.0, constant, 0.0, 0.0);
        stage.set_light(node, Light { attenuation, power: 5e-5, ..Light::new(LightKind::Point) })?;
        gpu.check(&format!("constant {constant}"), &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn lights_of_all_kinds_add_up() -> Outcome {
    let (mut stage, mut random) = (swatches()?, Rng::with_seed(1));
    for (_, light) in each_kind().into_iter().cycle().take(25) {
        let place = Transform::from_translation(within(&mut random, dvec3(4.0, 1.0, 3.0)) + DVec3::Y * 4.0);
        let light = Light { diffuse: any_color(&mut random) / 12.0, cast_shadows: false, ..light };
        stage.lamp(light, place.looking_at(within(&mut random, DVec3::splat(2.0))))?;
    }
    Gpu::new()?.check("five of each", &stage, &mut overview(SMALL))?;
    Ok(())
}

#[test]
fn sharp_highlights_keep_their_energy() -> Outcome {
    let mut gpu = Gpu::new()?;
    let metal = |roughness| Material::physical(GRAY, 1.0, roughness);
    for material in [metal(0.0), metal(0.06), metal(0.12), Material::classic(Vec3::ZERO, GRAY, 5000.0)] {
        let (mut stage, mut view) = (Stage::default(), look(SMALL, dvec3(0.0, 4.0, 3.0), DVec3::ZERO));
        view.camera.projection = Projection::degrees(5.0);
        stage.put(ground(4.0, 4.0), material.clone(), Transform::IDENTITY)?;
        stage.lamp(Light::point(Vec3::ONE, 25.0, 100.0), Transform::at(0.0, 4.0, -3.0))?;
        let error = energy_error(&mut gpu, &stage, &mut view)?;
        assert!(error.abs() < 0.15, "{:?} is off by {error}", material.shading);
    }
    Ok(())
}
