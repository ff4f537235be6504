//! Traces from an array, and an array from traces.

use std::sync::Arc;

use ndarray::{ArcArray, IxDyn};
use rayon::prelude::*;

use super::fields::{Field, Quantity};
use super::{SampleSource, Sampling, Traces};
use crate::array::{Array, Axis, elements};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{bytes, length_of, per_second};

/// The options of `traces`. What is left out comes from the array's axes.
#[derive(Clone, Debug, Default)]
pub struct TraceOptions {
    pub dt: Option<f64>,
    pub t0: Option<f64>,
    pub headers: Vec<(String, Array)>,
}

struct InMemory {
    samples: ArcArray<f32, IxDyn>,
    count: usize,
}

impl SampleSource for InMemory {
    fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()> {
        let all = elements(&self.samples);
        for (row, trace) in rows.iter().zip(samples.chunks_exact_mut(self.count)) {
            trace.copy_from_slice(&all[row * self.count..][..self.count]);
        }
        Ok(())
    }
}

impl Traces {
    /// Traces from `[time]`, `[trace, time]` or `[i, j, time]`.
    /// Without headers, a cube or an array whose first axis has positions is taken as a section.
    pub fn from_array(samples: &Array, options: TraceOptions) -> Result<Self> {
        let (count, leading) = match samples.shape() {
            [leading @ .., count] if leading.len() <= 2 && *count > 0 => (*count, leading),
            shape => bail!("an array of shape {shape:?} cannot be traces";
                hint: "they are made from [time], [trace, time] or [i, j, time], with at least one sample"),
        };
        let sampling = sampling_of(count, &samples.axes()[leading.len()], &options)?;
        let source = Arc::new(InMemory { samples: samples.cast()?, count });
        let traces = Self::without_headers(source, leading.iter().product(), sampling);
        let is_placed = |axis: &Axis| !counts_only(axis) || numbers_traces(axis);
        let is_section = leading.len() == 2 || (leading.len() == 1 && is_placed(&samples.axes()[0]));
        if is_section && options.headers.is_empty() {
            return traces.with_bins_of(samples);
        }
        options
            .headers
            .into_iter()
            .try_fold(traces, |traces, (name, values)| traces.with_column(&name, values))
    }

    /// Numbers the traces as the bins of the array that they came from, and places those whose axes are lengths.
    /// An axis of line numbers, such as `iline`, gives that header.
    pub fn with_bins_of(self, section: &Array) -> Result<Self> {
        let leading = &section.axes()[..section.axes().len() - 1];
        let across = if leading.len() == 2 { section.shape()[1] } else { 1 };
        let len = self.len();
        let index =
            |axis: usize| (0..len).map(move |row| if axis == 0 { row / across } else { row % across });
        let mut traces = self.with_column("cdp", Array::from_vec((1..=len as i64).collect()))?;
        // Line numbers that merely counted would contradict a line's own `cdp`, and be preferred to it.
        let has_own_cdps = matches!(leading, [axis] if numbers_traces(axis) && axis.name() == "cdp");
        for (axis, name) in ["iline", "xline"].into_iter().enumerate().filter(|_| !has_own_cdps) {
            traces =
                traces.with_column(name, Array::from_vec(index(axis).map(|i| i as i64 + 1).collect()))?;
        }
        for (number, (axis, name)) in leading.iter().zip(["cdpx", "cdpy"]).enumerate() {
            if numbers_traces(axis) {
                // One inline of a cube no longer says which it was.
                if leading.len() == 1 && axis.name() == "xline" {
                    traces = traces.with_column("iline", Array::from_vec(vec![1_i64; len]))?;
                }
                let numbers = index(number).map(|i| axis.coordinate(i).round()).collect();
                traces = traces.with_column(&axis.name(), Array::from_vec(numbers))?;
            }
            let (factor, length_unit) = match length_of(&axis.unit) {
                Some(length) => length,
                None if axis.unit.is_empty() && !counts_only(axis) => (1.0, ""),
                _ => continue,
            };
            let positions = index(number).map(|i| factor * axis.coordinate(i)).collect();
            traces = traces.with_column(name, Array::from_vec(positions))?.with_length_unit(length_unit);
        }
        Ok(traces)
    }

    /// Every sample, as `[trace, time]`.
    pub fn data(&self, runtime: &Runtime) -> Result<Array> {
        let (len, count) = (self.len(), self.sampling.count);
        let (needed, allowed) = (4.0 * len as f64 * count as f64, runtime.allowed_memory() as f64);
        if needed > allowed {
            bail!("the samples of {len} traces take {}, and only {} of memory is allowed",
                bytes(needed), bytes(allowed);
                hint: "select fewer traces first, or write them to a .npy file, which takes any number");
        }
        let mut samples = vec![0.0_f32; len * count];
        let block = self.rows_in_a_block();
        runtime.parallel(|| {
            samples.par_chunks_mut(block * count.max(1)).enumerate().try_for_each(|(index, samples)| {
                runtime.check_interrupt()?;
                let rows: Vec<usize> = (index * block..len.min((index + 1) * block)).collect();
                self.read_samples(&rows, samples)
            })
        })?;
        let axes = vec![Axis::new("trace", "", 0.0, 1.0), self.sampling.axis()];
        Array::from_shape(&[len, count], samples)?.with_axes(axes)
    }
}

/// Whether an axis holds no lengths or times. A slice moves the origin of one that counts, and it still only counts.
pub fn counts_only(axis: &Axis) -> bool {
    let name = axis.name();
    let is_counted = matches!(name.as_str(), "sample" | "trace") || is_header_of_numbers(&name);
    axis.is_index() || (axis.unit.is_empty() && is_counted)
}

/// What turns an axis's coordinates into the values of header `name`. One of positions needs a unit of length.
pub fn header_scale(axis: &Axis, name: &str) -> Result<f64> {
    let positions = ["offset", "x", "y", "cdpx", "cdpy", "sx", "sy", "gx", "gy"];
    let is_position = positions.iter().any(|known| known.eq_ignore_ascii_case(name));
    if is_position { axis.length_scale() } else { Ok(length_of(&axis.unit).map_or(1.0, |length| length.0)) }
}

fn is_header_of_numbers(name: &str) -> bool {
    Field::named(name).is_some_and(|field| field.quantity == Quantity::Count && !field.is_axis())
}

/// Whether an axis holds a header's values. One that has been resampled may fall between them.
fn numbers_traces(axis: &Axis) -> bool {
    let are_whole = [axis.origin, axis.step].iter().all(|value| value.fract() == 0.0 && value.abs() < 1e15);
    axis.unit.is_empty() && is_header_of_numbers(&axis.name()) && are_whole
}

/// Times become seconds; any other unit is kept. An axis with no unit is time unless it is labelled depth.
pub(super) fn sampling_of(count: usize, axis: &Axis, options: &TraceOptions) -> Result<Sampling> {
    let (unit, steps) = match axis.unit.as_str() {
        "" if axis.name() == "depth" => ("", 1.0),
        "" => ("s", 1.0),
        other => per_second(other).map_or((other, 1.0), |steps| ("s", steps)),
    };
    let measured = |value: f64| (!counts_only(axis)).then_some(value / steps);
    let dt = options.dt.or(measured(axis.step));
    let t0 = options.t0.or(measured(axis.origin)).unwrap_or(0.0);
    Sampling::check(dt, Some(t0))?;
    Ok(Sampling { count, dt, t0, unit: unit.to_owned() })
}
