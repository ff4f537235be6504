//! The elementwise operations, and what each gives for one value in double precision.

macro_rules! operations {
    ($(#[$doc:meta])* $type:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant),* }

        impl $type {
            /// The operator or function as a script spells it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

operations! {
    /// `Divide` never truncates. `FloorDivide` rounds down, and `Remainder` has the divisor's sign.
    BinaryOp {
        Add = "+", Subtract = "-", Multiply = "*", Divide = "/", FloorDivide = "div", Remainder = "%", Power = "**",
        Minimum = "minimum", Maximum = "maximum", Atan2 = "atan2", Hypot = "hypot", CopySign = "copysign",
        Complex = "complex", And = "&", Or = "|",
        Equal = "==", NotEqual = "!=", Less = "<", LessEqual = "<=", Greater = ">", GreaterEqual = ">=",
    }
}

operations! {
    /// `Round` takes a half to the even neighbour.
    UnaryOp {
        Negate = "-", Not = "!", Abs = "abs", Sign = "sign", Sqrt = "sqrt",
        Exp = "exp", Expm1 = "expm1", Ln = "ln", Log1p = "log1p", Log2 = "log2", Log10 = "log10",
        Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
        Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Asinh = "asinh", Acosh = "acosh", Atanh = "atanh",
        Floor = "floor", Ceil = "ceil", Round = "round", Trunc = "trunc",
        Real = "real", Imag = "imag", Conj = "conj", Angle = "angle",
        IsNan = "isnan", IsInf = "isinf", IsFinite = "isfinite",
    }
}

impl BinaryOp {
    pub fn compares(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// The function, if two floats give a float.
    pub fn on_reals(self) -> Option<fn(f64, f64) -> f64> {
        Some(match self {
            Self::Add => |a, b| a + b,
            Self::Subtract => |a, b| a - b,
            Self::Multiply => |a, b| a * b,
            Self::Divide => |a, b| a / b,
            Self::FloorDivide => |a, b| match remainder(a, b) {
                _ if b == 0.0 => a / b,
                rest if rest.is_infinite() => -1.0,
                rest => ((a - rest) / b).round(),
            },
            Self::Remainder => remainder,
            Self::Power => f64::powf,
            Self::Minimum => minimum,
            Self::Maximum => maximum,
            Self::Atan2 => f64::atan2,
            Self::Hypot => f64::hypot,
            Self::CopySign => f64::copysign,
            _ => return None,
        })
    }
}

impl UnaryOp {
    /// The function, if a float gives a float.
    pub fn on_reals(self) -> Option<fn(f64) -> f64> {
        Some(match self {
            Self::Negate => |x| -x,
            Self::Abs => f64::abs,
            Self::Sign => |x| if x == 0.0 { 0.0 } else { x.signum() },
            Self::Sqrt => f64::sqrt,
            Self::Exp => f64::exp,
            Self::Expm1 => f64::exp_m1,
            Self::Ln => f64::ln,
            Self::Log1p => f64::ln_1p,
            Self::Log2 => f64::log2,
            Self::Log10 => f64::log10,
            Self::Sin => f64::sin,
            Self::Cos => f64::cos,
            Self::Tan => f64::tan,
            Self::Asin => f64::asin,
            Self::Acos => f64::acos,
            Self::Atan => f64::atan,
            Self::Sinh => f64::sinh,
            Self::Cosh => f64::cosh,
            Self::Tanh => f64::tanh,
            Self::Asinh => f64::asinh,
            Self::Acosh => f64::acosh,
            Self::Atanh => f64::atanh,
            Self::Floor => f64::floor,
            Self::Ceil => f64::ceil,
            Self::Round => f64::round_ties_even,
            Self::Trunc => f64::trunc,
            Self::Real | Self::Conj => |x| x,
            Self::Imag => |_| 0.0,
            Self::Angle => |x| 0_f64.atan2(x),
            Self::Not | Self::IsNan | Self::IsInf | Self::IsFinite => return None,
        })
    }
}

/// With the sign of the divisor.
pub fn remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

/// Unlike `f64::min`, this keeps a NaN.
#[inline(always)]
pub(super) fn minimum<T: PartialOrd>(a: T, b: T) -> T {
    if (a < b) | a.partial_cmp(&a).is_none() { a } else { b }
}

#[inline(always)]
pub(super) fn maximum<T: PartialOrd>(a: T, b: T) -> T {
    if (a > b) | a.partial_cmp(&a).is_none() { a } else { b }
}
