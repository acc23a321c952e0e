//! Where the reference's rays come from: a camera, and the mirrors and portals that they have passed since.

use lucerna::View;
use lucerna::glam::{DAffine3, DMat3, DVec2, DVec3, DVec4, dvec3};
use lucerna::scene::{BufferKind, Camera, CameraKind, NodeId, Perspective, Projection, SecondaryKind};

use super::rays::Ray;

#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub camera: Camera,
    pub size: DVec2,
    pub perspective: Perspective,
    /// Only what is on this plane's positive side is seen.
    pub clip_plane: Option<DVec4>,
    jitter: DVec2,
    depth_left: u32,
    /// What the surfaces on the way do to a ray.
    bend: DAffine3,
}

impl Viewpoint {
    pub fn new(view: &View) -> Self {
        let eye = view.camera.world_from_view.translation.extend(1.0);
        Self {
            camera: view.camera,
            size: view.size.map(f64::from).into(),
            perspective: view.perspective,
            clip_plane: view.camera.clip_plane.filter(|plane| plane.dot(eye) < 0.0),
            jitter: view.jitter.as_dvec2(),
            depth_left: view.secondary_depth,
            bend: DAffine3::IDENTITY,
        }
    }

    /// What a flat surface shows, if anything. It passes through `point`, and `normal` is on the side that is seen.
    pub fn beyond(
        &self,
        (node, kind): (NodeId, SecondaryKind),
        (point, normal): (DVec3, DVec3),
        world: impl Fn(NodeId) -> Option<DAffine3>,
    ) -> Option<Self> {
        let Perspective::Camera(viewer, _) = self.perspective else { return None };
        let this = Self { depth_left: self.depth_left.checked_sub(1)?, ..*self };
        let rigid = |node| world(node).map(|at| DAffine3::from_mat3_translation(axes(at.matrix3), at.translation));
        let (step, perspective) = match kind {
            SecondaryKind::Mirror => {
                let outer = DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
                let shift = 2.0 * normal.dot(point) * normal;
                let flip = DAffine3::from_mat3_translation(DMat3::IDENTITY - 2.0 * outer, shift);
                (flip, Perspective::Camera(viewer, BufferKind::Reflection))
            }
            SecondaryKind::Refraction => (DAffine3::IDENTITY, Perspective::Camera(viewer, BufferKind::Refraction)),
            SecondaryKind::Portal { exit } => {
                (rigid(exit)? * rigid(node)?.inverse(), Perspective::Camera(CameraKind::Portal, BufferKind::Primary))
            }
            SecondaryKind::Widget { camera, projection, size } => {
                return Some(Self {
                    camera: Camera::new(lucerna::scene::Transform::IDENTITY, projection),
                    size: size.map(f64::from).into(),
                    perspective: Perspective::Camera(CameraKind::Widget, BufferKind::Primary),
                    clip_plane: None,
                    bend: rigid(camera)?,
                    ..this
                });
            }
        };
        let onward = step.transform_vector3(-normal);
        let clip_plane = Some(onward.extend(-onward.dot(step.transform_point3(point)) - 1e-6));
        Some(Self { perspective, clip_plane, bend: step * self.bend, ..this })
    }

    pub fn eye(&self) -> DVec3 {
        self.bend.transform_point3(self.camera.world_from_view.translation)
    }

    pub fn ray(&self, pixel: DVec2) -> Ray {
        let (camera, size, pixel) = (&self.camera, self.size, pixel + self.jitter);
        // Where the sample lies on a picture of height 1.
        let across = dvec3(pixel.x - size.x / 2.0, size.y / 2.0 - pixel.y, 0.0) / size.y;
        let (origin, direction, span) = match camera.projection {
            Projection::Perspective { vertical_fov, near, far } => {
                (DVec3::ZERO, across * 2.0 * (f64::from(vertical_fov) / 2.0).tan() - DVec3::Z, near.into()..far.into())
            }
            Projection::Orthographic { height, near, far } => {
                (across * f64::from(height), DVec3::NEG_Z, near.into()..far.into())
            }
            Projection::Matrix(matrix) => {
                let at_depth = |z: f64| matrix.as_dmat4().inverse() * (pixel / size * 2.0 - 1.0).extend(z).extend(1.0);
                let [near, halfway, far] = [1.0, 0.5, 0.0].map(|z| at_depth(z).truncate() / at_depth(z).w);
                let end = if at_depth(0.0).w > 1e-9 { near.distance(far) } else { f64::INFINITY };
                (near, (halfway - near).normalize(), 0.0..end)
            }
        };
        let axes = self.bend.matrix3 * axes(camera.world_from_view.linear.as_dmat3());
        Ray { origin: self.eye() + axes * origin, direction: axes * direction, span }
    }
}

/// A transform's directions, without its scale and shear.
fn axes(linear: DMat3) -> DMat3 {
    let back = linear.z_axis.normalize();
    let right = linear.x_axis.reject_from(back).normalize();
    DMat3::from_cols(right, back.cross(right) * linear.determinant().signum(), back)
}
