//! GPU timestamps, and pipeline statistics, around the passes of one frame.

use std::ffi::CStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::device::Garbage;
use super::statistics::Statistics;
use super::{Capability, Device, PassStatistics};
use crate::Error;

/// Later passes of a frame are not timed. A view has up to 20, and can see 32 more views.
pub(super) const MOST_PASSES: usize = 1024;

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

/// When a frame's first pass started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameStart {
    /// By the CPU's clock.
    pub at: Instant,
    /// How far that can be off.
    pub error: Duration,
    /// Whether it is from `VK_EXT_calibrated_timestamps`. Otherwise it is an estimate, and the latest that it can be:
    /// the last pass is taken to have ended just as the frame was retired.
    pub is_calibrated: bool,
}

pub(crate) struct Timers {
    device: Arc<Device>,
    pool: vk::QueryPool,
    passes: Vec<(&'static CStr, usize)>,
    enabled: bool,
    open: bool,
    /// Before this, the device cannot have started on the frame.
    began: Instant,
    statistics: Option<Statistics>,
    /// Whether passes go to a queue that may lack graphics, and so cannot have statistics.
    pub(super) is_aside: bool,
}

impl Timers {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * MOST_PASSES as u32);
        // SAFETY: the description is complete, and the device is alive.
        let pool = unsafe { device.raw.create_query_pool(&info, None) }?;
        device.name(pool, "timestamps");
        Ok(Self {
            device: device.clone(),
            pool,
            passes: Vec::new(),
            enabled: false,
            open: false,
            began: Instant::now(),
            statistics: None,
            is_aside: false,
        })
    }

    /// Says what the next frame measures, as far as the device can.
    pub fn ask_for(&mut self, times: bool, statistics: bool) -> Result<(), Error> {
        self.enabled = times && self.device.timestamp_bits > 0;
        if !(statistics && self.device.has(Capability::PipelineStatisticsQuery)) {
            self.statistics = None;
        } else if self.statistics.is_none() {
            self.statistics = Some(Statistics::new(&self.device)?);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// For this and the two calls below: `commands` is recording, outside a render pass.
    pub(super) unsafe fn reset(&mut self, commands: vk::CommandBuffer) {
        self.passes.clear();
        // SAFETY: the caller vouches for the command buffer.
        self.statistics.iter_mut().for_each(|statistics| unsafe { statistics.reset(commands) });
        if !self.enabled {
            return;
        }
        self.began = Instant::now();
        // SAFETY: as above.
        unsafe { self.device.raw.cmd_reset_query_pool(commands, self.pool, 0, 2 * MOST_PASSES as u32) };
    }

    pub(super) unsafe fn begin(&mut self, commands: vk::CommandBuffer, name: &'static CStr, view: usize) {
        self.open = self.enabled && self.passes.len() < MOST_PASSES;
        if self.open {
            self.passes.push((name, view));
            // SAFETY: as for `reset`, and the query is unused since then.
            unsafe { self.write(commands, 2 * self.passes.len() - 2) };
        }
        if let Some(statistics) = self.statistics.as_mut().filter(|_| !self.is_aside) {
            // SAFETY: as for `reset`, and it is a graphics queue's.
            unsafe { statistics.begin(commands, name, view) };
        }
    }

    pub(super) unsafe fn end(&mut self, commands: vk::CommandBuffer) {
        // SAFETY: as for `reset`.
        self.statistics.iter_mut().for_each(|statistics| unsafe { statistics.end(commands) });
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

    /// Replaces both lists with those of the frame, which has finished.
    pub fn read(&self, times: &mut Vec<PassTime>, statistics: &mut Vec<PassStatistics>) -> Option<FrameStart> {
        times.clear();
        statistics.clear();
        self.statistics.iter().for_each(|own| own.read(statistics));
        let mut ticks = [0u64; 2 * MOST_PASSES];
        let ticks = &mut ticks[..2 * self.passes.len()];
        // SAFETY: the queries are within the pool, and the call does not wait.
        let read = |ticks: &mut [u64]| unsafe {
            self.device.raw.get_query_pool_results(self.pool, 0, ticks, vk::QueryResultFlags::TYPE_64)
        };
        if ticks.is_empty() || read(ticks).is_err() {
            return None;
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
        let before = |moment: Instant, ms: f64| moment.checked_sub(Duration::from_secs_f64(ms / 1e3));
        let calibrated = self.device.clock.as_ref().and_then(|clock| clock.read()).and_then(|now| {
            // A counter of few bits may have wrapped since, and a device that slept may have reset it.
            let at = before(now.at, ms(now.ticks)).filter(|&at| at + now.error >= self.began)?;
            Some(FrameStart { at, error: now.error, is_calibrated: true })
        });
        calibrated.or_else(|| {
            let at = before(Instant::now(), times.iter().map(|pass| pass.start_ms + pass.ms).fold(0.0, f64::max))?;
            Some(FrameStart { at, error: at.saturating_duration_since(self.began), is_calibrated: false })
        })
    }
}

impl Drop for Timers {
    fn drop(&mut self) {
        self.device.discard(Garbage::QueryPool(self.pool));
    }
}
