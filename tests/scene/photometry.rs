//! Lights set from physical units, against integration and published values.

use std::f64::consts::{PI, TAU};

use lucerna::glam::{DVec3, Vec2, Vec3};
use lucerna::scene::{Attenuation, Light, LightKind, Placement, Spot, Transform, kelvin_color, luminance};

const ORANGE: Vec3 = Vec3::new(1.0, 0.5, 0.1);
const RECT: LightKind = LightKind::Rect { size: Vec2::new(0.5, 0.2) };

fn orange(kind: LightKind) -> Light {
    Light { diffuse: ORANGE, ..Light::new(kind) }
}

fn lux_at(light: &Light, point: DVec3) -> f64 {
    light.illuminance(&Placement::new(light, &Transform::IDENTITY), point)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 2e-3, "{actual} is not {expected}");
}

#[test]
fn the_flux_through_a_sphere_is_the_lumens_asked_for() {
    let soft = Spot { falloff: 2.0, ..Spot::degrees(20.0, 250.0) };
    let hard = Spot { falloff: 0.0, ..Spot::degrees(10.0, 90.0) };
    for kind in [LightKind::Point, LightKind::Spot(soft), LightKind::Spot(hard), RECT] {
        let light = orange(kind).with_lumens(800.0).unwrap();
        let through_ring = |step: u32| {
            let (sine, cosine) = ((f64::from(step) + 0.5) * PI / 2000.0).sin_cos();
            lux_at(&light, DVec3::new(sine, 0.0, cosine) * 50.0) * TAU * 2500.0 * sine * PI / 2000.0
        };
        assert_near((0..2000).map(through_ring).sum(), 800.0);
    }
}

#[test]
fn candela_nits_and_lux_are_what_is_measured() {
    let ahead = DVec3::NEG_Z * 20.0;
    assert_near(lux_at(&orange(LightKind::Spot(Spot::default())).with_candela(1200.0).unwrap(), ahead), 3.0);
    assert_near(lux_at(&orange(RECT).with_nits(4000.0).unwrap(), ahead), 4000.0 * 0.1 / 400.0);
    for kind in [LightKind::Point, RECT, LightKind::Directional, LightKind::Ambient] {
        let light = Light { attenuation: Attenuation::new(30.0, 1.0, 0.5, 0.0), ..orange(kind) };
        assert_near(lux_at(&light.with_lux(75.0, 20.0).unwrap(), ahead), 75.0);
    }
}

#[test]
fn a_cut_off_gives_the_distance_at_which_the_light_is_that_dim() {
    let range = |light: Light, lux| f64::from(light.with_cutoff(lux).unwrap().attenuation.range);
    assert_near(range(Light::point(Vec3::ONE, 100.0, 1.0), 0.01), 100.0);
    assert_near(range(Light::spot(Vec3::ONE, -100.0, 1.0, Spot { near_clip: 5.0, ..Spot::default() }), 0.01), 100.0);
    assert_near(range(orange(RECT).with_nits(1000.0).unwrap(), 0.01), 100.0);
    let plain = Light::new(LightKind::Point);
    assert_near(range(Light { attenuation: Attenuation::new(1.0, 1.0, 0.5, 0.25), ..plain }, 1.0 / 7.0), 4.0);
    assert_eq!([range(plain, 0.5), range(plain, 2.0)], [f64::INFINITY, 0.0]);
}

#[test]
fn kelvin_follows_plancks_locus() {
    // CIE illuminant A, and two more points of the locus.
    for (kelvin, expected) in [(2856.0, [0.4476, 0.4074]), (6500.0, [0.3135, 0.3237]), (10000.0, [0.2807, 0.2884])] {
        let color = kelvin_color(kelvin).unwrap();
        let rows = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]];
        let xyz = Vec3::from(rows.map(|row| color.dot(row.into())));
        assert!((xyz.truncate() / xyz.element_sum()).abs_diff_eq(expected.into(), 1e-3), "{kelvin}: {xyz}");
        assert_near(xyz.y.into(), 1.0);
    }
    let candle = orange(LightKind::Point).with_kelvin(1000.0).unwrap();
    assert_near(luminance(candle.diffuse).into(), luminance(ORANGE).into());
    assert_eq!((candle.diffuse.z, candle.specular), (0.0, Vec3::ZERO));
}

#[test]
fn units_that_mean_nothing_for_a_light_are_refused() {
    let (point, sun) = (Light::new(LightKind::Point), Light::new(LightKind::Directional));
    let results = [
        sun.with_lumens(1.0),
        sun.with_candela(1.0),
        sun.with_cutoff(1.0),
        point.with_nits(1.0),
        point.with_lumens(f32::NAN),
        point.with_lux(1.0, 1001.0),
        point.with_cutoff(0.0),
        point.with_kelvin(500.0),
        Light { diffuse: Vec3::ZERO, ..point }.with_candela(1.0),
        Light::new(LightKind::Spot(Spot::degrees(0.0, 0.0))).with_lumens(1.0),
        Light { attenuation: Attenuation::new(9.0, 1.0, -1.0, 0.0), ..point }.with_cutoff(1.0),
    ];
    assert_eq!(results.iter().position(Result::is_ok), None);
}
