//! Rays against triangles, in float64.

use std::ops::Range;

use lucerna::glam::DVec3;

/// The points `origin + t * direction` for `t` in `span`.
#[derive(Clone)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    pub span: Range<f64>,
}

impl Ray {
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }

    fn meets(&self, bounds: Bounds) -> bool {
        let (a, b) = ((bounds.min - self.origin) / self.direction, (bounds.max - self.origin) / self.direction);
        a.min(b).max_element().max(self.span.start) <= a.max(b).min_element().min(self.span.end)
    }
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// Slightly more than the points' box, so that a flat one has an inside.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        points
            .into_iter()
            .fold(empty, |all, point| Self { min: all.min.min(point - 1e-7), max: all.max.max(point + 1e-7) })
    }
}

pub struct Triangle {
    /// In the world.
    pub corners: [DVec3; 3],
    /// The corners' places in the mesh's lists.
    pub vertices: [usize; 3],
    pub instance: usize,
}

#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub triangle: &'a Triangle,
    pub t: f64,
    /// The corners' barycentric weights.
    pub weights: [f64; 3],
}

impl Triangle {
    /// Points to the side from which the corners run counter-clockwise.
    pub fn winding_normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize()
    }

    fn hit(&self, ray: &Ray) -> Option<Hit<'_>> {
        let [a, b, c] = self.corners;
        let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
        let (p, q) = (ray.direction.cross(ac), from_a.cross(ab));
        let [u, v, t] = [from_a.dot(p), ray.direction.dot(q), ac.dot(q)].map(|volume| volume / ab.dot(p));
        let weights = [1.0 - u - v, u, v];
        // The slack closes the cracks between neighbours.
        let is_inside = weights.iter().all(|&weight| weight >= -1e-12);
        (is_inside && ray.span.contains(&t)).then_some(Hit { triangle: self, t, weights })
    }
}

/// A bounding volume hierarchy.
pub enum Tree {
    Leaf(Vec<Triangle>),
    Fork(Bounds, Box<[Tree; 2]>),
}

impl Tree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        if triangles.len() <= 4 {
            return Self::Leaf(triangles);
        }
        let sum = |triangle: &Triangle| triangle.corners.iter().sum::<DVec3>();
        let spread = Bounds::of(triangles.iter().map(sum));
        let (axis, middle) = ((spread.max - spread.min).max_position(), triangles.len() / 2);
        triangles.select_nth_unstable_by(middle, |a, b| sum(a)[axis].total_cmp(&sum(b)[axis]));
        let bounds = Bounds::of(triangles.iter().flat_map(|triangle| triangle.corners));
        let upper = triangles.split_off(middle);
        Self::Fork(bounds, Box::new([Self::new(triangles), Self::new(upper)]))
    }

    /// Offers the ray's hits to `accept`, in no order, until it takes one. Returns whether it did.
    pub fn any<'a>(&'a self, ray: &Ray, accept: &mut impl FnMut(Hit<'a>) -> bool) -> bool {
        match self {
            Self::Leaf(triangles) => triangles.iter().filter_map(|triangle| triangle.hit(ray)).any(accept),
            Self::Fork(bounds, halves) => ray.meets(*bounds) && halves.iter().any(|half| half.any(ray, accept)),
        }
    }
}
