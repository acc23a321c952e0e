//! Views: one picture of a scene, from frame to frame.

use std::ffi::c_char;

use super::camera::LucCamera;
use super::pointers::*;
use super::registry::Registry;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucRenderer, LucScene, LucView};
use crate::scene::{Conventions, Perspective};
use crate::{AutoExposure, DebugDisplay, DebugView, QueueSet, ToneMap, View, jitter_sequence};

pub(super) struct ViewEntry {
    pub view: View,
    conventions: Conventions,
}

pub(super) static VIEWS: Registry<ViewEntry> = Registry::new("view");

/// How exposed radiance becomes a colour for a display.
pub type LucToneMap = u32;
/// Khronos PBR Neutral.
pub const LUC_TONE_MAP_PBR_NEUTRAL: LucToneMap = 0;
/// The values as they are.
pub const LUC_TONE_MAP_NONE: LucToneMap = 1;

/// What a view shows, and how. It may change in every frame.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucViewSettings {
    /// The struct's size in bytes.
    pub size: usize,
    /// In pixels, at most 16,384. Memory is about 40 bytes a pixel. With 0, nothing is drawn. Default: 0.
    pub width: u32,
    /// The same.
    pub height: u32,
    /// Whose exclusions apply, such as "widget.primary". Default: null, which is "direct.primary".
    pub perspective: *const c_char,
    /// A bit for each render queue that is drawn, from queue 0 up. The others still cast shadows. Default: all.
    pub queues: [u64; 2],
    /// Objects and lights show only if their visibility flags share a bit with this. Default: all bits.
    pub visibility_mask: u32,
    /// Where in each pixel the sample is taken, in pixels from its centre. Default: 0.
    pub jitter: [f32; 2],
    /// Multiplies radiance before it is stored: an upscaler's pre-exposure. Default: 1.
    pub exposure: f32,
    /// Applied by `luc_frame_output`. Default: Khronos PBR Neutral.
    pub tone_map: LucToneMap,
    /// Whether radiance is stored in 32 bits a channel, and not 16. Costs 8 bytes a pixel. Default: false.
    pub full_precision: LucBool,
    /// False puts every light on every pixel: the same picture, slowly. Default: true.
    pub light_culling: LucBool,
    /// False also draws what is hidden behind other objects: the same picture. Default: true.
    pub occlusion_culling: LucBool,
    /// How deep mirrors, portals and screens nest; 0 turns them off. Default: 2.
    pub secondary_depth: u32,
    /// Whether each local light's shape is drawn over the output. Default: false.
    pub show_lights: LucBool,
    /// Whether the boxes that instances are culled by are drawn over the output. Default: false.
    pub show_bounds: LucBool,
    /// After the transparents stage, the tiles list every light up to this depth, in world units, for the host's
    /// particles and fog. It costs a second light culling. Default: 0.
    pub air_depth: f32,
    /// What is shown in place of the picture, by a name that `lucerna render --debug-view` takes. Default: null, none.
    pub debug_view: *const c_char,
    /// The targets' width and height, up to which the size can change with no allocation. Default: 0, the size.
    pub largest_size: [u32; 2],
    /// Added to the mipmap level of materials' textures, in steps of 0.25. Default: 0.
    pub mip_bias: f32,
    /// Whether it has motion vectors. They cost 4 bytes a pixel, and a second drawing of what moved. Default: false.
    pub motion_vectors: LucBool,
    /// Whether the post stage blends frames over time, and sets the jitter. Costs 52 bytes a pixel. Default: false.
    pub anti_aliasing: LucBool,
    /// Whether the post stage meters the exposure. `exposure` then counts only as a start. Default: false.
    pub auto_exposure: LucBool,
    /// Stops to add to the metered exposure. Default: 0.
    pub exposure_compensation: f32,
    /// The least and the most that it may be. Default: 1e-12 and 1e12.
    pub exposure_range: [f32; 2],
    /// Seconds in which it closes all but 1/e of the gap to what it meters. Default: 0.4.
    pub exposure_adaptation: f32,
    /// Seconds since the view's last frame. Default: 1/60.
    pub elapsed: f32,
    /// Ignored.
    pub padding: u32,
}

impl Default for LucViewSettings {
    fn default() -> Self {
        let AutoExposure { range, adaptation, elapsed, .. } = AutoExposure::default();
        Self {
            size: size_of::<Self>(),
            exposure_range: range,
            exposure_adaptation: adaptation,
            elapsed,
            queues: [u64::MAX; 2],
            visibility_mask: u32::MAX,
            exposure: 1.0,
            light_culling: 1,
            occlusion_culling: 1,
            secondary_depth: 2,
            ..zeroed()
        }
    }
}

versioned!(LucViewSettings);

