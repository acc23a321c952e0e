//! Keeps shadow maps from frame to frame, and knows which of their pages still hold.

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::I64Vec2;
use thunderdome::{Arena, Index};

use super::Context;
use super::atlas::{Atlas, Tile};
use super::causes::{Cause, Spoiled};
use super::lens::Lens;
use super::pages::{PageRect, Pages};
use crate::frustum::Eye;
use crate::resident::CasterChange;
use crate::scene::NodeId;

/// The side of the atlas's layers, unless a map is larger: four default cascades.
const LAYER_SIDE: u32 = 4096;
/// The atlas grows to this many layers so that views keep their maps. One view gets as many as it needs.
const SHARED_LAYERS: u32 = 8;
/// A map that no view has used for this many frames is dropped, since following changes has a cost.
const IDLE_FRAMES: u64 = 8;
/// Past this many tests of changes against maps, redrawing is the cheaper way.
const MOST_CHANGE_TESTS: usize = 4 << 20;

/// Which instances cast into a map.
#[derive(Clone, Copy, PartialEq)]
pub struct Casters {
    pub mask: u32,
    pub exclusion: u32,
}

impl Casters {
    pub fn include(self, visibility_flags: u32, exclusion: u32) -> bool {
        visibility_flags & self.mask != 0 && exclusion & self.exclusion == 0
    }
}

/// A map that a view needs.
pub struct Request {
    pub light: NodeId,
    pub casters: Casters,
    pub lens: Lens,
    /// The first page of a cascade's window; 0 for a local light.
    pub window: I64Vec2,
    /// The pages that the view can read.
    pub needed: PageRect,
    /// Its index among the view's cascades or, with a face, among its local shadows.
    pub entry: usize,
    pub face: Option<usize>,
    pub map: Option<Index>,
    /// It is a cascade that no later frame is likely to use: its light is turning, or nothing is cached.
    pub is_fleeting: bool,
    /// Why it needs a new map, if it does.
    pub cause: Cause,
}

pub struct Map {
    casters: Casters,
    lens: Lens,
    window: I64Vec2,
    pub tile: Tile,
    /// Pages of the atlas that hold every caster.
    pub complete: Pages,
    /// Pages of the atlas that hold the still casters and no others.
    pub bare: Pages,
    /// Pages of the atlas's copy that hold the still casters.
    pub saved: Pages,
    /// What the casters' draw limits were last judged from; None if they did not apply.
    pub eye: Option<Eye>,
    pub is_new: bool,
    pub spoiled: Spoiled,
    face: Option<usize>,
    frame: u64,
    viewer: u64,
    /// The call to `assign` that last took it.
    turn: u64,
}

impl Map {
    pub fn invalidate(&mut self, pages: PageRect, moving: bool, cause: Cause) {
        if pages.is_empty() {
            return;
        }
        let pages = Pages::from(pages);
        self.spoiled.insert(pages & self.complete, cause);
        self.complete = self.complete - pages;
        if !moving {
            (self.bare, self.saved) = (self.bare - pages, self.saved - pages);
        }
    }
}

#[derive(Default)]
pub struct Cache {
    atlas: Atlas,
    maps: Arena<Map>,
    /// May still list maps that are gone.
    by_light: HashMap<NodeId, Vec<Index>>,
    frame: u64,
    turn: u64,
    order: Vec<usize>,
    /// Whether this frame dropped every map, since so many casters changed.
    is_swamped: bool,
}

impl Cache {
    /// The side and the layers that the atlas's images must have. They change only when every map is dropped.
    pub fn shape(&self) -> (u32, u32) {
        (self.atlas.side, self.atlas.layers)
    }

    /// A bit for each of the first 64 layers that holds only new maps, and so nothing to keep.
    pub fn blank_layers(&self) -> u64 {
        let kept = self.maps.iter().filter(|(_, map)| !map.is_new);
        !kept.fold(0, |layers, (_, map)| layers | 1u64.unbounded_shl(map.tile.layer))
    }

    pub fn clear(&mut self) {
        self.evict(|_| true);
    }

    /// Starts a frame, in which casters have changed in these places.
    pub fn begin_frame(&mut self, changes: &[CasterChange]) {
        puffin::profile_function!();
        self.frame += 1;
        let (frame, too_many) = (self.frame, changes.len() * self.maps.len() > MOST_CHANGE_TESTS);
        self.is_swamped = too_many;
        self.evict(|map| too_many || map.frame + IDLE_FRAMES < frame);
        self.by_light.retain(|_, maps| {
            maps.retain(|&index| self.maps.contains(index));
            !maps.is_empty()
        });
        for (_, map) in &mut self.maps {
            for change in changes {
                if map.casters.include(change.visibility_flags, change.exclusion) {
                    map.invalidate(map.lens.pages_of(map.window, &change.bounds), change.moving, Cause::CasterChanged);
                }
            }
        }
    }

    /// The map that `assign` gave a request.
    pub fn map(&mut self, request: &Request) -> &mut Map {
        &mut self.maps[request.map.expect("every request has been assigned")]
    }

    /// Where that map is.
    pub(super) fn tile(&self, request: &Request) -> Tile {
        self.maps[request.map.expect("every request has been assigned")].tile
    }

