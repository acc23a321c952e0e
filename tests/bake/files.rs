//! Lightmaps in PNG and EXR files.

use std::io::Cursor;

use lucerna::import::{ImportOptions, load_lightmap};

use crate::prelude::*;

fn encoded(plan: &BakePlan, map: &Picture) -> Outcome<[Vec<u8>; 2]> {
    let rows = || map.pixels.chunks(map.size[0] as usize).map(|row| Ok(row.to_vec()));
    let (mut png, mut exr) = (Vec::new(), Cursor::new(Vec::new()));
    plan.write_png(rows(), &mut png)?;
    plan.write_exr(rows(), &mut exr)?;
    Ok([png, exr.into_inner()])
}

fn load(scene: &mut Scene, bytes: &[u8], options: &ImportOptions) -> Outcome<AppliedLightmap> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("map"), bytes)?;
    load_lightmap(scene, &folder.path().join("map"), options)?;
    Ok(scene.lightmap().unwrap().clone())
}

/// A PNG of two texels, made here so that it pins the format.
fn png_with(record: &str) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.add_itxt_chunk("lucerna.lightmap".into(), record.into())?;
    let samples = [65535, 0, 0, 0, 13107, 26214].map(u16::to_be_bytes);
    encoder.write_header()?.write_image_data(samples.as_flattened())?;
    Ok(bytes)
}

const VERSION_1: &str = r#"{"version": 1, "min": [-1, 2], "max": [3, 4.5], "scale": 10, "light": "gone"}"#;

#[test]
fn both_formats_give_back_the_values_the_area_and_the_light() -> Outcome {
    let (mut gpu, mut field) = (Gpu::new()?, Field::new()?.with_hill()?);
    let stage = &mut field.stage;
    let noon = stage.lamp(Light::directional(vec3(1.0, 0.9, 0.8), 1e5), Transform::IDENTITY.facing(Vec3::NEG_Y))?;
    stage.lamp(Light::ambient(Vec3::ONE, 2e4), Transform::IDENTITY)?;
    stage.set_name(noon, "太陽 \"2\"")?;
    let plan = BakePlan::lightmap(stage, Some([70, 37]), Some(noon))?;
    let baked = draw(&mut gpu, stage, &plan)?;
    for bytes in encoded(&plan, &baked)? {
        let AppliedLightmap { map, light, min, max } = load(stage, &bytes, &Default::default())?;
        assert_eq!((light, [min, max]), (noon, AREA));
        assert_close("loaded", &Picture { size: map.size(), pixels: map.radiance().collect() }, &baked, 1e-3, 0);
    }
    Ok(())
}

#[test]
fn a_file_of_version_1_opens() -> Outcome {
    let mut field = Field::new()?;
    let AppliedLightmap { map, light, min, max } = load(&mut field.stage, &png_with(VERSION_1)?, &Default::default())?;
    assert_eq!((light, min, max), (field.sun, dvec2(-1.0, 2.0), dvec2(3.0, 4.5)));
    let expected = Picture { size: [2, 1], pixels: vec![vec3(10.0, 0.0, 0.0), vec3(0.0, 2.0, 4.0)] };
    assert_close("version 1", &Picture { size: map.size(), pixels: map.radiance().collect() }, &expected, 1e-3, 0);
    Ok(())
}

#[test]
fn bad_files_are_refused_and_change_nothing() -> Outcome {
    let mut field = Field::new()?;
    let gradient = |size| image_of(size, |pixel| (pixel.as_vec2() / 64.0).extend(0.5));
    let [png, exr] = encoded(&field.plan([64, 64])?, &gradient([64, 64]))?;
    let [wide_png, wide_exr] = encoded(&field.plan([16_385, 1])?, &gradient([16_385, 1]))?;
    let mut minimap = Cursor::new(Vec::new());
    BakePlan::minimap(&field.stage, Some([1, 1]))?.write_exr([Ok(vec![Vec3::ONE])], &mut minimap)?;
    let edited = |from, to| png_with(&VERSION_1.replace(from, to));
    let mut assert_refused = |bytes: &[u8], options: &ImportOptions, words: &str| {
        let message = load(&mut field.stage, bytes, options).err().expect(words).to_string();
        assert!(message.contains(words) && field.stage.lightmap().is_none(), "expected {words:?} in: {message}");
    };
    for (bytes, words) in [
        (Vec::new(), "not a PNG or EXR"),
        (png[..png.len() / 2].to_vec(), "map: "),
        (exr[..exr.len() / 2].to_vec(), "map: "),
        (minimap.into_inner(), "lucerna bake"),
        (wide_png, "16384"),
        (wide_exr, "16384"),
        (png_with(r#"{"version": 2}"#)?, "version 2"),
        (edited("4.5", "2")?, "area"),
        (edited("10", "-1")?, "scale"),
        (edited("10", "1e60")?, "finite"),
    ] {
        assert_refused(&bytes, &Default::default(), words);
    }
    assert_refused(&exr, &ImportOptions { max_bytes: 100_000, ..Default::default() }, "limit");
    let sunless = load(&mut Scene::new(), &png, &Default::default());
    assert!(sunless.is_err_and(|error| error.to_string().contains("no directional light")));
    Ok(())
}

#[test]
fn a_failed_row_or_a_full_disk_fails_the_file() -> Outcome {
    let plan = Field::new()?.plan([8, 40])?;
    let rows = |good| (0..40).map(move |y| if y < good { Ok(vec![Vec3::ONE; 8]) } else { Err(BakeError::NoArea) });
    assert!(matches!(plan.write_png(rows(20), Vec::new()), Err(BakeError::NoArea)));
    assert!(matches!(plan.write_exr(rows(20), Cursor::new(Vec::new())), Err(BakeError::NoArea)));
    assert!(matches!(plan.write_exr(rows(40).skip(1), Cursor::new(Vec::new())), Err(BakeError::Mismatch)));
    assert!(matches!(plan.write_png(rows(40), &mut [0; 100][..]), Err(BakeError::Write(_))));
    assert!(matches!(plan.write_exr(rows(40), Cursor::new([0; 100])), Err(BakeError::Write(_))));
    Ok(())
}