impl LucViewSettings {
    /// All that can fail comes first.
    unsafe fn apply(&self, view: &mut View) -> Outcome {
        let tone_map = choose(self.tone_map, &[ToneMap::PbrNeutral, ToneMap::None], "tone map")?;
        let named = |name| {
            let found = DebugView::ALL.into_iter().find(|known| known.name() == name);
            found.ok_or_else(|| LucStatus::BadValue.because(format_args!("{name} is no debug view")))
        };
        let debug_view = optional_text(self.debug_view, "debug_view")?.map(named).transpose()?;
        view.perspective = match optional_text(self.perspective, "perspective")? {
            Some(name) => name.parse()?,
            None => Perspective::DIRECT,
        };
        (view.size, view.debug_view) = ([self.width, self.height], debug_view);
        let skipped = (0..128).filter(|&queue| self.queues[usize::from(queue / 64)] >> (queue % 64) & 1 == 0);
        view.queues = skipped.fold(QueueSet::ALL, QueueSet::without);
        (view.visibility_mask, view.secondary_depth) = (self.visibility_mask, self.secondary_depth);
        (view.jitter, view.air_depth, view.mip_bias) = (self.jitter.into(), self.air_depth, self.mip_bias);
        view.largest_size = Some(self.largest_size).filter(|&size| size != [0; 2]);
        (view.motion_vectors, view.anti_aliasing) = (self.motion_vectors != 0, self.anti_aliasing != 0);
        if view.auto_exposure.is_none() || self.auto_exposure == 0 {
            view.exposure = self.exposure;
        }
        view.auto_exposure = (self.auto_exposure != 0).then_some(AutoExposure {
            compensation: self.exposure_compensation,
            range: self.exposure_range,
            adaptation: self.exposure_adaptation,
            elapsed: self.elapsed,
        });
        (view.tone_map, view.full_precision) = (tone_map, self.full_precision != 0);
        (view.light_culling, view.occlusion_culling) = (self.light_culling != 0, self.occlusion_culling != 0);
        view.debug = DebugDisplay { lights: self.show_lights != 0, bounds: self.show_bounds != 0 };
        Ok(())
    }
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_view_settings_init(settings: *mut LucViewSettings, size: usize) -> LucStatus {
    guard(|| init(settings, size, Default::default()))
}

/// Makes a view with the default camera. It needs no device, and takes only the conventions from `scene`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_view_create(
    scene: LucScene,
    settings: *const LucViewSettings,
    view: *mut LucView,
) -> LucStatus {
    guard(|| {
        let (conventions, out) = (scene.read(|scene| Ok(*scene.conventions()))?, Out::new(view, "view")?);
        let mut view = View::new([0; 2], LucCamera::default().camera(&conventions)?);
        read_versioned(settings, "settings")?.apply(&mut view)?;
        out.put(LucView { bits: VIEWS.insert(ViewEntry { view, conventions }) })
    })
}

/// Destroys a view. A renderer frees its targets once its frames have retired.
#[unsafe(no_mangle)]
pub extern "C" fn luc_view_destroy(view: LucView) -> LucStatus {
    guard(|| VIEWS.remove(view.bits))
}

/// Changes all of a view's settings. A new size or precision costs new targets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_view_set_settings(view: LucView, settings: *const LucViewSettings) -> LucStatus {
    guard(|| read_versioned(settings, "settings")?.apply(&mut VIEWS.lease(view.bits)?.view))
}

/// Moves a view's camera, which uploads nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_view_set_camera(view: LucView, camera: *const LucCamera) -> LucStatus {
    guard(|| {
        let mut entry = VIEWS.lease(view.bits)?;
        entry.view.camera = read_versioned(camera, "camera")?.camera(&entry.conventions)?;
        Ok(())
    })
}

/// Says that the camera has cut: the next frame has no motion, blends with no earlier one, and is metered afresh.
#[unsafe(no_mangle)]
pub extern "C" fn luc_view_reset_history(view: LucView) -> LucStatus {
    guard(|| VIEWS.lease(view.bits).map(|mut entry| entry.view.reset_history()))
}

/// Writes the two floats of a frame's jitter: Halton's points, which repeat after `phases` frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_jitter_sequence(frame: u64, phases: u32, jitter: *mut f32) -> LucStatus {
    guard(|| Out::new(jitter.cast::<[f32; 2]>(), "jitter")?.put(jitter_sequence(frame, phases).into()))
}

/// The exposure that was metered for a view in its newest retired frame, or 0 if none was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_renderer_metered_exposure(
    renderer: LucRenderer,
    view: LucView,
    exposure: *mut f32,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        Out::new(exposure, "exposure")?.put(renderer.metered_exposure(&VIEWS.share(view.bits)?.view).unwrap_or(0.0))
    })
}
