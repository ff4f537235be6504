//! Builds one trace's bank, as migrate_bank.wgsl does. It is `[coefficient, row, entry]`.

use crate::runtime::simd::{Kernel, Lanes};
use crate::seismic::migrate::bank::{Bank, CUBE_AS_LINEAR, MARGIN, NODES};

/// Vectors filtered at once, to hide the latency of each one's chain of additions.
const CHAINS: usize = 4;

pub struct Scratch {
    /// The trace, with zeros for the longest filter to run off into.
    padded: Vec<f32>,
    filtered: Vec<f32>,
    lead: usize,
}

impl Scratch {
    pub fn new(bank: &Bank) -> Self {
        let lead = bank.lowpass.last().map_or(0, Vec::len);
        let length = (bank.stride + 2 * MARGIN).next_multiple_of(16 * CHAINS);
        Self { padded: vec![0.0; length + 2 * lead], filtered: vec![0.0; length], lead }
    }
}

pub struct Build<'a> {
    pub bank: &'a Bank,
    pub samples: &'a [f32],
    pub rows: &'a mut [f32],
    pub scratch: &'a mut Scratch,
}

impl Kernel for Build<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { bank, samples, rows, scratch } = self;
        let stride = bank.stride;
        let row_count = rows.len() / (4 * stride);
        scratch.padded[scratch.lead..][..samples.len()].copy_from_slice(samples);
        for (level, taps) in bank.lowpass.iter().enumerate().take(row_count + 1) {
            lowpass(simd, taps, scratch);
            for entry in (0..stride).step_by(S::COUNT) {
                let cubic = cubic(simd, bank, &scratch.filtered[entry..][..2 * MARGIN + S::COUNT], entry);
                let place = |plane: usize| (plane * row_count + level) * stride + entry;
                // A level waits in its own row as float32 until the next one is packed in with it.
                for plane in 0..if level < row_count { 4 } else { 0 } {
                    simd.store(&mut rows[place(plane)..], cubic[plane]);
                }
                if level > 0 {
                    let cube_step = simd.sub_f32s(cubic[3], simd.load(&rows[place(3) - stride..]));
                    let linear = simd.mul_add_e_f32s(cube_step, simd.splat_f32s(CUBE_AS_LINEAR), cubic[1]);
                    for (plane, next) in [cubic[0], linear, cubic[2]].into_iter().enumerate() {
                        let below = &mut rows[place(plane) - stride..];
                        simd.store(below, pack(simd, simd.load(below), next));
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn lowpass<S: Lanes>(simd: S, taps: &[f32], Scratch { padded, filtered, lead }: &mut Scratch) {
    let width = CHAINS * S::COUNT;
    for (block, filtered) in filtered.chunks_exact_mut(width).enumerate() {
        let centre = *lead + block * width;
        let mut sums = [simd.splat_f32s(0.0); CHAINS];
        for (lag, &tap) in taps.iter().enumerate() {
            let tap = simd.splat_f32s(if lag == 0 { tap / 2.0 } else { tap });
            let (before, after) = (&padded[centre - lag..][..width], &padded[centre + lag..][..width]);
            for (chain, sum) in sums.iter_mut().enumerate() {
                let pair = simd
                    .add_f32s(simd.load(&before[chain * S::COUNT..]), simd.load(&after[chain * S::COUNT..]));
                *sum = simd.mul_add_e_f32s(tap, pair, *sum);
            }
        }
        filtered.copy_from_slice(bytemuck::cast_slice(&sums));
    }
}

#[inline(always)]
fn cubic<S: Lanes>(simd: S, bank: &Bank, around: &[f32], entry: usize) -> [S::f32s; 4] {
    let mut parts = [simd.splat_f32s(0.0); 4];
    for (pair, taps) in bank.interpolator.iter().enumerate() {
        let (before, after) = (simd.load(&around[MARGIN - 1 - pair..]), simd.load(&around[MARGIN + pair..]));
        let (sum, difference) = (simd.add_f32s(after, before), simd.sub_f32s(after, before));
        for part in 0..4 {
            let input = if part < 2 { sum } else { difference };
            parts[part] = simd.mul_add_e_f32s(simd.splat_f32s(taps[part]), input, parts[part]);
        }
    }
    // At each node, `even` is c0 + c2 u^2 and `odd` is c1 + c3 u^2.
    let (mut even, mut odd) = ([parts[0]; 2], [parts[0]; 2]);
    for node in 0..2 {
        let weight_even = simd.load(&bank.weights[node * bank.stride + entry..]);
        let weight_odd = simd.load(&bank.weights[(2 + node) * bank.stride + entry..]);
        even[node] =
            simd.mul_add_e_f32s(parts[node], weight_even, simd.mul_f32s(parts[2 + node], weight_odd));
        let odd_part =
            simd.mul_add_e_f32s(parts[node], weight_odd, simd.mul_f32s(parts[2 + node], weight_even));
        odd[node] = simd.mul_f32s(odd_part, simd.splat_f32s((1.0 / NODES[node]) as f32));
    }
    let ([c0, c2], [c1, c3]) = (line_in_u2(simd, even), line_in_u2(simd, odd));
    [c0, c1, c2, c3]
}

/// The intercept and slope of the line in `u^2` that takes these values at the inner and outer node.
#[inline(always)]
fn line_in_u2<S: Lanes>(simd: S, [inner, outer]: [S::f32s; 2]) -> [S::f32s; 2] {
    let (inner2, outer2) = (NODES[0] * NODES[0], NODES[1] * NODES[1]);
    let slope = simd.mul_f32s(simd.sub_f32s(outer, inner), simd.splat_f32s((1.0 / (outer2 - inner2)) as f32));
    [simd.mul_add_e_f32s(slope, simd.splat_f32s(-inner2 as f32), inner), slope]
}

/// The float32 nearest to `value` whose low half is the step to `next` as a bfloat16.
#[inline(always)]
fn pack<S: Lanes>(simd: S, value: S::f32s, next: S::f32s) -> S::f32s {
    let half = simd.splat_u32s(0x8000);
    let low = simd.shift_right(simd.add_u32s(simd.bits(simd.sub_f32s(next, value)), half), 16);
    // From a zero, the subtraction would borrow the sign bit and make a NaN.
    let is_tiny = simd.less_than_f32s(simd.abs_f32s(value), simd.splat_f32s(f32::MIN_POSITIVE));
    let value = simd.select_u32s(is_tiny, low, simd.bits(value));
    let high = simd.and_u32s(simd.sub_u32s(simd.add_u32s(value, half), low), simd.splat_u32s(0xffff_0000));
    simd.floats(simd.or_u32s(high, low))
}
