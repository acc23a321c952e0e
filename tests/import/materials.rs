//! Materials, samplers and images.

use image::{ImageFormat, RgbImage, RgbaImage};
use lucerna::glam::{Vec2, Vec3, Vec4};
use lucerna::scene::{AlphaMode, ColorSpace, Filter, Material, Sampler, Shading, Wrap};
use serde_json::json;

use crate::file::*;

#[test]
fn the_default_material_is_white_rough_metal() {
    let mut gltf = Gltf::triangle();
    assert_eq!(*gltf.load().material(), Material::physical(Vec3::ONE, 1.0, 1.0));
    *gltf.primitive() = json!({"attributes": {"POSITION": 0}});
    assert_eq!(*gltf.load().material(), Material::physical(Vec3::ONE, 1.0, 1.0));
}

#[test]
fn factors_and_textures_reach_their_fields() {
    let mut gltf = Gltf::triangle();
    let [base, metal, mut normal, mut occlusion, emissive] =
        [1, 2, 3, 4, 5].map(|mark| gltf.texture(&png(1, [mark; 4])));
    (normal["scale"], occlusion["strength"], occlusion["texCoord"]) = (json!(2), json!(0.5), json!(1));
    gltf.json["materials"][0] = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.25, "roughnessFactor": 1.0001,
            "baseColorTexture": base, "metallicRoughnessTexture": metal},
        "normalTexture": normal, "occlusionTexture": occlusion, "emissiveTexture": emissive, "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
    });
    let file = gltf.load();
    let found = file.material();
    assert_eq!(found.shading, Shading::Physical { metallic: 0.25, roughness: 1.0 });
    assert_eq!((found.base_color, found.emissive), (Vec4::new(0.1, 0.2, 0.3, 0.4), Vec3::new(8.0, 4.0, 0.0)));
    assert_eq!((found.alpha_mode, found.double_sided), (AlphaMode::Mask(0.3), true));
    assert_eq!((found.normal_scale, found.occlusion_strength), (2.0, 0.5));
    for (used, expected) in [
        (found.base_color_texture, (1, ColorSpace::Srgb, 0)),
        (found.metallic_roughness_texture, (2, ColorSpace::Linear, 0)),
        (found.normal_texture, (3, ColorSpace::Linear, 0)),
        (found.occlusion_texture, (4, ColorSpace::Linear, 1)),
        (found.emissive_texture, (5, ColorSpace::Srgb, 0)),
    ] {
        let texture = file.texture(used);
        assert_eq!((texture.levels()[0][0], texture.color_space(), used.unwrap().uv_set), expected);
    }
}

#[test]
fn mipmaps_are_made_only_where_a_sampler_reads_them() {
    use Filter::{Linear, Nearest};
    for (code, minify, mipmaps) in [
        (json!(null), Linear, Some(Linear)),
        (json!(9728), Nearest, None),
        (json!(9729), Linear, None),
        (json!(9984), Nearest, Some(Nearest)),
        (json!(9985), Linear, Some(Nearest)),
        (json!(9986), Nearest, Some(Linear)),
        (json!(9987), Linear, Some(Linear)),
    ] {
        let mut gltf = Gltf::textured(&png(8, [9; 4]));
        gltf.push("samplers", json!({"minFilter": code, "magFilter": 9728, "wrapS": 33071, "wrapT": 33648}));
        let file = gltf.set("textures/0/sampler", json!(0)).load();
        let used = file.material().base_color_texture;
        assert_eq!(
            used.unwrap().sampler,
            Sampler { magnify: Nearest, minify, mipmaps, wrap: [Wrap::Clamp, Wrap::Mirror] }
        );
        assert_eq!(file.texture(used).levels().len(), if mipmaps.is_some() { 4 } else { 1 });
    }
}

#[test]
fn masked_mipmaps_keep_their_coverage_under_an_alpha_factor() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = RgbaImage::from_fn(128, 128, |_, _| [255, 255, 255, random.u8(..)].into());
    let mut gltf = Gltf::textured(&encode(noise.clone(), ImageFormat::Png));
    gltf.set("materials/0/pbrMetallicRoughness/baseColorFactor", json!([1, 1, 1, 0.625]));
    let file = gltf.set("materials/0/alphaMode", json!("MASK")).load();
    let plain = lucerna::scene::Texture::new(128, 128, noise.into_raw(), ColorSpace::Srgb).unwrap();
    // A texel passes from an alpha of 0.5 / 0.625.
    for (cutoff, is_same) in [(0.8, true), (0.5, false)] {
        let expected = plain.clone().with_cutout_mipmaps(cutoff);
        assert_eq!(file.texture(file.material().base_color_texture).levels() == expected.levels(), is_same);
    }
}

