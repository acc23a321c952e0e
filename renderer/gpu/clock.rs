//! Relates the device's timestamps to the CPU's clock.
//!
//! The device's counter is read alone, between two readings of [`Instant`]. That needs no host time domain, which differs
//! between systems, and whose values an `Instant` cannot be made from.

use std::time::{Duration, Instant};

use ash::ext::calibrated_timestamps;
use ash::vk;

use super::{Capability, HostDevice};

/// The tightest of this many readings is taken, since the system may interrupt any one.
const READINGS: usize = 3;

/// The device's counter at a moment.
pub(super) struct Reading {
    pub ticks: u64,
    pub at: Instant,
    /// How far `at` can be off, either way.
    pub error: Duration,
}

pub(super) struct DeviceClock {
    device: vk::Device,
    read: vk::PFN_vkGetCalibratedTimestampsKHR,
}

impl DeviceClock {
    /// None unless the host has enabled calibrated timestamps, and they can read the device's counter.
    ///
    /// # Safety
    ///
    /// The handles are valid, and outlive the result.
    pub unsafe fn new(host: &HostDevice) -> Option<Self> {
        if !host.enabled.contains(Capability::CalibratedTimestamps) {
            return None;
        }
        let instance = calibrated_timestamps::Instance::new(host.entry, host.instance);
        // SAFETY: the caller vouches for the handles, and the device has the extension.
        let domains = unsafe { instance.get_physical_device_calibrateable_time_domains(host.physical_device) }.ok()?;
        // Unlike ash's wrapper, the function itself allocates nothing.
        let read = calibrated_timestamps::Device::new(host.instance, host.device).fp().get_calibrated_timestamps_ext;
        domains.contains(&vk::TimeDomainKHR::DEVICE).then_some(Self { device: host.device.handle(), read })
    }

    pub fn read(&self) -> Option<Reading> {
        (0..READINGS).filter_map(|_| self.read_once()).min_by_key(|reading| reading.error)
    }

    fn read_once(&self) -> Option<Reading> {
        let info = vk::CalibratedTimestampInfoKHR::default().time_domain(vk::TimeDomainKHR::DEVICE);
        let (mut ticks, mut deviation, before) = (0, 0, Instant::now());
        // SAFETY: the device has the extension and that domain, and there is room for one timestamp.
        unsafe { (self.read)(self.device, 1, &info, &mut ticks, &mut deviation) }.result().ok()?;
        let error = before.elapsed() / 2;
        Some(Reading { ticks, at: before + error, error })
    }
}
