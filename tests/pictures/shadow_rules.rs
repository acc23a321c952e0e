//! Who casts, who receives, and how far, for each kind of light.

use std::sync::Arc;

use crate::prelude::*;

/// Runs `test` on the yard under each kind of shadowed light, with the light's node and the yard's things.
fn under_each_light(test: impl Fn(&mut Gpu, &str, &mut Stage, NodeId, [NodeId; 3]) -> Outcome) -> Outcome {
    let mut gpu = Gpu::new()?;
    each_shadowed_kind().try_for_each(|(name, light)| {
        let (mut stage, things) = yard()?;
        stage.lamp(Light::ambient(Vec3::ONE, 0.05), Transform::IDENTITY)?;
        let lamp = stage.lamp(light, key_light_place())?;
        test(&mut gpu, name, &mut stage, lamp, things)
    })
}

/// Checks an overview, and returns its number of pixels in shadow.
fn shadow_area(gpu: &mut Gpu, case: &str, stage: &Stage) -> Outcome<usize> {
    Ok(gpu.check(case, stage, &mut overview(LARGE))?.shadowed())
}

#[test]
fn a_shadow_needs_a_caster_a_receiver_and_a_light_that_all_agree() -> Outcome {
    under_each_light(|gpu, name, stage, lamp, [cube, ..]| {
        let all = shadow_area(gpu, name, stage)?;
        stage.edit_object(cube, |object| object.cast_shadows = false)?;
        let fewer = shadow_area(gpu, &format!("{name}, a box that does not cast"), stage)?;
        assert!(fewer > 300 && fewer + 200 < all, "{name}: {fewer} of {all}");
        let floor = stage.nodes().next().unwrap();
        stage.edit_object(floor, |object| object.receive_shadows = false)?;
        assert!(shadow_area(gpu, &format!("{name}, a floor that does not receive"), stage)? < 50);
        stage.edit_object(floor, |object| object.receive_shadows = true)?;
        stage.edit_light(lamp, |light| light.cast_shadows = false)?;
        assert_eq!(shadow_area(gpu, &format!("{name}, off"), stage)?, 0);
        Ok(())
    })
}

#[test]
fn a_caster_mask_picks_casters_by_their_flags() -> Outcome {
    under_each_light(|gpu, name, stage, lamp, [cube, slab, _]| {
        stage.set_defaults(SceneDefaults { visibility_flags: 1, ..SceneDefaults::default() })?;
        stage.edit_object(cube, |object| object.visibility_flags = Some(1 << 31))?;
        stage.edit_object(slab, |object| object.visibility_flags = Some(0b110))?;
        for mask in [1, 1 << 31, 0b010] {
            stage.edit_light(lamp, |light| light.caster_mask = mask)?;
            assert!(shadow_area(gpu, &format!("{name}, mask {mask:#x}"), stage)? > 100);
        }
        Ok(())
    })
}

#[test]
fn what_is_unlit_or_undrawn_still_casts_and_what_is_hidden_does_not() -> Outcome {
    under_each_light(|gpu, name, stage, lamp, [cube, slab, ball]| {
        stage.edit_object(cube, |object| object.light_mask = 0)?;
        stage.add_to_exclusion_scope(lamp, slab)?;
        stage.edit_object(slab, |object| object.visibility_flags = Some(2))?;
        stage.edit_object(ball, |object| object.queue = 60)?;
        let mut view = overview(LARGE);
        (view.queues, view.visibility_mask) = (view.queues.without(60), 1);
        gpu.check(name, stage, &mut view)?.assert_shadowed(900);
        stage.set_visible(cube, false)?;
        stage.detach(slab)?;
        stage.edit_object(ball, |object| object.limits.rendering_distance = 1.0)?;
        assert_eq!(gpu.check(&format!("{name}, hidden"), stage, &mut view)?.shadowed(), 0);
        Ok(())
    })
}

#[test]
fn both_faces_cast_and_alpha_masks_cast_their_holes() -> Outcome {
    under_each_light(|gpu, name, stage, _, things| {
        things.into_iter().try_for_each(|thing| stage.remove_node(thing))?;
        let (board, above) = (lattice(stage, 3)?, Transform::at(0.0, 2.2, -1.2));
        stage.put(ground(2.4, 2.4), board, above.rotated(Quat::from_rotation_y(0.3)))?;
        stage.put(quad(1.2, 1.2), matte(GRAY), Transform::at(-2.6, 2.0, 0.0).facing(Vec3::Y))?;
        let agreement = gpu.check(name, stage, &mut overview(LARGE))?;
        assert!(agreement.shadowed_in(0..60) > 150 && agreement.shadowed_in(70..192) > 400, "{name}");
        Ok(())
    })
}

#[test]
fn a_normal_texture_lets_no_light_through_from_behind() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (name, light) in each_shadowed_kind() {
        let mut stage = Stage::default();
        let bumpy = Material { normal_texture: bumps(&mut stage)?, ..matte(GRAY) };
        stage.put(tiled(ground(30.0, 30.0), Vec2::splat(8.0)), bumpy, Transform::IDENTITY)?;
        stage.lamp(Light::ambient(Vec3::ONE, 0.05), Transform::IDENTITY)?;
        stage.lamp(light, Transform::at(-6.0, -1.0, 0.0).looking_at(DVec3::ZERO))?;
        gpu.check(name, &stage, &mut overview(SMALL))?.assert_shadowed(300);
    }
    Ok(())
}

