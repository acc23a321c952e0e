//! The CPU's scopes and the GPU's passes on one timeline, for puffin_viewer or Perfetto.

use std::mem::ManuallyDrop;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use lucerna::FrameReport;
use puffin::{GlobalFrameView, GlobalProfiler};

use crate::output::OutputFile;
use crate::trace;

#[derive(clap::Args)]
pub struct CaptureArgs {
    /// Save CPU scopes and GPU passes for puffin_viewer
    #[arg(long, global = true, value_name = "F.puffin")]
    profile: Option<PathBuf>,
    /// Save them as a trace for Perfetto
    #[arg(long, global = true, value_name = "F.json")]
    trace: Option<PathBuf>,
    /// Serve them live to puffin_viewer on this port of 127.0.0.1, such as 8585
    #[arg(long, global = true, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    serve_profile: Option<u16>,
}

pub struct Capture {
    profile: Option<OutputFile>,
    trace: Option<OutputFile>,
    /// Never dropped, since that waits for good on a viewer that has stopped reading.
    _server: ManuallyDrop<Option<puffin_http::Server>>,
    /// It keeps the latest 1,000 frames and the slowest, so a long session stays small.
    frames: GlobalFrameView,
}

impl Capture {
    /// `None`, with scopes left off, if nothing is asked for.
    pub fn start(args: &CaptureArgs) -> Result<Option<Self>> {
        if args.profile.is_none() && args.trace.is_none() && args.serve_profile.is_none() {
            return Ok(None);
        }
        let serve = |port| {
            let address = format!("{}:{port}", Ipv4Addr::LOCALHOST);
            puffin_http::Server::new(&address).with_context(|| format!("cannot serve the profile on {address}"))
        };
        let capture = Self {
            profile: args.profile.as_deref().map(OutputFile::new).transpose()?,
            trace: args.trace.as_deref().map(OutputFile::new).transpose()?,
            _server: ManuallyDrop::new(args.serve_profile.map(serve).transpose()?),
            frames: GlobalFrameView::default(),
        };
        puffin::set_scopes_on(true);
        Ok(Some(capture))
    }

    /// Ends puffin's frame. The renderer has added the passes of the frames that it retired.
    pub fn end_frame(&self) {
        GlobalProfiler::lock().new_frame();
    }

    pub fn save(self) -> Result<()> {
        // The frames that first named a scope may have been dropped since, so the last one names them all.
        GlobalProfiler::lock().emit_scope_snapshot();
        puffin::set_scopes_on(true);
        {
            puffin::profile_scope!("exit");
        }
        GlobalProfiler::lock().new_frame();
        let frames = self.frames.lock();
        self.profile.map(|file| file.write(|out| frames.write(out))).transpose()?;
        self.trace.map_or(Ok(()), |file| file.write(|out| trace::write(&frames, out)))
    }
}

/// From the start of a frame's first pass to the end of its last.
pub fn gpu_ms(report: &FrameReport) -> f64 {
    report.passes.iter().map(|pass| pass.start_ms + pass.ms).fold(0.0, f64::max)
}
