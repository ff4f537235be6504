//! A step on the GPU: a pass for each field, or on a large grid a sweep of both and a pass for what that leaves.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};

use super::{Field, Maxwell, Mode};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, grid};
use crate::waves::scheme::{Pass, Resident, Slot};

const THREADS: usize = 256;
/// A 3-D sweep leaves a row of each chunk, so it takes larger workgroups where the device has them.
const THREADS_IN_3D: u32 = 1024;
/// The planes that one workgroup sweeps.
const MARCH: usize = 16;
/// A sweep has few workgroups, and with fewer cells than this they do not fill a large GPU.
pub const CELLS_FOR_A_SWEEP: usize = 1 << 25;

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
    /// Whether a binding is left for the alarm. In 3-D it is the ninth, and WebGPU promises only eight.
    binds_alarm: bool,
    /// The threads of a sweep's workgroup, and so its share of a plane.
    chunk: usize,
    cells_for_a_sweep: usize,
}

impl Yee {
    pub fn new(runtime: &Runtime, gpu: &Gpu, scheme: &Maxwell) -> Result<Self> {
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
        let most =
            gpu.limits.max_compute_invocations_per_workgroup.min(gpu.limits.max_compute_workgroup_size_x);
        let chunk = if scheme.mode == Mode::ThreeD { THREADS_IN_3D.min(most) as usize } else { THREADS };
        let cells_for_a_sweep = scheme.cells_for_a_sweep;
        let binds_alarm = buffers.len() + 2 <= gpu.limits.max_storage_buffers_per_shader_stage as usize;
        let header = header(scheme, binds_alarm);
        Ok(Self { plan, header, tables, buffers: buffers.len(), binds_alarm, chunk, cells_for_a_sweep })
    }

    /// `main` follows the common part of the shader, and takes so many threads for each member.
    fn pass(&self, main: &str, plan: Plan, threads: usize, [jobs, members]: [usize; 2]) -> Pass {
        let [x, y, _] = grid(jobs.div_ceil(threads));
        let (header, chunk) = (&self.header, self.chunk);
        let common = include_str!("../../../../shaders/yee.wgsl");
        Pass {
            source: format!("{header}const THREADS = {threads}u;\nconst CHUNK = {chunk}u;\n{common}{main}"),
            uniform: bytemuck::bytes_of(&plan).to_vec(),
            inputs: vec![Slot::Fixed(self.tables.clone())],
            outputs: (0..self.buffers)
                .map(Slot::State)
                .chain(self.binds_alarm.then_some(Slot::Alarm))
                .collect(),
            groups: [x, y, members as u32],
        }
    }

    /// Checks E, which in 3-D is the first three buffers, unless the other passes do.
    fn watch(&self, members: usize) -> Option<Pass> {
        let [x, y, _] = grid((self.plan.length as usize).div_ceil(THREADS));
        let main = include_str!("../../../../shaders/yee_watch.wgsl");
        (!self.binds_alarm).then(|| Pass {
            source: format!("const THREADS = {THREADS}u;\n{main}"),
            uniform: bytemuck::bytes_of(&[self.plan.length; 4]).to_vec(),
            inputs: (0..3).map(Slot::State).collect(),
            outputs: vec![Slot::Alarm],
            groups: [x, y, members as u32],
        })
    }
}

fn header(scheme: &Maxwell, binds_alarm: bool) -> String {
    let (mode, all) = (scheme.mode, &scheme.coefficients);
    let mut text = String::new();
    for (letter, field) in [('h', Field::Magnetic), ('e', Field::Electric)] {
        for axis in 0..3 {
            let _ = match mode.buffer(field, axis) {
                Some(buffer) => writeln!(
                    text,
                    "@group(0) @binding({}) var<storage, read_write> {letter}{axis}: array<vec4f>;",
                    2 + buffer
                ),
                None => writeln!(text, "var<private> {letter}{axis}: array<vec4f, 1>;"),
            };
        }
    }
    let _ = match binds_alarm {
        true => writeln!(
            text,
            "@group(0) @binding({}) var<storage, read_write> alarm: atomic<u32>;\n\
             fn raise_alarm() {{ atomicMin(&alarm, turn); }}",
            3 + mode.components().len()
        ),
        false => writeln!(text, "fn raise_alarm() {{}}"),
    };
    let tables = all.gain.iter().chain([&all.loss]).chain(all.poles.iter().flatten());
    let tables: Vec<String> =
        tables.map(|table| format!("Table({}, {})", table.first, table.varies)).collect();
    format!(
        "{text}@group(0) @binding({}) var<storage, read_write> memories: array<vec4f>;\n\
         const HAS_TM = {};\nconst HAS_TE = {};\nconst POLES = {}u;\nconst TABLES = array({});\n",
        2 + mode.components().len(),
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
        let plain = |field: Field, plan: Plan, jobs: usize| {
            let main = include_str!("../../../../shaders/yee_pass.wgsl");
            self.pass(&format!("const FIELD = {}u;\n{main}", field as u32), plan, THREADS, [jobs, members])
        };
        // What a sweep leaves costs almost as much as it saves once that is a fifth of each chunk.
        let is_worth_a_sweep = 4 * planes * plane * members >= self.cells_for_a_sweep
            && plane >= self.chunk
            && 5 * reach <= self.chunk;
        let updates = if is_worth_a_sweep {
            let plan = Plan { march: MARCH as u32, ..self.plan };
            let (runs, chunks) = (planes.div_ceil(MARCH), plane.div_ceil(self.chunk));
            let sweep = include_str!("../../../../shaders/yee_sweep.wgsl");
            [
                self.pass(sweep, plan, self.chunk, [runs * chunks * self.chunk, members]),
                plain(Field::Electric, plan, runs * (plane + (MARCH - 1) * chunks * reach)),
            ]
        } else {
            [Field::Magnetic, Field::Electric].map(|field| plain(field, self.plan, planes * plane))
        };
        Ok(updates.into_iter().chain(self.watch(members)).collect())
    }
}
