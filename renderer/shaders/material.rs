//! A custom material's compiled code.

use super::{Modules, ShaderError, built_in, spirv};

/// A material's vertex and surface code, compiled into every pass that draws geometry. It needs no device.
///
/// It goes in a [`CustomMaterial`](crate::scene::CustomMaterial). Clones are cheap, and only they are equal. A renderer
/// keeps its pipelines for as long as a clone exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MaterialShader {
    pub(crate) modules: Modules,
    discards: bool,
}

impl MaterialShader {
    pub(super) fn new(modules: Modules) -> Self {
        // This variant has no `discard` of its own.
        let discards = modules.get(&built_in::GBUFFER_FRAG_DETAILED).is_some_and(spirv::discards);
        Self { modules, discards }
    }

    /// Loads what [`to_bytes`](Self::to_bytes) or `lucerna compile` gave in a build with the same shaders.
    ///
    /// It refuses damaged bytes. But they are code for the device, so take them only from a source that you trust.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ShaderError> {
        Modules::from_bytes(bytes, true).map(Self::new)
    }

    /// Its SPIR-V and its GLSL, as a file's contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        Modules::to_bytes(Some(&self.modules))
    }

    /// The GLSL of its vertex function, unless that is the standard one.
    pub fn vertex_code(&self) -> Option<&str> {
        Some(&*self.modules.code().vertex).filter(|text| !text.is_empty())
    }

    /// The GLSL of its surface function, unless that is the standard one.
    pub fn surface_code(&self) -> Option<&str> {
        Some(&*self.modules.code().surface).filter(|text| !text.is_empty())
    }

    /// Whether its surface code has a `discard`, which cuts holes whatever the material's alpha mode.
    pub fn discards(&self) -> bool {
        self.discards
    }
}
