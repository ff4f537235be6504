//! The shaders' twin. A vector holds successive samples of one ray, so no lane waits for another ray to end.

use rayon::prelude::*;

use super::clearing::{Clearing, REACH};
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
            let clearing = &Clearing::of(self, voxels);
            picture.par_chunks_mut(BAND * width).enumerate().try_for_each(|(number, pixels)| {
                vectors.run(Band { casting: self, voxels, clearing, first_row: BAND * number, pixels });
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
    clearing: &'a Clearing,
    first_row: usize,
    pixels: &'a mut [[f32; 4]],
}

impl Kernel for Band<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        let Self { casting, voxels, clearing, first_row, pixels } = self;
        let (rays, width) = (&casting.rays, casting.rays.width as usize);
        for column in 0..width {
            for row in 0..pixels.len() / width {
                let mut origin = rays.corner;
                for (axis, at) in origin.iter_mut().enumerate() {
                    *at +=
                        column as f32 * rays.per_column[axis] + (first_row + row) as f32 * rays.per_row[axis];
                }
                pixels[row * width + column] = casting.follow(voxels, clearing, origin);
            }
        }
    }
}

impl Casting {
    #[inline(always)]
    fn follow(&self, voxels: &[u32], clearing: &Clearing, mut entry: [f32; 3]) -> [f32; 4] {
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
        let table: &[_; 1 << 16] = self.table.first_chunk().expect("it has every pair of levels");
        let count = steps.min(MOST_STEPS).ceil() as u32 + 1;
        // A run is passed over if its samples are clear, and the one on either side.
        let can_pass = rays.step.iter().all(|step| 0.5 * (RUN + 1) as f32 * step.abs() <= REACH);
        for first in (0..count).step_by(RUN) {
            let (mut voxel, middle) = ([0; 3], within(first as f32 + 0.5 * (RUN - 1) as f32, 0.0, steps));
            for (axis, index) in voxel.iter_mut().enumerate() {
                *index = nearest(within(
                    entry[axis] + middle * rays.step[axis],
                    0.0,
                    (rays.shape[axis] - 1) as f32,
                ));
            }
            if can_pass && clearing.surrounds(voxel) {
                previous = ABSENT;
                continue;
            }
            let run = self.run(voxels, entry, first as f32, steps);
            let (levels, mut segments, mut any) = (run.levels(), [0; RUN], 0);
            for lane in 0..RUN {
                segments[lane] = (previous * 256 + levels[lane]) as u16;
                any |= table[usize::from(segments[lane])][3].to_bits();
                previous = levels[lane];
            }
            if any == 0 {
                continue;
            }
            let lights = run.interpolated(16);
            for lane in 0..RUN.min((count - first) as usize) {
                let segment = table[usize::from(segments[lane])];
                let (mut weight, part) = (1.0 - sum[3], steps + 1.0 - (first + lane as u32) as f32);
                if part < 1.0 && segment[3] > 0.0 {
                    weight *= (1.0 - (1.0 - segment[3]).powf(part)) / segment[3];
                }
                let light = rays.ambient + rays.diffuse * lights[lane];
                let lit = [light * segment[0], light * segment[1], light * segment[2], segment[3]];
                for k in 0..4 {
                    sum[k] += weight * lit[k];
                }
                if sum[3] >= OPAQUE {
                    return sum;
                }
            }
        }
        sum
    }

    #[inline(always)]
    fn run(&self, voxels: &[u32], entry: [f32; 3], first: f32, steps: f32) -> Run {
        let rays = &self.rays;
        let (mut cells, mut run) = ([[0; RUN]; 3], Run { edges: [[[0; 2]; RUN]; 4], parts: [[0.0; RUN]; 3] });
        for axis in 0..3 {
            let last = (rays.shape[axis] - 1) as f32;
            for (lane, index) in cells[axis].iter_mut().enumerate() {
                let at = entry[axis] + within(first + lane as f32, 0.0, steps) * rays.step[axis];
                let at = within(at, 0.0, last);
                let cell = within(at.floor(), 0.0, last - 1.0);
                (*index, run.parts[axis][lane]) = (nearest(cell), at - cell);
            }
        }
        let row = rays.shape[2] as usize;
        let plane = rays.shape[1] as usize * row;
        // Of one length, so that one check serves all four.
        let length = voxels.len() - plane - row;
        let starts = [
            &voxels[..length],
            &voxels[row..][..length],
            &voxels[plane..][..length],
            &voxels[plane + row..][..length],
        ];
        let [planes, rows, samples] = cells;
        for (lane, i) in planes.into_iter().enumerate() {
            let at = i as usize * plane + rows[lane] as usize * row + samples[lane] as usize;
            for (edge, voxels) in run.edges.iter_mut().zip(starts) {
                edge[lane].copy_from_slice(&voxels[at..at + 2]);
            }
        }
        run
    }
}

/// Successive samples of a ray.
struct Run {
    /// The voxels at the ends of the four edges of each one's cell that lie along the last axis.
    edges: [[[u32; 2]; RUN]; 4],
    /// How far along each axis of its cell it is.
    parts: [[f32; RUN]; 3],
}

impl Run {
    /// The 16 bits of the voxels from `shift` up.
    #[inline(always)]
    fn interpolated(&self, shift: u32) -> [f32; RUN] {
        let between = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let mut values = [0.0; RUN];
        for (lane, value) in values.iter_mut().enumerate() {
            let mut along = [0.0; 4];
            for (along, edge) in along.iter_mut().zip(&self.edges) {
                let [upper, lower] = edge[lane];
                *along = between(
                    (upper >> shift & 0xffff) as f32,
                    (lower >> shift & 0xffff) as f32,
                    self.parts[2][lane],
                );
            }
            let (x, y) = (self.parts[0][lane], self.parts[1][lane]);
            *value = between(between(along[0], along[1], y), between(along[2], along[3], y), x);
        }
        values
    }

    #[inline(always)]
    fn levels(&self) -> [u32; RUN] {
        let (codes, mut levels) = (self.interpolated(0), [0; RUN]);
        for lane in 0..RUN {
            let mut all = 0;
            for edge in &self.edges {
                all |= edge[lane][0] | edge[lane][1];
            }
            let fraction = within(codes[lane] * (1.0 / CODES) + LEAST, 0.0, 1.0);
            levels[lane] = if all < MISSING { nearest(fraction * (ABSENT - 1) as f32) } else { ABSENT };
        }
        levels
    }
}
