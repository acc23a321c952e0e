//! A lightmap on the terrain. The ray-cast reference knows nothing of lightmaps.

use lucerna::View;

use crate::prelude::*;

fn view() -> View {
    look([128, 80], dvec3(10.0, 9.0, 7.0), dvec3(10.0, 0.0, 1.0))
}

#[test]
fn the_picture_is_the_unbaked_one_so_no_light_counts_twice() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?.with_hill()?);
    field.bake_and_apply(&mut gpu)?;
    gpu.check("applied", &field.stage, &mut view())?.assert_shadowed(200);

    // Where both shadows fall, the ambient light stays.
    field.stage.set_translation(field.moving, dvec3(6.0, 3.0, -1.0))?;
    gpu.check("overlapping shadows", &field.stage, &mut view())?.assert_shadowed(100);
    Ok(())
}

#[test]
fn other_lights_and_highlights_stay_live() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?);
    field.bake_and_apply(&mut gpu)?;
    let stage = &mut field.stage;
    stage.sun(vec3(-1.0, -2.0, 0.0))?;
    stage.lamp(Light { cast_shadows: true, ..Light::point(Vec3::ONE, 20.0, 30.0) }, Transform::at(6.0, 5.0, -2.0))?;
    gpu.check("more lights", stage, &mut view())?.assert_shadowed(200);

    let glossy = stage.add_material(Material::classic(GRASS, Vec3::splat(0.5), 4.0))?;
    stage.edit_object(field.ground, |object| object.parts[0].material = glossy)?;
    gpu.check("a highlight", stage, &mut view())?.assert_shadowed(200);
    Ok(())
}

#[test]
fn static_objects_stop_casting_onto_the_terrain_and_moving_ones_go_on() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?);
    field.bake_and_apply(&mut gpu)?;
    let mut above = View::new([128, 64], field.plan([128, 64])?.overview().camera);
    let stage = &mut field.stage;
    stage.set_translation(field.fixed, dvec3(2.0, 2.0, 2.0))?;
    stage.set_translation(field.moving, dvec3(13.0, 2.0, -2.0))?;
    let moved = dvec2(15.0, -1.0);
    assert_map(&gpu.radiance(stage, &mut above)?, |at| GRASS * light_at(at, &[STATIC_SHADOW, moved]));

    stage.set_lightmap(None)?;
    assert_map(&gpu.radiance(stage, &mut above)?, |at| GRASS * light_at(at, &[dvec2(4.0, 3.0), moved]));
    Ok(())
}

#[test]
fn static_objects_still_cast_onto_what_is_not_terrain() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?);
    field.bake_and_apply(&mut gpu)?;
    field.stage.put(shapes::ground(4.0, 4.0), matte(Vec3::ONE), Transform::at(8.0, 0.3, 0.0))?;
    gpu.check("a platform", &field.stage, &mut view())?.assert_shadowed(200);
    Ok(())
}
