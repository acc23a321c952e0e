//! Motion vectors, against the projection of each pixel's point as it is and as it was.

use lucerna::glam::{DAffine3, DVec2, Vec4Swizzles};
use lucerna::{DebugView, jitter_sequence};

use crate::prelude::*;

/// Half the side of the card, and how far behind it the wall is.
const HALF: f64 = 1.0;
const WALL: f64 = 3.0;

/// A square card in front of a wall that fills half the picture.
pub struct Set {
    pub stage: Stage,
    pub card: NodeId,
    pub view: View,
    origin: DVec3,
}

/// Where the camera and the card's points are.
#[derive(Clone, Copy)]
pub struct Moment {
    camera: Camera,
    pub card: DAffine3,
}

impl Set {
    pub fn new(origin: DVec3) -> Outcome<Self> {
        let mut stage = Stage::default();
        stage.put(quad(40.0, 40.0), matte(GRAY), Transform::from_translation(origin - dvec3(0.0, 20.0, WALL)))?;
        let card = stage.put(quad(2.0, 2.0), matte(GRAY), Transform::from_translation(origin))?;
        let mut view = look(SMALL, origin + dvec3(0.4, 0.3, 5.0), origin);
        view.debug_view = Some(DebugView::Motion);
        Ok(Self { stage, card, view, origin })
    }

    pub fn now(&self) -> Moment {
        Moment { camera: self.view.camera, card: self.stage.world_transform(self.card).unwrap().into() }
    }

    /// Puts the card somewhere else for each step.
    fn move_card(&mut self, step: f64) -> Outcome {
        let place = Transform::from_translation(self.origin + dvec3(0.11, -0.07, 0.2) * step);
        Ok(self.stage.set_transform(self.card, place.rotated(Quat::from_rotation_z(0.1 * step as f32)))?)
    }

    fn move_camera(&mut self, step: f64) {
        let eye = self.origin + dvec3(0.4, 0.3, 5.0) + dvec3(0.2, 0.1, -0.15) * step;
        self.view.camera.world_from_view =
            Transform::from_translation(eye).looking_at(self.origin + DVec3::X * 0.3 * step);
    }

    #[track_caller]
    fn check(&mut self, gpu: &mut Gpu, case: &str, past: Moment) -> Outcome {
        self.check_between(gpu, case, self.now(), past)
    }

    #[track_caller]
    pub fn check_between(&mut self, gpu: &mut Gpu, case: &str, now: Moment, past: Moment) -> Outcome {
        let (found, size) = (gpu.radiance(&self.stage, &mut self.view)?, DVec2::from(self.view.size.map(f64::from)));
        let clip_from_relative = |moment: Moment| moment.camera.clip_from_relative(size.x / size.y);
        let (eye, past_eye) = (now.camera.world_from_view.translation, past.camera.world_from_view.translation);
        let expected = image_of(self.view.size, |pixel| {
            let clip = (pixel + self.view.jitter.as_dvec2()) / size * 2.0 - 1.0;
            let [start, end] =
                [1.0, 0.5].map(|z| clip_from_relative(now).inverse().project_point3(clip.extend(z)) + eye);
            let crossing = |start: DVec3, end: DVec3| start + (end - start) * (start.z / (start.z - end.z));
            let [from, to] = [start, end].map(|point| now.card.inverse().transform_point3(point));
            let (on_card, behind) = (crossing(from, to), self.origin - DVec3::Z * WALL);
            let on_wall = crossing(start - behind, end - behind);
            let outside = on_card.abs().max_element() - HALF;
            let was = if outside < 0.0 {
                (past.card.transform_point3(on_card) - past_eye).extend(1.0)
            } else if on_wall.y < 0.0 {
                (on_wall + behind - past_eye).extend(1.0)
            } else {
                clip_from_relative(now).inverse() * clip.extend(0.0).extend(1.0)
                    + (eye - past_eye).extend(0.0)
                        * (clip_from_relative(now).inverse() * clip.extend(0.0).extend(1.0)).w
            };
            let was = clip_from_relative(past) * was;
            (outside.abs() > 0.01 && on_wall.y.abs() > 0.01).then(|| (was.xy() / was.w - clip) * size / 2.0)
        });
        assert!(count(&expected, |it| it.is_some()) > expected.pixels.len() * 9 / 10);
        for (i, (found, expected)) in found.pixels.iter().zip(expected.pixels).enumerate() {
            let Some(expected) = expected else { continue };
            let error = found.truncate().as_dvec2().distance(expected);
            assert!(error < 0.003 + 0.002 * expected.length(), "{case}, pixel {i}: {found}, not {expected}");
        }
        Ok(())
    }

    #[track_caller]
    pub fn assert_still(&mut self, gpu: &mut Gpu, case: &str) -> Outcome {
        assert_eq!(count(&gpu.radiance(&self.stage, &mut self.view)?, |pixel| pixel != Vec3::ZERO), 0, "{case}");
        Ok(())
    }
}

