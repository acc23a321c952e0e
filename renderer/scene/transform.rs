//! Affine transforms whose translation keeps f64 precision.

use glam::{DAffine3, DVec3, Mat3, Quat, Vec3};

use super::SceneError;
use super::error::{require, require_bounded};

/// An affine transform. Only the translation needs f64 to stay exact far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin goes.
    pub translation: DVec3,
    /// Rotation, scale and shear.
    pub linear: Mat3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, linear: Mat3::IDENTITY };

    /// A translation.
    pub fn at(x: f64, y: f64, z: f64) -> Self {
        Self::from_translation(DVec3::new(x, y, z))
    }

    /// A translation.
    pub fn from_translation(translation: DVec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Scales, then rotates, then translates, as a glTF node does.
    pub fn from_trs(translation: DVec3, rotation: Quat, scale: Vec3) -> Self {
        Self { translation, linear: Mat3::from_quat(rotation) * Mat3::from_diagonal(scale) }
    }

    /// The same place, turned so that -Z points along `direction` and +Y is as near to up as it can be.
    pub fn facing(self, direction: Vec3) -> Self {
        let back = -direction.normalize_or(Vec3::NEG_Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        Self { linear: Mat3::from_cols(right, back.cross(right), back), ..self }
    }

    /// The same place, turned so that -Z points at `target`.
    pub fn looking_at(self, target: DVec3) -> Self {
        self.facing((target - self.translation).as_vec3())
    }

    /// Scales along the local axes before this transform applies.
    pub fn scaled(self, scale: Vec3) -> Self {
        Self { linear: self.linear * Mat3::from_diagonal(scale), ..self }
    }

    /// Rotates in local space before this transform applies.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { linear: self.linear * Mat3::from_quat(rotation), ..self }
    }

    /// Transforms a point.
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.linear.as_dmat3() * point + self.translation
    }

    /// The unit direction of local -Z, which lights and cameras face.
    pub fn forward(&self) -> Vec3 {
        // In f64, so that tiny and huge scales survive the squaring.
        (-self.linear.z_axis).as_dvec3().normalize_or(DVec3::NEG_Z).as_vec3()
    }

    /// The unit direction of local +X, made perpendicular to [`forward`](Self::forward).
    pub fn right(&self) -> Vec3 {
        let forward = self.forward().as_dvec3();
        let axis = self.linear.x_axis.as_dvec3().normalize_or_zero().reject_from_normalized(forward);
        if axis.length_squared() > 1e-10 { axis.normalize() } else { forward.any_orthonormal_vector() }.as_vec3()
    }

    /// Whether the transform turns a right-handed frame into a left-handed one.
    pub fn is_mirrored(&self) -> bool {
        self.linear.as_dmat3().determinant() < 0.0
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        check_translation(self.translation)?;
        require_bounded(&self.linear.to_cols_array(), "a transform's rotation and scale")
    }
}

pub(super) fn check_translation(translation: DVec3) -> Result<(), SceneError> {
    require(translation.abs().cmple(DVec3::splat(1e15)).all(), "a translation", "a number between -1e15 and 1e15")
}

impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { translation: self.point(inner.translation), linear: self.linear * inner.linear }
    }
}

impl From<DAffine3> for Transform {
    fn from(affine: DAffine3) -> Self {
        Self { translation: affine.translation, linear: affine.matrix3.as_mat3() }
    }
}

impl From<Transform> for DAffine3 {
    fn from(transform: Transform) -> Self {
        Self::from_mat3_translation(transform.linear.as_dmat3(), transform.translation)
    }
}
