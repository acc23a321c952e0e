//! Sets of a map's pages. A map is at most 32 pages wide, so a row is a word.

use std::ops::{BitAnd, BitOr, Sub};

use glam::{I64Vec2, UVec2};

/// The pages from `min` up to, but without, `max`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PageRect {
    pub min: UVec2,
    pub max: UVec2,
}

impl PageRect {
    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    /// A bit for each column, and for each row, that it has of 32 by 32 squares. It is not empty.
    pub fn squares(self, across: u32) -> UVec2 {
        (UVec2::MAX << (self.min * 32 / across)) & (UVec2::MAX >> (32 - self.max * 32 / across))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pages([u32; 32]);

impl Pages {
    pub const MOST_ACROSS: u32 = 32;

    pub fn is_empty(&self) -> bool {
        self.0 == [0; 32]
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    pub fn insert(&mut self, rect: PageRect) {
        if !rect.is_empty() {
            let columns = rect.squares(32).x;
            self.0[rect.min.y as usize..rect.max.y as usize].iter_mut().for_each(|row| *row |= columns);
        }
    }

    /// The same pages, once the window that they are numbered in has moved by `by`. Those that leave it are dropped.
    pub fn scrolled(self, by: I64Vec2, across: u32) -> Self {
        let shift = by.x.unsigned_abs().min(32) as u32;
        let rows = std::array::from_fn(|y| {
            let row = usize::try_from(y as i64 + by.y).ok().and_then(|y| self.0.get(y)).copied().unwrap_or(0);
            if by.x >= 0 { row.unbounded_shr(shift) } else { row.unbounded_shl(shift) }
        });
        Self(rows) & PageRect { min: UVec2::ZERO, max: UVec2::splat(across) }.into()
    }

    /// Rectangles that together are exactly the set.
    pub fn rects(mut self) -> impl Iterator<Item = PageRect> + Clone {
        std::iter::from_fn(move || {
            let y = self.0.iter().position(|&row| row != 0)?;
            let x = self.0[y].trailing_zeros();
            let width = (self.0[y] >> x).trailing_ones();
            let columns = (u32::MAX >> (32 - width)) << x;
            let height = self.0[y..].iter().take_while(|&&row| row & columns == columns).count();
            self.0[y..y + height].iter_mut().for_each(|row| *row &= !columns);
            Some(PageRect { min: UVec2::new(x, y as u32), max: UVec2::new(x + width, (y + height) as u32) })
        })
    }

    /// The smallest rectangle that holds the set.
    pub fn bounds(self) -> PageRect {
        let join = |a: PageRect, b: PageRect| PageRect { min: a.min.min(b.min), max: a.max.max(b.max) };
        self.rects().reduce(join).unwrap_or_default()
    }
}

impl From<PageRect> for Pages {
    fn from(rect: PageRect) -> Self {
        let mut pages = Self::default();
        pages.insert(rect);
        pages
    }
}

impl BitAnd for Pages {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }
}

impl BitOr for Pages {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] | other.0[y]))
    }
}

impl Sub for Pages {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & !other.0[y]))
    }
}
