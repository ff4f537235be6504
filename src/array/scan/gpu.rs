//! Runs shaders/scan.wgsl.

use std::sync::Arc;

use super::Scan;
use crate::array::along::{Along, capacity, joined, ranges};
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, Shader, grid};

const THREADS: usize = 256;
const TILE_BYTES: usize = 16 << 10;
/// Columns enough to keep a large GPU busy with a thread each.
const MANY_COLUMNS: usize = 1 << 16;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Pass {
    outer: u32,
    length: u32,
    inner: u32,
    run: u32,
    segments: u32,
    reads_running: u32,
    writes_running: u32,
    only_totals: u32,
    zero: u32,
}

/// `x` is `[outer, length, inner]`.
pub fn scan(runtime: &Runtime, gpu: &Arc<Gpu>, op: Scan, x: Array) -> Result<Array> {
    let (along, most) = (Along::new(x.shape(), 1..2), capacity(gpu, x.dtype()));
    let again = |piece| scan(runtime, gpu, op, piece);
    if along.count() <= most {
        let scanner = Scanner { runtime, gpu, op, dtype: x.dtype() };
        let results = scanner.scan(&x.buffer(runtime, gpu)?, along, false)?;
        Ok(Array::from_buffer(runtime, gpu, results, x.shape(), x.dtype()))
    } else if along.outer > 1 {
        x.in_pieces(runtime, 0, (most / (along.length * along.inner)).max(1), again)
    } else if along.inner > 1 && (along.length <= most || 2 * along.inner > most) {
        x.in_pieces(runtime, 2, (most / along.length).max(1), again)
    } else {
        // Each piece starts from the last row of the one before.
        let mut last = x.part(1, 0..0);
        let pieces = ranges(along.length, most / along.inner - 1).map(|range| {
            let scanned = again(Array::concatenate(runtime, &[last.clone(), x.part(1, range)], 1)?)?;
            let (carried, end) = (last.shape()[1], scanned.shape()[1]);
            last = scanned.part(1, end - 1..end);
            Ok(scanned.part(1, carried..end))
        });
        joined(runtime, 1, pieces)
    }
}

struct Scanner<'a> {
    runtime: &'a Runtime,
    gpu: &'a Gpu,
    op: Scan,
    dtype: DType,
}

impl Scanner<'_> {
    /// `are_totals` says that the values, and so the results, are the totals of another scan's segments.
    fn scan(&self, values: &Buffer, along: Along, are_totals: bool) -> Result<Buffer> {
        let (Self { runtime, gpu, .. }, Along { outer, length, inner }) = (self, along);
        let run = match inner {
            1 => TILE_BYTES / self.running_size(),
            _ if outer * inner >= MANY_COLUMNS => 2048,
            _ => 64,
        };
        let segments = length.div_ceil(run);
        let groups = match inner {
            1 => outer.div_ceil((run / length).max(1)) * segments,
            _ => (outer * segments * inner).div_ceil(THREADS),
        };
        let pass = Pass {
            outer: outer as u32,
            length: length as u32,
            inner: inner as u32,
            run: run as u32,
            segments: segments as u32,
            reads_running: are_totals.into(),
            writes_running: are_totals.into(),
            ..Pass::default()
        };
        let shader = self.shader(inner == 1)?;
        let dispatch = |pass: Pass, carries: &Buffer, bytes: usize| {
            let results = gpu.allocate(bytes as u64)?;
            gpu.dispatch(
                runtime,
                &shader,
                bytemuck::bytes_of(&pass),
                &[values, carries, &results],
                grid(groups),
            )?;
            Result::<_>::Ok(results)
        };
        let carries = if segments > 1 {
            let totals = Along { length: segments, ..along };
            let pass = Pass { writes_running: 1, only_totals: 1, ..pass };
            self.scan(&dispatch(pass, values, totals.count() * self.running_size())?, totals, true)?
        } else {
            values.clone()
        };
        dispatch(
            pass,
            &carries,
            along.count() * if are_totals { self.running_size() } else { self.dtype.size() },
        )
    }

    fn running_size(&self) -> usize {
        self.dtype.size() * if self.op == Scan::Sum { 1 } else { 2 }
    }

    fn shader(&self, is_last_axis: bool) -> Result<Arc<Shader>> {
        const REAL: &str = "alias Value = f32;
            const ONE = 1f;
            fn times(a: f32, b: f32) -> f32 { return a * b; }
            fn narrow(pair: vec2f) -> f32 { return pair.x; }";
        const COMPLEX: &str = "alias Value = vec2f;
            const ONE = vec2f(1, 0);
            fn times(a: vec2f, b: vec2f) -> vec2f { return a.x * b + a.y * vec2f(-b.y, b.x); }
            fn narrow(pair: vec2f) -> vec2f { return pair; }";
        let source = || {
            [
                format!("const ITEMS = {}u;", TILE_BYTES / THREADS / self.running_size()).as_str(),
                if self.dtype.is_complex() { COMPLEX } else { REAL },
                include_str!("../../../shaders/scan.wgsl"),
                match self.op {
                    Scan::Sum => include_str!("../../../shaders/scan_sum.wgsl"),
                    Scan::Product => include_str!("../../../shaders/scan_product.wgsl"),
                },
                match is_last_axis {
                    true => include_str!("../../../shaders/scan_rows.wgsl"),
                    false => include_str!("../../../shaders/scan_columns.wgsl"),
                },
            ]
            .join("\n")
        };
        let key = format!("scan {:?} {} {is_last_axis}", self.op, self.dtype.name());
        // SAFETY: every index is clamped to the lane or segment that `Pass` describes, as is every loop.
        unsafe { self.gpu.shader(&key, 2, 1, source) }
    }
}
