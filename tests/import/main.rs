//! The importer, on files that the tests write.
#![cfg(feature = "import")]

mod animation;
mod bad_input;
mod codecs;
mod containers;
mod deformation;
mod file;
mod geometry;
mod keys;
mod materials;
mod mutations;
mod nodes;
#[cfg(feature = "host")]
mod pictures;
mod real_files;
mod saving;
mod secondary;
