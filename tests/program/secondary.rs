//! Mirrors, water, portals and screens from a scene file.

use lucerna::glam::Vec3;
use serde_json::json;

use crate::fixture::{self, DOWN, FLOOR, Folder};

#[test]
fn each_key_shows_a_floor_that_only_its_view_can_see() {
    let tint = Vec3::new(0.5, 1.0, 0.25);
    for (mut keys, [x, y], perspective) in [
        (json!({"mirror": true}), [0, 30], "reflection"),
        (json!({"refraction": true}), [0, -3], "refraction"),
        (json!({"portal": "Exit"}), [50, -3], "portal"),
        (json!({"widget": "Eye", "widget_size": [8, 8]}), [50, -3], "widget"),
    ] {
        keys["tint"] = json!(tint.to_array());
        for (excluded, share) in [("direct.primary", tint), (perspective, Vec3::ZERO)] {
            let other = json!({"lucerna": {"exclude_from": ["direct.primary", excluded]}});
            let folder = Folder::with_scene(&[
                fixture::camera_above(),
                json!({"extras": {"lucerna": {"light": "ambient"}}}),
                json!({"mesh": 0, "extras": {"lucerna": keys}}),
                json!({"mesh": 0, "translation": [x, y, 0], "scale": [9, if y > 0 { -1 } else { 1 }, 9], "extras": other}),
                json!({"name": "Exit", "translation": [50, 0, 0]}),
                json!({"name": "Eye", "camera": 1, "translation": [50, 2, 0], "rotation": DOWN}),
            ]);
            let (picture, expected) = (folder.exr("render scene.gltf --size 16x16"), Vec3::from(FLOOR) * (1.0 + share));
            let found = picture.pixels[8 * 16 + 8];
            assert!(found.abs_diff_eq(expected, 0.01), "{keys}, not in {excluded}: {found}, not {expected}");
            assert_eq!(picture.pixels[0], Vec3::ZERO, "{keys}");
        }
    }
}

#[test]
fn bench_counts_the_triangles_of_every_view() {
    let triangles = |is_mirror: bool| {
        let folder = Folder::with_scene(&[
            fixture::camera_above(),
            json!({"mesh": 0, "extras": {"lucerna": {"mirror": is_mirror}}}),
            json!({"mesh": 0, "translation": [0, 30, 0], "scale": [1, -1, 1]}),
        ]);
        let report = folder.run("bench scene.gltf --size 16x16 --frames 1 --json");
        serde_json::from_str::<serde_json::Value>(&report).unwrap()["counters"]["triangles_drawn"].as_u64()
    };
    assert_eq!([false, true].map(triangles), [Some(2), Some(4)]);
}
