//! GPU timestamps around the passes of one frame.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::Device;
use super::device::Garbage;
use crate::Error;

/// Later passes of a frame are not timed. A view has up to 20, and can see 32 more views.
const MOST_PASSES: usize = 1024;

/// How long the device took for one pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// The pass, as its debug label names it. A view can run one more than once.
    pub name: &'static str,
    /// Which of the frame's views it belongs to, in the order that they were rendered.
    pub view: usize,
    /// When it started, in milliseconds after the frame's first pass did.
    pub start_ms: f64,
    /// How long it took, in milliseconds.
    pub ms: f64,
}

pub(crate) struct Timers {
    device: Arc<Device>,
    pool: vk::QueryPool,
    passes: Vec<(&'static CStr, usize)>,
    enabled: bool,
    open: bool,
}

impl Timers {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * MOST_PASSES as u32);
        // SAFETY: the description is complete, and the device is alive.
        let pool = unsafe { device.raw.create_query_pool(&info, None) }?;
        device.name(pool, "timestamps");
        Ok(Self { device: device.clone(), pool, passes: Vec::new(), enabled: false, open: false })
    }

    /// # Safety
    ///
    /// For this and the two calls below: `commands` is recording, outside a render pass.
    pub(super) unsafe fn reset(&mut self, commands: vk::CommandBuffer, enabled: bool) {
        self.passes.clear();
        self.enabled = enabled && self.device.timestamp_bits > 0;
        if !self.enabled {
            return;
        }
        // SAFETY: the caller vouches for the command buffer.
        unsafe { self.device.raw.cmd_reset_query_pool(commands, self.pool, 0, 2 * MOST_PASSES as u32) };
    }

    pub(super) unsafe fn begin(&mut self, commands: vk::CommandBuffer, name: &'static CStr, view: usize) {
        self.open = self.enabled && self.passes.len() < MOST_PASSES;
        if self.open {
            self.passes.push((name, view));
            // SAFETY: as for `reset`, and the query is unused since then.
            unsafe { self.write(commands, 2 * self.passes.len() - 2) };
        }
    }

    pub(super) unsafe fn end(&mut self, commands: vk::CommandBuffer) {
        if std::mem::take(&mut self.open) {
            // SAFETY: as for `begin`.
            unsafe { self.write(commands, 2 * self.passes.len() - 1) };
        }
    }

    unsafe fn write(&self, commands: vk::CommandBuffer, query: usize) {
        // SAFETY: the callers vouch for both.
        unsafe {
            self.device.raw.cmd_write_timestamp2(
                commands,
                vk::PipelineStageFlags2::ALL_COMMANDS,
                self.pool,
                query as u32,
            )
        };
    }

    /// Replaces `times` with those of the frame, which has finished.
    pub fn read(&self, times: &mut Vec<PassTime>) {
        times.clear();
        let mut ticks = [0u64; 2 * MOST_PASSES];
        let ticks = &mut ticks[..2 * self.passes.len()];
        // SAFETY: the queries are within the pool, and the call does not wait.
        let read = |ticks: &mut [u64]| unsafe {
            self.device.raw.get_query_pool_results(self.pool, 0, ticks, vk::QueryResultFlags::TYPE_64)
        };
        if ticks.is_empty() || read(ticks).is_err() {
            return;
        }
        let (mask, period) =
            (u64::MAX >> (64 - self.device.timestamp_bits), f64::from(self.device.limits.timestamp_period));
        let ms = |tick: u64| (tick.wrapping_sub(ticks[0]) & mask) as f64 * period / 1e6;
        times.extend(self.passes.iter().zip(ticks.chunks(2)).map(|(&(name, view), ticks)| PassTime {
            name: name.to_str().unwrap_or_default(),
            view,
            start_ms: ms(ticks[0]),
            ms: (ms(ticks[1]) - ms(ticks[0])).max(0.0),
        }));
    }
}

impl Drop for Timers {
    fn drop(&mut self) {
        self.device.discard(Garbage::QueryPool(self.pool));
    }
}
