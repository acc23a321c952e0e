//! Keeps local lights in groups of up to 64 that lie close together and share a class.
//!
//! The CPU culls clusters of groups, then groups; the device culls the lights of those that are left.

use glam::{DVec3, Vec3};

use super::overview::Overview;
use super::{Numbers, slot_entry};
use crate::frustum::Volume;
use crate::scene::{Aabb, split_spatially};
use crate::shared::GROUP_SIZE;

/// A light that comes alone joins the nearest of this many groups with room.
const CANDIDATES: usize = 32;

/// Which code of the resolve a light needs. Every tile's list is in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LightClass {
    #[default]
    SimplePoint,
    SimpleSpot,
    General,
}

/// A light that has no index yet.
pub struct Newcomer {
    pub position: Vec3,
    pub class: LightClass,
    pub slot: u32,
}

#[derive(Default)]
struct Group {
    class: LightClass,
    /// A bit for each index that a light has.
    taken: u64,
    /// Holds all that its lights reach.
    bounds: Aabb,
    stale: bool,
}

#[derive(Default)]
pub struct LightGroups {
    groups: Vec<Group>,
    clusters: Overview<Aabb>,
    /// By class, the groups that are neither full nor empty, the most recently left last.
    open: [Vec<u32>; 3],
    count: usize,
    stale: Vec<u32>,
    numbers: Numbers,
}

impl LightGroups {
    /// One more than the highest index that a light can have.
    pub fn capacity(&self) -> u32 {
        self.numbers.count * GROUP_SIZE
    }

    pub fn light_count(&self) -> u32 {
        self.count as u32
    }

    pub fn class_of(&self, index: u32) -> LightClass {
        self.groups[(index / GROUP_SIZE) as usize].class
    }

    /// Replaces `found` with the groups that can light a volume, or with all, in the order of their classes.
    pub fn reaching(&self, volume: Option<&Volume>, found: &mut Vec<u32>) {
        let passes = |bounds: &Aabb| !bounds.is_empty() && volume.is_none_or(|volume| volume.may_touch(bounds));
        found.clear();
        found.extend(self.clusters.matching(&self.groups, |group| &group.bounds, passes).map(|(number, _)| number));
        found.sort_unstable_by_key(|&number| (self.groups[number as usize].class, number));
    }

    /// Tells `seat` each newcomer's slot and index.
    pub fn admit(&mut self, newcomers: &mut [Newcomer], mut seat: impl FnMut(u32, u32)) {
        newcomers.sort_unstable_by_key(|newcomer| (newcomer.class, newcomer.slot));
        let position = |newcomer: &Newcomer| newcomer.position.as_dvec3();
        // Point lights get the highest indices, which keeps the table of axes short.
        for class in newcomers.chunk_by_mut(|a, b| a.class == b.class).rev() {
            split_spatially(class, GROUP_SIZE as usize, &position, &mut |batch| {
                // Full batches get groups of their own, unless the groups that exist are half empty.
                let is_sparse = self.groups.len() - self.numbers.free.len() > 4 + 2 * self.count / GROUP_SIZE as usize;
                let own = (batch.len() == GROUP_SIZE as usize && !is_sparse).then(|| self.start(batch[0].class));
                // Neighbours in a list then tend to miss a pixel together, and are skipped together.
                split_spatially(batch, 2, &position, &mut |_| ());
                for newcomer in batch {
                    let place = own.or_else(|| self.nearest_open(newcomer));
                    let place = place.unwrap_or_else(|| self.start(newcomer.class));
                    seat(newcomer.slot, self.take(newcomer.class, place));
                }
            });
        }
    }

    pub fn release(&mut self, index: u32) {
        let number = index / GROUP_SIZE;
        let group = &mut self.groups[number as usize];
        if group.taken == u64::MAX {
            self.open[group.class as usize].push(number);
        }
        group.taken &= !(1 << (index % GROUP_SIZE));
        if group.taken == 0 {
            let open = &mut self.open[group.class as usize];
            open.iter().rposition(|&other| other == number).map(|place| open.swap_remove(place));
            self.numbers.give_back(number);
        }
        self.count -= 1;
        self.touch(index);
    }

    /// Notes that a light has moved, or reaches another distance.
    #[inline]
    pub fn touch(&mut self, index: u32) {
        if !std::mem::replace(&mut self.groups[(index / GROUP_SIZE) as usize].stale, true) {
            self.stale.push(index / GROUP_SIZE);
        }
    }

    /// Brings the bounds up to date. `sphere_of` gives a light's position and reach.
    pub fn refit(&mut self, sphere_of: impl Fn(u32) -> (Vec3, f32)) {
        self.stale.sort_unstable();
        for &number in &self.stale {
            let group = &mut self.groups[number as usize];
            let (mut low, mut high) = (glam::Vec3A::INFINITY, glam::Vec3A::NEG_INFINITY);
            for place in (0..GROUP_SIZE).filter(|place| group.taken & 1 << place != 0) {
                let (position, reach) = sphere_of(number * GROUP_SIZE + place);
                (low, high) = (low.min(position.to_vec3a() - reach), high.max(position.to_vec3a() + reach));
            }
            // Covers the rounding to f32.
            let margin = DVec3::splat(1e-6 * f64::from(low.abs().max(high.abs()).max_element().min(f32::MAX)));
            (group.bounds, group.stale) = (Aabb { min: low.as_dvec3() - margin, max: high.as_dvec3() + margin }, false);
        }
        self.clusters.refresh(&mut self.stale, &self.groups, |group| group.bounds, Aabb::union);
    }

    /// Starts a group, and returns its place among the open ones.
    fn start(&mut self, class: LightClass) -> usize {
        let number = self.numbers.take();
        slot_entry(&mut self.groups, number).class = class;
        self.open[class as usize].push(number);
        self.open[class as usize].len() - 1
    }

    fn nearest_open(&self, newcomer: &Newcomer) -> Option<usize> {
        let open = &self.open[newcomer.class as usize];
        let distance =
            |&place: &usize| self.groups[open[place] as usize].bounds.distance_squared(newcomer.position.as_dvec3());
        (open.len().saturating_sub(CANDIDATES)..open.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Takes an index of an open group.
    fn take(&mut self, class: LightClass, place: usize) -> u32 {
        let number = self.open[class as usize][place];
        let group = &mut self.groups[number as usize];
        let index = number * GROUP_SIZE + group.taken.trailing_ones();
        group.taken |= group.taken + 1;
        if group.taken == u64::MAX {
            self.open[class as usize].remove(place);
        }
        self.count += 1;
        index
    }
}
