//! Which lights reach a place or an object, and which objects a light reaches or is shadowed by.

use glam::DVec3;

use super::index::{Flags, LightEntry, ObjectEntry};
use super::tree::widened;
use super::volume::shadowing_volume;
use super::{Queries, QueryError, check_sphere};
use crate::scene::{Aabb, Camera, LightKind, NodeId, Perspective, Placement, SceneError};

/// Shadows fade out over this much more than their far distance.
const SHADOW_FADE_END: f64 = 1.1;

/// Which of the lights or objects that a query finds it returns. The default takes all that have any flag set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    /// Only those whose query flags share a bit with this. Default: all bits.
    pub query_mask: u32,
    /// Only those whose visibility flags share a bit with this, as in a view. Default: all bits.
    pub visibility_mask: u32,
    /// Applies this perspective's exclusion bits, as a view does. Default: none apply.
    pub perspective: Option<Perspective>,
}

impl Default for Filter {
    fn default() -> Self {
        Self { query_mask: u32::MAX, visibility_mask: u32::MAX, perspective: None }
    }
}

impl Filter {
    /// Whether a light shines, or an object is drawn.
    pub(super) fn shows(&self, flags: &Flags) -> bool {
        let excluded = self.perspective.is_some_and(|perspective| flags.exclusion.intersects(perspective.draw_bit()));
        flags.visibility & self.visibility_mask != 0 && !excluded
    }

    /// Whether the perspective lets a light or an object cast shadows.
    pub(super) fn allows_shadow(&self, flags: &Flags) -> bool {
        self.perspective.is_none_or(|perspective| !flags.exclusion.intersects(perspective.shadow_bit()))
    }

    /// Whether an object casts the shadow of lights with a caster mask that fits it.
    pub(super) fn takes_caster(&self, object: &ObjectEntry) -> bool {
        object.casts && object.flags.query & self.query_mask != 0 && self.allows_shadow(&object.flags)
    }

    fn takes(&self, flags: &Flags) -> bool {
        flags.query & self.query_mask != 0 && self.shows(flags)
    }
}

/// A light that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearLight {
    /// The light's node.
    pub light: NodeId,
    /// From the centre of what was asked about, as [`Placement::distance`] gives it: 0 for a light with no position.
    pub distance: f64,
}

impl<'a> Queries<'a> {
    /// The lights whose range touches a sphere and whose light mask shares a bit with `light_mask`, nearest first.
    ///
    /// Directional and ambient lights come first. A sphere is no node, so scopes do not apply.
    pub fn lights_near(
        &self,
        center: DVec3,
        radius: f64,
        light_mask: u32,
        filter: &Filter,
    ) -> Result<Vec<NearLight>, QueryError> {
        puffin::profile_function!();
        check_sphere(center, radius)?;
        Ok(self.nearest_first(&Aabb::around(center, DVec3::splat(radius)), center, f64::INFINITY, |light| {
            light.placement.touches_sphere(center, radius)
                && light.flags.light_mask & light_mask != 0
                && filter.takes(&light.flags)
        }))
    }

    /// The lights that reach an object's bounds, with masks and scopes applied, nearest to its centre first.
    pub fn lights_reaching(&self, object: NodeId, filter: &Filter) -> Result<Vec<NearLight>, QueryError> {
        puffin::profile_function!();
        self.scene.world_transform(object)?;
        self.scene.object(object).ok_or(SceneError::NoObject(object))?;
        let Some(object) = self.index.object(object.slot()) else { return Ok(Vec::new()) };
        let keep = |light: &LightEntry| filter.takes(&light.flags) && self.reaches(light, object);
        Ok(self.nearest_first(&object.bounds, object.bounds.center(), f64::INFINITY, keep))
    }

    /// The objects whose bounds a light reaches, with masks and scopes applied, in slot order.
    pub fn objects_reached(&self, light: NodeId, filter: &Filter) -> Result<Vec<NodeId>, QueryError> {
        puffin::profile_function!();
        let Some(light) = self.shown_light(light)? else { return Ok(Vec::new()) };
        let mut slots = Vec::new();
        self.index.object_tree.overlapping(&light.placement.bounds(), &mut slots);
        Ok(self.objects_in(slots, |object| filter.takes(&object.flags) && self.reaches(light, object)))
    }

