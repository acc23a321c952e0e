//! Draws a view's instances into its G-buffer.

use std::sync::Arc;

use ash::vk::{self, AttachmentLoadOp as Load, ImageLayout};
use glam::{UVec2, Vec2, Vec4};

use super::cull_instances::CullInstances;
use super::{DEPTH_FORMAT, area, geometry, shaders};
use crate::Error;
use crate::draw_plan::DrawPlan;
use crate::frustum::Frustum;
use crate::gpu::{Attachments, Commands, Device, Image, ImageShape, Pipeline, Raster, SamplerState};
use crate::host_objects::{HostObjects, HostPass};
use crate::resident::{Batch, Detail, Resident};
use crate::scene::NodeId;
use crate::shared::*;

const FORMATS: [vk::Format; 2] = [vk::Format::R32G32B32A32_UINT, vk::Format::R16G16B16A16_SFLOAT];

/// Queues and priorities in view past this many share one depth bias, which stays under a quarter of a pixel.
const MOST_RANKS: f32 = 15.0;

/// A view's G-buffer. Only the depth is cleared: the rest is read only where something was drawn.
pub struct GBufferImages {
    pub packed: Image,
    pub depth: Image,
    /// The emissive textures' values. It exists once the view has seen a material that has one.
    emission: Option<Image>,
}

impl GBufferImages {
    pub fn new(device: &Arc<Device>, size: [u32; 2]) -> Result<Self, Error> {
        Ok(Self {
            packed: Image::with_sharing(
                device,
                "G-buffer",
                ImageShape::flat(size, FORMATS[0]),
                vk::ImageUsageFlags::COLOR_ATTACHMENT,
                true,
            )?,
            depth: Image::with_sharing(
                device,
                "depth",
                ImageShape::flat(size, DEPTH_FORMAT),
                vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
                true,
            )?,
            emission: None,
        })
    }

    fn all(&self) -> impl Iterator<Item = &Image> {
        [&self.packed, &self.depth].into_iter().chain(&self.emission)
    }
}

/// A rendered secondary view, for the object that shows it.
pub struct ShownPicture<'a> {
    pub image: &'a Image,
    /// Where its top left corner is on screen, in pixels. None lays it on the mesh's first UV set.
    pub corner: Option<[u32; 2]>,
}

/// What one phase draws.
pub struct Drawing<'a> {
    pub resident: &'a Resident,
    pub plan: &'a DrawPlan,
    pub culled: &'a CullInstances,
    pub frustum: &'a Frustum,
    pub host: HostObjects<'a>,
    pub phase: u32,
    /// The part of the images that the view uses.
    pub size: [u32; 2],
    /// The picture of an object that has a secondary view. Without one it shows black.
    pub pictures: &'a dyn Fn(NodeId) -> Option<ShownPicture<'a>>,
}

pub struct GBuffer {
    device: Arc<Device>,
    /// By `Detail`.
    pipelines: [Pipeline; 4],
    nearest: vk::Sampler,
    linear: vk::Sampler,
}

impl GBuffer {
    pub fn new(device: &Arc<Device>, nearest: vk::Sampler) -> Result<Self, Error> {
        let build = |name, vertex, fragment, streams, colors| {
            Pipeline::raster(
                device,
                name,
                Raster {
                    streams,
                    colors,
                    depth: DEPTH_FORMAT,
                    biases_depth: true,
                    ..Raster::new(vertex, Some(fragment))
                },
            )
        };
        let (detailed, packed) = (&shaders::GBUFFER_VERT_READS_DETAIL, &FORMATS[..1]);
        let pipelines = [
            build("plain G-buffer", &shaders::GBUFFER_VERT, &shaders::GBUFFER_FRAG, geometry::ALL, packed)?,
            build("detailed G-buffer", detailed, &shaders::GBUFFER_FRAG_DETAILED, geometry::ALL, packed)?,
            build("masked G-buffer", detailed, &shaders::GBUFFER_FRAG_MASKED, geometry::ALL, packed)?,
            build("emissive G-buffer", detailed, &shaders::GBUFFER_FRAG_EMISSIVE, geometry::ALL, &FORMATS)?,
        ];
        Ok(Self {
            device: device.clone(),
            pipelines,
            nearest,
            linear: device.sampler(SamplerState::clamped(vk::Filter::LINEAR))?,
        })
    }

