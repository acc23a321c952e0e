//! Puts the device's passes on puffin's timeline, beside the CPU's scopes.

use std::time::Instant;

use puffin::{GlobalProfiler, NanoSecond, ScopeDetails, Stream, StreamInfo, ThreadInfo};

use crate::FrameReport;

/// One renderer's thread, named `GPU`, which has a scope for each view with the view's passes inside it.
pub struct Timeline {
    /// Keeps the threads of two renderers apart.
    made_ns: NanoSecond,
    last_end: NanoSecond,
}

impl Timeline {
    pub fn new() -> Self {
        Self { made_ns: puffin::now_ns(), last_end: 0 }
    }

    pub fn add(&mut self, report: &FrameReport) {
        let Some(start) = report.start.filter(|_| puffin::are_scopes_on()) else { return };
        let start_ns = puffin::now_ns() - Instant::now().saturating_duration_since(start.at).as_nanos() as NanoSecond;
        // A thread's scopes may not overlap, though a device's passes do.
        let mut advance_to = |ms: f64| {
            self.last_end = self.last_end.max(start_ns + (ms * 1e6) as NanoSecond);
            self.last_end
        };
        let (mut profiler, mut stream) = (GlobalProfiler::lock(), Stream::default());
        let mut id_of = |name: &'static str| profiler.register_user_scopes(&[ScopeDetails::from_scope_name(name)])[0];
        for passes in report.passes.chunk_by(|a, b| a.view == b.view) {
            let (number, mut end) = (passes[0].view.to_string(), advance_to(passes[0].start_ms));
            let (view, _) = stream.begin_scope(|| end, id_of("view"), &number);
            for pass in passes {
                let begin = advance_to(pass.start_ms);
                let (scope, _) = stream.begin_scope(|| begin, id_of(pass.name), "");
                end = advance_to(pass.start_ms + pass.ms);
                stream.end_scope(scope, end);
            }
            stream.end_scope(view, end);
        }
        let scopes = StreamInfo::parse(stream).expect("every scope was ended");
        let thread = ThreadInfo { start_time_ns: Some(self.made_ns), name: "GPU".into() };
        profiler.report_user_scopes(thread, &scopes.as_stream_into_ref());
    }
}
