//! Mirrors, glass, portals and screens, placed so that each shows what a given camera would see.

use crate::prelude::*;

/// A change to a stage or a view, given one of the stage's nodes.
pub type Edit = fn(&mut Stage, &mut View, NodeId) -> Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pane {
    Mirror,
    Glass,
    Portal,
    Screen,
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::Mirror, Self::Glass, Self::Portal, Self::Screen];

    /// Adds a pane `distance` before the view's camera, and moves the camera to where it sees its old picture in it.
    ///
    /// The pane covers about half of the picture. A screen has `32 * texels` rows.
    pub fn place(self, stage: &mut Stage, view: &mut View, distance: f32, texels: u32) -> Outcome<NodeId> {
        let old = view.camera.world_from_view;
        let center = old.point(DVec3::NEG_Z * f64::from(distance));
        let turn = Quat::from_rotation_y(if self == Self::Mirror { 2.7 } else { 0.2 });
        let here = Transform { translation: center, ..old }.rotated(turn);
        let away = Transform::at(20.0, 15.0, -4.0).facing(vec3(1.0, 1.5, 0.3));
        let (kind, place, camera) = match self {
            Self::Mirror => {
                let reflected = old.forward().reflect(here.forward());
                let eye = center - reflected.as_dvec3() * f64::from(distance);
                (SecondaryKind::Mirror, here, Transform::from_translation(eye).looking_at(center))
            }
            Self::Glass => (SecondaryKind::Refraction, here, old),
            Self::Portal => (SecondaryKind::Portal { exit: stage.add_node(None, here)? }, away * here, away * old),
            Self::Screen => {
                let (camera, size) = (stage.add_node(None, old)?, [48 * texels, 32 * texels]);
                (SecondaryKind::Widget { camera, projection: Projection::degrees(40.0), size }, away * here, away * old)
            }
        };
        view.camera.world_from_view = camera;
        add_pane(stage, kind, vec2(1.0, 0.7) * distance, place)
    }
}

/// A black quad that casts no shadow, and tints what it shows.
pub fn add_pane(stage: &mut Stage, kind: SecondaryKind, size: Vec2, place: Transform) -> Outcome<NodeId> {
    let secondary = Some(Box::new(SecondaryView { kind, tint: vec3(0.9, 0.8, 0.6) }));
    let pane = Object { secondary, cast_shadows: false, ..stage.model(quad(size.x, size.y), matte(Vec3::ZERO))? };
    Ok(stage.add_object(None, place, pane)?)
}

/// The [`yard`] and its slab. The ball takes no shadow: where a facet grazes the light, a filtered edge differs from rays.
pub fn unlit_yard() -> Outcome<(Stage, NodeId)> {
    let (mut stage, [_, slab, ball]) = yard()?;
    stage.edit_object(ball, |ball| ball.receive_shadows = false)?;
    Ok((stage, slab))
}

/// That yard under a red sun and a green lamp. Returns its slab and the lights' parent too.
pub fn lit_yard() -> Outcome<(Stage, [NodeId; 2])> {
    let (mut stage, slab) = unlit_yard()?;
    let lights = stage.add_node(None, Transform::IDENTITY)?;
    stage.add_light(Some(lights), Transform::IDENTITY.facing(SLANT), Light::directional(Vec3::X, 1.0))?;
    let lamp = Light { diffuse: Vec3::Y, specular: Vec3::Y, ..shadowed(flat(LightKind::Point, 20.0)) };
    stage.add_light(Some(lights), key_light_place(), lamp)?;
    stage.lamp(Light::ambient(Vec3::ONE, 0.1), Transform::IDENTITY)?;
    Ok((stage, [slab, lights]))
}

/// That yard in one pane, which is returned.
pub fn yard_in(pane: Pane, size: [u32; 2]) -> Outcome<(Stage, View, NodeId)> {
    let ((mut stage, _), mut view) = (lit_yard()?, overview(size));
    let node = pane.place(&mut stage, &mut view, 3.0, size[1] / 64)?;
    Ok((stage, view, node))
}

/// The pixels of each secondary view of the last frame, which had one view of the host's.
pub fn secondary_pixels(gpu: &Gpu) -> Vec<u64> {
    let (_, secondary) = gpu.renderer().report().views.split_last().unwrap();
    secondary.iter().map(|counters| counters.pixels).collect()
}
