//! Sorting, and what follows from an order: distinct values and quantiles. NaN comes last.

mod cpu;
mod gpu;
mod keys;
mod network;
mod quantile;
mod sorter;

pub(super) use gpu::KEY;
pub(super) use quantile::blend;

use super::along::Along;
use super::{Array, Axis, BinaryOp, DType, Work, binary, gather, run};
use crate::error::Result;
use crate::runtime::Runtime;

impl Array {
    /// Complex numbers go by their real parts, and then by their imaginary parts.
    pub fn sort(&self, runtime: &Runtime, axis: i64) -> Result<Self> {
        self.by_lanes(runtime, axis, |x| {
            let sorted = match x.dtype() {
                DType::Complex64 | DType::Complex128 => {
                    runtime.timed("sort", || cpu::sort_complex(runtime, x))
                }
                dtype => run(
                    runtime,
                    work("sort", &[x], dtype),
                    |gpu| gpu::sort(runtime, gpu, x),
                    || match dtype {
                        DType::Float32 => cpu::sort::<f32>(runtime, x),
                        DType::Int64 => cpu::sort::<i64>(runtime, x),
                        _ => cpu::sort::<f64>(runtime, x),
                    },
                ),
            };
            sorted?.astype(runtime, self.dtype())
        })
    }

    /// The int64 positions that sort each lane. Equal values keep their order.
    pub fn argsort(&self, runtime: &Runtime, axis: i64) -> Result<Self> {
        self.by_lanes(runtime, axis, |x| match x.dtype() {
            DType::Complex64 | DType::Complex128 => {
                runtime.timed("argsort", || cpu::argsort_complex(runtime, x))
            }
            dtype => run(
                runtime,
                work("argsort", &[x], DType::Int64),
                |gpu| gpu::argsort(runtime, gpu, x),
                || match dtype {
                    DType::Float32 => cpu::argsort::<f32>(runtime, x),
                    DType::Int64 => cpu::argsort::<i64>(runtime, x),
                    _ => cpu::argsort::<f64>(runtime, x),
                },
            ),
        })
    }

    /// The distinct values in rising order, with one NaN last if there is any.
    pub fn unique(&self, runtime: &Runtime) -> Result<Self> {
        let (sorted, count) = (self.flat()?.sort(runtime, 0)?, self.count());
        if count < 2 {
            return Ok(sorted);
        }
        let (before, after) = (sorted.part(0, 0..count - 1).into(), sorted.part(0, 1..count));
        let differs = binary(runtime, BinaryOp::NotEqual, &before, &after.clone().into())?;
        let follows_a_number = binary(runtime, BinaryOp::Equal, &before, &before)?;
        let is_new = binary(runtime, BinaryOp::And, &differs.into(), &follows_a_number.into())?;
        Self::concatenate(runtime, &[sorted.part(0, 0..1), gather::take(runtime, &after, &is_new, 0)?], 0)
    }

    /// Runs `work` on the array as `[lane, position]`. The sorted axis then only counts.
    fn by_lanes(
        &self,
        runtime: &Runtime,
        axis: i64,
        work: impl FnOnce(&Self) -> Result<Self>,
    ) -> Result<Self> {
        let (axis, mut axes) = (self.axis_number(axis)?, self.axes().to_vec());
        let last = axes.len() - 1;
        let moved = self.move_axis(axis, last);
        axes[axis] = Axis::default();
        work(&moved.lanes(runtime)?)?.in_shape(moved.shape())?.move_axis(last, axis).with_axes(axes)
    }

    /// As `[lane, position]` along the last axis, with bools as numbers.
    fn lanes(&self, runtime: &Runtime) -> Result<Self> {
        let last = self.shape().len() - 1;
        let along = Along::new(self.shape(), last..last + 1);
        let dtype = if self.dtype() == DType::Bool { DType::Float32 } else { self.dtype() };
        self.astype(runtime, dtype)?.in_shape(&[along.outer, along.length])
    }
}

fn work<'a>(name: &'static str, inputs: &'a [&'a Array; 1], dtype: DType) -> Work<'a> {
    let [x] = inputs;
    let flops = 20.0 * x.count() as f64 * (x.shape()[1].max(2) as f64).log2();
    Work { name, inputs, result: (x.shape(), dtype), flops }
}
