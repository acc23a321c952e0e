//! Custom materials' code, a light function, and edited passes.
//!
//! Compiling them needs the feature `compile`. Loading what was compiled ahead of time needs none.

pub(crate) mod checksum;
#[cfg(feature = "compile")]
mod compiler;
mod error;
#[cfg(feature = "compile")]
#[allow(dead_code, reason = "`build.rs` uses the rest")]
mod glsl;
mod material;
mod modules;
pub(crate) mod spirv;

#[cfg(feature = "compile")]
pub use compiler::Compiler;
pub use error::ShaderError;
#[cfg(feature = "compile")]
pub use glsl::Glsl;
pub use material::MaterialShader;

pub(crate) use modules::{Modules, WeakModules};

/// Every file of `shaders-glsl/`, and `layout.glsl`, as this build had them.
pub(crate) static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The modules that `build.rs` compiled.
pub(crate) mod built_in {
    use super::Shader;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// A built-in module.
#[derive(Clone, Copy)]
pub(crate) struct Shader {
    name: &'static str,
    /// In `built_in::ALL`.
    index: usize,
    pub spirv: &'static [u32],
}

/// The shader modules of a renderer's passes. The default is the built-in ones. Clones are cheap, and only they are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shaders(pub(crate) Option<Modules>);

impl Shaders {
    /// Loads what [`to_bytes`](Self::to_bytes) gave in a build with the same shaders.
    ///
    /// It refuses damaged bytes. But they are code for the device, so take them only from a source that you trust.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ShaderError> {
        Ok(Self(Some(Modules::from_bytes(bytes, false)?)))
    }

    /// The SPIR-V of the modules that differ from the built-in ones, as a file's contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        Modules::to_bytes(self.0.as_ref())
    }

    /// Whether a material's blended modules light it as these do.
    pub(crate) fn lights_like(&self, material: &MaterialShader) -> bool {
        self.0.as_ref().map_or("", |modules| &modules.code().light) == material.modules.code().light
    }
}
