//! Blends a view's jittered frames over time.

use std::sync::Arc;

use ash::vk::{self, Format, ImageLayout};

use super::shaders;
use crate::Error;
use crate::gpu::{Commands, Device, Image, ImageShape, Pipeline, SamplerState};
use crate::shared::*;
use crate::temporal::Take;

/// The blended colour, the blended light that fell on it, and the last depth and motion. `anti_alias.comp` packs them.
const FORMATS: [Format; 3] = [Format::R16G16B16A16_SFLOAT, Format::R16G16B16A16_SFLOAT, Format::R32G32_UINT];

/// A frame reads one set of images and writes the other, so abandoning it spoils nothing.
pub struct Accumulation {
    past: [Image; 3],
    next: [Image; 3],
}

impl Accumulation {
    pub fn new(device: &Arc<Device>, size: [u32; 2]) -> Result<Self, Error> {
        let image =
            |format| Image::new(device, "anti-aliasing", ImageShape::flat(size, format), vk::ImageUsageFlags::STORAGE);
        let set = || Ok::<_, Error>([image(FORMATS[0])?, image(FORMATS[1])?, image(FORMATS[2])?]);
        Ok(Self { past: set()?, next: set()? })
    }

    pub fn size(&self) -> [u32; 2] {
        self.next[0].shape.size
    }

    pub fn picture(&self) -> &Image {
        &self.next[0]
    }

    pub fn advance(&mut self) {
        std::mem::swap(&mut self.past, &mut self.next);
    }
}

pub struct AntiAlias {
    pipeline: Pipeline,
    /// By `FORMATS`.
    samplers: [vk::Sampler; 3],
}

impl AntiAlias {
    pub fn new(device: &Arc<Device>, nearest: vk::Sampler) -> Result<Self, Error> {
        let linear = device.sampler(SamplerState::clamped(vk::Filter::LINEAR))?;
        let pipeline = Pipeline::compute(device, "anti-alias", &shaders::ANTI_ALIAS_COMP)?;
        Ok(Self { pipeline, samplers: [linear, linear, nearest] })
    }

    /// Needs the view's motion vectors, and its picture and exposure bound.
    pub fn record(&self, commands: &mut Commands, images: &Accumulation, size: [u32; 2], take: &Take) {
        commands.begin_pass(c"anti-alias");
        for ((past, next), i) in images.past.iter().zip(&images.next).zip(0..) {
            if !take.has_past_picture {
                past.discard_contents();
                commands.transition(past, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            }
            next.discard_contents();
            commands.transition(next, ImageLayout::GENERAL);
            commands.bind_image(BIND_PAST_IMAGES + i, past, self.samplers[i as usize]);
            commands.bind_image(BIND_NEXT_IMAGES + i, next, vk::Sampler::null());
        }
        let constants = [take.reading.is_some(), take.blended_moves].map(u32::from);
        commands.dispatch(&self.pipeline, &constants, [size[0].div_ceil(8), size[1].div_ceil(8), 1]);
        images.next.iter().for_each(|image| commands.transition(image, ImageLayout::SHADER_READ_ONLY_OPTIMAL));
        commands.end_pass();
    }
}
