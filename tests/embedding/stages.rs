//! A view recorded stage by stage, with the host's passes in between.

use lucerna::Stage::*;
use lucerna::ash::vk;
use lucerna::glam::{DVec3, Vec3, dvec3, vec2, vec3};
use lucerna::scene::{AlphaMode, Cookie, Light, LightKind, LightPattern, Material, Object, Spot, Transform};
use lucerna::{Error, RendererSettings, Resource, View};

use crate::host::Host;
use crate::pipelines::{Kit, Raster};
use crate::support::shapes::{cuboid, ground};
use crate::support::*;

const SIZE: [u32; 2] = [96, 64];

/// A box on a floor, under a sun and a lamp that cast shadows.
pub fn yard() -> Outcome<(Stage, View)> {
    let mut stage = Stage::default();
    stage.put(ground(14.0, 14.0), Material::physical(Vec3::splat(0.7), 0.0, 0.6), Transform::IDENTITY)?;
    stage.put(cuboid(Vec3::splat(1.4)), matte(vec3(0.8, 0.4, 0.3)), Transform::at(-2.0, 0.7, 0.0))?;
    stage.sun(vec3(0.5, -1.0, 0.35))?;
    stage.lamp(Light { cast_shadows: true, ..Light::point(Vec3::ONE, 12.0, 12.0) }, Transform::at(1.0, 4.0, -2.0))?;
    stage.lamp(Light::point(Vec3::Z, 2.0, 3.0), Transform::at(2.0, 1.0, 1.0))?;
    let mut view = look(SIZE, dvec3(0.3, 6.0, 5.0), DVec3::ZERO);
    view.full_precision = true;
    Ok((stage, view))
}

#[test]
fn any_valid_order_gives_the_whole_frames_picture() -> Outcome {
    let (mut stage, mut view) = yard()?;
    let veil = Material { alpha_mode: AlphaMode::Blend, base_color: Vec3::ONE.extend(0.3), ..Material::default() };
    for has_veil in [false, true] {
        if has_veil {
            stage.put(ground(3.0, 3.0), veil.clone(), Transform::at(0.0, 1.0, 0.0))?;
        }
        let settings = RendererSettings { shadow_cache: has_veil, ..Default::default() };
        let expected = Gpu::with(settings.clone())?.radiance(&stage, &mut view)?;
        let mut host = Host::new()?;
        host.renderer.settings = settings;
        let (kit, commands) = (Kit::new(&host.vulkan)?, host.commands);
        // The first of these leaves out the shadows that it had planned.
        for order in [&[GBuffer][..], &[Shadows, GBuffer, LightCulling, Resolve, Transparents], &lucerna::Stage::ALL] {
            host.frame(&stage, |mut frame| {
                frame.begin_view(&mut view)?;
                order.iter().try_for_each(|&stage| frame.record(stage))?;
                if frame.image(Resource::Hdr).is_some() {
                    kit.copy_hdr(commands, &frame, SIZE);
                }
                Ok(frame.finish())
            })?;
            if order.len() > 1 {
                assert_close("stages", &kit.picture(SIZE)?, &expected, 0.01, 0);
            }
        }
    }
    Ok(())
}

#[test]
fn lights_are_culled_in_a_command_buffer_that_runs_after_the_shadows() -> Outcome {
    let ((stage, mut view), settings) = (yard()?, RendererSettings { shadow_cache: false, ..Default::default() });
    let mut host = Host::new()?;
    host.renderer.settings = settings.clone();
    let (kit, [aside, last]) = (Kit::new(&host.vulkan)?, host.later_commands);
    host.frame(&stage, |mut frame| {
        frame.begin_view(&mut view)?;
        frame.record(GBuffer)?;
        // SAFETY: the three buffers are submitted in the order of first, aside and last.
        unsafe {
            frame.cull_lights_in(aside)?;
            frame.record(Shadows)?;
            frame.continue_in(last);
        }
        frame.record(Resolve)?;
        kit.copy_hdr(last, &frame, SIZE);
        Ok(frame.finish())
    })?;
    assert_same("aside", &kit.picture(SIZE)?, &Gpu::with(settings)?.radiance(&stage, &mut view)?);
    Ok(())
}

