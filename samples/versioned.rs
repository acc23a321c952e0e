//! JSON files whose `format` field says how to read the rest.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
#[error("it has format {found}, and this version of lucerna reads format {known}")]
pub struct OtherFormat {
    found: u32,
    known: u32,
}

/// Fails with [`OtherFormat`] unless the two are equal.
pub fn require_format(found: u32, known: u32) -> Result<()> {
    ensure!(found == known, OtherFormat { found, known });
    Ok(())
}

pub fn read<T: DeserializeOwned>(path: &Path, format: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let attempt = || -> Result<T> {
        let text = std::fs::read_to_string(path)?;
        // Windows editors and shells may start a file with a byte-order mark.
        let text = text.trim_start_matches('\u{feff}');
        require_format(serde_json::from_str::<Header>(text)?.format, format)?;
        Ok(serde_json::from_str(text)?)
    };
    attempt().with_context(|| format!("cannot read {}", path.display()))
}
