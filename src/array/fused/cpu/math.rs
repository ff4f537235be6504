//! Float32 functions without branches or tables, so that loops over them vectorise.
//!
//! Each reduces its argument to a short range and sums a Taylor series there, to within a few units in the last place.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};
use std::f64::consts as wide;
use std::hint::select_unpredictable as select;

/// Below this, an angle is reduced exactly enough.
pub const LARGEST_ANGLE: f32 = 1e9;
/// Adding it rounds a small float to a whole number, which is then in the low bits.
const ROUNDER: f32 = 12_582_912.0;
const WIDE_ROUNDER: f64 = 6_755_399_441_055_744.0;
const LN_2: [f32; 2] = [wide::LN_2 as f32, (wide::LN_2 - wide::LN_2 as f32 as f64) as f32];

/// Highest power first.
#[inline(always)]
fn series<const N: usize>(x: f32, terms: [f32; N]) -> f32 {
    let mut sum = terms[0];
    for term in &terms[1..] {
        sum = sum.mul_add(x, *term);
    }
    sum
}

/// `exp(r) - 1` for `r` within `ln 2 / 2` of 0.
#[inline(always)]
fn small_expm1(r: f32) -> f32 {
    (r * r).mul_add(series(r, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5]), r)
}

/// `x` times 2 to the power `n`, in two steps so that each factor is a normal number.
#[inline(always)]
fn scaled(x: f32, n: i32) -> f32 {
    let power = |n: i32| f32::from_bits((n.wrapping_add(127) << 23).cast_unsigned());
    x * power(n >> 1) * power(n.wrapping_sub(n >> 1))
}

/// `n` and `exp(r) - 1`, where `x = n ln 2 + r`.
#[inline(always)]
fn exp_in_parts(x: f32) -> (i32, f32) {
    let x = select(x < -105.0, -105.0, select(x > 90.0, 90.0, x));
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = n.mul_add(-LN_2[1], n.mul_add(-LN_2[0], x));
    (rounded.to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed(), small_expm1(r))
}

#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let (n, rest) = exp_in_parts(x);
    scaled(rest + 1.0, n)
}

#[inline(always)]
pub fn expm1(x: f32) -> f32 {
    let (n, rest) = exp_in_parts(x);
    select(n == 0, rest, scaled(rest + 1.0, n) - 1.0)
}

/// `e` and `m`, where a positive `x` is `m 2^e` and `m` is within a factor of `sqrt 2` of 1.
#[inline(always)]
fn in_octaves(x: f32) -> (i32, f32) {
    let is_subnormal = x < f32::MIN_POSITIVE;
    let bits = select(is_subnormal, x * 16_777_216.0, x).to_bits().cast_signed();
    let e = bits.wrapping_sub((SQRT_2 / 2.0).to_bits().cast_signed()) >> 23;
    (e - select(is_subnormal, 24, 0), f32::from_bits(bits.wrapping_sub(e << 23).cast_unsigned()))
}

/// A logarithm's value, unless `x` is not a positive finite number.
#[inline(always)]
fn logarithm(x: f32, value: f32) -> f32 {
    let special = select(x == 0.0, f32::NEG_INFINITY, select(x < 0.0, f32::NAN, x));
    select((x > 0.0) & (x < f32::INFINITY), value, special)
}

#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let (e, m) = in_octaves(x);
    let s = (m - 1.0) / (m + 1.0);
    let tail = s * s * s * series(s * s, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]);
    let e = e as f32;
    logarithm(x, e.mul_add(LN_2[0], s.mul_add(2.0, e.mul_add(LN_2[1], tail))))
}

/// To twelve digits, for a positive finite `x`, so that what is made from it rounds as the exact value would.
#[inline(always)]
fn wide_log2(x: f32) -> f64 {
    let (e, m) = in_octaves(x);
    let s = (f64::from(m) - 1.0) / (f64::from(m) + 1.0);
    let mut sum = 1.0 / 13.0;
    for term in [1.0 / 11.0, 1.0 / 9.0, 1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0] {
        sum = f64::mul_add(sum, s * s, term);
    }
    (sum * s).mul_add(2.0 * wide::LOG2_E, e.into())
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    logarithm(x, wide_log2(x) as f32)
}

