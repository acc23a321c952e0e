//! Passes are placed on the CPU's clock.

use std::time::{Duration, Instant};

use lucerna::glam::DVec3;
use lucerna::gpu::Capabilities;
use lucerna::{FrameReport, RendererSettings};

use crate::host::Host;
use crate::support::{Gpu, Outcome, Stage, look};

fn end_of_passes(report: &FrameReport) -> Instant {
    let last = report.passes.last().unwrap();
    report.start.unwrap().at + Duration::from_secs_f64((last.start_ms + last.ms) / 1e3)
}

#[test]
fn calibrated_passes_lie_where_the_device_ran_them_however_late_they_are_read() -> Outcome {
    let mut gpu = Gpu::with(RendererSettings { time_passes: true, ..RendererSettings::default() })?;
    let (stage, mut view, before) = (Stage::default(), look([8, 8], DVec3::Z, DVec3::ZERO), Instant::now());
    gpu.submit(&stage, &mut view)?;
    // SAFETY: nothing else uses the queue.
    unsafe { gpu.vulkan().host_device().device.device_wait_idle() }?;
    let idle = Instant::now();
    assert!(gpu.renderer().report().passes.is_empty(), "nothing is read before the host retires the frame");
    std::thread::sleep(Duration::from_millis(200));
    gpu.wait()?;
    let report = gpu.renderer().report();
    let start = report.start.unwrap();
    assert!(start.is_calibrated && start.at + start.error >= before && end_of_passes(report) <= idle + start.error);
    Ok(())
}

#[test]
fn with_no_optional_capability_passes_end_as_their_frame_retires() -> Outcome {
    let mut host = Host::having(Some(Capabilities::required()))?;
    (host.renderer.settings.time_passes, host.renderer.settings.pipeline_statistics) = (true, true);
    let (mut view, mut recorded) = (look([8, 8], DVec3::Z, DVec3::ZERO), Instant::now());
    host.frame(&Stage::default(), |mut frame| {
        frame.render(&mut view)?;
        recorded = Instant::now();
        Ok(frame.finish())
    })?;
    let (report, retired) = (host.renderer.report(), Instant::now());
    let start = report.start.unwrap();
    assert!(!start.is_calibrated && report.statistics.is_empty());
    assert!(start.at - start.error <= recorded && recorded <= start.at && end_of_passes(report) <= retired);
    Ok(())
}
