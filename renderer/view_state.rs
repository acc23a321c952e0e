//! What a renderer keeps on the device for one view.

use std::sync::{Arc, Weak};

use ash::vk;
use glam::{DVec4, UVec2, Vec2, Vec3Swizzles};

use crate::Error;
use crate::frustum::Frustum;
use crate::gpu::{Belt, Buffer, Commands, Device, Image, ImageShape, Slice};
use crate::history::History;
use crate::passes::cull_instances::Occlusion;
use crate::passes::cull_lights::LightLists;
use crate::passes::gbuffer::GBufferImages;
use crate::passes::output::Source;
use crate::passes::transparents::BlendedState;
use crate::passes::{Counters, Levels, depth_pyramid};
use crate::resident::Resident;
use crate::scene::{Scene, SceneError};
use crate::shared::*;
use crate::view::{Bake, View};

pub struct ViewState {
    pub identity: Weak<()>,
    /// Never given to another view.
    pub number: u64,
    /// The part of its images that it last used.
    pub size: [u32; 2],
    pub past: History,
    pub gbuffer: GBufferImages,
    pub hdr: Image,
    /// It exists while the view shows it.
    pub overdraw: Option<Image>,
    pub light_lists: LightLists,
    pub counters: Counters,
    pub blended: Option<BlendedState>,
    /// The groups of lights that reach it.
    light_groups: Vec<u32>,
    pub pyramid_levels: Levels,
    pyramid: Buffer,
    /// For each chunk, which of its instances were visible.
    history: Buffer,
    pub has_history: bool,
    /// Its index and its uniforms in the frame being recorded, once that has rendered it.
    pub rendered: Option<(usize, Slice)>,
}

pub fn hdr_format(full_precision: bool) -> vk::Format {
    if full_precision { vk::Format::R32G32B32A32_SFLOAT } else { vk::Format::R16G16B16A16_SFLOAT }
}

fn hdr_shape(view: &View) -> ImageShape {
    ImageShape::flat(view.target_size(), hdr_format(view.full_precision))
}

impl ViewState {
    pub fn new(device: &Arc<Device>, view: &View, number: u64) -> Result<Self, Error> {
        let room = view.target_size();
        Error::check_limit("a view's side", room[0].max(room[1]).into(), 16384)?;
        let pyramid_levels = depth_pyramid::levels(room.into());
        Ok(Self {
            identity: Arc::downgrade(&view.identity),
            number,
            size: view.size,
            past: History::default(),
            light_lists: LightLists::new(device, room.into())?,
            gbuffer: GBufferImages::new(device, room)?,
            hdr: Image::new(
                device,
                "HDR",
                hdr_shape(view),
                vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::COLOR_ATTACHMENT,
            )?,
            counters: Counters::new(device)?,
            blended: None,
            overdraw: None,
            light_groups: Vec::new(),
            pyramid_levels,
            pyramid: Buffer::storage_for::<f32>(device, "depth pyramid", pyramid_levels.total())?,
            history: Buffer::storage(device, "visibility history")?,
            has_history: false,
            rendered: None,
        })
    }

    pub fn belongs_to(&self, view: &View) -> bool {
        self.identity.as_ptr() == Arc::as_ptr(&view.identity)
    }

    pub fn fits(&self, view: &View) -> bool {
        self.hdr.shape == hdr_shape(view)
    }

    /// Its exposed radiance, anti-aliased if this frame has done that.
    pub fn picture(&self) -> &Image {
        self.past.picture().unwrap_or(&self.hdr)
    }

