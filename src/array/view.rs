//! Which of a source's values an array shows, and in what order. No value moves.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// A slice, transposition or broadcast of row-major values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct View {
    pub shape: Vec<usize>,
    /// The shape in which the values are stored, or any other with as many.
    pub base: Vec<usize>,
    /// Where the first value is, on each axis of `base`.
    pub start: Vec<usize>,
    /// For each axis of `shape`, the axis of `base` that it moves along and by how much, if it moves.
    pub along: Vec<Option<(usize, isize)>>,
}

/// A view as offsets: the value at index `i` is number `offset + sum(i * strides)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Walk {
    pub offset: isize,
    pub strides: Vec<isize>,
}

/// The view of a whole array, and its axes.
pub(super) struct Layout {
    pub view: Arc<View>,
    pub axes: Arc<[Axis]>,
}

impl View {
    /// Every number in a script's arithmetic needs the view that has no axes.
    pub fn shared_whole(shape: &[usize]) -> Arc<Self> {
        static OF_A_NUMBER: LazyLock<Arc<View>> = LazyLock::new(|| Arc::new(View::whole(&[])));
        if shape.is_empty() { OF_A_NUMBER.clone() } else { Arc::new(Self::whole(shape)) }
    }

    /// Whether each axis moves along its own, forwards.
    pub fn is_in_order(&self) -> bool {
        let is_plain = |(axis, (&length, along)): (usize, (&usize, &Option<_>))| {
            *along == (length != 1).then_some((axis, 1))
        };
        self.shape.iter().zip(&self.along).enumerate().all(is_plain)
    }

    pub fn whole(shape: &[usize]) -> Self {
        let along =
            shape.iter().enumerate().map(|(axis, &length)| (length != 1).then_some((axis, 1))).collect();
        Self { shape: shape.to_vec(), base: shape.to_vec(), start: vec![0; shape.len()], along }
    }

    /// `base` repeated to fill `shape`, which it must broadcast to.
    pub fn spread(base: &[usize], shape: &[usize]) -> Self {
        let mut view = Self::whole(base);
        view.along.splice(..0, vec![None; shape.len() - base.len()]);
        Self { shape: shape.to_vec(), ..view }
    }

    /// Keeps `length` positions of one axis, from `first` on.
    pub fn narrowed(mut self, axis: usize, first: usize, length: usize, step: isize) -> Self {
        if let Some((along, stride)) = self.along[axis].filter(|_| length > 0) {
            self.start[along] = self.start[along].wrapping_add_signed(first as isize * stride);
            self.along[axis] = (length > 1).then(|| (along, stride * step));
        }
        self.shape[axis] = length;
        self
    }

