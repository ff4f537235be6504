//! Stolt's map, with a thread for each frequency and its negative.

use std::sync::Arc;

use super::Stolt;
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::seismic::migrate::fourier::in_bindings;

const THREADS: usize = 256;

impl Stolt {
    pub(super) fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, inputs: [&Array; 2]) -> Result<Array> {
        // SAFETY: a thread past the last row returns, and frequencies are wrapped into their row.
        let shader = unsafe {
            gpu.shader("stolt", 3, 1, || include_str!("../../../../../shaders/stolt.wgsl").to_owned())
        }?;
        let weights = gpu.send(runtime, self.weights.as_flattened())?;
        in_bindings(runtime, gpu, inputs, usize::MAX, |[spectra, wavenumbers2]| {
            let rows = spectra.shape()[0];
            let (input, wavenumbers2) = (spectra.buffer(runtime, gpu)?, wavenumbers2.buffer(runtime, gpu)?);
            let output = gpu.allocate(spectra.bytes() as u64)?;
            let floats = [self.speed2, self.stretch.factor, self.taper_rate].map(f32::to_bits);
            let uniform = [&[rows as u32, self.period as u32], &floats[..]].concat();
            let groups = grid((rows * (self.period / 2 + 1)).div_ceil(THREADS));
            let buffers = [&input, &wavenumbers2, &weights, &output];
            gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &buffers, groups)?;
            Ok(Array::from_buffer(runtime, gpu, output, spectra.shape(), DType::Complex64))
        })
    }
}
