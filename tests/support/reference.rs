//! A view of a stage by ray casting: what is seen, which lights reach it, and what shadows it.
//!
//! It reads only what was set on each node, and works out transforms, inheritance and scopes by itself.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::f64::consts::TAU;

use lucerna::View;
use lucerna::glam::{DAffine3, DVec2, DVec3};
use lucerna::scene::{
    DrawLimits, ExclusionMask, LightKind, Listing, NodeId, Object, Projection, SecondaryKind, Shading,
};

use super::lighting::Source;
use super::rays::{Bounds, Hit, Ray, Tree, Triangle};
use super::surface::{Patch, Surface};
use super::viewpoint::Viewpoint;
use super::{Picture, Stage, image_of};

/// A shadow's edge may lie this many pixels from a ray-cast one.
const SHADOW_EDGE_PIXELS: u32 = 3;

struct Instance<'a> {
    node: NodeId,
    object: &'a Object,
    patch: Patch<'a>,
    bounds: Bounds,
    flags: u32,
    is_drawn: bool,
    casts: bool,
    /// The lamps that its masks and their scopes and ranges allow.
    lamps: OnceCell<Vec<usize>>,
    /// What it shows, if it is a mirror, water, a portal or a screen.
    beyond: OnceCell<Option<Reference<'a>>>,
}

struct Lamp {
    node: NodeId,
    source: Source,
    casts: bool,
    lists: HashMap<NodeId, Listing>,
}

/// The nearest surface along a ray.
struct Sight<'s, 'a> {
    instance: &'s Instance<'a>,
    surface: Surface,
    /// The triangle's normal, on the side that is seen.
    facing: DVec3,
    /// How far along the ray it is.
    t: f64,
}

/// The radiance that the light model gives for one view.
pub struct Reference<'a> {
    scene: &'a Stage,
    pub(super) view: &'a View,
    from: Viewpoint,
    instances: Vec<Instance<'a>>,
    lamps: Vec<Lamp>,
    triangles: Tree,
}

impl<'a> Reference<'a> {
    pub fn new(stage: &'a Stage, view: &'a View) -> Self {
        Self::seen_from(stage, view, Viewpoint::new(view))
    }

    fn seen_from(scene: &'a Stage, view: &'a View, from: Viewpoint) -> Self {
        let mut this =
            Self { scene, view, from, instances: Vec::new(), lamps: Vec::new(), triangles: Tree::Leaf(Vec::new()) };
        let mut triangles = Vec::new();
        for (node, object) in scene.objects().filter(|&(node, _)| this.is_shown(node)).collect::<Vec<_>>() {
            this.add_object(node, object, &mut triangles);
        }
        this.triangles = Tree::new(triangles);
        for (node, &light) in scene.lights() {
            let source = Source::new(light, this.world(node));
            let flags = light.visibility_flags.unwrap_or(scene.defaults().visibility_flags);
            let is_hidden = light.kind.is_local() && this.hides(light.limits, source.position, source.reach);
            if this.is_shown(node) && this.is_in_view(node, flags) && !is_hidden {
                let casts = light.cast_shadows && light.kind != LightKind::Ambient && this.may_cast(node);
                this.lamps.push(Lamp { node, source, casts, lists: scene.listings(node).collect() });
            }
        }
        this
    }

    /// The whole picture.
    pub fn picture(&self) -> Picture {
        image_of(self.view.size, |pixel| self.radiance(pixel)[0].as_vec3())
    }

    /// The radiance at a place in the picture, in pixels from its top left corner: with shadows, and without.
    pub fn radiance(&self, pixel: DVec2) -> [DVec3; 2] {
        self.sum(pixel, Self::radiance, |sight, lamp, light| {
            [light * self.exposure_to(lamp, sight, sight.surface.position), light]
        })
    }

    /// The least and the most radiance there, if shadows that have an edge nearby may fall either way.
    pub fn radiance_bounds(&self, pixel: DVec2) -> [DVec3; 2] {
        self.sum(pixel, Self::radiance_bounds, |sight, lamp, light| match self.steady_exposure(lamp, sight, pixel) {
            Some(share) => [light * share; 2],
            None => [light.min(DVec3::ZERO), light.max(DVec3::ZERO)],
        })
    }

    /// The node whose object is seen there.
    pub fn node_at(&self, pixel: DVec2) -> Option<NodeId> {
        self.sight(pixel).map(|sight| sight.instance.node)
    }

