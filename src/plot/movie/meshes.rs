//! Fields on a mesh as the frames of a movie.

use std::cell::OnceCell;

use super::Stage;
use crate::array::Array;
use crate::error::Result;
use crate::plot::figure::{Figure, Headings, Room};
use crate::plot::mesh::{Map, Raster};
use crate::runtime::Runtime;

pub struct Meshes<'a> {
    map: Map<'a>,
    /// Every frame has the same size.
    raster: OnceCell<Result<Raster>>,
}

impl<'a> Meshes<'a> {
    pub fn on(map: Map<'a>) -> Self {
        Self { map, raster: OnceCell::new() }
    }

    fn raster(&self, runtime: &Runtime, size: [usize; 2]) -> Result<&Raster> {
        self.raster.get_or_init(|| self.map.raster(runtime, size)).as_ref().map_err(Clone::clone)
    }
}

impl Stage for Meshes<'_> {
    fn figure(&self, room: Room, headings: Headings<'_>) -> Figure {
        Figure::new(room, headings, &self.map.up, true, self.map.shape)
    }

    fn pixels(&self, runtime: &Runtime, values: &Array, size: [usize; 2]) -> Result<Vec<f64>> {
        self.raster(runtime, size)?.values(runtime, values)
    }

    fn shades(&self, runtime: &Runtime, size: [usize; 2]) -> Result<Vec<u8>> {
        let shades = self.map.shades(runtime, self.raster(runtime, size)?)?;
        Ok(shades.unwrap_or_else(|| vec![0; size[0] * size[1]]))
    }

    fn finish(&self, _: &Runtime, figure: &mut Figure) -> Result<()> {
        self.map.finish(figure);
        Ok(())
    }
}
