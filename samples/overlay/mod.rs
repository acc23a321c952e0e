//! The panels over the window of `lucerna view`.

mod counters;
mod form;
mod light_form;
mod lights;
mod settings;
mod timing;

use std::sync::Arc;

use anyhow::Result;
use egui::{Align2, Context, RichText, ScrollArea, Ui, ViewportId};
use lucerna::host::{self, Windowed};
use lucerna::import::SceneFile;
use lucerna::{RendererSettings, View};
use winit::event::{ElementState, WindowEvent};
use winit::keyboard::KeyCode;
use winit::window::Window;

use crate::controls::Controls;

/// A window that is narrower than this, in points, starts without the panels, which would hide its picture.
const LEAST_WIDTH: f64 = 640.0;
const PANEL_WIDTH: f32 = 340.0;
const RANKED_LIGHTS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Frame,
    Flame,
    Counters,
    Lights,
    View,
    Quality,
}

const TABS: [(Tab, &str, KeyCode); 6] = [
    (Tab::Frame, "Frame", KeyCode::Digit1),
    (Tab::Flame, "Flame", KeyCode::Digit2),
    (Tab::Counters, "Counters", KeyCode::Digit3),
    (Tab::Lights, "Lights", KeyCode::Digit4),
    (Tab::View, "View", KeyCode::Digit5),
    (Tab::Quality, "Quality", KeyCode::Digit6),
];

/// What the panels show and change.
pub struct Subject<'a> {
    pub host: &'a mut Windowed,
    pub file: &'a mut SceneFile,
    /// If not, any that the scene has is the studio, which is no part of the user's file.
    pub has_own_environment: bool,
    pub view: &'a mut View,
    pub controls: &'a mut Controls,
    pub paused: &'a mut bool,
}

pub struct Overlay {
    /// The last thing that the user should be told. It shows, with or without the panels, until it is dismissed.
    news: Option<String>,
    window: Arc<Window>,
    input: egui_winit::State,
    is_open: bool,
    tab: Tab,
    /// What is measured whichever panel is open.
    asked_for: RendererSettings,
    history: timing::History,
    lights: lights::LightEditor,
    flame_graph: Option<puffin_egui::GlobalProfilerUi>,
    /// Whether scopes are on only while the flame graph is open. Otherwise the session has the whole run on a timeline.
    owns_timeline: bool,
}

