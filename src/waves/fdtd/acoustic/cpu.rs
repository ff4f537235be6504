//! An acoustic step on the CPU: vectors along z, in blocks of rows whose nine planes stay in a core's cache.

use std::ops::Range;

use super::Step;
use super::absorber::{FACTORS, MEMORIES};
use super::stencil::REACH;
use crate::runtime::simd::{Kernel, Lanes};
use crate::waves::cores::Cores;
use crate::waves::floats::LINE;

/// Floats of one plane of a block. Nine such, and the rows that stream past them, fit in 256 KiB.
const BLOCK: usize = 5 << 10;
/// A slab with fewer planes spends too long in reading its neighbours'.
const PLANES_A_SLAB: usize = 32;

/// Replaces the pressure a step ago, in `next`, with that a step on.
pub fn update(step: &Step, now: &[f32], next: &mut [f32], memory: &mut [f32], cores: Cores) -> bool {
    let (rows, absorber) = (&step.rows, &step.absorber);
    assert!(now.len() == rows.length && next.len() == rows.length);
    let [nx, ny, _] = rows.size;
    let [x, y, z] = &absorber.layers;
    let (mut across_x, rest) = memory.split_at_mut(y.start);
    let (mut across_y, mut across_z) = rest.split_at_mut(z.start - y.start);
    // Each slab has the padding before its first row.
    let mut next = &mut next[rows.index([0; 3]) - LINE..];
    let each = if cores.threads == 1 { 1 } else { (nx / cores.threads / PLANES_A_SLAB).clamp(1, 4) };
    let count = (cores.threads * each).min(nx);
    let slab = |number: usize| {
        let planes = number * nx / count..(number + 1) * nx / count;
        let memory = [
            (&mut across_x, (x.slot(planes.end) - x.slot(planes.start)) * ny * absorber.row),
            (&mut across_y, planes.len() * y.kept * absorber.row),
            (&mut across_z, planes.len() * ny * z.kept),
        ];
        let memory =
            memory.map(|(rest, cells)| rest.split_off_mut(..MEMORIES * cells).expect("the layers' size"));
        let next = next.split_off_mut(..planes.len() * rows.stride[0]).expect("the grid's size");
        Slab { step, planes, now, next, memory }
    };
    cores.all((0..count).map(slab).collect(), |slab| {
        let mut is_finite = false;
        let done = &mut is_finite;
        match (step.is_3d, step.face_roots.is_empty(), step.stencil.radius) {
            (false, false, _) => cores.vectors.run(Sweep::<false, true, REACH>(slab, done)),
            (false, true, 1) => cores.vectors.run(Sweep::<false, false, 1>(slab, done)),
            (false, true, 2) => cores.vectors.run(Sweep::<false, false, 2>(slab, done)),
            (false, true, _) => cores.vectors.run(Sweep::<false, false, REACH>(slab, done)),
            (true, false, _) => cores.vectors.run(Sweep::<true, true, REACH>(slab, done)),
            (true, true, 1) => cores.vectors.run(Sweep::<true, false, 1>(slab, done)),
            (true, true, 2) => cores.vectors.run(Sweep::<true, false, 2>(slab, done)),
            (true, true, _) => cores.vectors.run(Sweep::<true, false, REACH>(slab, done)),
        }
        is_finite
    })
}

/// The planes that one thread updates, and their parts of what it writes.
struct Slab<'a> {
    step: &'a Step,
    planes: Range<usize>,
    now: &'a [f32],
    next: &'a mut [f32],
    memory: [&'a mut [f32]; 3],
}

struct Sweep<'a, const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize>(Slab<'a>, &'a mut bool);

