//! Recording a frame, whole or stage by stage.

use ash::vk::Handle;

use super::pointers::*;
use super::renderer::RENDERERS;
use super::status::{Failure, LucStatus, Outcome, guard};
use super::values::{LucRenderer, LucScene, LucView};
use super::views::VIEWS;
use super::vulkan::*;
use crate::{Error, Frame, Resource, Stage, Target};

/// A part of a view's rendering. `luc_frame_render` records them in this order.
pub type LucStage = u32;
/// Culls and draws the opaque objects.
pub const LUC_STAGE_GBUFFER: LucStage = 0;
/// Bins the lights into tiles. It has only compute work.
pub const LUC_STAGE_LIGHT_CULLING: LucStage = 1;
/// Redraws the stale parts of shadow maps. It may come first.
pub const LUC_STAGE_SHADOWS: LucStage = 2;
/// Lights the G-buffer.
pub const LUC_STAGE_RESOLVE: LucStage = 3;
/// Draws blended surfaces, lines and points. It may be left out.
pub const LUC_STAGE_TRANSPARENTS: LucStage = 4;
/// Anti-aliasing and exposure. It may be left out.
pub const LUC_STAGE_POST: LucStage = 5;

fn stage_of(stage: LucStage) -> Outcome<Stage> {
    use Stage::*;
    choose(stage, &[GBuffer, LightCulling, Shadows, Resolve, Transparents, Post], "stage")
}

/// Something that a stage hands to later ones, and to the host.
pub type LucResource = u32;
/// Reversed depth, 0 where nothing was drawn.
pub const LUC_RESOURCE_DEPTH: LucResource = 0;
/// Colours, normals and materials, as `gbuffer.glsl` packs them.
pub const LUC_RESOURCE_GBUFFER: LucResource = 1;
/// The lights of each tile, in buffers.
pub const LUC_RESOURCE_TILE_LISTS: LucResource = 2;
/// The atlas of all shadow maps.
pub const LUC_RESOURCE_SHADOW_MAPS: LucResource = 3;
/// Exposed radiance.
pub const LUC_RESOURCE_HDR: LucResource = 4;
/// From each pixel to where its surface was in the view's last frame, in pixels with +Y down, free of jitter.
pub const LUC_RESOURCE_MOTION_VECTORS: LucResource = 5;
/// One pixel with the metered exposure.
pub const LUC_RESOURCE_EXPOSURE: LucResource = 6;

/// cbindgen:ignore
pub(super) const RESOURCES: &[Resource] = &[
    Resource::Depth,
    Resource::GBuffer,
    Resource::TileLists,
    Resource::ShadowMaps,
    Resource::Hdr,
    Resource::MotionVectors,
    Resource::Exposure,
];

/// What a stage reads and writes, for the host's render graph. Each mask has bit `1 << resource` for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_stage_uses(stage: LucStage, reads: *mut u32, writes: *mut u32) -> LucStatus {
    guard(|| {
        let mask = |used: &[Resource]| used.iter().fold(0, |mask, &it| mask | 1 << constant_of(it, RESOURCES));
        let (stage, reads, writes) = (stage_of(stage)?, Out::new(reads, "reads")?, Out::new(writes, "writes")?);
        reads.put(mask(stage.reads())).and(writes.put(mask(stage.writes())))
    })
}

/// A host's image that takes a view's picture. The rest of the image is left as it is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucTarget {
    /// The struct's size in bytes.
    pub size: usize,
    /// It needs colour attachment usage, one mipmap, one layer and one sample.
    pub image: VkImage,
    /// A 2D view of it.
    pub view: VkImageView,
    /// The view's format. A float format gets linear values, and any other gets sRGB.
    pub format: VkFormat,
    /// Where the picture's top left corner goes, in pixels. Default: 0, 0.
    pub offset: [u32; 2],
    /// The layout that it is in. Default: undefined, for contents that do not matter.
    pub layout_in: VkImageLayout,
    /// The layout to leave it in. Default: that of a colour attachment.
    pub layout_out: VkImageLayout,
    /// Ignored.
    pub padding: u32,
}

impl Default for LucTarget {
    fn default() -> Self {
        Self { size: size_of::<Self>(), layout_out: VkImageLayout::COLOR_ATTACHMENT_OPTIMAL, ..zeroed() }
    }
}

versioned!(LucTarget);

fn no_frame() -> Failure {
    LucStatus::OutOfOrder.because("the renderer has no frame open")
}

pub(super) fn require_commands(commands: VkCommandBuffer) -> Outcome<VkCommandBuffer> {
    if commands.is_null() { Err(LucStatus::BadPointer.because("`commands` is null")) } else { Ok(commands) }
}

