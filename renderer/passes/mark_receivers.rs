//! Finds which parts of fleeting cascades the view reads, so that casters over the rest are not drawn.

use std::sync::Arc;

use super::Levels;
use super::shaders;
use crate::Error;
use crate::gpu::{Buffer, Commands, Device, Pipeline};
use crate::shared::*;

pub struct MarkReceivers {
    pipeline: Pipeline,
    receivers: Buffer,
}

impl MarkReceivers {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            pipeline: Pipeline::compute(device, "mark receivers", &shaders::MARK_RECEIVERS_COMP)?,
            receivers: Buffer::storage(device, "shadow receivers")?,
        })
    }

    pub fn prepare(&mut self, commands: &mut Commands, cascades: &[Cascade]) -> Result<(), Error> {
        self.receivers.reserve_for::<[u32; 32]>(cascades.len() as u32)?;
        commands.bind(BIND_RECEIVERS, self.receivers.slice());
        Ok(())
    }

    /// Marks what the tiles' depths read or, with no tiles, everything.
    pub fn record(&self, commands: &mut Commands, tiles: Option<&Levels>) {
        commands.begin_pass(c"mark receivers");
        commands.begin_transfers();
        commands.fill(self.receivers.slice(), if tiles.is_some() { 0 } else { u32::MAX });
        commands.dispatch_groups(&self.pipeline, &(), tiles.map_or(0, |tiles| tiles.count(0).div_ceil(GROUP_SIZE)));
        commands.end_pass();
    }
}
