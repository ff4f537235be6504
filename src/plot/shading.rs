//! Sections as colours on one scale.

use super::backdrop::dimmed;
use super::canvas::{Area, Canvas, Rgb};
use super::colormap::Colormap;
use super::figure::usable;
use super::options::{Interpolation, Options};
use super::resample::{Extent, Kernel, resample};
use super::ruler::Ruler;
use super::scale::Scale;
use super::section::Section;
use crate::error::Result;
use crate::runtime::Runtime;

/// A pink that none of the colour maps holds.
pub const MISSING: Rgb = [255, 150, 220];
const DECIBELS_SHOWN: f64 = 80.0;
const DECADES_SHOWN: f64 = 16.0;
/// Values swing about zero when the smaller side reaches this fraction of the larger. A Ricker wavelet has 0.45.
const BALANCED: f64 = 0.4;
/// Waves are lost when their pixels keep less than this fraction of their energy.
const LEAST_ENERGY_KEPT: f64 = 0.4;

/// A section, and the pixels that it is to fill.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    pub section: &'a Section<'a>,
    pub size: [usize; 2],
    /// Whether its first sample is at the bottom.
    pub rises: bool,
}

pub struct Shading {
    /// For each patch, row by row from the top: how far up the colour bar each pixel is, or NaN.
    pub fractions: Vec<Vec<f64>>,
    pub bar: Ruler,
    /// Whether zero is at the middle of the bar.
    pub is_centred: bool,
    /// Whether it shows the strength of waves in place of their values.
    pub is_strength: bool,
    /// Whether NaN stands for an empty bin.
    pub has_holes: bool,
    /// If the one patch has a backdrop, the shade of each pixel.
    pub shades: Option<Vec<u8>>,
    palette: Vec<Rgb>,
}

impl Shading {
    pub fn color(&self, fraction: f64) -> Rgb {
        match (fraction.is_nan(), self.has_holes) {
            (false, _) => self.palette[(510.0 * fraction).round() as usize],
            (true, true) => [255; 3],
            (true, false) => MISSING,
        }
    }

    pub fn paint(&self, canvas: &mut Canvas, patch: usize, area: Area) {
        canvas.paint(area, |x, y| self.pixel(patch, y * area.width + x));
    }

    pub fn pixel(&self, patch: usize, place: usize) -> Rgb {
        let color = self.color(self.fractions[patch][place]);
        self.shades.as_ref().map_or(color, |shades| dimmed(color, shades[place]))
    }
}

impl Patch<'_> {
    /// Its pixels row by row from the top, and the extent of the samples behind them.
    pub fn rows(self, runtime: &Runtime, options: &Options) -> Result<(Vec<f64>, Extent)> {
        let (pixels, extent) = resample_all(runtime, &[self], options, Kernel::Cubic, &|value| value)?;
        Ok((self.by_rows(&pixels).collect(), extent))
    }

    fn by_rows(self, columns: &[f64]) -> impl Iterator<Item = f64> {
        let Self { size: [width, height], rises, .. } = self;
        let rows = (0..height).map(move |y| if rises { height - 1 - y } else { y });
        rows.flat_map(move |row| (0..width).map(move |x| columns[x * height + row]))
    }
}

/// How far below the peak the colours reach by default, on a scale that is not linear.
pub fn depth_shown(scale: Scale) -> f64 {
    if scale == Scale::Log { DECADES_SHOWN } else { DECIBELS_SHOWN }
}

pub fn is_balanced([low, high]: [f64; 2]) -> bool {
    (-low).min(high) >= BALANCED * (-low).max(high)
}

