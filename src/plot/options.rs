//! What the user asks of a picture.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result, bail};

#[derive(Clone, Debug)]
pub struct Options {
    pub title: Option<String>,
    /// Width and height in pixels.
    pub size: [usize; 2],
    /// The percentile of the magnitudes at which colours saturate.
    pub clip: f64,
    /// The values at the two ends of the colour bar, or of a curve's vertical axis. It overrides `clip`.
    pub limits: Option<[f64; 2]>,
    /// By default, grey for values of both signs and viridis for others.
    pub colormap: Option<Colormap>,
    /// What the values are, written along the colour bar or a curve's vertical axis.
    pub label: Option<String>,
    /// The header that labels traces along the horizontal axis.
    pub key: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            title: None,
            size: [1400, 900],
            clip: 99.0,
            limits: None,
            colormap: None,
            label: None,
            key: None,
        }
    }
}

const SIDES: RangeInclusive<usize> = 200..=8000;

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        if !self.size.iter().all(|side| SIDES.contains(side)) {
            bail!(
                "`size` must be from {} to {} pixels a side, not {:?}",
                SIDES.start(),
                SIDES.end(),
                self.size
            );
        }
        if !(self.clip > 50.0 && self.clip <= 100.0) {
            bail!(
                "`clip` is a percentile above 50 and up to 100, not {}", self.clip;
                hint: "to give the values at the ends of the colour bar, use `limits: [low, high]`"
            );
        }
        match self.limits {
            Some([low, high]) if !(low < high && low.is_finite() && high.is_finite()) => {
                bail!("`limits` must be two finite numbers, the lower first, not {:?}", [low, high])
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colormap {
    /// White to black, so that peaks are dark as on a paper section.
    Gray,
    /// Blue through white to red.
    Seismic,
    Viridis,
    Magma,
    Turbo,
}

impl Colormap {
    const NAMES: [(&str, Self); 6] = [
        ("gray", Self::Gray),
        ("grey", Self::Gray),
        ("seismic", Self::Seismic),
        ("viridis", Self::Viridis),
        ("magma", Self::Magma),
        ("turbo", Self::Turbo),
    ];

    /// The colour at a fraction of the way from the lowest value to the highest.
    pub(super) fn color(self, fraction: f64) -> [u8; 3] {
        match self {
            Self::Gray => [(255.0 * (1.0 - fraction)).round() as u8; 3],
            Self::Seismic => colorous::RED_BLUE.eval_continuous(1.0 - fraction).into_array(),
            Self::Viridis => colorous::VIRIDIS.eval_continuous(fraction).into_array(),
            Self::Magma => colorous::MAGMA.eval_continuous(fraction).into_array(),
            Self::Turbo => colorous::TURBO.eval_continuous(fraction).into_array(),
        }
    }
}

impl FromStr for Colormap {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|each| each.0 == name).map(|each| each.1);
        found.ok_or_else(|| Error::unknown("colormap", name, Self::NAMES.map(|each| each.0)))
    }
}
