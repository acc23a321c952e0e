//! Finds where each pixel's surface was: by the camera's motion alone, and then for what has moved, by drawing it again.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};

use super::{area, geometry, shaders};
use crate::frustum::Frustum;
use crate::gpu::{Attachments, Belt, Commands, Device, Image, ImageShape, Pipeline, Raster};
use crate::resident::{Resident, placement};
use crate::shared::*;
use crate::temporal::Journal;
use crate::{Error, View};

const FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;

pub fn image(device: &Arc<Device>, size: [u32; 2]) -> Result<Image, Error> {
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
    Image::new(device, "motion vectors", ImageShape::flat(size, FORMAT), usage)
}

pub struct MotionVectors {
    camera: Pipeline,
    objects: Pipeline,
    nearest: vk::Sampler,
    /// The batch, the slot and the place in the journal of each instance to draw, in order.
    found: Vec<(u32, u32, u32)>,
    earlier: Vec<PastInstance>,
}

impl MotionVectors {
    pub fn new(device: &Arc<Device>, nearest: vk::Sampler) -> Result<Self, Error> {
        let build = |name, vertex, fragment, streams| {
            Pipeline::raster(device, name, Raster { streams, colors: &[FORMAT], ..Raster::new(vertex, Some(fragment)) })
        };
        Ok(Self {
            camera: build("camera motion", &shaders::OUTPUT_VERT, &shaders::MOTION_VECTORS_FRAG, &[])?,
            objects: build(
                "object motion",
                &shaders::MOTION_VECTORS_VERT,
                &shaders::MOTION_VECTORS_FRAG_OBJECT,
                geometry::ALL,
            )?,
            nearest,
            found: Vec::new(),
            earlier: Vec::new(),
        })
    }

    /// Needs the view's depth, and leaves `image` bound for shaders to read. Says whether a blended instance has moved.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        belt: &mut Belt,
        resident: &Resident,
        (view, frustum): (&View, &Frustum),
        journal: &Journal,
        image: &Image,
    ) -> Result<bool, Error> {
        puffin::profile_function!();
        let blended_moves = self.plan(resident, view, frustum, journal);
        commands.bind(BIND_PAST_INSTANCES, belt.write(&self.earlier)?);
        commands.bind(BIND_POSES, belt.write(&journal.poses)?);

        commands.begin_pass(c"motion vectors");
        image.discard_contents();
        commands.transition(image, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        let colors = &[(image.view(), vk::AttachmentLoadOp::DONT_CARE)];
        commands.begin_rendering(&Attachments { colors, depth: None, area: area(view.size) });
        commands.use_pipeline(&self.camera, &());
        commands.draw(3, 0..1);
        if !self.found.is_empty() {
            self.draw_objects(commands, resident, view, frustum, journal.time.unwrap_or(resident.instances.time));
        }
        commands.end_rendering();
        commands.transition(image, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        commands.end_pass();
        commands.bind_image(BIND_MOTION, image, self.nearest);
        Ok(blended_moves)
    }

    /// Finds the opaque instances in view that the journal has, and says whether it has blended ones too.
    fn plan(
        &mut self,
        Resident { instances, deformed, .. }: &Resident,
        view: &View,
        frustum: &Frustum,
        journal: &Journal,
    ) -> bool {
        let (chunks, mut has_blended) = (&instances.chunks, false);
        self.found.clear();
        for (entry, place) in journal.entries.iter().zip(0..).filter(|(entry, _)| instances.holds(entry.node)) {
            for &slot in chunks.slots_of(entry.node.slot()) {
                let (record, batch) = (chunks.records.get(slot), chunks.class_of(slot).batch);
                if record.index_count != 0
                    && record.visibility_flags & view.visibility_mask != 0
                    && record.exclusion & view.perspective.draw_bit().bits() == 0
                    && view.queues.contains(instances.batches.get(batch).order.0)
                    && frustum.volume.may_touch(&chunks.member(slot).bounds)
                {
                    let is_blended = instances.batches.get(batch).blended;
                    has_blended |= is_blended;
                    self.found.extend((!is_blended).then_some((batch, slot, place)));
                }
            }
        }
        self.found.sort_unstable();
        self.earlier.clear();
        self.earlier.extend(self.found.iter().map(|&(_, slot, place)| {
            let (entry, vertex_offset) = (&journal.entries[place as usize], chunks.records.get(slot).vertex_offset);
            let posed = entry.pose.and_then(|pose| Some((deformed.rig_at(entry.node, vertex_offset)?, pose)));
            let (rig, pose) = posed.unwrap_or_default();
            PastInstance {
                instance: entry.world.map_or(*chunks.placements.get(slot), |world| placement(&world, 0)),
                rig,
                pose,
                posed_from: posed.map_or(NONE, |_| vertex_offset),
            }
        }));
        has_blended
    }

    fn draw_objects(
        &self,
        commands: &mut Commands,
        resident: &Resident,
        view: &View,
        frustum: &Frustum,
        past_time: f32,
    ) {
        let (records, mut drawn) = (&resident.instances.chunks.records, 0u32);
        let triangles = |slot| (records.get(slot).first_index, records.get(slot).vertex_offset);
        geometry::bind(commands, resident);
        for list in self.found.chunk_by(|a, b| a.0 == b.0) {
            let batch = resident.instances.batches.get(list[0].0);
            batch.bind_textures(commands, &resident.assets, self.nearest);
            commands.use_pipeline(&self.objects, &());
            commands.set_faces(!batch.double_sided, batch.mirrored != frustum.mirrored);
            for run in list.chunk_by(|a, b| a.1 + 1 == b.1 && triangles(a.1) == triangles(b.1)) {
                let (first_instance, instance_count) = (run[0].1, run.len() as u32);
                let CullRecord { index_count, first_index, vertex_offset, .. } = *records.get(first_instance);
                let constants = MotionConstants {
                    past_from_instance: drawn.wrapping_sub(first_instance),
                    knows_visible: view.occlusion_culling.into(),
                    past_time,
                };
                commands.push_constants(&self.objects, &constants);
                commands.draw_indexed(Draw { index_count, instance_count, first_index, vertex_offset, first_instance });
                drawn += instance_count;
            }
        }
    }
}
