//! Animated nodes and lights.

use std::f32::consts::{FRAC_PI_2, PI};

use lucerna::glam::{DVec3, Mat3, Quat, Vec3};
use lucerna::import::{ImportOptions, SceneFile};
use lucerna::scene::{LightKind, Transform};
use serde_json::{Value, json};

use crate::file::*;

pub fn node(index: usize, path: &str) -> Value {
    json!({"node": index, "path": path})
}

pub fn pointer(pointer: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
}

impl Gltf {
    /// Adds an animation with one channel.
    pub fn animate<const N: usize>(
        &mut self,
        target: Value,
        kind: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) -> &mut Self
    where
        [f32; N]: bytemuck::Pod,
    {
        let input = self.accessor(times, FLOAT, "SCALAR");
        let output = self.accessor(values, FLOAT, ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1]);
        let sampler = json!({"input": input, "output": output, "interpolation": kind});
        self.push("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}));
        self
    }
}

fn posed(file: &mut SceneFile, frame: i64) -> Transform {
    file.pose(frame).unwrap();
    file.scene.transform(file.node("Thing")).unwrap()
}

fn along_x<const N: usize>(values: [f32; N]) -> [[f32; 3]; N] {
    values.map(|x| [x, 0.0, 0.0])
}

#[track_caller]
fn assert_xs(file: &mut SceneFile, cases: &[(i64, f64)]) {
    for &(frame, x) in cases {
        let found = posed(file, frame).translation;
        assert!(found.abs_diff_eq(DVec3::X * x, 1e-5), "frame {frame}: {found}, expected {x}");
    }
}

#[test]
fn steps_and_lines_hold_before_their_first_key_and_then_loop() {
    let with = |kind| {
        Gltf::triangle().animate(node(0, "translation"), kind, &[0.1, 0.3, 1.0], &along_x([2.0, 4.0, 11.0])).load()
    };
    assert_xs(&mut with("STEP"), &[(0, 2.0), (17, 2.0), (18, 4.0), (59, 4.0), (60, 11.0), (61, 2.0), (-1, 4.0)]);
    let far = 60_000_000_000;
    assert_xs(
        &mut with("LINEAR"),
        &[(3, 2.0), (12, 3.0), (30, 6.0), (60, 11.0), (90, 6.0), (-48, 3.0), (far + 12, 3.0)],
    );
}

#[test]
fn a_spline_with_the_slopes_of_a_cubic_is_that_cubic() {
    let (cubic, slope) = (|t: f32| t * t * t - 2.0 * t, |t: f32| 3.0 * t * t - 2.0);
    // The first tangent and the last lead nowhere.
    let keys =
        along_x([99.0, cubic(0.0), slope(0.0), slope(0.5), cubic(0.5), slope(0.5), slope(2.5), cubic(2.5), 99.0]);
    let mut file = Gltf::triangle().animate(node(0, "translation"), "CUBICSPLINE", &[0.0, 0.5, 2.5], &keys).load();
    assert_xs(&mut file, &[0, 7, 30, 45, 111, 150].map(|frame| (frame, cubic(frame as f32 / 60.0).into())));
}

#[test]
fn rotations_turn_evenly_the_short_way_and_keep_the_rest_of_the_transform() {
    let (start, end) = (Quat::IDENTITY.to_array(), Quat::from_rotation_z(2.0));
    let mut line = Gltf::triangle();
    line.set("nodes/0/scale", json!([1, -2, 3])).set("nodes/0/translation", json!([1e7 + 0.125, 0, 0]));
    let mut spline = line.clone();
    line.animate(node(0, "rotation"), "LINEAR", &[0.0, 1.0], &[start, (-end).to_array()]);
    let keys = [[0.0; 4], start, [0.0; 4], [0.0; 4], end.to_array(), [0.0; 4]];
    spline.animate(pointer("/nodes/0/rotation"), "CUBICSPLINE", &[0.0, 1.0], &keys);
    for (gltf, frame, angle) in [(&line, 15, 0.5), (&line, 45, 1.5), (&spline, 30, 1.0)] {
        let found = posed(&mut gltf.load(), frame);
        let expected = Mat3::from_rotation_z(angle) * Mat3::from_diagonal(Vec3::new(1.0, -2.0, 3.0));
        assert!(found.linear.abs_diff_eq(expected, 1e-4), "{found:?}");
        assert_eq!(found.translation.x, 1e7 + 0.125);
    }
}

#[test]
fn a_scaled_node_keeps_its_rotation_and_carries_its_children() {
    let turned = [
        ("rotation", json!(Quat::from_rotation_z(FRAC_PI_2).to_array())),
        ("matrix", json!([0, 5, 0, 0, -5, 0, 0, 0, 0, 0, 5, 0, 0, 0, 0, 1])),
    ];
    for (key, value) in turned {
        let mut gltf = Gltf::triangle();
        gltf.push("nodes", json!({"name": "Tip", "translation": [1, 0, 0]}));
        gltf.set("nodes/0/children", json!([1])).set(&format!("nodes/0/{key}"), value);
        let mut file = gltf.animate(node(0, "scale"), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [3.0; 3]]).load();
        file.pose(30).unwrap();
        assert!(file.scene.world_transform(file.node("Tip")).unwrap().translation.abs_diff_eq(DVec3::Y * 2.0, 1e-5));
    }
}

