//! Each result is a dot product. Several rows share the weights that are interpolated for it.

use super::{Place, Resampler};
use crate::runtime::simd::Lanes;
use crate::signal::Mode;

const ROWS: usize = 4;

#[inline(always)]
pub fn run<S: Lanes>(simd: S, plan: &Resampler, input: &[f32], output: &mut [f32]) {
    let &Resampler { given, count, lead, taps, .. } = plan;
    let pitch = given + taps;
    let mut staged = vec![0.0; ROWS.min(input.len() / given) * pitch];
    for (input, output) in input.chunks(ROWS * given).zip(output.chunks_mut(ROWS * count)) {
        for (row, padded) in input.chunks(given).zip(staged.chunks_mut(pitch)) {
            padded[lead..][..given].copy_from_slice(row);
            for outside in (0..lead).chain(lead + given..pitch) {
                padded[outside] =
                    row[Mode::Mirror.source(outside as isize - lead as isize, given).unwrap_or(0)];
            }
        }
        let last = input.len() / given - 1;
        for result in 0..count {
            let Place { sample, phase, fraction } = plan.place(result);
            let (below, above) = plan.weights[phase as usize * taps..][..2 * taps].split_at(taps);
            let mut rows = [below; ROWS];
            for (number, row) in rows.iter_mut().enumerate() {
                *row = &staged[number.min(last) * pitch + sample as usize..][..taps];
            }
            let (fraction, mut sums) = (simd.splat_f32s(fraction), [simd.splat_f32s(0.0); ROWS]);
            for vector in 0..taps / S::COUNT {
                let tap = vector * S::COUNT;
                let below = simd.load(&below[tap..]);
                let rise = simd.sub_f32s(simd.load(&above[tap..]), below);
                let weights = simd.mul_add_e_f32s(fraction, rise, below);
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = simd.mul_add_e_f32s(weights, simd.load(&row[tap..]), *sum);
                }
            }
            for (number, sum) in sums.into_iter().enumerate() {
                if number <= last {
                    output[number * count + result] = simd.reduce_sum_f32s(sum);
                }
            }
        }
    }
}