#[test]
fn motion_follows_the_camera_and_objects_under_jitter_also_far_out() -> Outcome {
    let mut gpu = Gpu::new()?;
    let orthographic = Projection::Orthographic { height: 5.0, near: 0.0, far: 50.0 };
    for (origin, projection, culls) in [
        (DVec3::ZERO, Projection::degrees(50.0), true),
        (dvec3(1.6e6, -3e5, 9e5), Projection::degrees(50.0), true),
        (DVec3::ZERO, orthographic, false),
    ] {
        let mut set = Set::new(origin)?;
        (set.view.camera.projection, set.view.occlusion_culling) = (projection, culls);
        set.assert_still(&mut gpu, "the first frame")?;
        for (step, (camera, card)) in (1..).zip([(true, false), (false, true), (true, true), (false, true)]) {
            let past = set.now();
            set.view.jitter = jitter_sequence(step, 8);
            if camera {
                set.move_camera(step as f64);
            }
            if card {
                set.move_card(step as f64)?;
            }
            set.check(&mut gpu, &format!("step {step} at {origin}"), past)?;
        }
        set.view.jitter = vec2(0.3, -0.4);
        set.assert_still(&mut gpu, "the frame after all stops")?;
    }
    Ok(())
}

#[test]
fn motion_is_from_the_last_finished_frame_of_that_view() -> Outcome {
    let (mut gpu, mut set, mut other) = (Gpu::new()?, Set::new(DVec3::ZERO)?, front([16, 16], 5.0));
    other.motion_vectors = true;
    set.assert_still(&mut gpu, "the first frame")?;
    let past = set.now();
    for step in [1.0, 2.0] {
        set.move_card(step)?;
        gpu.render(&set.stage, &mut other)?;
    }
    gpu.render(&set.stage, &mut other)?;
    set.check(&mut gpu, "after frames without it", past)?;

    let past = set.now();
    set.move_card(-1.0)?;
    set.move_camera(3.0);
    gpu.abandon(&set.stage, &mut set.view)?;
    set.move_card(3.0)?;
    set.move_camera(1.0);
    set.check(&mut gpu, "after an abandoned frame", past)?;

    let past = set.now();
    set.move_card(2.0)?;
    set.stage.edit_object(set.card, |card| card.queue = 60)?;
    (set.view.size, set.view.largest_size) = ([48, 32], Some(SMALL));
    set.check(&mut gpu, "edited, over a lower queue, and at another size", past)?;

    set.move_card(0.0)?;
    set.move_camera(0.0);
    set.view.reset_history();
    gpu.abandon(&set.stage, &mut set.view)?;
    set.assert_still(&mut gpu, "a cut")
}

#[test]
fn only_what_is_seen_of_a_moving_object_moves() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), front([64, 64], 5.0));
    view.camera.projection = Projection::Orthographic { height: 8.0, near: 0.0, far: 20.0 };
    view.debug_view = Some(DebugView::Motion);
    stage.put(quad(20.0, 20.0), matte(GRAY), Transform::at(0.0, 0.0, -0.1))?;
    stage.put(quad(4.0, 20.0), matte(GRAY), Transform::at(2.0, 0.0, 0.1))?;
    let holed = lattice(&mut stage, 4)?;
    let holed = stage.model(quad(2.0, 2.0), holed)?;
    let cards = [-2.0, 2.0].map(|y| (stage.add_object(None, Transform::at(-0.5, y, 0.0), holed.clone()).unwrap(), y));
    gpu.radiance(&stage, &mut view)?;
    stage.set_translations([(cards[0].0, dvec3(0.0, -2.0, 0.0)), (cards[1].0, dvec3(0.0, 2.25, 0.0))])?;
    let motion = gpu.radiance(&stage, &mut view)?;
    // Of each card's 16x16 pixels, half are holes and half are covered.
    for moved in [vec2(-4.0, 0.0), vec2(-4.0, 2.0)] {
        assert_eq!(count(&motion, |pixel| pixel.truncate().abs_diff_eq(moved, 0.01)), 64);
    }
    assert_eq!(count(&motion, |pixel| pixel != Vec3::ZERO), 128);
    Ok(())
}

#[test]
fn a_view_that_asks_for_nothing_has_no_more_passes_or_memory() -> Outcome {
    let mut gpu = Gpu::with(lucerna::RendererSettings { time_passes: true, ..Default::default() })?;
    let ((stage, _), mut view) = (yard()?, overview(SMALL));
    gpu.render(&stage, &mut view)?;
    let at_start = gpu.renderer().report().pipelines_built;
    gpu.renderer_mut().prepare_temporal()?;
    let mut costs = |view: &mut View| {
        (0..8).try_for_each(|_| gpu.render(&stage, view))?;
        let names = gpu.renderer().report().passes.iter().map(|pass| pass.name);
        let own = names.filter(|name| ["motion vectors", "meter", "anti-alias", "deform"].contains(name));
        anyhow::Ok((own.collect::<Vec<_>>(), gpu.renderer().memory_bytes(), gpu.renderer().report().pipelines_built))
    };
    let plain = costs(&mut view)?;
    assert!(plain.0.is_empty() && plain.2 == at_start + 5, "{plain:?}");
    view.motion_vectors = true;
    assert_eq!(costs(&mut view)?.0, ["motion vectors"]);
    (view.anti_aliasing, view.auto_exposure) = (true, Some(Default::default()));
    let all = costs(&mut view)?;
    assert!(all.0 == ["motion vectors", "meter", "anti-alias"] && all.1 > plain.1, "{all:?}");
    (view.motion_vectors, view.anti_aliasing, view.auto_exposure) = (false, false, None);
    assert_eq!(costs(&mut view)?, plain);
    Ok(())
}
