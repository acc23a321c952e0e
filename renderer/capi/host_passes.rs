//! What the host's own passes need: the renderer's bindings and images, and calls back for its draws.

use std::ffi::{c_char, c_void};

use ash::vk;
use smallvec::SmallVec;

use super::frames::{LucResource, RESOURCES};
use super::pointers::*;
use super::renderer::RENDERERS;
use super::status::{LucStatus, guard};
use super::values::{LucBool, LucNode, LucRenderer};
use super::vulkan::*;
use crate::{HostDraw, HostPass, StageImage, glsl_include, host_bindings};

/// The source of "lucerna.glsl" or of another include, for a shader compiler's callback.
///
/// The text is never freed, and has no zero at its end. The same files are installed in share/lucerna/glsl.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_glsl_include(
    name: *const c_char,
    source: *mut *const c_char,
    length: *mut usize,
) -> LucStatus {
    guard(|| {
        let (name, source, length) = (text(name, "name")?, Out::new(source, "source")?, Out::new(length, "length")?);
        let found =
            glsl_include(name).ok_or_else(|| LucStatus::BadValue.because(format_args!("{name} is no include")))?;
        source.put(found.as_ptr().cast()).and(length.put(found.len()))
    })
}

/// Lists the bindings that "lucerna.glsl" reads in set 0. There are at most 32, so they can be pushed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_host_bindings(
    bindings: *mut VkDescriptorSetLayoutBinding,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    guard(|| put_list(host_bindings().iter().copied(), (bindings, capacity), count))
}

/// Lists a write for each of those that the view's stages have given a resource so far.
///
/// Push them, or give each a set. What they point to holds until the next call on the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_descriptor_writes(
    renderer: LucRenderer,
    writes: *mut VkWriteDescriptorSet,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    renderer.inspect(|frame| put_list(frame.descriptor_writes(), (writes.cast(), capacity), count))
}

/// One of the renderer's images, which lives until the frame has retired. It has one mipmap, and can be sampled.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucStageImage {
    /// The struct's size in bytes.
    pub size: usize,
    /// The image.
    pub image: VkImage,
    /// A view of all of it.
    pub view: VkImageView,
    /// Its format.
    pub format: VkFormat,
    /// The layout that it is in. A host that changes it puts it back before its next call.
    pub layout: VkImageLayout,
    /// Its width and height in texels. A view's pixels start at its top left corner.
    pub extent: [u32; 2],
}

versioned!(LucStageImage);

/// Fills `image`, whose size is set, with an image of the view that was begun, once a stage has written it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_image(
    renderer: LucRenderer,
    resource: LucResource,
    image: *mut LucStageImage,
) -> LucStatus {
    renderer.inspect(|frame| {
        let resource = choose(resource, RESOURCES, "resource")?;
        let absent = || LucStatus::OutOfOrder.because(format_args!("no stage has written an image of {resource:?}"));
        let StageImage { image: raw, view, format, size: extent, layout } = frame.image(resource).ok_or_else(absent)?;
        put_versioned(image, LucStageImage { image: raw, view, format, layout, extent, ..zeroed() })
    })
}

/// Calls `draw` in a render pass over the resolved view, unless that has no pixels, with the descriptor writes.
///
/// The attachments are the HDR image and, read-only, the depth. Viewport and scissor are set. `draw` must not throw,
/// nor call this renderer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_draw_over(
    renderer: LucRenderer,
    draw: Option<unsafe extern "C" fn(user: *mut c_void, writes: *const VkWriteDescriptorSet, count: u32)>,
    user: *mut c_void,
) -> LucStatus {
    guard(|| {
        let draw = draw.ok_or_else(|| LucStatus::BadPointer.because("`draw` is null"))?;
        renderer.record(|frame| {
            frame.draw_over(|frame| {
                let writes: SmallVec<[vk::WriteDescriptorSet; 32]> = frame.descriptor_writes().collect();
                draw(user, writes.as_ptr().cast(), writes.len() as u32);
            })
        })
    })
}

/// Where shaders find a shown light, until it is edited.
///
/// `index` is that in the light tables, or `UINT32_MAX` for a directional or an ambient light. `extra` is what
/// `light_parameter` takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_light_location(
    renderer: LucRenderer,
    light: LucNode,
    index: *mut u32,
    extra: *mut u32,
) -> LucStatus {
    renderer.inspect(|frame| {
        let (index, extra) = (Out::new(index, "index")?, Out::new(extra, "extra")?);
        frame.scene.require_light(light.id())?;
        let location =
            frame.light_location(light.id()).ok_or_else(|| LucStatus::BadValue.because("the light is hidden"))?;
        index.put(location.index.unwrap_or(u32::MAX)).and(extra.put(location.extra))
    })
}

/// A request to draw one object that has `drawn_by_host`. Depth is `D32_SFLOAT`, tested with `GREATER_OR_EQUAL`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucHostDraw {
    /// The struct's size in bytes.
    pub size: usize,
    /// It is in a render pass, with viewport and scissor set. Leave those two as they are.
    pub commands: VkCommandBuffer,
    /// The object's node.
    pub node: LucNode,
    /// True for a shadow map, which has only depth and takes both faces. False for the G-buffer, whose one colour
    /// attachment is `R32G32B32A32_UINT`.
    pub is_shadow: LucBool,
    /// Whether the pipeline must clamp depth.
    pub clamp_depth: LucBool,
    /// How the G-buffer sees a triangle's front.
    pub front_face: VkFrontFace,
    /// For `Fragment::surface` in GLSL.
    pub surface: u32,
    /// From the node's space to Vulkan's clip space, column by column.
    pub clip_from_local: [f32; 16],
    /// From the node's space to the world's axes, with the origin at the camera or at the shadow map's anchor.
    pub relative_from_local: [f32; 16],
}

impl From<&HostDraw> for LucHostDraw {
    fn from(it: &HostDraw) -> Self {
        Self {
            size: size_of::<Self>(),
            commands: it.commands,
            node: it.node.into(),
            is_shadow: matches!(it.pass, HostPass::Shadow { .. }).into(),
            clamp_depth: (it.pass == HostPass::Shadow { clamp_depth: true }).into(),
            front_face: it.front_face,
            surface: it.surface,
            clip_from_local: it.clip_from_local.to_cols_array(),
            relative_from_local: it.relative_from_local.to_cols_array(),
        }
    }
}

/// Has later frames call `draw` for each of the host's objects that is in a view or in a stale part of a shadow map.
///
/// It must not throw, nor call this renderer; it may read the scene. With null, the default, they are not drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_set_host_draws(
    renderer: LucRenderer,
    draw: Option<unsafe extern "C" fn(user: *mut c_void, draw: *const LucHostDraw)>,
    user: *mut c_void,
) -> LucStatus {
    guard(|| {
        let call = move |asked: &HostDraw| draw.into_iter().for_each(|draw| draw(user, &asked.into()));
        RENDERERS.lease(renderer.bits)?.set_host_draws(std::rc::Rc::new(call))
    })
}
