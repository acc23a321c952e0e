//! The renderer on a host's device: what it asks for, what it borrows, how it streams, and how it fails.

#![cfg(feature = "program")]
#![allow(unsafe_code, reason = "a host calls Vulkan")]

mod compressed;
mod faults;
mod grafts;
mod guest;
mod lending;
mod pipeline_cache;
#[allow(dead_code, reason = "the picture tests' scenes, of which a few are needed")]
#[path = "../pictures/sets.rs"]
mod sets;
mod spy;
mod streaming;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod workshop;

/// What nearly every test file uses.
mod prelude {
    pub use std::sync::Arc;

    pub use fastrand::Rng;
    pub use lucerna::ash::vk;
    pub use lucerna::glam::{DVec3, Quat, Vec2, Vec3, Vec4, dvec3, vec2, vec3};
    pub use lucerna::gpu::*;
    pub use lucerna::scene::*;
    pub use lucerna::{Error, Renderer, RendererSettings, View};

    pub use crate::sets::*;
    pub use crate::support::shapes::*;
    pub use crate::support::*;
    pub use crate::workshop::*;
}
