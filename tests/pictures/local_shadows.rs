//! The shadows of point, spot and rect lights match rays, however many there are.

use crate::prelude::*;

/// A closed room, 8 to a side, with plates floating around its middle.
fn room() -> Outcome<Stage> {
    let (mut stage, mut random) = (Stage::default(), Rng::with_seed(6));
    stage.put(cuboid(Vec3::splat(8.0)), Material { double_sided: true, ..matte(GRAY) }, Transform::IDENTITY)?;
    let plate = stage.model(cuboid(vec3(0.8, 0.8, 0.05)), matte(vec3(0.8, 0.5, 0.3)))?;
    // Toward the corners and edges of a cube, so that their shadows cross from one face of a shadow map to the next.
    let corners = Aabb::around(DVec3::ZERO, DVec3::ONE).corners();
    for toward in corners
        .into_iter()
        .flat_map(|corner| [corner, corner.with_y(0.0) * corner.y.max(0.0) + DVec3::Y * corner.y.min(0.0)])
    {
        let position = toward.normalize() * 2.0 + within(&mut random, DVec3::splat(0.1));
        stage.add_object(None, Transform::from_translation(position).looking_at(DVec3::ZERO), plate.clone())?;
    }
    stage.lamp(Light::ambient(Vec3::ONE, 0.05), Transform::IDENTITY)?;
    Ok(stage)
}

/// Wide views from two opposite sides of the room, which between them see all of it.
fn room_views() -> [View; 2] {
    [1.0, -1.0].map(|side| {
        let place = Transform::from_translation(dvec3(0.9, 0.5, 3.6) * side).looking_at(DVec3::ZERO);
        View::new([144, 128], Camera::new(place, Projection::degrees(95.0)))
    })
}

#[test]
fn a_point_light_shadows_in_all_directions_with_no_line_along_cube_edges() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, room()?);
    let lamp = stage.lamp(shadowed(flat(LightKind::Point, 12.0)), Transform::IDENTITY)?;
    for place in [Transform::IDENTITY, Transform::at(0.4, -0.3, 0.2).facing(SLANT)] {
        stage.set_transform(lamp, place)?;
        for mut view in room_views() {
            gpu.check(&format!("at {}", place.translation), &stage, &mut view)?.assert_shadowed(1000);
        }
    }
    Ok(())
}

#[test]
fn spots_of_any_angle() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, room()?);
    let lamp = stage.add_node(None, Transform::IDENTITY.facing(vec3(-0.8, -0.2, -1.0)))?;
    let mut views = room_views();
    for angle in [45.0, 89.0, 120.0, 170.0, 181.0, 270.0, 358.0] {
        stage.set_light(lamp, shadowed(flat(LightKind::Spot(Spot::degrees(angle - 5.0, angle)), 12.0)))?;
        gpu.check(&format!("{angle}°"), &stage, &mut views[0])?.assert_shadowed(100);
        gpu.check(&format!("{angle}°, from behind"), &stage, &mut views[1])?;
    }
    Ok(())
}

#[test]
fn a_narrow_spot_from_far_away() -> Outcome {
    let (mut stage, _) = yard()?;
    let beam = shadowed(flat(LightKind::Spot(Spot::degrees(2.0, 2.0)), 400.0));
    stage.lamp(beam, Transform::from_translation(-SLANT.as_dvec3() * 200.0).facing(SLANT))?;
    Gpu::new()?.check("2°", &stage, &mut overview(LARGE))?.assert_shadowed(500);
    Ok(())
}

#[test]
fn a_rect_light_shadows_its_whole_half_space() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, room()?);
    let panel = Light { power: 3000.0, ..flat(LightKind::Rect { size: vec2(0.15, 0.1) }, 12.0) };
    let lamp = stage.lamp(shadowed(panel), Transform::IDENTITY)?;
    for direction in [Vec3::NEG_Z, vec3(1.0, -0.7, -0.3)] {
        stage.set_transform(lamp, Transform::IDENTITY.facing(direction))?;
        gpu.check(&format!("{direction}"), &stage, &mut room_views()[0])?.assert_shadowed(500);
    }
    Ok(())
}

