//! Colours for values, under matplotlib's names.

use std::str::FromStr;

use super::canvas::Rgb;
use super::options::{Choice, choices};
use crate::error::{Error, Result};

choices!(Palette, "colormap": Gray = "gray" | "grey", Seismic = "seismic", Viridis = "viridis", Magma = "magma",
    Inferno = "inferno", Plasma = "plasma", Cividis = "cividis", Turbo = "turbo");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colormap {
    palette: Palette,
    is_reversed: bool,
}

impl Colormap {
    /// White to black, so that peaks are dark as on a paper section.
    pub const PAPER: Self = Self { palette: Palette::Gray, is_reversed: true };
    /// Blue through white to red.
    pub const DIVERGING: Self = Self { palette: Palette::Seismic, is_reversed: false };
    pub const SEQUENTIAL: Self = Self { palette: Palette::Viridis, is_reversed: false };

    /// Whether its middle stands for zero.
    pub fn diverges(self) -> bool {
        self.palette == Palette::Seismic
    }

    /// The colour at a fraction of the way from the lowest value to the highest.
    pub fn color(self, fraction: f64) -> Rgb {
        let fraction = if self.is_reversed { 1.0 - fraction } else { fraction };
        let gradient = match self.palette {
            Palette::Gray => return [(255.0 * fraction).round() as u8; 3],
            Palette::Seismic => return colorous::RED_BLUE.eval_continuous(1.0 - fraction).into_array(),
            Palette::Viridis => colorous::VIRIDIS,
            Palette::Magma => colorous::MAGMA,
            Palette::Inferno => colorous::INFERNO,
            Palette::Plasma => colorous::PLASMA,
            Palette::Cividis => colorous::CIVIDIS,
            Palette::Turbo => colorous::TURBO,
        };
        gradient.eval_continuous(fraction).into_array()
    }
}

impl FromStr for Colormap {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let forwards = name.strip_suffix("_r");
        Ok(Self { palette: forwards.unwrap_or(name).parse()?, is_reversed: forwards.is_some() })
    }
}
