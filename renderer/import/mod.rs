//! Reads glTF scene files.
