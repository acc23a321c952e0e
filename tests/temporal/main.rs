//! What depends on earlier frames: motion vectors, anti-aliasing, exposure, a size that changes, and poses.

#![cfg(feature = "program")]

mod anti_aliasing;
mod deformation;
mod exposure;
mod motion;
#[allow(dead_code, reason = "the picture tests' stages, of which a few are needed")]
#[path = "../pictures/sets.rs"]
mod sets;
#[path = "../support/mod.rs"]
mod support;
mod upscaling;

/// What nearly every test file uses.
mod prelude {
    pub use fastrand::Rng;
    pub use lucerna::glam::{DVec3, Quat, Vec2, Vec3, Vec4, dvec3, vec2, vec3};
    pub use lucerna::scene::*;
    pub use lucerna::{ToneMap, View};

    pub use crate::sets::*;
    pub use crate::support::shapes::*;
    pub use crate::support::*;
}
