//! A secondary view costs the pixels that it covers, and nothing while it is not seen.

use lucerna::QueueSet;

use crate::panes::*;
use crate::prelude::*;

fn turn(view: &mut View, angle: f32) -> Outcome {
    view.camera.world_from_view = view.camera.world_from_view.rotated(Quat::from_rotation_y(angle));
    Ok(())
}

const WAYS_TO_BE_UNSEEN: &[(&str, Edit)] = &[
    ("out of view", |_, view, _| turn(view, 1.4)),
    ("behind the camera", |_, view, _| turn(view, 3.1)),
    ("facing away", |stage, _, pane| {
        let turned = stage.transform(pane)?.rotated(Quat::from_rotation_y(3.1));
        Ok(stage.set_transform(pane, turned)?)
    }),
    ("past the far plane", |_, view, _| {
        view.camera.projection = Projection::Perspective { vertical_fov: 1.0, near: 0.1, far: 1.0 };
        Ok(())
    }),
    ("hidden", |stage, _, pane| Ok(stage.set_visible(pane, false)?)),
    ("removed", |stage, _, pane| Ok(stage.remove_node(pane)?)),
    ("made plain", |stage, _, pane| Ok(stage.edit_object(pane, |object| object.secondary = None)?)),
    ("excluded", |stage, _, pane| Ok(stage.set_exclusion(pane, ExclusionMask::FIRST_PERSON)?)),
    ("masked out", |stage, _, pane| Ok(stage.edit_object(pane, |object| object.visibility_flags = Some(0))?)),
    ("too far", |stage, _, pane| Ok(stage.edit_object(pane, |object| object.limits.rendering_distance = 0.1)?)),
    ("in another queue", |_, view, _| {
        view.queues = QueueSet::only(7);
        Ok(())
    }),
];

#[test]
fn a_surface_that_is_not_seen_costs_no_view() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (index, (name, edit)) in WAYS_TO_BE_UNSEEN.iter().enumerate() {
        // All kinds share these tests, so each way takes one.
        let (mut stage, mut view, node) = yard_in(Pane::ALL[index % 4], SMALL)?;
        gpu.render(&stage, &mut view)?;
        assert_eq!(secondary_pixels(&gpu).len(), 1, "before it is {name}");
        edit(&mut stage, &mut view, node)?;
        gpu.render(&stage, &mut view)?;
        assert_eq!(secondary_pixels(&gpu).len(), 0, "{name}");
    }
    Ok(())
}

#[test]
fn a_seen_surface_renders_only_the_part_of_the_screen_that_it_covers() -> Outcome {
    let mut gpu = Gpu::new()?;
    for pane in Pane::ALL {
        let ((mut stage, _), mut view) = (lit_yard()?, overview([480, 320]));
        let node = pane.place(&mut stage, &mut view, 3.0, 32)?;
        let (place, camera) = (stage.transform(node)?, view.camera);
        for (scale, angle) in [(1.0, 0.0), (0.3, 0.0), (0.3, 0.4), (1.0, 0.7)] {
            stage.set_transform(node, place.scaled(Vec3::splat(scale)))?;
            view.camera = camera;
            turn(&mut view, angle)?;
            gpu.render(&stage, &mut view)?;
            let reference = Reference::new(&stage, &view);
            let samples = image_of([120, 80], |at| Some(at * 4.0).filter(|&at| reference.node_at(at) == Some(node)));
            let around = Aabb::of_points(samples.pixels.iter().flatten().map(|at| at.extend(0.0)));
            let covered = (around.max - around.min + 4.0).truncate().element_product();
            let ratio = secondary_pixels(&gpu)[0] as f64 / covered;
            // A screen is rendered whole, as finely as its nearest part needs.
            let most = if pane != Pane::Screen {
                1.6
            } else if angle == 0.0 {
                3.0
            } else {
                f64::MAX
            };
            assert!((0.9..most).contains(&ratio), "{pane:?}, {scale} large, at {angle}: {ratio} times {covered}");
        }
    }
    Ok(())
}

#[test]
fn a_still_scene_redraws_no_shadow_in_any_view() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, lit_yard()?, overview(SMALL));
    Pane::Mirror.place(&mut stage, &mut view, 3.0, 1)?;
    Pane::Portal.place(&mut stage, &mut view, 1.5, 1)?;
    // The atlas grows, and drops its maps, until it holds those of every view.
    (0..3).try_for_each(|_| gpu.render(&stage, &mut view))?;
    let redrawn: Vec<u64> = gpu.renderer().report().views.iter().map(|view| view.shadow_texels_redrawn).collect();
    assert_eq!((redrawn, gpu.renderer().report().bytes_uploaded), (vec![0; 3], 0));
    Ok(())
}

#[test]
fn memory_is_flat_as_the_camera_moves_and_falls_when_it_looks_away() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    Pane::Mirror.place(&mut stage, &mut view, 3.0, 2)?;
    Pane::Screen.place(&mut stage, &mut view, 1.5, 4)?;
    let (start, mut peaks) = (view.camera.world_from_view, [0; 4]);
    for frame in 0..80 {
        let step = (frame % 20) as f32;
        let place = start * Transform::at(0.0, 0.0, 0.2 * f64::from(step));
        view.camera.world_from_view = place.rotated(Quat::from_rotation_y(0.05 * step));
        gpu.render(&stage, &mut view)?;
        peaks[frame / 20] = gpu.renderer().report().memory_bytes.max(peaks[frame / 20]);
    }
    assert_eq!(peaks[2..], [peaks[1]; 2]);
    (0..12).try_for_each(|_| gpu.render(&stage, &mut view))?;
    assert!(gpu.renderer().report().memory_bytes < peaks[1], "{:?}", gpu.renderer().report());
    Ok(())
}
