//! A folder to run the program in, and small scenes whose pictures have a formula.

use std::path::PathBuf;
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

use lucerna::glam::Vec3;
use lucerna::host::Image;
use serde_json::{Value, json};

/// The floor's diffuse colour.
pub const FLOOR: [f32; 3] = [0.8, 0.5, 0.2];
/// A glTF rotation that turns -Z straight down, and +Y to -Z.
pub const DOWN: [f32; 4] = [-std::f32::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with `scene.gltf`, which holds `nodes`. Mesh 0 is a matt floor from -1 to 1 in X and Z. Camera 0 is
    /// orthographic and 4 high, and camera 1 a pinhole.
    pub fn with_scene(nodes: &[Value]) -> Self {
        let folder = Self::new();
        folder.write_scene("scene.gltf", nodes);
        folder
    }

    pub fn write_scene(&self, name: &str, nodes: &[Value]) {
        let corners = [[-1.0f32, -1.0], [-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]];
        let bytes: Vec<u8> = corners.iter().flat_map(|&[x, z]| [x, 0.0, z]).flat_map(f32::to_le_bytes).collect();
        let gltf = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": (0..nodes.len()).collect::<Vec<_>>()}],
            "nodes": nodes,
            "cameras": [
                {"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0.1, "zfar": 100}},
                {"type": "perspective", "name": "pinhole", "perspective": {"yfov": 1, "znear": 0.1}},
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "materials": [{
                "pbrMetallicRoughness": {"baseColorFactor": [FLOOR[0], FLOOR[1], FLOOR[2], 1]},
                "extras": {"lucerna": {"shininess": 0}},
            }],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 0, 1]},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
            "buffers": [{"uri": "floor.bin", "byteLength": bytes.len()}],
        });
        self.write("floor.bin", bytes);
        self.write(name, gltf.to_string());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The program with the words of `line`, under validation, and with no display.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
        command.arg("--validate").args(line.split_whitespace()).current_dir(self.0.path());
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "RUST_LOG"] {
            command.env_remove(variable);
        }
        command
    }

    /// Runs a command that must succeed with no remark, and gives what it printed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        succeeded(self.command(line).output().unwrap())
    }

    /// Runs a command that must exit with `status`, and gives all that it said.
    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {text}");
        text
    }

    /// Runs a command that writes `out.exr`, and reads that.
    #[track_caller]
    pub fn exr(&self, line: &str) -> Image<Vec3> {
        self.run(&format!("{line} --out out.exr"));
        self.read_exr("out.exr")
    }

    pub fn read_exr(&self, name: &str) -> Image<Vec3> {
        let file = exr::prelude::read_first_flat_layer_from_file(self.path(name)).unwrap().layer_data;
        let channels = &file.channel_data.list;
        assert_eq!(channels.iter().map(|channel| channel.name.to_string()).collect::<Vec<_>>(), ["B", "G", "R"]);
        let pixel =
            |at| Vec3::from([2, 1, 0].map(|channel| channels[channel].sample_data.value_by_flat_index(at).to_f32()));
        Image { size: [file.size.0 as u32, file.size.1 as u32], pixels: (0..file.size.area()).map(pixel).collect() }
    }

    /// Runs a command that writes `out.png`, and reads that.
    #[track_caller]
    pub fn png(&self, line: &str) -> image::RgbImage {
        self.run(&format!("{line} --out out.png"));
        image::open(self.path("out.png")).unwrap().into_rgb8()
    }
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    let remarks = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && remarks.is_empty(), "{}: {remarks}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// A process that is asked to end when the test does, however that goes.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Unlike `Child::kill`, this lets the X server remove its socket.
            if Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().is_err() {
                _ = self.0.kill();
            }
            _ = self.0.wait();
        }
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// The status and the reasons that `lucerna check` printed for a case.
#[track_caller]
pub fn verdict<'a>(text: &'a str, case: &str) -> (&'a str, Vec<String>) {
    let mut lines = text.lines().skip_while(|line| line.split_whitespace().nth(1) != Some(case));
    let status = lines.next().unwrap().split(' ').next().unwrap();
    (status, lines.map_while(|line| line.trim().strip_prefix("| ")).map(String::from).collect())
}

pub fn floor() -> Value {
    json!({"mesh": 0})
}

/// The orthographic camera, looking down with +X to the right and +Z down the picture.
pub fn camera_above() -> Value {
    json!({"name": "above", "camera": 0, "translation": [0, 5, 0], "rotation": DOWN})
}

/// An inverse-square light.
pub fn lamp(at: Vec3, candela: f32) -> Value {
    let light = json!({"light": "point", "power": candela, "attenuation": [1000, 0, 0, 1]});
    json!({"name": "lamp", "translation": at.to_array(), "extras": {"lucerna": light}})
}

/// A sun that is 60° from the vertical, so that the floor gets half of `lux`.
pub fn sun(lux: f32) -> Value {
    let (sin, cos) = (-15f32).to_radians().sin_cos();
    json!({"rotation": [sin, 0, 0, cos], "extras": {"lucerna": {"light": "directional", "power": lux}}})
}

/// A lamp of 3 cd that circles 0.5 from the point 1 above the floor's middle, once a second, from +X.
pub fn circling_lamp() -> Value {
    let mut lamp = lamp(Vec3::Y, 3.0);
    lamp["extras"]["lucerna"]["orbit"] = json!([0.5, 1, 0]);
    lamp
}

/// Checks each pixel that the camera above takes of the floor, under a lamp of 3 cd.
#[track_caller]
pub fn assert_floor_lit_from(picture: &Image<Vec3>, lamp: Vec3) {
    let [width, height] = picture.size.map(|side| side as f32);
    for (index, &got) in picture.pixels.iter().enumerate() {
        let (column, row) = (index as u32 % picture.size[0], index as u32 / picture.size[0]);
        let point = Vec3::new(column as f32 + 0.5 - width / 2.0, 0.0, row as f32 + 0.5 - height / 2.0) * 4.0 / height;
        let on_floor = point.abs().max_element() < 1.0;
        let expected = Vec3::from(FLOOR) * if on_floor { 3.0 * lamp.y / lamp.distance(point).powi(3) } else { 0.0 };
        assert!((got - expected).abs().cmple(expected * 0.02).all(), "{column},{row} is {got}, not {expected}");
    }
}
