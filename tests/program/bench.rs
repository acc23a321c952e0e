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
        assert!(
            ["min", "median", "p90", "p95", "p99", "max"].map(|key| report[spread][key].as_f64().unwrap()).is_sorted()
        );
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
            let name = |id| profile.scope_collection().fetch_by_id(&id).unwrap().name().to_string();
            for scope in puffin::Reader::from_start(&scopes.stream).map(Result::unwrap) {
                if thread.name == "GPU" {
                    assert_eq!((&*name(scope.id), scope.record.data), ("view", "0"));
                    let passes = puffin::Reader::with_offset(&scopes.stream, scope.child_begin_position).unwrap();
                    gpu.extend(passes.map(|pass| name(pass.unwrap().id)));
                } else {
                    cpu.insert(name(scope.id));
                }
            }
        }
    }
    assert!(report["pass_ms"].as_object().unwrap().keys().all(|pass| gpu.contains(pass)), "{gpu:?}");
    assert!(
        ["open", "pose", "record", "submit"].iter().all(|stage| cpu.iter().any(|name| name.ends_with(stage))),
        "{cpu:?}"
    );
}

/// The floor from above, as the camera slides from 9 m aside to over its middle in four frames.
fn folder_with_path() -> Folder {
    let folder = Folder::with_scene(&[floor(), camera_above(), lamp(Vec3::new(0.6, 1.0, 0.3), 3.0)]);
    let key = |frame: f64, x: f64| json!({"seconds": frame / 60.0, "translation": [x, 5, 0], "rotation": DOWN});
    folder.write("path.json", json!({"format": 1, "keys": [key(0.0, 9.0), key(4.0, 0.0)]}).to_string());
    folder
}

#[test]
fn a_path_is_replayed_to_its_end_with_a_row_for_each_frame() {
    let folder = folder_with_path();
    let line = "bench scene.gltf --size 32x32 --path path.json --csv run.csv --json --out out.exr";
    folder.write("run.json", folder.run(line));
    assert_floor_lit_from(&folder.read_exr("out.exr"), Vec3::new(0.6, 1.0, 0.3));
    let report: Value = serde_json::from_slice(&folder.read("run.json")).unwrap();
    let csv = String::from_utf8(folder.read("run.csv")).unwrap();
    let column = |name| -> Vec<f64> {
        let index = csv.lines().next().unwrap().split(',').position(|header| header == name).unwrap();
        csv.lines().skip(1).map(|row| row.split(',').nth(index).unwrap().parse().unwrap()).collect()
    };
    assert_eq!(column("frame"), [0.0, 1.0, 2.0, 3.0, 4.0]);
    // The picture is 4 m wide and the floor 2 m, so they meet within 3 m.
    assert_eq!(column("triangles_drawn"), [0.0, 0.0, 0.0, 2.0, 2.0]);
    let samples = &report["samples"];
    for (name, times) in [("frame_ms", &samples["frame_ms"]), ("resolve_ms", &samples["pass_ms"]["resolve"])] {
        assert!(column(name).iter().enumerate().all(|(frame, ms)| (ms - times[frame].as_f64().unwrap()).abs() < 1e-4));
    }
    assert!(folder.run("compare run.json run.json").contains("resolve"));
}

#[test]
fn a_path_turns_evenly_and_by_the_short_way() {
    let turned = |yaw: f64, sign: f64| [0.0, sign * (yaw / 2.0).sin(), 0.0, sign * (yaw / 2.0).cos()];
    let eye = json!({"camera": 1, "translation": [0.5, 1, 4], "rotation": turned(0.1, 1.0)});
    let folder = Folder::with_scene(&[floor(), eye, lamp(Vec3::Y, 3.0)]);
    let keys = [
        json!({"seconds": 0, "translation": [0, 1, 4], "rotation": turned(-0.4, 1.0)}),
        json!({"seconds": 4.0 / 60.0, "translation": [2, 1, 4], "rotation": turned(1.6, -1.0)}),
    ];
    folder.write("path.json", json!({"format": 1, "keys": keys}).to_string());
    let replayed = folder.exr("bench scene.gltf --size 32x32 --path path.json --frames 2");
    let placed = folder.exr("render scene.gltf --size 32x32");
    assert!(placed.pixels.iter().filter(|pixel| pixel.x > 0.1).count() > 20);
    assert!(replayed.pixels.iter().zip(&placed.pixels).all(|(a, b)| a.abs_diff_eq(*b, 0.01)));
}

