//! Where a cube has nothing to see, so that the CPU's rays pass over it.

use ndarray::{Array3, Axis, Slice, Zip};
use rayon::prelude::*;

use super::rays::{ABSENT, CODES, Casting, LEAST, MISSING};

/// The side of a brick, in voxels.
const BRICK: usize = 4;
/// Everything is clear for so many samples along each axis around a point that is said to be.
pub const REACH: f32 = BRICK as f32 - 0.5;

/// Whether each brick and its 26 neighbours hold only values that stop no light, with none between them that does.
pub struct Clearing(Array3<bool>);

impl Clearing {
    pub fn of(casting: &Casting, voxels: &[u32]) -> Self {
        let shape @ [_, rows, len] = casting.rays.shape.map(|length| length as usize);
        let bricks = shape.map(|length| length.div_ceil(BRICK));
        let layer = |planes: &[u32]| {
            let mut ranges = Vec::with_capacity(bricks[1] * bricks[2]);
            for first in (0..rows).step_by(BRICK) {
                let (mut least, mut most) = (vec![u16::MAX; len], vec![0; len]);
                let near =
                    planes.chunks(rows * len).flat_map(|plane| plane.chunks(len).skip(first).take(BRICK));
                for row in near {
                    for ((least, most), &voxel) in least.iter_mut().zip(&mut most).zip(row) {
                        *least = (*least).min(if voxel == MISSING { u16::MAX } else { voxel as u16 });
                        *most = (*most).max(voxel as u16);
                    }
                }
                let ends = least.iter().zip(&most).map(|(&least, &most)| [least, most]).collect::<Vec<_>>();
                ranges.extend(ends.chunks(BRICK).map(|ends| ends.iter().copied().fold(ends[0], joined)));
            }
            ranges
        };
        let ranges = voxels.par_chunks(BRICK * rows * len).flat_map_iter(layer).collect();
        let mut ranges = Array3::from_shape_vec(bricks, ranges).expect("each brick has a range");
        for axis in (0..3).map(Axis) {
            let (own, ends) = (ranges.clone(), [Slice::from(..-1), Slice::from(1..)]);
            for [to, from] in [ends, [ends[1], ends[0]]] {
                Zip::from(ranges.slice_axis_mut(axis, to))
                    .and(own.slice_axis(axis, from))
                    .for_each(|range, &other| *range = joined(*range, other));
            }
        }
        let level = |code: u16| {
            ((f32::from(code) / CODES + LEAST).clamp(0.0, 1.0) * (ABSENT - 1) as f32 + 0.5) as usize
        };
        Self(
            ranges.mapv(|[least, most]| {
                least > most || casting.table[256 * level(least) + level(most)][3] == 0.0
            }),
        )
    }

    /// Whether all is clear within [`REACH`] of any point that is nearest to this voxel.
    #[inline(always)]
    pub fn surrounds(&self, [i, j, k]: [u32; 3]) -> bool {
        self.0[[i as usize / BRICK, j as usize / BRICK, k as usize / BRICK]]
    }
}

fn joined(a: [u16; 2], b: [u16; 2]) -> [u16; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
