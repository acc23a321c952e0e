//! How a shadow map sees the world.
//!
//! A cascade is a window onto an endless plane of texels that is fixed in the world, and wraps around in its tile.
//! That plane is drawn in sheets of the tile's size, each with a matrix of its own, so a texel always gets the same value.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, I64Vec2, UVec2, Vec3Swizzles};

use super::pages::{PageRect, Pages};
use crate::frustum::Volume;
use crate::scene::Aabb;

#[derive(Clone, Copy, PartialEq)]
pub enum Optics {
    /// Stored depth is 0.5 where Z is `middle`, and rises by 1 over `range` toward the light.
    Parallel {
        texel_size: f64,
        middle: f64,
        range: f64,
        /// Whether casters nearer than the range are cut off, rather than flattened onto its end.
        clips: bool,
    },
    /// Stored depth is `near` over Z. `focal` is texels for each unit of a direction's tangent.
    /// Casters end at `far` along Z, and at `reach` in any direction.
    Point { position: DVec3, focal: f64, near: f64, far: f64, reach: f64 },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Lens {
    /// The map's X and Y, and its Z: toward a directional light, or away from a local one.
    pub axes: DMat3,
    pub optics: Optics,
    pub side: u32,
}

impl Lens {
    pub fn page_side(side: u32) -> u32 {
        (side / Pages::MOST_ACROSS).max(side.min(128) / 8)
    }

    /// Where a local light is.
    pub fn position(&self) -> Option<DVec3> {
        if let Optics::Point { position, .. } = self.optics { Some(position) } else { None }
    }

    pub fn pages_across(&self) -> u32 {
        self.side / Self::page_side(self.side)
    }

    pub fn all_pages(&self) -> PageRect {
        PageRect { min: UVec2::ZERO, max: UVec2::splat(self.pages_across()) }
    }

    /// The pages of the window that starts at page `window` that hold the texels from `low` to `high`.
    pub fn pages_of_texels(&self, window: I64Vec2, low: DVec2, high: DVec2) -> PageRect {
        let page = |texel: DVec2| texel / f64::from(Self::page_side(self.side)) - window.as_dvec2();
        let clamp = |page: DVec2| page.max(DVec2::ZERO).min(DVec2::splat(self.pages_across().into())).as_uvec2();
        PageRect { min: clamp(page(low).floor()), max: clamp(page(high).floor() + 1.0) }
    }

    /// The pages that a box can cast a shadow into.
    pub fn pages_of(&self, window: I64Vec2, bounds: &Aabb) -> PageRect {
        let map_from_world = self.axes.transpose();
        let extent = map_from_world.abs() * bounds.extent();
        let (low, high) = match self.optics {
            Optics::Parallel { texel_size, .. } => {
                let center = (map_from_world * bounds.center()).xy();
                ((center - extent.xy()) / texel_size, (center + extent.xy()) / texel_size)
            }
            Optics::Point { position, focal, near, far, reach } => {
                let center = map_from_world * (bounds.center() - position);
                let (low, high) = (center - extent, center + extent);
                if high.z < near || low.z > far || bounds.distance_squared(position) > 1.001 * reach * reach {
                    return PageRect::default();
                }
                let (largest, least, middle) = (focal / low.z.max(near), focal / high.z, f64::from(self.side) / 2.0);
                (
                    (low.xy() * largest).min(low.xy() * least) + middle,
                    (high.xy() * largest).max(high.xy() * least) + middle,
                )
            }
        };
        // The extra texel covers the device's rounding.
        self.pages_of_texels(window, low - 1.0, high + 1.0)
    }

    /// The origin and the matrix that draw one sheet. A local light's map is sheet 0.
    pub fn sheet(&self, sheet: I64Vec2) -> (DVec3, DMat4) {
        let [x, y, z] = [0, 1, 2].map(|axis| self.axes.col(axis).extend(0.0));
        let side = f64::from(self.side);
        let (origin, rows) = match self.optics {
            Optics::Parallel { texel_size, middle, range, .. } => {
                let (center, scale) = ((sheet.as_dvec2() + 0.5) * side * texel_size, 2.0 / (side * texel_size));
                (self.axes * center.extend(middle), [x * scale, y * scale, z / range + DVec4::W * 0.5, DVec4::W])
            }
            Optics::Point { position, focal, near, .. } => {
                (position, [x * 2.0 * focal / side, y * 2.0 * focal / side, DVec4::W * near, z])
            }
        };
        (origin, DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose())
    }

    /// Holds every caster of some pages of a sheet, which are counted from the sheet's corner.
    pub fn volume(&self, sheet: I64Vec2, pages: PageRect) -> Volume {
        let (origin, clip_from_relative) = self.sheet(sheet);
        let clip = |page: UVec2| 2.0 * page.as_dvec2() / f64::from(self.pages_across()) - 1.0;
        let texel = 2.0 / f64::from(self.side);
        let mut volume = Volume::new(origin, clip_from_relative, clip(pages.min) - texel, clip(pages.max) + texel);
        match self.optics {
            Optics::Parallel { clips: false, .. } => volume.planes[5] = Volume::OPEN,
            Optics::Parallel { .. } => {}
            Optics::Point { far, reach, .. } => {
                (volume.planes[4], volume.radius) = ((-self.axes.z_axis).extend(far), reach)
            }
        }
        volume
    }

    pub fn clamps_depth(&self) -> bool {
        matches!(self.optics, Optics::Parallel { clips: false, .. })
    }
}
