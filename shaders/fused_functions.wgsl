// Float32 functions that are right to a few units in the last place, and at zeros, infinities and NaN.
//
// WGSL's own promise little: its sine only an absolute error, within one turn; its logarithm nothing near 1.
// These follow array/fused/cpu/math.rs. Special values are told by their bits, as a compiler may assume that there are none.

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;
const PI = 3.14159265358979;
const LOG2_E = 1.44269504088896;
// Each is a sum whose leading terms have few bits, so that a whole multiple of them is exact even where `fma` rounds twice.
const LN_2 = vec2f(0.693359375, -2.12194440054690583e-4);
const LOG10_2 = vec2f(0.301025390625, 4.60503898119521374e-6);
const HALF_PI = vec4f(1.5703125, 0.000484466552734375, -6.407499313354492e-07, 9.89530235528946e-10);
const REST_OF_HALF_PI = 2.563344151594519e-12;

// Through a variable, since a constant may not be infinite.
fn from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

// x itself, through a zero that the compiler cannot know, so that it does not rearrange the sums around it.
fn as_written(x: f32) -> f32 {
    return from_bits(bitcast<u32>(x) | (u.settings.groups >> 31u));
}

fn infinity() -> f32 {
    return from_bits(INFINITY);
}

fn nan() -> f32 {
    return from_bits(0x7fc00000u);
}

fn size_bits(x: f32) -> u32 {
    return bitcast<u32>(x) & ~SIGN;
}

fn f_isnan(x: f32) -> bool {
    return size_bits(x) > INFINITY;
}

fn is_finite(x: f32) -> bool {
    return size_bits(x) < INFINITY;
}

fn f_copysign(size: f32, sign: f32) -> f32 {
    return from_bits(size_bits(size) | (bitcast<u32>(sign) & SIGN));
}

fn f_minimum(a: f32, b: f32) -> f32 {
    return select(select(min(a, b), b, f_isnan(b)), a, f_isnan(a));
}

fn f_maximum(a: f32, b: f32) -> f32 {
    return select(select(max(a, b), b, f_isnan(b)), a, f_isnan(a));
}

// One step of Newton's method makes exact quotients and roots exact, which `floor` and `==` depend on.
fn f_divide(a: f32, b: f32) -> f32 {
    let rough = as_written(a / b);
    let better = rough + as_written(fma(-b, rough, a)) / b;
    return select(rough, better, is_finite(better) & (rough != 0.0));
}

fn f_sqrt(x: f32) -> f32 {
    let rough = as_written(sqrt(x));
    let better = fma(as_written(fma(-rough, rough, x)), 0.5 / rough, rough);
    return select(select(rough, better, is_finite(better)), nan(), x < 0.0);
}

// The first twelve bits and the rest, whose products are exact.
fn halves(x: f32) -> vec2f {
    let high = from_bits(bitcast<u32>(x) & 0xfffff000u);
    return vec2f(high, x - high);
}

// a less about as many of b as go into it.
fn reduced(a: f32, b: f32) -> f32 {
    let count = -halves(trunc(a / b));
    let each = halves(b);
    let rough = as_written(fma(count.y, each.x, as_written(fma(count.x, each.x, a))));
    return as_written(fma(count.y, each.y, as_written(fma(count.x, each.y, rough))));
}

// With the divisor's sign. The second round serves quotients that a float32 does not hold exactly.
fn f_remainder(a: f32, b: f32) -> f32 {
    var rest = select(reduced(reduced(a, b), b), a, abs(a) < abs(b));
    rest = select(rest, rest - f_copysign(b, rest), abs(rest) >= abs(b));
    rest = select(rest, rest + b, (rest != 0.0) & ((rest < 0.0) != (b < 0.0)));
    return select(nan(), rest, is_finite(a) & (b != 0.0) & !f_isnan(b));
}

fn f_div(a: f32, b: f32) -> f32 {
    let rest = f_remainder(a, b);
    return select(select(round((a - rest) / b), -1.0, size_bits(rest) == INFINITY), a / b, b == 0.0);
}

