//! Operations on each element, with NumPy's broadcasting and promotion.

use ndarray::Zip;
use num_complex::{Complex32, Complex64, ComplexFloat};

use super::operand::{broadcast, common_type};
use super::values::for_type;
use super::{Array, DType, Element, Operand, Values, count_if_it_fits};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;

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
        Minimum = "minimum", Maximum = "maximum", And = "&", Or = "|",
        Equal = "==", NotEqual = "!=", Less = "<", LessEqual = "<=", Greater = ">", GreaterEqual = ">=",
    }
}

operations! {
    /// `Round` takes a half to the even neighbour.
    UnaryOp {
        Negate = "-", Not = "!", Abs = "abs", Sqrt = "sqrt", Exp = "exp", Ln = "ln", Log10 = "log10",
        Sin = "sin", Cos = "cos", Floor = "floor", Ceil = "ceil", Round = "round",
    }
}

impl BinaryOp {
    /// The arithmetic on two floats, or None for a comparison or logic.
    /// Rounding a float64 result gives float32 arithmetic exactly, so one set of functions serves both.
    pub fn on_reals(self) -> Option<fn(f64, f64) -> f64> {
        Some(match self {
            Self::Add => |a, b| a + b,
            Self::Subtract => |a, b| a - b,
            Self::Multiply => |a, b| a * b,
            Self::Divide => |a, b| a / b,
            Self::FloorDivide => |a, b| {
                let rest = remainder(a, b);
                if rest.is_finite() { ((a - rest) / b).round() } else { a / b }
            },
            Self::Remainder => remainder,
            Self::Power => f64::powf,
            Self::Minimum => minimum,
            Self::Maximum => maximum,
            _ => return None,
        })
    }
}

/// An error names the operation.
pub fn binary(runtime: &Runtime, op: BinaryOp, a: &Operand, b: &Operand) -> Result<Array> {
    use BinaryOp::*;
    let compares = matches!(op, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual);
    let dtype = match (common_type([a, b]), op) {
        (DType::Bool, Divide) => DType::Float32,
        (DType::Int64, Divide) => DType::Float64,
        (DType::Bool, FloorDivide | Remainder | Power) => DType::Int64,
        (dtype, _) => dtype,
    };
    let evaluate = || {
        let (shape, axes) = broadcast(&[&a.array, &b.array])?;
        count_if_it_fits(runtime, &shape, if compares { DType::Bool } else { dtype })?;
        let pair = Pair { op, a: &a.array, b: &b.array, shape: &shape };
        let values = match dtype {
            DType::Bool if compares => pair.compare::<bool>(),
            DType::Int64 if compares => pair.compare::<i64>(),
            DType::Float32 if compares => pair.compare::<f32>(),
            DType::Float64 if compares => pair.compare::<f64>(),
            DType::Bool => pair.logic(),
            DType::Int64 => pair.integers(),
            DType::Float32 => pair.reals::<f32>(),
            DType::Float64 => pair.reals::<f64>(),
            DType::Complex64 => pair.complex(Complex32::powc),
            DType::Complex128 => pair.complex(Complex64::powc),
        }?;
        Ok(Array { values, axes })
    };
    evaluate().map_err(|error: Error| error.within(format_args!("`{}`", op.name())))
}

struct Pair<'a> {
    op: BinaryOp,
    a: &'a Array,
    b: &'a Array,
    shape: &'a [usize],
}

