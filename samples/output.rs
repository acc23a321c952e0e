//! Files that are checked before the work starts, and replaced only by complete ones.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub struct OutputFile(PathBuf);

impl OutputFile {
    /// Fails now if the file could not be written later.
    pub fn new(path: &Path) -> Result<Self> {
        // Through a link, the file that it leads to is replaced.
        let file = Self(if path.is_symlink() { path.canonicalize().unwrap_or(path.into()) } else { path.into() });
        file.temporary().with_context(|| file.failure())?;
        Ok(file)
    }

    /// Whether both name one file, however their folders are spelled.
    pub fn is_same(&self, other: &Self) -> bool {
        let folder = |file: &Self| file.0.with_file_name(".").canonicalize().ok();
        self.0.file_name() == other.0.file_name() && folder(self) == folder(other)
    }

    pub fn write(&self, contents: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
        let attempt = || -> Result<()> {
            let temporary = self.temporary()?;
            let mut writer = BufWriter::new(temporary.as_file());
            contents(&mut writer)?;
            writer.flush()?;
            drop(writer);
            temporary.persist(&self.0).map_err(|failure| failure.error)?;
            Ok(())
        };
        attempt().with_context(|| self.failure())
    }

    fn temporary(&self) -> Result<NamedTempFile> {
        let old = self.0.metadata().ok();
        ensure!(old.as_ref().is_none_or(|old| old.is_file()), "it is not a plain file");
        ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
        let folder = self.0.parent().context("it is not a file's name")?;
        // Made by hand, as the library's own files are for their owner alone.
        let temporary = tempfile::Builder::new().prefix(".lucerna").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.0.display())
    }
}