    /// For each local light whose shape holds the point that is seen there, a number that stands for it.
    pub fn lights_at(&self, pixel: DVec2) -> Vec<usize> {
        let Some(sight) = self.sight(pixel) else { return Vec::new() };
        let holds = |source: &Source| source.light.kind.is_local() && source.strength(sight.surface.position) != 0.0;
        self.lamps_of(sight.instance).iter().copied().filter(|&lamp| holds(&self.lamps[lamp].source)).collect()
    }

    fn add_object(&mut self, node: NodeId, object: &'a Object, triangles: &mut Vec<Triangle>) {
        let (scene, world) = (self.scene, self.world(node));
        let parts = || object.parts.iter().filter(|part| scene.mesh(part.mesh).is_some());
        let in_world = |position: &lucerna::glam::Vec3| world.transform_point3(position.as_dvec3());
        let bounds = Bounds::of(parts().flat_map(|part| &scene.shapes[&part.mesh].positions).map(in_world));
        if self.hides(object.limits, bounds.min.midpoint(bounds.max), bounds.min.distance(bounds.max) / 2.0) {
            return;
        }
        let flags = object.visibility_flags.unwrap_or(scene.defaults().visibility_flags);
        let pixels = || self.pixels_across(bounds.min.midpoint(bounds.max), bounds.min.distance(bounds.max));
        let level = object.detail_levels.iter().rfind(|level| pixels() < level.below_pixels.into());
        for part in
            level.map_or(&object.parts, |level| &level.parts).iter().filter(|part| scene.mesh(part.mesh).is_some())
        {
            let shape = &scene.shapes[&part.mesh];
            let corners = if shape.indices.is_empty() { shape.positions.len() } else { shape.indices.len() };
            triangles.extend((0..corners).step_by(3).map(|first| {
                let vertices = [first, first + 1, first + 2].map(|i| shape.indices.get(i).map_or(i, |&i| i as usize));
                Triangle {
                    corners: vertices.map(|i| in_world(&shape.positions[i])),
                    vertices,
                    instance: self.instances.len(),
                }
            }));
            let material = scene.material(part.material).cloned().unwrap_or_default();
            self.instances.push(Instance {
                node,
                object,
                patch: Patch { scene, shape, material, world },
                bounds,
                flags,
                is_drawn: self.is_in_view(node, flags) && self.view.queues.contains(object.queue),
                casts: object.cast_shadows && self.may_cast(node),
                lamps: OnceCell::new(),
                beyond: OnceCell::new(),
            });
        }
    }

    fn world(&self, node: NodeId) -> DAffine3 {
        let local = |node| DAffine3::from(self.scene.transform(node).unwrap());
        self.scene.ancestry(node).fold(DAffine3::IDENTITY, |inner, node| local(node) * inner)
    }

    fn is_shown(&self, node: NodeId) -> bool {
        self.scene.is_attached(node) && self.scene.ancestry(node).all(|node| self.scene.visible(node).unwrap())
    }

    fn has_bit(&self, node: NodeId, bit: ExclusionMask) -> bool {
        self.scene.ancestry(node).any(|node| self.scene.exclusion(node).unwrap().intersects(bit))
    }

    fn is_in_view(&self, node: NodeId, flags: u32) -> bool {
        flags & self.view.visibility_mask != 0 && !self.has_bit(node, self.from.perspective.draw_bit())
    }

    fn may_cast(&self, node: NodeId) -> bool {
        !self.has_bit(node, self.from.perspective.shadow_bit())
    }

    fn hides(&self, limits: DrawLimits, center: DVec3, radius: f64) -> bool {
        if limits == DrawLimits::NONE {
            return false;
        }
        let distance = center.distance(self.from.eye());
        let is_far = limits.rendering_distance > 0.0 && distance > f64::from(limits.rendering_distance) + radius;
        is_far || self.pixels_across(center, 2.0 * radius) < limits.min_pixel_size.into()
    }

    fn pixels_across(&self, center: DVec3, diameter: f64) -> f64 {
        let distance = center.distance(self.from.eye());
        let picture_height = match self.from.camera.projection {
            Projection::Perspective { vertical_fov, .. } => 2.0 * distance * (f64::from(vertical_fov) / 2.0).tan(),
            Projection::Orthographic { height, .. } => height.into(),
            Projection::Matrix(_) => panic!("the reference has no draw limits under a matrix projection"),
        };
        diameter / picture_height * self.from.size.y
    }

    fn sight(&self, pixel: DVec2) -> Option<Sight<'_, 'a>> {
        self.sight_past(pixel, f64::NEG_INFINITY)
    }

