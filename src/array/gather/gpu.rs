//! Runs shaders/gather.wgsl and gather_mask.wgsl, on arrays `[outer, span, run]`.

use std::ops::Range;
use std::sync::Arc;

use crate::array::along::{Along, capacity, joined, ranges, uniform};
use crate::array::interp::tally;
use crate::array::{Array, BinaryOp, DType, binary};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, grid};

/// Items that a workgroup of gather.wgsl copies, and flags that one of gather_mask.wgsl reads.
const COPIED: usize = 1024;
const MASK_TILE: usize = 2048;
/// A position that is outside every array.
const NOWHERE: u32 = u32::MAX;

/// One dispatch's share of a copy between an array and its picked part.
struct Rows<'a> {
    positions: &'a Buffer,
    picked: Along,
    /// The positions that the array's buffer holds.
    span: Range<usize>,
    dtype: DType,
}

fn copy_rows(runtime: &Runtime, gpu: &Gpu, rows: Rows, puts: bool, from: &Buffer, to: &Buffer) -> Result<()> {
    let words = rows.picked.inner * rows.dtype.size_on_gpu() / 4;
    let (item, width) = if words.is_multiple_of(4) { ("vec4u", 4) } else { ("u32", 1) };
    let source = || {
        format!(
            "alias Item = {item};\nconst PUTS = {puts};\n{}",
            include_str!("../../../shaders/gather.wgsl")
        )
    };
    // SAFETY: indices are clamped to the picked part and to the span.
    let shader = unsafe { gpu.shader(&format!("gather {item} {puts}"), 2, 1, source) }?;
    let count = rows.picked.outer * rows.picked.length * words / width;
    let job = uniform(&[count, rows.picked.length, words / width, rows.span.start, rows.span.len()]);
    gpu.dispatch(runtime, &shader, &job, &[rows.positions, from, to], grid(count.div_ceil(COPIED)))
}

fn narrowed(positions: &[usize], span: usize) -> Result<Vec<u32>> {
    if span >= NOWHERE as usize {
        return Err(Error::beyond_gpu(format!("{span} positions are more than a GPU can number")));
    }
    Ok(positions.iter().map(|&position| position as u32).collect())
}

pub fn take(runtime: &Runtime, gpu: &Arc<Gpu>, x: Array, positions: &[usize]) -> Result<Array> {
    let (whole, most) = (Along::new(x.shape(), 1..2), capacity(gpu, x.dtype()));
    let picked = Along { length: positions.len(), ..whole };
    let block = whole.length.max(picked.length) * whole.inner;
    let again = |piece| take(runtime, gpu, piece, positions);
    if whole.outer > 1 && whole.outer * block > most {
        return x.in_pieces(runtime, 0, (most / block).max(1), again);
    } else if whole.inner > most {
        return x.in_pieces(runtime, 2, most, again);
    } else if picked.count() > most {
        return joined(
            runtime,
            1,
            positions.chunks(most / whole.inner).map(|some| take(runtime, gpu, x.clone(), some)),
        );
    }
    let results = gpu.allocate((picked.count() * x.dtype().size_on_gpu()) as u64)?;
    let sent = gpu.send(runtime, &narrowed(positions, whole.length)?)?;
    for span in spans_that_hold(positions, whole.length, most / whole.inner) {
        let values = x.part(1, span.clone()).buffer(runtime, gpu)?;
        copy_rows(
            runtime,
            gpu,
            Rows { positions: &sent, picked, span, dtype: x.dtype() },
            false,
            &values,
            &results,
        )?;
    }
    Ok(Array::from_buffer(runtime, gpu, results, &picked.shape(), x.dtype()))
}

/// As [`take`], if the positions were found on this GPU, are all inside the array, and everything fits a binding.
pub fn take_found(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, picks: &Array) -> Result<Option<Array>> {
    let (whole, dtype) = (Along::new(x.shape(), 1..2), x.dtype());
    let picked = Along { length: picks.count(), ..whole };
    let is_here = picks.view.is_whole() && picks.source.is_on(gpu) && !picks.source.is_on_host();
    if !is_here || whole.count().max(picked.count()) > capacity(gpu, dtype) {
        return Ok(None);
    }
    let source = || [include_str!("../../../shaders/gather_check.wgsl"), tally::SOURCE].join("\n");
    // SAFETY: as `tally` requires, `bin` reads no buffer.
    let check = unsafe { gpu.shader("gather check", 2, 1, source) }?;
    let (positions, job, mut outside) =
        (picks.buffer(runtime, gpu)?, uniform(&[picked.length, 1, whole.length]), [0]);
    tally::add(runtime, gpu, &check, &job, [&positions, &positions], picked.length, &mut outside)?;
    if outside != [0] {
        return Ok(None);
    }
    let results = gpu.allocate((picked.count() * dtype.size_on_gpu()) as u64)?;
    let rows = Rows { positions: &positions, picked, span: 0..whole.length, dtype };
    copy_rows(runtime, gpu, rows, false, &x.buffer(runtime, gpu)?, &results)?;
    Ok(Some(Array::from_buffer(runtime, gpu, results, &picked.shape(), dtype)))
}

