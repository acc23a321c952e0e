//! Which lights reach which objects.

use lucerna::glam::{DVec3, Vec3};
use lucerna::query::{Filter, QueryError, SceneIndex};
use lucerna::scene::{ExclusionMask, Light, NodeId, Perspective, Scene, SceneDefaults, SceneError, Transform};

use crate::support::*;

fn reaching(scene: &Scene, object: NodeId, filter: &Filter) -> Vec<NodeId> {
    let mut index = SceneIndex::new();
    let queries = index.update(scene);
    let lights: Vec<NodeId> = queries.lights_reaching(object, filter).unwrap().iter().map(|near| near.light).collect();
    if *filter == Filter::default() {
        for (light, _) in scene.lights() {
            assert_eq!(queries.objects_reached(light, filter).unwrap().contains(&object), lights.contains(&light));
        }
    }
    lights
}

#[test]
fn lights_come_nearest_first_after_the_sun() {
    let mut scene = Scene::new();
    let floor = add_square(&mut scene, None, Transform::IDENTITY);
    let mut lamp =
        |x, range| scene.add_light(None, Transform::at(x, 0.0, 0.0), Light::point(Vec3::ONE, 1.0, range)).unwrap();
    let [far, _short, near, edge] = [lamp(9.0, f32::INFINITY), lamp(3.0, 1.9), lamp(-2.0, 5.0), lamp(3.0, 2.1)];
    let sun = scene.add_light(None, Transform::at(50.0, 0.0, 0.0), Light::directional(Vec3::ONE, 1.0)).unwrap();
    assert_eq!(reaching(&scene, floor, &Filter::default()), [sun, near, edge, far]);
    let found = SceneIndex::new().update(&scene).lights_near(DVec3::ZERO, 0.5, !0, &Filter::default()).unwrap();
    assert_eq!(found.iter().map(|near| near.distance).collect::<Vec<_>>(), [0.0, 2.0, 9.0]);
}

#[test]
fn masks_scopes_and_visibility_decide() {
    let mut scene = Scene::new();
    let room = scene.add_node(None, Transform::IDENTITY).unwrap();
    let (inside, outside) =
        (add_square(&mut scene, Some(room), Transform::IDENTITY), add_square(&mut scene, None, Transform::IDENTITY));
    let light = add_bulb(&mut scene, DVec3::Y);
    let lit = |scene: &Scene| [inside, outside].map(|object| !reaching(scene, object, &Filter::default()).is_empty());
    scene.add_to_scope(light, room).unwrap();
    assert_eq!(lit(&scene), [true, false]);
    scene.add_to_exclusion_scope(light, room).unwrap();
    assert_eq!(lit(&scene), [false, true]);
    scene.clear_scope(light).unwrap();
    scene.edit_light(light, |light| light.light_mask = 1 << 31).unwrap();
    scene.edit_object(outside, |object| object.light_mask = !(1 << 31)).unwrap();
    assert_eq!(lit(&scene), [true, false]);
    scene.set_visible(room, false).unwrap();
    assert_eq!(lit(&scene), [false, false]);
    scene.set_visible(room, true).unwrap();
    scene.detach(light).unwrap();
    assert_eq!(lit(&scene), [false, false]);
}

#[test]
fn a_light_whose_room_is_removed_reaches_nothing() {
    let mut scene = Scene::new();
    let room = scene.add_node(None, Transform::IDENTITY).unwrap();
    let (floor, light) = (add_square(&mut scene, None, Transform::IDENTITY), add_bulb(&mut scene, DVec3::Y));
    scene.add_to_scope(light, room).unwrap();
    scene.remove_node(room).unwrap();
    assert_eq!(reaching(&scene, floor, &Filter::default()), []);
}

#[test]
fn filters_use_flags_defaults_and_perspectives() {
    let mut scene = Scene::new();
    let floor = add_square(&mut scene, None, Transform::IDENTITY);
    let [plain, flagged] = [1.0, 2.0].map(|height| add_bulb(&mut scene, DVec3::Y * height));
    scene.edit_light(flagged, |light| (light.query_flags, light.visibility_flags) = (Some(2), Some(8))).unwrap();
    scene.set_defaults(SceneDefaults { query_flags: 1, visibility_flags: 4, ..SceneDefaults::default() }).unwrap();
    scene.set_exclusion(plain, ExclusionMask::FIRST_PERSON).unwrap();
    let all = Filter::default();
    assert_eq!(reaching(&scene, floor, &all), [plain, flagged]);
    assert_eq!(reaching(&scene, floor, &Filter { query_mask: 1, ..all }), [plain]);
    assert_eq!(reaching(&scene, floor, &Filter { visibility_mask: 8, ..all }), [flagged]);
    assert_eq!(reaching(&scene, floor, &Filter { perspective: Some(Perspective::DIRECT), ..all }), [flagged]);
    let mut index = SceneIndex::new();
    assert_eq!(index.update(&scene).objects_reached(plain, &Filter { query_mask: 2, ..all }), Ok(vec![]));
}

#[test]
fn wrong_handles_and_values_are_errors() {
    let mut scene = Scene::new();
    let [light, gone] = [(); 2].map(|()| add_bulb(&mut scene, DVec3::Y));
    scene.remove_node(gone).unwrap();
    let floor = add_square(&mut scene, None, Transform::IDENTITY);
    let (mut index, all) = (SceneIndex::new(), &Filter::default());
    let queries = index.update(&scene);
    assert_eq!(queries.lights_reaching(gone, all), Err(SceneError::StaleNode(gone).into()));
    assert_eq!(queries.objects_reached(gone, all), Err(SceneError::StaleNode(gone).into()));
    assert_eq!(queries.lights_reaching(light, all), Err(SceneError::NoObject(light).into()));
    assert_eq!(queries.objects_reached(floor, all), Err(SceneError::NoLight(floor).into()));
    for (center, radius) in [(DVec3::NAN, 1.0), (DVec3::INFINITY, 1.0), (DVec3::ZERO, -1.0), (DVec3::ZERO, f64::NAN)] {
        assert!(matches!(
            queries.lights_near(center, radius, !0, all),
            Err(QueryError::Scene(SceneError::OutOfRange { .. }))
        ));
    }
}
