//! The renderer as a guest in a host's own command buffer.

#![cfg(feature = "program")]
#![allow(unsafe_code, reason = "a host calls Vulkan")]

mod allocations;
mod host;
mod objects;
mod parameters;
mod pipelines;
mod stages;
#[path = "../support/mod.rs"]
mod support;
mod temporal;
mod timeline;
