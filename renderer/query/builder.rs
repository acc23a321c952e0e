//! Builds a tree over boxes from the top down.
//!
//! obvhs's own builder merges only one pair a pass where boxes are equal or nested, which takes quadratic time.

use obvhs::aabb::Aabb as Box32;
use obvhs::bvh2::node::Bvh2Node;

const BINS: usize = 16;
/// Below this depth, splits are even, which bounds the depth and the time for any input.
const UNEVEN_DEPTH: u32 = 40;

/// Returns the nodes, parents before their children. `items` are leaves of one thing each, and are put in the order
/// that the new leaves, of up to `leaf_size` items, index.
pub(super) fn build(items: &mut [Bvh2Node], leaf_size: usize) -> Vec<Bvh2Node> {
    if items.is_empty() {
        return Vec::new();
    }
    let mut nodes = Vec::with_capacity(2 * items.len());
    nodes.push(Bvh2Node::default());
    let mut pending = vec![(0, 0..items.len(), 0)];
    while let Some((node, range, depth)) = pending.pop() {
        let group = &mut items[range.clone()];
        let (bounds, centers) = group.iter().fold((Box32::empty(), Box32::empty()), |(bounds, centers), item| {
            (bounds.union(item.aabb()), centers.union(&Box32::from_point(item.aabb().center())))
        });
        if group.len() <= leaf_size {
            nodes[node] = Bvh2Node::new(bounds, group.len() as u32, range.start as u32);
            continue;
        }
        let uneven = (depth < UNEVEN_DEPTH && group.len() > 4).then(|| split_by_area(group, &centers)).flatten();
        let middle = range.start + uneven.unwrap_or_else(|| split_evenly(group, centers.largest_axis()));
        let left = nodes.len();
        nodes[node] = Bvh2Node::new(bounds, 0, left as u32);
        nodes.extend([Bvh2Node::default(); 2]);
        pending.extend([(left + 1, middle..range.end, depth + 1), (left, range.start..middle, depth + 1)]);
    }
    nodes.shrink_to_fit();
    nodes
}

/// Splits along the longest axis where each side's area times its count is least, unless all centres coincide.
fn split_by_area(items: &mut [Bvh2Node], centers: &Box32) -> Option<usize> {
    let axis = centers.largest_axis();
    let scale = BINS as f32 / centers.diagonal()[axis];
    let bin = |item: &Bvh2Node| (((item.aabb().center_axis(axis) - centers.min[axis]) * scale) as usize).min(BINS - 1);
    let join = |a: (Box32, usize), b: (Box32, usize)| (a.0.union(&b.0), a.1 + b.1);
    let mut below = [(Box32::empty(), 0); BINS];
    for item in &*items {
        below[bin(item)] = join(below[bin(item)], (*item.aabb(), 1));
    }
    let mut above = below;
    for i in 1..BINS {
        below[i] = join(below[i], below[i - 1]);
        above[BINS - 1 - i] = join(above[BINS - 1 - i], above[BINS - i]);
    }
    let cost = |(bounds, count): (Box32, usize)| f64::from(bounds.half_area()) * count as f64;
    let cuts = (1..BINS).filter(|&cut| below[cut - 1].1 > 0 && above[cut].1 > 0);
    let (_, cut) = cuts.map(|cut| (cost(below[cut - 1]) + cost(above[cut]), cut)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut middle = 0;
    for i in 0..items.len() {
        let is_below = bin(&items[i]) < cut;
        items.swap(i, middle);
        middle += usize::from(is_below);
    }
    Some(middle)
}

fn split_evenly(items: &mut [Bvh2Node], axis: usize) -> usize {
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.aabb().center_axis(axis).total_cmp(&b.aabb().center_axis(axis)));
    middle
}
