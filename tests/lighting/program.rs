//! `--environment`, and the studio.

use crate::file::Gltf;
use crate::files::hdr;
use crate::fixture::{FLOOR, Folder, camera_above, floor};
use crate::prelude::*;

#[test]
fn an_exr_holds_an_environment_only_if_one_is_asked_for() {
    let folder = Folder::with_scene(&[floor(), camera_above()]);
    folder.write("sky.hdr", hdr([8, 4], |_, _| [2.0; 3]));
    assert_eq!(energy(&folder.exr("render scene.gltf --size 8x8")), DVec3::ZERO);
    for (flags, sky, light) in
        [("", 2.0, 2.0), ("--no-sky --environment-intensity 3 --environment-rotation -90", 0.0, 6.0)]
    {
        let picture = folder.exr(&format!("render scene.gltf --size 8x8 --environment sky.hdr {flags}"));
        assert_within("sky", picture.pixels[0], DVec3::splat(sky), 0.01);
        assert_within("floor", picture.pixels[36], Vec3::from(FLOOR).as_dvec3() * light, 0.01);
    }
    folder.write_scene("land.gltf", &[serde_json::json!({"mesh": 0, "extras": {"lucerna": {"queue": 25}}})]);
    folder.run("bake land.gltf --size 8x8 --minimap map.exr --environment sky.hdr --environment-rotation -90");
    assert_within("map", folder.read_exr("map.exr").pixels[36], Vec3::from(FLOOR).as_dvec3() * 2.0, 0.01);
    let message = folder.exits(1, "render scene.gltf --environment floor.bin --out out.exr");
    assert!(message.contains("floor.bin: not a Radiance") && message.lines().count() == 1, "{message}");
    assert!(folder.exits(1, "render scene.gltf --no-sky --out out.exr").contains("no environment"));
}

#[test]
fn the_studio_shows_polished_metal_bright_and_grey_on_black() {
    let (folder, mut gltf) = (Folder::new(), Gltf::triangle());
    gltf.set("materials/0/pbrMetallicRoughness/roughnessFactor", 0.into());
    folder.write("metal.glb", gltf.glb());
    let picture = folder.png("render metal.glb --size 32x32");
    assert_eq!(picture[(0, 0)].0, [0; 3]);
    assert!(picture.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]));
    assert!(picture.pixels().filter(|pixel| pixel[0] > 100).count() > 40);
}

#[test]
fn the_terrace_has_a_sky_scallops_on_its_wall_and_colours_on_its_floor() {
    let picture = Folder::new().exr("render terrace --size 160x90");
    let at = |x: usize, y: usize| picture.pixels[160 * y + x];
    assert!(at(100, 2).z > 0.1, "{}", at(100, 2));
    // Under a lamp, and between two.
    assert!(at(37, 33).x > 2.0 * at(22, 31).x, "{} and {}", at(37, 33), at(22, 31));
    let floor = lucerna::host::Image { size: [160, 25], pixels: picture.pixels[160 * 60..160 * 85].into() };
    assert!(
        count(&floor, |it| it.y > 1.3 * it.x.max(it.z)) > 40 && count(&floor, |it| it.z > 1.3 * it.x.max(it.y)) > 20
    );
}
