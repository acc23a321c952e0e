//! Skins and morph targets.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use lucerna::glam::{DVec3, Mat4, Quat, Vec3};
use lucerna::import::{ImportOptions, SceneFile};
use lucerna::scene::{Mesh, Transform};
use serde_json::json;

use crate::animation::{node, pointer};
use crate::file::*;

/// The triangle, with targets that move its second corner along +X and its third along +Z.
pub fn morphed() -> Gltf {
    let mut gltf = Gltf::triangle();
    let wider = gltf.accessor(&[[0f32; 3], [1.0, 0.0, 0.0], [0.0; 3]], FLOAT, "VEC3");
    let nearer = gltf.accessor(&[[0f32; 3], [0.0; 3], [0.0, 0.0, 2.0]], FLOAT, "VEC3");
    gltf.primitive()["targets"] = json!([{"POSITION": wider}, {"POSITION": nearer}]);
    gltf
}

/// Adds a skin. "Hip" holds the first corner, "Knee" the third, and they share the second. In a second, the knee turns
/// a quarter about X, from its place at (0, 1, 0).
pub fn skinned(mut gltf: Gltf) -> Gltf {
    gltf.push("nodes", json!({"name": "Hip", "children": [2]}));
    gltf.push("nodes", json!({"name": "Knee", "translation": [0, 1, 0]}));
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)];
    let skin = json!({"joints": [1, 2], "inverseBindMatrices": gltf.accessor(&binds, FLOAT, "MAT4")});
    gltf.set("skins", json!([skin])).set("nodes/0/skin", json!(0));
    gltf.primitive()["attributes"]["JOINTS_0"] =
        gltf.accessor(&[[0u8, 99, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0]], UNSIGNED_BYTE, "VEC4");
    let weights = [[1f32, 0.0, 0.0, 0.0], [0.5, 0.0, 0.0, 0.5], [1.0, 0.0, 0.0, 0.0]];
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.accessor(&weights, FLOAT, "VEC4");
    let turns = [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)].map(|turn| turn.to_array());
    gltf.animate(node(2, "rotation"), "LINEAR", &[0.0, 1.0], &turns);
    gltf
}

const BENT: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.5, -0.5], [0.0, 1.0, 1.0]];

fn mesh(file: &SceneFile, name: &str) -> Arc<Mesh> {
    let node = file.node(name);
    file.scene.posed_mesh(node, file.scene.object(node).unwrap().parts[0].mesh).unwrap()
}

#[track_caller]
fn assert_corners(file: &SceneFile, name: &str, expected: [[f32; 3]; 3]) {
    let (mesh, world) = (mesh(file, name), file.scene.world_transform(file.node(name)).unwrap());
    let corners = Vec::from_iter(mesh.positions().iter().map(|at| world.point(at.as_dvec3()).as_vec3().to_array()));
    assert_eq!(triangles(&corners, mesh.indices()), triangles(&expected, &[0, 1, 2]));
    let most = mesh.positions().iter().fold(Vec3::NEG_INFINITY, |most, &at| most.max(at));
    assert_eq!(mesh.bounds().max.as_vec3(), most);
    assert!(file.scene.local_bounds(file.node(name)).distance_squared(most.into()) == 0.0);
}

#[track_caller]
fn assert_direction(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(Vec3::from(expected).normalize(), 1e-3), "{found}, expected {expected:?}");
}

#[test]
fn weights_come_from_a_curve_or_the_node_or_the_mesh() {
    let with = |wider: f32, nearer: f32| [[0.0; 3], [1.0 + wider, 0.0, 0.0], [0.0, 2.0, 2.0 * nearer]];
    let mut gltf = morphed();
    gltf.set("meshes/0/weights", json!([0.5, 0]));
    gltf.push("nodes", json!({"name": "Set", "mesh": 0, "weights": [0, -1]}));
    gltf.push("nodes", json!({"name": "Moving", "mesh": 0}));
    gltf.push("nodes", json!({"name": "Twin", "mesh": 0}));
    gltf.animate(node(2, "weights"), "LINEAR", &[0.0, 1.0], &[[0.0], [1.0], [4.0], [0.0]]);
    let mut file = gltf.load();
    assert_corners(&file, "Moving", with(0.5, 0.0));
    file.pose(15).unwrap();
    for (name, wider, nearer) in [("Thing", 0.5, 0.0), ("Set", 0.0, -1.0), ("Moving", 1.0, 0.75)] {
        assert_corners(&file, name, with(wider, nearer));
    }
    assert_eq!(file.scene.object(file.node("Set")).unwrap().parts[0], file.part());
    // With no normals in the file, they are those of the triangle as it is now.
    assert_direction(mesh(&file, "Set").to_data().normals[0], [0.0, 1.0, 1.0]);

    let mut file = gltf.animate(pointer("/meshes/0/weights"), "STEP", &[0.0], &[[3.0], [2.0]]).load();
    file.pose(15).unwrap();
    for (name, wider, nearer) in [("Twin", 3.0, 2.0), ("Set", 0.0, -1.0), ("Moving", 1.0, 0.75)] {
        assert_corners(&file, name, with(wider, nearer));
    }
}

