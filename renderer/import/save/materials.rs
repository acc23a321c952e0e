//! Writes materials, with their textures as PNG images.

use std::collections::hash_map::{Entry, HashMap};
use std::io;

use glam::{Affine2, Vec2, Vec3};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use serde_json::{Value, json};

use super::glb::Glb;
use super::keys::Keys;
use crate::import::materials::{FILTERS, WRAPS};
use crate::import::specular_glossiness::encode_srgb;
use crate::scene::{
    AlphaMode, ColorSpace, Material, MaterialId, Sampler, Scene, Shading, Texture, TextureId, TextureRef, decode_srgb,
};

/// The index in the file of each that is written.
#[derive(Default)]
pub(super) struct Materials {
    materials: HashMap<MaterialId, usize>,
    textures: HashMap<(usize, Sampler), usize>,
    images: HashMap<(TextureId, ColorSpace), usize>,
}

impl Materials {
    pub fn index(&mut self, glb: &mut Glb, scene: &Scene, id: MaterialId) -> io::Result<usize> {
        if !self.materials.contains_key(&id) {
            let entry = self.material(glb, scene, scene.material(id).unwrap_or(&Material::default()))?;
            self.materials.insert(id, glb.push("materials", entry));
        }
        Ok(self.materials[&id])
    }

