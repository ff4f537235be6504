//! Reads traces and makes them ready to sum: weighted, and differentiated as the operator needs.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use num_complex::{Complex32, Complex64};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::Operator;
use super::bank::MARGIN;
use super::plan::{PlacedTrace, Plan};
use crate::error::{Error, Result};
use crate::traces::Traces;

/// Samples are scaled to peak near this, far from both overflow and the slow denormal numbers.
const PEAK: f64 = 4_294_967_296.0;

/// Mirrors `Spread` in migrate.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Spread {
    pub source: [f32; 2],
    pub receiver: [f32; 2],
    pub midpoint: [f32; 2],
    pub offset: f32,
    padding: f32,
}

impl From<&PlacedTrace> for Spread {
    fn from(&PlacedTrace { source, receiver, offset, .. }: &PlacedTrace) -> Self {
        let midpoint = [0, 1].map(|axis| 0.5 * (source[axis] + receiver[axis]));
        Self { source, receiver, midpoint, offset, padding: 0.0 }
    }
}

/// A few traces: the piece of work that devices draw from the queue.
pub struct Parcel {
    spreads: Vec<Spread>,
    /// Each trace has `MARGIN` more samples at both ends.
    samples: Vec<f32>,
}

impl Parcel {
    pub fn traces(&self) -> impl Iterator<Item = (Spread, &[f32])> {
        self.spreads.iter().copied().zip(self.samples.chunks_exact(self.samples.len() / self.spreads.len()))
    }
}

/// The half (2-D) or whole (3-D) derivative backward in time, in units of samples.
pub struct Conditioner {
    samples: usize,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    response: Vec<Complex32>,
    operator: Operator,
    /// A power of two, so that it rounds nothing.
    scale: f64,
}

impl Conditioner {
    pub fn new(plan: &Plan) -> Self {
        // The half derivative has a long tail, which must die down before it wraps round.
        let length = fast_length(plan.samples + (plan.samples / 4).max(256));
        let order = match plan.operator {
            Operator::Line => 0.5,
            Operator::Area => 1.0,
        };
        let response = |bin: usize| {
            let z = Complex64::from_polar((TAU * bin as f64 / length as f64).powf(order), -order * PI / 2.0)
                / length as f64;
            Complex32::new(z.re as f32, if bin == 0 || bin == length / 2 { 0.0 } else { z.im as f32 })
        };
        let heaviest = plan
            .classes
            .iter()
            .flat_map(|class| &class.traces)
            .fold(0_f32, |most, trace| most.max(trace.weight));
        let peak = (f64::from(plan.peak) * f64::from(heaviest)).max(1e-100);
        let mut planner = RealFftPlanner::new();
        Self {
            samples: plan.samples,
            forward: planner.plan_fft_forward(length),
            inverse: planner.plan_fft_inverse(length),
            response: (0..=length / 2).map(response).collect(),
            operator: plan.operator,
            scale: (PEAK / peak).log2().round().exp2(),
        }
    }

    /// What turns a sum into the image, at vertical time `tau` in samples and `step` travelled in one sample.
    /// By stationary phase, a flat event then keeps its amplitude.
    pub fn image_weight(&self, tau: f64, step: f64) -> f64 {
        let weight = match self.operator {
            Operator::Line => (2.0 / PI).sqrt() / step,
            Operator::Area => 2.0 / PI / (step * step),
        };
        weight * tau.max(0.0) / self.scale
    }

    pub fn parcel(&self, data: &Traces, traces: &[&PlacedTrace]) -> Result<Parcel> {
        let rows: Vec<usize> = traces.iter().map(|trace| trace.row).collect();
        let mut recorded = vec![0.0; rows.len() * self.samples];
        data.read_samples(&rows, &mut recorded)?;

        let (mut signal, mut spectrum) = (self.forward.make_input_vec(), self.forward.make_output_vec());
        let mut scratch =
            vec![Complex32::ZERO; self.forward.get_scratch_len().max(self.inverse.get_scratch_len())];
        let failed = |cause: realfft::FftError| Error::new(format!("cannot filter the traces: {cause}"));
        let mut samples = Vec::with_capacity(rows.len() * (self.samples + 2 * MARGIN));
        for (trace, recorded) in traces.iter().zip(recorded.chunks_exact(self.samples)) {
            let weight = self.scale * f64::from(trace.weight);
            signal.fill(0.0);
            for (scaled, &sample) in signal[MARGIN..].iter_mut().zip(recorded) {
                *scaled = (weight * f64::from(sample)) as f32;
            }
            self.forward.process_with_scratch(&mut signal, &mut spectrum, &mut scratch).map_err(failed)?;
            spectrum.iter_mut().zip(&self.response).for_each(|(value, response)| *value *= response);
            self.inverse.process_with_scratch(&mut spectrum, &mut signal, &mut scratch).map_err(failed)?;
            samples.extend_from_slice(&signal[..self.samples + 2 * MARGIN]);
        }
        Ok(Parcel { spreads: traces.iter().map(|&trace| trace.into()).collect(), samples })
    }
}

/// The first length from `least` that is 4, 5 or 6 times a power of two.
fn fast_length(least: usize) -> usize {
    let from = |factor: usize| factor * least.div_ceil(factor).next_power_of_two();
    from(4).min(from(5)).min(from(6))
}
