//! An object taken as flat.

use glam::{DVec3, Vec3};

use crate::scene::{Aabb, Object, Scene, Transform};

/// An object's bounds, as two parallel planes across their thinnest axis.
pub struct Slab {
    pub center: DVec3,
    /// Of unit length, toward the viewer.
    pub normal: DVec3,
    pub half_thickness: f64,
    /// The longer and the shorter of the other two sides.
    pub sides: [f64; 2],
    /// The normal in the object's own space.
    local_normal: Vec3,
}

impl Slab {
    /// `to_eye` is the direction from the bounds' middle to the viewer. None if the bounds have no area.
    pub fn new(bounds: &Aabb, world: &Transform, to_eye: DVec3) -> Option<Self> {
        let linear = world.linear.as_dmat3();
        // With the node's scale, so that a flattened cube counts as flat.
        let half_sides = [0, 1, 2].map(|axis| linear.col(axis) * bounds.extent()[axis]);
        let lengths = DVec3::from(half_sides.map(DVec3::length));
        let [thinnest, u, v] = [0, 1, 2].map(|step| (lengths.min_position() + step) % 3);
        let (center, normal) = (world.point(bounds.center()), half_sides[u].cross(half_sides[v]).try_normalize()?);
        let side = normal.dot(to_eye).signum();
        Some(Self {
            center,
            normal: normal * side,
            half_thickness: half_sides[thinnest].dot(normal).abs(),
            sides: [2.0 * lengths[u].max(lengths[v]), 2.0 * lengths[u].min(lengths[v])],
            local_normal: Vec3::AXES[thinnest] * if world.is_mirrored() { -side } else { side } as f32,
        })
    }

    /// Whether the viewer's side has triangles that are drawn. It stops at the first one.
    pub fn faces_viewer(&self, scene: &Scene, object: &Object) -> bool {
        object.parts.iter().any(|part| {
            let Some(mesh) = scene.mesh(part.mesh) else { return false };
            mesh.rig.is_some()
                || mesh.is_external()
                || scene.material(part.material).is_some_and(|material| material.double_sided)
                || mesh.indices().chunks(3).any(|triangle| {
                    let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions()[triangle[corner] as usize]);
                    (b - a).cross(c - a).dot(self.local_normal) > 0.0
                })
        })
    }

    /// The middle of the face toward the viewer.
    pub fn front(&self) -> DVec3 {
        self.center + self.normal * self.half_thickness
    }

    /// The middle of the other face.
    pub fn back(&self) -> DVec3 {
        self.center - self.normal * self.half_thickness
    }
}
