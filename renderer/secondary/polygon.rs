//! Convex polygons, whose corners have a W of 1.

use glam::{DVec3, DVec4};
use smallvec::SmallVec;

use crate::frustum::Volume;

/// The faces of a box, by the corners of `Aabb::corners`.
const FACES: [[usize; 4]; 6] = [[0, 2, 6, 4], [1, 3, 7, 5], [0, 1, 5, 4], [2, 3, 7, 6], [0, 1, 3, 2], [4, 5, 7, 6]];

/// Each of six planes can add a corner to a face.
pub type Polygon = SmallVec<[DVec4; 10]>;

/// The faces of the box with these corners, relative to `origin`.
pub fn faces(corners: [DVec3; 8], origin: DVec3) -> [Polygon; 6] {
    FACES.map(|face| face.iter().map(|&corner| (corners[corner] - origin).extend(1.0)).collect())
}

/// The part that is inside a plane.
pub fn cut(polygon: &Polygon, plane: DVec4) -> Polygon {
    let mut inside = Polygon::new();
    for (from, to) in edges(polygon) {
        let (start, end) = (plane.dot(from), plane.dot(to));
        inside.extend((start >= 0.0).then_some(from));
        inside.extend(((start >= 0.0) != (end >= 0.0)).then(|| from.lerp(to, start / (start - end))));
    }
    inside
}

/// The part that is inside a volume.
pub fn cut_to(polygon: Polygon, volume: &Volume) -> Polygon {
    volume.planes.into_iter().fold(polygon, |polygon, plane| cut(&polygon, plane))
}

pub fn edges(polygon: &Polygon) -> impl Iterator<Item = (DVec4, DVec4)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The mean of the corners.
pub fn middle(polygon: &Polygon) -> DVec4 {
    polygon.iter().sum::<DVec4>() / polygon.len() as f64
}