    pub fn output_source(&self) -> Source<'_> {
        let (exposure, is_accumulated) = (self.past.exposure(), self.past.picture().is_some());
        Source { picture: self.picture(), size: self.size, exposure, is_accumulated }
    }

    /// Sizes, clears and binds the view's buffers for one frame, and returns its uniforms.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        belt: &mut Belt,
        scene: &Scene,
        resident: &Resident,
        view: &View,
        frustum: &Frustum,
    ) -> Result<(ViewUniforms, Occlusion), Error> {
        if !(0.0..=1e12).contains(&view.exposure) {
            return Err(
                SceneError::OutOfRange { what: "a view's exposure", expected: "a number from 0 to 1e12" }.into()
            );
        }
        if !view.mip_bias.is_finite() {
            return Err(SceneError::OutOfRange { what: "a view's mip bias", expected: "finite" }.into());
        }
        (self.size, self.pyramid_levels) = (view.size, depth_pyramid::levels(view.size.into()));
        let (size, room) = (UVec2::from(view.size), UVec2::from(self.hdr.shape.size));
        let (camera_high, camera_low) = split(frustum.eye.position);
        resident.lights.groups.reaching(view.light_culling.then_some(&frustum.volume), &mut self.light_groups);
        if let Some(Bake::Lightmap(_)) = view.bake {
            self.light_groups.clear();
        }
        commands.bind(BIND_LIGHT_GROUPS, belt.write(&self.light_groups)?);
        let light_count = self.light_groups.len() as u32 * GROUP_SIZE;
        let eye = frustum.relative_from_clip.z_axis;
        let mut uniforms = ViewUniforms {
            clip_from_relative: frustum.clip_from_relative.as_mat4(),
            relative_from_clip: frustum.relative_from_clip.as_mat4(),
            relative_from_ray: frustum.relative_from_ray().as_mat4(),
            depth_plane: frustum.depth_plane.as_vec4(),
            eye: eye.normalize().as_vec4(),
            pyramid: self.pyramid_levels.0,
            camera_high,
            exposure: view.exposure,
            camera_low,
            hdr_max: if view.full_precision { 1e37 } else { half::f16::MAX.to_f32() },
            size,
            texel: room.as_vec2().recip(),
            last_gather: Vec2::select(size.cmplt(room), (size - 1).as_vec2() / room.as_vec2(), Vec2::MAX),
            w_from_depth: frustum.w_from_depth.as_vec2(),
            pixel_size: frustum.eye.pixel_size.as_vec2(),
            visibility_mask: view.visibility_mask,
            draw_bit: view.perspective.draw_bit().bits(),
            cull_lights: u32::from(view.light_culling && light_count > 0),
            bake: view.bake.map_or(BAKE_NONE, |bake| if bake == Bake::Minimap { BAKE_MINIMAP } else { BAKE_LIGHTMAP }),
            ..ViewUniforms::default()
        };

        if let Some((images, environment)) = resident.environment.as_ref().zip(scene.environment()) {
            uniforms.environment = images.uniforms(environment, scene.conventions(), view);
        }
        if let Some(lightmap) = scene.lightmap().filter(|_| view.bake.is_none()) {
            let scale = (lightmap.max - lightmap.min).recip();
            let offset = (frustum.eye.position.xz() - lightmap.min) * scale;
            uniforms.lightmap_from_relative = DVec4::from((scale, offset)).as_vec4();
            uniforms.lightmap_scale = lightmap.map.scale;
        }

        commands.begin_transfers();
        self.light_lists.prepare(commands, light_count, &mut uniforms)?;
        self.counters.start(commands);
        let had_history = !self.history.reserve_for::<u32>(resident.instances.chunks.count())? && self.has_history;
        if !had_history {
            commands.fill(self.history.slice(), 0);
        }
        self.has_history = view.occlusion_culling;
        commands.bind(BIND_PYRAMID, self.pyramid.slice());
        commands.bind(BIND_HISTORY, self.history.slice());
        let occlusion = match (view.occlusion_culling, had_history) {
            (false, _) => Occlusion::Off,
            (true, true) => Occlusion::History,
            (true, false) => Occlusion::Guess,
        };
        Ok((uniforms, occlusion))
    }
}
