//! Gives each case a process, so that a hang, a crash or a lost device costs that case alone.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lucerna::host::DeviceInfo;

use super::baseline::{Baseline, Recording};
use super::suite::Case;

/// The validation layer can repeat itself thousands of times.
const MAX_LOG_LINES: usize = 20;

/// Renders the case under validation, at `exposure` unless it sets its own. `log` gets what the process said.
pub fn render(
    case: &Case,
    device: &DeviceInfo,
    exposure: Option<f32>,
    timeout: Duration,
    log: &mut String,
) -> Result<Recording> {
    let folder = tempfile::tempdir()?;
    let (result, log_file) = (Baseline(folder.path().join("case")), folder.path().join("log"));
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["check-case", "--validate", "--device", &device.index.to_string(), "--to"]).arg(&result.0);
    command.args(&case.words).args(exposure.filter(|_| !case.sets_exposure).map(|value| format!("--exposure={value}")));
    // Some drivers and layers print to standard output.
    let output = File::create(&log_file)?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let status = wait(command.spawn().context("cannot start the case's process")?, timeout)?;

    *log = excerpt(File::open(&log_file)?)?;
    let status = status.with_context(|| format!("it timed out after {} s", timeout.as_secs_f64()))?;
    ensure!(status.success(), "it did not render cleanly ({status})");
    result.read()?.context("it left no picture")
}

/// The first lines, and the last, which says why the process ended.
fn excerpt(file: File) -> Result<String> {
    let mut lines = BufReader::new(file).split(b'\n');
    let mut kept = lines.by_ref().take(MAX_LOG_LINES).collect::<Result<Vec<_>, _>>()?;
    if let Some((left_out, last)) = lines.enumerate().last() {
        kept.extend((left_out > 0).then(|| format!("({left_out} more lines)").into()));
        kept.push(last?);
    }
    Ok(String::from_utf8_lossy(&kept.join(&b'\n')).into())
}

/// `None` if the process had to be stopped.
fn wait(mut process: Child, timeout: Duration) -> Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        if let Some(status) = process.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    process.kill()?;
    process.wait()?;
    Ok(None)
}
