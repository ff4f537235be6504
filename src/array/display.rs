//! Arrays as a few lines of text.

use std::fmt;

use ndarray::ArrayViewD;

use super::values::with_values;
use super::{Array, Axis, Element, Scalar, Values};
use crate::runtime::units::rounded;

/// How many values are shown at each end of a long axis.
const EDGE: usize = 3;
/// Arrays of up to this many values are shown whole.
const WHOLE: usize = 64;

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} array {:?}", self.dtype().name(), self.shape())?;
        for (number, (axis, &length)) in self.axes.iter().zip(self.shape()).enumerate() {
            if *axis != Axis::default() {
                let [first, last] = [0, length.saturating_sub(1)].map(|k| rounded(axis.coordinate(k), 10));
                let span = format!("{} {first} to {last} {}", axis.label, axis.unit);
                writeln!(f, "  axis {number}: {}, step {}", span.trim(), rounded(axis.step, 10))?;
            }
        }
        let digits = if matches!(self.values, Values::Float32(_) | Values::Complex64(_)) { 7 } else { 12 };
        let count: usize = self.shape().iter().product();
        if count == 0 {
            return f.write_str("[]");
        }
        let edge = match self.shape().len() {
            _ if count <= WHOLE => WHOLE,
            ..=2 => EDGE,
            _ => 1,
        };
        let style = Style { digits, edge, rank: self.shape().len() };
        with_values!(&self.values, values => style.write(f, values.view()))
    }
}

struct Style {
    digits: usize,
    edge: usize,
    rank: usize,
}

impl Style {
    fn write<T: Element>(&self, f: &mut fmt::Formatter<'_>, values: ArrayViewD<'_, T>) -> fmt::Result {
        let Some(&length) = values.shape().first() else {
            return values.iter().try_for_each(|&value| write!(f, "{:.*}", self.digits, value.into()));
        };
        let (edge, separator) = match values.ndim() {
            1 => (self.edge.max(EDGE), ", ".to_owned()),
            rank => (self.edge, format!(",\n{}", " ".repeat(self.rank - rank + 1))),
        };
        let hidden = if length > 2 * edge + 1 { edge..length - edge } else { length..length };
        f.write_str("[")?;
        for index in (0..hidden.start).chain(hidden.end..length) {
            if index == hidden.end {
                write!(f, "{separator}...")?;
            }
            if index > 0 {
                f.write_str(&separator)?;
            }
            self.write(f, values.index_axis(ndarray::Axis(0), index))?;
        }
        f.write_str("]")
    }
}

/// The precision is the number of significant digits.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(15);
        match *self {
            Self::Bool(x) => write!(f, "{x}"),
            Self::Int(x) => write!(f, "{x}"),
            Self::Float(x) => f.write_str(&rounded(x, digits)),
            Self::Complex(z) => {
                let sign = if z.im < 0.0 { '-' } else { '+' };
                write!(f, "{}{sign}{}j", rounded(z.re, digits), rounded(z.im.abs(), digits))
            }
        }
    }
}
