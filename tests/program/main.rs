//! The `lucerna` program as its users and their scripts meet it, and the hosts under it.
#![cfg(feature = "program")]

mod bench;
mod errors;
mod fixture;
mod host;
mod render;
mod secondary;
#[cfg(target_os = "linux")]
mod window;
