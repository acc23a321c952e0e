//! Transforms, scenes, cameras, glTF lights, instances and orbits.

use std::f32::consts::FRAC_PI_2;
use std::f64::consts::TAU;

use lucerna::glam::{DVec3, Vec3};
use lucerna::import::SceneFile;
use lucerna::scene::{Attenuation, Light, LightKind, Projection, Spot, Transform};
use serde_json::json;

use crate::file::*;

#[test]
fn transforms_compose_and_keep_millimetres_far_out() {
    let mut gltf = Gltf::triangle();
    // A quarter turn about Y, rounded as files have it.
    let turned = json!({"translation": [1_600_000.001, 0, 0], "rotation": [0, 0.707, 0, 0.707], "scale": [2, 1, -1], "children": [0]});
    gltf.push("nodes", turned);
    gltf.push(
        "nodes",
        json!({"matrix": [1, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, -1_600_000.002, 1], "children": [1]}),
    );
    let file = gltf.set("nodes/0/translation", json!([1, 1, 1])).load();
    let found = file.scene.world_transform(file.node("Thing")).unwrap();
    assert!(found.translation.abs_diff_eq(DVec3::new(1_599_999.001, 3.0, -1_600_002.002), 1e-5), "{found:?}");
    assert!(found.is_mirrored());
}

#[test]
fn a_deep_hierarchy_loads_with_every_node_in_a_scope() {
    const DEPTH: usize = 100_000;
    let mut gltf = Gltf::triangle();
    for child in 0..DEPTH {
        gltf.push("nodes", json!({"name": "Link", "children": [child], "translation": [1, 0, 0]}));
    }
    gltf.node("Lamp", json!({"light": "point", "scope": ["Link"]}));
    let file = gltf.load();
    assert_eq!(file.scene.world_transform(file.node("Thing")).unwrap().translation.x, DEPTH as f64);
    assert!(file.scene.in_scope(file.node("Lamp"), file.node("Thing")));
}

#[test]
fn only_the_default_or_the_chosen_scene_is_loaded() {
    let mut gltf = Gltf::triangle();
    gltf.node("Other", json!({}));
    let names = |file: SceneFile| file.scene.nodes().map(|node| file.scene.name(node).unwrap()).collect::<String>();
    assert_eq!(names(gltf.load()), "ThingOther");
    assert_eq!(names(gltf.set("scenes", json!([{"nodes": [0]}, {"nodes": [1]}])).load()), "Thing");
    assert_eq!(names(gltf.set("scene", json!(1)).load()), "Other");

    let (folder, bytes) = (tempfile::tempdir().unwrap(), gltf.set("scenes/0/name", json!("Day")).glb());
    let chosen = |scene: &str| {
        let options = lucerna::import::ImportOptions { scene: Some(scene.into()), ..Default::default() };
        write_and_load(&folder.path().join("level.glb"), &bytes, &options)
    };
    assert_eq!(["Day", "0", "1"].map(|scene| names(chosen(scene).unwrap())), ["Thing", "Thing", "Other"]);
    assert_refused(chosen("2"), &["no scene has the name or index \"2\"", "Day"]);
}

#[test]
fn cameras_come_in_the_files_order() {
    let mut gltf = Gltf::triangle();
    gltf.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.5}}));
    gltf.push("cameras", json!({"name": "Map", "orthographic": {"xmag": 9, "ymag": 2, "znear": 0, "zfar": 50}}));
    gltf.push("nodes", json!({"name": "Eye", "camera": 0}));
    let file = gltf.set("nodes/0/camera", json!(1)).load();
    let found: Vec<_> = file.cameras.iter().map(|it| (it.name.as_deref().unwrap(), it.node, it.projection)).collect();
    let eye = Projection::Perspective { vertical_fov: 0.7, near: 0.5, far: f32::INFINITY };
    let map = Projection::Orthographic { height: 4.0, near: 0.0, far: 50.0 };
    assert_eq!(found, [("Eye", file.node("Eye"), eye), ("Map", file.node("Thing"), map)]);
}

