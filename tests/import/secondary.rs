//! The keys of mirrors, water, portals and screens.

use lucerna::glam::Vec3;
use lucerna::scene::{Projection, SecondaryKind, SecondaryView};
use serde_json::{Value, json};

use crate::file::*;

/// "Thing" with these keys. After it come "Exit", "Eye" with a camera, and two nodes named "Twin".
fn thing(keys: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.set("nodes/0/extras/lucerna", keys);
    gltf.push("cameras", json!({"perspective": {"yfov": 0.5, "znear": 1, "zfar": 9}}));
    for name in ["Exit", "Eye", "Twin", "Twin"] {
        gltf.node(name, json!({}));
    }
    gltf.set("nodes/2/camera", json!(0));
    gltf
}

#[test]
fn each_key_makes_its_view() {
    let file = thing(json!({})).load();
    let (exit, camera) = (file.node("Exit"), file.node("Eye"));
    let projection = Projection::Perspective { vertical_fov: 0.5, near: 1.0, far: 9.0 };
    let plain = |kind| Some(SecondaryView { kind, tint: Vec3::ONE });
    for (keys, expected) in [
        (json!({"mirror": true}), plain(SecondaryKind::Mirror)),
        (json!({"mirror": false, "tint": [1, 0, 0]}), None),
        (
            json!({"refraction": 1, "tint": [0, 1, 0]}),
            Some(SecondaryView { kind: SecondaryKind::Refraction, tint: Vec3::Y }),
        ),
        (json!({"portal": "Exit"}), plain(SecondaryKind::Portal { exit })),
        (json!({"widget": "Eye"}), plain(SecondaryKind::Widget { camera, projection, size: [512, 512] })),
        (
            json!({"widget": "Eye", "widget_size": [320, 200.0]}),
            plain(SecondaryKind::Widget { camera, projection, size: [320, 200] }),
        ),
    ] {
        let file = thing(keys).load();
        assert_eq!(file.scene.object(file.node("Thing")).unwrap().secondary.as_deref(), expected.as_ref());
    }
}

#[test]
fn instances_get_the_view_and_children_do_not() {
    let mut gltf = thing(json!({"mirror": true}));
    let places = gltf.accessor(&[[0f32; 3], [1.0; 3]], FLOAT, "VEC3");
    gltf.set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", places);
    let file = gltf.set("nodes/0/children", json!([1])).set("nodes/1/mesh", json!(0)).load();
    let mirrors = file.scene.objects().filter(|(_, object)| object.secondary.is_some());
    assert_eq!((mirrors.count(), &file.scene.object(file.node("Exit")).unwrap().secondary), (2, &None));
}

#[test]
fn wrong_keys_name_the_node() {
    for (keys, words) in [
        (json!({"mirror": true, "portal": "Exit"}), "only one of"),
        (json!({"portal": "Exot"}), "the nearest name is \"Exit\""),
        (json!({"portal": "Twin"}), "2 nodes are named"),
        (json!({"portal": 3}), "a string"),
        (json!({"widget": "Exit"}), "has no camera"),
        (json!({"widget": "Eye", "widget_size": [0, 4]}), "from 1 to 16384"),
        (json!({"widget": "Eye", "widget_size": [4]}), "[width, height]"),
        (json!({"mirror": true, "tint": [-1, 0, 0]}), "tint"),
    ] {
        thing(keys).assert_refused(&["\"Thing\"", words]);
    }
    thing(json!({})).set("nodes/1/extras/lucerna/mirror", json!(true)).assert_refused(&["\"Exit\"", "with a mesh"]);
}
