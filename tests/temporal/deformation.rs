//! Skins and morph targets on the device, against meshes that the test bends by formula.

use std::sync::Arc;

use lucerna::RendererSettings;
use lucerna::glam::{DAffine3, Mat3};
use lucerna::query::{Probe, SceneIndex};

use crate::motion::Set;
use crate::prelude::*;

/// An upright tube from Y = 0 to 2, of three clusters.
fn tube() -> MeshData {
    lathe([24, 40], |along| vec2(0.3, 2.0 - 2.0 * along))
}

/// How much of a point the upper joint has.
fn share(point: Vec3) -> f32 {
    (point.y - 0.5).clamp(0.0, 1.0)
}

/// What the morph target adds, to positions and to normals.
fn bulge(point: Vec3) -> Vec3 {
    vec3(point.x, 0.0, point.z) * (point.y - 1.0).max(0.0)
}

fn rigged(data: MeshData) -> Outcome<Mesh> {
    // The upper joint is in the second set, and weights do not sum to 1.
    let set = |joint, weight: fn(Vec3) -> f32| {
        let four = |&at| Influences { joints: [9, joint, 0, 0], weights: Vec4::Y * 3.0 * weight(at) };
        data.positions.iter().map(four).collect()
    };
    let offsets: Vec<Vec3> = data.positions.iter().map(|&at| bulge(at)).collect();
    let target = MorphTarget { positions: offsets.clone(), normals: offsets, tangents: Vec::new() };
    let rig = RigData {
        influences: [set(0, |at| 1.0 - share(at)), set(1, share)],
        targets: vec![Default::default(), target],
    };
    Ok(Mesh::rigged(data, &rig)?)
}

/// The upper joint's place under the lower one.
fn knee(angle: f32) -> Transform {
    Transform::at(0.0, 1.0, 0.0).rotated(Quat::from_rotation_z(angle)).scaled(vec3(1.0, 1.2, 0.7))
}

fn bent(mut data: MeshData, angle: f32, weight: f32) -> MeshData {
    let upper = knee(angle) * Transform::at(0.0, -1.0, 0.0);
    for (vertex, position) in data.positions.iter_mut().enumerate() {
        let (share, offset) = (share(*position), bulge(*position) * weight);
        *position = (*position + offset).lerp(upper.point((*position + offset).into()).as_vec3(), share);
        if let Some(normal) = data.normals.get_mut(vertex) {
            let blend = Mat3::IDENTITY * (1.0 - share) + upper.linear * share;
            *normal = (blend.inverse().transpose() * (normal.normalize() + offset)).normalize();
        }
    }
    data
}

/// A skinned tube, with its joints.
struct Figure {
    body: NodeId,
    hip: NodeId,
    knee: NodeId,
}

impl Figure {
    fn new(scene: &mut Scene, object: &Object, place: Transform) -> Outcome<Self> {
        // Only the joints place it.
        let body = scene.add_object(None, Transform::at(3.0, 1.0, 2.0).scaled(vec3(2.0, 1.0, 0.5)), object.clone())?;
        let hip = scene.add_node(None, place)?;
        let knee = scene.add_node(Some(hip), knee(0.0))?;
        let joints = vec![(hip, Transform::IDENTITY), (knee, Transform::at(0.0, -1.0, 0.0))];
        scene.set_skin(body, Some(Arc::new(Skin { joints, space: None })))?;
        Ok(Self { body, hip, knee })
    }

    fn pose(&self, scene: &mut Scene, angle: f32, weight: f32) -> Outcome {
        scene.set_transform(self.knee, knee(angle))?;
        Ok(scene.set_morph_weights(self.body, &[5.0, weight])?)
    }
}

/// A floor under a sun and a lamp, with shadows.
fn lit_floor() -> Outcome<Stage> {
    let mut stage = floor(12.0)?;
    stage.sun(SLANT)?;
    stage.lamp(shadowed(Light::point(Vec3::ONE, 8.0, 20.0)), Transform::at(1.0, 4.0, 2.0))?;
    Ok(stage)
}

