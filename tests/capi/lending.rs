//! Vertices in the host's buffer, and the history of a view.

use anyhow::Result;
use lucerna::ash::vk;
use lucerna::scene::Transform;

use crate::calls::*;
use crate::engine::Engine;
use crate::frames::{frame, lend};

#[test]
fn a_lent_mesh_is_drawn_and_then_free_and_a_view_is_metered() -> Result<()> {
    unsafe {
        let engine = Engine::new([8, 8])?;
        let device = &engine.device;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = device.create_buffer(&vk::BufferCreateInfo::default().size(48).usage(usage), None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let memory = device.allocate_memory(&info.memory_type_index(needs.memory_type_bits.trailing_zeros()), None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let corners = [-9.0, -9.0, -1.0, 9.0, -9.0, -1.0, 0.0, 9.0, -1.0].map(f32::to_bits);
        let renderer = out(|renderer| luc_renderer_create(&lend(&engine), null(), renderer));

        let scene = new_scene();
        let bounds = LucBounds { low: [-9.0, -9.0, -1.0], high: [9.0, 9.0, -1.0] };
        let prepared = out(|prepared| luc_mesh_prepare_external(3, 3, &bounds, 0, prepared));
        let mesh = out(|mesh| luc_mesh_add(scene, prepared, mesh));
        let green =
            LucMaterial { shading: LUC_SHADING_UNLIT, base_color: [0.0, 1.0, 0.0, 1.0], ..defaults(luc_material_init) };
        let part = LucPart { mesh, material: out(|id| luc_material_add(scene, &green, id)) };
        let object = LucObject { parts: &part, part_count: 1, ..defaults(luc_object_init) };
        ok(luc_nodes_set_object(scene, &node(scene, Transform::IDENTITY), &object, 1));
        let settings =
            LucViewSettings { width: 8, height: 8, tone_map: LUC_TONE_MAP_NONE, ..defaults(luc_view_settings_init) };
        let view = out(|view| luc_view_create(scene, &settings, view));
        let render = || frame(&engine, renderer, (scene, view), || ok(luc_frame_render(renderer, view)));
        frame(&engine, renderer, (scene, view), || {
            let words = [&corners[..], &[0, 1, 2]].concat();
            device.cmd_update_buffer(engine.commands, buffer, 0, bytemuck::cast_slice(&words));
            ok(luc_frame_render(renderer, view));
        })?;
        assert_eq!(engine.pixels()?[..3], [0, 0, 0]);

        let lent = LucLentMesh {
            size: size_of::<LucLentMesh>(),
            positions: LucLentValues { buffer, offset: 0, stride: 12, format: vk::Format::R32G32B32_SFLOAT },
            indices: LucLentValues { buffer, offset: 36, stride: 4, format: vk::Format::R32_UINT },
            ..LucLentMesh::default()
        };
        let loan = out(|loan| luc_renderer_lend_mesh(renderer, scene, mesh, &lent, loan));
        render()?;
        assert_eq!(engine.pixels()?[..3], [0, 255, 0]);
        assert_eq!(out(|is| luc_renderer_is_mesh_resident(renderer, mesh, is)), 1);
        assert_eq!(out(|is| luc_loan_is_free(loan, is)), 0);

        let metered = LucViewSettings { auto_exposure: 1, exposure_range: [0.25; 2], motion_vectors: 1, ..settings };
        ok(luc_view_set_settings(view, &metered));
        ok(luc_view_reset_history(view));
        frame(&engine, renderer, (scene, view), || {
            ok(luc_frame_render(renderer, view));
            let motion = filled(|image| luc_frame_image(renderer, LUC_RESOURCE_MOTION_VECTORS, image));
            assert_eq!(motion.format, vk::Format::R16G16_SFLOAT);
        })?;
        assert!((out(|exposure| luc_renderer_metered_exposure(renderer, view, exposure)) - 0.25).abs() < 1e-4);

        ok(luc_mesh_remove(scene, mesh));
        render()?;
        assert_eq!(out(|is| luc_loan_is_free(loan, is)), 1);
        ok(luc_loan_destroy(loan));
        ok(luc_renderer_destroy(renderer));
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        engine.finish()
    }
}
