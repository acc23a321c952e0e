//! A frame costs what is seen and what changed, by the renderer's counters.

use std::collections::BTreeSet;

use lucerna::glam::dvec2;

use crate::prelude::*;

/// A floor with a dense ball, and a small box next to it, which is returned. The ball has over 4,000 triangles.
fn ball_and_box(light: Light) -> Outcome<(Stage, NodeId)> {
    let mut stage = floor(60.0)?;
    stage.put(sphere(1.0, 64), matte(GRAY), Transform::at(0.0, 1.0, 0.0))?;
    let cube = stage.put(cuboid(Vec3::splat(0.3)), matte(GRAY), Transform::at(0.0, 2.4, 0.0))?;
    stage.lamp(light, key_light_place())?;
    Ok((stage, cube))
}

#[test]
fn a_still_scene_redraws_and_uploads_nothing() -> Outcome {
    for (name, light) in each_shadowed_kind() {
        let (mut gpu, (stage, _), mut view) = (Gpu::counting()?, ball_and_box(light)?, overview(LARGE));
        gpu.render(&stage, &mut view)?;
        let first = gpu.counters().shadow_texels_redrawn;
        assert!(first > 0 && gpu.counters().shadow_triangles_drawn > 1000, "{name}");
        for _ in 0..3 {
            gpu.render(&stage, &mut view)?;
            let counters = gpu.counters();
            let redrawn =
                (counters.shadow_texels_redrawn, counters.shadow_faces_drawn, counters.shadow_triangles_drawn);
            assert_eq!((redrawn, gpu.renderer().report().bytes_uploaded), ((0, 0, 0), 0), "{name}");
        }
        gpu.renderer_mut().settings.shadow_cache = false;
        gpu.render(&stage, &mut view)?;
        assert!(gpu.counters().shadow_triangles_drawn > 1000, "{name} with no cache");
    }
    Ok(())
}

#[test]
fn a_moving_object_redraws_little_and_none_of_its_static_neighbours() -> Outcome {
    let mut gpu = Gpu::counting()?;
    for (name, light) in each_shadowed_kind() {
        let ((mut stage, cube), mut view) = (ball_and_box(light)?, overview(LARGE));
        gpu.render(&stage, &mut view)?;
        let whole = gpu.counters().shadow_texels_redrawn;
        for frame in 1..8 {
            stage.set_translation(cube, dvec3(-0.02 * f64::from(frame), 2.4, 0.0))?;
            gpu.render(&stage, &mut view)?;
            let (texels, triangles) = (gpu.counters().shadow_texels_redrawn, gpu.counters().shadow_triangles_drawn);
            assert!(texels > 0 && texels < whole / 4, "{name}, frame {frame}: {texels} of {whole} texels");
            // Its first move takes it out of the static casters. The box has 12 triangles, in a few maps.
            assert!(frame < 3 || triangles <= 12 * 16, "{name}, frame {frame}: {triangles} triangles");
            // That move also gives it a chunk of its own.
            assert!(
                gpu.renderer().report().bytes_uploaded < if frame == 1 { 8192 } else { 512 },
                "{name}, frame {frame}"
            );
        }
        gpu.check(name, &stage, &mut view)?.assert_shadowed(200);
    }
    Ok(())
}

#[test]
fn a_new_colour_or_a_move_out_of_range_redraws_no_shadow() -> Outcome {
    let (mut gpu, mut view) = (Gpu::counting()?, overview(LARGE));
    let (mut stage, _) = ball_and_box(shadowed(flat(LightKind::Point, 9.0)))?;
    let lamp = stage.lights().next().unwrap().0;
    let distant = stage.put(cuboid(Vec3::ONE), matte(GRAY), Transform::at(20.0, 1.0, 0.0))?;
    gpu.render(&stage, &mut view)?;
    stage.edit_light(lamp, |light| (light.diffuse, light.power) = (Vec3::X, 0.6))?;
    stage.set_translation(distant, dvec3(21.0, 1.0, 0.0))?;
    gpu.check("flickering", &stage, &mut view)?.assert_shadowed(200);
    assert_eq!(gpu.counters().shadow_texels_redrawn, 0);
    Ok(())
}

