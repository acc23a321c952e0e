//! Why a file was refused: the file, the item in it, and the cause.

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// Text from a file is cut to this many characters in a message.
const LONGEST_QUOTE: usize = 120;

/// A file that cannot be loaded. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportError {
    /// The scene file.
    pub path: PathBuf,
    /// Where in it, such as `mesh 3 "Door", primitive 0, accessor 12`. Empty for the file as a whole.
    pub item: String,
    /// What is wrong there.
    pub cause: String,
}

impl Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.item.is_empty() { "" } else { ": " };
        let line = format!("{}: {}{separator}{}", self.path.display(), self.item, self.cause);
        f.write_str(line.replace(char::is_control, " ").trim_end())
    }
}

impl std::error::Error for ImportError {}

/// An error on its way up, gathering the items that it lies in.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    /// Innermost first.
    items: Vec<String>,
    cause: String,
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn new(cause: impl Display) -> Self {
        Self { items: Vec::new(), cause: cause.to_string() }
    }

    pub fn at(mut self, item: impl Display) -> Self {
        self.items.push(item.to_string());
        self
    }

    pub fn with_remedy(self, remedy: &str) -> Self {
        Self { cause: format!("{}; {remedy}", self.cause), ..self }
    }

    pub fn in_file(mut self, path: &Path) -> ImportError {
        self.items.reverse();
        ImportError { path: path.into(), item: self.items.join(", "), cause: self.cause }
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Runs `work`, and blames `item` for its fault.
pub(super) fn within<T>(item: impl Display, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|fault| fault.at(item))
}

/// Runs another project's decoder, and turns its panic on damaged data into a fault.
pub(super) fn catching<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(Fault::new("its data is damaged")))
}

/// An entry of one of the file's lists: its kind, index and name.
#[derive(Clone, Copy)]
pub(super) struct Item<'a>(pub &'static str, pub usize, pub Option<&'a str>);

impl Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, self.1)?;
        self.2.map_or(Ok(()), |name| write!(f, " {}", quote(name)))
    }
}

pub(super) fn quote(text: &str) -> String {
    format!("{:?}", shorten(text))
}

pub(super) fn shorten(text: &str) -> String {
    text.char_indices().nth(LONGEST_QUOTE).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// Returns a fault with a formatted cause.
macro_rules! refuse {
    ($($cause:tt)*) => {
        return Err($crate::import::error::Fault::new(format_args!($($cause)*)))
    };
}

/// Refuses unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($cause:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            $crate::import::error::refuse!($($cause)*);
        }
    };
}

pub(super) use {ensure, refuse};
