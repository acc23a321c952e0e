//! The fields of one light.

use egui::{ComboBox, DragValue, Ui};
use lucerna::glam::{Vec2, Vec3};
use lucerna::scene::{Light, LightKind, NodeId, Scene, SceneError, Spot};

use super::form::{grid, row};

/// Only what was changed is set, so that an open form costs no upload and no shadow.
pub fn show(ui: &mut Ui, scene: &mut Scene, node: NodeId) -> Result<(), SceneError> {
    let Some(&old_light) = scene.light(node) else { return Ok(()) };
    let (old_place, was_visible) = (scene.transform(node)?, scene.visible(node)?);
    let (mut light, mut place, mut visible) = (old_light, old_place, was_visible);
    let mut direction = place.forward();
    grid(ui, "light", |ui| {
        row(ui, "On", |ui| {
            ui.checkbox(&mut visible, "");
            ui.checkbox(&mut light.cast_shadows, "casts shadows");
        });
        values(ui, &mut light);
        row(ui, "Position", |ui| {
            for axis in place.translation.as_mut() {
                ui.add(DragValue::new(axis).speed(0.02).max_decimals(2));
            }
        });
        if !matches!(light.kind, LightKind::Point | LightKind::Ambient) {
            row(ui, "Direction", |ui| direction.as_mut().iter_mut().for_each(|axis| number(ui, axis, "")));
        }
    });
    if direction != place.forward() && direction != Vec3::ZERO {
        place = place.facing(direction);
    }
    if light != old_light {
        scene.set_light(node, light)?;
    }
    if place != old_place {
        scene.set_transform(node, place)?;
    }
    if visible != was_visible { scene.set_visible(node, visible) } else { Ok(()) }
}

fn values(ui: &mut Ui, light: &mut Light) {
    use LightKind::*;
    row(ui, "Kind", |ui| {
        ComboBox::from_id_salt("kind").selected_text(light.kind.name()).show_ui(ui, |ui| {
            for kind in [Point, Spot(self::Spot::default()), Rect { size: Vec2::ONE }, Directional, Ambient] {
                let is_current = kind.name() == light.kind.name();
                if ui.selectable_label(is_current, kind.name()).clicked() && !is_current {
                    light.kind = kind;
                }
            }
        });
    });
    row(ui, "Power", |ui| number(ui, &mut light.power, ""));
    row(ui, "Colours", |ui| {
        for (name, color) in [("diffuse", &mut light.diffuse), ("specular", &mut light.specular)] {
            // The picker rounds what it is given, whether or not it is used.
            let mut picked = color.to_array();
            if ui.color_edit_button_rgb(&mut picked).changed() {
                *color = picked.into();
            }
            ui.label(name);
        }
    });
    if light.kind.is_local() {
        let attenuation = &mut light.attenuation;
        row(ui, "Range", |ui| {
            number(ui, &mut attenuation.range, "");
            ui.checkbox(&mut attenuation.smooth_range, "smooth");
        });
        row(ui, "Attenuation", |ui| {
            number(ui, &mut attenuation.constant, "");
            number(ui, &mut attenuation.linear, " d");
            number(ui, &mut attenuation.quadratic, " d²");
        });
    }
    match &mut light.kind {
        Spot(spot) => {
            row(ui, "Cone", |ui| [&mut spot.inner, &mut spot.outer].map(|angle| ui.drag_angle(angle)));
            row(ui, "Falloff", |ui| number(ui, &mut spot.falloff, ""));
        }
        Rect { size } => row(ui, "Size", |ui| size.as_mut().iter_mut().for_each(|side| number(ui, side, ""))),
        Point | Directional | Ambient => {}
    }
    row(ui, "Light mask", |ui| ui.add(DragValue::new(&mut light.light_mask).hexadecimal(8, false, true)));
}

/// A drag changes it in proportion, since lights span many orders of magnitude.
fn number(ui: &mut Ui, value: &mut f32, suffix: &str) {
    let speed = if value.is_finite() { (value.abs() / 100.0).max(0.002) } else { 0.0 };
    ui.add(DragValue::new(value).speed(speed).suffix(suffix));
}