    /// What `outer` shows of the values that this view shows.
    pub fn seen_through(&self, outer: &Self) -> Self {
        let mut start = self.start.clone();
        for (&first, along) in outer.start.iter().zip(&self.along) {
            if let &Some((axis, step)) = along {
                start[axis] = start[axis].wrapping_add_signed(first as isize * step);
            }
        }
        let through = |&along: &Option<(usize, isize)>| {
            let (middle, outer_step) = along?;
            self.along[middle].map(|(axis, step)| (axis, step * outer_step))
        };
        Self {
            shape: outer.shape.clone(),
            base: self.base.clone(),
            start,
            along: outer.along.iter().map(through).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn walk(&self) -> Walk {
        let unit = |axis: usize| self.base[axis + 1..].iter().product::<usize>() as isize;
        Walk {
            offset: self.start.iter().enumerate().map(|(axis, &first)| first as isize * unit(axis)).sum(),
            strides: self
                .along
                .iter()
                .map(|along| along.map_or(0, |(axis, step)| step * unit(axis)))
                .collect(),
        }
    }

    /// The stored values that it shows, if they are side by side and in order.
    pub fn run(&self) -> Option<Range<usize>> {
        let Walk { offset, strides } = self.walk();
        let mut count = 1;
        for (&length, stride) in self.shape.iter().zip(strides).rev() {
            if length != 1 && stride != count as isize {
                return None;
            }
            count *= length;
        }
        Some(offset as usize..offset as usize + count)
    }

    /// Whether it shows every stored value, in order.
    pub fn is_whole(&self) -> bool {
        self.count() == self.base.iter().product::<usize>()
            && (self.base == self.shape && self.is_in_order() || self.run().is_some())
    }

    pub fn repeats(&self) -> bool {
        self.shape.iter().zip(&self.along).any(|(&length, along)| length > 1 && along.is_none())
    }
}

impl Array {
    /// What `view` shows of this array.
    pub(super) fn viewed(&self, view: &View, axes: Vec<Axis>) -> Self {
        Self { source: self.source.clone(), view: Arc::new(self.view.seen_through(view)), axes: axes.into() }
    }

    /// `length` positions of one axis, from `first` on, which must all exist.
    fn stepped(&self, axis: usize, first: usize, length: usize, step: isize) -> Self {
        let mut axes = self.axes.to_vec();
        axes[axis] = axes[axis].sliced(first, step as i64);
        self.viewed(&View::whole(self.shape()).narrowed(axis, first, length, step), axes)
    }

    pub fn part(&self, axis: usize, range: Range<usize>) -> Self {
        assert!(range.end <= self.shape()[axis], "the range is within the axis");
        self.stepped(axis, range.start, range.len(), 1)
    }

    pub fn flip(&self, axis: usize) -> Self {
        let length = self.shape()[axis];
        self.stepped(axis, length.saturating_sub(1), length, -1)
    }

    /// Axis `k` of the result is axis `order[k]`.
    pub fn transpose(&self, order: &[usize]) -> Result<Self> {
        let rank = self.shape().len();
        if order.len() != rank || (0..rank).any(|axis| !order.contains(&axis)) {
            bail!("{order:?} does not name each axis of an array of shape {:?} once", self.shape());
        }
        Ok(self.reordered(order))
    }

    pub fn move_axis(&self, from: usize, to: usize) -> Self {
        let mut order: Vec<usize> = (0..self.shape().len()).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        self.reordered(&order)
    }

    fn reordered(&self, order: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], order: &[usize]) -> Vec<T> {
            order.iter().map(|&axis| all[axis].clone()).collect()
        }
        let whole = View::whole(self.shape());
        let view = View { shape: pick(&whole.shape, order), along: pick(&whole.along, order), ..whole };
        self.viewed(&view, pick(&self.axes, order))
    }

    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        if shape == self.shape() {
            return Ok(self.clone());
        }
        let mut pairs = self.shape().iter().rev().zip(shape.iter().rev());
        if shape.len() < self.shape().len() || pairs.any(|(&old, &new)| old != 1 && old != new) {
            bail!("values of shape {:?} do not fill the shape {shape:?}", self.shape());
        }
        super::memory::check_size(shape, self.dtype())?;
        let axes = [&vec![Axis::default(); shape.len() - self.axes.len()], &*self.axes].concat();
        Ok(self.viewed(&View::spread(self.shape(), shape), axes))
    }

    /// One length may be -1, for whatever is left. Axes at either end that keep their length keep their meaning.
    pub fn reshape(&self, lengths: &[i64]) -> Result<Self> {
        self.reshape_on(None, lengths)
    }

    /// As [`Self::reshape`], with the engine that is to make any copy.
    pub fn reshape_on(&self, runtime: Option<&Runtime>, lengths: &[i64]) -> Result<Self> {
        let count = self.count();
        if lengths.iter().filter(|&&length| length < 0).count() > 1
            || lengths.iter().any(|&length| length < -1)
        {
            bail!("{lengths:?} is not a shape"; hint: "one length may be -1, and no other may be negative");
        }
        let product = |all: usize, length: usize| all.saturating_mul(length);
        let given = lengths.iter().map(|length| length.unsigned_abs() as usize).fold(1, product);
        let shape: Vec<usize> =
            lengths.iter().map(|&length| usize::try_from(length).unwrap_or(count / given.max(1))).collect();
        if shape.iter().copied().fold(1, product) != count {
            bail!(
                "an array of shape {:?} has {count} values, which do not fill the shape {lengths:?}",
                self.shape()
            );
        }
        super::memory::check_size(&shape, self.dtype())?;
        let long = |shape: &[usize]| (0..shape.len()).filter(|&axis| shape[axis] != 1).collect::<Vec<_>>();
        let (old, new) = (long(self.shape()), long(&shape));
        let mut axes = self.axes_at_the_ends(&shape);
        if old.iter().map(|&axis| self.shape()[axis]).eq(new.iter().map(|&axis| shape[axis])) {
            let mut along = vec![None; shape.len()];
            for (from, to) in old.into_iter().zip(new) {
                (along[to], axes[to]) = (Some((from, 1)), self.axes[from].clone());
            }
            return Ok(self.viewed(&View { shape, along, ..View::whole(self.shape()) }, axes));
        }
        let source = if self.view.is_whole() {
            self.source.clone()
        } else {
            self.copied(&runtime.cloned().unwrap_or_else(|| self.runtime()))?.source
        };
        Ok(Self { source, view: Arc::new(View::whole(&shape)), axes: axes.into() })
    }

    fn axes_at_the_ends(&self, shape: &[usize]) -> Vec<Axis> {
        let (old, mut axes) = (self.shape(), vec![Axis::default(); shape.len()]);
        let is_kept = |(new, old): &(&usize, &usize)| new == old;
        let leading = shape.iter().zip(old).take_while(is_kept).count();
        let trailing =
            shape[leading..].iter().rev().zip(old[leading..].iter().rev()).take_while(is_kept).count();
        axes[..leading].clone_from_slice(&self.axes[..leading]);
        axes[shape.len() - trailing..].clone_from_slice(&self.axes[old.len() - trailing..]);
        axes
    }
}
