//! An environment as the background.

use lucerna::Bake;
use lucerna::glam::Mat3;

use crate::integrals::{Panorama, gradient};
use crate::prelude::*;

const SIZE: [u32; 2] = [33, 24];

/// The world direction through each pixel of a view from `look`, mapped.
fn rays(view: &View, radiance: impl Fn(DVec3) -> DVec3) -> Picture {
    let (size, axes) = (DVec2::from(view.size.map(f64::from)), view.camera.world_from_view.linear.as_dmat3());
    image_of(view.size, |pixel| {
        let slopes = (2.0 * pixel - size) / size.y * 25f64.to_radians().tan();
        radiance((axes * dvec3(slopes.x, -slopes.y, -1.0)).normalize()).as_vec3()
    })
}

#[test]
fn it_shows_the_image_in_every_direction_unless_it_is_off() -> Outcome {
    let (mut gpu, mut stage, rotation) = (Gpu::new()?, Stage::default(), Quat::from_rotation_z(0.4));
    let map = EnvironmentMap::from_fn([250, 125], |direction| gradient(direction.as_dvec3()).as_vec3())?;
    let environment = Environment { intensity: 2.0, rotation, ..Environment::new(map) };
    stage.set_environment(Some(environment.clone()))?;
    let expected = |direction| 2.0 * gradient(rotation.as_dquat().inverse() * direction);
    let far_out = DVec3::splat(1e6);
    for toward in [DVec3::X, DVec3::NEG_X, DVec3::Y, dvec3(0.2, -1.0, -0.5)] {
        let mut view = look(SIZE, far_out, far_out + toward);
        assert_close("sky", &gpu.radiance(&stage, &mut view)?, &rays(&view, expected), 0.02, 0);
    }
    let mut parallel = parallel_view(4, Vec3::Z, 3.0);
    let ahead = image_of([4; 2], |_| expected(DVec3::NEG_Z).as_vec3());
    assert_close("parallel rays", &gpu.radiance(&stage, &mut parallel)?, &ahead, 0.005, 0);

    parallel.bake = Some(Bake::Minimap);
    assert_eq!(energy(&gpu.radiance(&stage, &mut parallel)?), DVec3::ZERO);
    parallel.bake = None;
    stage.set_environment(Some(Environment { sky: false, ..environment }))?;
    assert_eq!(energy(&gpu.radiance(&stage, &mut parallel)?), DVec3::ZERO);
    Ok(())
}

#[test]
fn a_sun_smaller_than_a_pixel_is_not_lost() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    let mut panorama = Panorama::new([1001, 499], |_| DVec3::ZERO);
    let sun = panorama.add_sun([700, 230], DVec3::ONE);
    stage.set_environment(Some(panorama.environment()?))?;
    for aside in [0.0, 0.013, 0.021] {
        let picture = gpu.radiance(&stage, &mut look([32; 2], DVec3::ZERO, sun + aside))?;
        let pixel_angle = 25f64.to_radians().tan() / 16.0;
        assert_within("flux", (energy(&picture) * pixel_angle.powi(2)).as_vec3(), DVec3::ONE, 0.12);
    }
    Ok(())
}

#[test]
fn mirrors_and_polished_metal_show_it_and_what_it_lights() -> Outcome {
    let (mut gpu, mut stage, panorama) = (Gpu::new()?, Stage::default(), Panorama::new([256, 128], gradient));
    stage.set_environment(Some(panorama.environment()?))?;
    let pane = stage.put(quad(50.0, 50.0), Material::physical(Vec3::ONE, 1.0, 0.0), Transform::IDENTITY)?;
    let mut view = look(SIZE, dvec3(1.0, 0.5, 3.0), DVec3::ZERO);
    let reflected = rays(&view, |direction| gradient(direction.reflect(DVec3::Z)));
    assert_close("metal", &gpu.radiance(&stage, &mut view)?, &reflected, 0.01, 0);

    let mirror = SecondaryView { kind: SecondaryKind::Mirror, tint: Vec3::ONE };
    let black = stage.model(quad(50.0, 50.0), matte(Vec3::ZERO))?;
    stage.set_object(pane, Object { secondary: Some(Box::new(mirror)), ..black })?;
    assert_close("mirror", &gpu.radiance(&stage, &mut view)?, &reflected, 0.02, 0);
    stage.put(quad(90.0, 90.0), matte(Vec3::ONE), Transform::at(0.0, 0.0, 5.0).facing(Vec3::Z))?;
    let wall = panorama.diffuse(DVec3::NEG_Z).as_vec3();
    assert_close("wall in the mirror", &gpu.radiance(&stage, &mut view)?, &image_of(SIZE, |_| wall), 0.01, 0);
    Ok(())
}

#[test]
fn it_is_upright_in_a_hosts_own_conventions() -> Outcome {
    let conventions = Conventions { forward: Vec3::X, up: Vec3::Z, left_handed: true, units_per_metre: 100.0 };
    let mut scene = Scene::with_conventions(conventions)?;
    scene.set_environment(Some(Panorama::new([128, 64], gradient).environment()?))?;
    let mut view = View::new(SIZE, conventions.camera(Transform::IDENTITY, Projection::degrees(50.0)));
    let native = look(SIZE, DVec3::ZERO, DVec3::NEG_Z);
    assert_eq!(native.camera.world_from_view.linear, Mat3::IDENTITY);
    assert_close("sky", &Gpu::new()?.radiance(&scene, &mut view)?, &rays(&native, gradient), 0.01, 0);
    Ok(())
}
