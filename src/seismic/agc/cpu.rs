//! A window is a few squares and then a whole number of runs, each as long as a vector. The runs of a lane are cut
//! into blocks of that number, so that a window's are the end of one block and the start of the next.

use super::{Agc, FAINTEST};
use crate::runtime::simd::Lanes;
use crate::signal::rows::unit_scale;

#[inline(always)]
pub fn run<S: Lanes>(simd: S, plan: &Agc, input: &[f32], output: &mut [f32]) {
    let (count, lanes, zero) = (plan.count, S::COUNT, simd.splat_f32s(0.0));
    let (block, few) = (plan.width() / lanes, plan.width() % lanes);
    let vectors = count.div_ceil(lanes);
    let mut squares = vec![FAINTEST; (vectors + block + 2) * lanes];
    let mut runs = vec![zero; (vectors + block).next_multiple_of(block.max(1)) + block];
    let mut gains = vec![zero; runs.len()];
    for (trace, result) in input.chunks_exact(count).zip(output.chunks_exact_mut(count)) {
        let scale = unit_scale(trace);
        for (square, sample) in squares[plan.half..].iter_mut().zip(trace) {
            // Faint samples are raised first, as a square that underflows is slow.
            let scaled = (sample * scale).abs();
            let scaled = if scaled > FAINTEST.sqrt() { scaled } else { FAINTEST.sqrt() };
            *square = scaled * scaled;
        }
        if block > 0 {
            for (vector, run) in runs[..vectors + block].iter_mut().enumerate() {
                *run = sum_from_each(simd, &squares[few + vector * lanes..], lanes, zero);
            }
            sum_blocks(simd, &runs, &mut gains[..vectors.next_multiple_of(block)], block);
        }
        for (vector, gain) in gains[..vectors].iter_mut().enumerate() {
            let of_runs = if block > 0 { *gain } else { zero };
            *gain = simd.inverse_root(sum_from_each(simd, &squares[vector * lanes..], few, of_runs));
        }
        let gains = bytemuck::cast_slice::<_, f32>(&gains).iter().zip(&plan.roots);
        for ((result, sample), (gain, root)) in result.iter_mut().zip(trace).zip(gains) {
            *result = sample * scale * (gain * root);
        }
    }
}

/// Adds to each lane the `terms` values that start at its own. There are no more of them than lanes.
#[inline(always)]
fn sum_from_each<S: Lanes>(simd: S, values: &[f32], terms: usize, mut sum: S::f32s) -> S::f32s {
    let values = &values[..2 * S::COUNT];
    for term in 0..S::COUNT {
        if term < terms {
            sum = simd.add_f32s(sum, simd.load(&values[term..]));
        }
    }
    sum
}

/// The sum of `block` runs from each on.
#[inline(always)]
fn sum_blocks<S: Lanes>(simd: S, runs: &[S::f32s], sums: &mut [S::f32s], block: usize) {
    for (number, sums) in sums.chunks_exact_mut(block).enumerate() {
        let (own, next) = runs[number * block..][..2 * block].split_at(block);
        let (mut ending, mut starting) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
        for (sum, &run) in sums.iter_mut().zip(own).rev() {
            ending = simd.add_f32s(ending, run);
            *sum = ending;
        }
        for (sum, &run) in sums.iter_mut().zip(next) {
            *sum = simd.add_f32s(*sum, starting);
            starting = simd.add_f32s(starting, run);
        }
    }
}
