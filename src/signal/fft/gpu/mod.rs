//! Transforms on a GPU, with a kernel written for each length.

mod butterflies;
mod composed;
mod layout;
mod pass;
mod source;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use num_complex::Complex32;

use super::Kind;
use super::plan::Plan;
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, Shader};
use layout::Room;
use pass::{Form, Pass, Traffic};
use tables::Tables;

/// One dispatch transforms about so many values at most, which a weak GPU does well within a second.
const MOST_VALUES: usize = 1 << 27;

/// Mirrors `Uniform` in `shaders/fft.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    first_lane: u32,
    lanes: u32,
    inner: u32,
    given: u32,
    first_kept: u32,
    kept: u32,
    sign: f32,
    unused: u32,
    scale: [f32; 2],
}

struct Kernel {
    pass: Pass,
    shader: Arc<Shader>,
    tables: Buffer,
}

pub fn run(runtime: &Runtime, gpu: &Arc<Gpu>, plan: &Plan, x: &Array) -> Result<Array> {
    let limit = gpu.binding_limit() as usize;
    let x = &if x.bytes() > limit { plan.cut(x) } else { x.clone() };
    let kernels = kernels(runtime, gpu, plan, x)?;
    let Some(kernels) = kernels.as_deref() else {
        return composed::run(runtime, gpu, plan, x);
    };
    let between = if kernels.len() > 1 { plan.n * size_of::<Complex32>() } else { 0 };
    let gain = plan.gain.as_ref().map_or(0, Array::bytes);
    let lane = (plan.given(x) * x.dtype().size()).max(plan.keep.len() * plan.dtype(x).size()).max(between);
    let bytes = plan.lanes(x) * lane;
    if bytes.max(gain) <= limit {
        return dispatch(runtime, gpu, kernels, plan, x);
    }
    match (0..x.shape().len()).find(|&axis| axis != plan.axis && x.shape()[axis] > 1 && gain <= limit) {
        Some(axis) => {
            let most = (limit / (bytes / x.shape()[axis])).max(1);
            x.in_pieces(runtime, axis, most, |piece| run(runtime, gpu, plan, &piece))
        }
        None => composed::run(runtime, gpu, plan, x),
    }
}

fn kernels(runtime: &Runtime, gpu: &Gpu, plan: &Plan, x: &Array) -> Result<Arc<Option<Vec<Kernel>>>> {
    let parities = [plan.given(x), plan.keep.start, plan.keep.end].map(|count| count % 2);
    let key = format!("fft {} {} {:?} {parities:?}", plan.n, plan.kind.is_real(), Traffic::new(plan, x));
    gpu.cache.get(&key, || {
        let passes = Pass::all(plan, x, Room::of(gpu));
        passes
            .map(|passes| passes.into_iter().map(|pass| Kernel::new(runtime, gpu, pass)).collect())
            .transpose()
    })
}

impl Kernel {
    fn new(runtime: &Runtime, gpu: &Gpu, pass: Pass) -> Result<Self> {
        let mut tables = Tables::new(runtime, &pass)?;
        let source = source::write(&pass, &mut tables);
        // A binding cannot be empty.
        tables.values.push(Complex32::ZERO);
        // SAFETY: the shader has no loop. Lanes are clamped to their count, positions are below the lengths that
        // `dispatch` sizes the buffers by or are checked against them, and tables and cells come from the same pass.
        let shader = unsafe { gpu.shader(&format!("fft {pass:?}"), 3, 1, || source) }?;
        Ok(Self { pass, shader, tables: gpu.send(runtime, &tables.values)? })
    }
}

fn dispatch(runtime: &Runtime, gpu: &Arc<Gpu>, kernels: &[Kernel], plan: &Plan, x: &Array) -> Result<Array> {
    let gain = plan.gain.as_ref().map(|gain| gain.buffer(runtime, gpu)).transpose()?;
    let mut values = x.buffer(runtime, gpu)?;
    let sign = if plan.kind.is_inverse() { -1.0 } else { 1.0 };
    for (number, Kernel { pass, shader, tables }) in kernels.iter().enumerate() {
        let (is_first, is_last) = (number == 0, number + 1 == kernels.len());
        let (keep, size) = if is_last {
            (plan.keep.clone(), plan.dtype(x).size())
        } else {
            (0..plan.n, size_of::<Complex32>())
        };
        let result = gpu.allocate((plan.lanes(x) * keep.len() * size) as u64)?;
        let lanes = plan.lanes(x) * pass.done * pass.rest;
        let elements =
            |count: usize, form| (if form == Form::AlignedPairs { count / 2 } else { count }) as u32;
        let mut uniform = Uniform {
            first_lane: 0,
            lanes: lanes as u32,
            inner: plan.inner(x) as u32,
            given: elements(if is_first { plan.given(x) } else { plan.n }, pass.traffic.source),
            first_kept: elements(keep.start, pass.traffic.result),
            kept: elements(keep.len(), pass.traffic.result),
            sign: if is_first && plan.kind == Kind::Ifft { -1.0 } else { 1.0 },
            unused: 0,
            scale: if is_last { [plan.scale as f32, sign * plan.scale as f32] } else { [1.0; 2] },
        };
        let together = pass.layout.lanes;
        let most_groups = (MOST_VALUES / (together * pass.layout.size())).min(u16::MAX.into());
        for first in (0..lanes).step_by(most_groups * together) {
            uniform.first_lane = first as u32;
            let groups = (lanes - first).div_ceil(together).min(most_groups) as u32;
            let buffers = [&values, tables, gain.as_ref().unwrap_or(tables), &result];
            gpu.dispatch(runtime, shader, bytemuck::bytes_of(&uniform), &buffers, [groups, 1, 1])?;
        }
        values = result;
    }
    Ok(Array::from_buffer(runtime, gpu, values, &plan.shape(x), plan.dtype(x)))
}
