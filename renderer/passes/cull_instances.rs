//! Culls the instances of a plan's jobs, and writes its indirect draws.

use std::sync::Arc;

use super::shaders;
use crate::Error;
use crate::draw_plan::DrawPlan;
use crate::gpu::{Belt, Buffer, Commands, Device, Pipeline};
use crate::shared::*;

/// How a view's early phase picks its instances.
#[derive(Clone, Copy, PartialEq)]
pub enum Occlusion {
    /// All of them, with no late phase.
    Off,
    /// Those that were visible in its last frame.
    History,
    /// It has no last frame: those that are large on screen.
    Guess,
}

pub struct CullInstances {
    cull: Pipeline,
    write_draws: Pipeline,
    job_masks: Buffer,
    draws: Buffer,
    draw_counts: Buffer,
}

impl CullInstances {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            cull: Pipeline::compute(device, "cull instances", &shaders::CULL_INSTANCES_COMP)?,
            write_draws: Pipeline::compute(device, "write draws", &shaders::WRITE_DRAWS_COMP)?,
            job_masks: Buffer::storage(device, "job masks")?,
            draws: Buffer::storage(device, "draws")?,
            draw_counts: Buffer::storage(device, "draw counts")?,
        })
    }

    /// Makes `plan` the one that later calls work on.
    pub fn prepare(&mut self, commands: &mut Commands, belt: &mut Belt, plan: &DrawPlan) -> Result<(), Error> {
        self.job_masks.reserve_for::<[u32; 2]>(plan.jobs.len() as u32)?;
        self.draws.reserve_for::<Draw>(plan.draw_count)?;
        self.draw_counts.reserve_for::<u32>(plan.lists.len() as u32)?;
        commands.bind(BIND_REGIONS, belt.write(&plan.regions)?);
        commands.bind(BIND_JOBS, belt.write(&plan.jobs)?);
        commands.bind(BIND_DRAW_LISTS, belt.write(&plan.lists)?);
        commands.bind(BIND_JOB_MASKS, self.job_masks.slice());
        commands.bind(BIND_DRAWS, self.draws.slice());
        commands.bind(BIND_DRAW_COUNTS, self.draw_counts.slice());
        Ok(())
    }

    pub fn record(&self, commands: &mut Commands, plan: &DrawPlan, phase: u32, occlusion: Occlusion) {
        let (job_count, list_count) = (plan.jobs.len() as u32, plan.lists.len() as u32);
        let constants = CullConstants { job_count, list_count, phase, occlusion: occlusion as u32 };
        commands.begin_pass(if phase == PHASE_SHADOW { c"cull casters" } else { c"cull instances" });
        commands.dispatch_groups(&self.cull, &constants, job_count);
        commands.dispatch_groups(&self.write_draws, &constants, list_count);
        commands.end_pass();
    }

    /// Draws what is left of one of the plan's lists.
    pub fn draw(&self, commands: &mut Commands, plan: &DrawPlan, list: usize) {
        let DrawList { first_draw, max_draws, .. } = plan.lists[list];
        commands.draw_indirect(
            self.draws.slice().items::<Draw>(first_draw, max_draws),
            self.draw_counts.slice().items::<u32>(list as u32, 1),
        );
    }
}
