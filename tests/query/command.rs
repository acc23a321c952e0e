//! `lucerna probe`.

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::assert_near;

const AWKWARD_NAME: &str = "the \"lamp\"\n";

/// Probes a scene with a lamp of 100 cd at (-2, 2, 0), a sun and ambient light, and a shade 1 below the lamp.
fn probe(arguments: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let corners = [-1.0f32, 0.0, -1.0, 1.0, 0.0, -1.0, 0.0, 0.0, 1.0];
    let node =
        |name: &str, y: f32, keys: Value| json!({"name": name, "translation": [-2, y, 0], "extras": {"lucerna": keys}});
    let mut shade = node("shade", 1.0, json!({"query_flags": 16, "light_mask": 2, "exclude_from": ["widget.shadow"]}));
    shade["mesh"] = json!(0);
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2, 3]}],
        "nodes": [
            node(AWKWARD_NAME, 2.0, json!({"light": "point", "power": 100, "attenuation": [1000, 0, 0, 1], "light_mask": 1})),
            node("sky", 0.0, json!({"light": "directional", "power": 1000})),
            node("sky", 0.0, json!({"light": "ambient", "power": 3})),
            shade,
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "shade.bin", "byteLength": 36}],
    });
    std::fs::write(folder.path().join("shade.bin"), corners.map(f32::to_le_bytes).concat()).unwrap();
    std::fs::write(folder.path().join("scene.gltf"), gltf.to_string()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
    command.args(["probe", "scene.gltf"]).args(arguments.split(' ')).current_dir(&folder).output().unwrap()
}

fn printed(arguments: &str) -> String {
    let output = probe(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_point_gets_a_line_of_json_or_a_table() {
    let text = printed("--at -2,0,0 --at -2,4,0 --json");
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let lamp = json!({"name": AWKWARD_NAME, "illuminance": 0.0, "distance": 2.0, "occluded": true});
    assert_eq!((lines.len(), &lines[0]), (2, &json!({"total": 0.0, "lights": [lamp]})));
    assert_near(lines[1]["lights"][0]["illuminance"].as_f64().unwrap(), 25.0);
    let table = printed("--at -2,4,0");
    assert!(table.starts_with("25.0000 lux at -2,4,0\n") && table.lines().count() == 2, "{table}");
}

#[test]
fn each_option_changes_the_total() {
    for (options, expected) in [
        ("--owner shade", 25.0),
        ("--mask 0x10", 0.0),
        ("--mask 10", 25.0),
        ("--perspective widget", 25.0),
        ("--owner shade --radius 1.9", 0.0),
        ("--owner shade --lit-as shade --ambient", 3.0),
        ("--sun", 1000.0),
    ] {
        let report: Value = serde_json::from_str(&printed(&format!("--at -2,0,0 --json {options}"))).unwrap();
        assert_near(report["total"].as_f64().unwrap(), expected);
    }
}

#[test]
fn bad_usage_exits_with_2_and_a_name_that_is_not_one_node_with_1() {
    for (arguments, status, cause) in [
        ("--json", 2, "--at"),
        ("--at 1,2", 2, "three numbers"),
        ("--at 1,2,nan", 2, "three numbers"),
        ("--at 0,0,0 --radius -1", 2, "0 or more"),
        ("--at 0,0,0 --owner nobody", 1, "no node named \"nobody\""),
        ("--at 0,0,0 --owner sky", 1, "several nodes"),
    ] {
        let output = probe(arguments);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{arguments}");
    }
}
