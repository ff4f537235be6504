//! Evenly spaced bins on a line or over an area.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::plane::{Point, cross, dot, length};
use super::statistics::STRETCH;
use crate::runtime::span::span;

/// A bin's index along each axis. On a line the second is 0.
pub type Cell = [i32; 2];

/// Bin `[i, j]` is centred on `origin + i steps[0] + j steps[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub origin: Point,
    pub steps: [Point; 2],
}

impl Lattice {
    /// The bins that best fit `count` points in known cells; none unless both span `rank` axes.
    pub fn fit(count: usize, member: impl Fn(usize) -> (Cell, Point) + Sync, rank: usize) -> Option<Self> {
        Self::regress(count, member, rank)
            .filter(|fit| fit.area() > 0.1 * length(fit.steps[0]) * length(fit.steps[1]))
    }

    /// Least squares of the points on their cells' indices.
    pub fn regress(
        count: usize,
        member: impl Fn(usize) -> (Cell, Point) + Sync,
        rank: usize,
    ) -> Option<Self> {
        let pair = |k| {
            let ([i, j], point) = member(k);
            [Point::new(i.into(), j.into()), point]
        };
        let [mean_cell, mean_point] = sums(count, pair).map(|sum| sum / count as f64);
        let products = |k| {
            let [cell, point] = pair(k);
            let (Point { re: i, im: j }, p) = (cell - mean_cell, point - mean_point);
            [Point::new(i * i, j * j), Point::from(i * j), p * i, p * j]
        };
        let [Point { re: ii, im: jj }, Point { re: ij, .. }, ip, jp] = sums(count, products);
        let determinant = ii * jj - ij * ij;
        let steps = match rank {
            1 if ii > 0.0 => [ip / ii, ip / ii * Point::I],
            2 if determinant > 1e-9 * ii * jj => {
                [(ip * jj - jp * ij) / determinant, (jp * ii - ip * ij) / determinant]
            }
            _ => return None,
        };
        Some(Self { origin: mean_point - steps[0] * mean_cell.re - steps[1] * mean_cell.im, steps })
    }

    /// Bins of the given perpendicular steps, shifted so that the points lie as near their centres as they can.
    pub fn through(points: &[Point], steps: [Point; 2]) -> Self {
        let shifts = steps.map(|step| {
            let indices = || points.iter().map(move |&point| dot(point, step) / step.norm_sqr());
            let wave: Point = indices().map(|index| Point::cis(TAU * index)).sum();
            if length(wave) > 1e-4 * points.len() as f64 {
                step * wave.arg() / TAU
            } else {
                step * span(indices())[0]
            }
        });
        Self { origin: shifts[0] + shifts[1], steps }
    }

    pub fn area(&self) -> f64 {
        cross(self.steps[0], self.steps[1]).abs()
    }

    pub fn centre(&self, [i, j]: [f64; 2]) -> Point {
        self.origin + self.steps[0] * i + self.steps[1] * j
    }

    /// A point's fractional index along each axis.
    pub fn locate(&self, point: Point) -> [f64; 2] {
        let ([a, b], p) = (self.steps, point - self.origin);
        let scale = 1.0 / cross(a, b);
        [cross(p, b) * scale, cross(a, p) * scale]
    }

    pub fn cell(&self, point: Point) -> Cell {
        // The bias keeps rounding noise from scattering points that lie on an edge to both sides.
        self.locate(point).map(|index| (index + 0.500_01).floor().clamp(-1e9, 1e9) as i32)
    }

    /// The root-mean-square distance, in bins, of points from their cells' centres along the worse axis.
    pub fn misfit(&self, cells: &[Cell], points: &[Point]) -> f64 {
        let squares = |k: usize| {
            let index = self.locate(points[k]);
            let [i, j] = [0, 1].map(|axis| (index[axis] - f64::from(cells[k][axis])).powi(2));
            [Point::new(i, j)]
        };
        let [squares] = sums(cells.len(), squares);
        (squares.re.max(squares.im) / cells.len() as f64).sqrt()
    }
}

/// Of the terms at each index below `count`, rounded alike on any number of threads.
fn sums<const N: usize>(count: usize, terms: impl Fn(usize) -> [Point; N] + Sync) -> [Point; N] {
    let add = |a: [Point; N], b: [Point; N]| std::array::from_fn(|n| a[n] + b[n]);
    let stretch = |start: usize| (start..count.min(start + STRETCH)).map(&terms).fold([Point::ZERO; N], add);
    let stretches: Vec<_> = (0..count).into_par_iter().step_by(STRETCH).map(stretch).collect();
    stretches.into_iter().fold([Point::ZERO; N], add)
}
