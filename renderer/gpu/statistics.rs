//! Vulkan's pipeline statistics for the passes of one frame.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk::{self, QueryPipelineStatisticFlags as Counted};

use super::Device;
use super::device::Garbage;
use super::timers::MOST_PASSES;
use crate::Error;

/// What the device counted in one pass. Drivers differ in what they count, so compare figures of one driver only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassStatistics {
    /// The pass, as its debug label names it.
    pub name: &'static str,
    /// Which of the frame's views it belongs to.
    pub view: usize,
    /// Triangles, lines and points that were read.
    pub primitives: u64,
    /// Runs of a vertex shader.
    pub vertex_invocations: u64,
    /// Primitives that clipping left.
    pub clipped_primitives: u64,
    /// Runs of a fragment shader.
    pub fragment_invocations: u64,
    /// Threads of compute shaders.
    pub compute_invocations: u64,
}

impl PassStatistics {
    /// Each count with its name.
    pub fn by_name(&self) -> [(&'static str, u64); 5] {
        [
            ("primitives", self.primitives),
            ("vertex_invocations", self.vertex_invocations),
            ("clipped_primitives", self.clipped_primitives),
            ("fragment_invocations", self.fragment_invocations),
            ("compute_invocations", self.compute_invocations),
        ]
    }
}

/// A query for each pass. The calls that record are as safe as those of `Timers`.
pub(super) struct Statistics {
    device: Arc<Device>,
    pool: vk::QueryPool,
    passes: Vec<(&'static CStr, usize)>,
    open: bool,
}

impl Statistics {
    /// The device has the feature on.
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        // Results come in the order of these bits.
        let counted = Counted::INPUT_ASSEMBLY_PRIMITIVES
            | Counted::VERTEX_SHADER_INVOCATIONS
            | Counted::CLIPPING_PRIMITIVES
            | Counted::FRAGMENT_SHADER_INVOCATIONS
            | Counted::COMPUTE_SHADER_INVOCATIONS;
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .query_count(MOST_PASSES as u32)
            .pipeline_statistics(counted);
        // SAFETY: the description is complete, and the device is alive.
        let pool = unsafe { device.raw.create_query_pool(&info, None) }?;
        device.name(pool, "pipeline statistics");
        Ok(Self { device: device.clone(), pool, passes: Vec::new(), open: false })
    }

    pub unsafe fn reset(&mut self, commands: vk::CommandBuffer) {
        self.passes.clear();
        // SAFETY: the caller vouches for the command buffer.
        unsafe { self.device.raw.cmd_reset_query_pool(commands, self.pool, 0, MOST_PASSES as u32) };
    }

    pub unsafe fn begin(&mut self, commands: vk::CommandBuffer, name: &'static CStr, view: usize) {
        let query = self.passes.len();
        self.open = query < MOST_PASSES;
        if self.open {
            self.passes.push((name, view));
            // SAFETY: as for `reset`, and the query is unused since then.
            unsafe { self.device.raw.cmd_begin_query(commands, self.pool, query as u32, Default::default()) };
        }
    }

    pub unsafe fn end(&mut self, commands: vk::CommandBuffer) {
        if std::mem::take(&mut self.open) {
            // SAFETY: as for `reset`, and the query was begun in this command buffer.
            unsafe { self.device.raw.cmd_end_query(commands, self.pool, self.passes.len() as u32 - 1) };
        }
    }

    /// Appends those of the frame, which has finished.
    pub fn read(&self, statistics: &mut Vec<PassStatistics>) {
        let mut counts = [[0u64; 5]; MOST_PASSES];
        let counts = &mut counts[..self.passes.len()];
        // SAFETY: the queries are within the pool, and the call does not wait.
        let read = |counts: &mut [[u64; 5]]| unsafe {
            self.device.raw.get_query_pool_results(self.pool, 0, counts, vk::QueryResultFlags::TYPE_64)
        };
        if counts.is_empty() || read(counts).is_err() {
            return;
        }
        statistics.extend(self.passes.iter().zip(counts).map(|(&(name, view), counts)| PassStatistics {
            name: name.to_str().unwrap_or_default(),
            view,
            primitives: counts[0],
            vertex_invocations: counts[1],
            clipped_primitives: counts[2],
            fragment_invocations: counts[3],
            compute_invocations: counts[4],
        }));
    }
}

impl Drop for Statistics {
    fn drop(&mut self) {
        self.device.discard(Garbage::QueryPool(self.pool));
    }
}
