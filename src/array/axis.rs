//! What an array's axis measures.

use std::sync::Arc;

use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};

/// Sample `k` of an axis lies at `origin + k * step`, or in a two-sided spectrum at an alias of that.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub label: String,
    /// A time or a length is spelt as its [`units::symbol`].
    pub unit: String,
    pub origin: f64,
    pub step: f64,
    /// What a frequency axis was before its Fourier transform.
    pub signal: Option<Arc<Signal>>,
}

/// The axis that an inverse transform gives back.
#[derive(Debug, PartialEq)]
pub struct Signal {
    pub axis: Axis,
    pub length: usize,
    /// Whether the spectrum has the negative frequencies too.
    pub is_two_sided: bool,
    /// Whether they follow the positive ones, as they do until `fftshift`.
    pub wraps: bool,
}

impl Default for Axis {
    fn default() -> Self {
        Self::new("", "", 0.0, 1.0)
    }
}

impl Axis {
    pub fn new(label: &str, unit: &str, origin: f64, step: f64) -> Self {
        Self { label: label.to_owned(), unit: units::symbol(unit).to_owned(), origin, step, signal: None }
    }

    /// The label as it is looked up: in lower case, and for bin numbers as their header is named.
    pub fn name(&self) -> String {
        let label = self.label.to_lowercase();
        match label.as_str() {
            _ if units::length_of(&self.unit).is_some() => label,
            "cmp" => "cdp".to_owned(),
            "inline" => "iline".to_owned(),
            "crossline" => "xline".to_owned(),
            _ => label,
        }
    }

    /// What turns positions along it into metres or feet. With no unit they are taken as they are.
    pub fn length_scale(&self) -> Result<f64> {
        match units::length_of(&self.unit) {
            Some((scale, _)) => Ok(scale),
            None if self.unit.is_empty() => Ok(1.0),
            None => bail!("an axis of positions is in `{}`, which is not a known length", self.unit;
                hint: "give it in m, km, cm, mm, um, nm, ft or kft with `with_axes`"),
        }
    }

    /// Whether the axis says nothing of where its samples lie.
    pub fn is_index(&self) -> bool {
        self.unit.is_empty() && self.origin == 0.0 && self.step == 1.0
    }

    /// Whether it is the transform of an axis that only counted samples.
    pub fn is_plain_spectrum(&self) -> bool {
        self.signal.as_ref().is_some_and(|signal| signal.axis == Self::default())
    }

    /// Every `step`-th sample from `first` on. An axis that only counts samples goes on counting from 0.
    pub fn sliced(&self, first: usize, step: i64) -> Self {
        if *self == Self::default() {
            return Self::default();
        }
        Self { origin: self.coordinate(first), step: self.step * step as f64, ..self.clone() }
    }

    /// The first of so many samples at which a two-sided spectrum's frequencies jump, if they do.
    pub fn jump(&self, length: usize) -> Option<usize> {
        self.signal.as_ref().filter(|signal| signal.wraps)?;
        (1..length).find(|&k| (self.coordinate(k) - self.coordinate(k - 1)) / self.step < 0.5)
    }

    pub fn coordinate(&self, index: usize) -> f64 {
        let coordinate = self.origin + index as f64 * self.step;
        match self.signal.as_deref().filter(|signal| signal.wraps) {
            // Frequencies from Nyquist's up are the negative ones, even if rounding leaves it a little short.
            Some(Signal { axis, .. }) => {
                coordinate - (coordinate * axis.step + 0.5 + 1e-12).floor() / axis.step
            }
            None => coordinate,
        }
    }
}

/// For values that are paired by position. A shifted or reversed slice is a usual partner, and another step is not.
pub fn warn_of_unlike_steps<'a>(
    runtime: &Runtime,
    operation: &str,
    pairs: impl IntoIterator<Item = (&'a Axis, &'a Axis)>,
) {
    let are_unlike = |(first, other): &(&Axis, &Axis)| {
        !first.unit.is_empty()
            && other.unit == first.unit
            && ((other.step / first.step).abs() - 1.0).abs() > 1e-6
    };
    if let Some((first, other)) = pairs.into_iter().find(are_unlike)
        && runtime.is_news(&format!("unlike steps in {operation}"))
    {
        let [step, other] = [first.step, other.step].map(|step| units::rounded(step, 4));
        runtime.warn(format!(
            "{operation}: the arrays are sampled every {step} and every {other} {}, but are paired sample by sample, \
             on the first one's axes; give both one step, as `resample` does",
            first.unit
        ));
    }
}
