//! Each lane of a vector walks along a run of traces of its own, so a shift in time moves whole vectors and every
//! load is aligned. The search is that of the shader.

use rayon::prelude::*;

use super::{FAINT, FLOOR, MIDWAY, Plan, Weight};
use crate::array::{Array, blank, elements};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

impl Plan {
    pub(super) fn on_cpu(self, runtime: &Runtime, cube: &Array, weights: &[Weight]) -> Result<Array> {
        let (shape, vectors) = ([0, 1, 2].map(|axis| cube.shape()[axis]), Vectors::widest());
        let (samples, mut coherence) = (cube.host::<f32>(runtime)?, blank::<f32>(runtime, &shape)?);
        let longest = weights.len().div_ceil(MOST_LANES * runtime.threads()).min(LONGEST_RUN);
        let (length, mut runs) = (shape[1].div_ceil(shape[1].div_ceil(longest)), Vec::new());
        for (line, output) in coherence.chunks_mut(shape[1] * shape[2]).enumerate() {
            let parts = output.chunks_mut(length * shape[2]).enumerate();
            runs.extend(parts.map(|(run, output)| Run { corner: [line, run * length], output }));
        }
        let cube = Cube { plan: self, shape, samples: elements(&samples), weights };
        runtime.parallel(|| {
            runs.par_chunks_mut(MOST_LANES).try_for_each(|runs| {
                vectors.run(Task { runtime, cube, runs });
                runtime.check_interrupt()
            })
        })?;
        Array::from_shape(&shape, coherence)
    }
}

const MOST_LANES: usize = 16;
const LONGEST_RUN: usize = 16;
/// Results whose windows are found from one pass over their samples.
const SHARED: usize = 7;
/// Results that are searched together, so that their sums stay in the nearest cache.
const SAMPLES_AT_ONCE: usize = 10 * SHARED;

#[derive(Clone, Copy)]
struct Cube<'a> {
    plan: Plan,
    shape: [usize; 3],
    samples: &'a [f32],
    weights: &'a [Weight],
}

/// Neighbouring traces of one line.
struct Run<'a> {
    /// The line and the first trace.
    corner: [usize; 2],
    output: &'a mut [f32],
}

struct Task<'a, 'b> {
    runtime: &'a Runtime,
    cube: Cube<'a>,
    runs: &'a mut [Run<'b>],
}

/// A trace, or a sum of traces, is four series of `pitch`: its values at whole samples and midway after them, and
/// then the energy in the window about each of those. All begin the plan's margin before the first result.
struct Room<'a, S: Lanes> {
    pitch: usize,
    /// The traces around the one in hand, as `[line, trace % side]`.
    bank: &'a mut [S::f32s],
    /// For each line, the sum of its traces along one slope.
    lines: &'a mut [S::f32s],
    /// Two series, and room for the samples that interpolation needs beyond them.
    spare: &'a mut [S::f32s],
    zeros: &'a mut [S::f32s],
    best: &'a mut [S::f32s],
}

impl Kernel for Task<'_, '_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Cube { plan, shape: [_, _, count], .. } = self.cube;
        let [down, across] = plan.radius.map(|radius| 2 * radius + 1);
        let len = count.div_ceil(count.div_ceil(SAMPLES_AT_ONCE)).next_multiple_of(SHARED);
        let pitch = len + 2 * plan.margin();
        let lengths = [down * across * 4 * pitch, down * 4 * pitch, 2 * (pitch + MIDWAY.len()), pitch, len];
        let mut floats = vec![0.0_f32; lengths.iter().sum::<usize>() * S::COUNT + MOST_LANES];
        let skipped = floats.as_ptr().addr().wrapping_neg() / 4 % MOST_LANES;
        let mut free = S::as_mut_simd_f32s(&mut floats[skipped..]).0;
        let [bank, lines, spare, zeros, best] =
            lengths.map(|len| free.split_off_mut(..len).expect("it was counted"));
        let mut room = Room::<S> { pitch, bank, lines, spare, zeros, best };
        for runs in self.runs.chunks_mut(S::COUNT) {
            let traces = runs.iter().map(|run| run.output.len() / count).max().unwrap_or(0);
            for first in (0..count).step_by(len).take_while(|_| self.runtime.check_interrupt().is_ok()) {
                for column in 0..traces + across - 1 {
                    for line in 0..down {
                        room.stage(simd, self.cube, runs, [line, column], first);
                    }
                    let Some(trace) = column.checked_sub(across - 1) else { continue };
                    let mut folds = [0.0; MOST_LANES];
                    for (fold, run) in folds.iter_mut().zip(&*runs) {
                        let bin = self.cube.bin([run.corner[0], run.corner[1] + trace]);
                        *fold = bin.map_or(0.0, |bin| self.cube.weights[bin].fold);
                    }
                    room.search(simd, plan, trace, simd.load(&folds));
                    let best: &[f32] = bytemuck::cast_slice(room.best);
                    for (lane, run) in runs.iter_mut().enumerate() {
                        let Some(output) = run.output.chunks_exact_mut(count).nth(trace) else { continue };
                        for (value, best) in output[first..].iter_mut().zip(best.chunks_exact(S::COUNT)) {
                            *value = if folds[lane] == 0.0 { 0.0 } else { best[lane].min(1.0) };
                        }
                    }
                }
            }
        }
    }
}

