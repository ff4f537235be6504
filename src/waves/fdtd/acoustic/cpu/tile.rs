//! Updates some rows of an acoustic grid on one core.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{null, null_mut};

use super::column::Stride;
use super::row::Row;
use super::wide::Wide;
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::waves::fdtd::acoustic::Step;
use crate::waves::fdtd::acoustic::absorber::{FACTORS, MEMORIES};
use crate::waves::fdtd::acoustic::stencil::REACH;

/// A run's buffers, of which each thread writes its own parts.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    now: *mut f32,
    pub next: *mut f32,
    memory: *mut f32,
    borrowed: PhantomData<&'a mut [f32]>,
}

// SAFETY: only unsafe code reaches the floats, and it keeps the threads apart.
unsafe impl Sync for Fields<'_> {}

impl<'a> Fields<'a> {
    pub fn new(step: &Step, buffers: &'a mut [&mut [f32]]) -> Self {
        let [now, next, memory] = buffers else { unreachable!("the outline has three buffers") };
        assert!([now.len(), next.len()] == [step.rows.length; 2] && memory.len() == step.absorber.length);
        let [now, next, memory] = [now, next, memory].map(|buffer| buffer.as_mut_ptr());
        Self { now, next, memory, borrowed: PhantomData }
    }

    pub fn a_step_on(self) -> Self {
        Self { now: self.next, next: self.now, ..self }
    }
}

/// The same rows of a few planes.
pub struct Tile<'a> {
    pub step: &'a Step,
    pub fields: Fields<'a>,
    pub planes: Range<usize>,
    pub rows: Range<usize>,
    /// Whether the planes are taken from the last, and those before them come next.
    pub is_descending: bool,
}

impl Tile<'_> {
    /// Replaces the pressure a step ago, in `next`, with that a step on, and says whether that is finite.
    ///
    /// # Safety
    /// The fields are the step's. No other thread uses these cells of `next`, or writes `now` within `REACH` of them.
    pub unsafe fn update(self, vectors: Vectors) -> bool {
        let (step, mut is_finite) = (self.step, false);
        assert!(self.planes.end <= step.rows.size[0] && self.rows.end <= step.rows.size[1]);
        let done = &mut is_finite;
        match (step.is_3d, step.face_roots.is_empty(), step.stencil.radius) {
            (false, false, _) => vectors.run(Sweep::<false, true, REACH>(self, done)),
            (false, true, 1) => vectors.run(Sweep::<false, false, 1>(self, done)),
            (false, true, 2) => vectors.run(Sweep::<false, false, 2>(self, done)),
            (false, true, _) => vectors.run(Sweep::<false, false, REACH>(self, done)),
            (true, false, _) => vectors.run(Sweep::<true, true, REACH>(self, done)),
            (true, true, 1) => vectors.run(Sweep::<true, false, 1>(self, done)),
            (true, true, 2) => vectors.run(Sweep::<true, false, 2>(self, done)),
            (true, true, _) => vectors.run(Sweep::<true, false, REACH>(self, done)),
        }
        is_finite
    }
}

struct Sweep<'a, const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize>(Tile<'a>, &'a mut bool);

impl<const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize> Kernel
    for Sweep<'_, IS_3D, HAS_DENSITY, RADIUS>
{
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Tile { step, fields, planes, rows: Range { start: first, end: last }, is_descending } = self.0;
        let direction = if is_descending { -1 } else { 1 };
        let (rows, absorber) = (step.rows, &step.absorber);
        let ([_, ny, nz], [x, y, z]) = (rows.size, &absorber.layers);
        let end = nz.next_multiple_of(Wide::<S>::COUNT);
        let top = z.clear.start.next_multiple_of(Wide::<S>::COUNT);
        let bottom = if z.clear.end == nz {
            end
        } else {
            (z.clear.end / Wide::<S>::COUNT * Wide::<S>::COUNT).max(top)
        };
        let roots = |axis: usize| step.face_roots.get(if IS_3D { axis } else { axis / 2 });
        let factors = [0, 1, 2].map(|axis| &absorber.factors[axis * FACTORS * absorber.factor_stride..]);
        let mut row = Row::<S, IS_3D, HAS_DENSITY, RADIUS> {
            simd,
            stencil: step.stencil,
            weights: step.weights,
            centre_weight: step.centre_weight,
            strides: rows.stride.map(Stride::new),
            cell: 0,
            now: fields.now,
            stiffness: step.stiffness[..rows.length].as_ptr(),
            roots: [0, 1, 2].map(|axis| roots(axis).map_or(null(), |roots| roots.as_ptr())),
            next: fields.next,
            memory: [null_mut(); 3],
            memory_apart: [absorber.row, absorber.row, z.kept],
            factors: factors.map(<[f32]>::as_ptr),
            factors_apart: absorber.factor_stride,
            leading: direction * (RADIUS * rows.stride[0]) as isize,
            ahead: 0,
            memory_ahead: [0; 3],
        };
        let (width, in_z) = (MEMORIES * absorber.row, MEMORIES * z.kept);
        let (mut probe, rows_a_plane) = (simd.splat_f32s(0.0), rows.stride[0] / rows.stride[1]);
        for number in 0..planes.len() {
            let i = if is_descending { planes.end - 1 - number } else { planes.start + number };
            row.factors[0] = factors[0][i..].as_ptr();
            for j in first..last {
                // The next row is fetched meanwhile. After the last, that is the first in the next plane.
                let ahead = |rows_a_plane: usize, floats: usize| {
                    let back = (last - first - 1) as isize;
                    floats as isize * if j + 1 < last { 1 } else { direction * rows_a_plane as isize - back }
                };
                row.ahead = ahead(rows_a_plane, rows.stride[1]);
                row.cell = rows.index([i, j, 0]);
                // SAFETY: the promise to `update`. The row's memory is set for each axis whose layers it is in.
                unsafe {
                    probe = row.advance(end, probe);
                    if !x.clear.contains(&i) {
                        row.memory[0] = fields.memory.add(x.start + (x.slot(i) * ny + j) * width);
                        row.memory_ahead[0] = ahead(ny, width);
                        row.absorb::<0>(0..end);
                    }
                    if IS_3D && !y.clear.contains(&j) {
                        row.memory[1] = fields.memory.add(y.start + (i * y.kept + y.slot(j)) * width);
                        (row.memory_ahead[1], row.factors[1]) =
                            (ahead(y.kept, width), factors[1][j..].as_ptr());
                        row.absorb::<1>(0..end);
                    }
                    row.memory[2] = fields.memory.add(z.start + (i * ny + j) * in_z);
                    row.memory_ahead[2] = ahead(ny, in_z);
                    row.absorb::<2>(0..top);
                    row.memory[2] = row.memory[2].wrapping_sub(z.skipped.len());
                    row.absorb::<2>(bottom..end);
                    if step.has_free_surface {
                        let surface = fields.next.add(row.cell);
                        (1..REACH).for_each(|k| *surface.sub(k) = -*surface.add(k));
                    }
                }
            }
        }
        *self.1 = simd.reduce_sum_f32s(probe) == 0.0;
    }
}
