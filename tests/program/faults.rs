//! `lucerna check` catches small faults at its default limits. Each is planted in the scene.

use serde_json::{Value, json};

use crate::fixture::*;

/// Records `sound`, and gives the reasons for which `faulty` fails against it.
#[track_caller]
fn failures<const N: usize>(sound: &[Value], faulty: [&[Value]; N]) -> [Vec<String>; N] {
    let folder = Folder::with_scene(sound);
    folder.write("suite.toml", "format = 1\n[[case]]\nname = 'case'\nscene = 'scene.gltf'\nsize = '128x128'");
    folder.run("check suite.toml --update");
    faulty.map(|nodes| {
        folder.write_scene("scene.gltf", nodes);
        let text = folder.exits(1, "check suite.toml");
        eprintln!("{text}");
        let (status, reasons) = verdict(&text, "case");
        assert_eq!(status, "failed", "{text}");
        reasons
    })
}

fn is_seen(reasons: &[String]) -> bool {
    reasons.iter().any(|reason| reason.contains("peak error"))
}

/// A floor that fills the picture, under lamps at random places.
fn lamps(count: usize, height: f32, range: f32) -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lamp = |_| {
        let light = json!({"light": "point", "attenuation": [range, 0, 0, 1]});
        let at = [random.f32() * 3.8 - 1.9, height, random.f32() * 3.8 - 1.9];
        json!({"translation": at, "extras": {"lucerna": light}})
    };
    [json!({"mesh": 0, "scale": [2, 1, 2]}), camera_above()].into_iter().chain((0..count).map(&mut lamp)).collect()
}

#[test]
fn one_light_of_a_thousand_is_missing() {
    // About 20 lamps reach each pixel.
    let all = lamps(1000, 0.08, 0.3);
    let without = |lamp: usize| [&all[..2 + lamp], &all[3 + lamp..]].concat();
    for reasons in failures(&all, [&without(0), &without(500), &without(999)]) {
        assert!(is_seen(&reasons), "{reasons:?}");
    }
}

#[test]
fn a_cone_is_two_degrees_off() {
    let spot = |outer: f32, tilt: f32| {
        let (sin, cos) = ((tilt - 90.0).to_radians() / 2.0).sin_cos();
        let light = json!({"light": "spot", "spot": [30, outer, 1]});
        let spot = json!({"translation": [0, 2, 0], "rotation": [sin, 0, 0, cos], "extras": {"lucerna": light}});
        [floor(), camera_above(), spot]
    };
    for reasons in failures(&spot(40.0, 0.0), [&spot(42.0, 0.0), &spot(40.0, 2.0)]) {
        assert!(is_seen(&reasons), "{reasons:?}");
    }
}

#[test]
fn the_last_cascade_is_lost() {
    let avenue = |splits: &[f32], far: f32| {
        let mut sun = sun(1.0);
        let keys = &mut sun["extras"]["lucerna"];
        (keys["cascade_splits"], keys["shadow_far_distance"]) = (json!(splits), json!(far));
        keys["shadow_resolution"] = json!(256);
        let (sin, cos) = (-0.2f32).sin_cos();
        let eye = json!({"camera": 1, "translation": [0, 4, 0], "rotation": [sin, 0, 0, cos]});
        let roof = |z: f32| json!({"mesh": 0, "translation": [0, 0.5, -z], "rotation": [1, 0, 0, 0]});
        [json!({"mesh": 0, "scale": [50, 1, 50]}), eye, sun, roof(4.0), roof(8.0), roof(21.0)]
    };
    let [reasons] = failures(&avenue(&[4.0, 8.0, 16.0], 32.0), [&avenue(&[4.0, 8.0], 16.0)]);
    assert!(is_seen(&reasons), "{reasons:?}");
}

#[test]
fn culling_is_a_fifth_worse_and_the_picture_is_the_same() {
    // At the edge of their range these lamps are too dim to see, so a longer one only lengthens the lists.
    let ambient = json!({"extras": {"lucerna": {"light": "ambient", "power": 3000}}});
    let [tight, loose] = [0.5, 0.563].map(|range| [lamps(300, 0.03, range), vec![ambient.clone()]].concat());
    let [reasons] = failures(&tight, [&loose]);
    let [reason] = reasons.as_slice() else { panic!("{reasons:?}") };
    let growth: f64 = reason.rsplit('+').next().unwrap().trim_end_matches('%').parse().unwrap();
    assert!(reason.starts_with("listed_per_pixel") && (15.0..25.0).contains(&growth), "{reason}");
}
