//! A change of sample interval by any ratio, with a Kaiser-windowed sinc.

mod cpu;
mod gpu;

use std::f64::consts::PI;
use std::sync::Arc;

use super::rows::{RowKernel, RowWork};
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::simd::Lanes;

/// The sinc's reach each way, in the longer of the two intervals, and its window's shape. Together they
/// leave errors of about -80 dB outside a band that is a fifth of the lower Nyquist frequency wide.
const HALF_WIDTH: f64 = 26.0;
const KAISER_BETA: f64 = 8.1;
/// The middle of that band over the new Nyquist frequency, when it must end there.
const ANTI_ALIAS_CUTOFF: f64 = 0.9;
/// Rows of weights in the longer interval. Those between are interpolated, within 2e-5.
const PHASES: f64 = 256.0;
/// A row of weights is whole vectors on every processor.
const GRAIN: usize = 16;

/// Result `i` lies `i * ratio` samples into the row, which is mirrored about its ends.
pub struct Resampler {
    given: usize,
    count: usize,
    ratio: f64,
    /// How many of a result's taps come before the sample at or below it.
    lead: usize,
    taps: usize,
    phases: usize,
    /// `[phases + 1, taps]`, for results that lie `phase / phases` past a sample.
    weights: Vec<f32>,
}

/// Where a result lies.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Place {
    sample: u32,
    phase: u32,
    /// Towards the next phase.
    fraction: f32,
}

impl Resampler {
    /// `ratio` is the new interval over the old.
    pub fn new(given: usize, count: usize, ratio: f64) -> Self {
        let cutoff = if ratio > 1.0 { ANTI_ALIAS_CUTOFF / ratio } else { 1.0 };
        let (reach, phases) = (HALF_WIDTH * ratio.max(1.0), (PHASES / ratio.max(1.0)).ceil() as usize);
        let lead = reach.ceil() as usize - 1;
        let taps = (2 * lead + 2).next_multiple_of(GRAIN);
        let weight = |distance: f64| match (PI * cutoff * distance, 1.0 - (distance / reach).powi(2)) {
            (_, ..=0.0) => 0.0,
            (0.0, _) => bessel_i0(KAISER_BETA),
            (angle, inside) => angle.sin() / angle * bessel_i0(KAISER_BETA * inside.sqrt()),
        };
        let row = |phase: usize| {
            let centre = lead as f64 + phase as f64 / phases as f64;
            let row: Vec<f64> = (0..taps).map(|tap| weight(tap as f64 - centre)).collect();
            let sum: f64 = row.iter().sum();
            row.into_iter().map(move |weight| (weight / sum) as f32)
        };
        Self { given, count, ratio, lead, taps, phases, weights: (0..=phases).flat_map(row).collect() }
    }

    #[inline(always)]
    fn place(&self, result: usize) -> Place {
        let position = (result as f64 * self.ratio).min((self.given - 1) as f64);
        let sample = position as u32;
        let phases = (position - f64::from(sample)) * self.phases as f64;
        let phase = (phases as u32).min(self.phases as u32 - 1);
        Place { sample, phase, fraction: (phases - f64::from(phase)) as f32 }
    }
}

impl RowKernel for Resampler {
    fn work(&self) -> RowWork {
        let flops = 3.0 * self.count as f64 * self.taps as f64;
        RowWork { name: "resample", results: self.count, flops, scratch: 0, turns: self.taps }
    }

    #[inline(always)]
    fn on_cpu<S: Lanes>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        cpu::run(simd, self, input, output);
    }

    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Buffer> {
        gpu::run(runtime, gpu, self, x)
    }
}

pub fn bessel_i0(x: f64) -> f64 {
    (1..25).rev().fold(1.0, |sum, k| 1.0 + sum * (x / f64::from(2 * k)).powi(2))
}
