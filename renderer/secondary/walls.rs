//! Proves that a surface is wholly behind other objects, from their triangles as they are in this frame.
//!
//! It takes a point of the surface, finds a triangle that hides it, cuts away all that the triangle hides, and goes on
//! with the rest. So a surface that is seen usually costs one ray, and giving up costs only a view that nobody sees.

use glam::{DVec3, DVec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::polygon::{Polygon, cut, cut_to, edges, faces, middle};
use super::viewer::Viewer;
use crate::scene::{Aabb, Material, NodeId, Scene};

/// The nodes that each frame tries as walls. A larger scene is gone through over several frames.
const NODES_A_FRAME: u32 = 256;
/// A mesh with more triangles than this is no wall.
const MOST_TRIANGLES: usize = 1024;
/// The boxes and triangles that a host's view may test in a frame.
const TESTS_A_FRAME: usize = 16384;
/// Triangles are widened by this share of their distance, so that rounding leaves no sliver between neighbours.
const OVERLAP: f64 = 1e-9;

/// What a triangle hides: all that is inside these planes.
type Shade = SmallVec<[DVec4; 5]>;

/// The objects that may hide a surface in this frame.
#[derive(Debug, Default)]
pub struct Walls {
    candidates: Vec<Candidate>,
    next_slot: u32,
    tests_left: usize,
    is_refreshed: bool,
}

#[derive(Debug)]
struct Candidate {
    node: NodeId,
    bounds: Aabb,
    has_hidden: bool,
}

impl Walls {
    /// While the scene is loading, its objects may be missing from the picture, and so hide nothing.
    pub fn begin_frame(&mut self, is_loading: bool) {
        (self.tests_left, self.is_refreshed) = (if is_loading { 0 } else { TESTS_A_FRAME }, false);
    }

    /// True only if no pixel of the view can show the node's object. A pixel is at most `pixel_size` wide there.
    pub fn hide(&mut self, viewer: &Viewer, node: NodeId, pixel_size: f64) -> bool {
        let Some(mut pieces) = front_faces(viewer, node, pixel_size) else { return false };
        if !std::mem::replace(&mut self.is_refreshed, true) {
            self.refresh(viewer.scene);
        }
        while let Some(mut piece) = pieces.pop() {
            let Some(shade) = self.shade_over(viewer, middle(&piece)) else { return false };
            for plane in shade {
                pieces.extend(Some(cut(&piece, -plane)).filter(|outside| !outside.is_empty()));
                piece = cut(&piece, plane);
            }
        }
        true
    }

    /// Keeps the candidates that hid something last time, and adds the next stretch of the scene.
    fn refresh(&mut self, scene: &Scene) {
        self.candidates.retain(|candidate| candidate.has_hidden);
        let (kept, slots) = (self.candidates.len(), scene.node_slots());
        for _ in 0..slots.min(NODES_A_FRAME) {
            // What is posed hides nothing here, and its bounds cost an allocation.
            let may_hide = |&node: &NodeId| scene.object(node).is_some() && !scene.is_posed(node);
            let node = scene.node_in_slot(self.next_slot % slots).filter(may_hide);
            let new = node.filter(|&node| self.candidates[..kept].iter().all(|candidate| candidate.node != node));
            self.candidates.extend(new.map(|node| Candidate { node, bounds: Aabb::EMPTY, has_hidden: false }));
            self.next_slot = (self.next_slot + 1) % slots;
        }
        for candidate in &mut self.candidates {
            (candidate.bounds, candidate.has_hidden) = (scene.object_bounds(candidate.node), false);
        }
    }

    /// The shade of some drawn triangle that hides a point, which is relative to the camera.
    fn shade_over(&mut self, viewer: &Viewer, point: DVec4) -> Option<Shade> {
        let (scene, origin) = (viewer.scene, viewer.seen.origin);
        self.tests_left = self.tests_left.checked_sub(self.candidates.len())?;
        for Candidate { node, bounds, has_hidden } in &mut self.candidates {
            if !is_in_the_way(viewer, bounds, point) || !viewer.surely_draws(*node) {
                continue;
            }
            let world = scene.world_transform(*node).ok()?;
            // A coarser level may hide less, and so may a pose.
            let object = scene.object(*node)?;
            for part in object.parts.iter().filter(|_| object.detail_levels.is_empty() && !scene.is_posed(*node)) {
                let material = scene.material(part.material).unwrap_or(&Material::DEFAULT);
                let mesh = scene.mesh(part.mesh).filter(|mesh| mesh.indices().len() <= 3 * MOST_TRIANGLES);
                let Some(mesh) = mesh.filter(|_| {
                    !material.is_masked()
                        && material.shaping_code().is_none()
                        && !material.is_blended()
                        && !object.drawn_by_host
                }) else {
                    continue;
                };
                self.tests_left = self.tests_left.checked_sub(mesh.indices().len() / 3)?;
                let is_mirrored = world.is_mirrored();
                for triangle in mesh.indices().chunks(3) {
                    let corners =
                        [0, 1, 2].map(|i| world.point(mesh.positions()[triangle[i] as usize].into()) - origin);
                    let is_drawn = |is_counter_clockwise| material.double_sided || is_counter_clockwise != is_mirrored;
                    if let Some(shade) = shade_of(viewer, corners, is_drawn, point) {
                        *has_hidden = true;
                        return Some(shade);
                    }
                }
            }
        }
        None
    }
}

/// The seen parts of the near faces of an object's bounds, grown by a pixel for the device's rounding.
fn front_faces(viewer: &Viewer, node: NodeId, pixel_size: f64) -> Option<SmallVec<[Polygon; 8]>> {
    let (bounds, world) = (viewer.scene.local_bounds(node), viewer.scene.world_transform(node).ok()?);
    let scale = DVec3::from([0, 1, 2].map(|axis| world.linear.col(axis).as_dvec3().length()));
    let grown = Some(bounds.extent() + pixel_size / scale).filter(|extent| extent.is_finite())?;
    let corners = Aabb::around(bounds.center(), grown).corners().map(|corner| world.point(corner));
    let center = world.point(bounds.center()) - viewer.seen.origin;
    let is_near = |face: &Polygon| {
        let normal = (face[1] - face[0]).xyz().cross((face[2] - face[0]).xyz());
        normal.dot(face[0].xyz() - center) * normal.dot(viewer.to_eye(face[0].xyz())) > 0.0
    };
    let near = faces(corners, viewer.seen.origin).into_iter().filter(is_near);
    let seen = near.map(|face| cut_to(face, &viewer.seen)).filter(|face| !face.is_empty());
    Some(seen.collect::<SmallVec<_>>()).filter(|seen| !seen.is_empty())
}

/// Whether the line from a point toward the eye meets a box.
fn is_in_the_way(viewer: &Viewer, bounds: &Aabb, point: DVec4) -> bool {
    let (start, direction) = (viewer.seen.origin + point.xyz(), viewer.to_eye(point.xyz()));
    let slack = OVERLAP * bounds.radius();
    let (low, high) = ((bounds.min - slack - start) / direction, (bounds.max + slack - start) / direction);
    low.min(high).max_element().max(0.0) <= low.max(high).min_element()
}

/// What a triangle hides, if that includes `point`. `is_drawn` is told how the triangle winds, seen from the eye.
fn shade_of(viewer: &Viewer, [a, b, c]: [DVec3; 3], is_drawn: impl Fn(bool) -> bool, point: DVec4) -> Option<Shade> {
    let normal = (b - a).cross(c - a);
    let facing = normal.dot(viewer.to_eye(a));
    let plane = |normal: DVec3, on: DVec3| (normal * facing.signum()).extend(-normal.dot(on) * facing.signum());
    let behind = plane(-normal, a);
    if !facing.is_normal() || !is_drawn(facing > 0.0) || behind.dot(point) <= 0.0 {
        return None;
    }
    let [.., near_plane] = viewer.seen.planes;
    let drawn = cut(&[a, b, c].iter().map(|corner| corner.extend(1.0)).collect(), near_plane);
    let mut shade = Shade::from_elem(behind, 1);
    for (from, to) in edges(&drawn).map(|(from, to)| (from.xyz(), to.xyz())) {
        let inward = viewer.to_eye(from).cross(to - from).try_normalize()?;
        let side = plane(inward, from) + DVec4::W * OVERLAP * point.length();
        shade.push(Some(side).filter(|side| side.dot(point) > 0.0)?);
    }
    (!drawn.is_empty()).then_some(shade)
}
