//! What one view of a frame did, as plain data.

use crate::scene::NodeId;
use crate::shared::HISTOGRAM_BINS;

/// What one view of a frame did.
///
/// The fields from `listed_per_pixel` on are 0 without [`RendererSettings::count`](crate::RendererSettings::count).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewCounters {
    /// Its width times its height.
    pub pixels: u64,
    /// The scene's point, spot and rect lights that are shown.
    pub lights_in_scene: u32,
    /// The directional and ambient lights that shine in the view.
    pub global_lights: u32,
    /// Shadow texels that were redrawn, cascades and local maps together.
    pub shadow_texels_redrawn: u64,
    /// The same texels, by the reason for each.
    pub shadow_causes: ShadowCauses,
    /// Local lights' maps, or cube faces, that had any texel redrawn.
    pub shadow_faces_drawn: u32,
    /// The mean number of local lights in a pixel's list, before any early skip.
    pub listed_per_pixel: f64,
    /// The mean number of lights that a pixel evaluates: its list and the global lights, or none if it shows no surface.
    pub evaluations_per_pixel: f64,
    /// Pixels that show a surface of the G-buffer.
    pub pixels_drawn: u64,
    /// Local lights whose bounds touch the view.
    pub lights_in_view: u32,
    /// The lengths of the tiles' lists.
    pub lights_per_tile: LightsPerTile,
    /// What was left after each stage of culling.
    pub culling: CullStages,
    /// Instances drawn to the G-buffer. Each cluster of a large mesh counts as one.
    pub instances_drawn: u32,
    /// Triangles drawn to the G-buffer.
    pub triangles_drawn: u32,
    /// Triangles drawn to shadow maps.
    pub shadow_triangles_drawn: u32,
}

/// How many local lights the view's tiles of 8x4 pixels list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LightsPerTile {
    /// Over all tiles.
    pub mean: f64,
    /// In the longest list.
    pub most: u32,
    /// How many tiles have 0 lights, 1, 2 or 3, 4 to 7, and so on. The last bin has no upper end.
    pub histogram: [u32; Self::BINS],
}

impl LightsPerTile {
    /// The length of the histogram.
    pub const BINS: usize = HISTOGRAM_BINS as usize;

    /// The fewest lights that a tile in that bin has.
    pub const fn least_in_bin(bin: usize) -> u32 {
        1 << bin >> 1
    }
}

/// An amount of geometry. Each cluster of a large mesh, and of each level of detail, is an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Geometry {
    /// Instances.
    pub instances: u32,
    /// Their triangles.
    pub triangles: u64,
}

impl Geometry {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self { instances: self.instances + other.instances, triangles: self.triangles + other.triangles }
    }
}

/// What is left of the scene after each stage of a view's culling, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CullStages {
    /// All that is shown and resident.
    pub in_scene: Geometry,
    /// What the CPU hands to the device: the opaque chunks that touch the frustum and are in a queue that is drawn.
    pub in_chunks: Geometry,
    /// What itself touches the frustum, and passes the visibility mask and the exclusion bits.
    pub in_frustum: Geometry,
    /// What is within its draw limits, and is its object's level of detail.
    pub within_limits: Geometry,
    /// What occlusion culling leaves, which is drawn.
    pub drawn: Geometry,
    /// The part of that which was drawn after the depth pyramid, since the last frame did not show it.
    pub drawn_late: Geometry,
}

impl CullStages {
    /// Each field with its name.
    pub fn by_name(&self) -> [(&'static str, Geometry); 6] {
        [
            ("in_scene", self.in_scene),
            ("in_chunks", self.in_chunks),
            ("in_frustum", self.in_frustum),
            ("within_limits", self.within_limits),
            ("drawn", self.drawn),
            ("drawn_late", self.drawn_late),
        ]
    }
}

/// Why shadow texels were redrawn. Each is counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShadowCauses {
    /// There was no map: its light or its face is new to the view, or the map was dropped for room or from disuse.
    pub new_map: u64,
    /// The light moved or turned.
    pub light_moved: u64,
    /// The map needs another resolution, extent, depth range or set of casters.
    pub refitted: u64,
    /// A caster moved, changed, came or went.
    pub caster_changed: u64,
    /// The camera's move took a caster across a draw limit, or to another level of detail.
    pub limit_crossed: u64,
    /// That part of a cascade came into view.
    pub scrolled: u64,
    /// [`RendererSettings::shadow_cache`](crate::RendererSettings::shadow_cache) is off.
    pub cache_off: u64,
}

impl ShadowCauses {
    /// Each field with its name.
    pub fn by_name(&self) -> [(&'static str, u64); 7] {
        [
            ("new_map", self.new_map),
            ("light_moved", self.light_moved),
            ("refitted", self.refitted),
            ("caster_changed", self.caster_changed),
            ("limit_crossed", self.limit_crossed),
            ("scrolled", self.scrolled),
            ("cache_off", self.cache_off),
        ]
    }
}

/// What one light cost in one view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightCost {
    /// Its node, which [`Scene::name`](crate::scene::Scene::name) names.
    pub light: NodeId,
    /// Which of the frame's views.
    pub view: usize,
    /// The pixels that evaluate it: those whose tile lists it or, for a global light, all that show a surface.
    pub evaluations: u64,
    /// The texels of its shadow maps that were redrawn.
    pub shadow_texels_redrawn: u64,
    /// An estimate of the work for both, in evaluations of a simple light. Rects and shadowed lights weigh more.
    pub cost: f64,
    /// Its part of the cost of all the view's lights, from 0 to 1.
    pub share: f64,
}
