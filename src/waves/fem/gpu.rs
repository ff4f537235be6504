//! A step on a GPU: one dispatch, with a workgroup for each patch.

use super::tables::{Format, Tables};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::waves::scheme::{Outline, Pass, Resident, Slot};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Sizes {
    patches: u32,
    field_floats: u32,
    memory_floats: u32,
    first_link: u32,
}

pub struct OnGpu {
    source: String,
    sizes: Sizes,
    tables: [Slot; 4],
}

impl OnGpu {
    pub fn new(runtime: &Runtime, gpu: &Gpu, tables: &Tables, outline: &Outline) -> Result<Self> {
        let patches: &[u32] = bytemuck::cast_slice(&tables.patches);
        let buffers = [
            gpu.send(runtime, &[patches, &tables.links].concat())?,
            gpu.send(runtime, tables.elements.as_flattened().as_flattened())?,
            gpu.send(runtime, &tables.scales)?,
            gpu.send(runtime, &tables.generals)?,
        ];
        let [patches, field_floats, memory_floats, first_link] =
            [tables.patches.len(), outline.buffers[0], outline.buffers[2], patches.len()]
                .map(|count| count as u32);
        let sizes = Sizes { patches, field_floats, memory_floats, first_link };
        Ok(Self { source: source(tables.format), sizes, tables: buffers.map(Slot::Fixed) })
    }
}

fn source(format: Format) -> String {
    let constants = [
        ("NODES", format.order.nodes()),
        ("POINTS", format.order.points().len()),
        ("FILTERS", format.filters()),
        ("TABLE_ROWS", format.table_rows()),
        ("STATE_ROWS", format.state_rows()),
    ];
    let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n"));
    constants.concat() + include_str!("../../../shaders/fem.wgsl")
}

// SAFETY: `patches::grow` keeps each patch within the shader's workgroup arrays, and every other index is read from
// tables that were made for these buffers. Each loop is bounded by a patch's counts.
unsafe impl Resident for OnGpu {
    fn passes(&self, _: usize, members: usize) -> Result<Vec<Pass>> {
        let [x, y, _] = grid(self.sizes.patches as usize);
        Ok(vec![Pass {
            source: self.source.clone(),
            uniform: bytemuck::bytes_of(&self.sizes).to_vec(),
            inputs: self.tables.iter().cloned().chain([Slot::State(0)]).collect(),
            outputs: vec![Slot::State(1), Slot::State(2), Slot::Alarm],
            groups: [x, y, members as u32],
        }])
    }
}
