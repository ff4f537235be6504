//! One step on one tile, as a loop that the compiler vectorises. A mask is bytes of 0 and 1.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::math;
use crate::array::fused::program::Step;
use crate::array::operations::{maximum, minimum};
use crate::array::{BinaryOp, DType, UnaryOp};
use crate::error::{Result, bail};
use crate::runtime::simd::{Kernel, Lanes, Vectors};

const AS_FLOATS: &str = "convert the array first, with astype(\"float64\")";
const WAS_REFUSED: &str = "an operation that its type lacks is refused when it is recorded";

/// A loop around a function that is too long for the compiler to inline through `Fn`.
macro_rules! each {
    ($a:expr, $out:expr, $function:path) => {
        for (out, &x) in cast_slice_mut::<u8, f32>($out).iter_mut().zip(cast_slice::<u8, f32>($a)) {
            *out = $function(x);
        }
    };
    ($a:expr, $b:expr, $out:expr, $function:path) => {
        for (out, (&x, &y)) in
            cast_slice_mut::<u8, f32>($out).iter_mut().zip(cast_slice($a).iter().zip(cast_slice($b)))
        {
            *out = $function(x, y);
        }
    };
}

/// `from` is the type of the last operand, and `to` that of the result.
pub fn apply(
    vectors: Vectors,
    step: Step,
    [from, to]: [DType; 2],
    operands: [&[u8]; 3],
    result: &mut [u8],
) -> Result<()> {
    let [a, b, _] = operands;
    match (step, from, to) {
        (Step::Unary(op, _), DType::Int64, _) => whole_unary(op, cast_slice(a), cast_slice_mut(result)),
        (Step::Binary(op, ..), _, DType::Int64) => {
            whole_binary(op, cast_slice(a), cast_slice(b), cast_slice_mut(result))
        }
        (Step::Convert(_), DType::Float32, DType::Int64) => {
            truncate::<f32>(cast_slice(a), cast_slice_mut(result))
        }
        (Step::Convert(_), DType::Float64, DType::Int64) => {
            truncate::<f64>(cast_slice(a), cast_slice_mut(result))
        }
        _ => {
            vectors.run(Vectorised { step, from, to, operands, result });
            Ok(())
        }
    }
}

struct Vectorised<'a> {
    step: Step,
    from: DType,
    to: DType,
    operands: [&'a [u8]; 3],
    result: &'a mut [u8],
}

impl Kernel for Vectorised<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        use DType::*;
        let ([a, b, c], out) = (self.operands, self.result);
        match (self.step, self.from) {
            (Step::Convert(_), from) => convert(from, self.to, a, out),
            (Step::Choose(..), Bool) => choose::<u8>(a, b, c, out),
            (Step::Choose(..), Float32) => choose::<u32>(a, b, c, out),
            (Step::Choose(..), _) => choose::<u64>(a, b, c, out),
            (Step::Unary(..), Bool) => map(a, out, |x: u8| x ^ 1),
            (Step::Unary(op, _), Float32) => single_unary(op, a, out),
            (Step::Unary(op, _), _) => double_unary(op, a, out),
            (Step::Binary(op, ..), Bool) if op.compares() => compare::<u8>(op, a, b, out),
            (Step::Binary(op, ..), Float32) if op.compares() => compare::<f32>(op, a, b, out),
            (Step::Binary(op, ..), Float64) if op.compares() => compare::<f64>(op, a, b, out),
            (Step::Binary(op, ..), Int64) => compare::<i64>(op, a, b, out),
            (Step::Binary(BinaryOp::And | BinaryOp::Multiply | BinaryOp::Minimum, ..), Bool) => {
                zip(a, b, out, |x: u8, y| x & y)
            }
            (Step::Binary(..), Bool) => zip(a, b, out, |x: u8, y| x | y),
            (Step::Binary(BinaryOp::Power, ..), Float32) => each!(a, b, out, math::power),
            (Step::Binary(BinaryOp::Atan2, ..), Float32) => each!(a, b, out, math::atan2),
            (Step::Binary(BinaryOp::Hypot, ..), Float32) => each!(a, b, out, math::hypot),
            (Step::Binary(BinaryOp::CopySign, ..), Float32) => zip(a, b, out, f32::copysign),
            (Step::Binary(op, ..), Float32) => arithmetic(op, a, b, out, |x| x as f32),
            (Step::Binary(op, ..), _) => arithmetic(op, a, b, out, |x| x),
            _ => unreachable!("other steps have no operands"),
        }
    }
}

