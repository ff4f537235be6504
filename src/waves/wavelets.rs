//! What sources emit, on a time axis of its own.

use std::sync::Arc;

use realfft::RealFftPlanner;

use super::scheme::Drive;
use crate::array::{Array, elements};
use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use crate::signal::SAME_SAMPLE;

/// Of the polynomial through the nearest samples. Unlike a windowed sinc it is exact for slow signals,
/// so a difference between two steps is as good as the samples are.
const POINTS: usize = 16;
/// The most rows whose spectra are looked at.
const ROWS_FOR_THE_BAND: usize = 16;

#[derive(Clone)]
pub struct Wavelets {
    /// `[row, sample]`.
    values: Arc<[f32]>,
    count: usize,
    pub start: f64,
    pub interval: f64,
}

/// Frequencies of a spectrum, in hertz.
#[derive(Clone, Copy, Debug, Default)]
pub struct Band {
    pub peak: f64,
    /// The last with a twentieth of the peak's amplitude.
    pub top: f64,
    /// The last with a ten-thousandth.
    pub edge: f64,
}

impl Wavelets {
    pub fn new(values: Vec<f32>, count: usize, start: f64, interval: f64) -> Self {
        Self { values: values.into(), count, start, interval }
    }

    /// From `[time]` or `[row, time]`. An axis that only counts samples has one for each step of `dt`, from time 0.
    pub fn from_array(runtime: &Runtime, array: &Array, dt: f64) -> Result<Self> {
        let ([count] | [_, count]) = *array.shape() else {
            bail!("a wavelet is an array [time], or [source, time], not one of shape {:?}", array.shape();
                hint: "ricker(frequency) makes one");
        };
        if array.count() == 0 || array.dtype().is_complex() {
            bail!("a wavelet must have samples, and they must be real");
        }
        let axis = &array.axes()[array.shape().len() - 1];
        let (start, interval) = match units::per_second(if axis.unit.is_empty() { "s" } else { &axis.unit }) {
            _ if axis.is_index() => (0.0, dt),
            Some(ticks) => (axis.origin / ticks, axis.step / ticks),
            None => bail!("the wavelet's axis is in `{}`, which is not a unit of time", axis.unit),
        };
        if !(interval.is_normal() && interval > 0.0 && start.is_finite()) {
            bail!("the wavelet's time must run forwards, but its step is {interval} s";
                hint: "flip turns an axis round too: give the reversed samples their times with with_axes");
        }
        let values = array.host::<f32>(runtime)?;
        if let Some(at) = elements(&values).iter().position(|value| !value.is_finite()) {
            let row = if array.count() > count { format!(" of row {}", at / count) } else { String::new() };
            bail!("the wavelet is {} at sample {}{row}", elements(&values)[at], at % count);
        }
        Ok(Self { values: elements(&values).into(), count, start, interval })
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.count
    }

    pub fn row(&self, row: usize) -> Self {
        Self { values: self.values[row * self.count..][..self.count].into(), ..*self }
    }

    pub fn end(&self) -> f64 {
        self.start + (self.count - 1) as f64 * self.interval
    }

    pub fn peak(&self) -> f32 {
        self.values.iter().fold(0.0, |peak, value| value.abs().max(peak))
    }

    pub fn scaled(&self, factor: f32) -> Self {
        Self { values: self.values.iter().map(|value| value * factor).collect(), ..*self }
    }

    /// Each row's signal in the step that starts at `time`.
    pub fn drive(&self, drive: Drive, time: f64, dt: f64, signals: &mut [f32]) {
        signals.fill(0.0);
        match drive {
            Drive::Now => self.add(time, 1.0, signals),
            Drive::HalfStepOn => self.add(time + 0.5 * dt, 1.0, signals),
            Drive::Rate => {
                self.add(time + 0.5 * dt, 1.0 / dt, signals);
                self.add(time - 0.5 * dt, -1.0 / dt, signals);
            }
        }
    }

