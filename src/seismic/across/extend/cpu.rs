//! Each lane of a vector predicts one frequency.

use super::{DAMPING, KNOWN, MOST_ORDER, Plan};
use crate::runtime::simd::Lanes;
use crate::seismic::across::columns::{
    ColumnWork, Pair, add_conjugate_product, add_product, normalise, scale, subtract,
};

impl ColumnWork for Plan {
    #[inline(always)]
    fn fill<S: Lanes>(self, simd: S, x: &[Pair<S>], y: &mut [Pair<S>]) {
        let zero = [simd.splat_f32s(0.0); 2];
        let mut forward = [zero; KNOWN];
        let peak = normalise(simd, x, &mut forward);
        let mut recent = [zero; MOST_ORDER];
        for (recent, value) in recent.iter_mut().zip(forward[..self.known].iter().rev()) {
            *recent = *value;
        }
        let (mut backward, mut power) = (forward, zero);
        for value in forward {
            power = add_conjugate_product(simd, power, value, value);
        }
        let damping = simd.mul_add_f32s(power[0], simd.splat_f32s(DAMPING), simd.splat_f32s(1e-20));
        let mut taps = [zero; MOST_ORDER];
        taps[0][0] = simd.splat_f32s(1.0);
        for order in 0..self.order() {
            // The backward error of trace `i` is kept at `i - order`.
            let (forward, backward) =
                (&mut forward[order + 1..self.known], &mut backward[..self.known - order - 1]);
            let (mut cross, mut power) = (zero, [damping, zero[1]]);
            for (&f, &b) in forward.iter().zip(&*backward) {
                cross = add_conjugate_product(simd, cross, b, f);
                power = add_conjugate_product(simd, add_conjugate_product(simd, power, f, f), b, b);
            }
            let reflection = scale(simd, cross, simd.div_f32s(simd.splat_f32s(-2.0), power[0]));
            for (f, b) in forward.iter_mut().zip(backward) {
                (*f, *b) =
                    (add_product(simd, *f, reflection, *b), add_conjugate_product(simd, *b, reflection, *f));
            }
            let before = taps;
            for k in 0..order {
                taps[k] = add_conjugate_product(simd, before[k], before[order - 1 - k], reflection);
            }
            taps[order] = subtract(simd, zero, reflection);
        }
        for (value, fade) in y.iter_mut().zip(self.fade) {
            let mut next = zero;
            for (tap, known) in taps.into_iter().zip(recent) {
                next = add_product(simd, next, tap, known);
            }
            recent = [next, recent[0], recent[1], recent[2]];
            *value = scale(simd, next, simd.mul_f32s(peak, simd.splat_f32s(fade)));
        }
    }
}
