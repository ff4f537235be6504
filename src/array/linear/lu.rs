//! Gaussian elimination with row exchanges. faer works on narrow panels, and the rest is threaded products.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::{solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use num_complex::Complex64;

use crate::array::matmul::{Dense, multiply};
use crate::error::Result;
use crate::runtime::Runtime;

const PANEL: usize = 128;

/// `L U` is the matrix with its rows in `order`.
pub struct Factors<T> {
    /// `U`, and below it `L` without its diagonal of ones.
    both: Mat<T>,
    order: Vec<usize>,
    exchanges: usize,
}

impl<T: Dense> Factors<T> {
    pub fn new(runtime: &Runtime, matrix: MatRef<T>, threads: usize) -> Result<Self> {
        let side = matrix.nrows();
        let (mut both, mut order, mut exchanges) = (matrix.to_owned(), Vec::from_iter(0..side), 0);
        let mut scratch =
            MemBuffer::new(lu_in_place_scratch::<usize, T>(side, PANEL, Par::Seq, Default::default()));
        for start in (0..side).step_by(PANEL) {
            let width = PANEL.min(side - start);
            let (left, rest) = both.as_mut().subrows_mut(start, side - start).split_at_col_mut(start);
            let (mut panel, mut right) = rest.split_at_col_mut(width);
            let (mut moves, mut back) = (vec![0_usize; side - start], vec![0; side - start]);
            let stack = MemStack::new(&mut scratch);
            let (info, _) =
                lu_in_place(panel.as_mut(), &mut moves, &mut back, Par::Seq, stack, Default::default());
            exchanges += info.transposition_count;
            let moved: Vec<usize> = moves.iter().map(|&from| order[start + from]).collect();
            order[start..].copy_from_slice(&moved);
            reorder(left, &moves);
            reorder(right.as_mut(), &moves);
            eliminate(runtime, panel.as_ref(), right, threads)?;
        }
        Ok(Self { both, order, exchanges })
    }

    /// Whether a pivot is no more than the rounding of the terms that cancelled to leave it. Unlike a test
    /// against the largest element, this accepts equations and unknowns in very different units.
    pub fn is_singular(&self) -> bool {
        let (side, size) =
            (self.order.len(), |row: usize, column: usize| self.both[(row, column)].widen().l1_norm());
        (0..side).any(|j| {
            let cancelled: f64 = (0..j).map(|k| size(j, k) * size(k, j)).sum();
            cancelled.is_finite() && size(j, j) <= side as f64 * f64::EPSILON * cancelled
        })
    }

    pub fn determinant(&self) -> T {
        // The power of two is kept apart, so that only a result that is itself out of range overflows.
        let (mut product, mut power) =
            (Complex64::from(if self.exchanges % 2 == 1 { -1.0 } else { 1.0 }), 0.0);
        for j in 0..self.order.len() {
            let pivot = self.both[(j, j)].widen();
            // Beyond a zero pivot the factors mean nothing.
            if pivot == Complex64::ZERO {
                return T::zero();
            }
            product = if T::DTYPE.is_complex() { product * pivot } else { (product.re * pivot.re).into() };
            let excess = product.l1_norm().log2().ceil();
            if excess.abs() < 1000.0 {
                (product, power) = (product * (-excess).exp2(), power + excess);
            }
        }
        let half = (power / 2.0_f64).floor();
        T::narrow(product * half.exp2() * (power - half).exp2())
    }

    /// Turns right-hand sides into solutions.
    pub fn solve(&self, runtime: &Runtime, mut x: MatMut<T>, threads: usize) -> Result<()> {
        let side = self.order.len();
        reorder(x.as_mut(), &self.order);
        let panels = || (0..side).step_by(PANEL).map(|start| (start, PANEL.min(side - start)));
        for (start, width) in panels() {
            let panel = self.both.submatrix(start, start, side - start, width);
            eliminate(runtime, panel, x.as_mut().subrows_mut(start, side - start), threads)?;
        }
        for (start, width) in panels().rev() {
            let (above, triangle) = self.both.submatrix(0, start, start + width, width).split_at_row(start);
            let (rest, mut solved) = x.as_mut().subrows_mut(0, start + width).split_at_row_mut(start);
            solve_upper_triangular_in_place(triangle, solved.as_mut(), Par::Seq);
            multiply(runtime, rest, Accum::Add, [above, solved.as_ref()], T::zero() - T::one(), threads)?;
        }
        Ok(())
    }
}

/// Does to `columns` the row operations that a panel of `L` records.
fn eliminate<T: Dense>(
    runtime: &Runtime,
    panel: MatRef<T>,
    columns: MatMut<T>,
    threads: usize,
) -> Result<()> {
    let (triangle, below) = panel.split_at_row(panel.ncols());
    let (mut solved, rest) = columns.split_at_row_mut(panel.ncols());
    solve_unit_lower_triangular_in_place(triangle, solved.as_mut(), Par::Seq);
    multiply(runtime, rest, Accum::Add, [below, solved.as_ref()], T::zero() - T::one(), threads)
}

/// Row `i` becomes what row `from[i]` was.
fn reorder<T: Dense>(mut matrix: MatMut<T>, from: &[usize]) {
    let changed: Vec<usize> = (0..from.len()).filter(|&row| from[row] != row).collect();
    let mut held = Vec::with_capacity(changed.len());
    for column in 0..matrix.ncols() {
        held.extend(changed.iter().map(|&row| matrix[(from[row], column)]));
        for (&row, value) in changed.iter().zip(held.drain(..)) {
            matrix[(row, column)] = value;
        }
    }
}
