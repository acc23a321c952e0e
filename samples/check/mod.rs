//! `lucerna check`: renders a suite's cases, and compares them with their baselines.

mod baseline;
mod flip;
mod html;
mod junit;
mod outcome;
pub mod record;
mod suite;
mod worker;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use lucerna::host::{DeviceInfo, HostError, Vulkan, VulkanOptions};

use crate::output::OutputFile;
use crate::session::Session;
use crate::versioned::OtherFormat;
use baseline::Baseline;
use flip::Picture;
use outcome::{Limits, Outcome, Run, Status};
use suite::{Case, Selection, Suite};

pub const HELP: &str = "\
Examples:
  lucerna check suite.toml --update                       record every baseline
  lucerna check suite.toml --junit a.xml --html a.html    check, with reports
  lucerna check suite.toml 'hall-*' --update              accept the changes to some cases
  lucerna check suite.toml --shard 2/4                    a quarter of the cases
  lucerna check --pictures old.png new.png                compare two pictures

A suite:
  format = 1
  [[case]]
  name = \"hall-entrance\"
  scene = \"hall.glb\"
  camera = \"entrance\"

Exit status: 0 passed, 1 failed, 2 bad usage or a bad suite, 3 no validation layer, 4 wrong device or none.";

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A TOML file that lists the cases
    #[arg(required_unless_present = "pictures")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Make what the chosen cases render their baselines
    #[arg(long)]
    update: bool,
    /// Print the names of the chosen cases, and run none
    #[arg(long, conflicts_with_all = ["update", "junit", "html"])]
    list: bool,
    /// The folder of baselines [default: the suite's]
    #[arg(long, value_name = "DIR")]
    baselines: Option<PathBuf>,
    /// Compare two pictures, with no suite and no device
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["suite", "Selection", "update", "list", "baselines"])]
    pictures: Option<Vec<PathBuf>>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "F.xml")]
    junit: Option<PathBuf>,
    /// Write one page with each case's pictures and counters
    #[arg(long, value_name = "F.html")]
    html: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Limits, in place of the suite's")]
    limits: Limits,
}

/// Why no case was run. Its number is the exit status.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("bad suite")]
    Suite = 2,
    #[error("cannot validate")]
    Layer = 3,
    #[error("wrong device")]
    Device = 4,
}

pub fn run(args: &CheckArgs, session: &Session) -> Result<ExitCode> {
    let junit = args.junit.as_deref().map(OutputFile::new).transpose()?;
    let html = args.html.as_deref().map(OutputFile::new).transpose()?;
    let run = match (&args.suite, args.pictures.as_deref()) {
        (Some(path), _) => {
            let suite = Suite::read(path).with_context(|| path.display().to_string()).context(Obstacle::Suite)?;
            let cases = args.selection.choose(&suite.cases).context(Obstacle::Suite)?;
            if args.list {
                cases.iter().for_each(|case| say(&case.name));
                return Ok(ExitCode::SUCCESS);
            }
            let device = find_device(session.options.device.clone().or(suite.device.clone()))?;
            let folder = args.baselines.as_ref().unwrap_or(&suite.baselines);
            let described = format!("{}, {}", device.name, device.driver);
            say(&described);
            let outcomes = cases.into_iter().map(|case| {
                attempt(&case.name, |outcome| {
                    check_case(case, args, &device, &Baseline(folder.join(&case.name)), outcome)
                })
            });
            Run { title: path.display().to_string(), device: Some(described), outcomes: outcomes.collect() }
        }
        (None, Some([before, after])) => {
            let outcome = attempt("pictures", |outcome| check_pictures(before, after, &args.limits, outcome));
            Run {
                title: format!("{} and {}", before.display(), after.display()),
                device: None,
                outcomes: vec![outcome],
            }
        }
        _ => unreachable!("clap requires a suite or two pictures"),
    };
    say(&run.summary());
    junit.map(|file| file.write(|out| junit::write(&run, out))).transpose()?;
    html.map(|file| file.write(|out| Ok(out.write_all(html::page(&run).0.as_bytes())?))).transpose()?;
    Ok(if run.outcomes.iter().all(|outcome| outcome.status.is_good()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints at once, for a CI log. A closed output must not change the verdict.
fn say(text: &str) {
    _ = writeln!(io::stdout(), "{text}");
}

fn find_device(wanted: Option<String>) -> Result<DeviceInfo> {
    let devices = Vulkan::devices(&VulkanOptions { validation: true, ..Default::default() });
    devices.and_then(|devices| DeviceInfo::choose(&devices, wanted.as_deref()).cloned()).map_err(|error| {
        let obstacle = if matches!(error, HostError::NoValidationLayer) { Obstacle::Layer } else { Obstacle::Device };
        anyhow::Error::new(error).context(obstacle)
    })
}

/// Runs one check, whose error is its own outcome and does not end the run.
fn attempt(name: &str, check: impl FnOnce(&mut Outcome) -> Result<()>) -> Outcome {
    let (start, mut outcome) = (Instant::now(), Outcome::new(name));
    if let Err(error) = check(&mut outcome) {
        outcome.status = Status::Error;
        outcome.problems.push(format!("{error:#}"));
    }
    outcome.time = start.elapsed();
    say(&outcome.to_string());
    outcome
}

fn check_case(
    case: &Case,
    args: &CheckArgs,
    device: &DeviceInfo,
    baseline: &Baseline,
    outcome: &mut Outcome,
) -> Result<()> {
    let limits = args.limits.or(&case.limits);
    let before = match baseline.read() {
        Err(error) if args.update && !error.is::<OtherFormat>() => None,
        read => read?,
    };
    // Metering anew would hide a picture that got brighter or darker all over.
    let exposure = before.as_ref().map(|before| before.facts.exposure);
    let after = worker::render(case, device, exposure, limits.timeout(), &mut outcome.log)?;
    match before {
        Some(before) => {
            outcome.judge_pictures(before.picture, &after.picture, &limits)?;
            outcome.judge_counters(&before.facts, &after.facts, &limits);
        }
        None => outcome.fail("there is no baseline; --update records one".into()),
    }
    if args.update {
        baseline.write(&after)?;
        outcome.status = Status::Updated;
        outcome.problems.retain(|_| outcome.before.is_some());
    }
    outcome.after = Some(after.picture);
    Ok(())
}

fn check_pictures(before: &Path, after: &Path, limits: &Limits, outcome: &mut Outcome) -> Result<()> {
    let (before, after) = (Picture::read(before)?, Picture::read(after)?);
    outcome.judge_pictures(before, &after, limits)?;
    outcome.after = Some(after);
    Ok(())
}
