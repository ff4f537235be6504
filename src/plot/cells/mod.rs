//! Pictures made of characters, whose titles, ticks and labels are text.

mod cube;
mod curves;
mod frame;
mod grid;
mod image;
mod mesh;
mod polar;
#[cfg(test)]
mod tests;
mod wiggles;

use super::{Content, Plan};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::screen::Cell;
use grid::Grid;

/// Columns between panels.
pub const GAP: usize = 2;

/// A panel of at most this size.
pub fn draw(runtime: &Runtime, plan: &Plan<'_>, size: [usize; 2], has_color: bool) -> Result<Grid> {
    let headings = plan.headings();
    match &plan.content {
        Content::Curves(chart) => {
            curves::draw(runtime, chart, headings, &plan.options.legend, size, has_color)
        }
        Content::Polar(pattern) => {
            polar::draw(runtime, pattern, headings, &plan.options.legend, size, has_color)
        }
        Content::Image(image) => image::draw(runtime, image, headings, size, has_color),
        Content::Mesh(map) => mesh::draw(runtime, map, headings, size, has_color),
        Content::Wiggles(all) => wiggles::draw(runtime, all, headings, size, has_color),
        Content::Slices(slices) => cube::slices(runtime, slices, headings, size, has_color),
        Content::Volume(volume) => cube::volume(runtime, volume, headings, size, has_color),
    }
}

/// Panels in rows, under one title.
pub fn compose(panels: &[Grid], columns: usize, title: Option<&str>) -> Vec<Vec<Cell>> {
    let step = panels.iter().map(|panel| panel.size()[0]).max().unwrap_or(0) + GAP;
    let width = step * columns.min(panels.len()) - GAP;
    let tallest = |row: &[Grid]| row.iter().map(|panel| panel.size()[1]).max().unwrap_or(0);
    let mut top = usize::from(title.is_some());
    let mut sheet = Grid::blank([width, top + panels.chunks(columns).map(tallest).sum::<usize>()]);
    title.inspect(|title| sheet.centre(title, [width / 2, 0], 0..width));
    for row in panels.chunks(columns) {
        for (column, panel) in row.iter().enumerate() {
            sheet.paste(panel, [column * step, top]);
        }
        top += tallest(row);
    }
    sheet.rows
}
