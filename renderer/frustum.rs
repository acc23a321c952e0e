//! The geometry of a view, and of any other volume that a matrix describes.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec2, Vec3, Vec4Swizzles};

use crate::scene::{Aabb, Camera, SceneError};
use crate::shared::{NONE, Region, split};

/// What lies inside six planes, which are relative to `origin`.
#[derive(Clone, Copy)]
pub struct Volume {
    pub origin: DVec3,
    /// The four sides, the far plane and the near plane.
    pub planes: [DVec4; 6],
    /// What is farther from the origin is outside too.
    pub radius: f64,
}

impl Volume {
    /// A plane that every point is inside.
    pub const OPEN: DVec4 = DVec4::W;

    /// What a matrix maps to between `low` and `high` in clip space's X and Y, with depth from 0 to 1.
    pub fn new(origin: DVec3, clip_from_relative: DMat4, low: DVec2, high: DVec2) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
        let planes = [x - w * low.x, w * high.x - x, y - w * low.y, w * high.y - y, z, w - z].map(|plane| {
            let length = plane.xyz().length();
            if length > 1e-14 * plane.w.abs() { plane / length } else { Self::OPEN }
        });
        Self { origin, planes, radius: f64::INFINITY }
    }

    /// False only if the box is wholly outside.
    pub fn may_touch(&self, bounds: &Aabb) -> bool {
        let (center, extent) = ((bounds.center() - self.origin).extend(1.0), bounds.extent());
        self.planes.iter().all(|plane| plane.dot(center) + plane.xyz().abs().dot(extent) >= -1e-9)
            && bounds.distance_squared(self.origin) <= self.radius * self.radius
    }

    /// False only if the hull of the points, which are homogeneous and relative to `origin`, is wholly outside.
    pub fn may_touch_hull(&self, origin: DVec3, points: &[DVec4]) -> bool {
        let shift = (origin - self.origin).extend(0.0);
        self.planes.iter().all(|plane| points.iter().any(|&point| plane.dot(point + shift * point.w) >= 0.0))
    }

    /// The volume for the device, which leaves out instances that have no bit of the mask or any of `exclusion`.
    pub fn region(&self, visibility_mask: u32, exclusion: u32) -> Region {
        let (origin_high, origin_low) = split(self.origin);
        Region {
            planes: self.planes.map(|plane| plane.as_vec4()),
            origin_high,
            visibility_mask,
            origin_low,
            exclusion,
            radius: self.radius.min(f32::MAX.into()) as f32,
            cascade: NONE,
            ..Region::default()
        }
    }
}

impl From<&Region> for Volume {
    fn from(region: &Region) -> Self {
        let origin = region.origin_high.as_dvec3() + region.origin_low.as_dvec3();
        Self { origin, planes: region.planes.map(|plane| plane.as_dvec4()), radius: region.radius.into() }
    }
}

/// All that decides whether an object is too far or too small to show.
#[derive(Clone, Copy, PartialEq)]
pub struct Eye {
    pub position: DVec3,
    /// A pixel is x + y * distance wide.
    pub pixel_size: DVec2,
}

impl Eye {
    pub fn pixel_size_at(&self, distance: f64) -> f64 {
        self.pixel_size.x + self.pixel_size.y * distance
    }

    /// Above 0 if a sphere is within `limits`, as a share of the nearer limit. Keep in step with `is_within_limits` in GLSL.
    pub fn margin(&self, center: DVec3, radius: f64, limits: Vec3) -> f64 {
        let (distance, [farthest, least, most]) = (center.distance(self.position), limits.as_dvec3().to_array());
        let pixels = 2.0 * radius / self.pixel_size_at(distance);
        let margin = |limit: f64, margin: f64| if limit > 0.0 { margin } else { 1.0 };
        margin(farthest, 1.0 - distance / (farthest + radius))
            .min(margin(least, pixels / least - 1.0))
            .min(margin(most, 1.0 - pixels / most))
    }
}

/// A view's matrices and what follows from them. "Relative" is world space with the camera at the origin.
pub struct Frustum {
    pub clip_from_relative: DMat4,
    pub relative_from_clip: DMat4,
    pub volume: Volume,
    pub eye: Eye,
    /// A plane whose value is the distance along the view's axis.
    pub depth_plane: DVec4,
    /// Clip space's w is x + y * depth.
    pub w_from_depth: DVec2,
    /// Whether front faces wind clockwise on screen.
    pub mirrored: bool,
}

impl Frustum {
    pub fn new(camera: &Camera, size: [u32; 2], jitter: Vec2) -> Result<Self, SceneError> {
        camera.check()?;
        if !jitter.is_finite() {
            return Err(SceneError::OutOfRange { what: "a view's jitter", expected: "finite" });
        }
        let size = DVec2::new(size[0].into(), size[1].into());
        let shift = DMat4::from_translation((-2.0 * jitter.as_dvec2() / size).extend(0.0));
        let clip_from_relative = shift * camera.clip_from_relative(size.x / size.y);
        let [y, z, w] = [1, 2, 3].map(|row| clip_from_relative.row(row));
        let (depth_plane, w_from_depth) = match w.xyz().length() {
            0.0 => ((-z.xyz().normalize()).extend(0.0), DVec2::new(w.w, 0.0)),
            length => (w / length, DVec2::new(0.0, length)),
        };
        let focal = y.xyz().reject_from_normalized(depth_plane.xyz()).length();
        let position = camera.world_from_view.translation;
        Ok(Self {
            clip_from_relative,
            relative_from_clip: clip_from_relative.inverse(),
            volume: Volume::new(position, clip_from_relative, DVec2::NEG_ONE, DVec2::ONE),
            eye: Eye { position, pixel_size: w_from_depth * 2.0 / (size.y * focal) },
            depth_plane,
            w_from_depth,
            mirrored: clip_from_relative.determinant() > 0.0,
        })
    }

    /// Maps (x * w, y * w, depth, 1), where x, y and w are clip space's.
    pub fn relative_from_ray(&self) -> DMat4 {
        DMat4::from_cols(self.clip_from_relative.row(0), self.clip_from_relative.row(1), self.depth_plane, DVec4::W)
            .transpose()
            .inverse()
    }

    /// The four corners of the picture at a depth, relative to the camera.
    pub fn corners_at(&self, depth: f64) -> [DVec3; 4] {
        let (relative_from_ray, w) = (self.relative_from_ray(), self.w_from_depth.x + self.w_from_depth.y * depth);
        [(-w, -w), (w, -w), (-w, w), (w, w)].map(|(x, y)| relative_from_ray.transform_point3(DVec3::new(x, y, depth)))
    }

    /// The eight corners of the view, homogeneous and relative to the camera.
    pub fn corners(&self) -> [DVec4; 8] {
        let clip = Aabb { min: DVec3::new(-1.0, -1.0, 0.0), max: DVec3::ONE };
        clip.corners().map(|corner| self.relative_from_clip * corner.extend(1.0))
    }
}
