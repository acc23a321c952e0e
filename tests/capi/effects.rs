//! What single calls do to the picture of a square, and to the frame's report.

use std::ffi::CStr;

use anyhow::Result;
use lucerna::ash::vk;
use lucerna::glam::Vec3;
use lucerna::scene::Transform;
use lucerna::shaders::{Compiler, Glsl};

use crate::calls::*;
use crate::engine::{Engine, FORMAT};
use crate::frames::{finish, frame, lend};
use crate::twins::pulsing;

const BLACK: [u8; 3] = [0; 3];

/// A white square under a lamp, which fills a view of 8x8 pixels.
struct Floor {
    engine: Engine,
    renderer: LucRenderer,
    scene: LucScene,
    view: LucView,
    part: LucPart,
    lamp: LucNode,
}

unsafe fn view_settings() -> LucViewSettings {
    LucViewSettings { width: 8, height: 8, tone_map: LUC_TONE_MAP_NONE, ..defaults(luc_view_settings_init) }
}

unsafe fn unlit(texture: LucTextureId) -> LucMaterial {
    let mut material = LucMaterial { shading: LUC_SHADING_UNLIT, ..defaults(luc_material_init) };
    material.base_color_texture.texture = texture;
    material
}

unsafe fn plain_texture(side: u32, texel: [u8; 4]) -> LucPrepared {
    let texels = texel.repeat((side * side) as usize);
    let data = LucTextureData { texels: texels.as_ptr(), byte_count: texels.len(), ..defaults(luc_texture_data_init) };
    out(|prepared| luc_texture_prepare(&LucTextureData { width: side, height: side, ..data }, prepared))
}

unsafe fn run(device: &lucerna::ash::Device, family: u32, commands: vk::CommandBuffer) -> Result<()> {
    let queue = device.get_device_queue(family, 0);
    device.end_command_buffer(commands)?;
    device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
    Ok(device.queue_wait_idle(queue)?)
}

impl Floor {
    unsafe fn new(settings: LucRendererSettings) -> Result<Self> {
        let (engine, scene) = (Engine::new([8, 8])?, new_scene());
        let needs = list(|needs, room, count| luc_needs(needs, room, count));
        let required = needs.iter().filter(|need| need.kind != LUC_NEED_LIMIT && need.least == 1);
        let enabled = Vec::from_iter(required.map(|need| need.name).chain([c"pipelineStatisticsQuery".as_ptr()]));
        let device = LucDevice { enabled: enabled.as_ptr(), enabled_count: enabled.len() as _, ..lend(&engine) };
        let renderer = out(|renderer| luc_renderer_create(&device, &settings, renderer));
        let material = out(|id| luc_material_add(scene, &defaults(luc_material_init), id));
        let part = LucPart { mesh: square(scene), material };
        let object = LucObject { parts: &part, part_count: 1, ..defaults(luc_object_init) };
        ok(luc_nodes_set_object(scene, &node(scene, Transform::IDENTITY), &object, 1));
        let above = Transform::at(0.0, 1.0, 0.0).facing(Vec3::NEG_Y);
        let view = out(|view| luc_view_create(scene, &view_settings(), view));
        ok(luc_view_set_camera(view, &LucCamera { transform: above.into(), ..defaults(luc_camera_init) }));
        Ok(Self { engine, renderer, scene, view, part, lamp: lamp(scene, above, light_of(LUC_LIGHT_POINT)) })
    }

    /// Renders a frame, in which `record` comes first, and gives a pixel near its middle.
    unsafe fn color_after(&self, record: impl FnOnce()) -> [u8; 3] {
        let record = || {
            record();
            ok(luc_frame_render(self.renderer, self.view));
        };
        frame(&self.engine, self.renderer, (self.scene, self.view), record).unwrap();
        self.engine.pixels().unwrap()[4 * 36..][..3].try_into().unwrap()
    }

