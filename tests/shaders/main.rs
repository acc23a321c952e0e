//! Shaders that are compiled at run time, or ahead of it: other passes, custom materials and a light function.

#![cfg(feature = "program")]

mod code;
mod files;
mod lights;
mod materials;
mod reloading;
#[path = "../support/mod.rs"]
mod support;
