//! `lucerna check`: its verdicts, exit statuses, baselines and reports.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{Rgb, RgbImage};
use lucerna::glam::{DMat4, DVec3, DVec4, Mat4, Quat, Vec3};
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::scene::{Camera, ClipSpace, Conventions, DepthRange, Light, Material, Mesh, MeshData, Object};
use lucerna::scene::{Projection, Scene, Spot, Transform};
use lucerna::{View, import};
use serde_json::{Value, json};

use crate::fixture::*;

/// A folder whose `suite.toml` has these cases, each a name and its own keys, of a small lit floor.
fn suite(cases: &[(&str, &str)]) -> Folder {
    let folder = Folder::with_scene(&[floor(), camera_above(), circling_lamp()]);
    let cases: String = cases.iter().map(|(name, keys)| format!("[[case]]\nname = '{name}'\n{keys}\n")).collect();
    folder.write("suite.toml", format!("format = 1\n[defaults]\nscene = 'scene.gltf'\nsize = '24x16'\n{cases}"));
    folder
}

fn edit_facts(folder: &Folder, case: &str, edit: impl FnOnce(&mut Value)) {
    let name = format!("baselines/{case}.json");
    let mut facts = serde_json::from_slice(&folder.read(&name)).unwrap();
    edit(&mut facts);
    folder.write(&name, facts.to_string());
}

#[test]
fn a_baseline_is_missing_until_it_is_recorded_and_repeats_bit_for_bit() {
    let folder = suite(&[("lamp.v2", "frame = -15")]);
    assert!(folder.exits(1, "check suite.toml").contains("no baseline"));
    assert!(!folder.path("baselines").exists());
    folder.run("check suite.toml --update");
    let files = || ["png", "json"].map(|extension| folder.read(&format!("baselines/lamp.v2.{extension}")));
    let recorded = files();
    assert!(folder.run("check suite.toml --max-peak 0 --max-growth 0").ends_with("1 passed\n"));

    // From another folder too, the picture is the one that `render` makes.
    let elsewhere = Folder::new();
    succeeded(elsewhere.command("check --update").arg(folder.path("suite.toml")).output().unwrap());
    assert!(files() == recorded);
    let rendered = folder.png("render scene.gltf --size 24x16 --frame -15");
    assert!(image::load_from_memory(&recorded[0]).unwrap().into_rgb8() == rendered);
    let facts: Value = serde_json::from_slice(&recorded[1]).unwrap();
    let devices = folder.run("devices");
    assert!(["device", "driver"].iter().all(|key| devices.contains(facts[key].as_str().unwrap())));
    assert_eq!([&facts["counters"]["triangles_drawn"], &facts["counters"]["lights_in_view"]], [2.0, 1.0]);
}

#[test]
fn a_brighter_scene_fails_all_but_a_lenient_case_and_update_takes_only_the_chosen() {
    let folder = suite(&[("a", ""), ("ab", ""), ("lenient", "max_mean = 1\nmax_peak = 1")]);
    folder.run("check suite.toml --update");
    let mut brighter = circling_lamp();
    brighter["extras"]["lucerna"]["power"] = json!(4.5);
    folder.write_scene("scene.gltf", &[floor(), camera_above(), brighter]);
    folder.run("check suite.toml a --update");
    let text = folder.exits(1, "check suite.toml");
    assert_eq!(["a", "ab", "lenient"].map(|case| verdict(&text, case).0), ["passed", "failed", "passed"], "{text}");
    folder.exits(1, "check suite.toml lenient --max-peak 0.01");
}

