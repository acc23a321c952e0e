//! The passes of a frame, each in a file named like its shader or its chain of shaders.

pub mod anti_alias;
pub mod count;
mod counters;
pub mod cull_instances;
pub mod cull_lights;
pub mod debug_view;
pub mod deform;
pub mod depth_pyramid;
pub mod gbuffer;
mod geometry;
mod levels;
mod ltc_layout;
pub mod mark_receivers;
pub mod meter;
pub mod motion_vectors;
pub mod output;
pub mod prefilter_environment;
pub mod resolve;
pub mod shadow;
pub mod transparents;

use std::sync::Arc;

use ash::vk;

pub use self::counters::Counters;
pub use self::levels::Levels;
use crate::Error;
use crate::gpu::{Device, SamplerState, Uploads};
use crate::shaders::built_in as shaders;

pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// Every pass, with its pipelines built.
pub struct Passes {
    pub cull_instances: cull_instances::CullInstances,
    pub gbuffer: gbuffer::GBuffer,
    pub depth_pyramid: depth_pyramid::DepthPyramid,
    pub cull_lights: cull_lights::CullLights,
    pub mark_receivers: mark_receivers::MarkReceivers,
    pub shadow: shadow::Shadow,
    pub prefilter_environment: prefilter_environment::PrefilterEnvironment,
    pub resolve: resolve::Resolve,
    pub transparents: transparents::Transparents,
    pub output: output::Output,
    pub nearest: vk::Sampler,
    /// This and the rest are built when they are first asked for.
    pub deform: Option<deform::Deform>,
    pub motion_vectors: Option<motion_vectors::MotionVectors>,
    pub meter: Option<meter::Meter>,
    pub anti_alias: Option<anti_alias::AntiAlias>,
    pub count: Option<count::Count>,
    pub debug_views: Option<debug_view::DebugViews>,
}

impl Passes {
    pub fn new(device: &Arc<Device>, uploads: &mut Uploads) -> Result<Self, Error> {
        puffin::profile_function!();
        let nearest = device.sampler(SamplerState::clamped(vk::Filter::NEAREST))?;
        Ok(Self {
            cull_instances: cull_instances::CullInstances::new(device)?,
            gbuffer: gbuffer::GBuffer::new(device, nearest)?,
            depth_pyramid: depth_pyramid::DepthPyramid::new(device)?,
            cull_lights: cull_lights::CullLights::new(device)?,
            mark_receivers: mark_receivers::MarkReceivers::new(device)?,
            shadow: shadow::Shadow::new(device, nearest)?,
            prefilter_environment: Default::default(),
            resolve: resolve::Resolve::new(device, uploads, nearest)?,
            transparents: transparents::Transparents::new(device, nearest),
            count: None,
            debug_views: None,
            deform: None,
            motion_vectors: None,
            meter: None,
            anti_alias: None,
            nearest,
            output: output::Output::new(device, nearest),
        })
    }
}

/// What `slot` holds, which `make` gives it the first time.
pub fn or_made<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&mut T, Error> {
    let made = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(made))
}

/// The rectangle of that size at the origin.
fn area([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}
