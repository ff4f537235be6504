//! Casts rays through one slab of the cube after another, from the nearest, in bands of rows.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::rays::{ABSENT, BRIGHTEST, CODES, Casting, FLAT, LEAST, MISSING, MOST, MOST_STEPS, OPAQUE, Rays};
use crate::array::Array;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};

const THREADS: usize = 256;
/// The side of a workgroup, in pixels.
const TILE: usize = 8;
/// So many samples in one dispatch take a weak GPU a fraction of a second.
const MOST_SAMPLES: f64 = 2e8;
/// A larger slab would gain nothing, and its voxels are a second copy of it.
const LARGEST_SLAB: u64 = 1 << 30;
/// The planes of a slab beyond one for each cell: the far side of the last cell, and one at each end for gradients.
const HALO: usize = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pass {
    rays: Rays,
    first_row: u32,
    rows: u32,
    first_plane: u32,
    first: u32,
    end: u32,
    is_nearest: u32,
    unused: [u32; 3],
}

fn with_constants(shader: &str) -> String {
    format!(
        "const LEAST = {LEAST}f;\nconst MOST = {MOST}f;\nconst CODES = {CODES}f;\nconst BRIGHTEST = {BRIGHTEST}f;\n\
         const FLAT = {FLAT}f;\nconst MISSING = {MISSING}u;\nconst ABSENT = {ABSENT}u;\nconst OPAQUE = {OPAQUE}f;\n\
         const MOST_STEPS = {MOST_STEPS}f;\n{shader}"
    )
}

impl Casting {
    pub(super) fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, cube: &Array) -> Result<Vec<[f32; 4]>> {
        let (planes, width, height) = (cube.shape()[0], self.rays.width as usize, self.rays.height as usize);
        let limit = gpu.binding_limit().min(LARGEST_SLAB) as usize;
        let cells = match limit / (cube.bytes() / planes) {
            fitting if fitting >= planes => planes,
            fitting if fitting > HALO && size_of_val(&self.table[..]) <= limit => fitting - HALO,
            _ => return Err(Error::beyond_gpu("one binding cannot hold a slab of this cube")),
        };
        let pack = || with_constants(include_str!("../../../shaders/volume_pack.wgsl"));
        // SAFETY: a thread past the last sample returns, and neighbours are taken only within the slab.
        let pack = unsafe { gpu.shader("volume pack", 1, 1, pack) }?;
        let cast = || with_constants(include_str!("../../../shaders/volume.wgsl"));
        // SAFETY: cells outside the slab are never read, levels are below 256, and a ray has a bounded length.
        let cast = unsafe { gpu.shader("volume", 2, 2, cast) }?;
        let table = gpu.send(runtime, &self.table)?;

        let rows = ((MOST_SAMPLES / self.steps) as usize / width).next_multiple_of(TILE).max(TILE);
        let rows = rows.min(limit / (16 * width)).clamp(1, height);
        let band = |first_row: usize| {
            let rows = rows.min(height - first_row);
            let count = (rows * width) as u64;
            Ok((first_row, rows, gpu.allocate(16 * count)?, gpu.allocate(4 * count)?))
        };
        let bands = (0..height).step_by(rows).map(band).collect::<Result<Vec<_>>>()?;
        let mut slabs: Vec<usize> = (0..planes - 1).step_by(cells).collect();
        if self.rays.step[0] < 0.0 {
            slabs.reverse();
        }
        for (number, first) in slabs.into_iter().enumerate() {
            let (first_plane, end) = (first.saturating_sub(1), first + cells);
            let slab = cube.part(0, first_plane..planes.min(end + 2));
            let (samples, voxels) = (slab.buffer(runtime, gpu)?, gpu.allocate(slab.bytes() as u64)?);
            let mut packing = self.packing;
            packing.shape[0] = slab.shape()[0] as u32;
            let groups = grid(slab.count().div_ceil(THREADS));
            gpu.dispatch(runtime, &pack, bytemuck::bytes_of(&packing), &[&samples, &voxels], groups)?;
            for (first_row, rows, pixels, progress) in &bands {
                runtime.check_interrupt()?;
                let pass = Pass {
                    rays: self.rays,
                    first_row: *first_row as u32,
                    rows: *rows as u32,
                    first_plane: first_plane as u32,
                    first: first as u32,
                    end: end as u32,
                    is_nearest: (number == 0).into(),
                    unused: [0; 3],
                };
                let groups = [width, *rows, 1].map(|side| side.div_ceil(TILE) as u32);
                gpu.dispatch(
                    runtime,
                    &cast,
                    bytemuck::bytes_of(&pass),
                    &[&voxels, &table, pixels, progress],
                    groups,
                )?;
                // A driver times a whole submission, so each band goes by itself.
                gpu.expect_seconds(1.0);
                gpu.keep_busy()?;
            }
        }
        let mut picture = vec![[0.0; 4]; width * height];
        for (band, part) in bands.iter().zip(picture.chunks_mut(rows * width)) {
            gpu.fetch(runtime, &band.2, part)?;
        }
        Ok(picture)
    }
}