impl<const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize> Kernel
    for Sweep<'_, IS_3D, HAS_DENSITY, RADIUS>
{
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Slab { step, planes, now, next, memory: [across_x, across_y, across_z] } = self.0;
        let (rows, absorber) = (&step.rows, &step.absorber);
        let ([_, ny, nz], [x, y, z]) = (rows.size, &absorber.layers);
        let end = nz.next_multiple_of(S::COUNT);
        let top = z.clear.start.next_multiple_of(S::COUNT);
        let bottom = if z.clear.end == nz { end } else { (z.clear.end / S::COUNT * S::COUNT).max(top) };
        let block = ny.div_ceil(ny.div_ceil((BLOCK / rows.stride[1]).max(2 * REACH)));
        let mut probe = simd.splat_f32s(0.0);
        for first in (0..ny).step_by(block) {
            for i in planes.clone() {
                for j in first..ny.min(first + block) {
                    let (cell, plane, width) =
                        (rows.index([i, j, 0]), i - planes.start, MEMORIES * absorber.row);
                    let own = &mut next[plane * rows.stride[0] + j * rows.stride[1]..][..LINE + end];
                    let in_x = (x.slot(i) - x.slot(planes.start)) * ny + j;
                    let mut row = Row::<S, IS_3D, HAS_DENSITY, RADIUS> {
                        simd,
                        step,
                        now,
                        cell,
                        place: [i, j],
                        next: &mut own[LINE..],
                        across: [
                            if x.clear.contains(&i) {
                                &mut []
                            } else {
                                &mut across_x[in_x * width..][..width]
                            },
                            if y.clear.contains(&j) {
                                &mut []
                            } else {
                                &mut across_y[(plane * y.kept + y.slot(j)) * width..][..width]
                            },
                            &mut across_z[(plane * ny + j) * MEMORIES * z.kept..][..MEMORIES * z.kept],
                        ],
                    };
                    let is_clear = row.across[0].is_empty() && row.across[1].is_empty();
                    for (cells, is_in_z) in [(0..top, true), (top..bottom, false), (bottom..end, true)] {
                        probe = if is_clear && !is_in_z {
                            row.span::<false>(cells, false, probe)
                        } else {
                            row.span::<true>(cells, is_in_z, probe)
                        };
                    }
                    if step.has_free_surface {
                        (1..REACH).for_each(|k| own[LINE - k] = -own[LINE + k]);
                    }
                }
            }
        }
        *self.1 = simd.reduce_sum_f32s(probe) == 0.0;
    }
}

struct Row<'a, S, const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize> {
    simd: S,
    step: &'a Step,
    now: &'a [f32],
    /// The row's first cell in `now`.
    cell: usize,
    place: [usize; 2],
    next: &'a mut [f32],
    /// Its memory along each axis, empty outside that axis's layers.
    across: [&'a mut [f32]; 3],
}

