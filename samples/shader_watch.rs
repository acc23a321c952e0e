//! Compiles a folder of shaders again whenever one of its files is saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use lucerna::shaders::{Compiler, ShaderError, Shaders};

const POLL_PERIOD: Duration = Duration::from_millis(150);

pub struct ShaderWatch(Receiver<Result<Shaders, ShaderError>>);

impl ShaderWatch {
    /// Compiles on a thread of its own, so that frames go on meanwhile.
    pub fn start(folder: &Path, compiler: Compiler) -> Result<Self> {
        ensure!(folder.is_dir(), "--shaders: {} is not a folder", folder.display());
        let (folder, (sender, receiver)) = (folder.to_owned(), mpsc::channel());
        let compiler = Compiler { folder: Some(folder.clone()), ..compiler };
        std::thread::Builder::new().name("shader watch".into()).spawn(move || {
            let (mut compiled, mut last_seen) = (None, stamps(&folder));
            loop {
                // An editor saves in several steps, so the files must hold still for one period.
                let seen = stamps(&folder);
                if seen == last_seen && compiled.as_ref() != Some(&seen) {
                    compiled = Some(seen.clone());
                    if sender.send(compiler.shaders()).is_err() {
                        return;
                    }
                }
                last_seen = seen;
                std::thread::sleep(POLL_PERIOD);
            }
        })?;
        Ok(Self(receiver))
    }

    /// The newest result since the last call.
    pub fn take(&self) -> Option<Result<Shaders, ShaderError>> {
        self.0.try_iter().last()
    }
}

/// Each file's name, time of change and size. Editors' hidden files change with every keystroke, and are left out.
fn stamps(folder: &Path) -> Vec<(PathBuf, SystemTime, u64)> {
    let entries = [folder, &folder.join("include")].map(Path::read_dir).into_iter().flatten().flatten().flatten();
    let stamp = |path: PathBuf| {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        Some((path, file.modified().ok()?, file.len()))
    };
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut stamps: Vec<_> = shown.filter_map(|entry| stamp(entry.path())).collect();
    stamps.sort_unstable();
    stamps
}
