//! An index that follows edits gives what a scan of the scene gives.

use std::sync::Arc;

use fastrand::Rng;
use lucerna::glam::{DVec3, Vec3};
use lucerna::query::{Filter, Probe, Queries, QueryError, SceneIndex, TriangleTree};
use lucerna::scene::{Light, LightKind, Listing, Mesh, MeshData, NodeId, Object, Scene, Transform};

use crate::support::*;

const EXTENT: f64 = 8.0;

/// One edit under `root`. Many are refused, for a cycle or a missing light, which must do no harm either.
fn edit(scene: &mut Scene, root: NodeId, model: &Object, rng: &mut Rng) {
    let nodes: Vec<NodeId> = scene.nodes().filter(|&node| node != root).collect();
    let at = vector(rng, EXTENT);
    let place = turned(rng, at);
    let [node, other] = [(); 2].map(|()| rng.choice(&nodes).copied());
    let _ = match (rng.u8(..20), node.zip(other)) {
        (0..5, _) | (_, None) => scene.add_light(Some(root), place, local_light(rng)).map(drop),
        (5..7, _) => scene.add_object(Some(root), place, model.clone()).map(drop),
        (7..10, Some((node, _))) => scene.remove_node(node),
        (10, Some((node, _))) => scene.set_transform(node, place),
        (11, Some((node, other))) => scene.attach(node, Some(if rng.bool() { other } else { root })),
        (12, Some((node, _))) => scene.set_visible(node, rng.u8(..3) > 0),
        (13, Some((node, _))) => scene.set_light(node, Light { light_mask: rng.u32(..4), ..local_light(rng) }),
        (14, Some((node, _))) => scene.edit_light(node, |light| light.kind = LightKind::Directional),
        (15, Some((node, _))) => scene.remove_light(node).map(drop),
        (16, Some((node, _))) => {
            scene.edit_object(node, |object| (object.cast_shadows, object.light_mask) = (rng.bool(), rng.u32(..4)))
        }
        (17, Some((node, other))) => scene.set_listing(node, other, rng.choice([Listing::Scope, Listing::Exclusion])),
        (18, _) => scene.replace_mesh(model.parts[0].mesh, Mesh::new(shards(rng, 8)).unwrap()),
        (_, Some((node, _))) => scene.detach(node),
    };
}

fn check_against_a_scan(scene: &Scene, queries: Queries, point: DVec3, rng: &mut Rng) {
    let all = &Filter::default();
    let lights = || scene.lights().filter(|&(node, _)| scene.is_shown(node));
    let sorted = |mut nodes: Vec<NodeId>| {
        nodes.sort();
        nodes
    };
    let shining = lights().filter(|&(node, light)| shines_on(light, &scene.world_transform(node).unwrap(), point));
    let shining: Vec<NodeId> = shining.map(|(node, _)| node).collect();
    let near = queries.lights_near(point, 0.0, !0, all).unwrap();
    assert!(near.is_sorted_by_key(|near| near.distance));
    let unmasked = shining.iter().copied().filter(|&node| scene.light(node).unwrap().light_mask != 0);
    assert_eq!(sorted(near.iter().map(|near| near.light).collect()), unmasked.collect::<Vec<_>>());

    let shares = queries.probe(point, &Probe { sun: true, tolerance: 0.0, ..Probe::default() }).unwrap().lights;
    assert_eq!(sorted(shares.iter().map(|share| share.light).collect()), shining);
    for share in shares {
        let placement = scene.placement(share.light).unwrap();
        let end =
            if placement.kind.is_local() { placement.position } else { point - placement.direction.as_dvec3() * 1e7 };
        assert_eq!(share.occluded, is_blocked(scene, point, end));
    }

    let reaches = |light: NodeId, object: NodeId| {
        let masks = scene.light(light).unwrap().light_mask & scene.object(object).unwrap().light_mask != 0;
        let touches = scene.placement(light).unwrap().touches_box(&scene.object_bounds(object));
        scene.is_shown(light) && scene.is_shown(object) && masks && touches && scene.in_scope(light, object)
    };
    let (lights, objects): (Vec<_>, Vec<_>) =
        (scene.lights().map(|(node, _)| node).collect(), scene.objects().map(|(node, _)| node).collect());
    if let Some((&light, &object)) = rng.choice(&lights).zip(rng.choice(&objects)) {
        let reaching = queries.lights_reaching(object, all).unwrap().iter().map(|near| near.light).collect();
        assert_eq!(sorted(reaching), lights.into_iter().filter(|&light| reaches(light, object)).collect::<Vec<_>>());
        let reached: Vec<NodeId> = objects.into_iter().filter(|&object| reaches(light, object)).collect();
        assert_eq!(queries.objects_reached(light, all).unwrap(), reached);
    }
}

