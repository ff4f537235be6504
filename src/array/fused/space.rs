//! The indices that a pass visits, and where they fall in each operand.

use std::ops::Range;

use crate::array::view::Walk;

/// The side of the tiles in which a transposition is done, so that both ways use whole cache lines.
const TRANSPOSED_SIDE: usize = 32;

#[derive(Clone, Debug)]
pub struct Space {
    /// At least two.
    pub lengths: Vec<usize>,
    /// The program's, and then the target's. Along a reduced axis the target's stride is 0.
    pub walks: Vec<Walk>,
}

impl Space {
    /// Merges the neighbouring axes that every walk crosses evenly.
    pub fn new(shape: &[usize], walks: Vec<Walk>) -> Self {
        let mut kept: Vec<(usize, usize)> = Vec::new();
        for (axis, &length) in shape.iter().enumerate().filter(|each| *each.1 != 1) {
            let continues = |outer: usize| {
                walks.iter().all(|walk| walk.strides[outer] == walk.strides[axis] * length as isize)
            };
            match kept.last_mut() {
                Some(outer) if continues(outer.0) => *outer = (axis, outer.1 * length),
                _ => kept.push((axis, length)),
            }
        }
        let axes = kept.iter().map(|&(axis, length)| (Some(axis), length));
        let padding = std::iter::repeat_n((None, 1), 2_usize.saturating_sub(kept.len()));
        Self::picked(walks, &padding.chain(axes).collect::<Vec<_>>())
    }

    /// Each new axis is an old one, or none, with its length.
    fn picked(mut walks: Vec<Walk>, axes: &[(Option<usize>, usize)]) -> Self {
        for Walk { strides, .. } in &mut walks {
            *strides = axes.iter().map(|(axis, _)| axis.map_or(0, |axis| strides[axis])).collect();
        }
        Self { lengths: axes.iter().map(|axis| axis.1).collect(), walks }
    }

    /// The same indices, with these axes in this order. `None` adds one of length 1.
    pub fn reordered(&self, order: impl Iterator<Item = Option<usize>>) -> Self {
        let axes: Vec<_> = order.map(|axis| (axis, axis.map_or(1, |axis| self.lengths[axis]))).collect();
        Self::picked(self.walks.clone(), &axes)
    }

    pub fn count(&self) -> usize {
        self.lengths.iter().product()
    }

    pub fn target(&self) -> &Walk {
        &self.walks[self.walks.len() - 1]
    }

    pub fn is_reduced(&self, axis: usize) -> bool {
        self.lengths[axis] > 1 && self.target().strides[axis] == 0
    }

    /// Puts last but one the axis along which tiles should have their rows, and gives the most columns that
    /// a tile should have.
    pub fn tiled(&self) -> (Self, usize) {
        let last = self.lengths.len() - 1;
        let leaping = self.walks.iter().filter(|walk| walk.strides[last].unsigned_abs() >= TRANSPOSED_SIDE);
        let across = leaping.flat_map(|walk| walk.strides.iter().position(|stride| stride.abs() == 1)).next();
        let has_few_rows = self.lengths[last - 1] * self.lengths[last] < TRANSPOSED_SIDE * TRANSPOSED_SIDE;
        let longest = (0..last).max_by_key(|&axis| self.lengths[axis]).filter(|_| has_few_rows);
        let rows = across.filter(|&axis| self.lengths[axis] >= 8).or(longest).unwrap_or(last - 1);
        let order = (0..last).filter(|&axis| axis != rows).chain([rows, last]);
        (self.reordered(order.map(Some)), if across == Some(rows) { TRANSPOSED_SIDE } else { usize::MAX })
    }

    /// Cuts an axis that is longer than 1 near its middle.
    pub fn halves(&self, axis: usize) -> [Self; 2] {
        let half = self.lengths[axis] / 2;
        // Whole vectors and tiles, where there are many.
        let half = if half >= 2048 { half / 1024 * 1024 } else { half };
        let [mut first, mut second] = [self.clone(), self.clone()];
        first.lengths[axis] = half;
        second.lengths[axis] -= half;
        second.walks.iter_mut().for_each(|walk| walk.offset += half as isize * walk.strides[axis]);
        [first, second]
    }

    /// From the least offset that a walk reaches to just past the greatest.
    pub fn span(&self, walk: usize) -> Range<usize> {
        let Walk { offset, strides } = &self.walks[walk];
        let reaches =
            || strides.iter().zip(&self.lengths).map(|(stride, &length)| stride * (length as isize - 1));
        let [down, up] =
            [isize::min, isize::max].map(|way| reaches().map(|reach| way(reach, 0)).sum::<isize>());
        (offset + down) as usize..(offset + up + 1) as usize
    }

    /// The axis that does most to widen a walk's span.
    pub fn widest_axis(&self, walk: usize) -> usize {
        let reach = |&axis: &usize| self.walks[walk].strides[axis].unsigned_abs() * (self.lengths[axis] - 1);
        (0..self.lengths.len()).max_by_key(reach).unwrap_or(0)
    }

    /// Of the axes that can be cut, the one whose halves have their totals side by side.
    pub fn outermost_kept_axis(&self) -> usize {
        let long = (0..self.lengths.len()).filter(|&axis| self.lengths[axis] > 1);
        long.max_by_key(|&axis| self.target().strides[axis]).unwrap_or(0)
    }

    /// The first axis that can be cut.
    pub fn outermost_axis(&self) -> usize {
        self.lengths.iter().position(|&length| length > 1).unwrap_or(0)
    }
}
