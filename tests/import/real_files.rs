//! Files from real exporters, where a copy of them lies beside the project.

use std::path::{Path, PathBuf};

use lucerna::import::{ImportOptions, load};

fn scene_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = entries.flat_map(|path| if path.is_dir() { scene_files(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb")).collect()
}

#[test]
fn each_loads_or_names_the_extension_that_it_needs() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/assets");
    if !assets.is_dir() {
        return println!("skipped: {} is absent", assets.display());
    }
    let needs = [("glTF-Draco", "KHR_draco_mesh_compression"), ("glTF-KTX2-Basisu", "KHR_texture_basisu")];
    for path in scene_files(&assets) {
        let needed = needs.iter().find(|(folder, _)| path.parent().unwrap().ends_with(folder));
        match (load(&path, &ImportOptions::default()), needed) {
            (Ok(file), None) => assert!(!file.scene.bounds().is_empty(), "{path:?}"),
            (Err(error), Some((_, extension))) => assert!(error.cause.contains(extension), "{error}"),
            (result, _) => panic!("{path:?}: {:?}", result.err()),
        }
    }
}
