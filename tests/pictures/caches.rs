//! Whatever came before, a frame equals a new renderer's first, and one that reuses no shadow.

use lucerna::QueueSet;

use crate::prelude::*;

/// A stage and a view, and the handles that random edits pick from.
struct Playground {
    stage: Stage,
    view: View,
    random: Rng,
    things: Vec<NodeId>,
    lamps: Vec<NodeId>,
    board: Material,
}

type Edit = fn(&mut Playground, NodeId, NodeId) -> Outcome;

/// Every change that the API offers, given one of the things and one of the lamps.
const EDITS: &[(&str, Edit)] = &[
    ("move a thing", |p, thing, _| {
        Ok(p.stage.set_translation(thing, within(&mut p.random, dvec3(3.0, 1.0, 3.0)) + DVec3::Y)?)
    }),
    ("nudge a thing", |p, thing, _| p.nudge(thing, 0.05)),
    ("turn and scale a thing", |p, thing, _| {
        let scale = any_direction(&mut p.random).map(|value| value + 0.6_f32.copysign(value));
        let place = p.stage.transform(thing)?.facing(any_direction(&mut p.random)).scaled(scale);
        Ok(p.stage.set_transform(thing, place)?)
    }),
    ("throw a thing far up", |p, thing, _| Ok(p.stage.set_translation(thing, -SLANT.as_dvec3() * 300.0)?)),
    ("nudge a lamp", |p, _, lamp| p.nudge(lamp, 0.5)),
    ("turn a lamp", |p, _, lamp| {
        let place = p.stage.transform(lamp)?.facing(any_direction(&mut p.random) - 2.0 * Vec3::Y);
        Ok(p.stage.set_transform(lamp, place)?)
    }),
    ("hide or show a thing", |p, thing, _| p.toggle(thing)),
    ("hide or show a lamp", |p, _, lamp| p.toggle(lamp)),
    ("detach or attach a thing", |p, thing, _| {
        Ok(if p.stage.is_attached(thing) { p.stage.detach(thing) } else { p.stage.attach(thing, None) }?)
    }),
    ("put a thing under a new parent", |p, thing, _| {
        let parent = p.stage.add_node(None, Transform::at(0.4, 0.2, -0.3))?;
        Ok(p.stage.attach(thing, Some(parent))?)
    }),
    ("replace a thing", |p, thing, _| {
        p.things.retain(|&kept| kept != thing);
        p.stage.remove_node(thing)?;
        p.add_thing()
    }),
    ("replace a lamp", |p, _, lamp| {
        let light = *p.stage.light(lamp).unwrap();
        p.lamps.retain(|&kept| kept != lamp);
        p.stage.remove_node(lamp)?;
        p.add_lamp(light)
    }),
    ("add a thing", |p, _, _| p.add_thing()),
    ("replace a mesh by a larger one", |p, thing, _| {
        let (part, segments) = (p.part(thing), p.random.u32(12..90));
        if p.stage.mesh(part.mesh).is_some() {
            p.stage.replace_mesh(part.mesh, torus(0.9, 0.3, segments))?;
        }
        Ok(())
    }),
    ("remove a mesh", |p, thing, _| {
        let mesh = p.part(thing).mesh;
        if p.stage.mesh(mesh).is_some() {
            p.stage.remove_mesh(mesh)?;
        }
        Ok(())
    }),
    ("cut holes in a material, or close them", |p, thing, _| {
        let id = p.part(thing).material;
        let is_masked = p.stage.material(id).unwrap().alpha_mode != AlphaMode::Opaque;
        Ok(p.stage.replace_material(id, if is_masked { matte(GRAY) } else { p.board.clone() })?)
    }),
    ("move the holes of a texture", |p, _, _| {
        let holes = texture([3, 3], ColorSpace::Srgb, |_, _| [200, 200, 200, p.random.u8(..)])?;
        Ok(p.stage.replace_texture(p.board.base_color_texture.unwrap().texture, holes)?)
    }),
    ("cast or not", |p, thing, _| Ok(p.stage.edit_object(thing, |object| object.cast_shadows ^= true)?)),
    ("receive or not", |p, thing, _| Ok(p.stage.edit_object(thing, |object| object.receive_shadows ^= true)?)),
    ("static or not", |p, thing, _| Ok(p.stage.edit_object(thing, |object| object.is_static ^= true)?)),
    ("flags, mask and queue", |p, thing, _| {
        let values = (Some(p.random.u32(1..4)), p.random.u32(1..4), p.random.u8(50..52));
        Ok(p.stage.edit_object(thing, |object| (object.visibility_flags, object.light_mask, object.queue) = values)?)
    }),
    ("a rendering distance", |p, thing, _| {
        Ok(p.stage.edit_object(thing, |object| object.limits.rendering_distance = 5.0 + 3.0 * p.random.f32())?)
    }),
    ("a least pixel size", |p, thing, _| {
        Ok(p.stage.edit_object(thing, |object| object.limits.min_pixel_size = 12.0 + 10.0 * p.random.f32())?)
    }),
    ("a coarser level", |p, thing, _| {
        let level = DetailLevel {
            below_pixels: 14.0 + 10.0 * p.random.f32(),
            parts: p.stage.model(cuboid(Vec3::splat(0.7)), matte(GRAY))?.parts,
        };
        Ok(p.stage.edit_object(thing, |object| object.detail_levels = vec![level])?)
    }),
    ("a thing's bits", |p, thing, _| p.exclude(thing)),
    ("a lamp's bits", |p, _, lamp| p.exclude(lamp)),
    ("a lamp's kind", |p, _, lamp| {
        let light = each_shadowed_kind().nth(p.random.usize(..4)).unwrap().1;
        Ok(p.stage.set_light(lamp, Light { diffuse: any_color(&mut p.random) / 2.0, ..light })?)
    }),
    ("a lamp's range and cone", |p, _, lamp| {
        Ok(p.stage.edit_light(lamp, |light| {
            light.attenuation.range = 4.0 + 12.0 * p.random.f32();
            if let LightKind::Spot(cone) = &mut light.kind {
                *cone = Spot::degrees(30.0, 40.0 + 300.0 * p.random.f32());
            }
        })?)
    }),
    ("a lamp's shadows on or off", |p, _, lamp| Ok(p.stage.edit_light(lamp, |light| light.cast_shadows ^= true)?)),
    ("a lamp's masks", |p, _, lamp| {
        let masks = (p.random.u32(1..4), p.random.u32(1..4));
        Ok(p.stage.edit_light(lamp, |light| (light.caster_mask, light.light_mask) = masks)?)
    }),
    ("a lamp's lists", |p, thing, lamp| Ok(p.stage.add_to_exclusion_scope(lamp, thing)?)),
    ("shadow settings", |p, _, lamp| {
        let mut maybe = |value: f32| p.random.bool().then_some(value);
        let settings = ShadowSettings {
            far_distance: maybe(8.0),
            near_clip: maybe(3.5),
            far_clip: maybe(4.5),
            depth_bias: maybe(3.0).unwrap_or(0.5),
            priority: maybe(0.3).unwrap_or(1.0),
            resolution: maybe(128.0).map(|side| side as u32),
            cascades: CascadeFit { count: maybe(2.0).map(|count| count as usize), splits: Vec::new() },
            ..ShadowSettings::default()
        };
        Ok(p.stage.set_shadow_settings(lamp, settings)?)
    }),
    ("the scene's defaults", |p, _, _| {
        let (visibility_flags, shadow_far_distance) = (p.random.u32(1..4) | 4, 7.0 + 9.0 * p.random.f32());
        Ok(p.stage.set_defaults(SceneDefaults { visibility_flags, shadow_far_distance, ..SceneDefaults::default() })?)
    }),
    ("walk", |p, _, _| {
        p.view.camera.world_from_view.translation += within(&mut p.random, dvec3(0.7, 0.2, 0.7));
        Ok(())
    }),
    ("jump elsewhere", |p, _, _| {
        let eye = within(&mut p.random, dvec3(7.0, 2.0, 7.0)) + DVec3::Y * 5.0;
        p.view.camera.world_from_view = Transform::from_translation(eye).looking_at(DVec3::ZERO);
        Ok(())
    }),
    ("zoom and resize", |p, _, _| {
        p.view.camera.projection = Projection::degrees(30.0 + 50.0 * p.random.f32());
        p.view.size = [p.random.u32(60..110), p.random.u32(50..70)];
        Ok(())
    }),
    ("the view's perspective and masks", |p, _, _| {
        p.view.perspective = Perspective::all().nth(p.random.usize(..2)).unwrap();
        p.view.visibility_mask = p.random.u32(1..4) | 4;
        p.view.queues = if p.random.bool() { QueueSet::ALL } else { QueueSet::only(50) };
        Ok(())
    }),
];

