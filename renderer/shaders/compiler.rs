//! Compiles shaders at run time.

use std::io;
use std::path::{Path, PathBuf};

use super::glsl::{Entry, Glsl, Tree};
use super::modules::{Code, Modules};
use super::{MaterialShader, SOURCES, ShaderError, Shaders, built_in};

impl Glsl {
    /// Text that is in memory, under any name.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ShaderError> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(|cause| ShaderError::Read { path: path.into(), cause })?;
        Ok(Self::new(path.display().to_string(), text))
    }
}

/// Compiles GLSL with shaderc, on all cores. It needs no device, so it can run on any thread while frames go on.
///
/// Only modules that differ from the built-in ones are compiled. All of them take a few seconds of CPU time.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    /// A copy of `shaders-glsl/`, or of a part of it, whose files replace the embedded ones. Default: none.
    pub folder: Option<PathBuf>,
    /// Whether modules carry their source and line numbers, for Nsight, RGP and RenderDoc. They are still optimised.
    /// Default: false.
    pub debug_info: bool,
    /// GLSL that defines `vec3 light_factor(LightSample it)`, which multiplies each light that has
    /// [parameters](crate::scene::Scene::set_light_parameters). Every light then costs one more test. Default: none.
    pub light_function: Option<Glsl>,
}

impl Compiler {
    /// A renderer's shaders, for [`RendererSettings::shaders`](crate::RendererSettings::shaders).
    pub fn shaders(&self) -> Result<Shaders, ShaderError> {
        let (tree, code) = self.tree()?;
        let is_edited = |file: &String| !SOURCES.contains(&(file, &tree.files[file].text));
        let modules = compile(&tree, code, |files| self.debug_info || files.iter().any(is_edited))?;
        Ok(Shaders(Some(modules)))
    }

    /// A custom material's code. `vertex` defines `void material_vertex(inout MaterialVertex vertex)`, and `surface`
    /// defines `SurfaceValues material_surface(SurfacePoint point)`. Either may be left to the standard one.
    ///
    /// It takes about two seconds of CPU time. To be blended, it needs the same light function as its renderer.
    pub fn material(&self, vertex: Option<Glsl>, surface: Option<Glsl>) -> Result<MaterialShader, ShaderError> {
        let (mut tree, mut code) = self.tree()?;
        code.vertex = put(&mut tree, "vertex_code.glsl", vertex);
        code.surface = put(&mut tree, "surface_code.glsl", surface);
        if !code.is_material() {
            return Err(ShaderError::NoCode);
        }
        tree.defines.push("CUSTOM_MATERIAL");
        let runs_the_code = |files: &[String]| files.iter().any(|file| file == "include/custom_material.glsl");
        compile(&tree, code, runs_the_code).map(MaterialShader::new)
    }

    fn tree(&self) -> Result<(Tree, Code), ShaderError> {
        let files = SOURCES.iter().map(|&(file, text)| (file.into(), Glsl::new(format!("shaders-glsl/{file}"), text)));
        let mut tree = Tree { files: files.collect(), debug_info: self.debug_info, ..Tree::default() };
        if let Some(folder) = &self.folder {
            let unread = |cause| ShaderError::Read { path: folder.clone(), cause };
            if tree.read(folder).map_err(unread)? == 0 {
                return Err(unread(io::Error::new(io::ErrorKind::NotFound, "it holds no shaders")));
            }
        }
        tree.defines.extend(self.light_function.is_some().then_some("CUSTOM_LIGHT"));
        let light = put(&mut tree, "light_code.glsl", self.light_function.clone());
        Ok((tree, Code { light, ..Code::default() }))
    }
}

/// Makes custom code, if there is any, the include of that name. Returns its text.
fn put(tree: &mut Tree, include: &str, code: Option<Glsl>) -> String {
    let text = code.as_ref().map(|code| code.text.clone()).unwrap_or_default();
    tree.files.extend(code.map(|code| (format!("include/{include}"), code)));
    text
}

fn compile(tree: &Tree, code: Code, is_wanted: impl Fn(&[String]) -> bool + Sync) -> Result<Modules, ShaderError> {
    puffin::profile_function!();
    // The passes name the built-in modules, whatever other files and variants a folder has.
    let entries: Vec<_> = built_in::ENTRIES.iter().map(|&(file, variant)| Entry { file, variant }).collect();
    Modules::new(code, tree.compile_all(&entries, is_wanted).map_err(located)?)
}

/// Finds the place in messages that start `file:line: error:` or `file: error:`.
fn located(messages: String) -> ShaderError {
    let first = messages.lines().next().unwrap_or_default();
    let place = first.split_once(": error").map_or("", |(place, _)| place);
    let numbered = place.rsplit_once(':').and_then(|(file, line)| Some((file, Some(line.parse().ok()?))));
    let (file, line) = numbered.unwrap_or((place, None));
    ShaderError::Compile { file: file.into(), line, messages: messages.trim_end().into() }
}