#[test]
fn only_joints_place_a_skin_and_they_carry_lights() {
    let mut gltf = skinned(Gltf::triangle());
    gltf.set("nodes/0/translation", json!([5, 6, 7])).set("nodes/0/scale", json!([2, 4, 0.5]));
    gltf.node("Lamp", json!({"light": "point"}));
    let mut file = gltf.set("nodes/2/children", json!([3])).set("nodes/3/translation", json!([0, 1, 0])).load();
    assert_corners(&file, "Thing", TRIANGLE);
    file.pose(60).unwrap();
    assert_corners(&file, "Thing", BENT);
    assert!(file.scene.placement(file.node("Lamp")).unwrap().position.abs_diff_eq(DVec3::new(0.0, 1.0, 1.0), 1e-5));
    file.scene.set_transform(file.node("Hip"), Transform::at(3.0, 0.0, 0.0)).unwrap();
    file.pose(60).unwrap();
    assert_corners(&file, "Thing", BENT.map(|[x, y, z]| [x + 3.0, y, z]));
}

#[test]
fn a_second_set_of_joints_counts_and_weights_are_scaled_to_one() {
    let mut gltf = skinned(Gltf::triangle());
    gltf.primitive()["attributes"]["JOINTS_1"] = gltf.accessor(&[[1u16; 4]; 3], UNSIGNED_SHORT, "VEC4");
    gltf.primitive()["attributes"]["WEIGHTS_1"] =
        gltf.accessor(&[[0f32, 3.0, 0.0, 0.0], [0.0; 4], [0.0; 4]], FLOAT, "VEC4");
    let mut file = gltf.load();
    file.pose(60).unwrap();
    assert_corners(&file, "Thing", [[0.0, 0.75, -0.75], BENT[1], BENT[2]]);
}

#[test]
fn normals_and_tangents_are_morphed_and_then_skinned() {
    let mut gltf = skinned(morphed());
    gltf.primitive()["attributes"]["NORMAL"] = gltf.accessor(&[Vec3::Z; 3], FLOAT, "VEC3");
    gltf.primitive()["attributes"]["TANGENT"] = gltf.accessor(&[[1f32, 0.0, 0.0, -1.0]; 3], FLOAT, "VEC4");
    gltf.primitive()["targets"][1]["NORMAL"] = gltf.accessor(&[Vec3::X; 3], FLOAT, "VEC3");
    gltf.primitive()["targets"][1]["TANGENT"] = gltf.accessor(&[Vec3::NEG_Z; 3], FLOAT, "VEC3");
    let mut file = gltf.set("nodes/0/weights", json!([0, 1])).set("nodes/2/scale", json!([2, 1, 1])).load();
    file.pose(60).unwrap();
    let data = mesh(&file, "Thing").to_data();
    let third = data.positions.iter().position(|at| at.abs_diff_eq(Vec3::new(0.0, -1.0, 1.0), 1e-4)).unwrap();
    assert_direction(data.normals[third], [0.5, -1.0, 0.0]);
    assert_direction(data.tangents[third].truncate(), [2.0, 1.0, 0.0]);
    assert_eq!(data.tangents[third].w, -1.0);
}

/// Preparing a mesh reorders its vertices, drops unused ones, and splits those whose tangents or normals disagree.
#[test]
fn offsets_stay_with_their_vertices() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut vectors = || Vec::from_iter((0..3000).map(|_| [0; 3].map(|_| f32::from(random.i8(..)))));
    let [positions, offsets, normals, uvs] = [0; 4].map(|_| vectors());
    let moved = Vec::from_iter(positions.iter().zip(&offsets).map(|(a, b)| [0, 1, 2].map(|i| a[i] + b[i])));
    for (corners, has_normals) in [(2700, true), (6000, true), (2700, false)] {
        let indices = Vec::from_iter((0..corners).map(|_| random.u32(..3000)));
        let mut gltf = Gltf::triangle();
        *gltf.primitive() = json!({
            "attributes": {
                "POSITION": gltf.accessor(&positions, FLOAT, "VEC3"),
                "NORMAL": has_normals.then(|| gltf.accessor(&normals, FLOAT, "VEC3")),
                "TEXCOORD_0": gltf.accessor(&uvs, FLOAT, "VEC2"),
            },
            "indices": gltf.accessor(&indices, UNSIGNED_INT, "SCALAR"),
            "targets": [{"POSITION": gltf.accessor(&offsets, FLOAT, "VEC3")}],
        });
        assert!(gltf.set("nodes/0/weights", json!([1])).load().triangles() == triangles(&moved, &indices));
    }
}

