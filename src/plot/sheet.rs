//! Panels in rows, under one title.

use std::ops::RangeInclusive;

use super::canvas::{Canvas, Type};
use super::figure::{INK, Room};
use crate::error::{Result, bail};

const SIDES: RangeInclusive<usize> = 200..=8000;
const MOST_PANELS: usize = 64;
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

impl Sheet {
    /// `draw` makes a panel from its number and the room that there is for it.
    pub(super) fn compose(
        &self,
        count: usize,
        draw: impl Fn(usize, Room) -> Result<Canvas>,
    ) -> Result<Canvas> {
        if count > MOST_PANELS {
            bail!("a picture holds {MOST_PANELS} panels at most, not {count}");
        }
        let usual_columns = if count <= 3 { count } else { (count as f64).sqrt().ceil() as usize };
        let columns = match self.columns {
            Some(0) => bail!("`columns` must be at least 1"),
            given => given.unwrap_or(usual_columns).min(count),
        };
        let grid = [columns, count.div_ceil(columns)];
        let title = self.title.as_deref().filter(|title| !title.is_empty());
        let (room, band) = self.room(grid, title.is_some())?;
        let panels = (0..count).map(|number| draw(number, room)).collect::<Result<Vec<_>>>()?;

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
        if let Some(title) = title {
            let style = Type { size: 1.55 * room.text, color: INK, anchor: 0.5, upright: false };
            let title = canvas.shortened(title, style.size, size[0] as f32 - room.text);
            canvas.text(&title, [0.5 * size[0] as f32, gaps[1] as f32 + 0.62 * band as f32], style);
        }
        Ok(canvas)
    }

    /// The room for each panel, and the height of the title.
    fn room(&self, grid: [usize; 2], has_title: bool) -> Result<(Room, usize)> {
        let (least, most) = (*SIDES.start(), *SIDES.end());
        let usual = match grid {
            [1, 1] => ALONE,
            [1, _] => STACKED,
            _ => AMONG_OTHERS,
        };
        let size = self.size.unwrap_or([0, 1].map(|side| (usual[side] * grid[side]).min(most)));
        if !size.iter().all(|side| SIDES.contains(side)) {
            bail!("`size` must be from {least} to {most} pixels a side, not {size:?}");
        }
        let [width, height] = [0, 1].map(|side| size[side] / grid[side]);
        if width.min(height) < least {
            bail!("{} by {} panels do not fit in {} by {} pixels", grid[0], grid[1], size[0], size[1];
                hint: "each needs {least} pixels a side: change `size` or `columns`");
        }
        // A panel among others is seen smaller, so its text takes more of it.
        let share = if grid == [1, 1] { 52.0 } else { 37.0 };
        let text = (((width * height) as f32).sqrt() / share).min(width.min(height) as f32 / 20.0).round();
        let text = text.max(10.0);
        let band = if has_title { (2.4 * text) as usize } else { 0 };
        Ok((Room { size: [width, (size[1] - band) / grid[1]], text }, band))
    }
}
