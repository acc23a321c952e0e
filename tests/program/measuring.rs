//! What `bench` reports beside its times, its sweeps, and the debug views on the command line.

use lucerna::glam::Vec3;
use serde_json::{Value, json};

use crate::fixture::*;

fn json_of(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("bench {line} --frames 2 --warmup 0 --json"))).unwrap()
}

/// A lamp over the floor, which has a quarter of the picture, and a nameless one that reaches one tile of 8x4.
fn two_lamps() -> Folder {
    let mut small = lamp(Vec3::new(0.5, 0.05, 0.25), 1.0);
    (small["name"], small["extras"]["lucerna"]["attenuation"][0]) = (Value::Null, json!(0.12));
    let mut large = lamp(Vec3::Y, 3.0);
    large["name"] = json!("hall\n\u{1b}lamp");
    Folder::with_scene(&[floor(), camera_above(), small, large])
}

#[test]
fn the_costliest_lights_are_named() {
    let folder = two_lamps();
    let lights = &json_of(&folder, "scene.gltf --size 32x32")["costliest_lights"];
    assert_eq!(
        [&lights[0]["name"], &lights[1]["name"], &lights[2]],
        [&json!("hall\n\u{1b}lamp"), &Value::Null, &Value::Null]
    );
    assert_eq!([&lights[0]["evaluations"], &lights[1]["evaluations"]], [256, 32]);
    let table = folder.run("bench scene.gltf --size 32x32 --frames 1");
    let last: Vec<_> = table.lines().rev().take(2).collect();
    assert!(last[1].ends_with("hall  lamp") && last[0].ends_with("(at 0.50, 0.05, 0.25)"), "{table}");
    assert_eq!(json_of(&folder, "scene.gltf --size 32x32 --top-lights 1")["costliest_lights"], json!([lights[0]]));
}

#[test]
fn every_kind_of_counter_is_in_the_json_and_in_each_row_of_the_csv() {
    let folder = two_lamps();
    let report = json_of(&folder, "scene.gltf --size 32x32 --csv run.csv");
    let csv = String::from_utf8(folder.read("run.csv")).unwrap();
    let rows: Vec<Vec<&str>> = csv.lines().map(|row| row.split(',').collect()).collect();
    assert!(rows.len() == 3 && rows.iter().all(|row| row.len() == rows[0].len()));
    for (name, expected) in [
        ("lights_in_scene", 2.0),
        ("lights_per_tile.most", 2.0),
        ("tiles_with_lights_from.00000", 24.0),
        ("tiles_with_lights_from.00001", 7.0),
        ("evaluations_per_pixel", 288.0 / 1024.0),
        ("triangles.in_frustum", 2.0),
        ("shadow_texels.light_moved", 0.0),
        ("memory_bytes.G-buffer", 16.0 * 1024.0),
        // The floor, and the one that covers the output.
        ("statistics.primitives", 3.0),
    ] {
        let in_csv = rows[2][rows[0].iter().position(|&header| header == name).expect(name)].parse().ok();
        for got in [report["counters"][name].as_f64(), report["samples"]["counters"][name][1].as_f64(), in_csv] {
            assert!((got.expect(name) - expected).abs() < 1e-4, "{name} is {got:?}");
        }
    }
    assert_eq!(report["pass_statistics"]["G-buffer"]["primitives"], 2);
}

#[test]
fn a_report_records_the_switches_and_compare_names_them() {
    let folder = two_lamps();
    let plain = json_of(&folder, "scene.gltf --size 32x32 --out a.exr");
    let switched = json_of(&folder, "scene.gltf --size 32x32 --out b.exr --tile-size 32x32 --shader-debug-info");
    let [a, b] = ["a.exr", "b.exr"].map(|name| folder.read_exr(name).pixels);
    assert!(a.iter().zip(&b).all(|(a, b)| a.abs_diff_eq(*b, 1e-4 * a.max_element())));
    assert_eq!(switched["listed_per_pixel"], 2.0);
    folder.write("a.json", plain.to_string());
    folder.write("b.json", switched.to_string());
    let text = folder.run("compare a.json b.json");
    assert!(text.starts_with("tile_size differs: \"8x4\" in A, \"32x32\" in B\nshader_debug_info differs"), "{text}");
    assert!(text.contains("tiles_with_lights_from.00002 went from 1 to 32"), "{text}");

    // All that a report has to have, whenever it was made.
    let samples = json!({"frame_ms": [1.0], "cpu_ms": [1.0], "pass_ms": {}});
    folder.write("least.json", json!({"format": 1, "samples": samples, "counters": {"lights_in_view": 1}}).to_string());
    let text = folder.run("compare least.json b.json");
    assert!(text.contains("lights_in_view went from 1 to 2") && !text.contains("differs"), "{text}");
    assert!(folder.exits(2, "bench scene.gltf --tile-size 16x16").contains("256x128"));
}

