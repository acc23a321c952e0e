//! Rect lights against numerical integration.

use crate::prelude::*;

fn panel(width: f32, height: f32) -> Light {
    Light { power: 3.0, ..flat(LightKind::Rect { size: vec2(width, height) }, 30.0) }
}

/// Places of a panel two units high where its integral is singular or cut short by the floor.
fn awkward_places() -> [(&'static str, Transform); 7] {
    let upright = |y| Transform::at(0.0, y, -1.0).facing(Vec3::Z);
    [
        ("cuts the floor", upright(0.3)),
        ("touches the floor", upright(1.0)),
        ("cuts the floor at a slant", Transform::at(0.0, 0.2, 0.0).facing(vec3(0.6, -0.7, 0.4))),
        ("hovers just above the floor", overhead(0.0, 0.02, 0.0)),
        ("is below the horizon", upright(-1.2)),
        ("faces away", Transform::at(0.0, 1.0, 0.0).facing(Vec3::Y)),
        ("holds the eye in its plane", Transform::at(0.3, 1.0, 0.0).facing(Vec3::X)),
    ]
}

#[test]
fn diffuse_light_is_the_form_factor_above_the_horizon() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(14.0)?, overview([60, 40]));
    stage.put(sphere(0.9, 24), Material::physical(vec3(0.9, 0.6, 0.3), 0.4, 0.5), Transform::at(2.6, 0.9, 1.0))?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.04), Transform::IDENTITY)?;
    let node = stage.lamp(panel(3.0, 2.0), Transform::IDENTITY)?;
    for (case, place) in awkward_places() {
        stage.set_transform(node, place)?;
        gpu.check(case, &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn a_panel_that_fills_the_sky_gives_its_radiance() -> Outcome {
    let mut stage = floor(14.0)?;
    stage.lamp(panel(4000.0, 4000.0), overhead(0.0, 8.0, 0.0))?;
    let picture = Gpu::new()?.radiance(&stage, &mut plan(SMALL, 5.0))?;
    assert_close("whole hemisphere", &picture, &image_of(SMALL, |_| GRAY * 3.0), 0.02, 0);
    Ok(())
}

#[test]
fn range_and_attenuation_run_to_the_nearest_point() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(14.0)?, overview(SMALL));
    let node = stage.add_node(None, overhead(0.0, 1.0, 0.0).rotated(Quat::from_rotation_z(0.4)))?;
    for attenuation in [Attenuation::new(1.5, 1.0, 0.0, 0.0), Attenuation::inverse_square(2.5)] {
        stage.set_light(node, Light { attenuation, ..panel(6.0, 0.5) })?;
        gpu.check(&format!("{attenuation:?}"), &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn highlights_keep_their_energy() -> Outcome {
    let mut gpu = Gpu::new()?;
    let physical = [(1.0, 0.2), (1.0, 0.5), (1.0, 1.0), (0.0, 0.3), (0.0, 0.7)];
    let physical = physical.map(|(metallic, roughness)| Material::physical(vec3(0.9, 0.6, 0.3), metallic, roughness));
    let classic = [2.0, 16.0, 256.0].map(|shininess| Material::classic(GRAY, vec3(0.4, 0.7, 1.0), shininess));
    let mut misses = Vec::new();
    for material in physical.into_iter().chain(classic) {
        for elevation in [80.0_f64, 45.0, 20.0] {
            let (sin, cos) = elevation.to_radians().sin_cos();
            let mut stage = Stage::default();
            stage.put(ground(12.0, 12.0), material.clone(), Transform::IDENTITY)?;
            let light = Light { diffuse: Vec3::ZERO, specular: Vec3::ONE, power: 30.0, ..panel(1.4, 0.9) };
            stage.lamp(light, Transform::at(0.0, 4.0 * sin, -4.0 * cos).looking_at(DVec3::ZERO))?;
            let error = energy_error(&mut gpu, &stage, &mut look([48, 32], dvec3(0.0, sin, cos) * 5.0, DVec3::ZERO))?;
            misses.extend((error.abs() > 0.15).then(|| format!("{:?} at {elevation}°: {error:.3}", material.shading)));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
    Ok(())
}

#[test]
fn every_pixel_is_finite_wherever_the_panel_is() -> Outcome {
    let mut gpu = Gpu::new()?;
    let in_the_floor = [Vec3::Y, Vec3::NEG_Y].map(|normal| ("lies in the floor", Transform::IDENTITY.facing(normal)));
    let materials = [Material::physical(GRAY, 1.0, 0.0), Material::default(), Material::classic(GRAY, GRAY, 1e4)];
    for material in materials {
        let mut stage = Stage::default();
        stage.put(ground(14.0, 14.0), material, Transform::IDENTITY)?;
        stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
        let node = stage.lamp(Light { specular: Vec3::ONE, ..panel(3.0, 2.0) }, Transform::IDENTITY)?;
        // With an odd size, one pixel looks exactly along the normal, and a row and a column lie in the panels' planes.
        let mut views = [overview([33, 21]), plan([33, 21], 5.0)];
        let through_the_middle = ("holds the reflection in its plane", Transform::at(0.0, 1.0, 0.0).facing(Vec3::X));
        for (case, place) in awkward_places().into_iter().chain(in_the_floor).chain([through_the_middle]) {
            stage.set_transform(node, place)?;
            gpu.radiances(&stage, &mut views)?.iter().for_each(|picture| assert_finite(case, picture));
        }
    }
    Ok(())
}
