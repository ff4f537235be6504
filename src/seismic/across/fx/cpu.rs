//! Each lane of a vector solves one column's equations. A task takes a strip of columns down all the traces.

use ndarray::{ArrayView2, ArrayView3, ArrayViewMut2, ArrayViewMut3, Axis};
use num_complex::Complex32;
use rayon::prelude::*;

use super::{MOST_ORDER, Plan, SILENT};
use crate::array::{Array, blank, elements};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

/// The lanes of the widest vector.
const STRIP: usize = 16;

/// Real and imaginary parts.
type Pair<S> = [<S as pulp::Simd>::f32s; 2];

impl Plan {
    pub(super) fn on_cpu(self, runtime: &Runtime, spectra: &Array) -> Result<Array> {
        let (shape, vectors) = ([0, 1, 2].map(|axis| spectra.shape()[axis]), Vectors::widest());
        let (spectra, mut predicted) = (spectra.host::<Complex32>(runtime)?, blank(runtime, &shape)?);
        let input = ArrayView3::from_shape(shape, elements(&spectra)).expect("it has that shape");
        let mut output = ArrayViewMut3::from_shape(shape, &mut predicted[..]).expect("it has that shape");
        let mut strips = Vec::new();
        for (mut input, mut output) in input.into_outer_iter().zip(output.outer_iter_mut()) {
            while input.ncols() > 0 {
                let width = STRIP.min(input.ncols());
                let (from, onto) = (input.split_at(Axis(1), width), output.split_at(Axis(1), width));
                strips.push(Strip { plan: self, input: from.0, output: onto.0 });
                (input, output) = (from.1, onto.1);
            }
        }
        runtime.parallel(|| {
            strips
                .into_par_iter()
                .try_for_each(|strip| runtime.check_interrupt().map(|()| vectors.run(strip)))
        })?;
        Array::from_shape(&shape, predicted)
    }
}

struct Strip<'a> {
    plan: Plan,
    input: ArrayView2<'a, Complex32>,
    output: ArrayViewMut2<'a, Complex32>,
}

impl Kernel for Strip<'_> {
    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let (plan, zero) = (self.plan, [simd.splat_f32s(0.0); 2]);
        let (mut x, mut scaled) = (vec![zero; plan.traces], vec![zero; plan.width]);
        let mut sums = vec![zero; (plan.order + 1) * (plan.order + 1)];
        let mut factor = vec![zero; (plan.order + 1) * plan.order];
        let (mut re, mut im) = ([0.0; STRIP], [0.0; STRIP]);
        for first in (0..self.input.ncols()).step_by(S::COUNT) {
            for (pair, row) in x.iter_mut().zip(self.input.rows()) {
                let row = &row.to_slice().expect("a strip's rows are contiguous")[first..];
                for ((re, im), value) in re.iter_mut().zip(&mut im).zip(row) {
                    (*re, *im) = (value.re, value.im);
                }
                *pair = [simd.load(&re), simd.load(&im)];
            }
            let mut filters = [[zero; MOST_ORDER]; 2];
            for window in 0..plan.windows() {
                let start = (window * plan.hop).saturating_sub(plan.hop).min(plan.traces - plan.width);
                normalise(simd, &x[start..][..plan.width], &mut scaled);
                correlate(simd, plan.order, &scaled, &mut sums);
                filters[0] = filters[1];
                solve(simd, plan, &sums, &mut factor, &mut filters[1]);
                for trace in window.saturating_sub(1) * plan.hop..plan.traces.min(window * plan.hop) {
                    let pair = predict(simd, plan, &filters, &x, trace);
                    simd.store(&mut re, pair[0]);
                    simd.store(&mut im, pair[1]);
                    let row = self.output.row_mut(trace).into_slice().expect("a strip's rows are contiguous");
                    for ((value, re), im) in row[first..].iter_mut().zip(&re[..S::COUNT]).zip(&im) {
                        *value = Complex32::new(*re, *im);
                    }
                }
            }
        }
    }
}

/// `sum + a b`
#[inline(always)]
fn add_product<S: Lanes>(simd: S, sum: Pair<S>, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [
        simd.negate_mul_add_f32s(a[1], b[1], simd.mul_add_f32s(a[0], b[0], sum[0])),
        simd.mul_add_f32s(a[1], b[0], simd.mul_add_f32s(a[0], b[1], sum[1])),
    ]
}

/// `sum + conj(a) b`
#[inline(always)]
fn add_conjugate_product<S: Lanes>(simd: S, sum: Pair<S>, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [
        simd.mul_add_f32s(a[1], b[1], simd.mul_add_f32s(a[0], b[0], sum[0])),
        simd.negate_mul_add_f32s(a[1], b[0], simd.mul_add_f32s(a[0], b[1], sum[1])),
    ]
}

#[inline(always)]
fn scale<S: Lanes>(simd: S, a: Pair<S>, by: S::f32s) -> Pair<S> {
    [simd.mul_f32s(a[0], by), simd.mul_f32s(a[1], by)]
}