fn f_hypot(x: f32, y: f32) -> f32 {
    // A power of two, so that scaling by it is exact.
    let octave = clamp(max(size_bits(x), size_bits(y)) >> 23u, 2u, 252u);
    let scaled = vec2f(x, y) * from_bits((254u - octave) << 23u);
    let length = f_sqrt(fma(scaled.x, scaled.x, scaled.y * scaled.y)) * from_bits(octave << 23u);
    return select(length, infinity(), (size_bits(x) == INFINITY) | (size_bits(y) == INFINITY));
}

// exp(r) - 1 for r within ln 2 / 2 of 0.
fn small_expm1(r: f32) -> f32 {
    let high = fma(fma(r, 1.0 / 5040.0, 1.0 / 720.0), r, 1.0 / 120.0);
    return fma(r * r, fma(fma(fma(high, r, 1.0 / 24.0), r, 1.0 / 6.0), r, 0.5), r);
}

// x 2^n for x near 1. Adding to the exponent leaves a compiler nothing to reorder.
fn times_octaves(x: f32, n: f32) -> f32 {
    let exponent = i32(bitcast<u32>(x) >> 23u) + i32(n);
    let value = from_bits(bitcast<u32>(x) + (u32(i32(n)) << 23u));
    return select(select(value, infinity(), exponent > 254), 0.0, exponent < 1);
}

// n and exp(r) - 1, where x = n ln 2 + r.
fn exp_in_parts(x: f32) -> vec2f {
    let near = clamp(x, -105.0, 90.0);
    let n = round(near * LOG2_E);
    return vec2f(n, small_expm1(fma(-n, LN_2.y, fma(-n, LN_2.x, near))));
}

fn f_exp(x: f32) -> f32 {
    let parts = exp_in_parts(x);
    return select(times_octaves(parts.y + 1.0, parts.x), x, f_isnan(x));
}

fn f_expm1(x: f32) -> f32 {
    let parts = exp_in_parts(x);
    return select(select(times_octaves(parts.y + 1.0, parts.x) - 1.0, parts.y, parts.x == 0.0), x, f_isnan(x));
}

// e and ln m, where a positive x is m 2^e and m is within a factor of sqrt 2 of 1.
fn in_octaves(x: f32) -> vec2f {
    let e = (bitcast<i32>(x) - 0x3f3504f3) >> 23u;
    let m = bitcast<f32>(bitcast<i32>(x) - (e << 23u));
    let s = f_divide(m - 1.0, m + 1.0);
    let square = s * s;
    let tail = fma(fma(fma(square, 2.0 / 9.0, 2.0 / 7.0), square, 2.0 / 5.0), square, 2.0 / 3.0);
    return vec2f(f32(e), fma(s * square, tail, s + s));
}

// A logarithm's value, unless x is not a positive normal number.
fn logarithm(x: f32, value: f32) -> f32 {
    let special = select(select(x, nan(), x < 0.0), -infinity(), size_bits(x) < 0x00800000u);
    return select(special, value, bitcast<u32>(x) - 0x00800000u < INFINITY - 0x00800000u);
}

fn f_ln(x: f32) -> f32 {
    let parts = in_octaves(x);
    return logarithm(x, fma(parts.x, LN_2.x, fma(parts.x, LN_2.y, parts.y)));
}

fn f_log2(x: f32) -> f32 {
    let parts = in_octaves(x);
    return logarithm(x, fma(parts.y, LOG2_E, parts.x));
}

fn f_log10(x: f32) -> f32 {
    let parts = in_octaves(x);
    return logarithm(x, fma(parts.x, LOG10_2.x, fma(parts.x, LOG10_2.y, parts.y * 0.434294481903252)));
}

fn f_log1p(x: f32) -> f32 {
    let sum = as_written(1.0 + x);
    let lost = (x - as_written(sum - 1.0)) / sum;
    return f_ln(sum) + select(0.0, lost, is_finite(lost));
}

