//! Custom materials and a light function: whole frames at 1280x720, and compiling.

use anyhow::Result;
use lucerna::glam::{DVec3, Vec4};
use lucerna::scene::{CustomMaterial, Material};
use lucerna::shaders::{Compiler, Glsl, MaterialShader};

use crate::town::Town;
use crate::{Case, timed};

const SWAY: &str = "void material_vertex(inout MaterialVertex vertex) {
    float phase = material_time() + world_from_mesh(vec3(0.0)).x;
    vertex.position.x += material_parameter(0).x * sin(phase) * (vertex.position.y + 1.5);
}";
const FLICKER: &str = "vec3 light_factor(LightSample it) {
    return vec3(0.75 + 0.25 * sin(it.time * light_parameter(it.light, 0u).x));
}";

pub const CASES: &[Case] = &[
    Case { name: "Shaders: blocks with vertex code, paused", sizes: [500, 5000], time: |count| swaying(count, 0.0) },
    Case { name: "Shaders: blocks that sway in the sun", sizes: [500, 5000], time: |count| swaying(count, 0.1) },
    Case { name: "Shaders: lights with a function", sizes: [1000, 10_000], time: flickering },
    Case { name: "Shaders: materials compiled and prepared", sizes: [1, 4], time: compiled },
];

fn sway() -> Result<MaterialShader> {
    Ok(Compiler::default().material(Some(Glsl::new("sway", SWAY)), None)?)
}

/// The time goes on by `step` in each frame.
fn swaying(blocks: usize, step: f32) -> Result<f64> {
    let mut town = Town::new(blocks)?;
    let custom = CustomMaterial { shader: sway()?, parameters: vec![Vec4::X * 0.1], reach: 0.3, animated: true };
    town.scene
        .replace_material(town.block.parts[0].material, Material { custom: Some(custom), ..Material::default() })?;
    town.add_sun()?;
    town.time_frames(|town, round| Ok(town.scene.set_time(step * round as f32)?))
}

fn flickering(lights: usize) -> Result<f64> {
    let mut town = Town::new(500)?;
    let compiler = Compiler { light_function: Some(Glsl::new("flicker", FLICKER)), ..Compiler::default() };
    town.headless.renderer_mut().settings.shaders = compiler.shaders()?;
    for lamp in town.add_lamps(lights, DVec3::ZERO)? {
        town.scene.set_light_parameters(lamp, &[Vec4::X * 20.0 * town.random.f32()])?;
    }
    town.time_frames(|town, round| Ok(town.scene.set_time(round as f32)?))
}

fn compiled(materials: usize) -> Result<f64> {
    let mut town = Town::new(0)?;
    timed(|| (0..materials).try_for_each(|_| Ok(town.headless.renderer_mut().prepare_material(&sway()?)?)))
}
