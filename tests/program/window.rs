//! `lucerna view` and the window host, on an X server of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use lucerna::View;
use lucerna::ash::vk::PresentModeKHR;
use lucerna::glam::Vec3;
use lucerna::host::{HostError, Pacing, VulkanOptions, Windowed};
use lucerna::scene::{Camera, Projection, Scene, Transform};
use serde_json::json;
use winit::platform::x11::EventLoopBuilderExtX11;

use crate::fixture::*;

pub struct Display<'a> {
    pub name: String,
    folder: &'a Folder,
    _server: Running,
}

impl<'a> Display<'a> {
    pub fn start(folder: &'a Folder) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 640x480x24 -fbdir".split(' '));
        let server = xvfb.arg(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.expect("Xvfb must be installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb did not start");
        Self { name: format!(":{}", number.unwrap()), folder, _server: server }
    }

    pub fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.name).output();
        String::from_utf8(output.expect("xdotool must be installed").stdout).unwrap().trim().into()
    }

    /// The top left of the screen, where the window is. Xvfb keeps it in a file, as XWD.
    pub fn screenshot(&self, [width, height]: [u32; 2]) -> RgbImage {
        let file = self.folder.read("Xvfb_screen0");
        let field = |index: usize| u32::from_be_bytes(file[index * 4..][..4].try_into().unwrap());
        let (pixels, bytes_per_row) = (field(0) + 12 * field(19), field(12));
        RgbImage::from_fn(width, height, |x, y| {
            image::Rgb([2, 1, 0].map(|channel| file[(pixels + y * bytes_per_row + x * 4 + channel) as usize]))
        })
    }
}

/// The share of pixels that clearly differ.
pub fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    let differs = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > 6);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

#[test]
fn the_window_shows_the_picture_through_resizes_hiding_and_every_control() {
    let (sin, cos) = (-0.4f32).sin_cos();
    let eye = json!({"camera": 1, "translation": [0, 2, 2], "rotation": [sin, 0, 0, cos]});
    let mut lamp = lamp(Vec3::new(0.4, 0.8, 0.0), 1.0);
    lamp["extras"]["lucerna"]["attenuation"] = json!([1.5, 0, 0, 1]);
    let floor = json!({"mesh": 0, "rotation": [0, 0.382_683_4, 0, 0.923_879_5]});
    let folder = Folder::with_scene(&[floor, eye, lamp]);
    let display = Display::start(&folder);
    let mut view =
        folder.command("view scene.gltf --size 160x120 --exposure 1 --no-anti-aliasing --record-path path.json");
    let mut viewer = Running(view.env("DISPLAY", &display.name).spawn().unwrap());
    let mut window = String::new();
    wait_until("the title has a frame time", || {
        assert!(viewer.0.try_wait().unwrap().is_none(), "the viewer ended");
        window = display.xdotool("search --name scene.gltf.*160x120.*ms");
        !window.is_empty()
    });

    // Edges differ, as only the PNG is anti-aliased.
    let wait_for_picture = |size @ [width, height]: [u32; 2]| {
        let expected = folder.png(&format!("render scene.gltf --size {width}x{height} --exposure 1"));
        assert!(expected[(width / 2, height / 2)][0] > 128);
        wait_until(&format!("the window shows the PNG at {size:?}"), || {
            difference(&display.screenshot(size), &expected) < 0.04
        });
    };
    wait_for_picture([160, 120]);
    for size in ["300 20", "1 1", "33 200", "240 100"] {
        display.xdotool(&format!("windowsize {window} {size} sleep 0.1"));
    }
    wait_for_picture([240, 100]);
    display.xdotool(&format!("windowunmap --sync {window} sleep 0.3 windowsize {window} 128 96 sleep 0.3"));
    display.xdotool(&format!("windowmap --sync {window} windowfocus --sync {window}"));
    wait_for_picture([128, 96]);

    std::thread::sleep(Duration::from_millis(500));
    let at_rest = display.screenshot([128, 96]);
    let drag = |button| format!("mousemove 30 30 mousedown {button} mousemove 60 40 mousemove 90 50 mouseup {button}");
    let held = ["w", "a", "s", "d", "q", "e"].map(|key| (format!("keydown {key}"), format!("keyup {key} key r")));
    let moves = [drag(1), drag(2), drag(3), "click 4".into()].map(|action| (action, "key r".into()));
    let toggles = ["key l", "key b"].map(|action| (action.into(), action.into()));
    for (action, undo) in held.into_iter().chain(moves).chain(toggles) {
        display.xdotool(&action);
        wait_until(&format!("`{action}` shows"), || difference(&display.screenshot([128, 96]), &at_rest) > 0.003);
        display.xdotool(&undo);
        wait_until(&format!("`{action}` is undone"), || display.screenshot([128, 96]) == at_rest);
    }
    display.xdotool("key v");
    let base_color = folder.png("render scene.gltf --size 128x96 --debug-view base-color");
    wait_until("the first debug view shows", || difference(&display.screenshot([128, 96]), &base_color) < 0.002);
    display.xdotool(&format!("key --repeat {} v", lucerna::DebugView::ALL.len()));
    wait_until("the picture is back", || display.screenshot([128, 96]) == at_rest);
    display.xdotool(&drag(1));
    wait_until("the camera has moved", || difference(&display.screenshot([128, 96]), &at_rest) > 0.1);
    std::thread::sleep(Duration::from_millis(500));
    let last_seen = display.screenshot([128, 96]);
    display.xdotool("key Escape");
    wait_until("the viewer ends", || viewer.0.try_wait().unwrap().is_some());
    assert!(viewer.0.wait().unwrap().success());

    // The recorded path ends where the camera did.
    let case = "name = 'end'\nscene = 'scene.gltf'\npath = 'path.json'\nframe = 1000000\nsize = '128x96'\nexposure = 1";
    folder.write("suite.toml", format!("format = 1\n[[case]]\n{case}"));
    folder.run("check suite.toml --update");
    assert!(difference(&image::open(folder.path("baselines/end.png")).unwrap().into_rgb8(), &last_seen) < 0.04);
}

