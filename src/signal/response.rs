//! Filters that take a row to be zero outside its ends, so that nothing wraps round.

use std::f64::consts::PI;

use num_complex::{Complex32, Complex64};

use super::fft::{self, Along, Filter, Kind, Norm};
use super::rows::check_real;
use crate::array::{self, Array, Axis, DType};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;

/// The part of a response's energy that its tails may lose. Leaving them out shortens the transforms.
const NEGLIGIBLE: f64 = 1e-9;
/// A gain is sampled so finely that its response is this many rows long, and no shorter than `LEAST_SPAN`.
const ROWS_SPANNED: usize = 4;
const LEAST_SPAN: usize = 1 << 13;

/// The convolution of rows of one length with an impulse response, by Fourier transform.
pub struct Response {
    single: Filter,
    double: Filter,
}

impl Response {
    /// `gain` is given frequencies from 0 to Nyquist's, for rows of `count` samples on `axis`.
    pub fn of_gain(
        runtime: &Runtime,
        count: usize,
        axis: &Axis,
        gain: impl FnOnce(Array) -> Result<Array>,
    ) -> Result<Self> {
        let n = fft::roomy_length((ROWS_SPANNED * count).max(LEAST_SPAN));
        let frequencies = fft::frequencies_of(runtime, Kind::Rfft, axis, n, DType::Float64)?;
        let gain = gain(frequencies.clone())?;
        if !gain.shape().is_empty() && gain.shape() != frequencies.shape() {
            bail!("the gain has shape {:?}, but the frequencies {:?}", gain.shape(), frequencies.shape();
                hint: "compute it from the frequencies that the function is given, as in |f| exp(-f / 40)");
        }
        let gain = gain.broadcast_to(frequencies.shape())?.host::<Complex64>(runtime)?;
        if let Some(index) = gain.iter().position(|gain| !gain.is_finite()) {
            let Axis { step, unit, .. } = &frequencies.axes()[0];
            bail!("the gain is not finite at {}", format!("{} {unit}", rounded(index as f64 * step, 6)).trim_end();
                hint: "give it a value there, as in where(f > 0, 1 / f, 0)");
        }
        let gain = Array::from_vec(array::elements(&gain).to_vec());
        let response = fft::transform(runtime, &gain, Kind::Irfft, &[Along { axis: 0, n }], Norm::Backward)?;
        let response = response.host::<f64>(runtime)?;
        let response = array::elements(&response);
        Self::of_taps(runtime, count, |lag| response[lag.rem_euclid(n as isize) as usize])
    }

    /// Adds `angle`, in radians, to the phase of every frequency. With -pi / 2 it is the Hilbert transform.
    pub fn of_rotation(runtime: &Runtime, count: usize, angle: f64) -> Result<Self> {
        let (sine, cosine) = angle.sin_cos();
        Self::of_taps(runtime, count, |lag| match lag {
            0 => cosine,
            _ if lag % 2 == 0 => 0.0,
            _ => -sine * 2.0 / (PI * lag as f64),
        })
    }

    fn of_taps(runtime: &Runtime, count: usize, tap: impl Fn(isize) -> f64) -> Result<Self> {
        let energy = |lag: usize| tap(lag as isize).powi(2) + tap(-(lag as isize)).powi(2);
        let mut spare = NEGLIGIBLE * (tap(0).powi(2) + (1..count).map(energy).sum::<f64>());
        let needed = (1..count).rev().find(|&lag| {
            spare -= energy(lag);
            spare < 0.0
        });
        let n = fft::roomy_length(count + needed.unwrap_or(0));
        let reach = (n - count).min(count - 1) as isize;
        let mut taps = array::blank::<f64>(runtime, &[n])?;
        taps.fill(0.0);
        (-reach..=reach).for_each(|lag| taps[lag.rem_euclid(n as isize) as usize] = tap(lag));
        let whole = [Along { axis: 0, n }];
        let gain = fft::transform(runtime, &Array::from_vec(taps), Kind::Rfft, &whole, Norm::Backward)?;
        let gain = gain.host::<Complex64>(runtime)?;
        let filter = |gain| Filter { along: Along { axis: 1, n }, is_real: true, gain, keep: 0..count };
        let single = gain.iter().map(|z| Complex32::new(z.re as f32, z.im as f32)).collect();
        Ok(Self {
            single: filter(Array::from_vec(single)),
            double: filter(Array::from_vec(array::elements(&gain).to_vec())),
        })
    }

    /// Filters `[row, sample]` in its own precision.
    pub fn apply(&self, runtime: &Runtime, x: &Array) -> Result<Array> {
        check_real(x)?;
        fft::filter(runtime, x, if x.dtype() == DType::Float32 { &self.single } else { &self.double })
    }
}