#[test]
fn a_stage_out_of_order_is_refused_and_the_frame_goes_on() -> Outcome {
    let (stage, mut view) = yard()?;
    Host::new()?.frame(&stage, |mut frame| {
        assert!(matches!(frame.record(GBuffer), Err(Error::NoView)));
        frame.begin_view(&mut view)?;
        assert!(frame.image(Resource::Depth).is_none());
        assert!(matches!(frame.record(LightCulling), Err(Error::StageTooEarly { needs: GBuffer, .. })));
        frame.record(GBuffer)?;
        frame.record(LightCulling)?;
        assert!(matches!(frame.record(GBuffer), Err(Error::StageTooLate(GBuffer))));
        assert!(matches!(frame.record(Resolve), Err(Error::StageTooEarly { needs: Shadows, .. })));
        assert!(matches!(frame.draw_over(|_| ()), Err(Error::NotRendered)));
        [Shadows, Resolve, Post].into_iter().try_for_each(|stage| frame.record(stage))?;
        assert!(matches!(frame.record(Transparents), Err(Error::StageTooLate(Transparents))));
        view.size = [0, 0];
        frame.begin_view(&mut view)?;
        frame.record(Resolve)?;
        frame.draw_over(|_| panic!("there are no pixels"))?;
        Ok(frame.finish())
    })
}

#[test]
fn a_hosts_shader_lights_the_gbuffer_as_the_light_model_says() -> Outcome {
    let ((stage, mut view), mut host) = (yard()?, Host::new()?);
    let (mut kit, commands) = (Kit::new(&host.vulkan)?, host.commands);
    let relight = kit.compute(
        "void main() {
            vec2 at = vec2(gl_WorkGroupID);
            vec3 color = vec3(0.0);
            if (depth_at(at) > 0.0) color = light_surface(at, position_of_pixel(at, depth_at(at)), fragment_at(at));
            results[gl_WorkGroupID.y * view.size.x + gl_WorkGroupID.x] = vec4(color, 1.0);
        }",
    )?;
    host.frame(&stage, |mut frame| {
        frame.begin_view(&mut view)?;
        [GBuffer, LightCulling, Shadows].into_iter().try_for_each(|stage| frame.record(stage))?;
        kit.dispatch(commands, &frame, relight, &[0], SIZE);
        Ok(frame.finish())
    })?;
    Reference::new(&stage, &view).assert_matches("relit", &kit.picture(SIZE)?).assert_shadowed(50);
    Ok(())
}

