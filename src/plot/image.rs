//! A section in colour, with the last axis down.

use super::canvas::{Canvas, Rgb};
use super::figure::{Figure, INK, usable};
use super::resample::{Extent, resample};
use super::ruler::Ruler;
use super::section::Section;
use super::{Colormap, Options};
use crate::error::Result;
use crate::runtime::Runtime;

/// A pink that none of the colour maps holds.
pub const MISSING: Rgb = [255, 150, 220];
/// A gather narrower than this many pixels gets no line around it.
const NARROWEST_GATHER: usize = 24;

pub fn draw(runtime: &Runtime, section: &Section<'_>, options: &Options) -> Result<Canvas> {
    let down = Ruler::along(&section.down, section.samples);
    let mut figure = Figure::new(options, section.part.as_deref(), &down, true);
    let plot = figure.plot;
    let (pixels, extent) = resample(runtime, section, [plot.width, plot.height])?;
    if extent.has_gaps {
        runtime.warn("some samples are NaN or infinite; where they fill a pixel it is pink");
    }
    let is_signed = extent.least < 0.0 && extent.most > 0.0;
    let [low, high] =
        usable(options.limits.unwrap_or_else(|| clipped(&pixels, extent, is_signed, options.clip)));
    let usual = if is_signed || section.is_traces() { Colormap::Gray } else { Colormap::Viridis };
    let colormap = options.colormap.unwrap_or(usual);
    let palette: Vec<Rgb> = (0..=510).map(|k| colormap.color(f64::from(k) / 510.0)).collect();
    let color = |fraction: f64| palette[(510.0 * fraction.clamp(0.0, 1.0)).round() as usize];

    figure.canvas.paint(plot, |x, y| match pixels[x * plot.height + y] {
        value if value.is_nan() => MISSING,
        value => color((value - low) / (high - low)),
    });
    for boundary in section.across.boundaries(section.traces, plot.width / NARROWEST_GATHER) {
        figure.divide(boundary, INK);
    }
    figure.frame(&section.across, &down);
    figure
        .color_bar(&Ruler::between(options.label.as_deref().unwrap_or(section.quantity), [high, low]), color);
    Ok(figure.canvas)
}

/// The values at the ends of the colour bar. They come from the pixels, since shrinking lowers amplitudes.
pub fn clipped(pixels: &[f64], extent: Extent, is_signed: bool, clip: f64) -> [f64; 2] {
    // Zeros are left out of a wavefield's percentile, or the size of the mute would set the contrast.
    let counted = pixels.iter().filter(|value| !value.is_nan() && (**value != 0.0 || !is_signed));
    let within = counted.map(|value| value.clamp(extent.least, extent.most));
    let mut values: Vec<f64> = within.map(|value| if is_signed { value.abs() } else { value }).collect();
    let mut percentile = |percent: f64| {
        let rank = (percent / 100.0 * values.len().checked_sub(1)? as f64).round() as usize;
        Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
    };
    match (percentile(100.0 - clip), percentile(clip)) {
        (_, Some(high)) if is_signed => [-high, high],
        (Some(low), Some(high)) if high - low > 1e-9 * high.abs() => [low, high],
        _ => [extent.least, extent.most],
    }
}
