//! The light editor: finds one light among very many, and marks it in the picture.

use std::fmt::Write;

use anyhow::Result;
use egui::{Color32, Context, LayerId, Pos2, ScrollArea, Stroke, TextEdit, Ui, vec2};
use lucerna::glam::{DVec3, Vec3};
use lucerna::import;
use lucerna::scene::{Camera, Light, NodeId, Scene};

use super::{Subject, light_form};

/// How near to a light a click in the picture selects it, in points.
const PICK_RADIUS: f32 = 24.0;

pub struct LightEditor {
    pub selected: Option<NodeId>,
    filter: String,
    /// The lights that match the filter. Only a change of it, or a button, walks the scene.
    listed: Option<Vec<NodeId>>,
    save_as: String,
}

impl Default for LightEditor {
    fn default() -> Self {
        Self { selected: None, filter: String::new(), listed: None, save_as: "edited.glb".into() }
    }
}

impl LightEditor {
    /// Gives news for the user, if there is any.
    pub fn show(&mut self, ui: &mut Ui, subject: &mut Subject) -> Result<Option<String>> {
        let Subject { file, has_own_environment, view, .. } = subject;
        let scene = &mut file.scene;
        self.show_list(ui, scene, &view.camera)?;
        ui.separator();
        let edited = match self.selected {
            Some(node) => {
                ui.strong(label(scene, node));
                mark(ui.ctx(), scene, &view.camera, node);
                light_form::show(ui, scene, node)
            }
            None => {
                ui.weak("Choose a light above, or Ctrl-click on one in the picture.");
                Ok(())
            }
        };
        ui.separator();
        let save = ui.horizontal(|ui| (ui.button("Save the scene as"), ui.text_edit_singleline(&mut self.save_as)).0);
        edited?;
        if !save.inner.clicked() {
            return Ok(None);
        }
        let shown = file.scene.environment().cloned();
        file.scene.set_environment(shown.clone().filter(|_| *has_own_environment))?;
        let saved = import::save(file, self.save_as.as_ref());
        file.scene.set_environment(shown)?;
        let warnings = saved?;
        Ok(Some(warnings.iter().fold(format!("saved {}", self.save_as), |news, warning| format!("{news}; {warning}"))))
    }

    fn show_list(&mut self, ui: &mut Ui, scene: &mut Scene, camera: &Camera) -> Result<()> {
        let eye = camera.world_from_view;
        let [filter, sort, add] = ui
            .horizontal(|ui| {
                let filter = TextEdit::singleline(&mut self.filter).hint_text("name or kind").desired_width(150.0);
                [ui.add(filter), ui.button("Nearest first"), ui.button("Add here")]
            })
            .inner;
        if add.clicked() {
            self.selected = Some(scene.add_light(None, eye, Light::point(Vec3::ONE, 10.0, 10.0))?);
        }
        self.listed.take_if(|_| filter.changed() || add.clicked());
        let listed = self.listed.get_or_insert_with(|| matching(scene, &self.filter));
        if sort.clicked() {
            // The bits of a float that is not negative sort as it does.
            listed.sort_by_cached_key(|&node| position(scene, node).distance_squared(eye.translation).to_bits());
        }
        ui.weak(format!("lights: {}", listed.len()));
        let list = ScrollArea::vertical().max_height(130.0).min_scrolled_height(130.0).auto_shrink(false);
        list.show_rows(ui, ui.spacing().interact_size.y, listed.len(), |ui, rows| {
            for &node in &listed[rows] {
                ui.selectable_value(&mut self.selected, Some(node), label(scene, node));
            }
        });
        Ok(())
    }

    /// Selects the light that lies nearest to a point of the picture, hidden by a wall or not.
    pub fn pick(&mut self, context: &Context, scene: &Scene, camera: &Camera, point: Pos2) {
        let project = projector(context, camera);
        let local = scene.lights().filter(|(_, light)| light.kind.is_local());
        let distances = local.filter_map(|(node, _)| Some((node, project(position(scene, node))?.distance(point))));
        let nearest = distances.filter(|&(_, distance)| distance < PICK_RADIUS).min_by(|a, b| a.1.total_cmp(&b.1));
        self.selected = nearest.map(|(node, _)| node);
    }
}

/// The light's name, if it has one, then its kind and its node's number.
pub fn label(scene: &Scene, node: NodeId) -> String {
    let mut text = scene.name(node).map_or(String::new(), |name| format!("{name}: "));
    _ = write!(text, "{} #{}", scene.light(node).map_or("no light", |light| light.kind.name()), node.slot());
    text
}

fn matching(scene: &Scene, filter: &str) -> Vec<NodeId> {
    let filter = filter.to_lowercase();
    let matches = |&node: &NodeId| filter.is_empty() || label(scene, node).to_lowercase().contains(&filter);
    scene.lights().map(|(node, _)| node).filter(matches).collect()
}

fn position(scene: &Scene, node: NodeId) -> DVec3 {
    scene.world_transform(node).map_or(DVec3::ZERO, |world| world.translation)
}

/// Where in the window a point of the world is, unless it is behind the camera.
fn projector(context: &Context, camera: &Camera) -> impl Fn(DVec3) -> Option<Pos2> + use<> {
    let (window, eye) = (context.viewport_rect(), camera.world_from_view.translation);
    let clip_from_relative = camera.clip_from_relative(window.aspect_ratio().into());
    move |point| {
        let clip = clip_from_relative * (point - eye).extend(1.0);
        let offset = vec2((clip.x / clip.w) as f32, (clip.y / clip.w) as f32);
        (clip.w > 0.0).then(|| window.center() + offset * window.size() / 2.0)
    }
}

fn mark(context: &Context, scene: &Scene, camera: &Camera, node: NodeId) {
    if let Some(center) = projector(context, camera)(position(scene, node)) {
        for (width, color) in [(4.0, Color32::BLACK), (2.0, Color32::WHITE)] {
            let radius = 10.0 - width / 2.0;
            context.layer_painter(LayerId::background()).circle_stroke(center, radius, Stroke::new(width, color));
        }
    }
}
