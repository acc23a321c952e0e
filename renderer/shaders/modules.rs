//! SPIR-V that takes the place of built-in modules, and its file format.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::built_in::{self, INTERFACE};
use super::checksum::checksum;
use super::spirv::{self, Descriptor};
use super::{Shader, ShaderError};
use crate::shared::*;

/// A file is this, the interface, a checksum of the rest, and then sections that each start with their length.
const MAGIC: &[u8; 8] = b"LUCERNAS";

/// What is bound for every pass of a view.
const VIEW_BUFFERS: [u32; 5] = [BIND_SURFACES, BIND_WORDS, BIND_LIGHTS, BIND_LIGHT_POSITIONS, BIND_LIGHT_AXES];

/// The custom GLSL that modules were compiled with. Each is empty if there was none.
#[derive(Default)]
pub(crate) struct Code {
    pub light: String,
    pub vertex: String,
    pub surface: String,
}

impl Code {
    pub fn is_material(&self) -> bool {
        !self.vertex.is_empty() || !self.surface.is_empty()
    }
}

/// Clones are equal, and nothing else is.
#[derive(Clone)]
pub(crate) struct Modules(Arc<Contents>);

struct Contents {
    code: Code,
    /// In the order of the built-in modules. Empty where that one stays.
    spirv: Vec<Vec<u32>>,
}

/// Names some modules without keeping them.
#[derive(Clone)]
pub(crate) struct WeakModules(std::sync::Weak<Contents>);

impl WeakModules {
    pub fn upgrade(&self) -> Option<Modules> {
        self.0.upgrade().map(Modules)
    }

    pub fn is(&self, modules: &Modules) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&modules.0)
    }
}

impl Modules {
    pub fn new(code: Code, spirv: Vec<Vec<u32>>) -> Result<Self, ShaderError> {
        for (shader, words) in built_in::ALL.iter().zip(&spirv).filter(|(_, words)| !words.is_empty()) {
            let given = bindings_given(shader, code.is_material());
            if let Some(&(binding, _)) = spirv::interface(words).bindings.iter().find(|used| !given.contains(used)) {
                return Err(ShaderError::Binding { module: shader.name, binding });
            }
        }
        Ok(Self(Arc::new(Contents { code, spirv })))
    }

    pub fn code(&self) -> &Code {
        &self.0.code
    }

    /// What takes a module's place, if anything does.
    pub fn get(&self, shader: &Shader) -> Option<&[u32]> {
        self.0.spirv.get(shader.index).map(Vec::as_slice).filter(|words| !words.is_empty())
    }

    pub fn downgrade(&self) -> WeakModules {
        WeakModules(Arc::downgrade(&self.0))
    }

    pub fn to_bytes(modules: Option<&Self>) -> Vec<u8> {
        let none = Code::default();
        let code = modules.map_or(&none, Self::code);
        let texts = [&code.light, &code.vertex, &code.surface].map(|text| text.as_bytes().to_vec());
        let words = built_in::ALL.iter().map(|shader| modules.and_then(|it| it.get(shader)).unwrap_or_default());
        let sections =
            texts.into_iter().chain(words.map(|words| words.iter().flat_map(|it| it.to_le_bytes()).collect()));
        let body: Vec<u8> = sections.flat_map(|it| (it.len() as u64).to_le_bytes().into_iter().chain(it)).collect();
        [&MAGIC[..], &INTERFACE.to_le_bytes(), &checksum(body.iter().copied()).to_le_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8], is_material: bool) -> Result<Self, ShaderError> {
        let expected = if is_material { "a file of a compiled material" } else { "a file of a renderer's shaders" };
        let damaged = || ShaderError::Format { expected };
        let mut rest = bytes.strip_prefix(MAGIC).ok_or_else(damaged)?;
        let found = take_number(&mut rest).ok_or_else(damaged)?;
        if found != INTERFACE {
            return Err(ShaderError::Interface { found, own: INTERFACE });
        }
        let (code, spirv) =
            read_body(rest).filter(|(code, _)| code.is_material() == is_material).ok_or_else(damaged)?;
        Self::new(code, spirv)
    }
}

impl PartialEq for Modules {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Modules {}

impl Hash for Modules {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for Modules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(built_in::ALL.iter().filter(|it| self.get(it).is_some()).map(|it| it.name)).finish()
    }
}

/// What is sure to be bound when a module runs.
fn bindings_given(shader: &Shader, is_material: bool) -> Vec<(u32, Option<Descriptor>)> {
    let mut given = spirv::interface(shader.spirv).bindings;
    let view = (BIND_VIEW, Some(Descriptor::UniformBuffer));
    if is_material || given.contains(&view) {
        given.push(view);
        given.extend(VIEW_BUFFERS.map(|binding| (binding, Some(Descriptor::StorageBuffer))));
    }
    if is_material {
        given.extend((0..TEXTURE_COUNT).map(|which| (BIND_TEXTURES + which, Some(Descriptor::SampledImage))));
    }
    given
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
}

fn read_body(mut rest: &[u8]) -> Option<(Code, Vec<Vec<u32>>)> {
    take_number(&mut rest).filter(|&sum| sum == checksum(rest.iter().copied()))?;
    let mut section = || {
        let length = take_number(&mut rest)?;
        rest.split_off(..length.try_into().ok()?)
    };
    let mut text = || String::from_utf8(section()?.to_vec()).ok();
    let code = Code { light: text()?, vertex: text()?, surface: text()? };
    let words = |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Some((code, built_in::ALL.iter().map(|_| section().map(words)).collect::<Option<_>>()?))
}
