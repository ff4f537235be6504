//! The factors of the update on every edge and face, in rows along z that are stored once however often they recur.
//!
//! With `s = sigma dt / (2 eps0)`, `b = delta dt / (2 tau + dt)` for each pole, and `D = eps_r + s + sum(b)`:
//!
//! ```text
//! magnetic gain = dt / (mu0 mu_r d)      electric gain = dt / (eps0 D d)      loss = 2 s / D
//! release = 2 dt / (2 tau + dt)          uptake = (2 - release) b / D
//! ```
//!
//! where `d` is the least spacing. A layered model has a few rows, which stay in cache, and a smooth one streams
//! them. Neither needs a gather.

use std::collections::HashMap;

use rayon::prelude::*;

use super::media::{Media, Pole, combine};
use super::{EPS0, Field, MU0, Mode};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::waves::fdtd::{Grid, Material};
use crate::waves::floats::{Floats, LINE};

/// One factor. If it varies, each block has a row of it for each component; if not, all share one row.
#[derive(Clone, Copy)]
pub struct Table {
    pub first: usize,
    pub varies: bool,
}

pub struct Coefficients {
    /// The shared rows, and then the blocks.
    pub values: Floats,
    /// Of a row.
    pub width: usize,
    /// For each row of the padded grid, the rows of `values` that lie between the first block and its own.
    pub blocks: Vec<u32>,
    /// By [`Field`].
    pub gain: [Table; 2],
    pub loss: Table,
    /// Uptake and release.
    pub poles: Vec<[Table; 2]>,
}

pub struct Recipe<'a> {
    pub grid: &'a Grid,
    pub media: &'a Media,
    pub mode: Mode,
    pub dt: f64,
    /// The least spacing, in metres.
    pub cell: f64,
}

impl Coefficients {
    /// `check_room` is told the floats that will be stored.
    pub fn new(runtime: &Runtime, recipe: &Recipe, check_room: impl Fn(usize) -> Result<()>) -> Result<Self> {
        let Recipe { grid, media, mode, dt, cell } = *recipe;
        let width = grid.padded()[2].next_multiple_of(LINE);
        let mut constants = vec![(dt / (MU0 * f64::from(media.mu_r.least) * cell)) as f32, 0.0];
        constants.extend(media.poles.iter().map(|pole| release(pole.tau.least, dt)));
        let mut block = 0;
        let mut table = |field, shared: Option<usize>| match shared {
            Some(first) => Table { first, varies: false },
            None => {
                let first = constants.len() + block;
                block += mode.axes(field).len();
                Table { first, varies: true }
            }
        };
        let gain =
            [table(Field::Magnetic, media.mu_r.is_uniform().then_some(0)), table(Field::Electric, None)];
        let loss = table(Field::Electric, (media.sigma.most == 0.0).then_some(1));
        let of_pole = |(pole, row): (&Pole, usize)| {
            [None, pole.tau.is_uniform().then_some(row)].map(|shared| table(Field::Electric, shared))
        };
        let poles: Vec<_> = media.poles.iter().zip(2..).map(of_pole).collect();

        let (kinds, examples) = recipe.sort_rows();
        let length = (constants.len() + examples.len() * block) * width;
        check_room(length + kinds.len())?;
        let mut values = Floats::blank(runtime, length)?;
        let (shared, blocks) = values.split_at_mut(constants.len() * width);
        shared.chunks_mut(width).zip(&constants).for_each(|(row, &constant)| row.fill(constant));
        let fill = |(block, &place): (&mut [f32], &[usize; 2])| {
            block.fill(0.0);
            let mut put = |table: Table, number: usize, values: &[f32]| {
                if table.varies {
                    block[(table.first - constants.len() + number) * width..][..values.len()]
                        .copy_from_slice(values);
                }
            };
            for (number, &axis) in mode.axes(Field::Magnetic).iter().enumerate().filter(|_| gain[0].varies) {
                put(gain[0], number, &recipe.on_faces(place, axis));
            }
            for (number, &axis) in mode.axes(Field::Electric).iter().enumerate() {
                let tables = [gain[1], loss].into_iter().chain(poles.iter().flatten().copied());
                tables.zip(recipe.on_edges(place, axis)).for_each(|(table, row)| put(table, number, &row));
            }
            runtime.check_interrupt()
        };
        runtime.parallel(|| blocks.par_chunks_mut(block * width).zip(&examples).try_for_each(fill))?;
        let blocks = kinds.into_iter().map(|kind| kind * block as u32).collect();
        Ok(Self { values, width, blocks, gain, loss, poles })
    }

    /// Where a factor starts in `values`, for a row of the grid and the `number`-th component of a field.
    #[inline(always)]
    pub fn start(&self, table: Table, row: usize, number: usize) -> usize {
        (table.first + if table.varies { self.blocks[row] as usize + number } else { 0 }) * self.width
    }
}

fn release(tau: f32, dt: f64) -> f32 {
    (2.0 * dt / (2.0 * f64::from(tau) + dt)) as f32
}

