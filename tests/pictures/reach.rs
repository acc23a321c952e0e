//! Light masks, scopes and exclusion scopes, for all five kinds of light.

use crate::prelude::*;

/// A floor of twelve tiles, which share their mesh and material, and a faint glow so that an unlit one is seen.
fn tiles() -> Outcome<(Stage, Vec<NodeId>)> {
    let mut stage = Stage::default();
    let tile = stage.model(ground(1.7, 1.7), Material { emissive: Vec3::Z * 0.03, ..matte(GRAY) })?;
    let nodes = (0..12).map(|i| stage.add_object(None, tile_place(i), tile.clone())).collect::<Result<_, _>>()?;
    Ok((stage, nodes))
}

fn tile_place(i: usize) -> Transform {
    Transform::at((i % 4) as f64 * 1.8 - 2.7, 0.0, (i / 4) as f64 * 1.8 - 1.8)
}

const SIZE: [u32; 2] = [60, 44];

/// Checks the picture, and that just these tiles are lit.
#[track_caller]
fn assert_lit(gpu: &mut Gpu, view: &mut View, case: &str, stage: &Stage, lit: &[usize]) -> Outcome {
    let picture = gpu.radiance(stage, view)?;
    Reference::new(stage, view).assert_matches(case, &picture);
    let is_lit = |tile: &usize| picture.pixels[(8 + 14 * (tile / 4)) * 60 + 9 + 14 * (tile % 4)].x > 0.01;
    assert_eq!((0..12).filter(is_lit).collect::<Vec<_>>(), lit, "{case}");
    Ok(())
}

/// Runs `test` on the tiles under each kind of light.
fn under_each_light(
    test: impl Fn(&mut dyn FnMut(&Stage, &[usize]) -> Outcome, &mut Stage, NodeId, &[NodeId]) -> Outcome,
) -> Outcome {
    let (mut gpu, mut view) = (Gpu::new()?, plan(SIZE, 6.0));
    each_kind().into_iter().try_for_each(|(name, light)| {
        let (mut stage, tiles) = tiles()?;
        let lamp = stage.lamp(light, overhead(0.0, 6.0, 0.0))?;
        test(&mut |stage, lit| assert_lit(&mut gpu, &mut view, name, stage, lit), &mut stage, lamp, &tiles)
    })
}

#[test]
fn masks_must_share_a_bit() -> Outcome {
    under_each_light(|assert_lit, stage, lamp, tiles| {
        let masks = [0, 1, 2, 3, 1 << 15, 1 << 16, 1 << 31, u32::MAX, !1, 0x8000_0001, 1 << 8, 1 << 24];
        tiles
            .iter()
            .zip(masks)
            .try_for_each(|(&tile, mask)| stage.edit_object(tile, |object| object.light_mask = mask))?;
        assert_lit(stage, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])?;
        for (mask, lit) in [(1, &[1, 3, 7, 9][..]), (1 << 31, &[6, 7, 8, 9]), (0x0101_0000, &[5, 7, 8, 11]), (0, &[])] {
            stage.edit_light(lamp, |light| light.light_mask = mask)?;
            assert_lit(stage, lit)?;
        }
        Ok(())
    })
}

#[test]
fn a_scope_confines_a_light_and_an_exclusion_scope_does_not() -> Outcome {
    under_each_light(|assert_lit, stage, lamp, tiles| {
        stage.add_to_exclusion_scope(lamp, tiles[5])?;
        assert_lit(stage, &[0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11])?;
        stage.add_to_scope(lamp, tiles[2])?;
        assert_lit(stage, &[2])?;
        stage.add_to_scope(lamp, tiles[5])?;
        assert_lit(stage, &[2, 5])?;
        stage.edit_object(tiles[2], |object| object.light_mask = 0)?;
        assert_lit(stage, &[5])?;
        stage.remove_node(tiles[5])?;
        assert_lit(stage, &[])?;
        stage.clear_scope(lamp)?;
        assert_lit(stage, &[0, 1, 3, 4, 6, 7, 8, 9, 10, 11])
    })
}

