//! Vertex attributes, which only a picture shows.

use image::{ImageFormat, RgbaImage};
use lucerna::glam::Vec3;
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::import::SceneFile;
use lucerna::scene::Camera;
use lucerna::{RendererSettings, View};
use serde_json::json;

use crate::file::*;

/// A strip from the top left to the bottom right, which faces +Z.
const CORNERS: [[f32; 3]; 4] = [[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [1.0, -1.0, 0.0]];
const UPRIGHT: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// U runs down and V to the left.
const TURNED: [[u8; 2]; 4] = [[0, 255], [255, 255], [0, 0], [255, 0]];

/// A square that fills the picture, with `image` as texture 0, `UPRIGHT` as its first UVs and `TURNED` as its second.
fn square(image: &[u8]) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["attributes"] = json!({
        "POSITION": gltf.accessor(&CORNERS, FLOAT, "VEC3"),
        "TEXCOORD_0": gltf.accessor(&UPRIGHT, FLOAT, "VEC2"),
        "TEXCOORD_1": gltf.accessor(&TURNED, UNSIGNED_BYTE, "VEC2"),
    });
    gltf.texture(image);
    gltf.push("samplers", json!({"minFilter": 9728, "magFilter": 9728}));
    gltf.push("cameras", json!({"orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}}));
    gltf.push("nodes", json!({"camera": 0, "translation": [0, 0, 5]}));
    gltf.set("accessors/3/normalized", json!(true)).set("textures/0/sampler", json!(0)).primitive()["mode"] = json!(5);
    gltf
}

fn view(file: &SceneFile, size: [u32; 2]) -> View {
    View::new(size, Camera::new(file.scene.world_transform(file.cameras[0].node).unwrap(), file.cameras[0].projection))
}

/// The radiance that each file's first camera sees, top row first.
pub fn render(files: &[SceneFile], size: [u32; 2]) -> Vec<Vec<Vec3>> {
    let vulkan = Vulkan::new(&VulkanOptions { validation: true, ..Default::default() }).unwrap();
    let picture = |file: &SceneFile| {
        let mut headless = Headless::new(vulkan.clone(), RendererSettings::default()).unwrap();
        headless.radiance(&file.scene, &mut view(file, size)).unwrap().pixels
    };
    let pictures = files.iter().map(picture).collect();
    assert_eq!(vulkan.take_messages(), [""; 0]);
    pictures
}

/// Renders each file at 2x2, and compares its pixels.
fn assert_pictures(cases: &[(Gltf, [Vec3; 4])]) {
    let files = Vec::from_iter(cases.iter().map(|(gltf, _)| gltf.load()));
    for (case, (found, (_, expected))) in render(&files, [2, 2]).iter().zip(cases).enumerate() {
        let agree = found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(*expected, 0.015));
        assert!(agree, "case {case}: {found:?}, expected {expected:?}");
    }
}

#[test]
fn both_uv_sets_and_vertex_colours_are_drawn() {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let mut first = square(&encode(RgbaImage::from_vec(2, 2, texels.concat()).unwrap(), ImageFormat::Png));
    first.set("materials/0/extensions/KHR_materials_unlit", json!({}));
    first.set("materials/0/pbrMetallicRoughness/baseColorTexture/index", json!(0));
    let mut second = first.clone();
    second.set("materials/0/pbrMetallicRoughness/baseColorTexture/texCoord", json!(1));
    second.primitive()["attributes"]["COLOR_0"] =
        second.accessor(&[[65535u16, 32768, 13107]; 4], UNSIGNED_SHORT, "VEC3");
    // With three components alpha is 1, which passes the mask.
    second.set("accessors/4/normalized", json!(true)).set("materials/0/alphaMode", json!("MASK"));
    let tinted = [Vec3::Z, Vec3::X, Vec3::ONE, Vec3::Y].map(|texel| texel * Vec3::new(1.0, 0.5, 0.2));
    assert_pictures(&[(first, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE]), (second, tinted)]);
}

#[test]
fn a_renderer_follows_a_mesh_that_is_morphed_into_view() {
    let mut gltf = square(&png(1, [0; 4]));
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.accessor(&[Vec3::X; 4], FLOAT, "VEC3")}]);
    gltf.set("materials/0/extensions/KHR_materials_unlit", json!({})).set("nodes/0/translation", json!([-9, 0, 0]));
    let mut file = gltf.animate(crate::animation::node(0, "weights"), "LINEAR", &[0.0, 1.0], &[[0.0], [60.0]]).load();
    let vulkan = Vulkan::new(&VulkanOptions { validation: true, ..Default::default() }).unwrap();
    let (mut headless, mut view) =
        (Headless::new(vulkan.clone(), RendererSettings::default()).unwrap(), view(&file, [2, 1]));
    for (frame, expected) in [(0, [0.0, 0.0]), (8, [1.0, 0.0]), (10, [0.0, 1.0]), (30, [0.0, 0.0])] {
        file.pose(frame).unwrap();
        assert_eq!(
            headless.radiance(&file.scene, &mut view).unwrap().pixels,
            expected.map(Vec3::splat),
            "frame {frame}"
        );
    }
    assert_eq!(vulkan.take_messages(), [""; 0]);
}

#[test]
fn normals_and_tangents_are_read_or_made() {
    // The map leans 0.6 toward +U and 0.48 up the image.
    let mut flat = square(&png(1, [204, 189, 209, 255]));
    flat.set("materials/0/extras/lucerna/shininess", json!(0));
    // Red shines from +Z, green from between +Z and +X, and blue from between +Z and +Y.
    let (sine, cosine) = std::f32::consts::FRAC_PI_8.sin_cos();
    for (color, axis) in [(Vec3::X, Vec3::ZERO), (Vec3::Y, Vec3::Y), (Vec3::Z, Vec3::NEG_X)] {
        let node =
            flat.node("Sun", json!({"light": "directional", "diffuse": color.to_array(), "cast_shadows": false}));
        flat.set(&format!("{node}/rotation"), json!((axis * sine).extend(cosine).to_array()));
    }
    let lit = |x: f32, y: f32, z: f32| [Vec3::new(z, (x + z) / 2f32.sqrt(), (y + z) / 2f32.sqrt()); 4];

    let mut leaning = flat.clone();
    leaning.primitive()["attributes"]["NORMAL"] = leaning.accessor(&[[-76i8, 0, 102]; 4], BYTE, "VEC3");
    leaning.set("accessors/4/normalized", json!(true));
    let mut mapped = flat.clone();
    mapped.set("materials/0/normalTexture/index", json!(0));
    let mut turned = mapped.clone();
    turned.set("materials/0/normalTexture/texCoord", json!(1));
    let mut given = mapped.clone();
    given.primitive()["attributes"]["NORMAL"] = given.accessor(&[[0f32, 0.0, 1.0]; 4], FLOAT, "VEC3");
    given.primitive()["attributes"]["TANGENT"] = given.accessor(&[[0f32, 1.0, 0.0, -1.0]; 4], FLOAT, "VEC4");
    assert_pictures(&[
        (flat, lit(0.0, 0.0, 1.0)),
        (leaning, lit(-0.6, 0.0, 0.8)),
        (mapped, lit(0.6, 0.48, 0.64)),
        (turned, lit(0.48, -0.6, 0.64)),
        (given, lit(0.48, 0.6, 0.64)),
    ]);
}
