//! What a view's compute passes count, for each other and for the CPU.

use std::sync::Arc;

use crate::Error;
use crate::gpu::{Buffer, Commands, Device, Slice};
use crate::shared::*;

/// The buffer that `compute.glsl` declares: the totals, and then the indirect dispatches.
pub struct Counters(Buffer);

impl Counters {
    const DISPATCHES: u32 = TILE_LEVELS + MAX_ROUNDS;

    pub fn new(device: &Arc<Device>) -> Result<Self, Error> {
        let mut buffer = Buffer::storage(device, "counters")?;
        buffer.reserve(Self::offset(Self::DISPATCHES))?;
        Ok(Self(buffer))
    }

    pub fn bind(&self, commands: &mut Commands) {
        commands.bind(BIND_COUNTERS, self.0.slice());
    }

    /// Zeroes them with a transfer, and binds them.
    pub fn start(&self, commands: &mut Commands) {
        commands.fill(self.0.slice(), 0);
        self.bind(commands);
    }

    pub fn totals(&self) -> Slice {
        self.0.slice().items::<Totals>(0, 1)
    }

    pub fn list_tests(&self, level: u32) -> Slice {
        self.dispatch(level)
    }

    pub fn resolve_round(&self, round: u32) -> Slice {
        self.dispatch(TILE_LEVELS + round)
    }

    fn dispatch(&self, index: u32) -> Slice {
        self.0.slice().part(Self::offset(index), size_of::<Dispatch>() as u64)
    }

    fn offset(dispatch: u32) -> u64 {
        (size_of::<Totals>().next_multiple_of(size_of::<Dispatch>()) + dispatch as usize * size_of::<Dispatch>()) as u64
    }
}
