//! Nodes: handles, deep trees, and notices.

use lucerna::glam::{DVec3, Quat, Vec3};
use lucerna::scene::{Light, LightKind, NodeId, Notice, Scene, SceneError, Transform};

fn chain(scene: &mut Scene, length: usize) -> Vec<NodeId> {
    let mut nodes = Vec::new();
    for _ in 0..length {
        nodes.push(scene.add_node(nodes.last().copied(), Transform::at(1.0, 0.0, 0.0)).unwrap());
    }
    nodes
}

#[test]
fn a_handle_outlives_its_node_without_naming_the_next() {
    let mut scene = Scene::new();
    let old = scene.add_light(None, Transform::IDENTITY, Light::new(LightKind::Point)).unwrap();
    scene.set_name(old, "lamp").unwrap();
    scene.set_user_data(old, u64::MAX).unwrap();
    assert_eq!((scene.find("lamp"), scene.user_data(old)), (Some(old), Ok(u64::MAX)));
    scene.add_to_scope(old, old).unwrap();
    scene.remove_node(old).unwrap();
    let new = scene.add_light(None, Transform::IDENTITY, Light::new(LightKind::Point)).unwrap();
    assert_eq!(new.slot(), old.slot());
    assert_eq!((scene.contains(old), scene.light(old), scene.find("lamp")), (false, None, None));
    assert_eq!((scene.name(new), scene.user_data(new), scene.is_confined(new)), (None, Ok(0), false));
    assert_eq!(scene.remove_node(old), Err(SceneError::StaleNode(old)));
    assert!(scene.contains(new));
}

#[test]
fn a_tree_100_000_deep_moves_hides_and_goes() {
    let mut scene = Scene::new();
    let nodes = chain(&mut scene, 100_000);
    let (root, middle, tip) = (nodes[0], nodes[50_000], nodes[99_999]);
    scene.set_translation(root, DVec3::new(1.0, 7.0, 0.0)).unwrap();
    assert_eq!(scene.world_transform(tip).unwrap().translation, DVec3::new(100_000.0, 7.0, 0.0));
    assert_eq!(scene.attach(root, Some(tip)), Err(SceneError::Cycle { node: root, parent: tip }));
    let light = scene.add_light(None, Transform::IDENTITY, Light::new(LightKind::Point)).unwrap();
    scene.add_to_exclusion_scope(light, root).unwrap();
    scene.set_visible(root, false).unwrap();
    assert_eq!((scene.is_shown(tip), scene.in_scope(light, tip)), (false, false));
    scene.attach(middle, None).unwrap();
    assert_eq!((scene.is_shown(tip), scene.in_scope(light, tip)), (true, true));
    assert_eq!(scene.world_transform(tip).unwrap().translation, DVec3::X * 50_000.0);
    scene.remove_node(middle).unwrap();
    assert_eq!(scene.nodes().len(), 50_001);
}

#[test]
fn a_millimetre_survives_1600_km_from_the_origin() {
    let mut scene = Scene::new();
    let turned = Transform::from_trs(DVec3::splat(1.6e6), Quat::from_rotation_y(90f32.to_radians()), Vec3::splat(2.0));
    let parent = scene.add_node(None, turned).unwrap();
    let child = scene.add_node(Some(parent), Transform::at(0.001, 0.0, 0.0)).unwrap();
    let offset = scene.world_transform(child).unwrap().translation - 1.6e6;
    assert!(offset.abs_diff_eq(DVec3::NEG_Z * 0.002, 1e-8), "{offset}");
}

#[test]
fn watched_nodes_give_notices_in_order() {
    let mut scene = Scene::new();
    let [top, middle, lamp] = chain(&mut scene, 3)[..] else { unreachable!() };
    scene.watch(lamp, true).unwrap();
    let mut notices = |edit: &dyn Fn(&mut Scene) -> Result<(), SceneError>| {
        edit(&mut scene).unwrap();
        scene.drain_notices().collect::<Vec<_>>()
    };
    let [attached, detached, moved] = [Notice::Attached, Notice::Detached, Notice::Moved].map(|notice| notice(lamp));
    assert_eq!(notices(&|scene| scene.set_translation(top, DVec3::Y)), [moved]);
    assert_eq!(notices(&|scene| scene.set_translation(top, DVec3::Y)), []);
    assert_eq!(notices(&|scene| scene.attach(lamp, Some(top))), [detached, attached, moved]);
    assert_eq!(notices(&|scene| scene.detach(lamp)), [detached, moved]);
    assert_eq!(notices(&|scene| scene.detach(lamp)), []);
    assert_eq!(notices(&|scene| scene.attach(lamp, Some(middle))), [attached, moved]);
    assert_eq!(notices(&|scene| scene.watch(lamp, false).and(scene.set_translation(top, DVec3::Z))), []);
    assert_eq!(notices(&|scene| scene.watch(lamp, true).and(scene.remove_node(top))), [Notice::Removed(lamp)]);
}