impl Cube<'_> {
    fn bin(self, [line, trace]: [usize; 2]) -> Option<usize> {
        (line < self.shape[0] && trace < self.shape[1]).then(|| line * self.shape[1] + trace)
    }
}

/// Where a series of `pitch` begins when it is read so many half samples after `start`.
#[inline(always)]
fn shifted(start: usize, pitch: usize, halves: isize) -> usize {
    (start + (halves & 1) as usize * pitch).wrapping_add_signed(halves >> 1)
}

#[inline(always)]
fn floored<S: Lanes>(simd: S, value: S::f32s) -> S::f32s {
    let is_faint = simd.less_than_f32s(simd.abs_f32s(value), simd.splat_f32s(FAINT));
    simd.select_f32s(is_faint, simd.splat_f32s(0.0), value)
}

/// Fills `output` with the sum of so many series, which begin at `start(0)`, `start(1)` and so on.
#[inline(always)]
fn add_up<S: Lanes>(
    simd: S,
    series: &[S::f32s],
    terms: usize,
    start: impl Fn(usize) -> usize,
    output: &mut [S::f32s],
) {
    let len = output.len();
    let term = |term: usize| &series[start(term)..][..len];
    if terms < 3 {
        output.copy_from_slice(term(0));
    } else {
        for (((sum, &a), &b), &c) in output.iter_mut().zip(term(0)).zip(term(1)).zip(term(2)) {
            *sum = simd.add_f32s(simd.add_f32s(a, b), c);
        }
    }
    for more in if terms < 3 { 1 } else { 3 }..terms {
        for (sum, &value) in output.iter_mut().zip(term(more)) {
            *sum = simd.add_f32s(*sum, value);
        }
    }
}

/// `least` plus the squares of the sum of three series, over `N` windows that start one sample apart.
/// The windows share their middle. Adding each one's ends, and never subtracting, keeps faint events exact.
#[inline(always)]
fn windows<S: Lanes, const N: usize>(
    simd: S,
    series: [&[S::f32s]; 3],
    window: usize,
    least: S::f32s,
) -> [S::f32s; N] {
    let (mut sums, middle) = ([least; N], parts(series, N - 1, window + 1 - N));
    for k in 0..window + 1 - N {
        sums[N - 1] = add_square(simd, middle, k, sums[N - 1]);
    }
    let earlier = parts(series, 0, N - 1);
    for r in (0..N - 1).rev() {
        sums[r] = add_square(simd, earlier, r, sums[r + 1]);
    }
    let (series, mut later) = (parts(series, window, N - 1), simd.splat_f32s(0.0));
    for (k, sum) in sums[1..].iter_mut().enumerate() {
        later = add_square(simd, series, k, later);
        *sum = simd.add_f32s(*sum, later);
    }
    sums
}

/// An array's own `map` is not always inlined, and would hide these lengths from the compiler.
#[inline(always)]
fn parts<T>([a, b, c]: [&[T]; 3], start: usize, len: usize) -> [&[T]; 3] {
    [&a[start..][..len], &b[start..][..len], &c[start..][..len]]
}

#[inline(always)]
fn add_square<S: Lanes>(simd: S, [a, b, c]: [&[S::f32s]; 3], k: usize, sum: S::f32s) -> S::f32s {
    let stacked = simd.add_f32s(simd.add_f32s(a[k], b[k]), c[k]);
    simd.mul_add_e_f32s(stacked, stacked, sum)
}

/// The windows of `SHARED` results from `at` on.
#[inline(always)]
fn shared_windows<S: Lanes>(
    simd: S,
    series: [&[S::f32s]; 3],
    at: usize,
    window: usize,
    least: S::f32s,
) -> [S::f32s; SHARED] {
    if window >= SHARED {
        return windows(simd, parts(series, at, window + SHARED - 1), window, least);
    }
    let mut sums = [least; SHARED];
    for (at, sum) in (at..).zip(&mut sums) {
        [*sum] = windows(simd, parts(series, at, window), window, least);
    }
    sums
}

