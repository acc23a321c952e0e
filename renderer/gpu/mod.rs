//! Vulkan objects and their lifetimes. Nothing here knows a scene.
#![allow(unsafe_code, reason = "this layer is the safe face of Vulkan for the rest of the crate")]

mod belt;
mod buffer;
mod capabilities;
mod clock;
mod commands;
mod device;
mod growing;
mod host_device;
mod image;
mod lent;
mod memory;
mod pipeline;
mod requirements;
mod statistics;
mod table;
mod timers;
mod uploads;
mod variants;

pub use capabilities::{Capabilities, Capability};
pub use host_device::{Dispatch, HostDevice, LogCallback};
pub use lent::{LentImage, LentMesh, LentValues, Loan};
pub use log::Level as LogLevel;
pub use memory::{Allocator, DefaultAllocator, Memory, MemoryRequest, MemoryUse};
pub use requirements::{Limit, Requirements};
pub use statistics::PassStatistics;
pub use timers::{FrameStart, PassTime};

pub(crate) use belt::Belt;
pub(crate) use buffer::{Buffer, Slice};
pub(crate) use commands::{Attachments, Commands};
pub(crate) use device::{Device, SamplerState};
pub(crate) use growing::GrowingBuffer;
pub(crate) use image::{Image, ImageShape};
pub(crate) use lent::Lease;
pub(crate) use pipeline::{Blend, Raster, VertexStream, descriptor_type};
pub(crate) use table::{Table, WordPool};
pub(crate) use timers::Timers;
pub(crate) use uploads::Uploads;
pub(crate) use variants::Pipeline;
