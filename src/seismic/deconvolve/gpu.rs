//! Three stages: the autocorrelations, Levinson's recursion with a thread for each trace, and the filter.

use std::sync::Arc;

use super::{Deconvolution, LAGS, LEAST_ERROR};
use crate::array::{self, Array};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, grid};
use crate::signal::rows::{MOST_TURNS, peaks, with_prelude};

const THREADS: usize = 64;
/// Neighbouring results that a thread of the filter makes.
const RUN: usize = 4;

/// The turns of one order of the recursion, or of a correlation.
pub fn turns(plan: &Deconvolution) -> usize {
    (3 * plan.taps).max(plan.window.len() / THREADS)
}

pub fn run(runtime: &Runtime, gpu: &Arc<Gpu>, plan: &Deconvolution, x: &Array) -> Result<Buffer> {
    let (rows, skipped) = (x.shape()[0], plan.skipped());
    let &Deconvolution { count, taps, gap, ref window, .. } = plan;
    let stage = |key: &str, text: &str, buffers: &[&Buffer], groups: usize, orders: [usize; 2]| {
        let shared = include_str!("../../../shaders/deconvolve_plan.wgsl");
        let source = || with_prelude(&format!("const LEAST_ERROR = {LEAST_ERROR:e};\n{shared}\n{text}"));
        // SAFETY: samples are read only within their trace, and a thread past the last trace touches nothing.
        let shader = unsafe { gpu.shader(key, buffers.len() - 1, 1, source) }?;
        let mut fields = vec![rows, count, taps, gap, window.start, window.len()];
        fields.extend([plan.lags(), skipped.start, skipped.len(), orders[0], orders[1]]);
        fields.push((plan.prewhitening as f32).to_bits() as usize);
        gpu.dispatch(runtime, &shader, &array::uniform(&fields), buffers, grid(groups))
    };
    let floats = |each: usize| gpu.allocate((4 * rows * each) as u64);
    let (input, peaks) = (x.buffer(runtime, gpu)?, peaks(runtime, gpu, &x.part(1, window.clone()))?);
    let (correlation, state, output) = (floats(plan.lags())?, floats(2 * taps + 1)?, floats(count)?);

    let text = include_str!("../../../shaders/deconvolve_correlate.wgsl");
    stage("deconvolve correlate", text, &[&input, &peaks, &correlation], rows * plan.lags() / LAGS, [0; 2])?;
    let (text, at_once) =
        (include_str!("../../../shaders/deconvolve_levinson.wgsl"), MOST_TURNS / (3 * taps));
    for first in (0..taps).step_by(at_once) {
        let orders = [first, taps.min(first + at_once)];
        stage("deconvolve levinson", text, &[&correlation, &state], rows.div_ceil(THREADS), orders)?;
    }
    let groups = (rows * count.div_ceil(RUN)).div_ceil(THREADS);
    stage(
        "deconvolve",
        include_str!("../../../shaders/deconvolve.wgsl"),
        &[&input, &state, &output],
        groups,
        [0; 2],
    )?;
    Ok(output)
}
