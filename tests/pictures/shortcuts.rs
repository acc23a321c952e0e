//! Work that the renderer leaves out changes its counters, and not the picture.

use crate::prelude::*;

/// A light as a glTF file gives it, which the resolve has a loop of its own for.
fn simple(random: &mut Rng, kind: LightKind) -> Light {
    let color = any_color(random);
    Light { kind, ..Light::point(color, 0.05, 1.0 + 2.0 * random.f32()) }
}

fn any_simple(random: &mut Rng) -> Light {
    let outer = 20.0 + 300.0 * random.f32();
    let spot = LightKind::Spot(Spot { falloff: 2.0, ..Spot::degrees(0.5 * outer, outer) });
    let kind = if random.bool() { spot } else { LightKind::Point };
    simple(random, kind)
}

fn any_place(random: &mut Rng) -> Transform {
    Transform::from_translation(within(random, dvec3(4.0, 2.0, 4.0)) + DVec3::Y).facing(any_direction(random))
}

#[test]
fn hundreds_of_simple_lights_match_the_formula_with_masks_scopes_and_other_kinds() -> Outcome {
    let (mut gpu, (mut stage, things), mut random) = (Gpu::new()?, yard()?, Rng::with_seed(1));
    let bumpy = Material {
        normal_texture: bumps(&mut stage)?,
        shading: Shading::Physical { metallic: 0.3, roughness: 0.5 },
        ..Material::default()
    };
    let ball = stage.put(sphere(1.0, 32), bumpy, Transform::at(-1.0, 1.0, 2.0))?;
    let lamps = (0..1100).map(|_| stage.lamp(any_simple(&mut random), any_place(&mut random)));
    let lamps = lamps.collect::<Result<Vec<_>, _>>()?;
    let mut view = overview(SMALL);
    gpu.check("simple", &stage, &mut view)?;

    stage.edit_object(ball, |object| object.light_mask = 1)?;
    for (i, &lamp) in lamps.iter().enumerate() {
        match i % 7 {
            0 => stage.edit_light(lamp, |light| light.light_mask = 2)?,
            1 => stage.add_to_scope(lamp, things[i % 3])?,
            2 => stage.add_to_exclusion_scope(lamp, ball)?,
            3 => stage.edit_light(lamp, |light| light.specular = Vec3::X)?,
            4 => stage.remove_node(lamp)?,
            5 => stage.set_transform(lamp, any_place(&mut random))?,
            _ => {}
        }
    }
    gpu.check("mixed", &stage, &mut view)?;
    let mut everywhere = fresh_copy(&view);
    everywhere.light_culling = false;
    assert_same("culled", &gpu.radiance(&stage, &mut view)?, &gpu.radiance(&stage, &mut everywhere)?);
    Ok(())
}

#[test]
fn lights_below_a_surface_are_not_listed() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::counting()?, floor(30.0)?, Rng::with_seed(2));
    for _ in 0..1100 {
        let place = within(&mut random, dvec3(3.0, 0.2, 3.0)) - DVec3::Y * 0.4;
        stage.lamp(simple(&mut random, LightKind::Point), Transform::from_translation(place))?;
    }
    gpu.render(&stage, &mut overview(LARGE))?;
    assert_eq!((gpu.counters().lights_in_view, gpu.counters().listed_per_pixel), (1100, 0.0));
    Ok(())
}

