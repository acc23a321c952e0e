//! One scene and view made twice, through Rust and through C, with most values away from their defaults.

use anyhow::Result;
use lucerna::glam::{Affine2, DVec3, Quat, Vec2, Vec3, vec2, vec3, vec4};
use lucerna::scene::*;
use lucerna::shaders::{Compiler, Glsl, MaterialShader};
use lucerna::{QueueSet, ToneMap, View};

use crate::calls::*;

pub const SIZE: [u32; 2] = [96, 64];
const TEXELS: [u8; 16] = [255, 60, 60, 255, 60, 255, 60, 40, 60, 60, 255, 255, 255, 255, 255, 255];
const SKY: [[f32; 3]; 2] = [[0.1, 0.2, 0.4], [0.3, 0.1, 0.0]];

/// One block of red and blue.
const BC1: [u8; 8] = [0, 0xF8, 0x1F, 0, 0x05, 0x05, 0x50, 0x50];
const LIFT: [[f32; 3]; 4] = [[0.0, 1.0, 0.0], [0.0; 3], [0.0; 3], [0.0; 3]];

pub fn pulsing() -> Result<MaterialShader> {
    let code = "SurfaceValues material_surface(SurfacePoint point) {
        SurfaceValues it = standard_surface(point);
        it.color.g += material_parameter(0).y * material_time();
        return it;
    }";
    Ok(Compiler::default().material(None, Some(Glsl::new("pulse", code)))?)
}

fn flag() -> Transform {
    Transform::at(2.0, 0.3, 2.0).scaled(Vec3::splat(0.7))
}

fn sheets() -> [Transform; 6] {
    let upright = Transform::at(0.0, 1.0, -2.5).rotated(Quat::from_rotation_x(1.5));
    let raised = |x, z| Transform::at(x, 0.7, z).scaled(Vec3::splat(0.6));
    [
        Transform::IDENTITY.scaled(Vec3::splat(4.0)),
        raised(-1.5, 0.0),
        raised(0.0, 1.0),
        upright,
        raised(1.5, 0.0),
        raised(0.0, -1.0),
    ]
}

fn above(x: f64, z: f64) -> Transform {
    Transform::at(x, 3.0, z).looking_at(DVec3::ZERO)
}

