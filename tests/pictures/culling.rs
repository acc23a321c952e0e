//! Culling changes the time, never the picture.

use lucerna::glam::{DMat4, Mat4};

use crate::prelude::*;

/// Pillars on a floor, so that tiles span depths, among lights with hard ends, so that one missed in a tile shows.
fn pillars(center: DVec3, lights: usize) -> Outcome<Stage> {
    let (mut stage, mut random) = (Stage::default(), Rng::with_seed(1));
    stage.put(ground(60.0, 60.0), matte(GRAY), Transform::from_translation(center))?;
    let pillar = stage.model(cuboid(vec3(0.4, 5.0, 0.4)), matte(GRAY))?;
    for _ in 0..40 {
        let foot = center + within(&mut random, dvec3(7.0, 0.0, 7.0));
        stage.add_object(None, Transform::from_translation(foot), pillar.clone())?;
    }
    for i in 0..lights {
        let angle = [2.0, 20.0, 60.0, 89.0, 120.0, 179.0, 181.0, 270.0, 358.0][i / 4 % 9];
        let kind = match i % 4 {
            0 => LightKind::Point,
            1 => LightKind::Rect { size: vec2(0.1 + random.f32(), 0.3) },
            _ => LightKind::Spot(Spot::degrees(angle, angle)),
        };
        let light = Light { diffuse: any_color(&mut random), power: 0.3, ..flat(kind, 0.4 + 2.0 * random.f32()) };
        let position = center + within(&mut random, dvec3(7.0, 1.0, 7.0)) + DVec3::Y;
        stage.lamp(light, Transform::from_translation(position).facing(any_direction(&mut random)))?;
    }
    Ok(stage)
}

/// Requires the tiled picture to be the one with every light on every pixel, and that to be the formula's.
#[track_caller]
fn check_tiles(gpu: &mut Gpu, case: &str, stage: &Stage, view: View) -> Outcome {
    let mut views = [fresh_copy(&view), view];
    (views[1].light_culling, views[1].occlusion_culling) = (false, false);
    let pictures = gpu.radiances(stage, &mut views)?;
    assert_same(case, &pictures[0], &pictures[1]);
    Reference::new(stage, &views[0]).assert_matches(case, &pictures[0]);
    Ok(())
}

#[test]
fn any_camera() -> Outcome {
    let (mut gpu, stage) = (Gpu::new()?, pillars(DVec3::ZERO, 300)?);
    let place = Transform::at(0.7, 3.5, 7.5).looking_at(DVec3::ZERO);
    let with = |projection| Camera::new(place, projection);
    let usual = Projection::degrees(50.0);
    let shifted = |x, y| DMat4::from_translation(dvec3(x, y, 0.0)) * usual.clip_from_view(1.5);
    let cameras = [
        ("usual", with(usual)),
        ("5°", with(Projection::degrees(5.0))),
        ("170°", Camera::new(Transform::at(0.1, 0.6, 0.2).facing(vec3(0.0, -1.0, -0.6)), Projection::degrees(170.0))),
        ("orthographic", with(Projection::Orthographic { height: 7.0, near: 0.0, far: 30.0 })),
        ("orthographic from behind the eye", with(Projection::Orthographic { height: 7.0, near: -9.0, far: 9.0 })),
        ("off-axis", with(Projection::Matrix(shifted(1.2, -0.5).as_mat4()))),
        ("rolled", with(Projection::Matrix(Mat4::from_rotation_z(0.5) * shifted(0.0, 0.0).as_mat4()))),
        ("oblique", Camera { clip_plane: Some(dvec4(0.5, -0.3, -1.0, 2.0)), ..with(usual) }),
        ("scaled", Camera::new(place.scaled(vec3(3.0, 0.2, 7.0)), usual)),
        ("mirrored", Camera::new(place.scaled(vec3(-1.0, 1.0, 1.0)), usual)),
        ("lights across near and far", with(Projection::Perspective { vertical_fov: 0.9, near: 6.0, far: 10.0 })),
    ];
    for (case, camera) in cameras {
        check_tiles(&mut gpu, case, &stage, View::new(SMALL, camera))?;
    }
    let mut jittered = View::new(SMALL, with(usual));
    jittered.jitter = vec2(0.45, -0.3);
    check_tiles(&mut gpu, "jittered", &stage, jittered)
}

#[test]
fn any_size() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, pillars(DVec3::ZERO, 300)?);
    stage.lamp(flat(LightKind::Point, 3.0), Transform::at(0.0, 1.0, 0.5))?;
    for size in [[1, 1], [17, 15], [1280, 1], [1, 300], [129, 65]] {
        let mut view = overview(size);
        view.camera.projection = Projection::degrees(if size[1] == 1 { 0.1 } else { 50.0 });
        check_tiles(&mut gpu, &format!("{size:?}"), &stage, view)?;
    }
    Ok(())
}

