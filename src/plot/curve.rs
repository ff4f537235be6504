//! One trace as a line.

use super::Options;
use super::canvas::{Canvas, Rgb};
use super::figure::{Figure, usable};
use super::resample::Extent;
use super::ruler::Ruler;
use super::section::Section;
use crate::error::Result;
use crate::runtime::Runtime;

pub const LINE: Rgb = [24, 90, 160];

pub fn draw(runtime: &Runtime, section: &Section<'_>, options: &Options) -> Result<Canvas> {
    let samples = section.read(runtime, &[0])?;
    let extent = Extent::of(&samples);
    if extent.has_gaps {
        runtime.warn("some samples are NaN or infinite; the curve breaks there");
    }
    let [low, high] = options.limits.map(usable).unwrap_or_else(|| {
        let [low, high] = usable([extent.least, extent.most]);
        [low - 0.05 * (high - low), high + 0.05 * (high - low)]
    });
    let across = Ruler::along(&section.down, samples.len());
    let up = Ruler::between(options.label.as_deref().unwrap_or(section.quantity), [high, low]);
    let mut figure = Figure::new(options, section.part.as_deref(), &up, false);
    figure.grid(&across, &up);

    let plot = figure.plot;
    let mut ink = Ink::new([plot.width, plot.height], 0.9 * figure.stroke as f64);
    let point = |k: usize, value: f64| {
        let down = ((high - value) / (high - low)).clamp(-1e6, 1e6);
        [(k as f64 + 0.5) / samples.len() as f64 * plot.width as f64, down * plot.height as f64]
    };
    // Where many samples share a column of pixels, their extremes draw all that the rest would.
    let group = (samples.len() / (2 * plot.width)).max(1);
    let mut previous = None;
    for (number, values) in samples.chunks(group).enumerate() {
        runtime.check_interrupt()?;
        let Extent { least, most, .. } = Extent::of(values);
        if least > most {
            previous = None;
            continue;
        }
        let extremes = if values[0] <= values[values.len() - 1] { [least, most] } else { [most, least] };
        for next in extremes.map(|value| point(number * group + values.len() / 2, value)) {
            ink.segment(previous.replace(next).unwrap_or(next), next);
        }
    }
    for (k, &coverage) in ink.coverage.iter().enumerate().filter(|pixel| *pixel.1 > 0.0) {
        let pixel = ((plot.left + k % plot.width) as i32, (plot.top + k / plot.width) as i32);
        figure.canvas.blend(pixel, LINE, coverage);
    }
    figure.frame(&across, &up);
    Ok(figure.canvas)
}

/// How much of each pixel a line covers. Its points lie between pixels, so slopes show no steps.
struct Ink {
    size: [usize; 2],
    radius: f64,
    coverage: Vec<f32>,
}

impl Ink {
    fn new(size: [usize; 2], radius: f64) -> Self {
        Self { size, radius, coverage: vec![0.0; size[0] * size[1]] }
    }

    fn segment(&mut self, from: [f64; 2], to: [f64; 2]) {
        let reach = self.radius + 0.5;
        let [columns, rows] = [0, 1].map(|axis| {
            let (low, high) = (from[axis].min(to[axis]) - reach, from[axis].max(to[axis]) + reach);
            low as usize..(high.ceil() as usize).min(self.size[axis])
        });
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        for row in rows {
            for column in columns.clone() {
                let (x, y) = (column as f64 + 0.5 - from[0], row as f64 + 0.5 - from[1]);
                let along = ((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12)).clamp(0.0, 1.0);
                let covered = (reach - (x - along * dx).hypot(y - along * dy)).min(1.0) as f32;
                let pixel = &mut self.coverage[row * self.size[0] + column];
                *pixel = pixel.max(covered);
            }
        }
    }
}
