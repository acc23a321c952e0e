//! Files that are checked before the work starts, and replaced only by complete ones.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file to write. Its contents go to a temporary file beside it, which then takes its place and its permissions.
pub struct OutputFile(PathBuf);

impl OutputFile {
    /// Fails now if the file could not be written later. Through a link, the file that it leads to is replaced.
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = Self(if path.is_symlink() { path.canonicalize().unwrap_or(path.into()) } else { path.into() });
        file.temporary()?;
        Ok(file)
    }

    /// The file that is replaced.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Replaces the file with what `contents` writes, unless that fails.
    pub fn write<T, E: From<io::Error>>(
        &self,
        contents: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
    ) -> Result<T, E> {
        let temporary = self.temporary()?;
        let mut writer = BufWriter::new(temporary.as_file());
        let outcome = contents(&mut writer)?;
        writer.flush()?;
        drop(writer);
        temporary.persist(&self.0).map_err(|failure| failure.error)?;
        Ok(outcome)
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let old = self.0.metadata().ok();
        let folder = match (&old, self.0.parent()) {
            (Some(old), _) if !old.is_file() => Err("it is not a plain file"),
            (Some(old), _) if old.permissions().readonly() => Err("it is read-only"),
            (_, folder) => folder.ok_or("it is not a file's name"),
        };
        let folder = folder.map_err(io::Error::other)?;
        // Made by hand, as the library's own files are for their owner alone.
        let temporary = tempfile::Builder::new().prefix(".lucerna").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }
}
