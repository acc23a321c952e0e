//! A surface that is wholly behind walls costs no view, and never shows a wrong frame for it.

use crate::panes::*;
use crate::prelude::*;

/// Two halves of a wall, `distance` before the camera, that together fill its picture. Returns the right one.
fn add_wall(stage: &mut Stage, view: &View, distance: f64) -> Outcome<NodeId> {
    let half = Object { cast_shadows: false, ..stage.model(cuboid(vec3(2.0, 4.0, 0.01)), matte(GRAY))? };
    let place = |x| view.camera.world_from_view * Transform::at(x, 0.0, -distance);
    stage.add_object(None, place(-0.99), half.clone())?;
    Ok(stage.add_object(None, place(0.99), half)?)
}

const WAYS_TO_OPEN_A_WALL: &[(&str, Edit)] = &[
    ("a slit", |stage, _, wall| {
        let moved = stage.transform(wall)? * Transform::at(0.05, 0.0, 0.0);
        Ok(stage.set_transform(wall, moved)?)
    }),
    ("holes", |stage, _, wall| {
        let holes = lattice(stage, 2)?;
        let holes = stage.add_material(Material { alpha_mode: AlphaMode::Mask(2.0), ..holes })?;
        Ok(stage.edit_object(wall, |object| object.parts[0].material = holes)?)
    }),
    ("its back", |stage, _, wall| {
        let mesh = stage.add_mesh(placed(quad(2.0, 4.0), Transform::IDENTITY.facing(Vec3::Z)))?;
        Ok(stage.edit_object(wall, |object| object.parts[0].mesh = mesh)?)
    }),
    ("the near plane", |_, view, _| {
        view.camera.projection = Projection::Perspective { vertical_fov: 0.9, near: 1.2, far: 100.0 };
        Ok(())
    }),
    ("hidden", |stage, _, wall| Ok(stage.set_visible(wall, false)?)),
    ("removed", |stage, _, wall| Ok(stage.remove_node(wall)?)),
    ("too small", |stage, _, wall| Ok(stage.edit_object(wall, |object| object.limits.min_pixel_size = 1e4)?)),
    ("excluded", |stage, _, wall| Ok(stage.set_exclusion(wall, ExclusionMask::FIRST_PERSON)?)),
];

#[test]
fn the_picture_is_right_in_the_frame_that_a_wall_opens() -> Outcome {
    let mut gpu = Gpu::new()?;
    for (index, (name, edit)) in WAYS_TO_OPEN_A_WALL.iter().enumerate() {
        let (mut stage, mut view, _) = yard_in(Pane::ALL[index % 4], SMALL)?;
        let wall = add_wall(&mut stage, &view, 1.0)?;
        gpu.render(&stage, &mut view)?;
        assert_eq!(secondary_pixels(&gpu).len(), 0, "before {name}");
        edit(&mut stage, &mut view, wall)?;
        gpu.check(name, &stage, &mut view)?;
        assert_eq!(secondary_pixels(&gpu).len(), 1, "{name}");
    }
    Ok(())
}

#[test]
fn walls_are_found_in_a_large_scene_within_a_few_frames_and_inside_another_view() -> Outcome {
    let (mut gpu, (mut stage, mut view, _)) = (Gpu::new()?, yard_in(Pane::Portal, SMALL)?);
    (0..900).try_for_each(|_| stage.add_node(None, Transform::IDENTITY).map(drop))?;
    add_wall(&mut stage, &view, 2.0)?;
    Pane::Screen.place(&mut stage, &mut view, 1.0, 1)?;
    let mut views = Vec::new();
    for _ in 0..10 {
        gpu.render(&stage, &mut view)?;
        views.push(secondary_pixels(&gpu).len());
    }
    assert_eq!(views[4..], [1; 6]);
    Ok(())
}

#[test]
fn among_random_walls_a_surface_has_a_view_whenever_a_ray_reaches_it() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::new()?, Stage::default(), Rng::with_seed(11));
    let pane = add_pane(&mut stage, SecondaryKind::Refraction, Vec2::ONE, Transform::IDENTITY)?;
    let shapes = [quad(1.0, 1.0), cuboid(vec3(1.0, 1.0, 0.1)), sphere(0.4, 8)];
    let walls = shapes.map(|shape| stage.put(shape, matte(GRAY), Transform::IDENTITY).unwrap());
    let projections = [Projection::degrees(30.0), Projection::Orthographic { height: 2.0, near: 2.0, far: 9.0 }];
    let (mut view, mut spared) = (front([48, 32], 4.0), 0);
    for step in 0..200 {
        for wall in walls {
            let position = within(&mut random, dvec3(0.5, 0.5, 1.5)) + DVec3::Z;
            let scale = any_direction(&mut random).map(|value| value + 1.3_f32.copysign(value));
            let place = Transform::from_translation(position).facing(any_direction(&mut random) + 2.0 * Vec3::Z);
            stage.set_transform(wall, place.scaled(scale))?;
        }
        view.camera.projection = projections[step % 2];
        gpu.render(&stage, &mut view)?;
        if secondary_pixels(&gpu).is_empty() {
            let reference = Reference::new(&stage, &view);
            let seen = image_of([96, 64], |at| reference.node_at(at / 2.0));
            assert_eq!(count(&seen, |node| node == Some(pane)), 0, "step {step}");
            spared += 1;
        }
    }
    assert!((40..180).contains(&spared), "{spared} views were spared");
    Ok(())
}
