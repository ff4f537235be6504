//! One pass finds every window's filter, and a second applies them.

use std::sync::Arc;

use super::Plan;
use crate::array::{Array, DType};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::seismic::across::SILENT;

const THREADS: usize = 128;
/// Products in one dispatch, which a weak GPU does in a fraction of a second.
const MOST_PRODUCTS: usize = 1 << 31;
/// A software adapter ends a thread's loops after about 65,000 turns.
const MOST_SOFTWARE_TURNS: usize = 50_000;

impl Plan {
    pub(super) fn on_gpu(self, runtime: &Runtime, gpu: &Arc<Gpu>, spectra: &Array) -> Result<Array> {
        let Self { traces, width, hop, order, prewhitening } = self;
        let products = (width + order) * (order + 2) * (order + 3) / 2;
        if gpu.is_software && products > MOST_SOFTWARE_TURNS {
            return Err(Error::beyond_gpu("the window is too wide for a software adapter"));
        }
        let compile = |stage: &str, inputs: usize, body: &str| {
            let source = || {
                let shared = concat!(
                    include_str!("../../../../shaders/complex.wgsl"),
                    include_str!("../../../../shaders/fx.wgsl")
                );
                format!(
                    "const ORDER = {order}u;\nconst THREADS = {THREADS}u;\nconst SILENT = {SILENT:e};\n{shared}\n{body}"
                )
            };
            // SAFETY: windows lie within the traces, and a thread past the last result returns at once.
            unsafe { gpu.shader(&format!("fx {stage} {order}"), inputs, 1, source) }
        };
        let design = compile("design", 1, include_str!("../../../../shaders/fx_design.wgsl"))?;
        let predict = compile("predict", 2, include_str!("../../../../shaders/fx_predict.wgsl"))?;

        let windows = self.windows();
        let fit = gpu.binding_limit() as usize / (8 * traces.max(windows * order));
        if fit == 0 {
            return Err(Error::beyond_gpu("one frequency of the section is larger than a binding"));
        }
        let most_columns = fit.min(MOST_PRODUCTS / (windows * products)).max(1);
        spectra.in_pieces(runtime, 0, most_columns / spectra.shape()[2], |spectra| {
            spectra.in_pieces(runtime, 2, most_columns, |x| {
                let (gathers, columns, input) = (x.shape()[0], x.shape()[2], x.buffer(runtime, gpu)?);
                let filters = gpu.allocate((8 * gathers * windows * order * columns) as u64)?;
                let output = gpu.allocate(8 * x.count() as u64)?;
                let mut uniform = [gathers, traces, columns, windows, width, hop].map(|n| n as u32).to_vec();
                uniform.push(prewhitening.to_bits());
                let (uniform, groups) =
                    (bytemuck::cast_slice(&uniform), |n: usize| grid(n.div_ceil(THREADS)));
                gpu.dispatch(
                    runtime,
                    &design,
                    uniform,
                    &[&input, &filters],
                    groups(gathers * windows * columns),
                )?;
                gpu.dispatch(runtime, &predict, uniform, &[&input, &filters, &output], groups(x.count()))?;
                Ok(Array::from_buffer(runtime, gpu, output, x.shape(), DType::Complex64))
            })
        })
    }
}
