//! A host's own axes, handedness, unit of length and clip space.

use glam::{DMat3, DMat4, DVec4, Mat3, Mat4, Vec3};

use super::error::require;
use super::{Attenuation, Camera, Light, MeshData, NodeId, Projection, Scene, SceneError, Transform};

/// What a scene's coordinates mean. Every position and length, in and out, is in the host's own axes and unit.
///
/// A triangle `a, b, c` faces along `(b - a) × (c - a)`. From its front it is counter-clockwise in a right-handed
/// world and clockwise in a left-handed one; [`MeshData::reverse_winding`] serves the other habit.
///
/// No convention costs the device anything. Bakes and lightmaps need the default ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conventions {
    /// The unit vector, in a node's own space, that lights and cameras face. Default: -Z.
    pub forward: Vec3,
    /// The unit vector, across `forward`, that is a camera's top and a rect light's height. Default: +Y.
    pub up: Vec3,
    /// Whether right is `up × forward`, and not `forward × up`. Default: false.
    pub left_handed: bool,
    /// From 1 to 1000: 100 for centimetres. Attenuation coefficients, candela and lux stay in metres. Default: 1.
    pub units_per_metre: f32,
}

impl Default for Conventions {
    fn default() -> Self {
        Self { forward: Vec3::NEG_Z, up: Vec3::Y, left_handed: false, units_per_metre: 1.0 }
    }
}

impl Conventions {
    /// A camera that stands at a transform in these conventions.
    pub fn camera(&self, place: Transform, projection: Projection) -> Camera {
        Camera::new(self.aim(place), projection)
    }

    /// The same place, with -Z forward and +Y up. In a left-handed world that makes it mirrored.
    pub(crate) fn aim(&self, place: Transform) -> Transform {
        let right = if self.left_handed { self.up.cross(self.forward) } else { self.forward.cross(self.up) };
        Transform { linear: place.linear * Mat3::from_cols(right, self.up, -self.forward), ..place }
    }

    /// The light that gives, over distances in world units, what `light` gives over metres.
    ///
    /// The quadratic coefficient stays as it is, so that a light with the inverse square law keeps its faster loop.
    pub(crate) fn in_world_units(&self, light: &Light) -> Light {
        let (Attenuation { constant, linear, .. }, unit) = (light.attenuation, self.units_per_metre);
        let unit = if light.kind.is_local() { unit } else { 1.0 };
        let attenuation = Attenuation { constant: constant * unit * unit, linear: linear * unit, ..light.attenuation };
        Light { power: light.power * unit * unit, attenuation, ..*light }
    }
}

impl Scene {
    /// An empty scene in the host's conventions, which it keeps for life.
    pub fn with_conventions(conventions: Conventions) -> Result<Self, SceneError> {
        let Conventions { forward, up, units_per_metre, .. } = conventions;
        let is_frame = forward.is_normalized() && up.is_normalized() && forward.dot(up).abs() < 1e-4;
        require(is_frame, "forward and up", "unit vectors at a right angle")?;
        require((1.0..=1000.0).contains(&units_per_metre), "units_per_metre", "from 1 to 1000")?;
        Ok(Self { conventions, ..Self::default() })
    }

    /// What its coordinates mean.
    pub fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    /// The world transform of a light or a camera on `node`, with -Z forward and +Y up whatever the conventions.
    pub fn aim(&self, node: NodeId) -> Result<Transform, SceneError> {
        Ok(self.conventions.aim(self.world_transform(node)?))
    }

    pub(crate) fn aim_in_slot(&self, slot: u32) -> Option<Transform> {
        Some(self.conventions.aim(*self.world_in_slot(slot)?))
    }

    pub(crate) fn require_default_conventions(&self, what: &'static str) -> Result<(), SceneError> {
        require(self.conventions == Conventions::default(), what, "in the default conventions")
    }
}

impl MeshData {
    /// Turns each triangle over. Normals and tangents stay as they are. Costs `n` in triangles.
    pub fn reverse_winding(&mut self) {
        if self.topology != super::Topology::Triangles {
            return;
        }
        if self.indices.is_empty() {
            self.indices = (0..self.positions.len() as u32).collect();
        }
        self.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
    }
}

/// The depths that a host's projection gives to its near plane and its far plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthRange {
    /// 0 and 1, the ordinary depth of Vulkan and Direct3D.
    #[default]
    ZeroToOne,
    /// -1 and 1, as in OpenGL.
    MinusOneToOne,
    /// 1 and 0, as Lucerna stores it.
    Reversed,
}

/// What a host's projection matrices map to. The default is Vulkan's: ordinary depth, and +Y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClipSpace {
    /// Default: 0 to 1.
    pub depth: DepthRange,
    /// Whether +Y is the top of the picture, as in Direct3D and OpenGL. Default: false.
    pub y_up: bool,
}

impl Camera {
    /// The camera of a host's two matrices, which multiply column vectors. View space may have any axes and hand.
    pub fn from_matrices(view_from_world: DMat4, clip_from_view: Mat4, clip: ClipSpace) -> Result<Self, SceneError> {
        let is_affine = view_from_world.row(3).abs_diff_eq(DVec4::W, 1e-6) && view_from_world.determinant().is_normal();
        require(is_affine, "a view matrix", "affine and invertible")?;
        let view_from_relative = DMat3::from_mat4(view_from_world);
        let translation = view_from_relative.inverse() * -view_from_world.w_axis.truncate();

        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_view.as_dmat4().row(row));
        let z = match clip.depth {
            DepthRange::ZeroToOne => w - z,
            DepthRange::MinusOneToOne => (w - z) / 2.0,
            DepthRange::Reversed => z,
        };
        let reversed = DMat4::from_cols(x, if clip.y_up { -y } else { y }, z, w).transpose();
        let clip_from_relative = reversed * DMat4::from_mat3(view_from_relative);
        require(clip_from_relative.determinant().is_normal(), "a projection", "invertible")?;

        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row).truncate());
        // Parallel rays have no w to tell their direction; depth falls along them.
        let back = (-w).try_normalize().unwrap_or_else(|| x.cross(y).normalize() * x.cross(y).dot(z).signum());
        let right = x.reject_from_normalized(back).normalize();
        let up = back.cross(right) * -back.cross(right).dot(y).signum();
        let axes = DMat3::from_cols(right, up, back);
        // What rounding leaves of a zero would tilt an infinite far plane, or give parallel rays an eye.
        let rows = [0, 1, 2, 3].map(|row| {
            let row = clip_from_relative.row(row);
            let (turned, noise) = (axes.transpose() * row.truncate(), 1e-12 * row.truncate().length());
            turned.map(|entry| if entry.abs() < noise { 0.0 } else { entry }).extend(row.w).to_array()
        });
        let projection = Projection::Matrix(DMat4::from_cols_array_2d(&rows).transpose().as_mat4());
        let camera = Self::new(Transform { translation, linear: axes.as_mat3() }, projection);
        camera.check().map(|()| camera)
    }
}
