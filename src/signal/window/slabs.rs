//! An array that one binding cannot hold is filtered in overlapping slabs, without leaving the GPU.

use std::ops::Range;
use std::sync::Arc;

use super::{Mode, Span, Window};
use crate::array::Array;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};

/// Twice an axis's length must fit a shader's signed integers.
const MOST_BYTES: u64 = 1 << 31;

/// How the result of a filter depends on its input.
pub trait Reach {
    fn shape(&self) -> Vec<usize>;

    fn mode(&self) -> Mode;

    /// The positions that `results` are made from along an axis. They may lie outside the input.
    fn reach(&self, axis: usize, results: Range<usize>) -> Range<isize>;

    /// The filter that makes only `results`, from `len` samples that begin at position `start`.
    fn cut(&self, axis: usize, results: Range<usize>, start: isize, len: usize) -> Self;

    /// Bytes of a table that the filter needs for each result along an axis.
    fn table_bytes(&self, _axis: usize) -> usize {
        0
    }
}

impl Reach for Window {
    fn shape(&self) -> Vec<usize> {
        self.shape()
    }

    fn mode(&self) -> Mode {
        self.boundary.mode
    }

    fn reach(&self, axis: usize, results: Range<usize>) -> Range<isize> {
        let Span { first, taps, .. } = self.spans[axis];
        first + results.start as isize..first + (results.end + taps - 1) as isize
    }

    fn cut(&self, axis: usize, results: Range<usize>, start: isize, len: usize) -> Self {
        let mut window = self.clone();
        let span = &mut window.spans[axis];
        *span =
            Span { len, count: results.len(), first: span.first + results.start as isize - start, ..*span };
        window
    }
}

/// The result of `filter` on `x`. `work` fills the second buffer from the first, for the whole or for a slab.
pub fn in_slabs<R: Reach>(
    runtime: &Runtime,
    gpu: &Arc<Gpu>,
    x: &Array,
    filter: &R,
    work: impl Fn(&R, &Buffer, &Buffer) -> Result<()>,
) -> Result<Array> {
    let (shape, size) = (filter.shape(), x.dtype().size());
    let limit = gpu.binding_limit().min(MOST_BYTES) as usize;
    let filtered = |x: &Array, filter: &R| {
        let (shape, input) = (filter.shape(), x.buffer(runtime, gpu)?);
        let output = gpu.allocate((shape.iter().product::<usize>() * size) as u64)?;
        work(filter, &input, &output)?;
        Ok(Array::from_buffer(runtime, gpu, output, &shape, x.dtype()))
    };
    let fits = |axis: usize, thickness: usize| {
        let across = |shape: &[usize]| shape.iter().product::<usize>() / shape[axis] * size;
        let table = |k: usize| filter.table_bytes(k) * if k == axis { thickness } else { shape[k] };
        // A mirror, and the rounding of a zoom, may each add a sample.
        let reach = filter.reach(axis, 0..thickness).len();
        let reach = if reach == thickness { reach } else { reach + 2 };
        across(&shape) * thickness <= limit
            && across(x.shape()) * reach.min(x.shape()[axis]) <= limit
            && (0..shape.len()).all(|k| table(k) <= limit)
    };
    if x.count() * size <= limit && fits(0, shape[0]) {
        return filtered(x, filter);
    }
    let halvings = |axis: usize| {
        let thicknesses = std::iter::successors(Some(shape[axis]), |&t| (t > 1).then(|| t.div_ceil(2)));
        thicknesses.map(move |thickness| (axis, thickness))
    };
    let Some((axis, thickness)) = (0..shape.len()).flat_map(halvings).find(|&(axis, t)| fits(axis, t)) else {
        return Err(Error::beyond_gpu("the thinnest slab that the filter needs is larger than a binding"));
    };
    let slab = |first: usize| {
        let results = first..shape[axis].min(first + thickness);
        let (start, slab) = holding(runtime, x, axis, filter.reach(axis, results.clone()), filter.mode())?;
        filtered(&slab, &filter.cut(axis, results, start, slab.shape()[axis]))
    };
    let slabs = (0..shape[axis]).step_by(thickness).map(slab).collect::<Result<Vec<_>>>()?;
    Array::concatenate(runtime, &slabs, axis)
}

/// A slab that, extended by `mode`, has the same values as `x` at the positions in `reach`; and where it starts.
fn holding(
    runtime: &Runtime,
    x: &Array,
    axis: usize,
    reach: Range<isize>,
    mode: Mode,
) -> Result<(isize, Array)> {
    let (len, Range { start, end }) = (x.shape()[axis] as isize, reach);
    let part = |start: isize, end: isize| x.part(axis, start as usize..end as usize);
    if end - start >= len {
        return Ok((0, x.clone()));
    }
    if mode == Mode::Wrap {
        let first = start.rem_euclid(len);
        let last = first + end - start;
        return Ok(match last <= len {
            true => (start, part(first, last)),
            false => (start, Array::concatenate(runtime, &[part(first, len), part(0, last - len)], axis)?),
        });
    }
    let first = start.min(2 * len - 1 - end).clamp(0, len - 1);
    Ok((first, part(first, end.max(1 - start).min(len))))
}
