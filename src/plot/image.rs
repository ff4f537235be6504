//! A matrix or a section in colour.

use super::canvas::{Canvas, Rgb};
use super::colormap::Colormap;
use super::figure::{Figure, Headings, INK, Room, usable};
use super::options::{Aspect, Interpolation, Options, Origin};
use super::resample::{Extent, Kernel, resample};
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
/// Waves are lost when their pixels keep less than this fraction of their energy.
const LEAST_ENERGY_KEPT: f64 = 0.4;

/// A section and its axes, whatever it is drawn on.
pub struct Image<'a> {
    section: Section<'a>,
    options: &'a Options,
    pub across: Ruler,
    pub down: Ruler,
    /// Width over height, if both axes are to have one scale.
    pub shape: Option<f64>,
    rises: bool,
}

/// An image at one size.
pub struct Shading {
    /// Row by row from the top: how far up the colour bar each pixel is, or NaN.
    pub fractions: Vec<f64>,
    pub bar: Ruler,
    /// Whether zero is at the middle of the bar.
    pub is_centred: bool,
    /// Whether it shows the strength of waves in place of their values.
    pub is_strength: bool,
    palette: Vec<Rgb>,
}

impl Shading {
    pub fn color(&self, fraction: f64) -> Rgb {
        if fraction.is_nan() { MISSING } else { self.palette[(510.0 * fraction).round() as usize] }
    }
}

impl<'a> Image<'a> {
    pub fn of(mut section: Section<'a>, options: &'a Options) -> Result<Self> {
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
        let shape = true_shape(&section, options.aspect)?;
        Ok(Self { section, options, across, down, shape, rises })
    }

    pub fn draw(&self, runtime: &Runtime, headings: Headings<'_>, room: Room) -> Result<Canvas> {
        let mut figure = Figure::new(room, headings, &self.down, true, self.shape);
        let plot = figure.plot;
        let shading = self.shade(runtime, [plot.width, plot.height], false)?;
        figure.canvas.paint(plot, |x, y| shading.color(shading.fractions[y * plot.width + x]));
        for boundary in self.boundaries(plot.width / NARROWEST_GATHER) {
            figure.divide(boundary, INK);
        }
        figure.frame(&self.across, &self.down);
        figure.color_bar(&shading.bar, |fraction| shading.color(fraction));
        Ok(figure.canvas)
    }

    /// Where one gather ends and the next begins, if there are at most `most`.
    pub fn boundaries(&self, most: usize) -> Vec<f64> {
        self.across.boundaries(self.section.traces, most)
    }

    /// Where pixels are `coarse`, waves that would average away are shown by their root mean square.
    pub fn shade(&self, runtime: &Runtime, size: [usize; 2], coarse: bool) -> Result<Shading> {
        let Self { section, options, .. } = self;
        let scale = options.values.scale.unwrap_or(Scale::Linear);
        let limits = options.values.limits.map(|limits| scale.ends(limits)).transpose()?;
        let (pixels, extent) = pixels(runtime, section, options, limits, size)?;
        // The peaks of a spectrum are few, and are what it is drawn for.
        let clip =
            options.clip.unwrap_or(if scale == Scale::Linear && !section.is_complex { 99.0 } else { 100.0 });
        let is_signed = scale == Scale::Linear && extent.least < 0.0 && extent.most > 0.0;
        let is_wave = is_signed && {
            let [low, high] = clipped(&pixels, extent, false, clip);
            section.is_seismic() || (-low).min(high) >= BALANCED * (-low).max(high)
        };
        let ends = limits.unwrap_or_else(|| usable(clipped(&pixels, extent, is_wave, clip)));
        let colormap = options.colormap.unwrap_or(match (is_wave, section.is_seismic()) {
            (true, true) => Colormap::PAPER,
            _ if section.is_traces() && scale == Scale::Linear => Colormap::PAPER,
            _ if ends[0] == -ends[1] => Colormap::DIVERGING,
            _ => Colormap::SEQUENTIAL,
        });

        let label = options.values.label.as_deref();
        let strength = if coarse && is_signed {
            strength(runtime, section, options, &pixels, extent, size)?
        } else {
            None
        };
        let is_strength = strength.is_some();
        let (pixels, [low, high], bar) = match strength {
            None => (pixels, ends, scale.ruler(label, section.quantity, [ends[1], ends[0]])),
            Some(pixels) => {
                let [low, high] =
                    limits.unwrap_or_else(|| usable(clipped(&pixels, Extent::of(&pixels), true, clip)));
                let (high, label) = (high.max(-low), format!("rms {}", label.unwrap_or(section.quantity)));
                (pixels, [0.0, high], Ruler::between(label.trim_end(), [high, 0.0]))
            }
        };
        let first = if is_strength && colormap.diverges() { 0.5 } else { 0.0 };
        let palette =
            (0..=510).map(|k| colormap.color(first + (1.0 - first) * f64::from(k) / 510.0)).collect();
        let [width, height] = size;
        let fraction = |k: usize| {
            let row = if self.rises { height - 1 - k / width } else { k / width };
            ((pixels[k % width * height + row] - low) / (high - low)).clamp(0.0, 1.0)
        };
        let fractions = (0..width * height).map(fraction).collect();
        Ok(Shading { fractions, bar, is_centred: low == -high, is_strength, palette })
    }
}

