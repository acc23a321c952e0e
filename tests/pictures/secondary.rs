//! What mirrors, glass, portals and screens show matches rays that are followed through them.

use crate::panes::*;
use crate::prelude::*;

#[test]
fn each_kind_shows_each_light_with_its_highlights_and_shadows() -> Outcome {
    let mut gpu = Gpu::new()?;
    for pane in Pane::ALL {
        let ((mut stage, _), mut view) = (unlit_yard()?, overview(LARGE));
        pane.place(&mut stage, &mut view, 3.0, 2)?;
        let lamp = stage.add_node(None, key_light_place())?;
        for (name, light) in each_shadowed_kind() {
            // A rect light's highlight is only as close as its table.
            let specular = if name == "rect" { Vec3::ZERO } else { Vec3::ONE };
            stage.set_light(lamp, Light { specular, ..light })?;
            gpu.check(&format!("{pane:?}, {name}"), &stage, &mut view)?.assert_shadowed(200);
        }
    }
    Ok(())
}

#[test]
fn many_small_lights_are_culled_for_the_secondary_view() -> Outcome {
    let (mut gpu, mut random) = (Gpu::new()?, Rng::with_seed(3));
    for pane in Pane::ALL {
        let ((mut stage, _), mut view) = (yard()?, overview(LARGE));
        pane.place(&mut stage, &mut view, 3.0, 2)?;
        for _ in 0..300 {
            let place = Transform::from_translation(within(&mut random, dvec3(6.0, 0.3, 6.0)) + DVec3::Y * 0.5);
            stage.lamp(Light::point(any_color(&mut random), 0.3, 1.2), place)?;
        }
        gpu.check(&format!("{pane:?}"), &stage, &mut view)?;
    }
    Ok(())
}

/// Requires that the bits of `perspective`, on a mesh and on lights, each change the picture in their own way.
fn assert_bits_act(gpu: &mut Gpu, panes: &[Pane], perspective: &str) -> Outcome {
    let ((mut stage, nodes), mut view) = (lit_yard()?, overview([144, 96]));
    for (pane, distance) in panes.iter().zip([3.0, 1.5]) {
        pane.place(&mut stage, &mut view, distance, 1)?;
    }
    let perspective: Perspective = perspective.parse()?;
    let mut pictures = vec![gpu.radiance(&stage, &mut view)?];
    for (node, subject) in nodes.into_iter().zip(["mesh", "lights"]) {
        for (bit, name) in [(perspective.draw_bit(), "draw"), (perspective.shadow_bit(), "shadow")] {
            let case = format!("{panes:?}: {name} bit of {perspective} on the {subject}");
            stage.set_exclusion(node, bit)?;
            let picture = gpu.radiance(&stage, &mut view)?;
            Reference::new(&stage, &view).assert_matches(&case, &picture);
            assert!(pictures.iter().all(|other| differing(&picture, other) > 30), "{case}");
            pictures.push(picture);
        }
        stage.set_exclusion(node, ExclusionMask::NONE)?;
    }
    Ok(())
}

#[test]
fn each_kind_obeys_the_bits_of_its_perspective() -> Outcome {
    let mut gpu = Gpu::new()?;
    let perspectives = ["direct.reflection", "direct.refraction", "portal.primary", "widget.primary"];
    Pane::ALL.into_iter().zip(perspectives).try_for_each(|(pane, name)| assert_bits_act(&mut gpu, &[pane], name))
}

#[test]
fn a_nested_view_has_the_camera_of_the_outer_and_the_buffer_of_the_inner() -> Outcome {
    let mut gpu = Gpu::new()?;
    assert_bits_act(&mut gpu, &[Pane::Mirror, Pane::Screen], "widget.reflection")?;
    assert_bits_act(&mut gpu, &[Pane::Glass, Pane::Screen], "widget.refraction")?;
    assert_bits_act(&mut gpu, &[Pane::Mirror, Pane::Portal], "portal.reflection")?;
    assert_bits_act(&mut gpu, &[Pane::Glass, Pane::Portal], "portal.refraction")
}

#[test]
fn each_kind_nests_in_each_down_to_the_depth_limit() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (inner, outer) in Pane::ALL.into_iter().flat_map(|inner| Pane::ALL.map(|outer| (inner, outer))) {
        let (case, (mut stage, _), mut view) = (format!("{inner:?} in {outer:?}"), lit_yard()?, overview(LARGE));
        inner.place(&mut stage, &mut view, 3.0, 1)?;
        outer.place(&mut stage, &mut view, 1.5, 2)?;
        gpu.check(&case, &stage, &mut view)?.assert_shadowed(200);
        for depth in [1, 0] {
            view.secondary_depth = depth;
            let picture = gpu.radiance(&stage, &mut view)?;
            assert_eq!(picture.pixels[64 * 192 + 96], Vec3::ZERO, "{case}, to depth {depth}");
        }
        assert_eq!(secondary_pixels(&gpu).len(), 0, "{case}");
    }
    Ok(())
}

