//! Measures of amplitude: each trace's own, and the mean at each frequency.

use std::f64::consts::FRAC_PI_2;

use super::arithmetic::combine;
use super::durations::samples_within;
use crate::array::BinaryOp::{Divide, Equal, Multiply};
use crate::array::{self, Array, Axis, DType, Lanes, Reduction, UnaryOp};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::signal::fft::{self, Along, Kind, Norm};
use crate::signal::rows::check_real;
use crate::traces::Data;

/// Divides each trace by its root mean square in a window, or by its peak there. One that is silent there is kept.
pub fn balance(runtime: &Runtime, data: &Data, window: Option<[f64; 2]>, by_peak: bool) -> Result<Data> {
    let window = samples_within(&data.sampling()?, window)?;
    data.map_rows(runtime, move |runtime, block, _| {
        let (part, lanes) = (block.part(1, window.clone()), Lanes { axes: Some(vec![1]), keeps_axes: true });
        let or_one = |level: Array| {
            let is_silent = combine(runtime, level.clone(), Equal, 0.0)?;
            array::choose(runtime, &is_silent.into(), &1.0.into(), &level.into())
        };
        let magnitudes = array::unary(runtime, UnaryOp::Abs, &part)?;
        let mut level = or_one(magnitudes.reduce_lanes(runtime, Reduction::Max, &lanes)?)?;
        if !by_peak {
            // As parts of the peak, the squares neither overflow nor vanish.
            let parts = combine(runtime, magnitudes, Divide, level.clone())?;
            let power = combine(runtime, parts.clone(), Multiply, parts)?;
            let power = or_one(power.reduce_lanes(runtime, Reduction::Mean, &lanes)?)?;
            level = combine(runtime, level, Multiply, array::unary(runtime, UnaryOp::Sqrt, &power)?)?;
        }
        combine(runtime, block.clone(), Divide, level.computed(runtime)?)?.with_axes(block.axes().to_vec())
    })
}

/// The mean amplitude of the live traces at each frequency, such that a sine of amplitude 1 gives 1.
/// `taper` is the part of a trace that is faded at each end.
pub fn spectrum(runtime: &Runtime, data: &Data, taper: f64) -> Result<Array> {
    let sampling = data.sampling()?;
    sampling.interval()?;
    if !(0.0..=0.5).contains(&taper) {
        bail!("`taper_fraction` must be from 0 to 0.5, not {taper}"; hint: "it is the part of the trace that is faded at each end");
    }
    let count = sampling.count;
    let fade = |k: usize| {
        let from_end = (k.min(count - 1 - k) as f64 + 0.5) / count as f64;
        (FRAC_PI_2 * (from_end / taper).min(1.0)).sin().powi(2) as f32
    };
    let weights: Vec<f32> = (0..count).map(fade).collect();
    let area: f64 = weights.iter().copied().map(f64::from).sum();
    let weights = Array::from_vec(weights);

    let (mut sums, mut live) = (vec![0.0; count / 2 + 1], 0);
    let mut add = |(amplitudes, traces): (Vec<f64>, usize)| {
        sums.iter_mut().zip(amplitudes).for_each(|(sum, amplitude)| *sum += amplitude);
        live += traces;
        Ok(())
    };
    match data {
        Data::Array(array) => {
            add(summed(runtime, &array.reshape(&[data.len() as i64, count as i64])?, &weights)?)?
        }
        Data::Traces(traces) => {
            let (dead, blocks) = (traces.dead(runtime)?, runtime.block_runner()?);
            let measure = |rows: &[usize], mut samples: Vec<f32>| {
                let traces = samples.chunks_exact_mut(count).zip(rows);
                traces.filter(|(_, row)| dead[**row]).for_each(|(trace, _)| trace.fill(0.0));
                let block = Array::from_shape(&[rows.len(), count], samples)?;
                blocks.run(|runtime| summed(runtime, &block, &weights))
            };
            traces.stream(runtime, "spectrum", measure, add)?;
        }
    }
    // Every frequency but 0 and Nyquist's has half its amplitude at the negative one.
    let sides = |k: usize| if k == 0 || 2 * k == count { 1.0 } else { 2.0 };
    let mean = sums.iter().enumerate().map(|(k, sum)| (sum * sides(k) / area / live.max(1) as f64) as f32);
    let frequencies = fft::frequencies_of(runtime, Kind::Rfft, &sampling.axis(), count, DType::Float64)?;
    Array::from_vec(mean.collect()).with_axes(vec![Axis { signal: None, ..frequencies.axes()[0].clone() }])
}

/// The sum of a block's amplitude spectra, and how many of its traces are not all zero.
fn summed(runtime: &Runtime, block: &Array, weights: &Array) -> Result<(Vec<f64>, usize)> {
    check_real(block)?;
    let faded = combine(runtime, block.clone(), Multiply, weights.clone())?;
    let along = [Along { axis: 1, n: weights.count() }];
    let spectra = fft::transform(runtime, &faded, Kind::Rfft, &along, Norm::Backward)?;
    let sums = array::unary(runtime, UnaryOp::Abs, &spectra)?.reduce(runtime, Reduction::Sum, Some(0))?;
    let is_live = block.reduce(runtime, Reduction::Any, Some(1))?.host::<bool>(runtime)?;
    Ok((array::elements(&sums.host::<f64>(runtime)?).to_vec(), is_live.iter().filter(|&&live| live).count()))
}