#[test]
fn the_nearest_listed_ancestor_decides_at_any_depth_and_after_a_move() -> Outcome {
    under_each_light(|assert_lit, stage, lamp, tiles| {
        // A chain of ten groups, each with one tile. Other lights list every link, so that all of them matter.
        let mut groups: Vec<NodeId> = Vec::new();
        for &tile in &tiles[..10] {
            let group = stage.add_node(groups.last().copied(), Transform::IDENTITY)?;
            stage.attach(tile, Some(group))?;
            let other = stage
                .lamp(Light { diffuse: Vec3::Y * 0.05, ..flat(LightKind::Point, 20.0) }, overhead(0.0, 4.0, 0.0))?;
            stage.add_to_scope(other, group)?;
            groups.push(group);
        }
        stage.add_to_scope(lamp, groups[0])?;
        assert_lit(stage, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9])?;
        for (depth, listing) in
            [(2, Listing::Exclusion), (3, Listing::Scope), (6, Listing::Exclusion), (8, Listing::Scope)]
        {
            stage.set_listing(lamp, groups[depth], Some(listing))?;
        }
        stage.add_to_exclusion_scope(lamp, tiles[9])?;
        assert_lit(stage, &[0, 1, 3, 4, 5, 8])?;
        stage.attach(groups[4], Some(groups[2]))?;
        stage.attach(tiles[11], Some(groups[9]))?;
        assert_lit(stage, &[0, 1, 3, 8, 11])?;
        stage.set_listing(lamp, groups[2], None)?;
        stage.attach(groups[7], Some(groups[0]))?;
        stage.attach(tiles[0], None)?;
        assert_lit(stage, &[1, 2, 3, 4, 5, 7, 8, 11])
    })
}

#[test]
fn random_lists_on_a_random_tree() -> Outcome {
    let (mut gpu, (mut stage, tiles), mut view) = (Gpu::new()?, tiles()?, plan(SIZE, 6.0));
    let mut random = Rng::with_seed(8);
    let groups = (0..8).map(|_| stage.add_node(None, Transform::IDENTITY)).collect::<Result<Vec<_>, _>>()?;
    let nodes = [&groups[..], &tiles].concat();
    let mut lamps = Vec::new();
    for (_, light) in each_kind().into_iter().cycle().take(15) {
        let light = Light { diffuse: any_color(&mut random) / 4.0, cast_shadows: false, ..light };
        lamps.push(stage.lamp(light, overhead(0.0, 6.0, 0.0))?);
    }
    for round in 0..20 {
        for _ in 0..6 {
            let listing = [None, Some(Listing::Scope), Some(Listing::Exclusion)][random.usize(..3)];
            stage.set_listing(lamps[random.usize(..15)], nodes[random.usize(..20)], listing)?;
        }
        for _ in 0..3 {
            // A parent always comes earlier in the list, so there is no cycle.
            let child = random.usize(1..20);
            stage.attach(nodes[child], Some(groups[random.usize(..child.min(8))]))?;
        }
        gpu.check(&format!("round {round}"), &stage, &mut view)?;
    }
    Ok(())
}

#[test]
fn ten_thousand_lights_each_light_only_their_own_room() -> Outcome {
    let (mut gpu, mut stage, mut random) = (Gpu::counting()?, Stage::default(), Rng::with_seed(9));
    let floor = stage.model(ground(1.0, 1.0), matte(GRAY))?;
    for i in 0..10_000 {
        let room = stage.add_node(None, Transform::at(f64::from(i % 100) - 49.5, 0.0, f64::from(i / 100) - 49.5))?;
        stage.add_object(Some(room), Transform::IDENTITY, floor.clone())?;
        let light = Light { diffuse: any_color(&mut random), ..flat(LightKind::Point, 2.5) };
        let lamp = stage.add_light(Some(room), Transform::at(0.0, 1.0, 0.0), light)?;
        stage.add_to_scope(lamp, room)?;
    }
    let mut view = plan([200, 200], 5.0);
    view.camera.projection = Projection::Orthographic { height: 100.0, near: 0.0, far: 10.0 };
    gpu.check("from above", &stage, &mut view)?;

    // Every pixel is in range of about eighteen lights.
    gpu.check("close by", &stage, &mut plan(LARGE, 4.0))?;
    let scoped = gpu.counters().listed_per_pixel;
    let lamps: Vec<NodeId> = stage.lights().map(|(node, _)| node).collect();
    lamps.into_iter().try_for_each(|lamp| stage.clear_scope(lamp))?;
    gpu.check("unscoped", &stage, &mut plan(LARGE, 4.0))?;
    assert!(scoped >= 1.0 && scoped <= gpu.counters().listed_per_pixel, "{scoped} lights are listed");
    Ok(())
}
