//! Sums the squares in chunks, and then each window from its whole chunks and its ends.

use std::sync::Arc;

use super::{Agc, FAINTEST};
use crate::array::{self, Array};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, grid};
use crate::signal::rows::{peaks, with_prelude};

const THREADS: usize = 256;
/// Neighbouring results that a thread makes.
const RUN: usize = 8;

/// With this many samples in a chunk, a window takes about as many chunks as odd samples.
pub fn chunk(plan: &Agc) -> usize {
    plan.width().isqrt()
}

pub fn run(runtime: &Runtime, gpu: &Arc<Gpu>, plan: &Agc, x: &Array) -> Result<Buffer> {
    let shader = |key: &str, inputs: usize, text: &str| {
        let shared = include_str!("../../../shaders/agc_squares.wgsl");
        let source = || with_prelude(&format!("const FAINTEST = {FAINTEST:e};\n{shared}\n{text}"));
        // SAFETY: samples are read only within their trace, and a thread past the last trace returns.
        unsafe { gpu.shader(key, inputs, 1, source) }
    };
    let summing = shader("agc chunks", 2, include_str!("../../../shaders/agc_chunks.wgsl"))?;
    let gaining = shader("agc", 3, include_str!("../../../shaders/agc.wgsl"))?;
    let (rows, count, chunks) = (x.shape()[0], plan.count, plan.count.div_ceil(chunk(plan)));
    let uniform = array::uniform(&[rows, count, plan.half, chunk(plan), chunks]);
    let (input, peaks) = (x.buffer(runtime, gpu)?, peaks(runtime, gpu, x)?);
    let (sums, output) =
        (gpu.allocate((4 * rows * chunks) as u64)?, gpu.allocate((4 * rows * count) as u64)?);
    let groups = |each: usize| grid((rows * each).div_ceil(THREADS));
    gpu.dispatch(runtime, &summing, &uniform, &[&input, &peaks, &sums], groups(chunks))?;
    gpu.dispatch(
        runtime,
        &gaining,
        &uniform,
        &[&input, &peaks, &sums, &output],
        groups(count.div_ceil(RUN)),
    )?;
    Ok(output)
}
