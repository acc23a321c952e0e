//! The built-in scenes show what they say they do.

use std::ops::Range;
use std::process::Command;

use crate::prelude::*;

/// Runs the program, which must succeed, and returns what it printed.
fn lucerna(arguments: &str, folder: &std::path::Path) -> Outcome<Vec<u8>> {
    let output = Command::new(env!("CARGO_BIN_EXE_lucerna")).args(arguments.split(' ')).current_dir(folder).output()?;
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

fn render(scene_and_options: &str) -> Outcome<Picture> {
    let folder = tempfile::tempdir()?;
    lucerna(&format!("render {scene_and_options} --validate --size 160x90 --out frame.exr"), folder.path())?;
    let image = exr::prelude::read_first_rgba_layer_from_file(
        folder.path().join("frame.exr"),
        |_, _| image_of([160, 90], |_| Vec3::ZERO),
        |picture, at, (r, g, b, _): (f32, f32, f32, f32)| picture.pixels[at.y() * 160 + at.x()] = vec3(r, g, b),
    )?;
    Ok(image.layer_data.channel_data.pixels)
}

#[test]
fn the_gallerys_small_lights_give_about_as_much_light_at_any_count() -> Outcome {
    let light = |count: u32| -> Outcome<f64> {
        let picture = render(&format!("gallery --lights {count}"))?;
        Ok(picture.pixels.iter().map(|pixel| f64::from(pixel.min(Vec3::ONE).element_sum())).sum())
    };
    let none = light(0)?;
    let (usual, many) = (light(2000)? - none, light(100_000)? - none);
    assert!(usual > none / 5.0 && (0.5..2.0).contains(&(many / usual)), "{none} with none; {usual} and {many} more");
    Ok(())
}

#[test]
fn in_scopes_each_lamp_colours_only_what_it_may() -> Outcome {
    let picture = render("scopes")?;
    let is_gray = |x: usize, y: usize| {
        let pixel = picture.pixels[y * 160 + x];
        pixel.min_element() > 0.9 * pixel.max_element()
    };
    let balls = [(24, 51), (35, 45), (46, 51), (69, 51), (80, 45), (91, 51), (114, 51), (125, 45), (136, 51)];
    assert_eq!(balls.map(|(x, y)| is_gray(x, y)), [false, false, false, false, true, false, true, false, true]);
    // The marble has a slight tint of its own.
    let floor = &picture.pixels[80 * 160..][..160];
    assert!(floor.iter().all(|pixel| pixel.min_element() > 0.7 * pixel.max_element()), "the floor is in no scope");
    Ok(())
}

#[test]
fn in_stealth_the_crates_give_cover() -> Outcome {
    let lux = |point: &str| -> Outcome<f64> {
        let json = lucerna(&format!("probe stealth --at {point} --json"), ".".as_ref())?;
        Ok(serde_json::from_slice::<serde_json::Value>(&json)?["total"].as_f64().unwrap())
    };
    assert_eq!(lux("-1.2,1,2.6")?, 0.0);
    assert!(lux("-2,1,-2")? > 1.0);
    Ok(())
}

/// The number of pixels in some columns and rows that pass a test.
fn count_in(picture: &Picture, columns: Range<usize>, rows: Range<usize>, test: impl Fn(Vec3) -> bool) -> usize {
    rows.flat_map(|y| columns.clone().map(move |x| y * 160 + x)).filter(|&at| test(picture.pixels[at])).count()
}

#[test]
fn in_perspectives_the_body_is_in_the_mirror_on_the_monitor_and_in_its_shadow_only() -> Outcome {
    let is_robot = |pixel: Vec3| pixel.x > 0.1 && pixel.x > 5.0 * pixel.y && pixel.x > 5.0 * pixel.z;
    let eyes = render("perspectives")?;
    let (mirrored, on_monitor) =
        (count_in(&eyes, 12..48, 12..58, is_robot), count_in(&eyes, 60..100, 10..36, is_robot));
    assert!(mirrored > 15 && on_monitor > 15, "{mirrored} in the mirror, {on_monitor} on the monitor");
    assert_eq!(count(&eyes, is_robot), mirrored + on_monitor);

    let is_shaded = |pixel: Vec3| pixel.z > 1.3 * pixel.x;
    assert_eq!([56..66, 20..30].map(|columns| count_in(&eyes, columns, 76..86, is_shaded)), [100, 0]);
    assert_eq!(count_in(&eyes, 96..108, 66..71, |pixel| pixel.z > 3.0 * pixel.x), 60, "the water tints the pool");
    assert_eq!(count_in(&eyes, 114..120, 15..20, |pixel| pixel.z > 3.0 * pixel.y), 30, "it is night in the gate");

    // The body stands in the middle of this camera's picture.
    let in_the_middle = |picture: Picture| count_in(&picture, 60..100, 20..85, is_robot);
    assert!(
        in_the_middle(render("perspectives --camera monitor")?) < 40,
        "it is only in the mirror and on the monitor"
    );
    assert!(in_the_middle(render("perspectives --camera monitor --perspective widget")?) > 200);
    Ok(())
}

#[test]
fn in_terrain_a_balloons_shadow_moves_over_baked_ones_and_the_minimap_stays() -> Outcome {
    let (first, later) = (render("terrain")?, render("terrain --frame 300")?);
    let is_sunny = |pixel: Vec3| pixel.x > 0.15;
    let balloons = [&first, &later].map(|picture| count_in(picture, 90..95, 37..39, is_sunny));
    let towers = [&first, &later].map(|picture| count_in(picture, 34..40, 50..51, is_sunny));
    assert_eq!((balloons, towers), ([0, 10], [0, 0]));
    let is_grass = |pixel: Vec3| pixel.y > 1.2 * pixel.x && pixel.y > 2.0 * pixel.z;
    assert!(count_in(&first, 126..156, 4..34, is_grass) > 300, "the island is in the minimap");
    Ok(())
}
