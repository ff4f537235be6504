//! Trace-by-trace operations: checked at once, recorded, and run when something reads the samples.

use std::sync::Arc;

use super::rows::Rows;
use super::{SampleSource, SampleStore, Sampling, TraceOptions, Traces, delay_onto};
use crate::array::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// A longer record is run and stored, so that a loop overflows no stack and repeats no work without end.
const MOST_RECORDED: usize = 64;

struct Recorded<F>(F);

impl<F: Fn(&[usize], &mut [f32]) -> Result<()> + Send + Sync> SampleSource for Recorded<F> {
    fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()> {
        self.0(rows, samples)
    }
}

impl Traces {
    /// Applies `operation` to every sample.
    pub fn map_samples(
        &self,
        runtime: &Runtime,
        operation: impl Fn(f32) -> f32 + Send + Sync + 'static,
    ) -> Result<Self> {
        let input = self.samples_only();
        self.record(runtime, self.sampling.clone(), self.recorded, move |rows, samples| {
            input.read_samples(rows, samples)?;
            samples.iter_mut().for_each(|sample| *sample = operation(*sample));
            Ok(())
        })
    }

    /// Applies `operation` to blocks `[trace, time]`. It must treat each trace alone, and may change the time axis.
    /// It is first given a block of no traces, to be checked and to show that axis.
    pub fn map_blocks(
        &self,
        runtime: &Runtime,
        operation: impl Fn(&Runtime, &Array) -> Result<Array> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (input, count, axis) = (self.samples_only(), self.sampling.count, self.sampling.axis());
        let apply = move |runtime: &Runtime, rows: &[usize]| {
            let mut samples = vec![0.0_f32; rows.len() * count];
            input.read_samples(rows, &mut samples)?;
            let axes = vec![Axis::default(), axis.clone()];
            operation(runtime, &Array::from_shape(&[rows.len(), count], samples)?.with_axes(axes)?)
        };
        let (sampling, quiet) = (self.sampling_of(&apply(runtime, &[])?)?, runtime.for_blocks());
        self.record(runtime, sampling, self.recorded, move |rows, samples| {
            let block = apply(&quiet, rows)?.host::<f32>(&quiet)?;
            samples.copy_from_slice(block.as_slice().expect("host values are in row-major order"));
            Ok(())
        })
    }

    /// These headers with other samples, `[trace, time]` on the time axis that the array has.
    pub fn with_samples(&self, samples: &Array) -> Result<Self> {
        let sampling = self.sampling_of(samples)?;
        let plain = samples.clone().with_axes(vec![Axis::default(); 2])?;
        let Self { samples, .. } = Self::from_array(&plain, TraceOptions::default())?;
        Ok(Self { samples, sampling, recorded: 0, ..self.clone() })
    }

    /// The sampling of an array that was made from these traces.
    fn sampling_of(&self, samples: &Array) -> Result<Sampling> {
        let (count, axis) = (samples.shape()[1], &samples.axes()[1]);
        if count == 0 {
            bail!("the traces would have no samples left");
        }
        Ok(match self.sampling.dt {
            Some(_) => Sampling { count, dt: Some(axis.step), t0: axis.origin, ..self.sampling.clone() },
            None => Sampling { count, ..self.sampling.clone() },
        })
    }

    /// Combines two sets sample by sample, by position. The result has this one's headers.
    pub fn combine(
        &self,
        runtime: &Runtime,
        other: &Self,
        operation: impl Fn(f32, f32) -> f32 + Send + Sync + 'static,
    ) -> Result<Self> {
        if self.len() != other.len() {
            bail!("traces combine by position, but one set has {} and the other {}", self.len(), other.len());
        }
        self.check_same_axis(other)?;
        let (left, right) = (self.samples_only(), other.samples_only());
        self.record(runtime, self.sampling.clone(), self.recorded + other.recorded, move |rows, samples| {
            let mut others = vec![0.0; samples.len()];
            left.read_samples(rows, samples)?;
            right.read_samples(rows, &mut others)?;
            samples.iter_mut().zip(others).for_each(|(sample, other)| *sample = operation(*sample, other));
            Ok(())
        })
    }

    /// The same signal on an axis of the same interval that starts or ends elsewhere.
    pub fn on_axis(&self, runtime: &Runtime, sampling: &Sampling) -> Result<Self> {
        if self.sampling.matches(sampling) {
            return Ok(self.clone());
        }
        let delay = self.sampling.t0 - sampling.t0;
        let shift = if delay == 0.0 { 0.0 } else { delay / sampling.interval()? };
        let (input, from, onto) = (self.samples_only(), self.sampling.count, sampling.count);
        self.record(runtime, sampling.clone(), self.recorded, move |rows, samples| {
            let mut block = vec![0.0; rows.len() * from];
            input.read_samples(rows, &mut block)?;
            for (trace, out) in block.chunks_exact(from).zip(samples.chunks_exact_mut(onto)) {
                delay_onto(trace, shift, out);
            }
            Ok(())
        })
    }

    fn record(
        &self,
        runtime: &Runtime,
        sampling: Sampling,
        recorded_before: usize,
        read: impl Fn(&[usize], &mut [f32]) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        let samples = Rows::all(Arc::new(Recorded(read)) as Arc<dyn SampleSource>, self.len());
        let result = Self { samples, sampling, recorded: recorded_before + 1, ..self.clone() };
        if result.recorded > MOST_RECORDED { result.stored(runtime) } else { Ok(result) }
    }

    fn stored(self, runtime: &Runtime) -> Result<Self> {
        let mut store = SampleStore::new(runtime, self.len(), self.sampling.count)?;
        let located = |rows: &[usize], samples| Ok((rows[0], samples));
        self.stream(runtime, "computing", located, |(row, samples)| store.write(row, &samples))?;
        let samples = Rows::all(Arc::new(store) as Arc<dyn SampleSource>, self.len());
        Ok(Self { samples, recorded: 0, ..self })
    }

    /// A handle that keeps no header column alive.
    fn samples_only(&self) -> Self {
        Self { columns: Default::default(), ..self.clone() }
    }
}
