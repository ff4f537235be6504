//! The correlation and the filter are direct sums in vectors, and Levinson's recursion is in float64.

use super::{Deconvolution, LAGS, LEAST_ERROR};
use crate::runtime::simd::Lanes;
use crate::signal::rows::unit_scale;

/// Vectors of results that are filtered together.
const VECTORS: usize = 8;
/// Products that a lane sums in float32.
const SHORT_SUM: usize = 256;

#[inline(always)]
pub fn run<S: Lanes>(simd: S, plan: &Deconvolution, input: &[f32], output: &mut [f32]) {
    let &Deconvolution { count, taps, gap, .. } = plan;
    let (skipped, reach, tile) = (plan.skipped(), gap + taps, VECTORS * S::COUNT);
    let mut scaled = vec![0.0; plan.window.len() + reach + LAGS + 2 * S::COUNT];
    let mut padded = vec![0.0; reach + count.next_multiple_of(tile)];
    let mut correlation = vec![0.0; plan.lags()];
    let (mut operator, mut spiking) = (vec![0.0; taps], vec![0.0; taps]);
    for (trace, result) in input.chunks_exact(count).zip(output.chunks_exact_mut(count)) {
        let window = &trace[plan.window.clone()];
        let scale = unit_scale(window);
        for (scaled, sample) in scaled.iter_mut().zip(window) {
            *scaled = sample * scale;
        }
        for (number, sums) in correlation.chunks_exact_mut(LAGS).enumerate() {
            let lag = number * LAGS + if number * LAGS < skipped.start { 0 } else { skipped.len() };
            correlate(simd, &scaled, window.len() - lag, lag, sums);
        }
        correlation[0] *= 1.0 + plan.prewhitening;
        levinson(&correlation[..taps], &correlation[gap - skipped.len()..], &mut spiking, &mut operator);

        padded[reach..][..count].copy_from_slice(trace);
        for (number, result) in result.chunks_mut(tile).enumerate() {
            let past = &padded[number * tile..][..reach + tile];
            let mut errors = [simd.splat_f32s(0.0); VECTORS];
            add_multiple(simd, &mut errors, 1.0, &past[reach..]);
            for (tap, weight) in operator.iter().enumerate() {
                add_multiple(simd, &mut errors, -weight as f32, &past[taps - tap..]);
            }
            result.copy_from_slice(&bytemuck::cast_slice(&errors)[..result.len()]);
        }
    }
}

#[inline(always)]
fn add_multiple<S: Lanes>(simd: S, sums: &mut [S::f32s; VECTORS], weight: f32, samples: &[f32]) {
    let (weight, samples) = (simd.splat_f32s(weight), &samples[..VECTORS * S::COUNT]);
    for (vector, sum) in sums.iter_mut().enumerate() {
        *sum = simd.mul_add_e_f32s(weight, simd.load(&samples[vector * S::COUNT..]), *sum);
    }
}

/// The autocorrelation at `LAGS` lags from `first`, which has `products` that are not zero. Zeros follow the samples.
#[inline(always)]
fn correlate<S: Lanes>(simd: S, samples: &[f32], products: usize, first: usize, totals: &mut [f64]) {
    totals.fill(0.0);
    let vectors = products.div_ceil(S::COUNT);
    for start in (0..vectors).step_by(SHORT_SUM) {
        let mut sums = [simd.splat_f32s(0.0); LAGS];
        for vector in start..vectors.min(start + SHORT_SUM) {
            let time = vector * S::COUNT;
            let (early, late) = (simd.load(&samples[time..]), &samples[time + first..][..LAGS + S::COUNT]);
            for (lag, sum) in sums.iter_mut().enumerate() {
                *sum = simd.mul_add_e_f32s(early, simd.load(&late[lag..]), *sum);
            }
        }
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total += f64::from(simd.reduce_sum_f32s(sum));
        }
    }
}

/// Solves the Toeplitz system whose first row is `r`, an order at a time. `spiking` is the recursion's own filter.
#[inline(always)]
fn levinson(r: &[f64], right: &[f64], spiking: &mut [f64], operator: &mut [f64]) {
    operator.fill(0.0);
    if r[0] == 0.0 {
        return;
    }
    spiking.fill(0.0);
    (spiking[0], operator[0]) = (1.0, right[0] / r[0]);
    let mut error = r[0];
    for order in 1..r.len() {
        let (mut leak, mut fitted) = (0.0, 0.0);
        for ((a, f), r) in spiking.iter().zip(&*operator).zip(r[1..=order].iter().rev()) {
            leak += a * r;
            fitted += f * r;
        }
        let reflection = -leak / error;
        error *= 1.0 - reflection * reflection;
        if error <= f64::from(LEAST_ERROR) * r[0] {
            return;
        }
        for low in 0..=order / 2 {
            let (a, b) = (spiking[low], spiking[order - low]);
            (spiking[low], spiking[order - low]) = (a + reflection * b, b + reflection * a);
        }
        let step = (right[order] - fitted) / error;
        for (f, a) in operator.iter_mut().zip(spiking[..order + 1].iter().rev()) {
            *f += step * a;
        }
    }
}