#[test]
fn render_writes_a_debug_view_s_values() {
    let folder = two_lamps();
    let depths = folder.exr("render scene.gltf --size 32x32 --debug-view depth");
    assert!((depths.pixels[16 * 32 + 16].x - 1.0 / 6.0).abs() < 1e-5);
    // At this size the floor's edge is not on a pixel's, so anti-aliasing would show.
    let png = folder.png("render scene.gltf --size 33x33 --debug-view base-color");
    assert!(png[(16, 16)].0.iter().zip([231, 188, 124]).all(|(got, srgb)| got.abs_diff(srgb) <= 1));
    assert!(png.pixels().all(|&pixel| pixel == png[(16, 16)] || pixel.0 == [0; 3]));
}

/// The points of each line, and all the texts.
fn read_svg(folder: &Folder) -> (Vec<Vec<[f64; 2]>>, Vec<String>) {
    let text = String::from_utf8(folder.read("plot.svg")).unwrap();
    let svg = roxmltree::Document::parse(&text).unwrap();
    let point = |pair: &str| <[&str; 2]>::from(pair.split_once(',').unwrap()).map(|number| number.parse().unwrap());
    let lines = svg.descendants().filter_map(|node| Some(node.attribute("points")?.split(' ').map(point).collect()));
    (lines.collect(), svg.descendants().filter(|node| node.is_text()).map(|node| node.text().unwrap().into()).collect())
}

#[test]
fn a_sweep_runs_each_count_at_each_size_and_plots_the_medians() {
    let folder = two_lamps();
    let sweep = json_of(&folder, "gallery --sweep-lights 300,30 --sweep-sizes 16x16,8x8 --plot plot.svg");
    let runs = sweep["runs"].as_array().unwrap();
    let ran: Vec<_> = runs.iter().map(|run| json!([run["size"][0], run["lights"]])).collect();
    assert_eq!(json!(ran), json!([[8, 30], [8, 300], [16, 30], [16, 300]]));
    let in_scene = |run: usize| runs[run]["counters"]["lights_in_scene"].as_u64().unwrap();
    assert_eq!(in_scene(1) - in_scene(0), 270);
    assert_eq!(sweep["lines"][1]["points"][1], json!([300.0, runs[3]["frame_ms"]["median"]]));
    let (lines, texts) = read_svg(&folder);
    assert!(lines.len() == 2 && ["8x8", "16x16", "lights"].iter().all(|text| texts.contains(&text.to_string())));
    folder.write("sweep.json", sweep.to_string());
    folder.run("plot sweep.json --out again.svg");
    assert_eq!(folder.read("again.svg"), folder.read("plot.svg"));

    let table = folder.run("bench scene.gltf --sweep-sizes 8x8,32x32 --frames 1 --plot plot.svg");
    assert!(
        table.lines().last().unwrap().trim().starts_with("32x32") && read_svg(&folder).1.contains(&"pixels".into())
    );
    assert!(folder.exits(1, "bench scene.gltf --sweep-lights 1,2").contains("built-in"));
    for flags in ["--plot a.svg", "--sweep-lights 0", "--sweep-lights 1 --csv a.csv", "--sweep-sizes 8x8 --size 8x8"] {
        folder.exits(2, &format!("bench gallery {flags}"));
    }
}

#[test]
fn a_plot_is_logarithmic_and_keeps_names_as_text() {
    let folder = Folder::new();
    let write = |points: Value| {
        let lines = json!([{"name": "<b>&\u{1}", "points": points}]);
        folder.write("a.json", json!({"format": 1, "title": "</svg>", "x_label": "", "lines": lines}).to_string());
    };
    write(json!([[1, 0.001], [10, 0.01], [1000, 0.1]]));
    folder.run("plot a.json --out plot.svg");
    let (lines, texts) = read_svg(&folder);
    let [a, b, c] = lines[0][..] else { panic!("{lines:?}") };
    assert!(((c[0] - b[0]) / (b[0] - a[0]) - 2.0).abs() < 0.01 && c[0] > a[0]);
    assert!(((c[1] - b[1]) / (b[1] - a[1]) - 1.0).abs() < 0.01 && c[1] < a[1]);
    assert!(["</svg>", "<b>& ", "0.001", "100"].iter().all(|text| texts.contains(&text.to_string())), "{texts:?}");
    let before = folder.read("plot.svg");
    for (points, cause) in [(json!([]), "no points"), (json!([[0, 1]]), "from 1e-9"), (json!([[1]]), "cannot read")] {
        write(points);
        assert!(folder.exits(1, "plot a.json --out plot.svg").contains(cause), "{cause}");
    }
    assert_eq!(folder.read("plot.svg"), before);
}
