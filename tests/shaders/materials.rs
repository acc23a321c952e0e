//! Custom materials give the pictures of geometry and colours that were baked on the CPU.

use lucerna::View;
use lucerna::glam::{Affine2, DVec3, Quat, Vec3, Vec4, dvec3, vec2, vec3};
use lucerna::scene::*;
use lucerna::shaders::{Compiler, Glsl, MaterialShader, ShaderError, Shaders};

use crate::code::*;
use crate::support::shapes::*;
use crate::support::*;

const GRAY: Vec3 = Vec3::splat(0.6);
const ALOFT: Transform = Transform { translation: DVec3::Y, ..Transform::IDENTITY };

fn view() -> View {
    look([96, 72], dvec3(0.0, 4.0, 5.0), DVec3::ZERO)
}

/// One object over a floor, under a sun and a lamp that both cast shadows. Its material is returned.
fn stage_with(shape: MeshData, material: Material, place: Transform) -> Outcome<(Stage, MaterialId)> {
    let mut stage = Stage::default();
    stage.put(ground(12.0, 12.0), matte(GRAY), Transform::IDENTITY)?;
    stage.sun(vec3(1.0, -1.0, 0.4))?;
    stage.lamp(Light { cast_shadows: true, ..Light::point(Vec3::ONE, 6.0, 12.0) }, Transform::at(1.0, 4.0, -2.0))?;
    let object = stage.model(shape, material)?;
    let material = object.parts[0].material;
    stage.add_object(None, place, object)?;
    Ok((stage, material))
}

fn block() -> MeshData {
    cuboid(Vec3::ONE)
}

fn moved(shape: MeshData, by: Vec3) -> MeshData {
    placed(shape, Transform::from_translation(by.into()))
}

/// Requires the picture of `stage` to be the ray caster's of `baked`.
#[track_caller]
fn check(gpu: &mut Gpu, case: &str, stage: &Stage, baked: &Stage, view: &mut View) -> Outcome<Agreement> {
    let picture = gpu.radiance(stage, view)?;
    Ok(Reference::new(baked, view).assert_matches(case, &picture))
}

fn texture(stage: &mut Stage, width: u32, texels: &[[u8; 4]]) -> Outcome<TextureRef> {
    let texture = Texture::new(width, texels.len() as u32 / width, texels.concat(), ColorSpace::Linear)?;
    let sampler = Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, ..Sampler::default() };
    Ok(TextureRef { sampler, ..stage.add_texture(texture).into() })
}

#[test]
fn vertex_code_brings_a_mesh_from_outside_the_view_with_its_shadows() -> Outcome {
    let mut gpu = Gpu::new()?;
    let place = Transform::from_trs(dvec3(-20.0, 1.0, 0.0), Quat::from_rotation_y(0.5), vec3(-1.5, 1.0, 0.7));
    let (in_mesh, in_world) = (vec3(0.5, 0.2, 0.0), vec3(20.0, 0.0, 0.0));
    let material = with(matte(GRAY), &GENERAL, &[(0, in_mesh.extend(0.0)), (2, in_world.extend(0.0))]);
    let (stage, _) = stage_with(block(), material, place)?;
    let there = Transform { translation: place.translation + in_world.as_dvec3(), ..place };
    let (baked, _) = stage_with(moved(block(), in_mesh), matte(GRAY), there)?;
    let mut view = view();
    for frame in ["first", "with history"] {
        check(&mut gpu, frame, &stage, &baked, &mut view)?.assert_shadowed(100);
    }
    Ok(())
}

#[test]
fn a_move_stops_at_the_reach_and_may_come_from_a_texture() -> Outcome {
    let (mut gpu, (mut stage, id)) = (Gpu::new()?, stage_with(block(), matte(GRAY), ALOFT)?);
    let far = edited(with(matte(GRAY), &GENERAL, &[(0, Vec4::X * 9.0)]), |custom| custom.reach = 1.5);
    stage.replace_material(id, far)?;
    let (baked, _) = stage_with(moved(block(), Vec3::X * 1.5), matte(GRAY), ALOFT)?;
    check(&mut gpu, "cut short", &stage, &baked, &mut view())?;

    // A flat normal texture has half of red.
    let flat = Material { normal_texture: Some(texture(&mut stage, 1, &[[128, 128, 255, 255]])?), ..matte(GRAY) };
    stage.replace_material(id, with(flat, &GENERAL, &[(3, Vec4::X * 1.5 * 255.0 / 128.0)]))?;
    check(&mut gpu, "from a texture", &stage, &baked, &mut view())?;
    Ok(())
}

