//! Lays a view's maps out in a picture of the atlas, for the debug view.

use ash::vk;
use glam::{UVec2, Vec4};

use super::cache::Request;
use super::lens::Optics;
use super::{Cache, ViewShadows, redraw};
use crate::shared::{AtlasPatch, GROUP_SIZE};

impl ViewShadows {
    /// Appends what the view reads of the atlas, whose layers lie in rows in a picture of that size.
    pub fn atlas_patches(&self, cache: &Cache, size: UVec2, patches: &mut Vec<AtlasPatch>) {
        let (side, layers) = cache.shape();
        let side_with = |columns: u32| (size.x / columns).min(size.y / layers.div_ceil(columns));
        let Some(columns) = (1..=layers).max_by_key(|&columns| side_with(columns)) else { return };
        let layer_side = side_with(columns);
        // The first pixel whose centre is at or past a texel's edge.
        let pixel = |texel: UVec2| (2 * texel * layer_side + side - 1) / (2 * side);
        for request in &self.requests {
            let grey = self.grey_from_depth(request);
            for (layer, rect) in redraw::rects(request, cache.tile(request), request.needed.into()) {
                let vk::Rect2D { offset, extent } = rect;
                let corner = UVec2::new(offset.x as u32, offset.y as u32);
                let layer_corner = UVec2::new(layer % columns, layer / columns) * layer_side;
                let [first, end] =
                    [corner, corner + UVec2::new(extent.width, extent.height)].map(|texel| layer_corner + pixel(texel));
                for x in (first.x..end.x).step_by(GROUP_SIZE as usize) {
                    patches.push(AtlasPatch { grey, first: first.with_x(x), end, layer_corner, layer_side, layer });
                }
            }
        }
    }

    fn grey_from_depth(&self, request: &Request) -> Vec4 {
        match request.lens.optics {
            // From 0 at the back of the cascade's sphere to 1 at its front.
            Optics::Parallel { range, .. } => {
                let cascade = &self.cascades[request.entry];
                let slope = 0.5 * range as f32 / cascade.sphere.w;
                Vec4::new(0.5 - slope * cascade.depth.dot(cascade.sphere.with_w(1.0)), slope, 1.0, 0.0)
            }
            // 1 / (1 + the distance along the map's axis).
            Optics::Point { near, .. } => Vec4::new(0.0, 1.0, near as f32, 1.0),
        }
    }
}
