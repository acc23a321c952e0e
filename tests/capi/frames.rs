//! Frames on a host's own device.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};

use anyhow::Result;
use lucerna::ash::vk;
use lucerna::host::{Headless, Vulkan, VulkanOptions};
use lucerna::scene::Transform;

use crate::calls::*;
use crate::engine::{Engine, FORMAT};
use crate::twins;

pub unsafe fn lend(engine: &Engine) -> LucDevice {
    LucDevice {
        get_instance_proc_addr: Some(engine.entry.static_fn().get_instance_proc_addr),
        instance: engine.instance.handle(),
        physical_device: engine.physical_device,
        device: engine.device.handle(),
        queue_family: engine.family,
        ..defaults(luc_device_init)
    }
}

/// Runs one frame, whose view `record` renders.
pub unsafe fn frame(
    engine: &Engine,
    renderer: LucRenderer,
    (scene, view): (LucScene, LucView),
    record: impl FnOnce(),
) -> Result<()> {
    ok(luc_frame_begin(renderer, scene, engine.begin()?));
    record();
    finish(engine, renderer, view)
}

/// Outputs the view of the open frame, and runs that frame.
pub unsafe fn finish(engine: &Engine, renderer: LucRenderer, view: LucView) -> Result<()> {
    let (image, layout_out) = (engine.image, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    let target = LucTarget { image, view: engine.image_view, format: FORMAT, layout_out, ..defaults(luc_target_init) };
    ok(luc_frame_output(renderer, view, &target));
    let number = out(|number| luc_frame_finish(renderer, number));
    engine.submit_and_wait()?;
    ok(luc_renderer_retire(renderer, number));
    Ok(())
}

#[test]
fn c_gives_the_picture_and_the_counters_that_rust_gives() -> Result<()> {
    let vulkan = Vulkan::new(&VulkanOptions { validation: true, ..VulkanOptions::default() })?;
    let mut headless = Headless::new(vulkan.clone(), lucerna::RendererSettings { count: true, ..Default::default() })?;
    let (scene, mut view) = twins::rust()?;
    let expected = headless.pixels(&scene, &mut view)?.pixels.concat();
    assert_eq!(vulkan.take_messages(), [""; 0]);
    assert!(expected.chunks(4).filter(|pixel| pixel[0] > 99).count() > 1000);

    unsafe {
        let (engine, (scene, view)) = (Engine::new(twins::SIZE)?, twins::c()?);
        let settings =
            LucRendererSettings { count: 1, time_passes: 1, rank_lights: 2, ..defaults(luc_renderer_settings_init) };
        let renderer = out(|renderer| luc_renderer_create(&lend(&engine), &settings, renderer));
        let whole = || frame(&engine, renderer, (scene, view), || ok(luc_frame_render(renderer, view)));
        whole()?;
        assert!(engine.pixels()? == expected, "the whole frame differs");

        let report = filled(|report| luc_report(renderer, report));
        let (counters, known) = (filled(|it| luc_report_view(renderer, 1, it)), headless.renderer().report().views[1]);
        assert_eq!((report.view_count, counters.pixels, counters.lights_in_scene), (2, 96 * 64, 3));
        assert_eq!(
            (counters.listed_per_pixel, counters.instances_by_stage[4]),
            (known.listed_per_pixel, known.instances_drawn)
        );
        let passes = (0..report.pass_count).map(|index| filled(|it| luc_report_pass(renderer, index, it)));
        assert_eq!(passes.filter(|it| CStr::from_ptr(it.name.as_ptr()) == c"resolve").count(), 2);
        let memory = (0..report.memory_count).map(|index| filled(|it| luc_report_memory(renderer, index, it)).bytes);
        assert_eq!(memory.sum::<u64>(), report.memory_bytes);
        assert!(filled(|it| luc_report_light(renderer, 0, it)).share > 0.0);
        refused(luc_report_view(renderer, 2, &mut { counters }), BadValue, "index 2");

        refused(luc_renderer_retire(renderer, 99), OutOfOrder, "finished no frame 99");

        // An abandoned frame, and then one by stages with calls out of turn.
        ok(luc_frame_begin(renderer, scene, engine.begin()?));
        ok(luc_frame_abandon(renderer));
        refused(luc_frame_finish(renderer, &mut 0), OutOfOrder, "no frame open");
        frame(&engine, renderer, (scene, view), || {
            refused(luc_node_add(scene, ROOT, null(), &mut LucNode::default()), Busy, "open frame");
            refused(luc_scene_destroy(scene), Busy, "open frame");
            refused(luc_renderer_trim(renderer), Busy, "frame open");
            ok(luc_scene_get_bounds(scene, &mut LucBounds::default()));
            ok(luc_frame_begin_view(renderer, view));
            refused(luc_frame_record(renderer, LUC_STAGE_RESOLVE), OutOfOrder, "");
            (LUC_STAGE_GBUFFER..=LUC_STAGE_POST).for_each(|stage| ok(luc_frame_record(renderer, stage)));
            assert_eq!(filled(|it| luc_frame_image(renderer, LUC_RESOURCE_DEPTH, it)).format, vk::Format::D32_SFLOAT);
            let writes = list(|writes, room, count| luc_frame_descriptor_writes(renderer, writes, room, count));
            assert_eq!(writes.len(), list(|bindings, room, count| luc_host_bindings(bindings, room, count)).len());
        })?;
        assert!(engine.pixels()? == expected, "the frame by stages differs");

        ok(luc_renderer_set_settings(renderer, &defaults(luc_renderer_settings_init)));
        (0..4).try_for_each(|_| whole())?;
        assert_eq!(allocation_counter::measure(|| whole().unwrap()).count_total, 0);

        let huge = LucViewSettings { width: 20_000, height: 1, ..defaults(luc_view_settings_init) };
        ok(luc_view_set_settings(view, &huge));
        ok(luc_frame_begin(renderer, scene, engine.begin()?));
        refused(luc_frame_render(renderer, view), LucStatus::TooLarge, "20000");
        refused(luc_frame_finish(renderer, &mut 0), OutOfOrder, "no frame open");
        ok(luc_scene_destroy(scene));
        ok(luc_renderer_destroy(renderer));
        engine.finish()
    }
}

#[test]
fn a_stage_says_what_it_reads_and_writes() {
    let (mut reads, mut writes) = (0, 0);
    ok(unsafe { luc_stage_uses(LUC_STAGE_LIGHT_CULLING, &mut reads, &mut writes) });
    assert_eq!((reads, writes), (1 << LUC_RESOURCE_DEPTH | 1 << LUC_RESOURCE_GBUFFER, 1 << LUC_RESOURCE_TILE_LISTS));
    (LUC_STAGE_GBUFFER..=LUC_STAGE_POST)
        .for_each(|stage| ok(unsafe { luc_stage_uses(stage, &mut reads, &mut writes) }));
}

/// Gives each request a block of its own.
struct Host<'a> {
    engine: &'a Engine,
    blocks: Cell<u32>,
    is_full: Cell<bool>,
    asked_to_draw: RefCell<Vec<(LucNode, LucBool)>>,
}

