//! Cookies and profiles, in pictures and in probes.

use lucerna::query::{Probe, SceneIndex};

use crate::integrals::{Panorama, gradient};
use crate::prelude::*;

const SIDE: u32 = 24;
const WIDTH: f64 = 8.0;

/// Smooth, and the same at opposite edges.
fn slide(uv: DVec2) -> DVec3 {
    0.5 + 0.45 * dvec3((TAU * uv.x).sin(), (TAU * uv.y).sin(), (TAU * (uv.x + uv.y)).cos())
}

pub fn cookie([width, height]: [u32; 2]) -> Outcome<Cookie> {
    let size = dvec2(width.into(), height.into());
    let texel =
        |pixel| slide(pixel / size).map(encode_srgb).extend(1.0).to_array().map(|it| (255.0 * it).round() as u8);
    Ok(Cookie::new([width, height], image_of([width, height], texel).pixels.into_flattened())?)
}

/// Linear between its angles, which are uneven. It has no symmetry, and ends at 60°.
fn beam(vertical: f64, horizontal: f64) -> f64 {
    let down = if vertical < 12.5 { 0.5 + vertical / 25.0 } else { (60.0 - vertical).max(0.0) / 47.5 };
    down * if horizontal < 90.0 { 0.2 + 0.8 * horizontal / 90.0 } else { 1.0 - 0.8 * (horizontal - 90.0) / 270.0 }
}

pub fn profile() -> Outcome<LightProfile> {
    let (vertical, horizontal) = ([0.0, 12.5, 60.0], [0.0, 90.0, 360.0]);
    let candela =
        horizontal.map(|around: f32| vertical.map(|down: f32| 700.0 * beam(down.into(), around.into()) as f32));
    Ok(LightProfile::new(&vertical, &horizontal, candela.as_flattened())?)
}

fn beam_toward(local: DVec3) -> DVec3 {
    DVec3::splat(beam(
        local.angle_between(DVec3::NEG_Z).to_degrees(),
        local.y.atan2(local.x).to_degrees().rem_euclid(360.0),
    ))
}

fn projected(local: DVec3) -> DVec3 {
    slide(0.5 + dvec2(local.x, -local.y) / (-2.0 * local.z * 50f64.to_radians().tan()))
}

fn wrapped(local: DVec3) -> DVec3 {
    slide(dvec2(0.5 + local.x.atan2(-local.z) / TAU, local.angle_between(DVec3::Y) / PI))
}

/// The point of the wall that a pixel shows.
fn point_at(pixel: DVec2) -> DVec3 {
    ((pixel / f64::from(SIDE) - 0.5) * dvec2(WIDTH, -WIDTH)).extend(0.0)
}

fn wall(material: Material) -> Outcome<(Stage, View)> {
    let mut stage = Stage::default();
    stage.put(quad(20.0, 20.0), material, Transform::IDENTITY)?;
    Ok((stage, parallel_view(SIDE, Vec3::Z, WIDTH as f32)))
}

