//! Objects that the host draws itself, into the G-buffer and the shadow maps.

use ash::vk;
use glam::{DMat4, Mat4};

use crate::draw_plan::DrawPlan;
use crate::frustum::{Eye, Volume};
use crate::gpu::Commands;
use crate::resident::Resident;
use crate::scene::{NodeId, Scene};
use crate::shared::*;
use crate::sighted::sighted;

/// The render pass that a [`HostDraw`] is in. Depth is `D32_SFLOAT`, tested with `GREATER_OR_EQUAL` and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostPass {
    /// It has one colour attachment, `R32G32B32A32_UINT`, which takes `pack_gbuffer` of `gbuffer.glsl`.
    GBuffer,
    /// It has only depth. Draw both faces.
    Shadow {
        /// Whether the pipeline must clamp depth, because casters may lie before the near plane.
        clamp_depth: bool,
    },
}

/// A request to draw one [`drawn_by_host`](crate::scene::Object::drawn_by_host) object.
#[derive(Clone, Copy, Debug)]
pub struct HostDraw {
    /// It is in a render pass, with viewport and scissor set. Leave those two as they are.
    pub commands: vk::CommandBuffer,
    /// Which pass.
    pub pass: HostPass,
    /// The object's node.
    pub node: NodeId,
    /// From the node's space to Vulkan's clip space.
    pub clip_from_local: Mat4,
    /// From the node's space to the world's axes, with the origin at the camera or at the shadow map's anchor.
    pub relative_from_local: Mat4,
    /// How the G-buffer sees a counter-clockwise triangle's front, given any mirroring.
    pub front_face: vk::FrontFace,
    /// For `Fragment::surface`. It brings the object's light mask and scopes, and its first part's material.
    pub surface: u32,
}

/// Asks the host for its objects in one view.
#[derive(Clone, Copy)]
pub(crate) struct HostObjects<'a> {
    pub draw: &'a dyn Fn(&HostDraw),
    pub scene: &'a Scene,
    /// What draw limits are judged from.
    pub eye: Option<Eye>,
}

impl HostObjects<'_> {
    /// Those in one list of a plan. It leaves the vertex buffers and the dynamic state, but for the viewport, undefined.
    pub fn draw_list(
        &self,
        commands: &Commands,
        resident: &Resident,
        (plan, list): (&DrawPlan, usize),
        pass: HostPass,
        clip_from_relative: Mat4,
    ) {
        let (DrawList { first_job, job_count, .. }, chunks) = (plan.lists[list], &resident.instances.chunks);
        for job in &plan.jobs[first_job as usize..][..job_count as usize] {
            let region = &plan.regions[job.region as usize];
            let origin = Volume::from(region).origin;
            for instance in sighted(chunks, job.chunk, region, self.eye) {
                let Some(node) = self.scene.node_in_slot(instance.owner.0) else { continue };
                let Ok(world) = self.scene.world_transform(node) else { continue };
                let relative_from_local =
                    DMat4::from_mat3_translation(world.linear.as_dmat3(), world.translation - origin);
                let clip_from_local = clip_from_relative.as_dmat4() * relative_from_local;
                let is_mirrored = clip_from_local.determinant() > 0.0;
                (self.draw)(&HostDraw {
                    commands: commands.raw(),
                    pass,
                    node,
                    clip_from_local: clip_from_local.as_mat4(),
                    relative_from_local: relative_from_local.as_mat4(),
                    front_face: if is_mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE },
                    surface: chunks.placements.get(instance.slot).surface,
                });
            }
        }
    }
}
