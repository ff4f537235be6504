//! The axis along a trace.

use crate::array::Axis;
use crate::error::{Error, Result};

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
            Error::new("these traces have no sample interval")
                .hint("give it when reading, as in read(path, #{ dt: 0.004 })")
        })
    }

    pub fn axis(&self) -> Axis {
        match (self.dt, self.unit.as_str()) {
            (None, _) => Axis::new("sample", "", 0.0, 1.0),
            (Some(dt), "s") => Axis::new("time", "s", self.t0, dt),
            (Some(dt), "") => Axis::new("", "", self.t0, dt),
            (Some(dt), unit) => Axis::new("depth", unit, self.t0, dt),
        }
    }
}
