//! Reading and assigning the elements that a mask or an array of positions picks.

use super::values::for_type;
use super::{Array, Axis, DType, Element, check_size};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

pub fn take(runtime: &Runtime, array: &Array, picks: &Array, axis: usize) -> Result<Array> {
    fn gather<T: Element>(runtime: &Runtime, array: &Array, picks: &Picks) -> Result<Array> {
        let (values, mut elements) =
            (array.host::<T>(runtime)?, Vec::with_capacity(check_size(&picks.shape, T::DTYPE)?));
        for block in values.as_slice().expect("it is row-major").chunks((picks.span * picks.run).max(1)) {
            for position in &picks.positions {
                elements.extend_from_slice(&block[position * picks.run..][..picks.run]);
            }
        }
        Array::from_shape(&picks.shape, elements)?.with_axes(picks.axes.clone())
    }
    for_type!(array.dtype(), gather(runtime, array, &array.picked(picks, axis)?))
}

/// `value` has the array's type.
pub fn put(runtime: &Runtime, array: &mut Array, picks: &Array, value: &Array) -> Result<()> {
    fn scatter<T: Element>(runtime: &Runtime, array: &mut Array, picks: &Picks, value: &Array) -> Result<()> {
        let Ok(value) = value.broadcast_to(&picks.shape) else {
            bail!("cannot assign values of shape {:?} to a part of shape {:?}", value.shape(), picks.shape);
        };
        let (value, elements) = (value.host::<T>(runtime)?, array.host_mut::<T>(runtime)?);
        let places =
            picks.positions.iter().flat_map(|position| position * picks.run..(position + 1) * picks.run);
        places.zip(&value).for_each(|(place, &value)| elements[place] = value);
        Ok(())
    }
    let picks = array.picked(picks, 0)?;
    for_type!(array.dtype(), scatter(runtime, array, &picks, value))
}

impl Array {
    /// The given positions along one axis, in any order, or those where a mask is true.
    pub fn take(&self, runtime: &Runtime, positions: &Array, axis: i64) -> Result<Self> {
        take(runtime, self, positions, self.axis_number(axis)?)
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
        distinct.astype(&self.runtime(), self.dtype())
    }

    fn picked(&self, picks: &Array, axis: usize) -> Result<Picks> {
        let shape = self.shape();
        let (spanned, positions, lengths) = match picks.dtype() {
            DType::Bool if shape[axis..].starts_with(picks.shape()) => {
                let mask = picks.cast::<bool>()?;
                let positions: Vec<usize> =
                    mask.iter().enumerate().filter(|each| *each.1).map(|each| each.0).collect();
                let count = positions.len();
                (mask.ndim(), positions, vec![count])
            }
            DType::Bool => {
                bail!("a mask of shape {:?} does not match an array of shape {shape:?}", picks.shape())
            }
            DType::Int64 => {
                let indices = picks.cast::<i64>()?;
                self.axis_number(axis as i64)?;
                let positions = indices.iter().map(|&index| self.position_along(axis, index));
                (1, positions.collect::<Result<_>>()?, indices.shape().to_vec())
            }
            _ if picks.shape() == [0] => (self.axis_number(axis as i64).map(|_| 1)?, Vec::new(), vec![0]),
            _ => bail!(
                "an index array is bool or int64, not {}", picks.dtype().name();
                hint: "convert it with astype(\"int64\")"
            ),
        };
        let after = axis + spanned;
        Ok(Picks {
            positions,
            span: shape[axis..after].iter().product(),
            run: shape[after..].iter().product(),
            shape: [&shape[..axis], &lengths, &shape[after..]].concat(),
            // Picked positions need not be evenly spaced, so their axes only count.
            axes: [&self.axes[..axis], &vec![Axis::default(); lengths.len()], &self.axes[after..]].concat(),
        })
    }
}

/// Chosen `positions` among `span`, each a run of `run` elements in row-major order.
struct Picks {
    positions: Vec<usize>,
    span: usize,
    run: usize,
    shape: Vec<usize>,
    axes: Vec<Axis>,
}
