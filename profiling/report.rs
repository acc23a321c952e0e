//! What a benchmark found, as JSON, as CSV or as a table.

use std::collections::BTreeMap;
use std::io::{self, Write};

use lucerna::FrameReport;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Number;

use crate::counters::{self, DearLight};

/// Rises when a field changes its meaning or goes; new fields leave it as it is.
pub const FORMAT: u32 = 1;
/// The fields of a [`Report`] that say what was run, and on what.
pub const CONDITIONS: [&str; 16] = [
    "scene",
    "device",
    "driver",
    "size",
    "lights",
    "frames",
    "frames_in_flight",
    "shadow_cache",
    "light_culling",
    "occlusion_culling",
    "tile_size",
    "debug_view",
    "shader_debug_info",
    "path",
    "walk",
    "moving_sun",
];

/// The spread of one time over the timed frames, in milliseconds.
#[derive(Serialize)]
pub struct Spread {
    pub median: f64,
    min: f64,
    max: f64,
    p90: f64,
    p95: f64,
    pub p99: f64,
}

impl Spread {
    /// There is at least one sample.
    pub fn of(samples: &[f64]) -> Self {
        let mut samples = samples.to_vec();
        samples.sort_by(f64::total_cmp);
        let count = samples.len();
        let percentile = |percent: usize| samples[(count * percent).div_ceil(100) - 1];
        Self {
            median: (samples[(count - 1) / 2] + samples[count / 2]) / 2.0,
            min: samples[0],
            max: samples[count - 1],
            p90: percentile(90),
            p95: percentile(95),
            p99: percentile(99),
        }
    }
}

/// The work of one frame, in the figures of which less is better. `check` holds these to its baselines.
#[derive(Serialize)]
pub struct Counters {
    pub listed_per_pixel: f64,
    pub lights_in_view: u32,
    pub instances_drawn: u32,
    pub triangles_drawn: u32,
    pub shadow_triangles_drawn: u32,
    pub shadow_faces_drawn: u32,
    pub shadow_texels_redrawn: u64,
    pub bytes_uploaded: u64,
    pub pipelines_built: u32,
    pub device_memory_bytes: u64,
}

impl Counters {
    pub const DEPEND_ON_DRIVER: [&str; 1] = ["device_memory_bytes"];

    /// Those of a frame that was counted. What is drawn is summed over its views.
    pub fn of(frame: &FrameReport) -> Self {
        let views = &frame.views;
        let seen = views.last().expect("the camera's view comes after those that it sees");
        Self {
            listed_per_pixel: (seen.listed_per_pixel * 1e4).round() / 1e4,
            lights_in_view: seen.lights_in_view,
            instances_drawn: views.iter().map(|view| view.instances_drawn).sum(),
            triangles_drawn: views.iter().map(|view| view.triangles_drawn).sum(),
            shadow_triangles_drawn: views.iter().map(|view| view.shadow_triangles_drawn).sum(),
            shadow_faces_drawn: views.iter().map(|view| view.shadow_faces_drawn).sum(),
            shadow_texels_redrawn: views.iter().map(|view| view.shadow_texels_redrawn).sum(),
            bytes_uploaded: frame.bytes_uploaded,
            pipelines_built: frame.pipelines_built,
            device_memory_bytes: frame.memory_bytes,
        }
    }

    pub fn by_name(&self) -> BTreeMap<String, f64> {
        serde_json::to_value(self).and_then(serde_json::from_value).expect("every field is a number")
    }
}

/// Each frame's times in milliseconds, and its counters, from frame 0.
#[derive(Default, Serialize, Deserialize)]
pub struct Samples {
    pub frame_ms: Vec<f64>,
    pub cpu_ms: Vec<f64>,
    pub pass_ms: BTreeMap<String, Vec<f64>>,
    #[serde(default)]
    pub counters: BTreeMap<String, Vec<f64>>,
}

