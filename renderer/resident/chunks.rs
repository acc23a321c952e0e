//! Keeps instances in chunks of up to 32 that lie close together and share a batch.
//!
//! The CPU culls groups of chunks, then chunks; the device culls the instances of those that are left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use super::overview::Overview;
use super::{Numbers, slot_entry};
use crate::gpu::{Device, Table};
use crate::scene::{Aabb, split_spatially};
use crate::shared::{CHUNK_SIZE, CullRecord, Instance};
use crate::{Error, Geometry};

/// A chunk with fewer instances is merged with the next arrivals, or with another like it.
const SPARSE: usize = CHUNK_SIZE as usize / 2;

/// What the instances of a chunk share.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub batch: u32,
    /// Whether they have ever moved. Shadow caches keep the others apart.
    pub moving: bool,
}

/// What the CPU keeps of an instance.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its node's slot, and which of the node's instances it is.
    pub owner: (u32, u32),
    /// Which of its mesh's clusters it is.
    pub cluster: u32,
    /// They hold all that its material's vertex code can reach.
    pub local_bounds: Aabb,
    pub reach: f32,
    pub bounds: Aabb,
}

/// An instance that has no slot yet.
pub struct Arrival {
    pub class: Class,
    pub member: Member,
    pub placement: Instance,
    pub record: CullRecord,
}

/// What a chunk's or a group's instances add up to.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub bounds: Aabb,
    pub geometry: Geometry,
    pub largest_radius: f64,
    pub has_moving: bool,
    /// Whether any has a rendering distance or a limit of size.
    pub has_limits: bool,
}

impl Summary {
    fn join(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            geometry: self.geometry.plus(other.geometry),
            largest_radius: self.largest_radius.max(other.largest_radius),
            has_moving: self.has_moving || other.has_moving,
            has_limits: self.has_limits || other.has_limits,
        }
    }
}

#[derive(Default)]
pub struct Chunk {
    pub class: Class,
    pub members: Vec<Member>,
    pub summary: Summary,
    stale: bool,
}

pub struct Chunks {
    pub placements: Table<Instance>,
    pub records: Table<CullRecord>,
    pub summary: Summary,
    chunks: Vec<Chunk>,
    groups: Overview<Summary>,
    /// The instance slots of each node, by the node's slot.
    slots: Vec<SmallVec<[u32; 2]>>,
    arrivals: Vec<Arrival>,
    sparse: BTreeMap<Class, BTreeSet<u32>>,
    stale: Vec<u32>,
    numbers: Numbers,
}

