//! Temporal anti-aliasing, against the mean of a picture with 36 samples in each pixel.

use crate::prelude::*;

const SIZE: [u32; 2] = [96, 64];
/// Units in a pixel.
const PIXEL: f64 = 0.1;
const SAMPLES: u32 = 6;

fn flat_view() -> View {
    let mut view = front(SIZE, 5.0);
    view.camera.projection = Projection::Orthographic { height: 6.4, near: 0.0, far: 20.0 };
    view.anti_aliasing = true;
    view
}

/// A wall of random texels, two pixels each. Neighbouring colours hide any ghost from a test of colours alone.
fn noisy_wall(ambient: f32) -> Outcome<Stage> {
    let (mut stage, mut random) = (Stage::default(), Rng::with_seed(1));
    let noise = texture([64; 2], ColorSpace::Linear, |_, _| [0; 4].map(|_| random.u8(30..)))?;
    let noise = Some(crisp(stage.add_texture(noise)));
    stage.put(quad(12.8, 12.8), Material { base_color_texture: noise, ..matte(Vec3::ONE) }, Transform::IDENTITY)?;
    stage.lamp(Light::ambient(Vec3::ONE, ambient), Transform::IDENTITY)?;
    Ok(stage)
}

/// The last of some frames, and what it is judged by.
struct Trial {
    blended: Picture,
    /// With one sample at each pixel's centre.
    plain: Picture,
    truth: Picture,
}

impl Trial {
    fn after(
        frames: u32,
        (mut stage, mut view): (Stage, View),
        mut change: impl FnMut(&mut Stage, &mut View, f64) -> Outcome,
    ) -> Outcome<Self> {
        let mut gpu = Gpu::new()?;
        for frame in 0..frames {
            change(&mut stage, &mut view, f64::from(frame) - f64::from(frames))?;
            gpu.submit(&stage, &mut view)?;
        }
        change(&mut stage, &mut view, 0.0)?;
        let (blended, mut single) = (gpu.colors(&stage, &mut view)?, fresh_copy(&view));
        single.jitter = Vec2::ZERO;
        let plain = gpu.colors(&stage, &mut single)?;
        single.size = view.size.map(|side| side * SAMPLES);
        let fine = gpu.colors(&stage, &mut single)?;
        let truth = image_of(view.size, |at| {
            let sample = |i| (at.y as u32 * SAMPLES + i / SAMPLES) * fine.size[0] + at.x as u32 * SAMPLES + i % SAMPLES;
            (0..SAMPLES * SAMPLES).map(|i| fine.pixels[sample(i) as usize]).sum::<Vec3>() / (SAMPLES * SAMPLES) as f32
        });
        Ok(Self { blended, plain, truth })
    }

