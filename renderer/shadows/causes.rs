//! Remembers why a map's pages are stale, for the counters.

use super::pages::Pages;
use crate::ShadowCauses;

/// The fields of [`ShadowCauses`].
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    NewMap,
    LightMoved,
    Refitted,
    CasterChanged,
    LimitCrossed,
    Scrolled,
    CacheOff,
}

/// The pages of one map that were whole until a change spoiled them.
pub struct Spoiled {
    by_casters: Pages,
    by_limits: Pages,
    /// Why its other stale pages are.
    otherwise: Cause,
}

impl Spoiled {
    pub fn new(map_was_made_for: Cause) -> Self {
        Self { by_casters: Pages::default(), by_limits: Pages::default(), otherwise: map_was_made_for }
    }

    pub fn insert(&mut self, pages: Pages, cause: Cause) {
        let set = if cause == Cause::LimitCrossed { &mut self.by_limits } else { &mut self.by_casters };
        *set = *set | pages;
    }

    pub fn pages_mut(&mut self) -> [&mut Pages; 2] {
        [&mut self.by_casters, &mut self.by_limits]
    }

    /// Adds stale pages, of that many texels each, to their causes.
    pub fn blame(&self, stale: Pages, page_texels: u64, causes: &mut ShadowCauses) {
        for (pages, cause) in [
            (stale & self.by_casters, Cause::CasterChanged),
            (stale & self.by_limits, Cause::LimitCrossed),
            (stale - self.by_casters - self.by_limits, self.otherwise),
        ] {
            *match cause {
                Cause::NewMap => &mut causes.new_map,
                Cause::LightMoved => &mut causes.light_moved,
                Cause::Refitted => &mut causes.refitted,
                Cause::CasterChanged => &mut causes.caster_changed,
                Cause::LimitCrossed => &mut causes.limit_crossed,
                Cause::Scrolled => &mut causes.scrolled,
                Cause::CacheOff => &mut causes.cache_off,
            } += u64::from(pages.count()) * page_texels;
        }
    }

    /// Those pages are whole now. What the map still lacks, the view did not need yet.
    pub fn mend(&mut self, pages: Pages) {
        *self =
            Self { by_casters: self.by_casters - pages, by_limits: self.by_limits - pages, otherwise: Cause::Scrolled };
    }
}
