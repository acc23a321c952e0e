//! A tree of boxes that is kept up to date as they come, move and go.

use glam::{DVec3, Vec3A};
use obvhs::INVALID;
use obvhs::aabb::Aabb as Box32;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;

use super::builder::build;
use crate::scene::Aabb;

/// Coordinates are clamped to this, so that areas stay finite in f32. Boxes that overlapped still do.
const FARTHEST: f64 = 1e17;
/// Once more than one leaf in this many has changed, a pass over the whole tree beats handling each.
const BULK_SHARE: usize = 8;
/// Refitting may loosen the tree by this factor before it is built anew.
const MOST_LOOSENING: f64 = 1.25;

/// The boxes of some node slots, in f32 and rounded outward: far from the origin they are looser, never wrong.
///
/// A leaf's `first_index` is its slot, which saves a query a cache miss for each leaf.
#[derive(Default)]
pub(super) struct BoxTree {
    pub bvh: Bvh2,
    edits: Vec<(u32, Option<Box32>)>,
    built_looseness: f64,
}

impl BoxTree {
    /// Gives `slot` a box, or none, at the next `commit`. At most once for a slot between commits.
    pub fn set(&mut self, slot: u32, bounds: Option<Aabb>) {
        if bounds.is_some() || self.leaf(slot).is_some() {
            self.edits.push((slot, bounds.as_ref().map(outward)));
        }
    }

    pub fn commit(&mut self) {
        let mut edits = std::mem::take(&mut self.edits);
        edits.retain(|(slot, bounds)| self.leaf(*slot).map(|leaf| self.bvh.nodes[leaf].aabb()) != bounds.as_ref());
        let few = self.bvh.nodes.len().div_ceil(2) / BULK_SHARE;
        let is_move = |&(slot, bounds): &(u32, Option<Box32>)| bounds.is_some() && self.leaf(slot).is_some();
        if edits.len() <= few {
            edits.into_iter().for_each(|(slot, bounds)| self.edit(slot, bounds));
        } else if edits.iter().filter(|edit| !is_move(edit)).count() > few {
            self.rebuild(edits);
        } else {
            edits.retain(|&(slot, bounds)| !self.resize(slot, bounds));
            if !self.bvh.children_are_ordered_after_parents {
                self.bvh.reorder_in_stack_traversal_order();
            }
            self.bvh.refit_all();
            if self.looseness() > MOST_LOOSENING * self.built_looseness {
                self.rebuild(edits);
            } else {
                edits.into_iter().for_each(|(slot, bounds)| self.edit(slot, bounds));
            }
        }
    }

    /// Appends the slots whose boxes overlap `bounds`.
    pub fn overlapping(&self, bounds: &Aabb, slots: &mut Vec<u32>) {
        let bounds = outward(bounds);
        self.find(|node| node.intersect_aabb(&bounds), slots);
    }

    /// Appends the slots whose boxes pass `test`, which must also pass any box around one that it passes.
    #[inline]
    pub fn find(&self, test: impl Fn(&Box32) -> bool, slots: &mut Vec<u32>) {
        let Some(root) = self.bvh.nodes.first().filter(|root| test(root.aabb())) else { return };
        if root.is_leaf() {
            return slots.push(root.first_index);
        }
        let (mut parents, mut level) = (Vec::with_capacity(128), Vec::<[Bvh2Node; 2]>::with_capacity(32));
        parents.push(root.first_index);
        while !parents.is_empty() {
            // Copying a level before testing it lets its cache misses overlap.
            level.clear();
            level
                .extend(parents.iter().map(|&left| [self.bvh.nodes[left as usize], self.bvh.nodes[left as usize + 1]]));
            let (mut queued, mut found) = (0, slots.len());
            parents.resize(2 * level.len(), 0);
            slots.resize(found + 2 * level.len(), 0);
            // No branch on a test: half of them would be mispredicted.
            for child in level.as_flattened() {
                let passes = test(child.aabb());
                (parents[queued], slots[found]) = (child.first_index, child.first_index);
                queued += usize::from(passes & !child.is_leaf());
                found += usize::from(passes & child.is_leaf());
            }
            parents.truncate(queued);
            slots.truncate(found);
        }
    }