#[test]
fn a_hosts_fog_gets_the_lights_in_the_air_and_goes_behind_walls() -> Outcome {
    let (mut stage, mut host) = (Stage::default(), Host::new()?);
    let mut view = look(SIZE, dvec3(0.0, 6.0, 0.0), DVec3::ZERO);
    (view.full_precision, view.air_depth) = (true, 20.0);
    // The fog is a level sheet at a height of 2. A roof above the camera shades its half at -X.
    stage.put(ground(30.0, 30.0), matte(Vec3::ZERO), Transform::IDENTITY)?;
    stage.put(ground(30.0, 30.0), matte(Vec3::ZERO), Transform::at(-15.0, 9.0, 0.0))?;
    let wall = Object { cast_shadows: false, ..stage.model(ground(30.0, 30.0), matte(Vec3::ZERO))? };
    stage.add_object(None, Transform::at(0.0, 3.0, 16.0), wall)?;
    // Its cookie turns a white light red, and a second one turns the lamp green.
    let filter = |rgba: [u8; 4]| Cookie::new([1, 1], rgba.into()).map(LightPattern::cookie);
    let sun = stage.lamp(Light::directional(Vec3::ONE, 0.5), Transform::IDENTITY.facing(Vec3::NEG_Y))?;
    stage.set_light_pattern(sun, filter([255, 0, 0, 255])?)?;
    // These reach no opaque surface.
    let (lamp, panel) = (dvec3(1.0, 2.3, -0.5), dvec3(-1.0, 2.5, -0.5));
    let green = stage.lamp(Light::point(Vec3::ONE, 0.2, 1.2), Transform::from_translation(lamp))?;
    stage.set_light_pattern(green, filter([0, 255, 0, 255])?)?;
    let rect = Light { kind: LightKind::Rect { size: vec2(0.02, 0.02) }, ..Light::point(Vec3::Z, 100.0, 1.2) };
    stage.lamp(rect, Transform::from_translation(panel).facing(Vec3::NEG_Y))?;
    let away = Light { kind: LightKind::Spot(Spot::degrees(20.0, 40.0)), ..Light::point(Vec3::ONE, 9.0, 1.2) };
    stage.lamp(away, Transform::at(0.0, 2.1, -1.0).facing(Vec3::Y))?;

    let (mut kit, commands) = (Kit::new(&host.vulkan)?, host.commands);
    let vertex = "void main() {
        vec2 corner = 20.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 10.0;
        gl_Position = view.clip_from_relative * vec4(corner.x, -4.0, corner.y, 1.0);
    }";
    let fragment = "layout(location = 0) out vec4 color;
    void main() {
        vec2 at = floor(gl_FragCoord.xy);
        color = vec4(light_air(at, position_of_pixel(at, gl_FragCoord.z)) + depth_at(at) * 1e-9, 1.0);
    }";
    let fragment = Some((fragment, vk::Format::R32G32B32A32_SFLOAT));
    let fog = kit.graphics(&Raster { vertex, fragment, writes_depth: false, clamps_depth: false })?;
    host.frame(&stage, |mut frame| {
        frame.render(&mut view)?;
        frame.draw_over(|frame| {
            kit.bind(commands, vk::PipelineBindPoint::GRAPHICS, frame);
            kit.draw_quad(commands, fog, &[0], vk::FrontFace::CLOCKWISE);
        })?;
        kit.copy_hdr(commands, &frame, SIZE);
        Ok(frame.finish())
    })?;

    let (actual, unit) = (kit.picture(SIZE)?, 8.0 * 25_f64.to_radians().tan() / 64.0);
    let mut pixels = actual.pixels.iter();
    let expected = image_of(SIZE, |at| {
        let (point, found) = (dvec3((at.x - 48.0) * unit, 2.0, (at.y - 32.0) * unit), *pixels.next().unwrap());
        let falloff = |d: f64| (1.0 - (d / 1.2).powi(4)).max(0.0) / (d * d);
        let (d, nearest) = (
            point.distance(panel),
            point.distance(point.clamp(panel - dvec3(0.01, 0.0, 0.01), panel + dvec3(0.01, 0.0, 0.01))),
        );
        let solid_angle = 0.02 * 0.02 * 0.5 / d.powi(3);
        let lit = dvec3(
            if point.x > 0.0 { 0.5 } else { 0.0 },
            0.2 * falloff(point.distance(lamp)),
            100.0 * falloff(nearest) * solid_angle,
        );
        match point {
            _ if point.z * 0.75 > 1.0 => Vec3::ZERO,
            _ if point.x.abs() < 3.0 * unit => lit.as_vec3().with_x(found.x),
            _ => lit.as_vec3(),
        }
    });
    assert_close("fog", &actual, &expected, 0.02, 0);
    Ok(())
}

#[test]
fn fog_beside_the_scene_has_its_part_of_the_shadow_maps_drawn() -> Outcome {
    let (mut stage, mut view) = (Stage::default(), look(SIZE, dvec3(0.0, 6.0, 5.0), DVec3::ZERO));
    stage.put(cuboid(Vec3::ONE), matte(Vec3::ONE), Transform::IDENTITY)?;
    stage.sun(Vec3::NEG_Y)?;
    let mut texels = |air_depth| -> Outcome<u64> {
        let mut gpu = Gpu::new()?;
        view.air_depth = air_depth;
        gpu.render(&stage, &mut view)?;
        Ok(gpu.counters().shadow_texels_redrawn)
    };
    assert!(texels(20.0)? > 2 * texels(0.0)?);
    Ok(())
}

#[test]
fn drawing_over_an_anti_aliased_picture_is_refused() -> Outcome {
    let (stage, mut view) = yard()?;
    view.anti_aliasing = true;
    Host::new()?.frame(&stage, |mut frame| {
        frame.render(&mut view)?;
        assert!(matches!(frame.draw_over(|_| ()), Err(Error::StageTooLate(Transparents))));
        Ok(frame.finish())
    })
}