    fn sight_past(&self, pixel: DVec2, t: f64) -> Option<Sight<'_, 'a>> {
        let ray = self.from.ray(pixel);
        let instance = |hit: &Hit| &self.instances[hit.triangle.instance];
        let rank = |hit: &Hit| (instance(hit).object.queue, instance(hit).object.priority);
        let mut nearest: Option<Hit> = None;
        self.triangles.any(&ray, &mut |hit| {
            let Instance { patch, is_drawn, .. } = instance(&hit);
            let wins =
                |best: Hit| if (hit.t - best.t).abs() < 1e-7 { rank(&hit) > rank(&best) } else { hit.t < best.t };
            if *is_drawn
                && hit.t > t + 1e-7
                && nearest.is_none_or(wins)
                && self.from.clip_plane.is_none_or(|plane| plane.dot(ray.at(hit.t).extend(1.0)) >= 0.0)
                && (patch.material.double_sided || patch.front(&hit).dot(ray.direction) < 0.0)
                && patch.is_solid(&hit)
            {
                nearest = Some(hit);
            }
            false
        });
        let (hit, to_eye) = (nearest?, -ray.direction.normalize());
        let (instance, normal) = (instance(&hit), hit.triangle.winding_normal());
        let surface = instance.patch.surface(&hit, ray.at(hit.t), to_eye);
        Some(Sight { instance, surface, facing: normal * normal.dot(to_eye).signum(), t: hit.t })
    }

