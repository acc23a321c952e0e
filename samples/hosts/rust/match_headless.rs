//! Fails unless each picture that a sample host wrote is the headless one, where the banner is an ordinary object.
//!
//! `cargo run --example match_headless -- PICTURE.ppm...`

mod room;

use anyhow::{Context, Result, ensure};
use lucerna::RendererSettings;
use lucerna::glam::{vec3, vec4};
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::scene::{Material, Mesh, MeshData, Object, Shading};

/// A host with other axes has other shadow texels, so pixels on a shadow's edge may differ.
const SPARED_SHARE: f64 = 0.002;
const MOST_DIFFERENCE: u8 = 3;

fn main() -> Result<()> {
    let mut scene = room::scene()?;
    let positions = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| vec3(x, y, 0.0)).into();
    let square =
        scene.add_mesh(Mesh::new(MeshData { positions, indices: vec![0, 1, 2, 2, 1, 3], ..Default::default() })?);
    let blue = Material { shading: Shading::Unlit, base_color: vec4(0.1, 0.5, 1.2, 1.0), ..Material::default() };
    let banner = Object { cast_shadows: false, ..Object::new(square, scene.add_material(blue)?) };
    scene.add_object(None, room::banner(), banner)?;
    let mut headless = Headless::new(Vulkan::new(&VulkanOptions::default())?, RendererSettings::default())?;
    let expected = headless.pixels(&scene, &mut room::view())?.pixels;

    let paths: Vec<String> = std::env::args().skip(1).collect();
    ensure!(!paths.is_empty(), "name the pictures to compare");
    for path in paths {
        let file = std::fs::read(&path).with_context(|| format!("cannot read {path}"))?;
        let header = format!("P6 {} {} 255\n", room::SIZE[0], room::SIZE[1]);
        let bytes = file.strip_prefix(header.as_bytes()).filter(|bytes| bytes.len() == 3 * expected.len());
        let pixels = bytes.with_context(|| format!("{path} is no picture of a sample host"))?.chunks(3);
        let differs = |(a, b): &(&[u8], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > MOST_DIFFERENCE);
        let wrong = pixels.zip(&expected).filter(differs).count();
        println!("{path}: {wrong} of {} pixels differ from the headless picture", expected.len());
        ensure!(wrong as f64 <= SPARED_SHARE * expected.len() as f64, "{path} does not match");
    }
    Ok(())
}