#[test]
fn a_light_close_to_a_floor_leaves_no_acne() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(30.0)?);
    let lamp =
        stage.lamp(shadowed(Light { power: 20.0, ..flat(LightKind::Point, f32::INFINITY) }), Transform::IDENTITY)?;
    for height in [0.08, 0.5, 3.0] {
        stage.set_translation(lamp, dvec3(0.3, height, 0.2))?;
        gpu.check(&format!("{height} high"), &stage, &mut overview(LARGE))?;
    }
    Ok(())
}

#[test]
fn a_thousand_shadowed_lights_lose_no_shadow_and_leak_through_no_wall() -> Outcome {
    // Each light is in a pen with paper walls, and its range covers the paths between the pens.
    let (mut stage, mut random) = (floor(100.0)?, Rng::with_seed(7));
    let wall = |side: Vec3| placed(quad(1.0, 1.0), Transform::from_translation((side / 2.0).as_dvec3()).facing(side));
    let pen = stage.model(joined([Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(wall)), matte(GRAY))?;
    for i in 0..1000 {
        let center = dvec3(f64::from(i % 40) * 2.0 - 39.0, 0.5, f64::from(i / 40) * 2.0 - 24.0);
        stage.add_object(None, Transform::from_translation(center), pen.clone())?;
        // Few have six faces, because synchronisation validation takes time in the square of the number of maps.
        let kind = if i % 50 == 0 { LightKind::Point } else { LightKind::Spot(Spot::degrees(118.0, 118.0)) };
        let light = Light { diffuse: any_color(&mut random), ..shadowed(flat(kind, 1.7)) };
        stage.lamp(light, overhead(center.x, 0.85, center.z))?;
    }
    let mut view = plan([560, 350], 20.0);
    view.camera.projection = Projection::Orthographic { height: 50.0, near: 0.0, far: 30.0 };
    let crowded = RendererSettings { shadow_atlas_size: 512, ..RendererSettings::default() };
    let picture = Gpu::with(crowded)?.radiance(&stage, &mut view)?;

    // Pens are 14 pixels apart and 7 wide, so their middles and the middles of the paths are 3 pixels from a wall.
    // The paths must be black. The soft edge of a coarse map may take a fifth of the light from a pen's middle.
    let (reference, mut rendered) = (Reference::new(&stage, &view), picture.pixels.iter());
    let expected = image_of(view.size, |at| {
        let (rendered, from_middle) = (*rendered.next().unwrap(), (at % 14.0 - 7.0).abs().max_element());
        if (1.0..6.0).contains(&from_middle) {
            return rendered;
        }
        let exact = reference.radiance(at)[0].as_vec3();
        rendered.clamp(exact * 0.8, exact)
    });
    assert_close("pens", &picture, &expected, 0.005, 0);
    Ok(())
}

#[test]
fn priority_and_size_on_screen_set_the_resolution() -> Outcome {
    let (mut gpu, (mut stage, _)) = (Gpu::new()?, yard()?);
    let lamp = stage.lamp(shadowed(flat(LightKind::Spot(Spot::degrees(50.0, 60.0)), 8.0)), key_light_place())?;
    let mut texels = |priority, distance: f64| -> Outcome<u64> {
        stage.set_shadow_settings(
            lamp,
            ShadowSettings { priority, resolution: Some(2048), ..ShadowSettings::default() },
        )?;
        gpu.renderer_mut().settings.shadow_cache = false;
        gpu.render(&stage, &mut look(SMALL, dvec3(0.0, 0.6, 0.8) * distance, DVec3::ZERO))?;
        Ok(gpu.counters().shadow_texels_redrawn)
    };
    let (near, far, favoured) = (texels(1.0, 14.0)?, texels(1.0, 60.0)?, texels(4.0, 60.0)?);
    assert!(far > 0 && near >= 4 * far && favoured >= 4 * far, "{near} near, {far} far, {favoured} with priority");
    Ok(())
}
