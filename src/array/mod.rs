//! N-dimensional arrays with labelled axes: row-major and copy-on-write.

mod axis;
mod create;
mod display;
mod elementwise;
mod index;
mod operand;
mod reduce;
#[cfg(test)]
mod tests;
mod values;

pub use axis::Axis;
pub use elementwise::{BinaryOp, UnaryOp, binary, choose, remainder, unary};
pub use index::{Index, Selection};
pub use operand::Operand;
pub use reduce::Reduction;
pub use values::{DType, Element, Scalar, Values};

use ndarray::{ArcArray, IxDyn};

use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use values::with_values;

/// A cheap handle over shared values.
#[derive(Clone, Debug)]
pub struct Array {
    values: Values,
    axes: Vec<Axis>,
}

impl Array {
    /// An array whose axes count samples.
    pub fn new(values: Values) -> Self {
        Self { axes: vec![Axis::default(); values.shape().len()], values }
    }

    pub fn from_shape<T: Element>(shape: &[usize], elements: Vec<T>) -> Result<Self> {
        let count = elements.len();
        match ArcArray::from_shape_vec(IxDyn(shape), elements) {
            Ok(values) => Ok(Self::new(T::wrap(values))),
            Err(_) => bail!("{count} values do not fill the shape {shape:?}"),
        }
    }

    pub fn from_vec<T: Element>(elements: Vec<T>) -> Self {
        Self::new(T::wrap(ArcArray::from_vec(elements).into_dyn()))
    }

    pub fn with_axes(self, axes: Vec<Axis>) -> Result<Self> {
        if axes.len() != self.axes.len() {
            bail!("an array of shape {:?} has {} axes, not {}", self.shape(), self.axes.len(), axes.len());
        }
        Ok(Self { axes, ..self })
    }

    pub fn values(&self) -> &Values {
        &self.values
    }

    pub fn shape(&self) -> &[usize] {
        self.values.shape()
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    pub fn dtype(&self) -> DType {
        self.values.dtype()
    }

    /// The values as `T` in row-major order, shared rather than copied when they already are.
    pub fn cast<T: Element>(&self) -> Result<ArcArray<T, IxDyn>> {
        self.values.cast()
    }

    pub fn host<T: Element>(&self, _: &Runtime) -> Result<ArcArray<T, IxDyn>> {
        self.cast()
    }

    /// The only element of an array that has no axes, such as the result of indexing every axis.
    pub fn scalar(&self) -> Option<Scalar> {
        with_values!(&self.values, values => values.first().filter(|_| values.ndim() == 0).map(|&x| x.into()))
    }

    /// The position of an axis that may be counted from the end.
    fn axis_number(&self, axis: i64) -> Result<usize> {
        match index::position(axis, self.axes.len()) {
            Some(axis) => Ok(axis),
            None => {
                bail!("an array of shape {:?} has no axis {axis}", self.shape(); hint: "the first axis is 0, and the last is -1")
            }
        }
    }
}

/// The number of elements in an array that is about to be made, if there is room for it.
fn count_if_it_fits(runtime: &Runtime, shape: &[usize], dtype: DType) -> Result<usize> {
    // An empty axis counts as 1, since the lengths of the others must not overflow either.
    let bytes = shape.iter().map(|&length| length.max(1) as f64).product::<f64>() * dtype.size() as f64;
    let allowed = runtime.allowed_memory() as f64;
    if bytes > allowed {
        bail!(
            "an array of shape {shape:?} and type {} needs {}, but memory is limited to {}",
            dtype.name(), units::bytes(bytes), units::bytes(allowed);
            hint: "check the shape, or work on one part at a time"
        );
    }
    Ok(shape.iter().product())
}