#[test]
fn two_mirrors_that_face_each_other_end_at_the_depth_or_the_most_views() -> Outcome {
    let (mut gpu, (mut stage, _)) = (Gpu::new()?, lit_yard()?);
    for side in [-1.0, 1.0] {
        let place = Transform::at(0.0, 2.5, 4.0 * side).facing(Vec3::Z * side as f32);
        add_pane(&mut stage, SecondaryKind::Mirror, vec2(10.0, 5.0), place)?;
    }
    let mut view = look(LARGE, dvec3(1.0, 3.0, 3.5), dvec3(0.0, 1.5, -4.0));
    view.secondary_depth = 4;
    gpu.check("depth 4", &stage, &mut view)?;
    assert_eq!(secondary_pixels(&gpu).len(), 4);
    (view.secondary_depth, view.size) = (u32::MAX, [48, 32]);
    stage
        .lights()
        .map(|(lamp, _)| lamp)
        .collect::<Vec<_>>()
        .into_iter()
        .try_for_each(|lamp| stage.edit_light(lamp, |light| light.cast_shadows = false))?;
    assert_finite("no limit", &gpu.radiance(&stage, &mut view)?);
    assert_eq!(secondary_pixels(&gpu).len(), View::MAX_SECONDARY_VIEWS);
    Ok(())
}

#[test]
fn orthographic_jittered_and_mirrored_hosts() -> Outcome {
    let mut gpu = Gpu::new()?;
    for pane in Pane::ALL {
        let (stage, mut view, _) = yard_in(pane, LARGE)?;
        let camera = view.camera;
        view.camera.projection = Projection::Orthographic { height: 2.8, near: 0.0, far: 30.0 };
        gpu.check(&format!("{pane:?}, orthographic"), &stage, &mut view)?.assert_shadowed(100);
        (view.camera, view.jitter) = (camera, vec2(0.45, -0.4));
        gpu.check(&format!("{pane:?}, jittered"), &stage, &mut view)?.assert_shadowed(200);
        view.camera.world_from_view = camera.world_from_view.scaled(vec3(-1.0, 1.0, 1.0));
        gpu.check(&format!("{pane:?}, mirrored"), &stage, &mut view)?.assert_shadowed(200);
    }
    Ok(())
}

#[test]
fn water_that_reaches_behind_the_camera_and_cuts_through_objects() -> Outcome {
    let mut gpu = Gpu::new()?;
    for kind in [SecondaryKind::Mirror, SecondaryKind::Refraction] {
        let (mut stage, _) = lit_yard()?;
        let water = add_pane(&mut stage, kind, Vec2::splat(60.0), overhead(0.0, 0.6, 0.0).facing(Vec3::NEG_Y))?;
        // Its own material is lit on top of what it shows.
        let material = stage.object(water).unwrap().parts[0].material;
        stage.replace_material(material, Material { emissive: Vec3::ONE, ..matte(Vec3::splat(0.2)) })?;
        gpu.check(&format!("{kind:?}"), &stage, &mut look(LARGE, dvec3(0.5, 2.2, 6.0), DVec3::Y))?.assert_shadowed(200);
    }
    Ok(())
}

#[test]
fn scaled_flipped_and_double_sided_panes() -> Outcome {
    let mut gpu = Gpu::new()?;
    for pane in [Pane::Mirror, Pane::Glass, Pane::Portal] {
        let (mut stage, mut view, node) = yard_in(pane, LARGE)?;
        let (place, material) = (stage.transform(node)?, stage.object(node).unwrap().parts[0].material);
        stage.set_transform(node, place.scaled(vec3(-1.3, 0.8, 5.0)))?;
        gpu.check(&format!("{pane:?}, flipped"), &stage, &mut view)?.assert_shadowed(100);
        stage.replace_material(material, Material { double_sided: true, ..matte(Vec3::ZERO) })?;
        stage.set_transform(node, place.scaled(vec3(1.0, 1.0, -1.0)))?;
        if pane != Pane::Portal {
            gpu.check(&format!("{pane:?}, from behind"), &stage, &mut view)?.assert_shadowed(100);
        }
    }
    Ok(())
}

