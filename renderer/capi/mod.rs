//! The C ABI. `include/lucerna.h` is generated from this module, and its opening comment has the rules of every call.
//!
//! # Safety
//!
//! A pointer that is not null leads to as much as its type, its count or its struct's `size` says, and nothing else
//! writes there during the call. Vulkan's handles are valid, and are used as the Rust call of the same name asks.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "nearly every line follows a pointer of the host's")]
#![allow(clippy::missing_safety_doc, reason = "the module has one contract, above")]
#![allow(clippy::needless_update, reason = "the Rust structs grow")]

macro_rules! versioned {
    ($($name:ty),*) => {$(
        const _: () = assert!(std::mem::offset_of!($name, size) == 0);
        // SAFETY: it has only numbers and pointers, and the header's check refuses padding.
        unsafe impl Versioned for $name {}
    )*};
}

mod assets;
mod camera;
mod device;
mod frames;
mod host_passes;
mod image_lights;
mod lending;
mod lights;
mod materials;
mod nodes;
mod objects;
mod pointers;
mod poses;
mod queries;
mod registry;
mod renderer;
mod reports;
mod scene;
mod shaders;
mod status;
mod values;
mod views;
/// cbindgen:ignore
mod vulkan;

pub use assets::*;
pub use camera::*;
pub use device::*;
pub use frames::*;
pub use host_passes::*;
pub use image_lights::*;
pub use lending::*;
pub use lights::*;
pub use materials::*;
pub use nodes::*;
pub use objects::*;
pub use poses::*;
pub use queries::*;
pub use renderer::*;
pub use reports::*;
pub use scene::*;
pub use shaders::*;
pub use status::{LucStatus, luc_error_message};
pub use values::*;
pub use views::*;
