//! Fits the tables for rect lights.

fn main() {}
