//! Skins and morphs the meshes whose pose has changed, once for all of a frame's views and shadows.
//!
//! The shader writes to a buffer of its own, from which the vertices are copied. The vertex streams can then be larger
//! than a shader may bind, and every other pass draws a posed mesh like any other.

use std::sync::Arc;

use glam::Vec4;

use super::shaders;
use crate::Error;
use crate::gpu::{Belt, Buffer, Commands, Device, Pipeline};
use crate::resident::{Resident, VERTEX_STRIDES, pack_pose};
use crate::shared::*;

/// One dispatch has at most this many groups, which write 13 MB.
const ROUND_GROUPS: u32 = 4096;

pub struct Deform {
    pipeline: Pipeline,
    output: Buffer,
    poses: Vec<Vec4>,
    jobs: Vec<DeformJob>,
}

impl Deform {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            pipeline: Pipeline::compute(device, "deform", &shaders::DEFORM_COMP)?,
            output: Buffer::storage(device, "deformed vertices")?,
            poses: Vec::new(),
            jobs: Vec::new(),
        })
    }

    pub fn record(&mut self, commands: &mut Commands, belt: &mut Belt, resident: &Resident) -> Result<(), Error> {
        puffin::profile_function!();
        let groups = self.plan(resident);
        self.output.reserve(u64::from(groups * GROUP_SIZE) * VERTEX_STRIDES.iter().sum::<usize>() as u64)?;
        commands.bind(BIND_POSES, belt.write(&self.poses)?);
        commands.bind(BIND_DEFORMED, self.output.slice());
        for round in self.jobs.chunk_by(|_, next| next.first_group != 0) {
            commands.bind(BIND_DEFORM_JOBS, belt.write(round)?);
            let group_count = round.iter().map(|job| job.count.div_ceil(GROUP_SIZE)).sum();
            commands.begin_pass(c"deform");
            commands.dispatch_groups(
                &self.pipeline,
                &DeformConstants { job_count: round.len() as u32, group_count },
                group_count,
            );
            commands.begin_transfers();
            let mut start = 0;
            for (stream, stride) in resident.assets.vertex_streams().into_iter().zip(VERTEX_STRIDES) {
                let bytes = |vertices: u32| u64::from(vertices) * stride as u64;
                for job in round {
                    let from = self.output.slice().part(start + bytes(job.first_group * GROUP_SIZE), bytes(job.count));
                    commands.copy(from, stream.part(bytes(job.destination), bytes(job.count)));
                }
                start += bytes(group_count * GROUP_SIZE);
            }
            commands.end_pass();
        }
        Ok(())
    }

    /// Splits the work into rounds, each of which starts at group 0. Gives the groups of the largest.
    fn plan(&mut self, resident: &Resident) -> u32 {
        self.poses.clear();
        self.jobs.clear();
        let (mut first_group, mut most) = (0, 0);
        for posed in resident.deformed.stale() {
            let pose = pack_pose(&posed.pose, &mut self.poses);
            for mesh in &posed.meshes {
                let is_flat = mesh.mesh.rig.as_ref().is_some_and(|rig| rig.is_flat).into();
                let mut destination = mesh.vertices.start;
                while destination < mesh.vertices.end {
                    let count = (mesh.vertices.end - destination).min((ROUND_GROUPS - first_group) * GROUP_SIZE);
                    let first_vertex = destination - mesh.vertices.start;
                    self.jobs.push(DeformJob {
                        rig: mesh.rig,
                        pose,
                        first_group,
                        first_vertex,
                        count,
                        destination,
                        is_flat,
                    });
                    let end = first_group + count.div_ceil(GROUP_SIZE);
                    (destination, first_group, most) = (destination + count, end % ROUND_GROUPS, end.max(most));
                }
            }
        }
        most
    }
}
