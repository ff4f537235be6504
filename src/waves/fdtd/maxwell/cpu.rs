//! A step on the CPU: one sweep that updates H and then E a row at a time, so each field crosses memory once.
//!
//! A row of H needs the old E of the rows after it, and a row of E the new H of those before, so the sweep works in
//! place. Each thread has a run of planes. It leaves the E of its first, which the thread before still reads, until
//! all have finished.

use std::ops::Range;

use super::coefficients::Table;
use super::shared::Shared;
use super::{Field, Maxwell, Mode};
use crate::runtime::simd::{Kernel, Lanes, prefetch};
use crate::waves::cores::Cores;
use crate::waves::floats::LINE;

/// Floats of one component in a band of rows. Two planes of such bands fit a core's share of the caches.
const BAND: usize = 32768;
/// Rows between the one that is asked for and the one that is updated.
const AHEAD: usize = 2;

/// How one component advances.
pub struct Update {
    buffer: usize,
    /// Among its field's components.
    number: usize,
    terms: Vec<Term>,
}

/// One difference of the other field in a curl.
#[derive(Clone, Copy)]
struct Term {
    axis: usize,
    buffer: usize,
    scale: f32,
    /// Which of the field's `psi` along that axis is its own.
    memory: usize,
}

pub fn updates(mode: Mode, field: Field, scales: [f32; 3]) -> Vec<Update> {
    let other = if field == Field::Electric { Field::Magnetic } else { Field::Electric };
    let is_flat = mode != Mode::ThreeD;
    let update = |along: usize| {
        let [next, last] = [(along + 1) % 3, (along + 2) % 3];
        let term = |(axis, of, sign, memory): (usize, usize, f32, usize)| {
            let buffer = mode.buffer(other, of).filter(|_| !(is_flat && axis == 1))?;
            Some(Term { axis, buffer, scale: sign * scales[axis], memory: if is_flat { 0 } else { memory } })
        };
        let terms = [(next, last, 1.0, 1), (last, next, -1.0, 0)].into_iter().filter_map(term).collect();
        Some(Update { buffer: mode.buffer(field, along)?, number: mode.number(along), terms })
    };
    (0..3).filter_map(update).collect()
}

pub fn step(scheme: &Maxwell, buffers: &mut [&mut [f32]], cores: Cores) -> bool {
    let buffers: Vec<Shared> = buffers.iter_mut().map(|buffer| Shared::new(buffer)).collect();
    let planes = scheme.rows.size[0];
    let share = planes.div_ceil(cores.threads);
    let starts = || (0..planes).step_by(share);
    let run = |(planes, is_seam): (Range<usize>, bool)| {
        let mut is_finite = true;
        cores.vectors.run(Sweep { scheme, buffers: &buffers, planes, is_seam, is_finite: &mut is_finite });
        is_finite
    };
    let runs = starts().map(|start| (start..planes.min(start + share), false)).collect();
    let seams: Vec<_> = starts().skip(1).map(|start| (start..start + 1, true)).collect();
    cores.all(runs, run) & (seams.is_empty() || cores.all(seams, run))
}

struct Sweep<'a> {
    scheme: &'a Maxwell,
    /// The components, and then the memories.
    buffers: &'a [Shared<'a>],
    planes: Range<usize>,
    /// Whether only E is left to update.
    is_seam: bool,
    is_finite: &'a mut bool,
}

impl Kernel for Sweep<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let [_, rows, cells] = self.scheme.rows.size;
        let zero = simd.splat_f32s(0.0);
        let count = cells.div_ceil(S::COUNT);
        let drain = vec![zero; if self.scheme.coefficients.poles.is_empty() { 0 } else { count }];
        let mut worker =
            Worker { simd, scheme: self.scheme, buffers: self.buffers, count, drain, wild: zero };
        let band = (BAND / cells).max(8);
        for first in (0..rows).step_by(band) {
            for i in self.planes.clone() {
                for j in first..rows.min(first + band) {
                    if !self.is_seam {
                        worker.advance_row(Field::Magnetic, [i, j]);
                    }
                    if self.is_seam || i > self.planes.start || i == 0 {
                        worker.advance_row(Field::Electric, [i, j]);
                    }
                }
            }
        }
        *self.is_finite = bytemuck::cast_slice::<_, f32>(&[worker.wild]).iter().all(|&lane| lane == 0.0);
    }
}

