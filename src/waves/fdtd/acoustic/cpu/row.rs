//! The arithmetic of an acoustic step for one row, in vectors along z.

use std::ops::Range;

use super::column::{Column, Stride, opaque, opaque_number};
use super::wide::Wide;
use crate::runtime::simd::{Lanes, prefetch};
use crate::waves::fdtd::acoustic::stencil::{REACH, Stencil};

/// Copies of all that a row's loop needs, which no store can be taken to change.
pub struct Row<S, const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize> {
    pub simd: S,
    pub stencil: Stencil,
    pub weights: [f32; 3],
    pub centre_weight: f32,
    pub strides: [Stride; 3],
    /// The row's place in the four that follow.
    pub cell: usize,
    pub now: *const f32,
    pub next: *mut f32,
    pub stiffness: *const f32,
    pub roots: [*const f32; 3],
    pub memory: [*mut f32; 3],
    pub memory_apart: [usize; 3],
    pub factors: [*const f32; 3],
    pub factors_apart: usize,
    /// How far off lies the plane that the stencil has reached last.
    pub leading: isize,
    /// How far on lies what is to be fetched into the cache meanwhile.
    pub ahead: isize,
    pub memory_ahead: [isize; 3],
}

impl<S: Lanes, const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize>
    Row<S, IS_3D, HAS_DENSITY, RADIUS>
{
    /// Updates the row as if there were no PML, and gives back `probe`, which stays zero unless a cell is not finite.
    ///
    /// # Safety
    /// The buffers are padded as `Rows` pads them, and `end` is within the row's last cache line.
    #[inline(always)]
    pub unsafe fn advance(&self, end: usize, mut probe: S::f32s) -> S::f32s {
        let simd = self.simd;
        let mut cell = self.cell;
        while cell < self.cell + end {
            let now = opaque(self.now.wrapping_add(cell));
            let (next, stiffness) = (self.next.wrapping_add(cell), self.stiffness.wrapping_add(cell));
            if IS_3D {
                prefetch(now.wrapping_offset(self.leading + self.ahead));
                prefetch(next.wrapping_offset(self.ahead));
                prefetch(stiffness.wrapping_offset(self.ahead));
            }
            // SAFETY: the caller's promise.
            unsafe {
                let sum = if HAS_DENSITY { self.by_axes(now, cell) } else { self.by_distances(now) };
                let centre = Wide::read(simd, now);
                let coasting = centre + (centre - Wide::read(simd, next));
                let result = sum.mul_add(Wide::read(simd, stiffness), coasting);
                result.write(next);
                probe = result.probed(probe);
            }
            cell += Wide::<S>::COUNT;
        }
        probe
    }

    #[inline(always)]
    fn column<const AXIS: usize>(&self, centre: *const f32) -> Column {
        if AXIS == 2 { Column::along_row(centre) } else { Column::new(centre, self.strides[AXIS]) }
    }

    /// The whole operator.
    #[inline(always)]
    unsafe fn by_axes(&self, now: *const f32, cell: usize) -> Wide<S> {
        // SAFETY: as for `advance`.
        unsafe {
            let y = if IS_3D { self.along::<1>(now, cell).1 } else { Wide::splat(self.simd, 0.0) };
            self.weighed(self.along::<0>(now, cell).1, y, self.along::<2>(now, cell).1)
        }
    }

    /// The same without density. Cells at one distance share a coefficient, which leaves fewer values to hold.
    #[inline(always)]
    unsafe fn by_distances(&self, now: *const f32) -> Wide<S> {
        let simd = self.simd;
        let (x, y, z) = (self.column::<0>(now), self.column::<1>(now), self.column::<2>(now));
        // SAFETY: as for `advance`.
        unsafe {
            let mut sum = Wide::read(simd, now) * Wide::splat(simd, self.centre_weight);
            for away in 1..RADIUS as isize + 1 {
                let pair =
                    |column: Column| Wide::read(simd, column.at(-away)) + Wide::read(simd, column.at(away));
                let ring = self.weighed(pair(x), if IS_3D { pair(y) } else { sum }, pair(z));
                sum = ring.mul_add(Wide::splat(simd, self.stencil.second[away as usize]), sum);
            }
            sum
        }
    }

    #[inline(always)]
    fn weighed(&self, x: Wide<S>, y: Wide<S>, z: Wide<S>) -> Wide<S> {
        let sum = if IS_3D { y.mul_add(Wide::splat(self.simd, self.weights[1]), z) } else { z };
        x.mul_add(Wide::splat(self.simd, self.weights[0]), sum)
    }

    /// The flux that enters a cell along an axis, and that axis's term of the operator.
    #[inline(always)]
    unsafe fn along<const AXIS: usize>(&self, now: *const f32, cell: usize) -> (Wide<S>, Wide<S>) {
        let (simd, Stencil { second, slope, spread, .. }) = (self.simd, &self.stencil);
        // SAFETY: as for `advance`. A face has the place of the cell before it.
        let near = |column: Column, away: isize| unsafe { Wide::read(simd, column.at(away)) };
        let now = self.column::<AXIS>(now);
        let (entering, mut term);
        if HAS_DENSITY {
            let roots = self.column::<AXIS>(opaque(self.roots[AXIS].wrapping_add(cell)));
            let mut fluxes = [Wide::splat(simd, 0.0); 2];
            for face in -(REACH as isize)..REACH as isize {
                let difference = near(roots, face) * (near(now, face + 1) - near(now, face));
                for (flux, own) in fluxes.iter_mut().zip([-1, 0]) {
                    if let Some(&weight) = spread.get(face.abs_diff(own)) {
                        *flux = difference.mul_add(Wide::splat(simd, weight), *flux);
                    }
                }
            }
            entering = near(roots, -1) * fluxes[0];
            term = near(roots, 0) * fluxes[1] - entering;
        } else {
            let (mut inner, mut sum) = (near(now, 0), Wide::splat(simd, 0.0));
            term = inner * Wide::splat(simd, second[0]);
            for away in 1..RADIUS + 1 {
                let (before, after) = (near(now, -(away as isize)), near(now, away as isize));
                term = (before + after).mul_add(Wide::splat(simd, second[away]), term);
                (sum, inner) = ((inner - before).mul_add(Wide::splat(simd, slope[away - 1]), sum), after);
            }
            entering = sum;
        }
        (entering, term)
    }

    /// Adds what the PML across one axis does to cells that have been advanced.
    ///
    /// # Safety
    /// As for `advance`, and the cells have memory along the axis.
    #[inline(always)]
    pub unsafe fn absorb<const AXIS: usize>(&self, cells: Range<usize>) {
        let simd = self.simd;
        let mut k = cells.start;
        while k < cells.end {
            let cell = opaque_number(self.cell + k);
            // SAFETY: the caller's promise.
            unsafe {
                let (entering, term) = self.along::<AXIS>(opaque(self.now.add(cell)), cell);
                let kept = opaque(self.memory[AXIS].wrapping_add(k)).cast_mut();
                let change = self.remember::<AXIS>(kept, 1, k, entering + term)
                    - self.remember::<AXIS>(kept, 0, k, entering);
                let mut added = change + self.remember::<AXIS>(kept, 2, k, term + change);
                if AXIS != 2 {
                    added = added * Wide::splat(simd, self.weights[AXIS]);
                }
                let (stiffness, next) = (Wide::read(simd, self.stiffness.add(cell)), self.next.add(cell));
                added.mul_add(stiffness, Wide::read(simd, next)).write(next);
            }
            k += Wide::<S>::COUNT;
        }
    }

    /// Advances one of the memories of cell `k`, of which `first` is the first, and gives it.
    #[inline(always)]
    unsafe fn remember<const AXIS: usize>(
        &self,
        first: *mut f32,
        memory: usize,
        k: usize,
        input: Wide<S>,
    ) -> Wide<S> {
        let simd = self.simd;
        let kept = first.wrapping_add(memory * self.memory_apart[AXIS]);
        if IS_3D {
            prefetch(kept.wrapping_offset(self.memory_ahead[AXIS]));
        }
        // SAFETY: as for `advance`. The factors have room for a whole row.
        unsafe {
            let decay = self.factors[AXIS].add(2 * memory * self.factors_apart);
            let gain = decay.add(self.factors_apart);
            let (decay, gain) = match AXIS {
                2 => (Wide::read(simd, decay.add(k)), Wide::read(simd, gain.add(k))),
                _ => (Wide::splat(simd, *decay), Wide::splat(simd, *gain)),
            };
            let value = decay.mul_add(Wide::read(simd, kept), gain * input);
            value.write(kept);
            value
        }
    }
}
