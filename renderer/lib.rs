//! A many-light deferred renderer on explicit Vulkan.
//!
//! A [`Scene`](scene::Scene) is what exists, and needs no device. A [`Renderer`] holds its copy on a host's device, and
//! records each [`Frame`] into the host's command buffer. A [`View`] is one picture of it. With no Vulkan code of your
//! own, start from `host::Headless`.

#[cfg(feature = "host")]
pub mod bake;
#[cfg(feature = "capi")]
pub mod capi;
pub mod gpu;
#[cfg(feature = "host")]
pub mod host;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "query")]
pub mod query;
pub mod scene;
pub mod shaders;

mod census;
mod counters;
mod debug_view;
mod draw_plan;
mod error;
mod frame;
mod frustum;
mod history;
mod host_objects;
mod host_shaders;
mod lending;
mod passes;
mod prepare;
mod recording;
mod renderer;
mod report;
mod resident;
mod secondary;
mod settings;
mod shadows;
mod shared;
mod sighted;
mod stage;
mod target;
mod temporal;
mod timeline;
mod view;
mod view_state;

pub use counters::{CullStages, Geometry, LightCost, LightsPerTile, ShadowCauses, ViewCounters};
pub use debug_view::DebugView;
pub use error::Error;
pub use frame::Frame;
pub use gpu::{FrameStart, PassStatistics, PassTime};
pub use host_objects::{HostDraw, HostPass};
pub use host_shaders::{LightLocation, StageImage, glsl_include, glsl_includes, host_bindings};
pub use renderer::{FrameId, Renderer};
pub use report::FrameReport;
pub use settings::RendererSettings;
pub use stage::{Resource, Stage};
pub use target::Target;
pub use temporal::{AutoExposure, jitter_sequence};
pub use view::{Bake, DebugDisplay, QueueSet, TileSize, ToneMap, View};
pub use {ash, glam};

/// Runs the manual's examples.
#[cfg(all(doctest, feature = "program"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/counters.md")]
#[doc = include_str!("../docs/custom-shaders.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/getting-started.md")]
#[doc = include_str!("../docs/host-device.md")]
#[doc = include_str!("../docs/lightmaps.md")]
#[doc = include_str!("../docs/lights.md")]
#[doc = include_str!("../docs/perspectives.md")]
#[doc = include_str!("../docs/program.md")]
#[doc = include_str!("../docs/queries.md")]
#[doc = include_str!("../docs/regression.md")]
#[doc = include_str!("../docs/scene-files.md")]
#[doc = include_str!("../docs/stages.md")]
#[doc = include_str!("../docs/temporal.md")]
struct Manual;