    unsafe fn color(&self) -> [u8; 3] {
        self.color_after(|| ())
    }

    unsafe fn paint(&self, material: LucMaterial) {
        ok(luc_material_replace(self.scene, self.part.material, &material));
    }

    unsafe fn finish(self) -> Result<()> {
        ok(luc_renderer_destroy(self.renderer));
        self.engine.finish()
    }
}

#[test]
fn assets_arrive_within_the_budget_and_are_replaced_and_removed() -> Result<()> {
    unsafe {
        let floor = Floor::new(LucRendererSettings { upload_budget: 1 << 16, ..defaults(luc_renderer_settings_init) })?;
        let Floor { renderer, scene, part, .. } = floor;
        let lit = floor.color();
        assert!(lit[0] > 99 && lit[0] < 250, "{lit:?}");

        let texture = out(|id| luc_texture_add(scene, plain_texture(256, [255, 0, 0, 255]), id));
        floor.paint(unlit(texture));
        let state = || {
            let color = floor.color();
            let is_resident = out(|is| luc_renderer_is_texture_resident(renderer, texture, is));
            (color, is_resident, out(|is| luc_renderer_is_loading(renderer, is)))
        };
        assert_eq!(state(), (BLACK, 0, 1));
        assert_eq!((0..9).map(|_| state()).find(|state| state.2 == 0), Some(([255, 0, 0], 1, 0)));

        ok(luc_texture_replace(scene, texture, plain_texture(1, [0, 255, 0, 255])));
        assert_eq!(floor.color(), [0, 255, 0]);
        ok(luc_texture_remove(scene, texture));
        assert_eq!(floor.color(), [255; 3]);
        ok(luc_material_remove(scene, part.material));
        assert_eq!(floor.color(), lit);
        let facing_down = out(|it| luc_mesh_prepare(&LucMeshData { reverse_winding: 0, ..square_data() }, it));
        ok(luc_mesh_replace(scene, part.mesh, facing_down));
        assert_eq!(floor.color(), BLACK);
        floor.finish()
    }
}

#[test]
fn a_lent_image_shows_until_its_texture_is_removed() -> Result<()> {
    unsafe {
        let floor = Floor::new(defaults(luc_renderer_settings_init))?;
        let Floor { renderer, scene, engine: Engine { ref device, commands, .. }, .. } = floor;
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(FORMAT);
        let info = info.extent(vk::Extent3D { width: 1, height: 1, depth: 1 }).mip_levels(1).array_layers(1);
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let image = device.create_image(&info.samples(vk::SampleCountFlags::TYPE_1).usage(usage), None)?;
        let needs = device.get_image_memory_requirements(image);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let memory = device.allocate_memory(&info.memory_type_index(needs.memory_type_bits.trailing_zeros()), None)?;
        device.bind_image_memory(image, memory, 0)?;
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(FORMAT);
        let (view, layout) =
            (device.create_image_view(&info.subresource_range(whole), None)?, vk::ImageLayout::GENERAL);
        floor.color_after(|| {
            let barrier = vk::ImageMemoryBarrier2::default().image(image).subresource_range(whole).new_layout(layout);
            let barrier = [barrier
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
                .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)];
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barrier));
            let blue = vk::ClearColorValue { float32: [0.0, 0.0, 1.0, 1.0] };
            device.cmd_clear_color_image(commands, image, layout, &blue, &[whole]);
        });

        let texture = out(|id| luc_texture_add(scene, out(|prepared| luc_texture_prepare_external(prepared)), id));
        floor.paint(unlit(texture));
        let loan = out(|loan| luc_renderer_lend_image(renderer, scene, texture, view, layout, loan));
        assert_eq!((floor.color(), out(|is| luc_loan_is_free(loan, is))), ([0, 0, 255], 0));
        ok(luc_texture_remove(scene, texture));
        assert_eq!((floor.color(), out(|is| luc_loan_is_free(loan, is))), ([255; 3], 1));
        device.destroy_image_view(view, None);
        device.destroy_image(image, None);
        device.free_memory(memory, None);
        floor.finish()
    }
}