fn tube_object(stage: &mut Stage, data: MeshData) -> Outcome<Object> {
    let material = stage.add_material(Material { double_sided: true, ..matte(vec3(0.8, 0.5, 0.3)) })?;
    Ok(Object::new(Scene::add_mesh(stage, rigged(data)?), material))
}

#[test]
fn nodes_that_share_a_mesh_are_drawn_and_cast_in_their_own_poses() -> Outcome {
    let (mut gpu, mut other) = (Gpu::new()?, Gpu::new()?);
    for data in [tube(), MeshData { normals: Vec::new(), ..tube() }] {
        let (mut stage, mut view) = (lit_floor()?, overview(SMALL));
        let object = tube_object(&mut stage, data.clone())?;
        let places = [-2.0, 0.0, 2.0].map(|x| Transform::at(x, 0.0, 0.0));
        let figures = [Figure::new(&mut stage, &object, places[0])?, Figure::new(&mut stage, &object, places[1])?];
        stage.add_object(None, places[2], object.clone())?;
        for (step, poses) in
            [[(0.9, 0.0), (-0.4, 1.0)], [(0.9, 1.5), (-1.2, 1.0)], [(0.2, -0.5), (-1.2, 1.0)]].iter().enumerate()
        {
            let mut baked = lit_floor()?;
            let material = stage.material(object.parts[0].material).unwrap().clone();
            baked.put(data.clone(), material.clone(), places[2])?;
            for ((figure, &(angle, weight)), place) in figures.iter().zip(poses).zip(places) {
                figure.pose(&mut stage, angle, weight)?;
                baked.put(bent(data.clone(), angle, weight), material.clone(), place)?;
            }
            if step != 1 {
                gpu.abandon(&stage, &mut view)?;
            }
            let picture = gpu.radiance(&stage, &mut view)?;
            // Shadow maps are fitted to bounds, which differ, so the reference judges those.
            Reference::new(&baked, &view).assert_matches(&format!("step {step}"), &picture).assert_shadowed(20);
            assert_same("a new renderer", &picture, &other.radiance(&stage, &mut fresh_copy(&view))?);
            other.radiance(&baked, &mut fresh_copy(&view))?;
        }
    }
    Ok(())
}

#[test]
fn a_normal_map_follows_the_pose() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), front(SMALL, 3.0));
    stage.lamp(Light::point(Vec3::ONE, 8.0, 20.0), Transform::at(1.0, 2.0, 2.0))?;
    let bumpy = Material { normal_texture: bumps(&mut stage)?, ..matte(GRAY) };
    let turn = Transform::IDENTITY.rotated(Quat::from_euler(Default::default(), 0.4, 0.3, 1.1));
    let card = stage.put(quad(2.0, 2.0), bumpy, turn)?;
    let expected = gpu.radiance(&stage, &mut view)?;
    let mesh = stage.object(card).unwrap().parts[0].mesh;
    Scene::replace_mesh(&mut stage, mesh, rigid_card()?)?;
    stage.set_transform(card, Transform::IDENTITY)?;
    stage.set_joint_transforms(card, &[turn])?;
    assert_close("turned by a joint", &gpu.radiance(&stage, &mut view)?, &expected, 0.003, 6);
    Ok(())
}

/// A card on joint 0, with a target that doubles its width.
fn rigid_card() -> Outcome<Mesh> {
    let data = quad(2.0, 2.0);
    let influences = [vec![Influences { joints: [0; 4], weights: Vec4::X }; data.positions.len()], Vec::new()];
    let wider = MorphTarget { positions: data.positions.iter().map(|at| at * Vec3::X).collect(), ..Default::default() };
    Ok(Mesh::rigged(data, &RigData { influences, targets: vec![wider] })?)
}

