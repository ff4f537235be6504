//! Stolt's method: each frequency of the image is read from one frequency of the data, at a constant velocity.
//! Time is first stretched so that a velocity which changes with it looks like that one.

mod cpu;
mod gpu;
mod stretch;

use std::f64::consts::{PI, TAU};

use num_complex::Complex32;

use super::{Continuation, along};
use crate::array::{self, Array, DType, Work};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::seismic::migrate::layering::Layer;
use crate::signal::fft::{Kind, next_fast_len};
use stretch::Stretch;

/// Frequencies that an interpolation reads, and the fractions of their spacing at which its weights are kept.
const TAPS: usize = 8;
const PHASES: usize = 64;

pub struct Stolt {
    stretch: Stretch,
    /// The signal fills half of it at most, which is what lets its spectrum be interpolated.
    period: usize,
    /// Half of what the constant velocity travels in a sample, squared.
    speed2: f32,
    taper_rate: f32,
    /// For each of `PHASES + 1` fractions past tap 3.
    weights: Vec<[Complex32; TAPS]>,
}

impl Stolt {
    /// The last `count` of `layers` end at the trace's samples.
    pub fn new(layers: &[Layer], count: usize, dt: f64, taper_rate: f32) -> Result<Self> {
        let stretch = Stretch::new(layers, count)?;
        let period = next_fast_len(2 * stretch.length + 2 * TAPS);
        // A sinc passes times around zero, and turning its phase moves them to the middle of the signal.
        let middle = (stretch.length - 1) as f64 / 2.0 / period as f64;
        let weight =
            |lag: f64| Complex32::from_polar(windowed_sinc(lag, TAPS, 5.9), (TAU * lag * middle) as f32);
        let weights = (0..=PHASES)
            .map(|phase| std::array::from_fn(|tap| weight(tap as f64 - 3.0 - phase as f64 / PHASES as f64)))
            .collect();
        let speed2 = (stretch.velocity * dt / 2.0).powi(2) as f32;
        Ok(Self { speed2, stretch, period, taper_rate, weights })
    }
}

/// Under an exponential of a semicircle, which differs little from Kaiser's window.
fn windowed_sinc(lag: f64, taps: usize, steepness: f64) -> f32 {
    let sinc = if lag == 0.0 { 1.0 } else { (PI * lag).sin() / (PI * lag) };
    let height = (1.0 - (2.0 * lag / taps as f64).powi(2)).max(0.0).sqrt();
    (sinc * (steepness * (height - 1.0)).exp()) as f32
}

impl Continuation for Stolt {
    fn lengths(&self) -> [usize; 2] {
        [self.stretch.length, self.period]
    }

    fn enter(&self, trace: &[f32], signal: &mut [f32]) {
        self.stretch.forward.apply(trace, signal);
    }

    fn leave(&self, signal: &[f32], trace: &mut [f32]) {
        self.stretch.back.apply(signal, trace);
    }

    fn image(&self, runtime: &Runtime, spectra: &Array, wavenumbers2: &Array) -> Result<Array> {
        let inputs = [spectra, wavenumbers2];
        let flops = 200.0 * spectra.count() as f64;
        let mapped = array::run(
            runtime,
            Work { name: "stolt", inputs: &inputs, result: (spectra.shape(), DType::Complex64), flops },
            |gpu| self.on_gpu(runtime, gpu, inputs),
            || self.on_cpu(runtime, inputs),
        )?;
        along(runtime, &mapped, Kind::Ifft, 1, self.period)?.part(1, 0..self.stretch.length).computed(runtime)
    }
}
