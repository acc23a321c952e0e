//! The keys of `extras.lucerna`.

use lucerna::glam::{Vec2, Vec3, Vec4};
use lucerna::scene::{Attenuation, DrawLimits, ExclusionMask, Light, LightKind, Listing, Object, SceneDefaults, Spot};
use serde_json::{Value, json};

use crate::file::*;

const LIMITS: DrawLimits = DrawLimits { rendering_distance: 80.0, min_pixel_size: 2.5 };

fn lamp(keys: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.node("Lamp", keys);
    gltf
}

fn light_of(gltf: &Gltf) -> Light {
    let file = gltf.load();
    *file.scene.light(file.node("Lamp")).unwrap()
}

#[test]
fn mesh_keys_read_the_same_as_people_and_blender_write_them() {
    let clean = json!({
        "visible": false, "exclude_from": ["direct.primary", "widget.shadow"], "light_mask": 0xFFFF_FFFEu32,
        "visibility_flags": 2, "query_flags": 0x8000_0000u32, "cast_shadows": false, "receive_shadows": false, "static": true,
        "queue": 25, "priority": 7, "rendering_distance": 80, "min_pixel_size": 2.5,
    });
    let blender = json!({
        "visible": 0, "exclude_from": ["direct.primary", "widget.shadow"], "light_mask": -2,
        "visibility_flags": 2.0, "query_flags": i32::MIN, "cast_shadows": 0, "receive_shadows": 0.0, "static": 1,
        "queue": 25.0, "priority": 7.0, "rendering_distance": 80.0, "min_pixel_size": 2.5,
    });
    for keys in [clean, blender.to_string().into(), blender] {
        let file = Gltf::triangle().set("nodes/0/extras", json!({"lucerna": keys, "other": [1]})).load();
        let node = file.node("Thing");
        let expected = Object {
            light_mask: !1,
            visibility_flags: Some(2),
            query_flags: Some(1 << 31),
            cast_shadows: false,
            receive_shadows: false,
            is_static: true,
            queue: 25,
            priority: 7,
            limits: LIMITS,
            ..Object::from_parts([file.part()])
        };
        assert_eq!(file.scene.object(node), Some(&expected));
        assert_eq!(file.scene.visible(node), Ok(false));
        assert_eq!(file.scene.exclusion(node), Ok(ExclusionMask::FIRST_PERSON | ExclusionMask::WIDGET.shadows()));
    }
}

#[test]
fn light_keys_reach_their_fields() {
    let gltf = lamp(json!({
        "light": "spot", "diffuse": [1, 0, 0], "specular": [0, 1, 0], "power": 3, "attenuation": [20, 1, -0.5, 0.25],
        "smooth_range": true, "spot": [10, 300, 1.5], "spot_near_clip": 0.5, "light_mask": 1, "visibility_flags": 2,
        "query_flags": 4, "caster_mask": 8, "cast_shadows": true, "rendering_distance": 80, "min_pixel_size": 2.5,
        "parameters": [[1, 0, 0, 0], [0, 0, 0, 1]], "shadow_far_distance": 60, "shadow_near_clip": 0.1, "shadow_far_clip": 9,
        "shadow_bias": 2, "shadow_normal_bias": 3, "shadow_priority": 4, "shadow_resolution": 256, "cascade_count": 3,
        "cascade_splits": [5, 25], "size": [9, 9],
    }));
    let expected = Light {
        kind: LightKind::Spot(Spot { falloff: 1.5, near_clip: 0.5, ..Spot::degrees(10.0, 300.0) }),
        diffuse: Vec3::X,
        specular: Vec3::Y,
        power: 3.0,
        attenuation: Attenuation { smooth_range: true, ..Attenuation::new(20.0, 1.0, -0.5, 0.25) },
        light_mask: 1,
        visibility_flags: Some(2),
        query_flags: Some(4),
        cast_shadows: true,
        caster_mask: 8,
        limits: LIMITS,
    };
    assert_eq!(light_of(&gltf), expected);
    let file = gltf.load();
    let shadow = file.scene.shadow_settings(file.node("Lamp"));
    assert_eq!([shadow.far_distance, shadow.near_clip, shadow.far_clip], [60.0, 0.1, 9.0].map(Some));
    assert_eq!((shadow.depth_bias, shadow.normal_bias, shadow.priority, shadow.resolution), (2.0, 3.0, 4.0, Some(256)));
    assert_eq!((shadow.cascades.count, &shadow.cascades.splits[..]), (Some(3), &[5.0, 25.0][..]));
    assert_eq!(file.scene.light_parameters(file.node("Lamp")), [Vec4::X, Vec4::W]);
}