    /// Adds `factor` times each row's value at `time`, for as many rows as there are `sums`. Zeros surround a row.
    pub fn add(&self, time: f64, factor: f64, sums: &mut [f32]) {
        let position = (time - self.start) / self.interval;
        if !(-(POINTS as f64)..(self.count + POINTS) as f64).contains(&position) {
            return;
        }
        let (first, weights) = lagrange(position);
        let taps = (-first).clamp(0, POINTS as i64) as usize
            ..(self.count as i64 - first).clamp(0, POINTS as i64) as usize;
        if taps.is_empty() {
            return;
        }
        for (sum, row) in sums.iter_mut().zip(self.values.chunks_exact(self.count)) {
            let terms = weights[taps.clone()].iter().zip(&row[first.max(0) as usize..]);
            *sum += (factor * terms.map(|(weight, &value)| weight * f64::from(value)).sum::<f64>()) as f32;
        }
    }

    /// None if it is all zeros.
    pub fn band(&self) -> Option<Band> {
        let length = (2 * self.count).max(1 << 15).next_power_of_two();
        let transform = RealFftPlanner::<f32>::new().plan_fft_forward(length);
        let (mut padded, mut spectrum) = (transform.make_input_vec(), transform.make_output_vec());
        let mut power = vec![0.0; spectrum.len()];
        let scale = 1.0 / Some(self.peak()).filter(|peak| peak.is_normal())?;
        let live: Vec<_> =
            self.values.chunks_exact(self.count).filter(|row| row.iter().any(|&x| x != 0.0)).collect();
        for row in live.iter().step_by(live.len().div_ceil(ROWS_FOR_THE_BAND)) {
            padded.fill(0.0);
            padded.iter_mut().zip(*row).for_each(|(place, value)| *place = value * scale);
            transform.process(&mut padded, &mut spectrum).ok()?;
            power.iter_mut().zip(&spectrum).for_each(|(power, value)| *power += value.norm_sqr());
        }
        let most = power.iter().copied().fold(0.0, f32::max);
        let last_above = |amplitude: f32| {
            let bin = power.iter().rposition(|&power| power >= most * amplitude * amplitude);
            bin.unwrap_or(0) as f64 / (length as f64 * self.interval)
        };
        Some(Band { peak: last_above(1.0), top: last_above(0.05), edge: last_above(1e-4) })
    }
}

/// The first of the samples around `position`, and their weights.
fn lagrange(position: f64) -> (i64, [f64; POINTS]) {
    let nearest = position.round();
    if (position - nearest).abs() <= SAME_SAMPLE {
        return (nearest as i64, std::array::from_fn(|point| f64::from(point == 0)));
    }
    // The barycentric form, whose factors for even spacing are binomial coefficients of alternating sign.
    let first = position.floor() - (POINTS / 2 - 1) as f64;
    let mut binomial = 1.0;
    let terms: [f64; POINTS] = std::array::from_fn(|point| {
        let term = binomial / (position - first - point as f64);
        binomial *= -((POINTS - 1 - point) as f64) / (point + 1) as f64;
        term
    });
    let scale = 1.0 / terms.iter().sum::<f64>();
    (first as i64, terms.map(|term| term * scale))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    fn ricker(time: f64) -> f64 {
        let phase = (PI * 20.0 * time).powi(2);
        (1.0 - 2.0 * phase) * (-phase).exp()
    }

    fn sampled_every_4_ms() -> Wavelets {
        Wavelets::new((-25..=25).map(|k| ricker(0.004 * f64::from(k)) as f32).collect(), 51, -0.1, 0.004)
    }

    #[test]
    fn a_wavelet_is_known_between_its_samples_and_zero_beyond_them() {
        for time in (-900..900).map(|k| f64::from(k) * 0.00037).chain([1e300, -1e300]) {
            let mut value = [0.0];
            sampled_every_4_ms().add(time, 1.0, &mut value);
            assert!((f64::from(value[0]) - ricker(time.clamp(-1.0, 1.0))).abs() < 1e-4, "{time}");
        }
    }

    #[test]
    fn a_rickers_band_is_that_of_its_closed_form() {
        // x^2 exp(1 - x^2) is 0.05 at 2.397 and 1e-4 at 3.572.
        let Band { peak, top, edge } = sampled_every_4_ms().band().unwrap();
        for (found, expected) in [(peak, 20.0), (top, 47.9), (edge, 71.4)] {
            assert!((found - expected).abs() < 0.3, "{found}");
        }
    }
}
