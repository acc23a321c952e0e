//! photometry
