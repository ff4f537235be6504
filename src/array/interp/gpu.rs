//! Runs the shaders that build on shaders/search.wgsl, for float32 values along one axis.

use std::sync::Arc;

use bytemuck::bytes_of;

use super::histogram::Edges;
use super::search::Guide;
use super::{Table, tally};
use crate::array::along::{capacity, elements, ranges};
use crate::array::sort::KEY;
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, Shader, grid};

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    count: u32,
    bins: u32,
    thresholds: u32,
    window: u32,
    origin: f32,
    scale: f32,
    offset: f32,
    is_strict: u32,
    last: f32,
    beyond: f32,
}

impl Job {
    /// There must be a threshold.
    fn new(guide: Guide, thresholds: usize) -> Self {
        let [origin, scale, offset] = [guide.origin, guide.scale, guide.offset].map(|value| value as f32);
        Self {
            thresholds: thresholds as u32,
            window: guide.window as u32,
            origin,
            scale,
            offset,
            ..Self::default()
        }
    }
}

fn shader(gpu: &Gpu, name: &str, inputs: usize, parts: &[&str]) -> Result<Arc<Shader>> {
    let source = || [&[KEY, include_str!("../../../shaders/search.wgsl")], parts].concat().join("\n");
    // SAFETY: a search starts inside the thresholds and halves its window, whatever order they are in.
    unsafe { gpu.shader(name, inputs, 1, source) }
}

pub fn searchsorted(
    runtime: &Runtime,
    gpu: &Arc<Gpu>,
    sorted: &Array,
    sought: &Array,
    after_equals: bool,
) -> Result<Array> {
    let shader = shader(gpu, "searchsorted", 2, &[include_str!("../../../shaders/searchsorted.wgsl")])?;
    // A guide is made on the host, so it pays only for a table that is small beside the values.
    let guide = match sought.count() > 64 * sorted.count() {
        true => Guide::new(elements(&sorted.host::<f32>(runtime)?)),
        false => Guide::none(sorted.count()),
    };
    let job = Job { is_strict: (!after_equals).into(), ..Job::new(guide, sorted.count()) };
    let (thresholds, most) = (sorted.buffer(runtime, gpu)?, capacity(gpu, DType::Float32));
    sought.in_pieces(runtime, 0, most, |piece| {
        let (values, found) = (piece.buffer(runtime, gpu)?, gpu.allocate(4 * piece.count() as u64)?);
        let (job, groups) = (Job { count: piece.count() as u32, ..job }, grid(piece.count().div_ceil(256)));
        gpu.dispatch(runtime, &shader, bytes_of(&job), &[&values, &thresholds, &found], groups)?;
        Ok(Array::from_buffer(runtime, gpu, found, piece.shape(), DType::Int64))
    })
}

pub fn interp(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, table: &Table<f32>) -> Result<Array> {
    let shader = shader(gpu, "interp", 3, &[include_str!("../../../shaders/interp.wgsl")])?;
    let (thresholds, segments) = (gpu.send(runtime, &table.thresholds)?, gpu.send(runtime, &table.segments)?);
    let job = Job { last: table.last, beyond: table.beyond, ..Job::new(table.guide, table.thresholds.len()) };
    x.in_pieces(runtime, 0, capacity(gpu, DType::Float32), |piece| {
        let (values, results) = (piece.buffer(runtime, gpu)?, gpu.allocate(4 * piece.count() as u64)?);
        let (job, groups) =
            (Job { count: piece.count() as u32, ..job }, grid(piece.count().div_ceil(4 * 256)));
        gpu.dispatch(runtime, &shader, bytes_of(&job), &[&values, &thresholds, &segments, &results], groups)?;
        Ok(Array::from_buffer(runtime, gpu, results, piece.shape(), DType::Float32))
    })
}

pub fn histogram(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, edges: &Edges<f32>) -> Result<Array> {
    let shader =
        shader(gpu, "histogram", 2, &[include_str!("../../../shaders/histogram.wgsl"), tally::SOURCE])?;
    let (thresholds, bins) = (gpu.send(runtime, &edges.thresholds)?, edges.thresholds.len());
    let mut totals = vec![0; bins];
    for range in ranges(x.count(), capacity(gpu, DType::Float32)) {
        let (count, values) = (range.len(), x.part(0, range).buffer(runtime, gpu)?);
        let job =
            Job { count: count as u32, bins: bins as u32, last: edges.last, ..Job::new(edges.guide, bins) };
        tally::add(runtime, gpu, &shader, bytes_of(&job), [&values, &thresholds], count, &mut totals)?;
    }
    Ok(Array::from_vec(totals))
}
