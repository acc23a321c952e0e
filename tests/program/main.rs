//! The `lucerna` program as its users and their scripts meet it, and the hosts under it.
#![cfg(feature = "program")]

mod bench;
mod check;
mod compare;
mod errors;
mod faults;
mod fixture;
mod host;
#[cfg(target_os = "linux")]
mod manual;
mod measuring;
#[cfg(all(target_os = "linux", feature = "overlay"))]
mod overlay;
mod render;
mod secondary;
#[cfg(target_os = "linux")]
mod window;