#[test]
fn a_moving_camera_redraws_only_what_scrolls_in() -> Outcome {
    let mut gpu = Gpu::counting()?;
    for (name, light) in each_shadowed_kind() {
        let ((stage, _), mut view) = (ball_and_box(light)?, overview(LARGE));
        gpu.render(&stage, &mut view)?;
        let (whole, mut redrawn) = (gpu.counters().shadow_texels_redrawn, 0);
        for _ in 0..20 {
            // A sixtieth of a second at 5 m/s and 30° a second.
            let place = &mut view.camera.world_from_view;
            *place = Transform::at(0.08, 0.0, 0.0) * place.rotated(Quat::from_rotation_y(0.009));
            gpu.render(&stage, &mut view)?;
            redrawn += gpu.counters().shadow_texels_redrawn;
            assert_eq!(gpu.renderer().report().bytes_uploaded, 0, "{name}");
        }
        assert!(redrawn < 2 * whole, "{name}: {redrawn} texels in twenty frames, and {whole} in the first");
        gpu.check(name, &stage, &mut view)?.assert_shadowed(200);
    }
    Ok(())
}

#[test]
fn a_cube_face_that_shadows_nothing_in_view_is_not_drawn() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::counting()?, Stage::default());
    stage.put(cuboid(Vec3::splat(8.0)), Material { double_sided: true, ..matte(GRAY) }, Transform::IDENTITY)?;
    stage.put(ground(0.3, 0.3), matte(GRAY), Transform::at(0.0, -1.5, 0.0))?;
    stage.lamp(shadowed(flat(LightKind::Point, 9.0)), Transform::IDENTITY)?;
    let mut view = look(SMALL, DVec3::NEG_Y * 2.0, DVec3::NEG_Y * 4.0);
    gpu.check("looking down from under the light", &stage, &mut view)?.assert_shadowed(300);
    assert_eq!(gpu.counters().shadow_faces_drawn, 1);
    view.camera.world_from_view = Transform::at(2.0, 0.0, 0.0).facing(Vec3::X);
    gpu.check("looking at a wall", &stage, &mut view)?;
    assert_eq!(gpu.counters().shadow_faces_drawn, 1);
    Ok(())
}

#[test]
fn two_views_that_agree_share_their_maps() -> Outcome {
    for (name, light) in each_shadowed_kind() {
        let (mut gpu, (mut stage, cube)) = (Gpu::counting()?, ball_and_box(light)?);
        stage.set_exclusion(cube, ExclusionMask::PORTAL.shadows())?;
        let mut views = [overview(SMALL), overview(SMALL), overview(SMALL)];
        (views[1].perspective, views[2].perspective) = ("widget".parse()?, "portal".parse()?);
        gpu.radiances(&stage, &mut views)?;
        let redraws = gpu.renderer().report().views.iter().map(|view| view.shadow_texels_redrawn > 0);
        assert_eq!(redraws.collect::<Vec<_>>(), [true, false, true], "{name}");
    }
    Ok(())
}

