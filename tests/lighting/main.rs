//! Environments, cookies and IES profiles: their pictures against formulas and integrals in float64, and their files.

#![cfg(feature = "program")]

mod environment;
#[allow(dead_code, reason = "a few of the importer's helpers are needed")]
#[path = "../import/file.rs"]
mod file;
mod files;
#[allow(dead_code, reason = "a few of the program's helpers are needed")]
#[path = "../program/fixture.rs"]
mod fixture;
mod ies;
mod integrals;
mod patterns;
mod program;
mod sky;
#[path = "../support/mod.rs"]
mod support;

/// What nearly every test file uses.
mod prelude {
    pub use std::f64::consts::{PI, TAU};
    pub use std::sync::Arc;

    pub use fastrand::Rng;
    pub use lucerna::View;
    pub use lucerna::glam::{DVec2, DVec3, Quat, Vec3, dvec2, dvec3, vec2, vec3};
    pub use lucerna::scene::*;

    pub use crate::support::shapes::*;
    pub use crate::support::*;

    /// An orthographic view of that height, from 10 away.
    pub fn parallel_view(side: u32, from: Vec3, height: f32) -> View {
        let place = Transform::from_translation(10.0 * from.as_dvec3()).facing(-from);
        View::new([side; 2], Camera::new(place, Projection::Orthographic { height, near: 0.1, far: 20.0 }))
    }

    #[track_caller]
    pub fn assert_within(case: &str, actual: Vec3, expected: DVec3, share: f64) {
        let is_near = (actual.as_dvec3() - expected).abs().cmple(expected * share + 0.002).all();
        assert!(is_near, "{case}: {actual}, where {expected} was expected");
    }
}
