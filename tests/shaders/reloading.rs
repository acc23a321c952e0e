//! Giving a renderer other shaders.

use std::fs;
use std::path::Path;

use lucerna::glam::{DVec3, Vec3, dvec3, vec3};
use lucerna::scene::Transform;
use lucerna::shaders::{Compiler, ShaderError, Shaders};
use lucerna::{RendererSettings, View};
use tempfile::TempDir;

use crate::support::*;

const RED: Vec3 = vec3(0.8, 0.1, 0.1);
const BLUE: Vec3 = vec3(0.1, 0.1, 0.8);
const SWAPS_RED_AND_BLUE: &str = "SurfaceValues material_surface(SurfacePoint point) {
    point.color.rgb = point.color.bgr;
    return standard_surface(point);
}";

/// A ball over a floor, in the sun.
fn stage(color: Vec3) -> Outcome<(Stage, View)> {
    let mut stage = Stage::default();
    stage.put(shapes::ground(8.0, 8.0), matte(color), Transform::IDENTITY)?;
    stage.put(shapes::sphere(0.7, 12), matte(color), Transform::from_translation(DVec3::Y))?;
    stage.sun(vec3(1.0, -2.0, 0.0))?;
    Ok((stage, look([64, 48], dvec3(0.0, 4.0, 4.0), DVec3::ZERO)))
}

/// A compiler whose folder has one file.
fn with_file(file: &str, text: &str) -> Outcome<(Compiler, TempDir)> {
    let folder = TempDir::new()?;
    fs::create_dir(folder.path().join("include"))?;
    fs::write(folder.path().join(file), text)?;
    Ok((Compiler { folder: Some(folder.path().into()), ..Compiler::default() }, folder))
}

#[test]
fn an_edited_file_changes_the_next_frame_and_only_its_own_pipelines() -> Outcome {
    let ((red, mut view), (blue, _), mut gpu) = (stage(RED)?, stage(BLUE)?, Gpu::new()?);
    let before = gpu.radiance(&red, &mut view)?;
    let at_start = gpu.renderer().report().pipelines_built;
    // The old pipelines are in flight when they are replaced.
    gpu.submit(&red, &mut view)?;
    gpu.renderer_mut().settings.shaders = with_file("include/surface_code.glsl", SWAPS_RED_AND_BLUE)?.0.shaders()?;
    let after = gpu.radiance(&red, &mut view)?;
    Reference::new(&blue, &view).assert_matches("swapped colours", &after);
    let built = gpu.renderer().report().pipelines_built;
    assert!((1..at_start / 2).contains(&(built - at_start)), "{at_start}, then {built}");
    gpu.render(&red, &mut view)?;
    assert_eq!(gpu.renderer().report().pipelines_built, built);

    gpu.renderer_mut().settings.shaders = Shaders::default();
    assert_same("built-in again", &gpu.radiance(&red, &mut view)?, &before);
    Ok(())
}

#[test]
fn other_shaders_redraw_cached_shadows() -> Outcome {
    let ((stage, mut view), mut gpu) = (stage(RED)?, Gpu::new()?);
    let shrinks = "void material_vertex(inout MaterialVertex vertex) { vertex.position *= 0.7; }";
    let shaders = with_file("include/vertex_code.glsl", shrinks)?.0.shaders()?;
    for _ in 0..3 {
        gpu.render(&stage, &mut view)?;
    }
    gpu.renderer_mut().settings.shaders = shaders.clone();
    let fresh = Gpu::with(RendererSettings { shaders, ..RendererSettings::default() })?
        .radiance(&stage, &mut fresh_copy(&view))?;
    assert_close("after a switch", &gpu.radiance(&stage, &mut view)?, &fresh, 0.01, 0);
    Ok(())
}

#[test]
fn a_mistake_names_its_file_and_line() -> Outcome {
    let (compiler, folder) = with_file("include/vertex_code.glsl", "// Fine.\n\nfloat wrong = missing;\n")?;
    let error = compiler.shaders().unwrap_err();
    let ShaderError::Compile { file, line: Some(3), .. } = &error else { panic!("{error:?}") };
    assert_eq!(Path::new(file), folder.path().join("include/vertex_code.glsl"));
    assert!(error.to_string().contains("vertex_code.glsl:3: error: 'missing'"), "{error}");
    Ok(())
}

#[test]
fn bad_folders_and_files_are_errors() -> Outcome {
    let message = |file, text| Outcome::Ok(with_file(file, text)?.0.shaders().unwrap_err().to_string());
    assert!(message("notes.txt", "")?.contains("holds no shaders"));
    assert!(message("include/common.glsl", "\0")?.contains("NUL"));
    assert!(message("include/common.glsl", "#include \"common.glsl\"\n")?.contains("includes itself"));
    assert!(message("include/common.glsl", "#include \"lost.glsl\"\n")?.contains("no such include"));
    let unbound = "#version 460\nlayout(binding = 900) buffer B { uint x; };\nvoid main() { x = 1u; }";
    assert!(message("depth_pyramid.comp", unbound)?.contains("DEPTH_PYRAMID_COMP uses binding 900"));
    let missing = Compiler { folder: Some(TempDir::new()?.path().join("lost")), ..Compiler::default() };
    assert!(matches!(missing.shaders(), Err(ShaderError::Read { .. })));
    Ok(())
}

#[test]
fn debug_information_holds_the_source_and_keeps_the_picture() -> Outcome {
    let shaders = Compiler { debug_info: true, ..Compiler::default() }.shaders()?;
    let bytes = String::from_utf8_lossy(&shaders.to_bytes()).into_owned();
    assert!(bytes.contains("shaders-glsl/include/surface.glsl") && bytes.contains("SurfaceValues standard_surface("));
    let (stage, mut view) = stage(RED)?;
    Gpu::with(RendererSettings { shaders, ..RendererSettings::default() })?.check(
        "debug information",
        &stage,
        &mut view,
    )?;
    Ok(())
}

#[test]
fn precompiled_shaders_load_unless_damaged_or_of_another_interface() -> Outcome {
    let bytes = with_file("include/surface_code.glsl", SWAPS_RED_AND_BLUE)?.0.shaders()?.to_bytes();
    let settings = RendererSettings { shaders: Shaders::from_bytes(&bytes)?, ..RendererSettings::default() };
    let ((red, mut view), (blue, _)) = (stage(RED)?, stage(BLUE)?);
    let picture = Gpu::with(settings)?.radiance(&red, &mut view)?;
    Reference::new(&blue, &view).assert_matches("precompiled", &picture);

    for at in (0..64).chain((64..bytes.len()).step_by(997)) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        let message = Shaders::from_bytes(&flipped).unwrap_err().to_string();
        assert!(
            message.contains(if (8..16).contains(&at) { "compile it again" } else { "damaged" }),
            "{at}: {message}"
        );
        assert!(Shaders::from_bytes(&bytes[..at]).is_err(), "cut at {at}");
    }
    Ok(())
}
