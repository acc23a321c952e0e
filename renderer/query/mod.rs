//! Questions about light, answered on the CPU with no device.
//!
//! A [`SceneIndex`] follows a scene's changes and hands out [`Queries`], which borrow both. So the scene cannot
//! change under a query, and any number of threads can ask at once.
//!
//! ```
//! use lucerna::glam::{DVec3, Vec3};
//! use lucerna::query::{Probe, SceneIndex};
//! use lucerna::scene::{Light, Scene, Transform};
//!
//! let mut scene = Scene::new();
//! scene.add_light(None, Transform::at(0.0, 2.0, 0.0), Light::point(Vec3::ONE, 100.0, f32::INFINITY))?;
//! let mut index = SceneIndex::new();
//! let reading = index.update(&scene).probe(DVec3::ZERO, &Probe::default())?;
//! assert!((reading.total - 25.0).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod fan;
mod index;
mod probe;
mod range;
mod reach;
mod sight;
mod tree;
mod triangles;
mod volume;

pub use index::SceneIndex;
pub use probe::{LightShare, Probe, Reading};
pub use reach::{Filter, NearLight};
pub use triangles::TriangleTree;
pub use volume::ConvexVolume;

use glam::DVec3;

use crate::scene::{Scene, SceneError};

/// A scene and an index that is up to date with it. Hidden and detached nodes count for nothing in any query.
#[derive(Clone, Copy)]
pub struct Queries<'a> {
    scene: &'a Scene,
    index: &'a SceneIndex,
}

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The scene has changed since the index's last update, or is another scene.
    #[error("the index is not up to date with this scene: update it first")]
    StaleIndex,
    /// A handle or a value was refused.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

fn check_sphere(center: DVec3, radius: f64) -> Result<(), SceneError> {
    if !center.abs().cmple(DVec3::splat(1e15)).all() {
        Err(SceneError::OutOfRange { what: "a query's point", expected: "three numbers between -1e15 and 1e15" })
    } else if radius >= 0.0 {
        Ok(())
    } else {
        Err(SceneError::OutOfRange { what: "a query's radius", expected: "0 or more" })
    }
}
