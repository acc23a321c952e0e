//! Which pixels a surface covers, and the projection that renders just those.

use glam::{DMat4, DVec3, UVec2, Vec4Swizzles};

use super::polygon::{cut_to, faces};
use crate::frustum::{Frustum, Volume};
use crate::scene::Projection;

/// Sides are rounded up by at least this many pixels, so that a moving camera seldom remakes targets.
const LEAST_STEP: u32 = 16;

/// The pixels from `low` up to, but not including, `high`.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub low: UVec2,
    pub high: UVec2,
}

impl Rect {
    pub fn area(&self) -> f64 {
        (self.high - self.low).as_dvec2().element_product()
    }
}

/// A view's place in a whole picture.
#[derive(Clone, Copy, Debug)]
pub struct Crop {
    /// The whole picture's.
    pub projection: Projection,
    pub whole: UVec2,
    pub corner: UVec2,
    pub size: UVec2,
    /// The view's own pixels that are shown. The rest come from rounding its size up.
    seen: Rect,
}

impl Crop {
    pub fn whole(projection: Projection, size: UVec2) -> Self {
        Self { projection, whole: size, corner: UVec2::ZERO, size, seen: Rect { low: UVec2::ZERO, high: size } }
    }

    /// A part of this view that holds some of its pixels.
    pub fn part(&self, pixels: Rect) -> Self {
        // An even corner keeps the 2x2 groups that choose mipmaps in place, so textures do not flicker as it moves.
        let low = pixels.low / 2 * 2;
        let rounded = |side: u32| side.next_multiple_of(LEAST_STEP.max(side.next_power_of_two() / 8));
        let size = (pixels.high - low).map(rounded).min(self.size);
        let corner = low.min(self.size - size);
        let seen = Rect { low: pixels.low - corner, high: pixels.high - corner };
        Self { corner: self.corner + corner, size, seen, ..*self }
    }

    pub fn seen_area(&self) -> f64 {
        self.seen.area()
    }

    /// Maps the whole picture's clip space to the view's.
    pub fn part_from_whole(&self) -> DMat4 {
        let (whole, corner, size) = (self.whole.as_dvec2(), self.corner.as_dvec2(), self.size.as_dvec2());
        DMat4::from_translation(((whole - 2.0 * corner - size) / size).extend(0.0))
            * DMat4::from_scale((whole / size).extend(1.0))
    }

    /// What the shown pixels hold.
    pub fn seen_volume(&self, frustum: &Frustum) -> Volume {
        let in_clip = |pixel: UVec2| 2.0 * pixel.as_dvec2() / self.size.as_dvec2() - 1.0;
        Volume::new(frustum.eye.position, frustum.clip_from_relative, in_clip(self.seen.low), in_clip(self.seen.high))
    }
}

/// Where a box is in a view.
pub struct Footprint {
    pub pixels: Rect,
    /// The least and the greatest distance along the view's axis.
    pub nearest: f64,
    pub farthest: f64,
}

impl Footprint {
    /// None if no part of the box with these corners is in `volume`, which is the crop's.
    pub fn new(corners: [DVec3; 8], volume: &Volume, frustum: &Frustum, crop: &Crop) -> Option<Self> {
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for face in faces(corners, volume.origin) {
            for point in cut_to(face, volume) {
                let clip = frustum.clip_from_relative * point;
                let pixel = (0.5 * clip.xy() / clip.w + 0.5) * crop.size.as_dvec2();
                let place = pixel.extend(frustum.depth_plane.dot(point));
                (low, high) = (low.min(place), high.max(place));
            }
        }
        let pixels = Rect {
            low: low.truncate().floor().as_uvec2().max(crop.seen.low),
            high: high.truncate().ceil().as_uvec2().min(crop.seen.high),
        };
        pixels.low.cmplt(pixels.high).all().then_some(Self { pixels, nearest: low.z, farthest: high.z })
    }
}
