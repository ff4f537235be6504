//! Traces or an array, as one thing to process: a number of traces on one time axis.

use super::arrays::{counts_only, header_scale, sampling_of};
use super::{Sampling, TraceOptions, Traces};
use crate::array::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::per_second;

/// An array's last axis is time, and every other index is a trace.
#[derive(Clone, Debug)]
pub enum Data {
    Traces(Traces),
    Array(Array),
}

impl Data {
    /// An array's times are converted to seconds. One whose last axis only counts has no interval, and one
    /// whose time is another axis is refused.
    pub fn sampling(&self) -> Result<Sampling> {
        match self {
            Self::Traces(traces) => Ok(traces.sampling().clone()),
            Self::Array(array) => match (array.shape().last(), array.axes().last()) {
                (Some(&count @ 1..), Some(axis)) => {
                    let is_time = |axis: &Axis| axis.name() == "time" && per_second(&axis.unit).is_some();
                    if let Some(number) = array.axes().iter().position(is_time).filter(|_| counts_only(axis))
                    {
                        bail!("time must be the array's last axis, but it is axis {number}";
                            hint: "move it there, as in moveaxis(a, {number}, -1)");
                    }
                    sampling_of(count, axis, &TraceOptions::default())
                }
                _ => bail!("an array of shape {:?} has no samples along time", array.shape()),
            },
        }
    }

    /// The number of traces.
    pub fn len(&self) -> usize {
        self.leading_shape().iter().product()
    }

    /// The shape without time.
    pub fn leading_shape(&self) -> Vec<usize> {
        match self {
            Self::Traces(traces) => vec![traces.len()],
            Self::Array(array) => array.shape().split_last().map_or(Vec::new(), |(_, rest)| rest.to_vec()),
        }
    }

    /// Applies `operation` to blocks `[trace, time]`, with the places of their traces. It must treat each trace
    /// alone, and may change the time axis. An array is one block; for traces, see [`Traces::map_rows`].
    pub fn map_rows(
        &self,
        runtime: &Runtime,
        operation: impl Fn(&Runtime, &Array, &[usize]) -> Result<Array> + Send + Sync + 'static,
    ) -> Result<Self> {
        let array = match self {
            Self::Traces(traces) => return traces.map_rows(runtime, operation).map(Self::Traces),
            Self::Array(array) => array,
        };
        let (sampling, leading) = (self.sampling()?, self.leading_shape());
        let block = array.in_shape(&[self.len(), sampling.count])?;
        let block = block.with_axes(vec![Axis::default(), sampling.axis()])?;
        let result = operation(runtime, &block, &Vec::from_iter(0..self.len()))?;
        let shape = [&leading[..], &result.shape()[1..]].concat();
        let mut axes = array.axes()[..leading.len()].to_vec();
        axes.push(in_own_unit(array, &sampling, &result.axes()[1]));
        result.in_shape(&shape)?.with_axes(axes).map(Self::Array)
    }

    /// One value for each trace. For an array, they are the coordinates of the axis that has this label,
    /// in metres or feet if they are lengths.
    pub fn header(&self, runtime: &Runtime, name: &str) -> Result<Vec<f64>> {
        let array = match self {
            Self::Traces(traces) => return traces.values(runtime, name),
            Self::Array(array) => array,
        };
        let leading = self.leading_shape();
        let is_named = |axis: &Axis| axis.label.eq_ignore_ascii_case(name) || axis.name() == name;
        let Some(number) = array.axes()[..leading.len()].iter().position(is_named) else {
            bail!("an array has no headers, and none of this one's axes is labelled `{name}`";
                hint: "label it, as in with_axes([#{{ label: \"{name}\", origin: 100, step: 25 }}, ..]), \
                       or make traces(array, #{{ headers: #{{ {name}: values }} }})");
        };
        let (axis, run) = (&array.axes()[number], leading[number + 1..].iter().product::<usize>());
        let scale = header_scale(axis, name)?;
        Ok((0..self.len()).map(|row| scale * axis.coordinate(row / run % leading[number])).collect())
    }

    /// As [`Self::header`], but an image that has bin numbers of its own gives those of the data that it came from.
    pub fn survey_header(&self, runtime: &Runtime, name: &str) -> Result<Vec<f64>> {
        let kept = Traces::data_column(name);
        let is_kept = matches!(self, Self::Traces(traces) if traces.assigned_names().any(|own| own == kept));
        self.header(runtime, if is_kept { &kept } else { name })
    }

    /// One value for each trace, from a number or from an array of the leading shape.
    pub fn spread(&self, runtime: &Runtime, name: &str, values: &Array) -> Result<Vec<f64>> {
        let leading = self.leading_shape();
        if !values.shape().is_empty() && values.shape() != leading || values.dtype().is_complex() {
            bail!(
                "`{name}` must be one real number, or one for each trace in the shape {leading:?}, not {}",
                values.heading()
            );
        }
        let values = values.host::<f64>(runtime)?;
        if let Some(row) = values.iter().position(|value| !value.is_finite()) {
            bail!("`{name}` is not a finite number at trace {row}");
        }
        Ok(values.iter().copied().cycle().take(self.len()).collect())
    }
}

/// A result's last axis as `array` has its own, such as in milliseconds, unless it now measures something else.
fn in_own_unit(array: &Array, sampling: &Sampling, result: &Axis) -> Axis {
    let (own, given) = (&array.axes()[array.axes().len() - 1], sampling.axis());
    match result {
        _ if *result == given => own.clone(),
        _ if sampling.dt.is_none() || (&result.label, &result.unit) != (&given.label, &given.unit) => {
            result.clone()
        }
        _ => {
            let scale = own.step / given.step;
            Axis::new(&own.label, &own.unit, result.origin * scale, result.step * scale)
        }
    }
}
