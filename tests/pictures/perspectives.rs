//! Draw bits, shadow bits and clip planes.

use crate::prelude::*;

/// A slab under a sun and a lamp. Returns the parents of the slab and of the lights, whose bits they inherit.
fn slab_under_two_lights() -> Outcome<(Stage, [NodeId; 2])> {
    let mut stage = floor(14.0)?;
    let parents = [stage.add_node(None, Transform::IDENTITY)?, stage.add_node(None, Transform::IDENTITY)?];
    let slab = stage.model(cuboid(vec3(2.0, 0.2, 2.0)), matte(vec3(0.3, 0.5, 0.9)))?;
    stage.add_object(Some(parents[0]), Transform::at(0.0, 2.0, -0.5), slab)?;
    let sun = Light::directional(Vec3::X, 1.0);
    stage.add_light(Some(parents[1]), Transform::IDENTITY.facing(vec3(1.0, -1.0, 0.5)), sun)?;
    let lamp = Light { diffuse: Vec3::Y, ..shadowed(flat(LightKind::Point, 20.0)) };
    stage.add_light(Some(parents[1]), Transform::at(3.0, 6.0, -2.0), lamp)?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    Ok((stage, parents))
}

fn view_in(perspective: Perspective) -> View {
    let mut view = overview([72, 48]);
    view.perspective = perspective;
    view
}

#[test]
fn each_draw_bit_and_each_shadow_bit_acts_alone_and_only_in_its_perspective() -> Outcome {
    let (mut gpu, (mut stage, parents)) = (Gpu::new()?, slab_under_two_lights()?);
    let plain = gpu.radiance(&stage, &mut view_in(Perspective::DIRECT))?;
    for (perspective, node) in Perspective::all().flat_map(|perspective| parents.map(|node| (perspective, node))) {
        let subject = if node == parents[0] { "mesh" } else { "lights" };
        let mut view = view_in(perspective);
        let mut pictures = Vec::new();
        for (name, bit) in [("draw", perspective.draw_bit()), ("shadow", perspective.shadow_bit())] {
            let case = format!("{name} bit of {perspective} on the {subject}");
            stage.set_exclusion(node, bit)?;
            let picture = gpu.radiance(&stage, &mut view)?;
            let casts = Reference::new(&stage, &view).assert_matches(&case, &picture).shadowed() > 100;
            assert_eq!(casts, name == "draw" && subject == "mesh", "{case}");
            assert!(differing(&picture, &plain) > 100, "{case}");
            pictures.push(picture);
        }
        assert!(differing(&pictures[0], &pictures[1]) > 100);

        let others = Perspective::all().filter(|&other| other != perspective);
        let bits = others.fold(ExclusionMask::NONE, |bits, other| bits | other.draw_bit() | other.shadow_bit());
        stage.set_exclusion(node, bits)?;
        assert_same(&format!("all bits but {perspective} on the {subject}"), &gpu.radiance(&stage, &mut view)?, &plain);
        stage.set_exclusion(node, ExclusionMask::NONE)?;
    }
    Ok(())
}

#[test]
fn all_perspectives_in_one_frame_have_their_own_casters() -> Outcome {
    let (mut stage, [slab, lights]) = slab_under_two_lights()?;
    stage.set_exclusion(slab, ExclusionMask::FIRST_PERSON | ExclusionMask::REFLECTION.shadows())?;
    let own = stage.children(slab).next().unwrap();
    stage.set_exclusion(own, ExclusionMask::PORTAL | ExclusionMask::ILLUMINANCE_SPACE.shadows())?;
    let lamp = stage.children(lights).next().unwrap();
    stage.set_exclusion(lamp, ExclusionMask::REFRACTION | ExclusionMask::WIDGET.shadows())?;
    let mut views: Vec<View> = Perspective::all().map(view_in).collect();
    let pictures = Gpu::new()?.radiances(&stage, &mut views)?;
    for (view, picture) in views.iter().zip(&pictures) {
        Reference::new(&stage, view).assert_matches(&view.perspective.to_string(), picture);
    }
    Ok(())
}

#[test]
fn a_clip_plane_cuts_what_is_drawn_but_not_what_casts() -> Outcome {
    let (mut gpu, (stage, _), mut view) = (Gpu::new()?, slab_under_two_lights()?, overview(LARGE));
    let place = view.camera.world_from_view;
    let planes = [dvec4(0.0, -1.0, 0.0, 1.0), dvec4(1.0, -1.0, -0.4, 2.0), dvec4(0.0, 0.0, -3.0, 1.5)];
    for projection in [Projection::degrees(50.0), Projection::Orthographic { height: 7.0, near: 0.0, far: 40.0 }] {
        for plane in planes {
            view.camera = Camera { clip_plane: Some(plane), ..Camera::new(place, projection) };
            gpu.check(&format!("{projection:?}, {plane}"), &stage, &mut view)?.assert_shadowed(200);
        }
    }
    Ok(())
}

#[test]
fn many_views_upload_the_scene_once() -> Outcome {
    let (stage, _) = slab_under_two_lights()?;
    let uploaded = |count: usize| -> Outcome<u64> {
        let (mut gpu, mut views) = (Gpu::new()?, Perspective::all().take(count).map(view_in).collect::<Vec<_>>());
        gpu.radiances(&stage, &mut views)?;
        assert_eq!(gpu.renderer().report().views.len(), count);
        Ok(gpu.renderer().report().bytes_uploaded)
    };
    let alone = uploaded(1)?;
    assert!(alone > 0);
    assert_eq!(uploaded(10)?, alone);
    Ok(())
}