/// The root mean square of the samples in each pixel, if most of their energy is missing from their `means`.
fn strength(
    runtime: &Runtime,
    section: &Section<'_>,
    options: &Options,
    means: &[f64],
    extent: Extent,
    size: [usize; 2],
) -> Result<Option<Vec<f64>>> {
    if section.traces <= size[0] && section.samples <= size[1] {
        return Ok(None);
    }
    let peak = extent.most.max(-extent.least);
    let energy = |value: f64| (value / peak).powi(2);
    let positive = |kernel| if kernel == Kernel::Cubic { Kernel::Linear } else { kernel };
    let (squares, _) =
        resample(runtime, section, size, kernels(section, options, size).map(positive), &energy)?;
    let whole: f64 = squares.iter().filter(|square| !square.is_nan()).sum();
    let kept: f64 = means.iter().filter(|mean| !mean.is_nan()).map(|&mean| energy(mean)).sum();
    Ok((kept < LEAST_ENERGY_KEPT * whole)
        .then(|| squares.iter().map(|square| peak * square.sqrt()).collect()))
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

fn kernels(section: &Section<'_>, options: &Options, size: [usize; 2]) -> [Kernel; 2] {
    // A sample that spans a few pixels is shown as it is. With fewer, some would come out visibly wider than others.
    let is_blocky = |samples: usize, pixels: usize| match options.interpolation {
        Some(interpolation) => interpolation == Interpolation::Nearest && samples <= pixels,
        None => !section.is_seismic() && 3 * samples <= pixels,
    };
    let blocky = [is_blocky(section.traces, size[0]), is_blocky(section.samples, size[1])];
    blocky.map(|is_blocky| if is_blocky { Kernel::Nearest } else { Kernel::Cubic })
}

/// The pixels, as the scale spaces them, and the extent of the samples behind them.
fn pixels(
    runtime: &Runtime,
    section: &Section<'_>,
    options: &Options,
    limits: Option<[f64; 2]>,
    size: [usize; 2],
) -> Result<(Vec<f64>, Extent)> {
    let kernels = kernels(section, options, size);
    let (pixels, extent) = resample(runtime, section, size, kernels, &|value| value)?;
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
    resample(runtime, section, size, kernels, &spaced)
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
    // Where nearly all pixels are alike, the few others set the ends.
    for clip in [clip, 100.0] {
        match (percentile(100.0 - clip), percentile(clip)) {
            (_, Some(high)) if is_signed => return [-high, high],
            (Some(low), Some(high)) if high - low > 1e-9 * high.abs() => return [low, high],
            _ => {}
        }
    }
    [extent.least, extent.most]
}
