//! Prefilters a new environment, once.

use std::sync::Arc;

use ash::vk;

use super::{or_made, shaders};
use crate::Error;
use crate::gpu::{Commands, Device, Pipeline};
use crate::resident::EnvironmentImages;
use crate::shared::*;

/// Has no pipeline until a scene has an environment.
#[derive(Default)]
pub struct PrefilterEnvironment(Option<Pipeline>);

impl PrefilterEnvironment {
    pub fn pipeline(&mut self, device: &Arc<Device>) -> Result<&Pipeline, Error> {
        let build = || Pipeline::compute(device, "prefilter environment", &shaders::PREFILTER_ENVIRONMENT_COMP);
        or_made(&mut self.0, build).map(|pipeline| &*pipeline)
    }

    /// Does nothing if this frame, or one that was submitted, has done it.
    pub fn record(
        &mut self,
        device: &Arc<Device>,
        commands: &mut Commands,
        environment: Option<&mut EnvironmentImages>,
    ) -> Result<(), Error> {
        let Some(EnvironmentImages { map, layers, patches: Some(patches), filtered_in: filtered_in @ None, .. }) =
            environment
        else {
            return Ok(());
        };
        let pipeline = self.pipeline(device)?;
        *filtered_in = Some(device.frame());
        commands.begin_pass(c"prefilter environment");
        layers.discard_contents();
        commands.transition(layers, vk::ImageLayout::GENERAL);
        commands.bind_image(BIND_ENVIRONMENT_LAYERS, layers, vk::Sampler::null());
        commands.bind(BIND_ENVIRONMENT_PATCHES, patches.slice());
        let groups = layers.shape.size[0].div_ceil(ENVIRONMENT_GROUP_SIDE);
        commands.dispatch(pipeline, &map.depth, [groups, groups, layers.shape.layers.unwrap_or(1)]);
        commands.transition(layers, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.end_pass();
        Ok(())
    }
}
