//! Times and counters of the newest retired frame, as plain data.

use std::ffi::c_char;

use super::pointers::*;
use super::status::{LucStatus, Outcome};
use super::values::{LucNode, LucRenderer};

/// What the newest retired frame did, and how many entries each of its lists has.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucReport {
    /// The struct's size in bytes.
    pub size: usize,
    /// Bytes of the scene that were copied to the device.
    pub bytes_uploaded: u64,
    /// Bytes of device and staging memory that the renderer holds.
    pub memory_bytes: u64,
    /// Pipelines built since the renderer was made.
    pub pipelines_built: u32,
    /// For `luc_report_pass`. It is 0 without `time_passes`, and where the queue has no timestamps.
    pub pass_count: u32,
    /// For `luc_report_view`. Secondary views come before the one that sees them.
    pub view_count: u32,
    /// For `luc_report_memory`.
    pub memory_count: u32,
    /// For `luc_report_light`. It is 0 without `rank_lights`.
    pub light_count: u32,
    /// For `luc_report_statistics`. It is 0 without `pipeline_statistics`.
    pub statistics_count: u32,
    /// How long before this call the first pass started, in milliseconds, for the host's own timeline. It is close only
    /// with `VK_EXT_calibrated_timestamps`, and 0 where no pass was timed.
    pub started_ms_ago: f64,
}

/// How long the device took for one pass.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucPassTime {
    /// The struct's size in bytes.
    pub size: usize,
    /// The pass, as its debug label names it.
    pub name: [c_char; 32],
    /// Which of the frame's views it belongs to.
    pub view: usize,
    /// When it started, in milliseconds after the frame's first pass did.
    pub start_ms: f64,
    /// How long it took, in milliseconds.
    pub ms: f64,
}

/// What the device counted in one pass.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucPassStatistics {
    /// The struct's size in bytes.
    pub size: usize,
    /// The pass, as its debug label names it.
    pub name: [c_char; 32],
    /// Which of the frame's views it belongs to.
    pub view: usize,
    /// Triangles, lines and points that were read.
    pub primitives: u64,
    /// Runs of a vertex shader.
    pub vertex_invocations: u64,
    /// Primitives that clipping left.
    pub clipped_primitives: u64,
    /// Runs of a fragment shader.
    pub fragment_invocations: u64,
    /// Threads of compute shaders.
    pub compute_invocations: u64,
}

/// What one view did. The fields from `listed_per_pixel` on are 0 without the setting `count`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucViewCounters {
    /// The struct's size in bytes.
    pub size: usize,
    /// Its width times its height.
    pub pixels: u64,
    /// The scene's point, spot and rect lights that are shown.
    pub lights_in_scene: u32,
    /// The directional and ambient lights that shine in the view.
    pub global_lights: u32,
    /// Shadow texels that were redrawn.
    pub shadow_texels_redrawn: u64,
    /// The same by cause: new map, light moved, refitted, caster changed, limit crossed, scrolled, cache off.
    pub shadow_causes: [u64; 7],
    /// Local lights' maps, or cube faces, that had any texel redrawn.
    pub shadow_faces_drawn: u64,
    /// The mean number of local lights in a pixel's list.
    pub listed_per_pixel: f64,
    /// The mean number of lights that a pixel evaluates.
    pub evaluations_per_pixel: f64,
    /// Pixels that show a surface of the G-buffer.
    pub pixels_drawn: u64,
    /// Local lights whose bounds touch the view.
    pub lights_in_view: u32,
    /// The length of the longest list of a tile.
    pub most_lights_in_a_tile: u32,
    /// How many tiles have 0 lights, 1, 2 or 3, 4 to 7, and so on.
    pub tile_histogram: [u32; 16],
    /// Instances in the scene, in chunks in view, in the frustum, within limits, drawn, and drawn late.
    pub instances_by_stage: [u32; 6],
    /// Their triangles.
    pub triangles_by_stage: [u64; 6],
    /// Triangles drawn to shadow maps.
    pub shadow_triangles_drawn: u64,
}

/// The memory that the renderer holds for one purpose.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucMemoryUse {
    /// The struct's size in bytes.
    pub size: usize,
    /// What it is for.
    pub purpose: [c_char; 32],
    /// How many bytes.
    pub bytes: u64,
}

