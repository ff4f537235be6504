//! Reading parts of an array.

use super::view::View;
use super::{Array, Axis, gather};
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
        let part = match selection {
            Selection::Axes(entries) => self.indexed(entries).map(|(view, axes)| self.viewed(&view, axes))?,
            Selection::Array(picks) => gather::take(runtime, self, picks, 0)?,
        };
        if part.shape().is_empty() { part.on_host(runtime) } else { Ok(part) }
    }

    /// The view of this array that an index list gives, and its axes.
    pub(super) fn indexed(&self, entries: &[Index]) -> Result<(View, Vec<Axis>)> {
        if entries.len() > self.axes.len() {
            bail!(
                "an array of shape {:?} cannot take {} indices", self.shape(), entries.len();
                hint: "an index list has one entry an axis; to pick rows, use take(a, [..])"
            );
        }
        let (mut view, mut axes) = (View::whole(self.shape()), Vec::new());
        for (number, (&entry, axis)) in entries.iter().zip(&*self.axes).enumerate() {
            let at = axes.len();
            match entry {
                Index::At(index) => {
                    view = view.narrowed(at, self.position_along(number, index)?, 1, 1);
                    view.shape.remove(at);
                    view.along.remove(at);
                }
                Index::Range { step: 0, .. } => bail!("the step of a range is zero"),
                Index::Range { start, end, step } => {
                    let (length, backwards) = (self.shape()[number] as i64, i64::from(step < 0));
                    let bound = |at: i64| {
                        (if at < 0 { at + length } else { at }).clamp(-backwards, length - backwards)
                    };
                    let span = ((bound(end) - bound(start)) * step.signum()).max(0).unsigned_abs();
                    let (first, count) =
                        (bound(start).max(0) as usize, span.div_ceil(step.unsigned_abs()) as usize);
                    view = view.narrowed(at, first, count, step.clamp(-length, length) as isize);
                    axes.push(axis.sliced(first, step));
                }
            }
        }
        axes.extend_from_slice(&self.axes[entries.len()..]);
        Ok((view, axes))
    }

    pub(super) fn position_along(&self, axis: usize, index: i64) -> Result<usize> {
        match position(index, self.shape()[axis]) {
            Some(position) => Ok(position),
            None => bail!("index {index} is outside axis {axis} of an array of shape {:?}", self.shape()),
        }
    }
}

/// An index that may count from the end, if it is within `length`.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index })
        .ok()
        .filter(|&index| index < length)
}
