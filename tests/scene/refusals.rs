//! A refused edit is a typed error, and changes nothing.

use lucerna::glam::{DVec3, Vec2, Vec3, Vec4};
use lucerna::scene::{
    Attenuation, Light, LightKind, Material, Object, Scene, SceneDefaults, SceneError, ShadowSettings, Spot, Transform,
};

use crate::triangle_object;

/// All that the edits here could change, as text.
fn state(scene: &Scene) -> String {
    let nodes = scene.nodes().map(|node| {
        let light = (
            scene.light(node),
            scene.shadow_settings(node),
            scene.light_parameters(node),
            scene.listings(node).count(),
        );
        (node, scene.parent(node), scene.world_transform(node), scene.object(node), light)
    });
    format!("{:?}", (scene.cursor(), scene.defaults(), nodes.collect::<Vec<_>>()))
}

#[track_caller]
fn refusal<T>(scene: &mut Scene, edit: impl FnOnce(&mut Scene) -> Result<T, SceneError>) -> SceneError {
    let before = state(scene);
    let error = edit(scene).err().expect("the edit is refused");
    assert_eq!((state(scene), scene.drain_notices().count()), (before, 0));
    assert_eq!(error.to_string().lines().count(), 1);
    error
}

#[track_caller]
fn assert_out_of_range<T>(scene: &mut Scene, edit: impl FnOnce(&mut Scene) -> Result<T, SceneError>) {
    assert!(matches!(refusal(scene, edit), SceneError::OutOfRange { .. }));
}

#[test]
fn lights_out_of_range() {
    let (scene, good) = (&mut Scene::new(), Light::new(LightKind::Point));
    let node = scene.add_light(None, Transform::IDENTITY, good).unwrap();
    let spot = |cone| Light::new(LightKind::Spot(cone));
    for bad in [
        Light { power: f32::NAN, ..good },
        Light { diffuse: Vec3::INFINITY, ..good },
        Light { specular: Vec3::NAN, ..good },
        Light { attenuation: Attenuation::new(-1.0, 1.0, 0.0, 0.0), ..good },
        Light { attenuation: Attenuation::new(f32::NAN, 1.0, 0.0, 0.0), ..good },
        Light { attenuation: Attenuation::new(1.0, 1.0, f32::NAN, 0.0), ..good },
        spot(Spot::degrees(41.0, 40.0)),
        spot(Spot::degrees(0.0, 361.0)),
        spot(Spot::degrees(-1.0, 40.0)),
        spot(Spot { falloff: -1.0, ..Spot::default() }),
        spot(Spot { near_clip: f32::NAN, ..Spot::default() }),
        Light::new(LightKind::Rect { size: Vec2::new(1.0, -1.0) }),
    ] {
        assert_out_of_range(scene, |scene| scene.add_light(Some(node), Transform::IDENTITY, bad));
        assert_out_of_range(scene, |scene| scene.edit_light(node, |light| *light = bad));
    }
    assert_out_of_range(scene, |scene| scene.set_light_parameters(node, &[Vec4::ONE, Vec4::NAN]));
    assert_out_of_range(scene, |scene| scene.set_light_parameters(node, &[Vec4::ONE; 257]));
    assert_out_of_range(scene, |scene| {
        scene.set_defaults(SceneDefaults { shadow_far_distance: f32::NAN, ..SceneDefaults::default() })
    });
    let settings = ShadowSettings::default;
    for bad in [
        ShadowSettings { far_distance: Some(-1.0), ..settings() },
        ShadowSettings { near_clip: Some(f32::NAN), ..settings() },
        ShadowSettings { resolution: Some(1000), ..settings() },
    ] {
        assert_out_of_range(scene, |scene| scene.set_shadow_settings(node, bad));
    }
    for (name, numbers) in [("Power", &[1.0][..]), ("spot_inner", &[0.1]), ("diffuse", &[1.0]), ("power", &[f32::NAN])]
    {
        assert_out_of_range(scene, |scene| scene.set_animables(node, &[("specular", &[1.0; 3]), (name, numbers)]));
    }
    assert_out_of_range(scene, |scene| scene.add_to_animables(node, &[("attenuation", &[-1001.0, 0.0, 0.0, 0.0])]));
}

#[test]
fn transforms_objects_and_materials_out_of_range() {
    let scene = &mut Scene::new();
    let object = triangle_object(scene);
    let node = scene.add_object(None, Transform::IDENTITY, object.clone()).unwrap();
    scene.watch(node, true).unwrap();
    for bad in
        [Transform::at(0.0, f64::NAN, 0.0), Transform::at(1e300, 0.0, 0.0), Transform::IDENTITY.scaled(Vec3::NAN)]
    {
        assert_out_of_range(scene, |scene| scene.add_object(Some(node), bad, object.clone()));
        assert_out_of_range(scene, |scene| scene.set_transform(node, bad));
    }
    assert_out_of_range(scene, |scene| scene.set_translations([(node, DVec3::X), (node, DVec3::INFINITY)]));
    assert_out_of_range(scene, |scene| scene.edit_object(node, |object| object.queue = Object::LAST_QUEUE + 1));
    assert_out_of_range(scene, |scene| scene.edit_object(node, |object| object.limits.rendering_distance = f32::NAN));
    for bad in [Material::physical(Vec3::ONE, 0.0, 1.5), Material::classic(Vec3::NAN, Vec3::ONE, 1.0)] {
        assert_out_of_range(scene, |scene| scene.replace_material(object.parts[0].material, bad));
    }
    assert_eq!(scene.material(object.parts[0].material), Some(&Material::default()));
}

#[test]
fn stale_handles_missing_parts_and_cycles() {
    let (scene, place, lamp) = (&mut Scene::new(), Transform::IDENTITY, Light::new(LightKind::Point));
    let object = triangle_object(scene);
    let top = scene.add_light(None, place, lamp).unwrap();
    let [child, gone] = [(); 2].map(|()| scene.add_node(Some(top), place).unwrap());
    scene.remove_node(gone).unwrap();
    scene.watch(top, true).unwrap();
    for error in [
        refusal(scene, |scene| scene.add_light(Some(gone), place, lamp)),
        refusal(scene, |scene| scene.set_object(gone, object.clone())),
        refusal(scene, |scene| scene.attach(top, Some(gone))),
        refusal(scene, |scene| scene.detach(gone)),
        refusal(scene, |scene| scene.add_to_scope(top, gone)),
        refusal(scene, |scene| scene.set_translations([(top, DVec3::X), (gone, DVec3::X)])),
        refusal(scene, |scene| scene.placement(gone)),
    ] {
        assert_eq!(error, SceneError::StaleNode(gone));
    }
    for parent in [top, child] {
        assert_eq!(refusal(scene, |scene| scene.attach(top, Some(parent))), SceneError::Cycle { node: top, parent });
    }
    assert_eq!(refusal(scene, |scene| scene.add_to_scope(child, top)), SceneError::NoLight(child));
    assert_eq!(refusal(scene, |scene| scene.edit_object(top, |_| {})), SceneError::NoObject(top));
    let mesh = object.parts[0].mesh;
    scene.remove_mesh(mesh).unwrap();
    assert_eq!(refusal(scene, |scene| scene.add_object(None, place, object)), SceneError::StaleMesh(mesh));
}
