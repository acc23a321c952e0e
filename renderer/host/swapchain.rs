//! A window's surface, and the images that are presented to it.

use std::sync::Arc;

use ash::{khr, vk};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use super::instance::Instance;
use super::owned::Owned;
use super::{HostError, Vulkan, VulkanOptions};
use crate::Target;

pub(super) struct Surface {
    // It has no name: Mesa 22 takes a surface for one of its own objects, and writes through it.
    handle: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    instance: Arc<Instance>,
    pub window: Arc<Window>,
}

impl Surface {
    /// The window's surface, and a device that can present to it.
    pub fn open(window: Arc<Window>, options: &VulkanOptions) -> Result<(Self, Arc<Vulkan>), HostError> {
        let (display, raw_window) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let extensions = ash_window::enumerate_required_extensions(display)?;
        let instance = Arc::new(Instance::new(options.validation, options.messages.clone(), extensions)?);
        // SAFETY: the instance has the extensions, and the surface holds both it and the window.
        let handle = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, raw_window, None) }?;
        let surface =
            Self { handle, calls: khr::surface::Instance::new(&instance.entry, &instance.raw), instance, window };
        let vulkan = Vulkan::open(surface.instance.clone(), options, &[khr::swapchain::NAME], |device, family| {
            // SAFETY: the device is this instance's, and has that family.
            unsafe { surface.calls.get_physical_device_surface_support(device, family, handle) }.unwrap_or(false)
        })?;
        Ok((surface, vulkan))
    }

    /// An sRGB format if there is one. The renderer encodes for the others itself.
    pub fn format(&self, vulkan: &Vulkan) -> Result<vk::SurfaceFormatKHR, HostError> {
        use vk::Format;
        // SAFETY: the device presents to this surface.
        let offered = unsafe { self.calls.get_physical_device_surface_formats(vulkan.physical_device, self.handle) }?;
        let best_first = [Format::B8G8R8A8_SRGB, Format::R8G8B8A8_SRGB, Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM];
        let rank =
            |offer: &vk::SurfaceFormatKHR| best_first.iter().take_while(|&&format| format != offer.format).count();
        let plain = offered.into_iter().filter(|offer| offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        Ok(plain.min_by_key(rank).ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)?)
    }

    pub fn require_present_mode(&self, vulkan: &Vulkan, wanted: vk::PresentModeKHR) -> Result<(), HostError> {
        // SAFETY: the device presents to this surface.
        let offered =
            unsafe { self.calls.get_physical_device_surface_present_modes(vulkan.physical_device, self.handle) }?;
        if offered.contains(&wanted) { Ok(()) } else { Err(HostError::NoSuchPresentMode { wanted, offered }) }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain was dropped first.
        unsafe { self.calls.destroy_surface(self.handle, None) };
    }
}

pub(super) struct SwapchainImage {
    pub target: Target,
    /// One for each image: only acquiring an image again shows that its last presentation has used the semaphore.
    pub rendered: Owned<vk::Semaphore>,
    _view: Owned<vk::ImageView>,
}

/// It waits for the queue when dropped.
pub(super) struct Swapchain {
    pub size: [u32; 2],
    pub images: Vec<SwapchainImage>,
    /// Whether it no longer fits its surface, and should be made anew.
    pub is_stale: bool,
    handle: vk::SwapchainKHR,
    calls: khr::swapchain::Device,
    vulkan: Arc<Vulkan>,
}

impl Swapchain {
    /// `None` while the surface has no area. `size` counts only where the surface leaves its size to us.
    pub fn new(
        vulkan: &Arc<Vulkan>,
        surface: &Surface,
        format: vk::SurfaceFormatKHR,
        present_mode: vk::PresentModeKHR,
        size: [u32; 2],
    ) -> Result<Option<Self>, HostError> {
        puffin::profile_function!();
        // SAFETY: the device presents to this surface.
        let offer =
            unsafe { surface.calls.get_physical_device_surface_capabilities(vulkan.physical_device, surface.handle) }?;
        let [current, min, max] = [offer.current_extent, offer.min_image_extent, offer.max_image_extent]
            .map(|extent| glam::UVec2::new(extent.width, extent.height));
        let size = if current.x == u32::MAX { glam::UVec2::from(size).max(min).min(max) } else { current }.to_array();
        if size.contains(&0) {
            return Ok(None);
        }
        let most_images = if offer.max_image_count == 0 { u32::MAX } else { offer.max_image_count };
        // The lowest bit, which is opaque where that is offered.
        let alpha =
            vk::CompositeAlphaFlagsKHR::from_raw(1 << offer.supported_composite_alpha.as_raw().trailing_zeros());
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.handle)
            .min_image_count(offer.min_image_count.max(3).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(offer.current_transform)
            .composite_alpha(alpha)
            .present_mode(present_mode)
            .clipped(true);
        let calls = khr::swapchain::Device::new(&vulkan.instance.raw, &vulkan.device);
        // SAFETY: the surface offers all that `info` asks for, and has no other swapchain.
        let handle = vulkan.named(unsafe { calls.create_swapchain(&info, None) }?, "swapchain");
        let mut swapchain = Self { size, images: Vec::new(), is_stale: false, handle, calls, vulkan: vulkan.clone() };
        // SAFETY: the swapchain is alive.
        for image in unsafe { swapchain.calls.get_swapchain_images(handle) }? {
            let view = vulkan.color_view(vulkan.named(image, "swapchain image"), format.format, "swapchain image")?;
            let target = Target {
                image,
                view: *view,
                format: format.format,
                offset: [0, 0],
                layout_in: vk::ImageLayout::UNDEFINED,
                layout_out: vk::ImageLayout::PRESENT_SRC_KHR,
            };
            swapchain.images.push(SwapchainImage {
                target,
                rendered: vulkan.semaphore("image rendered")?,
                _view: view,
            });
        }
        Ok(Some(swapchain))
    }

    /// The index of the next image, which is ready once `ready` is signalled; `None` if there is none for now.
    pub fn acquire(&mut self, ready: vk::Semaphore) -> Result<Option<usize>, HostError> {
        puffin::profile_function!();
        // A compositor may hold a hidden window's images for good, and events must still be answered.
        const PATIENCE_NS: u64 = 250_000_000;
        // SAFETY: the caller's semaphore is unsignalled, and nothing waits on it.
        let acquired = unsafe { self.calls.acquire_next_image(self.handle, PATIENCE_NS, ready, vk::Fence::null()) };
        self.note(acquired.map(|(_, suboptimal)| suboptimal))?;
        Ok(acquired.ok().map(|(index, _)| index as usize))
    }

    /// Shows an acquired image, once the submitted frame has signalled its semaphore.
    pub fn present(&mut self, index: usize) -> Result<(), HostError> {
        puffin::profile_function!();
        let (wait, swapchains, indices) = ([*self.images[index].rendered], [self.handle], [index as u32]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&wait).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is acquired, its frame is submitted, and the queue is locked.
        let presented = unsafe { self.calls.queue_present(*self.vulkan.queue(), &info) };
        self.note(presented)
    }

    fn note(&mut self, suboptimal: Result<bool, vk::Result>) -> Result<(), HostError> {
        match suboptimal {
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.is_stale = true,
            Ok(false) | Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {}
            Err(other) => return Err(other.into()),
        }
        Ok(())
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: once the queue is idle, or lost, nothing uses the images, whose views go before them.
        unsafe {
            _ = self.vulkan.device.queue_wait_idle(*self.vulkan.queue());
            self.images.clear();
            self.calls.destroy_swapchain(self.handle, None);
        }
    }
}
