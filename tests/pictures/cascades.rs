//! The shadows of directional lights match rays, and hold still.

use std::f32::consts::{FRAC_PI_2, TAU};

use crate::prelude::*;

fn cascades(count: usize, splits: &[f32], resolution: u32) -> ShadowSettings {
    let cascades = CascadeFit { count: Some(count), splits: splits.to_vec() };
    ShadowSettings { cascades, resolution: Some(resolution), ..ShadowSettings::default() }
}

#[test]
fn shadows_match_rays_for_any_camera() -> Outcome {
    let (mut gpu, (mut stage, _)) = (Gpu::new()?, yard()?);
    stage.sun(SLANT)?;
    let place = overview(LARGE).camera.world_from_view;
    let cameras = [
        ("usual", Camera::new(place, Projection::degrees(50.0))),
        ("orthographic", Camera::new(place, Projection::Orthographic { height: 7.0, near: 0.0, far: 40.0 })),
        ("mirrored", Camera::new(place.scaled(vec3(-1.0, 1.0, 1.0)), Projection::degrees(50.0))),
        ("wide", Camera::new(Transform::at(0.0, 2.5, 2.0).looking_at(DVec3::ZERO), Projection::degrees(120.0))),
        ("long lens", Camera::new(Transform::at(0.0, 60.0, 50.0).looking_at(DVec3::ZERO), Projection::degrees(5.0))),
    ];
    for (case, camera) in cameras {
        gpu.check(case, &stage, &mut View::new(LARGE, camera))?.assert_shadowed(500);
    }
    Ok(())
}

#[test]
fn shadows_hold_still_while_the_camera_moves_and_turns() -> Outcome {
    const SIDE: u32 = 96;
    let mut gpu = Gpu::new()?;
    for origin in [DVec3::ZERO, dvec3(10_000.3, 0.0, -10_000.7)] {
        let mut stage = Stage::default();
        stage.put(ground(30.0, 30.0), matte(GRAY), Transform::from_translation(origin))?;
        let above = Transform::from_translation(origin + DVec3::Y * 12.0).rotated(Quat::from_rotation_y(0.5));
        stage.put(torus(1.0, 0.4, 24), matte(GRAY), above)?;
        // Texels of several pixels, so that their steps would plainly swim.
        let sun = stage.sun(vec3(0.02, -1.0, 0.01))?;
        stage.set_shadow_settings(sun, ShadowSettings { far_distance: Some(12.0), ..cascades(1, &[], 64) })?;

        let mut view = look([SIDE; 2], origin + DVec3::Y * 10.0, origin);
        view.camera.projection = Projection::degrees(20.0);
        let (start, pixel) = (view.camera.world_from_view, 20.0 * 10.0_f64.to_radians().tan() / f64::from(SIDE));
        let first = gpu.radiance(&stage, &mut view)?;
        assert!(count(&first, |pixel| pixel.x < 0.35) > 500);
        // Each of these moves the floor by whole pixels in the picture.
        let moved = |pixels: f64| Transform { translation: start.translation + DVec3::X * pixels * pixel, ..start };
        let turned = start.rotated(Quat::from_rotation_y(-(pixel / 10.0) as f32));
        let last = SIDE as usize - 1;
        type Source<'a> = &'a dyn Fn(usize, usize) -> [usize; 2];
        let cases: [(_, _, Source); 4] = [
            ("moved a pixel", moved(1.0), &|x, y| [x + 1, y]),
            ("moved three pixels", moved(3.0), &|x, y| [x + 3, y]),
            ("turned a pixel", turned, &|x, y| [x + 1, y]),
            ("rolled", start.rotated(Quat::from_rotation_z(FRAC_PI_2)), &|x, y| [y, last - x]),
        ];
        for (case, place, source) in cases {
            view.camera.world_from_view = place;
            let picture = gpu.radiance(&stage, &mut view)?;
            let expected = image_of([SIDE; 2], |at| {
                let (own, [x, y]) = (at.as_usizevec2(), source(at.x as usize, at.y as usize));
                if x <= last { first.pixels[y * (last + 1) + x] } else { picture.pixels[own.y * (last + 1) + own.x] }
            });
            assert_close(&format!("{case} at {origin}"), &picture, &expected, 0.01, 0);
        }
    }
    Ok(())
}

#[test]
fn a_tall_caster_far_behind_the_camera() -> Outcome {
    let mut stage = floor(14.0)?;
    stage.put(cuboid(vec3(3.0, 400.0, 3.0)), matte(GRAY), Transform::at(0.0, 200.0, 500.0))?;
    stage.sun(vec3(0.0, -0.6, -1.0))?;
    Gpu::new()?.check("500 m behind", &stage, &mut overview(LARGE))?.assert_shadowed(4000);
    Ok(())
}

#[test]
fn the_sun_along_each_axis() -> Outcome {
    let mut gpu = Gpu::new()?;
    for direction in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (mut stage, frame) = (Stage::default(), Transform::IDENTITY.facing(direction));
        stage.put(quad(12.0, 12.0), matte(GRAY), frame)?;
        stage.put(sphere(0.9, 24), matte(GRAY), frame * Transform::at(0.0, 0.0, 2.5))?;
        stage.sun(direction)?;
        let mut view = look(LARGE, frame.point(dvec3(3.0, 2.0, 5.0)), DVec3::ZERO);
        gpu.check(&format!("{direction}"), &stage, &mut view)?.assert_shadowed(600);
    }
    Ok(())
}

