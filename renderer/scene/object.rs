//! Something that is drawn: meshes with their materials, and the rules for who sees and lights them.

use smallvec::SmallVec;

use super::error::{require, require_non_negative};
use super::{MaterialId, MeshId, SceneError, SecondaryView};

/// One mesh drawn with one material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// The triangles.
    pub mesh: MeshId,
    /// Their look.
    pub material: MaterialId,
}

/// What an object draws in place of its own parts while it is small on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct DetailLevel {
    /// It takes over once the diameter of the object's bounding sphere covers fewer pixels than this.
    pub below_pixels: f32,
    /// The meshes and their materials.
    pub parts: SmallVec<[Part; 1]>,
}

/// When an object or a light is too far or too small to be shown. Both limits are off by default.
///
/// An object's radius is that of its bounds; a light's is its range. What is hidden casts no shadow in that view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawLimits {
    /// Hidden when farther from the camera than this plus its radius, in world units. 0 is off.
    pub rendering_distance: f32,
    /// Hidden when the diameter of its bounding sphere covers fewer pixels than this. 0 is off.
    pub min_pixel_size: f32,
}

impl DrawLimits {
    /// Neither limit.
    pub const NONE: Self = Self { rendering_distance: 0.0, min_pixel_size: 0.0 };

    /// As `CullRecord::limits`.
    pub(crate) fn to_vec3(self) -> glam::Vec3 {
        glam::Vec3::new(self.rendering_distance, self.min_pixel_size, 0.0)
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        require(self.rendering_distance >= 0.0, "rendering_distance", "0 or more")?;
        require_non_negative(&[self.min_pixel_size], "min_pixel_size")
    }
}

/// What a node draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// The meshes and their materials.
    pub parts: SmallVec<[Part; 1]>,
    /// Ever coarser stand-ins, with falling sizes. Each view picks one on the device, for its shadows too. Bounds,
    /// queries and bakes use `parts`. Default: none.
    pub detail_levels: Vec<DetailLevel>,
    /// A light reaches the object only if their masks share a bit. Default: all bits.
    pub light_mask: u32,
    /// Tested against a view's visibility mask and a light's caster mask. Default: the scene's.
    pub visibility_flags: Option<u32>,
    /// Tested against a query's mask. Default: the scene's.
    pub query_flags: Option<u32>,
    /// Whether it casts shadows and blocks probes. Default: true.
    pub cast_shadows: bool,
    /// Whether shadows fall on it. Default: true.
    pub receive_shadows: bool,
    /// Whether a bake may count on it never moving. Default: false. Shadow caching does not need it.
    pub is_static: bool,
    /// The render queue, 0 to 105. Where surfaces coincide, the higher queue shows. Default: 50.
    pub queue: u8,
    /// Orders objects within a queue in the same way. Default: 100.
    pub priority: u16,
    /// When it is too far or too small to show.
    pub limits: DrawLimits,
    /// Makes it a mirror, water, a portal or a screen. Default: none.
    pub secondary: Option<Box<SecondaryView>>,
    /// Whether the host draws it, through [`Frame::with_host_draws`](crate::Frame::with_host_draws). Its parts then
    /// stand in for its bounds, for queries and in a saved file. Set the object again when its shape changes, so that
    /// its shadows are redrawn. It is culled on the CPU, and not by occlusion. Default: false.
    pub drawn_by_host: bool,
}

impl Object {
    /// The queue of terrain, which bakes cover.
    pub const TERRAIN_QUEUE: u8 = 25;
    /// The default queue.
    pub const MAIN_QUEUE: u8 = 50;
    /// The highest queue.
    pub const LAST_QUEUE: u8 = 105;
    /// The default priority.
    pub const DEFAULT_PRIORITY: u16 = 100;

    /// One mesh with one material, and default rules.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self::from_parts([Part { mesh, material }])
    }

    /// Several parts, and default rules.
    pub fn from_parts(parts: impl IntoIterator<Item = Part>) -> Self {
        Self {
            parts: parts.into_iter().collect(),
            detail_levels: Vec::new(),
            light_mask: u32::MAX,
            visibility_flags: None,
            query_flags: None,
            cast_shadows: true,
            receive_shadows: true,
            is_static: false,
            queue: Self::MAIN_QUEUE,
            priority: Self::DEFAULT_PRIORITY,
            limits: DrawLimits::NONE,
            secondary: None,
            drawn_by_host: false,
        }
    }

    /// Its own parts, and those of its levels of detail.
    pub(crate) fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().chain(self.detail_levels.iter().flat_map(|level| &level.parts))
    }

    /// Each of those parts, with the least and the most pixels that it is drawn at. 0 is no limit.
    pub(crate) fn parts_by_size(&self) -> impl Iterator<Item = (&Part, [f32; 2])> {
        let coarser = self.detail_levels.iter().map(|level| (&level.parts, level.below_pixels));
        let least = self.detail_levels.iter().map(|level| level.below_pixels).chain([0.0]);
        [(&self.parts, 0.0)].into_iter().chain(coarser).zip(least).flat_map(move |((parts, most), least)| {
            parts.iter().map(move |part| (part, [least.max(self.limits.min_pixel_size), most]))
        })
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        let sizes = self.detail_levels.iter().map(|level| level.below_pixels);
        let sizes_fall = [f32::INFINITY].into_iter().chain(sizes).chain([0.0]).is_sorted_by(|a, b| a > b);
        require(sizes_fall, "the sizes of levels of detail", "finite, above 0 and falling")?;
        require(self.queue <= Self::LAST_QUEUE, "queue", "from 0 to 105")?;
        let is_simple = self.secondary.is_none() && self.detail_levels.is_empty();
        require(
            is_simple || !self.drawn_by_host,
            "an object that the host draws",
            "without detail levels or a secondary view",
        )?;
        self.secondary.iter().try_for_each(|secondary| secondary.check())?;
        self.limits.check()
    }
}
