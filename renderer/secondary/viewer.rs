//! A view that looks for secondary surfaces, and which objects it draws.

use glam::{DVec3, Vec4Swizzles};

use super::footprint::Crop;
use crate::frustum::{Frustum, Volume};
use crate::scene::{CameraKind, NodeId, Scene};
use crate::{Error, View};

/// The device judges draw limits in f32, so within this share of one it may go either way.
const LIMIT_DOUBT: f64 = 1e-3;

pub struct Viewer<'a> {
    pub scene: &'a Scene,
    pub view: &'a View,
    pub camera_kind: CameraKind,
    /// The host's pixels that one of its own covers.
    pub pixel_area: f64,
    pub crop: Crop,
    pub frustum: Frustum,
    /// What its shown pixels hold.
    pub seen: Volume,
}

impl<'a> Viewer<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, camera_kind: CameraKind, pixel_area: f64) -> Result<Self, Error> {
        let (crop, frustum) = (view.crop(), Frustum::new(&view.camera, view.size, view.jitter)?);
        Ok(Self { scene, view, camera_kind, pixel_area, crop, seen: crop.seen_volume(&frustum), frustum })
    }

    /// The direction to the eye, of any length, from a point that is relative to the camera.
    pub fn to_eye(&self, point: DVec3) -> DVec3 {
        let eye = self.frustum.relative_from_clip.z_axis;
        eye.xyz() - point * eye.w
    }

    /// False only if the device's culling drops the node's object.
    pub fn may_draw(&self, node: NodeId) -> bool {
        self.draws(node, -LIMIT_DOUBT)
    }

    /// True only if the device's culling keeps it, occlusion aside.
    pub fn surely_draws(&self, node: NodeId) -> bool {
        self.draws(node, LIMIT_DOUBT)
    }

    fn draws(&self, node: NodeId, least_margin: f64) -> bool {
        let Self { scene, view, .. } = self;
        let Some(object) = scene.object(node).filter(|_| scene.is_shown(node)) else { return false };
        let bounds = scene.object_bounds(node);
        let limits = object.limits.to_vec3();
        scene
            .world_transform(node)
            .is_ok_and(|world| self.seen.may_touch(&scene.drawn_bounds(node).transformed(&world)))
            && view.queues.contains(object.queue)
            && object.visibility_flags.unwrap_or(scene.defaults().visibility_flags) & view.visibility_mask != 0
            && scene.inherited_exclusion(node).is_ok_and(|mask| !mask.intersects(view.perspective.draw_bit()))
            && self.frustum.eye.margin(bounds.center(), bounds.radius(), limits) > least_margin
    }
}
