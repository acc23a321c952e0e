//! Cameras, from a transform and a lens or from the host's own matrices.

use glam::{DMat4, DVec4, Mat4};

use super::pointers::*;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucTransform};
use crate::scene::{Camera, ClipSpace, Conventions, DepthRange, Projection, Transform};

/// A projection whose width follows from the picture's aspect.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucLens {
    /// The whole vertical angle, in radians; 0 gives parallel rays. Default: 60 degrees.
    pub vertical_fov: f32,
    /// With parallel rays, the picture's height in world units. Default: 1.
    pub height: f32,
    /// The nearest depth drawn, in world units. Default: 0.1.
    pub near_plane: f32,
    /// The farthest. It may be infinite unless rays are parallel. Default: infinite.
    pub far_plane: f32,
}

impl Default for LucLens {
    fn default() -> Self {
        Self { vertical_fov: 60f32.to_radians(), height: 1.0, near_plane: 0.1, far_plane: f32::INFINITY }
    }
}

impl From<LucLens> for Projection {
    fn from(LucLens { vertical_fov, height, near_plane: near, far_plane: far }: LucLens) -> Self {
        if vertical_fov == 0.0 {
            Self::Orthographic { height, near, far }
        } else {
            Self::Perspective { vertical_fov, near, far }
        }
    }
}

/// The depths that a host's projection gives to its near plane and its far plane.
pub type LucDepthRange = u32;
/// 0 and 1, the ordinary depth of Vulkan and Direct3D.
pub const LUC_DEPTH_ZERO_TO_ONE: LucDepthRange = 0;
/// -1 and 1, as in OpenGL.
pub const LUC_DEPTH_MINUS_ONE_TO_ONE: LucDepthRange = 1;
/// 1 and 0, as Lucerna stores it.
pub const LUC_DEPTH_REVERSED: LucDepthRange = 2;

/// Where a view looks from, and how it projects.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucCamera {
    /// The struct's size in bytes.
    pub size: usize,
    /// It faces the scene's `forward`. Scale and shear are ignored. Default: the identity.
    pub transform: LucTransform,
    /// How it projects.
    pub lens: LucLens,
    /// If not null, 16 numbers with the translation in the 13th to the 15th. This and `clip_from_view` then take the
    /// place of `transform` and `lens`, and view space may have any axes and hand. Default: null.
    pub view_from_world: *const f64,
    /// 16 numbers in the same order. Default: null.
    pub clip_from_view: *const f32,
    /// That of `clip_from_view`. Default: `LUC_DEPTH_ZERO_TO_ONE`.
    pub depth_range: LucDepthRange,
    /// Whether `clip_from_view` has +Y at the picture's top, as in Direct3D and OpenGL. Default: false.
    pub y_up: LucBool,
    /// A world plane (n, d) in place of the near plane: only what has dot(n, p) + d >= 0 is drawn. Default: 0, none.
    pub clip_plane: [f64; 4],
}

impl Default for LucCamera {
    fn default() -> Self {
        Self { size: size_of::<Self>(), transform: Transform::IDENTITY.into(), lens: LucLens::default(), ..zeroed() }
    }
}

versioned!(LucCamera);

impl LucCamera {
    pub(super) unsafe fn camera(&self, conventions: &Conventions) -> Outcome<Camera> {
        let mut camera = if self.view_from_world.is_null() && self.clip_from_view.is_null() {
            conventions.camera(self.transform.into(), self.lens.into())
        } else {
            let ranges = [DepthRange::ZeroToOne, DepthRange::MinusOneToOne, DepthRange::Reversed];
            Camera::from_matrices(
                DMat4::from_cols_slice(slice(self.view_from_world, 16, "view_from_world")?),
                Mat4::from_cols_slice(slice(self.clip_from_view, 16, "clip_from_view")?),
                ClipSpace { depth: choose(self.depth_range, &ranges, "depth range")?, y_up: self.y_up != 0 },
            )?
        };
        camera.clip_plane = Some(DVec4::from(self.clip_plane)).filter(|&plane| plane != DVec4::ZERO);
        Ok(camera.check().map(|()| camera)?)
    }
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_camera_init(camera: *mut LucCamera, size: usize) -> LucStatus {
    guard(|| init(camera, size, Default::default()))
}
