//! Draws a plan's tiles, one band of them at a time.

use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::{BakeError, BakePlan};
use crate::host::{Headless, HostError, Image};
use crate::scene::{AppliedLightmap, Lightmap, Scene};
use crate::{Bake, View};

/// One row of a map's texels from left to right, or why it could not be drawn.
pub type Row = Result<Vec<Vec3>, BakeError>;

impl BakePlan {
    /// The map's plain radiance, top row first. Tiles are drawn as rows are taken, and at most 100 MB of rows are held.
    ///
    /// `progress` is told, after each tile, how many are done and how many there are.
    pub fn rows(
        &self,
        headless: &mut Headless,
        scene: &Scene,
        mut progress: impl FnMut(u32, u32),
    ) -> impl Iterator<Item = Row> {
        let (mut done, total) = (0, self.tile_grid().as_u64vec2().element_product().min(u32::MAX.into()) as u32);
        self.rows_with(move |view| {
            let tile = headless.radiance(scene, view)?;
            done += 1;
            progress(done, total);
            Ok(tile)
        })
    }

    /// As [`rows`](Self::rows), with each tile's picture made by `draw`. It gets the same view each time, moved.
    pub fn rows_with(
        &self,
        mut draw: impl FnMut(&mut View) -> Result<Image<Vec3>, HostError>,
    ) -> impl Iterator<Item = Row> {
        let mut view = self.tile(UVec2::ZERO);
        (0..self.tile_grid().y).flat_map(move |band| match self.band(band, &mut view, &mut draw) {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    fn band(
        &self,
        band: u32,
        view: &mut View,
        draw: &mut impl FnMut(&mut View) -> Result<Image<Vec3>, HostError>,
    ) -> Result<Vec<Vec<Vec3>>, BakeError> {
        puffin::profile_function!();
        let ([width, height], tile_size) = (self.size(), self.tile_size);
        let (width, row_count) = (width as usize, tile_size.y.min(height - band * tile_size.y));
        let mut rows: Vec<_> = (0..row_count).map(|_| Vec::with_capacity(width)).collect();
        for column in 0..self.tile_grid().x {
            view.camera = self.tile(UVec2::new(column, band)).camera;
            let tile = draw(view)?;
            if tile.pixels.len() != tile_size.element_product() as usize {
                return Err(BakeError::Mismatch);
            }
            for (row, part) in rows.iter_mut().zip(tile.pixels.chunks(tile_size.x as usize)) {
                row.extend(part.iter().take(width - row.len()));
            }
        }
        Ok(rows)
    }

    /// Gathers a lightmap's rows for [`Scene::set_lightmap`]. That takes 20 bytes a texel, and 8 are kept.
    pub fn to_lightmap(&self, rows: impl IntoIterator<Item = Row>) -> Result<AppliedLightmap, BakeError> {
        let Bake::Lightmap(light) = self.bake else { return Err(BakeError::NotALightmap) };
        Lightmap::check_size(self.size())?;
        let mut radiance = Vec::with_capacity(self.size().iter().product::<u32>() as usize);
        for row in rows {
            radiance.extend(row?);
        }
        let [min, max] = self.area();
        Ok(AppliedLightmap { map: Arc::new(Lightmap::new(self.size(), &radiance)?), light, min, max })
    }
}
