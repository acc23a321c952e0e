//! From radiance to the host's image: exposure, tone mapping, debug lines, and repeatability.

use lucerna::ToneMap;

use crate::prelude::*;

/// Khronos PBR Neutral, from its specification: Fresnel reflection at normal incidence is taken off, and the
/// brightest channel is compressed from 0.76 on.
fn pbr_neutral(color: DVec3) -> DVec3 {
    let (f90, start, desaturation) = (0.04, 0.76, 0.15);
    let least = color.min_element();
    let color = color - if least <= 2.0 * f90 { least - least * least / (4.0 * f90) } else { f90 };
    let peak = color.max_element();
    if peak <= start {
        return color;
    }
    let new_peak = 1.0 - (1.0 - start) * (1.0 - start) / (peak + 1.0 - 2.0 * start);
    DVec3::splat(new_peak).lerp(color * new_peak / peak, 1.0 / (desaturation * (peak - new_peak) + 1.0))
}

#[test]
fn pixels_are_exposed_tone_mapped_and_encoded() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::new()?, Stage::default(), Rng::with_seed(1));
    // One emissive square for each pixel, over twenty stops.
    let colors = image_of([16, 8], |at| any_color(&mut random).powf(3.0) * (at.x as f32 * 1.3 - 10.0).exp2());
    for (&emissive, i) in colors.pixels.iter().zip(0..) {
        let place = Transform::at(f64::from(i % 16) - 7.5, 3.5 - f64::from(i / 16), 0.0);
        stage.put(quad(1.0, 1.0), Material { emissive, ..Material::default() }, place)?;
    }
    let mut view = front(colors.size, 1.0);
    view.camera.projection = Projection::Orthographic { height: 8.0, near: 0.0, far: 2.0 };
    for (exposure, tone_map) in
        [1.0, 0.004, 30.0].into_iter().flat_map(|e| [(e, ToneMap::PbrNeutral), (e, ToneMap::None)])
    {
        (view.exposure, view.tone_map) = (exposure, tone_map);
        for (bytes, color) in gpu.pixels(&stage, &mut view)?.pixels.iter().zip(&colors.pixels) {
            let exposed = (color * exposure).as_dvec3();
            let mapped = if tone_map == ToneMap::None { exposed.min(DVec3::ONE) } else { pbr_neutral(exposed) };
            let expected = mapped.map(encode_srgb).extend(1.0) * 255.0;
            let is_close = expected.abs_diff_eq(bytes.map(f64::from).into(), 1.5);
            assert!(is_close, "{color} at exposure {exposure}, {tone_map:?}: {bytes:?}, not {expected:.1}");
        }
    }
    Ok(())
}

#[test]
fn half_precision_shows_what_full_precision_computes() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(SMALL));
    stage.lamp(Light::directional(vec3(1.0, 0.9, 0.8), 100_000.0), key_light_place())?;
    stage.put(
        sphere(0.5, 16),
        Material { emissive: Vec3::splat(70_000.0), ..matte(GRAY) },
        Transform::at(0.0, 0.5, 2.0),
    )?;
    let radiance = gpu.radiance(&stage, &mut view)?;
    let mut view = overview(SMALL);
    (view.exposure, view.tone_map) = (5e-6, ToneMap::None);
    let shown = gpu.pixels(&stage, &mut view)?;
    let mut bytes = shown.pixels.iter().map(|bytes| dvec3(bytes[0].into(), bytes[1].into(), bytes[2].into()) / 255.0);
    let decoded = image_of(SMALL, |_| bytes.next().unwrap().map(decode_srgb).as_vec3());
    let mut exposed = radiance.pixels.iter().map(|pixel| pixel * 5e-6);
    assert_close("100,000 lux", &decoded, &image_of(SMALL, |_| exposed.next().unwrap()), 0.008, 0);
    Ok(())
}

#[test]
fn frames_repeat_bit_for_bit() -> Outcome {
    let ((mut stage, _), mut random) = (yard()?, Rng::with_seed(2));
    stage.sun(SLANT)?;
    for (i, (_, light)) in each_kind()[1..4].iter().cycle().take(900).enumerate() {
        let place = Transform::from_translation(within(&mut random, dvec3(5.0, 1.0, 5.0)) + DVec3::Y * 1.2);
        let (color, attenuation) = (any_color(&mut random) / 20.0, Attenuation::inverse_square(2.0));
        let light = Light { diffuse: color, specular: color, attenuation, cast_shadows: i < 6, ..*light };
        stage.lamp(light, place.facing(any_direction(&mut random)))?;
    }
    let mut frames = Vec::new();
    for mut gpu in [Gpu::new()?, Gpu::new()?] {
        let mut view = overview(SMALL);
        for _ in 0..3 {
            frames.push(gpu.radiance(&stage, &mut view)?);
        }
    }
    for (i, frame) in frames.iter().enumerate() {
        assert_close(&format!("frame {i}"), frame, &frames[0], 0.0, 0);
    }
    Ok(())
}

#[test]
fn debug_lines_follow_light_shapes_and_bounds() -> Outcome {
    let mut gpu = Gpu::new()?;
    // Ten pixels to a unit. Returns the box around all that the lines changed, in units from the middle.
    let mut outline = |stage: &Stage, lights, bounds| -> Outcome<Aabb> {
        let mut view = front([120, 120], 10.0);
        view.camera.projection = Projection::Orthographic { height: 12.0, near: 0.0, far: 20.0 };
        let plain = gpu.pixels(stage, &mut view)?;
        (view.debug.lights, view.debug.bounds) = (lights, bounds);
        let lined = gpu.pixels(stage, &mut view)?;
        let places = image_of(view.size, |at| dvec3(at.x - 60.0, 60.0 - at.y, 0.0) / 10.0).pixels;
        let changed: Vec<DVec3> =
            (0..places.len()).filter(|&i| plain.pixels[i] != lined.pixels[i]).map(|i| places[i]).collect();
        assert!(changed.len() < 1500, "{} pixels are not lines", changed.len());
        Ok(Aabb::of_points(changed))
    };
    let assert_near = |case: &str, found: Aabb, min: DVec3, max: DVec3| {
        assert!(found.min.abs_diff_eq(min, 0.2) && found.max.abs_diff_eq(max, 0.2), "{case}: {found:?}");
    };

    let mut stage = Stage::default();
    stage.put(sphere(1.0, 16), matte(GRAY), Transform::at(-3.0, -3.0, 0.0).scaled(vec3(2.0, 1.0, 1.0)))?;
    let lamp = stage.lamp(flat(LightKind::Point, 2.0), Transform::at(1.0, 2.0, 0.0))?;
    assert_near("bounds", outline(&stage, false, true)?, dvec3(-5.0, -4.0, 0.0), dvec3(-1.0, -2.0, 0.0));
    assert_near("sphere", outline(&stage, true, false)?, dvec3(-1.0, 0.0, 0.0), dvec3(3.0, 4.0, 0.0));
    stage.set_light(lamp, flat(LightKind::Spot(Spot::degrees(40.0, 60.0)), 4.0))?;
    assert_near("cone", outline(&stage, true, false)?, dvec3(-1.0, 0.0, 0.0), dvec3(3.0, 4.0, 0.0));
    stage.set_light(lamp, flat(LightKind::Rect { size: vec2(3.0, 1.0) }, 0.01))?;
    assert_near("rectangle", outline(&stage, true, false)?, dvec3(-0.5, 1.5, 0.0), dvec3(2.5, 2.5, 0.0));
    Ok(())
}
