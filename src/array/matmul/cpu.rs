//! faer's products, cut into pieces for our threads.

use faer::linalg::matmul::{dot::inner_prod, matmul};
use faer::traits::ComplexField;
use faer::{Accum, Conj, Mat, MatMut, MatRef, Par};
use ndarray::LinalgScalar;
use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use super::{Plan, place_in_batch};
use crate::array::{Array, DType, Element, blank, elements};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// Multiplications that are worth a thread's waking.
const FEWEST_TERMS: usize = 1 << 18;
/// And those that a thread may do before it looks for an interruption.
const MOST_TERMS: usize = 1 << 32;
/// Longer sums are added in pairs, since one running float32 sum loses digits.
const LONGEST_SUM: usize = 1 << 14;
/// Elements of a result that is cheaper to make twice than to cut.
const SMALL_RESULT: usize = 1 << 14;
/// faer multiplies a matrix by a vector a column at a time, which is slow for shorter columns than this.
const FEWEST_ROWS: usize = 16;

/// A type that faer has kernels for.
pub trait Dense: Element + ComplexField + LinalgScalar {}
impl<T: Element + ComplexField + LinalgScalar> Dense for T {}

pub fn product(runtime: &Runtime, plan: &Plan, a: &Array, b: &Array) -> Result<Array> {
    match a.dtype() {
        DType::Float32 => each_pair(runtime, plan, a, b, dense::<f32>),
        DType::Float64 => each_pair(runtime, plan, a, b, dense::<f64>),
        DType::Complex64 => each_pair(runtime, plan, a, b, dense::<Complex32>),
        DType::Complex128 => each_pair(runtime, plan, a, b, dense::<Complex64>),
        DType::Int64 | DType::Bool => each_pair(runtime, plan, a, b, integers),
    }
}

/// Fills one row-major matrix from two others, on so many threads.
type Multiply<T> = fn(&Runtime, &Plan, &mut [T], [&[T]; 2], usize) -> Result<()>;

fn each_pair<T: Element>(
    runtime: &Runtime,
    plan: &Plan,
    a: &Array,
    b: &Array,
    one: Multiply<T>,
) -> Result<Array> {
    let (left, right) = (a.host::<T>(runtime)?, b.host::<T>(runtime)?);
    let [left, right] = [&left, &right].map(elements);
    let (a_size, b_size, size) =
        (plan.rows * plan.inner, plan.inner * plan.columns, plan.rows * plan.columns);
    let shape = plan.shape();
    let mut result = blank::<T>(runtime, &shape)?;
    let fill = |first: usize, matrices: &mut [T], threads| {
        (first..).zip(matrices.chunks_mut(size)).try_for_each(|(index, matrix)| {
            let a = &left[place_in_batch(a, &plan.batch, index) * a_size..][..a_size];
            let b = &right[place_in_batch(b, &plan.batch, index) * b_size..][..b_size];
            one(runtime, plan, matrix, [a, b], threads)
        })
    };
    if result.len().saturating_mul(plan.inner) <= FEWEST_TERMS {
        fill(0, &mut result, 1)?;
    } else {
        let threads = runtime.threads().div_ceil(plan.batches());
        let together = FEWEST_TERMS.div_ceil(size * plan.inner);
        runtime.parallel(|| {
            let runs = result.par_chunks_mut(together * size).enumerate();
            runs.try_for_each(|(run, matrices)| fill(run * together, matrices, threads))
        })?;
    }
    Array::from_shape(&shape, result)
}

fn dense<T: Dense>(
    runtime: &Runtime,
    plan: &Plan,
    c: &mut [T],
    [a, b]: [&[T]; 2],
    threads: usize,
) -> Result<()> {
    // faer is at home with columns, so it is given the transposes.
    let c = MatMut::from_column_major_slice_mut(c, plan.columns, plan.rows);
    let a = MatRef::from_column_major_slice(a, plan.inner, plan.rows);
    let b = MatRef::from_column_major_slice(b, plan.columns, plan.inner);
    multiply(runtime, c, Accum::Replace, [b, a], T::one(), threads)
}

