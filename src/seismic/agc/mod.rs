//! Automatic gain control: each sample over the root mean square of a window about it.
//!
//! No window's energy is found by subtracting from another's, which would leave the rounding error of a strong
//! arrival in every window after it.

mod cpu;
mod gpu;

use std::sync::Arc;

use super::durations::samples_in;
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::simd::Lanes;
use crate::signal::rows::{RowKernel, RowWork};
use crate::traces::Sampling;

/// Added to each square, as a part of the square of the trace's peak, so that silence stays silent.
const FAINTEST: f32 = 1e-36;

pub struct Agc {
    count: usize,
    /// The samples of a window on each side of its middle.
    half: usize,
    /// The root of the number of samples in each window, which is cut at the ends of the trace.
    roots: Vec<f32>,
}

impl Agc {
    pub fn new(sampling: &Sampling, window: f64) -> Result<Self> {
        let (count, samples) = (sampling.count, samples_in(sampling, "window", window)?);
        // A window of an odd number of intervals lies halfway between two choices, whatever its rounding.
        let half = (samples / 2.0 + 0.5 + 1e-6) as usize;
        let root = |k: usize| ((count.min(k + half + 1) - k.saturating_sub(half)) as f32).sqrt();
        Ok(Self { count, half, roots: (0..count).map(root).collect() })
    }

    fn width(&self) -> usize {
        2 * self.half + 1
    }
}

impl RowKernel for Agc {
    fn work(&self) -> RowWork {
        let (flops, turns) = (32.0 * self.count as f64, 4 * gpu::chunk(self));
        RowWork { name: "agc", results: self.count, flops, scratch: 0, turns }
    }

    #[inline(always)]
    fn on_cpu<S: Lanes>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        cpu::run(simd, self, input, output);
    }

    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Buffer> {
        gpu::run(runtime, gpu, self, x)
    }
}
