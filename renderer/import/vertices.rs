//! Reads a primitive's attributes, from accessors or from its Draco data.

use std::ops::RangeInclusive;

use super::accessors::Accessor;
use super::buffers::Buffers;
use super::document::{Attributes, Whole};
use super::draco::Decoded;
use super::error::{Result, ensure, within};

pub(super) struct Vertices<'a, 'file> {
    pub buffers: &'a Buffers<'file>,
    pub attributes: &'a Attributes,
    pub draco: Option<Decoded<'a>>,
    /// How many the primitive has.
    pub count: usize,
    /// Those to read, each less than `count`.
    pub chosen: Vec<u32>,
}

impl Vertices<'_, '_> {
    /// The attribute that `pick` picks, or nothing if the primitive lacks it.
    pub fn read<T: From<[f32; N]>, const N: usize>(
        &self,
        name: &str,
        pick: impl Fn(&Attributes) -> Option<Whole>,
        widths: RangeInclusive<usize>,
    ) -> Result<Vec<T>> {
        let accessor = pick(self.attributes);
        match (accessor, self.draco.as_ref().and_then(|draco| Some((draco, pick(draco.attributes)?)))) {
            (Some(accessor), Some((draco, id))) => within(name, || {
                let normalized = accessor.of(&self.buffers.document.accessors, "accessor")?.normalized;
                draco.vectors(id, normalized, widths, &self.chosen)
            }),
            _ => self.plain(name, accessor, widths),
        }
    }

    /// The same for an accessor that is never in Draco data.
    pub fn plain<T: From<[f32; N]>, const N: usize>(
        &self,
        name: &str,
        accessor: Option<Whole>,
        widths: RangeInclusive<usize>,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        within(name, || {
            let accessor = Accessor::open(self.buffers, accessor, widths)?;
            let Accessor { item, count, .. } = accessor;
            ensure!(count >= self.count, "{item} has {count} elements for {} vertices", self.count);
            accessor.vectors(&self.chosen)
        })
    }
}
