//! The farthest depth of ever larger cells of the screen, for occlusion culling.

use std::sync::Arc;

use glam::UVec2;

use super::Levels;
use super::shaders;
use crate::Error;
use crate::gpu::{Commands, Device, Pipeline};
use crate::shared::*;

pub fn levels(size: UVec2) -> Levels {
    Levels::new(size, |level| UVec2::splat(PYRAMID_CELL << (2 * level)))
}

pub struct DepthPyramid(Pipeline);

impl DepthPyramid {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Pipeline::compute(device, "depth pyramid", &shaders::DEPTH_PYRAMID_COMP).map(Self)
    }

    pub fn record(&self, commands: &mut Commands, levels: &Levels) {
        commands.begin_pass(c"depth pyramid");
        for level in 0..PYRAMID_LEVELS {
            commands.dispatch_groups(&self.0, &level, levels.count(level).div_ceil(GROUP_SIZE));
        }
        commands.end_pass();
    }
}
