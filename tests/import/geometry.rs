//! Accessors, primitive modes and compression.

use lucerna::scene::{Shading, Topology};
use serde_json::json;

use crate::file::*;

const SQUARE: [[f32; 3]; 5] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.], [0., 2., 0.]];

fn square() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["attributes"]["POSITION"] = gltf.accessor(&SQUARE, FLOAT, "VEC3");
    gltf
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, expected) in [(5, [0, 1, 2, 2, 1, 3, 2, 3, 4]), (6, [0, 1, 2, 0, 2, 3, 0, 3, 4])] {
        let mut gltf = square();
        gltf.primitive()["mode"] = mode.into();
        assert_eq!(gltf.load().triangles(), triangles(&SQUARE, &expected));
        gltf.primitive()["indices"] = gltf.accessor(&[0u8, 1], UNSIGNED_BYTE, "SCALAR");
        assert!(gltf.load().triangles().is_empty());
    }
}

#[test]
fn points_and_lines_are_listed_and_unlit_without_normals() {
    let cases: [(u32, Topology, &[usize]); 4] = [
        (0, Topology::Points, &[0, 1, 2, 3]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
    ];
    for (mode, topology, corners) in cases {
        let mut gltf = square();
        gltf.primitive()["mode"] = mode.into();
        gltf.primitive()["indices"] = gltf.accessor(&[0u8, 1, 2, 3], UNSIGNED_BYTE, "SCALAR");
        let file = gltf.load();
        let part = file.scene.object(file.node("Thing")).unwrap().parts[0];
        let data = file.scene.mesh(part.mesh).unwrap().to_data();
        let found: Vec<[f32; 3]> = data.indices.iter().map(|&index| data.positions[index as usize].into()).collect();
        assert_eq!((data.topology, found), (topology, corners.iter().map(|&corner| SQUARE[corner]).collect()));
        assert_eq!((file.material().shading, file.warnings.len()), (Shading::Unlit, 0));
    }
}

#[test]
fn indices_of_every_size_pick_from_a_shared_vertex_list() {
    let mut gltf = square();
    for indices in [
        gltf.accessor(&[4u8, 1, 3], UNSIGNED_BYTE, "SCALAR"),
        gltf.accessor(&[4u16, 1, 3], UNSIGNED_SHORT, "SCALAR"),
        gltf.accessor(&[4u32, 1, 3], UNSIGNED_INT, "SCALAR"),
    ] {
        gltf.primitive()["indices"] = indices;
        assert_eq!(gltf.load().triangles(), triangles(&SQUARE, &[4, 1, 3]));
    }
}

#[test]
fn interleaved_elements_are_read_at_their_offset_and_stride() {
    let mut gltf = Gltf::triangle();
    let rows = TRIANGLE.map(|position| [[9.0; 3], position]);
    gltf.primitive()["attributes"]["POSITION"] = gltf.accessor(&rows, FLOAT, "VEC3");
    gltf.set("bufferViews/1/byteStride", json!(24)).set("accessors/1/byteOffset", json!(12));
    assert_eq!(gltf.load().triangles(), triangles(&TRIANGLE, &[0, 1, 2]));
}

#[test]
fn quantised_components_follow_the_formulas_of_gltf() {
    fn check<T: bytemuck::Pod + Into<f32>>(values: [T; 3], component: u32, one: f32) {
        let rows = [0, 1, 2].map(|first| [0, 1, 2].map(|i| values[(first + i) % 3]));
        let mut gltf = Gltf::triangle();
        gltf.primitive()["attributes"]["POSITION"] = gltf.accessor(&rows, component, "VEC3");
        gltf.set("extensionsRequired", json!(["KHR_mesh_quantization"]));
        assert_eq!(gltf.load().triangles(), triangles(&rows.map(|row| row.map(T::into)), &[0, 1, 2]));
        let unit = rows.map(|row| row.map(|value| (value.into() / one).max(-1.0)));
        assert_eq!(gltf.set("accessors/1/normalized", json!(true)).load().triangles(), triangles(&unit, &[0, 1, 2]));
    }
    check([-128i8, 127, -30], BYTE, 127.0);
    check([0u8, 255, 51], UNSIGNED_BYTE, 255.0);
    check([-32768i16, 32767, -9000], SHORT, 32767.0);
    check([0u16, 65535, 40000], UNSIGNED_SHORT, 65535.0);
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    let mut gltf = Gltf::triangle();
    let sparse = json!({
        "count": 2,
        "indices": {"bufferView": gltf.view(&[0u16, 2]), "componentType": UNSIGNED_SHORT},
        "values": {"bufferView": gltf.view(&[[7f32; 3], [4.0; 3], [5.0; 3]]), "byteOffset": 12},
    });
    gltf.set("accessors/0/sparse", sparse);
    assert_eq!(gltf.load().triangles(), triangles(&[[4.0; 3], TRIANGLE[1], [5.0; 3]], &[0, 1, 2]));
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(gltf.load().triangles(), triangles(&[[4.0; 3], [0.0; 3], [5.0; 3]], &[0, 1, 2]));
    gltf.set("accessors/0/count", json!(2)).assert_refused(&["accessor 0", "sparse", "index 2"]);
}

#[test]
fn primitives_that_differ_only_in_material_share_a_mesh() {
    let mut gltf = Gltf::triangle();
    let painted = gltf.primitive().clone();
    let file = gltf.set("meshes/0/primitives", json!([painted, {"attributes": {"POSITION": 0}}])).load();
    let [first, second] = file.scene.object(file.node("Thing")).unwrap().parts[..] else { panic!() };
    assert!(first.mesh == second.mesh && first.material != second.material);
}

/// The square, with positions and indices in views 2 and 3, compressed, over a fallback buffer that has no data.
pub fn compressed(extension: &str, index_mode: &str, index_size: usize) -> Gltf {
    let indices = [0, 1, 2, 2, 1, 3];
    let encode = if index_mode == "TRIANGLES" { meshopt::encode_index_buffer } else { meshopt::encode_index_sequence };
    let filtered = meshopt::encode_filter_exp(&SQUARE, 16, meshopt::EncodeExpMode::Separate);
    let mut gltf = square();
    let index_type = if index_size == 2 { UNSIGNED_SHORT } else { UNSIGNED_INT };
    for (bytes, mode, count, stride, component, kind) in [
        (meshopt::encode_vertex_buffer(&filtered).unwrap(), "ATTRIBUTES", 5, 12, FLOAT, "VEC3"),
        (encode(&indices, 5).unwrap(), index_mode, 6, index_size, index_type, "SCALAR"),
    ] {
        let view = gltf.view(&bytes);
        let mut packed = gltf.json["bufferViews"][view].take();
        (packed["mode"], packed["count"], packed["byteStride"]) = (mode.into(), count.into(), stride.into());
        packed["filter"] = (if mode == "ATTRIBUTES" { "EXPONENTIAL" } else { "NONE" }).into();
        gltf.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": count * stride, "extensions": {extension: packed}});
        gltf.push("accessors", json!({"bufferView": view, "componentType": component, "type": kind, "count": count}));
    }
    gltf.push("buffers", json!({"byteLength": 100}));
    *gltf.set("extensionsRequired", json!([extension])).primitive() =
        json!({"attributes": {"POSITION": 2}, "indices": 3});
    gltf
}

#[test]
fn meshopt_views_are_decompressed() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        for (mode, size) in [("TRIANGLES", 2), ("TRIANGLES", 4), ("INDICES", 2), ("INDICES", 4)] {
            assert_eq!(compressed(extension, mode, size).load().triangles(), triangles(&SQUARE, &[0, 1, 2, 2, 1, 3]));
        }
    }
}

#[test]
fn meshopt_sizes_that_the_decoder_does_not_take_are_refused() {
    for (view, key, value, cause) in [
        (2, "byteStride", json!(6), "no mode"),
        (2, "byteStride", json!(260), "no mode"),
        (2, "filter", json!("QUATERNION"), "no filter"),
        (2, "count", json!(100_000_000), "more than"),
        (2, "byteLength", json!(20), "damaged"),
        (3, "count", json!(7), "no mode"),
    ] {
        let mut gltf = compressed("EXT_meshopt_compression", "TRIANGLES", 2);
        gltf.set(&format!("bufferViews/{view}/extensions/EXT_meshopt_compression/{key}"), value);
        gltf.assert_refused(&[&format!("buffer view {view}"), cause]);
    }
}