#[test]
fn cached_shadows_follow_a_caster_that_vertex_code_moves() -> Outcome {
    let (mut gpu, mut view) = (Gpu::new()?, view());
    let sliding = |speed, animated| {
        let material = with(matte(GRAY), &GENERAL, &[(1, Vec4::X * speed)]);
        edited(material, |custom| (custom.reach, custom.animated) = (2.0, animated))
    };
    let (mut stage, id) = stage_with(block(), sliding(1.0, true), ALOFT)?;
    let mut expect = |case: &str, stage: &Stage, x: f32| {
        let (baked, _) = stage_with(moved(block(), Vec3::X * x), matte(GRAY), ALOFT)?;
        check(&mut gpu, case, stage, &baked, &mut view)?.assert_shadowed(50);
        Outcome::Ok(gpu.counters().shadow_texels_redrawn)
    };
    let at_first = expect("at rest", &stage, 0.0)?;
    for time in [-1.5, 0.5, 1.9] {
        stage.set_time(time)?;
        assert!((1..at_first).contains(&expect("in time", &stage, time)?));
    }
    assert_eq!(expect("paused", &stage, 1.9)?, 0);
    stage.replace_material(id, sliding(-0.5, true))?;
    expect("another parameter", &stage, -0.95)?;
    stage.replace_material(id, sliding(-0.5, false))?;
    expect("not animated", &stage, 0.0)?;
    stage.set_time(3.0)?;
    assert_eq!(expect("not animated, later", &stage, 0.0)?, 0);
    stage.remove_material(id)?;
    gpu.check("removed", &stage, &mut view)?;
    Ok(())
}

#[test]
fn surface_code_gives_colour_and_emission_by_formula_with_each_material_s_parameters() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    let base = Material { emissive: vec3(0.0, 0.0, 3.0), ..matte(vec3(0.5, 0.5, 0.0)) };
    let material = |slope: f32| with(base.clone(), &GENERAL, &[(4, Vec4::X * slope), (5, Vec4::Z * 2.0 * slope)]);
    let upper = stage.model(quad(4.0, 2.0), material(0.1))?;
    let id = upper.parts[0].material;
    stage.add_object(None, Transform::at(1.0, 1.0, 0.0), upper)?;
    stage.put(quad(4.0, 2.0), material(-0.15), Transform::at(1.0, -1.0, 0.0))?;
    let eye = Transform::at(1.0, 0.0, 3.0);
    let mut view = View::new([32, 32], Camera::new(eye, Projection::degrees(60.0)));
    let half = 3.0 * 30f32.to_radians().tan();
    for upper in [0.1, 0.02] {
        stage.replace_material(id, material(upper))?;
        let expected = image_of(view.size, |pixel| {
            let change = (1.0 + half * (pixel.x as f32 / 16.0 - 1.0)) * if pixel.y < 16.0 { upper } else { -0.15 };
            vec3(0.5 + change, 0.5, 3.0 * (1.0 + 2.0 * change))
        });
        assert_close("a ramp", &gpu.radiance(&stage, &mut view)?, &expected, 0.005, 0);
    }
    Ok(())
}

#[test]
fn textures_and_code_cut_the_same_holes_in_views_and_shadows() -> Outcome {
    let mut gpu = Gpu::new()?;
    let mut stages = Vec::new();
    for is_custom in [true, false] {
        // The code's alpha falls below a half at a Z of 0.5, where the baked sheet ends.
        let depth = if is_custom { 3.0 } else { 2.0 };
        let mut shape = moved(ground(3.0, depth), Vec3::Z * (depth - 3.0) / 2.0);
        shape.uvs[1] = shape.positions.iter().map(|position| vec2(position.x, position.z)).collect();
        let (mut stage, id) = stage_with(shape, matte(GRAY), ALOFT)?;
        let stripes = texture(&mut stage, 2, &[[255, 128, 0, 255], [0; 4]])?;
        let transform = Affine2::from_scale_angle_translation(vec2(0.6, 0.6), 0.4, vec2(0.2, 0.0));
        let base_color_texture = Some(TextureRef { uv_set: 1, transform, ..stripes });
        let plain = Material { base_color_texture, alpha_mode: AlphaMode::Mask(0.5), ..matte(GRAY) };
        stage.replace_material(id, if is_custom { with(plain, &GENERAL, &[(6, -Vec4::X)]) } else { plain })?;
        stages.push(stage);
    }
    check(&mut gpu, "holes", &stages[0], &stages[1], &mut view())?.assert_shadowed(100);
    Ok(())
}

