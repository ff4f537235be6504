//! Velocity and density as the factors that a step multiplies by, and the longest step that they allow.

use rayon::prelude::*;

use super::stencil::{REACH, Stencil};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::waves::fdtd::{Grid, Material, Rows};
use crate::waves::floats::Floats;

/// A model on its padded grid. Density is relative to its largest value.
pub struct Medium<'a> {
    pub runtime: &'a Runtime,
    pub grid: &'a Grid,
    pub rows: &'a Rows,
    pub velocity: &'a Material,
    pub density: Option<&'a Material>,
    pub has_free_surface: bool,
}

impl Medium<'_> {
    /// A buffer of zeros, with `extra` floats at its end, after `fill` has had each plane of it.
    fn planes(&self, extra: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Result<Floats> {
        let (rows, runtime) = (self.rows, self.runtime);
        let mut all = Floats::zeros(runtime, rows.length + extra)?;
        let planes = all[rows.index([0; 3])..].par_chunks_mut(rows.stride[0]).take(rows.size[0]).enumerate();
        runtime.parallel(|| {
            planes.try_for_each(|(i, plane)| runtime.check_interrupt().map(|()| fill(i, plane)))
        })?;
        Ok(all)
    }

    /// Hands `change` each value of a row beside the material there.
    fn with_material(
        &self,
        material: &Material,
        [i, j]: [usize; 2],
        row: &mut [f32],
        change: impl Fn(&mut f32, f32),
    ) {
        let values = material.row(self.grid.nearest(0, i), self.grid.nearest(1, j));
        let (before, rest) = row[..self.rows.size[2]].split_at_mut(self.grid.pml[2][0]);
        let (within, after) = rest.split_at_mut(values.len());
        before.iter_mut().for_each(|place| change(place, values[0]));
        within.iter_mut().zip(values).for_each(|(place, &value)| change(place, value));
        after.iter_mut().for_each(|place| change(place, values[values.len() - 1]));
    }

    /// `density (velocity scale)^2`, and zero wherever the pressure is held at zero.
    pub fn stiffness(&self, scale: f64, extra: usize) -> Result<Floats> {
        self.planes(extra, |i, plane| {
            for (j, row) in plane.chunks_mut(self.rows.stride[1]).take(self.rows.size[1]).enumerate() {
                self.with_material(self.velocity, [i, j], row, |place, v| {
                    *place = (f64::from(v) * scale).powi(2) as f32
                });
                if let Some(density) = self.density {
                    self.with_material(density, [i, j], row, |place, value| *place *= value / density.most);
                }
                if self.has_free_surface {
                    row[0] = 0.0;
                }
            }
        })
    }

    /// One over the root of the density on the face after each cell, and before the first.
    pub fn face_roots(&self, density: &Material, axis: usize) -> Result<Floats> {
        let Rows { size, stride, .. } = *self.rows;
        let mut roots = self.planes(0, |i, plane| {
            for (j, row) in plane.chunks_mut(stride[1]).take(size[1]).enumerate() {
                self.with_material(density, [i, j], row, |place, value| *place = value / density.most);
                if axis == 2 {
                    (0..size[2]).for_each(|k| row[k] += row[(k + 1).min(size[2] - 1)]);
                } else {
                    let next = [i + usize::from(axis == 0), j + usize::from(axis == 1)];
                    self.with_material(density, next, row, |place, value| *place += value / density.most);
                }
                row[..size[2]].iter_mut().for_each(|sum| *sum = (2.0 / *sum).sqrt());
            }
        })?;
        let mut wall = size;
        wall[axis] = 1;
        for (i, j, k) in ndarray::indices(wall) {
            let cell = self.rows.index([i, j, k]);
            if axis == 2 && self.has_free_surface {
                (0..REACH).for_each(|face| roots[cell - 1 - face] = roots[cell + face]);
            } else {
                roots[cell - stride[axis]] = (density.most / density.at(self.grid, [i, j, k])).sqrt();
            }
        }
        Ok(roots)
    }

    /// A step that is stable with these `face_roots`, by Gershgorin's bound. It is exact for a uniform model.
    pub fn limit(&self, stencil: &Stencil, roots: &[Floats]) -> Result<f64> {
        let Rows { size, stride, .. } = *self.rows;
        let fastest = f64::from(self.velocity.most);
        let mut moduli = self.stiffness(1.0 / fastest, 0)?;
        moduli.iter_mut().for_each(|modulus| *modulus = modulus.sqrt());
        let spread = stencil.spread.map(f32::abs);
        let worst_in_row = |row: usize| {
            let first = self.rows.index([row / size[1], row % size[1], 0]);
            let mut sums = vec![0.0; size[2]];
            for (&axis, roots) in self.grid.used_axes().iter().zip(roots) {
                let weight = (self.grid.spacing[2] / self.grid.spacing[axis]).powi(2) as f32;
                // Face 3 is the one before a cell, and face 4 the one after it.
                let [roots, moduli] = [roots, &moduli].map(|all| {
                    std::array::from_fn::<_, 9, _>(|n| {
                        &all[first + n * stride[axis] - REACH * stride[axis]..][..size[2]]
                    })
                });
                for (k, sum) in sums.iter_mut().enumerate() {
                    let face = |n: usize| roots[n][k] * (moduli[n][k] + moduli[n + 1][k]);
                    let flux = |n: usize| {
                        (1..REACH)
                            .fold(spread[0] * face(n), |sum, m| sum + spread[m] * (face(n - m) + face(n + m)))
                    };
                    *sum += weight * moduli[REACH][k] * (roots[3][k] * flux(3) + roots[4][k] * flux(4));
                }
            }
            sums.into_iter().fold(0.0, f32::max)
        };
        let rows = (0..size[0] * size[1]).into_par_iter();
        let worst = self.runtime.parallel(|| Ok(rows.map(worst_in_row).reduce(|| 0.0, f32::max)))?;
        Ok(2.0 * self.grid.spacing[2] / fastest / f64::from(worst).sqrt())
    }
}
