//! The host's side of the frame contract: record, submit in order, and retire.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use super::owned::Owned;
use super::{HostError, Vulkan};
use crate::scene::Scene;
use crate::{Frame, FrameId, Renderer, RendererSettings};

/// The most frames that a host ever has in flight.
pub const MAX_FRAMES_IN_FLIGHT: usize = 3;

/// An upload this large gets a frame of its own, so that its staging memory is gone before the views' comes.
const BULK_BYTES: u64 = 64 << 20;

struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    finished: Owned<vk::Fence>,
}

impl Slot {
    fn new(vulkan: &Arc<Vulkan>) -> Result<Self, HostError> {
        let (device, pool) = (&vulkan.device, vulkan.command_pool("host command pool")?);
        // SAFETY: the pool is this device's, and frees its buffer.
        unsafe {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let commands = vulkan.named(device.allocate_command_buffers(&info)?[0], "frame commands");
            let fence = device.create_fence(&Default::default(), None)?;
            Ok(Self { pool, commands, finished: vulkan.own(fence, ash::Device::destroy_fence, "frame finished") })
        }
    }
}

/// What a submission waits for, and what it signals.
#[derive(Default)]
pub(super) struct Semaphores<'a> {
    pub wait: &'a [vk::SemaphoreSubmitInfo<'a>],
    pub signal: &'a [vk::SemaphoreSubmitInfo<'a>],
}

/// A frame that is recorded, in a command buffer that is still open.
pub(super) struct Recorded {
    pub commands: vk::CommandBuffer,
    frame: FrameId,
}

/// A renderer, and the command buffers of its frames in flight. It waits for them when dropped.
pub(super) struct Runner {
    pub renderer: Renderer,
    /// Whether a frame is drawn while the scene is still loading.
    pub streams: bool,
    slots: Vec<Slot>,
    in_flight: VecDeque<(FrameId, usize)>,
    next: usize,
    // Last, so that the device outlives the rest.
    pub vulkan: Arc<Vulkan>,
}

impl Runner {
    pub fn new(vulkan: Arc<Vulkan>, settings: RendererSettings) -> Result<Self, HostError> {
        let slots = (0..MAX_FRAMES_IN_FLIGHT).map(|_| Slot::new(&vulkan)).collect::<Result<_, _>>()?;
        // SAFETY: the device meets the requirements, and outlives the renderer.
        let renderer = unsafe { Renderer::new(&vulkan.host_device(), settings) }?;
        Ok(Self { renderer, streams: false, slots, in_flight: VecDeque::new(), next: 0, vulkan })
    }

    /// Unless it streams, runs frames that only upload until the whole scene fits in one, and gives that one to `draw`.
    /// A frame that `draw` does not finish is abandoned; one that it finishes must be submitted next.
    pub fn record(
        &mut self,
        scene: &Scene,
        draw: impl FnOnce(Frame<'_>) -> Result<Option<FrameId>, HostError>,
    ) -> Result<Option<Recorded>, HostError> {
        puffin::profile_function!();
        self.wait_until(MAX_FRAMES_IN_FLIGHT - 1)?;
        loop {
            let (device, slot) = (&self.vulkan.device, &self.slots[self.next]);
            let commands = slot.commands;
            let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: the slot's last frame has retired, and a finished frame is submitted before another begins.
            let frame = unsafe {
                device.reset_command_pool(*slot.pool, vk::CommandPoolResetFlags::empty())?;
                device.begin_command_buffer(commands, &begin)?;
                self.renderer.begin_frame(scene, commands)?
            };
            let is_bulk = frame.bytes_uploaded() > BULK_BYTES;
            if self.streams || !(frame.is_loading() || is_bulk) {
                return Ok(draw(frame)?.map(|frame| Recorded { commands, frame }));
            }
            let frame = frame.finish();
            self.submit(Recorded { commands, frame }, &Semaphores::default())?;
            // One frame's staging memory at a time keeps the peak low.
            self.wait_until(0)?;
            if is_bulk {
                self.renderer.trim();
            }
        }
    }

    pub fn submit(&mut self, recorded: Recorded, semaphores: &Semaphores) -> Result<(), HostError> {
        puffin::profile_function!();
        let (device, fence) = (&self.vulkan.device, *self.slots[self.next].finished);
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(recorded.commands)];
        let info = vk::SubmitInfo2::default()
            .command_buffer_infos(&commands)
            .wait_semaphore_infos(semaphores.wait)
            .signal_semaphore_infos(semaphores.signal);
        // SAFETY: the buffer is the open one of this slot, whose fence is idle, and the queue is locked.
        unsafe {
            device.end_command_buffer(recorded.commands)?;
            device.reset_fences(&[fence])?;
            device.queue_submit2(*self.vulkan.queue(), &[info], fence)?;
        }
        self.in_flight.push_back((recorded.frame, self.next));
        self.next = (self.next + 1) % MAX_FRAMES_IN_FLIGHT;
        Ok(())
    }

    /// Retires the oldest frames until at most `in_flight` are left.
    pub fn wait_until(&mut self, in_flight: usize) -> Result<(), HostError> {
        while self.in_flight.len() > in_flight {
            puffin::profile_scope!("wait for the device");
            let (frame, slot) = self.in_flight[0];
            // SAFETY: the fence was submitted with the frame, which has finished once it is signalled.
            unsafe {
                self.vulkan.device.wait_for_fences(&[*self.slots[slot].finished], true, u64::MAX)?;
                self.renderer.retire(frame);
            }
            self.in_flight.pop_front();
        }
        Ok(())
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // The wait fails only on a lost device, whose objects may be destroyed at once.
        _ = self.wait_until(0);
    }
}
