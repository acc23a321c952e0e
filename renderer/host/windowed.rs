//! The host that presents to a window.

use std::sync::Arc;

use ash::vk;
use winit::window::Window;

use super::owned::Owned;
#[cfg(feature = "overlay")]
use super::painter::{Overlay, Painter};
use super::runner::Semaphores;
use super::swapchain::{Surface, Swapchain};
use super::{Headless, HostError, MAX_FRAMES_IN_FLIGHT, VulkanOptions};
use crate::scene::Scene;
use crate::{RendererSettings, View};

/// How frames reach the display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pacing {
    /// Default: `FIFO`, which keeps in step with the display, and which every window has.
    pub present_mode: vk::PresentModeKHR,
    /// Taken as 1 at least, and [`MAX_FRAMES_IN_FLIGHT`] at most. More keeps the device busier, and adds lag. Default: 2.
    pub frames_in_flight: usize,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { present_mode: vk::PresentModeKHR::FIFO, frames_in_flight: 2 }
    }
}

/// Renders into a window's swapchain.
///
/// The caller runs the event loop, and drops this before the loop ends.
pub struct Windowed {
    // In this order: the first two wait for the device, and the surface outlives its swapchain.
    swapchain: Option<Swapchain>,
    headless: Headless,
    #[cfg(feature = "overlay")]
    painter: Option<Painter>,
    /// Used in turn, so each one's frame has retired when it comes round.
    acquired: Vec<Owned<vk::Semaphore>>,
    surface: Surface,
    format: vk::SurfaceFormatKHR,
    pacing: Pacing,
    size: [u32; 2],
}

impl Windowed {
    /// Opens a device that can present to `window`, and makes a renderer on it.
    pub fn new(window: Arc<Window>, options: &VulkanOptions, settings: RendererSettings) -> Result<Self, HostError> {
        let size = window.inner_size().into();
        let (surface, vulkan) = Surface::open(window, options)?;
        let format = surface.format(&vulkan)?;
        let acquired =
            (0..MAX_FRAMES_IN_FLIGHT).map(|_| vulkan.semaphore("image acquired")).collect::<Result<_, _>>()?;
        let mut headless = Headless::new(vulkan, settings)?;
        headless.renderer_mut().prepare_output(format.format)?;
        Ok(Self {
            swapchain: None,
            headless,
            #[cfg(feature = "overlay")]
            painter: None,
            acquired,
            surface,
            format,
            pacing: Pacing::default(),
            size,
        })
    }

    /// Takes effect with the next frame. Fails, and changes nothing, if the window lacks the present mode.
    pub fn set_pacing(&mut self, pacing: Pacing) -> Result<(), HostError> {
        self.surface.require_present_mode(self.headless.vulkan(), pacing.present_mode)?;
        self.swapchain.take_if(|_| pacing.present_mode != self.pacing.present_mode);
        self.pacing = pacing;
        Ok(())
    }

    /// What [`set_pacing`](Self::set_pacing) set.
    pub fn pacing(&self) -> Pacing {
        self.pacing
    }

    /// Sets what is drawn over the frames from now on. The first call builds a pipeline.
    #[cfg(feature = "overlay")]
    pub fn set_overlay(&mut self, overlay: Overlay) -> Result<(), HostError> {
        let runner = &mut self.headless.runner;
        let painter = match &mut self.painter {
            Some(painter) => painter,
            absent => absent.insert(Painter::new(&runner.vulkan, self.format.format)?),
        };
        painter.set(overlay, runner)
    }

    /// The same renderer and device, for reports, settings, and pictures that are not shown.
    pub fn headless(&mut self) -> &mut Headless {
        &mut self.headless
    }

    /// Call it with the size, in pixels, of each `Resized` event. 0x0 is a minimised window.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
        self.swapchain.take_if(|swapchain| swapchain.size != size);
    }

    /// Gives `view` the window's size, renders it, and shows it. Returns false, with nothing drawn, while the window
    /// is minimised or has no image free.
    pub fn present(&mut self, scene: &Scene, view: &mut View) -> Result<bool, HostError> {
        puffin::profile_function!();
        let runner = &mut self.headless.runner;
        runner.wait_until(self.pacing.frames_in_flight.clamp(1, MAX_FRAMES_IN_FLIGHT) - 1)?;
        self.swapchain.take_if(|swapchain| swapchain.is_stale);
        if self.swapchain.is_none() && !self.size.contains(&0) {
            self.swapchain =
                Swapchain::new(&runner.vulkan, &self.surface, self.format, self.pacing.present_mode, self.size)?;
        }
        let Some(swapchain) = &mut self.swapchain else { return Ok(false) };
        let Some(index) = swapchain.acquire(*self.acquired[0])? else { return Ok(false) };
        let image = &swapchain.images[index];
        let at = |semaphore, stage| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)];
        let wait = at(*self.acquired[0], vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
        let signal = at(*image.rendered, vk::PipelineStageFlags2::ALL_COMMANDS);

        view.size = swapchain.size;
        let recorded = runner.record(scene, |mut frame| {
            frame.render(view)?;
            // SAFETY: the image is acquired, has the view's size, and lives until the queue is idle.
            unsafe { frame.output(view, &image.target) }?;
            Ok(Some(frame.finish()))
        });
        match recorded {
            Ok(recorded) => {
                let recorded = recorded.expect("the frame was finished");
                // A finished frame is submitted, whatever becomes of its overlay.
                #[cfg(feature = "overlay")]
                let painted =
                    self.painter.as_mut().map(|painter| painter.record(recorded.commands, &image.target, view.size));
                runner.submit(recorded, &Semaphores { wait: &wait, signal: &signal })?;
                self.acquired.rotate_left(1);
                self.surface.window.pre_present_notify();
                swapchain.present(index)?;
                #[cfg(feature = "overlay")]
                painted.transpose()?;
                Ok(true)
            }
            Err(error) => {
                // The semaphore must be waited on before it is used again, and the image goes with its swapchain.
                let (vulkan, info) = (&runner.vulkan, vk::SubmitInfo2::default().wait_semaphore_infos(&wait));
                // SAFETY: the acquire signals the semaphore, and the queue is locked.
                unsafe { vulkan.device.queue_submit2(*vulkan.queue(), &[info], vk::Fence::null()) }?;
                self.swapchain = None;
                Err(error)
            }
        }
    }
}
