//! What an upscaler needs beside motion: jitter, a mip bias, and a size that changes.

use lucerna::jitter_sequence;

use crate::prelude::*;

#[test]
fn jitter_is_haltons_sequence_about_the_centre() {
    let halton = [[1. / 2., 1. / 3.], [1. / 4., 2. / 3.], [3. / 4., 1. / 9.], [1. / 8., 4. / 9.], [5. / 8., 7. / 9.]];
    for frame in 0..12 {
        assert!(jitter_sequence(frame, 5).abs_diff_eq(Vec2::from(halton[frame as usize % 5]) - 0.5, 1e-6));
    }
    assert!(jitter_sequence(u64::MAX, u32::MAX).abs().max_element() <= 0.5);
    assert_eq!(jitter_sequence(7, 0), jitter_sequence(0, 1));
}

#[test]
fn a_size_up_to_the_largest_allocates_nothing_and_draws_the_same() -> Outcome {
    let (mut gpu, mut fresh, (mut stage, _), mut random) = (Gpu::new()?, Gpu::new()?, yard()?, Rng::with_seed(3));
    stage.lamp(Light { cast_shadows: false, ..Light::directional(Vec3::ONE, 0.3) }, key_light_place())?;
    for _ in 0..1100 {
        let place = Transform::from_translation(within(&mut random, dvec3(6.0, 0.5, 6.0)) + DVec3::Y * 0.6);
        stage.lamp(Light::point(any_color(&mut random), 0.05, 1.0), place)?;
    }
    let glow = stage.add_texture(patchwork(1, ColorSpace::Srgb, 0..=255)?);
    let glowing = Material { emissive: Vec3::ONE, emissive_texture: Some(crisp(glow)), ..matte(GRAY) };
    stage.put(ground(2.0, 2.0), glowing, Transform::at(2.0, 0.1, 2.5))?;
    let glass = Material { base_color: Vec4::splat(0.5), alpha_mode: AlphaMode::Blend, ..matte(GRAY) };
    stage.put(ground(3.0, 3.0), glass, Transform::at(-1.0, 0.3, 2.5))?;
    let mut view = overview(SMALL);
    (view.largest_size, view.motion_vectors) = (Some(SMALL), true);
    // Light lists grow to what the largest size asks for.
    (0..8).try_for_each(|_| gpu.radiance(&stage, &mut view).map(drop))?;
    let memory = gpu.renderer().memory_bytes();
    for size in [[40, 30], SMALL, [17, 15], [95, 61], [1, 1], [96, 3], [64, 64]] {
        view.size = size;
        let picture = gpu.radiance(&stage, &mut view)?;
        assert_close(&format!("{size:?}"), &picture, &fresh.radiance(&stage, &mut fresh_copy(&view))?, 1e-5, 0);
        assert_eq!(gpu.renderer().memory_bytes(), memory, "{size:?}");
    }

    let mirror = Object { secondary: SecondaryKind::Mirror.into(), ..stage.model(quad(6.0, 3.0), matte(GRAY))? };
    stage.add_object(None, Transform::at(0.0, 1.5, -2.0), mirror)?;
    for size in [SMALL, [50, 31], [130, 70]] {
        view.size = size;
        assert_same("a mirror", &gpu.radiance(&stage, &mut view)?, &fresh.radiance(&stage, &mut fresh_copy(&view))?);
    }
    Ok(())
}

#[test]
fn a_mip_bias_of_minus_one_shows_the_level_of_twice_the_size() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    // Stripes of two texels, which level 1 has and level 2 averages away.
    let stripes = texture([64; 2], ColorSpace::Linear, |x, _| [if x & 2 == 0 { 255 } else { 0 }; 4])?.with_mipmaps();
    let sampler = Sampler { minify: Filter::Nearest, ..Sampler::default() };
    let stripes = TextureRef { sampler, ..stage.add_texture(stripes).into() };
    let material = Material { base_color_texture: Some(stripes), ..matte(Vec3::ONE) };
    stage.put(quad(2.0, 2.0), material, Transform::IDENTITY)?;
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    let mut view = front([16, 16], 1.0);
    view.camera.projection = Projection::Orthographic { height: 2.0, near: 0.0, far: 2.0 };
    // Every sample falls in a white stripe.
    view.jitter = vec2(-0.25, 0.0);
    for (bias, expected) in [(0.0, 0.5), (-1.0, 1.0), (-0.5, 0.75), (-100.0, 1.0), (0.0, 0.5)] {
        view.mip_bias = bias;
        let found = gpu.radiance(&stage, &mut view)?.pixels[8 * 16 + 8].x;
        assert!((found - expected).abs() < 0.06, "{found} at a bias of {bias}");
    }
    view.mip_bias = f32::NAN;
    assert!(gpu.render(&stage, &mut view).unwrap_err().to_string().contains("mip bias"));
    Ok(())
}
