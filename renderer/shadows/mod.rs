//! Decides which shadow maps a view needs, where they are in the atlas, and which parts of them to redraw.
//!
//! Maps belong to the renderer and are keyed by light, lens and casters, so views that agree on those share them.

mod atlas;
mod cache;
mod cascade_fit;
mod causes;
mod lens;
mod local;
mod pages;
mod patches;
mod redraw;
mod sun;

use std::ops::Range;

use glam::DVec3;

pub use cache::Cache;
pub use redraw::{Redraw, RedrawRegion};

use self::cache::{Casters, Request};
use crate::frustum::{Eye, Frustum};
use crate::resident::{Global, Resident};
use crate::scene::{NodeId, Scene, ShadowFitInput, ShadowVolume};
use crate::shared::*;
use crate::view::{Bake, View};
use crate::{Error, RendererSettings};

/// Shadows fade out over this much more than their far distance. Keep in step with `shadow_strength` in GLSL.
const FADE: f64 = 1.1;

/// What shadows are planned from.
pub struct Context<'a> {
    pub scene: &'a Scene,
    pub resident: &'a Resident,
    pub view: &'a View,
    pub frustum: &'a Frustum,
    pub settings: &'a RendererSettings,
}

impl Context<'_> {
    /// Whether a light casts shadows in this view, given that it has them.
    fn is_shadowed(&self, record: &LightRecord) -> bool {
        self.shines(record)
            && record.exclusion & self.view.perspective.shadow_bit().bits() == 0
            && !self.scene_bounds().is_empty()
    }

    fn shines(&self, record: &LightRecord) -> bool {
        record.visibility_flags & self.view.visibility_mask != 0
            && record.exclusion & self.view.perspective.draw_bit().bits() == 0
    }

    fn scene_bounds(&self) -> crate::scene::Aabb {
        self.resident.instances.chunks.summary.bounds
    }

    fn far_distance(&self, light: NodeId) -> f32 {
        if self.view.bake.is_some() { f32::INFINITY } else { self.scene.shadow_far_distance(light) }
    }

    /// What draw limits are judged from, unless none apply.
    fn limiting_eye(&self) -> Option<Eye> {
        self.view.bake.is_none().then_some(self.frustum.eye)
    }

    fn rules(&self, light: NodeId) -> ShadowRules {
        let settings = self.scene.shadow_settings(light);
        ShadowRules {
            depth_bias: settings.depth_bias,
            normal_bias: settings.normal_bias,
            far_distance: self.far_distance(light).min(1e30),
            position_error: 2e-7 * self.resident.instances.chunks.summary.largest_radius as f32,
        }
    }

    fn fit_input(&self, light: NodeId) -> Result<ShadowFitInput, Error> {
        let world = self.scene.aim(light)?;
        // The whole picture's, so that cascades hold still as a secondary view's crop changes.
        let (camera, aspect) = self.view.uncropped();
        Ok(ShadowFitInput {
            camera,
            aspect,
            light_position: world.translation,
            light_direction: world.forward(),
            far_distance: FADE * f64::from(self.far_distance(light)),
            scene_bounds: self.scene_bounds(),
        })
    }
}

/// One view's shadows, as shaders read them. Its lists are reused from view to view.
#[derive(Default)]
pub struct ViewShadows {
    pub global_lights: Vec<GlobalLight>,
    /// Their nodes. A lightmap whose light is gone comes last, and has none.
    pub global_nodes: Vec<NodeId>,
    pub cascades: Vec<Cascade>,
    pub locals: Vec<LocalShadow>,
    pub redraw: Redraw,
    /// The cascades' maps, in their order, and then the local lights'.
    requests: Vec<Request>,
    wishes: Vec<local::Wish>,
    volumes: Vec<ShadowVolume>,
}