type Case = (&'static str, Light, LightPattern, fn(DVec3) -> DVec3);

fn cases() -> Outcome<Vec<Case>> {
    let (cookie, profile) = (LightPattern::cookie(cookie([96, 70])?), LightPattern::profile(profile()?));
    let both = LightPattern { profile: profile.profile.clone(), cookie_size: vec2(3.0, 5.0), ..cookie.clone() };
    let spot = |outer| Light::spot(Vec3::ONE, 30.0, 50.0, Spot { falloff: 2.0, ..Spot::degrees(80.0, outer) });
    let (point, rect) =
        (Light::point(vec3(1.0, 0.8, 0.6), 30.0, 50.0), Light::rect(Vec3::ONE, 90.0, 50.0, vec2(0.5, 0.7)));
    Ok(vec![
        ("slide", spot(100.0), cookie.clone(), projected),
        ("wide spot", spot(180.0), cookie.clone(), wrapped),
        ("point with a cookie", point, cookie, wrapped),
        ("point with a profile", point, profile.clone(), beam_toward),
        ("rect with a profile", Light { specular: Vec3::ZERO, ..rect }, profile.clone(), beam_toward),
        ("shadowed spot with both", Light { cast_shadows: true, ..spot(100.0) }, both.clone(), |it| {
            projected(it) * beam_toward(it)
        }),
        ("sun", Light::directional(Vec3::ONE, 3.0), both.clone(), |it| slide(0.5 + dvec2(it.x / 3.0, -it.y / 5.0))),
        ("sun with a profile", Light::directional(Vec3::ONE, 3.0), profile, |_| DVec3::ONE),
        ("ambient", Light::ambient(Vec3::ONE, 0.5), both, |_| DVec3::ONE),
    ])
}

#[test]
fn pictures_and_probes_are_the_plain_light_times_the_pattern() -> Outcome {
    let (mut gpu, (mut stage, mut view)) = (Gpu::new()?, wall(Material::physical(Vec3::splat(0.8), 0.3, 0.5))?);
    let node = stage.add_node(None, Transform::IDENTITY)?;
    let aslant = Transform::at(0.4, -0.3, 3.0).rotated(Quat::from_rotation_x(0.3) * Quat::from_rotation_z(0.7));
    let probe = Probe { sun: true, ambient: true, ..Probe::default() };
    for (case, light, pattern, factor) in cases()? {
        stage.set_light(node, light)?;
        stage.set_light_pattern(node, pattern)?;
        // The second only turns the light, and mirrors it.
        for place in [aslant, aslant.rotated(Quat::from_rotation_z(2.0)).scaled(vec3(-1.0, 1.0, 1.0))] {
            stage.set_transform(node, place)?;
            let factor = |point: DVec3| factor(place.linear.as_dmat3().transpose() * (point - place.translation));
            let reference = Reference::new(&stage, &view);
            let expected =
                image_of(view.size, |pixel| (reference.radiance(pixel)[0] * factor(point_at(pixel))).as_vec3());
            assert_close(case, &gpu.radiance(&stage, &mut view)?, &expected, 0.012, 0);

            let mut index = SceneIndex::new();
            let queries = index.update(&stage);
            for point in [dvec3(0.0, 0.0, 0.1), dvec3(1.0, 1.5, 0.5), dvec3(-1.0, 0.4, 0.1), dvec3(9.0, 0.0, 2.0)] {
                let tinted = Light { diffuse: light.diffuse * factor(point).as_vec3(), ..light };
                let (actual, expected) =
                    (queries.probe(point, &probe)?.total, tinted.illuminance(&stage.placement(node)?, point));
                assert_within(case, Vec3::splat(actual as f32), DVec3::splat(expected), 0.02);
                assert_eq!(queries.is_lit_by(point, node, &probe)?, expected != 0.0, "{case}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_suns_cookie_holds_still_far_from_its_node_and_is_baked() -> Outcome {
    let (mut gpu, (mut stage, mut view)) = (Gpu::new()?, wall(matte(Vec3::ONE))?);
    let sun = stage.lamp(Light::directional(Vec3::ONE, 1.0), Transform::at(-1_600_000.0, 0.0, 0.0))?;
    stage.set_light_pattern(
        sun,
        LightPattern { cookie_size: vec2(2.0, 4.0), ..LightPattern::cookie(cookie([64; 2])?) },
    )?;
    let expected = image_of(view.size, |pixel| slide(0.5 + point_at(pixel).truncate() / dvec2(2.0, -4.0)).as_vec3());
    for bake in [None, Some(lucerna::Bake::Lightmap(sun))] {
        view.bake = bake;
        assert_close("far cookie", &gpu.radiance(&stage, &mut view)?, &expected, 0.01, 0);
    }
    Ok(())
}

#[test]
fn lights_share_a_pattern_and_edits_upload_it_once() -> Outcome {
    let (mut gpu, (mut stage, mut view)) = (Gpu::new()?, wall(matte(Vec3::ONE))?);
    let (light, place) = (Light::point(Vec3::ONE, 0.1, 20.0), Transform::at(0.0, 0.0, 3.0));
    let lamps = (0..300).map(|_| stage.lamp(light, place)).collect::<Result<Vec<_>, _>>()?;
    let plain = gpu.radiance(&stage, &mut view)?;
    let times = |factor: &dyn Fn(DVec3) -> DVec3| {
        let pixel = |at: DVec2| plain.pixels[at.y as usize * SIDE as usize + at.x as usize];
        image_of(plain.size, |at| pixel(at) * factor(point_at(at) - place.translation).as_vec3())
    };
    let (pattern, bytes) = (LightPattern::cookie(cookie([256; 2])?), 4 * 256 * 256);
    lamps.iter().try_for_each(|&lamp| stage.set_light_pattern(lamp, pattern.clone()))?;
    assert_close("shared", &gpu.radiance(&stage, &mut view)?, &times(&wrapped), 0.01, 0);
    assert!((bytes..2 * bytes).contains(&gpu.renderer().report().bytes_uploaded));

    for visible in [false, true] {
        lamps.iter().try_for_each(|&lamp| stage.set_visible(lamp, visible))?;
        gpu.radiance(&stage, &mut view)?;
        assert!(gpu.renderer().report().bytes_uploaded < bytes / 2);
    }
    lamps[100..]
        .iter()
        .try_for_each(|&lamp| -> Outcome { Ok(stage.set_light_pattern(lamp, LightPattern::profile(profile()?))?) })?;
    gpu.abandon(&stage, &mut view)?;
    let mixed = times(&|local| (wrapped(local) + 2.0 * beam_toward(local)) / 3.0);
    assert_close("mixed", &gpu.radiance(&stage, &mut view)?, &mixed, 0.01, 0);

    for &lamp in &lamps {
        stage.remove_light(lamp)?;
        stage.set_light(lamp, light)?;
    }
    assert_same("taken away", &gpu.radiance(&stage, &mut view)?, &plain);
    assert_eq!(Arc::strong_count(pattern.cookie.as_ref().unwrap()), 1);
    Ok(())
}

#[test]
fn bad_values_are_refused() -> Outcome {
    assert!(Cookie::new([2, 2], vec![0; 15]).is_err() && Cookie::new([4097, 1], vec![0; 4 * 4097]).is_err());
    let mut stage = Stage::default();
    let (empty, sun) = (stage.add_node(None, Transform::IDENTITY)?, stage.sun(Vec3::NEG_Y)?);
    let pattern = LightPattern::cookie(cookie([2; 2])?);
    assert_eq!(stage.set_light_pattern(empty, pattern.clone()), Err(SceneError::NoLight(empty)));
    for side in [0.0, -1.0, f32::NAN] {
        assert!(
            stage.set_light_pattern(sun, LightPattern { cookie_size: vec2(1.0, side), ..pattern.clone() }).is_err()
        );
    }
    assert!(stage.light_pattern(sun).is_none());
    Ok(())
}

#[test]
fn blended_surfaces_take_patterns_and_the_environment_as_opaque_ones_do() -> Outcome {
    let (mut gpu, opaque) = (Gpu::new()?, Material::physical(Vec3::splat(0.8), 0.5, 0.4));
    let environment = Environment { sky: false, ..Panorama::new([32, 16], gradient).environment()? };
    let pattern = LightPattern { profile: Some(profile()?.into()), ..LightPattern::cookie(cookie([16; 2])?) };
    let half = Material { alpha_mode: AlphaMode::Blend, base_color: opaque.base_color.with_w(0.5), ..opaque.clone() };
    let [opaque, half] = [opaque, half].map(|material| -> Outcome<Picture> {
        let (mut stage, mut view) = wall(material)?;
        stage.set_environment(Some(environment.clone()))?;
        let lamp = stage.lamp(Light::point(Vec3::ONE, 90.0, 20.0), Transform::at(0.0, 0.0, 3.0))?;
        stage.set_light_pattern(lamp, pattern.clone())?;
        Ok(gpu.radiance(&stage, &mut view)?)
    });
    let mut expected = opaque?;
    expected.pixels.iter_mut().for_each(|pixel| *pixel *= 0.5);
    assert_close("blended", &half?, &expected, 0.005, 0);
    Ok(())
}
