//! How surfaces look.

use std::sync::Arc;

use glam::Affine2;

use super::pointers::*;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucMaterialId, LucPrepared, LucScene, LucTextureId};
use crate::scene::{AlphaMode, CustomMaterial, Filter, Material, Sampler, Shading, TextureRef, Wrap};
use crate::shaders::MaterialShader;

/// How a surface answers light.
pub type LucShading = u32;
/// glTF's metallic-roughness model.
pub const LUC_SHADING_PHYSICAL: LucShading = 0;
/// Blinn-Phong. The base colour is its diffuse colour.
pub const LUC_SHADING_CLASSIC: LucShading = 1;
/// The base colour, whatever the light.
pub const LUC_SHADING_UNLIT: LucShading = 2;

/// What a surface does with its alpha.
pub type LucAlphaMode = u32;
/// Ignores it.
pub const LUC_ALPHA_OPAQUE: LucAlphaMode = 0;
/// Has holes, in views and shadows, where it is under the cut-off.
pub const LUC_ALPHA_MASK: LucAlphaMode = 1;
/// Covers that share of what is behind it. Each such layer costs more than an opaque picture.
pub const LUC_ALPHA_BLEND: LucAlphaMode = 2;

/// How texels, or mipmaps, are blended.
pub type LucFilter = u32;
/// The nearest two.
pub const LUC_FILTER_LINEAR: LucFilter = 0;
/// The nearest one.
pub const LUC_FILTER_NEAREST: LucFilter = 1;
/// For mipmaps alone: only the full size is read.
pub const LUC_FILTER_NONE: LucFilter = 2;

/// What lies outside a texture's edges.
pub type LucWrap = u32;
/// The texture again.
pub const LUC_WRAP_REPEAT: LucWrap = 0;
/// The texture, flipped each time.
pub const LUC_WRAP_MIRROR: LucWrap = 1;
/// The edge's texels.
pub const LUC_WRAP_CLAMP: LucWrap = 2;

/// A texture as one material uses it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucTextureRef {
    /// Default: none.
    pub texture: LucTextureId,
    /// When a texel is larger than a pixel. Default: linear.
    pub magnify: LucFilter,
    /// When a texel is smaller than a pixel. Default: linear.
    pub minify: LucFilter,
    /// Between mipmaps. Default: linear.
    pub mipmaps: LucFilter,
    /// Along U and V. Default: repeat.
    pub wrap: [LucWrap; 2],
    /// Which of the mesh's UV sets, 0 or 1. Default: 0.
    pub uv_set: u32,
    /// Applied to the UVs: where U goes, where V goes, and an offset. Default: the identity.
    pub transform: [f32; 6],
}

impl LucTextureRef {
    fn used(&self) -> Outcome<Option<TextureRef>> {
        let Some(texture) = self.texture.optional() else { return Ok(None) };
        let filters = [Filter::Linear, Filter::Nearest];
        let wrap = |axis: usize| choose(self.wrap[axis], &[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp], "way to wrap");
        let mut used = TextureRef::from(texture);
        let Sampler { magnify, minify, mipmaps, wrap: wraps, .. } = &mut used.sampler;
        (*magnify, *minify) = (choose(self.magnify, &filters, "filter")?, choose(self.minify, &filters, "filter")?);
        *mipmaps = choose(self.mipmaps, &[Some(Filter::Linear), Some(Filter::Nearest), None], "filter")?;
        *wraps = [wrap(0)?, wrap(1)?];
        used.uv_set = self.uv_set.try_into().unwrap_or(u8::MAX);
        used.transform = Affine2::from_cols_array(&self.transform);
        Ok(Some(used))
    }
}

