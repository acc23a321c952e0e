//! The CPU queries, against formulas, sampling and linear scans.

mod index;
mod probe;
mod range;
mod reach;
mod sight;
mod support;
mod volumes;
