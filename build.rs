//! Compiles `shaders-glsl/` to SPIR-V, and gives the shaders the structs and constants of `renderer/layout.rs`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};
use spirq::ty::{DescriptorType, Type};
use spirq::var::Variable;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;
/// A struct's name, and its fields' names and Rust types.
type Struct = (&'static str, &'static [(&'static str, &'static str)]);

const SHADERS: &str = "shaders-glsl";

/// The build-time reading of `layout.rs`: names and types as text. `renderer/shared.rs` has the Rust reading.
macro_rules! shared {
    (
        $($(#[$constant_doc:meta])* const $constant:ident: u32 = $value:expr;)*
        @structs
        $($(#[$struct_doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $(const $constant: u32 = $value;)*
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($constant), $constant)),*];
        const STRUCTS: &[Struct] = &[$((stringify!($name), &[$((stringify!($field), stringify!($type))),*])),*];
    };
}
include!("renderer/layout.rs");

fn main() {
    println!("cargo::rerun-if-changed={SHADERS}");
    if let Err(error) = build() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
        process::exit(1);
    }
}

fn build() -> Fallible {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let layout = layout_glsl()?;
    fs::write(out.join("layout.glsl"), &layout)?;
    fs::write(out.join("layout_checks.rs"), layout_checks(&layout)?)?;

    let mut modules = String::new();
    let mut paths: Vec<PathBuf> = fs::read_dir(SHADERS)?.map(|entry| Ok(entry?.path())).collect::<Fallible<_>>()?;
    paths.sort();
    for path in paths {
        let kind = match path.extension().and_then(|extension| extension.to_str()) {
            Some("comp") => ShaderKind::Compute,
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            _ => continue,
        };
        let (source, file) = (fs::read_to_string(&path)?, path.file_name().unwrap_or_default().to_string_lossy());
        // A line `// variants: A B` asks for one more module for each word, compiled with that word defined.
        let variants = source.lines().find_map(|line| line.strip_prefix("// variants:")).unwrap_or_default();
        for define in [None].into_iter().chain(variants.split_whitespace().map(Some)) {
            let name = [Some(&*file), define].into_iter().flatten().collect::<Vec<_>>().join("_").replace('.', "_");
            let spirv = compile(&source, &path, kind, define, &layout, OptimizationLevel::Performance)?;
            let bindings = bindings(&spirv)?;
            writeln!(
                modules,
                "pub const {}: Shader = Shader {{ bindings: &[{bindings}], spirv: &{spirv:?} }};",
                name.to_uppercase()
            )?;
        }
    }
    Ok(fs::write(out.join("shaders.rs"), modules)?)
}

fn compile(
    source: &str,
    path: &Path,
    kind: ShaderKind,
    define: Option<&str>,
    layout: &str,
    optimization: OptimizationLevel,
) -> Fallible<Vec<u32>> {
    let mut options = CompileOptions::new()?;
    // SPIR-V 1.6 would need more device features for `discard` and workgroup sizes, and gains nothing here.
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_optimization_level(optimization);
    options.set_warnings_as_errors();
    if let Some(define) = define {
        options.add_macro_definition(define, None);
    }
    options.set_include_callback(|name, _, _, _| {
        let resolved_name = format!("{SHADERS}/include/{name}");
        let content = if name == "layout.glsl" { Ok(layout.to_owned()) } else { fs::read_to_string(&resolved_name) };
        Ok(ResolvedInclude { content: content.map_err(|error| error.to_string())?, resolved_name })
    });
    match Compiler::new()?.compile_into_spirv(source, kind, &path.to_string_lossy(), "main", Some(&options)) {
        Ok(artifact) => Ok(artifact.as_binary().to_vec()),
        Err(shaderc::Error::CompilationError(_, messages)) => Err(messages.into()),
        Err(error) => Err(format!("{}: {error}", path.display()).into()),
    }
}