    /// Draws one phase, and leaves the images bound for compute shaders.
    pub fn record(&self, commands: &mut Commands, images: &mut GBufferImages, drawing: &Drawing) -> Result<(), Error> {
        puffin::profile_function!();
        let Drawing { resident, plan, .. } = *drawing;
        let batches =
            plan.kinds.iter().filter_map(|kind| kind.batch()).map(|number| resident.instances.batches.get(number));
        let size = images.packed.shape.size;
        if images.emission.is_none() && batches.clone().any(is_emissive) {
            let shape = ImageShape::flat(size, FORMATS[1]);
            images.emission = Some(Image::new(&self.device, "emission", shape, vk::ImageUsageFlags::COLOR_ATTACHMENT)?);
        }

        commands.begin_pass(c"G-buffer");
        for image in images.all() {
            if drawing.phase == PHASE_EARLY {
                image.discard_contents();
            }
            let is_depth = image.shape.format == DEPTH_FORMAT;
            commands.transition(
                image,
                if is_depth { ImageLayout::DEPTH_ATTACHMENT_OPTIMAL } else { ImageLayout::COLOR_ATTACHMENT_OPTIMAL },
            );
        }
        let begin = |commands: &mut Commands, emissive: bool, depth_load: Load| {
            let colors = [&images.packed, images.emission.as_ref().unwrap_or(&images.packed)]
                .map(|image| (image.view(), Load::LOAD));
            let depth = Some((images.depth.view(), depth_load));
            commands.begin_rendering(&Attachments {
                colors: &colors[..1 + usize::from(emissive)],
                depth,
                area: area(drawing.size),
            });
        };
        let mut emissive = false;
        begin(commands, emissive, if drawing.phase == PHASE_EARLY { Load::CLEAR } else { Load::LOAD });
        geometry::bind(commands, resident);
        let (mut order, mut rank) = (None, 0.0_f32);
        for (list, batch) in batches.enumerate() {
            if order.replace(batch.order).is_some_and(|last| last != batch.order) {
                rank = MOST_RANKS.min(rank + 1.0);
            }
            if std::mem::replace(&mut emissive, is_emissive(batch)) != emissive {
                commands.end_rendering();
                begin(commands, emissive, Load::LOAD);
            }
            if batch.hosted {
                if drawing.phase == PHASE_EARLY {
                    let clip_from_relative = drawing.frustum.clip_from_relative.as_mat4();
                    drawing.host.draw_list(commands, resident, (plan, list), HostPass::GBuffer, clip_from_relative);
                    geometry::bind(commands, resident);
                }
                continue;
            }
            batch.bind_textures(commands, &resident.assets, self.nearest);
            let mut texture_use = batch.texture_use();
            if let Some(node) = batch.picture {
                let black = ShownPicture { image: &resident.assets.placeholder, corner: None };
                self.bind_picture(commands, (drawing.pictures)(node).unwrap_or(black), &mut texture_use);
            }
            commands.use_pipeline(&self.pipelines[batch.detail as usize], &texture_use);
            commands.set_faces(!batch.double_sided, batch.mirrored != drawing.frustum.mirrored);
            // Coinciding surfaces with other triangles round to other depths. This much lets the later queue win.
            commands.set_depth_bias(16.0 * rank, rank / 64.0);
            drawing.culled.draw(commands, plan, list);
        }
        commands.end_rendering();
        // The depth can then be sampled and tested against at once.
        commands.transition(&images.depth, ImageLayout::DEPTH_READ_ONLY_OPTIMAL);
        for image in images.emission.iter().chain([&images.packed]) {
            commands.transition(image, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        }
        commands.end_pass();

        commands.bind_image(BIND_GBUFFER, &images.packed, self.nearest);
        commands.bind_image(BIND_DEPTH, &images.depth, self.nearest);
        commands.bind_image(
            BIND_EMISSION,
            images.emission.as_ref().unwrap_or(&resident.assets.placeholder),
            self.nearest,
        );
        Ok(())
    }

    fn bind_picture(
        &self,
        commands: &mut Commands,
        ShownPicture { image, corner }: ShownPicture,
        used: &mut TextureUse,
    ) {
        let scale = if corner.is_some() { UVec2::from(image.shape.size).as_vec2().recip() } else { Vec2::ONE };
        used.linear[TEXTURE_EMISSIVE as usize] = Vec4::new(scale.x, 0.0, 0.0, scale.y);
        used.offset[TEXTURE_EMISSIVE as usize] = -UVec2::from(corner.unwrap_or_default()).as_vec2() * scale;
        used.present |= 1 << TEXTURE_EMISSIVE;
        used.second_uv = used.second_uv & !(1 << TEXTURE_EMISSIVE) | corner.map_or(0, |_| UV_FROM_SCREEN);
        // Vulkan promises filtering for f16 only.
        let filters = corner.is_none() && image.shape.format == FORMATS[1];
        commands.bind_image(BIND_TEXTURES + TEXTURE_EMISSIVE, image, if filters { self.linear } else { self.nearest });
    }
}

fn is_emissive(batch: &Batch) -> bool {
    batch.detail == Detail::Emissive
}
