//! What a probe reads with nothing in the way, against the formulas.

use std::f64::consts::PI;

use lucerna::glam::{DVec3, Vec2, Vec3};
use lucerna::query::{Filter, Probe, SceneIndex};
use lucerna::scene::{Attenuation, Light, LightKind, Scene, SceneError, Spot, Transform};

use crate::support::*;

/// What `light`, at the origin and facing -Z, gives at a point.
fn total(light: Light, x: f64, y: f64, z: f64) -> f64 {
    let mut scene = Scene::new();
    scene.add_light(None, Transform::IDENTITY, light).unwrap();
    read(&scene, DVec3::new(x, y, z), &Probe::default()).total
}

#[test]
fn a_physical_light_gives_candela_over_distance_squared() {
    for (color, weight) in [(Vec3::ONE, 1.0), (Vec3::X, 0.2126), (Vec3::Y, 0.7152), (Vec3::Z, 0.0722)] {
        assert_near(total(Light::point(color, 90.0, f32::INFINITY), 1.0, 2.0, 2.0), weight * 10.0);
    }
    assert_near(total(Light::point(Vec3::ONE, 90.0, 6.0), 3.0, 0.0, 0.0), 10.0 * (1.0 - 0.0625));
    assert_near(total(Light::point(Vec3::ONE, 1.0, f32::INFINITY), 0.0, 0.0, 2e6), 0.25e-12);
}

#[test]
fn attenuation_follows_its_coefficients_and_their_signs() {
    let at = |distance, c, l, q| {
        total(Light { attenuation: Attenuation::new(4.0, c, l, q), ..Light::new(LightKind::Point) }, distance, 0.0, 0.0)
    };
    assert_near(at(2.0, 1.0, 0.5, 0.25), 1.0 / 3.0);
    assert_near(at(4.0, 2.0, 0.0, 0.0), 0.5);
    assert_eq!(at(4.001, 2.0, 0.0, 0.0), 0.0);
    assert_near(at(2.0, 1.0, -1.5, 0.0), -0.5);
    assert_near(at(0.0, 0.0, 0.0, 1.0), 1e4);
    assert_near(at(0.0, -1e-6, 0.0, 0.0), -1e4);
    assert_eq!(total(Light::point(Vec3::ONE, 1.0, 0.0), 0.0, 0.0, 0.0), 0.0);
}

#[test]
fn a_spot_fades_between_its_cones_and_starts_at_its_near_clip() {
    let at = |degrees: f64, cone| {
        total(
            Light::new(LightKind::Spot(cone)),
            2.0 * degrees.to_radians().sin(),
            0.0,
            -2.0 * degrees.to_radians().cos(),
        )
    };
    let cos = |degrees: f64| degrees.to_radians().cos();
    let soft = Spot { falloff: 2.5, ..Spot::degrees(60.0, 240.0) };
    assert_near(at(29.0, soft), 1.0);
    assert_near(at(100.0, soft), ((cos(100.0) - cos(120.0)) / (cos(30.0) - cos(120.0))).powf(2.5));
    assert_eq!(at(121.0, soft), 0.0);
    for hard in [Spot::degrees(80.0, 80.0), Spot { falloff: 0.0, ..Spot::degrees(10.0, 80.0) }] {
        assert_near(at(39.9, hard), 1.0);
        assert_eq!(at(40.1, hard), 0.0);
    }
    assert_near(at(180.0, Spot::degrees(360.0, 360.0)), 1.0);
    let clipped = Spot { near_clip: 1.9, ..soft };
    assert_near(at(15.0, clipped), 1.0);
    assert_eq!(at(25.0, clipped), 0.0);
}

#[test]
fn a_rect_gives_its_luminance_times_its_solid_angle() {
    let rect = Light { power: 3.0, ..Light::new(LightKind::Rect { size: Vec2::new(4.0, 2.0) }) };
    for point in [DVec3::new(0.0, 0.0, -1.0), DVec3::new(3.0, -2.0, -0.5), DVec3::new(1.0, 40.0, -90.0)] {
        let cells =
            (0..400 * 200).map(|i| DVec3::new(f64::from(i % 400) - 199.5, f64::from(i / 400) - 99.5, 0.0) * 0.01);
        let solid_angle: f64 = cells.map(|cell| 1e-4 * -point.z / cell.distance(point).powi(3)).sum();
        assert_near(total(rect, point.x, point.y, point.z), 3.0 * solid_angle);
    }
    assert_near(total(rect, 0.0, 0.0, -1e-9), 3.0 * 2.0 * PI);
    assert_eq!([total(rect, 0.0, 0.0, 1.0), total(rect, 2.0, 1.0, 0.0)], [0.0; 2]);
    // The nearest point is 5 away.
    let linear = Light { attenuation: Attenuation::new(5.1, 0.0, 1.0, 0.0), ..rect };
    assert_near(total(linear, 5.0, 0.5, -4.0), total(rect, 5.0, 0.5, -4.0) / 5.0);
}

