//! `lucerna render`.

use lucerna::glam::Vec3;
use serde_json::json;

use crate::fixture::*;

#[test]
fn an_exr_is_plain_radiance_at_pixel_centres_and_repeats_byte_for_byte() {
    let at = Vec3::new(0.6, 0.7, -0.3);
    let folder = Folder::with_scene(&[floor(), camera_above(), lamp(at, 3.0)]);
    let picture = folder.exr("render scene.gltf --size 48x32");
    assert_eq!(picture.size, [48, 32]);
    assert_floor_lit_from(&picture, at);

    let styled = folder.command("render scene.gltf --size 48x32 --exposure 9 --show-lights -o B.EXR").output().unwrap();
    assert!(String::from_utf8_lossy(&styled.stderr).starts_with("warn: an EXR holds plain radiance"));
    assert!(folder.read("out.exr") == folder.read("B.EXR"));
}

#[test]
fn a_negative_frame_poses_the_orbits() {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    assert_floor_lit_from(&folder.exr("render scene.gltf --size 32x32 --frame -15"), Vec3::new(0.0, 1.0, -0.5));
    let reading: serde_json::Value =
        serde_json::from_str(&folder.run("probe scene.gltf --at -0.5,0.5,0 --frame -30 --json")).unwrap();
    assert!((reading["total"].as_f64().unwrap() - 3.0 / 0.25).abs() < 1e-3, "{reading}");
}

#[test]
fn render_and_bench_play_the_chosen_animation() {
    let folder = Folder::with_scene(&[floor(), camera_above(), lamp(Vec3::Y, 3.0)]);
    let mut gltf: serde_json::Value = serde_json::from_slice(&folder.read("scene.gltf")).unwrap();
    folder.write("keys.bin", bytemuck::cast_slice(&[0f32, 0.1, 0.0, 1.0, 0.0, 0.6, 1.0, -0.3]));
    for (list, entry) in [
        ("buffers", json!({"uri": "keys.bin", "byteLength": 32})),
        ("bufferViews", json!({"buffer": 1, "byteLength": 32})),
        ("accessors", json!({"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR"})),
        ("accessors", json!({"bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"})),
    ] {
        gltf[list].as_array_mut().unwrap().push(entry);
    }
    gltf["animations"] = json!(["STEP", "LINEAR"].map(|name| json!({
        "name": name,
        "samplers": [{"input": 1, "output": 2, "interpolation": name}],
        "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}],
    })));
    folder.write("scene.gltf", gltf.to_string());
    assert_floor_lit_from(&folder.exr("render scene.gltf --size 16x16 --frame 2"), Vec3::Y);
    for command in ["render --frame 2", "bench --frames 3 --warmup 0"] {
        let picture = folder.exr(&format!("{command} scene.gltf --size 16x16 --animation LINEAR"));
        assert_floor_lit_from(&picture, Vec3::new(0.2, 1.0, -0.1));
    }
}

#[test]
fn the_first_camera_is_the_default_and_others_go_by_name() {
    let away = json!({"camera": 1, "translation": [0, 5, -50]});
    let folder = Folder::with_scene(&[floor(), camera_above(), away, lamp(Vec3::Y, 3.0)]);
    for flag in ["", "--camera above"] {
        assert_floor_lit_from(&folder.exr(&format!("render scene.gltf --size 16x16 {flag}")), Vec3::Y);
    }
    assert!(folder.exr("render scene.gltf --size 16x16 --camera pinhole").pixels == [Vec3::ZERO; 256]);
}

#[test]
fn a_perspective_chooses_the_bits_and_keeps_the_camera() {
    let floor = json!({"mesh": 0, "extras": {"lucerna": {"exclude_from": ["direct.primary"]}}});
    let folder = Folder::with_scene(&[floor, camera_above(), lamp(Vec3::Y, 3.0)]);
    assert!(folder.exr("render scene.gltf --size 16x16").pixels == [Vec3::ZERO; 256]);
    assert_floor_lit_from(&folder.exr("render scene.gltf --size 16x16 --perspective reflection"), Vec3::Y);
}

#[test]
fn a_bare_model_is_framed_and_only_its_png_is_lit() {
    for (scale, size) in [(0.001, "96x32"), (5000.0, "32x96")] {
        let model = json!({"mesh": 0, "scale": [scale, scale, scale], "translation": [scale * 40.0, 0, 0]});
        let picture = Folder::with_scene(&[model]).png(&format!("render scene.gltf --size {size}"));
        let (width, height) = picture.dimensions();
        let lit: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 128).collect();
        assert!(lit.len() > 200, "{} pixels are lit at scale {scale}", lit.len());
        assert!(lit.iter().all(|&(x, y, _)| (1..width - 1).contains(&x) && (1..height - 1).contains(&y)));
    }
    assert!(Folder::with_scene(&[floor()]).exr("render scene.gltf --size 16x16").pixels == [Vec3::ZERO; 256]);
}

