//! Hosts of our own: a device, a headless runner and a window.
