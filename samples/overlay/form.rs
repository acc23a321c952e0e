//! Rows of labelled widgets.

use std::fmt::Display;

use egui::{ComboBox, Grid, Ui};

pub fn grid(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).show(ui, rows);
}

pub fn row<T>(ui: &mut Ui, label: &str, widgets: impl FnOnce(&mut Ui) -> T) {
    ui.label(label);
    ui.horizontal(widgets);
    ui.end_row();
}

/// A row with a menu of `options`, which `name` puts in words.
pub fn choice<T: Copy + PartialEq, N: Display>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(T) -> N,
) {
    row(ui, label, |ui| {
        ComboBox::from_id_salt(label).height(400.0).selected_text(name(*value).to_string()).show_ui(ui, |ui| {
            options.into_iter().for_each(|option| _ = ui.selectable_value(value, option, name(option).to_string()));
        })
    });
}
