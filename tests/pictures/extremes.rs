//! Values at the ends of their ranges give finite pictures.

use crate::prelude::*;

/// An odd size, so that one pixel looks exactly along the axis.
const ODD: [u32; 2] = [65, 45];

#[test]
fn a_mirror_under_full_sun_is_finite_and_white() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), plan(ODD, 5.0));
    stage.put(ground(14.0, 14.0), Material::physical(Vec3::ONE, 1.0, 0.0), Transform::IDENTITY)?;
    stage.lamp(Light::directional(Vec3::ONE, 100_000.0), overhead(0.0, 0.0, 0.0))?;
    assert_finite("radiance", &gpu.radiance(&stage, &mut view)?);
    // The highlight is far beyond what half floats hold, at either exposure.
    for exposure in [1.0, 1e-4] {
        view.exposure = exposure;
        let center = gpu.pixels(&stage, &mut view)?.pixels[65 * 45 / 2];
        assert!(center.iter().all(|&byte| byte >= 250), "{center:?} at exposure {exposure}");
    }
    Ok(())
}

#[test]
fn a_light_on_a_surface_or_at_the_eye() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), plan(ODD, 4.0));
    stage.put(ground(14.0, 14.0), Material::physical(GRAY, 0.5, 0.0), Transform::IDENTITY)?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    let node = stage.add_node(None, Transform::IDENTITY)?;
    for (name, light) in each_shadowed_kind() {
        for height in [0.0, 1e-6, 4.0] {
            stage.set_light(
                node,
                Light { attenuation: Attenuation::inverse_square(9.0), specular: Vec3::ONE, ..light },
            )?;
            stage.set_transform(node, overhead(0.0, height, 0.0))?;
            assert_finite(&format!("{name} at {height}"), &gpu.radiance(&stage, &mut view)?);
        }
    }
    Ok(())
}

#[test]
fn lights_with_no_size_or_the_most_power() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, plan(ODD, 7.0));
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    let blinding =
        Light { attenuation: Attenuation::new(9.0, 0.0, 0.0, 0.0), ..Light::point(Vec3::splat(1e12), 1e12, 1.0) };
    let lights = [
        Light::point(Vec3::ONE, 1.0, 0.0),
        Light::spot(Vec3::ONE, 1.0, 9.0, Spot::degrees(0.0, 0.0)),
        Light::spot(Vec3::ONE, 1.0, 9.0, Spot { falloff: 1e12, ..Spot::default() }),
        Light::rect(Vec3::ONE, 1.0, 9.0, Vec2::ZERO),
        Light::rect(Vec3::ONE, 1.0, 9.0, Vec2::X),
        Light::rect(Vec3::ONE, 1.0, f32::INFINITY, Vec2::splat(1e12)),
        blinding,
    ];
    let node = stage.add_node(None, overhead(0.0, 3.0, 0.0))?;
    for light in lights.into_iter().flat_map(|light| [light, shadowed(light)]) {
        stage.set_light(node, light)?;
        assert_finite(&format!("{light:?}"), &gpu.radiance(&stage, &mut view)?);
    }
    Ok(())
}

#[test]
fn degenerate_triangles_and_zero_scale_leave_the_rest_alone() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    stage.sun(SLANT)?;
    let slivers = [Vec3::Y, Vec3::Y, Vec3::Y, Vec3::ZERO, Vec3::ONE, Vec3::ONE * 2.0].to_vec();
    stage.put(MeshData { positions: slivers, ..MeshData::default() }, matte(GRAY), Transform::IDENTITY)?;
    stage.put(MeshData::default(), matte(GRAY), Transform::IDENTITY)?;
    for scale in [Vec3::ZERO, Vec3::X] {
        stage.put(sphere(1.0, 12), matte(GRAY), Transform::at(0.0, 2.0, 0.0).scaled(scale))?;
    }
    gpu.check("nothing to see", &stage, &mut view)?.assert_shadowed(300);

    let bumpy = Material { normal_texture: bumps(&mut stage)?, ..Material::default() };
    stage.put(sphere(1.0, 12), bumpy.clone(), Transform::at(0.0, 2.0, 1.0).scaled(vec3(1.0, 0.0, 1.0)))?;
    stage.put(
        MeshData { normals: vec![Vec3::ZERO; 4], ..ground(2.0, 2.0) },
        bumpy.clone(),
        Transform::at(-3.0, 2.0, 0.0),
    )?;
    stage.put(tiled(ground(2.0, 2.0), Vec2::ZERO), bumpy, Transform::at(3.0, 2.0, 0.0))?;
    for (_, light) in each_shadowed_kind() {
        stage.lamp(Light { specular: Vec3::ONE, ..light }, key_light_place().scaled(Vec3::ZERO))?;
    }
    assert_finite("flattened, without normals and without UV area", &gpu.radiance(&stage, &mut view)?);
    Ok(())
}

#[test]
fn an_empty_or_unlit_scene_is_black() -> Outcome {
    let (mut gpu, mut only_lights) = (Gpu::new()?, Stage::default());
    for (_, light) in each_shadowed_kind() {
        only_lights.lamp(light, key_light_place())?;
    }
    for stage in [Stage::default(), yard()?.0, only_lights] {
        assert_eq!(count(&gpu.radiance(&stage, &mut overview(ODD))?, |pixel| pixel != Vec3::ZERO), 0);
    }
    Ok(())
}
