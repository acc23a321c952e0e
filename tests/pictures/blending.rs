//! Blended surfaces, glass, lines and points.

use crate::prelude::*;

fn veil(material: Material, alpha: f32) -> Material {
    Material { base_color: material.base_color.with_w(alpha), alpha_mode: AlphaMode::Blend, ..material }
}

fn unlit(color: Vec3) -> Material {
    Material { shading: Shading::Unlit, ..matte(color) }
}

/// Three level sheets over a floor, added out of order, whose edges stay in view of [`overview`].
fn sheets() -> Outcome<(Stage, [NodeId; 3])> {
    let mut stage = floor(14.0)?;
    let glass = Material { transmission: 0.8, ..Material::physical(vec3(0.5, 0.9, 0.6), 0.1, 0.4) };
    let nodes = [
        stage.put(
            ground(4.0, 3.0),
            veil(Material::physical(vec3(0.9, 0.3, 0.2), 0.3, 0.5), 0.4),
            Transform::at(0.5, 1.2, 0.5),
        )?,
        stage.put(ground(3.0, 2.0), glass, Transform::at(-0.5, 2.0, 1.5))?,
        stage.put(
            ground(5.0, 3.0),
            veil(Material::classic(GRAY, Vec3::ONE, 20.0), 0.3),
            Transform::at(0.0, 0.4, -0.5),
        )?,
    ];
    Ok((stage, nodes))
}

#[test]
fn every_kind_of_light_reaches_layers_that_are_sorted_from_either_side() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (name, light) in each_kind() {
        let (mut stage, _) = sheets()?;
        let specular = if name == "rect" { Vec3::ZERO } else { Vec3::ONE };
        stage.lamp(Light { specular, ..light }, key_light_place())?;
        gpu.check(name, &stage, &mut overview([64, 48]))?;
        gpu.check(name, &stage, &mut look([64, 48], dvec3(0.2, 9.0, -1.0), DVec3::ZERO))?;
    }
    Ok(())
}

#[test]
fn small_lights_that_reach_no_opaque_surface_keep_their_masks_and_scopes() -> Outcome {
    let (mut gpu, mut random, (mut stage, nodes)) = (Gpu::new()?, Rng::with_seed(3), sheets()?);
    let masked = Object { light_mask: 1, ..stage.object(nodes[1]).unwrap().clone() };
    stage.set_object(nodes[1], masked)?;
    for i in 0..300 {
        let light = Light { light_mask: [u32::MAX, 2][i % 2], ..Light::point(any_color(&mut random), 0.3, 0.9) };
        let place = within(&mut random, dvec3(2.5, 0.8, 2.0)) + dvec3(0.0, 1.8, 0.5);
        let lamp = stage.lamp(light, Transform::from_translation(place))?;
        if i % 5 == 0 {
            stage.add_to_scope(lamp, nodes[0])?;
        }
    }
    let mut view = overview(SMALL);
    gpu.check("many lights", &stage, &mut view)?;
    for projection in [Projection::degrees(120.0), Projection::Orthographic { height: 6.0, near: -3.0, far: 900.0 }] {
        (view.camera.projection, view.light_culling) = (projection, true);
        let culled = gpu.radiance(&stage, &mut view)?;
        view.light_culling = false;
        assert_same("culled", &culled, &gpu.radiance(&stage, &mut view)?);
    }
    Ok(())
}

#[test]
fn they_receive_shadows_and_cast_them_where_they_are_dense() -> Outcome {
    for shadow_cache in [true, false] {
        let mut gpu = Gpu::with(RendererSettings { shadow_cache, ..Default::default() })?;
        for (name, light) in each_shadowed_kind().take(2) {
            // With no floor, only the blended sheet asks for this part of the map.
            let mut stage = Stage::default();
            stage.put(ground(12.0, 12.0), veil(matte(GRAY), 0.45), Transform::IDENTITY)?;
            stage.put(ground(2.5, 2.5), veil(matte(GRAY), 0.7), Transform::at(1.0, 2.0, -1.5))?;
            stage.put(
                ground(2.0, 2.0),
                Material { transmission: 1.0, ..matte(GRAY) },
                Transform::at(-2.0, 2.0, -1.5),
            )?;
            stage.lamp(light, key_light_place())?;
            gpu.check(name, &stage, &mut overview(LARGE))?.assert_shadowed(300);
        }
    }
    Ok(())
}

#[test]
fn textures_give_alpha_transmission_and_emission() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(14.0)?);
    stage.lamp(Light::point(Vec3::ONE, 40.0, 50.0), key_light_place())?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.3), Transform::IDENTITY)?;
    let normal_texture = bumps(&mut stage)?;
    let mut add = |texture: Texture| Some(crisp(stage.add_texture(texture)));
    let material = Material {
        base_color_texture: add(patchwork(1, ColorSpace::Srgb, 60..=255)?),
        transmission_texture: add(patchwork(2, ColorSpace::Linear, 0..=255)?),
        emissive_texture: add(patchwork(3, ColorSpace::Srgb, 100..=255)?),
        normal_texture,
        emissive: vec3(0.3, 0.2, 0.1),
        transmission: 0.9,
        ..veil(Material::physical(Vec3::ONE, 0.0, 0.6), 0.9)
    };
    stage.put(ground(6.0, 4.0), material, Transform::at(0.0, 1.0, 0.0))?;
    gpu.check("textures", &stage, &mut overview(SMALL)).map(drop)
}

