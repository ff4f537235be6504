//! Which way an axis is drawn, in what order, and which part of it.

use crate::array::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::signal::fft;

/// Whether an axis is time or depth.
pub fn is_vertical(axis: &Axis) -> bool {
    ["time", "depth"].contains(&axis.name().as_str()) || ["s", "ms"].contains(&axis.unit.as_str())
}

/// A transform puts the negative frequencies after the positive ones, and a picture needs them before.
/// Where only some of each are there, the negative ones are shown at their aliases.
pub fn in_rising_order(runtime: &Runtime, array: &Array) -> Result<Array> {
    let is_as_transformed = |&number: &usize| {
        let (axis, length) = (&array.axes()[number], array.shape()[number]);
        let is_whole = axis.signal.as_ref().is_some_and(|signal| signal.wraps && signal.length == length);
        is_whole && axis.origin == 0.0
    };
    let along: Vec<usize> = (0..array.shape().len()).filter(is_as_transformed).collect();
    let array = fft::shift(runtime, array, &along, false)?;
    let even = |axis: &Axis| Axis::new(&axis.label, &axis.unit, axis.coordinate(0), axis.step);
    let axes = array.axes().iter().map(even).collect();
    array.with_axes(axes)
}

/// Whether an axis is drawn across even when it is the second.
pub fn belongs_across(axis: &Axis) -> bool {
    ["x", "x wavenumber", "column"].contains(&axis.name().as_str())
}

/// The positions of an axis that lie within the limits. The axis then starts at the first.
pub fn crop_axis(name: &str, axis: &mut Axis, count: usize, limits: [f64; 2]) -> Result<Vec<usize>> {
    let coordinates: Vec<f64> = (0..count).map(|k| axis.coordinate(k)).collect();
    let kept = within(name, &coordinates, limits, 1e-6 * axis.step.abs())?;
    axis.origin = coordinates[kept[0]];
    Ok(kept)
}

/// The positions of the coordinates that lie within the limits of the option `name`.
pub fn within(name: &str, coordinates: &[f64], [a, b]: [f64; 2], rounding: f64) -> Result<Vec<usize>> {
    let range = a.min(b) - rounding..=a.max(b) + rounding;
    let kept: Vec<usize> = (0..coordinates.len()).filter(|&k| range.contains(&coordinates[k])).collect();
    if kept.is_empty() {
        let [first, last] = [0, coordinates.len() - 1].map(|k| rounded(coordinates[k], 7));
        bail!("`{name}` is {:?}, where the image has no samples", [a, b]; hint: "they run from {first} to {last}");
    }
    Ok(kept)
}
