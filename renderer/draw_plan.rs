//! The CPU's half of culling: which chunks the device tests against which regions, and the draw calls that result.

use crate::frustum::{Frustum, Volume};
use crate::resident::{Chunk, Instances};
use crate::scene::Object;
use crate::shared::*;
use crate::sighted::{Sighted, sighted};
use crate::view::{Bake, View};

/// What the instances of a list share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ListKind {
    /// Opaque casters, of which only the faces toward the light are drawn.
    Solids {
        mirrored: bool,
    },
    /// Other opaque casters.
    Opaque,
    Batch(u32),
}

impl ListKind {
    pub fn batch(self) -> Option<u32> {
        if let Self::Batch(number) = self { Some(number) } else { None }
    }
}

pub struct BlendedDraw {
    pub batch: u32,
    pub instance: Sighted,
}

#[derive(Default)]
pub struct DrawPlan {
    /// By queue, and then from far to near: objects, and the clusters of each.
    pub blended: Vec<BlendedDraw>,
    pub regions: Vec<Region>,
    pub jobs: Vec<Job>,
    pub lists: Vec<DrawList>,
    /// One for each list.
    pub kinds: Vec<ListKind>,
    /// The most draws that all the lists can have.
    pub draw_count: u32,
    /// Jobs with their list's kind, while they are sorted.
    found: Vec<(ListKind, Job)>,
    /// A view's jobs as they are found, each with its batch and the bits of its distance, which order as it does.
    seen: Vec<(u32, u32, Job)>,
    /// For each batch: its least distance, and then its rank. NONE if it is not seen.
    ranks: Vec<u32>,
    keys: Vec<u64>,
}

impl DrawPlan {
    pub fn clear(&mut self) {
        self.blended.clear();
        self.regions.clear();
        self.jobs.clear();
        self.lists.clear();
        self.kinds.clear();
        self.draw_count = 0;
    }

    /// Plans a view's G-buffer: by queue, then by shader, and then near to far.
    pub fn plan_view(&mut self, instances: &Instances, view: &View, frustum: &Frustum) {
        puffin::profile_function!();
        self.clear();
        self.regions.push(frustum.volume.region(view.visibility_mask, view.perspective.draw_bit().bits()));
        for (number, chunk) in instances.chunks.matching(|summary| frustum.volume.may_touch(&summary.bounds)) {
            let (batch, order) = (chunk.class.batch, instances.batches.get(chunk.class.batch).order);
            if !view.queues.contains(order.0) {
                continue;
            }
            if instances.batches.get(batch).blended {
                let eye = view.bake.is_none().then_some(frustum.eye);
                let found = sighted(&instances.chunks, number, &self.regions[0], eye);
                let is_drawn = !matches!(view.bake, Some(Bake::Lightmap(_)));
                self.blended.extend(found.filter(|_| is_drawn).map(|instance| BlendedDraw { batch, instance }));
                continue;
            }
            let order = match order.cmp(&(Object::MAIN_QUEUE, Object::DEFAULT_PRIORITY)) {
                std::cmp::Ordering::Less => ORDER_EARLY,
                std::cmp::Ordering::Equal => ORDER_ANY,
                std::cmp::Ordering::Greater => ORDER_LATE,
            };
            let distance = (chunk.summary.bounds.center().distance_squared(frustum.eye.position) as f32).to_bits();
            self.seen.push((batch, distance, Job { order, ..job(number, chunk, 0) }));
        }
        self.sort_seen(instances);
        self.add_found();
        let nearness = |point: glam::DVec3| -frustum.depth_plane.truncate().dot(point - frustum.eye.position);
        let key = |BlendedDraw { batch, instance }: &BlendedDraw| {
            let (order, (node, index)) = (instances.batches.get(*batch).order, instance.owner);
            (order, nearness(instance.object_center) as f32, node, nearness(instance.center) as f32, index)
        };
        self.blended.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).expect("bounds are finite"));
    }

    /// Moves them to `found`. Ranking the few batches first leaves the many jobs one integer each to sort by.
    fn sort_seen(&mut self, instances: &Instances) {
        const FIELD: u32 = 24;
        let Self { seen, ranks, keys, found, .. } = self;
        ranks.clear();
        for &(batch, distance, _) in &*seen {
            ranks.resize(ranks.len().max(batch as usize + 1), NONE);
            keys.extend((ranks[batch as usize] == NONE).then_some(u64::from(batch)));
            ranks[batch as usize] = ranks[batch as usize].min(distance);
        }
        keys.sort_unstable_by_key(|&number| {
            let batch = instances.batches.get(number as u32);
            (batch.order, batch.detail, ranks[number as usize], number)
        });
        keys.drain(..).zip(0..).for_each(|(number, rank)| ranks[number as usize] = rank);
        keys.extend(seen.iter().zip(0..).map(|(&(batch, distance, _), index)| {
            u64::from(ranks[batch as usize]) << (64 - FIELD) | u64::from(distance >> 15) << FIELD | index
        }));
        keys.sort_unstable();
        let sorted = keys.drain(..).map(|key| seen[key as usize & ((1 << FIELD) - 1)]);
        found.extend(sorted.map(|(batch, _, job)| (ListKind::Batch(batch), job)));
        seen.clear();
    }

    /// Adds the casters in a part of a shadow map, and returns their lists. `moving` picks one of the two classes.
    ///
    /// `from_outside` says that the map's rays start outside every caster.
    pub fn add_casters(
        &mut self,
        instances: &Instances,
        volume: &Volume,
        region: Region,
        moving: Option<bool>,
        from_outside: bool,
    ) -> std::ops::Range<usize> {
        let in_volume = instances
            .chunks
            .matching(|summary| (summary.has_moving || moving != Some(true)) && volume.may_touch(&summary.bounds));
        for (number, chunk) in in_volume.filter(|(_, chunk)| moving.is_none_or(|moving| chunk.class.moving == moving)) {
            let kind = match instances.batches.get(chunk.class.batch) {
                batch if batch.hosted || batch.masked || batch.is_shaped => ListKind::Batch(chunk.class.batch),
                batch if batch.solid && from_outside => ListKind::Solids { mirrored: batch.mirrored },
                _ => ListKind::Opaque,
            };
            self.found.push((kind, job(number, chunk, self.regions.len() as u32)));
        }
        self.regions.push(region);
        self.found.sort_unstable_by_key(|&(kind, job)| (kind, job.chunk));
        let first = self.lists.len();
        self.add_found();
        first..self.lists.len()
    }

    fn add_found(&mut self) {
        for list in self.found.chunk_by(|a, b| a.0 == b.0) {
            let max_draws = list.iter().map(|(_, job)| job.count).sum();
            self.lists.push(DrawList {
                first_job: self.jobs.len() as u32,
                job_count: list.len() as u32,
                first_draw: self.draw_count,
                max_draws,
            });
            self.kinds.push(list[0].0);
            self.jobs.extend(list.iter().map(|&(_, job)| job));
            self.draw_count = self.draw_count.saturating_add(max_draws);
        }
        self.found.clear();
    }
}

fn job(number: u32, chunk: &Chunk, region: u32) -> Job {
    Job { chunk: number, count: chunk.members.len() as u32, region, order: ORDER_ANY }
}
