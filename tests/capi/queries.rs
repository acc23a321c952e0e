//! Queries follow the formula, and the edits before them.

use lucerna::glam::{DVec3, Vec3};
use lucerna::scene::Transform;

use crate::calls::*;

#[test]
fn a_lamp_over_a_shade_and_a_floor() {
    unsafe {
        let scene = new_scene();
        let light =
            LucLight { power: 100.0, range: 50.0, smooth_range: 0, cast_shadows: 1, ..light_of(LUC_LIGHT_POINT) };
        let lamp = lamp(scene, Transform::at(0.0, 4.0, 0.0), light);
        let (shade, floor) =
            (plain_sheet(scene, Transform::at(0.0, 3.0, 0.0)), plain_sheet(scene, Transform::IDENTITY));
        let [above, below] = [6.0, 2.0].map(|y| LucPoint { xyz: [0.0, y, 0.0] });
        let lux = |query| {
            let totals: [f64; 2] = out(|totals: *mut [f64; 2]| {
                luc_query_illuminance(scene, query, [above, below].as_ptr(), totals.cast(), 2)
            });
            totals.map(f64::round)
        };
        assert_eq!(lux(null()), [25.0, 0.0]);
        assert_eq!(lux(&LucQuery { owner: shade, ..defaults(luc_query_init) }), [25.0, 25.0]);
        assert_eq!(lux(&LucQuery { radius: 1.0, ..defaults(luc_query_init) }), [0.0, 0.0]);
        assert_eq!([above, below].map(|point| out(|lit| luc_query_is_lit_by(scene, null(), point, lamp, lit))), [1, 0]);
        let shares = list(|shares, room, count| luc_query_light_shares(scene, null(), below, shares, room, count));
        assert_eq!((shares[0].light, shares[0].illuminance, shares[0].unoccluded.round()), (lamp, 0.0, 25.0));
        let near = list(|lights, room, count| luc_query_lights_near(scene, null(), below, 1.0, 1, lights, room, count));
        assert_eq!((near.len(), near[0].light, near[0].distance), (1, lamp, 2.0));

        let transform = Transform::from_translation(DVec3::Y).facing(Vec3::NEG_Y).into();
        let camera = LucCamera { transform, ..defaults(luc_camera_init) };
        let casters =
            list(|nodes, room, count| luc_query_shadow_casters(scene, null(), lamp, &camera, 1.0, nodes, room, count));
        assert_eq!(casters, [shade, floor]);

        let reached = || list(|nodes, room, count| luc_query_objects_reached(scene, null(), lamp, nodes, room, count));
        ok(luc_light_set_listings(scene, lamp, &shade, LUC_LISTING_EXCLUSION, 1));
        assert_eq!(reached(), [floor]);
        let reaching =
            |node| list(|lights, room, count| luc_query_lights_reaching(scene, null(), node, lights, room, count));
        assert_eq!([shade, floor].map(|node| reaching(node).len()), [0, 1]);
        ok(luc_light_clear_scope(scene, lamp));
        assert_eq!(reached(), [shade, floor]);

        assert_eq!(out(|bounds| luc_scene_get_bounds(scene, bounds)).high, [1.0, 3.0, 1.0]);
        ok(luc_node_attach(scene, shade, lamp));
        assert_eq!(out(|bounds| luc_node_get_bounds(scene, shade, bounds)).low, [-1.0, 7.0, -1.0]);
        ok(luc_node_detach(scene, shade));
        ok(luc_node_remove_object(scene, floor));
        assert_eq!(reached(), []);
        ok(luc_node_set_exclusion(scene, lamp, c"portal widget".as_ptr()));
        assert_eq!(lux(&LucQuery { perspective: c"widget".as_ptr(), ..defaults(luc_query_init) }), [0.0, 0.0]);

        // Queries share the scene, also while the first of them updates the index.
        ok(luc_nodes_set_translations(scene, &lamp, &LucPoint { xyz: [0.0, 1.0, 0.0] }, 1));
        std::thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(|| assert_eq!(lux(null()), [4.0, 100.0]));
            }
        });
        let unqueried = LucSceneDefaults { visibility_flags: 0, ..filled(|read| luc_scene_get_defaults(scene, read)) };
        ok(luc_scene_set_defaults(scene, &unqueried));
        assert_eq!(lux(null()), [0.0, 0.0]);
    }
}

#[test]
fn a_profile_shapes_a_lamp_in_the_hosts_conventions_until_the_lamp_is_removed() {
    unsafe {
        let plain = defaults(luc_conventions_init);
        assert_eq!((plain.forward, plain.up, plain.units_per_metre), ([0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 1.0));
        let own = LucConventions { forward: [1.0, 0.0, 0.0], units_per_metre: 100.0, ..plain };
        let scene = out(|scene| luc_scene_create(&own, scene));
        let light = LucLight { power: 400.0, range: 900.0, smooth_range: 0, ..light_of(LUC_LIGHT_POINT) };
        let lamp = lamp(scene, Transform::IDENTITY, light);
        let (angles, candela) = ([0.0, 90.0, 180.0], [8.0, 4.0, 2.0]);
        let profile = out(|it| luc_profile_prepare(angles.as_ptr(), 3, &0.0, 1, candela.as_ptr(), it));
        ok(luc_light_set_pattern(scene, lamp, &LucLightPattern { profile, ..defaults(luc_light_pattern_init) }));
        let lux = |xyz| out(|lux| luc_query_illuminance(scene, null(), &LucPoint { xyz }, lux, 1)).round();
        assert_eq!([[200.0, 0.0, 0.0], [0.0, 200.0, 0.0], [-200.0, 0.0, 0.0]].map(lux), [100.0, 50.0, 25.0]);
        ok(luc_node_remove_light(scene, lamp));
        assert_eq!(lux([200.0, 0.0, 0.0]), 0.0);
        ok(luc_node_remove(scene, lamp));
    }
}
