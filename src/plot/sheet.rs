//! Panels in rows, under one title.

use std::ops::RangeInclusive;

use super::canvas::{Canvas, Type};
use super::figure::{INK, Room};
use crate::error::{Result, bail};

const SIDES: RangeInclusive<usize> = 200..=8000;
const MOST_PANELS: usize = 64;
/// In pixels.
pub const SMALLEST_TEXT: f32 = 10.0;
/// The usual size of a panel that stands alone, of one among others, and of one in a single column.
const ALONE: [usize; 2] = [1400, 900];
const AMONG_OTHERS: [usize; 2] = [760, 620];
const STACKED: [usize; 2] = [1400, 480];

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub title: Option<String>,
    /// Width and height in pixels. Without it, the picture is as large as its panels.
    pub size: Option<[usize; 2]>,
    /// Panels in a row.
    pub columns: Option<usize>,
}

/// The usual size of each panel in a grid of so many columns and rows.
pub fn usual_panel(grid: [usize; 2]) -> [usize; 2] {
    match grid {
        [1, 1] => ALONE,
        [1, _] => STACKED,
        _ => AMONG_OTHERS,
    }
}

impl Sheet {
    pub(super) fn title(&self) -> Option<&str> {
        self.title.as_deref().filter(|title| !title.is_empty())
    }

    /// Checks the options, and gives the panels in a row.
    pub(super) fn columns_for(&self, count: usize) -> Result<usize> {
        if count > MOST_PANELS {
            bail!("a picture holds {MOST_PANELS} panels at most, not {count}");
        }
        if let Some(size) = self.size.filter(|size| !size.iter().all(|side| SIDES.contains(side))) {
            bail!("`size` must be from {} to {} pixels a side, not {size:?}", SIDES.start(), SIDES.end());
        }
        let usual = if count <= 3 { count } else { (count as f64).sqrt().ceil() as usize };
        match self.columns {
            Some(0) => bail!("`columns` must be at least 1"),
            given => Ok(given.unwrap_or(usual).min(count)),
        }
    }

    /// The room for each panel in a file.
    pub(super) fn room(&self, grid: [usize; 2]) -> Result<Room> {
        let (least, most) = (*SIDES.start(), *SIDES.end());
        let size = self.size.unwrap_or([0, 1].map(|side| (usual_panel(grid)[side] * grid[side]).min(most)));
        let [width, height] = [0, 1].map(|side| size[side] / grid[side]);
        if width.min(height) < least {
            bail!("{} by {} panels do not fit in {} by {} pixels", grid[0], grid[1], size[0], size[1];
                hint: "each needs {least} pixels a side: change `size` or `columns`");
        }
        // A panel among others is seen smaller, so its text takes more of it.
        let share = if grid == [1, 1] { 52.0 } else { 37.0 };
        let text = (((width * height) as f32).sqrt() / share).min(width.min(height) as f32 / 20.0).round();
        let text = text.max(SMALLEST_TEXT);
        Ok(Room { size: [width, (size[1] - self.band(text)) / grid[1]], text })
    }

    /// The height of the title.
    pub(super) fn band(&self, text: f32) -> usize {
        self.title().map_or(0, |_| (2.4 * text) as usize)
    }

    /// Puts together panels whose text has this size.
    pub(super) fn compose(&self, panels: &[Canvas], columns: usize, text: f32) -> Canvas {
        let (grid, band) = ([columns, panels.len().div_ceil(columns)], self.band(text));
        // The widths of the columns and the heights of the rows, since a panel may leave some of its room.
        let mut spans = grid.map(|cells| vec![0; cells]);
        let cell = |number: usize| [number % columns, number / columns];
        for (number, panel) in panels.iter().enumerate() {
            for side in [0, 1] {
                let span = &mut spans[side][cell(number)[side]];
                *span = panel.size()[side].max(*span);
            }
        }
        let used = [spans[0].iter().sum(), band + spans[1].iter().sum::<usize>()];
        let size = self.size.unwrap_or(used);
        let gaps = [0, 1].map(|side| (size[side] - used[side]) / (grid[side] + 1));
        let mut canvas = Canvas::white(size);
        for (number, panel) in panels.iter().enumerate() {
            let [left, top] = [0, 1].map(|side| {
                let before = cell(number)[side];
                spans[side][..before].iter().sum::<usize>() + (before + 1) * gaps[side]
            });
            canvas.paste(panel, [left, band + top]);
        }
        if let Some(title) = self.title() {
            let style = Type { size: 1.55 * text, color: INK, anchor: 0.5, upright: false };
            let title = canvas.shortened(title, style.size, size[0] as f32 - text);
            canvas.text(&title, [0.5 * size[0] as f32, gaps[1] as f32 + 0.62 * band as f32], style);
        }
        canvas
    }
}
