//! Meters a view's exposure on the device.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use glam::UVec2;

use super::shaders;
use crate::gpu::{Buffer, Commands, Device, Image, ImageShape, Pipeline, Slice};
use crate::shared::*;
use crate::{AutoExposure, Error};

/// The samples along the picture's longer side.
const GRID_SIDE: u32 = 128;

pub struct MeterState {
    buffer: Buffer,
    /// One pixel with the exposure, as upscalers take it.
    pub image: Image,
}

impl MeterState {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let shape = ImageShape::flat([1, 1], vk::Format::R32_SFLOAT);
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::TRANSFER_SRC;
        Ok(Self { buffer: Buffer::storage(device, "exposure")?, image: Image::new(device, "exposure", shape, usage)? })
    }
}

pub struct Meter(Pipeline);

impl Meter {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Pipeline::compute(device, "meter", &shaders::METER_COMP).map(Self)
    }

    /// Needs the view's picture bound. `reading` gets a `Metered` for the CPU.
    pub fn record(
        &self,
        commands: &mut Commands,
        MeterState { buffer, image }: &MeterState,
        (options, size): (&AutoExposure, UVec2),
        has_past: bool,
        reading: Slice,
    ) {
        let spacing = size.max_element().div_ceil(GRID_SIDE);
        let constants = MeterConstants {
            grid: (size + spacing - 1) / spacing,
            range: options.range.into(),
            compensation: options.compensation,
            step: options.step(),
            has_past: has_past.into(),
            unused: 0,
        };
        commands.begin_pass(c"meter");
        image.discard_contents();
        commands.transition(image, ImageLayout::GENERAL);
        commands.bind_image(BIND_EXPOSURE, image, vk::Sampler::null());
        commands.bind(BIND_METERED, buffer.slice());
        commands.dispatch(&self.0, &constants, [1; 3]);
        commands.transition(image, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.begin_transfers();
        commands.copy(buffer.slice().items::<Metered>(0, 1), reading);
        commands.end_pass();
    }
}
