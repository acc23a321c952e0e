//! Scenes: their life, conventions and defaults.

use std::sync::RwLock;

use super::pointers::*;
use super::registry::Registry;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucBounds, LucScene};
use crate::query::SceneIndex;
use crate::scene::{Conventions, Scene, SceneDefaults};

pub(super) struct SceneEntry {
    pub scene: Scene,
    /// Brought up to date by the first query after a change.
    pub index: RwLock<SceneIndex>,
}

pub(super) static SCENES: Registry<SceneEntry> = Registry::new("scene");

impl LucScene {
    pub(super) fn read<T>(self, read: impl FnOnce(&Scene) -> Outcome<T>) -> Outcome<T> {
        read(&SCENES.share(self.bits)?.scene)
    }

    pub(super) fn edit<T, E>(self, edit: impl FnOnce(&mut Scene) -> Result<T, E>) -> Outcome<T>
    where
        super::status::Failure: From<E>,
    {
        Ok(edit(&mut SCENES.lease(self.bits)?.scene)?)
    }
}

/// What a scene's coordinates mean. Every position and length, in and out, is in the host's own axes and unit.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucConventions {
    /// The struct's size in bytes.
    pub size: usize,
    /// The unit vector, in a node's own space, that lights and cameras face. Default: -Z.
    pub forward: [f32; 3],
    /// The unit vector, across `forward`, that is a camera's top and a rect light's height. Default: +Y.
    pub up: [f32; 3],
    /// Default: false.
    pub left_handed: LucBool,
    /// From 1 to 1000: 100 for centimetres. Attenuation coefficients, candela and lux stay in metres. Default: 1.
    pub units_per_metre: f32,
}

impl Default for LucConventions {
    fn default() -> Self {
        let Conventions { forward, up, left_handed, units_per_metre } = Conventions::default();
        let (forward, up, left_handed) = (forward.into(), up.into(), left_handed.into());
        Self { size: size_of::<Self>(), forward, up, left_handed, units_per_metre }
    }
}

/// What objects and lights use where they set no value of their own.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucSceneDefaults {
    /// The struct's size in bytes.
    pub size: usize,
    /// Tested against a view's visibility mask and a light's caster mask. Default: all bits.
    pub visibility_flags: u32,
    /// Tested against a query's mask. Default: all bits.
    pub query_flags: u32,
    /// How far from the camera shadows are at full strength, in world units. Default: infinite.
    pub shadow_far_distance: f32,
    /// Ignored.
    pub padding: u32,
}

impl From<SceneDefaults> for LucSceneDefaults {
    fn from(SceneDefaults { visibility_flags, query_flags, shadow_far_distance }: SceneDefaults) -> Self {
        Self { size: size_of::<Self>(), visibility_flags, query_flags, shadow_far_distance, padding: 0 }
    }
}

impl Default for LucSceneDefaults {
    fn default() -> Self {
        SceneDefaults::default().into()
    }
}

versioned!(LucConventions, LucSceneDefaults);

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_conventions_init(conventions: *mut LucConventions, size: usize) -> LucStatus {
    guard(|| init(conventions, size, Default::default()))
}

/// Makes an empty scene, which needs no device. Null `conventions` are the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_scene_create(conventions: *const LucConventions, scene: *mut LucScene) -> LucStatus {
    guard(|| {
        let (it, out) = (read_optional(conventions, "conventions")?, Out::new(scene, "scene")?);
        let scene = Scene::with_conventions(Conventions {
            forward: it.forward.into(),
            up: it.up.into(),
            left_handed: it.left_handed != 0,
            units_per_metre: it.units_per_metre,
        })?;
        out.put(LucScene { bits: SCENES.insert(SceneEntry { scene, index: RwLock::default() }) })
    })
}

/// Destroys a scene. Frames in flight do not need it.
#[unsafe(no_mangle)]
pub extern "C" fn luc_scene_destroy(scene: LucScene) -> LucStatus {
    guard(|| SCENES.remove(scene.bits))
}

/// Fills `defaults`, whose size is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_scene_get_defaults(scene: LucScene, defaults: *mut LucSceneDefaults) -> LucStatus {
    guard(|| scene.read(|scene| put_versioned(defaults, (*scene.defaults()).into())))
}

/// Sets the defaults, also for what exists already. Costs a walk over all nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_scene_set_defaults(scene: LucScene, defaults: *const LucSceneDefaults) -> LucStatus {
    guard(|| {
        let LucSceneDefaults { visibility_flags, query_flags, shadow_far_distance, .. } =
            read_versioned(defaults, "defaults")?;
        scene.edit(|scene| scene.set_defaults(SceneDefaults { visibility_flags, query_flags, shadow_far_distance }))
    })
}

/// The world bounds of all shown objects. Costs a walk over all nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_scene_get_bounds(scene: LucScene, bounds: *mut LucBounds) -> LucStatus {
    guard(|| scene.read(|scene| Out::new(bounds, "bounds")?.put(scene.bounds().into())))
}
