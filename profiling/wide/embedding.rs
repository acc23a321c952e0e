//! What a host's own thread pays: bulk moves through Rust and through C, and the recording of a steady frame.
#![allow(unsafe_code, reason = "a host calls Vulkan, and the C API")]

use std::ptr::null;

use anyhow::{Result, ensure};
use lucerna::ash::vk;
use lucerna::capi::*;
use lucerna::glam::{DVec3, Vec3};
use lucerna::scene::{Light, Scene, Transform};
use lucerna::{Renderer, RendererSettings};

use crate::town::Town;
use crate::{Case, median, timed};

const SIZES: [usize; 2] = [10_000, 100_000];
const MANY: [usize; 2] = [100_000, 1_000_000];

pub const CASES: &[Case] = &[
    Case { name: "Host: set lights' positions, Rust", sizes: MANY, time: |count| through_rust(count, false) },
    Case { name: "Host: set lights' positions, C", sizes: MANY, time: |count| through_c(count, false) },
    Case { name: "Host: set lights' transforms, Rust", sizes: MANY, time: |count| through_rust(count, true) },
    Case { name: "Host: set lights' transforms, C", sizes: MANY, time: |count| through_c(count, true) },
    Case { name: "Host: record a steady frame of still objects", sizes: SIZES, time: record_steady },
];

fn place(light: usize, round: u32) -> Transform {
    Transform::from_translation(DVec3::new(light as f64, 1.0, round.into()))
}

/// The call alone. The upload that follows is the same code for both languages.
fn through_rust(count: usize, whole: bool) -> Result<f64> {
    let mut scene = Scene::new();
    let add = |_| scene.add_light(None, Transform::IDENTITY, Light::point(Vec3::ONE, 1.0, f32::INFINITY));
    let nodes = (0..count).map(add).collect::<Result<Vec<_>, _>>()?;
    median(|round| {
        let transforms: Vec<_> = nodes.iter().enumerate().map(|(i, &node)| (node, place(i, round))).collect();
        let positions: Vec<_> = transforms.iter().map(|&(node, place)| (node, place.translation)).collect();
        timed(|| Ok(if whole { scene.set_transforms(&transforms) } else { scene.set_translations(&positions) }?))
    })
}

fn through_c(count: usize, whole: bool) -> Result<f64> {
    let check = |status| {
        ensure!(status == LucStatus::Ok, "a C call gave {status:?}");
        Ok(())
    };
    let (mut scene, mut nodes) = (LucScene::default(), vec![LucNode::default(); count]);
    // SAFETY: each array has `count` entries.
    unsafe {
        check(luc_scene_create(null(), &mut scene))?;
        for node in &mut nodes {
            check(luc_node_add(scene, LucNode::default(), null(), node))?;
            check(luc_nodes_set_lights(scene, node, &LucLight::default(), 1))?;
        }
        let time = median(|round| {
            let transforms: Vec<LucTransform> = (0..count).map(|i| place(i, round).into()).collect();
            let positions: Vec<_> = transforms.iter().map(|place| LucPoint { xyz: place.translation }).collect();
            timed(|| match whole {
                true => check(luc_nodes_set_transforms(scene, nodes.as_ptr(), transforms.as_ptr(), count)),
                false => check(luc_nodes_set_translations(scene, nodes.as_ptr(), positions.as_ptr(), count)),
            })
        });
        check(luc_scene_destroy(scene)).and(time)
    }
}

/// From `begin_frame` to `finish`, with a sun's cached shadows. The driver's own recording is a part of it.
fn record_steady(count: usize) -> Result<f64> {
    let mut town = Town::new(count)?;
    town.add_sun()?;
    town.view.size = [64, 36];
    let vulkan = town.headless.vulkan().clone();
    let lent = vulkan.host_device();
    // SAFETY: each frame is submitted once, and waited for.
    unsafe {
        let mut renderer = Renderer::new(&lent, RendererSettings::default())?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(lent.queue_family);
        let pool = lent.device.create_command_pool(&info, None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = lent.device.allocate_command_buffers(&info)?;
        let time = median(|_| {
            lent.device.reset_command_pool(pool, vk::CommandPoolResetFlags::empty())?;
            lent.device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            let start = std::time::Instant::now();
            let mut frame = renderer.begin_frame(&town.scene, commands[0])?;
            frame.render(&mut town.view)?;
            let (id, time) = (frame.finish(), start.elapsed());
            lent.device.end_command_buffer(commands[0])?;
            let submit = [vk::SubmitInfo::default().command_buffers(&commands)];
            lent.device.queue_submit(*vulkan.queue(), &submit, vk::Fence::null())?;
            lent.device.device_wait_idle()?;
            renderer.retire(id);
            Ok(time.as_secs_f64() * 1e3)
        });
        lent.device.destroy_command_pool(pool, None);
        time
    }
}
