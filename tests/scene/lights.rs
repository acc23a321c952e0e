//! A light's derived shape, its animable values, and what it keeps through edits.

use lucerna::glam::{DVec3, DVec4, Mat3, Vec2, Vec3, Vec4};
use lucerna::scene::{
    Aabb, Attenuation, Light, LightKind, Placement, Scene, SceneDefaults, ShadowSettings, Spot, Transform,
};

#[track_caller]
fn assert_bounds(light: Light, min: [f64; 3], max: [f64; 3]) {
    let bounds = Placement::new(&light, &Transform::IDENTITY.scaled(Vec3::new(3.0, 0.5, 7.0))).bounds();
    assert!(bounds.min.abs_diff_eq(min.into(), 1e-4) && bounds.max.abs_diff_eq(max.into(), 1e-4), "{bounds:?}");
}

#[test]
fn bounds_fit_each_shape_whatever_the_scale() {
    let spot = |outer| Light::spot(Vec3::ONE, 1.0, 10.0, Spot::degrees(0.0, outer));
    assert_bounds(Light::point(Vec3::ONE, 1.0, 10.0), [-10.0; 3], [10.0; 3]);
    assert_bounds(spot(60.0), [-5.0, -5.0, -10.0], [5.0, 5.0, 0.0]);
    assert_bounds(spot(240.0), [-10.0; 3], [10.0, 10.0, 5.0]);
    assert_bounds(spot(360.0), [-10.0; 3], [10.0; 3]);
    assert_bounds(Light::rect(Vec3::ONE, 1.0, 10.0, Vec2::new(4.0, 2.0)), [-12.0, -11.0, -10.0], [12.0, 11.0, 0.0]);
    let endless = |light| Placement::new(&light, &Transform::IDENTITY).bounds();
    assert_eq!(endless(Light::new(LightKind::Directional)), Aabb { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY });
    assert_eq!(endless(Light::spot(Vec3::ONE, 1.0, f32::INFINITY, Spot::default())).max, DVec3::INFINITY.with_z(0.0));
}

#[test]
fn scale_and_shear_move_and_turn_a_light_but_keep_its_size() {
    let mut scene = Scene::new();
    let linear = Mat3::from_cols(Vec3::X * 5.0, Vec3::Y * 2.0, Vec3::new(3.0, 0.0, 4.0));
    let parent = scene.add_node(None, Transform { translation: DVec3::Y * 1.6e6, linear }).unwrap();
    let rect = Light::rect(Vec3::ONE, 1.0, 10.0, Vec2::new(4.0, 2.0));
    let node = scene.add_light(Some(parent), Transform::at(0.0, 0.001, 1.0), rect).unwrap();
    let placement = scene.placement(node).unwrap();
    let [width, height] = placement.half_axes();
    assert!(placement.homogeneous().abs_diff_eq(DVec4::new(3.0, 1_600_000.002, 4.0, 1.0), 1e-8));
    assert!(placement.direction.abs_diff_eq(Vec3::new(-0.6, 0.0, -0.8), 1e-6));
    assert!(width.abs_diff_eq(Vec3::new(1.6, 0.0, -1.2), 1e-6) && height.abs_diff_eq(Vec3::Y, 1e-6));
    assert_eq!(placement.range, 10.0);

    scene.edit_light(node, |light| light.kind = LightKind::Directional).unwrap();
    assert!(scene.placement(node).unwrap().homogeneous().abs_diff_eq(DVec4::new(0.6, 0.0, 0.8, 0.0), 1e-6));
    let flattened = Placement::new(&rect, &Transform::IDENTITY.scaled(Vec3::ZERO));
    assert_eq!(flattened.half_axes().map(Vec3::length), [2.0, 1.0]);
}

#[test]
fn animable_values_are_listed_set_and_added_to() {
    let mut scene = Scene::new();
    let node = scene.add_light(None, Transform::IDENTITY, Light::new(LightKind::Spot(Spot::default()))).unwrap();
    let names = |light: &Light| light.animables().iter().map(|animable| animable.name).collect::<Vec<_>>().join(" ");
    assert_eq!(names(&Light::new(LightKind::Point)), "diffuse specular power attenuation");
    assert_eq!(
        names(scene.light(node).unwrap()),
        "diffuse specular power attenuation spot_inner spot_outer spot_falloff"
    );
    // The inner angle passes the old outer one.
    let values: [(&str, &[f32]); 7] = [
        ("diffuse", &[1.0, 2.0, 3.0]),
        ("specular", &[4.0, 5.0, 6.0]),
        ("power", &[7.0]),
        ("attenuation", &[8.0, 9.0, 10.0, 11.0]),
        ("spot_inner", &[1.0]),
        ("spot_outer", &[2.0]),
        ("spot_falloff", &[3.0]),
    ];
    scene.set_animables(node, &values).unwrap();
    let light = *scene.light(node).unwrap();
    for (animable, (name, numbers)) in light.animables().iter().zip(values) {
        assert_eq!((animable.components, &light.animable(name).unwrap()[..]), (numbers.len(), numbers));
    }
    scene.add_to_animables(node, &values).unwrap();
    let doubled = Light {
        diffuse: Vec3::new(2.0, 4.0, 6.0),
        specular: Vec3::new(8.0, 10.0, 12.0),
        power: 14.0,
        attenuation: Attenuation::new(16.0, 18.0, 20.0, 22.0),
        ..Light::new(LightKind::Spot(Spot { inner: 2.0, outer: 4.0, falloff: 6.0, near_clip: 0.0 }))
    };
    assert_eq!(scene.light(node), Some(&doubled));
}

#[test]
fn shadow_settings_and_parameters_last_as_long_as_the_light() {
    let mut scene = Scene::new();
    let node = scene.add_light(None, Transform::IDENTITY, Light::new(LightKind::Point)).unwrap();
    scene.set_defaults(SceneDefaults { shadow_far_distance: 50.0, ..SceneDefaults::default() }).unwrap();
    scene.set_shadow_settings(node, ShadowSettings { far_distance: Some(9.0), ..ShadowSettings::default() }).unwrap();
    scene.set_light_parameters(node, &[Vec4::W]).unwrap();
    scene.set_light(node, Light::new(LightKind::Directional)).unwrap();
    assert_eq!((scene.shadow_far_distance(node), scene.light_parameters(node)), (9.0, &[Vec4::W][..]));
    scene.remove_light(node).unwrap();
    scene.set_light(node, Light::new(LightKind::Point)).unwrap();
    assert_eq!((scene.shadow_far_distance(node), scene.light_parameters(node).len()), (50.0, 0));
}
