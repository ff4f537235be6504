//! Running totals on the CPU, kept in twice the precision of float32.

use std::ops::Add;

use ndarray::{ArrayView3, ArrayViewMut3, Axis};
use num_complex::{Complex32, Complex64};

use super::Scan;
use crate::array::along::{Along, TASK, each, elements, fill, survey, vectorised};
use crate::array::{Array, Element, blank};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// Columns that one thread takes, when rows are long enough to share.
const COLUMNS: usize = 1024;
/// With fewer blocks than this, threads share each one. It is fixed so that rounding does not depend on them.
const FEW: usize = 8;

pub trait Scanned: Element {
    type Wide: Copy + Add<Output = Self::Wide> + Send + Sync;
    const ZERO: Self::Wide;
    const ONE: Self::Wide;

    fn wide(self) -> Self::Wide;

    fn rounded(wide: Self::Wide) -> Self;

    fn times(a: Self::Wide, b: Self::Wide) -> Self::Wide;

    #[inline(always)]
    fn holds(_: Self::Wide) -> bool {
        true
    }
}

macro_rules! scanned {
    ($($type:ty: $wide:ty = $zero:expr, $one:expr, |$x:ident| $widened:expr, $rounded:expr;)*) => {$(
        impl Scanned for $type {
            type Wide = $wide;
            const ZERO: $wide = $zero;
            const ONE: $wide = $one;

            #[inline(always)]
            fn wide(self) -> $wide {
                let $x = self;
                $widened
            }

            #[inline(always)]
            fn rounded($x: $wide) -> Self {
                $rounded
            }

            #[inline(always)]
            fn times(a: $wide, b: $wide) -> $wide {
                a * b
            }
        }
    )*};
}

scanned! {
    f32: f64 = 0.0, 1.0, |x| x.into(), x as f32;
    f64: f64 = 0.0, 1.0, |x| x, x;
    Complex32: Complex64 = Complex64::ZERO, Complex64::ONE,
        |z| Complex64::new(z.re.into(), z.im.into()), Complex32::new(z.re as f32, z.im as f32);
    Complex64: Complex64 = Complex64::ZERO, Complex64::ONE, |z| z, z;
}

impl Scanned for i64 {
    type Wide = i128;
    const ZERO: i128 = 0;
    const ONE: i128 = 1;

    #[inline(always)]
    fn wide(self) -> i128 {
        self.into()
    }

    #[inline(always)]
    fn rounded(wide: i128) -> Self {
        wide as Self
    }

    #[inline(always)]
    fn times(a: i128, b: i128) -> i128 {
        a.wrapping_mul(b)
    }

    #[inline(always)]
    fn holds(wide: i128) -> bool {
        Self::try_from(wide).is_ok()
    }
}

pub fn scan<T: Scanned>(runtime: &Runtime, op: Scan, x: &Array, along: Along) -> Result<Array> {
    let (values, mut results) = (x.host::<T>(runtime)?, blank::<T>(runtime, x.shape())?);
    let (values, block) = (elements(&values), along.length * along.inner);
    if along.inner >= 2 * COLUMNS && along.outer < FEW * FEW {
        by_columns(runtime, op, values, &mut results, along)?;
    } else if op == Scan::Sum && along.outer < FEW && block >= FEW * TASK {
        for (values, results) in values.chunks(block).zip(results.chunks_mut(block)) {
            by_segments(runtime, values, results, along.inner)?;
        }
    } else {
        fill(runtime, &mut results, block, &|start, results| {
            let (mut totals, segment) =
                (vec![nothing::<T>(op); along.inner], TASK.next_multiple_of(along.inner));
            for (values, results) in values[start..].chunks(block).zip(results.chunks_mut(block)) {
                totals.fill(nothing::<T>(op));
                for (values, results) in values.chunks(segment).zip(results.chunks_mut(segment)) {
                    runtime.check_interrupt()?;
                    advance(op, &mut totals, values, results)?;
                }
            }
            Ok(())
        })?;
    }
    Array::from_shape(x.shape(), results)
}

fn nothing<T: Scanned>(op: Scan) -> T::Wide {
    if op == Scan::Sum { T::ZERO } else { T::ONE }
}