/// What one light cost in one view.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucLightCost {
    /// The struct's size in bytes.
    pub size: usize,
    /// Its node.
    pub light: LucNode,
    /// Which of the frame's views.
    pub view: usize,
    /// The pixels that evaluate it.
    pub evaluations: u64,
    /// The texels of its shadow maps that were redrawn.
    pub shadow_texels_redrawn: u64,
    /// Its part of the cost of all the view's lights, from 0 to 1.
    pub share: f64,
}

versioned!(LucReport, LucPassTime, LucPassStatistics, LucViewCounters, LucMemoryUse, LucLightCost);

fn entry<T>(list: &[T], index: u32) -> Outcome<&T> {
    let past = || LucStatus::BadValue.because(format_args!("index {index} is past the list's {} entries", list.len()));
    list.get(index as usize).ok_or_else(past)
}

/// Fills `report`, whose size is set. This and the calls for its lists go between frames, and allocate nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_report(renderer: LucRenderer, report: *mut LucReport) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = renderer.report();
        let filled = LucReport {
            bytes_uploaded: it.bytes_uploaded,
            memory_bytes: it.memory_bytes,
            pipelines_built: it.pipelines_built,
            pass_count: it.passes.len() as u32,
            view_count: it.views.len() as u32,
            memory_count: it.memory.len() as u32,
            light_count: it.costliest_lights.len() as u32,
            statistics_count: it.statistics.len() as u32,
            started_ms_ago: it.start.map_or(0.0, |start| start.at.elapsed().as_secs_f64() * 1e3),
            ..zeroed()
        };
        put_versioned(report, filled)
    })
}

/// Fills `time`, whose size is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_report_pass(renderer: LucRenderer, index: u32, time: *mut LucPassTime) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = entry(&renderer.report().passes, index)?;
        let filled =
            LucPassTime { name: fixed_text(it.name), view: it.view, start_ms: it.start_ms, ms: it.ms, ..zeroed() };
        put_versioned(time, filled)
    })
}

/// Fills `statistics`, whose size is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_report_statistics(
    renderer: LucRenderer,
    index: u32,
    statistics: *mut LucPassStatistics,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = entry(&renderer.report().statistics, index)?;
        let filled = LucPassStatistics {
            name: fixed_text(it.name),
            view: it.view,
            primitives: it.primitives,
            vertex_invocations: it.vertex_invocations,
            clipped_primitives: it.clipped_primitives,
            fragment_invocations: it.fragment_invocations,
            compute_invocations: it.compute_invocations,
            ..zeroed()
        };
        put_versioned(statistics, filled)
    })
}

/// Fills `counters`, whose size is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_report_view(
    renderer: LucRenderer,
    index: u32,
    counters: *mut LucViewCounters,
) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = entry(&renderer.report().views, index)?;
        let filled = LucViewCounters {
            pixels: it.pixels,
            lights_in_scene: it.lights_in_scene,
            global_lights: it.global_lights,
            shadow_texels_redrawn: it.shadow_texels_redrawn,
            shadow_causes: it.shadow_causes.by_name().map(|(_, texels)| texels),
            shadow_faces_drawn: it.shadow_faces_drawn.into(),
            listed_per_pixel: it.listed_per_pixel,
            evaluations_per_pixel: it.evaluations_per_pixel,
            pixels_drawn: it.pixels_drawn,
            lights_in_view: it.lights_in_view,
            most_lights_in_a_tile: it.lights_per_tile.most,
            tile_histogram: it.lights_per_tile.histogram,
            instances_by_stage: it.culling.by_name().map(|(_, left)| left.instances),
            triangles_by_stage: it.culling.by_name().map(|(_, left)| left.triangles),
            shadow_triangles_drawn: it.shadow_triangles_drawn.into(),
            ..zeroed()
        };
        put_versioned(counters, filled)
    })
}

/// Fills `memory`, whose size is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_report_memory(renderer: LucRenderer, index: u32, memory: *mut LucMemoryUse) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = entry(&renderer.report().memory, index)?;
        put_versioned(memory, LucMemoryUse { purpose: fixed_text(it.purpose), bytes: it.bytes, ..zeroed() })
    })
}

/// Fills `cost`, whose size is set. Lights come by view, and then from the dearest down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_report_light(renderer: LucRenderer, index: u32, cost: *mut LucLightCost) -> LucStatus {
    renderer.between_frames(|renderer| {
        let it = entry(&renderer.report().costliest_lights, index)?;
        let filled = LucLightCost {
            light: it.light.into(),
            view: it.view,
            evaluations: it.evaluations,
            shadow_texels_redrawn: it.shadow_texels_redrawn,
            share: it.share,
            ..zeroed()
        };
        put_versioned(cost, filled)
    })
}
