//! The counters, against scenes in which each figure can be counted by hand.

use lucerna::{Geometry, LightsPerTile, ShadowCauses, TileSize};

use crate::prelude::*;

/// Looks straight down, with a pixel to the metre and the world's origin in the picture's top left corner.
pub fn map_view(size @ [width, height]: [u32; 2]) -> View {
    let middle = dvec3(width.into(), 0.0, height.into()) / 2.0;
    let mut view = look(size, middle + DVec3::Y * 20.0, middle);
    view.camera.projection = Projection::Orthographic { height: height as f32, near: 0.0, far: 40.0 };
    view
}

/// The floor of a [`map_view`] starts in this column, which is in the middle of the second tile.
pub const FLOOR_FROM: u32 = 12;

fn map_floor() -> Outcome<Stage> {
    let mut stage = Stage::default();
    stage.put(ground(400.0, 400.0), matte(GRAY), Transform::at(200.0 + f64::from(FLOOR_FROM), 0.0, 190.0))?;
    Ok(stage)
}

/// It reaches the four pixels around the point below it, and no others.
fn spark(stage: &mut Stage, x: u32, y: u32) -> Outcome<NodeId> {
    Ok(stage.lamp(Light::point(Vec3::ONE, 0.1, 1.0), Transform::at(x.into(), 0.5, y.into()))?)
}

/// Its column and row, and its number of sparks.
type Tile = ([u32; 2], u32);

/// A floor with a random number of sparks in each tile that it touches.
pub fn sparkling([width, height]: [u32; 2]) -> Outcome<(Stage, Vec<Tile>)> {
    let (mut stage, mut random, mut tiles) = (map_floor()?, Rng::with_seed(3), Vec::new());
    for (x, y) in (0..height.div_ceil(4)).flat_map(|y| (0..width.div_ceil(8)).map(move |x| (x, y))) {
        let count = if x == 0 || random.bool() { 0 } else { [1, 2, 3, 4, 7, 8, 16, 21][random.usize(..8)] };
        (0..count).try_for_each(|_| spark(&mut stage, 8 * x + 4, 4 * y + 2).map(drop))?;
        tiles.push(([x, y], count));
    }
    Ok((stage, tiles))
}

#[test]
fn lights_are_counted_in_the_scene_the_view_each_tile_and_each_pixel() -> Outcome {
    // The last column and the last row of tiles are cut short.
    let size @ [width, height] = [62, 39];
    let ((mut stage, tiles), mut gpu, mut view) = (sparkling(size)?, Gpu::counting()?, map_view(size));
    let (hidden, _out_of_view) = (spark(&mut stage, 20, 2)?, spark(&mut stage, 100, 2)?);
    stage.set_visible(hidden, false)?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    let (in_view, pixels) = (tiles.iter().map(|tile| tile.1).sum::<u32>(), f64::from(width * height));
    let drawn = (width - FLOOR_FROM) * height;

    // Each size of tile lists the sparks inside it, and no culling lists them all, with the one that is out of view.
    let sizes = [[8, 4], [32, 32], [256, 128], [1024, 1024]];
    for (case, [across, down]) in TileSize::ALL.map(Some).into_iter().zip(sizes).chain([(None, [1024; 2])]) {
        (view.tile_size, view.light_culling) = (case.unwrap_or_default(), case.is_some());
        gpu.render(&stage, &mut view)?;
        let in_view = in_view + u32::from(case.is_none());
        let listed = |x: u32, y: u32| {
            let is_near = |[column, row]: [u32; 2]| [8 * column / across, 4 * row / down] == [x / across, y / down];
            tiles.iter().filter(|tile| is_near(tile.0)).map(|tile| tile.1).sum::<u32>() + u32::from(case.is_none())
        };
        let over_pixels = |from| (from..width).flat_map(|x| (0..height).map(move |y| listed(x, y))).sum::<u32>();
        let lengths: Vec<u32> = tiles.iter().map(|&([x, y], _)| listed(8 * x, 4 * y)).collect();
        let in_bin = |bin: usize| {
            let range = if bin == 0 { 0..1 } else { 1 << (bin - 1)..1 << bin };
            assert_eq!(LightsPerTile::least_in_bin(bin), range.start);
            lengths.iter().filter(|length| range.contains(length)).count() as u32
        };
        let expected = LightsPerTile {
            mean: f64::from(lengths.iter().sum::<u32>()) / lengths.len() as f64,
            most: *lengths.iter().max().unwrap(),
            histogram: std::array::from_fn(in_bin),
        };
        let got = gpu.counters();
        assert_eq!(got.lights_per_tile, expected, "{case:?}");
        assert_eq!([got.lights_in_view, got.global_lights], [in_view, 1], "{case:?}");
        assert_eq!(
            [got.lights_in_scene as usize, got.pixels_drawn as usize],
            [stage.lights().count() - 2, drawn as usize]
        );
        assert_eq!(got.listed_per_pixel, f64::from(over_pixels(0)) / pixels, "{case:?}");
        assert_eq!(got.evaluations_per_pixel, f64::from(over_pixels(FLOOR_FROM) + drawn) / pixels, "{case:?}");
    }
    Ok(())
}