#[test]
fn the_scene_changes_only_when_the_pose_does() {
    let mut file = skinned(Gltf::triangle()).set("animations/0/samplers/0/interpolation", json!("STEP")).load();
    let at_rest = file.scene.cursor();
    for (frame, is_kept) in [(0, true), (59, true), (60, false)] {
        file.pose(frame).unwrap();
        assert_eq!(file.scene.cursor() == at_rest, is_kept, "frame {frame}");
    }
}

#[test]
fn a_broken_skin_or_target_names_its_item() {
    let mut gltf = skinned(morphed());
    gltf.animate(node(0, "weights"), "STEP", &[0.0], &[[0.0], [1.0]]).load();
    for (path, value, words) in [
        ("nodes/0/skin", json!(1), ["\"Thing\"", "skin 1 does not exist"]),
        ("skins/0/joints", json!([1, 9]), ["skin 0", "node 9 does not exist"]),
        ("skins/0/joints", json!([1]), ["\"Thing\"", "joint 1, past the 1 of its skin"]),
        ("skins/0/joints", json!([1, 2, 0]), ["skin 0", "2 matrices for 3 joints"]),
        ("skins/0/inverseBindMatrices", json!(0), ["skin 0", "MAT4 is needed"]),
        ("meshes/0/primitives/0/attributes/WEIGHTS_0", json!(null), ["\"Shape\"", "only one of JOINTS_0 and"]),
        ("meshes/0/primitives/0/attributes/JOINTS_0", json!(5), ["JOINTS_0", "not all numbers of joints"]),
        ("accessors/2/count", json!(2), ["target 1, POSITION", "2 elements for 3 vertices"]),
        ("accessors/9/count", json!(1), ["\"Thing\"", "1 weights for 2 morph targets"]),
        ("nodes/0/weights", json!([1e30, 0]), ["\"Thing\"", "morph weight"]),
    ] {
        gltf.clone().set(path, value).assert_refused(&words);
    }
    let outside = gltf.set("scenes", json!([{"nodes": [0]}])).load();
    assert!(outside.warnings[0].contains("joints outside the scene"));
    assert_corners(&outside, "Thing", TRIANGLE);
}

#[test]
fn skins_are_counted_for_all_nodes_before_any_is_set() {
    let mut gltf = Gltf::triangle();
    let (joints, wearers) = (vec![json!({}); 65_536], vec![json!({"mesh": 0, "skin": 0}); 700]);
    gltf.set("nodes", [joints, wearers].concat().into()).set("skins", json!([{"joints": Vec::from_iter(0..65_536)}]));
    let taken = allocation_counter::measure(|| gltf.assert_refused(&["limit of 8192 MiB"]));
    // The 655 skins that fit the limit would take four times this.
    assert!(taken.bytes_max < 128 << 20, "{taken:?}");
}

#[test]
fn morph_targets_are_counted_as_they_are_read_and_as_they_are_kept() {
    let (folder, mut gltf) = (tempfile::tempdir().unwrap(), Gltf::triangle());
    let points = gltf.accessor(&TRIANGLE.repeat(1000), FLOAT, "VEC3");
    gltf.primitive()["attributes"]["POSITION"] = points.clone();
    gltf.primitive()["targets"] = vec![json!({"POSITION": points, "NORMAL": points, "TANGENT": points}); 100].into();
    let within = |max_bytes| {
        write_and_load(&folder.path().join("a.glb"), &gltf.glb(), &ImportOptions { max_bytes, ..Default::default() })
    };
    // 300,000 offsets of 36 and of 32 bytes are 19.5 MiB.
    assert_refused(within(19 << 20), &["limit of 19 MiB"]);
    assert!(within(22 << 20).is_ok());
}

#[test]
fn an_empty_list_takes_joints_away() {
    let mut file = skinned(Gltf::triangle()).load();
    let (thing, scene) = (file.node("Thing"), &mut file.scene);
    for joints in [&[][..], &[Transform::IDENTITY], &[]] {
        scene.set_joint_transforms(thing, joints).unwrap();
        assert_eq!(scene.is_posed(thing), !joints.is_empty());
    }
}
