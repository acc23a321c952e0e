//! Automatic exposure.

use lucerna::AutoExposure;

use crate::prelude::*;

/// A wall that fills the view, and the material whose emission is all its radiance.
fn wall(radiance: f32) -> Outcome<(Stage, MaterialId, View)> {
    let (mut stage, mut view) = (Stage::default(), front([32, 24], 1.0));
    let wall = stage.model(quad(9.0, 9.0), glowing(radiance))?;
    let material = wall.parts[0].material;
    stage.add_object(None, Transform::IDENTITY, wall)?;
    (view.auto_exposure, view.tone_map) = (Some(AutoExposure::default()), ToneMap::None);
    Ok((stage, material, view))
}

fn glowing(radiance: f32) -> Material {
    Material { emissive: Vec3::splat(radiance), ..matte(Vec3::ZERO) }
}

/// An even picture is its own median and highlight.
fn even() -> f32 {
    (0.18f32 * 0.9).sqrt()
}

#[track_caller]
fn assert_shows(gpu: &mut Gpu, stage: &Stage, view: &mut View, expected: f32) {
    let shown = gpu.colors(stage, view).unwrap().pixels[0].x;
    assert!((shown / expected - 1.0).abs() < 0.025, "{shown}, not {expected}");
}

#[test]
fn the_first_frame_of_a_candle_or_a_day_is_well_exposed_and_so_is_the_first_after_a_cut() -> Outcome {
    let (mut gpu, (mut stage, material, mut view)) = (Gpu::new()?, wall(1.0)?);
    for radiance in [0.02, 25_000.0, 0.0002, 3000.0] {
        stage.replace_material(material, glowing(radiance))?;
        view.reset_history();
        for _ in 0..2 {
            assert_shows(&mut gpu, &stage, &mut view, even());
        }
        assert!((view.exposure * radiance / even() - 1.0).abs() < 0.025);
        assert!((gpu.renderer().metered_exposure(&view).unwrap() / view.exposure - 1.0).abs() < 1e-4);
    }
    // This is past what half floats hold, so it takes a frame to bring in range.
    stage.replace_material(material, glowing(1e9))?;
    view.reset_history();
    gpu.render(&stage, &mut view)?;
    assert_shows(&mut gpu, &stage, &mut view, even());
    Ok(())
}

#[test]
fn it_adapts_by_time_with_frames_in_flight_and_abandoned() -> Outcome {
    let (mut gpu, (mut stage, material, mut view)) = (Gpu::new()?, wall(1.0)?);
    view.auto_exposure = Some(AutoExposure { adaptation: 0.5, elapsed: 0.1, ..Default::default() });
    gpu.render(&stage, &mut view)?;
    stage.replace_material(material, glowing(64.0))?;
    for _ in 0..4 {
        gpu.abandon(&stage, &mut view)?;
        gpu.submit(&stage, &mut view)?;
    }
    assert_shows(&mut gpu, &stage, &mut view, even() * 64f32.powf((-1f32).exp()));
    Ok(())
}

#[test]
fn it_meters_percentiles_of_what_is_not_black() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), front([400, 100], 1.0));
    view.camera.projection = Projection::Orthographic { height: 1.0, near: 0.0, far: 2.0 };
    view.auto_exposure = Some(AutoExposure { adaptation: 0.0, ..Default::default() });
    // Half is empty. The rest is dim but for a bright tenth, and a lamp of under a fiftieth.
    stage.put(quad(2.0, 1.0), glowing(2.0), Transform::at(1.0, 0.0, 0.0))?;
    let bright = stage.put(quad(0.2, 1.0), glowing(8.0), Transform::at(0.5, 0.0, 0.1))?;
    stage.put(quad(0.2, 0.15), glowing(5000.0), Transform::at(1.5, 0.0, 0.1))?;
    let mut check = |stage: &Stage, view: &mut View, expected: f32| {
        gpu.render(stage, view).unwrap();
        let found = gpu.renderer().metered_exposure(view).unwrap();
        assert!((found / expected - 1.0).abs() < 0.025, "{found}, not {expected}");
    };
    check(&stage, &mut view, (0.18 / 2.0 * 0.9 / 8.0f32).sqrt());
    let material = stage.object(bright).unwrap().parts[0].material;
    stage.replace_material(material, glowing(600.0))?;
    check(&stage, &mut view, 1.5 / 600.0);
    view.auto_exposure.as_mut().unwrap().compensation = 2.0;
    check(&stage, &mut view, 0.01);
    // With nothing in view, it holds.
    view.visibility_mask = 0;
    check(&stage, &mut view, 0.01);
    view.auto_exposure.as_mut().unwrap().range = [0.5, 2.0];
    check(&stage, &mut view, 0.5);
    Ok(())
}

#[test]
fn it_finds_a_dark_that_the_days_exposure_cannot_hold() -> Outcome {
    let (mut gpu, (mut stage, material, mut view)) = (Gpu::new()?, wall(30_000.0)?);
    view.auto_exposure.as_mut().unwrap().elapsed = 1.0;
    gpu.render(&stage, &mut view)?;
    stage.replace_material(material, glowing(1e-4))?;
    (0..4).try_for_each(|_| gpu.render(&stage, &mut view))?;
    assert_shows(&mut gpu, &stage, &mut view, even());
    Ok(())
}

#[test]
fn bad_options_are_refused_and_radiance_stays_plain() -> Outcome {
    let (mut gpu, (stage, _, mut view), good) = (Gpu::new()?, wall(7.0)?, AutoExposure::default());
    for bad in [
        AutoExposure { compensation: f32::NAN, ..good },
        AutoExposure { range: [2.0, 1.0], ..good },
        AutoExposure { range: [0.0, f32::NAN], ..good },
        AutoExposure { adaptation: -1.0, ..good },
        AutoExposure { elapsed: f32::INFINITY, ..good },
    ] {
        view.auto_exposure = Some(bad);
        assert!(gpu.render(&stage, &mut view).unwrap_err().to_string().contains("an exposure's"), "{bad:?}");
    }
    (view.auto_exposure, view.anti_aliasing) = (Some(good), true);
    assert_shows(&mut gpu, &stage, &mut view, even());
    assert_eq!(gpu.radiance(&stage, &mut view)?.pixels[0], Vec3::splat(7.0));
    assert_shows(&mut gpu, &stage, &mut view, even());
    Ok(())
}
