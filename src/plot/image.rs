//! A matrix or a section in colour.

use super::canvas::{Canvas, Rgb};
use super::colormap::Colormap;
use super::figure::{Figure, Headings, INK, Room, usable};
use super::options::{Aspect, Interpolation, Options, Origin};
use super::resample::{Extent, resample};
use super::ruler::Ruler;
use super::scale::Scale;
use super::section::{Across, Section};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// A pink that none of the colour maps holds.
pub const MISSING: Rgb = [255, 150, 220];
/// A gather narrower than this many pixels gets no line around it.
const NARROWEST_GATHER: usize = 24;
/// How far below the peak the colours reach, by default.
const DECIBELS_SHOWN: f64 = 80.0;
const DECADES_SHOWN: f64 = 16.0;
/// Values swing about zero when the smaller side reaches this fraction of the larger. A Ricker wavelet has 0.45.
const BALANCED: f64 = 0.4;
/// An image that would be longer than this many times its width is stretched, unless equal scales are asked for.
const SLIMMEST: f64 = 5.0;

pub fn draw(runtime: &Runtime, mut section: Section<'_>, options: &Options, room: Room) -> Result<Canvas> {
    for (name, axis) in [("xscale", &options.across), ("yscale", &options.up)] {
        if axis.scale.is_some_and(|scale| scale != Scale::Linear) {
            bail!("`{name}` is for curves, and this is an image"; hint: "for the scale of its colours, use `scale`");
        }
    }
    section.lay_x_across();
    section.crop(options.across.limits, options.up.limits)?;
    let is_map =
        ["y", "y wavenumber"].contains(&section.down.label.as_str()) && !section.down.unit.is_empty();
    let rises = options.origin.map_or(is_map, |origin| origin == Origin::Lower);
    let across = section.ruler_across(options.across.label.as_deref());
    let down = Ruler::along(&section.down, options.up.label.as_deref(), section.samples, rises);
    let headings = Headings { title: options.title.as_deref(), part: section.part.as_deref() };
    let mut figure = Figure::new(room, headings, &down, true, true_shape(&section, options.aspect)?);
    let plot = figure.plot;

    let scale = options.values.scale.unwrap_or(Scale::Linear);
    let limits = options.values.limits.map(|limits| scale.ends(limits)).transpose()?;
    let (pixels, extent) = pixels(runtime, &section, options, limits, [plot.width, plot.height])?;
    // The peaks of a spectrum are few, and are what it is drawn for.
    let clip =
        options.clip.unwrap_or(if scale == Scale::Linear && !section.is_complex { 99.0 } else { 100.0 });
    let is_wave = scale == Scale::Linear && extent.least < 0.0 && extent.most > 0.0 && {
        let [low, high] = clipped(&pixels, extent, false, clip);
        section.is_seismic() || (-low).min(high) >= BALANCED * (-low).max(high)
    };
    let [low, high] = limits.unwrap_or_else(|| usable(clipped(&pixels, extent, is_wave, clip)));
    let colormap = options.colormap.unwrap_or(match (is_wave, section.is_seismic()) {
        (true, true) => Colormap::PAPER,
        _ if section.is_traces() && scale == Scale::Linear => Colormap::PAPER,
        _ if low == -high => Colormap::DIVERGING,
        _ => Colormap::SEQUENTIAL,
    });
    let palette: Vec<Rgb> = (0..=510).map(|k| colormap.color(f64::from(k) / 510.0)).collect();
    let color = |fraction: f64| palette[(510.0 * fraction.clamp(0.0, 1.0)).round() as usize];

    figure.canvas.paint(plot, |x, y| {
        match pixels[x * plot.height + if rises { plot.height - 1 - y } else { y }] {
            value if value.is_nan() => MISSING,
            value => color((value - low) / (high - low)),
        }
    });
    for boundary in across.boundaries(section.traces, plot.width / NARROWEST_GATHER) {
        figure.divide(boundary, INK);
    }
    figure.frame(&across, &down);
    figure.color_bar(&scale.ruler(options.values.label.as_deref(), section.quantity, [high, low]), color);
    Ok(figure.canvas)
}

/// Width over height, if both axes are to have one scale.
fn true_shape(section: &Section<'_>, aspect: Option<Aspect>) -> Result<Option<f64>> {
    let Across::Axis(across) = &section.across else {
        if aspect == Some(Aspect::Equal) {
            bail!("traces are drawn evenly spaced, so they have no true aspect");
        }
        return Ok(None);
    };
    let down = &section.down;
    let ratio = (across.step * section.traces as f64 / (down.step * section.samples as f64)).abs();
    let is_natural = across.unit == down.unit && !section.is_traces() && ratio.max(1.0 / ratio) <= SLIMMEST;
    Ok((aspect.map_or(is_natural, |aspect| aspect == Aspect::Equal) && ratio.is_normal()).then_some(ratio))
}

/// The pixels, as the scale spaces them, and the extent of the samples behind them.
fn pixels(
    runtime: &Runtime,
    section: &Section<'_>,
    options: &Options,
    limits: Option<[f64; 2]>,
    size: [usize; 2],
) -> Result<(Vec<f64>, Extent)> {
    // A sample that spans a few pixels is shown as it is. With fewer, some would come out visibly wider than others.
    let is_blocky = |samples: usize, pixels: usize| match options.interpolation {
        Some(interpolation) => interpolation == Interpolation::Nearest && samples <= pixels,
        None => !section.is_seismic() && 3 * samples <= pixels,
    };
    let blocky = [is_blocky(section.traces, size[0]), is_blocky(section.samples, size[1])];
    let (pixels, extent) = resample(runtime, section, size, blocky, &|value| value)?;
    if extent.has_gaps {
        runtime.warn("some samples are NaN or infinite; where they fill a pixel it is pink");
    }
    let (scale, peak, depth) = match options.values.scale {
        None | Some(Scale::Linear) => return Ok((pixels, extent)),
        Some(scale @ Scale::Log) => (scale, extent.most, DECADES_SHOWN),
        Some(scale @ Scale::Decibels) => (scale, extent.most.max(-extent.least), DECIBELS_SHOWN),
    };
    if scale == Scale::Log && extent.least < 0.0 {
        runtime.warn("some values are negative, and have no logarithm; where they fill a pixel it is pink");
    }
    let floor = limits.map_or(scale.apply(if peak > 0.0 { peak } else { 1.0 }) - depth, |[low, _]| low);
    let spaced = |value: f64| scale.apply(value).clamp(floor, f64::INFINITY);
    resample(runtime, section, size, blocky, &spaced)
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
