//! An engine in small: it makes its own device, and draws its own pass between two of Lucerna's stages.
//!
//! `cargo run --example host -- PICTURE.ppm`. It runs under the validation layer, and fails if that says anything.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "a host calls Vulkan")]

mod banner;
mod engine;
mod room;

use anyhow::{Context, Result};
use lucerna::ash::vk;
use lucerna::glam::DMat4;
use lucerna::gpu::HostDevice;
use lucerna::{Renderer, RendererSettings, Stage, Target};

use crate::banner::Banner;
use crate::engine::{Engine, FORMAT};

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("name the picture to write")?;
    // SAFETY: each frame is waited for, and all that is made on the device is gone before the device.
    let rgba = unsafe {
        let engine = Engine::new(room::SIZE)?;
        render(&engine)?;
        let rgba = engine.pixels()?;
        engine.finish()?;
        rgba
    };
    let mut file = format!("P6 {} {} 255\n", room::SIZE[0], room::SIZE[1]).into_bytes();
    file.extend(rgba.chunks(4).flat_map(|pixel| &pixel[..3]));
    std::fs::write(&path, file).with_context(|| format!("cannot write {path}"))
}

unsafe fn render(engine: &Engine) -> Result<()> {
    let mut lent =
        HostDevice::new(&engine.entry, &engine.instance, engine.physical_device, &engine.device, engine.family);
    lent.debug_utils = true;
    let mut renderer = Renderer::new(&lent, RendererSettings { time_passes: true, ..RendererSettings::default() })?;
    let (scene, mut view, banner) = (room::scene()?, room::view(), Banner::new(engine)?);
    let target = Target {
        image: engine.image,
        view: engine.image_view,
        format: FORMAT,
        offset: [0, 0],
        layout_in: vk::ImageLayout::UNDEFINED,
        layout_out: vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
    };
    let aspect = f64::from(room::SIZE[0]) / f64::from(room::SIZE[1]);
    let from_camera = room::banner().translation - view.camera.world_from_view.translation;
    let relative_from_banner = DMat4::from_mat3_translation(room::banner().linear.as_dmat3(), from_camera);
    let clip_from_banner = (view.camera.clip_from_relative(aspect) * relative_from_banner).as_mat4();

    for _ in 0..3 {
        let commands = engine.begin()?;
        let mut frame = renderer.begin_frame(&scene, commands)?;
        frame.begin_view(&mut view)?;
        for stage in Stage::ALL {
            frame.record(stage)?;
            if stage == Stage::Resolve {
                frame.draw_over(|frame| banner.draw(commands, frame, clip_from_banner))?;
            }
        }
        frame.output(&view, &target)?;
        let id = frame.finish();
        engine.submit_and_wait()?;
        renderer.retire(id);
    }
    for pass in &renderer.report().passes {
        println!("{:24} {:8.3} ms", pass.name, pass.ms);
    }
    Ok(())
}
