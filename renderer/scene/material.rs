//! How surfaces look.

use glam::{Affine2, Vec3, Vec4};

use super::error::{require, require_bounded, require_non_negative, require_unit};
use super::{CustomMaterial, Scene, SceneError, TextureId};

/// How a surface answers light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    /// glTF's metallic-roughness model.
    Physical {
        /// 0 is a dielectric and 1 a metal.
        metallic: f32,
        /// From 0 to 1; values under 0.045 count as 0.045.
        roughness: f32,
    },
    /// Ogre's Blinn-Phong. The base colour is its diffuse colour.
    Classic {
        /// The linear colour of the highlight.
        specular: Vec3,
        /// The highlight's exponent; 0 turns it off.
        shininess: f32,
    },
    /// The base colour, whatever the light.
    Unlit,
}

/// What a surface does with its alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Ignores it.
    Opaque,
    /// Has holes, in views and shadows, where alpha is under this cut-off.
    Mask(f32),
    /// Covers that share of what is behind it, and casts shadows where it is 0.5 or more.
    ///
    /// Such surfaces are sorted on the CPU and lit one by one, so each layer costs more than an opaque picture.
    Blend,
}

impl AlphaMode {
    /// The alpha under which a shadow has holes.
    pub(crate) fn cutoff(self) -> Option<f32> {
        match self {
            Self::Opaque => None,
            Self::Mask(cutoff) => Some(cutoff),
            Self::Blend => Some(0.5),
        }
    }
}

/// How texels are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// The nearest two along each axis.
    #[default]
    Linear,
}

/// What lies outside a texture's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture, flipped each time.
    Mirror,
    /// The edge's texels.
    Clamp,
}

/// How a texture is read. The default is trilinear and repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// When a texel is larger than a pixel.
    pub magnify: Filter,
    /// When a texel is smaller than a pixel.
    pub minify: Filter,
    /// Between mipmaps, if the texture has them; `None` reads only the full size.
    pub mipmaps: Option<Filter>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mipmaps: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// A texture as one material uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureRef {
    /// The image.
    pub texture: TextureId,
    /// How it is read.
    pub sampler: Sampler,
    /// Which of the mesh's UV sets, 0 or 1. Default: 0.
    pub uv_set: u8,
    /// Applied to the UVs. Default: identity.
    pub transform: Affine2,
}

impl From<TextureId> for TextureRef {
    fn from(texture: TextureId) -> Self {
        Self { texture, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}

/// A surface's look. Colours are linear, and each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Default: physical, metallic 0, roughness 0.5.
    pub shading: Shading,
    /// Colour and alpha. Default: white.
    pub base_color: Vec4,
    /// What ambient lights multiply. Default: the base colour, with its texture.
    pub ambient: Option<Vec3>,
    /// Radiance added on top of the lit colour. Default: black.
    pub emissive: Vec3,
    /// Multiplies the normal texture's X and Y. Default: 1.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1. Default: 1.
    pub occlusion_strength: f32,
    /// Default: opaque.
    pub alpha_mode: AlphaMode,
    /// The share of diffuse light that goes straight through instead, tinted by the base colour, from 0 to 1.
    ///
    /// Above 0 the surface costs what a blended one does, and from 0.5 it casts no shadow. Default: 0.
    pub transmission: f32,
    /// Whether back faces are drawn. Both faces always cast shadows. Default: false.
    pub double_sided: bool,
    /// Colour and alpha.
    pub base_color_texture: Option<TextureRef>,
    /// Roughness in green and metallic in blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// Tangent-space normals, green up. Where blue is 0, as in a format with two channels, Z follows from X and Y.
    pub normal_texture: Option<TextureRef>,
    /// In red, the share of ambient light that arrives.
    pub occlusion_texture: Option<TextureRef>,
    /// Emitted colour.
    pub emissive_texture: Option<TextureRef>,
    /// In red. With it, the occlusion texture is not used.
    pub transmission_texture: Option<TextureRef>,
    /// Vertex and surface code of its own, which has its own pipelines. Default: none.
    pub custom: Option<CustomMaterial>,
}

impl Default for Material {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Material {
    pub(crate) const DEFAULT: Self = Self {
        shading: Shading::Physical { metallic: 0.0, roughness: 0.5 },
        base_color: Vec4::ONE,
        ambient: None,
        emissive: Vec3::ZERO,
        normal_scale: 1.0,
        occlusion_strength: 1.0,
        alpha_mode: AlphaMode::Opaque,
        transmission: 0.0,
        double_sided: false,
        base_color_texture: None,
        metallic_roughness_texture: None,
        normal_texture: None,
        occlusion_texture: None,
        emissive_texture: None,
        transmission_texture: None,
        custom: None,
    };

    /// An untextured metallic-roughness material.
    pub fn physical(color: Vec3, metallic: f32, roughness: f32) -> Self {
        Self { shading: Shading::Physical { metallic, roughness }, base_color: color.extend(1.0), ..Self::DEFAULT }
    }

    /// An untextured Blinn-Phong material.
    pub fn classic(diffuse: Vec3, specular: Vec3, shininess: f32) -> Self {
        Self { shading: Shading::Classic { specular, shininess }, base_color: diffuse.extend(1.0), ..Self::DEFAULT }
    }

