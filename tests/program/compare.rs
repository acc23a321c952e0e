//! `lucerna compare`, on runs whose times are made up.

use serde_json::{Value, json};

use crate::fixture::*;

/// A run whose frames take 10 ms, and whose passes take what their functions say for each frame.
fn run(frames: u32, passes: &mut [(&str, &mut dyn FnMut(f64) -> f64)]) -> Value {
    let mut times = json!({});
    for (name, time) in passes {
        times[*name] = (0..frames).map(|frame| time(frame.into())).collect();
    }
    let steady = vec![10.0; frames as usize];
    json!({"format": 1, "counters": {}, "samples": {"frame_ms": steady, "cpu_ms": steady, "pass_ms": times}})
}

fn folder(a: &Value, b: &Value) -> Folder {
    let folder = Folder::new();
    folder.write("a.json", a.to_string());
    folder.write("b.json", b.to_string());
    folder
}

#[track_caller]
fn row<'a>(table: &'a str, name: &str) -> &'a str {
    table.lines().find(|line| line.split_whitespace().next() == Some(name)).unwrap()
}

#[test]
fn only_a_change_beyond_the_noise_counts() {
    let noisy = |seed, middle: f64, spread: f64| {
        let mut random = fastrand::Rng::with_seed(seed);
        move |_| middle + spread * (2.0 * random.f64() - 1.0)
    };
    let mut a = run(
        30,
        &mut [
            ("up", &mut noisy(1, 4.0, 0.2)),
            ("down", &mut noisy(2, 4.0, 0.2)),
            ("wild", &mut noisy(3, 4.0, 4.0)),
            ("drift", &mut |_| 4.0),
            ("stall", &mut |_| 4.0),
            ("hilly", &mut |frame| 1.0 + frame),
            ("gone", &mut |_| 1.0),
        ],
    );
    let mut b = run(
        30,
        &mut [
            ("up", &mut noisy(4, 4.4, 0.2)),
            ("down", &mut noisy(5, 3.6, 0.2)),
            ("wild", &mut noisy(6, 4.4, 4.0)),
            ("drift", &mut |_| 4.1),
            ("stall", &mut |frame| if frame < 3.0 { 400.0 } else { 4.0 }),
            ("hilly", &mut |frame| 1.1 * (1.0 + frame)),
            ("added", &mut |_| 1.0),
        ],
    );
    (a["driver"], a["counters"]) = (json!("old"), json!({"triangles_drawn": 100, "lights_in_view": 7}));
    (b["driver"], b["counters"]) = (json!("new"), json!({"triangles_drawn": 150, "lights_in_view": 7}));
    let folder = folder(&a, &b);
    let table = folder.run("compare a.json b.json");
    for (verdict, names) in
        [("slower", "up hilly added"), ("faster", "down gone"), ("within noise", "frame CPU wild drift stall")]
    {
        assert!(names.split(' ').all(|name| row(&table, name).ends_with(verdict)), "{table}");
    }
    assert!(row(&table, "driver").contains("differs") && row(&table, "triangles_drawn").ends_with("+50.0%"));
    assert!(!table.contains("lights_in_view"));
    assert!(row(&folder.run("compare a.json b.json --threshold 2"), "drift").ends_with("slower"));
    folder.exits(1, "compare a.json b.json --fail-if-slower");
    folder.run("compare a.json a.json --fail-if-slower");
}

#[test]
fn the_interval_is_the_sign_test_s() {
    // From the binomial distribution: the ranks that hold the median with a chance of 99% or more.
    for (frames, expected) in
        [(7, "too few frames"), (8, "+1.000 to +8.000"), (30, "+8.000 to +23.000"), (2000, "+942.000 to +1059.000")]
    {
        let (a, b) = (run(frames, &mut [("p", &mut |_| 1.0)]), run(frames, &mut [("p", &mut |frame| 2.0 + frame)]));
        let table = folder(&a, &b).run("compare a.json b.json");
        assert!(row(&table, "p").contains(expected), "{table}");
    }
}

#[test]
fn what_is_no_run_is_refused() {
    for (b, cause) in [
        (json!([]), "b.json"),
        (json!({"format": 2}), "format 2"),
        (json!({"format": 1, "counters": {}}), "samples"),
        (run(0, &mut []), "empty"),
        (run(7, &mut []), "8 frames"),
    ] {
        let text = folder(&run(9, &mut []), &b).exits(1, "compare a.json b.json --fail-if-slower");
        assert!(text.contains(cause), "{text}");
    }
}
