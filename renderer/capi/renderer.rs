//! Renderers, each with the frame that it has open.

use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use super::device::LucDevice;
use super::pointers::*;
use super::registry::Registry;
use super::scene::{SCENES, SceneEntry};
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucRenderer, LucScene};
use super::vulkan::{VkCommandBuffer, VkFormat};
use crate::{Frame, FrameId, HostDraw, Renderer, RendererSettings};

/// A frame, and the scene that it borrows. The frame is dropped first.
pub(super) type OpenFrame = (Frame<'static>, Arc<SceneEntry>);

pub(super) struct RendererEntry {
    /// While there is one, it alone may touch the renderer.
    pub frame: Option<OpenFrame>,
    /// Owned. A `Box` would claim to be the only way to it.
    renderer: NonNull<Renderer>,
    host_draws: Rc<dyn Fn(&HostDraw)>,
    /// The newest that was finished.
    pub finished: Option<FrameId>,
}

// SAFETY: it owns what it points to, and a renderer is `Send`. The host is told that its callback may change threads.
unsafe impl Send for RendererEntry {}
// SAFETY: it is only ever leased, and never shared.
unsafe impl Sync for RendererEntry {}

const _: fn() = || {
    fn can_change_threads<T: Send>() {}
    can_change_threads::<Renderer>();
};

impl RendererEntry {
    fn renderer(&mut self) -> Outcome<&mut Renderer> {
        if self.frame.is_some() {
            return Err(LucStatus::Busy.because("the renderer has a frame open: finish or abandon it first"));
        }
        // SAFETY: no frame borrows it.
        Ok(unsafe { self.renderer.as_mut() })
    }

    pub fn set_host_draws(&mut self, draw: Rc<dyn Fn(&HostDraw)>) -> Outcome {
        self.renderer()?;
        self.host_draws = draw;
        Ok(())
    }

    pub unsafe fn begin(&mut self, scene: LucScene, commands: VkCommandBuffer) -> Outcome {
        self.renderer()?;
        let scene = SCENES.share(scene.bits)?;
        // What the frame borrows is on the heap, and no call can change or drop it while the frame is open.
        let frame = self.renderer.as_mut().begin_frame(&(*Arc::as_ptr(&scene)).scene, commands)?;
        self.frame = Some((frame.with_host_draws(&*Rc::as_ptr(&self.host_draws)), scene));
        Ok(())
    }
}

impl Drop for RendererEntry {
    fn drop(&mut self) {
        self.frame = None;
        // SAFETY: it came from a box, and nothing borrows it now.
        drop(unsafe { Box::from_raw(self.renderer.as_ptr()) });
    }
}

pub(super) static RENDERERS: Registry<RendererEntry> = Registry::new("renderer");

impl LucRenderer {
    /// The body of a call that needs the renderer with no frame open.
    pub(super) fn between_frames(self, call: impl FnOnce(&mut Renderer) -> Outcome) -> LucStatus {
        guard(|| call(RENDERERS.lease(self.bits)?.renderer()?))
    }
}

/// What applies to all of a renderer's views.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucRendererSettings {
    /// The struct's size in bytes.
    pub size: usize,
    /// The bytes of new meshes and textures that one frame copies. Larger ones take several frames. Default: 4 MiB.
    pub upload_budget: u64,
    /// A view's local lights share this many shadow texels squared, at 4 bytes each. Default: 4096.
    pub shadow_atlas_size: u32,
    /// False redraws every shadow in every frame: the same picture, slowly. Default: true.
    pub shadow_cache: LucBool,
    /// Whether each pass is timed. That costs a software device up to a tenth. Default: false.
    pub time_passes: LucBool,
    /// Whether the device gathers the counters that cost time. Default: false.
    pub count: LucBool,
    /// How many of each view's dearest lights are named. Any but 0 costs a walk over all tiles. Default: 0.
    pub rank_lights: u32,
    /// Whether the device counts each pass's work. It needs the feature `pipelineStatisticsQuery`. Default: false.
    pub pipeline_statistics: LucBool,
}

impl Default for LucRendererSettings {
    fn default() -> Self {
        let it = RendererSettings::default();
        Self {
            size: size_of::<Self>(),
            upload_budget: it.upload_budget,
            shadow_atlas_size: it.shadow_atlas_size,
            shadow_cache: it.shadow_cache.into(),
            time_passes: it.time_passes.into(),
            count: it.count.into(),
            rank_lights: it.rank_lights as u32,
            pipeline_statistics: it.pipeline_statistics.into(),
        }
    }
}

