//! The materials of a model's cells.

use std::ops::Range;

use rayon::prelude::*;

use super::Options;
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::waves::fdtd::{Grid, Material};

const MOST_POLES: usize = 16;

pub struct Media {
    pub eps_r: Material,
    pub mu_r: Material,
    pub sigma: Material,
    /// 1 in a perfect conductor, else 0.
    pub pec: Material,
    pub poles: Vec<Pole>,
    /// For each row of cells along z, the number of an earlier one that has the same materials, or its own.
    pub originals: Vec<u32>,
}

pub struct Pole {
    pub delta: Material,
    pub tau: Material,
}

/// The least and the greatest `eps_r mu_r`, the square of the refractive index, among some cells.
#[derive(Clone, Copy)]
pub struct Span {
    pub least: f32,
    pub most: f32,
    /// A cell that has the greatest.
    pub slowest: [usize; 3],
}

impl Span {
    const EMPTY: Self = Self { least: f32::INFINITY, most: 0.0, slowest: [0; 3] };

    fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), ..if other.most > self.most { other } else { self } }
    }
}

impl Media {
    pub fn new(runtime: &Runtime, grid: &Grid, eps_r: &Array, options: &Options) -> Result<Self> {
        let positive = |name: &str, given| Material::new(runtime, grid, name, given, "positive", |x| x > 0.0);
        let passive =
            |name: &str, given| Material::new(runtime, grid, name, given, "zero or positive", |x| x >= 0.0);
        let is_switch = |x| x == 0.0 || x == 1.0;
        if options.debye.len() > MOST_POLES {
            bail!("`debye` may have {MOST_POLES} poles at most, not {}", options.debye.len());
        }
        let mut poles = Vec::new();
        for (number, [delta, tau]) in options.debye.iter().enumerate() {
            let delta = passive(&format!("debye[{number}].delta"), delta)?;
            // Where a pole is absent, its time is naturally left at zero.
            let name = format!("debye[{number}].tau");
            let tau = if tau.shape().is_empty() { positive(&name, tau)? } else { passive(&name, tau)? };
            poles.extend((delta.most > 0.0).then_some(Pole { delta, tau }));
        }
        let mut media = Self {
            eps_r: positive("eps_r", eps_r)?,
            mu_r: positive("mu_r", &options.mu_r)?,
            sigma: passive("sigma", &options.sigma)?,
            pec: Material::new(runtime, grid, "pec", &options.pec, "true or false", is_switch)?,
            poles,
            originals: Vec::new(),
        };
        media.originals = runtime.parallel(|| Ok(media.find_originals(grid)))?;
        Ok(media)
    }

    fn find_originals(&self, grid: &Grid) -> Vec<u32> {
        let [nx, ny, _] = grid.shape;
        let of_poles = self.poles.iter().flat_map(|pole| [&pole.delta, &pole.tau]);
        let all = [&self.eps_r, &self.mu_r, &self.sigma, &self.pec].into_iter().chain(of_poles);
        let varied: Vec<&Material> = all.filter(|material| !material.is_uniform()).collect();
        let bits = |material, row: usize| {
            bytemuck::cast_slice::<f32, u32>(Material::row(material, row / ny, row % ny))
        };
        let like_neighbour = |row: usize| {
            let mut earlier = [1, ny].into_iter().filter_map(|back| row.checked_sub(back));
            let is_alike = |&other: &usize| varied.iter().all(|&one| bits(one, row) == bits(one, other));
            earlier.find(is_alike).unwrap_or(row) as u32
        };
        let mut originals: Vec<u32> = (0..nx * ny).into_par_iter().map(like_neighbour).collect();
        for row in 0..originals.len() {
            originals[row] = originals[originals[row] as usize];
        }
        originals
    }

    /// Over the whole model, at a frequency that may be 0 or infinite.
    pub fn span(&self, grid: &Grid, frequency: f64) -> Span {
        let [_, ny, nz] = grid.shape;
        let rows = self.originals.par_iter().enumerate().filter(|&(row, &original)| original as usize == row);
        let spans = rows.map(|(row, _)| self.span_along([row / ny, row % ny], 0..nz, frequency));
        spans.reduce(|| Span::EMPTY, Span::join)
    }

    /// Over one of the model's faces: side 0 or 1 of an axis.
    pub fn span_on_face(&self, grid: &Grid, axis: usize, side: usize, frequency: f64) -> Span {
        let mut cells = grid.shape.map(|length| 0..length);
        let end = side * (grid.shape[axis] - 1);
        cells[axis] = end..end + 1;
        let [along_x, along_y, along_z] = cells;
        let of_plane = |i| {
            let rows = along_y.clone().map(|j| self.span_along([i, j], along_z.clone(), frequency));
            rows.fold(Span::EMPTY, Span::join)
        };
        along_x.into_par_iter().map(of_plane).reduce(|| Span::EMPTY, Span::join)
    }

    /// Over part of a row. Only the real part of the permittivity counts.
    pub fn span_along(&self, [i, j]: [usize; 2], cells: Range<usize>, frequency: f64) -> Span {
        let part = |material| match Material::row(material, i, j) {
            one @ [_] => one,
            row => &row[cells.clone()],
        };
        let mut values = vec![0.0; cells.len()];
        combine(&mut values, part(&self.eps_r), |_, eps| eps);
        let omega = (std::f64::consts::TAU * frequency) as f32;
        for pole in self.poles.iter().filter(|_| omega.is_finite()) {
            let mut added = vec![0.0; cells.len()];
            combine(&mut added, part(&pole.tau), |_, tau| 1.0 + (omega * tau).powi(2));
            combine(&mut added, part(&pole.delta), |lag, delta| delta / lag);
            combine(&mut values, &added, |eps, added| eps + added);
        }
        combine(&mut values, part(&self.mu_r), |eps, mu| eps * mu);
        // Positive floats are ordered as their bits are, which compare a vector at a time.
        let bits = || values.iter().map(|value| value.to_bits());
        let [least, most] = [bits().fold(u32::MAX, u32::min), bits().fold(0, u32::max)];
        let slowest = [i, j, cells.start + bits().position(|value| value == most).unwrap_or(0)];
        Span { least: f32::from_bits(least), most: f32::from_bits(most), slowest }
    }
}

/// Merges a material's row, which may be one number, into `values`.
#[inline(always)]
pub fn combine(values: &mut [f32], row: &[f32], merge: impl Fn(f32, f32) -> f32) {
    match *row {
        [one] => values.iter_mut().for_each(|value| *value = merge(*value, one)),
        _ => values.iter_mut().zip(row).for_each(|(value, &other)| *value = merge(*value, other)),
    }
}
