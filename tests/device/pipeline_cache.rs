//! The pipeline cache on disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use lucerna::host::{Vulkan, VulkanOptions};

use crate::prelude::*;

fn open_and_close(folder: &Path) -> Outcome {
    let options = VulkanOptions { validation: true, pipeline_cache: Some(folder.into()), ..VulkanOptions::default() };
    assert_ne!(Vulkan::new(&options)?.host_device().pipeline_cache, vk::PipelineCache::null());
    assert_eq!(options.messages.take(), [""; 0]);
    Ok(())
}

fn only_file(folder: &Path) -> Outcome<PathBuf> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    assert_eq!(files.len(), 1, "{files:?}");
    Ok(files[0].clone())
}

#[test]
fn a_sound_file_is_left_alone_and_any_other_is_replaced() -> Outcome {
    let folder = tempfile::tempdir()?;
    open_and_close(folder.path())?;
    let file = only_file(folder.path())?;
    let (sound, written) = (fs::read(&file)?, fs::metadata(&file)?.modified()?);
    open_and_close(folder.path())?;
    assert_eq!(fs::metadata(&file)?.modified()?, written);

    let mut flipped = sound.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for bytes in [&flipped[..], &sound[..20], &[], &[0xAB; 5000]] {
        fs::write(&file, bytes)?;
        open_and_close(folder.path())?;
        assert_eq!(fs::read(only_file(folder.path())?)?, sound);
    }
    // No folder can be made there.
    open_and_close(&file.join("below"))
}

#[test]
#[cfg(target_os = "linux")]
fn the_program_keeps_one_in_the_users_cache_folder() -> Outcome {
    let home = tempfile::tempdir()?;
    let folder = home.path().join("lucerna/pipelines");
    for flags in ["--no-pipeline-cache", "--validate"] {
        assert!(!folder.exists());
        let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
        command.args([flags, "render", "scopes", "--size", "8x8", "--out", "out.png"]).current_dir(home.path());
        let output = command.env("XDG_CACHE_HOME", home.path()).output()?;
        assert!(output.status.success(), "{output:?}");
    }
    only_file(&folder).map(drop)
}
