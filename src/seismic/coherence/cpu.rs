//! Vectors run along time. Every stage is a sum of shifted series, and a task is a run of traces in one line.

use rayon::prelude::*;

use super::{FAINT, FLOOR, MIDWAY, Plan, Weight};
use crate::array::{Array, blank, elements};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

const TRACES_IN_A_TASK: usize = 32;
/// Results that are searched together, so that their sums stay in the nearest cache.
const SAMPLES_AT_ONCE: usize = 384;
/// Vectors that are summed side by side.
const WAYS: usize = 4;
/// The floats of that many of the widest vectors. A stage may run past its end by less.
const BLOCK: usize = WAYS * 16;

impl Plan {
    pub(super) fn on_cpu(self, runtime: &Runtime, cube: &Array, weights: &[Weight]) -> Result<Array> {
        let (shape, vectors) = ([0, 1, 2].map(|axis| cube.shape()[axis]), Vectors::widest());
        let (samples, mut coherence) = (cube.host::<f32>(runtime)?, blank::<f32>(runtime, &shape)?);
        let (samples, mut tasks) = (elements(&samples), Vec::new());
        for (line, output) in coherence.chunks_mut(shape[1] * shape[2]).enumerate() {
            let runs = output.chunks_mut(TRACES_IN_A_TASK * shape[2]).enumerate();
            tasks.extend(runs.map(|(run, output)| ([line, run * TRACES_IN_A_TASK], output)));
        }
        runtime.parallel(|| {
            tasks.into_par_iter().try_for_each_init(Room::default, |room, (corner, output)| {
                vectors.run(Task { runtime, plan: self, shape, samples, weights, corner, output, room });
                runtime.check_interrupt()
            })
        })?;
        Array::from_shape(&shape, coherence)
    }
}

/// A trace, or a sum of traces, is four series: its values at whole samples and midway after them, and then the
/// energy in the window about each of those.
#[derive(Default)]
struct Room {
    /// The traces around the one in hand, as `[line, trace % side]`, with the plan's margins.
    bank: Vec<f32>,
    /// For each line, the sum of its traces along one slope.
    lines: Vec<f32>,
    squares: Vec<f32>,
    triples: Vec<f32>,
    best: Vec<f32>,
    starts: Vec<usize>,
}

struct Task<'a> {
    runtime: &'a Runtime,
    plan: Plan,
    shape: [usize; 3],
    samples: &'a [f32],
    weights: &'a [Weight],
    /// The line and the trace of the first result.
    corner: [usize; 2],
    output: &'a mut [f32],
    room: &'a mut Room,
}

/// The sums of `WAYS` vectors of the series that begin at `starts`.
#[inline(always)]
fn sum_at<S: Lanes>(simd: S, series: &[f32], starts: &[usize], at: usize) -> [S::f32s; WAYS] {
    let mut sums = [simd.splat_f32s(0.0); WAYS];
    for start in starts {
        let values = &series[start + at..][..WAYS * S::COUNT];
        for (way, sum) in sums.iter_mut().enumerate() {
            *sum = simd.add_f32s(*sum, simd.load(&values[way * S::COUNT..]));
        }
    }
    sums
}

/// Fills the first `len` of `output` with the sum of the series that begin at `starts`, or with its square.
#[inline(always)]
fn add_up<S: Lanes, const SQUARED: bool>(
    simd: S,
    series: &[f32],
    starts: &[usize],
    output: &mut [f32],
    len: usize,
) {
    for at in (0..len).step_by(WAYS * S::COUNT) {
        let output = &mut output[at..][..WAYS * S::COUNT];
        for (way, sum) in sum_at(simd, series, starts, at).into_iter().enumerate() {
            simd.store(&mut output[way * S::COUNT..], if SQUARED { simd.mul_f32s(sum, sum) } else { sum });
        }
    }
}

/// Where a series of `pitch` begins when it is read so many half samples after `start`.
#[inline(always)]
fn shifted(start: usize, pitch: usize, halves: isize) -> usize {
    (start + (halves & 1) as usize * pitch).wrapping_add_signed(halves >> 1)
}

impl Kernel for Task<'_> {
    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let (plan, count) = (self.plan, self.shape[2]);
        let [down, across] = plan.radius.map(|radius| 2 * radius + 1);
        let pitch = (count + 2 * plan.margin()).next_multiple_of(BLOCK) + BLOCK;
        let room = &mut *self.room;
        room.bank.resize(down * across * 4 * pitch, 0.0);
        room.lines.resize(down * 4 * self.plan.span(), 0.0);
        for series in [&mut room.squares, &mut room.triples, &mut room.best] {
            series.resize(pitch + 2 * plan.half + BLOCK, 0.0);
        }
        let at_once = count.div_ceil(count.div_ceil(SAMPLES_AT_ONCE)).next_multiple_of(BLOCK);
        for column in 0..self.output.len() / count + across - 1 {
            for line in 0..down {
                self.stage(simd, [line, column], pitch);
            }
            let Some(trace) = column.checked_sub(across - 1) else { continue };
            let fold = self.weights[self.corner[0] * self.shape[1] + self.corner[1] + trace].fold;
            if fold == 0.0 || self.runtime.check_interrupt().is_err() {
                self.output[trace * count..][..count].fill(0.0);
                continue;
            }
            for first in (0..count).step_by(at_once) {
                let len = at_once.min(count - first);
                self.room.search(simd, plan, [trace, first, len], pitch, fold);
                self.output[trace * count + first..][..len].copy_from_slice(&self.room.best[..len]);
            }
        }
    }
}