#[test]
fn counters_fail_only_when_they_grow_and_memory_only_on_one_driver() {
    let folder = suite(&[("grew", ""), ("shrank", ""), ("moved", "")]);
    folder.run("check suite.toml --update");
    edit_facts(&folder, "grew", |facts| facts["counters"]["device_memory_bytes"] = json!(1));
    edit_facts(&folder, "shrank", |facts| facts["counters"] = json!({"triangles_drawn": 100, "of_the_future": 0}));
    edit_facts(&folder, "moved", |facts| {
        (facts["counters"]["device_memory_bytes"], facts["driver"]) = (json!(1), json!("<b>older</b>"));
    });
    let text = folder.exits(1, "check suite.toml --html report.html");
    assert_eq!(["grew", "shrank", "moved"].map(|case| verdict(&text, case).0), ["failed", "passed", "passed"]);
    assert!(String::from_utf8(folder.read("report.html")).unwrap().contains("&lt;b&gt;older"));
}

#[test]
fn a_case_s_trouble_is_its_own_and_reaches_the_reports() {
    let cases =
        [("slow", "timeout = 0"), ("lost", r#"camera = "<i>&\u0001""#), ("future", ""), ("torn", ""), ("fine", "")];
    let folder = suite(&cases);
    std::fs::create_dir(folder.path("baselines")).unwrap();
    folder.write("baselines/future.json", r#"{"format": 2}"#);
    folder.write("baselines/torn.json", "<<<<<<< HEAD");
    assert!(folder.exits(1, "check suite.toml torn").contains("torn.json"));
    let text = folder.exits(1, "check suite.toml --update --junit report.xml --html report.html");
    assert!(text.ends_with("3 error, 2 updated\n"), "{text}");
    assert_eq!(folder.read("baselines/future.json"), br#"{"format": 2}"#);
    assert!(!folder.path("baselines/slow.png").exists());

    let xml = String::from_utf8(folder.read("report.xml")).unwrap();
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(["tests", "errors"].map(|key| xml.root_element().attribute(key).unwrap()), ["5", "3"]);
    for (case, cause) in [("slow", "timed out"), ("lost", "<i>&"), ("future", "format 2")] {
        let case = xml.descendants().find(|node| node.attribute("name") == Some(case)).unwrap();
        assert!(case.children().find(|node| node.has_tag_name("error")).unwrap().text().unwrap().contains(cause));
    }
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(page.contains("&lt;i&gt;&amp;") && !page.contains("<i>"));
}

#[test]
fn a_validation_message_fails_a_case_and_records_nothing() {
    let folder = suite(&[("a", "")]);
    // The layer's advice on style stands in for a fault, in the words of old layers and of new ones.
    let advice = [
        ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT"),
        ("VK_KHRONOS_VALIDATION_VALIDATE_BEST_PRACTICES", "true"),
    ];
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_lucerna"));
    let output = command.args(["check", "--update"]).arg(folder.path("suite.toml")).envs(advice).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(1) && text.contains("the validation layer sent"), "{text}");
    assert!(!folder.path("baselines").exists());
}

#[test]
fn a_missing_layer_and_a_wrong_device_have_statuses_of_their_own() {
    let folder = suite(&[("a", "")]);
    let status = |variables: &[&str]| {
        let nowhere = variables.iter().map(|variable| (variable, folder.path("nothing.json")));
        folder.command("check suite.toml").envs(nowhere).output().unwrap().status.code()
    };
    assert_eq!(status(&["VK_LAYER_PATH"]), Some(3));
    assert_eq!(status(&["VK_DRIVER_FILES", "VK_ICD_FILENAMES"]), Some(4));
    folder.exits(4, "check suite.toml --device abacus");
    folder.write("suite.toml", [b"device = 'abacus'\n".as_slice(), &folder.read("suite.toml")].concat());
    assert!(folder.exits(4, "check suite.toml").contains("abacus"));
    assert!(folder.exits(1, "check suite.toml --device 0").contains("no baseline"));
}

#[test]
fn names_skips_and_shards_choose_the_cases() {
    let folder = suite(&["hall", "hall-1", "hall-2", "yard", "yard-1"].map(|name| (name, "")));
    for (words, chosen) in [
        ("hall", "hall"),
        ("hall-? yard", "hall-1 hall-2 yard"),
        ("--skip *-1 --skip yard", "hall hall-2"),
        ("--shard 1/2", "hall hall-2 yard-1"),
        ("--shard 2/2", "hall-1 yard"),
        ("*-* --shard 2/3", "hall-2"),
        ("--shard 6/6", ""),
    ] {
        assert_eq!(folder.run(&format!("check suite.toml --list {words}")).replace('\n', " ").trim(), chosen);
    }
    assert!(folder.run("check suite.toml --shard 6/6").ends_with("no cases\n"));
    for words in ["hall hal", "--skip *", "--shard 0/2", "--shard 3/2", "--max-mean NaN", "--timeout 1e99"] {
        folder.exits(2, &format!("check suite.toml {words}"));
    }
}

#[test]
fn a_bad_suite_is_refused_before_any_case_runs() {
    for (case, cause) in [
        (("../up", ""), "a name is"),
        (("FINE", ""), "two cases"),
        (("a", "sise = '8x8'"), "\"sise\" is not a key"),
        (("a", "to = 'elsewhere'"), "\"to\" is not a key"),
        (("a", "size = '8'"), "a width and a height"),
        (("a", "size = '8192x8192'"), "4096x4096"),
        (("a", "max_peak = -1"), "from 0 to 1"),
        (("a", "camera = {}"), "table"),
        (("a", "scene = 3"), "needs a scene"),
        (("a", "frame ="), "line 10"),
    ] {
        let text = suite(&[("fine", ""), case]).exits(2, "check suite.toml");
        assert!(text.contains(cause) && text.lines().count() == 1, "{text}");
    }
    let folder = suite(&[]);
    assert!(folder.exits(2, "check suite.toml").contains("no [[case]]"));
    folder.write("suite.toml", "format = 2");
    assert!(folder.exits(2, "check suite.toml").contains("format 2"));
    folder.exits(2, "check absent.toml");
}

#[test]
fn two_pictures_are_compared_and_the_page_holds_them_and_their_difference() {
    let folder = Folder::new();
    let grey = RgbImage::from_pixel(64, 48, Rgb([90; 3]));
    let near_dot = |x: u32, y: u32| Vec3::new(x as f32 - 40.0, y as f32 - 12.0, 0.0).length() < 3.0;
    let dotted = RgbImage::from_fn(64, 48, |x, y| if near_dot(x, y) { Rgb([255; 3]) } else { grey[(x, y)] });
    for (name, picture) in [("grey.png", &grey), ("dotted.png", &dotted), ("tiny.png", &RgbImage::new(1, 1))] {
        picture.save(folder.path(name)).unwrap();
    }
    assert!(folder.run("check --pictures tiny.png tiny.png").contains("peak 0.0000"));
    assert!(folder.exits(1, "check --pictures grey.png tiny.png").contains("64x48 to 1x1"));
    folder.write("torn.png", &folder.read("grey.png")[..50]);
    assert!(folder.exits(1, "check --pictures grey.png torn.png").contains("torn.png"));
    folder.exits(2, "check --pictures grey.png dotted.png --update");

    let text = folder.exits(1, "check --pictures grey.png dotted.png --html report.html --junit report.xml");
    assert!(text.contains("peak error") && text.contains("at 40,12"), "{text}");
    assert!(String::from_utf8(folder.read("report.xml")).unwrap().contains("<failure"));
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(["href", "url(", "<script"].iter().all(|outside| !page.contains(outside)));
    let embedded = page.split(" src=\"").skip(1).map(|rest| {
        let data = rest.split('"').next().unwrap().strip_prefix("data:image/png;base64,").unwrap();
        image::load_from_memory(&BASE64_STANDARD.decode(data).unwrap()).unwrap().into_rgb8()
    });
    let [before, after, map]: [RgbImage; 3] = embedded.collect::<Vec<_>>().try_into().unwrap();
    assert!(before == grey && after == dotted);
    assert!(map[(40, 12)][0] > 200 && map[(12, 40)][0] < 10);

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = folder.command("check --pictures grey.png dotted.png").stdout(writer).status().unwrap();
    assert_eq!(unread.code(), Some(1), "a closed output hid a failure");
}

#[test]
fn a_host_saves_its_live_scene_and_view_as_a_case() {
    let mut hidden = json!({"mesh": 0, "translation": [0.5, 0.3, 0], "scale": [0.4, 1, 0.4]});
    hidden["extras"] = json!({"lucerna": {"exclude_from": ["reflection"]}});
    let folder = Folder::with_scene(&[floor(), hidden, camera_above(), circling_lamp()]);
    let mut file = import::load(&folder.path("scene.gltf"), &Default::default()).unwrap();
    file.pose(20).unwrap();
    let eye = Transform::at(1.0, 2.0, 2.0).looking_at(DVec3::ZERO);
    let mut view = View::new([96, 64], Camera::new(eye, Projection::degrees(50.0)));
    (view.exposure, view.perspective) = (0.2, "reflection".parse().unwrap());
    let save = |view: &View, name| import::save_case(&file.scene, view, &folder.path(""), name);
    assert_eq!(save(&view, "live").unwrap(), [""; 0]);
    assert_live_case_shows(&folder, &file.scene, &mut view);

    view.visibility_mask = 1;
    assert!(save(&view, "masked").unwrap()[0].contains("visibility mask"));
    assert!(save(&view, "../outside").is_err());
}

#[test]
fn a_case_keeps_a_hosts_conventions_and_matrices() -> anyhow::Result<()> {
    let conventions = Conventions { forward: Vec3::X, up: Vec3::Z, left_handed: true, units_per_metre: 100.0 };
    let mut scene = Scene::with_conventions(conventions)?;
    let positions = vec![Vec3::new(-300.0, -300.0, 0.0), Vec3::new(900.0, -300.0, 0.0), Vec3::new(-300.0, 900.0, 0.0)];
    let mesh = scene.add_mesh(Mesh::new(MeshData { positions, ..Default::default() })?);
    let material = scene.add_material(Material::default())?;
    scene.add_object(None, Transform::IDENTITY, Object::new(mesh, material))?;
    let down = Transform::at(40.0, 60.0, 200.0).rotated(Quat::from_rotation_y(1.4));
    scene.add_light(None, down, Light::spot(Vec3::ONE, 9.0, 900.0, Spot::degrees(30.0, 90.0)))?;

    // From 3 m above, with +Z into the picture, and off its axis.
    let view_from_world = DMat4::from_cols(DVec4::Y, DVec4::X, DVec4::NEG_Z, DVec4::new(0.0, 0.0, 300.0, 1.0));
    let lens =
        Mat4::from_cols_array_2d(&[[1.0, 0., 0., 0.], [0., 1.5, 0., 0.], [0.2, -0.1, 1., 1.], [0., 0., -10., 0.]]);
    let clip = ClipSpace { depth: DepthRange::ZeroToOne, y_up: true };
    let (folder, mut view) = (Folder::new(), View::new([96, 64], Camera::from_matrices(view_from_world, lens, clip)?));
    assert_eq!(import::save_case(&scene, &view, &folder.path(""), "live")?, [""; 0]);
    assert_live_case_shows(&folder, &scene, &mut view);
    Ok(())
}

fn assert_live_case_shows(folder: &Folder, scene: &Scene, view: &mut View) {
    folder.run("check live.toml --update");

    let options = VulkanOptions { validation: true, ..Default::default() };
    let shown = Headless::new(Vulkan::new(&options).unwrap(), Default::default()).unwrap().pixels(scene, view);
    assert_eq!(options.messages.take(), [""; 0]);
    let (shown, recorded) =
        (shown.unwrap().pixels, image::open(folder.path("baselines/live.png")).unwrap().into_rgb8());
    // Edges differ, as only the case is anti-aliased.
    let differing =
        shown.iter().zip(recorded.pixels()).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 3)).count();
    assert!(differing < 200 && shown.iter().filter(|pixel| pixel[0] > 50).count() > 1000, "{differing}");
}
