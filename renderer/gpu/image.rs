//! Images, with their views and their current layout.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk;

use super::device::Garbage;
use super::memory::Held;
use super::{Device, LentImage, MemoryRequest};
use crate::Error;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ImageShape {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub levels: u32,
    /// `Some` makes it an array image.
    pub layers: Option<u32>,
}

impl ImageShape {
    pub fn flat(size: [u32; 2], format: vk::Format) -> Self {
        Self { size, format, levels: 1, layers: None }
    }

    pub(super) fn range(&self) -> vk::ImageSubresourceRange {
        let is_depth = self.format == vk::Format::D32_SFLOAT;
        let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(self.levels)
            .layer_count(self.layers.unwrap_or(1))
    }
}

pub(crate) struct Image {
    device: Arc<Device>,
    pub shape: ImageShape,
    pub(super) raw: vk::Image,
    /// The whole image, and then each layer of an array that is drawn to.
    views: Vec<vk::ImageView>,
    /// As of the commands recorded so far.
    pub(super) layout: Cell<vk::ImageLayout>,
    memory: Option<Held>,
}

impl Image {
    pub fn new(
        device: &Arc<Device>,
        name: &'static str,
        shape: ImageShape,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self, Error> {
        Self::with_sharing(device, name, shape, usage, false)
    }

    /// A `shared` image may be used by the host's compute queue too.
    pub fn with_sharing(
        device: &Arc<Device>,
        name: &'static str,
        shape: ImageShape,
        usage: vk::ImageUsageFlags,
        shared: bool,
    ) -> Result<Self, Error> {
        let (sharing, families) = if shared { device.sharing() } else { Default::default() };
        let ([width, height], range) = (shape.size, shape.range());
        Error::check_limit(name, width.max(height).into(), device.limits.max_image_dimension2_d.into())?;
        Error::check_limit(name, range.layer_count.into(), device.limits.max_image_array_layers.into())?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(shape.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(shape.levels)
            .array_layers(range.layer_count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .sharing_mode(sharing)
            .queue_family_indices(families)
            .usage(usage | vk::ImageUsageFlags::SAMPLED);
        // SAFETY: the size is within the device's limits, our formats are ones that Vulkan requires for their uses,
        // and the memory is bound once, as the image requires it, before views are made.
        unsafe {
            let raw = device.raw.create_image(&info, None)?;
            let layout = Cell::new(vk::ImageLayout::UNDEFINED);
            let mut image = Self { device: device.clone(), shape, raw, views: Vec::new(), layout, memory: None };
            let requirements = device.raw.get_image_memory_requirements(raw);
            let request = MemoryRequest { purpose: name, requirements, mapped: false, linear: false };
            let Held { memory, .. } = image.memory.insert(device.allocate(&request)?);
            device.raw.bind_image_memory(raw, memory.memory, memory.offset)?;
            device.name(raw, name);

            let whole =
                if shape.layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
            let drawn = shape.layers.filter(|_| usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT));
            let layers = (0..drawn.unwrap_or(0))
                .map(|layer| (vk::ImageViewType::TYPE_2D, range.base_array_layer(layer).layer_count(1)));
            for (kind, range) in [(whole, range)].into_iter().chain(layers) {
                let info = vk::ImageViewCreateInfo::default().image(raw).view_type(kind).format(shape.format);
                let view = device.raw.create_image_view(&info.subresource_range(range), None)?;
                device.name(view, name);
                image.views.push(view);
            }
            Ok(image)
        }
    }

    pub fn raw(&self) -> vk::Image {
        self.raw
    }

    pub fn layout(&self) -> vk::ImageLayout {
        self.layout.get()
    }

    /// The host's image, which can only be bound. Its shape is not known.
    pub fn lent(device: &Arc<Device>, LentImage { view, layout }: LentImage) -> Self {
        let (shape, raw) = (ImageShape::flat([1, 1], vk::Format::UNDEFINED), vk::Image::null());
        Self { device: device.clone(), shape, raw, views: vec![view], layout: Cell::new(layout), memory: None }
    }

    pub fn view(&self) -> vk::ImageView {
        self.views[0]
    }

    pub fn layer_view(&self, layer: u32) -> vk::ImageView {
        self.views[1 + layer as usize]
    }

    /// Lets the next transition throw the contents away.
    pub fn discard_contents(&self) {
        self.layout.set(vk::ImageLayout::UNDEFINED);
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if self.raw == vk::Image::null() {
            return;
        }
        for &view in &self.views {
            self.device.discard(Garbage::ImageView(view));
        }
        self.device.discard(Garbage::Image(self.raw));
        self.memory.take().into_iter().for_each(|memory| self.device.discard(Garbage::Memory(memory)));
    }
}