#[test]
fn an_index_follows_any_edits() {
    for (seed, origin) in [(5, DVec3::ZERO), (6, FAR), (7, DVec3::ZERO)] {
        let (rng, mut scene, mut index) = (&mut Rng::with_seed(seed), Scene::new(), SceneIndex::new());
        let root = scene.add_node(None, Transform::from_translation(origin)).unwrap();
        let model = object(&mut scene, shards(rng, 8));
        for step in 0..500 {
            // Single edits, many at once, small and large moves of everything, and emptying: each way of updating.
            for _ in 0..if step % 25 == 24 { 150 } else { rng.usize(1..4) } {
                edit(&mut scene, root, &model, rng);
            }
            for node in scene.children(root).collect::<Vec<_>>() {
                let (old, jump) = (scene.transform(node).unwrap().translation, vector(rng, EXTENT));
                match step % 170 {
                    169 => scene.remove_node(node).unwrap(),
                    60 | 120 => scene.set_translation(node, jump).unwrap(),
                    turn if turn % 7 == 0 => scene.set_translation(node, old + jump * 0.02).unwrap(),
                    _ => {}
                }
            }
            let queries = index.update(&scene);
            for _ in 0..3 {
                check_against_a_scan(&scene, queries, origin + vector(rng, EXTENT), rng);
            }
        }
    }
}

#[test]
fn a_stale_index_refuses_and_an_update_takes_any_scene() {
    let [mut scene, mut other] = [(); 2].map(|()| Scene::new());
    let bulb = add_bulb(&mut scene, DVec3::Y);
    add_bulb(&mut other, DVec3::Y * 5.0);
    let mut index = SceneIndex::new();
    assert_eq!(index.queries(&scene).err(), Some(QueryError::StaleIndex));
    index.update(&scene);
    assert!(index.queries(&scene).is_ok());
    assert_eq!(index.queries(&other).err(), Some(QueryError::StaleIndex));
    scene.set_translation(bulb, DVec3::Y * 2.0).unwrap();
    assert_eq!(index.queries(&scene).err(), Some(QueryError::StaleIndex));
    for (scene, expected) in [(&scene, 25.0), (&other, 4.0), (&Scene::new(), 0.0), (&scene, 25.0)] {
        assert_near(index.update(scene).probe(DVec3::ZERO, &Probe::default()).unwrap().total, expected);
    }
}

