//! Spectra `[gather, trace, column]` on the CPU, where each lane of a vector works down one column.

use ndarray::{ArrayView2, ArrayView3, ArrayViewMut2, ArrayViewMut3, Axis};
use num_complex::Complex32;
use rayon::prelude::*;

use super::SILENT;
use crate::array::{Array, blank, elements};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

/// The lanes of the widest vector.
const STRIP: usize = 16;
/// Values enough to repay handing them to another thread.
const TASK: usize = 1 << 14;

/// Real and imaginary parts.
pub type Pair<S> = [<S as pulp::Simd>::f32s; 2];

/// What fills the columns of a result from those of the input. `fill` must be `#[inline(always)]`.
pub trait ColumnWork: Copy + Send + Sync {
    fn fill<S: Lanes>(self, simd: S, x: &[Pair<S>], y: &mut [Pair<S>]);
}

/// The result has so many `traces`.
pub fn map_columns(
    runtime: &Runtime,
    spectra: &Array,
    traces: usize,
    work: impl ColumnWork,
) -> Result<Array> {
    let (from, vectors) = ([0, 1, 2].map(|axis| spectra.shape()[axis]), Vectors::widest());
    let shape = [from[0], traces, from[2]];
    let (spectra, mut result) = (spectra.host::<Complex32>(runtime)?, blank(runtime, &shape)?);
    let input = ArrayView3::from_shape(from, elements(&spectra)).expect("it has that shape");
    let mut output = ArrayViewMut3::from_shape(shape, &mut result[..]).expect("it has that shape");
    let (mut strips, width) = (Vec::new(), (TASK / traces).max(1).next_multiple_of(STRIP));
    for (mut input, mut output) in input.into_outer_iter().zip(output.outer_iter_mut()) {
        while input.ncols() > 0 {
            let width = width.min(input.ncols());
            let (from, onto) = (input.split_at(Axis(1), width), output.split_at(Axis(1), width));
            strips.push(Strip { work, input: from.0, output: onto.0 });
            (input, output) = (from.1, onto.1);
        }
    }
    let run = |strip| runtime.check_interrupt().map(|()| vectors.run(strip));
    match strips.len() {
        1 => strips.into_iter().try_for_each(run)?,
        _ => runtime.parallel(|| strips.into_par_iter().try_for_each(run))?,
    }
    Array::from_shape(&shape, result)
}

struct Strip<'a, W> {
    work: W,
    input: ArrayView2<'a, Complex32>,
    output: ArrayViewMut2<'a, Complex32>,
}

impl<W: ColumnWork> Kernel for Strip<'_, W> {
    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let zero = [simd.splat_f32s(0.0); 2];
        let (mut x, mut y) = (vec![zero; self.input.nrows()], vec![zero; self.output.nrows()]);
        let (mut re, mut im) = ([0.0; STRIP], [0.0; STRIP]);
        for first in (0..self.input.ncols()).step_by(S::COUNT) {
            for (pair, row) in x.iter_mut().zip(self.input.rows()) {
                let row = &row.to_slice().expect("a strip's rows are contiguous")[first..];
                let mut last = [Complex32::ZERO; STRIP];
                let row = row.get(..S::COUNT).unwrap_or_else(|| {
                    last[..row.len()].copy_from_slice(row);
                    &last[..S::COUNT]
                });
                for lane in 0..S::COUNT {
                    (re[lane], im[lane]) = (row[lane].re, row[lane].im);
                }
                *pair = [simd.load(&re), simd.load(&im)];
            }
            self.work.fill(simd, &x, &mut y);
            for (pair, row) in y.iter().zip(self.output.rows_mut()) {
                simd.store(&mut re, pair[0]);
                simd.store(&mut im, pair[1]);
                let values: [Complex32; STRIP] =
                    std::array::from_fn(|lane| Complex32::new(re[lane], im[lane]));
                let row = &mut row.into_slice().expect("a strip's rows are contiguous")[first..];
                match row.get_mut(..S::COUNT) {
                    Some(row) => row.copy_from_slice(&values[..S::COUNT]),
                    None => row.copy_from_slice(&values[..row.len()]),
                }
            }
        }
    }
}

/// `sum + a b`
#[inline(always)]
pub fn add_product<S: Lanes>(simd: S, sum: Pair<S>, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [
        simd.negate_mul_add_f32s(a[1], b[1], simd.mul_add_f32s(a[0], b[0], sum[0])),
        simd.mul_add_f32s(a[1], b[0], simd.mul_add_f32s(a[0], b[1], sum[1])),
    ]
}

/// `sum + conj(a) b`
#[inline(always)]
pub fn add_conjugate_product<S: Lanes>(simd: S, sum: Pair<S>, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [
        simd.mul_add_f32s(a[1], b[1], simd.mul_add_f32s(a[0], b[0], sum[0])),
        simd.negate_mul_add_f32s(a[1], b[0], simd.mul_add_f32s(a[0], b[1], sum[1])),
    ]
}

#[inline(always)]
pub fn scale<S: Lanes>(simd: S, a: Pair<S>, by: S::f32s) -> Pair<S> {
    [simd.mul_f32s(a[0], by), simd.mul_f32s(a[1], by)]
}

#[inline(always)]
pub fn add<S: Lanes>(simd: S, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [simd.add_f32s(a[0], b[0]), simd.add_f32s(a[1], b[1])]
}

#[inline(always)]
pub fn subtract<S: Lanes>(simd: S, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [simd.sub_f32s(a[0], b[0]), simd.sub_f32s(a[1], b[1])]
}

/// Brings a window's peak to 1, so that its squares neither overflow nor vanish, and gives that peak.
#[inline(always)]
pub fn normalise<S: Lanes>(simd: S, x: &[Pair<S>], scaled: &mut [Pair<S>]) -> S::f32s {
    let mut peak = simd.splat_f32s(SILENT);
    for value in x {
        peak = simd.max_f32s(peak, simd.max_f32s(simd.abs_f32s(value[0]), simd.abs_f32s(value[1])));
    }
    let gain = simd.div_f32s(simd.splat_f32s(1.0), peak);
    for (scaled, value) in scaled.iter_mut().zip(x) {
        *scaled = scale(simd, *value, gain);
    }
    peak
}
