//! Stolt's stretch, `s^2 = 2 / v0^2 * integral of t vrms(t)^2 dt`, under which every diffraction has at its apex the
//! curvature that the constant velocity `v0` would give it.

use super::windowed_sinc;
use crate::error::{Result, bail};
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::seismic::migrate::layering::Layer;

const TAPS: usize = 16;
/// A trace may grow to so many times its length, or so many samples if that is more.
const LONGEST: [usize; 2] = [16, 16_384];

pub struct Stretch {
    /// The fastest `v0` that squeezes no part of a trace.
    pub velocity: f64,
    /// Stolt's W, which fits the flanks of diffractions: 1 at a constant velocity, and about 0.6 in a basin.
    pub factor: f32,
    /// Samples of `s`, from 0.
    pub length: usize,
    pub forward: Resampler,
    pub back: Resampler,
}

impl Stretch {
    pub fn new(layers: &[Layer], count: usize) -> Result<Self> {
        // `v0 s` at each layer's base.
        let (mut integral, mut before) = (0.0, 0.0);
        let reaches = layers.iter().map(|layer| {
            integral += layer.thickness * (before + layer.base * layer.rms2);
            before = layer.base * layer.rms2;
            integral.sqrt()
        });
        let reaches: Vec<f64> = reaches.collect();
        let first = layers.len() - count;
        let recorded = || layers.iter().zip(&reaches).skip(first).filter(|(layer, _)| layer.base > 0.0);
        let velocity =
            recorded().map(|(layer, reach)| layer.base * layer.rms2 / reach).fold(f64::MAX, f64::min);
        // Fomel and Vaillant's W for each time, of which the method can use only the mean.
        let factor = |(layer, reach): (&Layer, &f64)| {
            1.0 - (reach / layer.base).powi(2) / layer.rms2
                * (layer.interval2 / layer.rms2 - layer.heterogeneity)
        };
        let factor = (recorded().map(factor).sum::<f64>() / recorded().count() as f64).clamp(0.2, 1.5) as f32;

        let stretched: Vec<f64> = reaches.iter().map(|reach| reach / velocity).collect();
        let length = (stretched[stretched.len() - 1] - 1e-3).ceil() as usize + 1;
        let most = (LONGEST[0] * count).max(LONGEST[1]);
        if length > most {
            bail!("\"stolt\" would stretch {count} samples to {length} from time zero, and the limit is {most}";
                hint: "check the traces' delay and the velocity's range, or use `method` \"phase_shift\"");
        }
        // In samples of the trace. Beyond the layers the stretch goes on as it ended.
        let time = |s: usize| {
            let next = stretched.partition_point(|&at| at <= s as f64).min(stretched.len() - 1);
            let (top, base) = (next.checked_sub(1).map_or(0.0, |k| stretched[k]), stretched[next]);
            layers[next].base + layers[next].thickness * (s as f64 - base) / (base - top) - layers[first].base
        };
        let forward = Resampler::new((0..length).map(time).collect(), count);
        Ok(Self {
            velocity,
            factor,
            length,
            forward,
            back: Resampler::new(stretched[first..].to_vec(), length),
        })
    }
}

/// Reads signals between their samples.
pub struct Resampler {
    /// For each result, the first sample that it reads and the weights from there. Empty if it only copies.
    taps: Vec<(usize, [f32; TAPS])>,
}

impl Resampler {
    /// `places` are fractional indexes into a signal of `count` samples, which has zeros around it.
    fn new(places: Vec<f64>, count: usize) -> Self {
        if places.len() == count
            && places.iter().enumerate().all(|(k, place)| (place - k as f64).abs() < 1e-4)
        {
            return Self { taps: Vec::new() };
        }
        let taps = |&place: &f64| {
            let first = ((place + 1.0 - (TAPS / 2) as f64) as usize).min(count.saturating_sub(TAPS));
            let weight = |tap: usize| match (first + tap) as f64 - place {
                lag if lag.abs() < (TAPS / 2) as f64 => windowed_sinc(lag, TAPS, 5.5),
                _ => 0.0,
            };
            (first, std::array::from_fn(weight))
        };
        Self { taps: places.iter().map(taps).collect() }
    }

    pub fn apply(&self, signal: &[f32], results: &mut [f32]) {
        if self.taps.is_empty() {
            return results.copy_from_slice(signal);
        }
        let mut short = [0.0; TAPS];
        short.iter_mut().zip(signal).for_each(|(copy, sample)| *copy = *sample);
        let signal = if signal.len() < TAPS { &short } else { signal };
        Vectors::widest().run(Sums { taps: &self.taps, signal, results });
    }
}

struct Sums<'a> {
    taps: &'a [(usize, [f32; TAPS])],
    signal: &'a [f32],
    results: &'a mut [f32],
}

impl Kernel for Sums<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        for (result, (first, weights)) in self.results.iter_mut().zip(self.taps) {
            let (samples, mut sum) = (&self.signal[*first..][..TAPS], simd.splat_f32s(0.0));
            for vector in 0..TAPS / S::COUNT {
                let tap = vector * S::COUNT;
                sum = simd.mul_add_e_f32s(simd.load(&weights[tap..]), simd.load(&samples[tap..]), sum);
            }
            *result = simd.reduce_sum_f32s(sum);
        }
    }
}
