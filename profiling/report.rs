//! What a benchmark found, as JSON or as a table.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

/// The spread of one time over the timed frames, in milliseconds.
#[derive(Serialize)]
pub struct Spread {
    pub median: f64,
    min: f64,
    max: f64,
    p99: f64,
}

impl Spread {
    /// There is at least one sample.
    pub fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let count = samples.len();
        Self {
            median: (samples[(count - 1) / 2] + samples[count / 2]) / 2.0,
            min: samples[0],
            max: samples[count - 1],
            p99: samples[(count * 99).div_ceil(100) - 1],
        }
    }
}

/// The work of one frame.
#[derive(Serialize)]
pub struct Counters {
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

#[derive(Serialize)]
pub struct Report {
    /// Rises when a field changes its meaning or goes; new fields leave it as it is.
    pub format: u32,
    pub scene: String,
    pub device: String,
    pub driver: String,
    pub size: [u32; 2],
    pub frames: u32,
    pub warmup: u32,
    pub shadow_cache: bool,
    pub walk: bool,
    pub moving_sun: bool,
    pub frame_ms: Spread,
    pub cpu_ms: Spread,
    pub pass_ms: BTreeMap<&'static str, f64>,
    pub listed_per_pixel: f64,
    pub load_to_first_frame_ms: f64,
    pub peak_rss_mb: Option<f64>,
    pub counters: Counters,
}

impl Report {
    pub fn write_table(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { scene, device, driver, size: [width, height], frames, counters, .. } = self;
        writeln!(out, "{scene}, {width}x{height}, {frames} frames on {device}, {driver}\n")?;
        writeln!(out, "{:24}{:>10}{:>10}{:>10}{:>10}", "ms", "median", "min", "p99", "max")?;
        for (name, Spread { median, min, max, p99 }) in [("frame", &self.frame_ms), ("CPU", &self.cpu_ms)] {
            writeln!(out, "{name:24}{median:10.3}{min:10.3}{p99:10.3}{max:10.3}")?;
        }
        let mut passes: Vec<_> = self.pass_ms.iter().collect();
        passes.sort_by(|a, b| b.1.total_cmp(a.1));
        for (name, median) in passes {
            writeln!(out, "  {name:22}{median:10.3}")?;
        }
        writeln!(out, "\n{:24}{:10.1}", "lights listed per pixel", self.listed_per_pixel)?;
        writeln!(out, "{:24}{:10}", "lights in view", counters.lights_in_view)?;
        writeln!(out, "{:24}{:10}", "triangles drawn", counters.triangles_drawn)?;
        writeln!(out, "{:24}{:10}", "shadow texels redrawn", counters.shadow_texels_redrawn)?;
        writeln!(out, "{:24}{:10.0}", "first frame after, ms", self.load_to_first_frame_ms)?;
        self.peak_rss_mb.map_or(Ok(()), |peak| writeln!(out, "{:24}{peak:10.0}", "peak memory, MiB"))
    }
}

/// The most memory that the process has held, in MiB, where the system has `/proc`.
pub fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB");
    Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
}