#[inline(always)]
fn map<A: Pod, R: Pod>(a: &[u8], out: &mut [u8], function: impl Fn(A) -> R) {
    for (out, &x) in cast_slice_mut::<u8, R>(out).iter_mut().zip(cast_slice(a)) {
        *out = function(x);
    }
}

#[inline(always)]
fn zip<A: Pod, R: Pod>(a: &[u8], b: &[u8], out: &mut [u8], function: impl Fn(A, A) -> R) {
    for (out, (&x, &y)) in
        cast_slice_mut::<u8, R>(out).iter_mut().zip(cast_slice(a).iter().zip(cast_slice(b)))
    {
        *out = function(x, y);
    }
}

#[inline(always)]
fn choose<T: Pod>(mask: &[u8], yes: &[u8], no: &[u8], out: &mut [u8]) {
    let choices = cast_slice::<u8, T>(yes).iter().zip(cast_slice::<u8, T>(no));
    for ((out, &mask), (&yes, &no)) in cast_slice_mut::<u8, T>(out).iter_mut().zip(mask).zip(choices) {
        *out = std::hint::select_unpredictable(mask != 0, yes, no);
    }
}

#[inline(always)]
fn convert(from: DType, to: DType, a: &[u8], out: &mut [u8]) {
    use DType::*;
    match (from, to) {
        (Bool, Int64) => map(a, out, |x: u8| i64::from(x)),
        (Bool, Float32) => map(a, out, |x: u8| f32::from(x)),
        (Bool, _) => map(a, out, |x: u8| f64::from(x)),
        (Int64, Bool) => map(a, out, |x: i64| u8::from(x != 0)),
        (Int64, Float32) => map(a, out, |x: i64| x as f32),
        (Int64, _) => map(a, out, |x: i64| x as f64),
        (Float32, Bool) => map(a, out, |x: f32| u8::from(x != 0.0)),
        (Float32, _) => map(a, out, |x: f32| f64::from(x)),
        (_, Bool) => map(a, out, |x: f64| u8::from(x != 0.0)),
        _ => map(a, out, |x: f64| x as f32),
    }
}

#[inline(always)]
fn compare<T: Pod + PartialOrd>(op: BinaryOp, a: &[u8], b: &[u8], out: &mut [u8]) {
    let (a, b) = if matches!(op, BinaryOp::Greater | BinaryOp::GreaterEqual) { (b, a) } else { (a, b) };
    match op {
        BinaryOp::Equal => zip(a, b, out, |x: T, y| u8::from(x == y)),
        BinaryOp::NotEqual => zip(a, b, out, |x: T, y| u8::from(x != y)),
        BinaryOp::Less | BinaryOp::Greater => zip(a, b, out, |x: T, y| u8::from(x < y)),
        _ => zip(a, b, out, |x: T, y| u8::from(x <= y)),
    }
}

#[inline(always)]
fn arithmetic<T>(op: BinaryOp, a: &[u8], b: &[u8], out: &mut [u8], narrow: impl Fn(f64) -> T)
where
    T: Pod + PartialOrd + Into<f64> + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    match op {
        BinaryOp::Add => zip(a, b, out, T::add),
        BinaryOp::Subtract => zip(a, b, out, T::sub),
        BinaryOp::Multiply => zip(a, b, out, T::mul),
        BinaryOp::Divide => zip(a, b, out, T::div),
        BinaryOp::Minimum => zip(a, b, out, minimum::<T>),
        BinaryOp::Maximum => zip(a, b, out, maximum::<T>),
        _ => {
            let function = op.on_reals().expect(WAS_REFUSED);
            zip(a, b, out, |x: T, y: T| narrow(function(x.into(), y.into())));
        }
    }
}