#[test]
fn shadows_end_beyond_the_far_distance() -> Outcome {
    let mut gpu = Gpu::new()?;
    for light in [flat(LightKind::Directional, 0.0), shadowed(flat(LightKind::Point, 60.0))] {
        let (mut stage, mut view) = (floor(40.0)?, look(LARGE, dvec3(0.0, 4.0, 9.0), dvec3(0.0, 0.0, 2.0)));
        stage.put(cuboid(vec3(1.2, 0.1, 20.0)), matte(GRAY), Transform::at(0.0, 5.0, 0.0))?;
        let lamp = stage.lamp(light, overhead(0.0, 8.0, 3.0))?;
        let mut area = |case: &str, scene_far, own_far| -> Outcome<usize> {
            stage.set_defaults(SceneDefaults { shadow_far_distance: scene_far, ..SceneDefaults::default() })?;
            stage.set_shadow_settings(lamp, ShadowSettings { far_distance: own_far, ..ShadowSettings::default() })?;
            Ok(gpu.check(&format!("{:?}, {case}", light.kind), &stage, &mut view)?.shadowed())
        };
        let whole = area("no limit", f32::INFINITY, None)?;
        let by_scene = area("the scene's", 7.0, None)?;
        let by_light = area("its own", 7.0, Some(10.0))?;
        assert!(500 < by_scene && by_scene < by_light && by_light < whole, "{by_scene}, {by_light}, {whole}");
        assert_eq!(area("reset", 7.0, None)?, by_scene);
    }
    Ok(())
}

#[test]
fn near_and_far_clips_choose_the_casters() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (name, light) in each_shadowed_kind() {
        // Plates 3 and 8 under the light, which is 12 over the floor. The camera is between them.
        let (mut stage, mut view) = (floor(14.0)?, overview(LARGE));
        stage.put(ground(0.5, 0.5), matte(GRAY), Transform::at(-0.5, 9.0, 0.0).scaled(Vec3::splat(1.6)))?;
        stage.put(ground(1.4, 1.4), matte(GRAY), Transform::at(1.4, 4.0, 0.0))?;
        let lamp = stage.lamp(Light { power: light.power * 2.0, ..light }, overhead(0.0, 12.0, 0.0))?;
        // A sun's clips are measured from the camera.
        let between = Some(if light.kind.is_local() { 5.5 } else { 1.0 });
        for (near_clip, far_clip, casts) in
            [(None, None, [true; 2]), (between, None, [false, true]), (None, between, [true, false])]
        {
            stage.set_shadow_settings(lamp, ShadowSettings { near_clip, far_clip, ..ShadowSettings::default() })?;
            let case = format!("{name}, from {near_clip:?} to {far_clip:?}");
            let agreement = gpu.check(&case, &stage, &mut view)?;
            assert_eq!([0..99, 99..192].map(|columns| agreement.shadowed_in(columns) > 20), casts, "{case}");
        }
    }
    Ok(())
}

#[test]
fn a_large_bias_lifts_a_surface_out_of_a_close_shadow() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (name, light) in each_shadowed_kind() {
        let (mut stage, mut view) = (floor(14.0)?, plan(SMALL, 5.0));
        stage.put(quad(3.0, 3.0), matte(GRAY), Transform::at(0.0, 0.3, 0.0).facing(Vec3::Y))?;
        let lamp = stage.lamp(light, overhead(0.0, 6.0, 0.0))?;
        let usual = ShadowSettings::default();
        let biased = [
            ShadowSettings { depth_bias: 200.0, ..usual.clone() },
            ShadowSettings { normal_bias: 200.0, ..usual.clone() },
        ];
        for (settings, is_dark) in biased.into_iter().map(|settings| (settings, false)).chain([(usual, true)]) {
            stage.set_shadow_settings(lamp, settings.clone())?;
            let center = gpu.radiance(&stage, &mut view)?.pixels[96 * 32 + 48];
            assert_eq!(center.x < 0.01, is_dark, "{name}: {center} with {settings:?}");
        }
    }
    Ok(())
}

/// Covers one sphere, wherever the view is.
#[derive(Debug)]
struct Fixed(ShadowVolume);

impl ShadowCamera for Fixed {
    fn fit(&self, input: &ShadowFitInput, volumes: &mut Vec<ShadowVolume>) {
        assert!(input.light_direction.abs_diff_eq(key_light_place().forward(), 1e-5) && input.aspect == 1.5);
        assert_eq!(input.camera, overview(LARGE).camera);
        volumes.push(self.0);
    }
}

#[test]
fn a_custom_shadow_camera_shadows_only_what_it_covers() -> Outcome {
    under_each_light(|gpu, name, stage, lamp, [_, slab, ball]| {
        stage.remove_node(slab)?;
        let camera: Arc<dyn ShadowCamera> =
            Arc::new(Fixed(ShadowVolume { center: dvec3(-2.2, 0.0, 0.8), radius: 2.6 }));
        stage.set_shadow_settings(lamp, ShadowSettings { camera: Some(camera), ..ShadowSettings::default() })?;
        let mut view = overview(LARGE);
        let picture = gpu.radiance(stage, &mut view)?;
        // The ball and its shadow lie outside, so this is the picture in which it casts none.
        stage.edit_object(ball, |object| object.cast_shadows = false)?;
        Reference::new(stage, &view).assert_matches(name, &picture).assert_shadowed(200);
        Ok(())
    })
}