/// Sets `c` to `factor a b`, or adds that to it. With more than one thread, call it within `Runtime::parallel`.
pub fn multiply<T: Dense>(
    runtime: &Runtime,
    mut c: MatMut<T>,
    accum: Accum,
    [a, b]: [MatRef<T>; 2],
    factor: T,
    threads: usize,
) -> Result<()> {
    runtime.check_interrupt()?;
    let (rows, inner, columns) = (c.nrows(), a.ncols(), c.ncols());
    let terms = (rows * columns).saturating_mul(inner);
    let is_deep = rows * columns <= SMALL_RESULT && inner > LONGEST_SUM;
    if !is_deep && terms <= if threads > 1 { FEWEST_TERMS } else { MOST_TERMS } {
        if columns == 1 && rows < FEWEST_ROWS && inner >= FEWEST_ROWS {
            for row in 0..rows {
                let sum = factor * inner_prod(a.row(row), Conj::No, b.col(0), Conj::No);
                c[(row, 0)] = if accum == Accum::Add { c[(row, 0)] + sum } else { sum };
            }
        } else {
            matmul(c, accum, a, b, factor, Par::Seq);
        }
        return Ok(());
    }
    let shares = [threads.div_ceil(2), (threads / 2).max(1)];
    let cut = |length: usize| {
        let first = (length * shares[0] / (shares[0] + shares[1])).max(1);
        if first > 64 { first.next_multiple_of(16) } else { first }
    };
    let both = |pieces: [(MatMut<T>, Accum, [MatRef<T>; 2]); 2]| {
        let [first, second] = pieces;
        let one = |(c, accum, operands), threads| multiply(runtime, c, accum, operands, factor, threads);
        if threads == 1 {
            return one(first, 1).and_then(|()| one(second, 1));
        }
        let (first, second) = rayon::join(|| one(first, shares[0]), || one(second, shares[1]));
        first.and(second)
    };
    if is_deep {
        let ((a, more_a), (b, more_b)) = (a.split_at_col(cut(inner)), b.split_at_row(cut(inner)));
        let mut more = Mat::zeros(rows, columns);
        both([(c.as_mut(), accum, [a, b]), (more.as_mut(), Accum::Replace, [more_a, more_b])])?;
        c += more;
        Ok(())
    } else if rows > columns {
        let ((c, more_c), (a, more_a)) = (c.split_at_row_mut(cut(rows)), a.split_at_row(cut(rows)));
        both([(c, accum, [a, b]), (more_c, accum, [more_a, b])])
    } else {
        let ((c, more_c), (b, more_b)) = (c.split_at_col_mut(cut(columns)), b.split_at_col(cut(columns)));
        both([(c, accum, [a, b]), (more_c, accum, [a, more_b])])
    }
}

/// Exact, and an error where NumPy would wrap round.
fn integers(
    runtime: &Runtime,
    plan: &Plan,
    c: &mut [i64],
    [a, b]: [&[i64]; 2],
    threads: usize,
) -> Result<()> {
    let fill = |(sums, row): (&mut [i64], &[i64])| {
        runtime.check_interrupt()?;
        sums.fill(0);
        let mut overflowed = false;
        for (&left, rights) in row.iter().zip(b.chunks(plan.columns)) {
            for (sum, &right) in sums.iter_mut().zip(rights) {
                let (term, too_large) = left.overflowing_mul(right);
                let (total, also_too_large) = sum.overflowing_add(term);
                (*sum, overflowed) = (total, overflowed | too_large | also_too_large);
            }
        }
        if overflowed {
            bail!("the product is too large for int64"; hint: "convert with astype(\"float64\")");
        }
        Ok(())
    };
    if threads > 1 {
        c.par_chunks_mut(plan.columns).zip(a.par_chunks(plan.inner)).try_for_each(fill)
    } else {
        c.chunks_mut(plan.columns).zip(a.chunks(plan.inner)).try_for_each(fill)
    }
}
