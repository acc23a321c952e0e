//! Bakes lightmaps and minimaps.
