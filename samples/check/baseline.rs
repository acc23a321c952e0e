//! What a case rendered, on disk: `NAME.png` and `NAME.json`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::flip::Picture;
use crate::output::OutputFile;
use crate::versioned;

/// Rises when a field changes its meaning or goes, or a case is rendered in another way.
pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Facts {
    pub format: u32,
    pub device: String,
    pub driver: String,
    pub exposure: f32,
    /// For each, less is better.
    pub counters: BTreeMap<String, f64>,
}

pub struct Recording {
    pub picture: Picture,
    pub facts: Facts,
}

/// The path of both files, less their extensions.
pub struct Baseline(pub PathBuf);

impl Baseline {
    /// `None` if either file is missing.
    pub fn read(&self) -> Result<Option<Recording>> {
        let [picture, facts] = self.files();
        let facts = facts.exists().then(|| versioned::read(&facts, FORMAT)).transpose()?;
        let facts = facts.filter(|_| picture.exists());
        facts.map(|facts| Ok(Recording { picture: Picture::read(&picture)?, facts })).transpose()
    }

    pub fn write(&self, recording: &Recording) -> Result<()> {
        if let Some(folder) = self.0.parent() {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let [picture, facts] = self.files();
        let (picture, facts) = (OutputFile::new(&picture)?, OutputFile::new(&facts)?);
        picture.write(|out| Ok(out.write_all(&recording.picture.png)?))?;
        facts.write(|out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(&recording.facts)?)?))
    }

    fn files(&self) -> [PathBuf; 2] {
        ["png", "json"].map(|extension| self.0.with_added_extension(extension))
    }
}
