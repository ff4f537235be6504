//! The axis along a trace.

use std::fmt;

use crate::array::Axis;
use crate::error::{Error, Result, bail};
use crate::runtime::units::{counted, length_of, rounded};
use crate::signal::SAME_SAMPLE;

/// Sample `k` of every trace lies at `t0 + k * dt`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sampling {
    pub count: usize,
    /// None when the file holds no interval.
    pub dt: Option<f64>,
    pub t0: f64,
    /// "s" for time; a length such as "m" for depth; "" when the file does not say.
    pub unit: String,
}

impl Sampling {
    pub fn time(count: usize, dt: f64, t0: f64) -> Self {
        Self { count, dt: Some(dt), t0, unit: "s".to_owned() }
    }

    /// The interval, for operations that cannot do without it.
    pub fn interval(&self) -> Result<f64> {
        self.dt.ok_or_else(|| {
            Error::new("the data has no sample interval").hint(
                "give it when reading, as in read(path, #{ dt: 0.004 }), or for an array with traces(a, #{ dt: 0.004 }) \
                 or with_axes",
            )
        })
    }

    pub fn axis(&self) -> Axis {
        match (self.dt, self.unit.as_str()) {
            (None, _) => Axis::new("sample", "", 0.0, 1.0),
            (Some(dt), "s") => Axis::new("time", "s", self.t0, dt),
            (Some(dt), unit) if length_of(unit).is_some() => Axis::new("depth", unit, self.t0, dt),
            (Some(dt), unit) => Axis::new("", unit, self.t0, dt),
        }
    }

    /// Refuses an interval or a start that a user gave and no axis can have.
    pub fn check(dt: Option<f64>, t0: Option<f64>) -> Result<()> {
        if let Some(dt) = dt.filter(|dt| !(dt.is_normal() && *dt > 0.0)) {
            bail!("the sample interval must be a positive number, not {dt}");
        }
        if let Some(t0) = t0.filter(|t0| !t0.is_finite()) {
            bail!("the time of the first sample must be a finite number, not {t0}");
        }
        Ok(())
    }

    /// Whether samples are equally far apart, to rounding.
    pub fn has_interval_of(&self, other: &Self) -> bool {
        self.unit == other.unit
            && match (self.dt, other.dt) {
                (Some(a), Some(b)) => (a - b).abs() <= SAME_SAMPLE * a,
                (a, b) => a == b,
            }
    }

    /// Whether the two are the same axis, to rounding.
    pub fn matches(&self, other: &Self) -> bool {
        self.count == other.count
            && self.has_interval_of(other)
            && (self.t0 - other.t0).abs() <= SAME_SAMPLE * self.dt.unwrap_or(0.0)
    }

    /// The samples that hold a trace of `count` which starts `shift` samples late.
    pub fn count_with_delay(count: usize, shift: f64) -> usize {
        count.saturating_add((shift - SAME_SAMPLE).ceil() as usize)
    }
}

impl fmt::Display for Sampling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let measure = |value| format!("{} {}", rounded(value, 9), self.unit).trim_end().to_owned();
        f.write_str(&counted(self.count, "sample"))?;
        let Some(dt) = self.dt else { return f.write_str(" with no interval") };
        let last = self.t0 + self.count.saturating_sub(1) as f64 * dt;
        write!(f, " every {}, from {} to {}", measure(dt), rounded(self.t0, 9), measure(last))
    }
}
