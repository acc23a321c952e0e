//! Hosts that own a Vulkan device and drive the renderer through its public API.
#![allow(unsafe_code, reason = "a host owns the instance, the device, the queue and the swapchain")]

mod error;
mod headless;
mod instance;
mod offscreen;
mod owned;
mod runner;
mod vulkan;

pub use error::HostError;
pub use headless::{Headless, Image};
pub use instance::{DeviceInfo, Messages};
pub use vulkan::{Vulkan, VulkanOptions};
