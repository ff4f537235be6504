//! The materials of a model's cells.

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

/// The extremes of `eps_r mu_r`, the square of the refractive index.
#[derive(Clone, Copy)]
pub struct Extremes {
    pub least: f64,
    /// The least on each face of the model.
    pub least_on_faces: [[f64; 2]; 3],
    /// The greatest with its cell, at high frequencies and at low ones.
    pub greatest: [(f64, [usize; 3]); 2],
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

    pub fn extremes(&self, grid: &Grid) -> Extremes {
        let [nx, ny, nz] = grid.shape;
        let of_row = |row: usize| {
            let (i, j) = (row / ny, row % ny);
            let mut values = vec![0.0; nz];
            let mut least = [0.0; 3];
            let greatest = [false, true].map(|is_static| {
                values.fill(0.0);
                combine(&mut values, self.eps_r.row(i, j), |_, eps| eps);
                for pole in self.poles.iter().filter(|_| is_static) {
                    combine(&mut values, pole.delta.row(i, j), |eps, delta| eps + delta);
                }
                combine(&mut values, self.mu_r.row(i, j), |eps, mu| eps * mu);
                if !is_static {
                    least = [values.iter().copied().fold(f32::INFINITY, f32::min), values[0], values[nz - 1]];
                }
                let most = values.iter().copied().fold(0.0, f32::max);
                (f64::from(most), [i, j, values.iter().position(|&value| value == most).unwrap_or(0)])
            });
            (least.map(f64::from), greatest)
        };
        let is_original = |row: usize| self.originals[row] as usize == row;
        let rows: Vec<_> =
            (0..nx * ny).into_par_iter().map(|row| is_original(row).then(|| of_row(row))).collect();
        let mut all = Extremes {
            least: f64::INFINITY,
            least_on_faces: [[f64::INFINITY; 2]; 3],
            greatest: [(0.0, [0; 3]); 2],
        };
        for (row, &original) in self.originals.iter().enumerate() {
            let Some(([least, first, last], greatest)) = rows[original as usize] else { continue };
            all.least = all.least.min(least);
            let on_face = |is_on: bool| if is_on { least } else { f64::INFINITY };
            let (i, j) = (row / ny, row % ny);
            let faces =
                [[i == 0, i == nx - 1].map(on_face), [j == 0, j == ny - 1].map(on_face), [first, last]];
            for (kept, found) in all.least_on_faces.as_flattened_mut().iter_mut().zip(faces.as_flattened()) {
                *kept = kept.min(*found);
            }
            for (kept, found) in
                all.greatest.iter_mut().zip(greatest).filter(|(kept, found)| found.0 > kept.0)
            {
                *kept = found;
            }
        }
        all
    }

    /// The real part of `eps_r mu_r` in one of the model's cells.
    pub fn index_squared(&self, [i, j, k]: [usize; 3], frequency: f64) -> f64 {
        let value = |material: &Material| {
            let row = material.row(i, j);
            f64::from(row[k.min(row.len() - 1)])
        };
        let omega = std::f64::consts::TAU * frequency;
        let relaxed = |pole: &Pole| value(&pole.delta) / (1.0 + (omega * value(&pole.tau)).powi(2));
        (value(&self.eps_r) + self.poles.iter().map(relaxed).sum::<f64>()) * value(&self.mu_r)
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
