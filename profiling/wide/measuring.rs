//! What the counters, the debug views and the profiler cost.

use std::hint::black_box;

use anyhow::{Result, ensure};
use lucerna::glam::DVec3;
use lucerna::{DebugView, TileSize};
use puffin::{GlobalFrameView, GlobalProfiler};

use crate::town::Town;
use crate::{Case, median, timed};

const LIGHTS: [usize; 2] = [10_000, 100_000];

pub const CASES: &[Case] = &[
    Case { name: "Frame: a sun and lights", sizes: LIGHTS, time: |count| frames(count, |_| ()) },
    Case {
        name: "Frame: a sun and lights, counted",
        sizes: LIGHTS,
        time: |count| frames(count, |town| town.headless.renderer_mut().settings.count = true),
    },
    Case {
        name: "Frame: a sun and lights, ranked by cost",
        sizes: LIGHTS,
        time: |count| frames(count, |town| town.headless.renderer_mut().settings.rank_lights = 10),
    },
    Case {
        name: "Frame: a sun and lights, as a heat map",
        sizes: LIGHTS,
        time: |count| frames(count, |town| town.view.debug_view = Some(DebugView::LightsPerTile)),
    },
    Case {
        name: "Frame: a sun and lights, in tiles of 32x32",
        sizes: LIGHTS,
        time: |count| frames(count, |town| town.view.tile_size = TileSize::Medium),
    },
    Case { name: "CPU: the idle profiler in 1,000,000 frames of lights", sizes: LIGHTS, time: idle_profiler },
];

fn lit(lights: usize) -> Result<Town> {
    let mut town = Town::new(500)?;
    town.add_lamps(lights, DVec3::ZERO)?;
    town.add_sun()?;
    Ok(town)
}

fn frames(lights: usize, set_up: fn(&mut Town)) -> Result<f64> {
    let mut town = lit(lights)?;
    set_up(&mut town);
    town.time_frames(|_, _| Ok(()))
}

/// The scopes of a frame, times what a million idle ones take. A difference of two runs would be lost in their noise.
fn idle_profiler(lights: usize) -> Result<f64> {
    let (mut town, profile) = (lit(lights)?, GlobalFrameView::default());
    town.headless.render(&town.scene, &mut town.view)?;
    puffin::set_scopes_on(true);
    town.headless.render(&town.scene, &mut town.view)?;
    GlobalProfiler::lock().new_frame();
    puffin::set_scopes_on(false);
    let scopes = profile.lock().latest_frame().map_or(0, |frame| frame.meta().num_scopes);
    ensure!(scopes > 0, "the frame had no scopes");

    let million_idle = median(|_| {
        timed(|| {
            for turn in 0..1_000_000 {
                puffin::profile_scope!("idle");
                black_box(turn);
            }
            Ok(())
        })
    })?;
    let (million_frames, frame) = (scopes as f64 * million_idle, town.time_frames(|_, _| Ok(()))?);
    ensure!(million_frames / 1e6 < 0.005 * frame, "{scopes} idle scopes take over 0.5% of a frame");
    Ok(million_frames)
}
