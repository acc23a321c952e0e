//! Whether triangles enclose a space, so that a ray from outside meets a front face first.

use glam::{IVec3, Vec3};

/// Vertices within this share of the largest coordinate count as one, so that a seam closes despite rounding.
const WELD: f32 = 1.0 / (1 << 20) as f32;

/// True if every edge is used as often in one direction as in the other, and every connected part faces outward.
pub(super) fn is_solid(positions: &[Vec3], indices: &[u32]) -> bool {
    let welded = weld(positions);
    let triangles = || indices.chunks(3).map(|triangle| [0, 1, 2].map(|corner| welded[triangle[corner] as usize]));
    let edges = || triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let sorted = |rising: bool| {
        let kept = edges().filter(|(from, to)| from != to && (from < to) == rising);
        let mut keys: Vec<u64> = kept.map(|(a, b)| u64::from(a.min(b)) << 32 | u64::from(a.max(b))).collect();
        keys.sort_unstable();
        keys
    };
    if sorted(true) != sorted(false) {
        return false;
    }

    let mut parents: Vec<u32> = (0..positions.len() as u32).collect();
    for (from, to) in edges() {
        let [from, to] = [from, to].map(|vertex| root(&mut parents, vertex));
        parents[from.max(to) as usize] = from.min(to);
    }
    let mut volumes = vec![None; positions.len()];
    for triangle in triangles() {
        let part = root(&mut parents, triangle[0]) as usize;
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3() - positions[part].as_dvec3());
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

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