#[inline(always)]
fn single_unary(op: UnaryOp, a: &[u8], out: &mut [u8]) {
    let is_reducible =
        || cast_slice::<u8, f32>(a).iter().fold(true, |all, x| all & (x.abs() < math::LARGEST_ANGLE));
    match op {
        UnaryOp::Negate => map(a, out, |x: f32| -x),
        UnaryOp::Abs => map(a, out, f32::abs),
        UnaryOp::Sqrt => map(a, out, f32::sqrt),
        UnaryOp::Floor => map(a, out, f32::floor),
        UnaryOp::Ceil => map(a, out, f32::ceil),
        UnaryOp::Round => map(a, out, f32::round_ties_even),
        UnaryOp::Trunc => map(a, out, f32::trunc),
        UnaryOp::IsNan => map(a, out, |x: f32| u8::from(x.is_nan())),
        UnaryOp::Exp => each!(a, out, math::exp),
        UnaryOp::Expm1 => each!(a, out, math::expm1),
        UnaryOp::Ln => each!(a, out, math::ln),
        UnaryOp::Log1p => each!(a, out, math::log1p),
        UnaryOp::Log2 => each!(a, out, math::log2),
        UnaryOp::Log10 => each!(a, out, math::log10),
        UnaryOp::Sin if is_reducible() => each!(a, out, math::sin),
        UnaryOp::Cos if is_reducible() => each!(a, out, math::cos),
        _ => {
            let function = op.on_reals().expect(WAS_REFUSED);
            map(a, out, |x: f32| function(x.into()) as f32);
        }
    }
}

#[inline(always)]
fn double_unary(op: UnaryOp, a: &[u8], out: &mut [u8]) {
    match op {
        UnaryOp::Negate => map(a, out, |x: f64| -x),
        UnaryOp::Abs => map(a, out, f64::abs),
        UnaryOp::Sqrt => map(a, out, f64::sqrt),
        UnaryOp::IsNan => map(a, out, |x: f64| u8::from(x.is_nan())),
        _ => map(a, out, op.on_reals().expect(WAS_REFUSED)),
    }
}

fn truncate<T: Copy + Into<f64>>(values: &[T], out: &mut [i64]) -> Result<()> {
    for (out, &value) in out.iter_mut().zip(values) {
        let value: f64 = value.into();
        if !(i64::MIN as f64..i64::MAX as f64).contains(&value) {
            bail!("int64 cannot hold {value:?}");
        }
        *out = value as i64;
    }
    Ok(())
}

fn whole_unary(op: UnaryOp, values: &[i64], out: &mut [i64]) -> Result<()> {
    if op != UnaryOp::Sign && values.contains(&i64::MIN) {
        bail!("the result for {} is not an int64", i64::MIN; hint: "{AS_FLOATS}");
    }
    let pairs = out.iter_mut().zip(values);
    match op {
        UnaryOp::Negate => pairs.for_each(|(out, x)| *out = -x),
        UnaryOp::Abs => pairs.for_each(|(out, x)| *out = x.abs()),
        _ => pairs.for_each(|(out, x)| *out = x.signum()),
    }
    Ok(())
}

/// Where NumPy would wrap around or give 0, this is an error.
fn whole_binary(op: BinaryOp, a: &[i64], b: &[i64], out: &mut [i64]) -> Result<()> {
    fn checked(
        a: &[i64],
        b: &[i64],
        out: &mut [i64],
        function: impl Fn(i64, i64) -> Option<i64>,
    ) -> Result<()> {
        for (out, (&a, &b)) in out.iter_mut().zip(a.iter().zip(b)) {
            match function(a, b) {
                Some(result) => *out = result,
                None if b == 0 => bail!("{a} is divided by zero"),
                None => bail!("the result for {a} and {b} is not an int64"; hint: "{AS_FLOATS}"),
            }
        }
        Ok(())
    }
    match op {
        BinaryOp::Add => checked(a, b, out, i64::checked_add),
        BinaryOp::Subtract => checked(a, b, out, i64::checked_sub),
        BinaryOp::Multiply => checked(a, b, out, i64::checked_mul),
        BinaryOp::FloorDivide => {
            checked(a, b, out, |a, b| Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0))))
        }
        BinaryOp::Remainder => checked(a, b, out, |a, b| {
            let rest = (b != 0).then(|| a.wrapping_rem(b))?;
            Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
        }),
        BinaryOp::Power => checked(a, b, out, |a, b| a.checked_pow(b.try_into().ok()?)),
        BinaryOp::Minimum => checked(a, b, out, |a, b| Some(a.min(b))),
        BinaryOp::Maximum => checked(a, b, out, |a, b| Some(a.max(b))),
        BinaryOp::And => checked(a, b, out, |a, b| Some(a & b)),
        BinaryOp::Or => checked(a, b, out, |a, b| Some(a | b)),
        _ => unreachable!("{WAS_REFUSED}"),
    }
}
