//! Bad calls give a code and a message, and change nothing. Older structs keep working.

use std::mem::offset_of;

use lucerna::scene::Transform;

use crate::calls::*;

#[test]
fn stale_handles_never_reach_a_newer_item() {
    unsafe {
        let scene = new_scene();
        let gone = node(scene, Transform::IDENTITY);
        ok(luc_node_remove(scene, gone));
        let newer = node(scene, Transform::IDENTITY);
        for stale in [gone, ROOT, LucNode { bits: 7 }, LucNode { bits: u64::MAX }] {
            refused(luc_node_set_user_data(scene, stale, 1), StaleHandle, "removed");
        }
        assert_eq!(out(|data| luc_node_get_user_data(scene, newer, data)), 0);

        ok(luc_scene_destroy(scene));
        let next = new_scene();
        refused(luc_scene_destroy(scene), StaleHandle, "scene is null or destroyed");
        refused(luc_node_add(scene, ROOT, null(), &mut LucNode::default()), StaleHandle, "scene");
        ok(luc_scene_destroy(next));
    }
}

#[test]
fn a_batch_with_one_bad_entry_changes_nothing() {
    unsafe {
        let (scene, light) = (new_scene(), light_of(LUC_LIGHT_POINT));
        let nodes = [(); 2].map(|()| lamp(scene, Transform::IDENTITY, light));
        let world = || out(|world| luc_node_get_world_transform(scene, nodes[0], world));

        let points = [[1.0; 3], [f64::NAN; 3]].map(|xyz| LucPoint { xyz });
        refused(luc_nodes_set_translations(scene, nodes.as_ptr(), points.as_ptr(), 2), BadValue, "translation");
        let places = [Transform::at(1.0, 2.0, 3.0).into(); 2];
        refused(luc_nodes_set_transforms(scene, [nodes[0], ROOT].as_ptr(), places.as_ptr(), 2), StaleHandle, "removed");
        refused(luc_nodes_set_transforms(scene, nodes.as_ptr(), null(), 2), BadPointer, "`transforms` is null");
        refused(luc_nodes_set_transforms(scene, nodes.as_ptr(), places.as_ptr(), usize::MAX), BadValue, "entries");
        refused(
            luc_nodes_set_transforms(scene, nodes.as_ptr(), places.as_ptr().byte_add(1), 1),
            BadPointer,
            "misaligned",
        );
        assert_eq!(world(), Transform::IDENTITY.into());
        ok(luc_nodes_set_transforms(scene, nodes.as_ptr(), places.as_ptr(), 2));
        assert_eq!(world(), places[0]);

        let brighter = LucLight { power: 2.0, ..light };
        for (bad, status, words) in [
            (LucLight { range: -1.0, ..light }, BadValue, "range"),
            (LucLight { kind: 99, ..light }, BadValue, "99 is no kind of light"),
            (LucLight { size: 8, ..light }, BadSize, "entry 1"),
        ] {
            refused(luc_nodes_set_lights(scene, nodes.as_ptr(), [brighter, bad].as_ptr(), 2), status, words);
        }
        assert_eq!(filled(|read| luc_node_get_light(scene, nodes[0], read)), light);
    }
}

#[test]
fn an_older_struct_gets_defaults_and_is_not_written_past() {
    #[repr(C)]
    struct Older(usize, LucLightKind, [f32; 6], f32);
    const SIZE: usize = offset_of!(LucLight, range);
    unsafe {
        let scene = new_scene();
        let nodes = [(); 2].map(|()| node(scene, Transform::IDENTITY));
        let older = [3.0, 4.0].map(|power| Older(SIZE, LUC_LIGHT_POINT, [1.0; 6], power));
        ok(luc_nodes_set_lights(scene, nodes.as_ptr(), older.as_ptr().cast(), 2));
        let whole = LucLight { power: 4.0, ..light_of(LUC_LIGHT_POINT) };
        assert_eq!(filled(|read| luc_node_get_light(scene, nodes[1], read)), whole);

        let mut short = LucLight { size: SIZE, range: -7.0, ..light_of(LUC_LIGHT_SPOT) };
        ok(luc_node_get_light(scene, nodes[1], &mut short));
        assert_eq!((short.size, short.power, short.range), (SIZE, 4.0, -7.0));
        ok(luc_light_init(&mut short, SIZE, LUC_LIGHT_POINT));
        assert_eq!((short.size, short.power, short.range), (SIZE, 1.0, -7.0));

        for size in [0, 12, size_of::<LucLight>() + 8] {
            refused(luc_nodes_set_lights(scene, &nodes[0], &LucLight { size, ..whole }, 1), BadSize, "LucLight");
        }
    }
}

