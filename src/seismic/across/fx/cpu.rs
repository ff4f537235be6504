//! Each lane of a vector solves one column's equations, window after window.

use super::{MOST_ORDER, Plan};
use crate::runtime::simd::Lanes;
use crate::seismic::across::columns::{
    ColumnWork, Pair, add, add_conjugate_product, add_product, normalise, scale, subtract,
};

impl ColumnWork for Plan {
    #[inline(always)]
    fn fill<S: Lanes>(self, simd: S, x: &[Pair<S>], y: &mut [Pair<S>]) {
        let (order, zero) = (self.order, [simd.splat_f32s(0.0); 2]);
        let mut room = vec![zero; self.width + (order + 1) * (2 * order + 1)];
        let (scaled, room) = room.split_at_mut(self.width);
        let (sums, factor) = room.split_at_mut((order + 1) * (order + 1));
        let mut filters = [[zero; MOST_ORDER]; 2];
        for window in 0..self.windows() {
            let first = window.saturating_sub(1) * self.hop;
            normalise(simd, &x[first.min(self.traces - self.width)..][..self.width], scaled);
            correlate(simd, order, scaled, sums);
            filters[0] = filters[1];
            solve(simd, self, sums, factor, &mut filters[1]);
            for (trace, value) in y.iter_mut().enumerate().take(window * self.hop).skip(first) {
                *value = predict(simd, self, &filters, x, trace);
            }
        }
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
