//! The renderer as a guest in a host's own command buffer.

#![cfg(feature = "program")]
#![allow(unsafe_code, reason = "a host calls Vulkan")]

mod allocations;
mod host;
mod parameters;
#[path = "../support/mod.rs"]
mod support;
