//! Running sums and products.

mod cpu;
mod gpu;

use num_complex::{Complex32, Complex64};

use super::along::Along;
use super::{Array, DType, Work, run};
use crate::error::Result;
use crate::runtime::Runtime;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    Sum,
    Product,
}

impl Array {
    /// Along one axis, or else through every value in order. Bools are counted as int64.
    pub fn scan(&self, runtime: &Runtime, op: Scan, axis: Option<i64>) -> Result<Self> {
        let (x, axis) = self.along(axis)?;
        let x = if x.dtype() == DType::Bool { x.astype(runtime, DType::Int64)? } else { x };
        let along = Along::new(x.shape(), axis..axis + 1);
        let name = if op == Scan::Sum { "cumsum" } else { "cumprod" };
        let result = run(
            runtime,
            Work { name, inputs: &[&x], result: (x.shape(), x.dtype()), flops: 8.0 * x.count() as f64 },
            |gpu| gpu::scan(runtime, gpu, op, x.in_shape(&along.shape())?)?.in_shape(x.shape()),
            || match x.dtype() {
                DType::Float32 => cpu::scan::<f32>(runtime, op, &x, along),
                DType::Float64 => cpu::scan::<f64>(runtime, op, &x, along),
                DType::Complex64 => cpu::scan::<Complex32>(runtime, op, &x, along),
                DType::Complex128 => cpu::scan::<Complex64>(runtime, op, &x, along),
                DType::Int64 | DType::Bool => cpu::scan::<i64>(runtime, op, &x, along),
            },
        )?;
        result.with_axes(x.axes().to_vec())
    }
}
