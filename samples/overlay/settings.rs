//! The panels that change what is looked at, and how well it is drawn.

use anyhow::Result;
use egui::{DragValue, Slider, Ui};
use lucerna::ash::vk::PresentModeKHR;
use lucerna::host::{MAX_FRAMES_IN_FLIGHT, Windowed};
use lucerna::scene::{Camera, Perspective};
use lucerna::{DebugView, TileSize, ToneMap, View};

use super::Subject;
use super::form::{choice, grid, row};

pub fn show_view(ui: &mut Ui, subject: &mut Subject) -> Result<()> {
    let Subject { file, view, .. } = subject;
    let mut chosen = None;
    grid(ui, "view", |ui| {
        choice(ui, "Perspective", &mut view.perspective, Perspective::all(), |perspective| perspective);
        let shown = [None].into_iter().chain(DebugView::ALL.map(Some));
        choice(ui, "Show", &mut view.debug_view, shown, |shown| shown.map_or("the picture", DebugView::name));
        let name = |index: Option<usize>| match index {
            Some(index) => file.cameras[index].name.clone().unwrap_or_else(|| format!("camera {index}")),
            None => "go to".into(),
        };
        choice(ui, "Camera", &mut chosen, (0..file.cameras.len()).map(Some), name);
        row(ui, "Outlines", |ui| {
            ui.checkbox(&mut view.debug.lights, "lights");
            ui.checkbox(&mut view.debug.bounds, "bounds");
        });
        row(ui, "Motion", |ui| ui.checkbox(subject.paused, "paused"));
        row(ui, "Exposure", |ui| exposure(ui, view));
        let tone_maps = [ToneMap::PbrNeutral, ToneMap::None];
        choice(ui, "Tone map", &mut view.tone_map, tone_maps, |tone_map| format!("{tone_map:?}"));
    });
    if let Some(camera) = chosen.map(|index| &file.cameras[index]) {
        subject.controls.camera = Camera::new(file.scene.aim(camera.node)?, camera.projection);
        subject.view.reset_history();
    }
    Ok(())
}

fn exposure(ui: &mut Ui, view: &mut View) {
    let mut is_metered = view.auto_exposure.is_some();
    if ui.checkbox(&mut is_metered, "metered").changed() {
        view.auto_exposure = is_metered.then(Default::default);
    }
    let mut stops = view.auto_exposure.as_ref().map_or(view.exposure.log2(), |metered| metered.compensation);
    let field = DragValue::new(&mut stops).speed(0.02).range(-32.0..=32.0).clamp_existing_to_range(false);
    if ui.add(field.suffix(" stops")).changed() {
        match &mut view.auto_exposure {
            Some(metered) => metered.compensation = stops,
            None => view.exposure = stops.exp2(),
        }
    }
}

pub fn show_quality(ui: &mut Ui, host: &mut Windowed, view: &mut View) -> Result<()> {
    let mut pacing = host.pacing();
    let settings = &mut host.headless().renderer_mut().settings;
    grid(ui, "quality", |ui| {
        let sides = [512, 1024, 2048, 4096, 8192];
        choice(ui, "Shadow atlas", &mut settings.shadow_atlas_size, sides, |side| format!("{side}x{side}"));
        row(ui, "Mirror depth", |ui| ui.add(Slider::new(&mut view.secondary_depth, 0..=4)));
        row(ui, "Edges", |ui| ui.checkbox(&mut view.anti_aliasing, "anti-aliased"));
        row(ui, "Radiance", |ui| ui.checkbox(&mut view.full_precision, "32-bit floats"));
        row(ui, "Shadows", |ui| ui.checkbox(&mut settings.shadow_cache, "cached"));
        row(ui, "Culling", |ui| {
            ui.checkbox(&mut view.light_culling, "lights");
            ui.checkbox(&mut view.occlusion_culling, "occlusion");
        });
        choice(ui, "Light tiles", &mut view.tile_size, TileSize::ALL, TileSize::name);
        let modes =
            [PresentModeKHR::FIFO, PresentModeKHR::FIFO_RELAXED, PresentModeKHR::MAILBOX, PresentModeKHR::IMMEDIATE];
        choice(ui, "Present mode", &mut pacing.present_mode, modes, |mode| format!("{mode:?}"));
        row(ui, "Frames in flight", |ui| ui.add(Slider::new(&mut pacing.frames_in_flight, 1..=MAX_FRAMES_IN_FLIGHT)));
    });
    if pacing != host.pacing() {
        host.set_pacing(pacing)?;
    }
    Ok(())
}
