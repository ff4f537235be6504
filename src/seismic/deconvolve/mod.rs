//! Wiener prediction-error filtering, designed anew from each trace's autocorrelation `r`.
//!
//! The operator `f` solves `sum over j of r[|i - j|] f[j] = r[gap + i]`, with `r[0]` prewhitened.
//! The result is what it fails to predict: `y[t] = x[t] - sum over j of f[j] x[t - gap - j]`.

mod cpu;
mod gpu;

use std::ops::Range;
use std::sync::Arc;

use super::durations::{measure, samples_in, samples_within};
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::simd::Lanes;
use crate::signal::rows::{RowKernel, RowWork};
use crate::traces::Sampling;

/// Lags that are correlated together.
const LAGS: usize = 8;
/// The operator stops growing when it leaves only this part of the energy, which is rounding error.
const LEAST_ERROR: f32 = 1e-6;

/// Times are in the unit of the axis.
pub struct Prediction {
    /// By default a twentieth of the design window.
    pub length: Option<f64>,
    /// By default one sample.
    pub gap: Option<f64>,
    pub prewhitening: f64,
    pub window: Option<[f64; 2]>,
}

/// The same in samples.
pub struct Deconvolution {
    count: usize,
    taps: usize,
    gap: usize,
    prewhitening: f64,
    window: Range<usize>,
}

impl Deconvolution {
    pub fn new(sampling: &Sampling, asked: &Prediction) -> Result<Self> {
        let (dt, window) = (sampling.interval()?, samples_within(sampling, asked.window)?);
        let samples = |name, duration: Option<f64>| {
            duration
                .map(|duration| samples_in(sampling, name, duration).map(|n| n.round() as usize))
                .transpose()
        };
        let taps = samples("operator's length", asked.length)?.unwrap_or(window.len().div_ceil(20));
        let (gap, prewhitening) = (samples("gap", asked.gap)?.unwrap_or(1), asked.prewhitening);
        if gap + taps > window.len() {
            let [needed, held] =
                [gap + taps, window.len()].map(|samples| measure(sampling, samples as f64 * dt));
            let place = if asked.window.is_some() { "design window" } else { "trace" };
            bail!("the gap and the operator, {needed} together, are longer than the {place}, {held}";
                hint: "shorten `length` or `gap`: an operator is best designed on several times its own length");
        }
        if !(0.0..1.0).contains(&prewhitening) {
            bail!("`prewhitening` must be at least 0 and under 1, not {prewhitening}";
                hint: "it is a fraction, so 1% is 0.01");
        }
        Ok(Self { count: sampling.count, taps, gap, prewhitening, window })
    }

    /// The lags between the matrix's and the right side's, which are neither needed nor stored.
    fn skipped(&self) -> Range<usize> {
        let first = self.taps.next_multiple_of(LAGS);
        first..first.max(self.gap)
    }

    /// How many lags are stored.
    fn lags(&self) -> usize {
        (self.gap + self.taps - self.skipped().len()).next_multiple_of(LAGS)
    }
}

impl RowKernel for Deconvolution {
    fn work(&self) -> RowWork {
        let products = self.window.len() * self.lags() + (self.count + 2 * self.taps) * self.taps;
        let (flops, scratch) = (2.0 * products as f64, self.lags().max(2 * self.taps + 1));
        RowWork { name: "deconvolve", results: self.count, flops, scratch, turns: gpu::turns(self) }
    }

    #[inline(always)]
    fn on_cpu<S: Lanes>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        cpu::run(simd, self, input, output);
    }

    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Buffer> {
        gpu::run(runtime, gpu, self, x)
    }
}
