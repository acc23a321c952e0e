//! Counts a view's work from what its culling left behind, so that the passes that do the work need not.

use std::sync::Arc;

use super::shaders;
use crate::Error;
use crate::gpu::{Buffer, Commands, Device, Pipeline, Slice};
use crate::shared::*;

pub struct Count {
    instances: Pipeline,
    lights: Pipeline,
    /// What `census.glsl` declares.
    census: Buffer,
}

impl Count {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            instances: Pipeline::compute(device, "count instances", &shaders::COUNT_INSTANCES_COMP)?,
            lights: Pipeline::compute(device, "count lights", &shaders::COUNT_LIGHTS_COMP)?,
            census: Buffer::storage(device, "counters")?,
        })
    }

    /// Starts a census that fills `result`, with the view's jobs, once they have been drawn.
    pub fn record_instances(
        &mut self,
        commands: &mut Commands,
        result: Slice,
        jobs: u32,
        had_late_phase: bool,
    ) -> Result<(), Error> {
        self.census.reserve(result.size())?;
        commands.begin_pass(c"count");
        commands.begin_transfers();
        commands.fill(self.census.slice().part(0, result.size()), 0);
        commands.bind(BIND_CENSUS, self.census.slice());
        commands.dispatch_groups(&self.instances, &[jobs, had_late_phase.into()], jobs.div_ceil(GROUP_SIZE));
        commands.end_pass();
        Ok(())
    }

    /// Ends it with the tiles' lists. With `by_light`, it has room for a word for each light.
    pub fn record_lights(&self, commands: &mut Commands, result: Slice, uniforms: &ViewUniforms, by_light: bool) {
        let groups = (uniforms.tiles[0].x * uniforms.tiles[0].y).div_ceil(GROUP_SIZE);
        let rounds = if by_light { uniforms.light_count.div_ceil(uniforms.lights_per_round).max(1) } else { 1 };
        commands.begin_pass(c"count");
        for round in 0..rounds {
            commands.dispatch_groups(&self.lights, &[round, by_light.into()], groups);
        }
        commands.begin_transfers();
        commands.copy(self.census.slice().part(0, result.size()), result);
        commands.end_pass();
    }
}
