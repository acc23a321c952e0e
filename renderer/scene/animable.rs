//! animable
