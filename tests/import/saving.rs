//! Scenes that are saved, and loaded again.

use std::fs;
use std::sync::Arc;

use lucerna::glam::{Affine2, DVec2, DVec3, Mat3, Quat, Vec2, Vec3, Vec4};
use lucerna::import::{FileCamera, ImportOptions, SceneFile, load, save, save_case, write_glb};
use lucerna::scene::*;
use lucerna::{DebugView, TileSize, View};

use crate::file::*;

fn reloaded(file: &SceneFile) -> (SceneFile, Vec<String>) {
    let mut bytes = Vec::new();
    let warnings = write_glb(file, &mut bytes).unwrap();
    (load_bytes(&bytes).unwrap(), warnings)
}

fn square(scene: &mut Scene) -> MeshId {
    let corners = [Vec2::new(0.0, 0.0), Vec2::new(0.0, 1.0), Vec2::new(1.0, 0.0), Vec2::new(1.0, 1.0)];
    let data = MeshData {
        positions: corners.map(|uv| Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0)).into(),
        normals: corners.map(|uv| (0.3 * uv).extend(1.0)).into(),
        uvs: [corners.into(), corners.map(Vec2::perp).into()],
        colors: corners.map(|uv| Vec4::new(1.0, 1.0 - 0.3 * uv.x, 1.0 - 0.6 * uv.y, 1.0)).into(),
        indices: vec![0, 1, 2, 2, 1, 3],
        ..Default::default()
    };
    scene.add_mesh(Mesh::new(data).unwrap())
}

fn named(scene: &mut Scene, name: &str, parent: Option<NodeId>, local: Transform) -> NodeId {
    let node = scene.add_node(parent, local).unwrap();
    scene.set_name(node, name).unwrap();
    node
}

