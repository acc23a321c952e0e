//! Axis-aligned boxes.

use glam::{BVec3, DVec3};

use super::Transform;

/// An axis-aligned box. It is empty where `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Aabb {
    pub(crate) fn grown(self, by: f32) -> Self {
        Self { min: self.min - f64::from(by), max: self.max + f64::from(by) }
    }

    /// Holds no point.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box that reaches `extent` to each side of `center`.
    pub fn around(center: DVec3, extent: DVec3) -> Self {
        Self { min: center - extent, max: center + extent }
    }

    /// The smallest box that holds the points.
    pub fn of_points(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// Half the size along each axis.
    pub fn extent(&self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    /// The radius of the sphere through the corners.
    pub fn radius(&self) -> f64 {
        self.extent().length()
    }

    /// The eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that both hold.
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The squared distance from `point` to the box; 0 inside.
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length_squared()
    }

    /// The smallest box that holds this one once transformed.
    pub fn transformed(&self, transform: &Transform) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::around(transform.point(self.center()), transform.linear.abs().as_dmat3() * self.extent())
    }
}

/// Splits `items` along their longest axis, again and again, into groups of `size` that lie close together.
/// Only the last group can be smaller, and groups that follow each other are near each other.
pub(crate) fn split_spatially<T>(
    items: &mut [T],
    size: usize,
    position: &impl Fn(&T) -> DVec3,
    group: &mut impl FnMut(&mut [T]),
) {
    if items.len() <= size {
        return group(items);
    }
    let axis = Aabb::of_points(items.iter().map(position)).extent().max_position();
    let middle = items.len().div_ceil(size) / 2 * size;
    items.select_nth_unstable_by(middle, |a, b| position(a)[axis].total_cmp(&position(b)[axis]));
    let (low, high) = items.split_at_mut(middle);
    split_spatially(low, size, position, group);
    split_spatially(high, size, position, group);
}
