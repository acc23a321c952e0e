//! `lucerna compile`: custom shaders as a file that the library loads without a compiler.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use lucerna::shaders::{Compiler, Glsl};

use crate::output::OutputFile;

pub const HELP: &str = "\
With --vertex or --surface the file is a material, for MaterialShader::from_bytes. Otherwise it is a renderer's shaders,
for Shaders::from_bytes. Only a build of Lucerna with the same shaders as this one loads it.

Examples:
  lucerna compile --vertex sway.glsl --surface leaf.glsl --out leaf.shader
  lucerna compile --light flicker.glsl --out lights.shader";

#[derive(Args)]
#[command(group(ArgGroup::new("input").required(true).multiple(true)))]
pub struct CompileArgs {
    /// GLSL that defines `material_vertex`
    #[arg(long, value_name = "FILE", group = "input")]
    vertex: Option<PathBuf>,
    /// GLSL that defines `material_surface`
    #[arg(long, value_name = "FILE", group = "input")]
    surface: Option<PathBuf>,
    /// GLSL that defines `light_factor`; a blended material needs the same as its renderer
    #[arg(long, value_name = "FILE", group = "input")]
    light: Option<PathBuf>,
    /// Keep source and line numbers, for Nsight, RGP and RenderDoc
    #[arg(long, group = "input")]
    debug_info: bool,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: &CompileArgs) -> Result<()> {
    let out = OutputFile::new(&args.out)?;
    let read = |path: &Option<PathBuf>| path.as_ref().map(Glsl::read).transpose();
    let compiler = Compiler { light_function: read(&args.light)?, debug_info: args.debug_info, folder: None };
    let bytes = match (read(&args.vertex)?, read(&args.surface)?) {
        (None, None) => compiler.shaders()?.to_bytes(),
        (vertex, surface) => compiler.material(vertex, surface)?.to_bytes(),
    };
    out.write(|file| Ok(file.write_all(&bytes)?))
}