#[test]
fn a_candle_and_a_day_are_both_well_exposed() {
    for light in [lamp(Vec3::Y * 2.0, 1.0), sun(100_000.0), sun(0.001)] {
        let picture = Folder::with_scene(&[floor(), camera_above(), light]).png("render scene.gltf --size 64x16");
        let [red, green, blue] = picture[(32, 8)].0;
        assert!((140..230).contains(&red) && red > green + 20 && green > blue + 20, "{red} {green} {blue}");
        assert_eq!(picture[(0, 0)].0, [0; 3]);
    }
}

#[test]
fn a_png_takes_an_exposure_and_is_anti_aliased() {
    // The floor's sides fall in the middles of columns 4 and 12.
    let floor = json!({"mesh": 0, "translation": [0.125, 0, 0]});
    let picture =
        Folder::with_scene(&[floor, camera_above(), sun(100.0)]).png("render scene.gltf --size 16x16 --exposure 0.01");
    let linear = |column| ((f32::from(picture[(column, 8)][0]) / 255.0 + 0.055) / 1.055).powf(2.4);
    // Below its shoulder, the neutral tone map takes 0.04 off.
    let full = FLOOR[0] * 50.0 * 0.01 - 0.04;
    for (column, coverage) in [(3, 0.0), (4, 0.5), (8, 1.0), (12, 0.5), (13, 0.0)] {
        assert!((linear(column) - full * coverage).abs() < 0.01, "column {column} is {}", linear(column));
    }
}

#[test]
fn outlines_are_drawn_on_request() {
    let mut lamp = lamp(Vec3::Y, 1.0);
    lamp["extras"]["lucerna"]["attenuation"] = json!([1.8, 0, 0, 1]);
    let floor = json!({"mesh": 0, "rotation": [0, 0.382_683_4, 0, 0.923_879_5]});
    let folder = Folder::with_scene(&[floor, camera_above(), lamp]);
    let [plain, lights, bounds] = ["", "--show-lights", "--show-bounds"]
        .map(|flag| folder.png(&format!("render scene.gltf --size 32x32 --exposure 1 {flag}")));
    assert!(plain != lights && plain != bounds && lights != bounds);
}

#[test]
fn the_default_scene_takes_a_number_of_lights() {
    let folder = Folder::new();
    let [few, many] = [10, 500].map(|lights| {
        let report = folder.run(&format!("bench --size 64x36 --frames 1 --warmup 0 --lights {lights} --json"));
        serde_json::from_str::<serde_json::Value>(&report).unwrap()["counters"]["lights_in_view"].as_u64().unwrap()
    });
    assert!(many > few + 50 && many <= few + 490, "{few} and {many} lights are in view");
    let picture = folder.png("render --size 64x36 --lights 200");
    let mean = picture.iter().map(|&value| f64::from(value)).sum::<f64>() / picture.len() as f64;
    assert!((30.0..180.0).contains(&mean), "the mean is {mean}");
}

#[test]
fn a_camera_is_chosen_by_index_or_placed_by_options() {
    let unnamed = json!({"camera": 0, "translation": [0, 5, 0], "rotation": DOWN});
    let folder = Folder::with_scene(&[floor(), json!({"camera": 0}), unnamed, lamp(Vec3::Y, 3.0)]);
    let render = |options: &str| folder.exr(&format!("render scene.gltf --gltf-scene 0 --size 15x15 {options}"));
    assert_floor_lit_from(&render("--camera 1"), Vec3::Y);
    // The middle pixel sees the floor at this distance from the lamp's foot.
    for (options, distance) in
        [("--eye -3,2,1 --look-at -0.5,0,0", 0.5f32), ("--eye 1,2,3", 0.0), ("--frame-from 0,1,0", 0.0)]
    {
        let (got, expected) = (render(options).pixels[7 * 15 + 7].x, FLOOR[0] * 3.0 / distance.hypot(1.0).powi(3));
        assert!((got / expected - 1.0).abs() < 0.02, "{options}: {got}, not {expected}");
    }
    assert!(render("--frame-from 0,-1,1").pixels == [Vec3::ZERO; 225], "the floor has no underside");
    for (status, options) in
        [(1, "--camera 2"), (1, "--eye 0,0,0"), (2, "--frame-from 0,0,0"), (2, "--eye 1,1,1 --camera 0")]
    {
        folder.exits(status, &format!("render scene.gltf --out out.exr {options}"));
    }
}
