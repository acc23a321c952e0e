//! Short ways to make the calls.

use std::ffi::CStr;
use std::mem::MaybeUninit;

pub use lucerna::capi::LucStatus::{BadPointer, BadSize, BadValue, Busy, OutOfOrder, StaleHandle};
pub use lucerna::capi::*;
use lucerna::scene::Transform;
pub use std::ptr::{null, null_mut};

pub const ROOT: LucNode = LucNode { bits: 0 };

pub fn message() -> String {
    unsafe { CStr::from_ptr(luc_error_message()) }.to_string_lossy().into()
}

#[track_caller]
pub fn ok(status: LucStatus) {
    assert_eq!(status, LucStatus::Ok, "{}", message());
}

#[track_caller]
pub fn refused(status: LucStatus, expected: LucStatus, words: &str) {
    assert!(status == expected && message().contains(words), "{status:?}: {}", message());
}

/// What a call that must succeed writes.
#[track_caller]
pub unsafe fn out<T>(call: impl FnOnce(*mut T) -> LucStatus) -> T {
    let mut value = MaybeUninit::zeroed();
    ok(call(value.as_mut_ptr()));
    value.assume_init()
}

/// The same for a struct whose size must be set first.
#[track_caller]
pub unsafe fn filled<T>(call: impl FnOnce(*mut T) -> LucStatus) -> T {
    out(|value: *mut T| {
        value.cast::<usize>().write(size_of::<T>());
        call(value)
    })
}

pub unsafe fn defaults<T>(init: unsafe extern "C" fn(*mut T, usize) -> LucStatus) -> T {
    out(|value| init(value, size_of::<T>()))
}

/// Asks for the count, and then for the list.
#[track_caller]
pub unsafe fn list<T>(call: impl Fn(*mut T, usize, *mut usize) -> LucStatus) -> Vec<T> {
    let mut items = Vec::with_capacity(out(|count| call(null_mut(), 0, count)));
    let count = out(|count| call(items.as_mut_ptr(), items.capacity(), count));
    items.set_len(count);
    items
}

pub unsafe fn new_scene() -> LucScene {
    out(|scene| luc_scene_create(null(), scene))
}

pub unsafe fn node(scene: LucScene, place: Transform) -> LucNode {
    out(|node| luc_node_add(scene, ROOT, &place.into(), node))
}

pub unsafe fn light_of(kind: LucLightKind) -> LucLight {
    out(|light| luc_light_init(light, size_of::<LucLight>(), kind))
}

pub unsafe fn lamp(scene: LucScene, place: Transform, light: LucLight) -> LucNode {
    let node = node(scene, place);
    ok(luc_nodes_set_lights(scene, &node, &light, 1));
    node
}

static INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];
pub static SQUARE: [[f32; 3]; 4] = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0]];
pub static UVS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

/// A level square that faces up, though its triangles are given the other way round.
pub unsafe fn square_data() -> LucMeshData {
    LucMeshData {
        vertex_count: 4,
        positions: SQUARE.as_ptr().cast(),
        uvs: [UVS.as_ptr().cast(), null()],
        indices: INDICES.as_ptr(),
        index_count: 6,
        reverse_winding: 1,
        ..defaults(luc_mesh_data_init)
    }
}

pub unsafe fn square(scene: LucScene) -> LucMeshId {
    let prepared = out(|prepared| luc_mesh_prepare(&square_data(), prepared));
    let mesh = out(|mesh| luc_mesh_add(scene, prepared, mesh));
    ok(luc_prepared_destroy(prepared));
    mesh
}

/// Adds a square on a node of its own.
pub unsafe fn sheet(scene: LucScene, place: Transform, material: LucMaterial, object: LucObject) -> LucNode {
    let part = LucPart { mesh: square(scene), material: out(|id| luc_material_add(scene, &material, id)) };
    let node = node(scene, place);
    ok(luc_nodes_set_object(scene, &node, &LucObject { parts: &part, part_count: 1, ..object }, 1));
    node
}

pub unsafe fn plain_sheet(scene: LucScene, place: Transform) -> LucNode {
    sheet(scene, place, defaults(luc_material_init), defaults(luc_object_init))
}
