//! Broken files: each gives one line with the file, the item and the cause.

use image::{ImageFormat, RgbImage};
use serde_json::json;

use crate::file::*;

#[test]
fn a_file_cut_anywhere_is_refused() {
    let gltf = Gltf::triangle();
    for (bytes, shortest) in [(gltf.glb(), 4), (gltf.json.to_string().into_bytes(), 1)] {
        for length in (shortest..bytes.len()).step_by(3) {
            assert_refused(load_bytes(&bytes[..length]), &["cut short"]);
        }
    }
}

#[test]
fn other_kinds_of_file_are_told_apart() {
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"v 0 0 0\nf 1 2 3", "not a glTF file"),
        (b"\xFF\xFE{\0}\0", "UTF-8"),
        (b"{\"name\": \"package\"}", "no \"asset\""),
        (b"{\"nodes\": {\"a\": {}}, \"asset\": {\"version\": \"1.0\"}}", "glTF 1.0"),
        (b"glTF\x01\0\0\0\x0c\0\0\0", "glTF 1"),
        (b"{\"nodes\": [{}, {\"translation\": [NaN, 0, 0]}]}", "nodes[1].translation"),
    ] {
        assert_refused(load_bytes(bytes), &[cause]);
    }
}

#[test]
fn a_wrong_value_names_its_item() {
    for (path, value, words) in [
        ("nodes/0/children", json!([0]), ["node 0 \"Thing\"", "cycle"]),
        ("nodes", json!([{}, {"children": [2, 0]}, {"children": [1]}]), ["node ", "cycle"]),
        ("nodes", json!([{}, {"children": [0]}, {"children": [0]}]), ["node 2", "already a child of node 1"]),
        ("nodes/0/children", json!([5]), ["\"Thing\"", "node 5 does not exist"]),
        ("nodes/0/mesh", json!(1), ["\"Thing\"", "mesh 1 does not exist"]),
        ("nodes/0/mesh", json!(-1), ["nodes[0].mesh", "whole number"]),
        ("nodes/0/scale", json!(["1", 1, 1]), ["nodes[0].scale[0]", "expected a number"]),
        ("nodes/0/camera", json!(0), ["\"Thing\"", "camera 0 does not exist"]),
        ("nodes/0/extensions/KHR_lights_punctual/light", json!(0), ["\"Thing\"", "light 0 does not exist"]),
        ("nodes/0/scale", json!([1e40, 1, 1]), ["\"Thing\"", "scale"]),
        ("nodes/0", json!({"name": "two\nlines".repeat(999), "mesh": 9}), ["two\\nlines", "mesh 9"]),
        (
            "nodes",
            (0..9).map(|i| json!({"children": [i + 1], "scale": [1e9, 1, 1]})).chain([json!({})]).collect(),
            ["node 4", "too large"],
        ),
        ("scene", json!(2), ["scene 2", "does not exist"]),
        ("meshes/0/primitives/0/material", json!(3), ["\"Shape\", primitive 0", "material 3"]),
        ("meshes/0/primitives/0/mode", json!(9), ["\"Shape\"", "mode"]),
        ("accessors/0/count", json!(4_000_000_000u32), ["POSITION, accessor 0", "larger than the 3"]),
        ("accessors/0/count", json!(2), ["\"Shape\"", "whole number of triangles"]),
        ("accessors/0", json!({"count": 300_000_000, "type": "VEC3", "componentType": FLOAT}), ["accessor 0", "limit"]),
        ("accessors/0/byteOffset", json!(u32::MAX), ["accessor 0", "larger than the 0"]),
        ("accessors/0/type", json!("VEC2"), ["accessor 0", "VEC3 is needed"]),
        ("bufferViews/0/byteLength", json!(9999), ["buffer view 0", "run past"]),
        ("bufferViews/0/byteStride", json!(4), ["accessor 0", "stride"]),
        ("materials/0/normalTexture/index", json!(4), ["\"Paint\"", "texture 4"]),
        ("materials/0/emissiveFactor", json!([-1, 0, 0]), ["\"Paint\"", "emissive"]),
        ("textures/0/source", json!(4), ["texture 0", "image 4"]),
    ] {
        Gltf::textured(&png(1, [0; 4])).set(path, value).assert_refused(&words);
    }
}

#[test]
fn bad_vertex_data_names_its_accessor() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["indices"] = gltf.accessor(&[0u16, 1, 3], UNSIGNED_SHORT, "SCALAR");
    gltf.assert_refused(&["\"Shape\"", "accessor 1", "index 3 is past the 3 vertices"]);
    for (name, kind) in [("POSITION", "VEC3"), ("NORMAL", "VEC3"), ("TEXCOORD_1", "VEC2"), ("COLOR_0", "VEC4")] {
        let mut gltf = Gltf::triangle();
        gltf.primitive()["attributes"][name] =
            gltf.accessor(&[[0.0; 4], [0.0; 4], [0.0, f32::NAN, 0.0, 0.0]], FLOAT, kind);
        gltf.set("bufferViews/1/byteStride", json!(16)).assert_refused(&[name, "accessor 1", "element 2", "NaN"]);
    }
    let mut gltf = Gltf::triangle();
    gltf.primitive()["attributes"]["NORMAL"] = gltf.accessor(&[[0f32; 3]; 2], FLOAT, "VEC3");
    gltf.assert_refused(&["NORMAL", "2 elements for 3 vertices"]);
}

#[test]
fn images_that_are_cut_short_or_claim_a_huge_size_are_refused() {
    let mut random = fastrand::Rng::with_seed(3);
    let noise = RgbImage::from_fn(64, 64, |_, _| [0; 3].map(|_| random.u8(..)).into());
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let bytes = encode(noise.clone(), format);
        Gltf::textured(&bytes[..bytes.len() / 2]).assert_refused(&["image 0"]);
    }
    let jpeg = encode(noise, ImageFormat::Jpeg);
    let size_at = jpeg.windows(2).position(|marker| marker == b"\xFF\xC0").unwrap() + 5;
    for (side, cause) in [(60_000u16, "past the limit of 16384"), (16_000, "bytes can hold")] {
        let mut jpeg = jpeg.clone();
        jpeg[size_at..][..4].copy_from_slice(&side.to_be_bytes().repeat(2));
        Gltf::textured(&jpeg).assert_refused(&["image 0", cause]);
    }
    Gltf::textured(&encode(RgbImage::new(16_385, 1), ImageFormat::Png)).assert_refused(&["image 0", "16385x1"]);
    Gltf::textured(b"not an image").assert_refused(&["image 0", "PNG, JPEG or WebP"]);
}

#[test]
fn small_files_that_multiply_out_are_refused() {
    let mut gltf = Gltf::triangle();
    let primitive = gltf.primitive().clone();
    gltf.set("meshes/0/primitives", vec![primitive; 5000].into()).set("nodes", vec![json!({"mesh": 0}); 5000].into());
    gltf.assert_refused(&["more primitives than the limit"]);
    let lamp = json!({"name": "Lamp", "extras": {"lucerna": {"light": "point", "scope": ["Lamp"]}}});
    gltf.set("nodes", vec![lamp; 3000].into()).assert_refused(&["\"Lamp\"", "more nodes than the limit"]);
    let deep = format!(
        "{{\"asset\":{{\"version\":\"2.0\"}},\"nodes\":[{{\"extras\":{{\"lucerna\":{}{}}}}}]}}",
        "[".repeat(99_999),
        "]".repeat(99_999)
    );
    assert_refused(load_bytes(deep.as_bytes()), &["node 0", "recursion limit"]);
}
