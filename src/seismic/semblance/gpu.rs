//! The traces go in a few thousand at a time, and the last of them finish the sums.

use std::sync::Arc;

use super::{Gather, Scan};
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};

const THREADS: usize = 256;
/// Samples that one dispatch adds up, and traces that one thread does.
const MOST_SAMPLES: usize = 1 << 30;
const MOST_TRACES: usize = 4096;

impl Scan {
    pub fn on_gpu(
        &self,
        runtime: &Runtime,
        gpu: &Arc<Gpu>,
        gather: &Gather,
        shape: &[usize; 3],
    ) -> Result<Array> {
        let source = || include_str!("../../../shaders/semblance.wgsl").to_owned();
        // SAFETY: threads past the last time or velocity return, and samples are held to the trace.
        let shader = unsafe { gpu.shader("semblance", 3, 1, source) }?;
        let [velocities, _, count] = *shape;
        let (sloths, sums) =
            (gpu.send(runtime, &self.sloths)?, gpu.allocate((12 * velocities * count) as u64)?);
        let fitting = gpu.binding_limit() as usize / (4 * count);
        let most = fitting.min(MOST_SAMPLES / (velocities * count)).clamp(1, MOST_TRACES);
        for first in (0..gather.len()).step_by(most) {
            let rows = first..gather.len().min(first + most);
            let samples = gather.samples.part(0, rows.clone()).buffer(runtime, gpu)?;
            let spreads = gpu.send(runtime, &gather.spreads[rows.clone()])?;
            let ends = [first == 0, rows.end == gather.len()].map(usize::from);
            let mut uniform =
                [rows.len(), count, velocities, ends[0], ends[1]].map(|word| word as u32).to_vec();
            uniform.extend([self.start, self.stretch, gather.fewest()].map(f32::to_bits));
            let (buffers, groups) =
                ([&samples, &spreads, &sloths, &sums], grid(velocities * count.div_ceil(THREADS)));
            gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &buffers, groups)?;
        }
        Ok(Array::from_buffer(runtime, gpu, sums, shape, DType::Float32))
    }
}
