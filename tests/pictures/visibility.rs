//! What a view draws: visibility, flags, queues, and limits of distance and size.

use lucerna::QueueSet;

use crate::prelude::*;

/// Checks a frame, and requires that it plainly differs from `last`, which it replaces.
#[track_caller]
fn check_changed(gpu: &mut Gpu, case: &str, stage: &Stage, view: &mut View, last: &mut Picture) -> Outcome {
    let picture = gpu.radiance(stage, view)?;
    Reference::new(stage, view).assert_matches(case, &picture);
    assert!(differing(&picture, last) > 10, "{case} changed nothing");
    *last = picture;
    Ok(())
}

/// The yard with a faint ambient light that is in every view, and an unshadowed light of each kind.
fn lit_yard() -> Outcome<(Stage, [NodeId; 3], Vec<NodeId>)> {
    let (mut stage, things) = yard()?;
    stage.lamp(Light { visibility_flags: Some(u32::MAX), ..Light::ambient(Vec3::ONE, 0.1) }, Transform::IDENTITY)?;
    let dim = |light| Light { diffuse: Vec3::splat(0.3), cast_shadows: false, ..light };
    let lamps = each_kind().map(|(_, light)| stage.lamp(dim(light), key_light_place()));
    Ok((stage, things, lamps.into_iter().collect::<Result<_, _>>()?))
}

#[test]
fn hiding_or_detaching_a_node_takes_its_subtree_with_it() -> Outcome {
    let (mut gpu, (mut stage, [cube, slab, _], lamps), mut view) = (Gpu::new()?, lit_yard()?, overview(SMALL));
    let outer = stage.add_node(None, Transform::IDENTITY)?;
    let inner = stage.add_node(Some(outer), Transform::IDENTITY)?;
    lamps.iter().chain(&[cube, slab]).try_for_each(|&node| stage.attach(node, Some(inner)))?;
    let last = &mut gpu.radiance(&stage, &mut view)?;
    for (node, visible) in [(slab, false), (outer, false), (outer, true), (lamps[1], false), (slab, true)] {
        stage.set_visible(node, visible)?;
        check_changed(&mut gpu, &format!("{node:?} visible: {visible}"), &stage, &mut view, last)?;
    }
    stage.detach(inner)?;
    check_changed(&mut gpu, "detached", &stage, &mut view, last)?;
    stage.attach(inner, None)?;
    check_changed(&mut gpu, "attached", &stage, &mut view, last)
}

#[test]
fn flags_and_the_scenes_default_flags_meet_the_views_mask() -> Outcome {
    let (mut gpu, (mut stage, [cube, slab, _], lamps), mut view) = (Gpu::new()?, lit_yard()?, overview(SMALL));
    let last = &mut gpu.radiance(&stage, &mut view)?;
    stage.edit_object(cube, |object| object.visibility_flags = Some(1 << 31))?;
    stage.edit_object(slab, |object| object.visibility_flags = Some(0b110))?;
    for (&lamp, bit) in lamps.iter().zip(2..) {
        stage.edit_light(lamp, |light| light.visibility_flags = Some(1 << bit))?;
    }
    for bit in [31, 1, 2, 3, 4, 5, 6] {
        view.visibility_mask = 1 << bit;
        check_changed(&mut gpu, &format!("bit {bit}"), &stage, &mut view, last)?;
    }
    view.visibility_mask = 1 << 31 | 0b010;
    stage.edit_light(lamps[1], |light| light.visibility_flags = None)?;
    for visibility_flags in [0b010, 0b001] {
        stage.set_defaults(SceneDefaults { visibility_flags, ..SceneDefaults::default() })?;
        check_changed(&mut gpu, &format!("default {visibility_flags}"), &stage, &mut view, last)?;
    }
    Ok(())
}

#[test]
fn a_view_draws_only_its_queues() -> Outcome {
    let (mut gpu, (mut stage, things, _), mut view) = (Gpu::new()?, lit_yard()?, overview(SMALL));
    for (thing, queue) in things.into_iter().zip([0, 64, Object::LAST_QUEUE]) {
        stage.edit_object(thing, |object| object.queue = queue)?;
    }
    let last = &mut gpu.radiance(&stage, &mut view)?;
    let sets = [QueueSet::only(50), QueueSet::only(0).with(105), QueueSet::ALL.without(64), QueueSet::ALL.without(50)];
    for (queues, case) in sets.into_iter().zip(["50", "0 and 105", "all but 64", "all but 50"]) {
        view.queues = queues;
        check_changed(&mut gpu, case, &stage, &mut view, last)?;
    }
    Ok(())
}