    /// The objects that can cast a light's shadow onto what a camera sees, in slot order. None is missed.
    ///
    /// `aspect` is the picture's width over its height. The filter's visibility mask applies to the light alone,
    /// since what a view leaves out still casts.
    pub fn shadow_casters(
        &self,
        light: NodeId,
        camera: &Camera,
        aspect: f64,
        filter: &Filter,
    ) -> Result<Vec<NodeId>, QueryError> {
        puffin::profile_function!();
        let mut placement = self.scene.placement(light)?;
        let far = f64::from(self.scene.shadow_far_distance(light)) * SHADOW_FADE_END;
        let volume = shadowing_volume(&placement, camera, aspect, far)?;
        let shines = self
            .shown_light(light)?
            .is_some_and(|light| filter.shows(&light.flags) && filter.allows_shadow(&light.flags));
        let casting =
            self.scene.light(light).filter(|light| shines && light.cast_shadows && light.kind != LightKind::Ambient);
        let Some(caster_mask) = casting.map(|light| light.caster_mask) else { return Ok(Vec::new()) };
        // What is too near to be lit still casts.
        if let Placement { kind: LightKind::Spot(cone), .. } = &mut placement {
            cone.near_clip = 0.0;
        }
        let (mut slots, reach) = (Vec::new(), placement.bounds());
        self.index.object_tree.find(|node| volume.touches_box(&widened(node).intersection(reach)), &mut slots);
        Ok(self.objects_in(slots, |object| {
            let casts = filter.takes_caster(object) && object.flags.visibility & caster_mask != 0;
            casts && volume.touches_box(&object.bounds) && placement.touches_box(&object.bounds)
        }))
    }

    /// The entry of a node that must have a light; `None` if it is hidden.
    pub(super) fn shown_light(&self, light: NodeId) -> Result<Option<&'a LightEntry>, SceneError> {
        self.scene.placement(light).map(|_| self.index.light(light.slot()))
    }

    pub(super) fn in_scope(&self, light: &LightEntry, node: NodeId) -> bool {
        !light.has_lists || self.scene.in_scope(light.node, node)
    }

    /// The lights that `keep` takes, of those that may reach `bounds` and lie within `radius` of `center`.
    #[inline]
    pub(super) fn nearest_first(
        &self,
        bounds: &Aabb,
        center: DVec3,
        radius: f64,
        keep: impl Fn(&LightEntry) -> bool,
    ) -> Vec<NearLight> {
        let mut slots = Vec::with_capacity(128);
        self.index.ranged_lights.overlapping(bounds, &mut slots);
        self.index.endless_lights.overlapping(&Aabb::around(center, DVec3::splat(radius)), &mut slots);
        slots.extend(&self.index.global_lights);
        // A pass that only reads each entry comes first, so that the entries' cache misses overlap.
        let mut entries = Vec::with_capacity(slots.len());
        entries.extend(
            slots
                .iter()
                .filter_map(|&slot| self.index.light(slot))
                .map(|light| (light, light.node, light.placement.position)),
        );
        let mut found = Vec::with_capacity(slots.len());
        for (entry, light, _) in std::hint::black_box(entries) {
            if keep(entry) {
                found.push(NearLight { light, distance: entry.placement.distance(center) });
            }
        }
        found.retain(|near| near.distance <= radius);
        // Distances are never negative, so their bits have their order.
        found.sort_unstable_by_key(|near| u128::from(near.distance.to_bits()) << 32 | u128::from(near.light.slot()));
        found
    }

    fn reaches(&self, light: &LightEntry, object: &ObjectEntry) -> bool {
        light.flags.light_mask & object.flags.light_mask != 0
            && light.placement.touches_box(&object.bounds)
            && self.in_scope(light, object.node)
    }

    fn objects_in(&self, mut slots: Vec<u32>, keep: impl Fn(&ObjectEntry) -> bool) -> Vec<NodeId> {
        slots.sort_unstable();
        let objects = slots.into_iter().filter_map(|slot| self.index.object(slot));
        objects.filter(|object| keep(object)).map(|object| object.node).collect()
    }
}
