//! Panels fitted to the host's screen.

use super::figure::Room;
use super::sheet::{SMALLEST_TEXT, Sheet, usual_panel};
use super::{Panel, cells, draw_each};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::screen::{Picture, Pixels, Screen};

/// The least width and height of a readable panel: in cells, and in units of the size of text among pixels.
const LEAST_CELLS: [usize; 2] = [38, 10];
const LEAST_EMS: [f32; 2] = [26.0, 14.0];
/// The pixels of a file that a cell stands for.
const CELL: [f64; 2] = [8.0, 16.0];
/// Where lines of text are taller than this, the display is dense, and a file's pixel takes more than one of its.
const USUAL_LINE: f64 = 20.0;

/// Hands the host a picture, or several in turn if its screen cannot hold all the panels.
pub fn show(runtime: &Runtime, panels: &[Panel], sheet: &Sheet) -> Result<()> {
    let Some(screen) = runtime.screen() else {
        bail!("a picture needs a file to go in"; hint: "give a path, as in plot(data, \"section.png\")");
    };
    let pictures = match screen.pixels.filter(|&pixels| holds_a_panel(pixels, sheet)) {
        Some(pixels) => in_pixels(runtime, panels, sheet, pixels)?,
        None => in_cells(runtime, panels, sheet, screen)?,
    };
    pictures.iter().try_for_each(|picture| runtime.show(picture))
}

/// The least and the greatest size of text. The greatest matches the screen's own.
fn text_sizes(pixels: Pixels) -> [f32; 2] {
    [0.6, 0.95].map(|share| (share * pixels.line as f32).round().max(SMALLEST_TEXT))
}

fn pixel_space(pixels: Pixels, sheet: &Sheet) -> Space {
    let [least, most] = text_sizes(pixels);
    Space {
        size: pixels.size,
        title: sheet.band(most),
        least: LEAST_EMS.map(|ems| (ems * least) as usize),
        scale: [(pixels.line as f64 / USUAL_LINE).max(1.0); 2],
    }
}

fn holds_a_panel(pixels: Pixels, sheet: &Sheet) -> bool {
    let Space { size, title, least, .. } = pixel_space(pixels, sheet);
    size[0] >= least[0] && size[1] >= least[1] + title
}

fn in_pixels(runtime: &Runtime, panels: &[Panel], sheet: &Sheet, pixels: Pixels) -> Result<Vec<Picture>> {
    let ([columns, rows], size) = pixel_space(pixels, sheet).divide(sheet, panels.len())?;
    let [least, most] = text_sizes(pixels);
    let text = (size[0] as f32 / 32.0).min(size[1] as f32 / 18.0).floor().clamp(least, most);
    let canvases = draw_each(runtime, panels, |plan| plan.draw(runtime, Room { size, text }))?;
    let sheet = Sheet { size: None, ..sheet.clone() };
    let page = |panels| Picture::Pixels(sheet.compose(panels, columns, text).finish());
    Ok(canvases.chunks(columns * rows).map(page).collect())
}

fn in_cells(runtime: &Runtime, panels: &[Panel], sheet: &Sheet, screen: Screen) -> Result<Vec<Picture>> {
    let title = sheet.title().filter(|_| screen.cells[1] > LEAST_CELLS[1]);
    let space = Space {
        size: screen.cells.map(|side| side.max(1)),
        title: title.is_some().into(),
        least: LEAST_CELLS,
        scale: CELL.map(f64::recip),
    };
    let ([columns, rows], [width, height]) = space.divide(sheet, panels.len())?;
    let size = [if columns > 1 { width - cells::GAP } else { width }, height];
    let grids = draw_each(runtime, panels, |plan| cells::draw(runtime, &plan, size, screen.has_color))?;
    let page = |panels| Picture::Cells(cells::compose(panels, columns, title));
    Ok(grids.chunks(columns * rows).map(page).collect())
}

/// A screen, in its own unit: pixels or cells.
struct Space {
    size: [usize; 2],
    /// The height of the title.
    title: usize,
    /// The size of the smallest readable panel.
    least: [usize; 2],
    /// What a pixel of a file comes to.
    scale: [f64; 2],
}

impl Space {
    /// The columns and rows of panels that are shown at once, and the size of each.
    fn divide(&self, sheet: &Sheet, count: usize) -> Result<([usize; 2], [usize; 2])> {
        let free = [self.size[0], self.size[1] - self.title];
        let most = [0, 1].map(|side| (free[side] / self.least[side]).max(1));
        let wanted = sheet.columns_for(count)?;
        let needed = if sheet.columns.is_some() { 1 } else { count.div_ceil(most[1]) };
        let columns = wanted.max(needed).min(most[0]);
        let grid = [columns, count.div_ceil(columns).min(most[1])];

        let fitting = [0, 1].map(|side| (free[side] / grid[side]) as f64 / self.scale[side]);
        let as_in_a_file = match sheet.size {
            Some(size) => {
                let each = [0, 1].map(|side| (size[side] / grid[side]) as f64);
                let shrinking = (fitting[0] / each[0]).min(fitting[1] / each[1]).min(1.0);
                each.map(|side| side * shrinking)
            }
            None => {
                let [width, height] = usual_panel(grid).map(|side| side as f64);
                [width, height.min(1.25 * fitting[0])]
            }
        };
        let size = [0, 1].map(|side| {
            let wanted = (as_in_a_file[side] * self.scale[side]).round() as usize;
            wanted.max(self.least[side]).min(free[side] / grid[side])
        });
        Ok((grid, size))
    }
}
