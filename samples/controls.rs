//! Moves a camera by mouse and keyboard.

use std::collections::HashSet;

use lucerna::glam::{DVec2, DVec3, Mat3};
use lucerna::scene::{Aabb, Camera, Projection};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

pub const HELP: &str = "\
Controls:
  left drag     orbit            W A S D   fly              L       outline the lights
  right drag    look around      Q E       down, up         B       outline the bounds
  middle drag   pan              Shift     fly faster       Space   pause the motion
  wheel         zoom             R         reset the view   Esc     quit
  Ctrl-click    pick a light     1 to 6    open a panel     F1      show or hide the panels
                                 V         next debug view  C       capture in RenderDoc";

/// In radians a pixel.
const TURN_RATE: f64 = 0.005;
/// The steepest that the camera looks up or down, in radians: at the pole, turning has no direction.
const MAX_PITCH: f64 = 89f64.to_radians();

pub struct Controls {
    pub camera: Camera,
    /// How far ahead the point is that the camera orbits. Panning and flying scale with it.
    distance: f64,
    start: (Camera, f64),
    cursor: Option<DVec2>,
    buttons: HashSet<MouseButton>,
    keys: HashSet<KeyCode>,
}

impl Controls {
    pub fn new(camera: Camera, subject: Aabb) -> Self {
        let depth = (subject.center() - camera.world_from_view.translation).dot(-camera.axes().z_axis);
        let distance = depth.max(subject.radius() / 4.0);
        Self {
            camera,
            distance,
            start: (camera, distance),
            cursor: None,
            buttons: HashSet::new(),
            keys: HashSet::new(),
        }
    }

    pub fn reset(&mut self) {
        (self.camera, self.distance) = self.start;
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::KeyboardInput { ref event, .. } => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    _ = if event.state.is_pressed() { self.keys.insert(key) } else { self.keys.remove(&key) };
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                _ = if state.is_pressed() { self.buttons.insert(button) } else { self.buttons.remove(&button) };
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = DVec2::new(position.x, position.y);
                if let Some(last) = self.cursor.replace(position) {
                    self.drag(position - last);
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => self.zoom(lines.into()),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => self.zoom(pixels.y / 40.0),
            // Releases go to whichever window has the focus next.
            WindowEvent::Focused(false) => (self.keys, self.buttons) = Default::default(),
            _ => {}
        }
    }

    /// Flies for `seconds` by the keys that are held.
    pub fn fly(&mut self, seconds: f64) {
        let held = |key| f64::from(u8::from(self.keys.contains(&key)));
        let axes = self.camera.axes();
        let direction = axes.x_axis * (held(KeyCode::KeyD) - held(KeyCode::KeyA))
            + DVec3::Y * (held(KeyCode::KeyE) - held(KeyCode::KeyQ))
            + axes.z_axis * (held(KeyCode::KeyS) - held(KeyCode::KeyW));
        let speed = self.distance * (0.5 + 2.0 * held(KeyCode::ShiftLeft).max(held(KeyCode::ShiftRight)));
        self.camera.world_from_view.translation += direction.normalize_or_zero() * speed * seconds;
    }

    fn drag(&mut self, pixels: DVec2) {
        if self.buttons.contains(&MouseButton::Left) {
            self.turn(pixels, self.distance);
        } else if self.buttons.contains(&MouseButton::Right) {
            self.turn(pixels, 0.0);
        } else if self.buttons.contains(&MouseButton::Middle) {
            let shift = self.camera.axes() * DVec3::new(-pixels.x, pixels.y, 0.0);
            self.camera.world_from_view.translation += shift * self.distance / 800.0;
        }
    }

    /// Turns about the point that is `pivot` ahead.
    fn turn(&mut self, pixels: DVec2, pivot: f64) {
        let axes = self.camera.axes();
        let pitch = (-axes.z_axis.y).clamp(-1.0, 1.0).asin();
        let tilt = (pitch - pixels.y * TURN_RATE).clamp(-MAX_PITCH, MAX_PITCH) - pitch;
        let rotation = Mat3::from_rotation_y((-pixels.x * TURN_RATE) as f32)
            * Mat3::from_axis_angle(axes.x_axis.as_vec3(), tilt as f32);
        let place = &mut self.camera.world_from_view;
        place.translation += (rotation.as_dmat3() * axes.z_axis - axes.z_axis) * pivot;
        place.linear = rotation * axes.as_mat3();
    }

    fn zoom(&mut self, steps: f64) {
        let distance = (self.distance * 0.85f64.powf(steps)).clamp(self.start.1 * 1e-3, self.start.1 * 1e3);
        let back = self.camera.axes().z_axis;
        match &mut self.camera.projection {
            Projection::Orthographic { height, .. } => *height *= (distance / self.distance) as f32,
            _ => self.camera.world_from_view.translation += back * (distance - self.distance),
        }
        self.distance = distance;
    }
}