impl Samples {
    /// One row for each frame. Every frame has its passes and its counters.
    pub fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let passes = self.pass_ms.iter().map(|(name, times)| (format!("{}_ms", counters::identifier(name)), times));
        let times: Vec<_> =
            [("frame_ms".into(), &self.frame_ms), ("cpu_ms".into(), &self.cpu_ms)].into_iter().chain(passes).collect();
        let names: Vec<_> =
            times.iter().map(|(name, _)| name).chain(self.counters.keys()).map(String::as_str).collect();
        writeln!(out, "frame,{}", names.join(","))?;
        for frame in 0..self.frame_ms.len() {
            let times = times.iter().map(|(_, times)| format!("{:.4}", times[frame]));
            let values: Vec<_> = times.chain(self.counters.values().map(|counts| counts[frame].to_string())).collect();
            writeln!(out, "{frame},{}", values.join(","))?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub struct Report {
    pub format: u32,
    pub scene: String,
    pub device: String,
    pub driver: String,
    pub size: [u32; 2],
    pub lights: Option<u64>,
    pub frames: u32,
    pub warmup: u32,
    pub frames_in_flight: usize,
    pub shadow_cache: bool,
    pub light_culling: bool,
    pub occlusion_culling: bool,
    pub tile_size: &'static str,
    pub debug_view: Option<&'static str>,
    pub shader_debug_info: bool,
    pub path: Option<String>,
    pub walk: bool,
    pub moving_sun: bool,
    pub frame_ms: Spread,
    pub cpu_ms: Spread,
    pub pass_ms: BTreeMap<String, f64>,
    pub listed_per_pixel: f64,
    pub load_to_first_frame_ms: f64,
    pub peak_rss_mb: Option<f64>,
    #[serde(serialize_with = "without_empty_fractions")]
    pub counters: BTreeMap<String, f64>,
    pub pass_statistics: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    pub costliest_lights: Vec<DearLight>,
    pub samples: Samples,
}

impl Report {
    pub fn write_table(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { scene, device, driver, size: [width, height], frames, counters, .. } = self;
        writeln!(out, "{scene}, {width}x{height}, {frames} frames on {device}, {driver}\n")?;
        writeln!(out, "{:24}{:>10}{:>10}{:>10}{:>10}", "ms", "median", "min", "p99", "max")?;
        for (name, Spread { median, min, max, p99, .. }) in [("frame", &self.frame_ms), ("CPU", &self.cpu_ms)] {
            writeln!(out, "{name:24}{median:10.3}{min:10.3}{p99:10.3}{max:10.3}")?;
        }
        let mut passes: Vec<_> = self.pass_ms.iter().collect();
        passes.sort_by(|a, b| b.1.total_cmp(a.1));
        for (name, median) in passes {
            writeln!(out, "  {name:22}{median:10.3}")?;
        }
        writeln!(out)?;
        for (name, value) in counters::worth_showing(counters) {
            writeln!(out, "{name:42}{value:12}")?;
        }
        writeln!(out, "{:42}{:12.0}", "first frame after, ms", self.load_to_first_frame_ms)?;
        self.peak_rss_mb.iter().try_for_each(|peak| writeln!(out, "{:42}{peak:12.0}", "peak memory, MiB"))?;
        if !self.costliest_lights.is_empty() {
            writeln!(out, "\n{}", DearLight::HEADING)?;
        }
        self.costliest_lights.iter().try_for_each(|light| writeln!(out, "{light}"))
    }
}

fn without_empty_fractions<S: Serializer>(counters: &BTreeMap<String, f64>, out: S) -> Result<S::Ok, S::Error> {
    let number = |value: f64| Number::from_f64(value).filter(|_| value.fract() != 0.0).unwrap_or((value as u64).into());
    out.collect_map(counters.iter().map(|(name, &value)| (name, number(value))))
}

/// Such as "+12.5%".
pub fn change(before: f64, after: f64) -> String {
    match (before == 0.0, after == 0.0) {
        (true, true) => "none".into(),
        (true, false) => "new".into(),
        (false, _) => format!("{:+.1}%", (after / before - 1.0) * 100.0),
    }
}

/// The most memory that the process has held, in MiB, where the system has `/proc`.
pub fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB");
    Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
}
