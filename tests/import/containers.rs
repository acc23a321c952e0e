//! The ways a scene is laid out in files, and the folders that it may read.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use lucerna::import::{ImportOptions, SceneFile, load};
use serde_json::json;

use crate::file::*;

const TEXEL: [u8; 4] = [10, 20, 30, 255];

fn with_uris(buffer: &str, image: &str) -> String {
    let mut gltf = Gltf::textured(&png(1, [0; 4]));
    gltf.set("buffers/0/uri", buffer.into()).set("buffers/0/byteLength", json!(36.0));
    format!("{:#}", gltf.set("images/0", json!({"uri": image})).json)
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

fn with_image(folder: &Path, uri: &str, options: &ImportOptions) -> Result<SceneFile, String> {
    write_and_load(&folder.join("level.gltf"), with_uris(&data_uri(&Gltf::triangle().binary), uri).as_bytes(), options)
}

fn assert_whole(file: &SceneFile) {
    assert_eq!(file.triangles(), triangles(&TRIANGLE, &[0, 1, 2]));
    assert_eq!(file.texture(file.material().base_color_texture).levels()[0], TEXEL);
    assert_eq!(file.warnings, [""; 0]);
}

#[test]
fn every_container_and_spelling_gives_the_same_scene() {
    assert_whole(&Gltf::textured(&png(1, TEXEL)).load());
    let folder = tempfile::tempdir().unwrap();
    let binary = Gltf::triangle().binary;
    fs::create_dir(folder.path().join("my maps")).unwrap();
    fs::write(folder.path().join("my maps/tür 100%.PNG"), png(1, TEXEL)).unwrap();
    fs::write(folder.path().join("形.bin"), &binary).unwrap();
    for (buffer, image) in [
        (&*data_uri(&binary), &*data_uri(&png(1, TEXEL))),
        ("形.bin", "my maps/tür 100%.PNG"),
        ("%E5%BD%A2.bin", "my%20maps/t%C3%BCr%20100%25.PNG"),
        (".\\形.bin", "my maps\\..\\my maps%5Ctür 100%.PNG"),
    ] {
        let clean = with_uris(buffer, image);
        for text in [format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")), clean.replace('/', "\\/"), clean] {
            let path = folder.path().join("LEVEL.GLTF");
            assert_whole(&write_and_load(&path, text.as_bytes(), &ImportOptions::default()).unwrap());
        }
    }
}

#[test]
fn only_regular_files_under_the_folder_or_a_root_are_read() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, outside) = (outer.path().join("level"), outer.path().join("level-maps.png"));
    fs::create_dir_all(folder.join("maps")).unwrap();
    fs::write(&outside, png(1, TEXEL)).unwrap();
    let mut ways_out = vec!["../level-maps.png", "..\\level-maps.png", "%2E%2E%2Flevel-maps.png"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.png")).unwrap();
        ways_out.extend(["link.png", outside.to_str().unwrap()]);
    }
    let (strict, rooted) =
        (ImportOptions::default(), ImportOptions { roots: vec![outer.path().into()], ..Default::default() });
    for uri in ways_out {
        assert_refused(with_image(&folder, uri, &strict), &["image 0", "outside the scene's folder"]);
        assert_whole(&with_image(&folder, uri, &rooted).unwrap());
    }
    assert_refused(with_image(&folder, "maps", &strict), &["image 0 \"maps\"", "not a regular file"]);
    assert_refused(with_image(&folder, "gone.png", &strict), &["image 0 \"gone.png\""]);
    let with_scheme = format!("file://{}", outside.display());
    assert_refused(with_image(&folder, &with_scheme, &rooted), &["image 0", "relative paths"]);
    assert!(load(&folder, &strict).err().unwrap().cause.contains("not a regular file"));
}

#[test]
fn missing_short_and_pointer_files_are_named() {
    const POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";
    assert_refused(load_bytes(POINTER), &["Git LFS pointer"]);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pointer.bin"), POINTER).unwrap();
    fs::write(folder.path().join("short.bin"), [0; 35]).unwrap();
    for (name, cause) in [("pointer.bin", "Git LFS pointer"), ("short.bin", "35 of its 36 bytes"), ("gone.bin", "")] {
        let text = with_uris(name, &data_uri(&png(1, TEXEL)));
        let result = write_and_load(&folder.path().join("a.gltf"), text.as_bytes(), &ImportOptions::default());
        assert_refused(result, &["buffer 0", name, cause]);
    }
}

#[test]
fn progress_counts_each_texture_and_mesh_in_order() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let log = calls.clone();
    let progress = Box::new(move |done, total| log.lock().unwrap().push((done, total)));
    let options = ImportOptions { progress: Some(progress), ..Default::default() };
    with_image(tempfile::tempdir().unwrap().path(), &data_uri(&png(1, TEXEL)), &options).unwrap();
    assert_eq!(*calls.lock().unwrap(), [(1, 2), (2, 2)]);
}

#[test]
fn the_memory_limit_counts_decoded_size() {
    let (folder, image) = (tempfile::tempdir().unwrap(), data_uri(&png(512, TEXEL)));
    let within = |max_bytes| with_image(folder.path(), &image, &ImportOptions { max_bytes, ..Default::default() });
    assert_refused(within(1 << 20), &["image 0", "limit of 1 MiB"]);
    assert!(within(2 << 20).is_ok());
}
