//! Works out the clears, copies and draws that bring a view's maps up to date.
//!
//! Where moving casters overlap a page, its still casters are saved to a copy of the atlas. When they move again, the
//! page is restored from there, and only they are drawn.

use std::ops::Range;

use ash::vk;
use glam::{I64Vec2, Mat4, UVec2, Vec3};

use super::Context;
use super::atlas::Tile;
use super::cache::{Map, Request};
use super::causes::Cause;
use super::lens::Lens;
use super::pages::{PageRect, Pages};
use crate::ShadowCauses;
use crate::draw_plan::DrawPlan;
use crate::resident::Summary;
use crate::scene::NodeId;
use crate::shared::{GROUP_SIZE, NONE, Region, SHADOW_CELL, ShadowConstants, SummaryJob, split};

/// A set with more rectangles is drawn as the one around them, so that large casters are not drawn for each.
const MOST_RECTS: usize = 8;
/// How near to a draw limit the device's rounding may decide either way.
const LIMIT_DOUBT: f64 = 1e-4;

/// Casters to draw into part of a map.
pub struct RedrawRegion {
    pub tile: Tile,
    pub scissor: vk::Rect2D,
    pub constants: ShadowConstants,
    pub clamps_depth: bool,
    /// In the plan.
    pub lists: Range<usize>,
}

/// The steps are in the order that they run. Rectangles come with their layer.
#[derive(Default)]
pub struct Redraw {
    pub plan: DrawPlan,
    pub clears: Vec<(u32, vk::Rect2D)>,
    /// As `Cache::blank_layers`.
    pub blank_layers: u64,
    /// The still casters, or all of them in a new map.
    pub first: Vec<RedrawRegion>,
    pub saves: Vec<(u32, vk::Rect2D)>,
    pub restores: Vec<(u32, vk::Rect2D)>,
    pub moving: Vec<RedrawRegion>,
    pub summaries: Vec<SummaryJob>,
    pub texels: u64,
    pub causes: ShadowCauses,
    /// The light and the texels of each map that gets any.
    pub by_map: Vec<(NodeId, u64)>,
    /// How many of the local lights' maps get any.
    pub faces: u32,
}

impl Redraw {
    pub(super) fn clear(&mut self) {
        self.plan.clear();
        self.first.clear();
        self.moving.clear();
        self.summaries.clear();
        [&mut self.clears, &mut self.saves, &mut self.restores].into_iter().for_each(Vec::clear);
        self.by_map.clear();
        (self.texels, self.causes, self.faces) = Default::default();
    }

    /// Brings the work on each layer together.
    pub(super) fn sort(&mut self) {
        self.clears.sort_unstable_by_key(|&(layer, _)| layer);
        for regions in [&mut self.first, &mut self.moving] {
            regions.sort_unstable_by_key(|region| (region.tile.layer, region.lists.start));
        }
    }

    pub(super) fn add(&mut self, map: &mut Map, request: &Request, context: &Context) {
        let is_new = std::mem::take(&mut map.is_new);
        follow_limits(map, request, context);
        let stale = Pages::from(request.needed) - map.complete;
        if stale.is_empty() {
            return;
        }
        let page_texels = u64::from(Lens::page_side(request.lens.side)).pow(2);
        let texels = u64::from(stale.count()) * page_texels;
        self.texels += texels;
        self.by_map.push((request.light, texels));
        map.spoiled.blame(stale, page_texels, &mut self.causes);
        self.faces += u32::from(request.face.is_some());

        let under_moving = stale & pages_under_moving(request, stale.bounds(), context);
        let from_nothing = stale - map.saved - map.bare;
        self.clears.extend(rects(request, map.tile, from_nothing));
        if is_new {
            // A map may well last one frame only, as a moving light's does, so nothing is saved yet.
            self.draw(request, map.tile, from_nothing, None, context);
            if request.is_fleeting {
                return;
            }
        } else {
            self.draw(request, map.tile, from_nothing, Some(false), context);
            self.saves.extend(rects(request, map.tile, under_moving - map.saved));
            self.restores.extend(rects(request, map.tile, (stale & map.saved) - map.bare));
            self.draw(request, map.tile, under_moving, Some(true), context);
            map.saved = map.saved | under_moving;
        }
        self.summarize(request, map.tile, stale);
        map.complete = map.complete | stale;
        map.spoiled.mend(stale);
        map.bare = (map.bare | stale) - under_moving;
    }

    /// Covers the cells from which a filter can read these pages.
    fn summarize(&mut self, request: &Request, tile: Tile, pages: Pages) {
        let across = tile.side / SHADOW_CELL;
        for (_, rect) in pages.rects().flat_map(|rect| by_sheet(request, rect)) {
            // A whole tile further on, which wraps to the same cells, so that the rim is not negative.
            let texel = |page: UVec2| page * Lens::page_side(tile.side) + tile.side;
            let first = (texel(rect.min) - 2) / SHADOW_CELL;
            let size = ((texel(rect.max) + 1) / SHADOW_CELL + 1 - first).min(UVec2::splat(across));
            let job = SummaryJob { tile: tile.to_array().into(), first, size, ..SummaryJob::default() };
            let starts = (0..size.element_product()).step_by(GROUP_SIZE as usize);
            self.summaries.extend(starts.map(|skipped| SummaryJob { skipped, ..job }));
        }
    }

