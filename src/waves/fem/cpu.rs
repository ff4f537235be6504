//! A step on the CPU. fem.wgsl and fem_general.wgsl have the equations, and `patches` and `tables` the layout.
//!
//! A patch's values are gathered into rows with one element in each lane, so that all arithmetic is on vectors.

use std::array::from_fn;

use super::patches::{Patch, WIDTH};
use super::shape::{NODES, Order};
use super::tables::{Format, Row, Tables};
use crate::runtime::simd::{Kernel, Lanes};
use crate::waves::cores::Cores;
use crate::waves::floats::LINE;

/// A place among a patch's shared nodes has ten bits.
const PLACES: usize = 1 << 10;

/// A value for each node of each element. A block of general elements may end past the last.
type Rows = [[f32; WIDTH + LINE]; NODES];

pub fn step(tables: &Tables, buffers: &mut [&mut [f32]], cores: Cores) -> bool {
    let [now, next, memory, ..] = buffers else { unreachable!("the outline lists these buffers") };
    let (now, mut next, mut memory) = (&**now, &mut **next, memory.as_chunks_mut().0);
    let share = tables.patches.len().div_ceil(if cores.threads == 1 { 1 } else { 4 * cores.threads });
    let mut parts = Vec::new();
    for (patches, elements) in tables.patches.chunks(share).zip(tables.elements.chunks(share)) {
        let (next, memory) = take(&mut next, &mut memory, patches, tables.format);
        parts.push(Part { tables, patches, elements, now, next, memory });
    }
    cores.all(parts, |part| {
        let mut is_finite = true;
        cores.vectors.run((part, &mut is_finite));
        is_finite
    })
}

/// Splits off what the first few patches write.
#[inline(always)]
fn take<'a>(
    next: &mut &'a mut [f32],
    memory: &mut &'a mut [Row],
    patches: &[Patch],
    format: Format,
) -> (&'a mut [f32], &'a mut [Row]) {
    let unknowns: usize = patches.iter().map(|patch| patch.unknowns().len()).sum();
    let blocks: usize = patches.iter().map(|patch| (patch.generals as usize).div_ceil(LINE)).sum();
    let rows = blocks * format.state_rows();
    (next.split_off_mut(..unknowns).unwrap_or_default(), memory.split_off_mut(..rows).unwrap_or_default())
}

struct Part<'a> {
    tables: &'a Tables,
    patches: &'a [Patch],
    elements: &'a [[[u32; WIDTH]; 6]],
    now: &'a [f32],
    /// It holds the last step's values until they are replaced.
    next: &'a mut [f32],
    memory: &'a mut [Row],
}

#[repr(align(64))]
struct Scratch {
    shared: [f32; PLACES],
    sums: [f32; PLACES],
    values: Rows,
    forces: Rows,
}

impl Kernel for (Part<'_>, &mut bool) {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        *self.1 = match self.0.tables.format.order {
            Order::Linear => self.0.sweep::<3>(),
            Order::Quadratic => self.0.sweep::<NODES>(),
        };
    }
}

impl Part<'_> {
    /// For elements of `N` nodes.
    #[inline(always)]
    fn sweep<const N: usize>(mut self) -> bool {
        let rows = [[0.0; WIDTH + LINE]; NODES];
        let scratch = &mut Scratch { shared: [0.0; PLACES], sums: [0.0; PLACES], values: rows, forces: rows };
        let (tables, mut is_finite) = (self.tables, true);
        for (patch, elements) in self.patches.iter().zip(self.elements) {
            let (next, memory) =
                take(&mut self.next, &mut self.memory, std::slice::from_ref(patch), tables.format);
            scratch.gather::<N>(patch, &tables.links, elements, self.now);
            scratch.straight::<N>(elements);
            let blocks = &tables.generals[patch.first_block as usize * tables.format.table_rows()..];
            let blocks =
                blocks.chunks(tables.format.table_rows()).zip(memory.chunks_mut(tables.format.state_rows()));
            for (block, (numbers, state)) in blocks.enumerate() {
                scratch.general::<N>(
                    patch.first_general as usize + block * LINE,
                    numbers,
                    state,
                    tables.format,
                );
            }
            scratch.scatter::<N>(patch, elements);
            is_finite &= advance(patch, &tables.scales, &scratch.sums, &self.now[patch.unknowns()], next);
        }
        is_finite
    }
}

