//! Why a host could not start or draw.

use ash::vk;

/// Why a host could not start or draw. Each message is one line, with a remedy where there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The system has no Vulkan library.
    #[error("the Vulkan loader is missing ({0}); install your GPU's driver, or `libvulkan1` on Debian and Ubuntu")]
    NoLoader(String),
    /// The loader found no driver, or no driver found a device.
    #[error(
        "no Vulkan driver was found; install your GPU's driver, or `mesa-vulkan-drivers` on Debian and Ubuntu, \
         which also renders with no GPU"
    )]
    NoDriver,
    /// Validation was asked for, and its layer is not installed.
    #[error(
        "the Vulkan validation layer is missing; install the Vulkan SDK, or `vulkan-validationlayers` on Debian and Ubuntu"
    )]
    NoValidationLayer,
    /// No device has the index or name that was asked for.
    #[error("no device matches {wanted:?}; give an index or a part of a name from: {devices}")]
    NoSuchDevice {
        /// What was asked for.
        wanted: String,
        /// The devices that there are.
        devices: String,
    },
    /// Every device that could be chosen lacks something, which the text names.
    #[error("no suitable device: {0}; update the driver, or choose another device")]
    UnsuitableDevice(String),
    /// A picture is larger than the device's images can be.
    #[error("a picture of {}x{} is too large for this device, whose limit is {limit} a side", size[0], size[1])]
    TooLarge {
        /// The size asked for, in pixels.
        size: [u32; 2],
        /// The longest side that the device takes.
        limit: u32,
    },
    /// The window system gave no handle for the window.
    #[cfg(feature = "window")]
    #[error("the window cannot be drawn to: {0}")]
    Window(#[from] winit::raw_window_handle::HandleError),
    /// The window's surface lacks the present mode that was asked for.
    #[error("this window has no present mode {wanted:?}; it has {offered:?}")]
    NoSuchPresentMode {
        /// What was asked for.
        wanted: vk::PresentModeKHR,
        /// The modes that there are.
        offered: Vec<vk::PresentModeKHR>,
    },
    /// The overlay could not be drawn.
    #[cfg(feature = "overlay")]
    #[error("the overlay cannot be drawn: {0}")]
    Overlay(#[from] egui_ash_renderer::RendererError),
    /// The renderer refused a frame.
    #[error(transparent)]
    Render(#[from] crate::Error),
    /// A Vulkan call failed.
    #[error("a Vulkan call failed with {0:?}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for HostError {
    fn from(result: vk::Result) -> Self {
        Self::Vulkan(result)
    }
}