impl Playground {
    fn new(seed: u64) -> Outcome<Self> {
        let (mut stage, things) = yard()?;
        let board = lattice(&mut stage, 3)?;
        stage.lamp(Light::ambient(Vec3::ONE, 0.05), Transform::IDENTITY)?;
        let random = Rng::with_seed(seed);
        let mut this = Self { stage, view: overview(SMALL), random, things: things.into(), lamps: Vec::new(), board };
        (0..4).try_for_each(|_| this.add_thing())?;
        each_shadowed_kind().try_for_each(|(_, light)| this.add_lamp(light))?;
        Ok(this)
    }

    fn add_thing(&mut self) -> Outcome {
        let material = if self.random.bool() { self.board.clone() } else { matte(GRAY) };
        let place = Transform::from_translation(within(&mut self.random, dvec3(3.0, 0.8, 3.0)) + DVec3::Y * 1.5);
        self.things.push(self.stage.put(cuboid(vec3(1.0, 0.4, 1.0)), material, place)?);
        Ok(())
    }

    fn add_lamp(&mut self, light: Light) -> Outcome {
        let place = Transform::from_translation(within(&mut self.random, dvec3(3.0, 0.5, 3.0)) + DVec3::Y * 5.0);
        let light = Light { diffuse: any_color(&mut self.random) / 2.0, ..light };
        self.lamps.push(self.stage.lamp(light, place.looking_at(DVec3::ZERO))?);
        Ok(())
    }