impl From<LucRendererSettings> for RendererSettings {
    fn from(it: LucRendererSettings) -> Self {
        Self {
            upload_budget: it.upload_budget,
            shadow_atlas_size: it.shadow_atlas_size,
            shadow_cache: it.shadow_cache != 0,
            time_passes: it.time_passes != 0,
            count: it.count != 0,
            rank_lights: it.rank_lights as usize,
            pipeline_statistics: it.pipeline_statistics != 0,
            ..Self::default()
        }
    }
}

versioned!(LucRendererSettings);

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_settings_init(settings: *mut LucRendererSettings, size: usize) -> LucStatus {
    guard(|| init(settings, size, Default::default()))
}

/// Makes a renderer, and builds its pipelines. Null `settings` are the defaults. The device must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_create(
    device: *const LucDevice,
    settings: *const LucRendererSettings,
    renderer: *mut LucRenderer,
) -> LucStatus {
    guard(|| {
        let out = Out::new(renderer, "renderer")?;
        let made = read_versioned(device, "device")?.renderer(read_optional(settings, "settings")?.into())?;
        let entry = RendererEntry {
            frame: None,
            renderer: Box::leak(Box::new(made)).into(),
            host_draws: Rc::new(|_| ()),
            finished: None,
        };
        out.put(LucRenderer { bits: RENDERERS.insert(entry) })
    })
}

/// Destroys a renderer, and abandons any open frame. The device must have finished its frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_destroy(renderer: LucRenderer) -> LucStatus {
    guard(|| RENDERERS.remove(renderer.bits))
}

/// Changes the settings, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_set_settings(
    renderer: LucRenderer,
    settings: *const LucRendererSettings,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        let settings: RendererSettings = read_versioned(settings, "settings")?.into();
        renderer.settings = RendererSettings { shaders: renderer.settings.shaders.clone(), ..settings };
        Ok(())
    })
}

/// Builds every pipeline that a frame could need, but those of custom materials, for targets of this format.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_prepare_all(renderer: LucRenderer, format: VkFormat) -> LucStatus {
    renderer.between_frames(|renderer| Ok(renderer.prepare_all(&[format])?))
}

/// Builds the pipelines that write to targets of this format. Otherwise the first `luc_frame_output` does.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_prepare_output(renderer: LucRenderer, format: VkFormat) -> LucStatus {
    renderer.between_frames(|renderer| Ok(renderer.prepare_output(format)?))
}

/// Builds the pipelines of blended surfaces, lines and points. Otherwise the first frame does whose scene has any.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_prepare_transparents(renderer: LucRenderer, full_precision: LucBool) -> LucStatus {
    renderer.between_frames(|renderer| Ok(renderer.prepare_transparents(full_precision != 0)?))
}

/// Builds the pipelines of environments, cookies and profiles. Otherwise the first frame does whose scene has any.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_prepare_image_lighting(renderer: LucRenderer) -> LucStatus {
    renderer.between_frames(|renderer| Ok(renderer.prepare_image_lighting()?))
}

/// Builds the pipelines of motion vectors, anti-aliasing, metering and poses. Otherwise their first use does.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_prepare_temporal(renderer: LucRenderer) -> LucStatus {
    renderer.between_frames(|renderer| Ok(renderer.prepare_temporal()?))
}

/// Frees or reuses what that frame and those before it held, and reads its report. The device must have finished it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_retire(renderer: LucRenderer, frame: u64) -> LucStatus {
    guard(|| {
        let mut entry = RENDERERS.lease(renderer.bits)?;
        if Some(FrameId(frame)) > entry.finished {
            return Err(LucStatus::OutOfOrder.because(format_args!("the renderer has finished no frame {frame}")));
        }
        entry.renderer().map(|renderer| renderer.retire(FrameId(frame)))
    })
}

/// Lets go of the staging memory that no frame holds. Otherwise that happens a few frames after its last use.
#[unsafe(no_mangle)]
pub extern "C" fn luc_renderer_trim(renderer: LucRenderer) -> LucStatus {
    renderer.between_frames(|renderer| {
        renderer.trim();
        Ok(())
    })
}

/// Whether meshes or textures still wait for the upload budget. Objects appear once theirs are resident.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_is_loading(renderer: LucRenderer, is_loading: *mut LucBool) -> LucStatus {
    renderer.between_frames(|renderer| Out::new(is_loading, "is_loading")?.put(renderer.is_loading().into()))
}
