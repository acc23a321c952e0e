//! The grids of the depth pyramid and of the tiles.

use glam::{UVec2, UVec4};

/// Four grids over the screen, stored one after the other. Each is its cells along X and Y, and its first cell.
#[derive(Clone, Copy)]
pub struct Levels(pub [UVec4; 4]);

impl Levels {
    pub fn new(size: UVec2, cell_size: impl Fn(u32) -> UVec2) -> Self {
        let mut first = 0;
        Self([0, 1, 2, 3].map(|level| {
            let cells = (size + cell_size(level) - 1) / cell_size(level);
            first += cells.element_product();
            cells.extend(first - cells.element_product()).extend(0)
        }))
    }

    pub fn count(&self, level: u32) -> u32 {
        self.0[level as usize].x * self.0[level as usize].y
    }

    pub fn total(&self) -> u32 {
        self.0[3].z + self.count(3)
    }
}
