//! What a host's own passes need to read a view and its lights.

use std::sync::LazyLock;

use ash::vk;

use crate::gpu::{Attachments, Image, descriptor_type};
use crate::scene::NodeId;
use crate::shaders::{SOURCES, built_in, spirv};
use crate::shared::BIND_COUNTERS;
use crate::{Error, Frame, Resource, Stage};

/// The source of `lucerna.glsl`, or of another of the renderer's includes, for a shader compiler's include callback.
pub fn glsl_include(name: &str) -> Option<&'static str> {
    glsl_includes().find(|include| include.0 == name).map(|include| include.1)
}

/// Each include's name and source, for a host that compiles its shaders ahead of time.
pub fn glsl_includes() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCES.iter().filter_map(|&(path, text)| Some((path.strip_prefix("include/")?, text)))
}

/// The bindings that `lucerna.glsl` reads in set 0, for all shader stages. There are few enough to push.
pub fn host_bindings() -> &'static [vk::DescriptorSetLayoutBinding<'static>] {
    static BINDINGS: LazyLock<Vec<vk::DescriptorSetLayoutBinding>> = LazyLock::new(|| {
        let any = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(vk::ShaderStageFlags::ALL);
        let found = spirv::interface(built_in::HOST_PROBE_COMP.spirv).bindings.into_iter();
        let read = found.filter(|&(number, _)| number != BIND_COUNTERS);
        read.filter_map(|(number, kind)| Some(any.binding(number).descriptor_type(descriptor_type(kind?)))).collect()
    });
    &BINDINGS
}

/// Where shaders find one light. It can change whenever the light is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightLocation {
    /// Its index in `lights`, `light_positions` and `light_axes`. A directional or ambient light has none.
    pub index: Option<u32>,
    /// What `light_parameter` takes.
    pub extra: u32,
}

/// One of the renderer's images, which lives until the frame has retired. It has one mipmap, and can be sampled.
#[derive(Clone, Copy, Debug)]
pub struct StageImage {
    /// The image.
    pub image: vk::Image,
    /// A view of all of it.
    pub view: vk::ImageView,
    /// Its format.
    pub format: vk::Format,
    /// Its width and height in texels. A view's pixels start at its top left corner.
    pub size: [u32; 2],
    /// The layout that it is in. A host that changes it puts it back before its next call.
    pub layout: vk::ImageLayout,
}

impl From<&Image> for StageImage {
    fn from(image: &Image) -> Self {
        let (format, size) = (image.shape.format, image.shape.size);
        Self { image: image.raw(), view: image.view(), format, size, layout: image.layout() }
    }
}

impl Frame<'_> {
    /// A write for each of the [`host_bindings`] that the view's stages have given a resource so far.
    ///
    /// Push them, or give each a set of your own. They hold until the next stage, and cost no allocation.
    pub fn descriptor_writes(&self) -> impl Iterator<Item = vk::WriteDescriptorSet<'_>> {
        host_bindings().iter().filter_map(|binding| self.commands.as_ref()?.descriptor_write(binding))
    }

    /// An image of the view that was begun, once a stage has written it. The tiles' lists are in no image.
    pub fn image(&self, resource: Resource) -> Option<StageImage> {
        self.recording.as_ref().filter(|recording| recording.progress.has(resource.source()))?;
        let state = self.renderer.views.last()?;
        Some(StageImage::from(match resource {
            Resource::Depth => &state.gbuffer.depth,
            Resource::GBuffer => &state.gbuffer.packed,
            Resource::ShadowMaps => self.renderer.passes.shadow.atlas(),
            Resource::Hdr => state.picture(),
            Resource::MotionVectors => state.past.motion.as_ref()?,
            Resource::Exposure => state.past.exposure()?,
            Resource::TileLists => return None,
        }))
    }

    /// Calls `draw` in a render pass over the resolved view, unless that has no pixels.
    ///
    /// The attachments are [`Resource::Hdr`] and, read-only, [`Resource::Depth`]. Viewport and scissor are set.
    /// With anti-aliasing, it must come before [`Stage::Post`].
    pub fn draw_over(&mut self, draw: impl FnOnce(&Self)) -> Result<(), Error> {
        let Some((recording, commands)) = self.recording.as_ref().zip(self.commands.as_mut()) else {
            return self.has_view.then_some(()).ok_or(Error::NoView);
        };
        let resolved = self.renderer.views.last().filter(|_| recording.progress.has(Stage::Resolve));
        let state = resolved.ok_or(Error::NotRendered)?;
        if state.past.picture().is_some() {
            return Err(Error::StageTooLate(Stage::Transparents));
        }
        let [width, height] = recording.view.size;
        let (colors, area) = (&[(state.hdr.view(), vk::AttachmentLoadOp::LOAD)], vk::Extent2D { width, height }.into());
        commands.transition(&state.hdr, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        commands.begin_rendering_over(&Attachments { colors, depth: None, area }, &state.gbuffer.depth);
        draw(self);
        if let Some(commands) = &mut self.commands {
            commands.end_rendering();
            commands.transition(&state.hdr, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            commands.yield_to_host();
        }
        Ok(())
    }

    /// Where a node's light is in the shaders' tables, if it has one and is shown.
    pub fn light_location(&self, node: NodeId) -> Option<LightLocation> {
        let lights = Some(&self.renderer.resident.lights).filter(|_| self.scene.contains(node))?;
        let index = lights.index(node.slot());
        let record = index.map(|index| lights.records.get(index));
        Some(LightLocation {
            index,
            extra: record.or(lights.globals.get(&node.slot()).map(|global| &global.record))?.extra,
        })
    }
}
