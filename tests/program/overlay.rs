//! The panels of `lucerna view`, shader reload and captures, used with a real pointer and keyboard.

use std::fs::File;
use std::process::Command;
use std::time::Instant;

use image::{Rgb, RgbImage};
use lucerna::glam::Vec3;
use serde_json::json;

use crate::fixture::*;
use crate::window::{Display, difference};

const SIZE: [u32; 2] = [640, 480];
/// A pixel of the floor, just beside the lamp, that no narrow panel hides.
const LIT: (u32, u32) = (420, 260);

struct Viewer<'a> {
    process: Running,
    display: Display<'a>,
    folder: &'a Folder,
    size: [u32; 2],
}

impl<'a> Viewer<'a> {
    fn start(folder: &'a Folder, size @ [width, height]: [u32; 2], options: &str) -> Self {
        let display = Display::start(folder);
        let mut view = folder.command(&format!("view scene.gltf --size {width}x{height} --exposure 1 {options}"));
        // The picture must come to rest.
        view.arg("--no-anti-aliasing");
        view.env("DISPLAY", &display.name).stderr(File::create(folder.path("log")).unwrap());
        let process = Running(view.spawn().unwrap());
        display.xdotool("search --sync --name scene.gltf.*ms windowfocus --sync");
        Self { process, display, folder, size }
    }

    #[track_caller]
    fn shows(&mut self, what: &str, holds: impl Fn(&RgbImage) -> bool) -> RgbImage {
        let mut picture = RgbImage::default();
        wait_until(what, || {
            assert!(self.process.0.try_wait().unwrap().is_none(), "the viewer ended: {}", self.log());
            picture = self.display.screenshot(self.size);
            _ = picture.save(concat!(env!("CARGO_TARGET_TMPDIR"), "/overlay.png"));
            holds(&picture)
        });
        picture
    }

    /// Acts, and waits for any change in the picture, so that the next action finds the panels as this one left them.
    #[track_caller]
    fn act(&mut self, action: &str) {
        let before = self.display.screenshot(self.size);
        self.display.xdotool(action);
        self.shows(&format!("`{action}` shows"), |picture| *picture != before);
        // The frames in flight are older than the action, and a new menu takes one more to find its size.
        let last = std::cell::RefCell::new(RgbImage::default());
        self.shows("the panels hold still", |picture| last.replace(picture.clone()) == *picture);
    }

    #[track_caller]
    fn click(&mut self, x: u32, y: u32) {
        // The move gets frames of its own. It shows as a highlight, unless the pointer was on that widget already.
        let (before, start) = (self.display.screenshot(self.size), Instant::now());
        self.display.xdotool(&format!("mousemove {x} {y}"));
        self.shows("the pointer has arrived", |picture| *picture != before || start.elapsed().as_secs() >= 3);
        self.act("click 1");
    }

    #[track_caller]
    fn choose_perspective(&mut self, index: u32) {
        self.click(140, 50);
        self.shows("the menu is open", |picture| picture[(140, 250)] != Rgb([0; 3]));
        self.click(140, 78 + 21 * index);
    }

    fn log(&self) -> String {
        String::from_utf8(self.folder.read("log")).unwrap()
    }

    /// Under validation, so a message fails it.
    fn quit(mut self) {
        self.display.xdotool("key Escape");
        wait_until("the viewer ends", || self.process.0.try_wait().unwrap().is_some());
        assert!(self.process.0.wait().unwrap().success(), "{}", self.log());
    }
}

fn lit_floor() -> Folder {
    let mut lamp = lamp(Vec3::new(0.7, 1.0, 0.0), 0.5);
    lamp["extras"]["lucerna"]["exclude_from"] = json!(["reflection"]);
    Folder::with_scene(&[floor(), camera_above(), lamp])
}

fn count(picture: &RgbImage, test: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| test(pixel.0)).count()
}

fn is_lit(picture: &RgbImage) -> bool {
    picture[LIT][0] > 100
}