#[test]
fn gltf_lights_map_to_ours() {
    let mut gltf = Gltf::triangle();
    let cone = json!({"innerConeAngle": 0.25, "outerConeAngle": 0.5});
    gltf.punctual("Bulb", json!({"type": "point", "color": [1, 0, 0], "intensity": 7, "range": 3}), json!({}));
    gltf.punctual("Torch", json!({"type": "spot", "spot": cone}), json!({}));
    gltf.punctual("Plain", json!({"type": "spot", "spot": {}}), json!({}));
    gltf.punctual("Sun", json!({"type": "directional"}), json!({}));
    let file = gltf.load();
    let light = |name| *file.scene.light(file.node(name)).unwrap();
    let law = Attenuation { range: f32::INFINITY, constant: 0.0, linear: 0.0, quadratic: 1.0, smooth_range: true };
    let white = |kind| Light { specular: Vec3::ONE, attenuation: law, ..Light::new(kind) };
    let spot = |inner, outer| white(LightKind::Spot(Spot { inner, outer, falloff: 2.0, near_clip: 0.0 }));
    let attenuation = Attenuation { range: 3.0, ..law };
    assert_eq!(
        light("Bulb"),
        Light { diffuse: Vec3::X, specular: Vec3::X, power: 7.0, attenuation, ..white(LightKind::Point) }
    );
    assert_eq!([light("Torch"), light("Plain")], [spot(0.5, 1.0), spot(0.0, FRAC_PI_2)]);
    assert_eq!(light("Sun"), Light { cast_shadows: true, ..white(LightKind::Directional) });
}

#[test]
fn node_visibility_is_inherited_and_our_key_overrides_it() {
    let mut gltf = Gltf::triangle();
    gltf.push("nodes", json!({"children": [0], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    let shown = |file: SceneFile| file.scene.is_shown(file.node("Thing"));
    assert!(!shown(gltf.load()));
    assert!(shown(gltf.set("nodes/1/extras/lucerna/visible", json!(true)).load()));
}

#[test]
fn instances_become_children_with_the_nodes_keys() {
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": gltf.accessor(&[[1f32, 0.0, 0.0], [5.0, 0.0, 0.0]], FLOAT, "VEC3"),
        "ROTATION": gltf.accessor(&[[0i8, 0, 0, 127], [0, 0, 127, 0]], BYTE, "VEC4"),
        "SCALE": gltf.accessor(&[[1f32; 3], [2.0; 3]], FLOAT, "VEC3"),
    });
    gltf.set("accessors/2/normalized", json!(true))
        .set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes);
    let file = gltf.set("nodes/0/translation", json!([0, 10, 0])).set("nodes/0/extras/lucerna/queue", json!(25)).load();
    let tip = |node| file.scene.world_transform(node).unwrap().point(DVec3::X).to_array();
    let found: Vec<_> = file.scene.objects().map(|(node, object)| (tip(node), object.queue)).collect();
    assert_eq!(found, [([2.0, 10.0, 0.0], 25), ([3.0, 10.0, 0.0], 25)]);
    gltf.set("accessors/1/count", json!(1)).assert_refused(&["\"Thing\"", "instances", "differ in count"]);
}

#[test]
fn orbits_follow_the_formula() {
    let mut file = Gltf::triangle()
        .set("nodes/0/extras/lucerna/orbit", json!([2, 4, 0]))
        .set("nodes/0/translation", json!([1, 2, 3]))
        .load();
    let mut circles = vec![(file.node("Thing"), DVec3::new(1.0, 2.0, 3.0), 2.0, 4.0, 0.0)];
    let mut random = fastrand::Rng::with_seed(2);
    for index in 0..1000 {
        let node = file.scene.add_node(None, Transform::IDENTITY).unwrap();
        let period = (0.5 + 9.0 * random.f64()) * if random.bool() { 1.0 } else { -1.0 };
        let (rest, phase) = (DVec3::splat(f64::from(index)), 40.0 * random.f64() - 20.0);
        file.orbits.add(node, rest, 1.0, period, phase);
        circles.push((node, rest, 1.0, period, phase));
    }
    for frame in [-20, 0, 1, 120, 59, 1_000_000] {
        file.orbits.pose(&mut file.scene, frame).unwrap();
        for &(node, rest, radius, period, phase) in &circles {
            let angle = TAU * (frame as f64 / 60.0) / period + phase;
            let expected = rest + radius * DVec3::new(angle.cos(), 0.0, angle.sin());
            assert!(file.scene.transform(node).unwrap().translation.abs_diff_eq(expected, 1e-9));
        }
    }
}