/// Colours parts of one subject. Where pixels are `coarse`, waves that would average away are shown by their root
/// mean square.
pub fn shade(runtime: &Runtime, patches: &[Patch<'_>], options: &Options, coarse: bool) -> Result<Shading> {
    let section = patches[0].section;
    let scale = options.values.scale.unwrap_or(Scale::Linear);
    let limits = options.values.limits.map(|limits| scale.ends(limits)).transpose()?;
    let (pixels, extent) = pixels(runtime, patches, options, limits)?;
    // The peaks of a spectrum are few, and are what it is drawn for.
    let clip =
        options.clip.unwrap_or(if scale == Scale::Linear && !section.is_complex { 99.0 } else { 100.0 });
    let is_signed = scale == Scale::Linear && extent.least < 0.0 && extent.most > 0.0;
    let is_wave = is_signed && (section.is_seismic || is_balanced(clipped(&pixels, extent, false, clip)));
    let ends = limits.unwrap_or_else(|| usable(clipped(&pixels, extent, is_wave, clip)));
    let colormap = options.colormap.unwrap_or(match (is_wave, section.is_seismic) {
        (true, true) => Colormap::PAPER,
        _ if section.is_traces() && scale == Scale::Linear => Colormap::PAPER,
        _ if ends[0] == -ends[1] => Colormap::DIVERGING,
        _ => Colormap::SEQUENTIAL,
    });

    let label = options.values.label.as_deref();
    let strength =
        if coarse && is_signed { strength(runtime, patches, options, &pixels, extent)? } else { None };
    let is_strength = strength.is_some();
    let (pixels, [low, high], bar) = match strength {
        None => {
            let bar = scale.ruler(label, section.quantity, [ends[1], ends[0]]);
            (pixels, ends, if section.counts && scale == Scale::Linear { bar.in_whole_steps() } else { bar })
        }
        Some(pixels) => {
            let [low, high] =
                limits.unwrap_or_else(|| usable(clipped(&pixels, Extent::of(&pixels), true, clip)));
            let (high, label) = (high.max(-low), format!("rms {}", label.unwrap_or(section.quantity)));
            (pixels, [0.0, high], Ruler::between(label.trim_end(), [high, 0.0]))
        }
    };
    let first = if is_strength && colormap.diverges() { 0.5 } else { 0.0 };
    let palette = (0..=510).map(|k| colormap.color(first + (1.0 - first) * f64::from(k) / 510.0)).collect();
    let mut rest = &pixels[..];
    let fractions = patches.iter().map(|patch| {
        let pixels = rest.split_off(..patch.size[0] * patch.size[1]).expect("each patch has its pixels");
        patch.by_rows(pixels).map(|value| ((value - low) / (high - low)).clamp(0.0, 1.0)).collect()
    });
    let (fractions, has_holes) = (fractions.collect(), section.has_holes);
    Ok(Shading { fractions, bar, is_centred: low == -high, is_strength, has_holes, shades: None, palette })
}

/// As [`resample`], for one patch after another. `smooth` makes pixels where samples are not shown as blocks.
fn resample_all(
    runtime: &Runtime,
    patches: &[Patch<'_>],
    options: &Options,
    smooth: Kernel,
    convert: &(dyn Fn(f64) -> f64 + Sync),
) -> Result<(Vec<f64>, Extent)> {
    let (mut pixels, mut extent) = (Vec::new(), Extent::NOTHING);
    for &Patch { section, size, .. } in patches.iter().filter(|patch| !patch.size.contains(&0)) {
        // A sample that spans a few pixels is shown as it is. With fewer, some would come out visibly wider than others.
        let is_blocky = |samples: usize, pixels: usize| match options.interpolation {
            Some(interpolation) => interpolation == Interpolation::Nearest && samples <= pixels,
            None => !section.is_seismic && 3 * samples <= pixels,
        };
        let blocky = [is_blocky(section.traces, size[0]), is_blocky(section.samples, size[1])];
        let kernels = blocky.map(|is_blocky| if is_blocky { Kernel::Nearest } else { smooth });
        let (more, met) = resample(runtime, section, size, kernels, convert)?;
        pixels.extend(more);
        extent = extent.join(met);
    }
    Ok((pixels, extent))
}

/// The root mean square of the samples in each pixel, if most of their energy is missing from their `means`.
fn strength(
    runtime: &Runtime,
    patches: &[Patch<'_>],
    options: &Options,
    means: &[f64],
    extent: Extent,
) -> Result<Option<Vec<f64>>> {
    if patches
        .iter()
        .all(|Patch { section, size, .. }| section.traces <= size[0] && section.samples <= size[1])
    {
        return Ok(None);
    }
    let peak = extent.most.max(-extent.least);
    let energy = |value: f64| (value / peak).powi(2);
    let (squares, _) = resample_all(runtime, patches, options, Kernel::Linear, &energy)?;
    let whole: f64 = squares.iter().filter(|square| !square.is_nan()).sum();
    let kept: f64 = means.iter().filter(|mean| !mean.is_nan()).map(|&mean| energy(mean)).sum();
    Ok((kept < LEAST_ENERGY_KEPT * whole)
        .then(|| squares.iter().map(|square| peak * square.sqrt()).collect()))
}

/// The pixels, as the scale spaces them, and the extent of the samples behind them.
fn pixels(
    runtime: &Runtime,
    patches: &[Patch<'_>],
    options: &Options,
    limits: Option<[f64; 2]>,
) -> Result<(Vec<f64>, Extent)> {
    let (pixels, extent) = resample_all(runtime, patches, options, Kernel::Cubic, &|value| value)?;
    if extent.has_gaps && !patches[0].section.has_holes {
        runtime.warn("some samples are NaN or infinite; where they fill a pixel it is pink");
    }
    let (scale, peak) = match options.values.scale {
        None | Some(Scale::Linear) => return Ok((pixels, extent)),
        Some(scale @ Scale::Log) => (scale, extent.most),
        Some(scale) => (scale, extent.most.max(-extent.least)),
    };
    if scale == Scale::Log && extent.least < 0.0 {
        runtime.warn("some values are negative, and have no logarithm; where they fill a pixel it is pink");
    }
    let floor =
        limits.map_or(scale.apply(if peak > 0.0 { peak } else { 1.0 }) - depth_shown(scale), |[low, _]| low);
    let spaced = |value: f64| scale.apply(value).clamp(floor, f64::INFINITY);
    resample_all(runtime, patches, options, Kernel::Cubic, &spaced)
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
