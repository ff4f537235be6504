//! Products on the GPU: which kernel, and how the work is cut.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Plan, batch_shape, matrix_shape};
use crate::array::{Array, BinaryOp, Reduction, binary};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, Shader};

const COMMON: &str = include_str!("../../../shaders/matmul.wgsl");
const TILED: &str = include_str!("../../../shaders/matmul_tiled.wgsl");
const THIN: &str = include_str!("../../../shaders/matmul_thin.wgsl");

/// Threads in a workgroup of the thin kernel.
const THIN_THREADS: usize = 256;
/// Terms that one thread adds into one sum. More would lose digits, and make a workgroup run long.
const LONGEST_SUM: usize = 1 << 14;
/// Mesa's software adapter ends a thread's loops after 65,535 turns, counting inner ones that it has not unrolled.
const LONGEST_SUM_IN_SOFTWARE: usize = 1 << 11;
const MOST_GROUPS: usize = 65_535;

/// Mirrors `Sizes` in shaders/matmul.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Sizes {
    batches: u32,
    rows: u32,
    columns: u32,
    inner: u32,
    a_stride: u32,
    b_stride: u32,
    a_last: u32,
    b_last: u32,
    share: u32,
    first_group: u32,
    lanes: u32,
    neighbours: u32,
}

/// The constants of shaders/matmul_tiled.wgsl. Both choices fit WebGPU's least limits.
#[derive(Clone, Copy, Debug)]
struct Tiling {
    blocks: usize,
    depth: usize,
}

impl Tiling {
    const SMALL: Self = Self { blocks: 1, depth: 16 };
    /// A fifth faster for each element, where there are tiles enough to fill a large GPU.
    const LARGE: Self = Self { blocks: 2, depth: 8 };

    fn side(self) -> usize {
        64 * self.blocks
    }

    fn tiles(self, plan: &Plan) -> usize {
        plan.batches() * plan.rows.div_ceil(self.side()) * plan.columns.div_ceil(self.side())
    }

    /// Elements that are summed, whether or not they are in the result.
    fn area(self, plan: &Plan) -> usize {
        self.tiles(plan) * self.side().pow(2)
    }

    fn source(self) -> String {
        format!("const BLOCKS = {}u;\nconst DEPTH = {}u;\n{TILED}", self.blocks, self.depth)
    }
}

/// How a product of real matrices is spread over workgroups.
struct Launch {
    /// None for the thin kernel.
    tiling: Option<Tiling>,
    lanes: usize,
    neighbours: usize,
    /// Workgroups for one share of the inner axis, and the elements that each sums.
    groups: usize,
    area: usize,
    /// The length of a share.
    share: usize,
}

impl Launch {
    fn new(gpu: &Gpu, plan: &Plan) -> Self {
        let count = plan.batches() * plan.rows * plan.columns;
        let large = Tiling::LARGE;
        let is_thin = Tiling::SMALL.area(plan) >= 12 * count;
        let is_large = 4 * large.area(plan) <= 5 * Tiling::SMALL.area(plan) && large.tiles(plan) >= 200;
        let tiling = (!is_thin).then_some(if is_large { large } else { Tiling::SMALL });

        let neighbours = plan.columns.next_power_of_two().min(32);
        let lanes =
            if is_thin { (plan.inner / 8).next_power_of_two().min(THIN_THREADS / neighbours) } else { 1 };
        let (groups, area, enough_groups, shortest) = match tiling {
            Some(tiling) => (tiling.tiles(plan), tiling.side().pow(2), 256, 256),
            None => (count.div_ceil(THIN_THREADS / lanes), THIN_THREADS / lanes, 2048, 32 * lanes),
        };
        // With few elements to make, the sums are cut so that a large GPU has enough to do.
        let room = gpu.binding_limit() as usize / (4 * count);
        let shares = (enough_groups / groups).min(plan.inner / shortest).min(room).max(1);
        let longest = if gpu.is_software { LONGEST_SUM_IN_SOFTWARE } else { LONGEST_SUM };
        let share = plan.inner.div_ceil(shares).next_multiple_of(32).min(longest * lanes);
        Self { tiling, lanes, neighbours, groups, area, share }
    }

    fn shader(&self, gpu: &Gpu, is_complex: bool) -> Result<Arc<Shader>> {
        let source = || {
            let kernel = self.tiling.map_or_else(|| THIN.to_owned(), Tiling::source);
            format!("const COMPLEX = {is_complex};\n{COMMON}{kernel}")
        };
        // SAFETY: loads are clamped to the operands, stores are tested against the result's shape, and loops count
        // up to `inner`, which fits a binding.
        unsafe { gpu.shader(&format!("matmul {is_complex} {:?}", self.tiling), 2, 1, source) }
    }
}

