//! The order of an acoustic step on the CPU: slabs of planes for the threads, and blocks of rows for the cache.
//!
//! Memory holds a large grid back, so there two steps share a sweep. The second follows the first by `REACH` planes and
//! rows. It then has all that it reads, and overwrites nothing that the first has yet to read.

mod column;
mod row;
mod tile;
mod wide;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Step;
use super::stencil::REACH;
use crate::waves::cores::Cores;
use crate::waves::scheme::Sources;
use tile::{Fields, Tile};

/// A slab with fewer planes spends too long in reading its neighbours'.
const PLANES_A_SLAB: usize = 32;
/// The same for two steps, which leave seams between the slabs.
const PLANES_A_SLAB_TWICE: usize = 128;

/// Sizes in floats that suit the processor's caches.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// One plane of a block. Nine such, and the rows that stream past them, fit in 1 MiB, a core's own cache.
    pub block: usize,
    /// A tile is as many planes as make this up, to repay its setting up.
    pub tile: usize,
    /// A thread's share of a field, from which two steps in a sweep gain.
    pub large_share: usize,
}

impl Tuning {
    pub fn for_this_processor() -> Self {
        let usual = Self { block: 20 << 10, tile: 8 << 10, large_share: 1 << 20 };
        // AMD's shared cache is nearly as quick as a core's own, so there longer runs of memory gain more.
        #[cfg(target_arch = "x86_64")]
        if std::arch::x86_64::__cpuid(0).ebx.to_le_bytes() == *b"Auth" {
            return Self { block: 72 << 10, ..usual };
        }
        usual
    }
}

/// Replaces the pressure a step ago with that a step on, and says whether it is finite.
pub fn update(step: &Step, buffers: &mut [&mut [f32]], cores: Cores) -> bool {
    let (fields, ny) = (Fields::new(step, buffers), step.rows.size[1]);
    let parts = slabs(step, cores, PLANES_A_SLAB).into_iter().map(|slab| (slab, 0..ny));
    // SAFETY: no two slabs share a plane.
    unsafe { sweep(step, fields, parts.collect(), cores) }
}

/// Two steps, with `sources` after the first. It does nothing where one step at a time is as quick.
pub fn update_twice(
    step: &Step,
    buffers: &mut [&mut [f32]],
    sources: Sources,
    cores: Cores,
) -> Option<[bool; 2]> {
    let [nx, ny, _] = step.rows.size;
    if nx / cores.threads < 2 * REACH || step.rows.length / cores.threads < step.tuning.large_share {
        return None;
    }
    let (fields, slabs) = (Fields::new(step, buffers), slabs(step, cores, PLANES_A_SLAB_TWICE));
    let is_first_finite = AtomicBool::new(true);
    let is_inside_finite = cores.all(slabs.clone(), |slab| {
        // SAFETY: no two slabs share a plane, and the other threads do the same.
        let [first, second] = unsafe { sweep_twice(step, fields, slab, sources, cores) };
        is_first_finite.fetch_and(first, Ordering::Relaxed);
        second
    });
    // In halves, as two threads have only one seam.
    let seams = slabs[1..]
        .iter()
        .flat_map(|slab| [0..ny / 2, ny / 2..ny].map(|rows| (slab.start - REACH..slab.start + REACH, rows)));
    // SAFETY: a slab is as thick as two seams take of it.
    let are_seams_finite = unsafe { sweep(step, fields.a_step_on(), seams.collect(), cores) };
    Some([is_first_finite.into_inner(), is_inside_finite && are_seams_finite])
}

/// The same number for each thread, and up to four if each then has so many `planes`.
fn slabs(step: &Step, cores: Cores, planes: usize) -> Vec<Range<usize>> {
    let nx = step.rows.size[0];
    let each = if cores.threads == 1 { 1 } else { (nx / cores.threads / planes).clamp(1, 4) };
    let count = (cores.threads * each).min(nx);
    (0..count).map(|number| number * nx / count..(number + 1) * nx / count).collect()
}

/// Some planes, and the same rows of each.
type Part = (Range<usize>, Range<usize>);

/// One step of some parts of the grid, side by side.
///
/// # Safety
/// The parts do not overlap, and no other thread uses the fields.
unsafe fn sweep(step: &Step, fields: Fields, parts: Vec<Part>, cores: Cores) -> bool {
    cores.all(parts, |part| {
        tiles(step, part, step.tuning.block).fold(true, |is_finite, (planes, rows)| {
            // SAFETY: each thread writes its own part of `next`, and none writes `now`.
            is_finite & unsafe { Tile { step, fields, planes, rows }.update(cores.vectors) }
        })
    })
}

/// One step of a slab, and a second of the planes that no other slab's first step reads.
///
/// # Safety
/// Other threads use the fields only in this way, each for a slab of its own.
unsafe fn sweep_twice(
    step: &Step,
    fields: Fields,
    slab: Range<usize>,
    sources: Sources,
    cores: Cores,
) -> [bool; 2] {
    let [nx, ny, _] = step.rows.size;
    let behind = |cell: usize, end: usize| if cell == end { end } else { cell.saturating_sub(REACH) };
    let inside = if slab.start == 0 { 0 } else { slab.start + REACH }..behind(slab.end, nx);
    let mut is_finite = [true; 2];
    for (planes, rows) in tiles(step, (slab.clone(), 0..ny), step.tuning.block / 2) {
        let [start, end] = [planes.start, planes.end].map(|i| behind(i, nx).clamp(inside.start, inside.end));
        let later_rows = behind(rows.start, ny)..behind(rows.end, ny);
        let first = Tile { step, fields, planes: planes.clone(), rows: rows.clone() };
        let second = Tile { step, fields: fields.a_step_on(), planes: start..end, rows: later_rows };
        // SAFETY: of `next`, a slab uses its own planes alone. Of `now`, it writes those that no other reads.
        unsafe {
            is_finite[0] &= first.update(cores.vectors);
            for i in planes {
                // A row begins with its image in a free surface.
                let [start, end] = [rows.start, rows.end].map(|j| step.rows.index([i, j, 0]) - REACH);
                sources(start, std::slice::from_raw_parts_mut(fields.next.add(start), end - start));
            }
            is_finite[1] &= second.update(cores.vectors);
        }
    }
    is_finite
}

/// A part's tiles, along x in one block of rows after another. A plane of a block has at most about `block` floats.
fn tiles(step: &Step, (planes, rows): Part, block: usize) -> impl Iterator<Item = Part> {
    let (row, tile) = (step.rows.stride[1], step.tuning.tile);
    let blocks = rows.len().div_ceil((block / row).max(2 * REACH));
    (0..blocks).flat_map(move |number| {
        let [first, last] = [number, number + 1].map(|number| rows.start + number * rows.len() / blocks);
        let (deep, end) = (tile.div_ceil((last - first) * row), planes.end);
        planes.clone().step_by(deep).map(move |plane| (plane..end.min(plane + deep), first..last))
    })
}