#[test]
fn lights_that_come_go_and_cross_the_world_are_never_lost() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::new()?, floor(14.0)?, Rng::with_seed(3));
    let (mut view, mut lamps) = (overview([48, 32]), Vec::new());
    stage.lamp(Light::ambient(Vec3::ONE, 0.05), Transform::IDENTITY)?;
    for (round, arriving) in [300, 1, 0, 70, 3, 200, 0, 64].into_iter().enumerate() {
        for _ in 0..arriving {
            let place = Transform::at(f64::from(random.i32(-1..=1)) * 500.0, 0.0, 0.0) * any_place(&mut random);
            lamps.push(stage.lamp(any_simple(&mut random), place)?);
        }
        random.shuffle(&mut lamps);
        lamps.drain(..lamps.len() * (round % 3) / 3).try_for_each(|lamp| stage.remove_node(lamp))?;
        lamps.iter().take(5).try_for_each(|&lamp| stage.set_transform(lamp, any_place(&mut random)))?;
        stage.edit_light(lamps[6], |light| (light.attenuation.range, light.power) = (900.0, 3.0))?;
        gpu.check(&format!("round {round}"), &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn a_turning_sun_draws_only_casters_over_what_is_seen() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::counting()?, yard()?, overview(LARGE));
    // Behind the camera, and within its nearest cascades.
    let behind = view.camera.world_from_view * Transform::at(0.0, 1.5, 0.7);
    stage.put(sphere(0.3, 200), matte(GRAY), behind)?;
    let sun = stage.sun(Vec3::NEG_Y)?;
    gpu.check("still", &stage, &mut view)?;
    let whole = gpu.counters().shadow_triangles_drawn;
    for step in 1..4 {
        stage.set_transform(sun, Transform::IDENTITY.facing(vec3(0.1 * step as f32, -1.0, 0.1)))?;
        gpu.check("turning", &stage, &mut view)?.assert_shadowed(100);
        assert!(gpu.counters().shadow_triangles_drawn < whole / 3, "{:?} of {whole}", gpu.counters());
    }
    // What was left out is there once the sun rests and the camera turns to it.
    view.camera.world_from_view = Transform::from_translation(behind.translation - DVec3::Y).facing(Vec3::NEG_Y);
    gpu.check("at rest", &stage, &mut view)?.assert_shadowed(30);
    Ok(())
}

#[test]
fn closed_open_mirrored_and_inside_out_meshes_all_cast() -> Outcome {
    let inside_out = |mut shape: MeshData| {
        shape.indices.reverse();
        shape
    };
    let without_top = |mut shape: MeshData| {
        let is_high = |triangle: &[u32]| triangle.iter().all(|&i| shape.positions[i as usize].y > 0.0);
        shape.indices = shape.indices.chunks(3).filter(|triangle| !is_high(triangle)).flatten().copied().collect();
        shape
    };
    let block = || cuboid(Vec3::splat(2.0));
    let small = placed(cuboid(Vec3::splat(1.2)), Transform::at(2.0, 0.0, 0.0));
    let shapes = [
        ("closed", block(), Vec3::ONE),
        ("mirrored", block(), vec3(-1.0, 1.0, 1.0)),
        ("open", without_top(block()), Vec3::ONE),
        ("inside out", inside_out(block()), Vec3::ONE),
        (
            "inside out at a corner",
            joined([block(), inside_out(placed(cuboid(Vec3::splat(1.5)), Transform::at(1.75, 0.25, 1.75)))]),
            Vec3::ONE,
        ),
        ("one part inside out", joined([block(), inside_out(small)]), Vec3::ONE),
    ];
    let mut gpu = Gpu::new()?;
    for (case, shape, scale) in shapes {
        // Sunk into the floor and unseen, so that the floor inside it is dark only under the faces toward the sun.
        let mut stage = floor(14.0)?;
        let caster = stage.put(shape, matte(GRAY), Transform::at(0.0, 0.2, 0.0).scaled(scale))?;
        stage.set_exclusion(caster, Perspective::DIRECT.draw_bit())?;
        stage.sun(SLANT)?;
        gpu.check(case, &stage, &mut overview(LARGE))?.assert_shadowed(100);
    }
    Ok(())
}

#[test]
fn simple_lights_scoped_to_one_node_at_any_depth() -> Outcome {
    let (mut gpu, (mut stage, things), mut random) = (Gpu::new()?, yard()?, Rng::with_seed(4));
    let mut top = things[0];
    for depth in 1..7 {
        let parent = stage.add_node(None, Transform::IDENTITY)?;
        stage.attach(std::mem::replace(&mut top, parent), Some(parent))?;
        for node in [Some(parent), Some(things[1]), None] {
            let lamp = stage.lamp(Light::point(any_color(&mut random), 8.0, 20.0), overhead(depth.into(), 4.0, 3.0))?;
            node.map(|node| stage.add_to_scope(lamp, node)).transpose()?;
        }
        gpu.check(&format!("{depth} listed nodes above"), &stage, &mut overview(SMALL))?;
    }
    Ok(())
}
