//! Sends the velocity functions that the traces lie between, and each trace's shares of them.

use std::sync::Arc;

use super::Moveout;
use super::interpolation::BULGE;
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};

const THREADS: usize = 256;
/// Samples in one dispatch.
const MOST_SAMPLES: usize = 1 << 26;
/// The shader's `Trace`.
const TRACE_WORDS: usize = 12;

/// As the shader numbers them.
#[derive(Clone, Copy)]
enum Pass {
    Forward,
    Clear,
    Scatter,
    Gather,
}

impl Moveout {
    pub fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, mut rows: &[usize]) -> Result<Array> {
        let count = self.field.sampling.count;
        let source = || {
            let bulge = BULGE.map(|[a, b, c, d]| format!("vec4f({a:?}, {b:?}, {c:?}, {d:?})")).join(", ");
            format!("const BULGE = mat4x4f({bulge});\n{}", include_str!("../../../shaders/moveout.wgsl"))
        };
        // SAFETY: threads past the last sample return, positions and taps are held to the trace, and the
        // functions' numbers are rows of the table.
        let shader = unsafe { gpu.shader("moveout", 3, 1, source) }?;
        let passes =
            if self.is_inverse { &[Pass::Clear, Pass::Scatter, Pass::Gather][..] } else { &[Pass::Forward] };
        let words = (gpu.binding_limit() as usize / 4).min(MOST_SAMPLES);
        // A table too large for one binding comes of scattered traces that each need functions of their own.
        let each = if self.field.functions() * count > words { 4 * count } else { count };
        x.in_pieces(runtime, 0, words / each.max(TRACE_WORDS), |piece| {
            let own = rows.split_off(..piece.shape()[0]).expect("pieces come in order");
            let block = self.field.block(own)?;
            let mut traces = Vec::with_capacity(own.len() * TRACE_WORDS);
            for (&row, blend) in own.iter().zip(&block.blends) {
                traces.extend(blend.map(|(function, _)| (function * count) as u32));
                traces.extend(blend.map(|(_, share)| share.to_bits()));
                traces.extend([self.spreads[row].to_bits(), 0, 0, 0]);
            }
            let (traces, table) = (gpu.send(runtime, &traces)?, gpu.send(runtime, &block.table)?);
            let (input, output) = (piece.buffer(runtime, gpu)?, gpu.allocate(piece.bytes() as u64)?);
            for &pass in passes {
                let uniform = [
                    own.len() as u32,
                    count as u32,
                    pass as u32,
                    self.start.to_bits(),
                    self.stretch.to_bits(),
                ];
                let groups = grid(own.len() * count.div_ceil(THREADS));
                let buffers = [&input, &traces, &table, &output];
                gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &buffers, groups)?;
            }
            Ok(Array::from_buffer(runtime, gpu, output, piece.shape(), DType::Float32))
        })
    }
}
