//! New arrays, and the same values in another type or shape.

use ndarray::IxDyn;

use super::values::with_values;
use super::{Array, Axis, DType, Element, Operand, Scalar, Values, count_if_it_fits};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

impl Array {
    /// `value` broadcast to `shape`, as float32 unless told otherwise or given a bool, a complex number or an array.
    pub fn full(runtime: &Runtime, shape: &[usize], value: &Operand, dtype: Option<DType>) -> Result<Self> {
        let is_integer = matches!(value.array.scalar(), Some(Scalar::Int(_)));
        let value = value.to_array(runtime, dtype.or(is_integer.then_some(DType::Float32)))?;
        count_if_it_fits(runtime, shape, value.dtype())?;
        with_values!(&value.values, values => match values.broadcast(shape) {
            Some(spread) => Ok(Self::new(Element::wrap(spread.to_shared()))),
            None => bail!("values of shape {:?} do not fill the shape {shape:?}", values.shape()),
        })
    }

    /// From `start` up to but without `end`: int64 if all three are integers, else float32, unless told otherwise.
    pub fn arange(
        runtime: &Runtime,
        start: Scalar,
        end: Scalar,
        step: Scalar,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let [from, to, by] = [finite(start)?, finite(end)?, finite(step)?];
        if by == 0.0 {
            bail!("the step is zero");
        }
        if let (Scalar::Int(start), Scalar::Int(end), Scalar::Int(step)) = (start, end, step) {
            let [start, end, step] = [start, end, step].map(i128::from);
            let length = ((end - start + step - step.signum()) / step).max(0) as usize;
            let elements = 0..count_if_it_fits(runtime, &[length], DType::Int64)? as i128;
            let array = Self::from_vec(elements.map(|k| (start + k * step) as i64).collect());
            return array.astype(runtime, dtype.unwrap_or(DType::Int64));
        }
        Self::sampled(runtime, ((to - from) / by).ceil() as usize, dtype, |k| from + k as f64 * by)
    }

    /// `count` evenly spaced values, both ends included; float32 unless told otherwise.
    pub fn linspace(
        runtime: &Runtime,
        start: f64,
        end: f64,
        count: usize,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let step = (finite(end.into())? - finite(start.into())?) / count.saturating_sub(1).max(1) as f64;
        Self::sampled(runtime, count, dtype, |k| {
            if k > 0 && k + 1 == count { end } else { start + k as f64 * step }
        })
    }

    fn sampled(
        runtime: &Runtime,
        count: usize,
        dtype: Option<DType>,
        value: impl Fn(usize) -> f64,
    ) -> Result<Self> {
        count_if_it_fits(runtime, &[count], DType::Float64)?;
        Self::from_vec((0..count).map(value).collect()).astype(runtime, dtype.unwrap_or(DType::Float32))
    }

    /// Where the samples of an axis lie, as float64.
    pub fn coords(&self, runtime: &Runtime, axis: i64) -> Result<Self> {
        let number = self.axis_number(axis)?;
        let axis = &self.axes[number];
        Self::sampled(runtime, self.shape()[number], Some(DType::Float64), |k| axis.coordinate(k))?
            .with_axes(vec![axis.clone()])
    }

    /// Floats become integers by dropping their fraction.
    pub fn astype(&self, runtime: &Runtime, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        count_if_it_fits(runtime, self.shape(), dtype)?;
        if dtype == DType::Int64 {
            let range = i64::MIN as f64..i64::MAX as f64;
            if let Some(value) = self.find_real(|value| !range.contains(&value)) {
                bail!("int64 cannot hold {value:?}");
            }
        }
        Ok(Self { values: self.values.astype(dtype)?, axes: self.axes.clone() })
    }

    /// The first value whose real part passes a test.
    pub(super) fn find_real(&self, test: impl Fn(f64) -> bool) -> Option<f64> {
        with_values!(&self.values, values => values.iter().map(|value| value.widen().re).find(|&value| test(value)))
    }

    /// One length may be -1, for whatever is left. Axes at either end that keep their length keep their meaning.
    pub fn reshape(&self, lengths: &[i64]) -> Result<Self> {
        let count: usize = self.shape().iter().product();
        if lengths.iter().filter(|&&length| length < 0).count() > 1
            || lengths.iter().any(|&length| length < -1)
        {
            bail!("{lengths:?} is not a shape"; hint: "one length may be -1, and no other may be negative");
        }
        let given =
            lengths.iter().fold(1_usize, |all, length| all.saturating_mul(length.unsigned_abs() as usize));
        let shape: Vec<usize> =
            lengths.iter().map(|&length| usize::try_from(length).unwrap_or(count / given.max(1))).collect();
        let mut result = with_values!(&self.values, values => match values.clone().into_shape_clone(IxDyn(&shape)) {
            Ok(values) => Self::new(Element::wrap(values)),
            Err(_) => bail!("an array of shape {:?} has {count} values, which do not fill the shape {lengths:?}", self.shape()),
        });
        let old = self.shape().iter().zip(&self.axes);
        let keep = |((length, axis), (old_length, old_axis)): ((&usize, &mut Axis), (&usize, &Axis))| {
            (length == old_length).then(|| axis.clone_from(old_axis))
        };
        let leading = shape.iter().zip(&mut result.axes).zip(old.clone()).map_while(keep).count();
        let trailing = shape.iter().zip(&mut result.axes).skip(leading).rev().zip(old.skip(leading).rev());
        trailing.map_while(keep).for_each(drop);
        Ok(result)
    }
}

fn finite(number: Scalar) -> Result<f64> {
    match number {
        Scalar::Int(value) => Ok(value as f64),
        Scalar::Float(value) if value.is_finite() => Ok(value),
        _ => bail!("a finite real number is needed, not {number}"),
    }
}
