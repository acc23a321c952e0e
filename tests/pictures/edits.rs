//! Anything can be replaced or removed while earlier frames are still in flight.

use crate::prelude::*;

#[test]
fn assets_and_subtrees_change_with_frames_in_flight() -> Outcome {
    let (mut gpu, (mut stage, [cube, slab, ball]), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    stage.sun(SLANT)?;
    stage.add_light(Some(slab), Transform::at(0.0, 2.0, 2.0), shadowed(Light::point(Vec3::X, 6.0, 8.0)))?;
    let [cube_part, ball_part] = [cube, ball].map(|node| stage.object(node).unwrap().parts[0]);
    let image = stage.add_texture(patchwork(1, ColorSpace::Srgb, 120..=255)?);
    let textured = Material { base_color_texture: Some(crisp(image)), ..matte(Vec3::ONE) };
    let larger_image =
        texture([16, 8], ColorSpace::Srgb, |x, y| [x as u8 * 16, y as u8 * 32, 200, 255])?.with_mipmaps();

    type Edit<'a> = &'a dyn Fn(&mut Stage) -> Result<(), SceneError>;
    let edits: [(&str, Edit); 9] = [
        ("a material gains a texture", &|stage| stage.replace_material(cube_part.material, textured.clone())),
        ("a larger texture", &|stage| stage.replace_texture(image, larger_image.clone())),
        ("a larger mesh", &|stage| stage.replace_mesh(cube_part.mesh, torus(1.0, 0.4, 120))),
        ("no texture", &|stage| stage.remove_texture(image).map(drop)),
        ("a smaller mesh", &|stage| stage.replace_mesh(cube_part.mesh, ground(2.0, 1.0))),
        ("no material", &|stage| stage.remove_material(ball_part.material).map(drop)),
        ("no mesh", &|stage| stage.remove_mesh(ball_part.mesh).map(drop)),
        ("no subtree", &|stage| stage.remove_node(slab)),
        ("new things in the freed slots", &|stage| {
            stage.add_texture(larger_image.clone());
            stage.put(cuboid(Vec3::ONE), matte(Vec3::Y), Transform::at(0.0, 1.0, 2.0)).map(drop)
        }),
    ];
    let mut last = gpu.radiance(&stage, &mut view)?;
    let mut busy = overview(SMALL);
    for (case, edit) in edits {
        gpu.submit(&stage, &mut busy)?;
        gpu.submit(&stage, &mut busy)?;
        edit(&mut stage)?;
        gpu.submit(&stage, &mut busy)?;
        let picture = gpu.radiance(&stage, &mut view)?;
        Reference::new(&stage, &view).assert_matches(case, &picture);
        assert!(differing(&picture, &last) > 50, "{case} changed nothing");
        last = picture;
    }
    Ok(())
}

#[test]
fn buffers_grow_and_a_view_resizes_with_frames_in_flight() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(14.0)?, overview(SMALL));
    let mut random = Rng::with_seed(1);
    let pebble = stage.model(sphere(0.1, 6), matte(GRAY))?;
    for round in 0..7 {
        for _ in 0..3_usize.pow(round) * 2 {
            let position = within(&mut random, dvec3(6.0, 0.0, 6.0));
            let node = stage.add_object(None, Transform::from_translation(position), pebble.clone())?;
            stage.add_light(
                Some(node),
                Transform::at(0.0, 0.3, 0.0),
                Light::point(any_color(&mut random), 0.03, 0.6),
            )?;
        }
        stage.put(sphere(0.3, 8 << round.min(5)), matte(GRAY), Transform::at(f64::from(round) - 3.0, 1.0, 0.0))?;
        view.size = [[40, 30], [0, 0], [130, 70], [96, 64]][round as usize % 4];
        gpu.submit(&stage, &mut view)?;
    }
    gpu.check("after growing", &stage, &mut view)?;
    Ok(())
}

#[test]
fn a_small_upload_budget_delays_the_picture_but_does_not_change_it() -> Outcome {
    let (mut stage, [cube, ..]) = yard()?;
    stage.sun(SLANT)?;
    let (material, board) = (stage.object(cube).unwrap().parts[0].material, lattice(&mut stage, 2)?);
    stage.replace_material(material, board)?;
    let mut gpu = Gpu::with(RendererSettings { upload_budget: 100, ..RendererSettings::default() })?;
    gpu.check("a hundred bytes a frame", &stage, &mut overview(LARGE))?.assert_shadowed(500);
    Ok(())
}

#[test]
fn one_renderer_and_view_can_change_scenes() -> Outcome {
    let (mut gpu, mut view) = (Gpu::new()?, overview(LARGE));
    let (mut first, mut second) = (yard()?.0, floor(9.0)?);
    first.sun(SLANT)?;
    second.put(torus(1.5, 0.5, 96), matte(Vec3::X), Transform::at(0.0, 1.5, 0.0))?;
    second.sun(SLANT)?;
    for (case, stage) in [("first", &first), ("second", &second), ("first again", &first)] {
        gpu.check(case, stage, &mut view)?.assert_shadowed(500);
    }
    Ok(())
}
