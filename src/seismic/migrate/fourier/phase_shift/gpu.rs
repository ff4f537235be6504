//! The phase shift with a workgroup for each row, and a dispatch for each band of frequencies.

use std::sync::Arc;

use super::{PhaseShift, STEP};
use crate::array::{Array, DType};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::seismic::migrate::fourier::in_bindings;

/// Frequencies that a workgroup sums.
const BAND: usize = 256;
/// Keeps a thread's loops under the 65,000 turns at which lavapipe ends them.
const MOST_STEPS: usize = 8000;
/// Rows times steps in one dispatch: a tenth of a second for a weak GPU.
const MOST_WORK: usize = 1 << 21;

impl PhaseShift {
    pub(super) fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, inputs: [&Array; 2]) -> Result<Array> {
        if self.steps.len() > MOST_STEPS {
            return Err(Error::beyond_gpu(format!("traces of {} samples are too long", self.count)));
        }
        let source = || include_str!("../../../../../shaders/phase_shift.wgsl").to_owned();
        // SAFETY: a workgroup past the last row returns, frequencies are clamped, and the loop is over `steps`.
        let shader = unsafe { gpu.shader("phase_shift", 3, 1, source) }?;
        let steps = gpu.send(runtime, &self.steps)?;
        in_bindings(runtime, gpu, inputs, MOST_WORK / self.steps.len(), |[spectra, wavenumbers2]| {
            let shape = [spectra.shape()[0], self.count.next_multiple_of(STEP)];
            let (input, wavenumbers2) = (spectra.buffer(runtime, gpu)?, wavenumbers2.buffer(runtime, gpu)?);
            let output = gpu.allocate((8 * shape[0] * shape[1]) as u64)?;
            let floats = [self.start, self.latest, self.fade_rate, self.taper_rate].map(f32::to_bits);
            for first in (0..self.frequencies()).step_by(BAND) {
                let counts =
                    [shape[0], self.period, first, self.steps.len(), self.above].map(|count| count as u32);
                let (uniform, buffers) =
                    ([&counts[..], &floats].concat(), [&input, &wavenumbers2, &steps, &output]);
                gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &buffers, grid(shape[0]))?;
            }
            Ok(Array::from_buffer(runtime, gpu, output, &shape, DType::Complex64))
        })
    }
}
