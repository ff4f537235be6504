//! What surrounds the data: a title, a frame, ticks and labels.

use std::ops::Range;

use super::canvas::{Area, Canvas, Rgb, Type};
use super::ruler::{Ruler, Tick};
use super::section::LARGEST;

pub const INK: Rgb = [32, 32, 32];
pub const FAINT_INK: Rgb = [100, 100, 100];
pub const GRID: Rgb = [224, 224, 224];
const FINE_GRID: Rgb = [242, 242, 242];
/// The size of a title, in units of the other text's.
pub const TITLE: f32 = 1.25;

/// What a figure may take up, in pixels.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: [usize; 2],
    /// The height of its text.
    pub text: f32,
}

#[derive(Clone, Copy)]
pub struct Headings<'a> {
    pub title: Option<&'a str>,
    /// What part of the data is shown.
    pub part: Option<&'a str>,
}

/// Everything is sized from the text, and that from the picture, so a larger one is the same but sharper.
pub struct Figure {
    pub canvas: Canvas,
    /// Where the data goes.
    pub plot: Area,
    /// The width of a thin line.
    pub stroke: usize,
    pub text: Type,
}

enum Side {
    Left,
    Right,
}

impl Figure {
    /// Writes the headings, and leaves room for a ruler along the left and the bottom.
    /// With a `shape`, which is the plot's width over its height, the figure takes only the room that it needs.
    pub fn new(
        room: Room,
        headings: Headings<'_>,
        left: &Ruler,
        has_color_bar: bool,
        shape: Option<f64>,
    ) -> Self {
        let ([width, height], size) = (room.size.map(|side| side as f32), room.text);
        let text = Type { size, color: INK, anchor: 0.5, upright: false };
        let headings = [(headings.title, TITLE, INK), (headings.part, 0.95, FAINT_INK)];
        let headings =
            headings.into_iter().filter_map(|(words, scale, color)| Some((words?, scale * size, color)));

        let top = 1.1 * size + headings.clone().map(|heading| 1.3 * heading.1).sum::<f32>();
        let plot =
            Area { left: 0, top: top as usize, width: 0, height: (height - top - 3.8 * size) as usize };
        let stroke = (size / 16.0).round() as usize;
        let mut figure = Self { canvas: Canvas::white([0, 0]), plot, stroke, text };
        let margin = figure.widest(&figure.upright_ticks(left)) + 3.0 * size;
        let margins = [margin, if has_color_bar { 8.0 * size } else { 2.0 * size }]
            .map(|margin| margin.min(0.4 * width));
        let most = [(width - margins[0] - margins[1]) as usize, plot.height];
        let used = shape.map_or(most, |shape| {
            let wanted = [most[1] as f64 * shape, most[0] as f64 / shape];
            [0, 1].map(|side| (wanted[side].round() as usize).clamp(4 * stroke, most[side]))
        });
        figure.plot = Area { left: margins[0] as usize, width: used[0], height: used[1], ..plot };
        figure.canvas = Canvas::white([0, 1].map(|side| room.size[side] - (most[side] - used[side])));

        let width = figure.canvas.size()[0] as f32;
        let (mut y, centre) = (0.7 * size, figure.x(0.5));
        for (words, size, color) in headings {
            let words = figure.canvas.shortened(words, size, 2.0 * centre.min(width - centre) - size);
            figure.canvas.text(&words, [centre, y + 0.55 * size], Type { size, color, ..text });
            y += 1.3 * size;
        }
        figure
    }

    fn x(&self, position: f64) -> f32 {
        self.plot.left as f32 + position as f32 * self.plot.width as f32
    }

    fn y(&self, position: f64) -> f32 {
        self.plot.top as f32 + position as f32 * self.plot.height as f32
    }

    /// A length in units of the text's size, in pixels.
    pub fn pixels(&self, length: f32) -> usize {
        (length * self.text.size).round() as usize
    }

    fn widest(&self, ticks: &[Tick]) -> f32 {
        ticks.iter().map(|tick| self.canvas.measure(&tick.text, self.text.size)).fold(0.0, f32::max)
    }

    fn upright_ticks(&self, ruler: &Ruler) -> Vec<Tick> {
        ruler.ticks((self.plot.height / self.pixels(3.0)).clamp(3, 12))
    }

    fn level_ticks(&self, ruler: &Ruler) -> Vec<Tick> {
        let widest = self.widest(&ruler.ticks(12));
        let room = |gap: f32| (widest + gap * self.text.size) / self.plot.width as f32;
        let usual = ruler.ticks((room(2.0).recip() as usize).min(12));
        if usual.len() >= 3 { usual } else { ruler.densest_ticks(6, room(0.7).into()) }
    }

    /// A line from the plot's top to its bottom.
    pub fn divide(&mut self, position: f64, color: Rgb) {
        let left = self.x(position) as usize - self.stroke / 2;
        self.canvas.fill(Area { left, width: self.stroke, ..self.plot }, color);
    }

