//! Hosts that own a Vulkan device and drive the renderer through its public API.
#![allow(unsafe_code, reason = "a host owns the instance, the device, the queue and the swapchain")]

mod error;
mod headless;
mod instance;
mod offscreen;
mod owned;
#[cfg(feature = "overlay")]
mod painter;
mod pipeline_cache;
mod runner;
#[cfg(feature = "window")]
mod swapchain;
mod vulkan;
#[cfg(feature = "window")]
mod windowed;

pub use error::HostError;
pub use headless::{Headless, Image};
pub use instance::{DeviceInfo, Messages};
#[cfg(feature = "overlay")]
pub use painter::Overlay;
pub use runner::MAX_FRAMES_IN_FLIGHT;
pub use vulkan::{Vulkan, VulkanOptions};
#[cfg(feature = "window")]
pub use windowed::{Pacing, Windowed};
