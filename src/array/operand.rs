//! What an operation takes, and NumPy's rules for the type and shape of its result.

use ndarray::{ArcArray, IxDyn};

use super::values::for_type;
use super::view::{Layout, View};
use super::{Array, Axis, DType, Element, Scalar, check_size};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// An array, or numbers written in a script. Those are held exactly but are weak, as Python's numbers are
/// in NumPy: they take the precision of the array that they meet.
#[derive(Clone, Debug)]
pub struct Operand {
    pub(super) array: Array,
    pub(super) weak: bool,
}

impl From<Array> for Operand {
    fn from(array: Array) -> Self {
        Self { array, weak: false }
    }
}

impl<T: Into<Scalar>> From<T> for Operand {
    fn from(number: T) -> Self {
        fn alone<T: Element>(element: T) -> Array {
            Array::new(T::wrap(ArcArray::from_elem(IxDyn(&[]), element)))
        }
        let array = match number.into() {
            Scalar::Bool(x) => alone(x),
            Scalar::Int(x) => alone(x),
            Scalar::Float(x) => alone(x),
            Scalar::Complex(z) => alone(z),
        };
        Self { array, weak: true }
    }
}

impl Operand {
    /// Joins items of one shape along a new first axis. A list of lists gives a matrix, and so on.
    pub fn list(runtime: &Runtime, items: &[Operand]) -> Result<Self> {
        let Some(first) = items.first() else {
            return Ok(Self { array: Array::from_vec(Vec::<f64>::new()), weak: true });
        };
        let inner = first.array.shape();
        if let Some(odd) = items.iter().position(|item| item.array.shape() != inner) {
            bail!(
                "item {odd} of the list has shape {:?}, but item 0 has shape {inner:?}", items[odd].array.shape();
                hint: "the rows of an array are all of one length"
            );
        }
        let weak = items.iter().all(|item| item.weak);
        let dtype =
            if weak { promoted(items.iter().map(|item| item.array.dtype())) } else { common_type(items) };
        let shape = [&[items.len()], inner].concat();
        check_size(&shape, dtype)?;

        fn joined<T: Element>(runtime: &Runtime, shape: &[usize], items: &[Operand]) -> Result<Array> {
            let mut elements = Vec::<T>::with_capacity(shape.iter().product());
            for item in items {
                match item.array.scalar() {
                    Some(Scalar::Float(number)) => elements.push(T::narrow(number.into())),
                    _ => elements.extend(item.array.host::<T>(runtime)?.iter()),
                }
            }
            Array::from_shape(shape, elements)
        }
        let array = for_type!(dtype, joined(runtime, &shape, items))?;
        Ok(Self { array: array.with_axes([&[Axis::default()], first.array.axes()].concat())?, weak })
    }

    /// The values with nothing rounded: a script's floats become float64.
    pub fn exact(self) -> Array {
        self.array
    }

    /// The values as `dtype`. By default an array keeps its type, and a script's floats become float32.
    pub fn to_array(&self, runtime: &Runtime, dtype: Option<DType>) -> Result<Array> {
        self.array.astype(runtime, dtype.unwrap_or_else(|| common_type([self])))
    }
}

/// The smallest type that holds every one of `types`.
pub(super) fn promoted(types: impl Iterator<Item = DType>) -> DType {
    use DType::*;
    types.fold(Bool, |a, b| match (a, b) {
        (Bool, other) | (other, Bool) => other,
        _ if a == b => a,
        (Float32, Complex64) | (Complex64, Float32) => Complex64,
        _ if a.is_complex() || b.is_complex() => Complex128,
        _ => Float64,
    })
}

/// The type in which operands are combined.
pub fn common_type<'a>(operands: impl IntoIterator<Item = &'a Operand> + Copy) -> DType {
    let types =
        |weak| operands.into_iter().filter(move |each| each.weak == weak).map(|each| each.array.dtype());
    let strong = promoted(types(false));
    let weak = match promoted(types(true)) {
        DType::Int64 if strong != DType::Bool => strong,
        DType::Float64 => DType::Float32,
        DType::Complex128 => DType::Complex64,
        other => other,
    };
    promoted([strong, weak].into_iter())
}

/// The shape that arrays broadcast to, and for each axis the first description that spans it.
pub(super) fn broadcast(arrays: &[&Array]) -> Result<Layout> {
    let mut shaped = arrays.iter().filter(|array| !array.shape().is_empty());
    if let Some(first) = shaped.next()
        && shaped.all(|other| other.shape() == first.shape() && other.axes == first.axes)
    {
        return Ok(first.layout());
    }
    let rank = arrays.iter().map(|array| array.shape().len()).max().unwrap_or(0);
    let (mut shape, mut axes) = (vec![1; rank], vec![Axis::default(); rank]);
    for array in arrays {
        let skipped = rank - array.shape().len();
        for (k, (&length, axis)) in (skipped..).zip(array.shape().iter().zip(array.axes())) {
            if length == shape[k] {
                if axes[k] == Axis::default() || axes[k].is_plain_spectrum() && !axis.unit.is_empty() {
                    axes[k] = axis.clone();
                }
            } else if shape[k] == 1 {
                (shape[k], axes[k]) = (length, axis.clone());
            } else if length != 1 {
                let shapes: Vec<_> = arrays.iter().map(|array| format!("{:?}", array.shape())).collect();
                bail!(
                    "shapes {} do not match", shapes.join(" and ");
                    hint: "counting from the last axis, lengths must be equal or 1"
                );
            }
        }
    }
    Ok(Layout { view: View::shared_whole(&shape), axes: axes.into() })
}