    /// Whether what is behind it shows through.
    pub(crate) fn is_blended(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend || self.transmission > 0.0
    }

    /// Whether its shadow has holes.
    pub(crate) fn is_masked(&self) -> bool {
        self.alpha_mode.cutoff().is_some() || self.custom.as_ref().is_some_and(|custom| custom.shader.discards())
    }

    /// Its custom code, if that decides which points the surface covers.
    pub(crate) fn shaping_code(&self) -> Option<&CustomMaterial> {
        self.custom.as_ref().filter(|custom| custom.shader.vertex_code().is_some() || self.is_masked())
    }

    /// Whether its emission differs from point to point.
    pub(crate) fn varies_emission(&self, scene: &Scene) -> bool {
        let has_code = self.custom.as_ref().is_some_and(|custom| custom.shader.surface_code().is_some());
        let has_texture = self.emissive_texture.is_some_and(|used| scene.texture(used.texture).is_some());
        self.emissive != Vec3::ZERO && (has_code || has_texture)
    }

    pub(crate) fn casts_shadows(&self) -> bool {
        self.transmission < 0.5
    }

    /// Base colour, metallic-roughness, normal, occlusion and emissive, as shaders bind them, and transmission.
    pub(crate) fn textures(&self) -> [Option<&TextureRef>; 6] {
        [
            self.base_color_texture.as_ref(),
            self.metallic_roughness_texture.as_ref(),
            self.normal_texture.as_ref(),
            self.occlusion_texture.as_ref(),
            self.emissive_texture.as_ref(),
            self.transmission_texture.as_ref(),
        ]
    }

    pub(super) fn textures_mut(&mut self) -> [&mut Option<TextureRef>; 6] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
            &mut self.transmission_texture,
        ]
    }

    /// The textures that still exist and have an effect.
    pub(crate) fn drawn_textures(&self, scene: &Scene) -> [Option<&TextureRef>; 5] {
        let [mut textures @ .., _] =
            self.textures().map(|used| used.filter(|used| scene.texture(used.texture).is_some()));
        let [_, metallic_roughness, _, occlusion, emissive] = &mut textures;
        *occlusion = self.drawn_transmission_texture(scene).or(*occlusion);
        metallic_roughness.take_if(|_| !matches!(self.shading, Shading::Physical { .. }) && self.custom.is_none());
        emissive.take_if(|_| self.emissive == Vec3::ZERO && self.custom.is_none());
        textures
    }

    pub(crate) fn drawn_transmission_texture(&self, scene: &Scene) -> Option<&TextureRef> {
        self.transmission_texture
            .as_ref()
            .filter(|used| self.transmission > 0.0 && scene.texture(used.texture).is_some())
    }

    /// Whether objects can swap one for the other and stay in their batches, with the same shadows.
    pub(super) fn draws_like(&self, other: &Self) -> bool {
        let traits = |it: &Self| {
            let alpha = (it.alpha_mode, (it.alpha_mode != AlphaMode::Opaque).then_some(it.base_color.w));
            (
                alpha,
                [it.transmission > 0.0, it.casts_shadows()],
                it.double_sided,
                it.emissive == Vec3::ZERO,
                std::mem::discriminant(&it.shading),
            )
        };
        let same_code = self.custom.as_ref().map(|it| &it.shader) == other.custom.as_ref().map(|it| &it.shader);
        // Such code may read any value.
        let same_shape = self.shaping_code().is_none() || self == other;
        self.textures() == other.textures() && traits(self) == traits(other) && same_code && same_shape
    }

    pub(super) fn texture_ids(&self) -> impl Iterator<Item = TextureId> + '_ {
        self.textures().into_iter().flatten().map(|used| used.texture)
    }

    pub(super) fn check(&self) -> Result<(), SceneError> {
        match self.shading {
            Shading::Physical { metallic, roughness } => {
                require_unit(&[metallic, roughness], "metallic and roughness")?
            }
            Shading::Classic { specular, shininess } => {
                require_non_negative(&specular.to_array(), "a material's specular colour")?;
                require_non_negative(&[shininess], "shininess")?;
            }
            Shading::Unlit => {}
        }
        require_non_negative(&self.base_color.to_array(), "a base colour")?;
        require_non_negative(&self.ambient.unwrap_or_default().to_array(), "a material's ambient colour")?;
        require_non_negative(&self.emissive.to_array(), "an emissive colour")?;
        require_bounded(&[self.normal_scale], "a normal texture's scale")?;
        require_unit(&[self.occlusion_strength], "an occlusion texture's strength")?;
        require_unit(&[self.transmission], "transmission")?;
        if let AlphaMode::Mask(cutoff) = self.alpha_mode {
            require_non_negative(&[cutoff], "an alpha cut-off")?;
        }
        for used in self.textures().into_iter().flatten() {
            require(used.uv_set < 2, "a texture's UV set", "0 or 1")?;
            require_bounded(&used.transform.to_cols_array(), "a texture's transform")?;
        }
        self.custom.as_ref().map_or(Ok(()), CustomMaterial::check)
    }
}
