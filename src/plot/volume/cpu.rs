//! The shaders' twin. A vector holds successive samples of one ray, so no lane waits for another ray to end.

use rayon::prelude::*;

use super::rays::{
    ABSENT, BRIGHTEST, CODES, Casting, FLAT, LEAST, MISSING, MOST, MOST_STEPS, OPAQUE, Packing,
};
use crate::array::{self, Array};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};

/// Samples of a ray that are taken together.
const RUN: usize = 8;
/// Rows that one thread takes, column by column, so that neighbouring rays find their voxels in its cache.
const BAND: usize = 8;
/// Adding this to a smaller float leaves the nearest integer in its low bits.
const ROUNDER: f32 = 8_388_608.0;

impl Casting {
    pub(super) fn on_cpu(&self, runtime: &Runtime, cube: &Array) -> Result<Vec<[f32; 4]>> {
        let (samples, vectors) = (cube.host::<f32>(runtime)?, Vectors::widest());
        let (samples, mut voxels) = (array::elements(&samples), array::blank::<f32>(runtime, cube.shape())?);
        let voxels: &mut [u32] = bytemuck::cast_slice_mut(&mut voxels);
        let width = self.rays.width as usize;
        let mut picture = vec![[0.0; 4]; width * self.rays.height as usize];
        runtime.parallel(|| {
            let planes = voxels.par_chunks_mut(cube.count() / cube.shape()[0]).enumerate();
            planes.try_for_each(|(number, voxels)| {
                vectors.run(Plane { packing: &self.packing, samples, number, voxels });
                runtime.check_interrupt()
            })?;
            picture.par_chunks_mut(BAND * width).enumerate().try_for_each(|(number, pixels)| {
                vectors.run(Band { casting: self, voxels, first_row: BAND * number, pixels });
                runtime.check_interrupt()
            })
        })?;
        Ok(picture)
    }
}

/// As `f32::clamp`, but one instruction a side. NaN becomes `low`.
#[inline(always)]
fn within(x: f32, low: f32, high: f32) -> f32 {
    let x = if x > low { x } else { low };
    if x < high { x } else { high }
}

/// The nearest integer to a small number that is not negative. A cast would check its range, and not vectorise.
#[inline(always)]
fn nearest(x: f32) -> u32 {
    (x + ROUNDER).to_bits() & 0x7f_ffff
}

/// Makes the voxels at one position of the first axis.
struct Plane<'a> {
    packing: &'a Packing,
    samples: &'a [f32],
    number: usize,
    voxels: &'a mut [u32],
}

impl Kernel for Plane<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        let Self { packing, samples, number, voxels } = self;
        let [planes, rows, len] = packing.shape.map(|length| length as usize);
        let around = |at: usize, count: usize| [at.saturating_sub(1), (at + 1).min(count - 1)];
        let row = |i: usize, j: usize| &samples[(i * rows + j) * len..][..len];
        let [i0, i1] = around(number, planes);
        for (j, voxels) in voxels.chunks_exact_mut(len).enumerate() {
            let ([j0, j1], own) = (around(j, rows), row(number, j));
            let (x0, x1, y0, y1) = (row(i0, j), row(i1, j), row(number, j0), row(number, j1));
            let [x, y, z] = packing.density;
            let (x, y) = (x / (i1 - i0) as f32, y / (j1 - j0) as f32);
            for k in 1..len - 1 {
                let neighbours = [[x0[k], x1[k]], [y0[k], y1[k]], [own[k - 1], own[k + 1]]];
                voxels[k] = packing.voxel(own[k], neighbours, [x, y, 0.5 * z]);
            }
            for (k, k0) in [(0, 0), (len - 1, len - 2)] {
                let neighbours = [[x0[k], x1[k]], [y0[k], y1[k]], [own[k0], own[k0 + 1]]];
                voxels[k] = packing.voxel(own[k], neighbours, [x, y, z]);
            }
        }
    }
}

impl Packing {
    #[inline(always)]
    fn fraction(&self, sample: f32, otherwise: f32) -> f32 {
        let fraction = within((sample - self.low) * self.gain, LEAST, MOST);
        if sample.is_finite() { fraction } else { otherwise }
    }

    /// `weights` turn the differences between `neighbours` into a gradient.
    #[inline(always)]
    fn voxel(&self, sample: f32, neighbours: [[f32; 2]; 3], weights: [f32; 3]) -> u32 {
        let (own, mut towards, mut square) = (self.fraction(sample, 0.0), 0.0, 0.0);
        for axis in 0..3 {
            let [before, after] = neighbours[axis];
            let slope = weights[axis] * (self.fraction(after, own) - self.fraction(before, own));
            towards += slope * self.light[axis];
            square += slope * slope;
        }
        let diffuse = within((towards.abs() + FLAT) / (square.sqrt() + 1.0), 0.0, 1.0);
        let voxel = nearest((own - LEAST) * CODES) | nearest(diffuse * BRIGHTEST) << 16;
        if sample.is_finite() { voxel } else { MISSING }
    }
}

