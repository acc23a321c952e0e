//! Files from real exporters, where a copy of them lies beside the project.

use std::path::{Path, PathBuf};

use lucerna::import::{ImportOptions, load};

fn scene_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = entries.flat_map(|path| if path.is_dir() { scene_files(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb")).collect()
}

#[test]
fn each_loads_and_poses() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/assets");
    if !assets.is_dir() {
        return println!("skipped: {} is absent", assets.display());
    }
    for path in scene_files(&assets) {
        let mut file = load(&path, &ImportOptions::default()).unwrap();
        file.pose(37).unwrap();
        assert!(!file.scene.bounds().is_empty(), "{path:?}");
    }
}
