//! What the user asks of a panel.

use std::str::FromStr;

use super::colormap::Colormap;
use super::scale::Scale;
use crate::array::Array;
use crate::error::{Error, Result, bail};

/// What is left out is chosen to suit the data.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub title: Option<String>,
    /// The horizontal axis.
    pub across: AxisOptions,
    /// The vertical axis.
    pub up: AxisOptions,
    /// The colour bar. For curves it fills in what `up` leaves out.
    pub values: AxisOptions,
    /// The positions of the points: one array for all curves, or one for each.
    pub x: Vec<Array>,
    pub legend: Vec<String>,
    /// One for all curves, or one for each.
    pub styles: Vec<Style>,
    /// The percentile at which colours saturate.
    pub clip: Option<f64>,
    pub colormap: Option<Colormap>,
    pub aspect: Option<Aspect>,
    pub origin: Option<Origin>,
    pub interpolation: Option<Interpolation>,
    /// The header that labels traces along the horizontal axis.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct AxisOptions {
    pub label: Option<String>,
    pub limits: Option<[f64; 2]>,
    pub scale: Option<Scale>,
}

impl Options {
    /// Whether a matrix is wanted as a curve for each row.
    pub(super) fn asks_for_curves(&self) -> bool {
        !(self.x.is_empty() && self.legend.is_empty() && self.styles.is_empty())
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(clip) = self.clip.filter(|&clip| !(clip > 50.0 && clip <= 100.0)) {
            bail!(
                "`clip` is a percentile above 50 and up to 100, not {clip}";
                hint: "to give the values at the ends of the colour bar, use `limits: [low, high]`"
            );
        }
        for (name, axis) in [("xlim", &self.across), ("ylim", &self.up), ("limits", &self.values)] {
            if let Some([a, b]) = axis.limits.filter(|[a, b]| a == b || !a.is_finite() || !b.is_finite()) {
                bail!("`{name}` must be two different finite numbers, not {:?}", [a, b]);
            }
        }
        match self.values.limits {
            Some([low, high]) if low > high => {
                bail!("`limits` must have the lower number first, not {:?}", [low, high])
            }
            _ => Ok(()),
        }
    }
}

/// An enum whose variants the user chooses by name.
macro_rules! choices {
    ($(#[$doc:meta])* $type:ident, $what:literal: $($variant:ident = $($name:literal)|+),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant),+ }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                match name.to_ascii_lowercase().as_str() {
                    $($($name)|+ => Ok(Self::$variant),)+
                    _ => Err(Error::unknown($what, name, [$([$($name),+][0]),+])),
                }
            }
        }
    };
}
pub(super) use choices;

choices!(Style, "style": Line = "line" | "-", Dashed = "dashed" | "--", Points = "points" | "o" | ".");
choices!(Aspect, "aspect": Equal = "equal", Auto = "auto");
choices!(Interpolation, "interpolation": Nearest = "nearest", Cubic = "cubic" | "bicubic");
choices!(
    /// The edge at which an image's vertical axis starts.
    Origin, "origin": Upper = "upper", Lower = "lower"
);