impl Recipe<'_> {
    /// The kind of each row of the padded grid, by the four rows of cells around it, and an example of each kind.
    fn sort_rows(&self) -> (Vec<u32>, Vec<[usize; 2]>) {
        let (grid, [nx, ny, _]) = (self.grid, self.grid.padded());
        let original = |i: Option<usize>, j: Option<usize>| {
            let row = grid.nearest(0, i?) * grid.shape[1] + grid.nearest(1, j?);
            Some(self.media.originals[row])
        };
        let (mut known, mut examples, mut last) = (HashMap::new(), Vec::new(), None);
        let kind = |row: usize| {
            let (i, j) = (row / ny, row % ny);
            let around =
                [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[a, b]| original(i.checked_sub(a), j.checked_sub(b)));
            let repeated = last.filter(|&(before, _)| before == around).map(|(_, kind)| kind);
            let kind = repeated.unwrap_or_else(|| {
                *known.entry(around).or_insert_with(|| {
                    examples.push([i, j]);
                    examples.len() as u32 - 1
                })
            });
            last = Some((around, kind));
            kind
        };
        ((0..nx * ny).map(kind).collect(), examples)
    }

    /// Along a row of the padded grid, the mean over each cell and those before it on the axes `across`.
    /// `add` adds a share of one of the model's rows to a sum.
    fn mean(
        &self,
        [i, j]: [usize; 2],
        across: [bool; 3],
        add: impl Fn(&mut [f32], [usize; 2], f32),
    ) -> Vec<f32> {
        let grid = self.grid;
        let [before, cells] = [grid.pml[2][0], grid.shape[2]];
        let mut row = vec![0.0; grid.padded()[2] + 1];
        let [along_x, along_y] = [0, 1].map(|axis| 1 + usize::from(across[axis]));
        for (a, b) in (0..along_x).flat_map(|a| (0..along_y).map(move |b| (a, b))) {
            let place = [grid.nearest(0, i.saturating_sub(a)), grid.nearest(1, j.saturating_sub(b))];
            add(&mut row[1 + before..][..cells], place, 1.0 / (along_x * along_y) as f32);
        }
        let [first, last] = [row[1 + before], row[before + cells]];
        row[..=before].fill(first);
        row[1 + before + cells..].fill(last);
        match across[2] {
            true => row.iter().zip(&row[1..]).map(|(above, below)| 0.5 * above + 0.5 * below).collect(),
            false => row.split_off(1),
        }
    }

    /// The magnetic gain. The flux through a face is continuous, so it is `1 / mu_r` that is averaged.
    fn on_faces(&self, place: [usize; 2], axis: usize) -> Vec<f32> {
        let vacuum = (self.dt / (MU0 * self.cell)) as f32;
        self.mean(place, [0, 1, 2].map(|other| other == axis), |sum, [i, j], share| {
            combine(sum, self.media.mu_r.row(i, j), |sum, mu| sum + share * vacuum / mu);
        })
    }

    /// The electric gain, the loss, and each pole's uptake and release.
    fn on_edges(&self, place: [usize; 2], axis: usize) -> Vec<Vec<f32>> {
        let (media, length) = (self.media, self.grid.padded()[2]);
        let across = [0, 1, 2].map(|other| other != axis && self.grid.used_axes().contains(&other));
        let mean = |material: &Material| match material.is_uniform() {
            true => vec![material.least; length],
            false => self.mean(place, across, |sum, [i, j], share| {
                combine(sum, material.row(i, j), |sum, value| sum + share * value);
            }),
        };
        let (mut total, mut loss) = (mean(&media.eps_r), mean(&media.sigma));
        let per_siemens = (self.dt / EPS0) as f32;
        // Past this a conductor is perfect to rounding, and the sum could overflow.
        combine(&mut loss, &[per_siemens], |sigma, factor| (sigma * factor).min(1e30));
        combine(&mut total, &loss, |total, loss| total + 0.5 * loss);
        let mut poles = Vec::new();
        for Pole { delta, tau } in &media.poles {
            let (mut uptake, mut rate) = (mean(delta), vec![release(tau.least, self.dt); length]);
            if !tau.is_uniform() {
                // Weighting by delta keeps the mean's loss at low frequencies, and ignores cells without the pole.
                rate = self.mean(place, across, |sum, [i, j], share| {
                    let mut moments = tau.row(i, j).to_vec();
                    combine(&mut moments, delta.row(i, j), |tau, delta| tau * delta);
                    combine(sum, &moments, |sum, moment| sum + share * moment);
                });
                combine(&mut rate, &uptake, |moment, delta| {
                    release(moment / delta.max(f32::MIN_POSITIVE), self.dt)
                });
            }
            combine(&mut uptake, &rate, |delta, rate| 0.5 * delta * rate);
            combine(&mut total, &uptake, |total, b| total + b);
            combine(&mut uptake, &rate, |b, rate| b * (2.0 - rate));
            poles.extend([uptake, rate]);
        }
        let mut gain = mean(&media.pec);
        let is_on_wall = (0..2).any(|other| across[other] && place[other] == 0);
        gain[..if is_on_wall { length } else { usize::from(across[2]) }].fill(1.0);
        let vacuum = (self.dt / (EPS0 * self.cell)) as f32;
        combine(&mut gain, &total, |metal, total| if metal > 0.0 { 0.0 } else { vacuum / total });
        for factor in [&mut loss].into_iter().chain(poles.iter_mut().step_by(2)) {
            combine(factor, &total, |factor, total| factor / total);
        }
        [gain, loss].into_iter().chain(poles).collect()
    }
}