impl<S: Lanes, const IS_3D: bool, const HAS_DENSITY: bool, const RADIUS: usize>
    Row<'_, S, IS_3D, HAS_DENSITY, RADIUS>
{
    /// Updates some cells, and gives back `probe`, which stays zero unless one of them is not finite.
    #[inline(always)]
    fn span<const ABSORBS: bool>(
        &mut self,
        cells: Range<usize>,
        is_in_z: bool,
        mut probe: S::f32s,
    ) -> S::f32s {
        let (simd, step) = (self.simd, self.step);
        let stiffness = &step.stiffness[self.cell..][cells.clone()];
        let next = &mut std::mem::take(&mut self.next);
        let (zero, mut k) = (simd.splat_f32s(0.0), cells.start);
        for (next, stiffness) in next[cells].chunks_exact_mut(S::COUNT).zip(stiffness.chunks_exact(S::COUNT))
        {
            let mut sum = self.along::<2>(k, ABSORBS && is_in_z);
            if IS_3D {
                let term = self.along::<1>(k, ABSORBS && !self.across[1].is_empty());
                sum = simd.mul_add_e_f32s(simd.splat_f32s(step.weights[1]), term, sum);
            }
            let term = self.along::<0>(k, ABSORBS && !self.across[0].is_empty());
            sum = simd.mul_add_e_f32s(simd.splat_f32s(step.weights[0]), term, sum);
            let centre = self.near(self.now, k, 0, 0);
            let coasting = simd.add_f32s(centre, simd.sub_f32s(centre, simd.load(next)));
            let result = simd.mul_add_e_f32s(simd.load(stiffness), sum, coasting);
            simd.store(next, result);
            probe = simd.mul_add_e_f32s(result, zero, probe);
            k += S::COUNT;
        }
        self.next = std::mem::take(next);
        probe
    }

    /// The vector of a buffer in the fields' layout that is `away` cells from cell `k`, at most `REACH`.
    #[inline(always)]
    fn near(&self, buffer: &[f32], k: usize, stride: usize, away: isize) -> S::f32s {
        // SAFETY: `k` is in the row, and `Rows` pads a buffer for this reach along every axis.
        unsafe {
            buffer
                .as_ptr()
                .add(self.cell + k)
                .offset(away * stride as isize)
                .cast::<S::f32s>()
                .read_unaligned()
        }
    }

    /// One axis's term of the operator.
    #[inline(always)]
    fn along<const AXIS: usize>(&mut self, k: usize, absorbs: bool) -> S::f32s {
        let (simd, stencil) = (self.simd, &self.step.stencil);
        let stride = if AXIS == 2 { 1 } else { self.step.rows.stride[AXIS] };
        let mut line = [simd.splat_f32s(0.0); 2 * REACH + 1];
        for (number, value) in line.iter_mut().enumerate().take(REACH + RADIUS + 1).skip(REACH - RADIUS) {
            *value = self.near(self.now, k, stride, number as isize - REACH as isize);
        }
        let (mut entering, mut term);
        if HAS_DENSITY {
            let roots = &self.step.face_roots[if IS_3D { AXIS } else { AXIS / 2 }];
            for face in 0..2 * REACH {
                let root = self.near(roots, k, stride, face as isize - REACH as isize);
                line[face] = simd.mul_f32s(root, simd.sub_f32s(line[face + 1], line[face]));
            }
            entering = simd.mul_f32s(
                self.near(roots, k, stride, -1),
                symmetric(simd, &stencil.spread, &line, REACH - 1),
            );
            let leaving =
                simd.mul_f32s(self.near(roots, k, stride, 0), symmetric(simd, &stencil.spread, &line, REACH));
            term = simd.sub_f32s(leaving, entering);
        } else {
            term = symmetric(simd, &stencil.second[..=RADIUS], &line, REACH);
            entering =
                simd.mul_f32s(simd.splat_f32s(stencil.slope[0]), simd.sub_f32s(line[REACH], line[REACH - 1]));
            for pair in 1..RADIUS {
                let difference = simd.sub_f32s(line[REACH + pair], line[REACH - 1 - pair]);
                entering = simd.mul_add_e_f32s(simd.splat_f32s(stencil.slope[pair]), difference, entering);
            }
        }
        if absorbs {
            let before = self.remember::<AXIS>(0, k, entering);
            let after = self.remember::<AXIS>(1, k, simd.add_f32s(entering, term));
            term = simd.add_f32s(term, simd.sub_f32s(after, before));
            term = simd.add_f32s(term, self.remember::<AXIS>(2, k, term));
        }
        term
    }

    /// Advances one of the memories of cell `k`, and gives it.
    #[inline(always)]
    fn remember<const AXIS: usize>(&mut self, memory: usize, k: usize, input: S::f32s) -> S::f32s {
        let (simd, absorber) = (self.simd, &self.step.absorber);
        let decays = &absorber.factors[(AXIS * FACTORS + 2 * memory) * absorber.factor_stride..];
        let gains = &decays[absorber.factor_stride..];
        let (decay, gain, at) = if AXIS == 2 {
            let layers = &absorber.layers[2];
            (simd.load(&decays[k..]), simd.load(&gains[k..]), memory * layers.kept + layers.slot(k))
        } else {
            (
                simd.splat_f32s(decays[self.place[AXIS]]),
                simd.splat_f32s(gains[self.place[AXIS]]),
                memory * absorber.row + k,
            )
        };
        let kept = &mut self.across[AXIS][at..];
        let value = simd.mul_add_e_f32s(decay, simd.load(kept), simd.mul_f32s(gain, input));
        simd.store(kept, value);
        value
    }
}

/// The sum of `line` around `centre`, with `weights` from the centre outwards.
#[inline(always)]
fn symmetric<S: Lanes>(simd: S, weights: &[f32], line: &[S::f32s], centre: usize) -> S::f32s {
    let mut sum = simd.mul_f32s(simd.splat_f32s(weights[0]), line[centre]);
    for away in 1..weights.len() {
        let pair = simd.add_f32s(line[centre - away], line[centre + away]);
        sum = simd.mul_add_e_f32s(simd.splat_f32s(weights[away]), pair, sum);
    }
    sum
}
