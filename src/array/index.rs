//! Reading and assigning parts of an array.

use ndarray::{ArcArray, ArrayRefD, ArrayViewD, IxDyn, SliceInfoElem};

use super::values::with_values;
use super::{Array, Axis, DType, Element, Operand, Values, count_if_it_fits};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// What to take along one axis. Negative positions count from the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    /// One position, which drops the axis.
    At(i64),
    /// As Python's `start:end:step`: ends past the axis are moved to it, so `i64::MAX` is an open end.
    Range { start: i64, end: i64, step: i64 },
}

#[derive(Clone, Debug)]
pub enum Selection {
    /// An entry for each of the leading axes.
    Axes(Vec<Index>),
    /// A bool mask over the leading axes, or int64 positions along the first.
    Array(Array),
}

impl Array {
    /// Selecting one element gives an array that [`Array::scalar`] reads.
    pub fn select(&self, runtime: &Runtime, selection: &Selection) -> Result<Self> {
        match selection {
            Selection::Axes(entries) => {
                let (slices, axes) = self.slices(entries)?;
                let values =
                    with_values!(&self.values, values => Element::wrap(values.clone().slice_move(&*slices)));
                Ok(Self { values, axes })
            }
            Selection::Array(picks) => self.gather(runtime, &self.picked(picks, 0)?),
        }
    }

    /// The given positions along one axis, in any order, or those where a mask is true.
    pub fn take(&self, runtime: &Runtime, positions: &Array, axis: i64) -> Result<Self> {
        self.gather(runtime, &self.picked(positions, self.axis_number(axis)?)?)
    }

    /// Broadcasts `value` into a part of the array, which keeps its type. On an error nothing changes.
    pub fn assign(&mut self, runtime: &Runtime, selection: &Selection, value: &Operand) -> Result<()> {
        let dtype = self.dtype();
        let lost = match dtype {
            DType::Bool => value.array.find_real(|x| x != 0.0 && x != 1.0),
            DType::Int64 => value.array.find_real(|x| x.fract() != 0.0),
            _ => None,
        };
        if let Some(lost) = lost {
            bail!(
                "an array of type {} cannot hold {lost}", dtype.name();
                hint: "round the value, or convert the array with astype(\"float64\")"
            );
        }
        let value = value.to_array(runtime, Some(dtype))?;
        match selection {
            Selection::Axes(entries) => {
                let (slices, _) = self.slices(entries)?;
                with_values!(&mut self.values, values => {
                    let (mut part, value) = (values.slice_mut(&*slices), value.cast()?);
                    let value = filling(&value, part.shape())?;
                    part.assign(&value);
                });
            }
            Selection::Array(picks) => {
                let picks = self.picked(picks, 0)?;
                with_values!(&mut self.values, values => scatter(values, &picks, &value)?);
            }
        }
        Ok(())
    }

    fn slices(&self, entries: &[Index]) -> Result<(Vec<SliceInfoElem>, Vec<Axis>)> {
        if entries.len() > self.axes.len() {
            bail!(
                "an array of shape {:?} cannot take {} indices", self.shape(), entries.len();
                hint: "an index list has one entry an axis; to pick rows, use take(a, [..])"
            );
        }
        let (mut slices, mut axes) = (Vec::new(), Vec::new());
        for (number, (axis, &length)) in self.axes.iter().zip(self.shape()).enumerate() {
            match entries.get(number).copied().unwrap_or(Index::Range { start: 0, end: i64::MAX, step: 1 }) {
                Index::At(index) => slices.push(self.position_along(number, index)?.into()),
                Index::Range { step: 0, .. } => bail!("the step of a range is zero"),
                Index::Range { start, end, step } => {
                    let (length, backwards) = (length as i64, i64::from(step < 0));
                    let bound = |at: i64| {
                        (if at < 0 { at + length } else { at }).clamp(-backwards, length - backwards)
                    };
                    let (first, end) = (bound(start), bound(end));
                    // With a negative step, ndarray walks the span from its far end.
                    let (low, high) = if step < 0 { (end + 1, first + 1) } else { (first, end) };
                    let stride = step.clamp(-length.max(1), length.max(1)) as isize;
                    slices
                        .push(ndarray::Slice::new(low as isize, Some(high.max(low) as isize), stride).into());
                    let origin = axis.coordinate(first.max(0) as usize);
                    let moved = Axis { origin, step: axis.step * step as f64, ..axis.clone() };
                    // An axis that only counts samples goes on counting from 0.
                    axes.push(if *axis == Axis::default() { Axis::default() } else { moved });
                }
            }
        }
        Ok((slices, axes))
    }

    fn position_along(&self, axis: usize, index: i64) -> Result<usize> {
        match position(index, self.shape()[axis]) {
            Some(position) => Ok(position),
            None => bail!("index {index} is outside axis {axis} of an array of shape {:?}", self.shape()),
        }
    }

    fn picked(&self, picks: &Array, axis: usize) -> Result<Picks> {
        let shape = self.shape();
        let (spanned, positions, lengths) = match &picks.values {
            Values::Bool(mask) if shape[axis..].starts_with(mask.shape()) => {
                let positions: Vec<usize> =
                    mask.iter().enumerate().filter(|each| *each.1).map(|each| each.0).collect();
                let count = positions.len();
                (mask.ndim(), positions, vec![count])
            }
            Values::Bool(mask) => {
                bail!("a mask of shape {:?} does not match an array of shape {shape:?}", mask.shape())
            }
            Values::Int64(indices) => {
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

    fn gather(&self, runtime: &Runtime, picks: &Picks) -> Result<Self> {
        let count = count_if_it_fits(runtime, &picks.shape, self.dtype())?;
        let gathered = with_values!(&self.values, values => {
            let (values, mut elements) = (values.as_standard_layout(), Vec::with_capacity(count));
            for block in values.as_slice().expect(ROW_MAJOR).chunks((picks.span * picks.run).max(1)) {
                for position in &picks.positions {
                    elements.extend_from_slice(&block[position * picks.run..][..picks.run]);
                }
            }
            Self::from_shape(&picks.shape, elements)?
        });
        gathered.with_axes(picks.axes.clone())
    }
}

const ROW_MAJOR: &str = "the layout is standard";

/// Chosen `positions` among `span`, each a run of `run` elements in row-major order.
struct Picks {
    positions: Vec<usize>,
    span: usize,
    run: usize,
    shape: Vec<usize>,
    axes: Vec<Axis>,
}

fn scatter<T: Element>(values: &mut ArcArray<T, IxDyn>, picks: &Picks, value: &Array) -> Result<()> {
    let value = value.cast::<T>()?;
    let value = filling(&value, &picks.shape)?;
    if !values.is_standard_layout() {
        *values = values.as_standard_layout().to_shared();
    }
    let elements = values.as_slice_mut().expect(ROW_MAJOR);
    let places = picks.positions.iter().flat_map(|position| position * picks.run..(position + 1) * picks.run);
    for (place, &value) in places.zip(&value) {
        elements[place] = value;
    }
    Ok(())
}

fn filling<'a, T>(value: &'a ArrayRefD<T>, shape: &[usize]) -> Result<ArrayViewD<'a, T>> {
    match value.broadcast(shape) {
        Some(spread) => Ok(spread),
        None => bail!("cannot assign values of shape {:?} to a part of shape {shape:?}", value.shape()),
    }
}

/// An index that may count from the end, if it is within `length`.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index })
        .ok()
        .filter(|&index| index < length)
}
