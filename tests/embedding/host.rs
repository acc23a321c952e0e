//! The least that a host has: a device, a command buffer, and a renderer that records into it.

use std::sync::Arc;

use lucerna::ash::vk;
use lucerna::gpu::Capabilities;
use lucerna::host::{Vulkan, VulkanOptions};
use lucerna::scene::Scene;
use lucerna::{Frame, FrameId, Renderer, RendererSettings};

use crate::support::Outcome;

pub struct Host {
    pub renderer: Renderer,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    /// They are submitted after it, in order.
    pub later_commands: [vk::CommandBuffer; 2],
    pub vulkan: Arc<Vulkan>,
}

impl Host {
    pub fn new() -> Outcome<Self> {
        Self::having(None)
    }

    /// Its renderer is told of these capabilities alone, or else of all that are on.
    pub fn having(enabled: Option<Capabilities>) -> Outcome<Self> {
        let vulkan = Vulkan::new(&VulkanOptions { validation: true, ..VulkanOptions::default() })?;
        let mut lent = vulkan.host_device();
        lent.enabled = enabled.unwrap_or(lent.enabled);
        // SAFETY: the device meets the requirements, and is dropped last.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(lent.queue_family);
            let pool = lent.device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(3);
            let all = lent.device.allocate_command_buffers(&info)?;
            let (commands, later_commands) = (all[0], [all[1], all[2]]);
            Ok(Self {
                renderer: Renderer::new(&lent, RendererSettings::default())?,
                pool,
                commands,
                later_commands,
                vulkan,
            })
        }
    }

    /// Runs one frame, which `record` finishes, and waits for it.
    pub fn frame(&mut self, scene: &Scene, record: impl FnOnce(Frame) -> Outcome<FrameId>) -> Outcome {
        let (device, commands) =
            (self.vulkan.host_device().device, [self.commands, self.later_commands[0], self.later_commands[1]]);
        // SAFETY: the last frame has finished, and this one is submitted once.
        unsafe {
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            commands.iter().try_for_each(|&each| device.begin_command_buffer(each, &Default::default()))?;
            let frame = record(self.renderer.begin_frame(scene, self.commands)?)?;
            commands.iter().try_for_each(|&each| device.end_command_buffer(each))?;
            let submit = [vk::SubmitInfo::default().command_buffers(&commands)];
            device.queue_submit(*self.vulkan.queue(), &submit, vk::Fence::null())?;
            device.device_wait_idle()?;
            self.renderer.retire(frame);
        }
        assert_eq!(self.vulkan.take_messages(), [""; 0]);
        Ok(())
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: no frame is in flight.
        unsafe { self.vulkan.host_device().device.destroy_command_pool(self.pool, None) };
    }
}