#[test]
fn threads_make_triangle_trees_and_share_queries() {
    let (mut scene, mut index) = (Scene::new(), SceneIndex::new());
    add_bulb(&mut scene, DVec3::Y * 2.0);
    let shade = add_square(&mut scene, None, Transform::at(0.0, 1.0, 0.0));
    let id = scene.object(shade).unwrap().parts[0].mesh;
    let mesh = scene.mesh(id).unwrap().clone();
    let [tree, outdated] =
        [mesh.clone(), mesh.clone()].map(|mesh| std::thread::spawn(|| TriangleTree::new(mesh)).join().unwrap());
    index.offer_triangle_tree(id, tree);
    let queries = index.update(&scene);
    std::thread::scope(|threads| {
        for (x, expected) in [(0.0, 0.0), (4.0, 5.0)] {
            let queries = &queries;
            threads.spawn(move || assert_near(queries.probe(DVec3::X * x, &Probe::default()).unwrap().total, expected));
        }
    });
    scene.replace_mesh(id, Mesh::new(MeshData::default()).unwrap()).unwrap();
    index.offer_triangle_tree(id, outdated);
    assert_near(index.update(&scene).probe(DVec3::ZERO, &Probe::default()).unwrap().total, 25.0);
    assert_eq!(Arc::strong_count(&mesh), 1, "the index keeps nothing of a replaced mesh");
}

#[test]
fn a_removed_mesh_is_not_mistaken_for_the_next_in_its_slot() {
    let (mut scene, mut index) = (Scene::new(), SceneIndex::new());
    add_bulb(&mut scene, DVec3::Y * 2.0);
    let mut shade = object(&mut scene, square());
    let upright = square().positions.iter().map(|corner| Vec3::new(corner.x, corner.z, corner.x + 0.5)).collect();
    shade.parts.extend(object(&mut scene, MeshData { positions: upright, ..square() }).parts);
    scene.add_object(None, Transform::at(0.0, 1.0, 0.0), shade.clone()).unwrap();
    assert_eq!(index.update(&scene).probe(DVec3::ZERO, &Probe::default()).unwrap().total, 0.0);
    scene.remove_mesh(shade.parts[0].mesh).unwrap();
    add_square(&mut scene, None, Transform::at(9.0, 0.0, 0.0));
    assert_near(index.update(&scene).probe(DVec3::ZERO, &Probe::default()).unwrap().total, 25.0);
}

#[test]
fn heaps_of_equal_or_nested_lights_and_triangles_are_all_found() {
    const COUNT: usize = 40_000;
    for nested in [false, true] {
        let (mut scene, mut index) = (Scene::new(), SceneIndex::new());
        let size = |i: usize| if nested { 2.0 + i as f32 * 0.01 } else { 2.0 };
        for i in 0..COUNT {
            scene.add_light(None, Transform::IDENTITY, Light::point(Vec3::ONE, 1.0, size(i))).unwrap();
            if i % 10 == 0 && i > COUNT - 1000 {
                index.update(&scene);
            }
        }
        let positions = (0..COUNT).flat_map(|i| [Vec3::X, Vec3::Z, -Vec3::X - Vec3::Z].map(|corner| corner * size(i)));
        let heap = object(&mut scene, MeshData { positions: positions.collect(), ..MeshData::default() });
        scene.add_object(None, Transform::at(0.0, 0.5, 0.0), heap).unwrap();
        let reading = index.update(&scene).probe(DVec3::Y, &Probe::default()).unwrap();
        assert_eq!((reading.lights.len(), reading.total), (COUNT, 0.0));
    }
}

#[test]
fn huge_ranges_and_overflowed_transforms_leave_the_rest_right() {
    let mut scene = Scene::new();
    let mut parent = None;
    for _ in 0..6 {
        let place = Transform::at(1e3, 0.0, 0.0).scaled(Vec3::splat(1e12));
        parent = Some(add_square(&mut scene, parent, place));
        scene.set_light(parent.unwrap(), Light::point(Vec3::ONE, 1.0, 1.0)).unwrap();
    }
    scene.add_light(None, Transform::at(0.0, 3.0, 0.0), Light::point(Vec3::ONE, 100.0, f32::MAX)).unwrap();
    scene.add_light(None, Transform::IDENTITY.facing(Vec3::NEG_Y), Light::directional(Vec3::ONE, 1.0)).unwrap();
    add_square(&mut scene, None, Transform::at(0.0, 9.0, 0.0));
    assert_near(read(&scene, DVec3::Y, &Probe { sun: true, ..Probe::default() }).total, 25.0);
}
