//! Runs shaders/random.wgsl.

use std::sync::Arc;

use super::Plan;
use crate::array::along::{capacity, joined, ranges};
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Piece {
    key: [u32; 4],
    first: [u32; 2],
    blocks: u32,
    variance: f32,
}

pub fn generate(
    runtime: &Runtime,
    gpu: &Arc<Gpu>,
    plan: Plan,
    shape: &[usize],
    dtype: DType,
) -> Result<Array> {
    // SAFETY: a thread writes one of `blocks` entries, and has no loop.
    let shader =
        unsafe { gpu.shader("random", 0, 1, || include_str!("../../../shaders/random.wgsl").into()) }?;
    let per_block = 16 / dtype.size();
    let pieces = ranges(shape.iter().product(), capacity(gpu, dtype)).map(|range| {
        let (first, blocks) = ((range.start / per_block) as u64, range.len().div_ceil(per_block));
        let first = [first as u32, (first >> 32) as u32];
        let piece = Piece { key: plan.key, first, blocks: blocks as u32, variance: plan.variance };
        let values = gpu.allocate(16 * blocks as u64)?;
        gpu.dispatch(runtime, &shader, bytemuck::bytes_of(&piece), &[&values], grid(blocks.div_ceil(256)))?;
        Ok(Array::from_buffer(runtime, gpu, values, &[range.len()], dtype))
    });
    joined(runtime, 0, pieces)?.in_shape(shape)
}
