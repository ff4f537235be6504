//! Reading and assigning by index arrays and masks.

mod cpu;
mod gpu;

use std::ops::Range;

use super::along::{Along, elements};
use super::placement::{excuse, profiled};
use super::values::for_type;
use super::{Array, Axis, DType, Work, choose, run};
use crate::error::{Result, bail};
use crate::runtime::{Device, Runtime};
use cpu::{compress, put_rows, take_rows};

/// Runs shorter than this are picked straight from a mask, without a list of positions on the host.
const SHORT_RUN: usize = 16;

/// The given positions along one axis, in any order, or those where a mask of the axes from there on is true.
pub fn take(runtime: &Runtime, x: &Array, picks: &Array, axis: usize) -> Result<Array> {
    let axes = axis..axis + spanned(x, picks, axis)?;
    let along = Along::new(x.shape(), axes.clone());
    let is_mask = picks.dtype() == DType::Bool;
    let rows = x.in_shape(&along.shape())?;
    let taken = if is_mask && along.outer == 1 && along.inner < SHORT_RUN {
        let mask = picks.flat()?;
        run(
            runtime,
            Work {
                name: "take",
                inputs: &[&rows, &mask],
                result: (rows.shape(), x.dtype()),
                flops: 4.0 * x.count() as f64,
            },
            |gpu| gpu::compress(runtime, gpu, &rows, &mask),
            || for_type!(x.dtype(), compress(runtime, &rows, &mask)),
        )?
    } else {
        let picks = if is_mask { &picks.flatnonzero(runtime)? } else { picks };
        let (shape, positions) =
            ([along.outer, picks.count(), along.inner], || positions(runtime, x, picks, axes.clone()));
        // With no arithmetic it is done where the values are, so that a few rows never move the whole.
        let flops =
            if 4 * picks.count() < along.length { 0.0 } else { shape.iter().map(|&n| n as f64).product() };
        run(
            runtime,
            Work { name: "take", inputs: &[&rows], result: (&shape, x.dtype()), flops },
            |gpu| {
                gpu::take_found(runtime, gpu, &rows, picks)?
                    .map_or_else(|| gpu::take(runtime, gpu, rows.clone(), &positions()?), Ok)
            },
            || for_type!(x.dtype(), take_rows(runtime, &rows, &positions()?)),
        )?
    };
    let lengths = if is_mask { &taken.shape()[1..2] } else { picks.shape() };
    let shape = [&x.shape()[..axis], lengths, &x.shape()[axes.end..]].concat();
    // Picked positions need not be evenly spaced, so their axes only count.
    let counting = vec![Axis::default(); lengths.len()];
    taken.in_shape(&shape)?.with_axes([&x.axes()[..axis], &counting, &x.axes()[axes.end..]].concat())
}

/// Broadcasts `value`, which has the type of `x`, into what `take` along the first axis would give. Where a
/// position comes twice, the later value stays. On an error nothing changes.
pub fn put(runtime: &Runtime, x: &mut Array, picks: &Array, value: &Array) -> Result<()> {
    let spanned = spanned(x, picks, 0)?;
    let (along, row) = (Along::new(x.shape(), 0..spanned), x.shape()[spanned..].to_vec());
    let is_mask = picks.dtype() == DType::Bool;
    // As in NumPy, leading axes of length 1 are passed over.
    let ones = value.shape().iter().take_while(|&&length| length == 1).count();
    let plain = value.in_shape(&value.shape()[ones..])?;
    if is_mask && let Ok(plain) = plain.broadcast_to(&row) {
        let mask = picks.in_shape(&[picks.shape(), &vec![1; row.len()]].concat())?;
        *x = choose(runtime, &mask.into(), &plain.into(), &x.clone().into())?.with_axes(x.axes().to_vec())?;
        return Ok(());
    }
    let picks = if is_mask { &picks.flatnonzero(runtime)? } else { picks };
    let (positions, shape) = (positions(runtime, x, picks, 0..spanned)?, [picks.shape(), &row].concat());
    let Ok(value) = plain.broadcast_to(&shape) else {
        bail!("cannot assign values of shape {:?} to a part of shape {shape:?}", value.shape());
    };
    if value.count() == 0 {
        return Ok(());
    }
    let value = value.in_shape(&[positions.len(), along.inner])?;
    // It is done where the array is.
    x.source.force(runtime)?;
    let prefers_gpu = !x.source.is_on_host() || matches!(runtime.device(), Device::Gpu | Device::Both);
    if let Some(gpu) =
        runtime.open_gpu().filter(|gpu| prefers_gpu && x.dtype().suits_gpu() && x.source.is_on(gpu))
    {
        match profiled(runtime, "put", Some(&gpu), || gpu::put(runtime, &gpu, x, &positions, &value)) {
            Ok(()) => return Ok(()),
            Err(error) => excuse(runtime, "put", error)?,
        }
    }
    profiled(runtime, "put", None, || for_type!(x.dtype(), put_rows(runtime, x, &positions, &value)))
}

/// How many axes `picks` stands for.
fn spanned(x: &Array, picks: &Array, axis: usize) -> Result<usize> {
    match picks.dtype() {
        DType::Bool if x.shape()[axis..].starts_with(picks.shape()) => Ok(picks.shape().len()),
        DType::Bool => {
            bail!("a mask of shape {:?} does not match an array of shape {:?}", picks.shape(), x.shape())
        }
        // An empty list has no type of its own.
        dtype if dtype == DType::Int64 || picks.count() == 0 => x.axis_number(axis as i64).map(|_| 1),
        dtype => bail!(
            "an index array is bool or int64, not {}", dtype.name();
            hint: "convert it with astype(\"int64\")"
        ),
    }
}

/// Indices into some neighbouring axes, counted from their start.
fn positions(runtime: &Runtime, x: &Array, picks: &Array, axes: Range<usize>) -> Result<Vec<usize>> {
    let (indices, axis, length) =
        (picks.host::<i64>(runtime)?, axes.start, Along::new(x.shape(), axes).length as i64);
    let indices = elements(&indices);
    if let Some(index) = indices.iter().find(|index| !(-length..length).contains(index)) {
        bail!("index {index} is outside axis {axis} of an array of shape {:?}", x.shape());
    }
    Ok(indices.iter().map(|&index| (if index < 0 { index + length } else { index }) as usize).collect())
}

impl Array {
    /// The int64 positions, in row-major order, of the values that are not zero.
    pub fn flatnonzero(&self, runtime: &Runtime) -> Result<Self> {
        let mask = self.astype(runtime, DType::Bool)?.flat()?;
        let flops = 4.0 * mask.count() as f64;
        run(
            runtime,
            Work { name: "nonzero", inputs: &[&mask], result: (mask.shape(), DType::Bool), flops },
            |gpu| gpu::nonzero(runtime, gpu, &mask),
            || cpu::nonzero(runtime, &mask),
        )
    }

    /// As [`Self::flatnonzero`], with an array of positions for each axis.
    pub fn nonzero(&self, runtime: &Runtime) -> Result<Vec<Self>> {
        let flat = self.flatnonzero(runtime)?;
        if self.shape().len() <= 1 {
            return Ok(vec![flat]);
        }
        let flat = flat.host::<i64>(runtime)?;
        let along =
            |axis| cpu::coordinates(runtime, elements(&flat), Along::new(self.shape(), axis..axis + 1));
        (0..self.shape().len()).map(along).collect()
    }
}