    fn material(&mut self, glb: &mut Glb, scene: &Scene, material: &Material) -> io::Result<Value> {
        let mut info = |used: Option<TextureRef>, space| self.texture_info(glb, scene, used, space);
        let (mut entry, mut keys) = (json!({"doubleSided": material.double_sided}), Keys::default());
        entry["pbrMetallicRoughness"] = json!({
            "baseColorFactor": material.base_color.to_array(),
            "baseColorTexture": info(material.base_color_texture, ColorSpace::Srgb)?,
            "metallicRoughnessTexture": info(material.metallic_roughness_texture, ColorSpace::Linear)?,
        });
        entry["emissiveTexture"] = info(material.emissive_texture, ColorSpace::Srgb)?.into();
        for (key, used, factor, value) in [
            ("normalTexture", material.normal_texture, "scale", material.normal_scale),
            ("occlusionTexture", material.occlusion_texture, "strength", material.occlusion_strength),
        ] {
            if let Some(info) = info(used, ColorSpace::Linear)? {
                entry[key] = info;
                entry[key][factor] = value.into();
            }
        }
        let texture = info(material.transmission_texture, ColorSpace::Linear)?;
        if material.transmission > 0.0 {
            let transmission = json!({"transmissionFactor": material.transmission, "transmissionTexture": texture});
            glb.extend(&mut entry, "KHR_materials_transmission", transmission);
        }
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask(cutoff) => (entry["alphaMode"], entry["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            AlphaMode::Blend => entry["alphaMode"] = "BLEND".into(),
        }
        // A power of two, so that the colour comes back exactly.
        let strength = (material.emissive.max_element().ceil() as u64).next_power_of_two() as f32;
        entry["emissiveFactor"] = (material.emissive / strength).to_array().into();
        if strength > 1.0 {
            glb.extend(&mut entry, "KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
        let (metallic, roughness) = match material.shading {
            Shading::Physical { metallic, roughness } => (metallic, roughness),
            Shading::Classic { specular, shininess } => {
                keys.set("shininess", shininess);
                keys.set("specular", specular.to_array());
                // For other programs, a highlight of about the same width.
                (0.0, (2.0 / (shininess + 2.0)).powf(0.25))
            }
            Shading::Unlit => {
                if material.emissive != Vec3::ZERO {
                    glb.warn("unlit materials lose their emission");
                }
                glb.extend(&mut entry, "KHR_materials_unlit", json!({}));
                (0.0, 1.0)
            }
        };
        entry["pbrMetallicRoughness"]["metallicFactor"] = metallic.into();
        entry["pbrMetallicRoughness"]["roughnessFactor"] = roughness.into();
        keys.differing("ambient", [&material.ambient, &None], |it| it.map(|color| color.to_array()));
        if let Some(custom) = &material.custom {
            keys.differing("vertex_code", [&custom.shader.vertex_code(), &None], |&code| code);
            keys.differing("surface_code", [&custom.shader.surface_code(), &None], |&code| code);
            keys.set_list("parameters", custom.parameters.iter().map(|value| value.to_array()).collect());
            keys.set("reach", custom.reach);
            keys.set("animated", custom.animated);
        }
        entry["extras"] = keys.into_extras();
        Ok(entry)
    }

    /// `space` is how glTF reads a texture in this place.
    fn texture_info(
        &mut self,
        glb: &mut Glb,
        scene: &Scene,
        used: Option<TextureRef>,
        space: ColorSpace,
    ) -> io::Result<Option<Value>> {
        let Some((used, texture)) = used.and_then(|used| Some((used, scene.texture(used.texture)?))) else {
            return Ok(None);
        };
        if texture.is_external() {
            glb.warn("external textures, whose texels are in the host's images, are left out");
            return Ok(None);
        }
        let image = match self.images.entry((used.texture, space)) {
            Entry::Occupied(written) => *written.get(),
            Entry::Vacant(place) => {
                let image = json!({"bufferView": glb.view(&png(texture, space)?, None), "mimeType": "image/png"});
                *place.insert(glb.push("images", image))
            }
        };
        // A loaded texture gets mipmaps if its sampler reads them.
        let has_mipmaps = texture.levels().len() > 1 || texture.size(0) == [1, 1];
        let sampler = Sampler { mipmaps: used.sampler.mipmaps.filter(|_| has_mipmaps), ..used.sampler };
        let index = *self.textures.entry((image, sampler)).or_insert_with(|| {
            let entry = json!({"source": image, "sampler": glb.push("samplers", sampler_entry(sampler))});
            glb.push("textures", entry)
        });
        let mut info = json!({"index": index, "texCoord": used.uv_set});
        if used.transform != Affine2::IDENTITY {
            let transform = transform_entry(glb, used.transform);
            glb.extend(&mut info, "KHR_texture_transform", transform);
        }
        Ok(Some(info))
    }
}

fn png(texture: &Texture, space: ColorSpace) -> io::Result<Vec<u8>> {
    puffin::profile_function!();
    let ([width, height], mut texels) = (texture.size(0), texture.rgba(0));
    if texture.color_space() != space {
        let convert = if space == ColorSpace::Srgb { encode_srgb } else { decode_srgb };
        let table: [u8; 256] = std::array::from_fn(|byte| (convert(byte as f32 / 255.0) * 255.0).round() as u8);
        let colors = texels.to_mut().chunks_mut(4).flat_map(|texel| &mut texel[..3]);
        colors.for_each(|byte| *byte = table[usize::from(*byte)]);
    }
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes)
        .write_image(&texels, width, height, ExtendedColorType::Rgba8)
        .map_err(io::Error::other)?;
    Ok(bytes)
}

fn sampler_entry(Sampler { magnify, minify, mipmaps, wrap }: Sampler) -> Value {
    fn code<T: PartialEq>(table: &[(u32, T)], wanted: T) -> Option<u32> {
        table.iter().find(|(_, meaning)| *meaning == wanted).map(|(code, _)| *code)
    }
    json!({
        "magFilter": code(&FILTERS, (magnify, None)),
        "minFilter": code(&FILTERS, (minify, mipmaps)),
        "wrapS": code(&WRAPS, wrap[0]),
        "wrapT": code(&WRAPS, wrap[1]),
    })
}

fn transform_entry(glb: &mut Glb, transform: Affine2) -> Value {
    let (u, v) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    let along = u.try_normalize().unwrap_or(-v.normalize_or(Vec2::Y).perp());
    if along.dot(v).abs() > 1e-5 * v.length() {
        glb.warn("texture transforms lose their shear");
    }
    json!({"offset": transform.translation.to_array(), "rotation": -along.to_angle(), "scale": [u.length(), along.perp_dot(v)]})
}
