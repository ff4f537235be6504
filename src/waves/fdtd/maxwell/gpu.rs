//! A step on the GPU: two passes, whichever way the work is cut.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};

use super::{Field, Maxwell, Mode};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, grid};
use crate::waves::scheme::{Pass, Resident, Slot};

const THREADS: usize = 256;

/// `Plan` in yee.wgsl, where the fields are described.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Plan {
    size: [u32; 3],
    march: u32,
    scales: [f32; 3],
    width: u32,
    stride: [u32; 2],
    first: u32,
    length: u32,
    poles: u32,
    memories: u32,
    blocks: u32,
    reach: u32,
    layers: [Layers; 3],
}

/// `Layers` in yee.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Layers {
    clear: [u32; 2],
    skipped: u32,
    first: u32,
    size: [u32; 2],
    profiles: u32,
    profile_length: u32,
}

pub struct Yee {
    plan: Plan,
    /// The constants and the bindings of the fields.
    header: String,
    tables: Buffer,
    buffers: usize,
}

impl Yee {
    pub fn new(runtime: &Runtime, gpu: &std::sync::Arc<Gpu>, scheme: &Maxwell) -> Result<Self> {
        let (rows, coefficients) = (&scheme.rows, &scheme.coefficients);
        let quads = |floats: usize| floats.div_ceil(4) as u32;
        // What is not a coefficient follows them in their buffer, since there is no binding to spare.
        let mut rest: Vec<u32> = coefficients.blocks.clone();
        rest.resize(rest.len().next_multiple_of(4), 0);
        let layers = [0, 1, 2].map(|axis| {
            let (layers, [before, after]) = (&scheme.layers[axis], scheme.grid.pml[axis]);
            let profiles = quads(coefficients.values.len() + rest.len());
            rest.extend(bytemuck::cast_slice(&layers.profiles));
            let grain = if axis == 2 { 4 } else { 1 };
            let end =
                if after == 0 { rows.size[axis].div_ceil(grain) } else { (rows.size[axis] - after) / grain };
            let start = before.div_ceil(grain);
            Layers {
                clear: [start as u32, end.max(start) as u32],
                skipped: (layers.gap[1] / grain) as u32,
                first: quads(layers.first),
                size: [layers.size[1] as u32, quads(layers.size[2])],
                profiles,
                profile_length: quads(layers.profiles.len() / 4),
            }
        });
        let [front, back] = [4 * coefficients.values.len() as u64, 4 * rest.len() as u64];
        let tables = gpu.allocate(front + back)?;
        gpu.copy(runtime, &gpu.send(runtime, &coefficients.values)?, 0, &tables, 0, front)?;
        gpu.copy(runtime, &gpu.send(runtime, &rest)?, 0, &tables, front, back)?;
        let buffers = &scheme.outline.buffers;
        let plan = Plan {
            size: [rows.size[0] as u32, rows.size[1] as u32, quads(rows.size[2])],
            march: 1,
            scales: scheme.scales,
            width: quads(coefficients.width),
            stride: [quads(rows.stride[0]), quads(rows.stride[1])],
            first: quads(rows.index([0; 3])),
            length: quads(rows.length),
            poles: quads(scheme.layers[2].end()),
            memories: quads(buffers[buffers.len() - 1]),
            blocks: quads(coefficients.values.len()),
            reach: if scheme.mode == Mode::ThreeD { quads(rows.size[2]) } else { 1 },
            layers,
        };
        Ok(Self { plan, header: header(scheme), tables, buffers: buffers.len() })
    }

    fn pass(&self, body: &str, plan: Plan, threads: usize, groups: usize, members: usize) -> Pass {
        let [x, y, _] = grid(groups);
        let common = include_str!("../../../../shaders/yee.wgsl");
        let (chunk, tile) = (256 * 4, "");
        Pass {
            source: format!(
                "{}const THREADS = {threads}u;\nconst CHUNK = {chunk}u;\n{tile}{common}{body}",
                self.header
            ),
            uniform: bytemuck::bytes_of(&plan).to_vec(),
            inputs: vec![Slot::Fixed(self.tables.clone())],
            outputs: [Slot::Alarm].into_iter().chain((0..self.buffers).map(Slot::State)).collect(),
            groups: [x, y, members as u32],
        }
    }
}

fn header(scheme: &Maxwell) -> String {
    let (mode, all) = (scheme.mode, &scheme.coefficients);
    let mut text = String::new();
    for (letter, field) in [('h', Field::Magnetic), ('e', Field::Electric)] {
        for axis in 0..3 {
            let _ = match mode.buffer(field, axis) {
                Some(buffer) => writeln!(
                    text,
                    "@group(0) @binding({}) var<storage, read_write> {letter}{axis}: array<vec4f>;",
                    3 + buffer
                ),
                None => writeln!(text, "var<private> {letter}{axis}: array<vec4f, 1>;"),
            };
        }
    }
    let tables = all.gain.iter().chain([&all.loss]).chain(all.poles.iter().flatten());
    let tables: Vec<String> =
        tables.map(|table| format!("Table({}, {})", table.first, table.varies)).collect();
    format!(
        "{text}@group(0) @binding({}) var<storage, read_write> memories: array<vec4f>;\n\
         const HAS_TM = {};\nconst HAS_TE = {};\nconst POLES = {}u;\nconst TABLES = array({});\n",
        3 + mode.components().len(),
        mode != Mode::Te,
        mode != Mode::Tm,
        all.poles.len(),
        tables.join(", "),
    )
}

// SAFETY: a thread works only on a cell within `plan.size`, whose neighbours are within the padding of `Rows`.
// Its memories and coefficients are laid out by the same plan, and the loops have fixed bounds.
unsafe impl Resident for Yee {
    fn passes(&self, stage: usize, members: usize) -> Result<Vec<Pass>> {
        if stage == 0 {
            return Ok(Vec::new());
        }
        let [planes, rows, quads] = self.plan.size.map(|size| size as usize);
        let (plane, reach) = (rows * quads, self.plan.reach as usize);
        let each = |field: Field, plan: Plan, cells: usize| {
            let body = format!(
                "const FIELD = {}u;\n{}",
                field as u32,
                include_str!("../../../../shaders/yee_pass.wgsl")
            );
            let threads = THREADS;
            self.pass(&body, plan, threads, cells.div_ceil(threads), members)
        };
        let march = 1;
        if march == 1 {
            return Ok([Field::Magnetic, Field::Electric]
                .map(|field| each(field, self.plan, planes * plane))
                .into());
        }
        let threads = 256;
        let plan = Plan { march: march as u32, ..self.plan };
        let (runs, chunks) = (planes.div_ceil(march), plane.div_ceil(threads * 4));
        Ok(vec![
            self.pass(
                include_str!("../../../../shaders/yee_sweep.wgsl"),
                plan,
                threads,
                runs * chunks,
                members,
            ),
            each(Field::Electric, plan, runs * (plane + (march - 1) * chunks * reach)),
        ])
    }
}
