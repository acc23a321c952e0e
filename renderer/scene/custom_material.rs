//! Materials with code of their own, and the time that the code sees.

use glam::Vec4;

use super::error::{require, require_bounded, require_non_negative};
use super::{Scene, SceneError};
use crate::shaders::MaterialShader;

/// A material's own vertex and surface code, and what the renderer has to know of it.
///
/// The material's other fields still hold: the code is given its factors and textures, and the result is lit by its
/// [`Shading`](super::Shading). Queries on the CPU see the mesh and the material without the code.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomMaterial {
    /// The code. Materials with clones of one shader share pipelines, and share draw calls if they share textures.
    pub shader: MaterialShader,
    /// What `material_parameter` gives; at most [`MAX_PARAMETERS`](Self::MAX_PARAMETERS). An edit costs their upload.
    /// If the code moves vertices or cuts holes, it also costs as much as adding the material's objects. Default: none.
    pub parameters: Vec<Vec4>,
    /// How far the vertex code moves a vertex, in the mesh's own units. Bounds grow by it, and a longer move is cut
    /// short. Default: 0.
    pub reach: f32,
    /// Whether `material_time` follows [`Scene::time`] or is 0. If the code moves vertices or cuts holes, its shadows
    /// are then redrawn whenever the time changes. Default: false.
    pub animated: bool,
}

impl CustomMaterial {
    /// The most parameters of one material.
    pub const MAX_PARAMETERS: usize = 256;

    /// A shader, with the defaults.
    pub fn new(shader: MaterialShader) -> Self {
        Self { shader, parameters: Vec::new(), reach: 0.0, animated: false }
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        require(self.parameters.len() <= Self::MAX_PARAMETERS, "a custom material's parameters", "256 or fewer")?;
        require_bounded(bytemuck::cast_slice(&self.parameters), "a custom material's parameters")?;
        require_non_negative(&[self.reach], "a custom material's reach")
    }
}

impl Scene {
    /// The time that custom materials and the light function see, in seconds. Default: 0.
    pub fn time(&self) -> f32 {
        self.time
    }

    /// Sets that time. Its steps pass a millisecond after 4 hours, so wrap a clock that runs for longer.
    pub fn set_time(&mut self, seconds: f32) -> Result<(), SceneError> {
        require_bounded(&[seconds], "a scene's time")?;
        self.time = seconds;
        Ok(())
    }
}