/// Casts the rays of a few rows.
struct Band<'a> {
    casting: &'a Casting,
    voxels: &'a [u32],
    first_row: usize,
    pixels: &'a mut [[f32; 4]],
}

impl Kernel for Band<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        let Self { casting, voxels, first_row, pixels } = self;
        let (rays, width) = (&casting.rays, casting.rays.width as usize);
        for column in 0..width {
            for row in 0..pixels.len() / width {
                let mut origin = rays.corner;
                for (axis, at) in origin.iter_mut().enumerate() {
                    *at +=
                        column as f32 * rays.per_column[axis] + (first_row + row) as f32 * rays.per_row[axis];
                }
                pixels[row * width + column] = casting.follow(voxels, origin);
            }
        }
    }
}

impl Casting {
    #[inline(always)]
    fn follow(&self, voxels: &[u32], mut entry: [f32; 3]) -> [f32; 4] {
        let (rays, mut enter, mut exit) = (&self.rays, f32::MIN, f32::MAX);
        for (axis, at) in entry.iter().enumerate() {
            let (a, b) = (-at / rays.step[axis], ((rays.shape[axis] - 1) as f32 - at) / rays.step[axis]);
            (enter, exit) = (enter.max(a.min(b)), exit.min(a.max(b)));
        }
        let (steps, mut sum, mut previous) = (exit - enter, [0.0; 4], ABSENT);
        if steps <= 0.0 {
            return sum;
        }
        entry.iter_mut().zip(rays.step).for_each(|(at, step)| *at += enter * step);
        let count = steps.min(MOST_STEPS).ceil() as usize + 1;
        for first in (0..count).step_by(RUN) {
            let (levels, lights) = self.sample(voxels, entry, first as f32, steps);
            for lane in 0..RUN.min(count - first) {
                let segment = self.table[(previous * 256 + levels[lane]) as usize];
                previous = levels[lane];
                if segment[3] == 0.0 {
                    continue;
                }
                let (mut weight, part) = (1.0 - sum[3], steps + 1.0 - (first + lane) as f32);
                if part < 1.0 {
                    weight *= (1.0 - (1.0 - segment[3]).powf(part)) / segment[3];
                }
                let lit = weight * lights[lane];
                sum.iter_mut()
                    .zip([lit, lit, lit, weight])
                    .zip(segment)
                    .for_each(|((sum, a), b)| *sum += a * b);
                if sum[3] >= OPAQUE {
                    return sum;
                }
            }
        }
        sum
    }

    /// The level and the light of each sample of a run.
    #[inline(always)]
    fn sample(&self, voxels: &[u32], entry: [f32; 3], first: f32, steps: f32) -> ([u32; RUN], [f32; RUN]) {
        let rays = &self.rays;
        let (mut cells, mut parts) = ([[0; RUN]; 3], [[0.0; RUN]; 3]);
        for axis in 0..3 {
            let last = (rays.shape[axis] - 1) as f32;
            for lane in 0..RUN {
                let at = entry[axis] + within(first + lane as f32, 0.0, steps) * rays.step[axis];
                let at = within(at, 0.0, last);
                let cell = within(at.floor(), 0.0, last - 1.0);
                (cells[axis][lane], parts[axis][lane]) = (nearest(cell), at - cell);
            }
        }
        let row = rays.shape[2] as usize;
        let plane = rays.shape[1] as usize * row;
        let mut corners = [[0; RUN]; 8];
        for lane in 0..RUN {
            let at =
                cells[0][lane] as usize * plane + cells[1][lane] as usize * row + cells[2][lane] as usize;
            let cell = &voxels[at..][..plane + row + 2];
            for (edge, offset) in [0, row, plane, plane + row].into_iter().enumerate() {
                (corners[2 * edge][lane], corners[2 * edge + 1][lane]) = (cell[offset], cell[offset + 1]);
            }
        }
        let (mut levels, mut lights) = ([0; RUN], [0.0; RUN]);
        for lane in 0..RUN {
            let (mut codes, mut diffuse, mut all) = ([0.0; 8], [0.0; 8], 0);
            for corner in 0..8 {
                let voxel = corners[corner][lane];
                (codes[corner], diffuse[corner]) = ((voxel & 0xffff) as f32, (voxel >> 16) as f32);
                all |= voxel;
            }
            let parts = [parts[0][lane], parts[1][lane], parts[2][lane]];
            let fraction = within(trilinear(codes, parts) * (1.0 / CODES) + LEAST, 0.0, 1.0);
            levels[lane] = if all < MISSING { nearest(fraction * (ABSENT - 1) as f32) } else { ABSENT };
            lights[lane] = rays.ambient + rays.diffuse * trilinear(diffuse, parts);
        }
        (levels, lights)
    }
}

#[inline(always)]
fn trilinear([a, b, c, d, e, f, g, h]: [f32; 8], [x, y, z]: [f32; 3]) -> f32 {
    let between = |a: f32, b: f32, t: f32| a + (b - a) * t;
    let near = between(between(a, b, z), between(c, d, z), y);
    between(near, between(between(e, f, z), between(g, h, z), y), x)
}