#[test]
fn a_discard_cuts_an_opaque_material_and_its_cached_shadows() -> Outcome {
    assert!(CUTTER.discards() && !GENERAL.discards());
    let (mut gpu, mut view) = (Gpu::new()?, view());
    let material = edited(with(matte(GRAY), &CUTTER, &[]), |custom| (custom.animated, custom.reach) = (true, 0.0));
    let (mut stage, _) = stage_with(ground(4.0, 2.0), material, ALOFT)?;
    for edge in [1.0, -0.5, 0.3] {
        stage.set_time(edge)?;
        let (baked, _) = stage_with(moved(ground(2.0 + edge, 2.0), Vec3::X * (edge - 2.0) / 2.0), matte(GRAY), ALOFT)?;
        check(&mut gpu, "cut", &stage, &baked, &mut view)?.assert_shadowed(50);
    }
    Ok(())
}

#[test]
fn a_solid_that_code_folds_flat_still_casts_from_both_faces() -> Outcome {
    let flat = with(matte(GRAY), &GENERAL, &[(7, Vec4::X)]);
    // All of it lies in one plane, and a third of that is covered only by faces that look down.
    let mut wedge = block();
    wedge.positions.iter_mut().filter(|corner| corner.y > 0.0).for_each(|corner| corner.x -= 0.5);
    let mut flattened = wedge.clone();
    flattened.positions.iter_mut().for_each(|corner| corner.y = 0.05);
    let place = ALOFT.scaled(Vec3::splat(2.0));
    let ((stage, _), (baked, _)) = (stage_with(wedge, flat, place)?, stage_with(flattened, matte(GRAY), place)?);
    let mut gpu = Gpu::new()?;
    let mut from_below = look([96, 72], dvec3(0.0, 0.9, 5.0), dvec3(0.0, -1.5, 0.0));
    let expected = gpu.radiance(&baked, &mut fresh_copy(&from_below))?;
    assert_close("flattened", &gpu.radiance(&stage, &mut from_below)?, &expected, 0.01, 20);
    Ok(())
}

#[test]
fn blended_surfaces_run_both_functions() -> Outcome {
    let mut gpu = Gpu::new()?;
    let veil = |color: Vec3| Material { alpha_mode: AlphaMode::Blend, base_color: color.extend(0.6), ..matte(color) };
    let by = vec3(0.0, 0.5, -9.0);
    let material = with(veil(vec3(0.5, 0.2, 0.2)), &GENERAL, &[(0, by.extend(0.0)), (4, Vec4::X * 0.2)]);
    let (stage, _) = stage_with(moved(ground(4.0, 2.0), Vec3::Z * 9.0), material, ALOFT)?;
    let mut shape = moved(ground(4.0, 2.0), Vec3::Y * 0.5);
    shape.colors = shape.positions.iter().map(|position| Vec4::new(0.5 + 0.2 * position.x, 0.2, 0.2, 1.0)).collect();
    let (baked, _) = stage_with(shape, veil(Vec3::ONE), ALOFT)?;
    check(&mut gpu, "a veil", &stage, &baked, &mut view())?.assert_shadowed(50);
    Ok(())
}

#[test]
fn a_wall_that_code_moves_or_cuts_does_not_hide_a_mirror() -> Outcome {
    let mut gpu = Gpu::new()?;
    let mut pictures = Vec::new();
    let away = with(matte(GRAY), &GENERAL, &[(0, Vec4::Y * -20.0)]);
    for wall in [None, Some(away), Some(with(matte(GRAY), &CUTTER, &[(0, Vec4::X * -99.0)]))] {
        let (mut stage, _) = stage_with(block(), matte(GRAY), ALOFT)?;
        let mirror =
            Object { secondary: SecondaryKind::Mirror.into(), ..stage.model(quad(5.0, 3.0), matte(Vec3::ZERO))? };
        stage.add_object(None, Transform::at(0.0, 1.5, -2.0), mirror)?;
        if let Some(wall) = wall {
            stage.put(quad(6.0, 6.0), wall, view().camera.world_from_view * Transform::at(0.0, 0.0, -1.0))?;
        }
        pictures.push(gpu.radiance(&stage, &mut view())?);
    }
    // Other bounds round the shadows' edges otherwise. The mirror has several hundred pixels.
    assert_close("moved", &pictures[1], &pictures[0], 0.02, 60);
    assert_close("cut", &pictures[2], &pictures[0], 0.02, 60);
    Ok(())
}

