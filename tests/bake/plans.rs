//! What a plan covers, and what it refuses. None of this needs a device.

use crate::prelude::*;

#[test]
fn the_area_is_that_of_the_shown_terrain() -> Outcome {
    let mut field = Field::new()?;
    let (stage, terrain) = (&mut field.stage, |object: &mut Object| object.queue = Object::TERRAIN_QUEUE);
    stage.set_translation(field.moving, dvec3(30.0, 0.0, -10.0))?;
    assert_eq!(BakePlan::minimap(stage, None)?.area(), AREA);
    stage.edit_object(field.moving, terrain)?;
    assert_eq!(BakePlan::minimap(stage, None)?.area(), [dvec2(2.0, -11.0), dvec2(31.0, 5.0)]);
    stage.set_visible(field.moving, false)?;
    assert_eq!(BakePlan::lightmap(stage, None, None)?.area(), AREA);
    Ok(())
}

#[test]
fn the_default_size_is_8_texels_a_unit_up_to_4096() -> Outcome {
    let mut field = Field::new()?;
    for (scale, size) in [(1.0, [128, 64]), (32.0, [4096, 2048]), (100.0, [4096, 2048]), (0.001, [1, 1])] {
        field.stage.set_transform(field.ground, Transform::IDENTITY.scaled(Vec3::splat(scale)))?;
        assert_eq!(BakePlan::lightmap(&field.stage, None, None)?.size(), size);
    }
    Ok(())
}

#[test]
fn tiles_cover_any_size_in_bounded_memory() -> Outcome {
    let field = Field::new()?;
    for size in [[65_536, 65_536], [65_536, 1], [1, 65_536], [16_385, 8191], [1025, 513]] {
        let plan = field.plan(size)?;
        let (grid, tile) = (plan.tile_grid(), plan.tile([0, 0].into()).size);
        assert!((0..2).all(|axis| tile[axis] <= 1024 && size[axis].div_ceil(tile[axis]) == grid[axis]), "{plan:?}");
        assert!(size[0] as usize * tile[1] as usize * size_of::<Vec3>() <= 101e6 as usize, "{plan:?}");
    }
    Ok(())
}

#[test]
fn what_cannot_be_baked_is_refused() -> Outcome {
    let mut field = Field::new()?;
    let (stage, refusal) =
        (&mut field.stage, |scene: &Scene, size, light| BakePlan::lightmap(scene, size, light).err());
    assert!(matches!(refusal(stage, Some([0, 4]), None), Some(BakeError::Size)));
    assert!(matches!(refusal(stage, Some([4, 65_537]), None), Some(BakeError::Size)));
    assert!(matches!(refusal(stage, None, Some(field.ground)), Some(BakeError::NotASun)));
    assert!(matches!(BakePlan::minimap(stage, None)?.to_lightmap([]), Err(BakeError::NotALightmap)));
    let too_wide = BakePlan::lightmap(stage, Some([16_385, 1]), None)?;
    assert!(too_wide.to_lightmap([]).is_err_and(|error| error.to_string().contains("16384")));

    stage.set_exclusion(field.sun, ExclusionMask::ILLUMINANCE_SPACE)?;
    assert!(matches!(refusal(stage, None, None), Some(BakeError::NoSun)));
    stage.set_transform(field.ground, Transform::IDENTITY.rotated(Quat::from_rotation_x(90f32.to_radians())))?;
    assert!(matches!(refusal(stage, None, None), Some(BakeError::NoArea)));
    stage.remove_node(field.ground)?;
    assert!(matches!(refusal(stage, None, None), Some(BakeError::NoTerrain)));
    Ok(())
}
