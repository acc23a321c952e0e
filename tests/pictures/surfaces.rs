//! Textures, samplers, vertex attributes, alpha masks and sides.

use lucerna::glam::Affine2;

use crate::prelude::*;

/// A stage with a lamp and ambient light in front of the XY plane.
fn studio() -> Outcome<Stage> {
    let mut stage = Stage::default();
    stage.lamp(Light::point(Vec3::ONE, 20.0, 50.0), Transform::at(-1.5, 1.5, 2.5))?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.3), Transform::IDENTITY)?;
    Ok(stage)
}

/// Checks one shape in the studio, seen a little from the side.
fn check(gpu: &mut Gpu, case: &str, stage: &mut Stage, shape: MeshData, material: Material) -> Outcome {
    let node = stage.put(shape, material, Transform::IDENTITY)?;
    gpu.check(case, stage, &mut look(SMALL, dvec3(0.8, 0.3, 3.0), DVec3::ZERO))?;
    Ok(stage.remove_node(node)?)
}

#[test]
fn each_texture_multiplies_its_factor() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, studio()?);
    let normal_texture = bumps(&mut stage)?;
    let mut add = |texture: Texture| Some(TextureRef::from(stage.add_texture(texture.with_mipmaps())));
    let all = Material {
        base_color_texture: add(patchwork(1, ColorSpace::Srgb, 110..=255)?),
        metallic_roughness_texture: add(patchwork(2, ColorSpace::Linear, 130..=255)?),
        normal_texture,
        occlusion_texture: add(patchwork(3, ColorSpace::Linear, 40..=255)?),
        emissive_texture: add(patchwork(4, ColorSpace::Srgb, 100..=255)?),
        emissive: vec3(0.3, 0.2, 0.1),
        normal_scale: 0.7,
        occlusion_strength: 0.8,
        ..Material::physical(vec3(0.9, 0.8, 1.0), 0.6, 0.9)
    };
    let plain = || Material { emissive: all.emissive, ..Material::physical(GRAY, 0.6, 0.9) };
    let cases = [
        ("base colour", Material { base_color_texture: all.base_color_texture, ..plain() }),
        ("metal and roughness", Material { metallic_roughness_texture: all.metallic_roughness_texture, ..plain() }),
        ("normal", Material { normal_texture: all.normal_texture, ..plain() }),
        ("occlusion", Material { occlusion_texture: all.occlusion_texture, ..plain() }),
        ("emissive", Material { emissive_texture: all.emissive_texture, ..plain() }),
        ("all five", all.clone()),
        ("own ambient colour", Material { ambient: Some(vec3(0.2, 0.9, 0.5)), ..all.clone() }),
        (
            "classic",
            Material { shading: Shading::Classic { specular: Vec3::splat(0.2), shininess: 8.0 }, ..all.clone() },
        ),
        ("unlit", Material { shading: Shading::Unlit, emissive: Vec3::ZERO, ..all.clone() }),
    ];
    cases.into_iter().try_for_each(|(case, material)| check(&mut gpu, case, &mut stage, quad(4.0, 3.0), material))
}

#[test]
fn normal_textures_follow_given_and_generated_tangents() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, studio()?);
    let material = Material { normal_texture: bumps(&mut stage)?, ..matte(GRAY) };
    let with_tangent = |tangent| MeshData { tangents: vec![tangent; 4], ..quad(4.0, 3.0) };
    let cases = [
        ("given", with_tangent(vec4(0.6, 0.8, 0.0, 1.0))),
        ("given, left-handed", with_tangent(vec4(1.0, 0.0, 0.0, -1.0))),
        ("generated for mirrored UVs", tiled(quad(4.0, 3.0), vec2(-1.0, 1.0))),
        ("generated on a box", cuboid(Vec3::splat(1.3))),
    ];
    cases.into_iter().try_for_each(|(case, shape)| check(&mut gpu, case, &mut stage, shape, material.clone()))
}