#[test]
fn the_radius_picks_lights_of_any_range_and_the_sky_comes_on_request() {
    let mut scene = Scene::new();
    let near = add_bulb(&mut scene, DVec3::X * 2.0);
    add_bulb(&mut scene, DVec3::X * 10.0);
    scene.add_light(None, Transform::at(0.0, 5.0, 0.0), Light::new(LightKind::Point)).unwrap();
    let sun = scene.add_light(None, Transform::at(99.0, 0.0, 0.0), Light::directional(Vec3::ONE, 1000.0)).unwrap();
    scene.add_light(None, Transform::IDENTITY, Light::ambient(Vec3::ONE, 0.5)).unwrap();
    let close = Probe { radius: 2.0, ..Probe::default() };
    assert_near(read(&scene, DVec3::ZERO, &Probe::default()).total, 27.0);
    assert_near(read(&scene, DVec3::ZERO, &Probe { radius: 9.9, ..close }).total, 26.0);
    assert_near(read(&scene, DVec3::ZERO, &Probe { sun: true, ..close }).total, 1025.0);
    assert_near(read(&scene, DVec3::ZERO, &Probe { ambient: true, ..close }).total, 25.5);
    let [share] = read(&scene, DVec3::ZERO, &close).lights[..] else { panic!("one light is within the radius") };
    assert_eq!((share.light, share.distance, share.occluded), (near, 2.0, false));

    let mut index = SceneIndex::new();
    let queries = index.update(&scene);
    let lit_by = |light, x| queries.is_lit_by(DVec3::X * x, light, &close).unwrap();
    assert_eq!([lit_by(near, 0.0), lit_by(near, -0.1), lit_by(sun, 0.0)], [true, false, true]);
    let batch = queries.probe_each(&[DVec3::ZERO, DVec3::X], &close).unwrap();
    assert_near(batch[0].total, 25.0);
    assert_near(batch[1].total, 100.0);
}

#[test]
fn masks_and_scopes_apply_only_when_asked_for() {
    let mut scene = Scene::new();
    let [body, other] = [(); 2].map(|()| add_square(&mut scene, None, Transform::at(0.0, -9.0, 0.0)));
    let [scoped, masked, hidden, _] = [1.0, 2.0, 5.0, 10.0].map(|x| add_bulb(&mut scene, DVec3::X * x));
    scene.add_to_scope(scoped, other).unwrap();
    scene.edit_light(masked, |light| (light.light_mask, light.visibility_flags) = (1, Some(1))).unwrap();
    scene.edit_object(body, |object| object.light_mask = 2).unwrap();
    scene.set_visible(hidden, false).unwrap();
    let total = |probe| read(&scene, DVec3::ZERO, &probe).total;
    assert_near(total(Probe { owner: Some(body), ..Probe::default() }), 126.0);
    assert_near(total(Probe { lit_as: Some(body), ..Probe::default() }), 1.0);
    assert_near(total(Probe { filter: Filter { visibility_mask: 2, ..Filter::default() }, ..Probe::default() }), 101.0);
}

#[test]
fn a_bad_probe_is_an_error() {
    let mut scene = Scene::new();
    let gone = add_bulb(&mut scene, DVec3::Y);
    scene.remove_node(gone).unwrap();
    let (mut index, good) = (SceneIndex::new(), Probe::default());
    let queries = index.update(&scene);
    assert_eq!(queries.probe(DVec3::ZERO, &good).unwrap().total.to_bits(), 0);
    assert_eq!(
        queries.probe(DVec3::ZERO, &Probe { owner: Some(gone), ..good }),
        Err(SceneError::StaleNode(gone).into())
    );
    assert_eq!(queries.is_lit_by(DVec3::ZERO, gone, &good), Err(SceneError::StaleNode(gone).into()));
    assert!(queries.probe(DVec3::NAN, &good).is_err());
    for bad in
        [Probe { radius: -1.0, ..good }, Probe { tolerance: f64::NAN, ..good }, Probe { lit_as: Some(gone), ..good }]
    {
        assert!(queries.probe(DVec3::ZERO, &bad).is_err());
    }
}
