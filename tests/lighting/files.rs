//! The keys of scene files, what they name, and saving.

use image::codecs::hdr::HdrEncoder;
use image::{Rgb, RgbaImage};
use lucerna::import::{ImportOptions, SceneFile, write_glb};
use serde_json::{Value, json};

use crate::file::{Gltf, Loaded, assert_refused, encode, load_bytes, png, write_and_load};
use crate::fixture::Folder;
use crate::ies::CLEAN;
use crate::integrals::{Panorama, gradient};
use crate::patterns::{cookie, profile};
use crate::prelude::*;

pub fn hdr([width, height]: [usize; 2], texel: impl Fn(usize, usize) -> [f32; 3]) -> Vec<u8> {
    let (texels, mut bytes) =
        (Vec::from_iter((0..width * height).map(|i| Rgb(texel(i % width, i / width)))), Vec::new());
    HdrEncoder::new(&mut bytes).encode(&texels, width, height).unwrap();
    bytes
}

fn exr(size: [usize; 2], texel: impl Fn(usize, usize) -> [f32; 3] + Sync) -> Vec<u8> {
    let folder = Folder::new();
    exr::prelude::write_rgb_file(folder.path("it"), size[0], size[1], |x, y| <(f32, f32, f32)>::from(texel(x, y)))
        .unwrap();
    folder.read("it")
}

/// Loads `level/level.glb`, whose scene and whose light "Lamp" have those keys.
fn load(folder: &Folder, scene: Value, mut light: Value) -> Result<SceneFile, String> {
    let mut gltf = Gltf::triangle();
    light["light"] = "point".into();
    gltf.node("Lamp", light.clone());
    gltf.node("Twin", light);
    gltf.json["scenes"] = json!([{"nodes": [0, 1, 2], "extras": {"lucerna": scene}}]);
    write_and_load(&folder.path("level/level.glb"), &gltf.glb(), &ImportOptions::default())
}

fn level() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("level/Light Files")).unwrap();
    folder
}

#[test]
fn keys_give_an_environment_from_either_format() {
    let (folder, texel) = (level(), |x, y| [x as f32, y as f32, 8.0]);
    let other_program = [b"#?RGBE", &hdr([16, 8], texel)[10..]].concat();
    for (name, bytes) in [("a.HDR", hdr([16, 8], texel)), ("b.hdr", other_program), ("c.exr", exr([16, 8], texel))] {
        folder.write(&format!("level/{name}"), bytes);
        let keys = json!({"environment": name, "environment_intensity": 2.5, "environment_rotation": 90, "sky": 0, "environment_light_mask": -2});
        let file = load(&folder, keys, json!({})).unwrap();
        let Environment { map, intensity, rotation, sky, light_mask } = file.scene.environment().unwrap();
        assert_eq!((map.size(), map.radiance([13, 2])), ([16, 8], Some(vec3(13.0, 2.0, 8.0))), "{name}");
        assert_eq!((*intensity, *sky, *light_mask), (2.5, false, !1));
        assert!((*rotation * Vec3::X).abs_diff_eq(Vec3::NEG_Z, 1e-6));
    }
    folder.write("level/clipped.exr", exr([2, 1], |x, _| [[f32::INFINITY, -1.0][x]; 3]));
    let file = load(&folder, json!({"environment": "clipped.exr"}), json!({})).unwrap();
    let texels = [0, 1].map(|x| file.scene.environment().unwrap().map.radiance([x, 0]).unwrap().x);
    assert_eq!(texels, [65504.0, 0.0]);
}

