//! The twin of shaders/random.wgsl, in loops over blocks that the compiler turns into vectors.

use std::f32::consts::{FRAC_PI_4, LN_2};

use bytemuck::Pod;
use num_complex::{Complex32, Complex64};

use super::Plan;
use crate::array::along::{fill, vectorised};
use crate::array::{Array, DType, Element, blank};
use crate::error::Result;
use crate::runtime::Runtime;

/// Blocks of four words that are made together.
const BATCH: usize = 64;

pub fn generate(runtime: &Runtime, plan: Plan, shape: &[usize], dtype: DType) -> Result<Array> {
    fn of<T: Element + Pod, R: Pod + Send>(
        runtime: &Runtime,
        plan: Plan,
        shape: &[usize],
        make: fn(Plan, usize, &mut [R]),
    ) -> Result<Array> {
        let mut values = blank::<T>(runtime, shape)?;
        fill(runtime, bytemuck::cast_slice_mut(&mut values), 4, &|start, part| {
            make(plan, start, part);
            Ok(())
        })?;
        Array::from_shape(shape, values)
    }
    match dtype {
        DType::Float32 => of::<f32, _>(runtime, plan, shape, singles),
        DType::Complex64 => of::<Complex32, _>(runtime, plan, shape, singles),
        DType::Complex128 => of::<Complex64, _>(runtime, plan, shape, doubles),
        _ => of::<f64, _>(runtime, plan, shape, doubles),
    }
}

fn singles(plan: Plan, start: usize, values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            let mut made = [[0.0; BATCH]; 4];
            for (number, values) in values.chunks_mut(4 * BATCH).enumerate() {
                let blocks = values.len().div_ceil(4).min(BATCH);
                let words = batch(plan.key, start / 4 + number * BATCH, blocks);
                if plan.variance > 0.0 {
                    for k in 0..blocks {
                        [made[0][k], made[1][k]] = normal_pair(words[0][k], words[1][k], plan.variance);
                        [made[2][k], made[3][k]] = normal_pair(words[2][k], words[3][k], plan.variance);
                    }
                } else {
                    for (value, word) in made.as_flattened_mut().iter_mut().zip(words.as_flattened()) {
                        *value = (word >> 8).cast_signed() as f32 / (1 << 24) as f32;
                    }
                }
                let (fours, rest) = values.as_chunks_mut::<4>();
                for (four, k) in fours.iter_mut().zip(0..BATCH) {
                    *four = [made[0][k], made[1][k], made[2][k], made[3][k]];
                }
                rest.iter_mut().zip(&made).for_each(|(value, made)| *value = made[blocks - 1]);
            }
        },
    );
}

/// Each takes two words.
fn doubles(plan: Plan, start: usize, values: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || {
            let mut made = [[0.0; BATCH]; 2];
            for (number, values) in values.chunks_mut(2 * BATCH).enumerate() {
                let blocks = values.len().div_ceil(2).min(BATCH);
                let [a, b, c, d] = batch(plan.key, start / 2 + number * BATCH, blocks);
                for k in 0..blocks {
                    [made[0][k], made[1][k]] = [fraction(a[k], b[k]), fraction(c[k], d[k])];
                }
                if plan.variance > 0.0 {
                    for k in 0..blocks {
                        let point = wide_normal_pair(1.0 - made[0][k], made[1][k], plan.variance.into());
                        [made[0][k], made[1][k]] = into_octant(point, d[k]);
                    }
                }
                let (pairs, rest) = values.as_chunks_mut::<2>();
                for (pair, k) in pairs.iter_mut().zip(0..BATCH) {
                    *pair = [made[0][k], made[1][k]];
                }
                rest.fill(made[0][blocks - 1]);
            }
        },
    );
}

/// The leading 52 bits of two words, after the binary point.
#[inline(always)]
fn fraction(high: u32, low: u32) -> f64 {
    f64::from_bits(1_f64.to_bits() | u64::from(high) << 20 | u64::from(low >> 12)) - 1.0
}

/// As [`normal_pair`] within the first octant, with the series carried on to the precision of float64.
#[inline(always)]
fn wide_normal_pair(radial: f64, angular: f64, variance: f64) -> [f64; 2] {
    let exponent = ((radial.to_bits() >> 32) as i32 - 0x3fe6_a09e) >> 20;
    let mantissa = f64::from_bits(radial.to_bits().wrapping_add_signed(-i64::from(exponent) << 52));
    let (s, a) = ((mantissa - 1.0) / (mantissa + 1.0), angular * std::f64::consts::FRAC_PI_4);
    let (mut series, mut sine, mut cosine) = (2.0 / 19.0, 1.0, 1.0);
    for n in [16.0, 14.0, 12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        series = 2.0 / (n + 1.0) + s * s * series;
        sine = 1.0 - a * a * (1.0 / (n * (n + 1.0))) * sine;
        cosine = 1.0 - a * a * (1.0 / (n * (n - 1.0))) * cosine;
    }
    let logarithm = f64::from(exponent) * std::f64::consts::LN_2 + s * (2.0 + s * s * series);
    let radius = (-2.0 * variance * logarithm).sqrt();
    [radius * cosine, radius * a * sine]
}

