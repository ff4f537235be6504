//! N-dimensional arrays with labelled axes: row-major and copy-on-write.

mod axis;
mod values;

pub use axis::Axis;
pub use values::{DType, Element, Values};

use ndarray::{ArcArray, IxDyn};

use crate::error::{Result, bail};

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
}
