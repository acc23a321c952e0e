//! Debug views hold the values that the manual gives for them.

use lucerna::DebugView;

use crate::counters::{map_view, sparkling};
use crate::prelude::*;

/// Exposure and the tone map must leave the values alone.
fn shown(gpu: &mut Gpu, stage: &Stage, view: &mut View, what: DebugView) -> Outcome<Picture> {
    (view.debug_view, view.exposure) = (Some(what), 0.3);
    Ok(gpu.colors(stage, view)?)
}

fn at(picture: &Picture, x: u32, y: u32) -> Vec3 {
    picture.pixels[(y * picture.size[0] + x) as usize]
}

/// The colour of one of the twelve swatches of a legend at its least size.
fn swatch(picture: &Picture, index: u32) -> Vec3 {
    at(picture, 21 * index + 10, picture.size[1] - 11)
}

/// The rows of the label under it, without the blank columns at their ends.
fn label(picture: &Picture, index: u32) -> Vec<String> {
    let is_set = |x, row| at(picture, x, picture.size[1] - 6 + row) == Vec3::ONE;
    let inked: Vec<u32> = (21 * index..21 * (index + 1)).filter(|&x| (0..5).any(|row| is_set(x, row))).collect();
    let columns = inked[0]..=inked[inked.len() - 1];
    (0..5).map(|row| columns.clone().map(|x| if is_set(x, row) { '#' } else { ' ' }).collect()).collect()
}

#[test]
fn each_channel_shows_the_material_s_value() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), map_view([16, 8]));
    let dim = stage.add_texture(texture([1, 1], ColorSpace::Linear, |_, _| [102, 51, 255, 255])?);
    let (color, glow, bent) = (vec3(0.8, 0.4, 0.1), vec3(5.0, 2.0, 0.5), vec3(0.6, 0.8, 0.0));
    let textured = Material {
        occlusion_texture: Some(dim.into()),
        emissive_texture: Some(dim.into()),
        ..Material::physical(color, 0.25, 0.6)
    };
    let mut slab = ground(4.0, 8.0);
    slab.normals.fill(bent);
    stage.put(slab, Material { emissive: glow, ..textured }, Transform::at(2.0, 16.0, 4.0))?;
    stage.put(ground(4.0, 8.0), Material::physical(color, 0.0, 0.6), Transform::at(6.0, 0.0, 4.0))?;
    stage.put(ground(4.0, 8.0), matte(color * 3.0), Transform::at(10.0, 0.0, 4.0))?;
    for (what, expected) in [
        (DebugView::BaseColor, color),
        (DebugView::Normal, 0.5 + 0.5 * bent),
        (DebugView::FaceNormal, vec3(0.5, 1.0, 0.5)),
        (DebugView::Roughness, Vec3::splat(0.6)),
        (DebugView::Metallic, Vec3::splat(0.25)),
        (DebugView::Occlusion, Vec3::splat(0.4)),
        (DebugView::Emission, glow * vec3(0.4, 0.2, 1.0)),
        (DebugView::Depth, Vec3::splat(1.0 / (1.0 + 4.0))),
    ] {
        let picture = shown(&mut gpu, &stage, &mut view, what)?;
        assert!(at(&picture, 2, 4).abs_diff_eq(expected, 0.004), "{what:?} is {}", at(&picture, 2, 4));
        assert_eq!(at(&picture, 14, 4), Vec3::ZERO, "{what:?}");
    }
    assert!(at(&shown(&mut gpu, &stage, &mut view, DebugView::BaseColor)?, 10, 4).abs_diff_eq(color * 3.0, 0.01));
    let surfaces = shown(&mut gpu, &stage, &mut view, DebugView::Surface)?;
    let [glowing, plain, classic] = [2, 6, 10].map(|x| at(&surfaces, x, 4));
    assert!(plain == Vec3::splat(0.25) && [plain, classic].iter().all(|other| other.distance(glowing) > 0.1));
    Ok(())
}

