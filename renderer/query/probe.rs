//! The illuminance at a point.

use glam::DVec3;

use super::fan::MOST_LINES;
use super::index::LightEntry;
use super::tree::widened;
use super::{Filter, NearLight, Queries, QueryError, check_sphere};
use crate::scene::{Aabb, LightKind, NodeId, SceneError};

/// How illuminance is measured. By default every point, spot and rect light counts, and every caster blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Local lights farther than this do not count, in world units. Default: infinite.
    pub radius: f64,
    /// A node whose subtree does not block, such as the body that carries the probe. Default: none.
    pub owner: Option<NodeId>,
    /// Counts only the lights that may light this node, by their scopes and its object's light mask. Default: all.
    pub lit_as: Option<NodeId>,
    /// Its query mask picks the blockers and its visibility mask the lights. Its perspective applies to both.
    pub filter: Filter,
    /// Whether directional lights count. Default: false.
    pub sun: bool,
    /// Whether ambient lights count. Nothing blocks them. Default: false.
    pub ambient: bool,
    /// A surface this near to the point, or to a light, does not block the line between them. Default: 0.001.
    pub tolerance: f64,
}

impl Default for Probe {
    fn default() -> Self {
        let filter = Filter::default();
        Self { radius: f64::INFINITY, owner: None, lit_as: None, filter, sun: false, ambient: false, tolerance: 1e-3 }
    }
}

/// What one light gives at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightShare {
    /// The light's node.
    pub light: NodeId,
    /// Its part of the total: 0 if it is occluded. In lux for physical lights.
    pub illuminance: f64,
    /// What it would give with nothing in the way.
    pub unoccluded: f64,
    /// To the light, or to a rect's nearest point; 0 for a directional or an ambient light.
    pub distance: f64,
    /// Whether a caster blocks the line to it. A rect's line runs to its centre.
    pub occluded: bool,
}

/// What a probe measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The sum of the shares. Lights that subtract can make it negative.
    pub total: f64,
    /// Each light that would give something with nothing in the way, nearest first.
    pub lights: Vec<LightShare>,
}

impl Queries<'_> {
    /// The illuminance at `point`. Costs a line of sight for each light in range.
    pub fn probe(&self, point: DVec3, probe: &Probe) -> Result<Reading, QueryError> {
        puffin::profile_function!();
        let light_mask = self.check_probe(point, probe)?;
        let found = self.nearest_first(&Aabb::around(point, DVec3::ZERO), point, probe.radius, |light| {
            let is_asked_for = match light.placement.kind {
                LightKind::Directional => probe.sun,
                LightKind::Ambient => probe.ambient,
                _ => light.placement.touches_sphere(point, 0.0),
            };
            is_asked_for && self.counts(light, probe, light_mask)
        });
        Ok(self.measure(point, probe, &found))
    }

    /// The same for each of `points`. To use several threads, give each a part of them.
    pub fn probe_each(&self, points: &[DVec3], probe: &Probe) -> Result<Vec<Reading>, QueryError> {
        points.iter().map(|&point| self.probe(point, probe)).collect()
    }

    /// Whether that one light gives `point` any light. It may be of any kind, whatever `sun` and `ambient` say.
    pub fn is_lit_by(&self, point: DVec3, light: NodeId, probe: &Probe) -> Result<bool, QueryError> {
        puffin::profile_function!();
        let light_mask = self.check_probe(point, probe)?;
        let entry = self.shown_light(light)?.filter(|entry| self.counts(entry, probe, light_mask));
        let near = entry.map(|entry| NearLight { light, distance: entry.placement.distance(point) });
        Ok(self.measure(point, probe, near.filter(|near| near.distance <= probe.radius).as_slice()).total != 0.0)
    }

    /// Returns the light mask of what the probe is lit as, if that is an object.
    fn check_probe(&self, point: DVec3, probe: &Probe) -> Result<Option<u32>, SceneError> {
        check_sphere(point, probe.radius)?;
        if !(0.0..f64::INFINITY).contains(&probe.tolerance) {
            return Err(SceneError::OutOfRange { what: "a probe's tolerance", expected: "finite, and 0 or more" });
        }
        if let Some(stale) = [probe.owner, probe.lit_as].into_iter().flatten().find(|&node| !self.scene.contains(node))
        {
            return Err(SceneError::StaleNode(stale));
        }
        Ok(probe.lit_as.and_then(|node| self.scene.object(node)).map(|object| object.light_mask))
    }

    fn counts(&self, light: &LightEntry, probe: &Probe, light_mask: Option<u32>) -> bool {
        probe.filter.shows(&light.flags)
            && light_mask.is_none_or(|mask| mask & light.flags.light_mask != 0)
            && probe.lit_as.is_none_or(|node| self.in_scope(light, node))
    }

    fn measure(&self, point: DVec3, probe: &Probe, found: &[NearLight]) -> Reading {
        let mut lights = Vec::with_capacity(found.len());
        for batch in found.chunks(MOST_LINES) {
            let (mut spans, mut caster_masks, mut lines) = ([DVec3::ZERO; MOST_LINES], [0; MOST_LINES], 0);
            let first = lights.len();
            for &NearLight { light: node, distance } in batch {
                let Some((light, entry)) = self.scene.light(node).zip(self.index.light(node.slot())) else { continue };
                let mut light = self.scene.conventions().in_world_units(light);
                if let Some((pattern, aim)) =
                    self.scene.light_pattern(node).and_then(|it| Some(it).zip(self.scene.aim(node).ok()))
                {
                    light.diffuse *= pattern.at(light.kind, &aim, point);
                }
                let unoccluded = light.illuminance(&entry.placement, point);
                if unoccluded != 0.0 {
                    let line = lights.len() - first;
                    (spans[line], caster_masks[line]) = (self.span(point, entry), light.caster_mask);
                    lines |= u32::from(spans[line] != DVec3::ZERO && probe.filter.allows_shadow(&entry.flags)) << line;
                    lights.push(LightShare {
                        light: node,
                        illuminance: unoccluded,
                        unoccluded,
                        distance,
                        occluded: false,
                    });
                }
            }
            for line in super::fan::each(self.blocked(point, &spans, &caster_masks, lines, probe)) {
                let share = &mut lights[first + line];
                (share.illuminance, share.occluded) = (0.0, true);
            }
        }
        Reading { total: lights.iter().fold(0.0, |total, share| total + share.illuminance), lights }
    }

    /// From `point` to the light, or toward a directional one until well past every object.
    fn span(&self, point: DVec3, light: &LightEntry) -> DVec3 {
        let toward = light.placement.homogeneous();
        if light.placement.kind.is_local() {
            return toward.truncate() - point;
        }
        let objects = self.index.object_tree.bvh.nodes.first().map(|root| widened(root.aabb()));
        toward.truncate() * objects.map_or(0.0, |all| 2.0 * (all.center().distance(point) + all.radius()))
    }
}
