//! Turns a glTF material, with its textures and samplers, into ours.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::assets::Assets;
use super::custom_materials::CustomKeys;
use super::document::{self, TextureInfo, Whole};
use super::error::{Item, Result, refuse, within};
use super::keys::{Key, Keys, boolean, color, floats, list, number, text};
use super::specular_glossiness::{Output, SpecularGlossiness};
use super::textures::{Recipe, Texels};
use crate::scene::{AlphaMode, ColorSpace, Filter, Material, MaterialId, Sampler, Scene, Shading, TextureRef, Wrap};

/// glTF's codes, with the default first. A filter is that between texels, and that between mipmaps.
pub(super) const FILTERS: [(u32, (Filter, Option<Filter>)); 6] = [
    (9987, (Filter::Linear, Some(Filter::Linear))),
    (9728, (Filter::Nearest, None)),
    (9729, (Filter::Linear, None)),
    (9984, (Filter::Nearest, Some(Filter::Nearest))),
    (9985, (Filter::Linear, Some(Filter::Nearest))),
    (9986, (Filter::Nearest, Some(Filter::Linear))),
];
pub(super) const WRAPS: [(u32, Wrap); 3] = [(10497, Wrap::Repeat), (33648, Wrap::Mirror), (33071, Wrap::Clamp)];

#[derive(Default)]
struct Extra {
    shininess: Option<f32>,
    specular: Option<Vec3>,
    ambient: Option<Vec3>,
    custom: CustomKeys,
}

const KEYS: &[Key<Extra>] = &[
    ("shininess", |to, value| number(value).map(|value| to.shininess = Some(value))),
    ("specular", |to, value| color(value).map(|value| to.specular = Some(value))),
    ("ambient", |to, value| color(value).map(|value| to.ambient = Some(value))),
    ("vertex_code", |to, value| text(value).map(|code| to.custom.code[0] = Some(code.into()))),
    ("surface_code", |to, value| text(value).map(|code| to.custom.code[1] = Some(code.into()))),
    ("parameters", |to, value| {
        list(value, |it| floats(it, "[x, y, z, w]").map(Vec4::from)).map(|all| to.custom.parameters = all)
    }),
    ("reach", |to, value| number(value).map(|value| to.custom.reach = value)),
    ("animated", |to, value| boolean(value).map(|value| to.custom.animated = value)),
];

/// Adds a material that exists, or glTF's default one.
pub(super) fn add(
    assets: &mut Assets,
    scene: &mut Scene,
    (index, is_unlit): (Option<Whole>, bool),
) -> Result<MaterialId> {
    let lit = |material: Material| if is_unlit { Material { shading: Shading::Unlit, ..material } } else { material };
    let Some(index) = index else { return Ok(scene.add_material(lit(Material::physical(Vec3::ONE, 1.0, 1.0)))?) };
    let source = &assets.document.materials[index.get()];
    within(Item("material", index.get(), source.name.as_deref()), || {
        let material = Converter { assets, scene }.material(source)?;
        Ok(scene.add_material(lit(material))?)
    })
}

/// An image, and how a material maps it.
#[derive(Clone, Copy)]
struct Mapped {
    image: Whole,
    sampler: Sampler,
    uv_set: u8,
    transform: Affine2,
}

struct Converter<'a, 'file> {
    assets: &'a mut Assets<'file>,
    scene: &'a mut Scene,
}