#[test]
fn keys_give_patterns_that_lights_share() {
    let folder = level();
    folder.write("level/Light Files/DOWN.IES", format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")));
    folder.write("level/half.png", png(2, [255, 255, 0, 51]));
    let keys = json!({"ies": "Light%20Files\\DOWN.IES", "ies_candela": 1, "power": 0.5, "cookie": "half.png", "cookie_size": [2, 3]});
    let file = load(&folder, json!({}), keys).unwrap();
    let [lamp, twin] = ["Lamp", "Twin"].map(|name| file.scene.light_pattern(file.node(name)).unwrap());
    assert!(Arc::ptr_eq(lamp.profile.as_ref().unwrap(), twin.profile.as_ref().unwrap()));
    assert!(Arc::ptr_eq(lamp.cookie.as_ref().unwrap(), twin.cookie.as_ref().unwrap()));
    assert_eq!((file.scene.light(file.node("Lamp")).unwrap().power, lamp.cookie_size), (50.0, vec2(2.0, 3.0)));
    let at_45_degrees = lamp.at(LightKind::Point, &Transform::IDENTITY, dvec3(0.0, 1.0, -1.0));
    assert!(at_45_degrees.abs_diff_eq(0.4 * vec3(0.2, 0.2, 0.0), 1e-5), "{at_45_degrees}");
}

#[test]
fn a_bad_file_names_its_item_and_cause() {
    let folder = level();
    let (good_hdr, good_exr) = (hdr([16, 8], |x, _| [x as f32; 3]), exr([16, 8], |x, _| [x as f32; 3]));
    let claiming = |width: i32, height: i32| {
        let (mut bytes, key) = (good_exr.clone(), b"dataWindow\0box2i\0");
        let corner = bytes.windows(key.len()).position(|it| it == key).unwrap() + key.len() + 12;
        bytes[corner..][..8].copy_from_slice(bytemuck::bytes_of(&[width - 1, height - 1]));
        bytes
    };
    let with_tiles = |side: u32| {
        let (mut bytes, key) = (exr([1, 1], |_, _| [1.0; 3]), b"tiles\0tiledesc\0");
        let size = bytes.windows(key.len()).position(|it| it == key).unwrap() + key.len() + 4;
        bytes[size..][..8].copy_from_slice(bytemuck::bytes_of(&[side; 2]));
        bytes
    };
    let radiance = |size: &str| format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n").into_bytes();
    let files: [(&str, Vec<u8>, &str); 14] = [
        ("environment", png(1, [0; 4]), "not a Radiance HDR or OpenEXR"),
        ("environment", good_hdr[..good_hdr.len() - 9].into(), "cut short"),
        ("environment", good_exr[..good_exr.len() - 9].into(), "cut short"),
        ("environment", radiance("-Y 900000 +X 900000"), "size 900000x900000"),
        ("environment", radiance("-Y 8192 +X 16384"), "cut short"),
        ("environment", claiming(16384, 8192), ""),
        ("environment", claiming(1 << 29, 8), ""),
        ("environment", with_tiles(16384), "limit of 64 MiB"),
        ("environment", with_tiles(1 << 29), "limit of 64 MiB"),
        (
            "environment",
            exr([4, 4], |x, y| [if (x, y) == (3, 1) { f32::NAN } else { 1.0 }; 3]),
            "column 3 of row 1 is a NaN",
        ),
        ("cookie", good_hdr.clone(), "not a KTX2, PNG, JPEG or WebP"),
        ("cookie", encode(RgbaImage::new(5000, 1), image::ImageFormat::Png), "5000x1 is past the limit of 4096"),
        ("cookie", b"version https://git-lfs.github.com/spec/v1".into(), "Git LFS"),
        ("ies", CLEAN.replace("40 0\n", "").into(), "candela values: the file is cut short"),
    ];
    let load = |key: &str, value: Value| match key {
        "ies" | "cookie" => load(&folder, json!({}), json!({key: value})),
        _ => load(&folder, json!({key: value}), json!({})),
    };
    for (key, bytes, cause) in files {
        folder.write("level/bad", bytes);
        assert_refused(
            load(key, "bad".into()),
            &[if key == "environment" { "scene 0" } else { "\"Lamp\"" }, "\"bad\"", cause],
        );
    }
    folder.write("outside", CLEAN);
    std::fs::File::create(folder.path("level/huge")).unwrap().set_len(1 << 32).unwrap();
    for (key, when_huge) in [("environment", "not a Radiance"), ("cookie", "not a KTX2"), ("ies", "limit of 32 MiB")] {
        assert_refused(load(key, "../outside".into()), &["outside the scene's folder"]);
        assert_refused(load(key, "Light Files".into()), &["not a regular file"]);
        assert_refused(load(key, "missing".into()), &["\"missing\""]);
        assert_refused(load(key, "huge".into()), &[when_huge]);
        assert_refused(load(key, 7.into()), &["buffer view 7"]);
        assert_refused(load(key, true.into()), &[key, "expected a URI"]);
    }
    assert_refused(load("environment_rotation", json!([0, 0, 0, 0])), &["environment_rotation", "no direction"]);
}

#[test]
fn a_damaged_environment_never_panics() {
    let (folder, mut random) = (level(), Rng::with_seed(7));
    let texel = |x, y| [x as f32, y as f32, 1.0];
    for good in [hdr([16, 8], texel), exr([16, 8], texel)] {
        let refused = (0..150).filter(|_| {
            let mut bytes = good.clone();
            (0..3).for_each(|_| bytes[random.usize(..good.len())] = random.u8(..));
            folder.write("level/it", bytes);
            load(&folder, json!({"environment": "it"}), json!({})).is_err()
        });
        assert!(refused.count() > 30);
    }
}

#[test]
fn a_saved_scene_renders_the_same() -> Outcome {
    let mut stage = Stage::default();
    stage.put(sphere(1.0, 16), Material::physical(Vec3::ONE, 0.5, 0.4), Transform::IDENTITY)?;
    let mut panorama = Panorama::new([50, 20], gradient);
    panorama.add_sun([30, 5], DVec3::ONE);
    let rotation = Quat::from_rotation_x(0.5);
    stage.set_environment(Some(Environment { intensity: 0.1, rotation, light_mask: 5, ..panorama.environment()? }))?;
    let pattern = LightPattern {
        cookie_size: vec2(0.7, 0.9),
        profile: Some(profile()?.into()),
        ..LightPattern::cookie(cookie([20, 9])?)
    };
    for light in [
        Light::spot(Vec3::ONE, 9.0, 20.0, Spot::default()),
        Light::point(Vec3::ONE, 9.0, 20.0),
        Light::directional(Vec3::ONE, 1.0),
    ] {
        let lamp = stage.lamp(light, Transform::at(0.3, 0.2, 3.0))?;
        stage.set_light_pattern(lamp, pattern.clone())?;
    }
    let (file, mut bytes) = (SceneFile { scene: std::mem::take(&mut *stage), ..SceneFile::default() }, Vec::new());
    assert!(write_glb(&file, &mut bytes)?.is_empty());
    let loaded = load_bytes(&bytes).unwrap().scene;
    let (mut gpu, mut view) = (Gpu::new()?, look([32; 2], dvec3(0.0, 0.0, 3.0), DVec3::ZERO));
    assert_close("saved", &gpu.radiance(&loaded, &mut view)?, &gpu.radiance(&file.scene, &mut view)?, 1e-3, 0);
    let cookies =
        Vec::from_iter(loaded.lights().map(|(node, _)| loaded.light_pattern(node).unwrap().cookie.clone().unwrap()));
    assert!(Arc::ptr_eq(&cookies[0], &cookies[2]));
    assert_eq!(loaded.environment().unwrap().light_mask, 5);
    Ok(())
}