#[test]
fn a_bad_path_is_refused() {
    let folder = Folder::with_scene(&[floor()]);
    let key = |seconds: f64, w: f64| json!({"seconds": seconds, "translation": [0, 0, 0], "rotation": [0, 0, 0, w]});
    for (keys, cause) in [
        (json!([]), "no keys"),
        (json!([key(1.0, 1.0), key(1.0, 1.0)]), "key 1"),
        (json!([key(0.0, 0.0)]), "unit quaternion"),
        (json!([key(1e300, 1.0)]), "longer than"),
    ] {
        folder.write("path.json", json!({"format": 1, "keys": keys}).to_string());
        assert!(folder.exits(1, "bench scene.gltf --path path.json").contains(cause), "{cause}");
    }
}

#[test]
fn the_switches_change_the_work_and_not_the_picture() {
    let hidden = json!({"mesh": 0, "translation": [0, -1, 0], "scale": [0.1, 1, 0.1]});
    let mut far_lamp = lamp(Vec3::splat(50.0), 1.0);
    far_lamp["extras"]["lucerna"]["attenuation"][0] = json!(1);
    let folder = Folder::with_scene(&[floor(), hidden, camera_above(), circling_lamp(), far_lamp]);
    let counters = |flags| {
        let report = report(&folder, &format!("{flags} --out out.exr"));
        let angle = std::f32::consts::TAU * 2.0 / 60.0;
        assert_floor_lit_from(&folder.read_exr("out.exr"), Vec3::new(0.5 * angle.cos(), 1.0, 0.5 * angle.sin()));
        assert_eq!(report["samples"]["frame_ms"].as_array().unwrap().len(), 3);
        ["triangles_drawn", "listed_per_pixel"].map(|name| report["counters"][name].as_f64().unwrap())
    };
    let [triangles, listed] = counters("--frames-in-flight 3 --warmup 0");
    assert!(triangles == 2.0 && listed <= 1.0);
    assert_eq!(counters("--no-occlusion-culling"), [4.0, listed]);
    assert!(counters("--no-light-culling")[1] >= 2.0 * listed);
}

#[test]
fn a_trace_has_each_frame_s_passes_and_scopes_that_nest() {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    report(&folder, "--warmup 1 --frames-in-flight 2 --trace trace.json");
    let trace: Value = serde_json::from_slice(&folder.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let gpu = &events.iter().find(|event| event["args"]["name"] == "GPU").unwrap()["tid"];
    let count = |name: &str, on_gpu| {
        let is_named = |event: &&Value| event["name"].as_str().unwrap().ends_with(name);
        events.iter().filter(is_named).filter(|event| (event["tid"] == *gpu) == on_gpu).count()
    };
    assert_eq!([count("resolve", true), count("Motion::pose", false)], [4, 4]);

    // On one clock, a frame's passes come after its submission begins, and before the CPU has retired it.
    let times = |name: &str| -> Vec<f64> {
        let named = events.iter().filter(|event| event["name"].as_str().unwrap().ends_with(name));
        named.map(|event| event["ts"].as_f64().unwrap()).collect()
    };
    let steps = ["Runner::submit", "output", "Renderer::retire"].map(times);
    assert!((0..4).all(|frame| steps.iter().map(|times| times[frame]).is_sorted()), "{steps:?}");

    // Perfetto drops a slice that straddles the edge of another.
    let slices = events.iter().filter(|event| event["ph"] == "X").map(|event| {
        let [start, length] = ["ts", "dur"].map(|key| (event[key].as_f64().unwrap() * 1e3).round() as u64);
        (&event["tid"], start, start + length)
    });
    for (a, b) in slices.clone().flat_map(|a| slices.clone().map(move |b| (a, b))) {
        assert!(!(a.0 == b.0 && a.1 < b.1 && b.1 < a.2 && a.2 < b.2), "{a:?} and {b:?}");
    }
}

#[test]
fn a_viewer_gets_the_profile_live() {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    let ours = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = ours.local_addr().unwrap();
    let line = format!("bench scene.gltf --size 8x8 --frames 1000000 --serve-profile {}", address.port());
    assert!(folder.exits(1, &line).contains(&format!("cannot serve the profile on {address}")));
    drop(ours);
    let _bench = Running(folder.command(&line).spawn().unwrap());
    let viewer = puffin_http::Client::new(address.to_string());
    wait_until("the viewer has a frame with its passes", || {
        let frames = viewer.frame_view();
        frames.latest_frame().is_some_and(|frame| {
            frame.unpacked().unwrap().thread_streams.keys().any(|thread| thread.name == "GPU")
                && frames.scope_collection().fetch_by_name("resolve").is_some()
        })
    });
}
