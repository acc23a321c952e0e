//! Bakes lightmaps and minimaps: the terrain from straight above, with +X to the right and +Z down.
//!
//! A [`BakePlan`] says what is covered and in which tiles. Its [`rows`](BakePlan::rows) become a file or an
//! [`AppliedLightmap`](crate::scene::AppliedLightmap). A bake only reads the scene. See `docs/lightmaps.md`.

#[cfg(feature = "import")]
mod encode;
mod plan;
mod rows;

pub use plan::BakePlan;
pub use rows::Row;

use crate::host::HostError;
use crate::scene::SceneError;

/// Why a bake failed. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// No shown object is in the terrain queue.
    #[error(
        "the scene has no terrain; put the ground in render queue 25: give its node the extras \
         {{\"lucerna\": {{\"queue\": 25}}}}, or set Object::queue to Object::TERRAIN_QUEUE"
    )]
    NoTerrain,
    /// The terrain's bounds have no width or no depth.
    #[error("the terrain covers no area as seen from above; +Y must be up")]
    NoArea,
    /// No directional light shines in `illuminance_space`.
    #[error(
        "a lightmap needs a directional light that is visible and not excluded from illuminance_space; add a sun, \
         or give a node the extras {{\"lucerna\": {{\"light\": \"directional\"}}}}"
    )]
    NoSun,
    /// The node asked for is not among [`Scene::bakeable_lights`](crate::scene::Scene::bakeable_lights).
    #[error("the light to bake must be directional, visible, and not excluded from illuminance_space")]
    NotASun,
    /// A side is 0 or past [`BakePlan::MAX_SIDE`].
    #[error("each side of a map must be from 1 to {}", BakePlan::MAX_SIDE)]
    Size,
    /// The call is for lightmaps, and the plan is a minimap's.
    #[error("a minimap is not a lightmap")]
    NotALightmap,
    /// The rows, or a tile's picture, do not have the plan's size.
    #[error("the texels do not have the size that was planned")]
    Mismatch,
    /// A value is out of range.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A tile could not be rendered.
    #[error(transparent)]
    Host(#[from] HostError),
    /// The file could not be written.
    #[error(transparent)]
    Write(#[from] std::io::Error),
}
