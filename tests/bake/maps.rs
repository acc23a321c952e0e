//! What a lightmap and a minimap hold.

use crate::prelude::*;

fn assert_lightmap(gpu: &mut Gpu, field: &Field, shadows: &[DVec2]) -> Outcome {
    assert_map(&draw(gpu, &field.stage, &field.plan([128, 64])?)?, |at| light_at(at, shadows));
    Ok(())
}

#[test]
fn a_lightmap_is_the_sun_and_ambient_light_on_white_with_static_shadows() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?);
    // None of this may show.
    let stage = &mut field.stage;
    stage.sun(Vec3::NEG_Y)?;
    stage.lamp(Light::point(Vec3::ONE, 50.0, 30.0), Transform::at(10.0, 1.0, 0.0))?;
    let shiny = stage.add_material(Material { emissive: Vec3::ONE, ..Material::physical(GRASS, 1.0, 0.3) })?;
    stage.edit_object(field.ground, |object| object.parts[0].material = shiny)?;
    assert_lightmap(&mut gpu, &field, &[STATIC_SHADOW])?;

    field.stage.edit_object(field.moving, |object| object.is_static = true)?;
    assert_lightmap(&mut gpu, &field, &[STATIC_SHADOW, MOVING_SHADOW])?;
    field.stage.set_exclusion(field.moving, ExclusionMask::ILLUMINANCE_SPACE.shadows())?;
    assert_lightmap(&mut gpu, &field, &[STATIC_SHADOW])
}

#[test]
fn another_light_can_be_baked() -> Outcome {
    let mut field = Field::new()?;
    let noon = field.stage.sun(Vec3::NEG_Y)?;
    let map = draw(&mut Gpu::new()?, &field.stage, &BakePlan::lightmap(&field.stage, None, Some(noon))?)?;
    assert_map(&map, |at| AMBIENT + if is_under(dvec2(6.0, -1.0), at) { 0.0 } else { 1.0 });
    Ok(())
}

#[test]
fn no_limit_applies_and_a_far_caster_counts() -> Outcome {
    let mut field = Field::new()?;
    let stage = &mut field.stage;
    for node in [field.ground, field.fixed] {
        stage
            .edit_object(node, |object| object.limits = DrawLimits { rendering_distance: 0.01, min_pixel_size: 1e4 })?;
    }
    stage.set_translation(field.fixed, dvec3(8.0, 0.0, 0.0) - RAY.as_dvec3() * 250.0)?;
    stage.set_shadow_settings(field.sun, ShadowSettings { far_distance: Some(0.01), ..Default::default() })?;
    assert_lightmap(&mut Gpu::new()?, &field, &[STATIC_SHADOW])
}

#[test]
fn a_bake_ignores_the_lightmap_that_is_applied() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?);
    field.bake_and_apply(&mut gpu)?;
    field.stage.remove_node(field.fixed)?;
    assert_lightmap(&mut gpu, &field, &[])
}

#[test]
fn a_minimap_shows_every_object_with_every_shadow() -> Outcome {
    let field = Field::new()?;
    let plan = BakePlan::minimap(&field.stage, None)?.with_tiles_of_at_most([50, 50]);
    assert_map(&draw(&mut Gpu::new()?, &field.stage, &plan)?, |at| match at {
        _ if is_under(dvec2(6.0, -1.0), at) => Vec3::X * light_at(at, &[]),
        _ if is_under(dvec2(12.0, 1.0), at) => Vec3::Z * light_at(at, &[]),
        _ => GRASS * light_at(at, &[STATIC_SHADOW, MOVING_SHADOW]),
    });
    Ok(())
}

#[test]
fn what_illuminance_space_does_not_draw_is_not_on_a_minimap_but_still_casts() -> Outcome {
    let mut field = Field::new()?;
    for node in [field.fixed, field.moving] {
        field.stage.set_exclusion(node, ExclusionMask::ILLUMINANCE_SPACE)?;
    }
    let map = draw(&mut Gpu::new()?, &field.stage, &BakePlan::minimap(&field.stage, None)?)?;
    assert_map(&map, |at| GRASS * light_at(at, &[STATIC_SHADOW, MOVING_SHADOW]));
    Ok(())
}

#[test]
fn any_size_covers_the_same_area() -> Outcome {
    let (mut gpu, field) = (Gpu::new()?, Field::new()?);
    // The last is wider than any device's images.
    for size in [[1, 1], [37, 101], [2100, 300], [16_400, 3]] {
        assert_map(&draw(&mut gpu, &field.stage, &field.plan(size)?)?, |at| light_at(at, &[STATIC_SHADOW]));
    }
    Ok(())
}

#[test]
fn tiles_equal_one_picture_and_report_progress() -> Outcome {
    let (mut gpu, field) = (Gpu::new()?, Field::new()?.with_hill()?);
    let whole = field.plan([127, 63])?;
    let (tiled, mut steps) = (whole.clone().with_tiles_of_at_most([48, 24]), Vec::new());
    let rows: Result<Vec<_>, _> = tiled.rows(&mut gpu, &field.stage, |done, total| steps.push((done, total))).collect();
    assert_eq!(steps, Vec::from_iter((1..=9).map(|done| (done, 9))));
    // Smaller tiles have finer shadows, so the texels that the shadow's outline crosses are spared.
    let tiled = Picture { size: whole.size(), pixels: rows?.concat() };
    assert_close("tiled", &tiled, &draw(&mut gpu, &field.stage, &whole)?, 0.002, 40);
    Ok(())
}

#[test]
fn a_shadows_soft_edge_is_the_same_from_any_tile() -> Outcome {
    let (mut gpu, field) = (Gpu::new()?, Field::new()?.with_hill()?);
    let plan = field.plan([1024, 512])?.with_tiles_of_at_most([512, 512]);
    let map = draw(&mut gpu, &field.stage, &plan)?;
    // A tile that is moved by half its width spans the seam, and holds the whole shadow.
    let mut across = plan.tile([0, 0].into());
    across.camera.world_from_view.translation.x += 4.0;
    let middle = image_of([512, 512], |pixel| map.pixels[pixel.y as usize * 1024 + pixel.x as usize + 256]);
    assert!(count(&middle, |texel| (0.3..0.9).contains(&texel.x)) > 100);
    assert_close("across the seam", &gpu.radiance(&field.stage, &mut across)?, &middle, 0.005, 0);
    Ok(())
}

#[test]
fn terrain_far_from_the_origin_bakes_and_applies_the_same() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?);
    let (nodes, far) = (Vec::from_iter(field.stage.nodes()), dvec3(1.6e6, 0.0, -1.6e6));
    let root = field.stage.add_node(None, Transform::from_translation(far))?;
    nodes.into_iter().try_for_each(|node| field.stage.attach(node, Some(root)))?;
    assert_lightmap(&mut gpu, &field, &[STATIC_SHADOW])?;
    field.bake_and_apply(&mut gpu)?;
    let mut view = look([96, 64], far + dvec3(10.0, 9.0, 7.0), far + dvec3(10.0, 0.0, 1.0));
    gpu.check("far out", &field.stage, &mut view)?.assert_shadowed(50);
    Ok(())
}
