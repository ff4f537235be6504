//! A step on a GPU: a pass over the general elements, if there are any, and one with a workgroup for each patch.

use super::tables::{Format, Tables};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::waves::scheme::{Outline, Pass, Resident, Slot};

/// As in fem_general.wgsl.
const BLOCKS_A_GROUP: usize = 8;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Sizes {
    patches: u32,
    first_link: u32,
    blocks: u32,
    /// Of one run's field, its general elements' state, and their forces.
    floats: [u32; 3],
}

pub struct OnGpu {
    format: Format,
    sizes: Sizes,
    of_patches: [Slot; 3],
    of_generals: [Slot; 2],
}

impl OnGpu {
    pub fn new(runtime: &Runtime, gpu: &Gpu, tables: &Tables, outline: &Outline) -> Result<Self> {
        let patches: &[u32] = bytemuck::cast_slice(&tables.patches);
        let of_patches = [
            gpu.send(runtime, &[patches, &tables.links].concat())?,
            gpu.send(runtime, tables.elements.as_flattened().as_flattened())?,
            gpu.send(runtime, &tables.scales)?,
        ];
        let of_generals = [gpu.send(runtime, &tables.general_nodes)?, gpu.send(runtime, &tables.generals)?];
        let sizes = Sizes {
            patches: tables.patches.len() as u32,
            first_link: patches.len() as u32,
            blocks: tables.blocks() as u32,
            floats: [1, 2, 3].map(|buffer| outline.buffers[buffer] as u32),
        };
        Ok(Self {
            format: tables.format,
            sizes,
            of_patches: of_patches.map(Slot::Fixed),
            of_generals: of_generals.map(Slot::Fixed),
        })
    }

    fn source(&self, shader: &str) -> String {
        let constants = [
            ("NODES", self.format.order.nodes()),
            ("POINTS", self.format.order.points().len()),
            ("FILTERS", self.format.filters()),
            ("TABLE_ROWS", self.format.table_rows()),
            ("STATE_ROWS", self.format.state_rows()),
        ];
        let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
        format!("{constants}{}{shader}", include_str!("../../../shaders/fem_layout.wgsl"))
    }
}

// SAFETY: `patches::grow` keeps each patch within the shader's workgroup arrays, and every other index is read from
// tables that were made for these buffers. Each loop is bounded by a patch's counts.
unsafe impl Resident for OnGpu {
    fn passes(&self, _: usize, members: usize) -> Result<Vec<Pass>> {
        let [now, next, memory, forces] = [0, 1, 2, 3].map(Slot::State);
        let pass = |shader, groups, inputs, outputs| {
            let [x, y, _] = grid(groups);
            let uniform = bytemuck::bytes_of(&self.sizes).to_vec();
            Pass { source: self.source(shader), uniform, inputs, outputs, groups: [x, y, members as u32] }
        };
        let generals = pass(
            include_str!("../../../shaders/fem_general.wgsl"),
            (self.sizes.blocks as usize).div_ceil(BLOCKS_A_GROUP),
            [&self.of_generals[..], std::slice::from_ref(&now)].concat(),
            vec![memory, forces.clone()],
        );
        let patches = pass(
            include_str!("../../../shaders/fem.wgsl"),
            self.sizes.patches as usize,
            [&self.of_patches[..], &[forces, now]].concat(),
            vec![next, Slot::Alarm],
        );
        Ok(if self.sizes.blocks > 0 { vec![generals, patches] } else { vec![patches] })
    }
}