#[test]
fn each_kind_has_its_defaults_and_ignores_keys_that_it_does_not_use() {
    for (name, kind) in [
        ("point", LightKind::Point),
        ("spot", LightKind::Spot(Spot::degrees(30.0, 40.0))),
        ("directional", LightKind::Directional),
        ("rect", LightKind::Rect { size: Vec2::new(2.0, 3.0) }),
        ("ambient", LightKind::Ambient),
    ] {
        assert_eq!(light_of(&lamp(json!({"light": name, "size": [2, 3]}))), Light::new(kind));
    }
    let unbounded = lamp(json!({"light": "point", "attenuation": [1e39, 1, 0, 0]}));
    assert_eq!(light_of(&unbounded).attenuation.range, f32::INFINITY);
}

#[test]
fn a_nodes_keys_override_its_gltf_light_and_the_keys_of_its_data() {
    let mut gltf = Gltf::triangle();
    let extras = json!({"lucerna": {"power": 2, "light_mask": 6}});
    let sun = json!({"type": "directional", "color": [0, 0, 1], "extras": extras});
    gltf.punctual("Lamp", sun, json!({"light": "point", "power": 5}));
    assert_eq!(light_of(&gltf), Light { light_mask: 6, ..Light::point(Vec3::Z, 5.0, f32::INFINITY) });
    gltf.set("meshes/0/extras/lucerna", json!({"queue": 25, "priority": 1}));
    let file = gltf.set("nodes/0/extras/lucerna/priority", json!(2)).load();
    let object = file.scene.object(file.node("Thing")).unwrap();
    assert_eq!((object.queue, object.priority), (25, 2));
}

#[test]
fn a_scope_lists_every_node_of_a_name() {
    let mut gltf = lamp(json!({"light": "point", "scope": ["Room"], "exclusion_scope": ["Thing"]}));
    gltf.push("nodes", json!({"name": "Room", "children": [0]}));
    gltf.push("nodes", json!({"name": "Room"}));
    let file = gltf.load();
    let found: Vec<_> =
        file.scene.listings(file.node("Lamp")).map(|(node, list)| (file.scene.name(node).unwrap(), list)).collect();
    assert_eq!(found, [("Thing", Listing::Exclusion), ("Room", Listing::Scope), ("Room", Listing::Scope)]);
    assert!(!file.scene.in_scope(file.node("Lamp"), file.node("Thing")));
    gltf.set("nodes/1/extras/lucerna/scope", json!(["Rom"])).assert_refused(&[
        "\"Lamp\"",
        "named \"Rom\"",
        "is \"Room\"",
    ]);
}

#[test]
fn scene_keys_set_the_defaults() {
    let keys = json!({"visibility_flags": 1, "query_flags": 2, "shadow_far_distance": 30});
    let mut gltf = Gltf::triangle();
    gltf.push("scenes", json!({"nodes": [0], "extras": {"lucerna": keys}}));
    assert_eq!(
        *gltf.load().scene.defaults(),
        SceneDefaults { visibility_flags: 1, query_flags: 2, shadow_far_distance: 30.0 }
    );
    gltf.set("scenes/0/extras/lucerna/query_flag", json!(1)).assert_refused(&["scene 0", "is \"query_flags\""]);
}

#[test]
fn other_extras_are_left_alone() {
    for extras in [json!(3), json!("lucerna"), json!([{"lucerna": 1}]), json!({"tool": {"lucerna": 1}}), json!(null)] {
        assert_eq!(Gltf::triangle().set("nodes/0/extras", extras).load().scene.objects().count(), 1);
    }
}

#[test]
fn a_bad_key_names_the_node_and_what_would_do() {
    for (key, value, cause) in [
        ("powr", json!(1), "nearest valid key is \"power\""),
        ("castShadows", json!(1), "nearest valid key is \"cast_shadows\""),
        ("exclude", json!([]), "nearest valid key is \"exclude_from\""),
        ("queue", json!(25), "needs a node with a mesh"),
        ("power", json!("high\nvery"), "expected a number"),
        ("visible", json!(2), "true, false, 0 or 1"),
        ("light", json!("area"), "\"rect\""),
        ("light_mask", json!(1.5), "32 bits"),
        ("light_mask", json!(1u64 << 32), "32 bits"),
        ("diffuse", json!([1, 1]), "[red, green, blue]"),
        ("scope", json!("Thing"), "a list"),
        ("exclude_from", json!(["mirror"]), "not a perspective"),
        ("orbit", json!([1, 0, 0]), "period"),
    ] {
        lamp(json!({"light": "spot"})).set(&format!("nodes/1/extras/lucerna/{key}"), value).assert_refused(&[
            "node 1 \"Lamp\"",
            key,
            cause,
        ]);
    }
    for (keys, cause) in [
        (json!({"light": "spot", "spot": [50, 40, 1]}), "inner angle"),
        (json!({"light": "point", "attenuation": [-1, 1, 0, 0]}), "range"),
        (json!({"power": 1}), "needs a node with a light"),
        (json!("{light: point}"), "not JSON"),
        (json!([1]), "expected an object"),
    ] {
        lamp(keys).assert_refused(&["node 1 \"Lamp\"", cause]);
    }
}
