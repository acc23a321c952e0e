//! A pipeline cache that lasts from one run to the next, in a file for each device and driver.
//!
//! A cache only saves time, so no failure here is an error.

use std::io::Write;
use std::path::{Path, PathBuf};

use ash::vk;

/// A larger file is not read, so that the cache starts over once it has gathered that much.
const MOST_BYTES: u64 = 256 << 20;

pub(super) struct PipelineCache {
    pub handle: vk::PipelineCache,
    path: PathBuf,
    loaded: Vec<u8>,
}

impl PipelineCache {
    /// # Safety
    ///
    /// `properties` are those of `device`.
    pub unsafe fn open(device: &ash::Device, properties: &vk::PhysicalDeviceProperties, folder: &Path) -> Option<Self> {
        // What Vulkan puts first in a cache's data: its length, its version, and whose it is.
        let words = [32, 1, properties.vendor_id, properties.device_id].map(u32::to_le_bytes);
        let header = [words.as_flattened(), &properties.pipeline_cache_uuid].concat();
        let path = folder.join(format!("{:016x}.bin", checksum(&header)));
        let loaded = read(&path).filter(|data| data.starts_with(&header)).unwrap_or_default();
        log::debug!("{}: {} bytes of pipelines were read", path.display(), loaded.len());
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&loaded);
        // SAFETY: the data is empty, or what this driver gave for this device.
        let handle = unsafe { device.create_pipeline_cache(&info, None) }.ok()?;
        Some(Self { handle, path, loaded })
    }

    /// Saves it if it has changed, and destroys it.
    ///
    /// # Safety
    ///
    /// It was opened on `device`, and nothing uses it any more.
    pub unsafe fn close(self, device: &ash::Device) {
        // SAFETY: the caller vouches for both.
        let data = unsafe {
            let data = device.get_pipeline_cache_data(self.handle);
            device.destroy_pipeline_cache(self.handle, None);
            data
        };
        if let Some(Err(error)) = data.ok().filter(|data| *data != self.loaded).map(|data| write(&self.path, &data)) {
            log::info!("{}: the pipeline cache was not saved: {error}", self.path.display());
        }
    }
}

/// Drivers trust a cache's data, so a file starts with a checksum of it.
fn checksum(data: &[u8]) -> u64 {
    crate::shaders::checksum::checksum(data.iter().copied())
}

fn read(path: &Path) -> Option<Vec<u8>> {
    std::fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MOST_BYTES)?;
    let bytes = std::fs::read(path).ok()?;
    let (sum, data) = bytes.split_first_chunk()?;
    (u64::from_le_bytes(*sum) == checksum(data)).then(|| data.to_vec())
}

/// Another run reads the old file or the new one, never a part.
fn write(path: &Path, data: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&checksum(data).to_le_bytes())?;
    file.write_all(data)?;
    file.persist(path)?;
    Ok(())
}
