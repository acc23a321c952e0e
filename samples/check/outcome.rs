//! What makes a case pass or fail, and what is known of it afterwards.

use std::fmt;
use std::time::Duration;

use anyhow::Result;

use super::baseline::Facts;
use super::flip::{Difference, Picture};
use crate::report::Counters;

const MAX_MEAN: f64 = 0.01;
const MAX_PEAK: f64 = 0.08;
const MAX_GROWTH: f64 = 0.1;
const TIMEOUT: f64 = 300.0;

#[derive(clap::Args, Clone)]
pub struct Limits {
    #[arg(long, value_name = "ERROR", value_parser = number_up_to(1.0))]
    #[arg(help = format!("The most FLIP error, from 0 to 1, as a mean over the picture [default: {MAX_MEAN}]"))]
    max_mean: Option<f64>,
    #[arg(long, value_name = "ERROR", value_parser = number_up_to(1.0))]
    #[arg(help = format!("The most FLIP error as a mean over any 5x5 pixels [default: {MAX_PEAK}]"))]
    max_peak: Option<f64>,
    #[arg(long, value_name = "SHARE", value_parser = number_up_to(f64::INFINITY))]
    #[arg(help = format!("The share by which a counter may grow [default: {MAX_GROWTH}]"))]
    max_growth: Option<f64>,
    #[arg(long, value_name = "SECONDS", value_parser = number_up_to(1e6))]
    #[arg(help = format!("The time that one case may take [default: {TIMEOUT}]"))]
    timeout: Option<f64>,
}

fn number_up_to(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (0.0..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from 0 to {most}"))
    }
}

impl Limits {
    /// These limits, with `other`'s for those that are not set.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            max_mean: self.max_mean.or(other.max_mean),
            max_peak: self.max_peak.or(other.max_peak),
            max_growth: self.max_growth.or(other.max_growth),
            timeout: self.timeout.or(other.timeout),
        }
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(TIMEOUT))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It could not be rendered or compared.
    Error,
    Failed,
    Updated,
    Passed,
}

impl Status {
    pub fn is_good(self) -> bool {
        matches!(self, Self::Passed | Self::Updated)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Failed => "failed",
            Self::Updated => "updated",
            Self::Passed => "passed",
        }
    }
}

pub struct CounterChange {
    pub name: String,
    pub before: f64,
    pub after: f64,
    pub is_too_much: bool,
}

pub struct Outcome {
    pub name: String,
    pub status: Status,
    /// Why it failed, or would have without `--update`.
    pub problems: Vec<String>,
    /// The baseline's device and driver, where they are not this run's.
    pub recorded_on: Option<String>,
    /// What its process wrote to standard error.
    pub log: String,
    pub time: Duration,
    pub before: Option<Picture>,
    pub after: Option<Picture>,
    pub difference: Option<Difference>,
    pub counters: Vec<CounterChange>,
}

impl Outcome {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            status: Status::Passed,
            problems: Vec::new(),
            recorded_on: None,
            log: String::new(),
            time: Duration::ZERO,
            before: None,
            after: None,
            difference: None,
            counters: Vec::new(),
        }
    }

    pub fn fail(&mut self, problem: String) {
        self.status = Status::Failed;
        self.problems.push(problem);
    }

    pub fn judge_pictures(&mut self, before: Picture, after: &Picture, limits: &Limits) -> Result<()> {
        if before.size == after.size {
            let difference = Difference::between(&before, after)?;
            let Difference { mean, peak, peak_at: [x, y], .. } = difference;
            let (max_mean, max_peak) = (limits.max_mean.unwrap_or(MAX_MEAN), limits.max_peak.unwrap_or(MAX_PEAK));
            if mean > max_mean {
                self.fail(format!("the mean error is {mean:.4}, over {max_mean}"));
            }
            if peak > max_peak {
                self.fail(format!("the peak error is {peak:.4} at {x},{y}, over {max_peak}"));
            }
            self.difference = Some(difference);
        } else {
            let [before, after] = [before.size, after.size].map(|[width, height]| format!("{width}x{height}"));
            self.fail(format!("the size went from {before} to {after}"));
        }
        self.before = Some(before);
        Ok(())
    }

    /// Counters that only one side has are left out, so that a new one does not void the baselines.
    pub fn judge_counters(&mut self, before: &Facts, after: &Facts, limits: &Limits) {
        let same_driver = (&before.device, &before.driver) == (&after.device, &after.driver);
        self.recorded_on = (!same_driver).then(|| format!("{}, {}", before.device, before.driver));
        let max_growth = limits.max_growth.unwrap_or(MAX_GROWTH);
        for (name, &before) in &before.counters {
            let Some(&after) = after.counters.get(name) else { continue };
            let is_comparable = same_driver || !Counters::DEPEND_ON_DRIVER.contains(&name.as_str());
            let is_too_much = is_comparable && after - before > before * max_growth;
            if is_too_much {
                self.fail(format!("{name} went from {before} to {after}, {}", crate::report::change(before, after)));
            }
            self.counters.push(CounterChange { name: name.clone(), before, after, is_too_much });
        }
    }

    /// FLIP's figures, if there were two pictures to compare.
    pub fn errors(&self) -> String {
        let errors = |Difference { mean, peak, .. }: &Difference| format!("mean {mean:.4}, peak {peak:.4}");
        self.difference.as_ref().map(errors).unwrap_or_default()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (word, seconds) = (self.status.word(), self.time.as_secs_f64());
        write!(out, "{}", format!("{word:8}{:28} {seconds:5.1} s  {}", self.name, self.errors()).trim_end())?;
        let recorded_on = self.recorded_on.as_ref().map(|driver| format!("the baseline is from {driver}"));
        let lines = self.problems.iter().chain(recorded_on.iter().filter(|_| !self.status.is_good()));
        // Text from a file must not pass for a line of the log, or steer a terminal.
        let mut lines = lines.map(String::as_str).chain(self.log.lines());
        lines.try_for_each(|line| write!(out, "\n        | {}", line.replace(char::is_control, " ")))
    }
}

/// Every case's outcome.
pub struct Run {
    pub title: String,
    pub device: Option<String>,
    pub outcomes: Vec<Outcome>,
}

impl Run {
    /// Such as "1 failed, 4 passed".
    pub fn summary(&self) -> String {
        let mut statuses: Vec<_> = self.outcomes.iter().map(|outcome| outcome.status).collect();
        statuses.sort();
        let counts: Vec<_> =
            statuses.chunk_by(PartialEq::eq).map(|same| format!("{} {}", same.len(), same[0].word())).collect();
        if counts.is_empty() { "no cases".into() } else { counts.join(", ") }
    }
}
