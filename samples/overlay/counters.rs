//! The newest frame's counters, and the lights that cost the most in it.

use egui::{Grid, Ui};
use lucerna::FrameReport;
use lucerna::scene::{NodeId, Scene};

use super::lights;

/// Gives the light that was clicked on.
pub fn show(ui: &mut Ui, report: &FrameReport, scene: &Scene) -> Option<NodeId> {
    // Mirrors and portals come before the view that sees them.
    let shown_view = report.views.len().checked_sub(1)?;
    let mut clicked = None;
    Grid::new("costliest").striped(true).min_row_height(12.0).show(ui, |ui| {
        ["costliest lights", "share", "pixels", "shadow texels"].into_iter().for_each(|title| _ = ui.strong(title));
        ui.end_row();
        for cost in report.costliest_lights.iter().filter(|cost| cost.view == shown_view) {
            if ui.link(lights::label(scene, cost.light)).clicked() {
                clicked = Some(cost.light);
            }
            ui.monospace(format!("{:4.1}%", 100.0 * cost.share));
            [cost.evaluations, cost.shadow_texels_redrawn].into_iter().for_each(|count| number(ui, count as f64));
            ui.end_row();
        }
    });
    ui.separator();
    Grid::new("counters").striped(true).min_row_height(12.0).show(ui, |ui| {
        for (name, value) in crate::counters::worth_showing(&crate::counters::all(report)) {
            ui.label(name.replace('_', " "));
            number(ui, value);
            ui.end_row();
        }
    });
    clicked
}

fn number(ui: &mut Ui, value: f64) {
    ui.monospace(format!("{:>9}", (value * 100.0).round() / 100.0));
}
