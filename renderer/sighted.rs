//! Instances that the CPU culls one by one: blended ones, which it sorts, and those that the host draws.

use glam::DVec3;

use crate::frustum::{Eye, Volume};
use crate::resident::Chunks;
use crate::shared::*;

/// An instance that is in a region.
#[derive(Clone, Copy)]
pub struct Sighted {
    pub slot: u32,
    /// Its node's slot, and which of the node's instances it is.
    pub owner: (u32, u32),
    pub center: DVec3,
    pub object_center: DVec3,
}

/// The instances of a chunk that `cull_instances.comp` would pass, occlusion aside. `eye` is None in a bake.
pub fn sighted<'a>(
    chunks: &'a Chunks,
    chunk: u32,
    region: &Region,
    eye: Option<Eye>,
) -> impl Iterator<Item = Sighted> + use<'a> {
    let (Region { visibility_mask, exclusion, .. }, volume) = (*region, Volume::from(region));
    chunks.members(chunk).zip(chunk * CHUNK_SIZE..).filter_map(move |((member, record), slot)| {
        let (center, sphere) = (member.bounds.center(), record.object_sphere.as_dvec4());
        let object_center = center + sphere.truncate();
        let is_within_limits =
            eye.map_or(record.limits.z == 0.0, |eye| eye.margin(object_center, sphere.w, record.limits) >= 0.0);
        let is_shown = record.visibility_flags & visibility_mask != 0 && record.exclusion & exclusion == 0;
        (is_shown && is_within_limits && volume.may_touch(&member.bounds)).then_some(Sighted {
            slot,
            owner: member.owner,
            center,
            object_center,
        })
    })
}
