//! What motion vectors, anti-aliasing and automatic exposure are told. `history.rs` keeps their images.

mod journal;
mod options;
mod take;

pub(crate) use self::journal::Journal;
pub use self::options::{AutoExposure, jitter_sequence};
pub(crate) use self::take::Take;