#[test]
fn jpeg_webp_and_deep_grey_png_are_decoded() {
    let flat = RgbImage::from_pixel(16, 8, [200, 100, 50].into());
    let deep = image::ImageBuffer::from_pixel(16, 8, image::Luma([100u16 * 257]));
    let mut webp = Gltf::textured(&encode(flat.clone(), ImageFormat::WebP));
    webp.set("textures/0", json!({"extensions": {"EXT_texture_webp": {"source": 0}}}));
    for (gltf, expected) in [
        (webp, [200u8, 100, 50, 255]),
        (Gltf::textured(&encode(flat, ImageFormat::Jpeg)), [200, 100, 50, 255]),
        (Gltf::textured(&encode(deep, ImageFormat::Png)), [100, 100, 100, 255]),
    ] {
        let file = gltf.load();
        let texture = file.texture(file.material().base_color_texture);
        assert_eq!(texture.size(0), [16, 8]);
        assert!(texture.levels()[0].iter().zip(expected.iter().cycle()).all(|(a, b)| a.abs_diff(*b) <= 2));
    }
}

#[test]
fn a_texture_transform_scales_turns_then_moves() {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.25], "texCoord": 1});
    let mut gltf = Gltf::textured(&png(1, [9; 4]));
    gltf.set("materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform", transform);
    let used = gltf.load().material().base_color_texture.unwrap();
    // From the image's lower left corner, a counter-clockwise quarter turn sends U up and V to the right.
    assert!(used.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(0.25, 0.5), 1e-6));
    assert_eq!(used.uv_set, 1);
}

#[test]
fn specular_glossiness_becomes_the_metallic_roughness_that_it_was_made_from() {
    const PATH: &str = "materials/0/extensions/KHR_materials_pbrSpecularGlossiness";
    for (base, metallic) in [(Vec3::new(0.8, 0.4, 0.1), 0.0), (Vec3::new(1.0, 0.7, 0.3), 1.0), (Vec3::splat(0.6), 0.5)]
    {
        let specular = Vec3::splat(0.04).lerp(base, metallic);
        let diffuse = base * 0.96 * (1.0 - metallic) / (1.0 - specular.max_element()).max(1e-6);
        let model = json!({"diffuseFactor": diffuse.extend(1.0).to_array(), "specularFactor": specular.to_array(), "glossinessFactor": 0.75});
        let file = Gltf::triangle().set(PATH, model).load();
        let Shading::Physical { metallic: found, roughness } = file.material().shading else { panic!() };
        assert!((found - metallic).abs() < 1e-4 && roughness == 0.25, "{found}");
        assert!(file.material().base_color.abs_diff_eq(base.extend(1.0), 1e-4));
    }

    // Black diffuse with a gold specular texture is a gold metal.
    let mut gltf = Gltf::triangle();
    let (diffuse, gold) = (gltf.texture(&png(1, [0, 0, 0, 77])), gltf.texture(&png(2, [255, 200, 100, 204])));
    let file = gltf.set(PATH, json!({"diffuseTexture": diffuse, "specularGlossinessTexture": gold})).load();
    let found = file.material();
    assert_eq!((found.base_color, found.shading), (Vec4::ONE, Shading::Physical { metallic: 1.0, roughness: 1.0 }));
    assert_eq!(file.texture(found.base_color_texture).levels()[0], [255, 200, 100, 77].repeat(4));
    assert_eq!(file.texture(found.metallic_roughness_texture).levels()[0][1..3], [51, 255]);
}

#[test]
fn unlit_and_classic_materials() {
    let mut gltf = Gltf::triangle();
    gltf.set("materials/0/emissiveFactor", json!([1, 1, 1]))
        .set("materials/0/extensions/KHR_materials_unlit", json!({}));
    assert_eq!(*gltf.load().material(), Material { shading: Shading::Unlit, ..Material::default() });
    let keys = json!({"shininess": 32, "specular": [1, 0.5, 0], "ambient": [0, 0, 1]});
    let classic = Material { ambient: Some(Vec3::Z), ..Material::classic(Vec3::ONE, Vec3::new(1.0, 0.5, 0.0), 32.0) };
    assert_eq!(*Gltf::triangle().set("materials/0/extras/lucerna", keys).load().material(), classic);
    gltf.set("materials/0/extras/lucerna/shinyness", json!(1)).assert_refused(&["\"Paint\"", "is \"shininess\""]);
}

#[test]
fn what_is_not_supported_is_named_once() {
    let mut gltf = Gltf::triangle();
    gltf.set("extensionsUsed", json!(["ACME_fur", "KHR_materials_unlit", "ACME_fur"]));
    let file = gltf.load();
    assert!(matches!(&file.warnings[..], [warning] if warning.contains("ACME_fur")));
    gltf.set("extensionsRequired", json!(["ACME_fur"])).assert_refused(&["requires", "ACME_fur"]);
}