    /// Gives each request a map: the one that it had, where there is one.
    pub fn assign(&mut self, requests: &mut [Request], context: &Context, viewer: u64) {
        self.turn += 1;
        if !context.settings.shadow_cache {
            self.clear();
        }
        let limited = context.resident.instances.chunks.summary.has_limits.then(|| context.limiting_eye());
        for request in requests.iter_mut() {
            request.map = self.reuse(request, viewer, limited);
            request.is_fleeting = request.map.is_none()
                && request.face.is_none()
                && (!context.settings.shadow_cache || self.has_turned(request));
            if request.map.is_none() {
                request.cause =
                    if context.settings.shadow_cache { self.why_missing(request, viewer) } else { Cause::CacheOff };
            }
        }
        let (frame, turn) = (self.frame, self.turn);
        // A light that moves leaves a map behind in each frame, so a view's old maps go before new ones come.
        if requests.iter().any(|request| request.map.is_none()) {
            self.evict(|map| map.turn != turn && map.viewer == viewer);
        }
        if self.allocate(requests, viewer) {
            return;
        }
        self.evict(|map| map.frame + 1 < frame);
        if self.allocate(requests, viewer) {
            return;
        }
        let area = |side: u32| u64::from(side).pow(2);
        let own: u64 = requests.iter().map(|request| area(request.lens.side)).sum();
        let others: u64 =
            self.maps.iter().filter(|(_, map)| map.turn != turn).map(|(_, map)| area(map.lens.side)).sum();
        let side = requests.iter().map(|request| request.lens.side).fold(LAYER_SIDE.max(self.atlas.side), u32::max);
        let layers_for = |texels: u64| texels.div_ceil(area(side)) as u32;
        let kept = if side == self.atlas.side { self.atlas.layers } else { 0 };
        self.clear();
        self.atlas = Atlas::new(side, layers_for(own).max(layers_for(own + others).min(SHARED_LAYERS)).max(kept));
        requests.iter_mut().for_each(|request| request.map = None);
        assert!(self.allocate(requests, viewer), "squares fit an empty atlas of their area");
    }

    fn has_turned(&self, request: &Request) -> bool {
        self.maps_of(request.light).any(|map| map.lens.axes != request.lens.axes && map.frame + 1 >= self.frame)
    }

    fn maps_of(&self, light: NodeId) -> impl Iterator<Item = &Map> {
        self.by_light.get(&light).into_iter().flatten().filter_map(|&index| self.maps.get(index))
    }

    /// Judges by the maps that the view had of the light.
    fn why_missing(&self, request: &Request, viewer: u64) -> Cause {
        let mut cause = if self.is_swamped { Cause::CasterChanged } else { Cause::NewMap };
        for map in self.maps_of(request.light).filter(|map| map.viewer == viewer) {
            let same_face = map.face == request.face;
            if map.lens.position() != request.lens.position() || (same_face && map.lens.axes != request.lens.axes) {
                return Cause::LightMoved;
            }
            if same_face {
                cause = Cause::Refitted;
            }
        }
        cause
    }

    /// `limited` is the view's eye if any caster has draw limits, which makes a map depend on it.
    fn reuse(&mut self, request: &Request, viewer: u64, limited: Option<Option<Eye>>) -> Option<Index> {
        let is_free = |map: &Map| map.turn != self.turn && (map.viewer == viewer || map.frame + 1 < self.frame);
        let agrees = |map: &Map| map.window == request.window && limited.is_none_or(|eye| map.eye == eye);
        let candidates =
            self.by_light.get(&request.light)?.iter().filter_map(|&index| Some((index, self.maps.get(index)?)));
        let fitting = candidates.filter(|(_, map)| {
            map.lens == request.lens && map.casters == request.casters && (agrees(map) || is_free(map))
        });
        let (index, _) = fitting.min_by_key(|(_, map)| (map.window - request.window).abs().max_element())?;

        let map = &mut self.maps[index];
        if map.window != request.window {
            for pages in [&mut map.complete, &mut map.bare, &mut map.saved].into_iter().chain(map.spoiled.pages_mut()) {
                *pages = pages.scrolled(request.window - map.window, request.lens.pages_across());
            }
        }
        (map.window, map.frame, map.viewer, map.turn) = (request.window, self.frame, viewer, self.turn);
        Some(index)
    }

    /// Makes maps for the requests that have none, and says whether all got one.
    fn allocate(&mut self, requests: &mut [Request], viewer: u64) -> bool {
        self.order.clear();
        self.order.extend((0..requests.len()).filter(|&i| requests[i].map.is_none()));
        self.order.sort_unstable_by_key(|&i| (Reverse(requests[i].lens.side), i));
        for &i in &self.order {
            let Request { light, casters, lens, window, face, cause, .. } = requests[i];
            let Some(tile) = self.atlas.allocate(lens.side) else { return false };
            let (complete, bare, saved) = Default::default();
            let (frame, turn) = (self.frame, self.turn);
            let index = self.maps.insert(Map {
                casters,
                lens,
                window,
                tile,
                complete,
                bare,
                saved,
                eye: None,
                is_new: true,
                spoiled: Spoiled::new(cause),
                face,
                frame,
                viewer,
                turn,
            });
            self.by_light.entry(light).or_default().push(index);
            requests[i].map = Some(index);
        }
        true
    }

    fn evict(&mut self, goes: impl Fn(&Map) -> bool) {
        self.maps.retain(|_, map| {
            if goes(map) {
                self.atlas.release(map.tile);
            }
            !goes(map)
        });
    }
}
