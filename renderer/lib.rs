//! A many-light deferred renderer on explicit Vulkan.

pub mod gpu;
#[cfg(feature = "host")]
pub mod host;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "query")]
pub mod query;
pub mod scene;

pub use {ash, glam};
