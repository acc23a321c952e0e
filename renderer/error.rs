//! Why rendering failed.

use ash::vk;

use crate::Stage;
use crate::scene::SceneError;

/// A failure to make a renderer or to record a frame. Unless the device is lost, the renderer stays usable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A Vulkan call failed.
    #[error("Vulkan failed: {0}")]
    Vulkan(#[from] vk::Result),
    /// The device lacks what these name, or its host has not enabled it.
    #[error("the device lacks, or was made without: {}", .0.join(", "))]
    Missing(Vec<String>),
    /// Device memory could not be had.
    #[error("{bytes} bytes of device memory could not be allocated for {purpose}: {cause}")]
    Allocation {
        /// What it was for, as [`MemoryUse`](crate::gpu::MemoryUse) names it.
        purpose: &'static str,
        /// The size asked for.
        bytes: u64,
        /// What the allocator said.
        cause: vk::Result,
    },
    /// A view has a value that gives no picture.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// Something is larger than the device or the renderer takes.
    #[error("too large: {what} would need {needed}, and the limit is {limit}")]
    Limit {
        /// What it is. Buffers are measured in bytes, and images in texels along a side.
        what: &'static str,
        /// The size asked for.
        needed: u64,
        /// The largest size.
        limit: u64,
    },
    /// A view was output in a frame that has not rendered it.
    #[error("the view has not been rendered in this frame")]
    NotRendered,
    /// A blended custom material would be lit unlike all else.
    #[error("a blended custom material was compiled with another light function than the renderer's shaders")]
    OtherLightFunction,
    /// A stage was recorded with no view begun.
    #[error("no view has been begun")]
    NoView,
    /// A stage was recorded before one whose results it reads.
    #[error("the {stage:?} stage must come after {needs:?}")]
    StageTooEarly {
        /// The stage.
        stage: Stage,
        /// The first one that it lacks.
        needs: Stage,
    },
    /// A stage was recorded twice, or after the last.
    #[error("the view is past its {0:?} stage")]
    StageTooLate(Stage),
}

impl Error {
    /// Whether the device is lost. Scenes and views stay whole, for a new renderer on a new device.
    pub fn is_device_lost(&self) -> bool {
        let (Self::Vulkan(cause) | Self::Allocation { cause, .. }) = self else { return false };
        *cause == vk::Result::ERROR_DEVICE_LOST
    }

    pub(crate) fn check_limit(what: &'static str, needed: u64, limit: u64) -> Result<(), Self> {
        if needed <= limit { Ok(()) } else { Err(Self::Limit { what, needed, limit }) }
    }
}