fn by_columns<T: Scanned>(
    runtime: &Runtime,
    op: Scan,
    values: &[T],
    results: &mut [T],
    along: Along,
) -> Result<()> {
    const SHAPED: &str = "the slices are row-major in this shape";
    let values = ArrayView3::from_shape(along.shape(), values).expect(SHAPED);
    let mut results = ArrayViewMut3::from_shape(along.shape(), results).expect(SHAPED);
    let width = (along.inner / (2 * runtime.threads())).clamp(COLUMNS / 4, 4 * COLUMNS);
    let tasks = values.axis_chunks_iter(Axis(2), width).zip(results.axis_chunks_iter_mut(Axis(2), width));
    each(runtime, tasks.collect(), &|(values, mut results)| {
        let mut totals = vec![nothing::<T>(op); values.dim().2];
        for (number, (values, mut results)) in values.rows().into_iter().zip(results.rows_mut()).enumerate() {
            if number % along.length == 0 {
                totals.fill(nothing::<T>(op));
            }
            runtime.check_interrupt()?;
            advance(
                op,
                &mut totals,
                values.as_slice().expect(SHAPED),
                results.as_slice_mut().expect(SHAPED),
            )?;
        }
        Ok(())
    })
    .map(drop)
}

/// Sums the segments of one block first, so that each can then be scanned by itself.
fn by_segments<T: Scanned>(runtime: &Runtime, values: &[T], results: &mut [T], inner: usize) -> Result<()> {
    // Narrow rows are added several abreast, to fill the vectors.
    let (segment, abreast) = (TASK.next_multiple_of(inner), 64_usize.next_multiple_of(inner));
    let mut starts = survey(runtime, values.len(), segment, &|range| {
        let mut sums = vec![T::ZERO; abreast];
        vectorised(
            #[inline(always)]
            || {
                for row in values[range].chunks(abreast) {
                    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum = *sum + value.wide());
                }
            },
        );
        sums
    })?;
    let mut totals = vec![T::ZERO; inner];
    for start in &mut starts {
        for (column, sum) in std::mem::replace(start, totals.clone()).into_iter().enumerate() {
            totals[column % inner] = totals[column % inner] + sum;
        }
    }
    fill(runtime, results, segment, &|start, results| {
        advance(Scan::Sum, &mut starts[start / segment].clone(), &values[start..][..results.len()], results)
    })
}

/// Carries a total for each column through whole rows.
fn advance<T: Scanned>(op: Scan, totals: &mut [T::Wide], values: &[T], results: &mut [T]) -> Result<()> {
    let mut fits = true;
    vectorised(
        #[inline(always)]
        || {
            fits = match (op, &mut *totals) {
                (Scan::Sum, [total]) => sum_lane(total, values, results),
                (Scan::Product, [total]) => lane(T::times, total, values, results),
                (Scan::Sum, _) => rows(T::Wide::add, totals, values, results),
                (Scan::Product, _) => rows(T::times, totals, values, results),
            }
        },
    );
    if !fits {
        bail!("a running total is too large for int64"; hint: "convert the array first, with astype(\"float64\")");
    }
    Ok(())
}

#[inline(always)]
fn rows<T: Scanned>(
    combine: impl Fn(T::Wide, T::Wide) -> T::Wide,
    totals: &mut [T::Wide],
    values: &[T],
    results: &mut [T],
) -> bool {
    let mut fits = true;
    for (values, results) in values.chunks(totals.len()).zip(results.chunks_mut(totals.len())) {
        for ((total, value), result) in totals.iter_mut().zip(values).zip(results) {
            *total = combine(*total, value.wide());
            fits &= T::holds(*total);
            *result = T::rounded(*total);
        }
    }
    fits
}

#[inline(always)]
fn lane<T: Scanned>(
    combine: impl Fn(T::Wide, T::Wide) -> T::Wide,
    total: &mut T::Wide,
    values: &[T],
    results: &mut [T],
) -> bool {
    let (mut running, mut fits) = (*total, true);
    for (value, result) in values.iter().zip(results) {
        running = combine(running, value.wide());
        fits &= T::holds(running);
        *result = T::rounded(running);
    }
    *total = running;
    fits
}

/// Only one addition in four waits for the one before it.
#[inline(always)]
fn sum_lane<T: Scanned>(total: &mut T::Wide, values: &[T], results: &mut [T]) -> bool {
    let ((fours, rest), (result_fours, result_rest)) =
        (values.as_chunks::<4>(), results.as_chunks_mut::<4>());
    let (mut running, mut fits) = (*total, true);
    for ([a, b, c, d], results) in fours.iter().zip(result_fours) {
        let two = a.wide() + b.wide();
        let three = two + c.wide();
        let sums = [running + a.wide(), running + two, running + three, running + (three + d.wide())];
        for (result, sum) in results.iter_mut().zip(sums) {
            fits &= T::holds(sum);
            *result = T::rounded(sum);
        }
        running = sums[3];
    }
    *total = running;
    fits & lane(T::Wide::add, total, rest, result_rest)
}
