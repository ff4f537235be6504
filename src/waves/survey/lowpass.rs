//! A zero-phase filter that keeps records within a wavelet's band.

use std::f64::consts::PI;
use std::sync::Arc;

use rayon::prelude::*;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::error::Result;
use crate::runtime::Runtime;

/// The filter's response lasts about so many periods of the width of its taper.
const PERIODS: f64 = 4.0;
/// Traces that one thread takes at a time.
const SHARE: usize = 16;

pub struct Lowpass {
    count: usize,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    gains: Vec<f32>,
}

impl Lowpass {
    /// A cosine taper between two frequencies, for traces of `count` samples. None if they cannot reach it.
    pub fn new(count: usize, interval: f64, [pass, stop]: [f64; 2]) -> Option<Self> {
        if pass >= 0.5 / interval {
            return None;
        }
        let margin = ((PERIODS / ((stop - pass) * interval)) as usize).min(count);
        let (length, mut planner) = ((count + margin).next_power_of_two(), RealFftPlanner::new());
        let gain = |bin: usize| match bin as f64 / (length as f64 * interval) {
            frequency if frequency <= pass => 1.0,
            frequency if frequency >= stop => 0.0,
            frequency => 0.5 + 0.5 * (PI * (frequency - pass) / (stop - pass)).cos() as f32,
        };
        let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        Some(Self { count, forward, inverse, gains: (0..=length / 2).map(gain).collect() })
    }

    /// Filters `[trace, sample]` in place.
    pub fn apply(&self, runtime: &Runtime, samples: &mut [f32]) -> Result<()> {
        let filter = |traces: &mut [f32]| {
            let (mut padded, mut spectrum) = (self.forward.make_input_vec(), self.forward.make_output_vec());
            let scale = 1.0 / padded.len() as f32;
            for trace in traces.chunks_exact_mut(self.count) {
                padded.iter_mut().zip(&*trace).for_each(|(place, sample)| *place = scale * sample);
                padded[self.count..].fill(0.0);
                self.forward.process(&mut padded, &mut spectrum).expect("the buffers are its own");
                spectrum.iter_mut().zip(&self.gains).for_each(|(value, gain)| *value *= gain);
                // It complains only of ends that are not real, from an overflow, which the run then reports.
                self.inverse.process(&mut spectrum, &mut padded).ok();
                trace.copy_from_slice(&padded[..self.count]);
            }
        };
        runtime.parallel(|| {
            samples.par_chunks_mut(SHARE * self.count).for_each(filter);
            Ok(())
        })
    }
}
