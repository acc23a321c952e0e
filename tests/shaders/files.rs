//! Custom code in scene files, and through the program.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use lucerna::glam::{DVec3, Vec3, Vec4, dvec3};
use lucerna::import::{self, ImportOptions};
use lucerna::scene::{Material, Transform};
use lucerna::shaders::{Compiler, MaterialShader};
use tempfile::TempDir;

use crate::code::*;
use crate::support::*;

fn lucerna(folder: &Path, line: &str) -> Outcome<Output> {
    Ok(Command::new(env!("CARGO_BIN_EXE_lucerna"))
        .arg("--validate")
        .args(line.split(' '))
        .current_dir(folder)
        .output()?)
}

#[test]
fn a_saved_material_comes_back_only_where_code_is_allowed() -> Outcome {
    let (folder, mut stage) = (TempDir::new()?, Stage::default());
    let material = edited(with(matte(Vec3::ONE), &GENERAL, &[(1, Vec4::Y)]), |custom| custom.animated = true);
    for x in [0.0, 2.0] {
        stage.put(shapes::quad(1.0, 1.0), material.clone(), Transform::at(x, 0.0, 0.0))?;
    }
    stage.set_time(1.5)?;
    import::save_case(&stage, &look([32, 32], dvec3(0.0, 0.0, 5.0), DVec3::ZERO), folder.path(), "case")?;
    assert!(fs::read_to_string(folder.path().join("case.toml"))?.contains("custom_materials = true"));
    let load =
        |compiler| import::load(&folder.path().join("case.glb"), &ImportOptions { compiler, ..Default::default() });
    let materials = |file: &import::SceneFile| -> Vec<Material> {
        file.scene.objects().map(|(_, object)| file.scene.material(object.parts[0].material).unwrap().clone()).collect()
    };

    let plain = load(None)?;
    assert!(
        plain.warnings.concat().contains("code is left out") && materials(&plain).iter().all(|it| it.custom.is_none())
    );

    let mut file = load(Some(Compiler::default()))?;
    let [first, second] = [0, 1].map(|i| materials(&file)[i].custom.clone().unwrap());
    assert_eq!(first, second, "one shader serves both");
    assert_eq!((first.shader.vertex_code(), first.shader.surface_code()), (Some(VERTEX), Some(SURFACE)));
    assert_eq!((first.parameters, first.reach, first.animated), (vec![Vec4::ZERO, Vec4::Y], 30.0, true));
    assert_eq!(file.scene.time(), 1.5);
    file.pose(30)?;
    assert_eq!(file.scene.time(), 2.0);
    Ok(())
}

#[test]
fn the_program_compiles_a_material_and_keeps_the_old_file_after_a_mistake() -> Outcome {
    let folder = TempDir::new()?;
    let (source, out) = (folder.path().join("move.glsl"), folder.path().join("move.shader"));
    let compile = || lucerna(folder.path(), "compile --vertex move.glsl --out move.shader");
    fs::write(&source, VERTEX)?;
    assert!(compile()?.status.success());
    let bytes = fs::read(&out)?;
    assert_eq!(MaterialShader::from_bytes(&bytes)?.vertex_code(), Some(VERTEX));

    fs::write(&source, "\nmistake")?;
    let output = compile()?;
    let message = String::from_utf8(output.stderr)?;
    assert!(output.status.code() == Some(1) && message.contains("move.glsl"), "{message}");
    assert_eq!(fs::read(&out)?, bytes);
    assert_eq!(lucerna(folder.path(), "compile --out move.shader")?.status.code(), Some(2));
    Ok(())
}
