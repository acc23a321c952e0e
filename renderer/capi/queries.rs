//! Questions about light, answered on the CPU.

use std::ffi::c_char;
use std::sync::PoisonError;

use super::camera::LucCamera;
use super::pointers::*;
use super::scene::SCENES;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucNode, LucPoint, LucScene};
use crate::query::{Filter, LightShare, NearLight, Probe, Queries};

/// Which lights and objects a query counts. Null stands for the defaults in every call.
///
/// The first query after a change to the scene pays for that change. Any number of threads can ask at once.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucQuery {
    /// The struct's size in bytes.
    pub size: usize,
    /// Only those whose query flags share a bit with this. In a probe, it picks the blockers. Default: all bits.
    pub query_mask: u32,
    /// Only those whose visibility flags share a bit with this, as in a view. Default: all bits.
    pub visibility_mask: u32,
    /// The perspective whose exclusions apply, such as "direct.primary". Default: null, none.
    pub perspective: *const c_char,
    /// In a probe, local lights farther than this do not count, in world units. Default: infinite.
    pub radius: f64,
    /// In a probe, a surface this near to either end of a line does not block it, in world units. Default: 0.001.
    pub tolerance: f64,
    /// In a probe, a node whose subtree does not block. Default: none.
    pub owner: LucNode,
    /// A probe counts only the lights whose scopes and masks let them light this node. Default: none, all count.
    pub lit_as: LucNode,
    /// Whether a probe counts directional lights. Default: false.
    pub sun: LucBool,
    /// Whether a probe counts ambient lights. Default: false.
    pub ambient: LucBool,
}

impl Default for LucQuery {
    fn default() -> Self {
        let Probe { radius, tolerance, filter: Filter { query_mask, visibility_mask, .. }, .. } = Probe::default();
        Self { size: size_of::<Self>(), query_mask, visibility_mask, radius, tolerance, ..zeroed() }
    }
}

versioned!(LucQuery);

/// What one light gives at a point.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucLightShare {
    /// The light's node.
    pub light: LucNode,
    /// Its part of the total, in lux for physical lights: 0 if it is occluded.
    pub illuminance: f64,
    /// What it would give with nothing in the way.
    pub unoccluded: f64,
    /// In world units; 0 for a directional or an ambient light.
    pub distance: f64,
}

/// A light that a query found.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucNearLight {
    /// The light's node.
    pub light: LucNode,
    /// From the centre of what was asked about, in world units; 0 for a directional or an ambient light.
    pub distance: f64,
}

impl From<NearLight> for LucNearLight {
    fn from(NearLight { light, distance }: NearLight) -> Self {
        Self { light: light.into(), distance }
    }
}

unsafe fn ask(scene: LucScene, query: *const LucQuery, question: impl FnOnce(Queries, &Probe) -> Outcome) -> LucStatus {
    guard(|| {
        let LucQuery {
            query_mask, visibility_mask, perspective, radius, tolerance, owner, lit_as, sun, ambient, ..
        } = read_optional(query, "query")?;
        let perspective = optional_text(perspective, "perspective")?.map(str::parse).transpose()?;
        let (owner, lit_as, sun, ambient) = (owner.optional(), lit_as.optional(), sun != 0, ambient != 0);
        let filter = Filter { query_mask, visibility_mask, perspective };
        let probe = Probe { radius, owner, lit_as, filter, sun, ambient, tolerance };

        let entry = SCENES.share(scene.bits)?;
        if let Ok(queries) = entry.index.read().unwrap_or_else(PoisonError::into_inner).queries(&entry.scene) {
            return question(queries, &probe);
        }
        question(entry.index.write().unwrap_or_else(PoisonError::into_inner).update(&entry.scene), &probe)
    })
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_init(query: *mut LucQuery, size: usize) -> LucStatus {
    guard(|| init(query, size, Default::default()))
}

/// The illuminance at each of `count` points, in lux for physical lights. Costs a ray for each light in range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_illuminance(
    scene: LucScene,
    query: *const LucQuery,
    points: *const LucPoint,
    totals: *mut f64,
    count: usize,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        check_array(totals, count, size_of::<f64>(), "totals")?;
        for (i, point) in slice(points, count, "points")?.iter().enumerate() {
            totals.add(i).write(queries.probe(point.xyz.into(), probe)?.total);
        }
        Ok(())
    })
}

/// Each light's part of the illuminance at a point, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_light_shares(
    scene: LucScene,
    query: *const LucQuery,
    point: LucPoint,
    shares: *mut LucLightShare,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        let share = |LightShare { light, illuminance, unoccluded, distance, .. }| LucLightShare {
            light: light.into(),
            illuminance,
            unoccluded,
            distance,
        };
        put_list(queries.probe(point.xyz.into(), probe)?.lights.into_iter().map(share), (shares, capacity), count)
    })
}

/// Whether one light, of any kind, gives a point any light. Costs one line of sight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_is_lit_by(
    scene: LucScene,
    query: *const LucQuery,
    point: LucPoint,
    light: LucNode,
    is_lit: *mut LucBool,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        Out::new(is_lit, "is_lit")?.put(queries.is_lit_by(point.xyz.into(), light.id(), probe)?.into())
    })
}

/// The lights whose range touches a sphere and whose light mask shares a bit with `light_mask`, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_lights_near(
    scene: LucScene,
    query: *const LucQuery,
    center: LucPoint,
    radius: f64,
    light_mask: u32,
    lights: *mut LucNearLight,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        let found = queries.lights_near(center.xyz.into(), radius, light_mask, &probe.filter)?;
        put_list(found.into_iter().map(Into::into), (lights, capacity), count)
    })
}

/// The lights that reach an object's bounds, with masks and scopes applied, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_lights_reaching(
    scene: LucScene,
    query: *const LucQuery,
    object: LucNode,
    lights: *mut LucNearLight,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        let found = queries.lights_reaching(object.id(), &probe.filter)?;
        put_list(found.into_iter().map(Into::into), (lights, capacity), count)
    })
}

/// The objects whose bounds a light reaches, with masks and scopes applied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_objects_reached(
    scene: LucScene,
    query: *const LucQuery,
    light: LucNode,
    objects: *mut LucNode,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        let found = queries.objects_reached(light.id(), &probe.filter)?;
        put_list(found.into_iter().map(Into::into), (objects, capacity), count)
    })
}

/// The objects that can cast a light's shadow onto what a camera sees. `aspect` is its width over its height.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_query_shadow_casters(
    scene: LucScene,
    query: *const LucQuery,
    light: LucNode,
    camera: *const LucCamera,
    aspect: f64,
    objects: *mut LucNode,
    capacity: usize,
    count: *mut usize,
) -> LucStatus {
    ask(scene, query, |queries, probe| {
        let camera = scene.read(|scene| read_versioned(camera, "camera")?.camera(scene.conventions()))?;
        let found = queries.shadow_casters(light.id(), &camera, aspect, &probe.filter)?;
        put_list(found.into_iter().map(Into::into), (objects, capacity), count)
    })
}
