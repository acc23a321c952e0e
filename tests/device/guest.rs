//! What the renderer asks of a device, and what it takes from its host.

use std::num::NonZeroU32;
use std::sync::Mutex;

use crate::prelude::*;
use crate::spy;

fn missing(host: &HostDevice) -> Vec<String> {
    // SAFETY: the handles are valid.
    match unsafe { Renderer::new(host, RendererSettings::default()) } {
        Err(Error::Missing(names)) => names,
        _ => panic!("the device is refused"),
    }
}

#[test]
fn what_is_missing_is_named() -> Outcome {
    let gpu = Gpu::new()?;
    let host = gpu.vulkan().host_device();
    let enabled = host.enabled.without(Capability::DepthClamp).without(Capability::PushDescriptor);
    assert_eq!(missing(&HostDevice { enabled, ..host.clone() }), ["depthClamp", "VK_KHR_push_descriptor"]);
    assert_eq!(
        missing(&HostDevice { queue_family: 70, compute_queue_family: Some(80), ..host.clone() }),
        ["graphics and compute on queue family 70", "compute on queue family 80"]
    );
    spy::GROUP_LIMIT.set(Some(128));
    let names = missing(&spy::dispatch(gpu.vulkan()).host_device(host.physical_device, host.queue_family));
    spy::GROUP_LIMIT.set(None);
    assert_eq!(names, ["maxComputeWorkGroupInvocations of 256 (it has 128)"]);
    Ok(())
}

#[test]
fn what_is_enabled_is_read_from_any_of_vulkans_structs() {
    let names: Vec<_> = Requirements::EXTENSIONS.iter().map(|name| name.as_ptr()).collect();
    let mut on = Requirements::default();
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(&names).enabled_features(&on.features);
    // SAFETY: here and below, all that the struct points to is alive.
    let found =
        unsafe { Capabilities::from_create_info(&info.push_next(&mut on.features_12).push_next(&mut on.features_13)) };
    assert_eq!(found, Capabilities::required());

    let core = vk::PhysicalDeviceFeatures::default().texture_compression_bc(true).geometry_shader(true);
    let mut core = vk::PhysicalDeviceFeatures2::default().features(core);
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let names = [c"VK_KHR_swapchain".as_ptr(), c"VK_KHR_draw_indirect_count".as_ptr()];
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(&names);
    // SAFETY: as above.
    let found = unsafe { Capabilities::from_create_info(&info.push_next(&mut core).push_next(&mut rendering)) };
    assert_eq!(found, Capabilities::from_names([c"drawIndirectCount", c"dynamicRendering", c"textureCompressionBC"]));
    assert_eq!(found.iter().count(), 3);
}

#[test]
fn it_needs_only_an_entry_point_and_never_submits_or_waits() -> Outcome {
    let (mut gpu, (mut stage, _)) = (Gpu::new()?, yard()?);
    stage.sun(SLANT)?;
    let (host, dispatch) = (gpu.vulkan().host_device(), spy::dispatch(gpu.vulkan()));
    let lent = dispatch.host_device(host.physical_device, host.queue_family);
    // SAFETY: the headless host drops its renderer before its device.
    *gpu.renderer_mut() = unsafe { Renderer::new(&lent, RendererSettings::default()) }?;
    drop(dispatch);
    gpu.check("through the host's entry point", &stage, &mut overview(LARGE))?.assert_shadowed(500);
    Ok(())
}

#[test]
fn buffers_are_shared_with_another_compute_family_and_only_then() -> Outcome {
    let gpu = Gpu::new()?;
    let (host, dispatch) = (gpu.vulkan().host_device(), spy::dispatch(gpu.vulkan()));
    // SAFETY: the handles are valid.
    let second =
        unsafe { host.instance.get_physical_device_queue_family_properties(host.physical_device) }.len() as u32;
    for (family, expected) in [(host.queue_family, vec![]), (second, vec![host.queue_family, second])] {
        let lent = dispatch.host_device(host.physical_device, host.queue_family);
        spy::BUFFER_FAMILIES.take();
        // SAFETY: as above.
        unsafe {
            Renderer::new(&HostDevice { compute_queue_family: Some(family), ..lent }, RendererSettings::default())
        }?;
        let made = spy::BUFFER_FAMILIES.take();
        assert!(made.len() > 5 && made.iter().all(|families| *families == expected), "{made:?}");
    }
    Ok(())
}

