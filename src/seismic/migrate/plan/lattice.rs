//! Evenly spaced bins on a line or over an area.

use std::f64::consts::TAU;

use super::plane::{Point, cross, dot, length, range};

/// A bin's index along each axis. On a line the second is 0.
pub type Cell = [i32; 2];

/// Bin `[i, j]` is centred on `origin + i steps[0] + j steps[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub origin: Point,
    pub steps: [Point; 2],
}

impl Lattice {
    /// The bins that best fit points in known cells; none unless both span `rank` axes.
    pub fn fit(members: impl Iterator<Item = (Cell, Point)> + Clone, rank: usize) -> Option<Self> {
        Self::regress(members, rank)
            .filter(|fit| fit.area() > 0.1 * length(fit.steps[0]) * length(fit.steps[1]))
    }

    /// Least squares of the points on their cells' indices.
    pub fn regress(members: impl Iterator<Item = (Cell, Point)> + Clone, rank: usize) -> Option<Self> {
        let as_point = |[i, j]: Cell| Point::new(i.into(), j.into());
        let (count, cells, points) =
            members.clone().fold((0.0, Point::ZERO, Point::ZERO), |(count, cells, points), (cell, point)| {
                (count + 1.0, cells + as_point(cell), points + point)
            });
        let (mean_cell, mean_point) = (cells / count, points / count);
        let (mut ii, mut ij, mut jj, mut ip, mut jp) = (0.0, 0.0, 0.0, Point::ZERO, Point::ZERO);
        for (cell, point) in members {
            let (Point { re: i, im: j }, p) = (as_point(cell) - mean_cell, point - mean_point);
            (ii, ij, jj, ip, jp) = (ii + i * i, ij + i * j, jj + j * j, ip + p * i, jp + p * j);
        }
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
                step * range(indices())[0]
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
    pub fn misfit(&self, members: impl Iterator<Item = (Cell, Point)>) -> f64 {
        let (mut squares, mut count) = ([0.0; 2], 0.0);
        for (cell, point) in members {
            let index = self.locate(point);
            squares = [0, 1].map(|k| squares[k] + (index[k] - f64::from(cell[k])).powi(2));
            count += 1.0;
        }
        (f64::max(squares[0], squares[1]) / count).sqrt()
    }
}