#[test]
fn the_panels_show_times_switch_the_view_and_edit_a_light() {
    let folder = lit_floor();
    let plain = folder.png("render scene.gltf --size 640x480 --exposure 1");
    let mut viewer = Viewer::start(&folder, SIZE, "");
    let is_blue = |[red, _, blue]: [u8; 3]| blue > 230 && red < 140;
    viewer.shows("the frame graph is open", |picture| is_lit(picture) && count(picture, is_blue) > 50);
    viewer.display.xdotool("key 2");
    let bars = |picture: &RgbImage| image::imageops::crop_imm(picture, 460, 0, 180, 480).to_image();
    let is_vivid = |pixel: [u8; 3]| pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 30;
    viewer.shows("the flame graph has bars", |picture| count(&bars(picture), is_vivid) > 200);

    viewer.display.xdotool("key 5");
    viewer.shows("the view's panel is open", is_lit);
    viewer.choose_perspective(1);
    viewer.shows("the lamp is out of reflections", |picture| !is_lit(picture));
    viewer.choose_perspective(0);
    viewer.shows("the lamp is back", is_lit);

    viewer.click(140, 75);
    viewer.shows("the menu is open", |picture| picture[(140, 270)] != Rgb([0; 3]));
    viewer.click(140, 120);
    viewer.shows("a debug view shows the floor's own colour", |picture| picture[LIT][0] > 220);
    viewer.click(140, 75);
    viewer.shows("the menu is open", |picture| picture[(140, 270)] != Rgb([0; 3]));
    viewer.click(140, 99);

    // Neither a drag on a panel nor a letter in a text field moves the camera.
    viewer.act("key 4");
    viewer.click(60, 50);
    viewer.display.xdotool("keydown a sleep 0.3 keyup a key Return mousemove 200 150 sleep 0.3");
    viewer.display.xdotool("mousedown 1 mousemove 240 160 sleep 0.2 mouseup 1 key F1");
    viewer.shows("F1 leaves the plain picture", |picture| difference(picture, &plain) < 0.005);

    // The lamp is 0.7 to the right of the middle, at 120 pixels a unit.
    viewer.act("mousemove 404 240 keydown ctrl sleep 0.3 click 1 sleep 0.3 keyup ctrl");
    viewer.shows("the lamp is ringed", |picture| {
        (392..416).any(|x| picture[(x, 240)].0.iter().all(|&value| value > 200))
    });
    viewer.click(99, 254);
    viewer.shows("the lamp is off", |picture| !is_lit(picture));
    viewer.act("click 1");
    viewer.click(100, 297);
    viewer.display.xdotool("key 2 Return");
    let brighter = viewer.shows("the lamp has 2 cd", |picture| picture[LIT][0] > 230);
    viewer.click(60, 431);
    wait_until("the scene is saved", || folder.path("edited.glb").exists());
    let saved = folder.png("render edited.glb --size 640x480 --exposure 1");
    assert!((0..3).all(|channel| saved[LIT][channel].abs_diff(brighter[LIT][channel]) < 4));
    viewer.quit();
}

#[test]
fn a_saved_shader_is_reloaded_and_a_broken_one_is_reported() {
    let folder = lit_floor();
    std::fs::create_dir(folder.path("glsl")).unwrap();
    let paint = |color: &str| {
        let ports = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;";
        folder.write(
            "glsl/output.frag",
            format!("#version 460\n{ports}\nvoid main() {{ color = {color} + uv.x / 1e9; }}"),
        );
    };
    let is_all = |color: [u8; 3]| move |picture: &RgbImage| picture.pixels().all(|pixel| *pixel == Rgb(color));
    paint("vec4(0, 1, 0, 1)");
    let mut viewer = Viewer::start(&folder, [300, 200], "--shaders glsl");
    viewer.shows("the folder's shader runs", is_all([0, 255, 0]));
    paint("mauve");
    let is_warning = |[red, green, blue]: [u8; 3]| red > 200 && green > 100 && blue < 60;
    viewer.shows("the error is over the old picture", |picture| {
        count(picture, is_warning) > 50 && picture[(2, 2)] == Rgb([0, 255, 0])
    });
    assert!(viewer.log().contains("output.frag:3") && viewer.log().contains("mauve"), "{}", viewer.log());
    paint("vec4(0, 0, 1, 1)");
    viewer.shows("the mended shader runs, and the error is gone", is_all([0, 0, 255]));

    viewer.act("key c");
    assert!(viewer.log().contains("RenderDoc is not attached"));
    viewer.quit();
    assert!(folder.exits(1, "view --shaders absent").contains("absent is not a folder"));
}

#[test]
fn a_planned_capture_needs_renderdoc_and_holds_one_frame() {
    let folder = lit_floor();
    let line = "view scene.gltf --size 32x32 --frames 4 --capture 3";
    assert!(folder.exits(1, line).contains("RenderDoc is not attached"));
    assert!(folder.exits(1, "view --frames 2 --capture 3").contains("--frames"));

    let (mock, source) =
        (folder.path("librenderdoc.so"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/program/render_doc.c"));
    let options = ["-shared", "-fPIC", "-Wl,-soname,librenderdoc.so", source, "-o"];
    succeeded(Command::new("cc").args(options).arg(&mock).output().unwrap());
    let display = Display::start(&folder);
    let output = folder.command(line).env("DISPLAY", &display.name).env("LD_PRELOAD", mock).output().unwrap();
    let [calls, news] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{news}");
    assert_eq!(calls.replace("start\ndiscard\n", ""), "start\nend\n");
    assert_eq!(news, "captured frame 3 in mock.rdc\n");
}