impl<S: Lanes> Room<'_, S> {
    /// Banks a trace for each run, about the results from sample `first` on. Its `place` is counted from the corner
    /// of the neighbours of the run's first trace.
    #[inline(always)]
    fn stage(&mut self, simd: S, cube: Cube, runs: &[Run], place: [usize; 2], first: usize) {
        let (plan, count, pitch) = (cube.plan, cube.shape[2], self.pitch);
        let (padded, lead) =
            (&mut self.spare[..pitch + 2 * MIDWAY.len() - 1], plan.margin() + MIDWAY.len() - 1);
        padded.fill(simd.splat_f32s(0.0));
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut padded[lead.saturating_sub(first)..]);
        for (lane, run) in runs.iter().enumerate() {
            let bin =
                cube.bin([0, 1].map(|axis| (run.corner[axis] + place[axis]).wrapping_sub(plan.radius[axis])));
            let Some(bin) = bin.filter(|&bin| cube.weights[bin].gain != 0.0) else { continue };
            let (samples, gain) =
                (&cube.samples[bin * count..][first.saturating_sub(lead)..count], cube.weights[bin].gain);
            for (vector, sample) in floats.chunks_exact_mut(S::COUNT).zip(samples) {
                vector[lane] = gain * sample;
            }
        }
        for value in &mut *padded {
            *value = floored(simd, *value);
        }

        let across = 2 * plan.radius[1] + 1;
        let slot = &mut self.bank[(place[0] * across + place[1] % across) * 4 * pitch..][..4 * pitch];
        let (values, energies) = slot.split_at_mut(2 * pitch);
        for (k, near) in padded.windows(2 * MIDWAY.len()).enumerate() {
            let mut midway = simd.splat_f32s(0.0);
            for (tap, weight) in MIDWAY.into_iter().enumerate() {
                midway = simd.mul_add_e_f32s(
                    simd.splat_f32s(weight),
                    simd.add_f32s(near[3 - tap], near[4 + tap]),
                    midway,
                );
            }
            (values[k], values[pitch + k]) = (near[3], floored(simd, midway));
        }
        for (values, energies) in values.chunks_exact(pitch).zip(energies.chunks_exact_mut(pitch)) {
            let (alone, len) = ([values, &*self.zeros, &*self.zeros], pitch - 2 * plan.half);
            for at in (0..len).step_by(SHARED).map(|at| at.min(len - SHARED)) {
                let sums = shared_windows(simd, alone, at, 2 * plan.half + 1, simd.splat_f32s(0.0));
                energies[plan.half + at..][..SHARED].copy_from_slice(&sums);
            }
        }
    }

    /// Fills `best` for one `trace` of each run.
    #[inline(always)]
    fn search(&mut self, simd: S, plan: Plan, trace: usize, folds: S::f32s) {
        let Self { pitch, bank, lines, spare, zeros, best } = self;
        let (pitch, margin, half, floor) = (*pitch, plan.margin(), plan.half, simd.splat_f32s(FLOOR));
        let ([down, across], [rise, run]) = (plan.radius.map(|r| 2 * r + 1), plan.radius.map(|r| r as isize));
        best.fill(simd.splat_f32s(0.0));
        for q in plan.slopes(1) {
            for (number, output) in lines.chunks_exact_mut(pitch).enumerate() {
                let (line, is_energy, phase) = (number / 4, number / 2 % 2, number % 2);
                // A line is read no further than its distance from the middle one shifts it.
                let reach = line.abs_diff(plan.radius[0]) * plan.steps * plan.stride;
                let unread = margin - reach.div_ceil(2) - (1 - is_energy) * half;
                let start = |b: usize| {
                    let series = ((line * across + (trace + b) % across) * 4 + 2 * is_energy) * pitch;
                    shifted(series + unread, pitch, phase as isize + q * (b as isize - run))
                };
                if phase == 0 || reach > 0 {
                    add_up(simd, bank, across, start, &mut output[unread..pitch - unread]);
                }
            }
            for p in plan.slopes(0) {
                let start = |a: usize| shifted(4 * a * pitch + margin - half, pitch, p * (a as isize - rise));
                let energy = 2 * pitch + half;
                let [values, energies]: [[&[S::f32s]; 3]; 2] = if down == 3 {
                    let series = [&lines[start(0)..], &lines[start(1)..], &lines[start(2)..]];
                    [parts(series, 0, best.len() + 2 * half), parts(series, energy, best.len())]
                } else {
                    let (values, energies) = spare.split_at_mut(best.len() + 2 * half);
                    add_up(simd, lines, down, start, values);
                    add_up(simd, &lines[energy..], down, start, &mut energies[..best.len()]);
                    [
                        parts([values, zeros, zeros], 0, best.len() + 2 * half),
                        parts([energies, zeros, zeros], 0, best.len()),
                    ]
                };
                for (at, best) in (0..).step_by(SHARED).zip(best.chunks_exact_mut(SHARED)) {
                    let stacked = shared_windows(simd, values, at, 2 * half + 1, floor);
                    let [a, b, c] = parts(energies, at, SHARED);
                    for r in 0..SHARED {
                        let energy = simd.add_f32s(simd.add_f32s(a[r], b[r]), c[r]);
                        let ratio = simd.div_f32s(stacked[r], simd.mul_add_e_f32s(folds, energy, floor));
                        best[r] = simd.max_f32s(best[r], ratio);
                    }
                }
            }
        }
    }
}