fn variables(spirv: &[u32]) -> Fallible<Vec<Variable>> {
    let entries = spirq::ReflectConfig::new().spv(spirv).ref_all_rscs(true).reflect()?;
    Ok(entries.into_iter().flat_map(|entry| entry.vars).collect())
}

/// The bindings that a module uses, as Rust.
fn bindings(spirv: &[u32]) -> Fallible<String> {
    let mut bindings = BTreeMap::new();
    for variable in variables(spirv)? {
        if let Variable::Descriptor { desc_bind, desc_ty, .. } = variable {
            let kind = match desc_ty {
                DescriptorType::UniformBuffer() => "UNIFORM_BUFFER",
                DescriptorType::StorageBuffer(_) => "STORAGE_BUFFER",
                DescriptorType::CombinedImageSampler() => "COMBINED_IMAGE_SAMPLER",
                DescriptorType::StorageImage(_) => "STORAGE_IMAGE",
                other => return Err(format!("no pipeline takes a descriptor of type {other:?}").into()),
            };
            bindings.insert(desc_bind.bind(), format!("({}, DescriptorType::{kind}),", desc_bind.bind()));
        }
    }
    Ok(bindings.into_values().collect())
}

fn layout_glsl() -> Fallible<String> {
    let mut glsl = String::from("#ifndef LAYOUT_GLSL\n#define LAYOUT_GLSL\n");
    for (name, value) in CONSTANTS {
        writeln!(glsl, "const uint {name} = {value}u;")?;
    }
    for (name, fields) in STRUCTS {
        writeln!(glsl, "struct {name} {{")?;
        for (field, rust) in *fields {
            let (element, length) = rust.trim_matches(['[', ']']).split_once(';').unwrap_or((rust, ""));
            let glsl_type = match element.trim() {
                "f32" => "float".into(),
                "u32" => "uint".into(),
                "i32" => "int".into(),
                glam if glam.contains("Vec") || glam.starts_with("Mat") => glam.to_lowercase(),
                shared => shared.to_owned(),
            };
            let length = if length.is_empty() { String::new() } else { format!("[{}]", length.trim()) };
            writeln!(glsl, "    {glsl_type} {field}{length};")?;
        }
        writeln!(glsl, "}};")?;
    }
    Ok(glsl + "#endif\n")
}

/// Rust assertions that each struct has the offsets and the stride that the SPIR-V gives it.
fn layout_checks(layout: &str) -> Fallible<String> {
    let mut probe = String::from("#version 460\n#include \"layout.glsl\"\nvoid main() {}\n");
    for (i, (name, _)) in STRUCTS.iter().enumerate() {
        let rules = if name.ends_with("Uniforms") { "std140" } else { "std430" };
        writeln!(probe, "layout({rules}, binding = {i}) buffer Block{i} {{ {name} items{i}[]; }};")?;
    }
    let spirv = compile(&probe, Path::new("layout.rs"), ShaderKind::Compute, None, layout, OptimizationLevel::Zero)?;
    let mut checks = Vec::new();
    for variable in variables(&spirv)? {
        let Variable::Descriptor { desc_bind, ty: Type::Struct(block), .. } = variable else { continue };
        let (name, fields) = STRUCTS[desc_bind.bind() as usize];
        let Type::Array(array) = &block.members[0].ty else { continue };
        let (Type::Struct(reflected), Some(stride)) = (&*array.element_ty, array.stride) else { continue };
        let mut check = format!("const _: () = assert!(size_of::<{name}>() == {stride});\n");
        for ((field, _), member) in fields.iter().zip(&reflected.members) {
            let offset = member.offset.ok_or("a member has no offset")?;
            writeln!(check, "const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});")?;
        }
        checks.push(check);
    }
    if checks.len() != STRUCTS.len() {
        return Err("the SPIR-V does not describe every shared struct".into());
    }
    Ok(checks.concat())
}
