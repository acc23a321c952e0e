//! Files from real exporters, where a copy of them lies beside the project.

#![cfg(feature = "host")]

use std::io::Write;
use std::path::{Path, PathBuf};

use lucerna::View;
use lucerna::glam::{DVec3, Vec3};
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::import::{ImportOptions, load};
use lucerna::scene::{Camera, Light, Projection, Transform};

fn scene_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = entries.flat_map(|path| if path.is_dir() { scene_files(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "gltf" || ending == "glb")).collect()
}

#[test]
fn each_loads_poses_and_renders() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/assets");
    if !assets.is_dir() {
        // The harness hides what a passing test prints with `eprintln!`.
        return writeln!(std::io::stderr(), "real files skipped: {} is absent", assets.display()).unwrap();
    }
    let vulkan = Vulkan::new(&VulkanOptions { validation: true, ..Default::default() }).unwrap();
    let mut headless = Headless::new(vulkan.clone(), Default::default()).unwrap();
    let (paths, mut black) = (scene_files(&assets), Vec::new());
    for path in &paths {
        let mut file = load(path, &ImportOptions::default()).unwrap();
        file.pose(37).unwrap();
        let bounds = file.scene.bounds();
        assert!(!bounds.is_empty(), "{path:?}");
        file.scene.add_light(None, Transform::IDENTITY, Light::ambient(Vec3::ONE, 1.0)).unwrap();

        let eye = Transform::from_translation(bounds.center() + DVec3::new(0.5, 0.7, 1.5) * bounds.radius());
        let lens =
            Projection::Perspective { vertical_fov: 1.0, near: bounds.radius() as f32 / 100.0, far: f32::INFINITY };
        let mut view = View::new([32, 32], Camera::new(eye.looking_at(bounds.center()), lens));
        let pixels = headless.radiance(&file.scene, &mut view).unwrap().pixels;
        assert_eq!(vulkan.take_messages(), [""; 0], "{path:?}");
        assert!(pixels.iter().all(|pixel| pixel.is_finite()), "{path:?}");
        black.extend(pixels.iter().all(|&pixel| pixel == Vec3::ZERO).then_some(path));
    }
    // A few are too thin for so small a picture, or face away.
    assert!(black.len() <= paths.len() / 10, "{black:?}");
}