#[test]
fn a_light_function_reads_a_lights_parameters() -> Result<()> {
    let code = "vec3 light_factor(LightSample it) { return light_parameter(it.light, 0u).rgb; }";
    let bytes =
        Compiler { light_function: Some(Glsl::new("tint.glsl", code)), ..Compiler::default() }.shaders()?.to_bytes();
    unsafe {
        let floor = Floor::new(defaults(luc_renderer_settings_init))?;
        let Floor { renderer, scene, .. } = floor;
        ok(luc_light_set_parameters(scene, floor.lamp, [0.0, 1.0, 0.0, 0.0].as_ptr(), 1));
        ok(luc_renderer_set_shaders(renderer, bytes.as_ptr(), bytes.len()));
        let tinted = floor.color();
        ok(luc_renderer_set_shaders(renderer, null(), 0));
        let plain = floor.color();
        assert!(tinted == [0, plain[1], 0] && plain[0] > 99, "{tinted:?} and {plain:?}");

        let [ambient, hidden] =
            [LUC_LIGHT_AMBIENT, LUC_LIGHT_POINT].map(|kind| lamp(scene, Transform::IDENTITY, light_of(kind)));
        ok(luc_nodes_set_visible(scene, &hidden, 0, 1));
        floor.color_after(|| {
            let location = |light| {
                let mut extra = 0;
                (out(|index| luc_frame_light_location(renderer, light, index, &mut extra)), extra)
            };
            let (local, global) = (location(floor.lamp), location(ambient));
            assert!((local.0, global.0) == (0, u32::MAX) && local.1 != global.1, "{local:?} and {global:?}");
            refused(luc_frame_light_location(renderer, hidden, &mut 0, &mut 0), BadValue, "hidden");
        });
        floor.finish()
    }
}

#[test]
fn a_frame_in_three_command_buffers_gives_the_same_picture() -> Result<()> {
    unsafe {
        let floor = Floor::new(LucRendererSettings { pipeline_statistics: 1, ..defaults(luc_renderer_settings_init) })?;
        let Floor { ref engine, renderer, scene, view, .. } = floor;
        floor.color();
        let passes = 0..filled(|report| luc_report(renderer, report)).statistics_count;
        let passes = passes.map(|index| filled(|it| luc_report_statistics(renderer, index, it)));
        let drawing = passes.filter(|it| CStr::from_ptr(it.name.as_ptr()).to_string_lossy().contains("buffer"));
        assert_eq!(drawing.map(|it| it.primitives).sum::<u64>(), 2);

        // Lists that were left from the last frame would lack the lamp.
        let expected = engine.pixels()?;
        ok(luc_nodes_set_visible(scene, &floor.lamp, 0, 1));
        assert_eq!(floor.color(), BLACK);
        ok(luc_nodes_set_visible(scene, &floor.lamp, 1, 1));

        let device = &engine.device;
        let pool = device
            .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(engine.family), None)?;
        let early = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(2),
        )?;
        early.iter().try_for_each(|&commands| device.begin_command_buffer(commands, &Default::default()))?;
        ok(luc_frame_begin(renderer, scene, early[0]));
        ok(luc_frame_begin_view(renderer, view));
        ok(luc_frame_record(renderer, LUC_STAGE_GBUFFER));
        ok(luc_frame_continue_in(renderer, engine.begin()?));
        ok(luc_frame_cull_lights_in(renderer, early[1]));
        // The validation layer speaks if anything more goes into these two.
        early.into_iter().try_for_each(|commands| run(device, engine.family, commands))?;
        (LUC_STAGE_SHADOWS..=LUC_STAGE_POST).for_each(|stage| ok(luc_frame_record(renderer, stage)));
        finish(engine, renderer, view)?;
        assert_eq!(engine.pixels()?, expected);
        device.destroy_command_pool(pool, None);
        floor.finish()
    }
}