#[test]
fn samplers_uv_sets_and_transforms() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, studio()?);
    let texture = stage.add_texture(patchwork(1, ColorSpace::Srgb, 110..=255)?);
    let mut shape = quad(4.0, 3.0);
    shape.uvs[1] = shape.uvs[0].iter().map(|uv| vec2(uv.y, uv.x) * 3.0 - 1.0).collect();
    let transform = Affine2::from_scale_angle_translation(vec2(3.0, 2.5), 0.3, vec2(-0.8, -1.1));
    let wraps = [[Wrap::Repeat, Wrap::Mirror], [Wrap::Mirror, Wrap::Clamp], [Wrap::Clamp, Wrap::Repeat]];
    for (wrap, used) in wraps.into_iter().flat_map(|wrap| [(wrap, texture.into()), (wrap, crisp(texture))]) {
        let used = TextureRef { sampler: Sampler { wrap, ..used.sampler }, ..used };
        // Each texture of a material has its own set and transform.
        let material = Material {
            base_color_texture: Some(TextureRef { transform, ..used }),
            emissive_texture: Some(TextureRef { uv_set: 1, ..used }),
            emissive: Vec3::splat(0.5),
            ..matte(Vec3::splat(0.3))
        };
        check(&mut gpu, &format!("{:?}", used.sampler), &mut stage, shape.clone(), material)?;
    }
    Ok(())
}

#[test]
fn mipmaps_are_read_only_where_the_sampler_asks() -> Outcome {
    let mut gpu = Gpu::new()?;
    let board = texture([256; 2], ColorSpace::Srgb, |x, y| [if (x + y) % 2 == 0 { 255 } else { 0 }; 4])?.with_mipmaps();
    let mut render = |minify, mipmaps| -> Outcome<Picture> {
        let mut stage = Stage::default();
        let sampler = Sampler { minify, mipmaps, ..Sampler::default() };
        let base_color_texture = Some(TextureRef { sampler, ..stage.add_texture(board.clone()).into() });
        let material = Material { base_color_texture, shading: Shading::Unlit, ..Material::default() };
        stage.put(tiled(quad(6.0, 6.0), Vec2::splat(4.0)), material, Transform::IDENTITY)?;
        Ok(gpu.radiance(&stage, &mut front(SMALL, 3.0))?)
    };
    let half = image_of(SMALL, |_| Vec3::splat(0.5));
    assert_close("trilinear", &render(Filter::Linear, Some(Filter::Linear))?, &half, 0.012, 0);
    assert_close("nearest mipmap", &render(Filter::Nearest, Some(Filter::Nearest))?, &half, 0.012, 0);

    let is_a_texel = |pixel: Vec3| pixel.x < 0.002 || pixel.x > 0.98;
    assert_eq!(count(&render(Filter::Nearest, None)?, is_a_texel), half.pixels.len());
    let bilinear = render(Filter::Linear, None)?;
    assert!(differing(&bilinear, &half) > 3000 && count(&bilinear, is_a_texel) < 600);
    Ok(())
}

#[test]
fn vertex_colours_multiply_the_base_colour_and_alpha() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, studio()?);
    let colors = vec![vec4(1.0, 0.1, 0.1, 1.0), vec4(0.1, 1.0, 0.1, 0.0), vec4(0.1, 0.1, 1.0, 0.8), Vec4::splat(0.6)];
    let shape = MeshData { colors, ..quad(4.0, 3.0) };
    let material = Material { base_color: vec4(0.9, 0.7, 0.8, 0.9), ..Material::default() };
    check(&mut gpu, "opaque", &mut stage, shape.clone(), material.clone())?;
    check(&mut gpu, "masked", &mut stage, shape, Material { alpha_mode: AlphaMode::Mask(0.5), ..material })
}

#[test]
fn a_mesh_without_normals_or_indices_is_flat() -> Outcome {
    let ball = sphere(1.2, 10);
    let positions = ball.indices.iter().map(|&index| ball.positions[index as usize]).collect();
    check(&mut Gpu::new()?, "facets", &mut studio()?, MeshData { positions, ..MeshData::default() }, matte(GRAY))
}