#[test]
fn a_precompiled_material_is_prepared_ahead_and_forgotten_when_dropped() -> Outcome {
    let (mut gpu, mut view, bytes) = (Gpu::new()?, view(), GENERAL.to_bytes());
    assert!(
        Shaders::from_bytes(&bytes).is_err() && MaterialShader::from_bytes(&Shaders::default().to_bytes()).is_err()
    );
    let (mut stage, id) = stage_with(block(), matte(GRAY), ALOFT)?;
    let (baked, _) = stage_with(moved(block(), Vec3::X), matte(GRAY), ALOFT)?;
    for _ in 0..2 {
        let shader = MaterialShader::from_bytes(&bytes)?;
        assert_eq!((shader.vertex_code(), shader.surface_code()), (Some(VERTEX), Some(SURFACE)));
        gpu.renderer_mut().prepare_material(&shader)?;
        gpu.render(&stage, &mut view)?;
        let built = gpu.renderer().report().pipelines_built;
        stage.replace_material(id, with(matte(GRAY), &shader, &[(0, Vec4::X)]))?;
        check(&mut gpu, "precompiled", &stage, &baked, &mut view)?;
        assert_eq!(gpu.renderer().report().pipelines_built, built);
        // Its pipelines go while a frame that has them is in flight.
        gpu.submit(&stage, &mut view)?;
        stage.replace_material(id, matte(GRAY))?;
        drop(shader);
        gpu.submit(&stage, &mut view)?;
        gpu.check("standard again", &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn bad_code_and_values_are_refused() -> Outcome {
    let surface = |text: &str| Compiler::default().material(None, Some(Glsl::new("mine.glsl", text))).unwrap_err();
    let error = surface("SurfaceValues material_surface(SurfacePoint point) {\n    return nothing;\n}");
    assert!(matches!(&error, ShaderError::Compile { file, line: Some(2), .. } if file == "mine.glsl"), "{error:?}");
    assert!(surface("float x;").to_string().contains("material_surface"));
    assert!(matches!(Compiler::default().material(None, None), Err(ShaderError::NoCode)));

    let mut scene = Scene::new();
    let edits: [fn(&mut CustomMaterial); 3] = [
        |custom| custom.reach = -1.0,
        |custom| custom.parameters = vec![Vec4::NAN],
        |custom| custom.parameters = vec![Vec4::ZERO; 257],
    ];
    for edit in edits {
        assert!(scene.add_material(edited(with(matte(GRAY), &GENERAL, &[]), edit)).is_err());
    }
    assert!(scene.set_time(f32::INFINITY).is_err() && scene.time() == 0.0);
    Ok(())
}

#[test]
fn motion_vectors_follow_vertex_code_and_are_zero_once_time_stops() -> Outcome {
    let (mut gpu, mut stage, speed) = (Gpu::new()?, Stage::default(), vec3(0.3, -0.6, 0.0));
    let sliding = edited(with(matte(GRAY), &GENERAL, &[(1, speed.extend(0.0))]), |custom| custom.animated = true);
    let card = stage.put(quad(20.0, 20.0), sliding, Transform::IDENTITY)?;
    // The card is 16 pixels a metre.
    let mut view = View::new([32, 32], Camera::new(Transform::at(0.0, 0.0, 1.0), Projection::degrees(90.0)));
    view.debug_view = Some(lucerna::DebugView::Motion);
    stage.set_time(1.0)?;
    gpu.render(&stage, &mut view)?;
    for (time, x, moved) in [(1.5, 0.0, speed * 0.5), (1.5, 0.0, Vec3::ZERO), (1.25, 0.5, Vec3::X * 0.5 - speed * 0.25)]
    {
        stage.set_time(time)?;
        stage.set_transform(card, Transform::at(x, 0.0, 0.0))?;
        let expected = vec2(-moved.x, moved.y) * 16.0;
        for found in gpu.radiance(&stage, &mut view)?.pixels {
            assert!(found.truncate().abs_diff_eq(expected, 0.02), "at {time}: {found}, not {expected}");
        }
    }
    Ok(())
}

#[test]
fn a_mirror_shows_its_picture_where_vertex_code_has_put_it() -> Outcome {
    let by = vec3(2.5, 0.0, 0.0);
    let with_mirror = |shape, material| -> Outcome<Stage> {
        let (mut stage, _) = stage_with(block(), matte(Vec3::X), ALOFT)?;
        let mirror = Object { secondary: SecondaryKind::Mirror.into(), ..stage.model(shape, material)? };
        stage.add_object(None, Transform::at(-2.5, 1.0, -1.5), mirror)?;
        Ok(stage)
    };
    let stage = with_mirror(quad(3.0, 2.0), with(matte(Vec3::ZERO), &GENERAL, &[(0, by.extend(0.0))]))?;
    let baked = with_mirror(moved(quad(3.0, 2.0), by), matte(Vec3::ZERO))?;
    check(&mut Gpu::new()?, "mirror", &stage, &baked, &mut view()).map(drop)
}
