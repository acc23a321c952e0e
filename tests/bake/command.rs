//! `lucerna bake`, and the lightmap that a scene file names.

use serde_json::{Value, json};

use crate::fixture::{self, FLOOR, Folder};
use crate::prelude::*;

fn terrain() -> Value {
    json!({"mesh": 0, "scale": [2, 1, 2], "extras": {"lucerna": {"queue": 25}}})
}

/// A scene whose terrain gets 3 lux, but for the quarter at +X and -Z. Its key `lightmap` is `uri`.
fn level(uri: &str, is_roofed: bool) -> Folder {
    let roof = json!({"mesh": 0, "translation": [1, 3, 3f64.powf(1.5) - 1.0], "extras": {"lucerna": {"static": true}}});
    let nodes = [terrain(), fixture::sun(6.0), fixture::camera_above(), roof];
    let folder = Folder::with_scene(&nodes[..if is_roofed { 4 } else { 3 }]);
    let mut gltf: Value = serde_json::from_slice(&folder.read("scene.gltf")).unwrap();
    gltf["scenes"][0]["extras"] = json!({"lucerna": {"lightmap": uri}});
    folder.write("scene.gltf", gltf.to_string());
    folder
}

#[track_caller]
fn assert_quarter_shadowed(map: &Picture, lit: Vec3) {
    let at = |x: usize, y: usize| map.pixels[y * 32 + x];
    assert_eq!(map.size, [32, 32]);
    for (found, expected) in [(at(8, 8), lit), (at(24, 8), Vec3::ZERO), (at(8, 24), lit), (at(24, 24), lit)] {
        assert!(found.abs_diff_eq(expected, 0.01), "{found}, not {expected}");
    }
}

#[track_caller]
fn assert_fails(folder: &Folder, line: &str, status: i32, words: &str) {
    let output = folder.command(line).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && message.contains(words), "{line}: {}: {message}", output.status);
    assert!(status == 2 || message.lines().count() == 1, "{message}");
}

#[test]
fn a_scene_is_baked_before_its_lightmap_exists_and_then_shows_it() {
    for name in ["light.png", "light.exr"] {
        let folder = level(name, true);
        assert_fails(&folder, "render scene.gltf --out out.exr", 1, "lucerna bake");
        folder.run(&format!("bake scene.gltf --lightmap {name}"));
        // With the roof gone, its shadow can only come from the map.
        let open = level(name, false);
        open.write(name, folder.read(name));
        assert_quarter_shadowed(&open.exr("render scene.gltf --size 32x32"), Vec3::from(FLOOR) * 3.0);
    }
}

#[test]
fn exrs_are_plain_radiance_and_a_png_minimap_is_exposed() -> Outcome {
    let folder = level("light.exr", true);
    folder.write("light.exr", "an older file, which is not a lightmap");
    folder.run("bake scene.gltf --lightmap light.exr --minimap map.exr");
    assert_quarter_shadowed(&folder.read_exr("light.exr"), Vec3::splat(3.0));
    assert_quarter_shadowed(&folder.read_exr("map.exr"), Vec3::from(FLOOR) * 3.0);

    folder.run("bake scene.gltf --minimap map.png --size 1100x12");
    let map = image::open(folder.path("map.png"))?.into_rgb8();
    let [red, green, blue] = map[(0, 10)].0;
    assert!((120..240).contains(&red) && red > green && green > blue, "{red} {green} {blue}");
    assert!((0..1100).all(|x| map[(x, 10)] == map[(0, 10)]), "the tiles differ");
    assert_eq!((map.dimensions(), map[(800, 2)].0), ((1100, 12), [0; 3]));
    Ok(())
}

#[test]
fn a_light_is_chosen_by_name() {
    let mut moon = fixture::sun(0.5);
    moon["name"] = "moon".into();
    let folder = Folder::with_scene(&[terrain(), fixture::sun(6.0), moon]);
    folder.run("bake scene.gltf --lightmap light.exr --light moon --size 1x1");
    assert!(folder.read_exr("light.exr").pixels[0].abs_diff_eq(Vec3::splat(0.25), 0.002));
    assert_fails(&folder, "bake scene.gltf --lightmap light.exr --light Moon", 1, "[\"moon\"]");
}

#[test]
fn errors_say_what_to_do_and_leave_files_alone() {
    let (bare, dark) = (Folder::with_scene(&[fixture::floor(), fixture::sun(1.0)]), Folder::with_scene(&[terrain()]));
    for (folder, options, status, words) in [
        (&bare, "--lightmap old.png", 1, "\"queue\": 25"),
        (&bare, "--minimap old.png", 1, "\"queue\": 25"),
        (&dark, "--lightmap new.png --minimap old.png", 1, "\"light\": \"directional\""),
        (&dark, "--lightmap old.png --minimap ./old.png", 1, "same file"),
        (&dark, "--minimap old.png --lightmap nowhere/new.png", 1, "cannot write"),
        (&dark, "", 2, "--lightmap"),
        (&dark, "--minimap old.png --size 65537x1", 2, "65536"),
        (&dark, "--minimap map.jpg", 2, ".png or .exr"),
    ] {
        folder.write("old.png", "old");
        assert_fails(folder, &format!("bake scene.gltf {options}"), status, words);
        assert_eq!(folder.read("old.png"), b"old");
        assert_eq!(folder.path("").read_dir().unwrap().count(), 3);
    }
}

#[test]
fn a_scenes_lightmap_follows_the_rules_of_its_other_files() {
    let elsewhere = Folder::new();
    elsewhere.write("light.png", "not an image");
    let name = elsewhere.path("").file_name().unwrap().to_string_lossy().into_owned();
    let folder = level(&format!("../{name}/light.png"), false);
    assert_fails(&folder, "render scene.gltf --out out.exr", 1, "outside the scene's folder");
    assert_fails(&folder, &format!("render scene.gltf --out out.exr --root ../{name}"), 1, "not a PNG or EXR");
}