    fn leaf(&self, slot: u32) -> Option<usize> {
        self.bvh.primitives_to_nodes.get(slot as usize).filter(|&&leaf| leaf != INVALID).map(|&leaf| leaf as usize)
    }

    /// Changes a leaf's box and nothing above it. False unless the slot had a box and keeps one.
    fn resize(&mut self, slot: u32, bounds: Option<Box32>) -> bool {
        self.leaf(slot).zip(bounds).map(|(leaf, bounds)| self.bvh.nodes[leaf].set_aabb(bounds)).is_some()
    }

    fn edit(&mut self, slot: u32, bounds: Option<Box32>) {
        match (self.leaf(slot), bounds) {
            (Some(leaf), Some(bounds)) => _ = self.bvh.move_leaf(leaf, bounds),
            (Some(leaf), None) => _ = self.bvh.remove_leaf(leaf),
            (None, Some(bounds)) => {
                self.make_room(slot);
                self.bvh.primitives_to_nodes[slot as usize] =
                    self.bvh.insert_leaf(Bvh2Node::new(bounds, 1, slot)) as u32;
            }
            (None, None) => {}
        }
        // Cleared here so that nothing rests on each of the library's edits doing so.
        self.bvh.children_are_ordered_after_parents = false;
    }

    fn make_room(&mut self, slot: u32) {
        let Bvh2 { primitive_indices, primitives_to_nodes, .. } = &mut self.bvh;
        primitive_indices.extend(primitive_indices.len() as u32..=slot);
        primitives_to_nodes.resize(primitive_indices.len(), INVALID);
    }

    fn rebuild(&mut self, edits: Vec<(u32, Option<Box32>)>) {
        puffin::profile_function!();
        for &(slot, _) in &edits {
            if let Some(leaf) = self.leaf(slot) {
                self.bvh.nodes[leaf].prim_count = 0;
            }
        }
        let edited = edits.into_iter().filter_map(|(slot, bounds)| Some(Bvh2Node::new(bounds?, 1, slot)));
        let mut leaves: Vec<Bvh2Node> =
            self.bvh.nodes.iter().copied().filter(Bvh2Node::is_leaf).chain(edited).collect();
        self.bvh = Bvh2 { nodes: build(&mut leaves, 1), children_are_ordered_after_parents: true, ..Bvh2::default() };
        self.make_room(leaves.iter().map(|leaf| leaf.first_index).max().unwrap_or(0));
        for (leaf, node) in self.bvh.nodes.iter_mut().enumerate().filter(|(_, node)| node.is_leaf()) {
            node.first_index = leaves[node.first_index as usize].first_index;
            self.bvh.primitives_to_nodes[node.first_index as usize] = leaf as u32;
        }
        self.bvh.update_parents();
        self.built_looseness = self.looseness();
    }

    /// The area of all boxes over that of the leaves, which is what a query pays for each leaf that it finds.
    fn looseness(&self) -> f64 {
        let mut areas = [f64::MIN_POSITIVE; 2];
        for node in &self.bvh.nodes {
            areas[usize::from(node.is_leaf())] += f64::from(node.aabb().half_area());
        }
        1.0 + areas[0] / areas[1]
    }
}

fn outward(bounds: &Aabb) -> Box32 {
    let narrow = |corner: DVec3| Vec3A::from(corner.clamp(DVec3::splat(-FARTHEST), DVec3::splat(FARTHEST)).as_vec3());
    Box32::new(narrow(bounds.min).map(f32::next_down), narrow(bounds.max).map(f32::next_up))
}

pub(super) fn widened(bounds: &Box32) -> Aabb {
    Aabb { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() }
}
