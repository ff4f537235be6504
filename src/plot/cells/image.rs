//! An image in half blocks, two pixels to a cell; or without colour, in characters of rising weight.

use super::frame::{Frame, Wishes, cell_at, upright_ticks, widest};
use super::grid::{Grid, cell};
use crate::error::Result;
use crate::plot::figure::{Headings, INK};
use crate::plot::image::{Image, Shading};
use crate::runtime::Runtime;
use crate::runtime::screen::Cell;

/// From the bottom of the colour bar to its top. Where zero is in the middle, it is blank.
const RISING: &[u8] = b" .:-=+*#%@";
const CENTRED: &[u8] = b"=~-. :+*#";
/// The columns of a colour bar but for its numbers: a gap, the bar and the ticks.
const BAR: usize = 4;
const USUAL_NUMBER: usize = 5;
/// A gather narrower than this many cells gets no line around it.
const NARROWEST_GATHER: usize = 8;

pub fn draw(
    runtime: &Runtime,
    image: &Image<'_>,
    headings: Headings<'_>,
    size: [usize; 2],
    has_color: bool,
) -> Result<Grid> {
    let (across, up, shape) = (&image.across, &image.down, image.shape);
    let lay_out = |bar_label: &str, bar_width| {
        Frame::new(size, &Wishes { headings, across, up, shape, bar_label, bar_width, legend_height: 0 })
    };
    let pixels = |frame: &Frame| [frame.plot.width, frame.plot.height * if has_color { 2 } else { 1 }];

    // The bar's numbers come from the pixels, and leave room for only so many. A guess is mostly right.
    let guess = lay_out("", BAR + USUAL_NUMBER);
    let mut shading = image.shade(runtime, pixels(&guess), true)?;
    let bar_width = BAR + USUAL_NUMBER.max(widest(&upright_ticks(&shading.bar, guess.plot.height)));
    let size_left = pixels(&lay_out("", bar_width));
    if size_left != pixels(&guess) {
        // Its warnings have been given.
        shading = image.shade(&runtime.for_blocks(), size_left, true)?;
    }
    let frame = lay_out(&shading.bar.label, bar_width);
    let advice = "plot: waves finer than the cells are drawn as their rms; xlim and ylim zoom in";
    if shading.is_strength && runtime.is_news(advice) {
        runtime.notice(advice);
    }

    let Frame { mut grid, plot, has_bar, .. } = frame;
    let halves = |y: usize| if has_color { [2 * y, 2 * y + 1] } else { [y, y] };
    let boundaries = image.boundaries(plot.width / NARROWEST_GATHER);
    for x in 0..plot.width {
        let is_boundary = boundaries.iter().any(|&at| cell_at(at + 0.5 / plot.width as f64, plot.width) == x);
        for y in 0..plot.height {
            let fractions = halves(y).map(|row| shading.fractions[row * plot.width + x]);
            let cell = match (is_boundary, has_color) {
                (false, _) => shaded(&shading, fractions, has_color),
                (true, false) => cell('|', None),
                (true, true) => Cell {
                    paper: Some(shading.color(0.5 * (fractions[0] + fractions[1]))),
                    ..cell('▏', Some(INK))
                },
            };
            grid.set([plot.left + x, plot.top + y], cell);
        }
    }
    if has_bar {
        let rows = halves(plot.height)[0] as f64;
        for (x, y) in (0..plot.height).flat_map(|y| [(1, y), (2, y)]) {
            let fractions = halves(y).map(|row| 1.0 - (row as f64 + 0.5) / rows);
            grid.set([plot.right() + x, plot.top + y], shaded(&shading, fractions, has_color));
            grid.set([plot.right() + 3, plot.top + y], cell('│', None));
        }
        let room = size[0] - plot.right() - BAR;
        for (row, text) in upright_ticks(&shading.bar, plot.height) {
            grid.set([plot.right() + 3, plot.top + row], cell('├', None));
            grid.write(&text, [plot.right() + BAR, plot.top + row], room);
        }
    }
    Ok(grid)
}

/// The cell whose upper and lower halves are so far up the colour bar.
fn shaded(shading: &Shading, [upper, lower]: [f64; 2], has_color: bool) -> Cell {
    if has_color {
        return Cell { paper: Some(shading.color(upper)), ..cell('▄', Some(shading.color(lower))) };
    }
    let ramp = if shading.is_centred { CENTRED } else { RISING };
    cell(if upper.is_nan() { '?' } else { ramp[cell_at(upper, ramp.len())].into() }, None)
}