impl Plan {
    /// The room for one series of a line's sum.
    fn span(self) -> usize {
        (SAMPLES_AT_ONCE + 2 * (self.half + self.shift(0))).next_multiple_of(BLOCK) + BLOCK
    }
}

impl Task<'_> {
    /// Puts a trace in the bank. Its `place` is counted from the corner of the first result's neighbours.
    #[inline(always)]
    fn stage<S: Lanes>(&mut self, simd: S, place: [usize; 2], pitch: usize) {
        let (plan, [lines, traces, count], room) = (self.plan, self.shape, &mut *self.room);
        let across = 2 * plan.radius[1] + 1;
        let slot = &mut room.bank[(place[0] * across + place[1] % across) * 4 * pitch..][..4 * pitch];
        let [line, trace] =
            [0, 1].map(|axis| (self.corner[axis] + place[axis]).wrapping_sub(plan.radius[axis]));
        let gain =
            if line < lines && trace < traces { self.weights[line * traces + trace].gain } else { 0.0 };
        slot.fill(0.0);
        if gain == 0.0 {
            return;
        }
        let (values, energies) = slot.split_at_mut(2 * pitch);
        let (whole, midway) = values.split_at_mut(pitch);
        let (margin, len) = (plan.margin(), count + 2 * plan.margin());
        let floored = |value: f32| if value.abs() < FAINT { 0.0 } else { value };
        for (value, sample) in
            whole[margin..].iter_mut().zip(&self.samples[(line * traces + trace) * count..][..count])
        {
            *value = floored(gain * sample);
        }
        let padded = &mut room.squares[..len + 2 * MIDWAY.len()];
        padded[..MIDWAY.len() - 1].fill(0.0);
        padded[MIDWAY.len() - 1..].copy_from_slice(&whole[..len + MIDWAY.len() + 1]);
        for (value, near) in midway.iter_mut().zip(padded.windows(2 * MIDWAY.len())) {
            let pair = |k: usize| MIDWAY[k] * (near[3 - k] + near[4 + k]);
            *value = floored(pair(0) + pair(1) + pair(2) + pair(3));
        }
        room.starts.clear();
        room.starts.extend(0..=2 * plan.half);
        for (values, energies) in values.chunks_exact(pitch).zip(energies.chunks_exact_mut(pitch)) {
            for (square, value) in room.squares.iter_mut().zip(values) {
                *square = value * value;
            }
            add_up::<S, false>(
                simd,
                &room.squares,
                &room.starts,
                &mut energies[plan.half..],
                len - 2 * plan.half,
            );
        }
    }
}

impl Room {
    /// Fills `best` with `len` results of a `trace`, from sample `first` on.
    #[inline(always)]
    fn search<S: Lanes>(
        &mut self,
        simd: S,
        plan: Plan,
        [trace, first, len]: [usize; 3],
        pitch: usize,
        fold: f32,
    ) {
        let Self { bank, lines, squares, triples, best, starts } = self;
        let [down, across] = plan.radius.map(|radius| 2 * radius + 1);
        let ([rise, run], span, half) = (plan.radius.map(|radius| radius as isize), plan.span(), plan.half);
        // A window is summed as threes, and the one or two samples that are left.
        let threes = Vec::from_iter((0..(2 * half + 1) / 3).map(|three| 3 * three));
        let ones = Vec::from_iter(3 * threes.len()..=2 * half);
        let (fold, floor, one) = (simd.splat_f32s(fold), simd.splat_f32s(FLOOR), simd.splat_f32s(1.0));
        best[..len.next_multiple_of(BLOCK)].fill(0.0);
        for q in plan.slopes(1) {
            for (number, output) in lines.chunks_exact_mut(span).enumerate() {
                let (line, is_energy, phase) = (number / 4, number / 2 % 2, number % 2);
                // A line is read no further than its distance from the middle one shifts it.
                let reach = line.abs_diff(plan.radius[0]) * plan.steps * plan.stride;
                if phase == 1 && reach == 0 {
                    continue;
                }
                let unread = is_energy * half + plan.shift(0) - reach.div_ceil(2);
                starts.clear();
                starts.extend((0..across).map(|b| {
                    let series = ((line * across + (trace + b) % across) * 4 + 2 * is_energy) * pitch;
                    shifted(
                        series + first + plan.shift(1) + unread,
                        pitch,
                        phase as isize + q * (b as isize - run),
                    )
                }));
                let len = len + 2 * (half + plan.shift(0) - unread);
                add_up::<S, false>(simd, bank, starts, &mut output[unread..], len);
            }
            for p in plan.slopes(0) {
                starts.clear();
                starts.extend(
                    (0..down).map(|a| shifted(4 * a * span + plan.shift(0), span, p * (a as isize - rise))),
                );
                add_up::<S, true>(simd, lines, starts, squares, len + 2 * half);
                add_up::<S, false>(simd, squares, &[0, 1, 2], triples, len + 2 * half);
                for at in (0..len).step_by(WAYS * S::COUNT) {
                    let (most, rest) = (sum_at(simd, triples, &threes, at), sum_at(simd, squares, &ones, at));
                    let energies = sum_at(simd, lines, starts, at + 2 * span + half);
                    let best = &mut best[at..][..WAYS * S::COUNT];
                    for way in 0..WAYS {
                        let stacked = simd.add_f32s(simd.add_f32s(most[way], rest[way]), floor);
                        let ratio = simd.div_f32s(stacked, simd.mul_add_f32s(fold, energies[way], floor));
                        let best = &mut best[way * S::COUNT..];
                        simd.store(best, simd.max_f32s(simd.load(best), simd.min_f32s(ratio, one)));
                    }
                }
            }
        }
    }
}
