//! Lights a view's G-buffer into its HDR image.

use std::sync::Arc;

use ash::vk;

use super::Counters;
use super::ltc_layout::{LTC_LAYERS, LTC_SIZE};
use super::{or_made, shaders};
use crate::Error;
use crate::gpu::{Commands, Device, Image, ImageShape, Pipeline, SamplerState, Uploads};
use crate::resident::Resident;
use crate::shaders::Shader;
use crate::shared::*;

/// By the `RESOLVE_` constants.
const SHADERS: [(&str, &Shader); 6] = [
    ("plain resolve", &shaders::RESOLVE_COMP),
    ("resolve with scopes", &shaders::RESOLVE_COMP_WITH_SCOPES),
    ("resolve with local shadows", &shaders::RESOLVE_COMP_WITH_LOCAL_SHADOWS),
    ("resolve with rects", &shaders::RESOLVE_COMP_WITH_RECTS),
    ("resolve with images", &shaders::RESOLVE_COMP_WITH_IMAGES),
    ("plain resolve with an environment", &shaders::RESOLVE_COMP_WITH_ENVIRONMENT),
];

pub struct Resolve {
    /// Those past `RESOLVE_RECTS` are built once a scene needs them.
    pipelines: [Option<Pipeline>; SHADERS.len()],
    ltc_tables: Image,
    linear: vk::Sampler,
    panoramic: vk::Sampler,
    nearest: vk::Sampler,
}

impl Resolve {
    pub fn new(device: &Arc<Device>, uploads: &mut Uploads, nearest: vk::Sampler) -> Result<Self, Error> {
        let shape =
            ImageShape { layers: Some(LTC_LAYERS), ..ImageShape::flat([LTC_SIZE; 2], vk::Format::R16G16B16A16_SFLOAT) };
        let mut resolve = Self {
            pipelines: Default::default(),
            ltc_tables: uploads.image(device, "rect light tables", shape, &[include_bytes!("ltc.bin")])?,
            linear: device.sampler(SamplerState::clamped(vk::Filter::LINEAR))?,
            panoramic: device.sampler(SamplerState {
                mipmaps: Some(vk::SamplerMipmapMode::LINEAR),
                wrap: [vk::SamplerAddressMode::REPEAT, vk::SamplerAddressMode::CLAMP_TO_EDGE],
                ..SamplerState::clamped(vk::Filter::LINEAR)
            })?,
            nearest,
        };
        (RESOLVE_PLAIN..=RESOLVE_RECTS).try_for_each(|features| resolve.prepare(device, features))?;
        Ok(resolve)
    }

    pub fn prepare(&mut self, device: &Arc<Device>, features: u32) -> Result<(), Error> {
        let ((name, shader), pipeline) = (SHADERS[features as usize], &mut self.pipelines[features as usize]);
        or_made(pipeline, || Pipeline::compute(device, name, shader)).map(drop)
    }

    /// Binds the images that `shade.glsl` reads in any view.
    pub fn bind_tables(&self, commands: &mut Commands, Resident { assets, environment, .. }: &Resident) {
        // With no environment, any images of the right kinds will do.
        let (image, layers) =
            environment.as_ref().map_or((&assets.placeholder, &self.ltc_tables), |it| (&it.image, &it.layers));
        commands.bind_image(BIND_ENVIRONMENT, image, self.panoramic);
        commands.bind_image(BIND_ENVIRONMENT_LAYERS, layers, self.linear);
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
        let pipeline = self.pipelines[features as usize].as_ref().expect("the view prepared it");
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
