//! A custom light function.

use std::sync::LazyLock;

use lucerna::RendererSettings;
use lucerna::glam::{DVec3, Vec3, Vec4, dvec3, vec2, vec3, vec4};
use lucerna::scene::*;
use lucerna::shaders::{Compiler, Glsl, Shaders};

use crate::code::{GENERAL, SURFACE, with};
use crate::support::shapes::*;
use crate::support::*;

/// A tint that grows with time; with a second parameter, values of the sample.
const FUNCTION: &str = "
vec3 light_factor(LightSample it) {
    if (light_parameter_count(it.light) == 1u) return light_parameter(it.light, 0u).rgb * it.time;
    return vec3(it.distance * it.distance / dot(it.normal, it.to_light), 4.0 + it.world_position.x, it.to_eye.y);
}";

fn compiler() -> Compiler {
    Compiler { light_function: Some(Glsl::new("light.glsl", FUNCTION)), ..Compiler::default() }
}

static SHADERS: LazyLock<Shaders> = LazyLock::new(|| compiler().shaders().unwrap());

fn gpu() -> Outcome<Gpu> {
    Gpu::with(RendererSettings { shaders: SHADERS.clone(), ..RendererSettings::default() })
}

/// Lights of every kind, of which all but one are tinted: by parameters, or else in their own colours.
fn stage(by_parameters: bool, veil: Material) -> Outcome<Stage> {
    let mut stage = Stage::default();
    stage.set_time(2.0)?;
    stage.put(ground(12.0, 12.0), Material::physical(Vec3::splat(0.7), 0.0, 0.6), Transform::IDENTITY)?;
    stage.put(ground(3.0, 3.0), Material { alpha_mode: AlphaMode::Blend, ..veil }, Transform::at(0.0, 0.4, 1.0))?;
    let lights = [
        Light::point(Vec3::ONE, 3.0, 6.0),
        Light::spot(Vec3::ONE, 5.0, 6.0, Spot::degrees(60.0, 100.0)),
        Light { cast_shadows: true, ..Light::point(Vec3::ONE, 3.0, 6.0) },
        Light::rect(Vec3::ONE, 1.0, 6.0, vec2(1.0, 0.5)),
        Light::directional(Vec3::ONE, 0.5),
        Light::ambient(Vec3::ONE, 0.1),
    ];
    for (light, i) in lights.into_iter().zip(0u8..) {
        let tint = vec3(0.1, 0.5, 1.0) + vec3(0.2, 0.0, -0.15) * f32::from(i);
        let color = if by_parameters { Vec3::ONE } else { tint * 2.0 };
        let place = Transform::at(f64::from(i) - 1.5, 2.0, 0.0).facing(vec3(0.1, -1.0, 0.1));
        let node = stage.lamp(Light { diffuse: color, specular: color, ..light }, place)?;
        stage.set_light_parameters(node, &[tint.extend(0.0)][..usize::from(by_parameters)])?;
    }
    stage.lamp(Light::point(Vec3::ONE, 2.0, 6.0), Transform::at(0.0, 1.5, 2.0))?;
    Ok(stage)
}

fn veil() -> Material {
    Material { base_color: vec4(0.8, 0.8, 0.8, 0.4), ..Material::default() }
}

#[test]
fn parameters_tint_lights_of_every_kind_on_opaque_and_blended_surfaces() -> Outcome {
    let mut view = look([64, 48], dvec3(0.0, 4.0, 5.0), DVec3::ZERO);
    let picture = gpu()?.radiance(&*stage(true, veil())?, &mut view)?;
    Reference::new(&stage(false, veil())?, &view).assert_matches("tinted", &picture);
    Ok(())
}

#[test]
fn the_sample_describes_the_point_and_the_light() -> Outcome {
    let mut stage = Stage::default();
    stage.put(ground(12.0, 12.0), matte(Vec3::ONE), Transform::IDENTITY)?;
    let lamp = vec3(1.0, 2.0, 0.5);
    let node = stage.lamp(Light::point(Vec3::ONE, 1.0, 1e6), Transform::from_translation(lamp.into()))?;
    stage.set_light_parameters(node, &[Vec4::ZERO; 2])?;
    let eye = vec3(0.5, 3.0, 0.0);
    let place =
        Transform::from_translation(eye.into()).rotated(lucerna::glam::Quat::from_rotation_x(-90f32.to_radians()));
    let mut view = lucerna::View::new([32, 32], Camera::new(place, Projection::degrees(90.0)));
    let expected = image_of(view.size, |pixel| {
        let across = (pixel.as_vec2() / 16.0 - 1.0) * eye.y;
        let point = vec3(eye.x + across.x, 0.0, across.y);
        let plain = lamp.y / lamp.distance(point).powi(3);
        vec3(1.0, plain * (4.0 + point.x), plain * eye.y / eye.distance(point))
    });
    assert_close("the sample", &gpu()?.radiance(&stage, &mut view)?, &expected, 0.004, 0);
    Ok(())
}

#[test]
fn a_blended_custom_material_needs_the_renderer_s_function() -> Outcome {
    let (mut gpu, mut view) = (gpu()?, look([64, 48], dvec3(0.0, 4.0, 5.0), DVec3::ZERO));
    let error = gpu.render(&*stage(true, with(veil(), &GENERAL, &[]))?, &mut view).unwrap_err();
    assert!(error.to_string().contains("another light function"), "{error}");
    let shader = compiler().material(None, Some(Glsl::new("surface.glsl", SURFACE)))?;
    let picture = gpu.radiance(&*stage(true, with(veil(), &shader, &[]))?, &mut view)?;
    Reference::new(&stage(false, veil())?, &view).assert_matches("custom and tinted", &picture);
    Ok(())
}
