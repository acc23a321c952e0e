//! What a bake covers, and the tiles that it is drawn in.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::BakeError;
use crate::scene::{Aabb, Camera, LightKind, NodeId, Object, Perspective, Projection, Scene, Transform};
use crate::{Bake, QueueSet, View};

const DEFAULT_TEXELS_A_UNIT: f64 = 8.0;
const LARGEST_DEFAULT_SIDE: f64 = 4096.0;
/// A cascade of 2048 texels holds a tile of this side from any angle, with texels no larger than the tile's.
const TILE_SIDE: u32 = 1024;
/// Each tile redraws its shadows, so very thin ones would cost more than their texels.
const LEAST_TILE_SIDE: f64 = 16.0;
/// One row of tiles is held at a time, and has at most this many texels.
const BAND_TEXELS: u32 = 1 << 23;

/// The area, size and tiles of one lightmap or minimap. Making one costs a walk over all nodes, and needs no device.
#[derive(Clone, Debug, PartialEq)]
pub struct BakePlan {
    pub(super) bake: Bake,
    /// The terrain's X and Z, and the heights of what is drawn.
    bounds: Aabb,
    size: UVec2,
    pub(super) tile_size: UVec2,
    /// No channel of a lightmap's texel is above this.
    pub(super) brightest: f32,
    pub(super) light_name: Option<String>,
}

impl BakePlan {
    /// The longest side of a map. Only those up to 16,384 can be applied to a scene.
    pub const MAX_SIDE: u32 = 65_536;

    /// Everything that is shown, lit as usual. The default size is 8 texels to a world unit, and at most 4,096 a side.
    pub fn minimap(scene: &Scene, size: Option<[u32; 2]>) -> Result<Self, BakeError> {
        let (mut bounds, all) = (terrain_bounds(scene)?, scene.bounds());
        (bounds.min.y, bounds.max.y) = (all.min.y, all.max.y);
        Self::new(Bake::Minimap, bounds, size)
    }

    /// The diffuse light of `light` and the ambient lights on white terrain, shadowed by what is static.
    ///
    /// The default light is the first of [`Scene::bakeable_lights`], and the default size is a minimap's.
    pub fn lightmap(scene: &Scene, size: Option<[u32; 2]>, light: Option<NodeId>) -> Result<Self, BakeError> {
        let bounds = terrain_bounds(scene)?;
        let sun = scene.bakeable_lights().find(|&sun| light.is_none_or(|light| light == sun));
        let sun = sun.ok_or(if light.is_some() { BakeError::NotASun } else { BakeError::NoSun })?;
        let baked = scene
            .lights()
            .filter(|&(node, light)| node == sun || light.kind == LightKind::Ambient && scene.shines_in_bakes(node));
        let most: Vec3 = baked.map(|(_, light)| (light.diffuse * light.power).max(Vec3::ZERO)).sum();
        Ok(Self {
            brightest: if most.max_element().is_normal() { most.max_element() } else { 1.0 },
            light_name: scene.name(sun).map(String::from),
            ..Self::new(Bake::Lightmap(sun), bounds, size)?
        })
    }

    fn new(bake: Bake, bounds: Aabb, size: Option<[u32; 2]>) -> Result<Self, BakeError> {
        let extent = (bounds.max - bounds.min).xz();
        let density = DEFAULT_TEXELS_A_UNIT.min(LARGEST_DEFAULT_SIDE / extent.max_element());
        let size = size.map_or((extent * density).round().as_uvec2().max(UVec2::ONE), UVec2::from);
        if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            return Err(BakeError::Size);
        }
        // Shadow texels are square and follow a tile's size in the world, so a tile has fewer texels where they are long.
        let texel = extent / size.as_dvec2();
        let most = (f64::from(TILE_SIDE) * texel.min_element() / texel).round().max(DVec2::splat(LEAST_TILE_SIDE));
        let most = most.as_uvec2().min(UVec2::new(TILE_SIDE, BAND_TEXELS / size.x));
        let plan = Self { bake, bounds, size, tile_size: size, brightest: 1.0, light_name: None };
        Ok(plan.with_tiles_of_at_most(most.into()))
    }

    /// The same map in smaller tiles, which take less device memory and have finer shadows. A 0 counts as 1.
    pub fn with_tiles_of_at_most(mut self, size: [u32; 2]) -> Self {
        self.tile_size = self.tile_size.min(size.into()).max(UVec2::ONE);
        // As even as can be, so that little is drawn past the edge.
        self.tile_size = (self.size + self.tile_grid() - 1) / self.tile_grid();
        self
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    /// The world X and Z of the top left and the bottom right corner.
    pub fn area(&self) -> [DVec2; 2] {
        [self.bounds.min.xz(), self.bounds.max.xz()]
    }

    /// The number of tiles, across and down.
    pub fn tile_grid(&self) -> UVec2 {
        (self.size + self.tile_size - 1) / self.tile_size
    }

    /// The view of one tile, by its column and row. Those at the right and bottom can reach past the map.
    ///
    /// All have the same size and depth range, so that their shadows share one grid of texels and meet with no seam.
    pub fn tile(&self, at: UVec2) -> View {
        self.view(at * self.tile_size, self.tile_size)
    }

    /// The whole map as one view, which may be too large to draw. At a smaller `size` it covers the same area.
    pub fn overview(&self) -> View {
        self.view(UVec2::ZERO, self.size)
    }

    fn view(&self, corner: UVec2, size: UVec2) -> View {
        let [min, max] = self.area();
        let texel = (max - min) / self.size.as_dvec2();
        let extent = size.as_dvec2() * texel;
        let center = min + corner.as_dvec2() * texel + extent / 2.0;
        let height = self.bounds.max.y - self.bounds.min.y;
        // Keeps the highest and lowest surfaces off the clip planes.
        let margin = 0.01 * height + 1e-4 * (max - min).max_element();
        let eye = DVec3::new(center.x, self.bounds.max.y + margin, center.y);
        let lens = Projection::Orthographic { height: extent.y as f32, near: 0.0, far: (height + 2.0 * margin) as f32 };
        // As a matrix, because the aspect is the area's and not the picture's.
        let projection = Projection::Matrix(lens.clip_from_view(extent.x / extent.y).as_mat4());
        let camera = Camera::new(Transform::from_translation(eye).facing(Vec3::NEG_Y), projection);

        let mut view = View::new(size.into(), camera);
        (view.perspective, view.bake) = (Perspective::IlluminanceSpace, Some(self.bake));
        if self.bake != Bake::Minimap {
            (view.queues, view.secondary_depth) = (QueueSet::only(Object::TERRAIN_QUEUE), 0);
        }
        view
    }
}

fn terrain_bounds(scene: &Scene) -> Result<Aabb, BakeError> {
    puffin::profile_function!();
    scene.require_default_conventions("a scene that is baked")?;
    let terrain =
        scene.objects().filter(|&(node, object)| object.queue == Object::TERRAIN_QUEUE && scene.is_shown(node));
    let bounds = terrain.map(|(node, _)| scene.object_bounds(node)).fold(Aabb::EMPTY, Aabb::union);
    if bounds.is_empty() {
        return Err(BakeError::NoTerrain);
    }
    // An upright plane keeps a depth of the size of its rounding errors.
    if bounds.extent().xz().min_element() <= 1e-6 * bounds.radius() {
        return Err(BakeError::NoArea);
    }
    Ok(bounds)
}