    fn lamps_of<'s>(&self, instance: &'s Instance) -> &'s [usize] {
        let reaches = |Lamp { node, source, lists, .. }: &Lamp| {
            let nearest = source.position.clamp(instance.bounds.min, instance.bounds.max);
            nearest.distance_squared(source.position) <= source.reach.powi(2)
                && source.light.light_mask & instance.object.light_mask != 0
                && match self.scene.ancestry(instance.node).find_map(|node| lists.get(&node)) {
                    Some(&listing) => listing == Listing::Scope,
                    None => !self.scene.is_confined(*node),
                }
        };
        instance.lamps.get_or_init(|| (0..self.lamps.len()).filter(|&lamp| reaches(&self.lamps[lamp])).collect())
    }

    /// Adds up the lights twice over, with `shadowed` giving the two values of each light that a shadow could stop.
    ///
    /// `shown` gives the two values of a secondary view.
    fn sum(
        &self,
        pixel: DVec2,
        shown: fn(&Self, DVec2) -> [DVec3; 2],
        shadowed: impl Fn(&Sight<'_, 'a>, &Lamp, DVec3) -> [DVec3; 2],
    ) -> [DVec3; 2] {
        let (mut sums, mut share, mut t) = ([DVec3::ZERO; 2], DVec3::ONE, f64::NEG_INFINITY);
        while share != DVec3::ZERO
            && let Some(sight) = self.sight_past(pixel, t)
        {
            let layer = self.sum_on(&sight, pixel, shown, &shadowed);
            sums = [0, 1].map(|i| sums[i] + layer[i] * share * sight.surface.alpha);
            (share, t) = (share * sight.surface.transmittance(), sight.t);
        }
        sums
    }

    fn sum_on(
        &self,
        sight: &Sight<'_, 'a>,
        pixel: DVec2,
        shown: fn(&Self, DVec2) -> [DVec3; 2],
        shadowed: impl Fn(&Sight<'_, 'a>, &Lamp, DVec3) -> [DVec3; 2],
    ) -> [DVec3; 2] {
        let surface = &sight.surface;
        let emission = match &sight.instance.object.secondary {
            None => [surface.emission; 2],
            Some(secondary) => self.beyond(sight, secondary.kind, pixel).map_or([DVec3::ZERO; 2], |(beyond, pixel)| {
                shown(beyond, pixel).map(|light| light * secondary.tint.as_dvec3())
            }),
        };
        let mut sums =
            emission.map(|own| own + if surface.shading == Shading::Unlit { surface.base } else { DVec3::ZERO });
        for lamp in self.lamps_of(sight.instance).iter().map(|&lamp| &self.lamps[lamp]) {
            let light = lamp.source.shine(surface);
            let has_shadow = lamp.casts && sight.instance.object.receive_shadows && light != DVec3::ZERO;
            let terms = if has_shadow { shadowed(sight, lamp, light) } else { [light; 2] };
            sums = [sums[0] + terms[0], sums[1] + terms[1]];
        }
        sums.map(|sum| sum.max(DVec3::ZERO))
    }

    /// The view that a flat surface shows at a pixel, and the place in that view. A screen has its full size.
    fn beyond<'s>(&self, sight: &Sight<'s, 'a>, kind: SecondaryKind, pixel: DVec2) -> Option<(&'s Self, DVec2)> {
        let beyond = sight.instance.beyond.get_or_init(|| {
            let world = |node| self.scene.contains(node).then(|| self.world(node));
            let from = self.from.beyond((sight.instance.node, kind), (sight.surface.position, sight.facing), world)?;
            Some(Self::seen_from(self.scene, self.view, from))
        });
        let beyond = beyond.as_ref()?;
        // The texel's centre, and as far from it as the sample is from its pixel's.
        let on_screen = (sight.surface.uv * beyond.from.size).floor() + pixel.fract_gl();
        Some((beyond, if let SecondaryKind::Widget { .. } = kind { on_screen } else { pixel }))
    }

    /// The share of a lamp's light that shadows let through to a point on the plane that is seen.
    fn exposure_to(&self, lamp: &Lamp, sight: &Sight, point: DVec3) -> f64 {
        if self.is_blocked(lamp, lamp.source.position, sight, point) { self.shadow_fade(lamp, point) } else { 1.0 }
    }

    /// That share, unless it differs within a few pixels or across a rect light, or the shadow is fading out.
    fn steady_exposure(&self, lamp: &Lamp, sight: &Sight<'_, 'a>, pixel: DVec2) -> Option<f64> {
        let center = sight.surface.position;
        let fade = self.shadow_fade(lamp, center);
        let blocked = self.is_blocked(lamp, lamp.source.position, sight, center);
        let rings = (1..=2 * SHADOW_EDGE_PIXELS).flat_map(|ring| {
            let spokes = 4 * ring + 4;
            (0..spokes).map(move |i| DVec2::from_angle(TAU * f64::from(i) / f64::from(spokes)) * f64::from(ring) / 2.0)
        });
        let outline = lamp.source.outline();
        let agrees =
            |sight: &Sight, point| outline.iter().all(|&from| self.is_blocked(lamp, from, sight, point) == blocked);
        // The triangle's plane has the edges that something else hides, and the object those where it curves away.
        let is_steady_at = |neighbour: DVec2| {
            let ray = self.from.ray(neighbour);
            let approach = ray.direction.dot(sight.facing);
            let on_object = self.sight(neighbour).filter(|other| std::ptr::eq(other.instance, sight.instance));
            (approach >= 0.0 || agrees(sight, ray.at((center - ray.origin).dot(sight.facing) / approach)))
                && on_object.is_none_or(|other| agrees(&other, other.surface.position))
        };
        let is_steady =
            fade == 1.0 || (rings.map(|offset| pixel + offset).all(is_steady_at) && (fade == 0.0 || !blocked));
        is_steady.then_some(if blocked { fade } else { 1.0 })
    }

    /// 0 up to the shadow far distance, and 1 from a tenth beyond it.
    fn shadow_fade(&self, lamp: &Lamp, point: DVec3) -> f64 {
        let own = self.scene.shadow_settings(lamp.node).far_distance;
        let far = f64::from(own.unwrap_or(self.scene.defaults().shadow_far_distance));
        ((point.distance(self.from.eye()) / far - 1.0) * 10.0).clamp(0.0, 1.0)
    }

    fn is_blocked(&self, lamp: &Lamp, light_point: DVec3, sight: &Sight, point: DVec3) -> bool {
        let (source, settings) = (&lamp.source, self.scene.shadow_settings(lamp.node));
        let origin = point + sight.facing * 1e-5;
        let [near, far] = [settings.near_clip, settings.far_clip].map(|clip| clip.map(f64::from));
        let (direction, start, end) = if source.light.kind.is_local() {
            let (direction, distance) = (light_point - origin).normalize_and_length();
            (direction, far.map_or(0.0, |far| distance - far), distance - near.unwrap_or(0.0))
        } else {
            let past_eye = (origin - self.from.eye()).dot(source.direction);
            (-source.direction, far.map_or(0.0, |far| past_eye - far), past_eye + near.unwrap_or(f64::INFINITY))
        };
        self.triangles.any(&Ray { origin, direction, span: start.max(0.0)..end }, &mut |hit| {
            let caster = &self.instances[hit.triangle.instance];
            caster.casts && caster.flags & source.light.caster_mask != 0 && caster.patch.blocks_light(&hit)
        })
    }
}