impl Pair<'_> {
    /// The function is not generic, so that the loop is compiled once for each type and not for each operation.
    fn map<T: Element, U: Element>(&self, function: &mut dyn FnMut(T, T) -> U) -> Result<Values> {
        let (a, b) = (self.a.cast::<T>()?, self.b.cast::<T>()?);
        let zip = Zip::from(spread(&a, self.shape)).and(spread(&b, self.shape));
        Ok(U::wrap(zip.map_collect(|&a, &b| function(a, b)).into_shared()))
    }

    fn compare<T: Element + PartialOrd>(&self) -> Result<Values> {
        let mut test: fn(T, T) -> bool = match self.op {
            BinaryOp::Equal => |a, b| a == b,
            BinaryOp::NotEqual => |a, b| a != b,
            BinaryOp::Less => |a, b| a < b,
            BinaryOp::LessEqual => |a, b| a <= b,
            BinaryOp::Greater => |a, b| a > b,
            _ => |a, b| a >= b,
        };
        self.map(&mut test)
    }

    fn logic(&self) -> Result<Values> {
        match self.op {
            BinaryOp::And | BinaryOp::Multiply | BinaryOp::Minimum => self.map(&mut |a: bool, b| a & b),
            BinaryOp::Or | BinaryOp::Add | BinaryOp::Maximum => self.map(&mut |a: bool, b| a | b),
            _ => Err(undefined(DType::Bool)),
        }
    }

    /// Where NumPy would wrap around or give 0, this is an error.
    fn integers(&self) -> Result<Values> {
        let function: fn(i64, i64) -> Option<i64> = match self.op {
            BinaryOp::Add => i64::checked_add,
            BinaryOp::Subtract => i64::checked_sub,
            BinaryOp::Multiply => i64::checked_mul,
            BinaryOp::FloorDivide => {
                |a, b| Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
            }
            BinaryOp::Remainder => |a, b| {
                let rest = (b != 0).then(|| a.wrapping_rem(b))?;
                Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
            },
            BinaryOp::Power => |a, b| a.checked_pow(b.try_into().ok()?),
            BinaryOp::Minimum => |a, b| Some(a.min(b)),
            BinaryOp::Maximum => |a, b| Some(a.max(b)),
            BinaryOp::And => |a, b| Some(a & b),
            BinaryOp::Or => |a, b| Some(a | b),
            _ => return Err(undefined(DType::Int64)),
        };
        let mut failed = None;
        let values = self.map(&mut |a, b| {
            function(a, b).unwrap_or_else(|| {
                failed.get_or_insert((a, b));
                0
            })
        })?;
        match failed {
            None => Ok(values),
            Some((a, 0)) => bail!("{a} is divided by zero"),
            Some((a, b)) => bail!("the result for {a} and {b} is not an int64"; hint: "{AS_FLOATS}"),
        }
    }

    fn reals<T: Element + Into<f64>>(&self) -> Result<Values> {
        let Some(function) = self.op.on_reals() else {
            return Err(undefined(T::DTYPE).hint("put each comparison in brackets, as in (a > 0) & (a < 1)"));
        };
        self.map(&mut |a: T, b: T| T::narrow(function(a.into(), b.into()).into()))
    }

    fn complex<T: Element + ComplexFloat>(&self, mut power: fn(T, T) -> T) -> Result<Values> {
        match self.op {
            BinaryOp::Add => self.map(&mut T::add),
            BinaryOp::Subtract => self.map(&mut T::sub),
            BinaryOp::Multiply => self.map(&mut T::mul),
            BinaryOp::Divide => self.map(&mut T::div),
            BinaryOp::Power => self.map(&mut power),
            BinaryOp::Equal => self.map(&mut |a: T, b| a == b),
            BinaryOp::NotEqual => self.map(&mut |a: T, b| a != b),
            _ => Err(undefined(T::DTYPE)),
        }
    }
}

const AS_FLOATS: &str = "convert the array first, with astype(\"float64\")";

pub(super) fn undefined(dtype: DType) -> Error {
    Error::new(format!("not defined for {} values", dtype.name()))
}

fn spread<'a, T>(values: &'a ndarray::ArrayRefD<T>, shape: &[usize]) -> ndarray::ArrayViewD<'a, T> {
    values.broadcast(shape).expect("the shape was made from the operands")
}

/// With the sign of the divisor.
pub fn remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

/// Unlike `f64::min`, this keeps a NaN.
pub(super) fn minimum(a: f64, b: f64) -> f64 {
    if a < b || a.is_nan() { a } else { b }
}

pub(super) fn maximum(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() { a } else { b }
}