#[test]
fn where_surfaces_coincide_the_higher_queue_and_priority_shows() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), overview(SMALL));
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    let (mesh, masked) = (stage.add_mesh(ground(6.0, 5.0))?, lattice(&mut stage, 4)?);
    let mut layers = Vec::new();
    // The materials need different pipelines, whose order must not decide.
    for material in [matte(Vec3::X), masked, Material { double_sided: true, ..matte(Vec3::Z) }, matte(Vec3::Y)] {
        let layer = Object::new(mesh, stage.add_material(material)?);
        layers.push(stage.add_object(None, Transform::IDENTITY, layer)?);
    }
    let orders = [
        [(50, 3), (50, 2), (50, 1), (50, 0)],
        [(50, 100), (50, 65_535), (50, 101), (50, 99)],
        [(49, 900), (0, 900), (50, 0), (50, 1)],
        [(104, 5), (105, 0), (25, 5), (50, 100)],
        [(50, 100), (50, 99), (51, 0), (49, 100)],
    ];
    for order in orders {
        for (&layer, rank) in layers.iter().zip(order) {
            stage.edit_object(layer, |object| (object.queue, object.priority) = rank)?;
        }
        gpu.check(&format!("{order:?}"), &stage, &mut view)?;
        gpu.check(&format!("{order:?}, a frame later"), &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn a_decal_with_other_triangles_shows_on_its_floor_but_not_through_a_box() -> Outcome {
    let (mut stage, _, _) = lit_yard()?;
    let turned = Transform::at(-1.0, 0.0, 0.4).rotated(Quat::from_rotation_y(0.7));
    let decal = stage.put(ground(4.0, 3.0), matte(Vec3::X), turned)?;
    stage.edit_object(decal, |object| object.queue = 51)?;
    Gpu::new()?.check("decal", &stage, &mut overview(SMALL))?;
    Ok(())
}

#[test]
fn distance_and_pixel_size_hide_meshes_and_lights() -> Outcome {
    let mut gpu = Gpu::new()?;
    // A box and a light with bounding spheres of radius 2, which cover 64 * 4 / (24 * tan 25°) = 22.9 pixels from 12.
    let by_distance = DrawLimits { rendering_distance: 10.0, ..DrawLimits::NONE };
    let by_size = DrawLimits { min_pixel_size: 22.9, ..DrawLimits::NONE };
    for (limits, is_mesh) in [by_distance, by_size].into_iter().flat_map(|limits| [(limits, true), (limits, false)]) {
        let mut stage = Stage::default();
        stage.put(quad(40.0, 40.0), matte(GRAY), Transform::at(0.0, 0.0, -1.2))?;
        stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
        if is_mesh {
            let scale = Transform::IDENTITY.scaled(Vec3::splat(4.0 / 3.0_f32.sqrt()));
            let node = stage.put(cuboid(Vec3::ONE), matte(Vec3::X), scale)?;
            stage.edit_object(node, |object| object.limits = limits)?;
        } else {
            stage.lamp(Light { limits, diffuse: Vec3::X, ..flat(LightKind::Point, 2.0) }, Transform::IDENTITY)?;
        }
        let mut view = front(SMALL, 1.0);
        for (distance, is_shown) in [(11.6, true), (12.4, false), (8.0, true)] {
            let case = format!("{limits:?} at {distance}, mesh: {is_mesh}");
            view.camera.world_from_view.translation.z = distance;
            let picture = gpu.radiance(&stage, &mut view)?;
            Reference::new(&stage, &view).assert_matches(&case, &picture);
            assert_eq!(count(&picture, |pixel| pixel.x > 1.3 * pixel.y) > 0, is_shown, "{case}");
        }
    }
    Ok(())
}

#[test]
fn a_limit_hides_a_large_mesh_whole_and_holds_in_parallel_views() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(60.0)?);
    stage.sun(SLANT)?;
    // Enough triangles to be culled in pieces, each of which is smaller than the whole, and some farther.
    let ring = stage.put(torus(3.0, 0.6, 120), matte(Vec3::X), Transform::at(0.0, 1.5, 0.0))?;
    let mut view = overview(SMALL);
    let last = &mut gpu.radiance(&stage, &mut view)?;
    for projection in [Projection::degrees(50.0), Projection::Orthographic { height: 8.0, near: 0.0, far: 30.0 }] {
        view.camera.projection = projection;
        for (rendering_distance, min_pixel_size) in [(1.0, 0.0), (2.5, 0.0), (0.0, 120.0), (0.0, 70.0)] {
            stage.edit_object(ring, |object| object.limits = DrawLimits { rendering_distance, min_pixel_size })?;
            let case = format!("{projection:?}, {rendering_distance} away, {min_pixel_size} pixels");
            check_changed(&mut gpu, &case, &stage, &mut view, last)?;
        }
    }
    Ok(())
}
