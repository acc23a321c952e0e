//! The importer, on files that the tests write.
#![cfg(feature = "import")]

mod bad_input;
mod containers;
mod file;
mod geometry;
mod keys;
mod materials;
mod nodes;
#[cfg(feature = "host")]
mod pictures;
mod real_files;
mod secondary;
