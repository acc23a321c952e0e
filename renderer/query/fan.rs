//! Line segments from one point, which walk a tree together.

use glam::{DVec3, Vec3A, Vec4};
use obvhs::aabb::Aabb as Box32;
use obvhs::bvh2::node::Bvh2Node;
use smallvec::SmallVec;

/// A set of a fan's lines, a bit for each.
pub(super) type Lines = u32;
pub(super) const MOST_LINES: usize = Lines::BITS as usize;

/// The number of each line in the set.
pub(super) fn each(mut lines: Lines) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let line = (lines != 0).then_some(lines.trailing_zeros() as usize);
        lines &= lines.wrapping_sub(1);
        line
    })
}

/// Segments that share their start, ready for tests against boxes, four at a time.
pub(super) struct Fan {
    /// The start, moved up and down by more than all rounding. That grows each box, so that none is missed.
    high_start: Vec3A,
    low_start: Vec3A,
    /// For each four lines, one over their X, Y and Z.
    reciprocals: [[Vec4; 3]; MOST_LINES / 4],
}

impl Fan {
    /// `spans` lead from `start` to each line's end. Only `lines` are read.
    pub fn new(start: DVec3, spans: &[DVec3], lines: Lines) -> Self {
        let mut reciprocals = [[Vec4::ZERO; 3]; MOST_LINES / 4];
        let mut longest = DVec3::ZERO;
        for line in each(lines) {
            longest = longest.max(spans[line].abs());
            let reciprocal = spans[line].as_vec3a().recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
            for axis in 0..3 {
                reciprocals[line / 4][axis][line % 4] = reciprocal[axis];
            }
        }
        let slack = (start.abs() + longest) * f64::from(4.0 * f32::EPSILON) + 1e-20;
        Self { high_start: (start + slack).as_vec3a(), low_start: (start - slack).as_vec3a(), reciprocals }
    }

    /// Those of `lines` that may cross the box.
    #[inline]
    pub fn crossing(&self, bounds: &Box32, lines: Lines) -> Lines {
        let (low, high) = (bounds.min - self.high_start, bounds.max - self.low_start);
        let (mut left, mut crossing) = (lines, 0);
        while left != 0 {
            let four = left.trailing_zeros() / 4;
            let (mut enter, mut exit) = (Vec4::ZERO, Vec4::ONE);
            for (axis, reciprocal) in self.reciprocals[four as usize].into_iter().enumerate() {
                let (a, b) = (reciprocal * low[axis], reciprocal * high[axis]);
                (enter, exit) = (enter.max(a.min(b)), exit.min(a.max(b)));
            }
            crossing |= enter.cmple(exit).bitmask() << (4 * four);
            left &= !(0b1111 << (4 * four));
        }
        crossing & lines
    }
}

/// Leads `lines` to the leaves whose boxes they are `crossing`, each until a leaf says that it is `blocked`.
/// Returns those that were.
#[inline]
pub(super) fn walk(
    nodes: &[Bvh2Node],
    lines: Lines,
    crossing: impl Fn(&Box32, Lines) -> Lines,
    mut blocked: impl FnMut(&Bvh2Node, Lines) -> Lines,
) -> Lines {
    let mut stack: SmallVec<[(&Bvh2Node, Lines); 64]> = SmallVec::new();
    stack.extend(nodes.first().map(|root| (root, crossing(root.aabb(), lines))));
    let mut clear = lines;
    while let Some((node, entered)) = stack.pop() {
        let entered = entered & clear;
        if entered == 0 {
            continue;
        }
        if node.is_leaf() {
            clear &= !blocked(node, entered);
            continue;
        }
        for child in &nodes[node.first_index as usize..][..2] {
            let entering = crossing(child.aabb(), entered);
            if entering != 0 {
                stack.push((child, entering));
            }
        }
    }
    lines & !clear
}