#[test]
fn bad_assets_and_names_are_explained() {
    unsafe {
        let (scene, mut prepared) = (new_scene(), LucPrepared::default());
        let data = LucMeshData { vertex_count: 3, ..defaults(luc_mesh_data_init) };
        refused(luc_mesh_prepare(&data, &mut prepared), BadPointer, "positions");
        let data =
            LucMeshData { positions: SQUARE.as_ptr().cast(), indices: [0, 1, 3].as_ptr(), index_count: 3, ..data };
        refused(luc_mesh_prepare(&data, &mut prepared), BadValue, "index 3");
        let texels = [0; 24];
        for (width, byte_count, words) in
            [(2, 12, "whole mipmaps"), (2, 24, "whole mipmaps"), (0, 0, "side"), (2, 0, "mipmaps")]
        {
            let data = LucTextureData {
                texels: texels.as_ptr(),
                byte_count,
                width,
                height: 2,
                ..defaults(luc_texture_data_init)
            };
            refused(luc_texture_prepare(&data, &mut prepared), BadValue, words);
        }
        refused(luc_material_shader_prepare(texels.as_ptr(), 24, &mut prepared), BadValue, "");
        ok(luc_cookie_prepare(1, 1, [255; 4].as_ptr(), &mut prepared));
        refused(luc_mesh_add(scene, prepared, &mut LucMeshId::default()), BadValue, "no Mesh");
        let node = node(scene, Transform::IDENTITY);
        refused(luc_node_set_exclusion(scene, node, c"direct mirror".as_ptr()), BadValue, "`mirror`");
        refused(luc_node_attach(scene, node, node), BadValue, "own subtree");
    }
}

#[test]
fn each_thread_has_its_own_message() {
    refused(luc_scene_destroy(LucScene::default()), StaleHandle, "scene");
    std::thread::spawn(|| refused(luc_view_destroy(LucView::default()), StaleHandle, "view")).join().unwrap();
    assert!(message().contains("scene"));
}

/// `guard` catches panics, and each of the others is one call of it.
#[test]
fn every_export_runs_behind_the_guard_and_is_in_the_header() -> anyhow::Result<()> {
    let guards = ["guard(", "ask(", "prepare(", "renderer.between_frames(", "renderer.inspect("];
    let (header, mut exports) = (include_str!("../../renderer/capi/include/lucerna.h"), 0);
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/renderer/capi"))? {
        let source = std::fs::read_to_string(entry?.path()).unwrap_or_default();
        for export in source.split("extern \"C\" fn luc_").skip(1).filter(|it| !it.starts_with("error_message")) {
            let (name, body) = (export.split('(').next().unwrap(), export.split_once("-> LucStatus {").unwrap().1);
            let body: String = body.split_whitespace().collect();
            assert!(guards.iter().any(|guard| body.starts_with(guard)), "luc_{name} has no guard");
            assert!(header.contains(&format!("LucStatus luc_{name}(")), "luc_{name} is not in the header");
            exports += 1;
        }
    }
    assert_eq!(exports, header.matches("\nLucStatus luc_").count());
    Ok(())
}

#[test]
fn an_object_that_only_some_nodes_can_take_goes_to_none() {
    unsafe {
        let scene = new_scene();
        let nodes = [(); 2].map(|()| node(scene, Transform::IDENTITY));
        let material = out(|id| luc_material_add(scene, &defaults(luc_material_init), id));
        let parts = [(); 2].map(|()| LucPart { mesh: square(scene), material });
        let object = |part_count| LucObject { parts: parts.as_ptr(), part_count, ..defaults(luc_object_init) };
        ok(luc_nodes_set_object(scene, &nodes[0], &object(1), 1));
        ok(luc_mesh_remove(scene, parts[0].mesh));
        let bounds = || out(|bounds| luc_node_get_bounds(scene, nodes[0], bounds)).high;
        let empty = bounds();
        refused(luc_nodes_set_object(scene, nodes.as_ptr(), &object(2), 2), StaleHandle, "MeshId");
        assert_eq!(bounds(), empty);
        ok(luc_nodes_set_object(scene, nodes.as_ptr(), &object(2), 1));
        assert_eq!(bounds(), [1.0, 0.0, 1.0]);
    }
}
