//! The default shadow camera. Radii depend on the projection and not on where the camera looks, and are rounded to
//! steps, so that texels keep their size and place as it moves.

use glam::{DVec3, DVec4, Vec4Swizzles};

use super::round_up;
use crate::scene::{CascadeFit, ShadowCamera, ShadowFitInput, ShadowSettings, ShadowVolume};

const DEFAULT_COUNT: usize = 4;
/// By default no cascade reaches more than this many times as far as the one before it.
const LARGEST_RATIO: f64 = 4.0;
/// Splits are spaced as if nothing were nearer than this many times the near plane.
const CLOSEST: f64 = 10.0;

/// The part of the view that can hold receivers, as distances from `start` along `axis`.
struct Beam {
    start: DVec3,
    axis: DVec3,
    nearest: f64,
    farthest: f64,
    shape: Shape,
}

enum Shape {
    /// Distances run from the eye in every direction, up to an angle with this cosine.
    Cone {
        cosine: f64,
        near_plane: f64,
    },
    Tube {
        radius: f64,
    },
}

impl ShadowCamera for CascadeFit {
    fn fit(&self, input: &ShadowFitInput, volumes: &mut Vec<ShadowVolume>) {
        let beam = Beam::new(input);
        if input.scene_bounds.is_empty() || beam.nearest >= beam.farthest {
            return;
        }
        let count = if self.splits.is_empty() {
            self.count.unwrap_or_else(|| beam.default_count())
        } else {
            self.splits.len() + 1
        };
        let whole =
            ShadowVolume { center: input.scene_bounds.center(), radius: round_up(input.scene_bounds.radius(), 2.0) };
        let mut from = beam.nearest;
        for i in 0..count {
            let share = (i + 1) as f64 / count as f64;
            let to = self.splits.get(i).map_or_else(|| beam.split(share), |&split| f64::from(split).min(beam.farthest));
            if to <= from {
                continue;
            }
            let slice = beam.sphere(from, to);
            if whole.radius <= slice.radius {
                return volumes.push(whole);
            }
            volumes.push(slice);
            from = to;
        }
    }
}

impl Beam {
    fn new(input: &ShadowFitInput) -> Self {
        // A clip plane would only shorten the beam.
        let camera = crate::scene::Camera { clip_plane: None, ..input.camera };
        let view_from_clip = camera.projection.clip_from_view(input.aspect).inverse();
        let corners = |z: f64| {
            [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| view_from_clip * DVec4::new(x, y, z, 1.0))
        };
        let (near, far) = (corners(1.0).map(|corner| corner.xyz() / corner.w), corners(0.0));
        let (position, axes, bounds) = (camera.world_from_view.translation, camera.axes(), input.scene_bounds);
        let middle = near.iter().sum::<DVec3>() / 4.0;

        let eye = view_from_clip.z_axis;
        if eye.w.abs() < 1e-12 * eye.xyz().length() {
            let along = -eye.xyz().normalize();
            let (across, axis) = (middle.reject_from_normalized(along), axes * along);
            let radius =
                near.iter().map(|corner| (corner - middle).reject_from_normalized(along).length()).fold(0.0, f64::max);
            let (center, reach) = ((bounds.center() - position).dot(axis), bounds.extent().dot(axis.abs()));
            let nearest = near
                .iter()
                .map(|corner| corner.dot(along))
                .fold(f64::MAX, f64::min)
                .max(center - reach - 1e-3 * radius);
            let farthest = far.iter().map(|corner| corner.xyz().dot(along) / corner.w).fold(f64::MIN, f64::max);
            let length = farthest.min(center + reach + 1e-3 * radius).min(input.far_distance) - nearest;
            let farthest = nearest + if length > 0.0 { round_up(length, 2.0) } else { 0.0 };
            return Self { start: position + axes * across, axis, nearest, farthest, shape: Shape::Tube { radius } };
        }

        let tip = eye.xyz() / eye.w;
        let rays = near.map(|corner| (corner - tip).normalize());
        let (start, along) = (position + axes * tip, rays.iter().sum::<DVec3>().normalize());
        let cosine = rays.iter().map(|ray| ray.dot(along)).fold(1.0, f64::min).max(1e-3);
        let far_plane =
            far.iter().map(|corner| (corner.xyz() - tip * corner.w).length() / corner.w.max(0.0)).fold(0.0, f64::max);
        let far_corner = ((bounds.center() - start).abs() + bounds.extent()).length();
        let near_plane = (middle - tip).length();
        Self {
            start,
            axis: axes * along,
            nearest: 1.0 / round_up(1.0 / bounds.distance_squared(start).sqrt(), 2.0),
            farthest: round_up(far_corner.min(far_plane), 4.0).min(input.far_distance),
            shape: Shape::Cone { cosine, near_plane },
        }
    }

    /// How many times as far as the closest surface worth a cascade the farthest one is.
    fn depth_ratio(&self, near_plane: f64) -> f64 {
        (self.farthest / self.nearest.max((CLOSEST * near_plane).min(self.farthest / 16.0))).max(1.0)
    }

    fn default_count(&self) -> usize {
        match self.shape {
            Shape::Cone { near_plane, .. } => (self.depth_ratio(near_plane).log(LARGEST_RATIO).ceil() as usize)
                .clamp(DEFAULT_COUNT, ShadowSettings::MAX_CASCADES),
            // Pixels do not grow with distance, so more cascades help only while they are longer than wide.
            Shape::Tube { radius } => {
                (((self.farthest - self.nearest) / radius).ceil() as usize).clamp(1, DEFAULT_COUNT)
            }
        }
    }

    /// Where the first `share` of the cascades end.
    fn split(&self, share: f64) -> f64 {
        match self.shape {
            Shape::Cone { near_plane, .. } => self.farthest * self.depth_ratio(near_plane).powf(share - 1.0),
            Shape::Tube { .. } => self.nearest + (self.farthest - self.nearest) * share,
        }
    }

    /// A sphere around the part between two distances.
    fn sphere(&self, from: f64, to: f64) -> ShadowVolume {
        let (along, radius) = match self.shape {
            Shape::Cone { cosine, .. } => {
                let along = ((from + to) / (2.0 * cosine)).min(to * cosine);
                (along, (to * to + along * along - 2.0 * to * along * cosine).sqrt())
            }
            Shape::Tube { radius } => ((from + to) / 2.0, radius.hypot((to - from) / 2.0)),
        };
        ShadowVolume { center: self.start + self.axis * along, radius: round_up(radius, 16.0) }
    }
}