impl Converter<'_, '_> {
    fn material(&mut self, source: &document::Material) -> Result<Material> {
        let alpha_mode = match source.alpha_mode {
            document::AlphaMode::Opaque => AlphaMode::Opaque,
            document::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            document::AlphaMode::Blend => AlphaMode::Blend,
        };
        let emissive_texture = self.plain(&source.emissive_texture, ColorSpace::Srgb)?;
        // Without the texture that says where, the whole surface would glow.
        let lost_emission = source.emissive_texture.is_some() && emissive_texture.is_none();
        let strength = if lost_emission { 0.0 } else { source.extensions.emission.emissive_strength.unwrap_or(1.0) };
        let mut material = Material {
            alpha_mode,
            double_sided: source.double_sided,
            emissive: Vec3::from(source.emissive_factor) * strength,
            emissive_texture,
            normal_scale: source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
            normal_texture: self.plain(&source.normal_texture, ColorSpace::Linear)?,
            occlusion_strength: unit(source.occlusion_texture.as_ref().and_then(|info| info.strength)),
            occlusion_texture: self.plain(&source.occlusion_texture, ColorSpace::Linear)?,
            transmission: source.extensions.transmission.transmission_factor.clamp(0.0, 1.0),
            transmission_texture: self
                .plain(&source.extensions.transmission.transmission_texture, ColorSpace::Linear)?,
            ..Material::default()
        };
        match &source.extensions.specular_glossiness {
            Some(model) => self.specular_glossiness(model, &mut material)?,
            None => self.metallic_roughness(&source.pbr_metallic_roughness, &mut material)?,
        }

        let mut extra = Extra::default();
        Keys::read(source.extras)?.apply(KEYS, &mut extra)?;
        material.ambient = extra.ambient;
        if extra.custom.has_code() {
            material.custom = self.assets.shaders.material(extra.custom)?;
            if material.custom.is_none() {
                self.assets
                    .warn("materials' code is left out; allow it with --custom-materials or `ImportOptions::compiler`");
            }
        }
        if let Some(shininess) = extra.shininess {
            material.shading = Shading::Classic { specular: extra.specular.unwrap_or_default(), shininess };
        } else if source.extensions.unlit.is_some() {
            // The extension keeps emission only as a fallback for viewers that lack it.
            (material.shading, material.emissive) = (Shading::Unlit, Vec3::ZERO);
        } else if extra.specular.is_some() {
            self.assets.warn("a material's `specular` has no effect without `shininess`");
        }
        Ok(material)
    }

    fn metallic_roughness(&mut self, model: &document::MetallicRoughness, material: &mut Material) -> Result<()> {
        let (metallic, roughness) = (unit(model.metallic_factor), unit(model.roughness_factor));
        material.shading = Shading::Physical { metallic, roughness };
        material.base_color = model.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        material.metallic_roughness_texture = self.plain(&model.metallic_roughness_texture, ColorSpace::Linear)?;
        let base = self.mapped(&model.base_color_texture)?;
        base.map_or(Ok(()), |base| self.set_base_texture(base, Texels::Image(base.image), material))
    }

    fn specular_glossiness(&mut self, model: &document::SpecularGlossiness, material: &mut Material) -> Result<()> {
        let factors = SpecularGlossiness {
            diffuse: model.diffuse_factor.map_or(Vec4::ONE, Vec4::from),
            specular: model.specular_factor.map_or(Vec3::ONE, Vec3::from).extend(unit(model.glossiness_factor)),
        };
        let (base_color, metallic, roughness) = factors.convert();
        (material.base_color, material.shading) = (base_color, Shading::Physical { metallic, roughness });
        let (diffuse, specular) =
            (self.mapped(&model.diffuse_texture)?, self.mapped(&model.specular_glossiness_texture)?);
        let Some(mapped) = diffuse.or(specular) else { return Ok(()) };
        if specular.is_none() && metallic == 0.0 {
            return self.set_base_texture(mapped, Texels::Image(mapped.image), material);
        }
        if specular.is_some_and(|specular| (specular.uv_set, specular.transform) != (mapped.uv_set, mapped.transform)) {
            self.assets.warn("a specular-glossiness texture is mapped as its material's diffuse texture is");
        }
        let [diffuse, specular] = [diffuse, specular].map(|mapped| mapped.map(|mapped| mapped.image));
        let converted = |output| Texels::Converted { output, factors: factors.to_bits(), diffuse, specular };
        (material.base_color, material.shading) = (Vec4::ONE, Shading::Physical { metallic: 1.0, roughness: 1.0 });
        let recipe =
            Recipe { texels: converted(Output::MetallicRoughness), color_space: ColorSpace::Linear, cutoff: None };
        material.metallic_roughness_texture = Some(self.reference(mapped, recipe)?);
        self.set_base_texture(mapped, converted(Output::BaseColor), material)
    }