impl LucRenderer {
    /// The body of a call that reads the open frame, which stays where it is.
    pub(super) fn inspect(self, read: impl FnOnce(&Frame) -> Outcome) -> LucStatus {
        guard(|| read(&RENDERERS.lease(self.bits)?.frame.as_ref().ok_or_else(no_frame)?.0))
    }

    /// A failure that may have recorded half of something abandons the frame, and so does a panic.
    pub(super) fn record<T>(self, record: impl FnOnce(&mut Frame) -> Result<T, Error>) -> Outcome<T> {
        let mut entry = RENDERERS.lease(self.bits)?;
        let mut open = entry.frame.take().ok_or_else(no_frame)?;
        let outcome = record(&mut open.0).map_err(Failure::from);
        if !outcome.as_ref().is_err_and(|failure| failure.status() != LucStatus::OutOfOrder) {
            entry.frame = Some(open);
        }
        outcome
    }
}

/// Opens a frame, and records the upload of what changed in `scene`, which cannot be edited until the frame ends.
///
/// `commands` is recording, outside a render pass, and stays so until then. A call on the frame that fails with a bad
/// pointer, handle, size or order leaves it open. Other failures may abandon it, as `luc_frame_finish` then tells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_begin(
    renderer: LucRenderer,
    scene: LucScene,
    commands: VkCommandBuffer,
) -> LucStatus {
    guard(|| RENDERERS.lease(renderer.bits)?.begin(scene, require_commands(commands)?))
}

/// Records all stages of a view into its own HDR image, after its secondary views. A frame can have any number.
#[unsafe(no_mangle)]
pub extern "C" fn luc_frame_render(renderer: LucRenderer, view: LucView) -> LucStatus {
    guard(|| {
        let mut entry = VIEWS.lease(view.bits)?;
        renderer.record(|frame| frame.render(&mut entry.view))
    })
}

/// Renders a view's secondary views, and makes it the one that `luc_frame_record` works on.
#[unsafe(no_mangle)]
pub extern "C" fn luc_frame_begin_view(renderer: LucRenderer, view: LucView) -> LucStatus {
    guard(|| {
        let mut entry = VIEWS.lease(view.bits)?;
        renderer.record(|frame| frame.begin_view(&mut entry.view))
    })
}

/// Records one stage of the view that was begun.
///
/// The host's commands can go between stages with no barrier of their own. Stages leave all bound state undefined.
#[unsafe(no_mangle)]
pub extern "C" fn luc_frame_record(renderer: LucRenderer, stage: LucStage) -> LucStatus {
    guard(|| stage_of(stage).and_then(|stage| renderer.record(|frame| frame.record(stage))))
}

/// Records all that follows into another command buffer, which is submitted after the one before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_continue_in(renderer: LucRenderer, commands: VkCommandBuffer) -> LucStatus {
    guard(|| {
        let commands = require_commands(commands)?;
        renderer.record(|frame| {
            frame.continue_in(commands);
            Ok(())
        })
    })
}

/// Records the light culling stage for a compute queue, where it can run beside the shadow stage.
///
/// The host's semaphores make it run after the G-buffer stage, and before all that follows but the shadow stage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_cull_lights_in(renderer: LucRenderer, commands: VkCommandBuffer) -> LucStatus {
    guard(|| require_commands(commands).and_then(|commands| renderer.record(|frame| frame.cull_lights_in(commands))))
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_target_init(target: *mut LucTarget, size: usize) -> LucStatus {
    guard(|| init(target, size, Default::default()))
}

/// Tone-maps a view that this frame has rendered into the host's image, which must live until the frame has retired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_output(renderer: LucRenderer, view: LucView, target: *const LucTarget) -> LucStatus {
    guard(|| {
        let entry = VIEWS.share(view.bits)?;
        let LucTarget { image, view, format, offset, layout_in, layout_out, .. } = read_versioned(target, "target")?;
        if image.is_null() || view.is_null() {
            return Err(LucStatus::BadPointer.because("the target's image or view is null"));
        }
        let target = Target { image, view, format, offset, layout_in, layout_out };
        renderer.record(|frame| frame.output(&entry.view, &target))
    })
}

/// Ends the frame, and gives its number for `luc_renderer_retire`. Submit each such frame once, in order, to one queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_frame_finish(renderer: LucRenderer, frame: *mut u64) -> LucStatus {
    guard(|| {
        let (out, mut entry) = (Out::new(frame, "frame")?, RENDERERS.lease(renderer.bits)?);
        let open = entry.frame.take().ok_or_else(no_frame)?;
        let id = *entry.finished.insert(open.0.finish());
        out.put(id.0)
    })
}

/// Ends any open frame, whose commands must then not be submitted. The next frame makes up for it.
#[unsafe(no_mangle)]
pub extern "C" fn luc_frame_abandon(renderer: LucRenderer) -> LucStatus {
    guard(|| RENDERERS.lease(renderer.bits).map(|mut entry| entry.frame = None))
}
