//! One summary for each run of 32 items, so that a search passes over whole runs.

use super::slot_entry;

const RUN: usize = 32;

/// The default `S` summarizes nothing.
#[derive(Default)]
pub struct Overview<S>(Vec<S>);

impl<S: Copy + Default> Overview<S> {
    pub fn runs(&self) -> impl Iterator<Item = S> {
        self.0.iter().copied()
    }

    /// The items whose summary passes, with their numbers. `passes` must also pass any summary that holds one of them.
    pub fn matching<'a, T>(
        &'a self,
        items: &'a [T],
        summary_of: impl Fn(&T) -> &S,
        passes: impl Fn(&S) -> bool + Copy,
    ) -> impl Iterator<Item = (u32, &'a T)> {
        let runs = self.0.iter().zip(items.chunks(RUN)).zip((0..).step_by(RUN));
        let runs = runs.filter(move |((summary, _), _)| passes(summary));
        runs.flat_map(|((_, items), first)| (first..).zip(items)).filter(move |(_, item)| passes(summary_of(item)))
    }

    /// Summarizes anew the runs of the `stale` items, and empties that list.
    pub fn refresh<T>(&mut self, stale: &mut Vec<u32>, items: &[T], summary_of: impl Fn(&T) -> S, join: fn(S, S) -> S) {
        stale.iter_mut().for_each(|number| *number /= RUN as u32);
        stale.sort_unstable();
        stale.dedup();
        for run in stale.drain(..) {
            let items = items[run as usize * RUN..].iter().take(RUN);
            *slot_entry(&mut self.0, run) = items.map(&summary_of).fold(S::default(), join);
        }
    }
}
