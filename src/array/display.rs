//! Arrays as a few lines of text.

use std::fmt;

use ndarray::ArrayViewD;

use super::values::for_type;
use super::{Array, Axis, DType, Element, Scalar};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::units::rounded;

/// How many values are shown at each end of a long axis.
const EDGE: usize = 3;
/// Arrays of up to this many values are shown whole.
const WHOLE: usize = 64;

impl Array {
    /// `"gpu"` if its values are on a GPU, or else `"cpu"`. They are computed first.
    pub fn device(&self, runtime: &Runtime) -> Result<&'static str> {
        self.source.force(runtime)?;
        Ok(if self.source.state().pages.is_some() { "gpu" } else { "cpu" })
    }

    /// As in "float32 array [2, 3]".
    pub fn heading(&self) -> String {
        format!("{} array {:?}", self.dtype().name(), self.shape())
    }

    /// Whether its text has every value.
    pub fn is_shown_whole(&self) -> bool {
        self.count() <= WHOLE
    }

    /// Its type, shape, device and axes, and the values at the ends of long axes. Only those are fetched.
    pub fn text(&self) -> Result<String> {
        fn written<T: Element>(runtime: &Runtime, ends: &Array, style: &Style) -> Result<String> {
            let values = ends.host::<T>(runtime)?;
            Ok(fmt::from_fn(|f| style.write(f, values.view())).to_string())
        }
        let runtime = &self.runtime();
        let mut text = match self.shape() {
            // This is how a script holds a complex number.
            [] => String::new(),
            _ => format!("{} on {}\n", self.heading(), self.device(runtime)?),
        };
        for (number, (axis, &length)) in self.axes.iter().zip(self.shape()).enumerate() {
            if *axis != Axis::default() {
                let at = |k| rounded(axis.coordinate(k), 10);
                let jump = axis.jump(length).map(|k| format!("{}, then {} to ", at(k - 1), at(k)));
                let (jump, last) = (jump.unwrap_or_default(), at(length.saturating_sub(1)));
                let span = format!("{} {} to {jump}{last} {}", axis.label, at(0), axis.unit);
                text += &format!("  axis {number}: {}, step {}\n", span.trim(), rounded(axis.step, 10));
            }
        }
        if self.count() == 0 {
            return Ok(text + "[]");
        }
        let edge = match self.shape().len() {
            _ if self.is_shown_whole() => WHOLE,
            ..=2 => EDGE,
            _ => 1,
        };
        let style =
            Style { digits: if self.dtype().suits_gpu() { 7 } else { 12 }, edge, rank: self.shape().len() };
        // One more at each end than is shown, so that the axis still counts as long.
        let kept = edge.max(EDGE) + 1;
        let mut ends = self.clone();
        for (axis, &length) in self.shape().iter().enumerate().filter(|each| *each.1 > 2 * kept) {
            ends = Self::concatenate(
                runtime,
                &[ends.part(axis, 0..kept), ends.part(axis, length - kept..length)],
                axis,
            )?;
        }
        Ok([text, for_type!(self.dtype(), written(runtime, &ends, &style))?].concat())
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = |error| format!("{}, not computed: {error}", self.heading());
        f.write_str(&self.text().unwrap_or_else(heading))
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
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
