//! `--profile`: the CPU's scopes and the GPU's passes, in one file for puffin_viewer.

use std::path::Path;

use anyhow::Result;
use lucerna::FrameReport;
use puffin::{GlobalFrameView, GlobalProfiler, ScopeDetails, Stream, StreamInfo, ThreadInfo};

use crate::output::OutputFile;

pub struct Capture {
    file: OutputFile,
    /// It keeps the latest 1,000 frames and the slowest, so a long session stays small.
    frames: GlobalFrameView,
}

impl Capture {
    pub fn start(path: &Path) -> Result<Self> {
        let capture = Self { file: OutputFile::new(path)?, frames: GlobalFrameView::default() };
        puffin::set_scopes_on(true);
        Ok(capture)
    }

    /// Ends puffin's frame, with the passes as a thread named GPU.
    ///
    /// The two clocks are not calibrated: the last pass is drawn as ending now, when the CPU learns of it.
    pub fn end_frame(&self, report: &FrameReport) {
        let nanoseconds = |ms: f64| (ms * 1e6) as i64;
        let start = puffin::now_ns() - nanoseconds(gpu_ms(report));
        let mut profiler = GlobalProfiler::lock();
        let (mut stream, mut last_end) = (Stream::default(), start);
        for pass in &report.passes {
            let id = profiler.register_user_scopes(&[ScopeDetails::from_scope_name(pass.name)])[0];
            // A thread's scopes may not overlap, though a GPU's passes do.
            let begin = last_end.max(start + nanoseconds(pass.start_ms));
            last_end = begin.max(start + nanoseconds(pass.start_ms + pass.ms));
            let (scope, _) = stream.begin_scope(|| begin, id, &format!("view {}", pass.view));
            stream.end_scope(scope, last_end);
        }
        if !stream.is_empty() {
            let scopes = StreamInfo::parse(stream).expect("every scope was ended");
            let thread = ThreadInfo { start_time_ns: None, name: "GPU".into() };
            profiler.report_user_scopes(thread, &scopes.as_stream_into_ref());
        }
        profiler.new_frame();
    }

    pub fn save(self) -> Result<()> {
        // The frames that first named a scope may have been dropped since, so the last one names them all.
        GlobalProfiler::lock().emit_scope_snapshot();
        {
            puffin::profile_scope!("exit");
        }
        GlobalProfiler::lock().new_frame();
        self.file.write(|out| self.frames.lock().write(out))
    }
}

/// From the start of a frame's first pass to the end of its last.
pub fn gpu_ms(report: &FrameReport) -> f64 {
    report.passes.iter().map(|pass| pass.start_ms + pass.ms).fold(0.0, f64::max)
}
