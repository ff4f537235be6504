//! A thread predicts one frequency of one gather.

use std::sync::Arc;

use super::{DAMPING, KNOWN, MOST_ORDER, Plan, REACH};
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::seismic::across::SILENT;

const THREADS: usize = 64;

impl Plan {
    pub(super) fn on_gpu(self, runtime: &Runtime, gpu: &Arc<Gpu>, known: &Array) -> Result<Array> {
        let source = || {
            format!(
                "const THREADS = {THREADS}u;\nconst KNOWN = {KNOWN}u;\nconst ORDER = {MOST_ORDER}u;\nconst REACH = {REACH}u;\n\
                 const DAMPING = {DAMPING:e};\nconst SILENT = {SILENT:e};\n{}\n{}",
                include_str!("../../../../shaders/complex.wgsl"),
                include_str!("../../../../shaders/extend.wgsl")
            )
        };
        // SAFETY: `known` and `count` are within the shader's arrays, and a thread past the last column returns at once.
        let shader = unsafe { gpu.shader("extend", 1, 1, source) }?;
        let most_columns = gpu.binding_limit() as usize / (8 * REACH);
        known.in_pieces(runtime, 0, most_columns / known.shape()[2], |known| {
            known.in_pieces(runtime, 2, most_columns, |x| {
                let shape = [x.shape()[0], self.count, x.shape()[2]];
                let (input, output) =
                    (x.buffer(runtime, gpu)?, gpu.allocate(8 * shape.iter().product::<usize>() as u64)?);
                let mut uniform = self.fade.map(f32::to_bits).to_vec();
                uniform.extend([shape[0], shape[2], self.known, self.count, self.order()].map(|n| n as u32));
                let groups = grid((shape[0] * shape[2]).div_ceil(THREADS));
                gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &[&input, &output], groups)?;
                Ok(Array::from_buffer(runtime, gpu, output, &shape, DType::Complex64))
            })
        })
    }
}
