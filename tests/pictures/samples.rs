//! The built-in scenes show what they say they do.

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
    let balls = [21, 34, 47, 67, 80, 93, 113, 126, 139].map(|x| is_gray(x, 48));
    assert_eq!(balls, [false, false, false, false, true, false, true, false, true]);
    assert!((0..160).all(|x| is_gray(x, 80)), "the floor is in no scope");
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
