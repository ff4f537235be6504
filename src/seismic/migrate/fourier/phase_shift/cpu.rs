//! The sum of phase_shift.wgsl, a row to a thread, with vectors that run along frequency.

use num_complex::Complex32;
use rayon::prelude::*;

use super::{PhaseShift, STEP, Step};
use crate::array::{self, Array, elements};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

/// Polynomials in `x^2` for `sin(2 pi x) / x` and `cos(2 pi x)`, from -1/2 to 1/2, highest power first.
const SINE: [f32; 6] = [-12.268_86, 41.203_743, -76.579_69, 81.596_14, -41.341_42, 6.283_182_6];
const COSINE: [f32; 7] = [6.542_778, -25.979_073, 60.171_215, -85.450_676, 64.939_156, -19.739_206, 1.0];
/// Adding 1.5 * 2^23 rounds a float32.
const ROUNDER: f32 = 12_582_912.0;

impl PhaseShift {
    pub(super) fn on_cpu(&self, runtime: &Runtime, [spectra, wavenumbers2]: [&Array; 2]) -> Result<Array> {
        let shape = [spectra.shape()[0], self.count.next_multiple_of(STEP)];
        let (spectra, wavenumbers2) =
            (spectra.host::<Complex32>(runtime)?, wavenumbers2.host::<f32>(runtime)?);
        let (mut images, vectors) = (array::blank::<Complex32>(runtime, &shape)?, Vectors::widest());
        let rows = (
            images.par_chunks_mut(shape[1]),
            elements(&spectra).par_chunks(self.period),
            elements(&wavenumbers2),
        );
        runtime.parallel(|| {
            rows.into_par_iter().try_for_each(|(image, spectrum, &wavenumber2)| {
                vectors.run(Descent { plan: self, spectrum, wavenumber2, image });
                runtime.check_interrupt()
            })
        })?;
        Array::from_shape(&shape, images)
    }
}

/// A frequency and its negative in each lane. Together they give `even cos(phase) + odd sin(phase)`.
#[derive(Clone, Copy)]
struct Waves<S: Lanes> {
    frequency: S::f32s,
    /// The real and imaginary parts.
    even: [S::f32s; 2],
    odd: [S::f32s; 2],
    /// In cycles.
    phase: S::f32s,
    traveltime: S::f32s,
}

struct Descent<'a> {
    plan: &'a PhaseShift,
    spectrum: &'a [Complex32],
    wavenumber2: f32,
    image: &'a mut [Complex32],
}

impl Kernel for Descent<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { plan, wavenumber2, .. } = self;
        let mut waves = Vec::with_capacity(plan.frequencies().div_ceil(S::COUNT));
        for first in (0..plan.frequencies()).step_by(S::COUNT) {
            waves.push(self.at_surface(simd, first));
        }
        let (mut waves, zero) = (&mut waves[..], simd.splat_f32s(0.0));
        for (number, step) in plan.steps.iter().enumerate() {
            let mut sums = [[zero; STEP]; 2];
            for waves in waves.iter_mut() {
                waves.descend(simd, plan, *step, wavenumber2, &mut sums);
            }
            if let Some(number) = number.checked_sub(plan.above) {
                for (k, sample) in self.image[number * STEP..][..STEP].iter_mut().enumerate() {
                    *sample =
                        Complex32::new(simd.reduce_sum_f32s(sums[0][k]), simd.reduce_sum_f32s(sums[1][k]));
                }
            }
            // The lowest frequencies are the steepest, and fade first.
            while !waves.is_empty() && simd.less_bits(waves[0].traveltime, simd.splat_f32s(plan.latest)) == 0
            {
                waves = &mut waves[1..];
            }
        }
    }
}

