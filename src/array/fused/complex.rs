//! Complex arithmetic as steps on real values, written once for both precisions and both devices.

use std::f64::consts::{LOG2_E, LOG10_E};

use super::term::Term;
use crate::array::{BinaryOp, DType, UnaryOp};

/// A real value has no `im`.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub re: Term<'a>,
    pub im: Option<Term<'a>>,
}

fn real(re: Term) -> Number {
    Number { re, im: None }
}

fn complex<'a>(re: Term<'a>, im: Term<'a>) -> Number<'a> {
    Number { re, im: Some(im) }
}

impl<'a> Number<'a> {
    pub fn imaginary(self) -> Term<'a> {
        self.im.unwrap_or_else(|| self.re.number(0.0))
    }

    fn each(self, change: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        Self { re: change(self.re), im: self.im.map(change) }
    }

    pub fn convert(self, dtype: DType) -> Self {
        match (self.each(|part| part.convert(dtype.real())), dtype) {
            (Self { re, im: Some(im) }, DType::Bool) => real(re.binary(BinaryOp::Or, im)),
            (converted, _) => converted,
        }
    }

    pub fn choose(mask: Term<'a>, yes: Self, no: Self) -> Self {
        let im = yes.im.or(no.im).map(|_| mask.choose(yes.imaginary(), no.imaginary()));
        Self { re: mask.choose(yes.re, no.re), im }
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        use UnaryOp::*;
        let Self { re: a, im: Some(b) } = self else { return real(self.re.unary(op)) };
        let size = || a.binary(BinaryOp::Hypot, b);
        let times_i = |z: Self| complex(-z.imaginary(), z.re);
        let over_i = |z: Self| complex(z.imaginary(), -z.re);
        match op {
            Real => real(a),
            Imag => real(b),
            Conj => complex(a, -b),
            Abs => real(size()),
            Angle => real(b.binary(BinaryOp::Atan2, a)),
            IsNan | IsInf => real(a.unary(op).binary(BinaryOp::Or, b.unary(op))),
            IsFinite => real(a.unary(op).binary(BinaryOp::And, b.unary(op))),
            Sign => {
                let size = size();
                let divisor = size.compare(BinaryOp::Equal, 0.0).choose(a.number(1.0), size);
                self.each(|part| part / divisor)
            }
            Sqrt => {
                let half = a.number(0.5);
                let larger = (a.unary(Abs) * half + size() * half).unary(Sqrt);
                let smaller =
                    larger.compare(BinaryOp::Equal, 0.0).choose(larger, b.unary(Abs) * half / larger);
                let is_left = a.compare(BinaryOp::Less, 0.0);
                complex(
                    is_left.choose(smaller, larger),
                    is_left.choose(larger, smaller).binary(BinaryOp::CopySign, b),
                )
            }
            Exp => {
                let size = a.unary(Exp);
                complex(size * b.unary(Cos), size * b.unary(Sin))
            }
            Ln => complex(size().unary(Ln), b.binary(BinaryOp::Atan2, a)),
            Log2 => self.unary(Ln).each(|part| part * a.number(LOG2_E)),
            Log10 => self.unary(Ln).each(|part| part * a.number(LOG10_E)),
            Sinh => complex(a.unary(Sinh) * b.unary(Cos), a.unary(Cosh) * b.unary(Sin)),
            Cosh => complex(a.unary(Cosh) * b.unary(Cos), a.unary(Sinh) * b.unary(Sin)),
            Tanh => {
                let (tanh, tan) = (a.unary(Tanh), b.unary(Tan));
                complex(tanh, tan).binary(BinaryOp::Divide, complex(a.number(1.0), tanh * tan))
            }
            Sin => over_i(times_i(self).unary(Sinh)),
            Cos => times_i(self).unary(Cosh),
            Tan => over_i(times_i(self).unary(Tanh)),
            // Negation and rounding: the others were refused when they were recorded.
            _ => self.each(|part| part.unary(op)),
        }
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::*;
        let (a, c) = (self.re, other.re);
        match (op, self.im, other.im) {
            (Complex, ..) => complex(a, c),
            (_, None, None) => real(a.binary(op, c)),
            (Add | Subtract, Some(b), None) => complex(a.binary(op, c), b),
            (Add | Subtract, ..) => complex(a.binary(op, c), self.imaginary().binary(op, other.imaginary())),
            (Multiply | Divide, _, None) => self.each(|part| part.binary(op, c)),
            (Multiply, None, _) => other.each(|part| a * part),
            (Multiply, Some(b), Some(d)) => complex(a * c - b * d, a * d + b * c),
            // Scaled, so that the divisor's square neither overflows nor vanishes.
            (Divide, _, Some(d)) => {
                let scale = c.unary(UnaryOp::Abs).binary(Maximum, d.unary(UnaryOp::Abs));
                let (x, y) = (c / scale, d / scale);
                let norm = c * x + d * y;
                self.binary(Multiply, complex(x, -y)).each(|part| part / norm)
            }
            (Power, ..) => {
                let base = complex(a, self.imaginary());
                let power = base.unary(UnaryOp::Ln).binary(Multiply, other).unary(UnaryOp::Exp);
                let zero = real(a.number(0.0));
                let power = Self::choose(base.binary(Equal, zero).re, zero, power);
                Self::choose(other.binary(Equal, zero).re, real(a.number(1.0)), power)
            }
            // The two tests of equality: the others were refused when they were recorded.
            _ => {
                let parts = self.imaginary().binary(op, other.imaginary());
                real(a.binary(op, c).binary(if op == Equal { And } else { Or }, parts))
            }
        }
    }
}
