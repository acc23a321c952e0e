//! A transformed object gives the picture of geometry that was made that way.

use crate::prelude::*;

/// Uneven scales of both signs, some with shear, in a grid that faces +Z.
fn places() -> impl Iterator<Item = Transform> {
    let scales =
        [(1.0, 1.0, 1.0), (-1.0, 1.0, 1.0), (1.3, 0.5, 2.0), (0.6, -1.2, 0.4), (-1.0, -0.7, 1.0), (1.0, 0.8, -1.0)];
    scales.into_iter().zip(0..).map(|(scale, i)| {
        let cell = Transform::at(f64::from(i % 3 - 1) * 2.2, f64::from(i / 3) * 2.2 - 1.1, 0.0);
        cell.rotated(Quat::from_rotation_y(0.3)).scaled(scale.into()).rotated(Quat::from_rotation_x(0.2 * i as f32))
    })
}

#[test]
fn negative_and_uneven_scales_equal_baked_geometry() -> Outcome {
    let (mut gpu, mut view) = (Gpu::new()?, front(LARGE, 5.0));
    let shapes = [("box", cuboid(Vec3::splat(1.1))), ("sheet", quad(1.6, 1.6)), ("ball", sphere(0.8, 24))];
    for ((name, shape), double_sided) in shapes.iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        let mut pictures = Vec::new();
        for is_baked in [false, true] {
            let mut stage = Stage::default();
            stage.lamp(Light::point(Vec3::ONE, 40.0, 50.0), Transform::at(-2.0, 3.0, 4.0))?;
            // On a curved surface, generated tangents depend on the triangles' shapes, which baking changes.
            let normal_texture = bumps(&mut stage)?.filter(|_| *name != "ball");
            let material = Material { normal_texture, double_sided, ..Material::physical(GRAY, 0.0, 0.7) };
            // All instances share one mesh and one material, so both signs are in one batch.
            let model = stage.model(shape.clone(), material.clone())?;
            for place in places() {
                match is_baked {
                    true => stage.put(placed(shape.clone(), place), material.clone(), Transform::IDENTITY)?,
                    false => stage.add_object(None, place, model.clone())?,
                };
            }
            pictures.push(gpu.radiance(&stage, &mut view)?);
            Reference::new(&stage, &view)
                .assert_matches(&format!("{name}, baked: {is_baked}"), &pictures[pictures.len() - 1]);
        }
        assert_close(name, &pictures[0], &pictures[1], 0.01, 4);
    }
    Ok(())
}

#[test]
fn children_follow_their_parents_and_a_flip_of_sign() -> Outcome {
    let (mut gpu, (mut stage, [cube, slab, ball]), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    let root = stage.add_node(None, Transform::IDENTITY)?;
    let lamp = stage.lamp(shadowed(flat(LightKind::Point, 30.0)), key_light_place())?;
    [cube, slab, lamp].into_iter().try_for_each(|node| stage.attach(node, Some(root)))?;
    stage.attach(ball, Some(slab))?;
    for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0), vec3(-1.2, 0.8, -0.7), Vec3::ONE] {
        stage.set_transform(root, Transform::at(0.2, 0.0, 0.3).rotated(Quat::from_rotation_y(0.3)).scaled(scale))?;
        gpu.check(&format!("scale {scale}"), &stage, &mut view)?.assert_shadowed(300);
    }
    Ok(())
}

#[test]
fn a_scene_1600_km_out_gives_the_picture_at_the_origin() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    let mut lamps = Vec::new();
    for ((_, light), x) in each_shadowed_kind().zip([-3.0, -1.0, 1.0, 3.0]) {
        let place = Transform::at(x, 5.0, -2.0).looking_at(DVec3::ZERO);
        lamps.push(stage.lamp(Light { diffuse: Vec3::splat(0.3), cast_shadows: false, ..light }, place)?);
    }
    let at_origin = gpu.radiance(&stage, &mut view)?;

    let (nodes, offset) = (stage.nodes().collect::<Vec<_>>(), dvec3(1_600_000.3, -900_000.7, 1_600_000.1));
    let root = stage.add_node(None, Transform::from_translation(offset))?;
    nodes.into_iter().try_for_each(|node| stage.attach(node, Some(root)))?;
    view.camera.world_from_view.translation += offset;
    assert_close("far out", &gpu.radiance(&stage, &mut view)?, &at_origin, 0.002, 4);

    // Shadow texels are fixed in the world, so shadows are held to the rays instead.
    lamps.into_iter().try_for_each(|lamp| stage.edit_light(lamp, |light| light.cast_shadows = true))?;
    gpu.check("far out, with shadows", &stage, &mut view)?.assert_shadowed(500);
    Ok(())
}
