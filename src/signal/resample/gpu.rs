//! Sends the weights and each result's place, and takes the dot products there.

use std::sync::Arc;

use super::{Place, Resampler};
use crate::array::{self, Array};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, grid};
use crate::signal::rows::with_prelude;

const THREADS: usize = 256;
const ROWS: usize = 4;

pub fn run(runtime: &Runtime, gpu: &Arc<Gpu>, plan: &Resampler, x: &Array) -> Result<Buffer> {
    let &Resampler { given, count, lead, taps, phases, .. } = plan;
    let source = || with_prelude(include_str!("../../../shaders/resample.wgsl"));
    // SAFETY: positions are mirrored into the row, and a thread past the last result returns.
    let shader = unsafe { gpu.shader("resample", 3, 1, source) }?;
    let places: Vec<Place> = (0..count).map(|result| plan.place(result)).collect();
    // Neighbouring threads read one tap at several phases.
    let by_tap = |index: usize| plan.weights[index % (phases + 1) * taps + index / (phases + 1)];
    let weights: Vec<f32> = (0..plan.weights.len()).map(by_tap).collect();
    let (places, weights) = (gpu.send(runtime, &places)?, gpu.send(runtime, &weights)?);
    let rows = x.shape()[0];
    let (input, output) = (x.buffer(runtime, gpu)?, gpu.allocate((4 * rows * count) as u64)?);
    let uniform = array::uniform(&[rows, given, count, lead, phases + 1]);
    let groups = grid((rows.div_ceil(ROWS) * count).div_ceil(THREADS));
    gpu.dispatch(runtime, &shader, &uniform, &[&input, &places, &weights, &output], groups)?;
    Ok(output)
}
