//! Views that share one of the host's images, each at its offset.

#![allow(unsafe_code, reason = "this test is a host, with an image and a command buffer of its own")]

use lucerna::ash::vk;
use lucerna::host::Vulkan;
use lucerna::{Renderer, Target, ToneMap};

use crate::prelude::*;

const SIZE: [u32; 2] = [120, 80];

/// Records one frame that puts each view at its offset in a new image, and reads that image back.
fn render_side_by_side(vulkan: &Vulkan, scene: &Scene, views: &mut [(View, [u32; 2])]) -> Outcome<Picture> {
    let host = vulkan.host_device();
    let (device, format) = (host.device, vk::Format::R32G32B32A32_SFLOAT);
    let extent = vk::Extent3D { width: SIZE[0], height: SIZE[1], depth: 1 };
    let (color, pixels) = (vk::ImageAspectFlags::COLOR, (SIZE[0] * SIZE[1]) as usize);
    // SAFETY: every object is this device's, and is destroyed only after the queue is idle.
    unsafe {
        let types = host.instance.get_physical_device_memory_properties(host.physical_device).memory_types;
        let allocate = |needs: vk::MemoryRequirements, flags| {
            let fits =
                |&i: &u32| needs.memory_type_bits >> i & 1 == 1 && types[i as usize].property_flags.contains(flags);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            device.allocate_memory(&info.memory_type_index((0..32).find(fits).unwrap()), None)
        };
        let info = vk::ImageCreateInfo { format, extent, mip_levels: 1, array_layers: 1, ..Default::default() };
        let info = info.image_type(vk::ImageType::TYPE_2D).samples(vk::SampleCountFlags::TYPE_1);
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = device.create_image(&info.usage(usage), None)?;
        let image_memory = allocate(device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::empty())?;
        device.bind_image_memory(image, image_memory, 0)?;
        let whole = vk::ImageSubresourceRange::default().aspect_mask(color).level_count(1).layer_count(1);
        let info = vk::ImageViewCreateInfo { image, format, subresource_range: whole, ..Default::default() };
        let image_view = device.create_image_view(&info.view_type(vk::ImageViewType::TYPE_2D), None)?;
        let info = vk::BufferCreateInfo::default().size(16 * pixels as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = device.create_buffer(&info, None)?;
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = allocate(device.get_buffer_memory_requirements(buffer), mappable)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(host.queue_family);
        let pool = device.create_command_pool(&info, None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?[0];

        let mut renderer = Renderer::new(&host, RendererSettings::default())?;
        device.begin_command_buffer(commands, &Default::default())?;
        let mut frame = renderer.begin_frame(scene, commands)?;
        let (mut layout_in, layout_out) = (vk::ImageLayout::UNDEFINED, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        for (view, offset) in views {
            (view.tone_map, view.full_precision) = (ToneMap::None, true);
            frame.render(view)?;
            frame.output(view, &Target { image, view: image_view, format, offset: *offset, layout_in, layout_out })?;
            layout_in = layout_out;
        }
        let frame = frame.finish();
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent);
        device.cmd_copy_image_to_buffer(commands, image, layout_out, buffer, &[region]);
        let to_host = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        let to_host = [to_host.dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (from, to) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        device.cmd_pipeline_barrier(commands, from, to, Default::default(), &to_host, &[], &[]);
        device.end_command_buffer(commands)?;
        let queue = vulkan.queue();
        device.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
        device.queue_wait_idle(*queue)?;
        renderer.retire(frame);

        let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
        let texels = std::slice::from_raw_parts(mapped.cast::<[f32; 4]>(), pixels);
        let picture = Picture { size: SIZE, pixels: texels.iter().map(|texel| Vec3::from_slice(texel)).collect() };
        device.destroy_command_pool(pool, None);
        device.destroy_buffer(buffer, None);
        device.destroy_image_view(image_view, None);
        device.destroy_image(image, None);
        device.free_memory(memory, None);
        device.free_memory(image_memory, None);
        Ok(picture)
    }
}

#[test]
fn a_view_with_an_offset_fills_its_rectangle_and_leaves_the_rest() -> Outcome {
    let (mut gpu, (mut stage, _), mut random) = (Gpu::new()?, yard()?, Rng::with_seed(1));
    for _ in 0..100 {
        let place = Transform::from_translation(within(&mut random, dvec3(5.0, 0.5, 5.0)) + DVec3::Y);
        stage.lamp(Light { diffuse: any_color(&mut random) / 4.0, ..flat(LightKind::Point, 1.6) }, place)?;
    }
    let mut views = [(overview(SIZE), [0, 0]), (plan([51, 37], 7.0), [61, 19])];
    let picture = render_side_by_side(gpu.vulkan(), &stage, &mut views)?;

    let mut unculled = views.map(|(view, _)| fresh_copy(&view));
    unculled.iter_mut().for_each(|view| view.light_culling = false);
    let [mut expected, inset] = gpu.radiances(&stage, &mut unculled)?.try_into().unwrap();
    for (row, pixels) in inset.pixels.chunks(51).enumerate() {
        expected.pixels[(19 + row) * SIZE[0] as usize + 61..][..51].copy_from_slice(pixels);
    }
    assert_same("an inset", &picture, &expected);
    Ok(())
}
