//! Whether triangles enclose a space, so that a ray from outside meets a front face first.

use glam::{IVec3, Vec3};

/// Vertices within this share of the largest coordinate count as one, so that a seam closes despite rounding.
const WELD: f32 = 1.0 / (1 << 20) as f32;

/// True if every edge is used once in each direction, and every part that edges connect faces outward.
pub(super) fn is_solid(positions: &[Vec3], indices: &[u32]) -> bool {
    let welded = weld(positions);
    let triangles = indices.chunks(3).map(|triangle| [0, 1, 2].map(|corner| welded[triangle[corner] as usize]));
    let triangles: Vec<[u32; 3]> = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
    // Each edge, from its lower vertex, with its direction and its triangle.
    let edges = triangles.iter().zip(0..).flat_map(|(&[a, b, c], triangle)| {
        [(a, b), (b, c), (c, a)]
            .map(|(from, to)| (u64::from(from.min(to)) << 32 | u64::from(from.max(to)), from < to, triangle))
    });
    let mut edges: Vec<(u64, bool, u32)> = edges.collect();
    edges.sort_unstable();

    let mut parents: Vec<u32> = (0..triangles.len() as u32).collect();
    for uses in edges.chunk_by(|a, b| a.0 == b.0) {
        let &[(_, false, one), (_, true, other)] = uses else { return false };
        let [one, other] = [one, other].map(|triangle| root(&mut parents, triangle));
        parents[one.max(other) as usize] = one.min(other);
    }
    let mut volumes = vec![None; triangles.len()];
    for (corners, triangle) in triangles.iter().zip(0..) {
        let part = root(&mut parents, triangle) as usize;
        let origin = positions[triangles[part][0] as usize].as_dvec3();
        let [a, b, c] = corners.map(|vertex| positions[vertex as usize].as_dvec3() - origin);
        *volumes[part].get_or_insert(0.0) += a.dot(b.cross(c));
    }
    volumes.into_iter().flatten().all(|volume| volume > 0.0)
}

/// For each vertex, one that stands for all at its place.
fn weld(positions: &[Vec3]) -> Vec<u32> {
    let largest =
        positions.iter().fold(f32::MIN_POSITIVE, |largest, position| largest.max(position.abs().max_element()));
    let place = |position: &Vec3| -> IVec3 { (position / largest / WELD).round().as_ivec3() };
    let mut places: Vec<([i32; 3], u32)> = positions.iter().map(|position| place(position).into()).zip(0..).collect();
    places.sort_unstable();
    let mut welded = vec![0; positions.len()];
    for same in places.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, vertex)| welded[vertex as usize] = same[0].1);
    }
    welded
}

fn root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}
