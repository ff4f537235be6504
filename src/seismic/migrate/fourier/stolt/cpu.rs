//! Stolt's map, as stolt.wgsl has it. Vectors find where a row's frequencies are read, and then run along the taps.

use bytemuck::cast_slice;
use num_complex::Complex32;
use rayon::prelude::*;

use super::{PHASES, Stolt, TAPS};
use crate::array::{self, Array, elements};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

/// Rows that a thread takes at least.
const TASK: usize = 8;

impl Stolt {
    pub(super) fn on_cpu(&self, runtime: &Runtime, [spectra, wavenumbers2]: [&Array; 2]) -> Result<Array> {
        let (values, wavenumbers2) =
            (spectra.host::<Complex32>(runtime)?, wavenumbers2.host::<f32>(runtime)?);
        let (mut images, vectors) = (array::blank::<Complex32>(runtime, spectra.shape())?, Vectors::widest());
        let rows = (
            images.par_chunks_mut(self.period),
            elements(&values).par_chunks(self.period),
            elements(&wavenumbers2),
        );
        runtime.parallel(|| {
            rows.into_par_iter().with_min_len(TASK).try_for_each_init(
                Scratch::default,
                |scratch, (image, spectrum, &wavenumber2)| {
                    vectors.run(Map { stolt: self, spectrum, wavenumber2, image, scratch });
                    runtime.check_interrupt()
                },
            )
        })?;
        Array::from_shape(spectra.shape(), images)
    }
}

#[derive(Default)]
struct Scratch {
    /// The spectrum from its most negative frequency up, with `TAPS` more at each end.
    in_order: Vec<Complex32>,
    places: Vec<f32>,
    gains: Vec<f32>,
}

struct Map<'a> {
    stolt: &'a Stolt,
    spectrum: &'a [Complex32],
    wavenumber2: f32,
    image: &'a mut [Complex32],
    scratch: &'a mut Scratch,
}

impl Kernel for Map<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { stolt, spectrum, wavenumber2, image, scratch: Scratch { in_order, places, gains } } = self;
        let (period, half, factor) = (stolt.period, stolt.period / 2, stolt.stretch.factor);
        in_order.clear();
        in_order.extend_from_slice(&spectrum[half - TAPS..]);
        in_order.extend_from_slice(&spectrum[..half + TAPS]);

        let across2 = stolt.speed2 * wavenumber2 * (period as f32).powi(2);
        let (steepness, per_rest) = (stolt.taper_rate * across2.sqrt(), 1.0 / (2.0 - factor));
        places.resize(half + 1, 0.0);
        gains.resize(half + 1, 0.0);
        for (index, (place, gain)) in (0_i32..).zip(places.iter_mut().zip(gains.iter_mut())) {
            let down = (index as f32).max(1e-6);
            let root = (down * down + (2.0 - factor) * across2).sqrt();
            let from = ((1.0 - factor) * down + root) * per_rest;
            let jacobian = ((1.0 - factor + down / root) * per_rest).max(0.0);
            let taper = (5.0 - steepness / down).clamp(0.0, 1.0) * (half as f32 + 1.0 - from).clamp(0.0, 1.0);
            (*place, *gain) = (from.min(half as f32), jacobian * taper);
        }

        for (index, (&place, &gain)) in places.iter().zip(gains.iter()).enumerate() {
            let mut both = [Complex32::ZERO; 2];
            if gain > 0.0 {
                let fine = place * PHASES as f32;
                let step = fine as i32;
                let (share, whole, phase) =
                    (fine - step as f32, step as usize / PHASES, step as usize % PHASES);
                // A negative frequency lies the rest of the way past the bin below it.
                let ahead = &in_order[half + TAPS + whole - 3..][..TAPS];
                let behind = &in_order[half + TAPS - whole - 4..][..TAPS];
                both[0] = gain * interpolate(simd, ahead, &stolt.weights[phase..], share);
                both[1] = gain * interpolate(simd, behind, &stolt.weights[PHASES - 1 - phase..], 1.0 - share);
            }
            if index == 0 || index == half {
                image[index] = 0.5 * (both[0] + both[1]);
            } else {
                [image[index], image[period - index]] = both;
            }
        }
    }
}

/// The sum of `values` times weights that lie `share` of the way from the first of `weights` to the second.
#[inline(always)]
fn interpolate<S: Lanes>(
    simd: S,
    values: &[Complex32],
    weights: &[[Complex32; TAPS]],
    share: f32,
) -> Complex32 {
    let load = |values: &[Complex32]| -> S::c32s {
        bytemuck::pod_read_unaligned(cast_slice(&values[..S::C32_LANES]))
    };
    let mut sum = simd.splat_c32s(Complex32::ZERO);
    for vector in 0..TAPS / S::C32_LANES {
        let tap = vector * S::C32_LANES;
        let (low, high) = (load(&weights[0][tap..]), load(&weights[1][tap..]));
        let weight = simd.mul_add_c32s(simd.sub_c32s(high, low), simd.splat_c32s(share.into()), low);
        sum = simd.mul_add_c32s(weight, load(&values[tap..]), sum);
    }
    simd.reduce_sum_c32s(sum)
}
