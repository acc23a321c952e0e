//! Exit status, messages, and what a failure leaves behind.

use std::process::Command;

use crate::fixture::*;

#[track_caller]
fn assert_fails(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{command:?}: {message}");
    assert!(message.lines().count() == 1 && message.starts_with("error: ") && message.contains(cause), "{message}");
    assert!(output.stdout.is_empty());
}

#[test]
fn bad_usage_exits_2() {
    let folder = Folder::new();
    for line in [
        "",
        "paint",
        "render",
        "render --out a.jpg",
        "render --out a",
        "render --out a.png --size 0x10",
        "render --out a.png --size -4x10",
        "render --out a.png --size 10",
        "render --out a.png --size 16384x16384",
        "render --out a.png --size 4000000000x4000000000",
        "render --out a.png --perspective mirror",
        "render --out a.png --exposure -1",
        "render --out a.png --exposure NaN",
        "render --out a.png --lights -1",
        "render --out a.png --lights 99999999999",
        "bench --frames 0",
        "bench --warmup -1",
        "bench --frames-in-flight 4",
        "bench --walk --path a.json",
        "view --frames 0",
        "view --present-mode fast",
        "check",
        "completions cmd",
        "probe",
    ] {
        let output = folder.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(output.stdout.is_empty() && !output.stderr.is_empty(), "{line}");
    }
}

#[test]
fn a_failure_is_one_line_and_leaves_files_as_they_were() {
    let folder = Folder::with_scene(&[floor(), camera_above()]);
    folder.write("old.png", "precious");
    folder.write("broken.glb", b"glTF\x02\0\0\0\xff");
    folder.write("empty.gltf", "");
    for (line, cause) in [
        ("absent.glb", "absent.glb"),
        ("broken.glb", "broken.glb"),
        ("empty.gltf", "empty.gltf"),
        ("galery", "gallery"),
        ("scene.gltf --lights 5", "--lights"),
        ("scene.gltf --camera below", "above"),
        ("scene.gltf --device 9", "no device matches"),
        ("scene.gltf --device abacus", "no device matches"),
    ] {
        assert_fails(&mut folder.command(&format!("render {line} --out old.png")), cause);
    }
    assert_fails(folder.command("bench --json").arg("two\nlines.glb"), "lines.glb");
    assert_fails(&mut folder.command("view scene.gltf"), "lucerna render");
    assert_eq!(folder.read("old.png"), b"precious");

    folder.run("render scene.gltf --size 1x1 --out old.png");
    assert!(folder.read("old.png").starts_with(b"\x89PNG"));
    assert_eq!(folder.path("").read_dir().unwrap().count(), 5, "a temporary file is left");
}

#[test]
fn a_buffer_outside_the_scene_s_folder_needs_a_root() {
    let (folder, elsewhere) = (Folder::with_scene(&[floor()]), Folder::new());
    let assets = folder.path("");
    let uri = format!("../{}/floor.bin", assets.file_name().unwrap().display());
    elsewhere.write("scene.gltf", String::from_utf8(folder.read("scene.gltf")).unwrap().replace("floor.bin", &uri));
    assert_fails(&mut elsewhere.command("probe scene.gltf --at 0,1,0"), "floor.bin");
    succeeded(elsewhere.command("probe scene.gltf --at 0,1,0 --root").arg(assets).output().unwrap());
}

#[test]
fn a_bad_output_is_found_before_the_scene_is_opened() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("folder.png")).unwrap();
    folder.write("locked.exr", "");
    let mut permissions = folder.path("locked.exr").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("locked.exr"), permissions).unwrap();
    for line in ["render -o no/a.png", "render -o folder.png", "bench -o locked.exr", "bench --profile no/a.puffin"] {
        assert_fails(&mut folder.command(&format!("{line} absent.glb")), "cannot write");
    }
}

#[test]
fn a_missing_part_of_vulkan_is_named_with_its_remedy() {
    let folder = Folder::with_scene(&[floor()]);
    let nowhere = folder.path("nothing.json");
    let no_driver = [("VK_DRIVER_FILES", &nowhere), ("VK_ICD_FILENAMES", &nowhere)];
    for line in ["devices", "render scene.gltf --out a.png"] {
        assert_fails(folder.command(line).envs(no_driver), "mesa-vulkan-drivers");
        assert_fails(folder.command(line).env("VK_LAYER_PATH", &nowhere), "vulkan-validationlayers");
        if cfg!(target_os = "linux") {
            folder.write("libvulkan.so.1", "");
            assert_fails(folder.command(line).env("LD_LIBRARY_PATH", folder.path("")), "libvulkan1");
        }
    }
    succeeded(folder.command("probe scene.gltf --at 0,1,0").envs(no_driver).output().unwrap());
}

#[test]
fn a_closed_output_is_no_failure() {
    for line in ["devices", "--help", "probe stealth --at 0,1,0"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        succeeded(Folder::new().command(line).stdout(writer).output().unwrap());
    }
}

#[test]
fn help_has_examples_and_the_version_is_the_package_s() {
    let folder = Folder::new();
    assert_eq!(folder.run("--version"), format!("lucerna {}\n", env!("CARGO_PKG_VERSION")));
    let help = folder.run("--help");
    assert!(help.contains("Examples:") && help.contains("gallery"));
}

#[test]
fn every_sample_that_is_listed_opens() {
    let folder = Folder::new();
    let list = folder.run("samples");
    assert!(list.starts_with("gallery "));
    for line in list.lines() {
        folder.run(&format!("probe {} --at 0,1,0", line.split(' ').next().unwrap()));
    }
}

#[test]
#[cfg(unix)]
fn bash_completes_an_option() {
    let folder = Folder::new();
    folder.write("lucerna.bash", folder.run("completions bash"));
    let script = "source lucerna.bash; COMP_WORDS=(lucerna check --sh) COMP_CWORD=2; _lucerna lucerna --sh check; \
                  echo $COMPREPLY";
    let output = Command::new("bash").args(["-c", script]).current_dir(folder.path("")).output().unwrap();
    assert_eq!(succeeded(output), "--shard\n");
}
