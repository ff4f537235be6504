//! Sends each result's place along the axis, and evaluates the spline there.

use std::sync::Arc;

use super::Resample;
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::signal::window::in_slabs;

const THREADS: usize = 256;
/// Results that share a thread's weights.
const RUN: usize = 8;

impl Resample {
    pub fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Array> {
        in_slabs(runtime, gpu, x, self, |part, input, output| {
            let (axis, count) = (part.axis, part.results.len());
            let outer = part.shape[..axis].iter().product::<usize>();
            let floats = part.shape[axis + 1..].iter().product::<usize>() * x.dtype().size() / 4;
            let (item, inner, constant) = match floats % 4 {
                0 => ("vec4f", floats / 4, "zoom.fill.xyxy"),
                _ => ("f32", floats, "zoom.fill[inner % 2]"),
            };
            let source = || {
                let shared = [
                    include_str!("../../../shaders/window.wgsl"),
                    include_str!("../../../shaders/zoom.wgsl"),
                ];
                format!(
                    "const ORDER = {};\nconst RUN = {RUN}u;\nalias Item = {item};\n\
                     fn constant(inner: u32) -> Item {{ return {constant}; }}\n{}",
                    self.order,
                    shared.join("\n")
                )
            };
            // SAFETY: positions are extended into the input, and a thread past the last result has an empty loop.
            let shader = unsafe { gpu.shader(&format!("zoom {} {item}", self.order), 2, 1, source) }?;
            let places = (0..count).map(|result| part.place(result));
            let places: Vec<_> = places.map(|(first, t)| [first as u32, (t as f32).to_bits()]).collect();
            let places = gpu.send(runtime, &places)?;
            let mut uniform = [outer, part.shape[axis], count, inner].map(|length| length as u32).to_vec();
            uniform.extend(self.boundary.fill(x.dtype().is_complex()).map(|value| (value as f32).to_bits()));
            uniform.push(self.boundary.mode as u32);
            let groups = grid((outer.div_ceil(RUN) * count * inner).div_ceil(THREADS));
            gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &[input, &places, output], groups)
        })
    }
}
