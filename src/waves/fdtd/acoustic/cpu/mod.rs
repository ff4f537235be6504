//! The order of an acoustic step on the CPU: slabs of planes for the threads, and blocks of rows for the cache.

mod column;
mod row;
mod tile;
mod twice;
mod wide;

use std::ops::Range;

pub use twice::update_twice;

use super::Step;
use super::stencil::REACH;
use crate::waves::cores::Cores;
use tile::{Fields, Tile};

/// A slab with fewer planes spends too long in reading its neighbours'.
const PLANES_A_SLAB: usize = 32;

/// Sizes in floats that suit the processor's caches.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// One plane of a block. Nine such, and the rows that stream past them, fit in 1 MiB, a core's own cache.
    pub block: usize,
    /// Two steps take turns at as many planes of a block as make this up, to repay the setting up.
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
    let [nx, ny, _] = step.rows.size;
    let each = if cores.threads == 1 { 1 } else { (nx / cores.threads / PLANES_A_SLAB).clamp(1, 4) };
    let count = (cores.threads * each).min(nx);
    let slabs = (0..count).map(|number| (number * nx / count..(number + 1) * nx / count, 0..ny));
    // SAFETY: no two slabs share a plane.
    unsafe { sweep(step, Fields::new(step, buffers), slabs.collect(), cores) }
}

/// One step of some parts of the grid, side by side. Each is some planes, and the same rows of each.
///
/// # Safety
/// The parts do not overlap, and no other thread uses the fields.
unsafe fn sweep(step: &Step, fields: Fields, parts: Vec<(Range<usize>, Range<usize>)>, cores: Cores) -> bool {
    cores.all(parts, |(planes, rows)| {
        blocks(step, rows, step.tuning.block).fold(true, |is_finite, rows| {
            let tile = Tile { step, fields, planes: planes.clone(), rows, is_descending: false };
            // SAFETY: each thread writes its own part of `next`, and none writes `now`.
            is_finite & unsafe { tile.update(cores.vectors) }
        })
    })
}

/// Even shares of some rows, each of at most about `floats` in a plane.
fn blocks(step: &Step, rows: Range<usize>, floats: usize) -> impl Iterator<Item = Range<usize>> {
    let count = rows.len().div_ceil((floats / step.rows.stride[1]).max(2 * REACH));
    let start = move |number: usize| rows.start + number * rows.len() / count;
    (0..count).map(move |number| start(number)..start(number + 1))
}