    pub fn grid(&mut self, bottom: &Ruler, left: &Ruler) {
        let positions = |ticks: Vec<Tick>| ticks.iter().map(|tick| tick.position).collect();
        let fine = [bottom.fine_marks(), left.fine_marks()];
        let coarse = [self.level_ticks(bottom), self.upright_ticks(left)].map(positions);
        for ([across, down], color) in [(fine, FINE_GRID), (coarse, GRID)] {
            across.into_iter().for_each(|position| self.divide(position, color));
            down.into_iter().for_each(|position| self.rule(position, color));
        }
    }

    /// A line from side to side at each tick of the left edge.
    pub fn level_grid(&mut self, left: &Ruler) {
        self.upright_ticks(left).iter().for_each(|tick| self.rule(tick.position, GRID));
    }

    fn rule(&mut self, position: f64, color: Rgb) {
        let top = self.y(position) as usize - self.stroke / 2;
        self.canvas.fill(Area { top, height: self.stroke, ..self.plot }, color);
    }

    /// Outlines the plot and labels two of its edges.
    pub fn frame(&mut self, bottom: &Ruler, left: &Ruler) {
        self.outline(self.plot, INK);
        self.left_ruler(left);
        self.bottom_ruler(bottom);
    }

    pub fn left_ruler(&mut self, left: &Ruler) {
        self.upright_ruler(self.plot, left, Side::Left);
    }

    pub fn bottom_ruler(&mut self, bottom: &Ruler) {
        self.bottom_ticks(bottom, 0.0..f32::MAX);
        self.bottom_label(&bottom.label);
    }

    /// Those whose numbers lie within these columns of pixels.
    pub fn bottom_ticks(&mut self, bottom: &Ruler, columns: Range<f32>) {
        let (size, top) = (self.text.size, self.plot.bottom());
        let (mut clear_from, end) = (columns.start, columns.end.min(self.canvas.size()[0] as f32));
        for tick in self.level_ticks(bottom) {
            let (x, half) = (self.x(tick.position), 0.5 * self.canvas.measure(&tick.text, size));
            let mark = Area {
                left: x as usize - self.stroke / 2,
                top,
                width: self.stroke,
                height: self.pixels(0.35),
            };
            if x - half >= clear_from && x + half <= end {
                self.canvas.fill(mark, INK);
                self.canvas.text(&tick.text, [x, top as f32 + 1.05 * size], self.text);
                clear_from = x + half + 0.5 * size;
            }
        }
    }

    pub fn bottom_label(&mut self, label: &str) {
        let label = self.canvas.shortened(label, self.text.size, self.plot.width as f32);
        self.canvas.text(&label, [self.x(0.5), self.y(1.0) + 2.5 * self.text.size], self.text);
    }

    /// A few words just above the plot.
    pub fn caption(&mut self, words: &str, style: Type) {
        let words = self.canvas.shortened(words, style.size, self.plot.width as f32 + 0.4 * style.size);
        self.canvas.text(&words, [self.x(0.5), self.y(0.0) - 0.75 * style.size], style);
    }

    /// A bar beside the plot, given the colour at each fraction of the way up it.
    pub fn color_bar(&mut self, ruler: &Ruler, color: impl Fn(f64) -> Rgb) {
        let bar = Area { left: self.plot.right() + self.pixels(1.0), width: self.pixels(1.1), ..self.plot };
        self.canvas.paint(bar, |_, y| color(1.0 - (y as f64 + 0.5) / bar.height as f64));
        self.outline(bar, INK);
        self.upright_ruler(bar, ruler, Side::Right);
    }

    pub fn outline(&mut self, area: Area, color: Rgb) {
        let line = self.stroke;
        let (left, top) = (area.left - line, area.top - line);
        for top in [top, area.bottom()] {
            self.canvas.fill(Area { left, top, width: area.width + 2 * line, height: line }, color);
        }
        for left in [left, area.right()] {
            self.canvas.fill(Area { left, width: line, ..area }, color);
        }
    }

    fn upright_ruler(&mut self, area: Area, ruler: &Ruler, side: Side) {
        let (size, length, ticks) = (self.text.size, self.pixels(0.35), self.upright_ticks(ruler));
        let (edge, outwards, left, anchor) = match side {
            Side::Left => (area.left as f32, -1.0, area.left - length, 1.0),
            Side::Right => (area.right() as f32, 1.0, area.right(), 0.0),
        };
        for tick in &ticks {
            let y = self.y(tick.position);
            self.canvas.fill(
                Area { left, top: y as usize - self.stroke / 2, width: length, height: self.stroke },
                INK,
            );
            self.canvas.text(&tick.text, [edge + outwards * 0.6 * size, y], Type { anchor, ..self.text });
        }
        let label = self.canvas.shortened(&ruler.label, size, area.height as f32);
        let x = edge + outwards * (self.widest(&ticks) + 1.6 * size);
        self.canvas.text(&label, [x, self.y(0.5)], Type { upright: true, ..self.text });
    }
}

/// Limits that a value can be placed between, even when they were equal, absent or at the ends of float64's range.
pub fn usable(limits: [f64; 2]) -> [f64; 2] {
    let [low, high] = limits.map(|limit| limit.clamp(-LARGEST, LARGEST));
    let largest = low.abs().max(high.abs());
    if low > high || largest < 1e-290 {
        [-1.0, 1.0]
    } else if high - low <= 1e-13 * largest {
        [low - 0.1 * largest, high + 0.1 * largest]
    } else {
        [low, high]
    }
}
