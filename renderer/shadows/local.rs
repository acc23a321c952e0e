//! Chooses the faces and the resolution of the maps of point, spot and rect lights.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3, FRAC_PI_4, PI};

use glam::{DMat3, DVec3, I64Vec2, Vec2};

use super::atlas::Tile;
use super::cache::{Casters, Request};
use super::causes::Cause;
use super::lens::{Lens, Optics};
use super::{Context, ViewShadows, usable};
use crate::Error;
use crate::scene::{Aabb, LightKind, NodeId, ShadowVolume, Transform};
use crate::shared::{LocalShadow, NONE, SHADOW_GUARD};
use crate::view::Bake;

const DEFAULT_SIDE: u32 = 512;
/// A wider cone would stretch one map too thin, and gets the faces of a cube.
const WIDEST_SINGLE: f64 = FRAC_PI_3;

/// A map that the budget has cut to less than this would let its soft edge shine through walls, and gets a hard one.
const COARSE_SIDE: u32 = 256;

/// What one light would like of the atlas.
pub struct Wish {
    light: NodeId,
    entry: usize,
    caster_mask: u32,
    position: DVec3,
    /// Right, up and forward.
    axes: DMat3,
    /// Of half the angle that one face covers.
    tangent: f64,
    near: f64,
    far: f64,
    reach: f64,
    is_cube: bool,
    /// A bit for each face that can shadow something in view.
    faces: u32,
    side: u32,
    priority: f64,
}

impl Wish {
    /// Its side when lights of priority 1 get `share` of theirs.
    fn side_at(&self, share: f64) -> u32 {
        let side = (f64::from(self.side) * (share * self.priority).min(1.0)) as u32;
        1 << side.max(Tile::LEAST_SIDE).ilog2()
    }

    fn focal(&self, side: u32) -> f64 {
        f64::from(side / 2 - SHADOW_GUARD) / self.tangent
    }

    fn lens(&self, face: usize, side: u32) -> Lens {
        let focal = self.focal(side);
        Lens {
            axes: face_axes(self.axes, face),
            optics: Optics::Point { position: self.position, focal, near: self.near, far: self.far, reach: self.reach },
            side,
        }
    }

    /// Whether a face and the view can overlap, judged by each one's planes against the other's corners.
    fn is_seen(&self, face: usize, reach: f64, context: &Context) -> bool {
        let (axes, frustum) = (face_axes(self.axes, face), context.frustum);
        let corner = |x: f64, y: f64| (axes * DVec3::new(x * self.tangent, y * self.tangent, 1.0) * reach).extend(1.0);
        let pyramid = [glam::DVec4::W, corner(-1.0, -1.0), corner(1.0, -1.0), corner(-1.0, 1.0), corner(1.0, 1.0)];
        // A far clip ends the casters, but their shadows fall as far as the light reaches.
        let lens = Self { far: self.far.max(reach), ..*self }.lens(face, self.side);
        frustum.volume.may_touch_hull(self.position, &pyramid)
            && lens.volume(I64Vec2::ZERO, lens.all_pages()).may_touch_hull(frustum.eye.position, &frustum.corners())
    }
}

/// The X, Y and Z of a cube's face. Keep in step with `in_face` in GLSL.
fn face_axes(axes: DMat3, face: usize) -> DMat3 {
    let [x, y, z] = [0, 1, 2].map(|axis| axes.col((axis + face / 2) % 3));
    DMat3::from_cols(x, y, if face.is_multiple_of(2) { z } else { -z })
}

impl ViewShadows {
    pub(super) fn request_local_maps(&mut self, context: &Context, exclusion: u32) -> Result<(), Error> {
        self.wishes.clear();
        let shine = !matches!(context.view.bake, Some(Bake::Lightmap(_)));
        for (&slot, &(light, entry)) in context.resident.lights.shadowed.iter().filter(|_| shine) {
            let record = context.resident.lights.index(slot).map(|index| context.resident.lights.records.get(index));
            if record.is_some_and(|record| context.is_shadowed(record)) {
                self.wishes.extend(wish(context, light, entry as usize, &mut self.volumes)?);
            }
        }
        let area = |share: f64| {
            self.wishes
                .iter()
                .map(|wish| u64::from(wish.faces.count_ones()) * u64::from(wish.side_at(share)).pow(2))
                .sum::<u64>()
        };
        let (budget, least) = (u64::from(context.settings.shadow_atlas_size).pow(2), area(0.0));
        // Starts high enough to leave every wish whole, whatever its priority.
        let mut share = self.wishes.iter().map(|wish| wish.priority.recip().log2().ceil().exp2()).fold(1.0, f64::max);
        while area(share) > budget.max(least) {
            share /= 2.0;
        }

        self.locals.clear();
        self.locals.resize(
            context.resident.lights.shadow_count() as usize,
            LocalShadow { focal: 1.0, ..LocalShadow::default() },
        );
        for wish in &self.wishes {
            let (side, far_clip) = (wish.side_at(share), context.scene.shadow_settings(wish.light).far_clip);
            self.locals[wish.entry] = LocalShadow {
                right: wish.axes.x_axis.as_vec3(),
                focal: wish.focal(side) as f32,
                forward: wish.axes.z_axis.as_vec3(),
                near: wish.near as f32,
                rules: context.rules(wish.light),
                faces: [NONE; 6],
                face_count: if wish.is_cube { 6 } else { 1 },
                side,
                least_depth: far_clip.map_or(0.0, |far| wish.near as f32 / far),
                starved: u32::from(side < wish.side.min(COARSE_SIDE)),
                ..LocalShadow::default()
            };
            self.requests.extend((0..6).filter(|face| wish.faces & 1 << face != 0).map(|face| {
                let (lens, casters) = (wish.lens(face, side), Casters { mask: wish.caster_mask, exclusion });
                let (window, needed) = (I64Vec2::ZERO, lens.all_pages());
                Request {
                    light: wish.light,
                    casters,
                    lens,
                    window,
                    needed,
                    entry: wish.entry,
                    face: Some(face),
                    map: None,
                    is_fleeting: false,
                    cause: Cause::NewMap,
                }
            }));
        }
        Ok(())
    }
}

