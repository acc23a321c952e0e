//! The CPU queries, against formulas, sampling, linear scans and a rendered picture.

mod command;
mod index;
mod picture;
mod probe;
mod range;
mod reach;
mod sight;
mod support;
mod volumes;