fn f_power(x: f32, y: f32) -> f32 {
    let size = abs(x);
    let is_whole = trunc(y) == y;
    var magnitude = 1.0;
    if is_whole & (abs(y) <= 8.0) {
        // By multiplying, which is exact where it can be.
        var factor = size;
        for (var bits = u32(abs(y)); bits != 0u; bits >>= 1u) {
            magnitude *= select(1.0, factor, (bits & 1u) != 0u);
            factor *= factor;
        }
        magnitude = select(magnitude, f_divide(1.0, magnitude), y < 0.0);
    } else if size != 1.0 || f_isnan(size) {
        let parts = in_octaves(size);
        let octaves = y * logarithm(size, fma(parts.y, LOG2_E, parts.x));
        let n = round(clamp(octaves, -200.0, 200.0));
        let fraction = fma(halves(y).y, parts.x, as_written(fma(halves(y).x, parts.x, -n)));
        let rest = clamp(fma(y, parts.y, fraction * (LN_2.x + LN_2.y)), -0.4, 0.4);
        magnitude = select(times_octaves(small_expm1(rest) + 1.0, n), nan(), f_isnan(octaves));
    }
    let is_odd = is_whole & (trunc(y * 0.5) != y * 0.5);
    return select(select(magnitude, f_copysign(magnitude, x), is_odd), nan(), (x < 0.0) & is_finite(x) & !is_whole);
}

// r and n, where x = n pi / 2 + r.
fn in_quarter_turns(x: f32) -> vec2f {
    let n = round(x * (2.0 / PI));
    let rough = fma(-n, HALF_PI.w, fma(-n, HALF_PI.z, fma(-n, HALF_PI.y, fma(-n, HALF_PI.x, x))));
    return vec2f(fma(-n, REST_OF_HALF_PI, rough), n);
}

// The sine of x plus so many quarter turns. The second round serves counts that a float32 does not hold exactly.
fn turned_sine(x: f32, quarters: u32) -> f32 {
    let first = in_quarter_turns(x);
    let second = in_quarter_turns(first.x);
    let r = clamp(second.x, -1.0, 1.0);
    let quarter = u32(i32(first.y)) + u32(i32(second.y)) + quarters;
    let square = r * r;
    let odd = fma(fma(fma(square, 1.0 / 362880.0, -1.0 / 5040.0), square, 1.0 / 120.0), square, -1.0 / 6.0);
    let even = fma(fma(fma(square, -1.0 / 3628800.0, 1.0 / 40320.0), square, -1.0 / 720.0), square, 1.0 / 24.0);
    let value = select(fma(fma(even, square, -0.5), square, 1.0), fma(r * square, odd, r), (quarter & 1u) == 0u);
    return select(nan(), from_bits(bitcast<u32>(value) ^ ((quarter & 2u) << 30u)), is_finite(x));
}

fn f_sin(x: f32) -> f32 {
    return turned_sine(x, 0u);
}

fn f_cos(x: f32) -> f32 {
    return turned_sine(x, 1u);
}

fn f_atan2(y: f32, x: f32) -> f32 {
    let is_steep = abs(y) > abs(x);
    let low = abs(select(y, x, is_steep));
    let high = abs(select(x, y, is_steep));
    let slope = select(f_divide(low, high), f32(low != 0.0), low == high);
    // Past an eighth of a half turn, the angle is measured from the diagonal.
    let is_far = slope > 0.41421356;
    let t = select(slope, (slope - 1.0) / (slope + 1.0), is_far);
    let square = t * t;
    let tail = fma(fma(fma(square, 1.0 / 17.0, -1.0 / 15.0), square, 1.0 / 13.0), square, -1.0 / 11.0);
    let series = fma(fma(fma(fma(tail, square, 1.0 / 9.0), square, -1.0 / 7.0), square, 1.0 / 5.0), square, -1.0 / 3.0);
    var angle = fma(t * square, series, t) + select(0.0, PI / 4.0, is_far);
    angle = select(angle, PI / 2.0 - angle, is_steep);
    angle = select(angle, PI - angle, bitcast<i32>(x) < 0);
    return select(f_copysign(angle, y), nan(), f_isnan(x) | f_isnan(y));
}
