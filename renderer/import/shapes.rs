//! A mesh that joints and morph targets deform on the CPU.

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::document::{Attributes, MorphTarget};
use super::error::{Item, Result, ensure, refuse, within};
use super::vertices::Vertices;
use crate::scene::{Mesh, SceneError};

/// A vertex's position, normal and tangent, or what a morph target adds to them.
type Frame = [Vec3; 3];

/// All that a shape's vertices depend on.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Pose {
    pub weights: Vec<f32>,
    /// From the mesh as it is bound to the space of its node.
    pub joints: Vec<Affine3A>,
}

pub(super) struct Shape {
    mesh: Mesh,
    rest: Vec<Frame>,
    /// For each target, the vertices that it moves.
    targets: Vec<Vec<(u32, Frame)>>,
    /// One or two sets, each with four joints and their weights for every vertex.
    influences: Vec<Vec<([u16; 4], Vec4)>>,
    /// Its triangles share no vertices, and their normals follow from their corners.
    is_flat: bool,
}

impl Shape {
    /// `vertices` reads the mesh's vertices in their prepared order.
    pub fn new(mesh: Mesh, vertices: &Vertices, targets: &[MorphTarget], is_skinned: bool) -> Result<Self> {
        let data = mesh.to_data();
        let tangent = |vertex: usize| data.tangents.get(vertex).map_or(Vec3::ZERO, |tangent| tangent.truncate());
        let rest: Vec<Frame> =
            (0..data.positions.len()).map(|i| [data.positions[i], data.normals[i], tangent(i)]).collect();
        let targets = targets.iter().enumerate();
        let targets = targets.map(|(i, target)| within(Item("target", i, None), || offsets(vertices, target)));
        let sets = if is_skinned { vec![influences(vertices, 0)?, influences(vertices, 1)?] } else { Vec::new() };
        Ok(Self {
            mesh,
            rest,
            targets: targets.collect::<Result<_>>()?,
            influences: sets.into_iter().filter(|set| !set.is_empty()).collect(),
            is_flat: vertices.attributes.normal.is_none(),
        })
    }

    /// The highest joint that pulls on a vertex.
    pub fn last_joint(&self) -> Option<u16> {
        self.influences.iter().flatten().flat_map(|(joints, _)| *joints).max()
    }

    /// `pose` has all the joints up to [`last_joint`](Self::last_joint).
    pub fn posed(&self, pose: &Pose) -> std::result::Result<Mesh, SceneError> {
        puffin::profile_function!();
        let mut frames = self.rest.clone();
        for (target, &weight) in self.targets.iter().zip(&pose.weights).filter(|(_, weight)| **weight != 0.0) {
            for (vertex, offsets) in target {
                frames[*vertex as usize].iter_mut().zip(offsets).for_each(|(part, offset)| *part += weight * offset);
            }
        }
        if !self.influences.is_empty() {
            frames.iter_mut().enumerate().for_each(|(vertex, frame)| self.skin(vertex, &pose.joints, frame));
        }
        if self.is_flat {
            for corners in self.mesh.indices().chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|i| frames[corners[i] as usize][0].as_dvec3());
                let normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
                corners.iter().for_each(|&vertex| frames[vertex as usize][1] = normal);
            }
        }
        self.mesh.reshaped(&frames)
    }

    fn skin(&self, vertex: usize, joints: &[Affine3A], [position, normal, tangent]: &mut Frame) {
        let (mut blend, mut total) = (Affine3A::ZERO, 0.0);
        for (numbers, weights) in self.influences.iter().map(|set| set[vertex]) {
            for (number, weight) in numbers.into_iter().zip(weights.to_array()) {
                let joint = &joints[usize::from(number)];
                blend.matrix3 += joint.matrix3 * weight;
                blend.translation += joint.translation * weight;
                total += weight;
            }
        }
        if total > 0.0 {
            // Unlike the inverse transpose, the cofactors exist for every matrix.
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = blend.matrix3;
            let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
            *position = blend.transform_point3(*position) / total;
            *normal = cofactors * *normal * blend.matrix3.determinant().signum();
            *tangent = blend.matrix3 * *tangent;
        }
    }
}

fn offsets(vertices: &Vertices, target: &MorphTarget) -> Result<Vec<(u32, Frame)>> {
    let parts: [Vec<Vec3>; 3] = [
        vertices.plain("POSITION", target.position, 3..=3)?,
        vertices.plain("NORMAL", target.normal, 3..=3)?,
        vertices.plain("TANGENT", target.tangent, 3..=4)?,
    ];
    let frame = |vertex: usize| parts.each_ref().map(|part| part.get(vertex).copied().unwrap_or_default());
    let frames = (0..vertices.chosen.len()).map(|vertex| (vertex as u32, frame(vertex)));
    Ok(frames.filter(|(_, frame)| *frame != [Vec3::ZERO; 3]).collect())
}

fn influences(vertices: &Vertices, set: usize) -> Result<Vec<([u16; 4], Vec4)>> {
    let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|name| format!("{name}_{set}"));
    let numbers: Vec<Vec4> = vertices.read(&joints, |of: &Attributes| [of.joints_0, of.joints_1][set], 4..=4)?;
    let shares: Vec<Vec4> = vertices.read(&weights, |of: &Attributes| [of.weights_0, of.weights_1][set], 4..=4)?;
    ensure!(numbers.len() == shares.len(), "it has only one of {joints} and {weights}");
    let influence = |(numbers, shares): (Vec4, Vec4)| {
        // Exporters leave any number where the weight is 0.
        let numbers = Vec4::select(shares.cmpgt(Vec4::ZERO), numbers, Vec4::ZERO);
        let whole = numbers.as_u16vec4();
        if whole.as_vec4() != numbers {
            refuse!("{joints} holds {numbers}, which are not all numbers of joints");
        }
        Ok((whole.to_array(), shares.max(Vec4::ZERO)))
    };
    numbers.into_iter().zip(shares).map(influence).collect()
}