pub fn rust() -> Result<(Scene, View)> {
    let mut scene = Scene::new();
    let (positions, uvs) = (SQUARE.map(Vec3::from).into(), [UVS.map(Vec2::from).into(), Vec::new()]);
    let square =
        scene.add_mesh(Mesh::new(MeshData { positions, uvs, indices: vec![0, 2, 1, 2, 3, 1], ..Default::default() })?);
    let mut tiles =
        TextureRef::from(scene.add_texture(Texture::new(2, 2, TEXELS.into(), ColorSpace::Srgb)?.with_mipmaps()));
    (tiles.sampler.magnify, tiles.sampler.wrap) = (Filter::Nearest, [Wrap::Mirror, Wrap::Clamp]);
    tiles.transform = Affine2::from_scale(vec2(3.0, 1.5));
    let materials = [
        Material { base_color_texture: Some(tiles), ..Material::physical(Vec3::ONE, 0.3, 0.4) },
        Material { ambient: Some(Vec3::X), ..Material::classic(Vec3::ONE, Vec3::Y, 9.0) },
        Material {
            alpha_mode: AlphaMode::Blend,
            base_color: vec4(1.0, 1.0, 0.0, 0.4),
            emissive: Vec3::Z,
            ..Material::default()
        },
        Material::default(),
        Material::default(),
        Material::default(),
    ];
    let mut nodes = Vec::new();
    for (place, material) in sheets().into_iter().zip(materials) {
        let object = Object::new(square, scene.add_material(material)?);
        nodes.push(scene.add_object(None, place, object)?);
    }
    scene.edit_object(nodes[1], |it| it.light_mask = 1)?;
    let mirror = SecondaryView { kind: SecondaryKind::Mirror, tint: vec3(1.0, 0.5, 0.5) };
    scene.edit_object(nodes[3], |it| (it.secondary, it.cast_shadows) = (Some(mirror.into()), false))?;
    scene.edit_object(nodes[4], |it| it.queue = 70)?;
    scene.set_exclusion(nodes[5], ExclusionMask::FIRST_PERSON)?;

    let blocks = scene.add_texture(Texture::compressed(4, 4, TextureFormat::Bc1, vec![BC1.into()], ColorSpace::Srgb)?);
    let custom =
        CustomMaterial { shader: pulsing()?, parameters: vec![vec4(0.0, 0.3, 0.0, 0.0)], reach: 0.0, animated: true };
    let material = Material { custom: Some(custom), base_color_texture: Some(blocks.into()), ..Material::default() };
    let rig = RigData {
        influences: [vec![Influences { joints: [0; 4], weights: vec4(1.0, 0.0, 0.0, 0.0) }; 4], Vec::new()],
        targets: vec![MorphTarget {
            positions: LIFT.map(Vec3::from).into(),
            normals: Vec::new(),
            tangents: Vec::new(),
        }],
    };
    let (positions, uvs) = (SQUARE.map(Vec3::from).into(), [UVS.map(Vec2::from).into(), Vec::new()]);
    let rigged =
        Mesh::rigged(MeshData { positions, uvs, indices: vec![0, 2, 1, 2, 3, 1], ..Default::default() }, &rig)?;
    let object = Object::new(scene.add_mesh(rigged), scene.add_material(material)?);
    let posed = scene.add_object(None, flag(), object)?;
    scene.set_morph_weights(posed, &[0.8])?;
    scene.set_joint_transforms(posed, &[Transform::at(-1.0, 0.0, 0.0)])?;
    scene.set_time(2.0)?;

    let sun = scene.add_light(None, above(-2.0, 1.0), Light::directional(Vec3::ONE, 0.8))?;
    scene.set_shadow_settings(
        sun,
        ShadowSettings { resolution: Some(128), far_distance: Some(20.0), ..Default::default() },
    )?;
    let spot = Light::spot(Vec3::ONE, 20.0, 9.0, Spot { inner: 0.5, outer: 1.2, falloff: 1.0, near_clip: 0.0 });
    let spot = scene.add_light(None, above(2.0, 2.0), Light { light_mask: 2, ..spot })?;
    scene.set_light_pattern(spot, LightPattern::cookie(Cookie::new([2, 2], TEXELS.into())?))?;
    let rect = scene.add_light(None, above(0.0, -1.0), Light::rect(Vec3::ONE, 3.0, f32::INFINITY, vec2(2.0, 0.5)))?;
    scene.add_to_scope(rect, nodes[1])?;
    scene.add_light(None, above(0.0, 1.0), Light::ambient(Vec3::ONE, 0.1))?;
    scene.add_light(
        None,
        above(1.0, 1.0),
        Light { visibility_flags: Some(4), ..Light::point(Vec3::ONE, 99.0, 9.0) },
    )?;
    let sky = EnvironmentMap::new([2, 1], SKY.map(Vec3::from).into())?;
    scene.set_environment(Some(Environment { intensity: 0.5, ..Environment::new(sky) }))?;

    let mut view = View::new(SIZE, Camera::new(above(0.5, 5.0), Projection::degrees(60.0)));
    (view.exposure, view.jitter, view.tone_map) = (0.7, vec2(0.2, -0.3), ToneMap::None);
    (view.queues, view.visibility_mask) = (QueueSet::ALL.without(70), 3);
    Ok((scene, view))
}