    /// The root mean square errors of the blended and the plain picture, over the pixels that `counts` picks by their
    /// place from the middle.
    fn errors(&self, case: &str, counts: impl Fn(Vec2) -> bool) -> [f32; 2] {
        let middle = Vec2::from(self.truth.size.map(|side| side as f32 / 2.0));
        let counted = image_of(self.truth.size, |at| counts(at.as_vec2() - middle)).pixels;
        let errors = [&self.blended, &self.plain].map(|picture| {
            let pairs = picture.pixels.iter().zip(&self.truth.pixels).zip(&counted).filter(|(_, counted)| **counted);
            let squares: Vec<f32> = pairs.map(|((found, truth), _)| found.distance_squared(*truth) / 3.0).collect();
            (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
        });
        println!("{case}: {errors:.4?}");
        errors
    }
}

/// Tilted cards on black, of which one is far brighter than white.
fn cards() -> Outcome<Stage> {
    let mut stage = Stage::default();
    for (x, radiance, angle) in [(-2.8, 0.7, 0.1), (0.0, 0.2, 0.7), (2.8, 500.0, -0.3)] {
        let material = Material { emissive: Vec3::splat(radiance), ..matte(Vec3::ZERO) };
        stage.put(quad(1.8, 3.0), material, Transform::at(x, 0.0, 0.0).rotated(Quat::from_rotation_z(angle)))?;
    }
    Ok(stage)
}

#[test]
fn edges_converge_whether_the_camera_is_still_or_moving() -> Outcome {
    for (speed, share) in [(0.0, 0.3), (0.37, 0.6), (2.6, 0.6)] {
        let trial = Trial::after(32, (cards()?, front(SIZE, 7.0)), |_, view, frame| {
            view.anti_aliasing = true;
            view.camera.world_from_view.translation = dvec3((frame * 0.1).sin() * speed, frame * 0.013 * speed, 7.0);
            Ok(())
        })?;
        let [blended, plain] = trial.errors(&format!("edges at {speed}"), |_| true);
        assert!(blended < share * plain, "{blended} against {plain} at a speed of {speed}");
    }
    Ok(())
}

#[test]
fn edges_stay_smooth_while_size_and_exposure_change_and_frames_are_abandoned() -> Outcome {
    let (mut gpu, stage, mut view) = (Gpu::new()?, cards()?, flat_view());
    let mut twin = flat_view();
    for _ in 0..5 {
        gpu.abandon(&stage, &mut view)?;
        assert!(gpu.colors(&stage, &mut view)? == gpu.colors(&stage, &mut twin)?);
    }
    let trial = Trial::after(32, (stage, view), |_, view, frame| {
        let side = 32 - (frame as i32).rem_euclid(5) as u32;
        (view.size, view.largest_size, view.exposure) = ([3 * side, 2 * side], Some(SIZE), (frame as f32 % 2.0).exp2());
        Ok(())
    })?;
    let [blended, plain] = trial.errors("changing", |_| true);
    assert!(blended < 0.75 * plain, "{blended} against {plain}");
    Ok(())
}

#[test]
fn a_moving_object_leaves_no_ghost() -> Outcome {
    let opaque = matte(vec3(0.6, 0.5, 0.4));
    let blended =
        Material { base_color: Vec4::new(0.6, 0.5, 0.4, 0.6), alpha_mode: AlphaMode::Blend, ..opaque.clone() };
    for (case, material, height) in
        [("in front", opaque.clone(), 2.0), ("lying on it", opaque, 0.01), ("blended", blended, 2.0)]
    {
        let mut stage = noisy_wall(0.7)?;
        let spots = stage.add_texture(patchwork(2, ColorSpace::Linear, 60..=255)?);
        let material = Material { base_color_texture: Some(crisp(spots)), ..material };
        let card = stage.put(quad(2.0, 3.0), material, Transform::IDENTITY)?;
        let trial = Trial::after(20, (stage, flat_view()), |stage, _, frame| {
            Ok(stage.set_translation(card, dvec3(frame * 3.0 * PIXEL, 0.0, height))?)
        })?;
        let [trail, _] = trial.errors(case, |at| (-25.0..-11.0).contains(&at.x) && at.y.abs() < 15.0);
        let [inside, _] = trial.errors(&format!("on {case}"), |at| at.x.abs() < 9.0 && at.y.abs() < 14.0);
        assert!(trail < 0.012 && inside < 0.012, "{case}: {trail} behind it, and {inside} on it");
    }
    Ok(())
}

#[test]
fn a_moving_or_switched_light_does_not_smear() -> Outcome {
    for (case, speed, is_switched) in [("slow light", 0.5, false), ("fast light", 5.0, false), ("switched", 0.0, true)]
    {
        let mut stage = noisy_wall(0.02)?;
        let lamp = stage.lamp(Light::point(vec3(1.0, 0.6, 0.3), 0.7, 3.0), Transform::IDENTITY)?;
        let trial = Trial::after(20, (stage, flat_view()), |stage, _, frame| {
            stage.edit_light(lamp, |light| light.power = if is_switched && frame < 0.0 { 0.3 } else { 0.7 })?;
            Ok(stage.set_translation(lamp, dvec3(frame * speed * PIXEL, 0.0, 1.0))?)
        })?;
        let [error, _] = trial.errors(case, |at| at.length() < 25.0);
        let center = |picture: &Picture| {
            let columns = image_of(SIZE, |at| at.x as f32).pixels;
            picture.pixels.iter().zip(columns).map(|(pixel, x)| pixel.x * x).sum::<f32>() / energy(picture).x as f32
        };
        let (lag, gain) =
            (center(&trial.truth) - center(&trial.blended), energy(&trial.blended).x / energy(&trial.truth).x);
        println!("{case}: lag {lag}, gain {gain}");
        assert!(error < 0.01 && lag.abs() < 1.0 && (gain - 1.0).abs() < 0.1, "{case}: {error}, {lag} pixels, {gain}");
    }
    Ok(())
}

#[test]
fn a_lit_scene_with_bumps_and_shadows_converges_too() -> Outcome {
    for (speed, share) in [(0.0, 0.4), (0.05, 0.7)] {
        let (mut stage, [.., ball]) = yard()?;
        stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
        stage.sun(SLANT)?;
        // A shadow has no motion vectors, so the edge of a moving one is a pixel wider than it should be.
        stage.edit_object(ball, |ball| ball.cast_shadows = false)?;
        let bumpy = Material { normal_texture: bumps(&mut stage)?, ..Material::physical(GRAY, 0.0, 0.4) };
        stage.put(tiled(ground(4.0, 2.0), vec2(2.0, 1.0)), bumpy, Transform::at(0.0, 0.01, 2.0))?;
        let trial = Trial::after(24, (stage, overview(SIZE)), |stage, view, frame| {
            (view.anti_aliasing, view.camera.world_from_view.translation.x) = (true, frame * speed);
            Ok(stage.set_translation(ball, dvec3(2.3, 1.0, 0.6 + 2.0 * frame * speed))?)
        })?;
        let [blended, plain] = trial.errors(&format!("yard at {speed}"), |_| true);
        assert!(blended < share * plain, "{blended} against {plain} at a speed of {speed}");
    }
    Ok(())
}

#[test]
fn a_cut_starts_over_and_jitter_redraws_no_shadow() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(SIZE));
    stage.sun(SLANT)?;
    stage.lamp(shadowed(Light::point(Vec3::ONE, 8.0, 20.0)), key_light_place())?;
    view.anti_aliasing = true;
    let mut redrawn = 0;
    for frame in 0..36 {
        gpu.render(&stage, &mut view)?;
        redrawn += if frame < 18 { 0 } else { gpu.counters().shadow_texels_redrawn };
    }
    assert_eq!(redrawn, 0);
    let blended = gpu.colors(&stage, &mut view)?;
    assert!(differing(&blended, &gpu.colors(&stage, &mut fresh_copy(&view))?) > 100);
    view.reset_history();
    let first = gpu.colors(&stage, &mut view)?;
    assert_close("after a cut", &first, &gpu.colors(&stage, &mut fresh_copy(&view))?, 0.002, 0);
    Ok(())
}
