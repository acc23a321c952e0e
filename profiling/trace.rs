//! puffin's frames in the Trace Event format, which Perfetto opens.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Result, anyhow};
use puffin::{FrameView, Reader, ScopeCollection, Stream};
use serde_json::{Value, json};

pub fn write(frames: &FrameView, out: impl Write) -> Result<()> {
    let start_ns = frames.all_uniq().map(|frame| frame.range_ns().0).min().unwrap_or(0);
    let mut trace = Trace { names: frames.scope_collection(), start_ns, events: Vec::new() };
    let mut threads = BTreeMap::new();
    for frame in frames.all_uniq() {
        for (thread, scopes) in &frame.unpacked()?.thread_streams {
            // Perfetto calls the thread with the process's own number its main one.
            let next = threads.len() + 2;
            let id = *threads.entry(thread.clone()).or_insert(next);
            trace.add_scopes(&scopes.stream, 0, id).map_err(|error| anyhow!("the profile is damaged: {error:?}"))?;
        }
    }
    let name = |what, id, name: &str| json!({"ph": "M", "name": what, "pid": 1, "tid": id, "args": {"name": name}});
    trace.events.push(name("process_name", 1, "lucerna"));
    trace.events.extend(threads.iter().map(|(thread, &id)| name("thread_name", id, &thread.name)));
    Ok(serde_json::to_writer(out, &BTreeMap::from([("traceEvents", trace.events)]))?)
}

struct Trace<'a> {
    names: &'a ScopeCollection,
    start_ns: i64,
    events: Vec<Value>,
}

impl Trace<'_> {
    /// Adds the scopes from `offset` on, and all that are inside them.
    fn add_scopes(&mut self, stream: &Stream, offset: u64, thread: usize) -> puffin::Result<()> {
        for scope in Reader::with_offset(stream, offset)? {
            let scope = scope?;
            self.events.push(json!({
                "ph": "X",
                "name": self.names.fetch_by_id(&scope.id).map_or("unnamed", |details| details.name()),
                "pid": 1,
                "tid": thread,
                "ts": (scope.record.start_ns - self.start_ns) as f64 / 1e3,
                "dur": scope.record.duration_ns as f64 / 1e3,
                "args": if scope.record.data.is_empty() { json!({}) } else { json!({"detail": scope.record.data}) },
            }));
            self.add_scopes(stream, scope.child_begin_position, thread)?;
        }
        Ok(())
    }
}
