//! Turns a directional light's volumes into cascades.

use std::ops::Range;

use glam::{DMat3, DVec3, I64Vec2, Vec3Swizzles};

use super::cache::{Casters, Request};
use super::causes::Cause;
use super::lens::{Lens, Optics};
use super::pages::PageRect;
use super::{Context, ViewShadows, usable};
use crate::Error;
use crate::scene::{Aabb, NodeId, ShadowCamera, ShadowSettings, ShadowVolume, Transform};
use crate::shared::{CASCADE_BLEND_PARTS, Cascade, SHADOW_GUARD};

const DEFAULT_SIDE: u32 = 2048;
/// A cascade's depth range is this many of its radii, so the camera goes far before the range has to move.
const RANGE_RADII: f64 = 64.0;

impl ViewShadows {
    /// Adds a light's cascades, and returns their indices.
    pub(super) fn request_cascades(
        &mut self,
        context: &Context,
        light: NodeId,
        casters: Casters,
    ) -> Result<Range<usize>, Error> {
        let (settings, input) = (context.scene.shadow_settings(light), context.fit_input(light)?);
        self.volumes.clear();
        settings.camera.as_deref().unwrap_or(&settings.cascades as &dyn ShadowCamera).fit(&input, &mut self.volumes);

        // From the direction alone, so that a roll of the light's node changes nothing.
        let back = -input.light_direction.as_dvec3().normalize();
        let right = Transform::IDENTITY
            .facing(input.light_direction)
            .right()
            .as_dvec3()
            .reject_from_normalized(back)
            .normalize();
        let axes = DMat3::from_cols(right, back.cross(right), back);
        let first = self.cascades.len();
        for volume in self.volumes.iter().copied().filter(usable).take(ShadowSettings::MAX_CASCADES) {
            // The rim that blends into the next cascade lies outside the volume asked for.
            let parts = f64::from(CASCADE_BLEND_PARTS);
            let volume = ShadowVolume { radius: volume.radius * parts / (parts - 1.0), ..volume };
            let (cascade, lens, window, needed) = place(context, settings, axes, volume);
            if !needed.is_empty() {
                let entry = self.cascades.len();
                self.requests.push(Request {
                    light,
                    casters,
                    lens,
                    window,
                    needed,
                    entry,
                    face: None,
                    map: None,
                    is_fleeting: false,
                    cause: Cause::NewMap,
                });
                self.cascades.push(cascade);
            }
        }
        Ok(first..self.cascades.len())
    }
}

fn place(
    context: &Context,
    settings: &ShadowSettings,
    axes: DMat3,
    volume: ShadowVolume,
) -> (Cascade, Lens, I64Vec2, PageRect) {
    let (side, camera, map_from_world) =
        (settings.resolution.unwrap_or(DEFAULT_SIDE), context.frustum.eye.position, axes.transpose());
    // Biases move a point before it is looked up, and the window moves by whole pages.
    let (page, guard) = (
        Lens::page_side(side),
        (f64::from(SHADOW_GUARD) + f64::from(settings.normal_bias).ceil()).min(f64::from(side) / 4.0),
    );
    let texel_size = 2.0 * volume.radius / (f64::from(side - page) - 2.0 * guard);
    let (center, eye) = (map_from_world * volume.center, map_from_world * camera);

    let mut range = RANGE_RADII * volume.radius;
    let mut middle = (center.z / (range / 4.0)).round() * (range / 4.0);
    if let Some(near_clip) = settings.near_clip {
        let nearest = eye.z + f64::from(near_clip);
        range = range.max(2.0 * (nearest - center.z));
        middle = nearest - range / 2.0;
    }
    let lens = Lens {
        axes,
        optics: Optics::Parallel { texel_size, middle, range, clips: settings.near_clip.is_some() },
        side,
    };
    let window = (((center.xy() - volume.radius) / texel_size - guard) / f64::from(page)).floor().as_i64vec2();

    let in_map = |points: &mut dyn Iterator<Item = DVec3>| Aabb::of_points(points.map(|point| map_from_world * point));
    let depth = context.frustum.depth_plane.dot((volume.center - camera).extend(1.0));
    let nearest = if context.frustum.w_from_depth.y > 0.0 { 0.0 } else { f64::MIN };
    let slice =
        [(depth - volume.radius).max(nearest), depth + volume.radius].map(|depth| context.frustum.corners_at(depth));
    // The host's fog reads the map outside the scene too.
    let air = Aabb::around(volume.center, DVec3::splat(volume.radius));
    let receivers = if context.view.air_depth > 0.0 { air } else { context.scene_bounds() };
    let seen = in_map(&mut slice.into_iter().flatten().map(|corner| camera + corner))
        .intersection(in_map(&mut receivers.corners().into_iter()))
        .intersection(Aabb::around(center, DVec3::splat(volume.radius)));
    let touches = seen.min.cmple(seen.max + texel_size).all()
        && receivers.distance_squared(volume.center) <= volume.radius.powi(2);
    let needed = lens.pages_of_texels(window, seen.min.xy() / texel_size - guard, seen.max.xy() / texel_size + guard);

    // Whole sheets are taken off the texel coordinates, which wrap, to keep them small.
    let wrapped = eye.xy() / texel_size - (center.xy() / texel_size / f64::from(side)).floor() * f64::from(side);
    let stored_depth = |z: f64| 0.5 + (z - middle) / range;
    let cascade = Cascade {
        sphere: (volume.center - camera).extend(volume.radius).as_vec4(),
        texel_x: (axes.x_axis / texel_size).extend(wrapped.x).as_vec4(),
        texel_y: (axes.y_axis / texel_size).extend(wrapped.y).as_vec4(),
        depth: (axes.z_axis / range).extend(stored_depth(eye.z)).as_vec4(),
        texel_size: texel_size as f32,
        per_radius_squared: volume.radius.powi(-2) as f32,
        least_depth: settings.far_clip.map_or(0.0, |far| stored_depth(eye.z - f64::from(far)).max(0.0) as f32),
        ..Cascade::default()
    };
    (cascade, lens, window, if touches { needed } else { PageRect::default() })
}
