//! Rendered pictures against the light model's formulas and ray casts, and the counters of what a frame cost.

#![cfg(feature = "program")]

mod blending;
mod caches;
mod cascades;
mod conventions;
mod costs;
mod counters;
mod culling;
mod debug_views;
mod detail;
mod edits;
mod extremes;
mod hidden_panes;
mod lights;
mod local_shadows;
mod output;
mod panes;
mod perspectives;
mod reach;
mod rect_lights;
mod samples;
mod secondary;
mod secondary_costs;
mod sets;
mod shadow_rules;
mod shortcuts;
#[path = "../support/mod.rs"]
mod support;
mod surfaces;
mod transforms;
mod viewport;
mod visibility;

/// What nearly every test file uses.
mod prelude {
    pub use fastrand::Rng;
    pub use lucerna::glam::{DVec3, Quat, Vec2, Vec3, Vec4, dvec3, dvec4, vec2, vec3, vec4};
    pub use lucerna::scene::*;
    pub use lucerna::{RendererSettings, View};

    pub use crate::sets::*;
    pub use crate::support::shapes::*;
    pub use crate::support::*;
}
