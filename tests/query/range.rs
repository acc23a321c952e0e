//! Spheres and boxes against a light's range, by property against sampling.

use fastrand::Rng;
use lucerna::glam::{DVec3, Vec2, Vec3};
use lucerna::scene::{Aabb, Light, LightKind, Placement, Spot, Transform};

use crate::support::*;

#[test]
fn whatever_holds_a_lit_point_is_in_range() {
    let rng = &mut Rng::with_seed(1);
    let mut lit = 0;
    for case in 0..150_000 {
        let light = local_light(rng);
        let world = turned(rng, if case % 2 == 0 { DVec3::ZERO } else { FAR });
        let placement = Placement::new(&light, &world);
        let point = world.translation + vector(rng, 3.0);
        if !shines_on(&light, &world, point) {
            continue;
        }
        lit += 1;
        assert_eq!(placement.bounds().distance_squared(point), 0.0, "{placement:?} {point}");
        // The point is on the sphere's surface and at the box's corner, which are the hardest cases.
        let size = 10f64.powf(rng.f64() * 5.0 - 3.0);
        let offset = vector(rng, size);
        assert!(placement.touches_sphere(point + offset, offset.length() + 1e-9), "{placement:?} {point} {offset}");
        assert!(placement.touches_box(&Aabb::of_points([point, point + offset])), "{placement:?} {point} {offset}");
        assert!(placement.touches_box(&Aabb::of_points([point])));
    }
    assert!(lit > 20_000);
}

#[test]
fn a_yes_has_a_lit_point_close_by() {
    let rng = &mut Rng::with_seed(2);
    let mut answers = [0; 2];
    for _ in 0..3000 {
        let outer = 40.0 + rng.f32() * 320.0;
        let light = Light::spot(Vec3::ONE, 1.0, 4.0, Spot::degrees(outer, outer));
        let world = turned(rng, DVec3::ZERO);
        let (placement, center) = (Placement::new(&light, &world), vector(rng, 4.0));
        let bounds = Aabb::around(center, vector(rng, 0.5).abs() + 0.3);
        let grown = Aabb::around(center, bounds.extent() + 0.5);
        let lit_points = |rng: &mut Rng, wanted: &dyn Fn(DVec3) -> bool| {
            (0..200_000).map(|_| point_in(rng, &grown)).any(|point| wanted(point) && shines_on(&light, &world, point))
        };
        assert!(!placement.touches_box(&bounds) || lit_points(rng, &|_| true), "{placement:?} {bounds:?}");
        assert!(!placement.touches_sphere(center, 0.4) || lit_points(rng, &|point| point.distance(center) < 0.7));
        answers[usize::from(placement.touches_box(&bounds))] += 1;
    }
    assert!(answers.iter().all(|&count| count > 500), "{answers:?}");
}

#[test]
fn a_wide_spot_reaches_behind_itself_but_not_into_its_dark_cone() {
    let placement = Placement::new(&Light::spot(Vec3::ONE, 1.0, 10.0, Spot::degrees(0.0, 300.0)), &Transform::IDENTITY);
    assert!(placement.touches_box(&Aabb::around(DVec3::new(5.0, 0.0, 4.0), DVec3::splat(0.1))));
    assert!(!placement.touches_box(&Aabb::around(DVec3::new(0.0, 0.0, 5.0), DVec3::splat(1.0))));
    // The cone's edge is 30° from +Z, so it passes 2.5 from (0, 0, 5).
    assert!(placement.touches_sphere(DVec3::Z * 5.0, 2.501));
    assert!(!placement.touches_sphere(DVec3::Z * 5.0, 2.499));
}

#[test]
fn every_light_touches_all_of_space_and_none_an_empty_box() {
    let all = Aabb { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
    let rect = LightKind::Rect { size: Vec2::ONE };
    for kind in [LightKind::Point, LightKind::Spot(Spot::default()), rect, LightKind::Directional, LightKind::Ambient] {
        for range in [0.0, 1.0, f32::INFINITY] {
            let mut light = Light::new(kind);
            light.attenuation.range = range;
            let placement = Placement::new(&light, &Transform::IDENTITY);
            assert!(placement.touches_box(&all) && placement.touches_sphere(FAR, f64::INFINITY), "{placement:?}");
            assert!(!placement.touches_box(&Aabb::EMPTY));
        }
    }
}