#[inline(always)]
fn batch(key: [u32; 4], first: usize, blocks: usize) -> [[u32; BATCH]; 4] {
    let mut words = [[0; BATCH]; 4];
    let [a, b, c, d] = &mut words;
    for k in 0..blocks.min(BATCH) {
        let low = (first as u32).wrapping_add(k as u32);
        let high = (first as u64 >> 32) as u32 + u32::from(low < k as u32);
        [a[k], b[k], c[k], d[k]] = threefry([low, high, 0, 0], key);
    }
    words
}

#[inline(always)]
fn threefry(counter: [u32; 4], key: [u32; 4]) -> [u32; 4] {
    let keys = [key[0], key[1], key[2], key[3], 0x1bd1_1bda ^ key[0] ^ key[1] ^ key[2] ^ key[3]];
    let mut x = counter;
    macro_rules! mix {
        ($sum:literal, $turned:literal, $by:literal) => {
            x[$sum] = x[$sum].wrapping_add(x[$turned]);
            x[$turned] = x[$turned].rotate_left($by) ^ x[$sum];
        };
    }
    // Two rounds for each four rotations, and then the key is added.
    macro_rules! stage {
        ($number:literal $(; $a:literal $b:literal $c:literal $d:literal)*) => {
            $(mix!(0, 1, $a); mix!(2, 3, $b); mix!(0, 3, $c); mix!(2, 1, $d);)*
            x[0] = x[0].wrapping_add(keys[$number % 5]);
            x[1] = x[1].wrapping_add(keys[($number + 1) % 5]);
            x[2] = x[2].wrapping_add(keys[($number + 2) % 5]);
            x[3] = x[3].wrapping_add(keys[($number + 3) % 5].wrapping_add($number));
        };
    }
    stage!(0);
    stage!(1; 10 26 11 21; 13 27 23 5);
    stage!(2; 6 20 17 11; 25 10 18 20);
    stage!(3; 10 26 11 21; 13 27 23 5);
    stage!(4; 6 20 17 11; 25 10 18 20);
    stage!(5; 10 26 11 21; 13 27 23 5);
    x
}

/// Box and Muller's transform.
#[inline(always)]
fn normal_pair(radial: u32, angular: u32, variance: f32) -> [f32; 2] {
    let (whole, step) = if radial < 1 << 24 {
        (radial, 1.0 / (1_u64 << 32) as f32)
    } else {
        (radial >> 8, 1.0 / (1 << 24) as f32)
    };
    let bits = ((whole | 1).cast_signed() as f32 * step).to_bits().cast_signed();
    let exponent = (bits - 0x3f35_04f3) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)).cast_unsigned());
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s2 = s * s;
    let series = 2.0 + s2 * (2.0 / 3.0 + s2 * (2.0 / 5.0 + s2 * (2.0 / 7.0 + s2 * (2.0 / 9.0))));
    let radius = (-2.0 * variance * (exponent as f32 * LN_2 + s * series)).sqrt();

    let a = ((angular >> 9).cast_signed() as f32 + 0.5) * (FRAC_PI_4 / (1 << 23) as f32);
    let a2 = a * a;
    let sine =
        a * (1.0 + a2 * (-1.0 / 6.0 + a2 * (1.0 / 120.0 + a2 * (-1.0 / 5040.0 + a2 * (1.0 / 362880.0)))));
    let cosine = 1.0 + a2 * (-0.5 + a2 * (1.0 / 24.0 + a2 * (-1.0 / 720.0 + a2 * (1.0 / 40320.0))));
    into_octant([radius * cosine, radius * sine], angular)
}

/// Reflects a point of the first octant as the last three bits say.
#[inline(always)]
fn into_octant<T: std::ops::Neg<Output = T>>([x, y]: [T; 2], bits: u32) -> [T; 2] {
    let (x, y) = if bits & 4 == 0 { (x, y) } else { (y, x) };
    [if bits & 1 == 0 { x } else { -x }, if bits & 2 == 0 { y } else { -y }]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_4;

    #[test]
    fn the_series_agree_with_the_standard_functions() {
        let miss = |found: [f64; 2], radial: f64, angular: f64| {
            let (radius, (sine, cosine)) = ((-2.0 * radial.ln()).sqrt(), (angular * FRAC_PI_4).sin_cos());
            (found[0] / radius - cosine).hypot(found[1] / radius - sine)
        };
        for k in 0..5000_u32 {
            let (radial, angular) =
                (k.wrapping_mul(0x9e37_79b9) >> (k % 24) | 0x100, k.wrapping_mul(0x85eb_ca6b) & !7);
            let radial = if radial < 1 << 24 { radial | 1 } else { radial & !0xff };
            let [r, a] = [radial, angular].map(|word| f64::from(word) / 2_f64.powi(32));
            assert!(miss(super::wide_normal_pair(r, a, 1.0), r, a) < 1e-15);
            assert!(miss(super::normal_pair(radial, angular, 1.0).map(f64::from), r, a) < 4e-7);
        }
    }

    #[test]
    fn the_generator_gives_the_published_answers() {
        assert_eq!(super::threefry([0; 4], [0; 4]), [0x9c6ca96a, 0xe17eae66, 0xfc10ecd4, 0x5256a7d8]);
        assert_eq!(
            super::threefry(
                [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
                [0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89]
            ),
            [0x59cd1dbb, 0xb8879579, 0x86b5d00c, 0xac8b6d84]
        );
    }
}
