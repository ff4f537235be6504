//! How values are spaced along an axis or a colour bar.

use std::str::FromStr;

use super::figure::usable;
use super::options::{Choice, choices};
use super::ruler::Ruler;
use crate::error::{Error, Result, bail};

choices!(Scale, "scale": Linear = "linear", Log = "log", Decibels = "db", PowerDecibels = "power_db");

impl Scale {
    /// The number that is drawn evenly for a value. Zero has minus infinity, and a negative value no logarithm.
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.log10(),
            Self::Decibels => 20.0 * value.abs().log10(),
            Self::PowerDecibels => 10.0 * value.abs().log10(),
        }
    }

    pub fn is_decibels(self) -> bool {
        matches!(self, Self::Decibels | Self::PowerDecibels)
    }

    /// The user's limits, as [`Self::apply`] would give them. Those of decibels are in decibels already.
    pub fn ends(self, limits: [f64; 2]) -> Result<[f64; 2]> {
        if self == Self::Log && limits.iter().any(|&limit| limit <= 0.0) {
            bail!("the limits of a logarithmic scale must be above zero, not {limits:?}");
        }
        let [a, b] = if self == Self::Log { limits.map(f64::log10) } else { limits };
        let [low, high] = usable([a.min(b), a.max(b)]);
        Ok(if a < b { [low, high] } else { [high, low] })
    }

    /// The ruler for values of a quantity, unless the user has given its label.
    pub fn ruler(self, label: Option<&str>, quantity: &str, ends: [f64; 2]) -> Ruler {
        match (self, label, quantity) {
            (Self::Log, ..) => Ruler::logarithmic(label.unwrap_or(quantity), ends),
            (_, None, "") if self.is_decibels() => Ruler::between("dB", ends),
            (_, None, _) if self.is_decibels() => Ruler::between(&format!("{quantity} (dB)"), ends),
            _ => Ruler::between(label.unwrap_or(quantity), ends),
        }
    }
}
