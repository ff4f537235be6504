//! Smooth lines, dashes and dots.

use super::canvas::{Area, Canvas, Rgb};
use super::options::Style;

/// A position in pixels from the top left of an area.
pub type Point = [f64; 2];

/// The sizes of marks, in pixels.
#[derive(Clone, Copy)]
pub struct Pen {
    pub line_radius: f64,
    pub dot_radius: f64,
    /// From one dash to the next.
    pub period: f64,
}

impl Pen {
    /// For a figure whose thin lines are this wide.
    pub fn of_stroke(stroke: usize) -> Self {
        let stroke = stroke as f64;
        Self { line_radius: 0.9 * stroke, dot_radius: 3.2 * stroke, period: 16.0 * stroke }
    }

    /// For lines as thin as a frame's.
    pub fn thin(stroke: usize) -> Self {
        Self { line_radius: 0.55 * stroke as f64, period: 8.0 * stroke as f64, ..Self::of_stroke(stroke) }
    }
}

/// How much of each pixel one curve covers. Its points lie between pixels, so slopes show no steps.
pub struct Ink {
    area: Area,
    pen: Pen,
    coverage: Vec<f32>,
    /// The pixels that the present curve covers.
    touched: Vec<usize>,
    /// Whether any curve has covered each pixel.
    used: Vec<bool>,
    /// The length of the curve so far, which places its dashes.
    travelled: f64,
}

impl Ink {
    pub fn new(area: Area, pen: Pen) -> Self {
        let count = area.width * area.height;
        let (coverage, used) = (vec![0.0; count], vec![false; count]);
        Self { area, pen, coverage, touched: Vec::new(), used, travelled: 0.0 }
    }

    /// Continues the curve. Dots mark only the point that is reached.
    pub fn segment(&mut self, from: Point, to: Point, style: Style) {
        if style == Style::Marked {
            self.segment(to, to, Style::Points);
        }
        let Pen { line_radius, dot_radius, period } = self.pen;
        let (from, radius) = if style == Style::Points { (to, dot_radius) } else { (from, line_radius) };
        let reach = radius + 0.5;
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        let length = dx.hypot(dy);
        let near = |a: f64, b: f64, count: usize| {
            (a.min(b) - reach) as usize..((a.max(b) + reach).ceil() as usize).min(count)
        };
        for row in near(from[1], to[1], self.area.height) {
            let y = row as f64 + 0.5 - from[1];
            // Only the part of the segment that passes near this row.
            let crossing = |side: f64, end: f64| {
                from[0] + dx * if dy == 0.0 { end } else { ((y + side * reach) / dy).clamp(0.0, 1.0) }
            };
            for column in near(crossing(-1.0, 0.0), crossing(1.0, 1.0), self.area.width) {
                let x = column as f64 + 0.5 - from[0];
                let along = ((x * dx + y * dy) / (length * length + 1e-12)).clamp(0.0, 1.0);
                if style == Style::Dashed && (self.travelled + along * length) % period > 0.6 * period {
                    continue;
                }
                let distance = ((x - along * dx).powi(2) + (y - along * dy).powi(2)).sqrt();
                let covered = (reach - distance).min(1.0).min(2.0 * radius) as f32;
                let pixel = row * self.area.width + column;
                if covered > self.coverage[pixel] {
                    self.touched.extend((self.coverage[pixel] == 0.0).then_some(pixel));
                    self.coverage[pixel] = covered;
                }
            }
        }
        self.travelled += length;
    }

    /// Puts the curve on the canvas, and begins another.
    pub fn print(&mut self, canvas: &mut Canvas, color: Rgb) {
        self.lift(|[x, y], coverage| canvas.blend((x as i32, y as i32), color, coverage));
    }

    /// Hands over each pixel of the curve with its coverage, and begins another.
    pub fn lift(&mut self, mut take: impl FnMut([usize; 2], f32)) {
        let Area { left, top, width, .. } = self.area;
        for pixel in self.touched.drain(..) {
            take([left + pixel % width, top + pixel / width], std::mem::take(&mut self.coverage[pixel]));
            self.used[pixel] = true;
        }
        self.travelled = 0.0;
    }

    /// Counts a pixel of the canvas as drawn on.
    pub fn reserve(&mut self, [x, y]: [usize; 2]) {
        self.used[(y - self.area.top) * self.area.width + x - self.area.left] = true;
    }

    /// How many pixels of a part of the area have been drawn on.
    pub fn used_within(&self, part: Area) -> usize {
        let rows = self.used.chunks(self.area.width).skip(part.top - self.area.top).take(part.height);
        let rows = rows.map(|row| &row[part.left - self.area.left..][..part.width]);
        rows.flatten().filter(|&&used| used).count()
    }
}