    fn part(&self, thing: NodeId) -> Part {
        self.stage.object(thing).unwrap().parts[0]
    }

    fn nudge(&mut self, node: NodeId, reach: f64) -> Outcome {
        let position = self.stage.transform(node)?.translation + within(&mut self.random, DVec3::splat(reach));
        Ok(self.stage.set_translation(node, position)?)
    }

    fn toggle(&mut self, node: NodeId) -> Outcome {
        let visible = self.stage.visible(node)?;
        Ok(self.stage.set_visible(node, !visible)?)
    }

    fn exclude(&mut self, node: NodeId) -> Outcome {
        let (primary, reflection) = (ExclusionMask::PRIMARY, ExclusionMask::REFLECTION);
        let bits = [ExclusionMask::NONE, primary, primary.shadows(), reflection.shadows()];
        Ok(self.stage.set_exclusion(node, bits[self.random.usize(..4)])?)
    }

    fn apply(&mut self, edit: Edit) -> Outcome {
        let thing = self.things[self.random.usize(..self.things.len())];
        let lamp = self.lamps[self.random.usize(..self.lamps.len())];
        edit(self, thing, lamp)
    }
}

fn uncached() -> Outcome<Gpu> {
    Gpu::with(RendererSettings { shadow_cache: false, ..RendererSettings::default() })
}

fn first_frame(stage: &Stage, view: &View) -> Outcome<Picture> {
    Ok(Gpu::new()?.radiance(stage, &mut fresh_copy(view))?)
}