#[test]
fn a_change_of_pose_has_motion_vectors() -> Outcome {
    let (mut gpu, mut set) = (Gpu::new()?, Set::new(dvec3(1.6e6, 0.0, 0.0))?);
    let mesh = set.stage.object(set.card).unwrap().parts[0].mesh;
    Scene::replace_mesh(&mut set.stage, mesh, rigid_card()?)?;
    let pose = |set: &mut Set, step: f32| {
        let joint = Transform::at(0.1 * f64::from(step), 0.0, 0.0).rotated(Quat::from_rotation_y(0.2 * step));
        set.stage.set_joint_transforms(set.card, &[joint])?;
        set.stage.set_morph_weights(set.card, &[0.1 * step])?;
        let mut moment = set.now();
        moment.card *= DAffine3::from(joint.scaled(vec3(1.0 + 0.1 * step, 1.0, 1.0)));
        anyhow::Ok(moment)
    };
    let mut past = pose(&mut set, 0.0)?;
    set.assert_still(&mut gpu, "the first frame")?;
    for step in [1.0, 2.0, 3.0] {
        if step == 2.0 {
            pose(&mut set, -5.0)?;
            gpu.render(&set.stage, &mut front([8, 8], 1.0))?;
            set.stage.set_translation(set.card, dvec3(1.6e6, 0.2, 0.0))?;
        }
        let now = pose(&mut set, step)?;
        set.check_between(&mut gpu, &format!("step {step}"), now, past)?;
        past = now;
    }
    set.assert_still(&mut gpu, "the frame after it stops")
}

#[test]
fn it_deforms_once_a_frame_when_the_pose_changes_and_frees_what_it_took() -> Outcome {
    let mut gpu = Gpu::with(RendererSettings { time_passes: true, ..Default::default() })?;
    let (mut stage, mut views) = (lit_floor()?, [overview([48, 32]), plan([32, 32], 9.0)]);
    let object = tube_object(&mut stage, tube())?;
    let mut memory = Vec::new();
    for _ in 0..4 {
        let figure = Figure::new(&mut stage, &object, Transform::IDENTITY)?;
        for (angle, dispatches) in [(0.1, 1), (0.5, 1), (0.5, 0)] {
            figure.pose(&mut stage, angle, 0.0)?;
            gpu.radiances(&stage, &mut views)?;
            let report = gpu.renderer().report();
            assert_eq!(report.passes.iter().filter(|pass| pass.name == "deform").count(), dispatches);
            assert_eq!(report.views[0].shadow_texels_redrawn > 0, dispatches > 0);
            assert!(angle == 0.1 || report.bytes_uploaded < 2000, "{} bytes", report.bytes_uploaded);
        }
        [figure.hip, figure.body].into_iter().try_for_each(|node| stage.remove_node(node))?;
        memory.push(gpu.renderer().memory_bytes());
    }
    assert_eq!(memory[2], memory[3]);
    Ok(())
}

#[test]
fn a_crowd_of_more_vertices_than_one_dispatch_takes_is_whole() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), front([30, 4], 1.0));
    view.camera.projection = Projection::Orthographic { height: 4.0, near: 0.0, far: 2.0 };
    let data = sheet([120, 80], |at| vec3(at.x, -4.0 * at.y, 0.0));
    let shift = MorphTarget { positions: vec![Vec3::X; data.positions.len()], ..Default::default() };
    let mesh =
        Scene::add_mesh(&mut stage, Mesh::rigged(data, &RigData { targets: vec![shift], ..Default::default() })?);
    let material = stage.add_material(Material { emissive: Vec3::ONE, double_sided: true, ..matte(GRAY) })?;
    for column in 0..30 {
        let node = stage.add_object(None, Transform::at(100.0, 2.0, 0.0), Object::new(mesh, material))?;
        stage.set_morph_weights(node, &[column as f32 - 115.0])?;
    }
    assert_eq!(count(&gpu.radiance(&stage, &mut view)?, |pixel| pixel == Vec3::ONE), 120);
    Ok(())
}

#[test]
fn bounds_hold_every_pose_and_are_not_much_wider() -> Outcome {
    let (mut stage, mut random) = (Stage::default(), Rng::with_seed(4));
    let object = tube_object(&mut stage, tube())?;
    let figure = Figure::new(&mut stage, &object, Transform::IDENTITY)?;
    for _ in 0..50 {
        let (angle, weight) = (3.0 * random.f32() - 1.5, 2.0 * random.f32() - 1.0);
        figure.pose(&mut stage, angle, weight)?;
        let exact = Aabb::of_points(bent(tube(), angle, weight).positions.into_iter().map(DVec3::from));
        let bounds = stage.object_bounds(figure.body);
        assert!(bounds.union(exact) == bounds && bounds.radius() < 1.6 * exact.radius(), "{bounds:?}, {exact:?}");
    }
    Ok(())
}

