//! A cube in cells: its slices side by side, or its volume.

use super::frame::{Frame, Wishes, cell_at};
use super::grid::{Grid, cell};
use super::image::{BAR, RISING, USUAL_NUMBER, blocks, halves, shaded};
use crate::error::Result;
use crate::plot::canvas::Area;
use crate::plot::figure::{Headings, INK};
use crate::plot::ink::{Ink, Pen};
use crate::plot::options::Style;
use crate::plot::shading::shade;
use crate::plot::slices::Slices;
use crate::plot::volume::{Volume, over};
use crate::runtime::Runtime;

/// The fewest columns of a slice with its axis. With less room, only the first slice is shown.
const NARROWEST: usize = 18;
const BAR_WIDTH: usize = BAR + USUAL_NUMBER + 1;
/// Rays across and down each half of a cell.
const RAYS: usize = 3;

pub fn slices(
    runtime: &Runtime,
    slices: &Slices<'_>,
    headings: Headings<'_>,
    [width, height]: [usize; 2],
    has_color: bool,
) -> Result<Grid> {
    let count = if width >= 3 * NARROWEST + BAR_WIDTH { 3 } else { 1 };
    let (each, title) = (width.saturating_sub(BAR_WIDTH) / count, headings.title.filter(|_| height > 8));
    let top = usize::from(title.is_some());
    let lay_out = |number: usize, bar_label: &str| {
        let (slice, is_last) = (&slices.slices[number], number + 1 == count);
        let headings = Headings { title: None, part: Some(&slice.caption) };
        let (across, up, bar_width) = (&slice.across, &slice.down, if is_last { BAR_WIDTH } else { 0 });
        let size = [if is_last { width - number * each } else { each - 1 }, height - top];
        Frame::new(
            size,
            &Wishes { headings, across, up, shape: None, bar_label, bar_width, legend_height: 0 },
        )
    };
    let pixels = |number| lay_out(number, "").plot;
    let areas: Vec<Area> = (0..count)
        .map(pixels)
        .map(|plot| Area { height: halves(plot.height, has_color)[0], ..plot })
        .collect();
    let shading = shade(runtime, &slices.patches(&areas), slices.options, true)?;
    let mut grid = Grid::blank([width, height]);
    title.inspect(|title| grid.centre(title, [width / 2, 0], 0..width));
    for (number, slice) in slices.slices.iter().enumerate().take(count) {
        let mut frame = lay_out(number, &shading.bar.label);
        frame.paint(runtime, &shading, number, has_color);
        // Lines would hide much of so small a picture, so the cuts are marked at its edges.
        let (plot, [(across, first), (down, second)]) = (frame.plot, slice.cuts);
        let (x, y) = (cell_at(across, plot.width), cell_at(down, plot.height));
        let marks = [
            ([x, 0], '▾', first),
            ([x, plot.height - 1], '▴', first),
            ([0, y], '▸', second),
            ([plot.width - 1, y], '◂', second),
        ];
        marks.into_iter().for_each(|(place, glyph, color)| frame.mark(place, glyph, color, has_color));
        frame.color_bar(&shading.bar, has_color, |fractions| shaded(&shading, fractions, has_color));
        grid.paste(&frame.grid, [number * each, top]);
    }
    Ok(grid)
}

pub fn volume(
    runtime: &Runtime,
    volume: &Volume,
    headings: Headings<'_>,
    [width, height]: [usize; 2],
    has_color: bool,
) -> Result<Grid> {
    // Slanting axes cannot be marked in cells, so their ranges are written below.
    let ranges = volume.rulers.iter().map(|ruler| ruler.range()).collect::<Vec<_>>().join(", ");
    let (title, has_text) = (headings.title.filter(|_| height > 6), height > 6);
    let (top, has_bar) = (usize::from(title.is_some()), has_color && width >= 3 * BAR_WIDTH);
    let tall = height - top - usize::from(has_text);
    let [across, down] = volume.camera.outline();
    let most = width - if has_bar { BAR_WIDTH } else { 0 };
    let wide = ((2.0 * tall as f64 * volume.zoom.max(1.0) * across / down) as usize + 2).min(most);
    let plot = Area { left: (most - wide) / 2, top, width: wide, height: tall };
    let mut frame = Frame { grid: Grid::blank([width, height]), plot, has_bar, legend_height: 0 };
    title.inspect(|title| frame.grid.centre(title, [most / 2, 0], 0..width));
    if has_text {
        frame.grid.centre(&ranges, [most / 2, height - 1], 0..width);
    }

    let size = [RAYS * wide, 2 * RAYS * tall];
    let camera = volume.camera.framing(size, 0.98 * volume.zoom);
    let mut pixels = volume.cast(runtime, &camera, size)?;
    let mut ink = Ink::new(Area { left: 0, top: 0, width: size[0], height: size[1] }, Pen::of_stroke(1));
    camera.edges().filter(|edge| edge.1 > 0).for_each(|([from, to], _)| ink.segment(from, to, Style::Line));
    ink.lift(|[x, y], coverage| {
        let (pixel, grey) = (&mut pixels[y * size[0] + x], f32::from(INK[0]) / 255.0);
        *pixel = std::array::from_fn(|k| pixel[k] + coverage * ([grey, grey, grey, 1.0][k] - pixel[k]));
    });
    let half = |x: usize, y: usize| {
        let rays = (0..RAYS * RAYS).map(|k| pixels[(RAYS * y + k / RAYS) * size[0] + RAYS * x + k % RAYS]);
        over(
            [0, 1, 2, 3].map(|k| rays.clone().map(|ray| ray[k]).sum::<f32>() / (RAYS * RAYS) as f32),
            [255; 3],
        )
    };
    for (x, y) in (0..wide).flat_map(|x| (0..tall).map(move |y| (x, y))) {
        let colors = [half(x, 2 * y), half(x, 2 * y + 1)];
        let darkness =
            1.0 - colors.as_flattened().iter().map(|&part| f64::from(part)).sum::<f64>() / (6.0 * 255.0);
        let plain = cell(RISING[cell_at(darkness, RISING.len())].into(), None);
        frame.grid.set([plot.left + x, top + y], if has_color { blocks(colors) } else { plain });
    }
    frame.color_bar(&volume.bar, has_color, |fractions| {
        blocks(fractions.map(|fraction| volume.color(fraction)))
    });
    Ok(frame.grid)
}
