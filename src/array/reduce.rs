//! Many values into few: sums, extremes and distinct values.

use num_complex::Complex64;

use super::elementwise::{maximum, minimum, undefined};
use super::values::with_values;
use super::{Array, DType, Element, Scalar, Values, count_if_it_fits};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// Floats are summed as float64, and a NaN among them is the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
    Any,
    All,
}

impl Array {
    /// Reduces along one axis, or else everything, which gives an array that [`Array::scalar`] reads.
    pub fn reduce(&self, runtime: &Runtime, op: Reduction, axis: Option<i64>) -> Result<Self> {
        let axis = axis.map(|axis| self.axis_number(axis)).transpose()?;
        let (mut shape, mut axes) = (Vec::new(), Vec::new());
        let mut length = self.shape().iter().product();
        if let Some(axis) = axis {
            (shape, axes) = (self.shape().to_vec(), self.axes.clone());
            length = shape.remove(axis);
            axes.remove(axis);
        }
        count_if_it_fits(runtime, &shape, DType::Float64)?;
        let lanes = Lanes { array: self, axis, shape: &shape };
        let integers = matches!(self.dtype(), DType::Bool | DType::Int64);
        let divisor = if op == Reduction::Mean { length as f64 } else { 1.0 };
        let values = match op {
            Reduction::Any => lanes.fold(false, |any, x| any | (wide(x) != Complex64::ZERO), Ok),
            Reduction::All => lanes.fold(true, |all, x| all & (wide(x) != Complex64::ZERO), Ok),
            Reduction::Sum if integers => lanes.fold(0, |sum, x| sum + i128::from(whole(x)), |sum| match i64::try_from(sum) {
                Ok(sum) => Ok(sum),
                Err(_) => bail!("the sum {sum} is not an int64"; hint: "convert the array first, with astype(\"float64\")"),
            }),
            Reduction::Sum | Reduction::Mean if self.dtype().is_complex() => {
                lanes.fold(Complex64::ZERO, |sum, x| sum + wide(x), |sum| Ok(sum / divisor))
            }
            Reduction::Sum | Reduction::Mean => lanes.fold(0.0, |sum, x| sum + wide(x).re, |sum| Ok(sum / divisor)),
            _ if length == 0 => bail!("an array of shape {:?} has no values to choose from", self.shape()),
            _ if self.dtype().is_complex() => Err(undefined(self.dtype())),
            Reduction::Min if integers => lanes.fold(i64::MAX, |least, x| least.min(whole(x)), Ok),
            Reduction::Max if integers => lanes.fold(i64::MIN, |most, x| most.max(whole(x)), Ok),
            Reduction::Min => lanes.fold(f64::INFINITY, |least, x| minimum(least, wide(x).re), Ok),
            Reduction::Max => lanes.fold(f64::NEG_INFINITY, |most, x| maximum(most, wide(x).re), Ok),
        }?;
        // A plain number keeps the accumulator's precision; an array goes back to its own.
        let dtype = match (op, self.dtype()) {
            (Reduction::Min | Reduction::Max, dtype) => dtype,
            (Reduction::Sum | Reduction::Mean, dtype) if !integers && !shape.is_empty() => dtype,
            _ => values.dtype(),
        };
        Ok(Self { values: values.astype(dtype)?, axes })
    }

    /// The distinct values in rising order, with one NaN last if there is any.
    pub fn unique(&self) -> Result<Self> {
        let distinct = if matches!(self.dtype(), DType::Bool | DType::Int64) {
            let mut values: Vec<i64> = self.cast()?.into_iter().collect();
            values.sort_unstable();
            values.dedup();
            Self::from_vec(values)
        } else {
            let one_nan = |&value: &f64| if value.is_nan() { f64::NAN.copysign(1.0) } else { value };
            let mut values: Vec<f64> = self.cast()?.iter().map(one_nan).collect();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup_by(|a, b| a == b || b.is_nan());
            Self::from_vec(values)
        };
        Ok(Self::new(distinct.values.astype(self.dtype())?))
    }
}

/// The runs of values that each become one.
struct Lanes<'a> {
    array: &'a Array,
    axis: Option<usize>,
    shape: &'a [usize],
}

impl Lanes<'_> {
    fn fold<A: Copy, T: Element>(
        &self,
        start: A,
        step: impl Fn(A, Scalar) -> A,
        finish: impl Fn(A) -> Result<T>,
    ) -> Result<Values> {
        let results: Result<Vec<T>> = with_values!(&self.array.values, values => match self.axis {
            None => finish(values.fold(start, |all, &x| step(all, x.into()))).map(|result| vec![result]),
            Some(axis) => (values.lanes(ndarray::Axis(axis)).into_iter())
                .map(|lane| finish(lane.fold(start, |all, &x| step(all, x.into()))))
                .collect(),
        });
        Ok(Array::from_shape(self.shape, results?)?.values)
    }
}

fn wide(value: Scalar) -> Complex64 {
    match value {
        Scalar::Bool(x) => x.widen(),
        Scalar::Int(x) => x.widen(),
        Scalar::Float(x) => x.widen(),
        Scalar::Complex(z) => z,
    }
}

fn whole(value: Scalar) -> i64 {
    if let Scalar::Int(x) = value { x } else { i64::narrow(wide(value)) }
}
