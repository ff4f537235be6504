//! Gazdag's method: each plane wave is carried down through flat layers, and the image is their sum at time zero.

mod cpu;
mod gpu;

use bytemuck::{Pod, Zeroable};

use super::Continuation;
use crate::array::{self, Array, DType, Work};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::seismic::migrate::layering::Layer;
use crate::signal::fft::next_fast_len;

/// Samples that share one velocity. Within them a wave turns at one rate, so a recurrence stands in for its sines.
const STEP: usize = 8;
/// Steps from time zero to the first sample, which are thicker if need be.
const MOST_STEPS_ABOVE: usize = 256;

/// Mirrors `Step` in phase_shift.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Step {
    /// Half of what the interval velocity travels in a sample, squared.
    speed2: f32,
    thickness: f32,
}

pub struct PhaseShift {
    count: usize,
    period: usize,
    /// The time of the first sample.
    start: f32,
    /// First the `above` that lead down to that sample, then one for each `STEP` samples.
    steps: Vec<Step>,
    above: usize,
    /// A steep wave images what was recorded much later, and past the record's end that is its next period.
    /// So a wave fades as its traveltime nears `latest`, by `fade_rate` a sample.
    latest: f32,
    fade_rate: f32,
    taper_rate: f32,
}

impl PhaseShift {
    /// The last `count` of `layers` end at the trace's samples.
    pub fn new(layers: &[Layer], count: usize, dt: f64, taper_rate: f32) -> Self {
        let (above, below) = layers.split_at(layers.len() - count + 1);
        let start = above[above.len() - 1].base;
        let merged = |layers: &[Layer]| {
            let thickness: f64 = layers.iter().map(|layer| layer.thickness).sum();
            let squares: f64 = layers.iter().map(|layer| layer.thickness * layer.interval2).sum();
            Step { speed2: (squares / thickness * dt * dt / 4.0) as f32, thickness: thickness as f32 }
        };
        let size = above.len().div_ceil(MOST_STEPS_ABOVE).max(STEP);
        let mut steps: Vec<Step> =
            above.chunks(size).map(merged).filter(|step| step.thickness > 0.0).collect();
        let above = steps.len();
        steps.extend(below.chunks(STEP).map(|layers| Step { thickness: STEP as f32, ..merged(layers) }));
        // The last sample may start a step of its own.
        let last = Step { thickness: STEP as f32, ..steps[steps.len() - 1] };
        steps.resize(above + count.div_ceil(STEP), last);

        let period = next_fast_len(count + count / 2 + 8 * STEP);
        let gap = (period - count) as f64;
        let (latest, fade_rate) = ((start + count as f64 + 0.75 * gap) as f32, (2.0 / gap) as f32);
        Self { count, period, start: start as f32, steps, above, latest, fade_rate, taper_rate }
    }

    fn frequencies(&self) -> usize {
        self.period / 2 + 1
    }
}

impl Continuation for PhaseShift {
    fn lengths(&self) -> [usize; 2] {
        [self.count, self.period]
    }

    fn image(&self, runtime: &Runtime, spectra: &Array, wavenumbers2: &Array) -> Result<Array> {
        let (inputs, rows) = ([spectra, wavenumbers2], spectra.shape()[0]);
        let flops = 100.0 * (rows * self.frequencies() * self.steps.len()) as f64;
        let shape = [rows, self.count.next_multiple_of(STEP)];
        let images = array::run(
            runtime,
            Work { name: "phase_shift", inputs: &inputs, result: (&shape, DType::Complex64), flops },
            |gpu| self.on_gpu(runtime, gpu, inputs),
            || self.on_cpu(runtime, inputs),
        )?;
        Ok(images.part(1, 0..self.count))
    }
}