#[test]
fn an_alpha_mask_shows_what_is_behind_its_holes() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, studio()?);
    stage.put(quad(9.0, 9.0), matte(vec3(0.9, 0.2, 0.2)), Transform::at(0.0, 0.0, -1.0))?;
    let holes =
        texture([7, 5], ColorSpace::Linear, |x, y| [200, 150, 100, if (x + 2 * y) % 3 == 0 { 0 } else { 255 }])?;
    let base_color_texture = Some(stage.add_texture(holes).into());
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Mask(0.0), AlphaMode::Mask(0.6), AlphaMode::Mask(1.1)] {
        let material = Material { alpha_mode, base_color_texture, ..matte(GRAY) };
        check(&mut gpu, &format!("{alpha_mode:?}"), &mut stage, quad(3.0, 2.0), material)?;
    }
    Ok(())
}

#[test]
fn leaves_keep_their_coverage_far_away() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::new()?, Stage::default(), Rng::with_seed(3));
    let leaves: Vec<bool> = (0..128 * 128).map(|_| random.f32() < 0.3).collect();
    let alpha = |x: u32, y: u32| if leaves[(y / 4 * 128 + x / 4) as usize] { 255 } else { 0 };
    let texture = texture([512; 2], ColorSpace::Srgb, |x, y| [255, 255, 255, alpha(x, y)])?.with_cutout_mipmaps(0.5);
    let base_color_texture = Some(stage.add_texture(texture).into());
    let hedge = Material {
        base_color_texture,
        alpha_mode: AlphaMode::Mask(0.5),
        shading: Shading::Unlit,
        ..Material::default()
    };
    stage.put(tiled(quad(200.0, 200.0), Vec2::splat(8.0)), hedge, Transform::IDENTITY)?;
    for distance in [2.0, 100.0] {
        let coverage = energy(&gpu.radiance(&stage, &mut front(LARGE, distance))?).x / f64::from(LARGE[0] * LARGE[1]);
        assert!((coverage - 0.3).abs() < 0.07, "coverage is {coverage} at {distance}");
    }
    Ok(())
}

#[test]
fn back_faces_show_only_when_double_sided_and_then_face_the_eye() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, studio()?);
    let normal_texture = bumps(&mut stage)?;
    let turned = placed(quad(1.8, 2.0), Transform::at(1.0, 0.0, 0.0).facing(Vec3::Z));
    let both = joined([placed(quad(1.8, 2.0), Transform::at(-1.0, 0.0, 0.0)), turned]);
    for (double_sided, normal_texture) in [(false, None), (true, None), (true, normal_texture)] {
        let material = Material { double_sided, normal_texture, ..matte(GRAY) };
        check(&mut gpu, &format!("{double_sided}, {normal_texture:?}"), &mut stage, both.clone(), material)?;
    }
    Ok(())
}

#[test]
fn emission_needs_no_light_and_is_the_same_from_every_angle() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    for emissive in [vec3(0.03, 0.5, 0.9), vec3(40.0, 700.0, 200_000.0)] {
        for material in [Material::physical(GRAY, 1.0, 0.3), matte(GRAY)] {
            check(&mut gpu, &format!("{emissive}"), &mut stage, sphere(1.2, 32), Material { emissive, ..material })?;
        }
    }
    Ok(())
}

#[test]
fn each_part_of_an_object_has_its_own_material() -> Outcome {
    let (mut stage, mut random) = (studio()?, Rng::with_seed(2));
    let mut parts = Vec::new();
    for i in 0..40 {
        let tile =
            placed(quad(0.5, 0.5), Transform::at(f64::from(i % 8) / 2.0 - 1.75, f64::from(i / 8) / 2.0 - 1.0, 0.0));
        let color = any_color(&mut random).extend(1.0).to_array().map(|value| (value * 255.0) as u8);
        let own = stage.add_texture(texture([1, 1], ColorSpace::Srgb, |_, _| color)?);
        parts.extend(stage.model(tile, Material { base_color_texture: Some(own.into()), ..matte(GRAY) })?.parts);
    }
    stage.add_object(None, Transform::IDENTITY, Object::from_parts(parts))?;
    Gpu::new()?.check("forty textures", &stage, &mut front(SMALL, 3.0))?;
    Ok(())
}
