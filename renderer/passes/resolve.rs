//! Lights a view's G-buffer into its HDR image.

use std::sync::Arc;

use ash::vk;

use super::ltc_layout::{LTC_LAYERS, LTC_SIZE};
use super::shaders;
use crate::Error;
use crate::gpu::{Commands, Device, Image, ImageShape, Pipeline, SamplerState, Uploads};
use crate::resident::Assets;
use crate::shared::*;
use crate::view_state::Counters;

pub struct Resolve {
    /// By the `RESOLVE_` constants.
    pipelines: [Pipeline; 4],
    ltc_tables: Image,
    linear: vk::Sampler,
    nearest: vk::Sampler,
}

impl Resolve {
    pub fn new(device: &Arc<Device>, uploads: &mut Uploads, nearest: vk::Sampler) -> Result<Self, Error> {
        let build = |name, shader| Pipeline::compute(device, name, shader);
        let shape =
            ImageShape { layers: Some(LTC_LAYERS), ..ImageShape::flat([LTC_SIZE; 2], vk::Format::R16G16B16A16_SFLOAT) };
        Ok(Self {
            pipelines: [
                build("plain resolve", &shaders::RESOLVE_COMP)?,
                build("resolve with scopes", &shaders::RESOLVE_COMP_WITH_SCOPES)?,
                build("resolve with local shadows", &shaders::RESOLVE_COMP_WITH_LOCAL_SHADOWS)?,
                build("resolve with rects", &shaders::RESOLVE_COMP_WITH_RECTS)?,
            ],
            ltc_tables: uploads.image(device, "rect light tables", shape, &[include_bytes!("ltc.bin")])?,
            linear: device.sampler(SamplerState::clamped(vk::Filter::LINEAR))?,
            nearest,
        })
    }

    /// Binds the images that `shade.glsl` reads in any view.
    pub fn bind_tables(&self, commands: &mut Commands, assets: &Assets) {
        commands.bind_image(BIND_LTC, &self.ltc_tables, self.linear);
        commands.bind_image(
            BIND_LIGHTMAP,
            assets.lightmap.as_ref().map_or(&assets.placeholder, |(_, image)| image),
            self.linear,
        );
    }

    /// Leaves `hdr` ready for shaders to read.
    pub fn record(
        &self,
        commands: &mut Commands,
        hdr: &Image,
        counters: &Counters,
        uniforms: &ViewUniforms,
        features: u32,
    ) {
        puffin::profile_function!();
        commands.begin_pass(c"resolve");
        hdr.discard_contents();
        commands.transition(hdr, vk::ImageLayout::GENERAL);
        commands.bind_image(BIND_HDR, hdr, self.nearest);
        commands.bind_image(BIND_HDR_OUT, hdr, vk::Sampler::null());
        let pipeline = &self.pipelines[features as usize];
        for round in 0..uniforms.light_count.div_ceil(uniforms.lights_per_round).max(1) {
            if round == 0 || uniforms.cull_lights == 0 {
                commands.dispatch(pipeline, &round, uniforms.resolve_groups.into());
            } else {
                commands.dispatch_indirect(pipeline, &round, counters.resolve_round(round));
            }
        }
        commands.transition(hdr, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.end_pass();
    }
}
