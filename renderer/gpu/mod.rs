//! Vulkan objects and their lifetimes. Nothing here knows a scene.

mod requirements;

pub use requirements::*;