/// Ranges of at most `most` that between them hold every position.
fn spans_that_hold(positions: &[usize], length: usize, most: usize) -> Vec<Range<usize>> {
    if length <= most {
        return ranges(length, most).collect();
    }
    let mut spans: Vec<Option<Range<usize>>> = vec![None; length.div_ceil(most)];
    for &position in positions {
        let span = spans[position / most].get_or_insert(position..position);
        *span = span.start.min(position)..span.end.max(position + 1);
    }
    spans.into_iter().flatten().collect()
}

/// `value` is `[position, run]`, and `x` has any shape that ends in such runs.
pub fn put(
    runtime: &Runtime,
    gpu: &Arc<Gpu>,
    x: &mut Array,
    positions: &[usize],
    value: &Array,
) -> Result<()> {
    let (run, dtype, most) = (value.shape()[1], x.dtype(), capacity(gpu, x.dtype()));
    let length = x.count() / run;
    if run > most {
        return Err(Error::beyond_gpu(format!("a row of {run} values is more than a binding holds")));
    }
    // Threads write in no order, so only the last value for each position may be sent on its way.
    let (mut last, mut seen) = (narrowed(positions, length)?, vec![0_u64; length.div_ceil(64)]);
    for position in last.iter_mut().rev() {
        let (word, bit) = (&mut seen[*position as usize / 64], 1 << (*position % 64));
        *position = if *word & bit == 0 { *position } else { NOWHERE };
        *word |= bit;
    }
    let send = |range: Range<usize>| {
        Ok((
            gpu.send(runtime, &last[range.clone()])?,
            value.part(0, range.clone()).buffer(runtime, gpu)?,
            range.len(),
        ))
    };
    let batches: Vec<_> = ranges(last.len(), most / run).map(send).collect::<Result<_>>()?;
    let write = |part: &mut Array, span: Range<usize>| {
        let places = part.buffer_mut(runtime, gpu)?;
        batches.iter().try_for_each(|(positions, values, length)| {
            let picked = Along { outer: 1, length: *length, inner: run };
            copy_rows(
                runtime,
                gpu,
                Rows { positions, picked, span: span.clone(), dtype },
                true,
                values,
                &places,
            )
        })
    };
    if x.count() <= most {
        return write(x, 0..length);
    }
    let rows = x.in_shape(&[length, run])?;
    let pieces = ranges(length, most / run).map(|span| {
        let mut part = rows.part(0, span.clone());
        if positions.iter().any(|position| span.contains(position)) {
            write(&mut part, span)?;
        }
        Ok(part)
    });
    *x = joined(runtime, 0, pieces)?.in_shape(x.shape())?.with_axes(x.axes().to_vec())?;
    Ok(())
}

/// The positions where a mask is true, and how many there are. It waits for that count.
fn true_positions(runtime: &Runtime, gpu: &Arc<Gpu>, mask: &Array) -> Result<(Buffer, usize)> {
    let source = || include_str!("../../../shaders/gather_mask.wgsl").into();
    // SAFETY: reads are clamped to `count`, and the second pass writes as many positions as the first counted.
    let shader = unsafe { gpu.shader("gather mask", 2, 1, source) }?;
    let (flags, tiles) = (mask.buffer(runtime, gpu)?, mask.count().div_ceil(MASK_TILE));
    let (counts, mut starts) = (gpu.allocate(4 * tiles as u64)?, vec![0_u32; tiles]);
    gpu.dispatch(runtime, &shader, &uniform(&[mask.count(), 1]), &[&flags, &flags, &counts], grid(tiles))?;
    gpu.fetch(runtime, &counts, &mut starts)?;
    let total = starts.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
    let (starts, positions) = (gpu.send(runtime, &starts)?, gpu.allocate(4 * u64::from(total))?);
    gpu.dispatch(
        runtime,
        &shader,
        &uniform(&[mask.count(), 0]),
        &[&flags, &starts, &positions],
        grid(tiles),
    )?;
    Ok((positions, total as usize))
}

/// `[1, picked, run]`, from the rows of `[1, span, run]` where a mask is true.
pub fn compress(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, mask: &Array) -> Result<Array> {
    let (run, dtype) = (x.shape()[2], x.dtype());
    let pieces = ranges(mask.count(), (capacity(gpu, dtype) / run).max(1)).map(|range| {
        let (positions, length) = true_positions(runtime, gpu, &mask.part(0, range.clone()))?;
        if length == 0 {
            return Ok(x.part(1, 0..0));
        }
        let picked = Along { outer: 1, length, inner: run };
        let results = gpu.allocate((picked.count() * dtype.size_on_gpu()) as u64)?;
        let rows = Rows { positions: &positions, picked, span: 0..range.len(), dtype };
        copy_rows(runtime, gpu, rows, false, &x.part(1, range).buffer(runtime, gpu)?, &results)?;
        Ok(Array::from_buffer(runtime, gpu, results, &picked.shape(), dtype))
    });
    joined(runtime, 1, pieces)
}

pub fn nonzero(runtime: &Runtime, gpu: &Arc<Gpu>, mask: &Array) -> Result<Array> {
    let pieces = ranges(mask.count(), capacity(gpu, DType::Bool)).map(|range| {
        let (found, count) = true_positions(runtime, gpu, &mask.part(0, range.clone()))?;
        let found = Array::from_buffer(runtime, gpu, found, &[count], DType::Int64);
        match range.start {
            0 => Ok(found),
            start => binary(runtime, BinaryOp::Add, &found.into(), &(start as i64).into()),
        }
    });
    joined(runtime, 0, pieces)
}