#[test]
fn a_flattened_cube_is_a_mirror_in_its_front_face() -> Outcome {
    let (mut gpu, (mut stage, mut view, node)) = (Gpu::new()?, yard_in(Pane::Mirror, LARGE)?);
    let (place, mesh) = (stage.transform(node)?, stage.object(node).unwrap().parts[0].mesh);
    let flat = gpu.radiance(&stage, &mut view)?;
    stage.replace_mesh(mesh, cuboid(Vec3::ONE))?;
    stage.set_transform(node, (place * Transform::at(0.0, 0.0, -0.1)).scaled(vec3(3.0, 2.1, 0.2)))?;
    assert_close("thick", &gpu.radiance(&stage, &mut view)?, &flat, 0.02, 20);
    Ok(())
}

#[test]
fn a_view_is_exposed_once() -> Outcome {
    let mut gpu = Gpu::new()?;
    for pane in [Pane::Mirror, Pane::Portal] {
        let (stage, mut view, _) = yard_in(pane, SMALL)?;
        let mut expected = gpu.radiance(&stage, &mut view)?;
        expected.pixels.iter_mut().for_each(|pixel| *pixel *= 0.5);
        (view.exposure, view.tone_map) = (0.5, lucerna::ToneMap::None);
        assert_close(&format!("{pane:?}"), &gpu.colors(&stage, &mut view)?, &expected, 0.003, 0);
    }
    Ok(())
}

#[test]
fn a_portal_or_a_screen_whose_node_is_removed_shows_black() -> Outcome {
    let mut gpu = Gpu::new()?;
    for pane in [Pane::Portal, Pane::Screen] {
        let (mut stage, mut view, node) = yard_in(pane, SMALL)?;
        gpu.check(&format!("{pane:?}"), &stage, &mut view)?;
        let (SecondaryKind::Portal { exit: source } | SecondaryKind::Widget { camera: source, .. }) =
            stage.object(node).unwrap().secondary.as_ref().unwrap().kind
        else {
            unreachable!()
        };
        stage.remove_node(source)?;
        // This one takes the removed node's slot.
        stage.add_node(None, overview(SMALL).camera.world_from_view)?;
        assert_eq!(energy(&gpu.radiance(&stage, &mut view)?), DVec3::ZERO, "{pane:?}");
        assert_eq!(secondary_pixels(&gpu).len(), 0, "{pane:?}");
    }
    Ok(())
}

#[test]
fn after_moves_and_abandoned_frames_a_frame_equals_a_new_renderers_first() -> Outcome {
    let (mut gpu, mut random) = (Gpu::new()?, Rng::with_seed(4));
    for pane in Pane::ALL {
        let ((mut stage, [slab, _]), mut view) = (lit_yard()?, overview(SMALL));
        Pane::Mirror.place(&mut stage, &mut view, 3.0, 1)?;
        let node = pane.place(&mut stage, &mut view, 1.5, 2)?;
        for step in 0..7 {
            view.camera.world_from_view.translation += within(&mut random, DVec3::splat(0.15));
            stage.set_translation(slab, within(&mut random, DVec3::splat(0.5)) + DVec3::Y * 1.5)?;
            stage.set_visible(node, step != 3)?;
            if step % 3 == 0 {
                gpu.abandon(&stage, &mut view)?;
            } else {
                gpu.submit(&stage, &mut view)?;
            }
        }
        let first = Gpu::new()?.radiance(&stage, &mut fresh_copy(&view))?;
        assert_same(&format!("{pane:?}"), &gpu.radiance(&stage, &mut view)?, &first);
    }
    Ok(())
}

#[test]
fn two_hosts_in_one_frame_each_see_their_own_reflection() -> Outcome {
    let (stage, view, _) = yard_in(Pane::Mirror, SMALL)?;
    let mut views = [fresh_copy(&view), view];
    views[1].camera.world_from_view.translation += dvec3(0.5, -0.3, 0.2);
    for (view, picture) in Gpu::new()?.radiances(&stage, &mut views)?.iter().enumerate() {
        Reference::new(&stage, &views[view]).assert_matches(&format!("view {view}"), picture);
    }
    Ok(())
}

#[test]
fn far_from_the_origin() -> Outcome {
    let (mut gpu, offset) = (Gpu::new()?, dvec3(1.6e6, -2e5, 9e5));
    for pane in Pane::ALL {
        let (mut stage, mut view, _) = yard_in(pane, LARGE)?;
        for root in stage.nodes().filter(|&node| stage.parent(node).is_none()).collect::<Vec<_>>() {
            let moved = stage.transform(root)?.translation + offset;
            stage.set_translation(root, moved)?;
        }
        view.camera.world_from_view.translation += offset;
        gpu.check(&format!("{pane:?}"), &stage, &mut view)?.assert_shadowed(200);
    }
    Ok(())
}