#[test]
fn a_roof_over_everything_lets_no_sun_in() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(600.0)?);
    stage.put(ground(2000.0, 2000.0), matte(GRAY), Transform::at(0.0, 30.0, 0.0))?;
    stage.sun(SLANT)?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    for (size, turn) in [[64, 64], [160, 24], [24, 160], [96, 54]].into_iter().cycle().zip(0..9) {
        let (sin, cos) = (turn as f32 * TAU / 9.0).sin_cos();
        let camera = Camera::new(Transform::at(0.0, 3.0, 0.0).facing(vec3(sin, -0.1, cos)), Projection::degrees(60.0));
        gpu.check(&format!("{size:?}, turn {turn}"), &stage, &mut View::new(size, camera))?.assert_shadowed(1500);
    }
    Ok(())
}

#[test]
fn each_sun_has_its_own_shadows_or_none() -> Outcome {
    let mut gpu = Gpu::new()?;
    for casting in [&[true, false][..], &[false, true], &[true; 5]] {
        let (mut stage, _) = yard()?;
        for (&cast_shadows, i) in casting.iter().zip(0..) {
            let (sin, cos) = (i as f32 * 1.3).sin_cos();
            let color = Vec3::AXES[i % 3] * 0.8 + 0.05;
            let sun = Light { cast_shadows, ..Light::directional(color, 1.0) };
            stage.lamp(sun, Transform::IDENTITY.facing(vec3(cos, -1.5, sin)))?;
        }
        gpu.check(&format!("{casting:?}"), &stage, &mut overview(LARGE))?.assert_shadowed(500);
    }
    Ok(())
}

#[test]
fn a_bare_plane_has_no_acne_and_no_line_at_a_grazing_sun() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(800.0)?);
    let sun = stage.add_node(None, Transform::IDENTITY)?;
    for (elevation, azimuth) in [(1.0_f32, 0.3_f32), (3.0, 1.6), (10.0, 4.0), (45.0, 2.3)] {
        let rise = elevation.to_radians().tan();
        stage.set_transform(sun, Transform::IDENTITY.facing(vec3(azimuth.cos(), -rise, azimuth.sin())))?;
        stage.set_light(sun, Light::directional(Vec3::ONE, 1.0 / rise))?;
        gpu.check(&format!("{elevation}°"), &stage, &mut look(LARGE, DVec3::Y * 1.7, DVec3::NEG_Z * 6.0))?;
    }
    Ok(())
}

#[test]
fn a_long_shadow_crosses_every_split_without_a_line() -> Outcome {
    let mut stage = floor(800.0)?;
    stage.put(cuboid(vec3(0.3, 6.0, 790.0)), matte(GRAY), Transform::at(-3.0, 3.0, 0.0))?;
    stage.sun(vec3(0.6, -1.0, 0.2))?;
    let mut view = look([256, 144], DVec3::Y * 1.7, DVec3::NEG_Z * 6.0);
    Gpu::new()?.check("along a wall", &stage, &mut view)?.assert_shadowed(5000);
    Ok(())
}

#[test]
fn shadows_touch_their_casters_at_every_distance() -> Outcome {
    // Four copies of a block on a wall, each in its quarter of the picture and as large on screen as the others.
    let mut stage = Stage::default();
    let block = placed(cuboid(vec3(0.16, 0.1, 0.04)), Transform::at(0.0, 0.0, 0.02));
    let model = stage.model(joined([quad(0.3, 0.5), block]), matte(GRAY))?;
    for (distance, across) in [(1.5, -0.6), (9.0, -0.2), (50.0, 0.2), (300.0, 0.6)] {
        let place = Transform::at(across * distance, 0.0, -distance).scaled(Vec3::splat(distance as f32));
        stage.add_object(None, place, model.clone())?;
    }
    stage.sun(vec3(0.0, -1.0, -0.45))?;
    let agreement = Gpu::new()?.check("blocks", &stage, &mut look([256, 144], DVec3::ZERO, DVec3::NEG_Z))?;
    for quarter in 0..4 {
        assert!(agreement.shadowed_in(64 * quarter..64 * quarter + 64) > 120, "quarter {quarter}");
    }
    Ok(())
}

#[test]
fn any_count_and_splits_give_the_same_shadows() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    let sun = stage.sun(SLANT)?;
    for (count, splits) in [(1, &[][..]), (2, &[]), (8, &[]), (2, &[7.5]), (4, &[6.5, 7.5, 8.5])] {
        stage.set_shadow_settings(sun, cascades(count, splits, 1024))?;
        gpu.check(&format!("{count} cascades at {splits:?}"), &stage, &mut view)?.assert_shadowed(500);
    }
    Ok(())
}

#[test]
fn resolution_count_and_splits_set_how_soft_an_edge_is() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(400.0)?, plan(SMALL, 4.0));
    stage.put(ground(20.0, 40.0), matte(GRAY), Transform::at(10.0, 5.0, 0.0))?;
    let sun = stage.sun(Vec3::NEG_Y)?;
    let mut penumbra = |settings| -> Outcome<usize> {
        stage.set_shadow_settings(sun, ShadowSettings { far_distance: Some(40.0), ..settings })?;
        Ok(count(&gpu.radiance(&stage, &mut view)?, |pixel| (0.05..0.65).contains(&pixel.x)))
    };
    let coarse = penumbra(cascades(1, &[], 256))?;
    for finer in [cascades(1, &[], 1024), cascades(4, &[], 256), cascades(2, &[8.0], 256)] {
        let width = penumbra(finer.clone())?;
        assert!(2 * width < coarse, "{width} soft pixels against {coarse} with {finer:?}");
    }
    assert!(penumbra(cascades(2, &[30.0], 256))? > 2 * penumbra(cascades(2, &[8.0], 256))?);
    Ok(())
}
