//! Compiles `shaders-glsl/` to SPIR-V, and gives the shaders the structs and constants of `renderer/layout.rs`.

#[path = "renderer/shaders/checksum.rs"]
mod checksum;
#[path = "renderer/shaders/glsl.rs"]
mod glsl;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use glsl::{Entry, Glsl, Tree};
use spirq::ty::Type;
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
    let mut tree = Tree::default();
    tree.read(Path::new(SHADERS))?;
    tree.files.insert("include/layout.glsl".into(), Glsl { name: "layout.glsl".into(), text: layout });
    fs::write(out.join("layout_checks.rs"), layout_checks(&tree)?)?;

    let sources: Vec<_> = tree.files.iter().map(|(file, source)| (file, &source.text)).collect();
    fs::write(out.join("sources.rs"), format!("&{sources:?}"))?;
    Ok(fs::write(out.join("shaders.rs"), modules(&tree)?)?)
}

/// The contents of `shaders::built_in`.
fn modules(tree: &Tree) -> Fallible<String> {
    let (entries, mut rust) = (tree.entries(), String::new());
    for (index, (entry, spirv)) in entries.iter().zip(tree.compile_all(&entries, |_| true)?).enumerate() {
        let name = entry.name();
        writeln!(rust, "pub static {name}: Shader = Shader {{ name: {name:?}, index: {index}, spirv: &{spirv:?} }};")?;
    }
    let all: String = entries.iter().map(|entry| format!("&{},", entry.name())).collect();
    writeln!(rust, "pub static ALL: &[&Shader] = &[{all}];")?;
    let entries: Vec<_> = entries.iter().map(|entry| (entry.file, entry.variant)).collect();
    writeln!(rust, "#[cfg(feature = \"compile\")] pub const ENTRIES: &[(&str, Option<&str>)] = &{entries:?};")?;
    // Precompiled modules hold whole passes, so any edit outdates them. Line endings depend on the checkout.
    let texts = tree.files.values().map(|source| &*source.text).chain([env!("CARGO_PKG_VERSION")]);
    let interface = checksum::checksum(texts.flat_map(str::bytes).filter(|&byte| byte != b'\r'));
    writeln!(rust, "pub const INTERFACE: u64 = {interface};")?;
    Ok(rust)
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
fn layout_checks(tree: &Tree) -> Fallible<String> {
    let mut probe = String::from("#version 460\n#include \"layout.glsl\"\nvoid main() {}\n");
    for (i, (name, _)) in STRUCTS.iter().enumerate() {
        let rules = if name.ends_with("Uniforms") { "std140" } else { "std430" };
        writeln!(probe, "layout({rules}, binding = {i}) buffer Block{i} {{ {name} items{i}[]; }};")?;
    }
    let mut tree = Tree { unoptimized: true, ..tree.clone() };
    tree.files.insert("probe.comp".into(), Glsl { name: "layout.rs".into(), text: probe });
    let spirv = tree.compile(&Entry { file: "probe.comp", variant: None }, |_| true)?;
    let entries = spirq::ReflectConfig::new().spv(spirv).ref_all_rscs(true).reflect()?;
    let mut checks = Vec::new();
    for variable in entries.into_iter().flat_map(|entry| entry.vars) {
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