#[test]
fn every_setting_comes_back() {
    let mut file = SceneFile::default();
    let scene = &mut file.scene;
    scene.set_defaults(SceneDefaults { visibility_flags: 1 << 31, query_flags: 6, shadow_far_distance: 40.0 }).unwrap();
    let sheared = Transform {
        translation: DVec3::new(1.6e6 + 0.015625, 0.0, -3.0),
        linear: Mat3::from_cols(-Vec3::X, Vec3::ONE, Vec3::Z),
    };
    let root = named(scene, "Root \"\u{e4}\"\n", None, sheared);
    scene.set_exclusion(root, ExclusionMask::REFLECTION | ExclusionMask::ILLUMINANCE_SPACE.shadows()).unwrap();
    let thing = named(scene, "Thing", Some(root), Transform::IDENTITY);
    scene.set_visible(thing, false).unwrap();
    let material = Material {
        ambient: Some(Vec3::X),
        emissive: Vec3::new(0.1, 7.3, 900.0),
        alpha_mode: AlphaMode::Mask(0.3),
        double_sided: true,
        ..Material::classic(Vec3::new(0.1, 0.2, 0.3), Vec3::Y, 12.0)
    };
    let limits = DrawLimits { rendering_distance: f32::INFINITY, min_pixel_size: 2.5 };
    let (light_mask, visibility_flags, query_flags) = (0x8000_0001, Some(5), Some(0));
    let object = Object {
        light_mask,
        visibility_flags,
        query_flags,
        limits,
        cast_shadows: false,
        receive_shadows: false,
        is_static: true,
        queue: 25,
        priority: 7,
        secondary: Some(Box::new(SecondaryView { kind: SecondaryKind::Refraction, tint: Vec3::Z })),
        ..Object::new(square(scene), scene.add_material(material.clone()).unwrap())
    };
    scene.set_object(thing, object.clone()).unwrap();

    let cone = Spot { falloff: 3.0, near_clip: 0.25, ..Spot::degrees(45.0, 90.0) };
    let lights = [
        Light::point(Vec3::X, 3.0, f32::INFINITY),
        Light::point(Vec3::splat(4.0), 3.0, f32::INFINITY),
        Light::spot(Vec3::Y, 2.0, 9.0, cone),
        Light::spot(Vec3::Y, -2.0, 9.0, Spot::degrees(360.0, 360.0)),
        Light { attenuation: Attenuation::new(5.0, 0.5, -0.1, 0.3), ..Light::new(LightKind::Spot(cone)) },
        Light::directional(Vec3::ONE, 1e5),
        Light { cast_shadows: false, specular: Vec3::ZERO, ..Light::directional(Vec3::Z, 0.1) },
        Light {
            light_mask,
            visibility_flags,
            query_flags,
            limits,
            caster_mask: 9,
            cast_shadows: true,
            ..Light::rect(Vec3::Z, 5.0, 8.0, Vec2::new(2.0, 3.0))
        },
        Light::ambient(Vec3::X, 0.1),
    ];
    let shadow = ShadowSettings {
        far_distance: Some(f32::INFINITY),
        near_clip: Some(0.1),
        far_clip: Some(9.0),
        depth_bias: 2.0,
        normal_bias: 3.0,
        priority: 4.0,
        resolution: Some(64),
        cascades: CascadeFit { count: Some(3), splits: vec![1.0, 5.0] },
        camera: None,
    };
    for (index, light) in lights.into_iter().enumerate() {
        let node = named(scene, &index.to_string(), Some(root), Transform::IDENTITY);
        scene.set_light(node, light).unwrap();
        scene.set_shadow_settings(node, shadow.clone()).unwrap();
        scene.set_light_parameters(node, &[Vec4::W, Vec4::splat(0.1)]).unwrap();
    }
    let off_axis = Projection::Matrix(lucerna::glam::Mat4::from_translation(Vec3::new(0.1, -0.2, 0.3)));
    let projections =
        [Projection::degrees(50.0), off_axis, Projection::Orthographic { height: 3.0, near: 1.0, far: 7.0 }];
    file.cameras =
        projections.map(|projection| FileCamera { node: thing, projection, name: Some("Eye".into()) }).into();

    let (back, warnings) = reloaded(&file);
    let (scene, root, thing) = (&back.scene, back.node("Root \"\u{e4}\"\n"), back.node("Thing"));
    assert_eq!((warnings, &back.warnings), (vec![], &vec![]));
    assert_eq!(scene.defaults(), file.scene.defaults());
    assert_eq!(scene.transform(root), Ok(sheared));
    assert_eq!(scene.exclusion(root), Ok(ExclusionMask::REFLECTION | ExclusionMask::ILLUMINANCE_SPACE.shadows()));
    assert_eq!((scene.parent(thing), scene.visible(thing), back.material()), (Some(root), Ok(false), &material));
    assert_eq!(Object { parts: object.parts.clone(), ..scene.object(thing).unwrap().clone() }, object);
    for (index, light) in lights.iter().enumerate() {
        let node = back.node(&index.to_string());
        assert_eq!(scene.light(node), Some(light));
        assert_eq!(format!("{:?}", scene.shadow_settings(node)), format!("{shadow:?}"));
        assert_eq!(scene.light_parameters(node), [Vec4::W, Vec4::splat(0.1)]);
    }
    assert_eq!(Vec::from_iter(back.cameras.iter().map(|camera| camera.projection)), projections);

    // Other programs see the lights that glTF has.
    let mut bytes = Vec::new();
    write_glb(&file, &mut bytes).unwrap();
    let json = Gltf::from_glb(&bytes).json;
    let punctual = json["extensions"]["KHR_lights_punctual"]["lights"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(punctual.iter().map(|light| &light["type"])),
        ["point", "spot", "directional", "directional"]
    );
}

