//! Shaders that `lucerna compile` has made: custom materials, and passes with a custom light function.

use super::assets::prepare;
use super::pointers::*;
use super::status::{Failure, LucStatus, guard};
use super::values::{LucPrepared, LucRenderer, LucScene};
use crate::shaders::{MaterialShader, ShaderError, Shaders};

impl From<ShaderError> for Failure {
    fn from(error: ShaderError) -> Self {
        LucStatus::BadValue.because(error)
    }
}

/// Prepares a custom material's shader, from what `lucerna compile` of the same version wrote.
///
/// Damaged bytes are refused. But they are code for the device, so take them only from a source that you trust.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_material_shader_prepare(
    bytes: *const u8,
    count: usize,
    prepared: *mut LucPrepared,
) -> LucStatus {
    prepare(prepared, || Ok(MaterialShader::from_bytes(slice(bytes, count, "bytes")?)?))
}

/// Builds the pipelines of a material's shader. Otherwise the first frame does that draws with it.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_prepare_material(renderer: LucRenderer, shader: LucPrepared) -> LucStatus {
    renderer.between_frames(|renderer| Ok(renderer.prepare_material(&*shader.get()?)?))
}

/// Gives a renderer the passes that `lucerna compile` wrote for a light function, or with no bytes the built-in ones.
///
/// The next frame rebuilds the pipelines that differ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_set_shaders(renderer: LucRenderer, bytes: *const u8, count: usize) -> LucStatus {
    renderer.between_frames(|renderer| {
        renderer.settings.shaders =
            if count == 0 { Shaders::default() } else { Shaders::from_bytes(slice(bytes, count, "bytes")?)? };
        Ok(())
    })
}

/// Sets the time that animated materials and the light function see, in seconds. Default: 0.
#[unsafe(no_mangle)]
pub extern "C" fn luc_scene_set_time(scene: LucScene, seconds: f32) -> LucStatus {
    guard(|| scene.edit(|scene| scene.set_time(seconds)))
}