    /// Drawing a caster again where it already is changes nothing, so more than `pages` may be drawn to.
    fn draw(&mut self, request: &Request, tile: Tile, pages: Pages, moving: Option<bool>, context: &Context) {
        let pages = if pages.rects().nth(MOST_RECTS).is_some() { pages.bounds().into() } else { pages };
        for (sheet, rect) in pages.rects().flat_map(|rect| by_sheet(request, rect)) {
            let volume = request.lens.volume(sheet, rect);
            let squares = rect.squares(request.lens.pages_across());
            let cascade = if request.is_fleeting { request.entry as u32 } else { NONE };
            let region = Region { cascade, squares, ..volume.region(request.casters.mask, request.casters.exclusion) };
            let lists = self.plan.add_casters(
                &context.resident.instances,
                &volume,
                region,
                moving,
                request.lens.clamps_depth(),
            );
            if lists.is_empty() {
                continue;
            }
            let (origin, clip_from_relative) = request.lens.sheet(sheet);
            let ((origin_high, origin_low), clip_from_relative): (_, Mat4) =
                (split(origin), clip_from_relative.as_mat4());
            let constants = ShadowConstants {
                clip_from_relative,
                origin_high,
                origin_low,
                side: tile.side as f32,
                ..ShadowConstants::default()
            };
            let region = RedrawRegion {
                tile,
                scissor: texels(tile, rect),
                constants,
                clamps_depth: request.lens.clamps_depth(),
                lists,
            };
            if moving == Some(true) { &mut self.moving } else { &mut self.first }.push(region);
        }
    }
}

/// Cuts pages of a window where it wraps, and gives each part with its sheet, counted from that sheet's corner.
fn by_sheet(request: &Request, rect: PageRect) -> impl Iterator<Item = (I64Vec2, PageRect)> + use<> {
    let across = I64Vec2::splat(request.lens.pages_across().into());
    let (first, window) = (request.window.div_euclid(across), request.window.rem_euclid(across));
    [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].into_iter().filter_map(move |step| {
        let within = |page: UVec2| (window + page.as_i64vec2() - step * across).clamp(I64Vec2::ZERO, across).as_uvec2();
        Some((first + step, PageRect { min: within(rect.min), max: within(rect.max) }))
            .filter(|(_, part)| !part.is_empty())
    })
}

fn texels(tile: Tile, rect: PageRect) -> vk::Rect2D {
    let page = Lens::page_side(tile.side);
    tile.rect((rect.min * page).into(), ((rect.max - rect.min) * page).into())
}

pub(super) fn rects(request: &Request, tile: Tile, pages: Pages) -> impl Iterator<Item = (u32, vk::Rect2D)> {
    pages.rects().flat_map(|rect| by_sheet(request, rect)).map(move |(_, rect)| (tile.layer, texels(tile, rect)))
}

/// Covers the pages within `among` that moving casters overlap.
fn pages_under_moving(request: &Request, among: PageRect, context: &Context) -> Pages {
    let (chunks, mut pages) = (&context.resident.instances.chunks, Pages::default());
    let pages_of = |bounds| request.lens.pages_of(request.window, &bounds).intersection(among);
    let near = chunks.matching(|summary: &Summary| summary.has_moving && !pages_of(summary.bounds).is_empty());
    for (member, record) in near.flat_map(|(number, _)| chunks.members(number)) {
        if request.casters.include(record.visibility_flags, record.exclusion) {
            pages.insert(pages_of(member.bounds));
        }
    }
    pages
}

/// Invalidates the pages of casters that the camera's move has taken across a draw limit.
fn follow_limits(map: &mut Map, request: &Request, context: &Context) {
    let (chunks, eye) = (&context.resident.instances.chunks, context.limiting_eye());
    let old_eye = std::mem::replace(&mut map.eye, eye);
    if old_eye == eye || !chunks.summary.has_limits {
        return;
    }
    let pages_of = |bounds| request.lens.pages_of(request.window, &bounds);
    for (number, chunk) in
        chunks.matching(|summary: &Summary| summary.has_limits && !pages_of(summary.bounds).is_empty())
    {
        for (member, record) in chunks.members(number).filter(|(_, record)| record.limits != Vec3::ZERO) {
            let sphere = record.object_sphere.as_dvec4();
            let [old, new] = [old_eye, eye].map(|eye| {
                eye.map_or(if record.limits.z > 0.0 { -1.0 } else { 1.0 }, |eye| {
                    eye.margin(member.bounds.center() + sphere.truncate(), sphere.w, record.limits)
                })
            });
            if old.min(new) < LIMIT_DOUBT && old.max(new) > -LIMIT_DOUBT {
                map.invalidate(pages_of(member.bounds), chunk.class.moving, Cause::LimitCrossed);
            }
        }
    }
}