unsafe extern "C" fn allocate(
    user: *mut c_void,
    request: *const LucMemoryRequest,
    given: *mut LucMemory,
) -> vk::Result {
    let (Host { engine, blocks, is_full, .. }, request) = (&*user.cast::<Host>(), &*request);
    if is_full.get() {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let types = engine.instance.get_physical_device_memory_properties(engine.physical_device).memory_types;
    let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let fits = |&i: &u32| {
        request.memory_type_bits >> i & 1 != 0
            && (request.mapped == 0 || types[i as usize].property_flags.contains(mappable))
    };
    let info =
        vk::MemoryAllocateInfo::default().allocation_size(request.bytes).memory_type_index((0..32).find(fits).unwrap());
    (*given).memory = engine.device.allocate_memory(&info, None).unwrap();
    if request.mapped != 0 {
        (*given).mapped = engine.device.map_memory((*given).memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
    }
    blocks.set(blocks.get() + 1);
    vk::Result::SUCCESS
}

unsafe extern "C" fn release(user: *mut c_void, memory: *const LucMemory) {
    let Host { engine, blocks, .. } = &*user.cast();
    engine.device.free_memory((*memory).memory, None);
    blocks.set(blocks.get() - 1);
}

unsafe extern "C" fn draw(user: *mut c_void, asked: *const LucHostDraw) {
    (*user.cast::<Host>()).asked_to_draw.borrow_mut().push(((*asked).node, (*asked).is_shadow));
}

#[test]
fn the_host_is_called_for_memory_and_for_its_own_objects() -> Result<()> {
    unsafe {
        let engine = Engine::new([8, 8])?;
        let mut renderer = LucRenderer::default();
        let lacking = LucDevice { enabled: &c"depthClamp".as_ptr(), enabled_count: 1, ..lend(&engine) };
        refused(luc_renderer_create(&lacking, null(), &mut renderer), LucStatus::Unsupported, "dynamicRendering");

        let host = Host { engine: &engine, blocks: 0.into(), is_full: true.into(), asked_to_draw: RefCell::default() };
        let user = (&raw const host).cast_mut().cast();
        let device = LucDevice { user, allocate: Some(allocate), release: Some(release), ..lend(&engine) };
        refused(luc_renderer_create(&device, null(), &mut renderer), LucStatus::OutOfMemory, "bytes");
        host.is_full.set(false);
        ok(luc_renderer_create(&device, null(), &mut renderer));
        ok(luc_renderer_set_host_draws(renderer, Some(draw), user));

        let scene = new_scene();
        let object = LucObject { drawn_by_host: 1, ..defaults(luc_object_init) };
        let own = sheet(scene, Transform::at(0.0, -1.0, -4.0), defaults(luc_material_init), object);
        let settings = LucViewSettings { width: 8, height: 8, ..defaults(luc_view_settings_init) };
        let view = out(|view| luc_view_create(scene, &settings, view));
        frame(&engine, renderer, (scene, view), || ok(luc_frame_render(renderer, view)))?;
        assert_eq!(host.asked_to_draw.take(), [(own, 0)]);
        assert!(host.blocks.get() > 10);
        ok(luc_renderer_destroy(renderer));
        assert_eq!(host.blocks.get(), 0);
        engine.finish()
    }
}