#[test]
fn every_tile_size_gives_the_same_picture() -> Outcome {
    let (mut gpu, (mut stage, _), mut random) = (Gpu::counting()?, yard()?, Rng::with_seed(4));
    let glass = Material { alpha_mode: AlphaMode::Blend, base_color: Vec4::splat(0.5), ..matte(GRAY) };
    stage.put(quad(2.0, 2.0), glass, Transform::at(0.0, 1.0, 2.0))?;
    for i in 0..301 {
        let (color, place) = (any_color(&mut random), within(&mut random, dvec3(6.0, 0.5, 6.0)) + DVec3::Y);
        let light = [
            Light::point(color, 0.3, 1.5),
            Light::spot(color, 0.3, 2.0, Spot::degrees(40.0, 80.0)),
            Light { power: 0.05, ..flat(LightKind::Point, 1.2) },
        ][i % 3];
        stage.lamp(light, Transform::from_translation(place).facing(any_direction(&mut random)))?;
    }
    let mut view = overview([300, 140]);
    let fine = gpu.radiance(&stage, &mut view)?;
    for size in TileSize::ALL.into_iter().skip(1) {
        let listed = gpu.counters().listed_per_pixel;
        view.tile_size = size;
        assert_same(size.name(), &gpu.radiance(&stage, &mut view)?, &fine);
        assert!(gpu.counters().listed_per_pixel > listed, "{size:?}");
    }
    Ok(())
}

#[test]
fn the_costliest_lights_come_first_with_what_they_cost() -> Outcome {
    let (mut stage, mut view) = (map_floor()?, map_view([64, 32]));
    let mut gpu = Gpu::with(RendererSettings { rank_lights: 10, ..RendererSettings::default() })?;
    // In a tile that is half floor, in a whole one, on an edge between two, and on a corner of four.
    let [half, one, two, four] = [[13, 2], [20, 2], [32, 2], [48, 8]].map(|[x, y]| spark(&mut stage, x, y).unwrap());
    spark(&mut stage, 4, 2)?;
    let sun =
        stage.lamp(Light { cast_shadows: false, ..Light::directional(Vec3::ONE, 1.0) }, overhead(0.0, 9.0, 0.0))?;
    let rect = stage.lamp(Light::rect(Vec3::ONE, 1.0, 1.0, Vec2::splat(0.2)), overhead(20.0, 0.5, 14.0))?;
    let caster = stage
        .lamp(shadowed(Light::spot(Vec3::ONE, 1.0, 1.0, Spot::degrees(90.0, 110.0))), overhead(36.0, 0.6, 14.0))?;
    stage.set_shadow_settings(caster, ShadowSettings { resolution: Some(16), ..ShadowSettings::default() })?;

    gpu.render(&stage, &mut view)?;
    let ranking = |gpu: &Gpu| -> Vec<_> {
        let lights = &gpu.renderer().report().costliest_lights;
        lights.iter().map(|cost| (cost.light, cost.evaluations, cost.shadow_texels_redrawn)).collect()
    };
    let expected = [
        (sun, 52 * 32, 0),
        (caster, 32, 256),
        (rect, 32, 0),
        (four, 128, 0),
        (two, 64, 0),
        (one, 32, 0),
        (half, 16, 0),
    ];
    assert_eq!(ranking(&gpu), expected);
    let shares: f64 = gpu.renderer().report().costliest_lights.iter().map(|cost| cost.share).sum();
    assert!((shares - 1.0).abs() < 1e-9);

    // A frame in flight names the lights that it drew, whatever has taken their places since.
    gpu.renderer_mut().settings.rank_lights = 2;
    gpu.submit(&stage, &mut view)?;
    stage.remove_node(rect)?;
    spark(&mut stage, 20, 14)?;
    gpu.submit(&stage, &mut view)?;
    gpu.wait_until_in_flight(1)?;
    assert_eq!(ranking(&gpu), [expected[0], expected[2]]);
    Ok(())
}