impl Scratch {
    #[inline(always)]
    fn gather<const N: usize>(
        &mut self,
        patch: &Patch,
        links: &[u32],
        elements: &[[u32; WIDTH]; 6],
        now: &[f32],
    ) {
        let (own, own_centres) = now[patch.unknowns()].split_at(patch.owned as usize);
        let (borrowed, centres) =
            links[(patch.links + patch.corners) as usize..].split_at(patch.borrowed as usize);
        self.shared[..own.len()].copy_from_slice(own);
        for (value, &node) in self.shared[own.len()..].iter_mut().zip(borrowed) {
            *value = now[node as usize];
        }
        for (k, words) in elements[..3].iter().enumerate() {
            for (lane, &word) in words.iter().enumerate() {
                self.values[k][lane] = self.shared[word as usize % PLACES];
                if N == NODES {
                    self.values[3 + k][lane] = self.shared[(word >> 10) as usize % PLACES];
                }
            }
        }
        if N == NODES {
            self.values[6][..own_centres.len()].copy_from_slice(own_centres);
            for (value, &node) in
                self.values[6][own_centres.len()..patch.elements as usize].iter_mut().zip(centres)
            {
                *value = now[node as usize];
            }
        }
    }

    #[inline(always)]
    fn straight<const N: usize>(&mut self, elements: &[[u32; WIDTH]; 6]) {
        let [.., first, second, third] = elements;
        for lane in 0..WIDTH {
            let tensions =
                [f32::from_bits(first[lane]), f32::from_bits(second[lane]), f32::from_bits(third[lane])];
            let mut values = [0.0; NODES];
            for (value, row) in values.iter_mut().zip(&self.values) {
                *value = row[lane];
            }
            let forces = if N == NODES { quadratic(tensions, values) } else { linear(tensions, values) };
            for (row, force) in self.forces[..N].iter_mut().zip(forces) {
                row[lane] = force;
            }
        }
    }

    /// Adds the forces of one block of general elements, from lane `first` on.
    #[inline(always)]
    fn general<const N: usize>(&mut self, first: usize, numbers: &[Row], state: &mut [Row], format: Format) {
        let slopes = const { &(if N == NODES { Order::Quadratic } else { Order::Linear }).slope_table() };
        let (last, memories) = state.split_at_mut(N - 1);
        let (viscosity, creep) = (numbers[0], numbers[1]);
        let row = |node: usize| -> Row { *self.values[node][first..].first_chunk().unwrap_or(&[0.0; LINE]) };
        let (mut values, mut forces, base) = ([[0.0; LINE]; N], [[0.0; LINE]; N], row(0));
        for node in 1..N {
            let (own, before) = (row(node), last[node - 1]);
            let rise = lanes(|i| own[i] - base[i]);
            values[node] = lanes(|i| rise[i] + viscosity[i] * (rise[i] - before[i]));
            last[node - 1] = rise;
        }
        let points = numbers[2..].as_chunks::<6>().0.iter().zip(memories.chunks_mut(format.filters()));
        for (([xp, xq, yp, yq, rate_x, rate_y], memories), slopes) in points.zip(slopes) {
            let (mut p, mut q) = ([0.0; LINE], [0.0; LINE]);
            for node in 1..N {
                p = lanes(|i| p[i] + slopes[node][0] * values[node][i]);
                q = lanes(|i| q[i] + slopes[node][1] * values[node][i]);
            }
            let mut x = filter(lanes(|i| xp[i] * p[i] + xq[i] * q[i]), rate_y, rate_x, &mut memories[0]);
            let mut y = filter(lanes(|i| yp[i] * p[i] + yq[i] * q[i]), rate_x, rate_y, &mut memories[1]);
            if format.creeps {
                x = filter(x, &[0.0; LINE], &creep, &mut memories[2]);
                y = filter(y, &[0.0; LINE], &creep, &mut memories[3]);
            }
            let (p, q) = (lanes(|i| xp[i] * x[i] + yp[i] * y[i]), lanes(|i| xq[i] * x[i] + yq[i] * y[i]));
            for node in 1..N {
                forces[node] = lanes(|i| forces[node][i] + slopes[node][0] * p[i] + slopes[node][1] * q[i]);
            }
        }
        for node in 1..N {
            forces[0] = lanes(|i| forces[0][i] - forces[node][i]);
        }
        for (row, forces) in self.forces.iter_mut().zip(forces) {
            for (sum, force) in row[first..first + LINE].iter_mut().zip(forces) {
                *sum += force;
            }
        }
    }