#[test]
fn animations_play_together_unless_they_clash_or_one_is_chosen() {
    let mut gltf = Gltf::triangle();
    gltf.animate(node(0, "translation"), "STEP", &[0.0], &along_x([1.0]));
    gltf.animate(node(0, "translation"), "STEP", &[0.0], &along_x([2.0]));
    gltf.animate(node(0, "scale"), "STEP", &[0.0], &[[3.0; 3]]).set("animations/1/name", json!("Run"));
    let folder = tempfile::tempdir().unwrap();
    let with = |name: Option<&str>| {
        let options = ImportOptions { animation: name.map(String::from), ..Default::default() };
        write_and_load(&folder.path().join("a.glb"), &gltf.glb(), &options)
    };
    for (name, x, scale) in [(None, 1.0, 3.0), (Some("Run"), 2.0, 1.0), (Some("2"), 0.0, 3.0)] {
        assert_eq!(posed(&mut with(name).unwrap(), 5), Transform::at(x, 0.0, 0.0).scaled(Vec3::splat(scale)));
    }
    assert_refused(with(Some("Walk")), &["\"Walk\"", "has 3", "\"Run\""]);
}

#[test]
fn pointers_drive_every_node_of_a_light_and_visibility() {
    let light = |path: &str| pointer(&format!("/extensions/KHR_lights_punctual/lights/0/{path}"));
    let mut gltf = Gltf::triangle();
    gltf.punctual("Lamp", json!({"type": "spot", "spot": {"innerConeAngle": 0.5}}), json!({}));
    gltf.push("nodes", json!({"name": "Twin", "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    gltf.animate(light("color"), "LINEAR", &[0.0, 1.0], &[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    for (path, values) in [("intensity", [0.0, 8.0]), ("range", [2.0, 6.0]), ("spot/outerConeAngle", [0.0, 1.0])] {
        gltf.animate(light(path), "LINEAR", &[0.0, 1.0], &values.map(|value| [value]));
    }
    let mut inner = gltf.clone();
    inner.animate(light("spot/innerConeAngle"), "STEP", &[0.0], &[[0.125]]);
    gltf.animate(pointer("/nodes/1/extensions/KHR_node_visibility/visible"), "STEP", &[0.0, 0.5, 2.0], &[[0.0]; 3]);
    gltf.json["animations"][4]["samplers"][0]["output"] = gltf.accessor(&[1u8, 0, 1], UNSIGNED_BYTE, "SCALAR");
    let (mut file, mut narrow) = (gltf.load(), inner.load());
    for (frame, t) in [(15, 0.25), (45, 0.75), (0, 0.0)] {
        for (file, inner) in [(&mut narrow, 0.25), (&mut file, 1f32)] {
            file.pose(frame).unwrap();
            for light in ["Lamp", "Twin"].map(|name| file.scene.light(file.node(name)).unwrap()) {
                let (color, LightKind::Spot(spot)) = (Vec3::new(1.0 - t, t, 0.0), light.kind) else { panic!() };
                assert_eq!((light.diffuse, light.specular), (color, color));
                assert_eq!((light.power, light.attenuation.range), (8.0 * t, 2.0 + 4.0 * t));
                assert_eq!((spot.inner, spot.outer), (inner.min(2.0 * t), 2.0 * t));
            }
        }
        assert_eq!(file.scene.is_shown(file.node("Lamp")), t < 0.5);
    }
    assert_eq!(file.warnings, [""; 0]);
}

#[test]
fn other_targets_hold_still_with_one_warning() {
    let mut gltf = Gltf::triangle();
    gltf.animate(pointer("/materials/0/alphaCutoff"), "STEP", &[0.0], &[[0.1]]);
    let file = gltf.animate(pointer("/cameras/0/perspective/yfov"), "STEP", &[0.0], &[[PI]]).load();
    assert!(file.animation.is_empty());
    assert!(matches!(&file.warnings[..], [warning] if warning.contains("holds still")));
}

#[test]
fn a_broken_animation_names_its_channel_or_sampler() {
    let (moved, three) = (node(0, "translation"), along_x([1.0, 2.0, 3.0]));
    for (target, kind, times, values, words) in [
        (&moved, "LINEAR", &[0.0, 2.0, 1.0][..], &three[..], ["sampler 0, input, accessor 1", "out of order"]),
        (&moved, "LINEAR", &[], &[], ["sampler 0", "no times"]),
        (&moved, "LINEAR", &[f32::NAN], &three[..1], ["accessor 1", "NaN"]),
        (&moved, "LINEAR", &[0.0, 1.0], &three, ["channel 0, output", "3 elements, where 2 times need 2"]),
        (&moved, "CUBICSPLINE", &[0.0, 1.0, 2.0], &three, ["accessor 2", "need 9"]),
        (&moved, "STEP", &[0.0], &along_x([1e30]), ["accessor 2", "past the limit"]),
        (&moved, "BEZIER", &[0.0], &three[..1], ["animations[0].samplers[0].interpolation", "BEZIER"]),
        (&node(0, "rotation"), "STEP", &[0.0], &three[..1], ["animation 0", "VEC4 is needed"]),
        (&node(7, "scale"), "STEP", &[0.0], &three[..1], ["channel 0", "node 7 does not exist"]),
    ] {
        Gltf::triangle().animate(target.clone(), kind, times, values).assert_refused(&words);
    }
}