/// A surface's look. Colours are linear, and each texture multiplies its factor.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucMaterial {
    /// The struct's size in bytes.
    pub size: usize,
    /// Default: physical.
    pub shading: LucShading,
    /// Colour and alpha. Default: white.
    pub base_color: [f32; 4],
    /// Physical: 0 is a dielectric and 1 a metal. Default: 0.
    pub metallic: f32,
    /// Physical: from 0 to 1. Default: 0.5.
    pub roughness: f32,
    /// Classic: the colour of the highlight. Default: black.
    pub specular: [f32; 3],
    /// Classic: the highlight's exponent; 0 turns it off. Default: 0.
    pub shininess: f32,
    /// Whether ambient lights multiply `ambient`, and not the base colour. Default: false.
    pub has_ambient: LucBool,
    /// Default: black.
    pub ambient: [f32; 3],
    /// Radiance added on top of the lit colour. Default: black.
    pub emissive: [f32; 3],
    /// Multiplies the normal texture's X and Y. Default: 1.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1. Default: 1.
    pub occlusion_strength: f32,
    /// Default: opaque.
    pub alpha_mode: LucAlphaMode,
    /// For `LUC_ALPHA_MASK`. Default: 0.5.
    pub alpha_cutoff: f32,
    /// Whether back faces are drawn. Both faces always cast shadows. Default: false.
    pub double_sided: LucBool,
    /// The share of diffuse light that goes straight through, from 0 to 1. Any costs as blending does. Default: 0.
    pub transmission: f32,
    /// Colour and alpha.
    pub base_color_texture: LucTextureRef,
    /// Roughness in green and metallic in blue.
    pub metallic_roughness_texture: LucTextureRef,
    /// Tangent-space normals, green up.
    pub normal_texture: LucTextureRef,
    /// In red, the share of ambient light that arrives.
    pub occlusion_texture: LucTextureRef,
    /// Emitted colour.
    pub emissive_texture: LucTextureRef,
    /// Transmission, in red. With it, the occlusion texture is not used.
    pub transmission_texture: LucTextureRef,
    /// Custom code, from `luc_material_shader_prepare`. Default: none, and the fields below are ignored.
    pub shader: LucPrepared,
    /// What `material_parameter` gives, 4 floats each. Default: none.
    pub parameters: *const f32,
    /// How many there are, at most 256.
    pub parameter_count: usize,
    /// How far the vertex code moves a vertex, in the mesh's own units. Bounds grow by it. Default: 0.
    pub reach: f32,
    /// Whether the code follows the scene's time. Shadows that depend on it are then redrawn with it. Default: false.
    pub animated: LucBool,
}

impl Default for LucMaterial {
    fn default() -> Self {
        let zero: Self = zeroed();
        let untextured = LucTextureRef { transform: Affine2::IDENTITY.to_cols_array(), ..zero.base_color_texture };
        Self {
            size: size_of::<Self>(),
            base_color: [1.0; 4],
            roughness: 0.5,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_cutoff: 0.5,
            base_color_texture: untextured,
            metallic_roughness_texture: untextured,
            normal_texture: untextured,
            occlusion_texture: untextured,
            emissive_texture: untextured,
            transmission_texture: untextured,
            ..zero
        }
    }
}

versioned!(LucMaterial);

impl LucMaterial {
    unsafe fn material(&self) -> Outcome<Material> {
        let shadings = [
            Shading::Physical { metallic: self.metallic, roughness: self.roughness },
            Shading::Classic { specular: self.specular.into(), shininess: self.shininess },
            Shading::Unlit,
        ];
        let alpha_modes = [AlphaMode::Opaque, AlphaMode::Mask(self.alpha_cutoff), AlphaMode::Blend];
        let custom = |shader: Arc<MaterialShader>| {
            vectors(self.parameters, self.parameter_count, "parameters").map(|parameters| CustomMaterial {
                shader: Arc::unwrap_or_clone(shader),
                parameters,
                reach: self.reach,
                animated: self.animated != 0,
            })
        };
        Ok(Material {
            custom: self.shader.optional()?.map(custom).transpose()?,
            shading: choose(self.shading, &shadings, "kind of shading")?,
            base_color: self.base_color.into(),
            ambient: (self.has_ambient != 0).then_some(self.ambient.into()),
            emissive: self.emissive.into(),
            normal_scale: self.normal_scale,
            occlusion_strength: self.occlusion_strength,
            alpha_mode: choose(self.alpha_mode, &alpha_modes, "alpha mode")?,
            double_sided: self.double_sided != 0,
            base_color_texture: self.base_color_texture.used()?,
            metallic_roughness_texture: self.metallic_roughness_texture.used()?,
            normal_texture: self.normal_texture.used()?,
            occlusion_texture: self.occlusion_texture.used()?,
            emissive_texture: self.emissive_texture.used()?,
            transmission: self.transmission,
            transmission_texture: self.transmission_texture.used()?,
            ..Material::default()
        })
    }
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_material_init(material: *mut LucMaterial, size: usize) -> LucStatus {
    guard(|| init(material, size, Default::default()))
}

/// Adds a material, which any number of objects can use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_material_add(
    scene: LucScene,
    material: *const LucMaterial,
    id: *mut LucMaterialId,
) -> LucStatus {
    guard(|| {
        let material = read_versioned(material, "material")?.material()?;
        Out::new(id, "id")?.put(scene.edit(|scene| scene.add_material(material))?.into())
    })
}

/// Replaces a material in every object that uses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_material_replace(
    scene: LucScene,
    id: LucMaterialId,
    material: *const LucMaterial,
) -> LucStatus {
    guard(|| {
        let material = read_versioned(material, "material")?.material()?;
        scene.edit(|scene| scene.replace_material(id.id(), material))
    })
}

/// Removes a material. Parts that use it are drawn with the default one.
#[unsafe(no_mangle)]
pub extern "C" fn luc_material_remove(scene: LucScene, id: LucMaterialId) -> LucStatus {
    guard(|| scene.edit(|scene| scene.remove_material(id.id()).map(drop)))
}
