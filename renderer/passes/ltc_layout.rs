//! The shape of `ltc.bin`, which `cargo run --example fit_ltc` writes: layers of little-endian RGBA f16 texels.

/// Texels along each side of a layer: X is `sqrt(N.V)` and Y is `sqrt(lobe width)`, each from 0 to 1.
pub const LTC_SIZE: u32 = 32;

/// One layer a lobe: physical with a reflectance of 1, physical with one of 0.04, and classic.
pub const LTC_LAYERS: u32 = 3;