impl Descent<'_> {
    #[inline(always)]
    fn at_surface<S: Lanes>(&self, simd: S, first: usize) -> Waves<S> {
        let (period, mut planes) = (self.plan.period, [[0.0; 16]; 5]);
        for (lane, bin) in (first..first + S::COUNT).enumerate() {
            // Zero and the Nyquist frequency are their own negatives.
            let weight = if bin > period / 2 {
                0.0
            } else if bin == 0 || bin == period / 2 {
                0.5
            } else {
                1.0
            };
            let (bin, weight) = (bin.min(period / 2), weight / period as f32);
            let (ahead, behind) =
                (self.spectrum[bin], self.spectrum[if bin == 0 { 0 } else { period - bin }]);
            let (even, odd) = (weight * (ahead + behind), weight * (ahead - behind));
            let values = [(bin as f32 / period as f32).max(1e-9), even.re, even.im, -odd.im, odd.re];
            planes.iter_mut().zip(values).for_each(|(plane, value)| plane[lane] = value);
        }
        let frequency = simd.load(&planes[0]);
        Waves {
            frequency,
            even: [simd.load(&planes[1]), simd.load(&planes[2])],
            odd: [simd.load(&planes[3]), simd.load(&planes[4])],
            phase: fraction(simd, simd.mul_f32s(frequency, simd.splat_f32s(-self.plan.start))),
            traveltime: simd.splat_f32s(0.0),
        }
    }
}

impl<S: Lanes> Waves<S> {
    /// Adds their real and imaginary parts at each sample of a step to `sums`, and moves on to its base.
    #[inline(always)]
    fn descend(
        &mut self,
        simd: S,
        plan: &PhaseShift,
        step: Step,
        wavenumber2: f32,
        sums: &mut [[S::f32s; STEP]; 2],
    ) {
        let (across2, thickness) = (step.speed2 * wavenumber2, simd.splat_f32s(step.thickness));
        let down2 = simd.mul_add_e_f32s(self.frequency, self.frequency, simd.splat_f32s(-across2));
        let down2 = simd.max_f32s(down2, simd.splat_f32s(1e-30));
        let per_down = simd.inverse_root(down2);
        let down = simd.mul_f32s(down2, per_down);
        self.traveltime =
            simd.mul_add_e_f32s(simd.mul_f32s(self.frequency, per_down), thickness, self.traveltime);
        let left = simd.sub_f32s(simd.splat_f32s(plan.latest), self.traveltime);
        let steepness = simd.splat_f32s(-plan.taper_rate * across2.sqrt());
        let taper = simd.mul_add_e_f32s(steepness, per_down, simd.splat_f32s(5.0));
        let weight =
            simd.saturate(simd.min_f32s(simd.mul_f32s(left, simd.splat_f32s(plan.fade_rate)), taper));

        let ([cos, sin], [turn_cos, turn_sin]) = (cis(simd, self.phase), cis(simd, down));
        self.phase = fraction(simd, simd.mul_add_e_f32s(down, thickness, self.phase));
        let (cos, sin) = (simd.mul_f32s(cos, weight), simd.mul_f32s(sin, weight));
        let twice_cos = simd.add_f32s(turn_cos, turn_cos);
        for ((sums, even), odd) in sums.iter_mut().zip(self.even).zip(self.odd) {
            let mut now = simd.mul_add_e_f32s(even, cos, simd.mul_f32s(odd, sin));
            let quadrature = simd.negate_mul_add_e_f32s(even, sin, simd.mul_f32s(odd, cos));
            let mut next = simd.mul_add_e_f32s(now, turn_cos, simd.mul_f32s(quadrature, turn_sin));
            for sum in sums {
                *sum = simd.add_f32s(*sum, now);
                (now, next) = (next, simd.mul_add_e_f32s(twice_cos, next, simd.neg_f32s(now)));
            }
        }
    }
}

/// What is left of a number of cycles without the nearest whole one.
#[inline(always)]
fn fraction<S: Lanes>(simd: S, cycles: S::f32s) -> S::f32s {
    let rounder = simd.splat_f32s(ROUNDER);
    simd.sub_f32s(cycles, simd.sub_f32s(simd.add_f32s(cycles, rounder), rounder))
}

/// The cosine and sine of up to half a cycle.
#[inline(always)]
fn cis<S: Lanes>(simd: S, cycles: S::f32s) -> [S::f32s; 2] {
    let square = simd.mul_f32s(cycles, cycles);
    [polynomial(simd, &COSINE, square), simd.mul_f32s(cycles, polynomial(simd, &SINE, square))]
}

#[inline(always)]
fn polynomial<S: Lanes>(simd: S, coefficients: &[f32], x: S::f32s) -> S::f32s {
    let mut value = simd.splat_f32s(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = simd.mul_add_e_f32s(value, x, simd.splat_f32s(coefficient));
    }
    value
}
