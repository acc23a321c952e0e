//! What a device must offer.