#[test]
fn a_pixel_loops_over_few_more_lights_than_a_perfect_tile_list_holds() -> Outcome {
    const SIZE: [u32; 2] = [384, 216];
    let mut gpu = Gpu::counting()?;
    let kinds =
        [LightKind::Point, LightKind::Spot(Spot::degrees(30.0, 50.0)), LightKind::Rect { size: vec2(0.8, 0.4) }];
    // Thin bars make every tile span the scene's depth.
    for (kind, bars) in kinds.into_iter().flat_map(|kind| [(kind, 0), (kind, 150)]) {
        let (mut stage, mut random) = (floor(200.0)?, Rng::with_seed(1));
        let bar = stage.model(cuboid(vec3(0.06, 8.0, 0.06)), matte(GRAY))?;
        for _ in 0..bars {
            stage.add_object(
                None,
                Transform::from_translation(within(&mut random, dvec3(6.0, 0.0, 6.0))),
                bar.clone(),
            )?;
        }
        for _ in 0..500 {
            let place = Transform::from_translation(within(&mut random, dvec3(8.0, 1.5, 8.0)) + DVec3::Y * 1.5);
            stage.lamp(flat(kind, 2.0), place.facing(any_direction(&mut random) - Vec3::Y))?;
        }
        let mut view = overview(SIZE);
        gpu.render(&stage, &mut view)?;

        let reference = Reference::new(&stage, &view);
        let lists = image_of(SIZE.map(|side| side / 8), |tile| {
            let pixels = image_of([8, 8], |pixel| reference.lights_at((tile - dvec2(0.5, 0.5)) * 8.0 + pixel));
            pixels.pixels.into_iter().flatten().collect::<BTreeSet<_>>().len()
        });
        let perfect = lists.pixels.iter().sum::<usize>() as f64 / lists.pixels.len() as f64;
        let listed = gpu.counters().listed_per_pixel;
        assert!(
            listed > perfect / 3.0 && listed <= 1.25 * perfect + 1.0,
            "{kind:?}, {bars} bars: {listed} for {perfect}"
        );
    }
    Ok(())
}

/// Runs `round` many times. Memory must not grow after the first third, and no pipeline be built after the first frame.
fn assert_flat(rounds: u32, mut round: impl FnMut(&mut Gpu, &mut Stage, u32) -> Outcome) -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(14.0)?);
    gpu.render(&stage, &mut overview([8, 8]))?;
    let (pipelines, mut peaks) = (gpu.renderer().report().pipelines_built, [0; 2]);
    for i in 0..rounds {
        round(&mut gpu, &mut stage, i)?;
        let peak = &mut peaks[usize::from(i >= rounds / 3)];
        *peak = gpu.renderer().report().memory_bytes.max(*peak);
    }
    assert!(
        peaks[0] > 0 && peaks[1] <= peaks[0] + peaks[0] / 50,
        "memory went from {} to {} bytes",
        peaks[0],
        peaks[1]
    );
    assert_eq!(gpu.renderer().report().pipelines_built, pipelines);
    Ok(())
}

#[test]
fn memory_is_flat_over_loads_and_unloads() -> Outcome {
    let (mut view, mut random) = (overview([16, 16]), Rng::with_seed(2));
    let mut meshes = [6, 10, 16, 40, 90].map(|segments| Mesh::new(sphere(0.5, segments)).map(std::sync::Arc::new));
    let image =
        std::sync::Arc::new(texture([128; 2], ColorSpace::Srgb, |x, y| [x as u8, y as u8, 0, 200])?.with_mipmaps());
    assert_flat(600, |gpu, stage, round| {
        random.shuffle(&mut meshes);
        let (level, texture) = (stage.add_node(None, Transform::IDENTITY)?, stage.add_texture(image.clone()));
        let alpha_mode = [AlphaMode::Opaque, AlphaMode::Mask(0.5)][round as usize % 2];
        let material = Material { base_color_texture: Some(texture.into()), alpha_mode, ..Material::default() };
        let material = stage.add_material(Material { double_sided: round % 3 == 0, ..material })?;
        let loaded =
            meshes.iter().map(|mesh| Ok(Scene::add_mesh(stage, mesh.clone()?))).collect::<Outcome<Vec<_>>>()?;
        // Beside the view, so that loading is all that the frames do.
        for &mesh in &loaded {
            let node = stage.add_object(Some(level), Transform::at(100.0, 0.0, 0.0), Object::new(mesh, material))?;
            stage.set_light(node, shadowed(flat(LightKind::Point, 1.0)))?;
            stage.add_to_scope(node, level)?;
        }
        gpu.render(stage, &mut view)?;
        stage.remove_node(level)?;
        loaded.into_iter().try_for_each(|mesh| stage.remove_mesh(mesh).map(drop))?;
        stage.remove_material(material)?;
        stage.remove_texture(texture)?;
        Ok(())
    })
}

