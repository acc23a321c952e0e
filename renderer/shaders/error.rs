//! Why shaders could not be had.

use std::io;
use std::path::PathBuf;

/// A failure to compile or to load shaders. Nothing that is in use has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShaderError {
    /// The GLSL has a mistake.
    #[error("{messages}")]
    Compile {
        /// Where the first one is.
        file: String,
        /// Counted from 1. A missing function has none.
        line: Option<u32>,
        /// All that the compiler said, with one `file:line: error: ...` a line.
        messages: String,
    },
    /// A file or a folder could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A shader declares a resource that its pass does not give it.
    #[error("the shader {module} uses binding {binding} in a way that its pass does not provide")]
    Binding {
        /// The entry file and its variant.
        module: &'static str,
        /// The resource's number.
        binding: u32,
    },
    /// A material was given neither vertex nor surface code.
    #[error("a custom material needs vertex code or surface code")]
    NoCode,
    /// The bytes are not what was asked for, or are damaged.
    #[error("not {expected}, or a damaged one")]
    Format {
        /// What was asked for.
        expected: &'static str,
    },
    /// The file was compiled for other shaders than this build has.
    #[error("compiled for shader interface {found:016x}, and this build of Lucerna has {own:016x}: compile it again")]
    Interface {
        /// The file's.
        found: u64,
        /// This build's.
        own: u64,
    },
}
