//! Two acoustic steps in one sweep, for a grid that memory would hold back.
//!
//! The second follows the first by `REACH` planes and rows. It then has all that it reads, and overwrites nothing
//! that the first has yet to read. Between two threads' slabs it leaves a seam, which is done afterwards.
//!
//! Seams are slow, so a thread has one slab. Cores may differ in speed, so two threads start from the ends of
//! their planes, and each keeps those that it reaches first.

use std::ops::Range;
use std::sync::Mutex;

use super::tile::{Fields, Tile};
use super::{blocks, sweep};
use crate::runtime::lock;
use crate::runtime::simd::Vectors;
use crate::waves::cores::Cores;
use crate::waves::fdtd::acoustic::Step;
use crate::waves::fdtd::acoustic::stencil::REACH;
use crate::waves::scheme::Sources;

/// The planes of a slab that its two seams take.
const THINNEST: usize = 2 * REACH;

/// `sources` are added after the first step. It does nothing where one step at a time is as quick.
pub fn update_twice(
    step: &Step,
    buffers: &mut [&mut [f32]],
    sources: Sources,
    cores: Cores,
) -> Option<[bool; 2]> {
    let ([nx, ny, _], threads) = (step.rows.size, cores.threads);
    if nx / threads < THINNEST || step.rows.length / threads < step.tuning.large_share {
        return None;
    }
    let fields = Fields::new(step, buffers);
    let border = |thread: usize| thread.min(threads) * nx / threads;
    let spare = |first: usize| border(first + 2) - border(first) - THINNEST * (threads - first).min(2);
    let spares: Vec<_> = (0..threads).step_by(2).map(|first| Mutex::new(spare(first))).collect();
    let (seams, is_first_finite) = (Mutex::new(Vec::new()), Mutex::new(true));
    let is_inside_finite = cores.all((0..threads).collect(), |thread| {
        let is_descending = thread % 2 == 1;
        let start = if is_descending { nx - border(thread + 1) } else { border(thread) };
        let mut slab =
            Slab { step, fields, is_descending, planes: start..start + THINNEST, spare: &spares[thread / 2] };
        // SAFETY: no two slabs share a plane.
        let [first, second] = unsafe { slab.sweep(sources, cores.vectors) };
        *lock(&is_first_finite) &= first;
        if !is_descending {
            lock(&seams)
                .extend([start, slab.planes.end].into_iter().filter(|plane| ![0, nx].contains(plane)));
        }
        second
    });
    // In halves, as two threads have only one.
    let halves = |&plane: &usize| [0..ny / 2, ny / 2..ny].map(|rows| (plane - REACH..plane + REACH, rows));
    let seams = lock(&seams).iter().flat_map(halves).collect();
    // SAFETY: a slab is as thick as its two seams.
    let are_seams_finite = unsafe { sweep(step, fields.a_step_on(), seams, cores) };
    Some([*lock(&is_first_finite), is_inside_finite && are_seams_finite])
}

struct Slab<'a> {
    step: &'a Step,
    fields: Fields<'a>,
    /// Then its planes are counted from the grid's last.
    is_descending: bool,
    planes: Range<usize>,
    /// The planes after those that are nobody's yet.
    spare: &'a Mutex<usize>,
}

impl Slab<'_> {
    /// One step of all the planes, and a second of those that no other slab's first step reads.
    ///
    /// # Safety
    /// Other threads use the fields only in this way, each for a slab of its own.
    unsafe fn sweep(&mut self, sources: Sources, vectors: Vectors) -> [bool; 2] {
        let Self { step, fields, .. } = *self;
        let [nx, ny, _] = step.rows.size;
        let behind = |cell: usize, end: usize| if cell == end { end } else { cell.saturating_sub(REACH) };
        let inside = if self.planes.start == 0 { 0 } else { self.planes.start + REACH };
        let mut is_finite = [true; 2];
        for rows in blocks(step, 0..ny, step.tuning.block / 2) {
            let deep = step.tuning.tile.div_ceil(rows.len() * step.rows.stride[1]);
            let mut start = self.planes.start;
            while let Some(end) = self.reach(start, deep) {
                let first = self.tile(fields, [start, end], rows.clone());
                let later = [start, end].map(|i| behind(i, nx).max(inside));
                let second =
                    self.tile(fields.a_step_on(), later, behind(rows.start, ny)..behind(rows.end, ny));
                let planes = first.planes.clone();
                // SAFETY: of `next`, a slab uses its own planes alone. Of `now`, it writes those that no other reads.
                unsafe {
                    is_finite[0] &= first.update(vectors);
                    for i in planes {
                        // A row begins with its image in a free surface.
                        let [from, to] = [rows.start, rows.end].map(|j| step.rows.index([i, j, 0]) - REACH);
                        sources(from, std::slice::from_raw_parts_mut(fields.next.add(from), to - from));
                    }
                    is_finite[1] &= second.update(vectors);
                }
                start = end;
            }
        }
        is_finite
    }

    /// The end of up to `deep` planes from `start`, if the slab has any or can take some.
    fn reach(&mut self, start: usize, deep: usize) -> Option<usize> {
        if start == self.planes.end {
            let mut spare = lock(self.spare);
            let taken = deep.min(*spare);
            (*spare, self.planes.end) = (*spare - taken, start + taken);
        }
        (start < self.planes.end).then(|| self.planes.end.min(start + deep))
    }

    fn tile<'a>(&self, fields: Fields<'a>, [start, end]: [usize; 2], rows: Range<usize>) -> Tile<'a>
    where
        Self: 'a,
    {
        let Self { step, is_descending, .. } = *self;
        let nx = step.rows.size[0];
        let planes = if is_descending { nx - end..nx - start } else { start..end };
        Tile { step, fields, planes, rows, is_descending }
    }
}