/// Applies every edit once in a random order, with `between` after each, and compares every frame.
fn play(seed: u64, between: impl Fn(&mut Gpu, &mut Playground) -> Outcome) -> Outcome {
    let (mut gpu, mut uncached, mut playground) = (Gpu::new()?, uncached()?, Playground::new(seed)?);
    let mut edits = EDITS.to_vec();
    playground.random.shuffle(&mut edits);
    gpu.radiance(&playground.stage, &mut playground.view)?;
    for (step, (name, edit)) in edits.into_iter().enumerate() {
        playground.apply(edit)?;
        between(&mut gpu, &mut playground)?;
        let (case, Playground { stage, view, .. }) = (format!("seed {seed}, step {step}: {name}"), &mut playground);
        let picture = gpu.radiance(stage, view)?;
        assert_same(&format!("{case}, against no cache"), &picture, &uncached.radiance(stage, &mut fresh_copy(view))?);
        if step % 12 == 11 {
            assert_same(&format!("{case}, against a new renderer"), &picture, &first_frame(stage, view)?);
        }
    }
    Ok(())
}

#[test]
fn after_each_edit() -> Outcome {
    (1..=3).try_for_each(|seed| play(seed, |_, _| Ok(())))
}

#[test]
fn after_edits_whose_frames_were_abandoned() -> Outcome {
    play(4, |gpu, playground| Ok(gpu.abandon(&playground.stage, &mut playground.view)?))
}

#[test]
fn after_edits_that_only_other_views_saw() -> Outcome {
    play(5, |gpu, playground| {
        let mut other = look([40, 30], dvec3(-4.0, 3.0, -4.0), dvec3(2.0, 0.0, 2.0));
        other.perspective = Perspective::all().nth(playground.random.usize(..2)).unwrap();
        gpu.render(&playground.stage, &mut other)?;
        let edit = EDITS[playground.random.usize(..EDITS.len())].1;
        playground.apply(edit)
    })
}

#[test]
fn while_things_move_stop_and_start_again() -> Outcome {
    let (mut gpu, mut uncached, mut playground) = (Gpu::new()?, uncached()?, Playground::new(6)?);
    playground.view.size = [60, 40];
    for frame in 0..120 {
        // One moves all the time, one in bursts, and one once. The camera starts walking half-way.
        for (thing, moves) in [(0, true), (1, frame % 50 < 4), (2, frame == 70)] {
            playground.nudge(playground.things[thing], if moves { 0.15 } else { 0.0 })?;
        }
        let Playground { stage, view, .. } = &mut playground;
        view.camera.world_from_view.translation.x += if frame >= 60 { 0.04 } else { 0.0 };
        let picture = gpu.radiance(stage, view)?;
        if frame % 10 < 2 {
            assert_same(&format!("frame {frame}"), &picture, &uncached.radiance(stage, &mut fresh_copy(view))?);
        }
    }
    Ok(())
}

#[test]
fn after_walking_farther_than_the_cascades_are_wide() -> Outcome {
    let (mut stage, mut random) = (floor(300.0)?, Rng::with_seed(7));
    let post = stage.model(cuboid(vec3(0.6, 4.0, 0.6)), matte(GRAY))?;
    for _ in 0..600 {
        stage.add_object(
            None,
            Transform::from_translation(within(&mut random, dvec3(60.0, 0.0, 60.0))),
            post.clone(),
        )?;
    }
    let sun = stage.sun(SLANT)?;
    stage.set_shadow_settings(sun, ShadowSettings { far_distance: Some(25.0), ..ShadowSettings::default() })?;
    let (mut gpu, mut uncached, mut view) = (Gpu::new()?, uncached()?, overview(SMALL));
    for step in 0..30 {
        let (along, (sin, cos)) = (f64::from(step) * 2.7 - 40.0, (step as f32 * 0.2).sin_cos());
        view.camera.world_from_view =
            Transform::at(along, 3.0 + 0.1 * f64::from(step), -0.6 * along).facing(vec3(sin, -0.6, cos));
        assert_same(
            &format!("step {step}"),
            &gpu.radiance(&stage, &mut view)?,
            &uncached.radiance(&stage, &mut fresh_copy(&view))?,
        );
    }
    Ok(())
}