/// A wall of squares that uses textures, scopes, secondary views, an orbit and a lightmap, mostly on nodes with no name.
pub fn showroom() -> SceneFile {
    let mut file = SceneFile::default();
    let (scene, mut random) = (&mut file.scene, fastrand::Rng::with_seed(2));
    let mut noise = |space| Texture::new(4, 4, (0..64).map(|_| random.u8(80..)).collect(), space).unwrap();
    let [color, data] = [noise(ColorSpace::Srgb).with_mipmaps(), noise(ColorSpace::Linear)]
        .map(|it| TextureRef::from(scene.add_texture(it)));
    let sampler = Sampler { magnify: Filter::Nearest, wrap: [Wrap::Mirror, Wrap::Clamp], ..Default::default() };
    let transform = Affine2::from_scale_angle_translation(Vec2::new(2.0, -1.5), 0.7, Vec2::splat(0.3));
    let textured = Material {
        base_color_texture: Some(TextureRef { sampler, transform, uv_set: 1, ..color }),
        normal_texture: Some(data),
        normal_scale: 0.4,
        occlusion_texture: Some(data),
        occlusion_strength: 0.7,
        metallic_roughness_texture: Some(color),
        ..Material::physical(Vec3::ONE, 0.5, 0.9)
    };
    let glowing = Material { emissive: Vec3::splat(1.5), emissive_texture: Some(data), ..Default::default() };
    let unlit = Material { shading: Shading::Unlit, base_color_texture: Some(color), ..Default::default() };
    let [textured, glowing, unlit, plain, removed] =
        [textured, glowing, unlit, Material::default(), Material::physical(Vec3::X, 1.0, 1.0)]
            .map(|it| scene.add_material(it).unwrap());
    let mesh = square(scene);
    let materials = [textured, glowing, unlit, plain, plain, plain, plain, removed, plain, plain, plain, unlit];
    let tiles: Vec<_> = (0..12)
        .map(|i| {
            let at = Transform::at(f64::from(i % 4) - 1.5, f64::from(i / 4) - 1.0, 0.0);
            scene.add_object(None, at, Object::new(mesh, materials[i as usize])).unwrap()
        })
        .collect();
    scene.remove_material(removed).unwrap();
    scene.detach(tiles[11]).unwrap();
    [3, 4].into_iter().for_each(|tile| scene.set_name(tiles[tile], "Twin").unwrap());

    let eye = scene.add_node(None, Transform::at(0.0, 0.0, 4.0)).unwrap();
    let exit = scene.add_node(None, Transform::at(-1.0, -1.0, -1.0).rotated(Quat::from_rotation_z(0.1))).unwrap();
    scene.add_object(None, Transform::at(-1.0, -1.0, -2.0).scaled(Vec3::splat(3.0)), Object::new(mesh, unlit)).unwrap();
    let widget = SecondaryKind::Widget { camera: eye, projection: Projection::degrees(20.0), size: [16, 16] };
    for (tile, kind) in [(5, SecondaryKind::Portal { exit }), (6, widget)] {
        scene.edit_object(tiles[tile], |object| object.secondary = kind.into()).unwrap();
    }
    scene.edit_object(tiles[8], |object| object.queue = Object::TERRAIN_QUEUE).unwrap();
    scene.edit_object(tiles[9], |object| object.light_mask = 2).unwrap();

    let mut light = |at, light| scene.add_light(None, at, light).unwrap();
    light(Transform::IDENTITY, Light::ambient(Vec3::ONE, 0.1));
    let sun = |power| Light { cast_shadows: false, ..Light::directional(Vec3::ONE, power) };
    let [_, baked] = [0.3, 0.9].map(|power| light(Transform::IDENTITY, sun(power)));
    let [scoped, excluding, emptied] =
        [Vec3::X, Vec3::Y, Vec3::Z].map(|color| light(Transform::at(0.0, 0.0, 2.0), Light::point(color, 6.0, 20.0)));
    scene.add_to_scope(scoped, tiles[3]).unwrap();
    scene.add_to_exclusion_scope(excluding, tiles[0]).unwrap();
    scene.add_to_scope(emptied, tiles[10]).unwrap();
    scene.remove_node(tiles[10]).unwrap();
    scene.set_light(tiles[9], Light { light_mask: 1, ..Light::ambient(Vec3::Z, 0.2) }).unwrap();
    let map = Arc::new(Lightmap::new([2, 1], &[Vec3::X, Vec3::splat(2.0)]).unwrap());
    scene
        .set_lightmap(Some(AppliedLightmap {
            map,
            light: baked,
            min: DVec2::new(-2.0, -1.0),
            max: DVec2::new(-1.0, 1.0),
        }))
        .unwrap();
    file.orbits.add(scoped, DVec3::new(0.0, 0.0, 2.0), 1.0, -3.0, 0.5);
    file.cameras.push(FileCamera { node: eye, projection: Projection::degrees(42.0), name: None });
    file
}