/// A script's `where`: `yes` wherever `condition` is true or not zero, and `no` elsewhere.
pub fn choose(runtime: &Runtime, condition: &Operand, yes: &Operand, no: &Operand) -> Result<Array> {
    fn chosen<T: Element>([condition, yes, no]: [&Array; 3], shape: &[usize]) -> Result<Values> {
        let (condition, yes, no) = (condition.cast::<bool>()?, yes.cast::<T>()?, no.cast::<T>()?);
        let zip = Zip::from(spread(&condition, shape)).and(spread(&yes, shape)).and(spread(&no, shape));
        Ok(T::wrap(zip.map_collect(|&condition, &yes, &no| if condition { yes } else { no }).into_shared()))
    }
    let (arrays, dtype) = ([&condition.array, &yes.array, &no.array], common_type([yes, no]));
    let (shape, axes) = broadcast(&arrays)?;
    count_if_it_fits(runtime, &shape, dtype)?;
    Ok(Array { values: for_type!(dtype, chosen(arrays, &shape))?, axes })
}

/// An error names the operation.
pub fn unary(runtime: &Runtime, op: UnaryOp, array: &Array) -> Result<Array> {
    use UnaryOp::*;
    let evaluate = || match (&array.values, op) {
        (Values::Bool(values), Not) => Ok(Values::Bool(values.mapv(|x| !x).into_shared())),
        (_, Not) | (Values::Bool(_), Negate) => Err(undefined(array.dtype())),
        (Values::Bool(_), Abs) | (Values::Bool(_) | Values::Int64(_), Floor | Ceil | Round) => {
            Ok(array.values.clone())
        }
        (Values::Int64(values), Negate | Abs) if values.iter().any(|&x| x == i64::MIN) => {
            bail!("the result for {} is not an int64", i64::MIN; hint: "{AS_FLOATS}")
        }
        (Values::Int64(values), Negate) => Ok(Values::Int64(values.mapv(|x| -x).into_shared())),
        (Values::Int64(values), Abs) => Ok(Values::Int64(values.mapv(i64::abs).into_shared())),
        (Values::Bool(_), _) => real::<f32>(op, &array.astype(runtime, DType::Float32)?),
        (Values::Float32(_), _) => real::<f32>(op, array),
        (Values::Int64(_) | Values::Float64(_), _) => real::<f64>(op, array),
        (Values::Complex64(values), Abs) => Ok(Values::Float32(values.mapv(Complex32::norm).into_shared())),
        (Values::Complex128(values), Abs) => Ok(Values::Float64(values.mapv(Complex64::norm).into_shared())),
        (Values::Complex64(_), _) => analytic::<Complex32>(op, array),
        (Values::Complex128(_), _) => analytic::<Complex64>(op, array),
    };
    let values = evaluate().map_err(|error: Error| error.within(format_args!("`{}`", op.name())))?;
    Ok(Array { values, axes: array.axes.clone() })
}

fn real<T: Element + ComplexFloat + Into<f64>>(op: UnaryOp, array: &Array) -> Result<Values> {
    let function = match op {
        UnaryOp::Abs => f64::abs,
        UnaryOp::Floor => f64::floor,
        UnaryOp::Ceil => f64::ceil,
        UnaryOp::Round => f64::round_ties_even,
        _ => return analytic::<T>(op, array),
    };
    Ok(T::wrap(array.cast::<T>()?.mapv(|x| T::narrow(function(x.into()).into())).into_shared()))
}

/// The functions that real and complex numbers share.
fn analytic<T: Element + ComplexFloat>(op: UnaryOp, array: &Array) -> Result<Values> {
    let function: fn(T) -> T = match op {
        UnaryOp::Negate => T::neg,
        UnaryOp::Sqrt => T::sqrt,
        UnaryOp::Exp => T::exp,
        UnaryOp::Ln => T::ln,
        UnaryOp::Log10 => T::log10,
        UnaryOp::Sin => T::sin,
        UnaryOp::Cos => T::cos,
        _ => return Err(undefined(T::DTYPE)),
    };
    Ok(T::wrap(array.cast::<T>()?.mapv(function).into_shared()))
}