#[test]
fn the_window_meters_its_exposure_and_ends_after_its_frames() {
    let folder = Folder::with_scene(&[floor(), camera_above(), sun(100_000.0)]);
    let display = Display::start(&folder);
    succeeded(
        folder
            .command("view scene.gltf --size 64x64 --frames 5 --present-mode immediate --frames-in-flight 3")
            .env("DISPLAY", &display.name)
            .output()
            .unwrap(),
    );
    let _viewer =
        Running(folder.command("view scene.gltf --size 64x64").env("DISPLAY", &display.name).spawn().unwrap());
    wait_until("the floor is well exposed", || (140..230).contains(&display.screenshot([64, 64])[(32, 32)][0]));
}

#[test]
fn the_window_anti_aliases_until_a_key_turns_that_off() {
    // The floor's sides fall in the middles of columns 16 and 48.
    let floor = json!({"mesh": 0, "translation": [0.031_25, 0, 0]});
    let folder = Folder::with_scene(&[floor, camera_above(), sun(100.0)]);
    let (display, expected) = (Display::start(&folder), folder.png("render scene.gltf --size 64x64")[(16, 32)][0]);
    let _viewer =
        Running(folder.command("view scene.gltf --size 64x64").env("DISPLAY", &display.name).spawn().unwrap());
    let edge_error = || display.screenshot([64, 64])[(16, 32)][0].abs_diff(expected);
    wait_until("the edge is as in the PNG", || edge_error() < 10);
    let window = display.xdotool("search --name Lucerna");
    display.xdotool(&format!("windowfocus --sync {window} key t"));
    wait_until("the edge is hard", || edge_error() > 25);
}

/// X never makes a window 0x0, as Windows does, so this tells the host so itself. winit finds its display in the
/// environment, and so the test runs again in a process of its own.
#[test]
fn the_host_survives_0x0_and_a_refused_frame_with_frames_in_flight() {
    const INSIDE: &str = "LUCERNA_TEST_HAS_ITS_DISPLAY";
    if std::env::var_os(INSIDE).is_none() {
        let (folder, mut again) = (Folder::new(), Command::new(std::env::current_exe().unwrap()));
        let display = Display::start(&folder);
        let output =
            again.arg("the_host_survives_0x0").env(INSIDE, "1").env("DISPLAY", &display.name).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(text.contains("1 passed") && output.status.success(), "{text}");
    }
    let events = winit::event_loop::EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    let attributes = winit::window::Window::default_attributes().with_inner_size(winit::dpi::PhysicalSize::new(48, 32));
    #[allow(deprecated, reason = "the test needs a window, and none of its events")]
    let window = Arc::new(events.create_window(attributes).unwrap());
    let (options, scene) = (VulkanOptions { validation: true, ..Default::default() }, Scene::new());
    let mut view = View::new([1, 1], Camera::new(Transform::IDENTITY, Projection::degrees(60.0)));
    let mut host = Windowed::new(window, &options, Default::default()).unwrap();
    for size in [[48, 32], [0, 0], [48, 32], [48, 0], [48, 32]] {
        host.resize(size);
        let shown = (0..6).filter(|_| host.present(&scene, &mut view).unwrap()).count();
        assert_eq!(shown > 0, size == [48, 32]);
    }
    let absent = Pacing { present_mode: PresentModeKHR::SHARED_DEMAND_REFRESH, frames_in_flight: 1 };
    assert!(matches!(host.set_pacing(absent), Err(HostError::NoSuchPresentMode { .. })));
    for (present_mode, frames_in_flight) in [(PresentModeKHR::IMMEDIATE, 1), (PresentModeKHR::FIFO, 3)] {
        host.set_pacing(Pacing { present_mode, frames_in_flight }).unwrap();
        // A report is that of the newest retired frame, so a frame's mark shows once its slot comes round.
        host.headless().renderer_mut().settings.time_passes = true;
        let mut present = || {
            wait_until("a frame is shown", || host.present(&scene, &mut view).unwrap());
            host.headless().renderer().report().passes.is_empty()
        };
        assert_eq!((0..9).take_while(|_| present()).count(), frames_in_flight);
        host.headless().renderer_mut().settings.time_passes = false;
        host.headless().render(&scene, &mut view).unwrap();
    }
    view.camera.projection = Projection::degrees(-1.0);
    wait_until("the bad camera is refused", || host.present(&scene, &mut view).is_err());
    view.camera.projection = Projection::degrees(60.0);
    wait_until("a frame is shown again", || host.present(&scene, &mut view).unwrap());
    assert_eq!(view.size, [48, 32]);
    drop(host);
    assert_eq!(options.messages.take(), [""; 0]);
}