/// Multiplications in one dispatch, which take a fraction of a second on the weakest GPU of a kind.
fn most_terms(gpu: &Gpu, is_thin: bool) -> usize {
    let tiled = if gpu.is_software {
        1 << 29
    } else if gpu.is_integrated {
        1 << 34
    } else {
        1 << 37
    };
    if is_thin { tiled / 16 } else { tiled }
}

pub fn product(runtime: &Runtime, gpu: &Arc<Gpu>, a: &Array, b: &Array) -> Result<Array> {
    let (plan, dtype) = (Plan::new(a, b)?, a.dtype());
    let floats = dtype.size() / 4;
    let real = Plan {
        batch: plan.batch.clone(),
        inner: plan.inner * floats,
        columns: plan.columns * floats,
        ..plan
    };
    let launch = Launch::new(gpu, &real);
    let shares = real.inner.div_ceil(launch.share);

    // The kernels step through a batch evenly, so an operand is either one matrix or all of them.
    let spread = |array: &Array| match batch_shape(array).iter().product() {
        1_usize => Ok((array.clone(), 0)),
        _ => {
            let [rows, columns] = matrix_shape(array);
            array
                .broadcast_to(&[&plan.batch[..], &[rows, columns]].concat())
                .map(|all| (all, rows * columns * floats))
        }
    };
    let ((left, a_stride), (right, b_stride)) = (spread(a)?, spread(b)?);
    let bytes = shares * plan.batches() * plan.rows * plan.columns * dtype.size();
    if (left.count().max(right.count()) * dtype.size()).max(bytes) as u64 > gpu.binding_limit() {
        return in_halves(runtime, gpu, &plan, a, b);
    }

    let (shader, result) = (launch.shader(gpu, dtype.is_complex())?, gpu.allocate(bytes as u64)?);
    let buffers = [&left.buffer(runtime, gpu)?, &right.buffer(runtime, gpu)?, &result];
    let groups = launch.groups * shares;
    let at_once =
        (most_terms(gpu, launch.tiling.is_none()) / (launch.area * launch.share)).clamp(1, MOST_GROUPS);
    for first_group in (0..groups).step_by(at_once) {
        runtime.check_interrupt()?;
        let sizes = Sizes {
            batches: real.batches() as u32,
            rows: real.rows as u32,
            columns: real.columns as u32,
            inner: real.inner as u32,
            a_stride: a_stride as u32,
            b_stride: b_stride as u32,
            a_last: (left.count() * floats - 1) as u32,
            b_last: (right.count() * floats - 1) as u32,
            share: launch.share as u32,
            first_group: first_group as u32,
            lanes: launch.lanes as u32,
            neighbours: launch.neighbours as u32,
        };
        let count = at_once.min(groups - first_group) as u32;
        gpu.dispatch(runtime, &shader, bytemuck::bytes_of(&sizes), &buffers, [count, 1, 1])?;
    }
    if shares == 1 {
        return Ok(Array::from_buffer(runtime, gpu, result, &plan.shape(), dtype));
    }
    let parts = Array::from_buffer(runtime, gpu, result, &[vec![shares], plan.shape()].concat(), dtype);
    parts.reduce(runtime, Reduction::Sum, Some(0))?.computed(runtime)
}

/// Cuts the batch, or else the longest side.
fn in_halves(runtime: &Runtime, gpu: &Arc<Gpu>, plan: &Plan, a: &Array, b: &Array) -> Result<Array> {
    let shape = plan.shape();
    let batch_axis = plan.batch.iter().position(|&length| length > 1).map(|axis| shape.len() - axis);
    // Counted from the end: the axis to cut in `a`, in `b` and in the result.
    let (in_a, in_b, in_result) = match plan.rows.max(plan.columns) {
        _ if batch_axis.is_some() => (batch_axis, batch_axis, batch_axis),
        longest if plan.inner > longest => (Some(1), Some(2), None),
        longest if plan.rows == longest => (Some(2), None, Some(2)),
        _ => (None, Some(1), Some(1)),
    };
    let half = |array: &Array, from_end: Option<usize>, which: usize| {
        let axis = from_end.and_then(|from_end| array.shape().len().checked_sub(from_end));
        match axis.map(|axis| (axis, array.shape()[axis])) {
            Some((axis, length @ 2..)) => array.part(axis, which * length / 2..(which + 1) * length / 2),
            _ => array.clone(),
        }
    };
    let piece = |which| product(runtime, gpu, &half(a, in_a, which), &half(b, in_b, which));
    let [first, second] = [piece(0)?, piece(1)?];
    match in_result {
        Some(from_end) => Array::concatenate(runtime, &[first, second], shape.len() - from_end),
        None => binary(runtime, BinaryOp::Add, &first.into(), &second.into())?.computed(runtime),
    }
}
