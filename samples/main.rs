//! The `lucerna` program.

fn main() {}
