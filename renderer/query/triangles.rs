//! A mesh's triangles, arranged for line-of-sight tests.

use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3, Vec3A};
use obvhs::aabb::Aabb as Box32;
use obvhs::bvh2::node::Bvh2Node;

use super::builder::build;
use super::fan::{Fan, Lines, MOST_LINES, each, walk};
use super::tree::widened;
use crate::scene::{Mesh, Transform};

const LEAF_TRIANGLES: usize = 3;

/// A tree over one mesh's triangles. Making one needs no scene or index, so any thread can.
pub struct TriangleTree {
    pub(super) mesh: Arc<Mesh>,
    nodes: Vec<Bvh2Node>,
    /// In the order of the leaves: each triangle's corners, and its number in the mesh.
    triangles: Vec<([Vec3; 3], u32)>,
}

/// Lines of sight from one point, in the world.
pub(super) struct Sight<'a> {
    pub start: DVec3,
    /// From the start to each line's end.
    pub spans: &'a [DVec3],
    /// A triangle whose plane is this near to either end of a line does not block it.
    pub tolerance: f64,
    /// The same lines, for tests against world boxes.
    pub fan: Fan,
}

impl TriangleTree {
    /// Costs `n log n` in triangles, and keeps about 70 bytes for each. Pass a clone of the scene's own `Arc`.
    pub fn new(mesh: Arc<Mesh>) -> Self {
        puffin::profile_function!();
        let triangles: &[[u32; 3]] = bytemuck::cast_slice(mesh.indices());
        let corners = |triangle: u32| triangles[triangle as usize].map(|vertex| mesh.positions()[vertex as usize]);
        let leaf = |triangle| Bvh2Node::new(Box32::from_points(&corners(triangle).map(Vec3A::from)), 1, triangle);
        let mut leaves: Vec<Bvh2Node> = (0..triangles.len() as u32).map(leaf).collect();
        let nodes = build(&mut leaves, LEAF_TRIANGLES);
        let triangles = leaves.iter().map(|leaf| (corners(leaf.first_index), leaf.first_index)).collect();
        Self { mesh, nodes, triangles }
    }

    /// Those of `lines` that the mesh blocks when placed by `world`.
    /// `is_solid` gets a triangle's vertices and their weights where a line meets it.
    pub(super) fn blocked(
        &self,
        world: &Transform,
        sight: &Sight,
        lines: Lines,
        is_solid: impl Fn([u32; 3], DVec3) -> bool,
    ) -> Lines {
        let (linear, start) = (world.linear.as_dmat3(), sight.start - world.translation);
        // Triangles are tested in the world and in f64, so that the tolerance is a length and any transform will do.
        let in_leaf = |leaf: &Bvh2Node, lines: Lines| {
            let mut blocked = 0;
            for &(corners, triangle) in &self.triangles[leaf.first_index as usize..][..leaf.prim_count as usize] {
                let corners = corners.map(|corner| linear * corner.as_dvec3() - start);
                blocked |=
                    sight.meeting(corners, lines & !blocked, |weights| is_solid(self.vertices(triangle), weights));
            }
            blocked
        };
        match trusted_inverse(linear) {
            Some(inverse) => {
                let mut spans = [DVec3::ZERO; MOST_LINES];
                each(lines).for_each(|line| spans[line] = inverse * sight.spans[line]);
                let fan = Fan::new(inverse * start, &spans, lines);
                walk(&self.nodes, lines, |bounds, lines| fan.crossing(bounds, lines), in_leaf)
            }
            // A flattened mesh still casts. The lines cannot go to its space, so its boxes come to theirs.
            None => {
                let in_world = |bounds: &Box32| {
                    let bounds = widened(bounds).transformed(world);
                    Box32::new(bounds.min.as_vec3a(), bounds.max.as_vec3a())
                };
                walk(&self.nodes, lines, |bounds, lines| sight.fan.crossing(&in_world(bounds), lines), in_leaf)
            }
        }
    }

    fn vertices(&self, triangle: u32) -> [u32; 3] {
        bytemuck::cast_slice(self.mesh.indices())[triangle as usize]
    }
}

/// The inverse, unless it is too ill-conditioned to trust or takes lines out of f32's range.
fn trusted_inverse(linear: DMat3) -> Option<DMat3> {
    let size = |matrix: DMat3| matrix.to_cols_array().into_iter().map(f64::abs).sum::<f64>();
    let inverse = linear.inverse();
    (size(inverse) * size(linear) < 1e7 && size(inverse) < 1e12).then_some(inverse)
}

impl Sight<'_> {
    /// Those of `lines` that meet a solid place on either face of a triangle, whose corners are relative to the start.
    #[inline]
    fn meeting(&self, [a, b, c]: [DVec3; 3], lines: Lines, is_solid: impl Fn(DVec3) -> bool) -> Lines {
        // Two triangles get exactly opposite values for the edge that they share, so no line slips between them.
        let edges = [b.cross(c), c.cross(a), a.cross(b)];
        let meets = |&line: &usize| {
            let weights = DVec3::from(edges.map(|edge| edge.dot(self.spans[line])));
            if weights.cmplt(DVec3::ZERO).any() & weights.cmpgt(DVec3::ZERO).any() {
                return false;
            }
            let normal = (b - a).cross(c - a);
            let (before, after) = (normal.dot(a), normal.dot(self.spans[line] - a));
            let crosses = before * after > 0.0 && before.abs().min(after.abs()) > self.tolerance * normal.length();
            crosses && is_solid(weights / weights.element_sum())
        };
        each(lines).filter(meets).fold(0, |met, line| met | 1 << line)
    }
}
