//! Files that are replaced only by complete ones, with errors that name them.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use lucerna::import;

pub struct OutputFile(import::OutputFile);

impl OutputFile {
    /// Fails now if the file could not be written later.
    pub fn new(path: &Path) -> Result<Self> {
        import::OutputFile::new(path).map(Self).with_context(|| failure(path))
    }

    /// Whether both name one file, however their folders are spelled.
    pub fn is_same(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|file| file.0.path());
        let folder = |path: &Path| path.with_file_name(".").canonicalize().ok();
        own.file_name() == other.file_name() && folder(own) == folder(other)
    }

    pub fn write(&self, contents: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
        self.0.write(contents).with_context(|| failure(self.0.path()))
    }
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
