//! Whether a view sees a secondary surface, and the camera whose picture the surface then shows.

use glam::{DMat3, DVec3, UVec2, Vec4Swizzles};

use super::footprint::{Crop, Footprint};
use super::slab::Slab;
use super::viewer::Viewer;
use super::walls::Walls;
use crate::scene::{BufferKind, Camera, CameraKind, NodeId, Perspective, Projection, SecondaryKind, Transform};

/// A clip plane lies this share of the distances involved past its surface: some thirty times f32's rounding, which
/// keeps the surface out of its own picture, and far less than a pixel.
const CLIP_MARGIN: f64 = 2e-6;

/// The view that a seen surface needs.
#[derive(Debug)]
pub struct Shot {
    pub node: NodeId,
    pub camera: Camera,
    pub perspective: Perspective,
    pub crop: Crop,
    /// Where the picture is in the view that sees it. None for a widget.
    pub corner: Option<UVec2>,
    pub depth_left: u32,
    /// The pixels of the host's view that it covers.
    pub area: f64,
}

/// A move that keeps lengths, and takes `from` to `to`.
struct Passage {
    from: DVec3,
    to: DVec3,
    turn: DMat3,
}

impl Passage {
    const STRAIGHT: Self = Self { from: DVec3::ZERO, to: DVec3::ZERO, turn: DMat3::IDENTITY };

    fn reflection(point: DVec3, normal: DVec3) -> Self {
        let [x, y, z] = DVec3::AXES.map(|axis| axis.reflect(normal));
        Self { from: point, to: point, turn: DMat3::from_cols(x, y, z) }
    }

    /// Scale and shear are left out, as a camera leaves them out.
    fn between(entry: Transform, exit: Transform) -> Self {
        let axes = |frame| Camera::new(frame, Projection::degrees(90.0)).axes();
        Self { from: entry.translation, to: exit.translation, turn: axes(exit) * axes(entry).transpose() }
    }

    fn point(&self, point: DVec3) -> DVec3 {
        self.to + self.turn * (point - self.from)
    }
}

impl Viewer<'_> {
    /// None if the node's surface is not seen, or has nothing to show.
    pub fn shot(&self, node: NodeId, walls: &mut Walls) -> Option<Shot> {
        let Self { scene, frustum, .. } = self;
        let object = scene.object(node).filter(|_| self.may_draw(node))?;
        let (bounds, world) = (scene.local_bounds(node), scene.world_transform(node).ok()?);
        let corners = scene.drawn_bounds(node).corners().map(|corner| world.point(corner));
        let footprint = Footprint::new(corners, &self.seen, frustum, &self.crop)?;
        let slab = Slab::new(&bounds, &world, self.to_eye(world.point(bounds.center()) - frustum.eye.position))?;
        if !slab.faces_viewer(scene, object) || walls.hide(self, node, frustum.eye.pixel_size_at(footprint.farthest)) {
            return None;
        }

        let kind = object.secondary.as_ref()?.kind;
        let through = |passage, start| self.look_through(&slab, &footprint, &passage, start);
        let (camera, crop, corner) = match kind {
            SecondaryKind::Mirror => through(Passage::reflection(slab.front(), slab.normal), slab.front())?,
            SecondaryKind::Refraction => through(Passage::STRAIGHT, slab.back())?,
            SecondaryKind::Portal { exit } => {
                through(Passage::between(world, scene.world_transform(exit).ok()?), slab.back())?
            }
            SecondaryKind::Widget { camera, projection, size } => {
                // A matrix, so that rounding a smaller size does not change the aspect.
                let matrix = projection.clip_from_view(f64::from(size[0]) / f64::from(size[1]));
                let camera = Camera::new(scene.aim(camera).ok()?, Projection::Matrix(matrix.as_mat4()));
                (camera, Crop::whole(camera.projection, self.widget_size(size.into(), &slab, &footprint)), None)
            }
        };
        // Nested transforms can multiply up to more than a camera takes.
        camera.check().ok()?;
        let (depth_left, area) = (self.view.secondary_depth - 1, footprint.pixels.area() * self.pixel_area);
        Some(Shot { node, camera, perspective: self.perspective_of(kind), crop, corner, depth_left, area })
    }

    fn perspective_of(&self, kind: SecondaryKind) -> Perspective {
        match kind {
            SecondaryKind::Mirror => Perspective::Camera(self.camera_kind, BufferKind::Reflection),
            SecondaryKind::Refraction => Perspective::Camera(self.camera_kind, BufferKind::Refraction),
            SecondaryKind::Portal { .. } => Perspective::Camera(CameraKind::Portal, BufferKind::Primary),
            SecondaryKind::Widget { .. } => Perspective::Camera(CameraKind::Widget, BufferKind::Primary),
        }
    }

    /// The viewer's camera, moved by `passage`, cropped to the footprint, and clipped at the slab's face at `start`.
    ///
    /// None if the eye is inside the slab.
    fn look_through(
        &self,
        slab: &Slab,
        footprint: &Footprint,
        passage: &Passage,
        start: DVec3,
    ) -> Option<(Camera, Crop, Option<UVec2>)> {
        let ((viewer, aspect), crop) = (self.view.uncropped(), self.crop.part(footprint.pixels));
        let (position, whole) = (viewer.world_from_view.translation, viewer.projection.clip_from_view(aspect));
        if slab.normal.dot(self.to_eye(start - position)) <= 0.0 {
            return None;
        }
        // With parallel rays, depth rounds in proportion to its whole range.
        let range = if self.frustum.w_from_depth.y > 0.0 { 0.0 } else { whole.row(2).xyz().length_recip() };
        let margin = CLIP_MARGIN * (position.distance(slab.center) + slab.sides[0] + range);
        let onward = passage.turn * -slab.normal;
        let camera = Camera {
            world_from_view: Transform {
                translation: passage.point(position),
                linear: (passage.turn * viewer.axes()).as_mat3(),
            },
            projection: Projection::Matrix((crop.part_from_whole() * whole).as_mat4()),
            clip_plane: Some(onward.extend(-onward.dot(passage.point(start)) - margin)),
        };
        Some((camera, crop, Some(crop.corner - self.crop.corner)))
    }

    /// A pixel for each of the viewer's where the screen is nearest, in steps of √2, and at most `full`.
    fn widget_size(&self, full: UVec2, slab: &Slab, footprint: &Footprint) -> UVec2 {
        let ([long, short], full) = (slab.sides, full.as_dvec2());
        let texel = (long / full.max_element()).max(short / full.min_element());
        let share = texel / self.frustum.eye.pixel_size_at(footprint.nearest);
        (full * ((2.0 * share.log2()).ceil() / 2.0).exp2().min(1.0)).round().as_uvec2().max(UVec2::ONE)
    }
}