#[cfg(feature = "host")]
#[test]
fn a_round_trip_renders_the_same() {
    let mut file = showroom();
    file.pose(100).unwrap();
    let (mut back, warnings) = reloaded(&file);
    assert_eq!(warnings, [""; 0]);
    [&mut file, &mut back].into_iter().for_each(|file| file.pose(20).unwrap());
    let [before, after] = &crate::pictures::render(&[file, back], [64, 48])[..] else { panic!() };
    assert!(before.iter().filter(|pixel| pixel.max_element() > 0.1).count() > 2000);
    for (index, (before, after)) in before.iter().zip(after).enumerate() {
        assert!(
            before.abs_diff_eq(*after, 0.01 + 0.01 * before.max_element()),
            "pixel {index}: {before} became {after}"
        );
    }
}

#[test]
fn what_a_file_cannot_hold_is_named() {
    let mut file = crate::deformation::skinned(Gltf::triangle()).load();
    file.pose(60).unwrap();
    let (back, warnings) = reloaded(&file);
    assert!(matches!(&warnings[..], [pose] if pose.contains("the pose")));
    assert_eq!(back.triangles(), file.triangles());
    assert_eq!(reloaded(&SceneFile::default()).0.scene.nodes().len(), 0);
}

#[test]
fn a_case_keeps_or_names_what_a_host_has() {
    let mut scene = Scene::default();
    let bounds = Aabb::around(DVec3::ZERO, DVec3::ONE);
    let lent =
        scene.add_mesh(Mesh::external(ExternalMesh { vertices: 3, indices: 3, bounds, has_colors: false }).unwrap());
    let normal_texture = Some(scene.add_texture(Texture::external()).into());
    let material = scene.add_material(Material { normal_texture, ..Material::default() }).unwrap();
    let own = Object { drawn_by_host: true, ..Object::new(square(&mut scene), material) };
    for object in [Object::new(lent, material), own] {
        scene.add_object(None, Transform::IDENTITY, object).unwrap();
    }
    scene.add_light(None, Transform::IDENTITY, Light::ambient(Vec3::ONE, 1.0)).unwrap();
    let mut view = View::new([8, 8], Camera::new(Transform::IDENTITY, Projection::degrees(60.0)));
    (view.mip_bias, view.air_depth, view.auto_exposure) = (-1.0, 5.0, Some(Default::default()));
    (view.tile_size, view.debug_view) = (TileSize::Medium, Some(DebugView::ALL[0]));

    let folder = tempfile::tempdir().unwrap();
    let warnings = save_case(&scene, &view, folder.path(), "host").unwrap();
    for words in
        ["external meshes", "external textures", "host draws", "mipmap bias", "air depth", "automatic exposure"]
    {
        assert!(warnings.iter().any(|warning| warning.contains(words)), "{words}: {warnings:?}");
    }
    let suite = fs::read_to_string(folder.path().join("host.toml")).unwrap();
    assert!(
        suite.contains(&format!("tile_size = \"32x32\"\ndebug_view = \"{}\"", DebugView::ALL[0].name())),
        "{suite}"
    );
    let json = Gltf::from_glb(&fs::read(folder.path().join("host.glb")).unwrap()).json;
    assert!(json["meshes"].as_array().unwrap().len() == 1 && json["images"].is_null());
}

#[test]
fn bad_conventions_and_projections_are_refused() {
    let mut gltf = Gltf::triangle();
    gltf.set("scenes", serde_json::json!([{"nodes": [0], "extras": {"lucerna": {"up": [0, 0, 1]}}}]));
    gltf.assert_refused(&["scene 0", "right angle"]);
    let mut gltf = Gltf::triangle();
    gltf.push("cameras", serde_json::json!({"extras": {"lucerna": {"projection": vec![0; 16]}}}));
    gltf.set("nodes/0/camera", 0.into()).assert_refused(&["camera 0", "invertible"]);
}

#[test]
fn a_file_is_replaced_only_by_a_complete_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.glb");
    fs::write(&path, "old").unwrap();
    let file = showroom();
    let output = lucerna::import::OutputFile::new(&path).unwrap();
    let interrupted = output.write(|out| write_glb(&file, out).and(write_glb(&file, &mut [0; 9][..])));
    assert!(interrupted.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert!(save(&file, folder.path()).unwrap_err().to_string().contains("not a plain file"));

    save(&file, &path).unwrap();
    assert_eq!(load(&path, &ImportOptions::default()).unwrap().scene.lights().count(), 7);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