struct Worker<'a, S: Lanes> {
    simd: S,
    scheme: &'a Maxwell,
    buffers: &'a [Shared<'a>],
    /// The vectors in a row.
    count: usize,
    /// What the loss and the poles take from a row.
    drain: Vec<S::f32s>,
    /// Zeros, until a value of E is not finite. One of H spoils its neighbours in E in the same step.
    wild: S::f32s,
}

/// A term's operands along one row.
struct Difference<'a, S: Lanes> {
    here: &'a [S::f32s],
    there: &'a [S::f32s],
    scale: S::f32s,
}

impl<S: Lanes> Difference<'_, S> {
    #[inline(always)]
    fn at(&self, simd: S, vector: usize) -> S::f32s {
        simd.sub_f32s(self.here[vector], self.there[vector])
    }
}

impl<'a, S: Lanes> Worker<'a, S> {
    #[inline(always)]
    fn advance_row(&mut self, field: Field, place: [usize; 2]) {
        for update in &self.scheme.updates[field as usize] {
            match update.terms[..] {
                [one] => self.advance(field, place, update, [one]),
                [one, other] => self.advance(field, place, update, [one, other]),
                _ => unreachable!("a curl has one term or two"),
            }
        }
    }

    #[inline(always)]
    fn factor(&self, table: Table, row: usize, number: usize) -> &'a [S::f32s] {
        let all = &self.scheme.coefficients;
        // Rows of a smooth model each have a block of their own, which comes from memory.
        if table.varies
            && all.blocks.get(row + AHEAD).is_some_and(|&block| block > all.blocks[row + AHEAD - 1])
        {
            let coming = &all.values[all.start(table, row + AHEAD, number)..][..all.width];
            for line in coming.as_chunks::<LINE>().0 {
                prefetch(line.as_ptr());
            }
        }
        &S::as_simd_f32s(&all.values[all.start(table, row, number)..]).0[..self.count]
    }

    #[inline(always)]
    fn difference(&self, field: Field, start: usize, term: Term) -> Difference<'a, S> {
        let (buffer, stride) = (&self.buffers[term.buffer], self.scheme.rows.stride[term.axis]);
        let neighbour = if field == Field::Magnetic { start + stride } else { start - stride };
        // SAFETY: these are of the other field, in this thread's planes or the one next to them. While threads
        // sweep, none writes the E of its first plane or reads H before it; while they close seams, none writes H.
        let (here, there) =
            unsafe { (buffer.read::<S>(start, self.count), buffer.read::<S>(neighbour, self.count)) };
        Difference { here, there, scale: self.simd.splat_f32s(term.scale) }
    }

    /// Vectors of the memories, which must be those of the row that is being updated.
    #[inline(always)]
    fn memories(&self, first: usize, count: usize) -> &'a mut [S::f32s] {
        // SAFETY: a row's memories are used by its update alone, one at a time.
        unsafe { self.buffers[self.buffers.len() - 1].write::<S>(first, count) }
    }

    #[inline(always)]
    fn advance<const N: usize>(
        &mut self,
        field: Field,
        [i, j]: [usize; 2],
        update: &Update,
        terms: [Term; N],
    ) {
        let (simd, scheme, count) = (self.simd, self.scheme, self.count);
        let (start, row) = (scheme.rows.index([i, j, 0]), i * scheme.rows.size[1] + j);
        // SAFETY: the row is this thread's, and no other reads it now: see `difference`.
        let values = unsafe { self.buffers[update.buffer].write::<S>(start, count) };
        let gain = self.factor(scheme.coefficients.gain[field as usize], row, update.number);
        let (first, last) =
            (self.difference(field, start, terms[0]), self.difference(field, start, terms[N - 1]));
        let mut wild = self.wild;
        // The sweep first meets a row of H where it updates it, and a row of E a plane before that.
        let [plane, pitch, _] = scheme.rows.stride;
        let (own, coming) = (&self.buffers[update.buffer], start + AHEAD * pitch + field as usize * plane);
        macro_rules! each {
            (|$vector:ident| $kept:expr) => {
                for $vector in 0..count {
                    if N == 2 {
                        own.prefetch(coming + $vector * S::COUNT);
                    }
                    let mut curl = simd.mul_f32s(first.scale, first.at(simd, $vector));
                    if N == 2 {
                        curl = simd.mul_add_e_f32s(last.scale, last.at(simd, $vector), curl);
                    }
                    let value = simd.mul_add_e_f32s(gain[$vector], curl, $kept);
                    values[$vector] = value;
                    if field == Field::Electric {
                        wild = simd.or_f32s(wild, simd.sub_f32s(value, value));
                    }
                }
            };
        }
        if field == Field::Electric && !self.drain.is_empty() {
            self.relax(values, row, update.number);
            let drain = &self.drain[..count];
            each!(|vector| simd.sub_f32s(values[vector], drain[vector]));
        } else if field == Field::Electric && scheme.coefficients.loss.varies {
            let loss = self.factor(scheme.coefficients.loss, row, update.number);
            each!(|vector| simd.negate_mul_add_e_f32s(loss[vector], values[vector], values[vector]));
        } else {
            each!(|vector| values[vector]);
        }
        self.wild = wild;
        self.absorb(field, [i, j], terms[0], &first, gain, values);
        if N == 2 {
            self.absorb(field, [i, j], terms[N - 1], &last, gain, values);
        }
    }

    /// Advances the poles of a row of E, and fills `drain`.
    #[inline(always)]
    fn relax(&mut self, values: &[S::f32s], row: usize, number: usize) {
        let (simd, count, all) = (self.simd, self.count, &self.scheme.coefficients);
        let (values, loss) = (&values[..count], self.factor(all.loss, row, number));
        for (vector, drain) in self.drain[..count].iter_mut().enumerate() {
            *drain = simd.mul_f32s(loss[vector], values[vector]);
        }
        let in_row = self.scheme.updates[Field::Electric as usize].len() * all.poles.len();
        let first = row * in_row + number * all.poles.len();
        for (pole, &[uptake, release]) in all.poles.iter().enumerate() {
            let (uptake, release) = (self.factor(uptake, row, number), self.factor(release, row, number));
            let start = self.scheme.layers[2].end() + (first + pole) * all.width;
            let (stored, coming) = (self.memories(start, count), start + AHEAD * in_row * all.width);
            for (vector, drain) in self.drain[..count].iter_mut().enumerate() {
                self.buffers[self.buffers.len() - 1].prefetch(coming + vector * S::COUNT);
                let taken = simd.mul_f32s(uptake[vector], values[vector]);
                let change = simd.negate_mul_add_e_f32s(release[vector], stored[vector], taken);
                stored[vector] = simd.add_f32s(stored[vector], change);
                *drain = simd.add_f32s(*drain, change);
            }
        }
    }

    /// Adds what the PML makes of one term to a row that has been updated without it.
    #[inline(always)]
    fn absorb(
        &self,
        field: Field,
        mut place: [usize; 2],
        term: Term,
        difference: &Difference<S>,
        gain: &[S::f32s],
        values: &mut [S::f32s],
    ) {
        let (simd, count, layers) = (self.simd, self.count, &self.scheme.layers[term.axis]);
        macro_rules! stretch {
            ($vector:expr, $psi:expr, $decay:expr, $uptake:expr) => {{
                let taken = simd.mul_f32s($uptake, difference.at(simd, $vector));
                let psi = simd.mul_add_e_f32s($decay, $psi, taken);
                $psi = psi;
                let weight = simd.mul_f32s(gain[$vector], difference.scale);
                values[$vector] = simd.mul_add_e_f32s(weight, psi, values[$vector]);
            }};
        }
        if term.axis == 2 {
            let (decay, uptake) = layers.profile(field);
            let (decay, uptake) = (&S::as_simd_f32s(decay).0[..count], &S::as_simd_f32s(uptake).0[..count]);
            let first = layers.memory(place, field, term.memory);
            let memories = self.memories(first, layers.size[2] / S::COUNT);
            for line in [0, LINE] {
                self.buffers[self.buffers.len() - 1].prefetch(first + 4 * AHEAD * layers.size[2] + line);
            }
            let [start, skipped] = [layers.gap[0] / S::COUNT, layers.gap[1] / S::COUNT];
            for vector in 0..start.min(count) {
                stretch!(vector, memories[vector], decay[vector], uptake[vector]);
            }
            for vector in start + skipped..count {
                stretch!(vector, memories[vector - skipped], decay[vector], uptake[vector]);
            }
        } else if let Some(slot) = layers.slot(place[term.axis]) {
            let ((decay, uptake), cell) = (layers.profile(field), place[term.axis]);
            let (decay, uptake) = (simd.splat_f32s(decay[cell]), simd.splat_f32s(uptake[cell]));
            place[term.axis] = slot;
            let first = layers.memory(place, field, term.memory);
            let (memories, coming) = (self.memories(first, count), first + 4 * AHEAD * layers.size[2]);
            for vector in 0..count {
                self.buffers[self.buffers.len() - 1].prefetch(coming + vector * S::COUNT);
                stretch!(vector, memories[vector], decay, uptake);
            }
        }
    }
}