impl ViewShadows {
    /// Plans the shadows of the view that `viewer` numbers. The cache then counts on `redraw` being recorded.
    pub fn plan(&mut self, context: &Context, cache: &mut Cache, viewer: u64) -> Result<(), Error> {
        puffin::profile_function!();
        self.requests.clear();
        self.cascades.clear();
        self.global_lights.clear();
        self.global_nodes.clear();
        let exclusion = context.resident.instances.shared_shadow_bit(context.view.perspective) | EXCLUDE_NON_CASTER;
        let lightmap = context.scene.lightmap().filter(|_| context.view.bake.is_none());
        let mut baked = None;
        for global in context.resident.lights.globals.values().filter(|global| context.shines(&global.record)) {
            let is_ambient = global.record.flags & LIGHT_AMBIENT != 0;
            match context.view.bake {
                Some(Bake::Lightmap(sun)) if sun != global.id && !is_ambient => {}
                Some(Bake::Lightmap(_)) => self.add_global(context, global, 0, exclusion | EXCLUDE_NON_STATIC)?,
                _ if lightmap.is_some_and(|lightmap| lightmap.light == global.id) && !is_ambient => {
                    self.add_global(context, global, LIGHT_BAKED, exclusion)?;
                    baked = Some(global);
                }
                _ => self.add_global(context, global, 0, exclusion)?,
            }
        }
        match baked {
            Some(sun) => self.add_global(context, sun, LIGHT_OVER_LIGHTMAP, exclusion | EXCLUDE_STATIC)?,
            // The lightmap stays when its light is gone.
            None => self
                .global_lights
                .extend(lightmap.map(|_| GlobalLight { flags: LIGHT_OVER_LIGHTMAP, ..GlobalLight::default() })),
        }
        self.request_local_maps(context, exclusion)?;

        cache.assign(&mut self.requests, context, viewer);
        self.redraw.clear();
        self.redraw.blank_layers = cache.blank_layers();
        for request in &self.requests {
            let map = cache.map(request);
            self.redraw.add(map, request, context);
            match request.face {
                None => {
                    let cascade = &mut self.cascades[request.entry];
                    (cascade.tile, cascade.is_fleeting) =
                        (glam::UVec4::from(map.tile.to_array()).as_vec4(), request.is_fleeting.into());
                }
                Some(face) => self.locals[request.entry].faces[face] = map.tile.packed(),
            }
        }
        self.redraw.sort();
        Ok(())
    }

    pub fn has_fleeting(&self) -> bool {
        self.cascades.iter().any(|cascade| cascade.is_fleeting != 0)
    }

    fn add_global(&mut self, context: &Context, global: &Global, more_flags: u32, exclusion: u32) -> Result<(), Error> {
        let LightRecord { diffuse, flags, specular, light_mask, extra, .. } = global.record;
        let light = context.scene.light(global.id).filter(|light| light.cast_shadows && flags & LIGHT_AMBIENT == 0);
        let cascades: Range<usize> = match light.filter(|_| context.is_shadowed(&global.record)) {
            Some(light) => self.request_cascades(context, global.id, Casters { mask: light.caster_mask, exclusion })?,
            None => 0..0,
        };
        let depth_plane = context.frustum.depth_plane.as_vec4();
        let end = |cascade: &Cascade| depth_plane.dot(cascade.sphere.with_w(1.0)) + cascade.sphere.w;
        let end_of = |count| self.cascades[cascades.clone()].iter().take(count).map(end).fold(f32::MIN, f32::max);
        self.global_nodes.push(global.id);
        let aim = context.scene.aim(global.id)?;
        let cookie_planes =
            context.scene.light_pattern(global.id).map(|it| it.cookie_planes(&aim, context.frustum.eye.position));
        self.global_lights.push(GlobalLight {
            diffuse,
            flags: flags | more_flags,
            specular,
            light_mask,
            to_light: -aim.forward(),
            extra,
            shadow: context.rules(global.id),
            first_cascade: cascades.start as u32,
            cascade_count: cascades.len() as u32,
            cascade_ends: glam::Vec2::new(end_of(1), end_of(2)),
            cookie_planes: cookie_planes.unwrap_or_default().map(|plane| plane.as_vec4()),
        });
        Ok(())
    }
}

fn usable(volume: &ShadowVolume) -> bool {
    volume.center.abs().cmplt(DVec3::splat(1e17)).all() && (1e-12..1e17).contains(&volume.radius)
}

/// The least power of `2^(1/steps)` that is at least `value`. Sizes rounded so hold still under small changes.
fn round_up(value: f64, steps: f64) -> f64 {
    ((value.log2() * steps).ceil() / steps).exp2()
}
