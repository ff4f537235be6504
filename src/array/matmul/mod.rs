//! Matrix products, with NumPy's rules.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

pub(super) use cpu::{Dense, multiply};

use super::operand::common_type;
use super::{Array, Axis, BinaryOp, DType, Operand, Work, binary, run};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// The product of `[.., rows, inner]` and `[.., inner, columns]`.
struct Plan {
    /// What the leading axes broadcast to.
    batch: Vec<usize>,
    rows: usize,
    inner: usize,
    columns: usize,
}

impl Plan {
    fn new(a: &Array, b: &Array) -> Result<Self> {
        let ([rows, inner], [_, columns]) = (matrix_shape(a), matrix_shape(b));
        Ok(Self { batch: batch_of(a, b)?.0, rows, inner, columns })
    }

    fn batches(&self) -> usize {
        self.batch.iter().product()
    }

    fn shape(&self) -> Vec<usize> {
        [&self.batch[..], &[self.rows, self.columns]].concat()
    }
}

/// The lengths of the last two axes.
pub(super) fn matrix_shape(array: &Array) -> [usize; 2] {
    array.shape().last_chunk().copied().unwrap_or([1, 1])
}

/// The lengths of the others.
pub(super) fn batch_shape(array: &Array) -> &[usize] {
    &array.shape()[..array.shape().len().saturating_sub(2)]
}

/// The shape and axes that two stacks of matrices broadcast to, without those of the matrices.
pub(super) fn batch_of(a: &Array, b: &Array) -> Result<(Vec<usize>, Vec<Axis>)> {
    let rank = batch_shape(a).len().max(batch_shape(b).len());
    let (mut shape, mut axes) = (vec![1; rank], vec![Axis::default(); rank]);
    for array in [a, b] {
        let own = batch_shape(array);
        for (k, (&length, axis)) in (rank - own.len()..).zip(own.iter().zip(array.axes())) {
            if length != shape[k] && length != 1 && shape[k] != 1 {
                bail!("shapes {:?} and {:?} do not match", a.shape(), b.shape();
                    hint: "the axes before the last two number the matrices, and their lengths must be equal or 1");
            }
            if length != shape[k] && length != 1 || length == shape[k] && axes[k] == Axis::default() {
                (shape[k], axes[k]) = (length, axis.clone());
            }
        }
    }
    Ok((shape, axes))
}

/// Which of the matrices in `array` is number `index` of the batch that it broadcasts to.
pub(super) fn place_in_batch(array: &Array, batch: &[usize], mut index: usize) -> usize {
    let (mut place, mut stride) = (0, 1);
    for (&own, &length) in batch_shape(array).iter().rev().zip(batch.iter().rev()) {
        place += index % length % own * stride;
        (index, stride) = (index / length, stride * own);
    }
    place
}

/// A vector is a row on the left and a column on the right. Leading axes number the matrices, and broadcast.
pub fn matmul(runtime: &Runtime, a: &Operand, b: &Operand) -> Result<Array> {
    let [a, b] = alike(runtime, a, b)?;
    if a.shape().is_empty() || b.shape().is_empty() {
        bail!("shapes {:?} and {:?} are not both vectors or matrices", a.shape(), b.shape();
            hint: "multiply by a number with *");
    }
    let (inner, _) = summed_axis(&a, &b)?;
    let (mut shape, mut axes) = batch_of(&a, &b)?;
    for (array, from_end) in [(&a, 2), (&b, 1)].into_iter().filter(|(array, _)| array.shape().len() > 1) {
        let axis = array.shape().len() - from_end;
        shape.push(array.shape()[axis]);
        axes.push(array.axes()[axis].clone());
    }
    let a = if a.shape().len() == 1 { a.in_shape(&[1, inner])? } else { a };
    let b = if b.shape().len() == 1 { b.in_shape(&[inner, 1])? } else { b };
    product(runtime, &a, &b)?.in_shape(&shape)?.with_axes(axes)
}

/// Sums over the last axis of `a` and the last but one of `b`, for every position on the other axes of both.
pub fn dot(runtime: &Runtime, a: &Operand, b: &Operand) -> Result<Array> {
    if a.array.shape().is_empty() || b.array.shape().is_empty() {
        return binary(runtime, BinaryOp::Multiply, a, b);
    }
    let [a, b] = alike(runtime, a, b)?;
    let (inner, summed) = summed_axis(&a, &b)?;
    let (b, last) = (b.move_axis(summed, 0), a.shape().len() - 1);
    let (left, right) = (&a.shape()[..last], &b.shape()[1..]);
    let result = product(
        runtime,
        &a.in_shape(&[left.iter().product(), inner])?,
        &b.in_shape(&[inner, right.iter().product()])?,
    )?;
    result.in_shape(&[left, right].concat())?.with_axes([&a.axes()[..last], &b.axes()[1..]].concat())
}

/// Every value of `a` times every value of `b`.
pub fn outer(runtime: &Runtime, a: &Operand, b: &Operand) -> Result<Array> {
    let [a, b] = alike(runtime, a, b)?;
    let (column, row) = (a.in_shape(&[a.count(), 1])?, b.in_shape(&[1, b.count()])?);
    let axis = |array: &Array| if let [only] = array.axes() { only.clone() } else { Axis::default() };
    binary(runtime, BinaryOp::Multiply, &column.into(), &row.into())?.with_axes(vec![axis(&a), axis(&b)])
}

fn alike(runtime: &Runtime, a: &Operand, b: &Operand) -> Result<[Array; 2]> {
    let dtype = Some(common_type([a, b]));
    Ok([a.to_array(runtime, dtype)?, b.to_array(runtime, dtype)?])
}

/// Its length, and its position in `b`.
fn summed_axis(a: &Array, b: &Array) -> Result<(usize, usize)> {
    let axis = b.shape().len().saturating_sub(2);
    let (left, right) = (a.shape()[a.shape().len() - 1], b.shape()[axis]);
    if left != right {
        bail!("shapes {:?} and {:?} do not match", a.shape(), b.shape();
            hint: "the rows of the first have length {left}, and the columns of the second {right}");
    }
    Ok((left, axis))
}

/// Of two stacks of matrices of one type.
fn product(runtime: &Runtime, a: &Array, b: &Array) -> Result<Array> {
    let (plan, dtype) = (Plan::new(a, b)?, a.dtype());
    let shape = plan.shape();
    if plan.inner == 0 || shape.contains(&0) {
        return Array::full(runtime, &shape, &0.0.into(), Some(dtype));
    }
    if dtype == DType::Bool {
        let [a, b] = [a, b].map(|mask| mask.astype(runtime, DType::Float32));
        return product(runtime, &a?, &b?)?.astype(runtime, dtype);
    }
    // Matrices that all meet the same one are one tall matrix.
    if !plan.batch.is_empty() && b.count() == plan.inner * plan.columns {
        let tall = a.in_shape(&[plan.batches() * plan.rows, plan.inner])?;
        return product(runtime, &tall, &b.in_shape(&matrix_shape(b))?)?.in_shape(&shape);
    }
    let terms = shape.iter().map(|&length| length as f64).product::<f64>() * plan.inner as f64;
    let flops = terms * if dtype.is_complex() { 8.0 } else { 2.0 };
    run(
        runtime,
        Work { name: "matmul", inputs: &[a, b], result: (&shape, dtype), flops },
        |gpu| gpu::product(runtime, gpu, a, b),
        || cpu::product(runtime, &plan, a, b),
    )
}