#[test]
fn the_camera_inside_a_light() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, pillars(DVec3::ZERO, 0)?);
    let (eye, mut random) = (dvec3(0.2, 1.2, 3.0), Rng::with_seed(2));
    let spots = [2.0, 90.0, 200.0, 358.0].map(|angle| LightKind::Spot(Spot::degrees(angle, angle)));
    for kind in spots.into_iter().chain([LightKind::Point, LightKind::Rect { size: Vec2::ONE }]) {
        // At the eye, behind it, and across the near plane.
        for offset in [DVec3::ZERO, DVec3::Z, DVec3::NEG_Z * 0.1] {
            let place = Transform::from_translation(eye + offset).facing(any_direction(&mut random) - Vec3::Z);
            stage.lamp(Light { power: 0.2, ..flat(kind, 3.0 + 3.0 * random.f32()) }, place)?;
        }
    }
    check_tiles(&mut gpu, "inside", &stage, look(SMALL, eye, DVec3::ZERO))
}

#[test]
fn lights_five_kilometres_away() -> Outcome {
    let center = dvec3(3000.0, -2400.0, -3200.0);
    let mut view = look(SMALL, DVec3::ZERO, center);
    view.camera.projection = Projection::degrees(0.1);
    check_tiles(&mut Gpu::new()?, "5 km", &pillars(center, 300)?, view)
}

#[test]
fn thousands_of_lights_that_move() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::new()?, pillars(DVec3::ZERO, 6000)?, Rng::with_seed(3));
    let lights: Vec<NodeId> = stage.lights().map(|(node, _)| node).collect();
    let (mut tiled, mut whole) = (overview([48, 32]), overview([48, 32]));
    whole.light_culling = false;
    for (round, step) in [1, 7, 500].into_iter().enumerate() {
        assert_same(&format!("round {round}"), &gpu.radiance(&stage, &mut tiled)?, &gpu.radiance(&stage, &mut whole)?);
        let moves = lights.iter().step_by(step).map(|&node| (node, within(&mut random, dvec3(20.0, 1.0, 20.0))));
        stage.set_translations(moves.collect::<Vec<_>>())?;
    }
    assert_same("at last", &gpu.radiance(&stage, &mut tiled)?, &gpu.radiance(&stage, &mut whole)?);
    Ok(())
}

#[test]
fn no_light_is_dropped_from_a_crowded_tile() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), plan([8, 8], 2.0));
    stage.put(ground(9.0, 9.0), matte(Vec3::ONE), Transform::IDENTITY)?;
    let (mut random, mut lights) = (Rng::with_seed(4), 0);
    // The lists must grow within a frame: each count is checked in its first.
    for wanted in [255, 256, 257, 4097, 70_000] {
        for i in lights..wanted {
            let kind = if i % 3 == 0 { LightKind::Spot(Spot::degrees(150.0, 160.0)) } else { LightKind::Point };
            let position = within(&mut random, DVec3::splat(0.5)) + DVec3::Y * 3.0;
            stage.lamp(
                Light { power: 1.0 + random.f32(), ..flat(kind, 9.0) },
                overhead(position.x, position.y, position.z),
            )?;
        }
        lights = wanted;
        // Up to 4,097 this is under half of one light's share. Beyond, it is what a float32 sum allows.
        let tolerance = (0.3 / lights as f32).max(7e-5);
        let picture = gpu.radiance(&stage, &mut view)?;
        assert_close(&format!("{lights} lights"), &picture, &Reference::new(&stage, &view).picture(), tolerance, 0);
    }
    Ok(())
}

#[test]
fn a_whole_picture_of_crowded_tiles() -> Outcome {
    let (mut stage, mut random) = (floor(30.0)?, Rng::with_seed(5));
    for _ in 0..1500 {
        let place = Transform::from_translation(within(&mut random, dvec3(4.0, 0.5, 4.0)) + DVec3::Y);
        stage.lamp(Light { power: 0.005, ..flat(LightKind::Point, 8.0) }, place)?;
    }
    let (mut gpu, mut views) = (Gpu::new()?, [overview([256, 144]), overview([256, 144])]);
    views[1].light_culling = false;
    let pictures = gpu.radiances(&stage, &mut views)?;
    assert_same("long lists everywhere", &pictures[0], &pictures[1]);
    Ok(())
}

#[test]
fn what_an_occluder_uncovers_is_there_in_the_same_frame() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::counting()?, pillars(DVec3::ZERO, 100)?);
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    let wall = stage.put(quad(40.0, 40.0), matte(GRAY), Transform::at(0.0, 0.0, 9.0))?;
    let mut view = look(SMALL, dvec3(0.0, 2.0, 12.0), DVec3::ZERO);
    for _ in 0..3 {
        gpu.check("behind the wall", &stage, &mut view)?;
    }
    assert!(gpu.counters().instances_drawn <= 2, "{} instances are drawn", gpu.counters().instances_drawn);
    stage.set_translation(wall, dvec3(20.3, 0.0, 9.0))?;
    gpu.check("half uncovered", &stage, &mut view)?;
    view.camera.world_from_view = Transform::at(3.0, 4.0, -9.0).looking_at(DVec3::ZERO);
    gpu.check("from the other side", &stage, &mut view)?;
    Ok(())
}