impl Chunks {
    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        Ok(Self {
            placements: Table::new(device, "instances", vk::BufferUsageFlags::VERTEX_BUFFER)?,
            records: Table::storage(device, "cull records")?,
            summary: Summary::default(),
            chunks: Vec::new(),
            groups: Overview::default(),
            slots: Vec::new(),
            arrivals: Vec::new(),
            sparse: BTreeMap::new(),
            stale: Vec::new(),
            numbers: Numbers::default(),
        })
    }

    /// One more than the highest chunk number.
    pub fn count(&self) -> u32 {
        self.chunks.len() as u32
    }

    /// The chunks that pass `test`, which must also pass any summary that holds one of them.
    pub fn matching(&self, test: impl Fn(&Summary) -> bool + Copy) -> impl Iterator<Item = (u32, &Chunk)> {
        let passes = move |summary: &Summary| !summary.bounds.is_empty() && test(summary);
        self.groups.matching(&self.chunks, |chunk| &chunk.summary, passes)
    }

    /// A chunk's instances with their records.
    pub fn members(&self, chunk: u32) -> impl Iterator<Item = (&Member, &CullRecord)> {
        self.chunks[chunk as usize].members.iter().zip((chunk * CHUNK_SIZE..).map(|slot| self.records.get(slot)))
    }

    pub fn slots_of(&self, node: u32) -> &[u32] {
        self.slots.get(node as usize).map_or(&[], |slots| slots)
    }

    pub fn class_of(&self, slot: u32) -> Class {
        self.chunks[(slot / CHUNK_SIZE) as usize].class
    }

    pub fn member(&self, slot: u32) -> &Member {
        &self.chunks[(slot / CHUNK_SIZE) as usize].members[(slot % CHUNK_SIZE) as usize]
    }

    /// Queues an instance for the next `settle`.
    pub(super) fn add(&mut self, arrival: Arrival) {
        self.arrivals.push(arrival);
    }

    /// Moves an instance within its slot.
    pub(super) fn replace(&mut self, slot: u32, member: Member, placement: Instance, record: CullRecord) {
        self.touch(slot / CHUNK_SIZE).members[(slot % CHUNK_SIZE) as usize] = member;
        self.placements.set(slot, placement);
        self.records.set(slot, record);
    }

    /// Removes all of a node's instances.
    pub(super) fn remove(&mut self, node: u32) {
        while let Some(slot) = self.slots.get_mut(node as usize).and_then(SmallVec::pop) {
            let (number, index) = (slot / CHUNK_SIZE, (slot % CHUNK_SIZE) as usize);
            let chunk = self.touch(number);
            chunk.members.swap_remove(index);
            let (class, count, moved) = (chunk.class, chunk.members.len(), chunk.members.get(index).copied());
            if let Some(Member { owner, .. }) = moved {
                let last = number * CHUNK_SIZE + count as u32;
                self.slots[owner.0 as usize][owner.1 as usize] = slot;
                self.placements.set(slot, *self.placements.get(last));
                self.records.set(slot, *self.records.get(last));
            }
            if count < SPARSE {
                self.sparse.entry(class).or_default().insert(number);
            }
        }
    }

    /// Gives arrivals their slots, merges sparse chunks, and brings the summaries up to date.
    pub(super) fn settle(&mut self) {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        let shrunk = self.stale.iter().map(|&number| &self.chunks[number as usize]).filter(|chunk| {
            chunk.members.is_empty() || (chunk.members.len() < SPARSE && self.sparse[&chunk.class].len() > 1)
        });
        let classes: BTreeSet<Class> =
            shrunk.map(|chunk| chunk.class).chain(arrivals.iter().map(|arrival| arrival.class)).collect();
        for class in classes {
            for number in self.sparse.remove(&class).into_iter().flatten().rev() {
                let members = std::mem::take(&mut self.touch(number).members);
                arrivals.extend(members.into_iter().zip(number * CHUNK_SIZE..).map(|(member, slot)| Arrival {
                    class,
                    member,
                    placement: *self.placements.get(slot),
                    record: *self.records.get(slot),
                }));
                self.numbers.give_back(number);
            }
        }
        // Sorting indices moves far fewer bytes than sorting arrivals.
        let mut order: Vec<_> =
            arrivals.iter().zip(0..).map(|(arrival, i)| (arrival.member.bounds.center(), arrival.class, i)).collect();
        order.sort_by_key(|&(_, class, _)| class);
        for class in order.chunk_by_mut(|a, b| a.1 == b.1) {
            split_spatially(class, CHUNK_SIZE as usize, &|item| item.0, &mut |group| {
                // Neighbours with the same triangles share a draw.
                group.sort_unstable_by_key(|&(_, _, i): &(_, _, usize)| (arrivals[i].record.first_index, i));
                self.fill(group.iter().map(|&(_, _, i)| &arrivals[i]));
            });
        }
        self.summarize();
    }

    fn fill<'a>(&mut self, arrivals: impl ExactSizeIterator<Item = &'a Arrival>) {
        let (number, count) = (self.numbers.take(), arrivals.len());
        slot_entry(&mut self.chunks, number).members.reserve_exact(count);
        for (arrival, slot) in arrivals.zip(number * CHUNK_SIZE..) {
            let chunk = self.touch(number);
            chunk.class = arrival.class;
            chunk.members.push(arrival.member);
            let (node, index) = arrival.member.owner;
            let slots = slot_entry(&mut self.slots, node);
            slots.resize(slots.len().max(index as usize + 1), 0);
            slots[index as usize] = slot;
            self.placements.set(slot, arrival.placement);
            self.records.set(slot, arrival.record);
        }
        if count < SPARSE {
            self.sparse.entry(self.chunks[number as usize].class).or_default().insert(number);
        }
    }

    fn touch(&mut self, number: u32) -> &mut Chunk {
        let chunk = &mut self.chunks[number as usize];
        if !std::mem::replace(&mut chunk.stale, true) {
            self.stale.push(number);
        }
        chunk
    }

    fn summarize(&mut self) {
        if self.stale.is_empty() {
            return;
        }
        for &number in &self.stale {
            let has_moving = self.chunks[number as usize].class.moving;
            let of_member = |(member, record): (&Member, &CullRecord)| Summary {
                bounds: member.bounds,
                geometry: Geometry { instances: 1, triangles: (record.index_count / 3).into() },
                largest_radius: record.extent.element_sum().into(),
                has_moving,
                has_limits: record.limits != glam::Vec3::ZERO,
            };
            let summary = self.members(number).map(of_member).fold(Summary::default(), Summary::join);
            let chunk = &mut self.chunks[number as usize];
            (chunk.summary, chunk.stale) = (summary, false);
        }
        self.groups.refresh(&mut self.stale, &self.chunks, |chunk| chunk.summary, Summary::join);
        self.summary = self.groups.runs().fold(Summary::default(), Summary::join);
    }
}