    fn set_base_texture(&mut self, mapped: Mapped, texels: Texels, material: &mut Material) -> Result<()> {
        let cutoff = match material.alpha_mode {
            AlphaMode::Mask(cutoff) => Some((cutoff / material.base_color.w).to_bits()),
            _ => None,
        };
        let recipe = Recipe { texels, color_space: ColorSpace::Srgb, cutoff };
        material.base_color_texture = Some(self.reference(mapped, recipe)?);
        Ok(())
    }

    fn plain(&mut self, info: &Option<TextureInfo>, color_space: ColorSpace) -> Result<Option<TextureRef>> {
        let Some(mapped) = self.mapped(info)? else { return Ok(None) };
        self.reference(mapped, Recipe { texels: Texels::Image(mapped.image), color_space, cutoff: None }).map(Some)
    }

    fn reference(&mut self, Mapped { sampler, uv_set, transform, .. }: Mapped, recipe: Recipe) -> Result<TextureRef> {
        let texture = self.assets.texture(self.scene, recipe, sampler.mipmaps.is_some())?;
        Ok(TextureRef { texture, sampler, uv_set, transform })
    }

    fn mapped(&mut self, info: &Option<TextureInfo>) -> Result<Option<Mapped>> {
        let Some(info) = info else { return Ok(None) };
        let document = self.assets.document;
        let texture = info.index.of(&document.textures, "texture")?;
        let Some(image) = texture.extensions.basisu.source.or(texture.extensions.webp.source).or(texture.source) else {
            self.assets.warn("textures with no PNG, JPEG, WebP or KTX2 image are left out");
            return Ok(None);
        };
        let document::TextureTransform { offset, rotation, scale, tex_coord } = info.extensions.transform;
        let Whole(uv_set @ (0 | 1)) = tex_coord.unwrap_or(info.tex_coord) else {
            self.assets.warn("textures on UV sets past the second are left out");
            return Ok(None);
        };
        // V runs down the image, so glTF's counter-clockwise turn is a negative angle.
        let transform =
            Affine2::from_scale_angle_translation(scale.map_or(Vec2::ONE, Vec2::from), -rotation, offset.into());
        within(Item("texture", info.index.get(), None), || {
            image.of(&document.images, "image")?;
            let source = texture.sampler.map(|index| index.of(&document.samplers, "sampler")).transpose()?;
            let sampler = source.map_or(Ok(Sampler::default()), sampler)?;
            Ok(Some(Mapped { image, sampler, uv_set: uv_set as u8, transform }))
        })
    }
}

/// A factor that defaults to 1. Exporters round some to just outside their range.
fn unit(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn sampler(source: &document::Sampler) -> Result<Sampler> {
    fn meaning<T: Copy>(table: &[(u32, T)], code: Option<Whole>, kind: &str) -> Result<T> {
        let code = code.map_or(table[0].0, |code| code.0);
        let Some((_, meaning)) = table.iter().find(|(known, _)| *known == code) else {
            refuse!("{code} is not a sampler's {kind}")
        };
        Ok(*meaning)
    }
    let (filter, wrap) = (|code| meaning(&FILTERS, code, "filter"), |code| meaning(&WRAPS, code, "wrap mode"));
    let ((magnify, _), (minify, mipmaps)) = (filter(source.mag_filter)?, filter(source.min_filter)?);
    Ok(Sampler { magnify, minify, mipmaps, wrap: [wrap(source.wrap_s)?, wrap(source.wrap_t)?] })
}