#[inline(always)]
fn add<S: Lanes>(simd: S, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [simd.add_f32s(a[0], b[0]), simd.add_f32s(a[1], b[1])]
}

#[inline(always)]
fn subtract<S: Lanes>(simd: S, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    [simd.sub_f32s(a[0], b[0]), simd.sub_f32s(a[1], b[1])]
}

/// Brings a window's peak to 1, so that its squares neither overflow nor vanish.
#[inline(always)]
fn normalise<S: Lanes>(simd: S, x: &[Pair<S>], scaled: &mut [Pair<S>]) {
    let mut peak = simd.splat_f32s(SILENT);
    for value in x {
        peak = simd.max_f32s(peak, simd.max_f32s(simd.abs_f32s(value[0]), simd.abs_f32s(value[1])));
    }
    let gain = simd.div_f32s(simd.splat_f32s(1.0), peak);
    for (scaled, value) in scaled.iter_mut().zip(x) {
        *scaled = scale(simd, *value, gain);
    }
}

/// `sums[j, k]` is the sum of `conj(x[i - j]) x[i - k]` from `i = order` on, for `k <= j`.
#[inline(always)]
fn correlate<S: Lanes>(simd: S, order: usize, x: &[Pair<S>], sums: &mut [Pair<S>]) {
    let (zero, len) = ([simd.splat_f32s(0.0); 2], x.len());
    for lag in 0..=order {
        // The sums along a diagonal share all but their ends, and adding those keeps them positive definite.
        let mut shared = zero;
        for (a, b) in x[order - lag..len - order].iter().zip(&x[order..]) {
            shared = add_conjugate_product(simd, shared, *a, *b);
        }
        for k in 0..=order - lag {
            let mut sum = shared;
            for i in (order - k..order).chain(len - order + lag..len - k) {
                sum = add_conjugate_product(simd, sum, x[i - lag], x[i]);
            }
            sums[(k + lag) * (order + 1) + k] = sum;
        }
    }
}

/// Cholesky's method. The last row of `factor` is the conjugate of the right-hand side after the first sweep.
#[inline(always)]
fn solve<S: Lanes>(simd: S, plan: Plan, sums: &[Pair<S>], factor: &mut [Pair<S>], filter: &mut [Pair<S>]) {
    let (order, zero) = (plan.order, [simd.splat_f32s(0.0); 2]);
    for j in 1..=order {
        for k in 0..=j {
            let both = add(simd, sums[j * (order + 1) + k], sums[(order - k) * (order + 1) + order - j]);
            match k {
                0 => factor[order * order + j - 1] = [both[0], simd.neg_f32s(both[1])],
                _ => factor[(j - 1) * order + k - 1] = both,
            }
        }
    }
    let mut trace = zero[0];
    for j in 0..order {
        trace = simd.add_f32s(trace, factor[j * order + j][0]);
    }
    let load =
        simd.mul_add_f32s(trace, simd.splat_f32s(plan.prewhitening / order as f32), simd.splat_f32s(1e-12));
    let mut inverses = [zero[0]; MOST_ORDER];
    for k in 0..order {
        for j in k..=order {
            let mut known = zero;
            for m in 0..k {
                known = add_conjugate_product(simd, known, factor[k * order + m], factor[j * order + m]);
            }
            let rest = subtract(simd, factor[j * order + k], known);
            if j == k {
                inverses[k] = simd.inverse_root(
                    simd.add_f32s(simd.max_f32s(rest[0], simd.mul_f32s(load, simd.splat_f32s(-0.5))), load),
                );
            } else {
                factor[j * order + k] = scale(simd, rest, inverses[k]);
            }
        }
    }
    for k in (0..order).rev() {
        let mut known = zero;
        for j in k + 1..order {
            known = add_conjugate_product(simd, known, factor[j * order + k], filter[j]);
        }
        let [re, im] = factor[order * order + k];
        filter[k] = scale(simd, subtract(simd, [re, simd.neg_f32s(im)], known), inverses[k]);
    }
}

#[inline(always)]
fn predict<S: Lanes>(
    simd: S,
    plan: Plan,
    filters: &[[Pair<S>; MOST_ORDER]; 2],
    x: &[Pair<S>],
    trace: usize,
) -> Pair<S> {
    let (has_before, has_after) = (trace >= plan.order, trace + plan.order < plan.traces);
    let part = simd.splat_f32s((trace % plan.hop) as f32 / plan.hop as f32);
    let [mut forward, mut backward] = [[simd.splat_f32s(0.0); 2]; 2];
    for k in 0..plan.order {
        let tap = add(simd, filters[0][k], scale(simd, subtract(simd, filters[1][k], filters[0][k]), part));
        if has_before {
            forward = add_product(simd, forward, tap, x[trace - k - 1]);
        }
        if has_after {
            backward = add_conjugate_product(simd, backward, tap, x[trace + k + 1]);
        }
    }
    scale(
        simd,
        add(simd, forward, backward),
        simd.splat_f32s(if has_before && has_after { 0.5 } else { 1.0 }),
    )
}
