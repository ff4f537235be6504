//! Curves in braille, which has two dots across a cell and four down.

use std::collections::HashMap;

use super::frame::{Frame, Wishes};
use super::grid::{Grid, cell, measure};
use crate::error::Result;
use crate::plot::canvas::Area;
use crate::plot::curve::{Chart, Curve, color, legend_entries, trace};
use crate::plot::figure::Headings;
use crate::plot::ink::{Ink, Pen};
use crate::plot::options::Style;
use crate::runtime::Runtime;
use crate::runtime::screen::Cell;

/// The bit of each dot in Unicode's braille patterns, by row and column.
pub const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
const BLANK_BRAILLE: u32 = 0x2800;
/// Without colour, these tell the later curves from the first.
const MARKS: [char; 9] = ['*', 'o', '+', 'x', '#', '@', '%', '=', '~'];
/// The columns of a legend's entry before its name, and between entries.
const SAMPLE: usize = 4;
const SPACING: usize = 3;

pub fn draw(
    runtime: &Runtime,
    chart: &Chart,
    headings: Headings<'_>,
    names: &[String],
    size: [usize; 2],
    has_color: bool,
) -> Result<Grid> {
    let places = legend_places(names, size[0]);
    let legend_height = places.last().map_or(0, |place| place[1] + 1);
    let (across, up, shape) = (&chart.across, &chart.up, chart.shape);
    let wishes = Wishes { headings, across, up, shape, bar_label: "", bar_width: 0, legend_height };
    let Frame { mut grid, plot, legend_height, .. } = Frame::new(size, &wishes);

    let dots = [2 * plot.width, 4 * plot.height];
    // Points sit at the centres of dots, so that none falls between them. The far edge is in the last.
    let centred = |at: f64, count: usize| if at == count as f64 { at - 0.5 } else { at.floor() + 0.5 };
    // A point is a cross of five dots, unless crosses would run together.
    let is_sparse =
        |curve: &Curve| !curve.style.has_dots() || 4 * chart.points(curve, dots).count() <= dots[0];
    let dot_radius = if has_color && chart.curves.iter().all(is_sparse) { 1.0 } else { 0.5 };
    let pen = Pen { line_radius: 0.5, dot_radius, period: 12.0 };
    let mut ink = Ink::new(Area { left: 0, top: 0, width: dots[0], height: dots[1] }, pen);
    for (number, curve) in chart.curves.iter().enumerate() {
        let points = chart.points(curve, dots).map(|[x, y]| [centred(x, dots[0]), centred(y, dots[1])]);
        trace(runtime, &mut ink, points, curve.style)?;
        let mut patterns = HashMap::new();
        ink.lift(|[x, y], coverage| {
            if coverage >= 0.5 {
                *patterns.entry([plot.left + x / 2, plot.top + y / 4]).or_insert(0) |= DOTS[y % 4][x % 2];
            }
        });
        // A cell has one colour, so it shows only the last curve that crosses it.
        patterns.into_iter().for_each(|(place, pattern)| grid.set(place, marked(pattern, number, has_color)));
    }

    let fitting = places.iter().filter(|place| place[1] < legend_height).count();
    let entries = legend_entries(runtime, names, fitting);
    let ends = entries.iter().zip(&places).map(|(entry, place)| place[0] + SAMPLE + measure(entry.1));
    let used = ends.max().unwrap_or(0).min(size[0]);
    let left = (plot.left + plot.width / 2).saturating_sub(used / 2).min(size[0] - used);
    let top = grid.size()[1] - legend_height;
    for ((number, name), [x, y]) in entries.into_iter().zip(places) {
        let sample = match chart.curves[number].style {
            Style::Line => [0x12; 3],
            Style::Dashed => [0x12, 0, 0x12],
            Style::Points => [0, 0x36, 0],
            Style::Marked => [0x12, 0x36, 0x12],
        };
        for (k, pattern) in sample.into_iter().enumerate().filter(|part| part.1 != 0) {
            grid.set([left + x + k, top + y], marked(pattern, number, has_color));
        }
        grid.write(name, [left + x + SAMPLE, top + y], size[0].saturating_sub(left + x + SAMPLE));
    }
    Ok(grid)
}

pub fn braille(pattern: u32) -> char {
    char::from_u32(BLANK_BRAILLE + pattern).expect("there are 256 patterns")
}

fn marked(pattern: u32, curve: usize, has_color: bool) -> Cell {
    match curve.checked_sub(1) {
        Some(later) if !has_color => cell(MARKS[later % MARKS.len()], None),
        _ => cell(braille(pattern), has_color.then(|| color(curve))),
    }
}

/// The column and row of each name that is not empty, when they flow as words do.
fn legend_places(names: &[String], width: usize) -> Vec<[usize; 2]> {
    let mut next = [0, 0];
    let place = |name: &String| {
        let length = SAMPLE + measure(name);
        let place = if next[0] > 0 && next[0] + length > width { [0, next[1] + 1] } else { next };
        next = [place[0] + length + SPACING, place[1]];
        place
    };
    names.iter().filter(|name| !name.is_empty()).map(place).collect()
}