#[test]
fn a_list_longer_than_a_round_is_ranked_whole() -> Outcome {
    const LIGHTS: usize = 4200;
    let (mut stage, mut view) = (map_floor()?, map_view([24, 4]));
    let mut gpu = Gpu::with(RendererSettings { rank_lights: usize::MAX, ..RendererSettings::default() })?;
    (0..LIGHTS).try_for_each(|_| spark(&mut stage, 20, 2).map(drop))?;
    // The first frame learns how much room the lists need.
    (0..3).try_for_each(|_| gpu.render(&stage, &mut view))?;
    let evaluations: Vec<_> = gpu.renderer().report().costliest_lights.iter().map(|cost| cost.evaluations).collect();
    assert_eq!((evaluations, gpu.counters().lights_per_tile.most), (vec![32; LIGHTS], LIGHTS as u32));
    Ok(())
}

#[test]
fn each_stage_of_culling_counts_what_it_leaves() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::counting()?, Stage::default(), front(SMALL, 10.0));
    // The objects have 2, 4, 8 and so on triangles, so each sum says which of them it holds.
    let mut add = |power: u32, side: f32, place: Transform, material: Material| {
        stage.put(
            sheet([1 << power, 1], |uv| ((uv - 0.5) * side).extend(0.0)),
            Material { double_sided: true, ..material },
            place,
        )
    };
    let wall = add(0, 6.0, Transform::IDENTITY, matte(GRAY))?;
    add(1, 0.5, Transform::at(0.0, 0.0, 2.0), matte(GRAY))?;
    add(2, 0.5, Transform::at(0.0, 0.0, -3.0), matte(GRAY))?;
    let too_far = add(3, 0.5, Transform::at(1.0, 0.0, 2.0), matte(GRAY))?;
    add(4, 0.5, Transform::at(50.0, 0.0, 0.0), matte(GRAY))?;
    // Another kind of material puts it in a chunk of its own.
    add(5, 0.5, Transform::at(-50.0, 0.0, 0.0), Material { alpha_mode: AlphaMode::Mask(0.5), ..matte(GRAY) })?;
    stage.edit_object(too_far, |object| object.limits.rendering_distance = 3.0)?;

    let of = |triangles: u64| Geometry { instances: triangles.count_ones(), triangles };
    let stages = |gpu: &Gpu| gpu.counters().culling.by_name().map(|(_, left)| left);
    (0..3).try_for_each(|_| gpu.render(&stage, &mut view))?;
    assert_eq!(stages(&gpu), [126, 62, 30, 14, 6, 0].map(of));
    stage.set_translation(wall, DVec3::X * 6.0)?;
    gpu.render(&stage, &mut view)?;
    let [.., drawn, late] = stages(&gpu);
    assert!(drawn == of(14) && late.triangles & 8 != 0, "{drawn:?} {late:?}");
    stage.set_translation(wall, DVec3::ZERO)?;
    view.occlusion_culling = false;
    gpu.render(&stage, &mut view)?;
    assert_eq!(stages(&gpu), [126, 62, 30, 14, 14, 0].map(of));
    Ok(())
}

/// Renders a frame, and gives the one cause of all its shadow texels, and their number.
fn redrawn(gpu: &mut Gpu, stage: &Stage, view: &mut View) -> Outcome<(&'static str, u64)> {
    gpu.render(stage, view)?;
    let (causes, all) = (gpu.counters().shadow_causes, gpu.counters().shadow_texels_redrawn);
    assert_eq!(causes.by_name().iter().map(|cause| cause.1).sum::<u64>(), all);
    let sole = causes.by_name().into_iter().find(|cause| cause.1 == all).filter(|_| causes != ShadowCauses::default());
    Ok(sole.unwrap_or((if all == 0 { "none" } else { "several" }, all)))
}