#[test]
fn the_heat_map_gives_each_tile_the_colour_that_its_legend_does() -> Outcome {
    let size = [256, 48];
    let ((stage, tiles), mut gpu) = (sparkling(size)?, Gpu::new()?);
    let picture = shown(&mut gpu, &stage, &mut map_view(size), DebugView::LightsPerTile)?;
    for ([x, y], lights) in tiles.into_iter().filter(|([_, y], _)| *y < 8) {
        let place = if lights == 0 { 0.0 } else { 1.0 + (lights as f32).log2() };
        let expected = swatch(&picture, place as u32).lerp(swatch(&picture, place as u32 + 1), place.fract());
        for (x, y) in [(8 * x, 4 * y), (8 * x + 7, 4 * y + 3)] {
            assert!(at(&picture, x, y).abs_diff_eq(expected, 0.002), "{lights} lights at {x},{y}");
        }
    }
    assert!((0..12).all(|a| (0..a).all(|b| swatch(&picture, a).distance(swatch(&picture, b)) > 0.1)));
    assert_eq!(label(&picture, 0), ["###", "# #", "# #", "# #", "###"]);
    assert_eq!(label(&picture, 7), ["### # #", "#   # #", "### ###", "# #   #", "###   #"]);
    assert_eq!(label(&picture, 11)[2], " #  # # ### ### ###");
    Ok(())
}

#[test]
fn overdraw_counts_the_triangles_that_culling_leaves() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, Stage::default(), map_view([256, 64]));
    // Each step is longer than the one above it, and one small sheet is under them all.
    for step in 1..=13 {
        let length = 16.0 * step as f32;
        stage.put(
            ground(length, 64.0),
            matte(GRAY),
            Transform::at(f64::from(length) / 2.0, 15.0 - f64::from(step), 32.0),
        )?;
    }
    stage.put(ground(4.0, 4.0), matte(GRAY), Transform::at(180.0, 0.0, 20.0))?;
    for (occlusion_culling, over_sheet) in [(true, 2), (true, 2), (false, 3)] {
        view.occlusion_culling = occlusion_culling;
        let picture = shown(&mut gpu, &stage, &mut view, DebugView::Overdraw)?;
        for column in 0..16 {
            let layers = 13u32.saturating_sub(column).min(11);
            assert_eq!(at(&picture, 16 * column + 8, 4), swatch(&picture, layers), "column {column}");
        }
        assert_eq!(at(&picture, 180, 20), swatch(&picture, over_sheet));
        assert_eq!(label(&picture, 7), ["###", "  #", "  #", "  #", "  #"]);
    }
    Ok(())
}

