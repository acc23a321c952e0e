//! The C ABI, called as a C host calls it. `.ci/hosts` also builds the two C files here against the installed package.

#![cfg(all(feature = "program", feature = "capi"))]
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::undocumented_unsafe_blocks, reason = "every call is to C")]

mod calls;
mod effects;
#[path = "../../samples/hosts/rust/engine.rs"]
mod engine;
mod frames;
mod lending;
mod manual;
mod queries;
mod refusals;
mod twins;
