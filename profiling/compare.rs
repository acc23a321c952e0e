//! `lucerna compare`: which times changed between two benchmark runs by more than their noise.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::report::{self, Samples, Spread};
use crate::versioned;

pub const HELP: &str = "\
Examples:
  lucerna bench level.glb --json > a.json
  lucerna bench level.glb --json --no-occlusion-culling > b.json
  lucerna compare a.json b.json";

/// The chance that noise alone moves one row's interval off its true value.
const RISK: f64 = 0.01;
/// Timestamps are too coarse to show a smaller change, in milliseconds.
const SMALLEST_CHANGE: f64 = 0.002;

#[derive(clap::Args)]
pub struct CompareArgs {
    /// What `bench --json` printed before the change
    #[arg(value_name = "A.json")]
    before: PathBuf,
    /// The same after it
    #[arg(value_name = "B.json")]
    after: PathBuf,
    /// The smallest change that counts, since a machine's speed drifts from run to run
    #[arg(long, value_name = "PERCENT", default_value_t = 5, value_parser = clap::value_parser!(u32).range(..=1000))]
    threshold: u32,
    /// Exit with 1 if the frame, its CPU part or any pass got slower
    #[arg(long)]
    fail_if_slower: bool,
}

#[derive(Deserialize)]
struct Run {
    samples: Samples,
    counters: BTreeMap<String, f64>,
    #[serde(flatten)]
    other: BTreeMap<String, Value>,
}

impl Run {
    fn read(path: &Path) -> Result<Self> {
        let run: Self = versioned::read(path, report::FORMAT)?;
        let Samples { frame_ms, cpu_ms, pass_ms, .. } = &run.samples;
        let has_times = [frame_ms, cpu_ms].into_iter().chain(pass_ms.values()).all(|times| !times.is_empty());
        ensure!(has_times, "{} has an empty list of times", path.display());
        Ok(run)
    }
}

pub fn run(args: &CompareArgs, out: &mut impl Write) -> Result<ExitCode> {
    let (a, b) = (Run::read(&args.before)?, Run::read(&args.after)?);
    for key in report::CONDITIONS {
        // An older report does not say how a newer switch was set.
        if let Some((before, after)) = a.other.get(key).zip(b.other.get(key)).filter(|(before, after)| before != after)
        {
            writeln!(out, "{key} differs: {before} in A, {after} in B")?;
        }
    }

    let mut rows = vec![
        Row::new("frame".into(), &a.samples.frame_ms, &b.samples.frame_ms),
        Row::new("CPU".into(), &a.samples.cpu_ms, &b.samples.cpu_ms),
    ];
    for pass in a.samples.pass_ms.keys().chain(b.samples.pass_ms.keys()).collect::<BTreeSet<_>>() {
        // A run that lacks a pass spent no time on it.
        let [before, after] = [&a, &b].map(|run| run.samples.pass_ms.get(pass));
        let none = vec![0.0; before.or(after).map_or(0, Vec::len)];
        rows.push(Row::new(format!("  {}", pass.escape_debug()), before.unwrap_or(&none), after.unwrap_or(&none)));
    }
    rows[2..].sort_by(|a, b| b.change.abs().total_cmp(&a.change.abs()));

    let threshold = f64::from(args.threshold) / 100.0;
    writeln!(out, "{:24}{:>10}{:>10}{:>10}{:>22}", "median ms", "A", "B", "change", "99% interval, ms")?;
    for row in &rows {
        let Row { name, before, after, change, interval } = row;
        let change = report::change(*before, before + change);
        let interval = interval.map_or_else(String::new, |[low, high]| format!("{low:+.3} to {high:+.3}"));
        let verdict = row.verdict(threshold).words();
        writeln!(out, "{name:24}{before:10.3}{after:10.3}{change:>10}{interval:>22}  {verdict}")?;
    }
    for (name, &before) in &a.counters {
        if let Some(&after) = b.counters.get(name).filter(|&&after| after != before) {
            writeln!(out, "{} went from {before} to {after}, {}", name.escape_debug(), report::change(before, after))?;
        }
    }
    let any_is = |verdict| rows.iter().any(|row| row.verdict(threshold) == verdict);
    ensure!(!(args.fail_if_slower && any_is(Verdict::Unknown)), "--fail-if-slower needs at least 8 frames of each run");
    Ok(if args.fail_if_slower && any_is(Verdict::Slower) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Slower,
    Faster,
    Same,
    Unknown,
}

impl Verdict {
    fn words(self) -> &'static str {
        match self {
            Self::Slower => "slower",
            Self::Faster => "faster",
            Self::Same => "within noise",
            Self::Unknown => "too few frames",
        }
    }
}

/// One time in both runs, in milliseconds.
struct Row {
    name: String,
    before: f64,
    after: f64,
    /// The median of each frame's change.
    change: f64,
    /// Where the true one lies.
    interval: Option<[f64; 2]>,
}

impl Row {
    /// Frames of one number do the same work in both runs, so pairing them keeps a path's ups and downs out of the noise.
    fn new(name: String, before: &[f64], after: &[f64]) -> Self {
        let mut changes: Vec<_> = before.iter().zip(after).map(|(before, after)| after - before).collect();
        changes.sort_by(f64::total_cmp);
        let count = changes.len();
        let [before, after, change] = [before, after, &changes].map(|times| Spread::of(&times[..count]).median);
        let interval = rank_of_interval(count).map(|rank| [changes[rank], changes[count - 1 - rank]]);
        Self { name, before, after, change, interval }
    }

    fn verdict(&self, threshold: f64) -> Verdict {
        let counts = self.change.abs() >= (self.before * threshold).max(SMALLEST_CHANGE);
        match self.interval {
            None => Verdict::Unknown,
            Some([low, _]) if counts && low > 0.0 => Verdict::Slower,
            Some([_, high]) if counts && high < 0.0 => Verdict::Faster,
            Some(_) => Verdict::Same,
        }
    }
}

/// The sign test: how many sorted samples at each end lie outside the median's interval, whatever their distribution.
fn rank_of_interval(count: usize) -> Option<usize> {
    // The chance of exactly `below` samples under the median is binomial. As a logarithm it does not underflow.
    let (mut log_chance, mut tail) = (count as f64 * 0.5f64.ln(), 0.0);
    let within_risk = |&below: &usize| {
        tail += log_chance.exp();
        log_chance += ((count - below) as f64 / (below + 1) as f64).ln();
        2.0 * tail <= RISK
    };
    (0..count).take_while(within_risk).last()
}