#[test]
fn a_local_light_s_texels_have_the_cause_that_was_done_to_it() -> Outcome {
    let (mut gpu, (mut stage, [cube, ..]), mut view) = (Gpu::new()?, yard()?, overview(LARGE));
    let side = |side| ShadowSettings { resolution: Some(side), ..ShadowSettings::default() };
    let spot = stage.lamp(shadowed(flat(LightKind::Spot(Spot::degrees(70.0, 100.0)), 30.0)), key_light_place())?;
    stage.set_shadow_settings(spot, side(64))?;
    stage.edit_object(cube, |object| object.limits.rendering_distance = 9.0)?;
    assert_eq!(redrawn(&mut gpu, &stage, &mut view)?, ("new_map", 64 * 64));
    assert_eq!(redrawn(&mut gpu, &stage, &mut view)?, ("none", 0));
    stage.set_translation(spot, dvec3(-1.5, 5.6, -2.0))?;
    assert_eq!(redrawn(&mut gpu, &stage, &mut view)?, ("light_moved", 64 * 64));
    stage.set_shadow_settings(spot, side(128))?;
    assert_eq!(redrawn(&mut gpu, &stage, &mut view)?, ("refitted", 128 * 128));

    stage.set_translation(cube, dvec3(-2.1, 0.7, 0.3))?;
    let (cause, texels) = redrawn(&mut gpu, &stage, &mut view)?;
    assert!(cause == "caster_changed" && texels < 128 * 128 / 2, "{cause} {texels}");
    view.camera.world_from_view.translation *= 2.0;
    let (cause, fewer) = redrawn(&mut gpu, &stage, &mut view)?;
    assert!(cause == "limit_crossed" && fewer <= texels, "{cause} {fewer}");
    gpu.renderer_mut().settings.shadow_cache = false;
    assert_eq!(redrawn(&mut gpu, &stage, &mut view)?, ("cache_off", 128 * 128));
    Ok(())
}

#[test]
fn a_cascade_scrolls_with_the_camera_and_is_redrawn_as_its_sun_turns() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, floor(2000.0)?, overview(SMALL));
    let sun = stage.sun(SLANT)?;
    let settings = ShadowSettings { resolution: Some(256), far_distance: Some(20.0), ..ShadowSettings::default() };
    stage.set_shadow_settings(sun, settings)?;
    let (cause, whole) = redrawn(&mut gpu, &stage, &mut view)?;
    assert_eq!(cause, "new_map");
    view.camera.world_from_view.translation.x += 3.0;
    let (cause, part) = redrawn(&mut gpu, &stage, &mut view)?;
    assert!(cause == "scrolled" && part < whole, "{cause} {part} of {whole}");
    stage.set_transform(sun, Transform::IDENTITY.facing(vec3(0.4, -1.0, 0.35)))?;
    // A turning sun's map lasts one frame, so it is drawn once more when the sun stops.
    for expected in ["light_moved", "light_moved", "none"] {
        assert_eq!(redrawn(&mut gpu, &stage, &mut view)?.0, expected);
    }
    Ok(())
}

#[test]
fn pipeline_statistics_count_each_pass_s_triangles_and_threads() -> Outcome {
    let (mut stage, mut view) = (map_floor()?, map_view([64, 32]));
    stage.put(cuboid(Vec3::ONE), matte(GRAY), Transform::at(30.0, 1.0, 9.0))?;
    spark(&mut stage, 20, 2)?;
    let mut gpu = Gpu::with(RendererSettings { pipeline_statistics: true, ..RendererSettings::default() })?;
    gpu.render(&stage, &mut view)?;
    let of = |name| gpu.renderer().report().statistics.iter().filter(move |pass| pass.name == name);
    assert_eq!(of("G-buffer").map(|pass| pass.primitives).sum::<u64>(), 2 + 12);
    let [output, resolve] = ["output", "resolve"].map(|name| *of(name).next().unwrap());
    assert_eq!([output.primitives, output.vertex_invocations, output.clipped_primitives.min(1)], [1, 3, 1]);
    assert!((64 * 32..2 * 64 * 32).contains(&output.fragment_invocations), "{output:?}");
    assert!(resolve.compute_invocations >= 64 * 32 && resolve.primitives + output.compute_invocations == 0);
    gpu.renderer_mut().settings.pipeline_statistics = false;
    gpu.render(&stage, &mut view)?;
    assert_eq!(gpu.renderer().report().statistics, []);
    Ok(())
}

#[test]
fn counting_builds_and_runs_nothing_until_it_is_asked_for() -> Outcome {
    let (mut gpu, (stage, _)) = (Gpu::with(RendererSettings { time_passes: true, ..Default::default() })?, yard()?);
    let mut view = overview(SMALL);
    let mut frame = |count| -> Outcome<_> {
        gpu.renderer_mut().settings.count = count;
        gpu.render(&stage, &mut view)?;
        let report = gpu.renderer().report();
        Ok((report.pipelines_built, report.passes.iter().any(|pass| pass.name == "count")))
    };
    let [(before, false), (asked, true), (again, true), (_, false)] =
        [frame(false)?, frame(true)?, frame(true)?, frame(false)?]
    else {
        panic!("the pass does not follow the setting");
    };
    assert!(before < asked && asked == again);
    Ok(())
}
