//! Wiggles in braille, where the cells can show them.

use super::curves::{DOTS, braille};
use super::frame::{Frame, Wishes};
use super::grid::{Grid, cell};
use super::image;
use crate::error::Result;
use crate::plot::figure::Headings;
use crate::plot::ink::Pen;
use crate::plot::wiggles::Wiggles;
use crate::runtime::Runtime;

/// The dots from one wiggle to the next, and the samples in a dot, beyond which an image shows more.
const CLOSEST: f64 = 3.0;
const MOST_SAMPLES: usize = 4;

pub fn draw(
    runtime: &Runtime,
    wiggles: &Wiggles<'_>,
    headings: Headings<'_>,
    size: [usize; 2],
    has_color: bool,
) -> Result<Grid> {
    let (section, up) = (&wiggles.image.section, &wiggles.image.down);
    let lay_out = |across: &_| {
        Frame::new(
            size,
            &Wishes { headings, across, up, shape: None, bar_label: "", bar_width: 0, legend_height: 0 },
        )
    };
    let plot = lay_out(&wiggles.image.across).plot;
    let dots = [2 * plot.width, 4 * plot.height];
    let row = wiggles.row(section, CLOSEST / dots[0] as f64);
    if row.stride > 1 || section.samples > MOST_SAMPLES * dots[1] || section.inner.is_some() {
        let advice = "plot: these wiggles are finer than the cells, so they are drawn as an image";
        if runtime.is_news(advice) {
            runtime.notice(advice);
        }
        return image::draw(runtime, &wiggles.image, headings, size, has_color);
    }
    let mut frame = lay_out(&wiggles.ruler(section, row.sides));
    let samples = wiggles.read(runtime, section, &row, dots[1])?;
    let pen = Pen { line_radius: 0.5, ..Pen::thin(1) };
    let cover = wiggles.cover(&row, &samples, wiggles.amplitude(runtime, &samples), dots, pen);
    for (x, y) in (0..plot.width).flat_map(|x| (0..plot.height).map(move |y| (x, y))) {
        let is_inked =
            |&(column, line): &(usize, usize)| cover[(4 * y + line) * dots[0] + 2 * x + column] >= 0.5;
        let inked = (0..8).map(|dot| (dot % 2, dot / 2)).filter(is_inked);
        let pattern = inked.map(|(column, line)| DOTS[line][column]).sum();
        frame.grid.set(
            [plot.left + x, plot.top + y],
            cell(if pattern == 0 { ' ' } else { braille(pattern) }, None),
        );
    }
    let placing = wiggles.image.placing(section, row.sides);
    frame.overlay(runtime, &wiggles.image.options.overlays, &[(placing, plot)], has_color)?;
    Ok(frame.grid)
}
