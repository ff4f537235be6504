//! What surrounds the data: headings, axes, ticks and labels. A small panel does without the least needed.

use super::grid::{Grid, cell, measure};
use crate::plot::canvas::Area;
use crate::plot::figure::Headings;
use crate::plot::ruler::Ruler;

/// Nothing else takes rows or columns that the data needs to have this many.
const LEAST_PLOT: [usize; 2] = [10, 3];
/// The columns that a title leaves for the colour bar's label, and between itself and a label.
const BAR_LABEL: usize = 13;
const SPACING: usize = 2;

/// What a panel would like to have.
pub struct Wishes<'a> {
    pub headings: Headings<'a>,
    pub across: &'a Ruler,
    pub up: &'a Ruler,
    /// The plot's width over its height, on the screen.
    pub shape: Option<f64>,
    /// What the colour bar measures. It has no effect on the size of the plot.
    pub bar_label: &'a str,
    /// Columns to the right of the plot.
    pub bar_width: usize,
    /// Rows below the axis.
    pub legend_height: usize,
}

pub struct Frame {
    pub grid: Grid,
    /// Where the data goes.
    pub plot: Area,
    pub has_bar: bool,
    /// The last rows, which are left for it.
    pub legend_height: usize,
}

/// Grants lengths while they last.
struct Spare(usize);

impl Spare {
    fn take(&mut self, wanted: usize) -> usize {
        let granted = if wanted <= self.0 { wanted } else { 0 };
        self.0 -= granted;
        granted
    }
}

/// The cell that holds a fraction of the way along so many.
pub fn cell_at(position: f64, count: usize) -> usize {
    ((position * count as f64) as usize).min(count - 1)
}

/// Each tick of an upright edge that has a row to itself, with that row.
pub fn upright_ticks(ruler: &Ruler, height: usize) -> Vec<(usize, String)> {
    let ticks = ruler.ticks((height / 3).clamp(3, 10)).into_iter();
    let mut ticks: Vec<_> = ticks.map(|tick| (cell_at(tick.position, height), tick.text)).collect();
    ticks.dedup_by_key(|tick| tick.0);
    ticks
}

pub fn widest(ticks: &[(usize, String)]) -> usize {
    ticks.iter().map(|tick| measure(&tick.1)).max().unwrap_or(0)
}

impl Frame {
    pub fn new([width, height]: [usize; 2], wishes: &Wishes<'_>) -> Self {
        let Wishes { headings, across, up, bar_label, .. } = *wishes;
        let title = headings.title.unwrap_or("");
        let labels = [measure(&up.label), if wishes.bar_width > 0 { BAR_LABEL } else { 0 }];
        // Rows are scarce, so the title goes between the two labels if it can.
        let is_inline =
            labels[0] + measure(title) + labels[1] + 2 * SPACING <= width && wishes.shape.is_none();

        let mut rows = Spare(height.saturating_sub(LEAST_PLOT[1]));
        let axis_rows = rows.take(2);
        let title_rows = rows.take((!title.is_empty() && !is_inline).into());
        let label_rows = rows.take((labels != [0, 0] || (is_inline && !title.is_empty())).into());
        let part_rows = rows.take(headings.part.is_some().into());
        let across_rows = rows.take((axis_rows > 0 && !across.label.is_empty()).into());
        let legend_height = wishes.legend_height.min(rows.0.div_ceil(2));
        let top = title_rows + label_rows + part_rows;
        let below = axis_rows + across_rows + legend_height;

        let mut tall = height - top - below;
        let mut columns = Spare(width.saturating_sub(LEAST_PLOT[0]));
        let left = columns.take(widest(&upright_ticks(up, tall)) + 1);
        let right = columns.take(wishes.bar_width);
        let mut wide = width - left - right;
        if let Some(shape) = wishes.shape {
            let fit = |wanted: f64, most: usize| (wanted.round() as usize).clamp(1, most);
            (wide, tall) = (fit(2.0 * tall as f64 * shape, wide), fit(wide as f64 / shape / 2.0, tall));
        }
        let plot = Area { left, top, width: wide, height: tall };
        let mut frame =
            Self { grid: Grid::blank([width, top + tall + below]), plot, has_bar: right > 0, legend_height };

        let (grid, middle) = (&mut frame.grid, left + wide / 2);
        if label_rows > 0 {
            let beside = if is_inline && !title.is_empty() { measure(title) + 2 * SPACING } else { SPACING };
            let most = width.saturating_sub(labels[0].min(width / 2) + beside);
            let bar_room = if right > 0 { measure(bar_label).min(most) } else { 0 };
            let room = labels[0].min(width.saturating_sub(bar_room + 1));
            let bar_left = (plot.right() + 1).max(room + 1).min(width - bar_room);
            grid.write(&up.label, [0, top - 1], room);
            grid.write(bar_label, [bar_left, top - 1], bar_room);
            if is_inline {
                grid.centre(title, [middle, top - 1], room + SPACING..width - bar_room - SPACING);
            }
        }
        if title_rows > 0 {
            grid.centre(title, [middle, 0], 0..width);
        }
        if part_rows > 0 {
            grid.centre(headings.part.unwrap_or(""), [middle, title_rows], 0..width);
        }
        if across_rows > 0 {
            grid.centre(&across.label, [middle, plot.bottom() + 2], 0..width);
        }
        if left > 0 {
            frame.left_axis(up);
        }
        if axis_rows > 0 {
            frame.bottom_axis(across);
        }
        frame
    }

    fn left_axis(&mut self, ruler: &Ruler) {
        let (plot, x) = (self.plot, self.plot.left - 1);
        (plot.top..plot.bottom()).for_each(|y| self.grid.set([x, y], cell('│', None)));
        self.grid.set([x, plot.bottom()], cell('└', None));
        for (row, text) in upright_ticks(ruler, plot.height) {
            if let Some(start) = x.checked_sub(measure(&text)) {
                self.grid.write(&text, [start, plot.top + row], x);
                self.grid.set([x, plot.top + row], cell('┤', None));
            }
        }
    }

    fn bottom_axis(&mut self, ruler: &Ruler) {
        let (plot, y, width) = (self.plot, self.plot.bottom(), self.grid.size()[0]);
        (plot.left..plot.right()).for_each(|x| self.grid.set([x, y], cell('─', None)));
        let room = ruler.ticks(12).iter().map(|tick| measure(&tick.text)).max().unwrap_or(0) + 3;
        let mut clear_from = 0;
        for tick in ruler.ticks((plot.width / room).min(12)) {
            let (x, length) = (plot.left + cell_at(tick.position, plot.width), measure(&tick.text));
            let start = x.saturating_sub(length / 2).min(width.saturating_sub(length));
            if start >= clear_from && length <= width {
                self.grid.set([x, y], cell('┬', None));
                self.grid.write(&tick.text, [start, y + 1], length);
                clear_from = start + length + 1;
            }
        }
    }
}