    /// Leaves the force on each of the patch's unknowns in `sums`.
    #[inline(always)]
    fn scatter<const N: usize>(&mut self, patch: &Patch, elements: &[[u32; WIDTH]; 6]) {
        let (owned, centres) = (patch.owned as usize, patch.centres as usize);
        self.sums[..owned + patch.borrowed as usize].fill(0.0);
        for (k, words) in elements[..3].iter().enumerate() {
            for (lane, &word) in words[..patch.elements as usize].iter().enumerate() {
                self.sums[word as usize % PLACES] += self.forces[k][lane];
                if N == NODES {
                    self.sums[(word >> 10) as usize % PLACES] += self.forces[3 + k][lane];
                }
            }
        }
        self.sums[owned..owned + centres].copy_from_slice(&self.forces[6][..centres]);
    }
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Row {
    let mut row = [0.0; LINE];
    for (lane, place) in row.iter_mut().enumerate() {
        *place = value(lane);
    }
    row
}

/// `(s + above) / (s + below)` by the trapezoidal rule, with both rates times `dt / 2`.
#[inline(always)]
fn filter(input: Row, above: &Row, below: &Row, memory: &mut Row) -> Row {
    let change = lanes(|i| (memory[i] + (above[i] - below[i]) * input[i]) / (1.0 + below[i]));
    *memory = lanes(|i| 2.0 * change[i] - memory[i]);
    lanes(|i| input[i] + change[i])
}

#[inline(always)]
fn linear(tensions: [f32; 3], u: [f32; NODES]) -> [f32; NODES] {
    let [a, b, c] = [tensions[0] * (u[1] - u[2]), tensions[1] * (u[2] - u[0]), tensions[2] * (u[0] - u[1])];
    [c - b, a - c, b - a, 0.0, 0.0, 0.0, 0.0]
}

#[inline(always)]
fn quadratic(tensions: [f32; 3], u: [f32; NODES]) -> [f32; NODES] {
    const AROUND: [[usize; 3]; 3] = [[0, 1, 2], [1, 2, 0], [2, 0, 1]];
    let bulges: [f32; 3] = from_fn(|k| 2.0 * ((u[3 + k] - u[AROUND[k][1]]) + (u[3 + k] - u[AROUND[k][2]])));
    let bubble =
        9.0 * ((u[6] - u[0]) + (u[6] - u[1]) + (u[6] - u[2])) - 3.0 * (bulges[0] + bulges[1] + bulges[2]);
    let (mut forces, mut on_bulges, mut on_bubble) = ([0.0; NODES], [0.0; 3], 0.0);
    for [k, i, j] in AROUND {
        let (drop, twist) = (u[i] - u[j], bulges[j] - bulges[i]);
        let pull = tensions[k] * (drop + twist * (1.0 / 3.0));
        let on_twist = tensions[k] * (drop * (1.0 / 3.0) + twist * (1.0 / 6.0));
        forces[i] += pull;
        forces[j] -= pull;
        on_bulges[i] -= on_twist;
        on_bulges[j] += on_twist;
        on_bulges[k] += tensions[k] * (bulges[k] * (1.0 / 6.0) + bubble * (1.0 / 30.0));
        on_bubble += tensions[k] * (bulges[k] * (1.0 / 30.0) + bubble * (1.0 / 90.0));
    }
    for k in 0..3 {
        forces[3 + k] = 4.0 * on_bulges[k] - 12.0 * on_bubble;
    }
    for [k, i, j] in AROUND {
        forces[k] -= 0.5 * (forces[3 + i] + forces[3 + j]) + 9.0 * on_bubble;
    }
    forces[6] = 27.0 * on_bubble;
    forces
}

/// Says whether every new value is finite.
#[inline(always)]
fn advance(patch: &Patch, scales: &[f32], forces: &[f32], now: &[f32], next: &mut [f32]) -> bool {
    let count = next.len();
    let (gains, forces, now) = (&scales[patch.first as usize..][..count], &forces[..count], &now[..count]);
    if patch.damping == 0 {
        for i in 0..count {
            next[i] = now[i] + ((now[i] - next[i]) - gains[i] * forces[i]);
        }
    } else {
        let (keeps, springs) = scales[patch.damping as usize..][..2 * count].split_at(count);
        for i in 0..count {
            next[i] = now[i] + (keeps[i] * (now[i] - next[i]) - springs[i] * now[i] - gains[i] * forces[i]);
        }
    }
    next.iter().fold(true, |all, value| all & value.is_finite())
}
