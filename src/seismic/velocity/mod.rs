//! RMS velocity against two-way time, in each form that a script may give it.

mod field;
mod layers;
mod locator;
mod picks;
mod places;

pub use field::{Block, Field, length_unit, time_sampling};
pub use layers::{Dix, time_to_depth, velocity_field};
pub use locator::{Blend, Locator, Place, distinct, scant_cover};
pub use picks::{Function, Keys, Pick, Picks};

use crate::array::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{per_second, rounded};
use crate::traces::{Sampling, Traces};

/// No medium is this slow in m/s, and no rock this fast in km/s or thousands of ft/s.
pub const SLOWEST: f64 = 30.0;
/// Just above the speed of light in ft/s.
pub const FASTEST: f64 = 1e9;

#[derive(Clone, Debug)]
pub enum Velocity {
    Constant(f64),
    /// `[time]`, `[i, time]` or `[i, j, time]`.
    Array(Array),
    /// A function on each trace, which its headers locate.
    Traces(Traces),
    Picks(Picks),
}

impl Velocity {
    /// The slowest and fastest value, if all are plausible. `length_unit` is the data's, for messages.
    pub fn checked_range(&self, runtime: &Runtime, length_unit: &str) -> Result<[f64; 2]> {
        let range = match self {
            Self::Constant(value) if !is_speed(*value) => {
                bail!("the velocity must be positive and finite, not {value}")
            }
            Self::Constant(value) => [*value; 2],
            Self::Array(array) => range_of_array(array)?,
            Self::Traces(traces) => range_of_traces(runtime, traces)?,
            Self::Picks(picks) => picks.range(),
        };
        check_units(range, length_unit).map(|()| range)
    }
}

fn is_speed(value: f64) -> bool {
    value.is_finite() && value > 0.0
}

fn range_of_array(array: &Array) -> Result<[f64; 2]> {
    let shape = array.shape();
    if shape.len() > 3 || shape.contains(&0) {
        bail!("the velocity must be a number, [time], [i, time] or [i, j, time], not of shape {shape:?}");
    }
    let values = array.cast::<f32>().map_err(|error| error.within("the velocity"))?;
    if let Some(flat) = values.iter().position(|&value| !is_speed(value.into())) {
        let index: Vec<usize> = (0..shape.len())
            .map(|axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
            .collect();
        bail!("the velocity must be positive and finite, but it is {} at {index:?}", values[&index[..]]);
    }
    Ok(span(values.iter().map(|&value| value.into())))
}

fn range_of_traces(runtime: &Runtime, traces: &Traces) -> Result<[f64; 2]> {
    if traces.len() == 0 {
        bail!("the velocity has no traces");
    }
    let count = traces.sampling().count;
    let of_block = |rows: &[usize], values: Vec<f32>| {
        if let Some(at) = values.iter().position(|&value| !is_speed(value.into())) {
            let (value, sample, trace) = (values[at], at % count, traces.describe(rows[at / count]));
            bail!("the velocity must be positive and finite, but it is {value} at sample {sample} of {trace}";
                hint: "the data comes first, and the velocity second");
        }
        Ok(span(values.into_iter().map(f64::from)))
    };
    let mut ends = Vec::new();
    traces.stream(runtime, "checking the velocity", of_block, |block| {
        ends.extend(block);
        Ok(())
    })?;
    Ok(span(ends))
}

/// Refuses a range of velocities that cannot be in the data's unit of length a second.
pub fn check_units([slowest, fastest]: [f64; 2], length_unit: &str) -> Result<()> {
    let unit = if length_unit.is_empty() { "m" } else { length_unit };
    if fastest < SLOWEST {
        bail!("a velocity of {} is plainly in km/s, not {unit}/s", rounded(fastest, 6);
            hint: "multiply km/s by 1000, or a radar velocity in m/ns by 1e9");
    } else if slowest < SLOWEST.min(fastest / 100.0) {
        bail!("the velocity runs from {} to {}, as if part of it were in km/s", rounded(slowest, 6), rounded(fastest, 6);
            hint: "give all of it in {unit}/s");
    }
    if fastest > FASTEST {
        bail!("a velocity of {} {unit}/s is faster than light", rounded(fastest, 6));
    }
    Ok(())
}

/// How many seconds a unit of time is. No unit is seconds.
pub fn seconds_in(unit: &str) -> Option<f64> {
    if unit.is_empty() { Some(1.0) } else { per_second(unit).map(f64::recip) }
}

/// As in "0 to 2.4".
pub fn extent(axis: &Axis, count: usize) -> String {
    format!("{} to {}", rounded(axis.origin, 9), rounded(axis.coordinate(count - 1), 9))
}

/// Where `values` lie on an axis of `count` samples; none if all lie over a step off one end.
pub fn locate(values: impl Iterator<Item = f64>, axis: &Axis, count: usize) -> Option<Vec<f64>> {
    let indices: Vec<f64> = values.map(|value| (value - axis.origin) / axis.step).collect();
    let ([low, high], last) = (span(indices.iter().copied()), (count - 1) as f64);
    (high >= -1.0 && low <= last + 1.0 && indices.iter().all(|index| index.is_finite())).then_some(indices)
}

pub fn held_at_ends(indices: &[f64], count: usize) -> Vec<f32> {
    indices.iter().map(|index| index.clamp(0.0, (count - 1) as f64) as f32).collect()
}

/// The fractional index of each of the data's samples on a velocity's time axis of `count`.
pub fn time_indices(axis: &Axis, count: usize, sampling: &Sampling) -> Result<Vec<f32>> {
    let samples = sampling.count;
    if count == 1 {
        return Ok(vec![0.0; samples]);
    }
    if axis.is_index() {
        if count != samples {
            bail!("the velocity has {count} samples in time, but the traces have {samples}";
                hint: "time is the last axis; if it is sampled otherwise, give its `step` with `with_axes`");
        }
        return Ok((0..samples).map(|k| k as f32).collect());
    }
    let unit = if axis.unit.is_empty() && axis.name() == "depth" { &axis.label } else { &axis.unit };
    let Some(second) = seconds_in(unit) else {
        bail!("the velocity's last axis must be time, but it is in {unit}";
            hint: "give the RMS velocity against two-way time, not a model in depth");
    };
    let data = sampling.axis();
    let end = data.coordinate(samples - 1);
    // In milliseconds taken for seconds, the whole record would fall within the first step.
    let plausible = count == 2 || (axis.step * second).abs() <= end || !axis.unit.is_empty();
    match locate((0..samples).map(|k| data.coordinate(k) / second), axis, count) {
        Some(indices) if plausible => Ok(held_at_ends(&indices, count)),
        _ => {
            bail!("the velocity's times, {}, do not match the traces', {} s", extent(axis, count), extent(&data, samples);
            hint: "give its last axis the right `origin`, `step` and `unit` with `with_axes`")
        }
    }
}
