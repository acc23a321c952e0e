//! `lucerna bench`, and `--profile`.

use std::collections::BTreeSet;

use lucerna::glam::Vec3;
use serde_json::{Value, json};

use crate::fixture::*;

fn report(folder: &Folder, flags: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("bench scene.gltf --size 32x32 --frames 3 --json {flags}"))).unwrap()
}

#[test]
fn the_report_has_every_field() {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    let report = report(&folder, "--warmup 0");
    assert_eq!([&report["format"], &report["size"], &report["frames"]], [&json!(1), &json!([32, 32]), &json!(3)]);
    let devices = folder.run("devices");
    let chosen = devices.lines().find(|line| line.starts_with('*')).unwrap();
    assert!(["device", "driver"].iter().all(|key| chosen.contains(report[key].as_str().unwrap())), "{chosen}");
    for spread in ["frame_ms", "cpu_ms"] {
        assert!(["min", "median", "p99", "max"].map(|key| report[spread][key].as_f64().unwrap()).is_sorted());
    }
    assert!(report["pass_ms"]["resolve"].is_f64() && report["load_to_first_frame_ms"].is_f64(), "{report}");
    assert_eq!(report["peak_rss_mb"].is_f64(), cfg!(target_os = "linux"));
    // The one lamp reaches the floor, which fills a quarter of the picture.
    assert!((0.25..=1.0).contains(&report["listed_per_pixel"].as_f64().unwrap()), "{report}");
    assert_eq!([&report["counters"]["lights_in_view"], &report["counters"]["triangles_drawn"]], [1, 2]);
    assert!(folder.run("bench scene.gltf --size 8x8 --frames 1").contains("median"));
}

#[test]
fn out_is_the_last_timed_frame() {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    let picture = folder.exr("bench scene.gltf --size 32x32 --frames 16 --warmup 2");
    assert_floor_lit_from(&picture, Vec3::new(0.0, 1.0, 0.5));
}

#[test]
fn a_walk_of_one_second_is_a_quarter_circle() {
    let eye = |name, at: [f64; 3], yaw: f64| json!({"name": name, "camera": 1, "translation": at, "rotation": [0, (yaw / 2.0).sin(), 0, (yaw / 2.0).cos()]});
    let turn = std::f64::consts::FRAC_PI_2;
    let radius = 5.0 / turn;
    let (start, end) = (eye("start", [4.0 + radius, 1.0, radius], 0.0), eye("end", [4.0, 1.0, 0.0], turn));
    let folder = Folder::with_scene(&[floor(), start, end, lamp(Vec3::new(0.3, 1.0, 0.6), 3.0)]);
    let walked = folder.exr("bench scene.gltf --size 32x32 --frames 61 --walk");
    let placed = folder.exr("render scene.gltf --size 32x32 --camera end");
    assert!(placed.pixels.iter().filter(|pixel| pixel.x > 0.1).count() > 20);
    assert!(walked.pixels.iter().zip(&placed.pixels).all(|(a, b)| a.abs_diff_eq(*b, 0.01)));
}

#[test]
fn shadows_are_redrawn_only_with_no_cache_or_a_moving_sun() {
    let folder = Folder::with_scene(&[floor(), camera_above(), sun(1.0)]);
    let redraws = |flags| report(&folder, flags)["counters"]["shadow_texels_redrawn"].as_u64().unwrap() > 0;
    assert_eq!(["", "--no-shadow-cache", "--moving-sun"].map(redraws), [false, true, true]);
}

#[test]
fn a_profile_has_named_cpu_scopes_and_the_passes_as_a_thread() {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    let report = report(&folder, "--profile run.puffin");
    let profile = puffin::FrameView::read(&mut folder.read("run.puffin").as_slice()).unwrap();
    let (mut cpu, mut gpu) = (BTreeSet::new(), BTreeSet::new());
    for frame in profile.all_uniq() {
        for (thread, scopes) in &frame.unpacked().unwrap().thread_streams {
            for scope in puffin::Reader::from_start(&scopes.stream) {
                let name = profile.scope_collection().fetch_by_id(&scope.unwrap().id).unwrap().name().to_string();
                if thread.name == "GPU" { &mut gpu } else { &mut cpu }.insert(name);
            }
        }
    }
    assert!(report["pass_ms"].as_object().unwrap().keys().all(|pass| gpu.contains(pass)), "{gpu:?}");
    assert!(
        ["open", "pose", "record", "submit"].iter().all(|stage| cpu.iter().any(|name| name.ends_with(stage))),
        "{cpu:?}"
    );
}