#[test]
fn frames_retire_by_the_hosts_count() -> Outcome {
    let (gpu, mut stage) = (Gpu::new()?, floor(4.0)?);
    let shop = Workshop::new(gpu.vulkan())?;
    for count in [1, 3] {
        let host = HostDevice { frames_in_flight: NonZeroU32::new(count), ..gpu.vulkan().host_device() };
        // SAFETY: every frame is waited for.
        let mut renderer = unsafe { Renderer::new(&host, RendererSettings::default()) }?;
        let id = stage.add_texture(patchwork(1, ColorSpace::Srgb, 0..=255)?);
        let mut freed_in = None;
        for number in 0..6 {
            // SAFETY: as above.
            shop.run(|commands| Ok(unsafe { renderer.begin_frame(&stage, commands) }?.finish()))?;
            _ = stage.remove_texture(id);
            freed_in = freed_in.or((bytes_for(&renderer, "texture") == 0).then_some(number));
        }
        // Frame 1 is the one that lets it go.
        assert_eq!(freed_in, Some(1 + count));
    }
    Ok(())
}

#[test]
fn memory_is_reported_by_purpose() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, floor(4.0)?);
    (0..3).try_for_each(|_| texture([256; 2], ColorSpace::Srgb, |_, _| [9; 4]).map(|it| _ = stage.add_texture(it)))?;
    gpu.render(&stage, &mut overview([128, 64]))?;
    let report = gpu.renderer().report();
    assert_eq!(report.memory, gpu.renderer().memory());
    assert_eq!(report.memory.iter().map(|used| used.bytes).sum::<u64>(), report.memory_bytes);
    let textures = report.memory.iter().find(|used| used.purpose == "texture").unwrap();
    assert_eq!((textures.allocations, textures.bytes / (256 * 256 * 4)), (3, 3));
    assert_eq!(bytes_for(gpu.renderer(), "HDR") / (128 * 64 * 8), 1);
    Ok(())
}

#[test]
fn messages_go_to_the_hosts_callback() -> Outcome {
    let (mut gpu, mut stage, heard) = (Gpu::new()?, floor(4.0)?, Arc::new(Mutex::new(Vec::new())));
    let list = heard.clone();
    remake(&mut gpu, |host| {
        host.enabled = host.enabled.without(Capability::TextureCompressionBc);
        host.log = Some(Arc::new(move |level, text: &str| list.lock().unwrap().push((level, text.to_owned()))));
    })?;
    for _ in 0..2 {
        stage.add_texture(Texture::compressed(4, 4, TextureFormat::Bc1, vec![vec![0; 8]], ColorSpace::Srgb)?);
    }
    gpu.render(&stage, &mut overview([8, 8]))?;
    let heard = heard.lock().unwrap();
    assert!(matches!(&heard[..], [(LogLevel::Warn, text)] if text.contains("textureCompressionBC")), "{heard:?}");
    Ok(())
}

#[test]
fn anisotropy_keeps_stripes_that_run_into_the_distance() -> Outcome {
    let (mut gpu, mut stage) = (Gpu::new()?, Stage::default());
    let stripes = texture([256; 2], ColorSpace::Linear, |x, _| [if x / 8 % 2 == 0 { 255 } else { 0 }; 4])?;
    let base_color_texture = Some(stage.add_texture(stripes.with_mipmaps()).into());
    let material = Material { base_color_texture, shading: Shading::Unlit, ..Material::default() };
    stage.put(tiled(ground(64.0, 64.0), Vec2::splat(4.0)), material, Transform::IDENTITY)?;
    let mut contrast = |anisotropy, is_enabled: bool| {
        remake(&mut gpu, |host| {
            host.anisotropy = anisotropy;
            host.enabled = if is_enabled { host.enabled } else { Capabilities::required() };
        })?;
        let picture = gpu.radiance(&stage, &mut look(SMALL, dvec3(0.0, 1.0, 10.0), DVec3::ZERO))?;
        // There a pixel covers 0.15 across the stripes of 0.5, and 1.5 along them.
        Outcome::Ok(picture.pixels[32 * 96..][..96].iter().map(|pixel| (2.0 * pixel.x - 1.0).abs()).sum::<f32>() / 96.0)
    };
    let [off, on, not_enabled] = [contrast(Some(1), true)?, contrast(Some(16), true)?, contrast(Some(16), false)?];
    assert!(off < 0.1 && on > 0.4 && not_enabled == off, "{off}, {on}, {not_enabled}");
    Ok(())
}
