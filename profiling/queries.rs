//! Times queries.

fn main() {}
