//! Places square maps in the layers of the atlas, by quartering. Largest first, they fit whenever their area does.

use ash::vk;

/// A square in the atlas. Its side is a power of two, and its corner a multiple of that.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile {
    // First, so that tiles order by size.
    pub side: u32,
    pub layer: u32,
    pub y: u32,
    pub x: u32,
}

impl Tile {
    pub const LEAST_SIDE: u32 = 16;

    pub fn to_array(self) -> [u32; 4] {
        [self.x, self.y, self.layer, self.side]
    }

    /// As in `LocalShadow::faces`.
    pub fn packed(self) -> u32 {
        (self.x / Self::LEAST_SIDE) | (self.y / Self::LEAST_SIDE) << 10 | self.layer << 20
    }

    /// A rectangle within the tile, in the atlas's texels.
    pub fn rect(self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> vk::Rect2D {
        vk::Rect2D {
            offset: vk::Offset2D { x: (self.x + x) as i32, y: (self.y + y) as i32 },
            extent: vk::Extent2D { width, height },
        }
    }

    fn quarters(self) -> [Self; 4] {
        let side = self.side / 2;
        [(0, 0), (side, 0), (0, side), (side, side)].map(|(x, y)| Self { side, x: self.x + x, y: self.y + y, ..self })
    }
}

#[derive(Default)]
pub struct Atlas {
    pub side: u32,
    pub layers: u32,
    /// Sorted. Unlike a tree, it allocates nothing as moving lights trade their maps.
    free: Vec<Tile>,
}

impl Atlas {
    pub fn new(side: u32, layers: u32) -> Self {
        Self { side, layers, free: (0..layers).map(|layer| Tile { side, layer, x: 0, y: 0 }).collect() }
    }

    pub fn allocate(&mut self, side: u32) -> Option<Tile> {
        let smallest = self.free.partition_point(|free| free.side < side);
        let mut tile = (smallest < self.free.len()).then(|| self.free.remove(smallest))?;
        while tile.side > side {
            let [first, rest @ ..] = tile.quarters();
            rest.into_iter().for_each(|quarter| self.add_free(quarter));
            tile = first;
        }
        Some(tile)
    }

    pub fn release(&mut self, mut tile: Tile) {
        while tile.side < self.side {
            let side = 2 * tile.side;
            let parent = Tile { side, x: tile.x / side * side, y: tile.y / side * side, ..tile };
            if !parent.quarters().iter().all(|quarter| *quarter == tile || self.free.binary_search(quarter).is_ok()) {
                break;
            }
            parent
                .quarters()
                .iter()
                .for_each(|quarter| _ = self.free.binary_search(quarter).map(|at| self.free.remove(at)));
            tile = parent;
        }
        self.add_free(tile);
    }

    fn add_free(&mut self, tile: Tile) {
        self.free.insert(self.free.partition_point(|&free| free < tile), tile);
    }
}