#[inline(always)]
pub fn log10(x: f32) -> f32 {
    logarithm(x, (wide_log2(x) * wide::LOG10_2) as f32)
}

#[inline(always)]
pub fn log1p(x: f32) -> f32 {
    let sum = 1.0 + x;
    let lost = (x - (sum - 1.0)) / sum;
    ln(sum) + select(lost.is_nan(), 0.0, lost)
}

#[inline(always)]
pub fn power(x: f32, y: f32) -> f32 {
    let size = x.abs();
    let is_ordinary = (size > 0.0) & (size < f32::INFINITY);
    let octaves = f64::from(y) * select(is_ordinary, wide_log2(size), logarithm(size, 0.0).into());
    let octaves = select(octaves < -160.0, -160.0, select(octaves > 130.0, 130.0, octaves));
    let rounded = octaves + WIDE_ROUNDER;
    let r = (octaves - (rounded - WIDE_ROUNDER)) * wide::LN_2;
    let mut sum = 1.0 / 362_880.0;
    for term in [1.0 / 40320.0, 1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
    {
        sum = f64::mul_add(sum, r, term);
    }
    let magnitude = (sum * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)) as f32;
    let magnitude = select((y == 0.0) | (x == 1.0) | ((x == -1.0) & !y.is_nan()), 1.0, magnitude);
    let is_whole = y.trunc() == y;
    let is_odd = is_whole & ((y * 0.5).trunc() != y * 0.5);
    select((x < 0.0) & is_ordinary & !is_whole, f32::NAN, select(is_odd, magnitude.copysign(x), magnitude))
}

/// The sine of `x` plus so many quarter turns.
#[inline(always)]
fn turned_sine(x: f32, quarters: u32) -> f32 {
    const REST_OF_HALF_PI: f64 = 6.123_233_995_736_766e-17;
    let rounded = f64::from(x).mul_add(wide::FRAC_2_PI, WIDE_ROUNDER);
    let n = rounded - WIDE_ROUNDER;
    let r = n.mul_add(-REST_OF_HALF_PI, n.mul_add(-wide::FRAC_PI_2, x.into())) as f32;
    let quarter = (rounded.to_bits() as u32).wrapping_add(quarters);
    let square = r * r;
    let sine = r * series(square, [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let cosine = series(square, [-1.0 / 3_628_800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    f32::from_bits(select(quarter & 1 == 0, sine, cosine).to_bits() ^ ((quarter & 2) << 30))
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    turned_sine(x, 0)
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    turned_sine(x, 1)
}

#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let (low, high) = (select(is_steep, x, y).abs(), select(is_steep, y, x).abs());
    let slope = select(low == high, select(low == 0.0, 0.0, 1.0), low / high);
    // Past an eighth of a half turn, the angle is measured from the diagonal.
    let is_far = slope > SQRT_2 - 1.0;
    let t = select(is_far, (slope - 1.0) / (slope + 1.0), slope);
    let terms =
        [1.0 / 17.0, -1.0 / 15.0, 1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 1.0 / 5.0, -1.0 / 3.0, 1.0];
    let angle = t.mul_add(series(t * t, terms), select(is_far, FRAC_PI_4, 0.0));
    let angle = select(is_steep, FRAC_PI_2 - angle, angle);
    select(x.is_sign_negative(), PI - angle, angle).copysign(y)
}

#[inline(always)]
pub fn hypot(x: f32, y: f32) -> f32 {
    let length = f64::from(x).mul_add(x.into(), f64::from(y) * f64::from(y)).sqrt() as f32;
    select(x.is_infinite() | y.is_infinite(), f32::INFINITY, length)
}
