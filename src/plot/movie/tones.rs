//! One colour scale for every frame.

use crate::error::Result;
use crate::plot::colormap::Colormap;
use crate::plot::figure::usable;
use crate::plot::options::Options;
use crate::plot::resample::Extent;
use crate::plot::ruler::Ruler;
use crate::plot::scale::Scale;
use crate::plot::shading::{clipped, depth_shown, is_balanced};

/// The steps up the colour bar, of which the middle one is zero for a wave. One more stands for NaN.
pub const LEVELS: u8 = 255;
/// Magnitudes below this fraction of the loud ones are where the wave has not come, or has gone.
const QUIET: f64 = 0.01;
const USUAL_CLIP: f64 = 98.0;

pub struct Tones {
    pub bar: Ruler,
    pub colormap: Colormap,
    scale: Scale,
    ends: [f64; 2],
}

impl Tones {
    /// For frames whose pixels have this extent, and of which these are a fair sample.
    pub fn of(
        sample: &[f64],
        extent: Extent,
        options: &Options,
        is_wave: bool,
        quantity: &str,
    ) -> Result<Self> {
        let scale = options.values.scale.unwrap_or(Scale::Linear);
        let peak = extent.most.max(-extent.least);
        let swings = || extent.least < 0.0 && is_balanced(clipped(sample, extent, false, 99.9));
        let ends = match options.values.limits {
            Some(limits) => scale.ends(limits)?,
            None if scale != Scale::Linear => {
                let top = scale.apply(if peak > 0.0 { peak } else { 1.0 });
                let spaced: Vec<f64> =
                    sample.iter().map(|&x| scale.apply(x).max(top - depth_shown(scale))).collect();
                let extent = Extent { most: top, ..Extent::of(&spaced) };
                usable(options.clip.map_or([extent.least, top], |clip| clipped(&spaced, extent, false, clip)))
            }
            None if is_wave || swings() => wave_limits(sample, extent, options.clip),
            None => usable(clipped(sample, extent, false, options.clip.unwrap_or(99.0))),
        };
        let usual = if ends[0] == -ends[1] { Colormap::DIVERGING } else { Colormap::SEQUENTIAL };
        let bar = scale.ruler(options.values.label.as_deref(), quantity, [ends[1], ends[0]]);
        Ok(Self { bar, colormap: options.colormap.unwrap_or(usual), scale, ends })
    }

    #[inline]
    pub fn level(&self, value: f64) -> u8 {
        // Interpolation takes small positive values below zero.
        let value = if self.scale == Scale::Log && value < 0.0 { 0.0 } else { value };
        let fraction = (self.scale.apply(value) - self.ends[0]) / (self.ends[1] - self.ends[0]);
        if fraction.is_nan() {
            LEVELS
        } else {
            (fraction.clamp(0.0, 1.0) * f64::from(LEVELS - 1) + 0.5) as u8
        }
    }
}

/// The ends of a colour bar on which a wave shows, however little of the space and time it fills.
pub fn wave_limits(values: &[f64], extent: Extent, clip: Option<f64>) -> [f64; 2] {
    let peak = extent.most.max(-extent.least);
    if clip == Some(100.0) || !peak.is_normal() {
        return usable([-peak, peak]);
    }
    // The peak itself is at a source, and may be far above the wave that leaves it.
    let above = |floor: f64| values.iter().copied().filter(|value| value.abs() > floor).collect::<Vec<_>>();
    let [_, loud] = clipped(&above(1e-7 * peak), extent, true, 99.0);
    let [low, high] = clipped(&above(QUIET * loud), extent, true, clip.unwrap_or(USUAL_CLIP));
    usable([-high.max(-low), high.max(-low)])
}
