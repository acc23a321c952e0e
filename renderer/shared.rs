//! The Rust side of `layout.rs`, checked at compile time against the offsets in the SPIR-V.
#![allow(dead_code, reason = "some constants and fields are read only by shaders")]

use glam::{Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

macro_rules! shared {
    (
        $($(#[$constant_doc:meta])* const $constant:ident: u32 = $value:expr;)*
        @structs
        $($(#[$struct_doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $($(#[$constant_doc])* pub const $constant: u32 = $value;)*
        $(
            $(#[$struct_doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }
        )*
    };
}

include!("layout.rs");
include!(concat!(env!("OUT_DIR"), "/layout_checks.rs"));

/// Splits a position into two f32 parts whose sum keeps 48 bits, so that shaders can subtract the camera exactly.
pub fn split(position: glam::DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}
