//! What sources emit, on a time axis of its own.

use std::sync::Arc;

use realfft::RealFftPlanner;

use super::scheme::{Drive, check_memory};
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
    /// `[sample, row]`, so that all the rows are interpolated at once.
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
    /// From `[row, sample]`.
    pub fn new(values: &[f32], count: usize, start: f64, interval: f64) -> Self {
        let values = (0..count).flat_map(|sample| values[sample..].iter().step_by(count).copied()).collect();
        Self { values, count, start, interval }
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
        Ok(Self::new(elements(&values), count, start, interval))
    }

    /// The first row of each, on an axis that spans them all at the shortest of their intervals.
    pub fn joined(runtime: &Runtime, parts: &[Self]) -> Result<Self> {
        let least = |of: fn(&Self) -> f64| parts.iter().map(of).fold(f64::INFINITY, f64::min);
        let (start, interval, end) =
            (least(|part| part.start), least(|part| part.interval), -least(|part| -part.end()));
        let count = ((end - start) / interval - SAME_SAMPLE).ceil() + 1.0;
        let bytes = 8.0 * count * parts.len() as f64;
        check_memory(runtime, "one time axis for all the wavelets", bytes, "give them one at a time")?;
        let mut values = Vec::with_capacity(count as usize * parts.len());
        for sample in 0..count as usize {
            runtime.check_interrupt()?;
            values.extend(parts.iter().map(|part| part.at(start + sample as f64 * interval) as f32));
        }
        Ok(Self { values: values.into(), count: count as usize, start, interval })
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.count
    }

    pub fn row(&self, row: usize) -> Self {
        Self { values: self.samples_of(row).collect(), ..*self }
    }

    fn samples_of(&self, row: usize) -> impl Iterator<Item = f32> {
        self.values[row..].iter().step_by(self.rows()).copied()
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
        match drive {
            Drive::Now => self.blend(&[(time, 1.0)], signals),
            Drive::HalfStepOn => self.blend(&[(time + 0.5 * dt, 1.0)], signals),
            Drive::Rate => self.blend(&[(time + 0.5 * dt, 1.0 / dt), (time - 0.5 * dt, -1.0 / dt)], signals),
        }
    }

    /// The first row's value.
    pub fn at(&self, time: f64) -> f64 {
        let mut value = [0.0];
        self.blend(&[(time, 1.0)], &mut value);
        value[0].into()
    }

    /// The sum of values at some times, each with a factor, for as many rows as there are `sums`. Zeros surround a row.
    fn blend(&self, terms: &[(f64, f64)], sums: &mut [f32]) {
        // The weights on one sample are added first, as those of a difference nearly cancel.
        let mut taps: Vec<(i64, f64)> = Vec::new();
        for &(time, factor) in terms {
            let position = (time - self.start) / self.interval;
            if !(-(POINTS as f64)..(self.count + POINTS) as f64).contains(&position) {
                continue;
            }
            let (first, weights) = lagrange(position);
            let earlier = taps.len();
            for (sample, weight) in (first..).zip(weights) {
                let known = taps
                    .first()
                    .and_then(|tap| usize::try_from(sample - tap.0).ok())
                    .filter(|&at| at < earlier);
                match known {
                    Some(at) => taps[at].1 += factor * weight,
                    None => taps.push((sample, factor * weight)),
                }
            }
        }
        sums.fill(0.0);
        let rows = self.rows();
        for (sample, weight) in
            taps.into_iter().filter(|tap| (0..self.count as i64).contains(&tap.0) && tap.1 != 0.0)
        {
            let values = &self.values[sample as usize * rows..];
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight as f32 * value);
        }
    }

    /// None if it is all zeros.
    pub fn band(&self) -> Option<Band> {
        let length = (2 * self.count).max(1 << 15).next_power_of_two();
        let transform = RealFftPlanner::<f32>::new().plan_fft_forward(length);
        let (mut padded, mut spectrum) = (transform.make_input_vec(), transform.make_output_vec());
        let mut power = vec![0.0; spectrum.len()];
        let scale = 1.0 / Some(self.peak()).filter(|peak| peak.is_normal())?;
        let live: Vec<_> = (0..self.rows()).filter(|&row| self.samples_of(row).any(|x| x != 0.0)).collect();
        for &row in live.iter().step_by(live.len().div_ceil(ROWS_FOR_THE_BAND)) {
            padded.fill(0.0);
            padded.iter_mut().zip(self.samples_of(row)).for_each(|(place, value)| *place = value * scale);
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
        let samples: Vec<_> = (-25..=25).map(|k| ricker(0.004 * f64::from(k)) as f32).collect();
        Wavelets::new(&samples, 51, -0.1, 0.004)
    }

    #[test]
    fn a_wavelet_is_known_between_its_samples_and_zero_beyond_them() {
        for time in (-900..900).map(|k| f64::from(k) * 0.00037).chain([1e300, -1e300]) {
            assert!((sampled_every_4_ms().at(time) - ricker(time.clamp(-1.0, 1.0))).abs() < 1e-4, "{time}");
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
