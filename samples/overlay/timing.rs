//! The frame graph: recent frames' times, and the newest frame's passes.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Grid, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use lucerna::FrameReport;

use crate::capture::gpu_ms;

const KEPT_FRAMES: usize = 240;
const SERIES: [(&str, Color32); 2] =
    [("frame", Color32::from_rgb(120, 190, 255)), ("GPU", Color32::from_rgb(255, 170, 70))];

/// Each frame's milliseconds, for each of the [`SERIES`].
#[derive(Default)]
pub struct History(VecDeque<[f32; 2]>);

impl History {
    pub fn push(&mut self, seconds: f64, report: &FrameReport) {
        if self.0.len() == KEPT_FRAMES {
            self.0.pop_front();
        }
        self.0.push_back([seconds * 1e3, gpu_ms(report)].map(|ms| ms as f32));
    }

    pub fn show(&self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 90.0), Sense::hover());
        let area = response.rect;
        let slowest = self.0.iter().flatten().copied().fold(1.0, f32::max);
        let top = 2f32.powf(slowest.log2().ceil());
        painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
        for ms in [top, top / 2.0] {
            let y = area.bottom() - area.height() * ms / top;
            painter.hline(area.x_range(), y, ui.visuals().widgets.noninteractive.bg_stroke);
            let (font, color) = (FontId::proportional(10.0), ui.visuals().text_color());
            painter.text(pos2(area.left() + 3.0, y + 1.0), Align2::LEFT_TOP, format!("{ms} ms"), font, color);
        }
        for (series, (name, color)) in SERIES.into_iter().enumerate() {
            let mut times: Vec<f32> = self.0.iter().rev().map(|frame| frame[series]).collect();
            let point = |(age, ms): (usize, &f32)| {
                area.right_bottom() - area.size() * vec2(age as f32 / KEPT_FRAMES as f32, ms / top)
            };
            painter.add(Shape::line(times.iter().enumerate().map(point).collect(), Stroke::new(1.0, color)));
            times.sort_unstable_by(f32::total_cmp);
            if let Some((median, worst)) = times.get(times.len() / 2).zip(times.last()) {
                ui.colored_label(color, format!("{name}: median {median:.2} ms, worst {worst:.2} ms"));
            }
        }
    }
}

/// A row for each pass, with a bar where it lies in the frame.
pub fn show_passes(ui: &mut Ui, report: &FrameReport) {
    let total = gpu_ms(report);
    Grid::new("passes").striped(true).min_col_width(10.0).min_row_height(12.0).show(ui, |ui| {
        ["view", "pass", "ms"].into_iter().for_each(|title| _ = ui.strong(title));
        ui.end_row();
        for pass in &report.passes {
            ui.label(pass.view.to_string());
            ui.label(pass.name);
            ui.monospace(format!("{:7.2}", pass.ms));
            let (response, painter) = ui.allocate_painter(vec2(110.0, 10.0), Sense::hover());
            let x = |ms: f64| response.rect.left() + response.rect.width() * (ms / total) as f32;
            let span = x(pass.start_ms)..=x(pass.start_ms + pass.ms) + 1.0;
            painter.rect_filled(Rect::from_x_y_ranges(span, response.rect.y_range()), 0.0, SERIES[1].1);
            ui.end_row();
        }
    });
}
