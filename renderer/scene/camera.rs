//! Where a view looks from, and how it projects.

use glam::{DMat3, DMat4, DVec2, DVec4, Mat4};

use super::error::require;
use super::{SceneError, Transform};

/// How a camera maps space to the picture. The width follows from the picture's aspect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// A pinhole.
    Perspective {
        /// The whole vertical angle, in radians.
        vertical_fov: f32,
        /// The nearest depth drawn, more than 0.
        near: f32,
        /// The farthest depth drawn; may be infinite.
        far: f32,
    },
    /// Parallel rays.
    Orthographic {
        /// The height of the picture, in world units.
        height: f32,
        /// The nearest depth drawn.
        near: f32,
        /// The farthest depth drawn.
        far: f32,
    },
    /// Any `clip_from_view`, such as an off-axis, jittered or oblique one. View space looks along -Z with +Y up.
    /// Clip space is Vulkan's, with +Y down, and depth is reversed: 1 at the near plane and 0 at the far one.
    Matrix(Mat4),
}

impl Projection {
    /// A pinhole with a vertical angle in degrees, from 0.1 units to infinity.
    pub fn degrees(vertical_fov: f32) -> Self {
        Self::Perspective { vertical_fov: vertical_fov.to_radians(), near: 0.1, far: f32::INFINITY }
    }

    /// The matrix for a picture whose width over its height is `aspect`, in the form of [`Projection::Matrix`].
    pub fn clip_from_view(&self, aspect: f64) -> DMat4 {
        let with_depth = |focal: f64, z: DVec2, w: DVec2| {
            let (x, y) = (DVec4::X * focal / aspect, DVec4::NEG_Y * focal);
            DMat4::from_cols(x, y, DVec4::new(0.0, 0.0, z.x, w.x), DVec4::new(0.0, 0.0, z.y, w.y))
        };
        match *self {
            Self::Perspective { vertical_fov, near, far } => {
                let (near, far) = (f64::from(near), f64::from(far));
                let slope = near / (far - near);
                let focal = 1.0 / (f64::from(vertical_fov) / 2.0).tan();
                with_depth(focal, DVec2::new(slope, near * (1.0 + slope)), DVec2::NEG_X)
            }
            Self::Orthographic { height, near, far } => {
                let (near, far) = (f64::from(near), f64::from(far));
                with_depth(2.0 / f64::from(height), DVec2::new(1.0, far) / (far - near), DVec2::Y)
            }
            Self::Matrix(matrix) => matrix.as_dmat4(),
        }
    }

    /// Says what is wrong with a projection that gives no picture.
    pub fn check(&self) -> Result<(), SceneError> {
        match *self {
            Self::Perspective { vertical_fov, near, far } => {
                require(
                    vertical_fov > 0.0 && vertical_fov < std::f32::consts::PI,
                    "a field of view",
                    "between 0° and 180°",
                )?;
                require(near > 0.0 && near < far, "a camera's near plane", "between 0 and its far plane")
            }
            Self::Orthographic { height, near, far } => {
                require(height.is_normal(), "an orthographic camera's height", "finite and not 0")?;
                require(near < far && (far - near).is_finite(), "a camera's near and far planes", "finite and in order")
            }
            Self::Matrix(matrix) => require(matrix.as_dmat4().determinant().is_normal(), "a projection", "invertible"),
        }
    }
}

/// A place to look from, and a projection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera faces its -Z, with +Y up. Scale and shear are ignored; a mirrored transform mirrors the picture.
    pub world_from_view: Transform,
    /// How it projects.
    pub projection: Projection,
    /// A world plane `(n, d)`: only what has `dot(n, p) + d >= 0` is drawn. The rest still casts shadows.
    ///
    /// It takes the place of the near plane, so the camera must be on the side that is cut away; else it is ignored.
    pub clip_plane: Option<DVec4>,
}

impl Camera {
    /// A camera with no clip plane.
    pub fn new(world_from_view: Transform, projection: Projection) -> Self {
        Self { world_from_view, projection, clip_plane: None }
    }

    /// The camera's right, up and back directions, as columns.
    pub fn axes(&self) -> DMat3 {
        let back = -self.world_from_view.forward().as_dvec3().normalize();
        let right = self.world_from_view.right().as_dvec3().reject_from_normalized(back).normalize();
        let up = back.cross(right);
        DMat3::from_cols(right, if self.world_from_view.is_mirrored() { -up } else { up }, back)
    }

    /// The projection for a picture whose width over its height is `aspect`, with the clip plane as its near plane.
    pub fn clip_from_view(&self, aspect: f64) -> DMat4 {
        let projection = self.projection.clip_from_view(aspect);
        let Some(plane) = self.clip_plane else { return projection };
        let plane = (self.axes().transpose() * plane.truncate())
            .extend(plane.dot(self.world_from_view.translation.extend(1.0)));
        // The new depth is w - k * distance, with k as large as keeps the old far corners in view.
        let view_from_clip = projection.inverse();
        let corner = |x: f64, y: f64| plane.dot(view_from_clip * DVec4::new(x, y, 0.0, 1.0));
        let farthest = corner(-1.0, -1.0).max(corner(1.0, -1.0)).max(corner(-1.0, 1.0)).max(corner(1.0, 1.0));
        if plane.w >= 0.0 {
            return projection;
        }
        let mut rows = projection.transpose();
        rows.z_axis = rows.w_axis - plane / (1.001 * farthest).max(1e-6);
        rows.transpose()
    }

    /// Maps positions relative to the camera, along the world's axes, to clip space.
    pub fn clip_from_relative(&self, aspect: f64) -> DMat4 {
        self.clip_from_view(aspect) * DMat4::from_mat3(self.axes().transpose())
    }

    /// Says what is wrong with a camera that gives no picture.
    pub fn check(&self) -> Result<(), SceneError> {
        let plane_is_valid = |plane: DVec4| plane.is_finite() && plane.truncate().length_squared().is_normal();
        require(self.clip_plane.is_none_or(plane_is_valid), "a clip plane", "finite, with a normal that is not zero")?;
        self.world_from_view.check()?;
        self.projection.check()
    }
}