/// None if the light can shadow nothing in view.
fn wish(context: &Context, id: NodeId, entry: usize, volumes: &mut Vec<ShadowVolume>) -> Result<Option<Wish>, Error> {
    let (settings, input, eye) = (context.scene.shadow_settings(id), context.fit_input(id)?, context.frustum.eye);
    let Some(light) = context.scene.light(id) else { return Ok(None) };
    let (position, range, mut world) =
        (input.light_position, f64::from(light.attenuation.range), context.scene.aim(id)?);
    let (mut half_angle, size) = match light.kind {
        LightKind::Spot(spot) => (f64::from(spot.outer) / 2.0, Vec2::ZERO),
        LightKind::Rect { size } => (FRAC_PI_2, size),
        _ => {
            // A point light's maps stay as they are when it turns.
            world = Transform::IDENTITY;
            (PI, Vec2::ZERO)
        }
    };
    let far = (range + f64::from(size.length()) / 2.0).min(1e17);
    let bounds = context.scene_bounds();
    let reach = far.min(((bounds.center() - position).abs() + bounds.extent()).length());
    let distance = position.distance(eye.position);
    let limits = light.limits.to_vec3();
    let in_view = context.frustum.volume.may_touch(&Aabb::around(position, DVec3::splat(reach)));
    if !in_view
        || range == 0.0
        || distance - reach > input.far_distance
        || context.limiting_eye().is_some_and(|eye| eye.margin(position, range, limits) < -1e-3)
    {
        return Ok(None);
    }

    let mut widest_single = WIDEST_SINGLE;
    volumes.clear();
    settings.camera.iter().for_each(|camera| camera.fit(&input, volumes));
    if let Some(aim) = volumes.first().filter(|aim| usable(aim) && aim.center.distance(position) > 1.01 * aim.radius) {
        world = Transform::from_translation(position).looking_at(aim.center);
        (half_angle, widest_single) = ((aim.radius / aim.center.distance(position)).asin(), FRAC_PI_2);
    }
    let is_cube = half_angle > widest_single;
    let tangent = if is_cube { 1.0 } else { half_angle.max(1e-3).tan() };
    let (right, forward) = (world.right().as_dvec3(), world.forward().as_dvec3());

    // One texel to a pixel, where the light's texels are largest and the view's pixels smallest.
    let priority = f64::from(settings.priority);
    let texels = priority * 2.0 * tangent * reach / eye.pixel_size_at((distance - reach).max(0.0));
    let side = (texels.min(8192.0) as u32 + 2 * SHADOW_GUARD)
        .next_power_of_two()
        .clamp(Tile::LEAST_SIDE, settings.resolution.unwrap_or(DEFAULT_SIDE));
    let metre = f64::from(context.scene.conventions().units_per_metre);
    let mut wish = Wish {
        light: id,
        entry,
        caster_mask: light.caster_mask,
        position,
        axes: DMat3::from_cols(right, right.cross(forward), forward),
        tangent,
        near: settings.near_clip.map_or((range / 1000.0).min(0.05 * metre), f64::from).max(1e-6),
        far: settings.far_clip.map_or(far, |clip| far.min(clip.into())),
        reach: 1.001 * far,
        is_cube,
        faces: 0,
        side,
        priority,
    };
    // The least angle between the light's direction and each face; the back face's is at its corners.
    let least_angles = [0.0, PI - 2f64.sqrt().atan(), FRAC_PI_4, FRAC_PI_4, FRAC_PI_4, FRAC_PI_4];
    let lit_faces = (0..if is_cube { 6 } else { 1 }).filter(|&face| least_angles[face] <= half_angle);
    wish.faces = lit_faces.filter(|&face| wish.is_seen(face, reach, context)).fold(0, |faces, face| faces | 1 << face);
    Ok(Some(wish))
}
