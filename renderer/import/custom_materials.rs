//! The keys that give a material code of its own.

#[cfg(feature = "compile")]
use std::collections::HashMap;

use glam::Vec4;

use super::ImportOptions;
use super::error::Result;
use crate::scene::CustomMaterial;
use crate::shaders::MaterialShader;
#[cfg(feature = "compile")]
use crate::shaders::{Compiler, Glsl};

/// The GLSL of a vertex and of a surface function.
type Code = [Option<String>; 2];

#[derive(Default)]
pub(super) struct CustomKeys {
    pub code: Code,
    pub parameters: Vec<Vec4>,
    pub reach: f32,
    pub animated: bool,
}

impl CustomKeys {
    pub fn has_code(&self) -> bool {
        self.code.iter().any(Option::is_some)
    }
}

/// Compiles each piece of a file's code once.
pub(super) struct FileShaders {
    #[cfg(feature = "compile")]
    compiler: Option<Compiler>,
    #[cfg(feature = "compile")]
    compiled: HashMap<Code, MaterialShader>,
}

impl FileShaders {
    /// None if the options allow no code.
    pub fn material(&mut self, keys: CustomKeys) -> Result<Option<CustomMaterial>> {
        let CustomKeys { code, parameters, reach, animated } = keys;
        Ok(self.shader(code)?.map(|shader| CustomMaterial { shader, parameters, reach, animated }))
    }
}

#[cfg(feature = "compile")]
impl FileShaders {
    pub fn new(options: &ImportOptions) -> Self {
        Self { compiler: options.compiler.clone(), compiled: HashMap::new() }
    }

    fn shader(&mut self, code: Code) -> Result<Option<MaterialShader>> {
        if let Some(compiler) = self.compiler.as_ref().filter(|_| !self.compiled.contains_key(&code)) {
            let named = |name, text: &Option<String>| text.as_ref().map(|text| Glsl::new(name, text));
            let shader = compiler.material(named("vertex_code", &code[0]), named("surface_code", &code[1]))?;
            self.compiled.insert(code.clone(), shader);
        }
        Ok(self.compiled.get(&code).cloned())
    }
}

#[cfg(not(feature = "compile"))]
impl FileShaders {
    pub fn new(_: &ImportOptions) -> Self {
        Self {}
    }

    fn shader(&mut self, _: Code) -> Result<Option<MaterialShader>> {
        Ok(None)
    }
}