#[test]
fn memory_is_flat_over_views_that_are_made_resized_and_dropped() -> Outcome {
    assert_flat(200, |gpu, stage, round| {
        if round == 0 {
            stage.sun(SLANT)?;
            stage.lamp(shadowed(flat(LightKind::Point, 9.0)), key_light_place())?;
        }
        let mut view = overview([16 + round % 7, 12]);
        gpu.submit(stage, &mut view)?;
        view.size = [24, 9 + round % 5];
        Ok(gpu.render(stage, &mut view)?)
    })
}

#[test]
fn memory_is_flat_over_toggles_of_masks_and_lights() -> Outcome {
    let (mut view, mut lamps) = (overview([16, 12]), Vec::new());
    assert_flat(1000, |gpu, stage, round| {
        let floor = stage.nodes().next().unwrap();
        if round < 5 {
            lamps.push(stage.lamp(shadowed(each_kind()[round as usize].1), key_light_place())?);
        }
        let lamp = lamps[round as usize % 5];
        stage.set_visible(lamp, round / 5 % 4 == 0)?;
        stage.edit_light(lamp, |light| light.caster_mask = round)?;
        stage.edit_object(floor, |object| object.light_mask = round + 1)?;
        stage.set_listing(lamp, floor, [None, Some(Listing::Scope), Some(Listing::Exclusion)][round as usize % 3])?;
        Ok(if round % 4 == 3 { gpu.render(stage, &mut view) } else { gpu.submit(stage, &mut view) }?)
    })
}

#[test]
fn abandoned_frames_do_not_pile_up_their_uploads() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(14.0)?, overview([16, 12]));
    let image = |shade| texture([1024; 2], ColorSpace::Srgb, |_, _| [shade, 100, 200, 255]).map(std::sync::Arc::new);
    let (images, id) = ([image(10)?, image(250)?], stage.add_texture(image(0)?));
    let material = Material { base_color_texture: Some(id.into()), ..matte(GRAY) };
    stage.put(ground(6.0, 6.0), material, Transform::at(0.0, 0.5, 0.0))?;
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    // Each adds 4 MiB of image and as much of staging.
    for round in 0..100 {
        stage.replace_texture(id, images[round % 2].clone())?;
        gpu.abandon(&stage, &mut view)?;
        assert!(gpu.renderer().memory_bytes() < 200 << 20, "round {round}");
    }
    gpu.check("at last", &stage, &mut view)?;
    Ok(())
}

#[test]
fn light_lists_give_their_memory_back() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(600.0)?, plan([256, 256], 5.0));
    stage.lamp(Light::point(Vec3::ONE, 1.0, 9.0), overhead(0.0, 2.0, 0.0))?;
    gpu.render(&stage, &mut view)?;
    let (before, crowd) = (gpu.renderer().memory_bytes(), stage.add_node(None, overhead(0.0, 2.0, 0.0))?);
    for _ in 0..2500 {
        stage.add_light(Some(crowd), Transform::IDENTITY, Light::point(Vec3::ONE, 1e-3, 90.0))?;
    }
    (0..2).try_for_each(|_| gpu.render(&stage, &mut view))?;
    // 2,048 tiles, with 4 bytes for each light.
    assert!(gpu.renderer().memory_bytes() > before + 20_000_000);
    stage.remove_node(crowd)?;
    (0..60).try_for_each(|_| gpu.render(&stage, &mut view))?;
    assert!(gpu.renderer().memory_bytes() < before + 10_000_000);
    Ok(())
}
