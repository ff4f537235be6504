//! Runs shaders/tally.wgsl, which counts the values in each bin.

use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, Shader, grid};

/// It stays within its buffers if the `bin` that is joined to it does.
pub const SOURCE: &str = include_str!("../../../shaders/tally.wgsl");
/// Each workgroup clears and adds up a table of its own, so it should see many values.
const VALUES_PER_GROUP: usize = 1 << 14;
const MOST_GROUPS: usize = 2048;

/// Adds the bins of `count` values to `totals`. The inputs are the values, and a table for `bin`.
pub fn add(
    runtime: &Runtime,
    gpu: &Gpu,
    shader: &Shader,
    job: &[u8],
    [values, table]: [&Buffer; 2],
    count: usize,
    totals: &mut [i64],
) -> Result<()> {
    let mut counts = vec![0_u32; totals.len()];
    let counted = gpu.send(runtime, &counts)?;
    gpu.dispatch(
        runtime,
        shader,
        job,
        &[values, table, &counted],
        grid(count.div_ceil(VALUES_PER_GROUP).min(MOST_GROUPS)),
    )?;
    gpu.fetch(runtime, &counted, &mut counts)?;
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += i64::from(count));
    Ok(())
}
