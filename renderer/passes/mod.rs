//! The passes of a frame, each in a file named like its shader or its chain of shaders.

pub mod cull_instances;
pub mod cull_lights;
pub mod depth_pyramid;
pub mod gbuffer;
mod geometry;
mod ltc_layout;
pub mod mark_receivers;
pub mod output;
pub mod resolve;
pub mod shadow;
pub mod transparents;

use std::sync::Arc;

use ash::vk;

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
    pub resolve: resolve::Resolve,
    pub transparents: transparents::Transparents,
    pub output: output::Output,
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
            resolve: resolve::Resolve::new(device, uploads, nearest)?,
            transparents: transparents::Transparents::new(device, nearest),
            output: output::Output::new(device, nearest),
        })
    }
}

/// The rectangle of that size at the origin.
fn area([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}
