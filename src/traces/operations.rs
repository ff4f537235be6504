//! Trace-by-trace operations: checked at once, recorded, and run when something reads the samples.

use std::sync::Arc;

use super::arrays::sampling_of;
use super::rows::Rows;
use super::{SampleSource, SampleStore, Sampling, TraceOptions, Traces};
use crate::array::{Array, Axis, recycle};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::signal::delay_onto;

/// A longer record is run and stored, so that a loop overflows no stack and repeats no work without end.
const MOST_RECORDED: usize = 64;

struct Recorded<F>(F);

impl<F: Fn(&[usize], &mut [f32]) -> Result<()> + Send + Sync> SampleSource for Recorded<F> {
    fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()> {
        self.0(rows, samples)
    }
}

/// An operation that gives each block in new memory.
struct Made<F>(F);

impl<F: Fn(&[usize]) -> Result<Vec<f32>> + Send + Sync> SampleSource for Made<F> {
    fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()> {
        let made = self.0(rows)?;
        samples.copy_from_slice(&made);
        recycle(made);
        Ok(())
    }

    fn made(&self, rows: &[usize]) -> Option<Result<Vec<f32>>> {
        Some(self.0(rows))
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

    /// Applies `operation` to blocks `[trace, time]`, with their rows. It must treat each trace alone, and may change
    /// the time axis. It is first given a block of no traces, to be checked and to show that axis.
    pub fn map_rows(
        &self,
        runtime: &Runtime,
        operation: impl Fn(&Runtime, &Array, &[usize]) -> Result<Array> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (input, count, axis) = (self.samples_only(), self.sampling.count, self.sampling.axis());
        let read = move |runtime: &Runtime, rows: &[usize]| {
            let samples = if rows.is_empty() { Vec::new() } else { input.samples_of(runtime, rows)? };
            Array::from_shape(&[rows.len(), count], samples)?.with_axes(vec![Axis::default(), axis.clone()])
        };
        let sampling = self.sampling_of(&operation(runtime, &read(runtime, &[])?, &[])?)?;
        let (blocks, caller) = (runtime.block_runner()?, runtime.clone());
        let make = move |rows: &[usize]| {
            let block = read(&caller, rows)?;
            blocks.run(|runtime| operation(runtime, &block, rows)?.into_vec(runtime))
        };
        self.with_source(runtime, sampling, self.recorded, Arc::new(Made(make)))
    }

    /// These headers with other samples, `[trace, time]` on the time axis that the array has.
    pub fn with_samples(&self, samples: &Array) -> Result<Self> {
        if samples.shape().len() != 2 || samples.shape()[0] != self.len() {
            bail!(
                "the samples of {0} traces need the shape [{0}, time], not {1:?}",
                self.len(),
                samples.shape()
            );
        }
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
        if samples.dtype().is_complex() {
            bail!("traces cannot hold complex samples"; hint: "work on their `.data`, or take abs, real or imag");
        }
        match sampling_of(count, axis, &TraceOptions::default())? {
            _ if *axis == self.sampling.axis() => Ok(Sampling { count, ..self.sampling.clone() }),
            // An array that says nothing of its times has these traces'.
            Sampling { dt: None, .. } => Ok(Sampling { count, ..self.sampling.clone() }),
            sampling if axis.unit.is_empty() => Ok(Sampling { unit: self.sampling.unit.clone(), ..sampling }),
            sampling => Ok(sampling),
        }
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
        self.with_source(runtime, sampling, recorded_before, Arc::new(Recorded(read)))
    }

    fn with_source(
        &self,
        runtime: &Runtime,
        sampling: Sampling,
        recorded_before: usize,
        source: Arc<dyn SampleSource>,
    ) -> Result<Self> {
        let samples = Rows::all(source, self.len());
        let result = Self { samples, sampling, recorded: recorded_before + 1, ..self.clone() };
        if result.recorded > MOST_RECORDED { result.stored(runtime) } else { Ok(result) }
    }

    fn stored(self, runtime: &Runtime) -> Result<Self> {
        let mut store = SampleStore::new(runtime, self.len(), self.sampling.count)?;
        let located = |rows: &[usize], samples| Ok((rows[0], samples));
        self.stream(runtime, "computing", located, |(row, samples)| store.write(row, &samples))?;
        Ok(self.with_store(store, self.sampling.clone()))
    }

    /// A handle that keeps no header column alive.
    fn samples_only(&self) -> Self {
        Self { columns: Default::default(), ..self.clone() }
    }
}
