//! What picture tests share: a validated device, a scene that remembers its vertices, and a float64 ray caster that
//! evaluates the light model without any of the renderer's code.

#![allow(dead_code, unused_imports, reason = "each test target uses a part of this")]

mod compare;
mod gpu;
mod lighting;
mod rays;
mod reference;
#[path = "../../samples/scenes/shapes.rs"]
pub mod shapes;
mod stage;
mod surface;
mod viewpoint;

pub use compare::{Agreement, assert_close, assert_same, count, differing, energy, image_of};
pub use gpu::Gpu;
pub use reference::Reference;
pub use stage::{Stage, fresh_copy, look, matte};
pub use surface::{decode_srgb, encode_srgb};

/// What a test returns, so that it can use `?`.
pub type Outcome<T = ()> = anyhow::Result<T>;
/// Radiance at each pixel's centre.
pub type Picture = lucerna::host::Image<lucerna::glam::Vec3>;
