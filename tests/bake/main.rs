//! Lightmaps and minimaps: baked, stored, applied, and made by the program.

#![cfg(feature = "program")]

mod applied;
mod command;
mod field;
mod files;
#[allow(dead_code, reason = "the program's tests use the rest")]
#[path = "../program/fixture.rs"]
mod fixture;
mod maps;
mod plans;
#[path = "../support/mod.rs"]
mod support;

/// What nearly every test file uses.
mod prelude {
    pub use lucerna::bake::{BakeError, BakePlan};
    pub use lucerna::glam::{DVec2, Quat, Vec3, dvec2, dvec3, vec3};
    pub use lucerna::scene::*;

    pub use crate::field::*;
    pub use crate::support::*;
}