#[test]
fn two_views_with_different_masks_in_either_order() -> Outcome {
    let Playground { mut stage, things, .. } = Playground::new(8)?;
    stage.set_exclusion(things[0], ExclusionMask::REFLECTION.shadows())?;
    stage.edit_object(things[1], |object| object.visibility_flags = Some(2))?;
    stage.edit_object(things[2], |object| object.limits.rendering_distance = 8.0)?;
    let mut views = [overview(SMALL), look([120, 80], dvec3(-4.0, 9.0, 7.0), DVec3::ZERO)];
    (views[1].perspective, views[1].visibility_mask) = ("reflection".parse()?, 1);
    let mut alone = [first_frame(&stage, &views[0])?, first_frame(&stage, &views[1])?];
    let mut gpu = Gpu::new()?;
    for round in 0..3 {
        for (i, (picture, expected)) in gpu.radiances(&stage, &mut views)?.iter().zip(&alone).enumerate() {
            assert_same(&format!("round {round}, view {i}"), picture, expected);
        }
        views.reverse();
        alone.reverse();
    }
    Ok(())
}

#[test]
fn as_shadowed_lights_outgrow_the_atlas_and_leave_again() -> Outcome {
    let small =
        |shadow_cache| Gpu::with(RendererSettings { shadow_atlas_size: 256, shadow_cache, ..Default::default() });
    let (mut gpu, mut uncached, mut playground) = (small(true)?, small(false)?, Playground::new(9)?);
    for step in 0..24 {
        if step < 14 {
            playground.add_lamp(shadowed(Light { power: 0.3, ..flat(LightKind::Point, 9.0) }))?;
        } else {
            let lamp = playground.lamps.swap_remove(playground.random.usize(..playground.lamps.len()));
            playground.stage.remove_node(lamp)?;
        }
        let Playground { stage, view, .. } = &mut playground;
        assert_same(
            &format!("step {step}"),
            &gpu.radiance(stage, view)?,
            &uncached.radiance(stage, &mut fresh_copy(view))?,
        );
    }
    Ok(())
}

#[test]
fn a_box_seen_through_a_thin_slit() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), front([1279, 719], 5.0));
    view.camera.projection = Projection::Orthographic { height: 7.19, near: 0.0, far: 20.0 };
    stage.lamp(Light::ambient(Vec3::ONE, 1.0), Transform::IDENTITY)?;
    let halves = [-10.005, 10.005].map(|x| placed(quad(20.0, 20.0), Transform::at(x, 0.0, 0.0)));
    let wall = stage.put(joined(halves), matte(Vec3::Y), Transform::at(3.0, 0.0, 0.0))?;
    let cube = stage.put(cuboid(Vec3::splat(0.5)), matte(Vec3::X), Transform::at(6.3, 3.445, -3.0))?;
    assert_eq!(count(&gpu.radiance(&stage, &mut view)?, |pixel| pixel.x > 0.5), 0);
    // A pixel is 0.01 wide, as the slit is. The last column and row are what a halved odd size can lose.
    stage.set_translation(wall, DVec3::X * 6.39)?;
    for frame in 0..2 {
        assert_eq!(count(&gpu.radiance(&stage, &mut view)?, |pixel| pixel.x > 0.5), 40, "frame {frame}");
    }
    stage.set_translation(cube, dvec3(0.0, 0.0, -3.0))?;
    gpu.radiance(&stage, &mut view)?;
    stage.set_translation(cube, dvec3(6.3, -3.835, -3.0))?;
    assert_eq!(count(&gpu.radiance(&stage, &mut view)?, |pixel| pixel.x > 0.5), 1);
    Ok(())
}