#[test]
fn a_double_sided_shell_shows_its_far_side_first() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(14.0)?);
    stage.lamp(Light::point(Vec3::ONE, 60.0, 50.0), Transform::at(1.0, 5.0, 3.0))?;
    let shell = Material { double_sided: true, ..veil(matte(vec3(0.3, 0.5, 0.9)), 0.6) };
    stage.put(sphere(1.8, 48), shell.clone(), Transform::at(-1.9, 2.0, 1.0))?;
    stage.put(cuboid(Vec3::splat(2.0)), shell, Transform::at(1.6, 1.5, 1.0).scaled(vec3(-1.0, 1.0, 1.0)))?;
    gpu.check("shells", &stage, &mut overview(SMALL)).map(drop)
}

#[test]
fn a_hundred_layers_of_two_percent_white_stay_grey() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    let layer = stage.model(quad(9.0, 9.0), veil(unlit(Vec3::ONE), 0.02))?;
    for i in 0..100 {
        stage.add_object(None, Transform::at(0.0, 0.0, -0.01 * f64::from(i)), layer.clone())?;
    }
    let mut view = front([8, 8], 2.0);
    view.tone_map = lucerna::ToneMap::None;
    for pixel in gpu.colors(&stage, &mut view)?.pixels {
        assert!(pixel == Vec3::splat(pixel.x) && (pixel.x / (1.0 - 0.98_f32.powi(100)) - 1.0).abs() < 0.02, "{pixel}");
    }
    Ok(())
}

#[test]
fn lines_and_points_are_one_pixel_wide_and_go_behind_walls() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    let mut view = front([16, 16], 2.0);
    view.camera.projection = Projection::Orthographic { height: 16.0, near: 0.0, far: 9.0 };
    let center = |x: f32, y: f32| vec3(x - 7.5, 7.5 - y, 0.0);
    let shape = |topology, positions| MeshData { topology, positions, ..MeshData::default() };
    let line = shape(Topology::Lines, vec![center(-2.0, 3.0), center(20.0, 3.0)]);
    stage.put(line, unlit(Vec3::X), Transform::IDENTITY)?;
    let points =
        MeshData { normals: vec![Vec3::Z; 2], ..shape(Topology::Points, vec![center(2.0, 9.0), center(13.0, 9.0)]) };
    stage.put(points, matte(Vec3::Y), Transform::IDENTITY)?;
    stage.put(quad(8.0, 16.0), unlit(Vec3::Z), Transform::at(4.0, 0.0, 1.0))?;
    stage.sun(Vec3::NEG_Z)?;
    let expected = image_of(view.size, |at| match at.floor().to_array() {
        [(8.0..), _] => Vec3::Z,
        [_, 3.0] => Vec3::X,
        [2.0, 9.0] => Vec3::Y,
        _ => Vec3::ZERO,
    });
    assert_same("lines and points", &gpu.radiance(&stage, &mut view)?, &expected);
    Ok(())
}

#[test]
fn a_level_of_detail_outlives_the_finest_mesh() -> Outcome {
    let (mut gpu, (mut stage, nodes)) = (Gpu::new()?, sheets()?);
    stage.sun(SLANT)?;
    let mut object = stage.object(nodes[0]).unwrap().clone();
    object.detail_levels.push(DetailLevel { below_pixels: 1e6, parts: object.parts.clone() });
    let expected = gpu.radiance(&stage, &mut overview(SMALL))?;
    object.parts.clear();
    stage.set_object(nodes[0], object)?;
    assert_close("coarse", &gpu.radiance(&stage, &mut overview(SMALL))?, &expected, 0.01, 0);
    Ok(())
}

#[test]
fn after_preparing_all_no_feature_builds_a_pipeline() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::counting()?, sheets()?, overview([16, 16]));
    gpu.renderer_mut().prepare_all(&[])?;
    gpu.render(&Scene::new(), &mut view)?;
    let built = gpu.renderer().report().pipelines_built;
    stage.lamp(Light::point(Vec3::ONE, 9.0, 9.0), key_light_place())?;
    let lines = MeshData { topology: Topology::Lines, positions: vec![Vec3::X, Vec3::Y], ..MeshData::default() };
    stage.put(lines, unlit(Vec3::ONE), Transform::IDENTITY)?;
    (view.anti_aliasing, view.auto_exposure) = (true, Some(Default::default()));
    gpu.render(&stage, &mut view)?;
    gpu.radiance(&stage, &mut view)?;
    view.debug_view = Some(lucerna::DebugView::Overdraw);
    gpu.render(&stage, &mut view)?;
    assert_eq!(gpu.renderer().report().pipelines_built, built);
    Ok(())
}
