//! An acoustic step on a GPU. The grid's sizes are constants of the shader, so that its addresses need no arithmetic.

use std::sync::Arc;

use super::Step;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};
use crate::waves::scheme::{Pass, Resident, Slot};

/// Threads that keep a large GPU busy. With more than this to hand, each takes a longer run of planes.
const ENOUGH_THREADS: usize = 1 << 18;
const LONGEST_RUN: usize = 6;
const THREADS: usize = 128;

pub struct OnGpu {
    /// The shader's constants, but for those that depend on how many runs there are.
    constants: String,
    /// Vectors along each axis.
    size: [usize; 3],
    /// The stiffness, and the faces' roots along each axis.
    materials: Vec<Buffer>,
}

impl OnGpu {
    pub fn new(runtime: &Runtime, gpu: &Arc<Gpu>, step: &Step) -> Result<Self> {
        let stiffness = gpu.send(runtime, &step.stiffness)?;
        let roots =
            step.face_roots.iter().map(|roots| gpu.send(runtime, roots)).collect::<Result<Vec<_>>>()?;
        // A binding that the shader does not read may be any buffer.
        let root =
            |axis: usize| roots.get(if step.is_3d { axis } else { axis / 2 }).unwrap_or(&stiffness).clone();
        let materials = vec![stiffness.clone(), root(0), root(1), root(2)];

        let (rows, absorber) = (&step.rows, &step.absorber);
        let size = [rows.size[0], rows.size[1], rows.size[2].div_ceil(4)];
        let in_vectors = |cells: [usize; 3]| [cells[0], cells[1], cells[2] / 4];
        let layers = absorber.layers.each_ref();
        let mut clear_from = layers.map(|layers| layers.clear.start);
        clear_from[2] += 3;
        let mut clear_to = layers.map(|layers| layers.clear.end);
        clear_to[2] += if clear_to[2] == rows.size[2] { 3 } else { 0 };
        let triples = [
            ("SIZE", size),
            ("STRIDE", rows.stride.map(|floats| floats.div_ceil(4))),
            ("CLEAR_FROM", in_vectors(clear_from)),
            ("CLEAR_TO", in_vectors(clear_to)),
            ("SKIPPED_FROM", in_vectors(layers.map(|layers| layers.skipped.start))),
            ("SKIPPED", in_vectors(layers.map(|layers| layers.skipped.len()))),
            ("KEPT", in_vectors(layers.map(|layers| layers.kept))),
            ("MEMORY_START", layers.map(|layers| layers.start / 4)),
        ];
        let vectors = [
            ("FIRST", rows.index([0; 3])),
            ("LENGTH", rows.length),
            ("MEMORY_ROW", absorber.row),
            ("MEMORY_LENGTH", absorber.length),
            ("FACTOR_STRIDE", absorber.factor_stride),
        ];
        let switches = [
            ("IS_3D", step.is_3d),
            ("HAS_DENSITY", !roots.is_empty()),
            ("HAS_FREE_SURFACE", step.has_free_surface),
        ];
        let stencil = &step.stencil;
        let weights: [(_, &[f32]); 4] = [
            ("SECOND", &stencil.second),
            ("SLOPE", &stencil.slope),
            ("SPREAD", &stencil.spread),
            ("WEIGHT", &step.weights),
        ];
        let listed =
            |values: &[f32]| values.iter().map(|value| format!("{value:e}f")).collect::<Vec<_>>().join(", ");
        let constants = [
            triples.map(triple).concat(),
            vectors.map(|(name, floats)| format!("const {name} = {}u;\n", floats / 4)).concat(),
            switches.map(|(name, is_on)| format!("const {name} = {is_on};\n")).concat(),
            weights.map(|(name, values)| format!("const {name} = array({});\n", listed(values))).concat(),
            format!("const RADIUS = {}u;\n", stencil.radius),
        ];
        Ok(Self { constants: constants.concat(), size, materials })
    }
}

fn triple((name, [x, y, z]): (&str, [usize; 3])) -> String {
    format!("const {name} = vec3u({x}, {y}, {z});\n")
}

// SAFETY: a thread starts within the grid and reaches no further than `Rows` pads it, or the absorber has memory.
unsafe impl Resident for OnGpu {
    fn passes(&self, _: usize, members: usize) -> Result<Vec<Pass>> {
        let [nx, ny, nz] = self.size;
        let along = nz.next_power_of_two().min(if ny > 1 { 16 } else { 32 });
        let across = (THREADS / along).min(ny.next_power_of_two());
        // In 2-D a workgroup is filled up with several runs, of which WebGPU allows 64.
        let deep = (THREADS / along / across).min(64);
        let run = (members * nx * ny * nz / ENOUGH_THREADS).clamp(1, LONGEST_RUN);
        let shape = triple(("GROUP", [along, across, deep]))
            + format!("const RUN = {run}u;\nconst IS_ALONE = {};\n", members == 1).as_str();
        let groups = [nz.div_ceil(along) * ny.div_ceil(across), nx.div_ceil(run * deep), members];
        Ok(vec![Pass {
            source: [&self.constants, &shape, include_str!("../../../../shaders/acoustic.wgsl")].concat(),
            uniform: Vec::new(),
            inputs: [Slot::State(0)]
                .into_iter()
                .chain(self.materials.iter().cloned().map(Slot::Fixed))
                .collect(),
            outputs: vec![Slot::State(1), Slot::State(2), Slot::Alarm],
            groups: groups.map(|groups| groups as u32),
        }])
    }
}
