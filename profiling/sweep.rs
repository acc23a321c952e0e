//! A benchmark at several light counts and sizes.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::open;
use crate::output::OutputFile;
use crate::plot::{self, Line, Plot};
use crate::report::Report;

#[derive(clap::Args, Clone)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("sweep").multiple(true).conflicts_with_all(["out", "csv"])))]
pub struct SweepArgs {
    /// Run a built-in scene with each of these numbers of lights
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', group = "sweep", conflicts_with = "lights")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=open::MAX_LIGHTS))]
    sweep_lights: Vec<u64>,
    /// Run at each of these sizes
    #[arg(long, value_name = "WxH,WxH,...", value_delimiter = ',', group = "sweep", conflicts_with = "size")]
    #[arg(value_parser = crate::camera::parse_size)]
    sweep_sizes: Vec<[u32; 2]>,
    /// Save a plot of the sweep's median frame times
    #[arg(long, value_name = "F.svg", requires = "sweep")]
    plot: Option<PathBuf>,
}

#[derive(Serialize)]
struct Sweep {
    format: u32,
    #[serde(flatten)]
    plot: Plot,
    runs: Vec<Report>,
}

impl SweepArgs {
    pub fn is_asked_for(&self) -> bool {
        !self.sweep_lights.is_empty() || !self.sweep_sizes.is_empty()
    }

    /// `measure` runs the benchmark with a number of lights and a size, each of which is none if it is not swept.
    pub fn run(
        &self,
        as_json: bool,
        out: &mut impl Write,
        mut measure: impl FnMut(Option<u64>, Option<[u32; 2]>) -> Result<Report>,
    ) -> Result<()> {
        let file = self.plot.as_deref().map(OutputFile::new).transpose()?;
        let (counts, sizes) =
            (steps(&self.sweep_lights, |&count| count), steps(&self.sweep_sizes, |&size| (area(size), size)));
        let progress = indicatif::ProgressBar::new((counts.len() * sizes.len()) as u64);
        let pairs = sizes.iter().flat_map(|&size| counts.iter().map(move |&count| (count, size)));
        let runs = progress.wrap_iter(pairs).map(|(count, size)| measure(count, size)).collect::<Result<Vec<_>>>()?;

        let plot = plot_of(&runs, counts.len());
        file.map(|file| plot.write(&file)).transpose()?;
        if as_json {
            return Ok(writeln!(out, "{}", serde_json::to_string(&Sweep { format: plot::FORMAT, plot, runs })?)?);
        }
        writeln!(
            out,
            "{}\n\n{:>12}{:>10}{:>10}{:>10}{:>20}",
            plot.title, "size", "lights", "median", "p99", "listed per pixel"
        )?;
        for run in &runs {
            let (lights, times, listed) = (run.counters["lights_in_scene"], &run.frame_ms, run.listed_per_pixel);
            writeln!(out, "{:>12}{lights:>10}{:10.3}{:10.3}{listed:20.1}", size_name(run), times.median, times.p99)?;
        }
        Ok(())
    }
}

/// The values in order and each once, or a single none.
fn steps<T: Copy + PartialEq, K: Ord>(values: &[T], key: impl Fn(&T) -> K) -> Vec<Option<T>> {
    let mut values = values.to_vec();
    values.sort_by_key(key);
    values.dedup();
    if values.is_empty() { vec![None] } else { values.into_iter().map(Some).collect() }
}

/// A line across the light counts for each size or, with one count, a line across the sizes.
fn plot_of(runs: &[Report], counts: usize) -> Plot {
    let title = format!("{}: milliseconds a frame on {}", runs[0].scene, runs[0].device);
    let line = |name, runs: &[Report], x: fn(&Report) -> u64| Line {
        name,
        points: runs.iter().map(|run| [x(run) as f64, run.frame_ms.median]).collect(),
    };
    if counts == 1 {
        let name = format!("{} lights", runs[0].counters["lights_in_scene"]);
        return Plot { title, x_label: "pixels".into(), lines: vec![line(name, runs, |run| area(run.size))] };
    }
    let lines = runs.chunks(counts).map(|runs| line(size_name(&runs[0]), runs, |run| run.lights.unwrap_or_default()));
    Plot { title, x_label: "lights".into(), lines: lines.collect() }
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn size_name(run: &Report) -> String {
    format!("{}x{}", run.size[0], run.size[1])
}