pub unsafe fn c() -> Result<(LucScene, LucView)> {
    let scene = new_scene();
    let data = LucTextureData {
        texels: TEXELS.as_ptr(),
        byte_count: 16,
        width: 2,
        height: 2,
        ..defaults(luc_texture_data_init)
    };
    let prepared = out(|prepared| luc_texture_prepare(&data, prepared));
    let (plain, object, places) = (defaults(luc_material_init), defaults(luc_object_init), sheets());
    let tiles = LucTextureRef {
        texture: out(|id| luc_texture_add(scene, prepared, id)),
        magnify: LUC_FILTER_NEAREST,
        wrap: [LUC_WRAP_MIRROR, LUC_WRAP_CLAMP],
        transform: [3.0, 0.0, 0.0, 1.5, 0.0, 0.0],
        ..plain.base_color_texture
    };
    sheet(scene, places[0], LucMaterial { base_color_texture: tiles, metallic: 0.3, roughness: 0.4, ..plain }, object);
    let classic = LucMaterial { shading: LUC_SHADING_CLASSIC, specular: [0.0, 1.0, 0.0], shininess: 9.0, ..plain };
    let classic = LucMaterial { has_ambient: 1, ambient: [1.0, 0.0, 0.0], ..classic };
    let scoped = sheet(scene, places[1], classic, LucObject { light_mask: 1, ..object });
    let veil = LucMaterial {
        alpha_mode: LUC_ALPHA_BLEND,
        base_color: [1.0, 1.0, 0.0, 0.4],
        emissive: [0.0, 0.0, 1.0],
        ..plain
    };
    sheet(scene, places[2], veil, object);
    let mirror =
        LucObject { secondary: LUC_SECONDARY_MIRROR, secondary_tint: [1.0, 0.5, 0.5], cast_shadows: 0, ..object };
    sheet(scene, places[3], plain, mirror);
    sheet(scene, places[4], plain, LucObject { queue: 70, ..object });
    ok(luc_node_set_exclusion(scene, plain_sheet(scene, places[5]), c"direct.primary".as_ptr()));
    ok(luc_nodes_set_visible(scene, &plain_sheet(scene, Transform::at(0.0, 2.0, 2.0)), 0, 1));

    let blocks =
        LucTextureData { texels: BC1.as_ptr(), byte_count: 8, width: 4, height: 4, format: LUC_FORMAT_BC1, ..data };
    let prepared = out(|prepared| luc_texture_prepare(&blocks, prepared));
    let texture = out(|id| luc_texture_add(scene, prepared, id));
    let (code, parameters) = (pulsing()?.to_bytes(), [0.0, 0.3, 0.0, 0.0]);
    let material = LucMaterial {
        shader: out(|prepared| luc_material_shader_prepare(code.as_ptr(), code.len(), prepared)),
        parameters: parameters.as_ptr(),
        parameter_count: 1,
        animated: 1,
        base_color_texture: LucTextureRef { texture, ..plain.base_color_texture },
        ..plain
    };
    let influences = [LucInfluences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; 4];
    let target = LucMorphTarget { positions: LIFT.as_ptr().cast(), normals: null(), tangents: null() };
    let rig =
        LucRig { influences: [influences.as_ptr(), null()], targets: &target, target_count: 1, ..LucRig::default() };
    let prepared = out(|prepared| luc_mesh_prepare_rigged(&square_data(), &rig, prepared));
    let part = LucPart {
        mesh: out(|id| luc_mesh_add(scene, prepared, id)),
        material: out(|id| luc_material_add(scene, &material, id)),
    };
    let posed = node(scene, flag());
    ok(luc_nodes_set_object(scene, &posed, &LucObject { parts: &part, part_count: 1, ..object }, 1));
    ok(luc_node_set_morph_weights(scene, posed, &0.8, 1));
    ok(luc_node_set_joint_transforms(scene, posed, &Transform::at(-1.0, 0.0, 0.0).into(), 1));
    ok(luc_scene_set_time(scene, 2.0));

    let sun = lamp(scene, above(-2.0, 1.0), LucLight { power: 0.8, ..light_of(LUC_LIGHT_DIRECTIONAL) });
    let shadows = LucShadowSettings { resolution: 128, far_distance: 20.0, ..defaults(luc_shadow_settings_init) };
    ok(luc_light_set_shadow_settings(scene, sun, &shadows));
    let spot = LucLight { spot_inner: 0.5, spot_outer: 1.2, spot_falloff: 1.0, ..light_of(LUC_LIGHT_SPOT) };
    let spot = lamp(scene, above(2.0, 2.0), LucLight { power: 20.0, range: 9.0, light_mask: 2, ..spot });
    let cookie = out(|prepared| luc_cookie_prepare(2, 2, TEXELS.as_ptr(), prepared));
    ok(luc_light_set_pattern(scene, spot, &LucLightPattern { cookie, ..defaults(luc_light_pattern_init) }));
    let rect =
        lamp(scene, above(0.0, -1.0), LucLight { power: 3.0, rect_size: [2.0, 0.5], ..light_of(LUC_LIGHT_RECT) });
    ok(luc_light_set_listings(scene, rect, &scoped, LUC_LISTING_SCOPE, 1));
    lamp(scene, above(0.0, 1.0), LucLight { power: 0.1, ..light_of(LUC_LIGHT_AMBIENT) });
    let rules = LucRules { has_visibility_flags: 1, visibility_flags: 4, ..LucRules::default() };
    lamp(scene, above(1.0, 1.0), LucLight { power: 99.0, range: 9.0, rules, ..light_of(LUC_LIGHT_POINT) });
    let map = out(|prepared| luc_environment_prepare(2, 1, SKY.as_ptr().cast(), prepared));
    ok(luc_scene_set_environment(scene, &LucEnvironment { map, intensity: 0.5, ..defaults(luc_environment_init) }));

    let settings = LucViewSettings {
        width: SIZE[0],
        height: SIZE[1],
        exposure: 0.7,
        jitter: [0.2, -0.3],
        tone_map: LUC_TONE_MAP_NONE,
        queues: [u64::MAX, !(1 << 6)],
        visibility_mask: 3,
        ..defaults(luc_view_settings_init)
    };
    let view = out(|view| luc_view_create(scene, &settings, view));
    ok(luc_view_set_camera(view, &LucCamera { transform: above(0.5, 5.0).into(), ..defaults(luc_camera_init) }));
    Ok((scene, view))
}
