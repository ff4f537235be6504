//! Real arithmetic that adds steps to a program. Functions that are built here from others need no kernel.

use std::cell::RefCell;
use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::program::{Program, Register, Step};
use crate::array::{BinaryOp, DType, UnaryOp};

#[derive(Clone, Copy)]
pub struct Term<'a> {
    program: &'a RefCell<Program>,
    pub register: Register,
    dtype: DType,
}

impl<'a> Term<'a> {
    pub fn new(program: &'a RefCell<Program>, step: Step, dtype: DType) -> Self {
        Self { program, register: program.borrow_mut().push(step, dtype), dtype }
    }

    /// Of this term's type.
    pub fn number(self, value: f64) -> Self {
        Self::new(self.program, Step::Constant(value.into()), self.dtype)
    }

    pub fn convert(self, dtype: DType) -> Self {
        if dtype == self.dtype { self } else { Self::new(self.program, Step::Convert(self.register), dtype) }
    }

    pub fn choose(self, yes: Self, no: Self) -> Self {
        Self::new(self.program, Step::Choose(self.register, yes.register, no.register), yes.dtype)
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        let dtype = if op.compares() { DType::Bool } else { self.dtype };
        Self::new(self.program, Step::Binary(op, self.register, other.register), dtype)
    }

    pub fn compare(self, op: BinaryOp, value: f64) -> Self {
        self.binary(op, self.number(value))
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        use {BinaryOp::*, UnaryOp::*};
        /// Past this, the square of a float32 swamps 1.
        const LARGE: f64 = 4096.0;
        let (x, size, one) = (self, || self.unary(Abs), || self.number(1.0));
        let ln_of_twice = |x: Self| x.unary(Ln) + x.number(LN_2);
        match op {
            IsInf => size().compare(Equal, f64::INFINITY),
            IsFinite => size().compare(Less, f64::INFINITY),
            IsNan => Self::new(self.program, Step::Unary(op, self.register), DType::Bool),
            _ if self.dtype != DType::Float32 => self.step(op),
            Angle => x.number(0.0).binary(Atan2, x),
            Sign => x
                .compare(Equal, 0.0)
                .choose(x.number(0.0), x.unary(IsNan).choose(x, one().binary(CopySign, x))),
            Tan => x.unary(Sin) / x.unary(Cos),
            Atan => x.binary(Atan2, one()),
            Asin => x.binary(Atan2, ((one() - x) * (one() + x)).unary(Sqrt)),
            Acos => ((one() - x) * (one() + x)).unary(Sqrt).binary(Atan2, x),
            // From half the argument, so that they overflow no sooner than their values do.
            // `Abs` keeps a shader compiler from halving last.
            Sinh | Cosh => {
                let less_one = (size() * x.number(0.5)).unary(Expm1);
                let (root, half) = (less_one + one(), x.number(0.5));
                let inverse = one() / root;
                let odd = less_one + one() / (one() + one() / less_one);
                match op {
                    Sinh => ((odd * half).unary(Abs) * (root + inverse)).binary(CopySign, x),
                    _ => (root * half).unary(Abs) * root + inverse * half * inverse,
                }
            }
            Tanh => {
                let less_one = (size() * x.number(-2.0)).unary(Expm1);
                (less_one / (less_one + x.number(2.0))).binary(CopySign, x)
            }
            Asinh => {
                let (size, square) = (size(), x * x);
                let near = (size + square / (one() + (one() + square).unary(Sqrt))).unary(Log1p);
                size.compare(Greater, LARGE).choose(ln_of_twice(size), near).binary(CopySign, x)
            }
            Acosh => {
                let above = x - one();
                let near = (above + above.unary(Sqrt) * (x + one()).unary(Sqrt)).unary(Log1p);
                x.compare(Greater, LARGE).choose(ln_of_twice(x), near)
            }
            Atanh => (x.unary(Log1p) - (-x).unary(Log1p)) * x.number(0.5),
            _ => self.step(op),
        }
    }

    fn step(self, op: UnaryOp) -> Self {
        Self::new(self.program, Step::Unary(op, self.register), self.dtype)
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl $trait for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(BinaryOp::$op, other)
            }
        }
    )*};
}
arithmetic!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(UnaryOp::Negate)
    }
}
