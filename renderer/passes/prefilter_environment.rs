//! Prefilters a new environment, once.

use std::sync::Arc;

use ash::vk;

use super::shaders;
use crate::gpu::{Commands, Device, Pipeline};
use crate::resident::EnvironmentImages;
use crate::shared::*;
use crate::{Error, Renderer};

/// Has no pipeline until a scene has an environment.
#[derive(Default)]
pub struct PrefilterEnvironment(Option<Pipeline>);

impl Renderer {
    /// Builds the pipelines of environments, cookies and profiles. Otherwise the first frame that needs each does.
    pub fn prepare_image_lighting(&mut self) -> Result<(), Error> {
        self.passes.prefilter_environment.pipeline(&self.device)?;
        self.passes.resolve.prepare(&self.device, RESOLVE_IMAGES)?;
        self.passes.resolve.prepare(&self.device, RESOLVE_PLAIN_AND_ENVIRONMENT)
    }
}

impl PrefilterEnvironment {
    fn pipeline(&mut self, device: &Arc<Device>) -> Result<&Pipeline, Error> {
        let build = || Pipeline::compute(device, "prefilter environment", &shaders::PREFILTER_ENVIRONMENT_COMP);
        let pipeline = self.0.take().map_or_else(build, Ok)?;
        Ok(self.0.insert(pipeline))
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