#[test]
fn lines_of_sight_lights_and_saved_files_follow_the_joints() -> Outcome {
    let (mut stage, mut index) = (Stage::default(), SceneIndex::new());
    let object = tube_object(&mut stage, tube())?;
    let figure = Figure::new(&mut stage, &object, Transform::IDENTITY)?;
    let lamp = stage.add_light(Some(figure.knee), Transform::at(0.0, 5.0, 0.0), Light::point(Vec3::ONE, 1.0, 1e4))?;
    stage.lamp(Light::point(Vec3::X, 1.0, 1e4), Transform::at(-0.9, 1.0, -5.0))?;
    for (angle, lamp_at, is_blocked) in [(0.0, dvec3(0.0, 7.0, 0.0), false), (90f32, dvec3(-6.0, 1.0, 0.0), true)] {
        figure.pose(&mut stage, angle.to_radians(), 0.0)?;
        assert!(stage.placement(lamp)?.position.abs_diff_eq(lamp_at, 1e-5));
        let found = index.update(&stage).probe(dvec3(-0.9, 1.0, 5.0), &Probe::default())?;
        assert_eq!(found.lights.iter().any(|light| light.light != lamp && light.occluded), is_blocked);
    }

    let folder = tempfile::tempdir()?;
    let file = lucerna::import::SceneFile { scene: std::mem::take(&mut *stage), ..Default::default() };
    assert!(lucerna::import::save(&file, &folder.path().join("a.glb"))?[0].contains("the pose"));
    let saved = lucerna::import::load(&folder.path().join("a.glb"), &Default::default())?.scene.bounds();
    let exact = Aabb::of_points(bent(tube(), 90f32.to_radians(), 0.0).positions.into_iter().map(DVec3::from));
    assert!(saved.min.abs_diff_eq(exact.min, 1e-3) && saved.max.abs_diff_eq(exact.max, 1e-3), "{saved:?}");
    Ok(())
}

#[test]
fn bad_rigs_and_poses_are_refused_and_odd_ones_are_survived() -> Outcome {
    let short = RigData { influences: [vec![Influences::default()], Vec::new()], ..Default::default() };
    let negative = Influences { joints: [0; 4], weights: Vec4::NEG_X };
    let negative = RigData { influences: [vec![negative; 4], Vec::new()], ..Default::default() };
    let targets = |targets| RigData { targets, ..Default::default() };
    let not_a_number = targets(vec![MorphTarget { normals: vec![Vec3::NAN; 4], ..Default::default() }]);
    for rig in [short, negative, not_a_number, targets(vec![MorphTarget::default(); 4097])] {
        assert!(Mesh::rigged(quad(1.0, 1.0), &rig).is_err());
    }

    let (mut gpu, mut stage, mut view) = (Gpu::new()?, lit_floor()?, overview([48, 32]));
    let object = tube_object(&mut stage, tube())?;
    let figure = Figure::new(&mut stage, &object, Transform::IDENTITY)?;
    let skin = stage.skin(figure.body).cloned();
    figure.pose(&mut stage, 1.0, 0.0)?;
    gpu.render(&stage, &mut view)?;
    stage.remove_node(figure.hip)?;
    let cursor = stage.cursor();
    assert_eq!(stage.set_skin(figure.body, skin), Err(SceneError::StaleNode(figure.hip)));
    assert!(stage.set_morph_weights(figure.body, &[f32::NAN]).is_err() && stage.cursor() == cursor);
    let without_joints = gpu.radiance(&stage, &mut view)?;
    stage.set_joint_transforms(figure.body, &[Transform::IDENTITY.scaled(Vec3::splat(1e12)); 2])?;
    stage.set_morph_weights(figure.body, &[0.0, 1e12])?;
    assert_finite("a pose too large", &gpu.radiance(&stage, &mut view)?);
    stage.set_skin(figure.body, None)?;
    stage.set_morph_weights(figure.body, &[])?;
    assert!(!stage.is_posed(figure.body));
    assert_close("at rest", &gpu.radiance(&stage, &mut view)?, &without_joints, 0.02, 20);
    Ok(())
}
