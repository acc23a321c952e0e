//! Turns what the device counted for a view into its counters, and into the ranking of its lights.

use crate::gpu::{Belt, Slice};
use crate::resident::Resident;
use crate::scene::{NodeId, Scene};
use crate::shadows::ViewShadows;
use crate::shared::*;
use crate::{CullStages, Error, Geometry, LightCost, LightsPerTile, ViewCounters};

// What work costs, in evaluations of a simple light. They are rounded from lavapipe's times.
const GENERAL_LIGHT: f64 = 2.5;
const RECT_LIGHT: f64 = 12.0;
const AMBIENT_LIGHT: f64 = 1.5;
const SHADOW_LOOKUP: f64 = 7.0;
const SHADOW_TEXEL: f64 = 2.0;

/// A light as it was when the frame was recorded, since the scene moves on before that retires.
struct Candidate {
    light: NodeId,
    /// In the scene's tables. A global light has none.
    index: Option<u32>,
    /// The cost of one evaluation.
    weight: f64,
    shadow_texels_redrawn: u64,
}

/// The census of a view whose frame has not retired.
pub struct PendingCensus {
    /// Where the device copies it.
    pub result: Slice,
    in_scene: Geometry,
    /// How many lights to name.
    ranked: usize,
    candidates: Vec<Candidate>,
}

impl PendingCensus {
    /// The view's shadows are planned.
    pub fn new(
        belt: &mut Belt,
        scene: &Scene,
        resident: &Resident,
        shadows: &ViewShadows,
        ranked: usize,
    ) -> Result<Self, Error> {
        let words = if ranked > 0 { resident.lights.groups.capacity() as usize } else { 0 };
        let (result, bytes) = belt.reserve(size_of::<Census>() + 4 * words)?;
        // A host may stop before the resolve, and then nothing is copied.
        bytes.fill(0);
        let candidates = if ranked > 0 { candidates(scene, resident, shadows) } else { Vec::new() };
        Ok(Self { result, in_scene: resident.instances.chunks.summary.geometry, ranked, candidates })
    }

    pub fn ranks_lights(&self) -> bool {
        self.ranked > 0
    }

    /// Fills in the counters, which have the view's totals, and appends its dearest lights. Its frame has finished.
    pub fn read(&self, belt: &Belt, view: usize, counters: &mut ViewCounters, costliest: &mut Vec<LightCost>) {
        let census: Census = belt.read(self.result);
        let (pixels, tiles) = (counters.pixels as f64, census.tiles_by_lights.iter().sum::<u32>().max(1));
        counters.pixels_drawn = census.pixels_drawn.into();
        counters.listed_per_pixel = whole(census.listed_in_pixels) as f64 / pixels;
        counters.evaluations_per_pixel =
            (whole(census.evaluations) + counters.pixels_drawn * u64::from(counters.global_lights)) as f64 / pixels;
        counters.lights_per_tile = LightsPerTile {
            mean: whole(census.listed_in_tiles) as f64 / f64::from(tiles),
            most: census.most_lights,
            histogram: census.tiles_by_lights,
        };
        let [in_chunks, in_frustum, within_limits, drawn_late] =
            std::array::from_fn(|i| Geometry { instances: census.instances[i], triangles: whole(census.triangles[i]) });
        let drawn = Geometry { instances: counters.instances_drawn, triangles: counters.triangles_drawn.into() };
        counters.culling =
            CullStages { in_scene: self.in_scene, in_chunks, in_frustum, within_limits, drawn, drawn_late };
        if self.ranks_lights() {
            self.rank(belt, view, census.pixels_drawn, costliest);
        }
    }

    fn rank(&self, belt: &Belt, view: usize, pixels_drawn: u32, costliest: &mut Vec<LightCost>) {
        let evaluations = belt.bytes(self.result)[size_of::<Census>()..].to_vec();
        let evaluations_of = |index| bytemuck::pod_read_unaligned(&evaluations[4 * index as usize..][..4]);
        let costs = self.candidates.iter().map(|&Candidate { light, index, weight, shadow_texels_redrawn }| {
            let evaluations = u64::from(index.map_or(pixels_drawn, evaluations_of));
            let cost = evaluations as f64 * weight + shadow_texels_redrawn as f64 * SHADOW_TEXEL;
            LightCost { light, view, evaluations, shadow_texels_redrawn, cost, share: 0.0 }
        });
        let mut costs: Vec<_> = costs.filter(|light| light.cost > 0.0).collect();
        let total: f64 = costs.iter().map(|light| light.cost).sum();
        costs.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        costliest.extend(costs.iter().take(self.ranked).map(|light| LightCost { share: light.cost / total, ..*light }));
    }
}

fn whole(count: WideCount) -> u64 {
    u64::from(count.high) << 32 | u64::from(count.low)
}

/// Every light that the view may evaluate, once.
fn candidates(scene: &Scene, resident: &Resident, shadows: &ViewShadows) -> Vec<Candidate> {
    let candidate = |light, index, weight| Candidate { light, index, weight, shadow_texels_redrawn: 0 };
    let locals = scene.lights().filter_map(|(light, _)| {
        let index = resident.lights.index(light.slot())?;
        let flags = resident.lights.records.get(index).flags;
        Some(candidate(light, Some(index), weight(flags, flags & LIGHT_SHADOWED != 0)))
    });
    let globals = shadows.global_nodes.iter().zip(&shadows.global_lights);
    let globals = globals.map(|(&node, light)| candidate(node, None, weight(light.flags, light.cascade_count > 0)));
    let mut candidates: Vec<_> = locals.chain(globals).collect();
    candidates.sort_by_key(|candidate| candidate.light.slot());
    // A sun with a lightmap is listed twice, and each pixel takes one of the two.
    candidates.dedup_by_key(|candidate| candidate.light);
    for &(light, texels) in &shadows.redraw.by_map {
        if let Ok(at) = candidates.binary_search_by_key(&light.slot(), |candidate| candidate.light.slot()) {
            candidates[at].shadow_texels_redrawn += texels;
        }
    }
    candidates
}

fn weight(flags: u32, is_shadowed: bool) -> f64 {
    let kinds = [(LIGHT_SIMPLE, 1.0), (LIGHT_RECT, RECT_LIGHT), (LIGHT_AMBIENT, AMBIENT_LIGHT)];
    let unshadowed = kinds.into_iter().find(|(flag, _)| flags & flag != 0).map_or(GENERAL_LIGHT, |(_, weight)| weight);
    unshadowed + if is_shadowed { SHADOW_LOOKUP } else { 0.0 }
}
