//! Levels of detail: each view draws one, and it is the one that casts.

use crate::prelude::*;

/// A floor and a sun, with a red ring that turns into a green ball under 40 pixels and a blue box under 20.
fn changeling() -> Outcome<(Stage, NodeId)> {
    let mut stage = floor(40.0)?;
    let mut object = stage.model(torus(1.0, 0.3, 48), matte(Vec3::X))?;
    for (below_pixels, shape, color) in [(40.0, sphere(1.0, 12), Vec3::Y), (20.0, cuboid(Vec3::splat(2.0)), Vec3::Z)] {
        object.detail_levels.push(DetailLevel { below_pixels, parts: stage.model(shape, matte(color))?.parts });
    }
    stage.sun(SLANT)?;
    let node = stage.add_object(None, Transform::at(0.0, 2.0, 0.0), object)?;
    Ok((stage, node))
}

fn view_from(distance: f64) -> View {
    look(LARGE, dvec3(0.0, 0.6, 0.8) * distance + DVec3::Y * 2.0, DVec3::Y * 2.0)
}

fn has(picture: &Picture, channel: usize) -> bool {
    count(picture, |pixel| pixel[channel] > 0.05 && pixel[channel] == pixel.element_sum()) > 0
}

#[test]
fn the_size_on_screen_picks_one_level_and_its_shadow() -> Outcome {
    let (mut gpu, (stage, _), mut view) = (Gpu::counting()?, changeling()?, view_from(1.0));
    // The bounds are 3.73 across, so they cover 40 and 20 pixels from these distances.
    let [first, second] =
        [40.0, 20.0].map(|pixels| 3.73 * f64::from(LARGE[1]) / (2.0 * 25_f64.to_radians().tan() * pixels));
    for (distance, level) in [(0.97 * first, 0), (1.03 * first, 1), (1.03 * second, 2), (0.97 * second, 1), (6.0, 0)] {
        view.camera = view_from(distance).camera;
        gpu.check(&format!("from {distance}"), &stage, &mut view)?.assert_shadowed(20);
        let picture = gpu.radiance(&stage, &mut view)?;
        assert_eq!([0, 1, 2].map(|channel| has(&picture, channel)), [0, 1, 2].map(|other| other == level));
        assert_eq!(gpu.counters().triangles_drawn > 1000, level == 0, "from {distance}");
    }
    Ok(())
}

#[test]
fn each_view_of_a_frame_picks_its_own_and_a_bake_picks_the_finest() -> Outcome {
    let (stage, _) = changeling()?;
    let mut views = [view_from(6.0), view_from(40.0), view_from(40.0)];
    views[2].bake = Some(lucerna::Bake::Minimap);
    let pictures = Gpu::new()?.radiances(&stage, &mut views)?;
    let seen: Vec<_> = pictures.iter().map(|picture| [has(picture, 0), has(picture, 2)]).collect();
    assert_eq!(seen, [[true, false], [false, true], [true, false]]);
    Ok(())
}

#[test]
fn a_level_follows_its_mesh_and_refuses_sizes_that_do_not_fall() -> Outcome {
    let (mut gpu, (mut stage, node), mut view) = (Gpu::new()?, changeling()?, view_from(30.0));
    gpu.render(&stage, &mut view)?;
    let coarsest = stage.object(node).unwrap().detail_levels[1].parts[0].mesh;
    stage.replace_mesh(coarsest, cuboid(vec3(5.0, 1.0, 1.0)))?;
    gpu.check("replaced", &stage, &mut view)?.assert_shadowed(10);
    for size in [40.0, 50.0, 0.0, -1.0, f32::NAN] {
        let refusal = stage.edit_object(node, |object| object.detail_levels[1].below_pixels = size);
        assert!(matches!(refusal, Err(SceneError::OutOfRange { .. })), "{size}");
    }
    Ok(())
}