impl Overlay {
    pub fn new(window: &Arc<Window>, host: &mut Windowed) -> Self {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        let scale = window.scale_factor();
        Self {
            news: None,
            window: window.clone(),
            // Every Vulkan 1.3 device takes images of 4,096 a side.
            input: egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale as f32), None, Some(4096)),
            is_open: window.inner_size().to_logical::<f64>(scale).width >= LEAST_WIDTH,
            tab: Tab::Frame,
            asked_for: host.headless().renderer().settings.clone(),
            history: Default::default(),
            lights: Default::default(),
            flame_graph: None,
            owns_timeline: !puffin::are_scopes_on(),
        }
    }

    /// Whether the event is for the panels alone. The release of a key or a button never is, or it would stick.
    pub fn takes(&mut self, event: &WindowEvent) -> bool {
        let is_consumed = self.input.on_window_event(&self.window, event).consumed;
        match event {
            WindowEvent::KeyboardInput { event, .. } => is_consumed && event.state.is_pressed(),
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } | WindowEvent::MouseWheel { .. } => {
                is_consumed
            }
            _ => false,
        }
    }

    /// Replaces the news, and also prints it, where it can be copied.
    pub fn tell(&mut self, news: Option<String>) {
        news.iter().for_each(|news| eprintln!("{news}"));
        self.news = news;
    }

    pub fn press(&mut self, key: KeyCode) {
        self.is_open ^= key == KeyCode::F1;
        if let Some(&(tab, ..)) = TABS.iter().find(|tab| tab.2 == key) {
            (self.tab, self.is_open) = (tab, true);
        }
    }

    /// Lays out the panels for the frame that comes `seconds` after the last, and applies what the user changed.
    pub fn update(&mut self, seconds: f64, mut subject: Subject) -> Result<()> {
        // Measuring costs time, so each kind is on only while its panel is.
        let shows = |tab| self.is_open && self.tab == tab;
        let renderer = subject.host.headless().renderer_mut();
        renderer.settings.time_passes = self.asked_for.time_passes || shows(Tab::Frame) || shows(Tab::Flame);
        renderer.settings.count = self.asked_for.count || shows(Tab::Counters);
        renderer.settings.rank_lights = if shows(Tab::Counters) { RANKED_LIGHTS } else { self.asked_for.rank_lights };
        renderer.settings.pipeline_statistics = self.asked_for.pipeline_statistics || shows(Tab::Counters);
        if self.owns_timeline {
            if puffin::are_scopes_on() {
                puffin::GlobalProfiler::lock().new_frame();
            }
            puffin::set_scopes_on(shows(Tab::Flame));
        }
        self.history.push(seconds, renderer.report());

        puffin::profile_scope!("overlay");
        let (context, input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(&self.window));
        let output = context.run(input, |context| self.lay_out(context, &mut subject));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let (textures, pixels_per_point) = (output.textures_delta, output.pixels_per_point);
        let primitives = context.tessellate(output.shapes, pixels_per_point);
        Ok(subject.host.set_overlay(host::Overlay { primitives, textures, pixels_per_point })?)
    }

    fn lay_out(&mut self, context: &Context, subject: &mut Subject) {
        let room = context.viewport_rect().shrink(16.0).size();
        if self.is_open {
            let width = if self.tab == Tab::Flame { room.x } else { PANEL_WIDTH };
            panel(context, "panels", Align2::LEFT_TOP, |ui| {
                ui.set_width(width);
                ui.horizontal(|ui| TABS.map(|(tab, name, _)| ui.selectable_value(&mut self.tab, tab, name)));
                ui.separator();
                if let Err(error) = self.show_tab(ui, subject, room.y - ui.min_rect().height()) {
                    self.news = Some(format!("{error:#}"));
                }
            });
        }
        let click = context.input(|input| {
            input.pointer.interact_pos().filter(|_| input.modifiers.ctrl && input.pointer.primary_clicked())
        });
        if let Some(point) = click.filter(|_| !context.is_pointer_over_area()) {
            self.lights.pick(context, &subject.file.scene, &subject.view.camera, point);
            (self.tab, self.is_open) = (Tab::Lights, true);
        }
        self.news.take_if(|news| {
            let dismiss = panel(context, "news", Align2::RIGHT_BOTTOM, |ui| {
                ui.set_max_width(room.x);
                let text = RichText::new(news.as_str()).monospace().color(ui.visuals().warn_fg_color);
                ScrollArea::vertical().max_height(room.y / 2.0).show(ui, |ui| ui.label(text));
                ui.button("Dismiss")
            });
            dismiss.clicked()
        });
    }

    fn show_tab(&mut self, ui: &mut Ui, subject: &mut Subject, height: f32) -> Result<()> {
        if self.tab == Tab::Flame {
            ui.allocate_ui(egui::vec2(ui.available_width(), height * 0.7), |ui| {
                self.flame_graph.get_or_insert_default().ui(ui)
            });
            return Ok(());
        }
        let area = ScrollArea::vertical().id_salt(self.tab as u8).max_height(height).min_scrolled_height(height);
        let shown = area.auto_shrink([false, true]).show(ui, |ui| {
            let report = subject.host.headless().renderer().report();
            match self.tab {
                Tab::Frame | Tab::Flame => {
                    self.history.show(ui);
                    timing::show_passes(ui, report);
                }
                Tab::Counters => {
                    if let Some(light) = counters::show(ui, report, &subject.file.scene) {
                        (self.tab, self.lights.selected) = (Tab::Lights, Some(light));
                    }
                }
                Tab::Lights => self.news = self.lights.show(ui, subject)?.or(self.news.take()),
                Tab::View => settings::show_view(ui, subject)?,
                Tab::Quality => settings::show_quality(ui, subject.host, subject.view)?,
            }
            Ok(())
        });
        shown.inner
    }
}

/// A box in a corner of the window.
fn panel<T>(context: &Context, id: &'static str, corner: Align2, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let area = egui::Area::new(id.into()).anchor(corner, corner.to_sign() * -8.0).fade_in(false);
    area.show(context, |ui| egui::Frame::window(ui.style()).show(ui, contents).inner).inner
}
