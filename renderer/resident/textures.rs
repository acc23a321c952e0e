//! An image for each texture.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk::{self, Format};

use super::assets::PIECE_BYTES;
use super::slot_entry;
use crate::Error;
use crate::gpu::{Capability, Device, Image, ImageShape, Lease, LentImage, Uploads};
use crate::scene::{ColorSpace, Texture, TextureFormat, TextureId};

/// Making an image takes about as long as copying this many bytes.
const IMAGE_COST: u64 = 16 << 10;

struct Entry {
    id: TextureId,
    image: Image,
    /// The mipmap that is being uploaded, and how many of its rows of blocks have been. None once it is resident.
    progress: Option<(usize, u32)>,
    bytes: u64,
    _lease: Option<Arc<Lease>>,
}

pub struct Textures {
    device: Arc<Device>,
    /// By slot.
    entries: Vec<Option<Entry>>,
    /// Removed ones, which go a few at a time: giving memory back takes time too.
    leaving: VecDeque<Entry>,
    has_warned: bool,
}

impl Textures {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), entries: Vec::new(), leaving: VecDeque::new(), has_warned: false }
    }

    /// A texture's image, once it is resident.
    pub fn get(&self, id: TextureId) -> Option<&Image> {
        let entry = self.entries.get(id.slot() as usize)?.as_ref()?;
        (entry.id == id && entry.progress.is_none()).then_some(&entry.image)
    }

    pub fn has_begun(&self, id: TextureId) -> bool {
        matches!(self.entries.get(id.slot() as usize), Some(Some(entry)) if entry.id == id)
    }

    /// Empties a slot, which `successor` now has in the scene.
    pub fn remove(&mut self, slot: u32, successor: Option<TextureId>) {
        let old = slot_entry(&mut self.entries, slot).take();
        self.leaving.extend(old.filter(|old| Some(old.id) != successor && old.bytes > 0));
    }

    /// Frees removed images, until they come to `bytes`.
    pub fn free(&mut self, bytes: u64) {
        let mut freed = 0;
        while freed <= bytes
            && let Some(entry) = self.leaving.pop_front()
        {
            freed += entry.bytes;
        }
    }

    pub fn add_lent(&mut self, id: TextureId, lent: LentImage, lease: &Arc<Lease>) {
        let image = Image::lent(&self.device, lent);
        self.entries[id.slot() as usize] =
            Some(Entry { id, image, progress: None, bytes: 0, _lease: Some(lease.clone()) });
    }

    /// Spends `room` on more of a texture. True if no more is to be done for it.
    pub fn upload(
        &mut self,
        (id, texture): (TextureId, &Texture),
        uploads: &mut Uploads,
        room: &mut u64,
    ) -> Result<bool, Error> {
        let is_decoded = texture.format() != TextureFormat::Rgba8 && !self.device.has(Capability::TextureCompressionBc);
        let format = if is_decoded { TextureFormat::Rgba8 } else { texture.format() };
        let entry = match &mut self.entries[id.slot() as usize] {
            Some(entry) => entry,
            None if texture.is_external() => return Ok(true),
            none => {
                if is_decoded && !std::mem::replace(&mut self.has_warned, true) {
                    let message =
                        format_args!("textureCompressionBC is not enabled, so compressed textures are decoded");
                    self.device.log(log::Level::Warn, message);
                }
                let shape = ImageShape::flat(texture.size(0), vulkan_format(format, texture.color_space()));
                let shape = ImageShape { levels: texture.levels().len() as u32, ..shape };
                let image = Image::new(&self.device, "texture", shape, vk::ImageUsageFlags::TRANSFER_DST)?;
                *room = room.saturating_sub(IMAGE_COST).max(1);
                let bytes = format.bytes_for(texture.size(0)) as u64;
                none.insert(Entry { id, image, progress: Some((0, 0)), bytes, _lease: None })
            }
        };
        let side = texture.format().block_side();
        while *room > 0
            && let Some((level, sent)) = entry.progress
        {
            let [width, height] = texture.size(level);
            let row_bytes = format.bytes_for([width, side]) as u64;
            let end = (sent + (PIECE_BYTES.min(*room) / row_bytes).max(1) as u32).min(height.div_ceil(side));
            let bytes =
                if is_decoded { texture.rgba_rows(level, sent..end) } else { texture.rows(level, sent..end).into() };
            uploads.write_rows(&entry.image, level as u32, sent * side..(end * side).min(height), &bytes)?;
            *room = room.saturating_sub(bytes.len() as u64);
            let next = if end * side < height { (level, end) } else { (level + 1, 0) };
            entry.progress = (next.0 < texture.levels().len()).then_some(next);
            if entry.progress.is_none() {
                uploads.transition(&entry.image, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            }
        }
        Ok(entry.progress.is_none())
    }
}

fn vulkan_format(format: TextureFormat, color_space: ColorSpace) -> Format {
    let [linear, srgb] = match format {
        TextureFormat::Rgba8 => [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB],
        TextureFormat::Bc1 => [Format::BC1_RGBA_UNORM_BLOCK, Format::BC1_RGBA_SRGB_BLOCK],
        TextureFormat::Bc3 => [Format::BC3_UNORM_BLOCK, Format::BC3_SRGB_BLOCK],
        TextureFormat::Bc4 => [Format::BC4_UNORM_BLOCK; 2],
        TextureFormat::Bc5 => [Format::BC5_UNORM_BLOCK; 2],
        TextureFormat::Bc7 => [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
    };
    if color_space == ColorSpace::Srgb { srgb } else { linear }
}