/// Cascades around one point, whatever the camera.
#[derive(Debug)]
struct Rings(DVec3, &'static [f64]);

impl ShadowCamera for Rings {
    fn fit(&self, _: &ShadowFitInput, volumes: &mut Vec<ShadowVolume>) {
        volumes.extend(self.1.iter().map(|&radius| ShadowVolume { center: self.0, radius }));
    }
}

/// A floor under a sun from straight above, with a slab 5 m up that is 4 m square.
fn ringed(radii: &'static [f64], resolution: u32) -> Outcome<Stage> {
    let (mut stage, middle) = (floor(400.0)?, dvec3(32.0, 0.0, 32.0));
    stage.put(ground(4.0, 4.0), matte(GRAY), Transform::from_translation(middle + DVec3::Y * 5.0))?;
    let (sun, camera) = (stage.sun(Vec3::NEG_Y)?, std::sync::Arc::new(Rings(middle, radii)));
    let settings = ShadowSettings { resolution: Some(resolution), far_distance: Some(500.0), ..Default::default() };
    stage.set_shadow_settings(sun, ShadowSettings { camera: Some(camera), ..settings })?;
    Ok(stage)
}

#[test]
fn cascades_have_their_colours_where_they_serve() -> Outcome {
    let (mut gpu, mut stage, mut view) = (Gpu::new()?, ringed(&[8.0, 16.0, 24.0], 256)?, map_view([64, 64]));
    // Over the camera, so that only its shadow shows.
    stage.put(cuboid(Vec3::splat(3.0)), matte(GRAY), Transform::at(20.0, 30.0, 32.0))?;
    let picture = shown(&mut gpu, &stage, &mut view, DebugView::Cascades)?;
    for (x, expected) in [(37, Vec3::X), (44, Vec3::Y), (52, Vec3::Z), (61, Vec3::splat(0.25)), (20, Vec3::Y / 8.0)] {
        assert!(at(&picture, x, 32).abs_diff_eq(expected, 0.002), "{x} is {}", at(&picture, x, 32));
    }
    Ok(())
}

#[test]
fn the_atlas_shows_each_map_s_depths() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, ringed(&[11.0], 2048)?);
    let spot =
        stage.lamp(shadowed(flat(LightKind::Spot(Spot::degrees(60.0, 60.0)), 100.0)), overhead(10.0, 3.0, 10.0))?;
    stage.set_shadow_settings(spot, ShadowSettings { resolution: Some(512), priority: 100.0, ..Default::default() })?;
    // The layer has 4,096 texels a side, so a pixel has 32.
    let picture = shown(&mut gpu, &stage, &mut map_view([160, 128]), DebugView::ShadowAtlas)?;
    let grey = |value: f32| count(&picture, |pixel| pixel.abs_diff_eq(Vec3::splat(value), 0.002));
    assert_eq!(grey(1.0 / (1.0 + 3.0)), 16 * 16);
    // With its rim, the cascade's radius is 12 m, over a little less than 64 pixels.
    let (floor, slab) = (grey(0.5), grey(0.5 + 5.0 / 24.0));
    assert!((100..=121).contains(&slab) && (62 * 62..=64 * 64).contains(&(floor + slab)), "{floor} {slab}");
    assert_eq!(count(&picture, |pixel| pixel.z > pixel.x), 160 * 128 - 16 * 16 - floor - slab);
    Ok(())
}

#[test]
fn every_view_takes_an_empty_scene_and_leaves_no_trace() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(SMALL));
    stage.sun(SLANT)?;
    let mirror = Object { secondary: SecondaryKind::Mirror.into(), ..stage.model(quad(4.0, 3.0), matte(GRAY))? };
    stage.add_object(None, Transform::at(0.0, 1.5, -2.0), mirror)?;
    let (lit, built) = (gpu.radiance(&stage, &mut view)?, gpu.renderer().report().pipelines_built);
    for what in DebugView::ALL {
        assert!(shown(&mut gpu, &stage, &mut view, what)?.pixels.iter().all(|pixel| pixel.is_finite()), "{what:?}");
    }
    view.debug_view = None;
    assert_same("afterwards", &gpu.radiance(&stage, &mut view)?, &lit);
    let report = gpu.renderer().report();
    assert!(
        report.pipelines_built > built
            && report.memory.iter().all(|held| held.purpose != "overdraw" || held.bytes == 0)
    );
    for what in DebugView::ALL {
        assert_eq!(shown(&mut gpu, &Stage::default(), &mut overview([1, 1]), what)?.pixels[0].x, 0.0, "{what:?}");
    }
    Ok(())
}

#[test]
fn neither_a_view_s_history_nor_its_spare_room_changes_the_values() -> Outcome {
    let (mut gpu, (mut stage, _), mut view) = (Gpu::new()?, yard()?, overview(SMALL));
    stage.sun(SLANT)?;
    (view.anti_aliasing, view.auto_exposure, view.largest_size) = (true, Some(Default::default()), Some(LARGE));
    for what in [DebugView::Normal, DebugView::Overdraw, DebugView::ShadowAtlas] {
        view.debug_view = None;
        (0..2).try_for_each(|_| gpu.render(&stage, &mut view))?;
        let plain = shown(&mut gpu, &stage, &mut overview(SMALL), what)?;
        assert_same(what.name(), &shown(&mut gpu, &stage, &mut view, what)?, &plain);
    }
    Ok(())
}