/// How many pipelines a frame builds at the first use of each feature.
unsafe fn pipelines_at_first_uses(shader: LucPrepared, prepare: impl Fn(LucRenderer)) -> Result<[u32; 5]> {
    let floor = Floor::new(defaults(luc_renderer_settings_init))?;
    let (plain, cookie) = (defaults(luc_material_init), out(|it| luc_cookie_prepare(1, 1, [255; 4].as_ptr(), it)));
    let pattern = LucLightPattern { cookie, ..defaults(luc_light_pattern_init) };
    prepare(floor.renderer);
    let uses: [&dyn Fn(); 5] = [
        &|| (),
        &|| floor.paint(LucMaterial { alpha_mode: LUC_ALPHA_BLEND, ..plain }),
        &|| floor.paint(LucMaterial { shader, ..plain }),
        &|| ok(luc_light_set_pattern(floor.scene, floor.lamp, &pattern)),
        &|| ok(luc_view_set_settings(floor.view, &LucViewSettings { auto_exposure: 1, ..view_settings() })),
    ];
    // A frame with no view reports how many there are so far.
    let Floor { engine: Engine { ref device, family, commands, .. }, renderer, .. } = floor;
    ok(luc_frame_begin(renderer, floor.scene, floor.engine.begin()?));
    let number = out(|number| luc_frame_finish(renderer, number));
    run(device, family, commands)?;
    ok(luc_renderer_retire(renderer, number));
    let total = || filled(|report| luc_report(renderer, report)).pipelines_built;
    let built = uses.map(|start_using| {
        let before = total();
        start_using();
        floor.color();
        total() - before
    });
    floor.finish().map(|()| built)
}

#[test]
fn what_was_prepared_is_not_built_in_a_frame() -> Result<()> {
    unsafe {
        let code = pulsing()?.to_bytes();
        let shader = out(|prepared| luc_material_shader_prepare(code.as_ptr(), code.len(), prepared));
        let late = pipelines_at_first_uses(shader, |_| ())?;
        let prepared = pipelines_at_first_uses(shader, |renderer| {
            ok(luc_renderer_prepare_output(renderer, FORMAT));
            ok(luc_renderer_prepare_transparents(renderer, 0));
            ok(luc_renderer_prepare_material(renderer, shader));
            ok(luc_renderer_prepare_image_lighting(renderer));
            ok(luc_renderer_prepare_temporal(renderer));
        })?;
        let at_once = pipelines_at_first_uses(shader, |renderer| {
            ok(luc_renderer_prepare_all(renderer, FORMAT));
            ok(luc_renderer_prepare_material(renderer, shader));
        })?;
        assert!(!late.contains(&0) && [prepared, at_once] == [[0; 5]; 2], "{late:?}, {prepared:?} and {at_once:?}");
        Ok(())
    }
}

#[test]
fn includes_and_jitter_need_no_device() {
    unsafe {
        let mut length = 0;
        let source = out(|source| luc_glsl_include(c"lucerna.glsl".as_ptr(), source, &mut length));
        let text = std::str::from_utf8(std::slice::from_raw_parts(source.cast(), length));
        assert_eq!(text.ok(), lucerna::glsl_include("lucerna.glsl"));
        refused(luc_glsl_include(c"other.glsl".as_ptr(), &mut null(), &mut length), BadValue, "other.glsl");

        // Halton's second point, in a round of eight.
        let [x, y] = out(|jitter: *mut [f32; 2]| luc_jitter_sequence(9, 8, jitter.cast()));
        assert!(x == 0.25 - 0.5 && (y - (2.0 / 3.0 - 0.5)).abs() < 1e-6, "{x}, {y}");
    }
}
