//! Sharing an array's lanes among threads. Columns are copied out in tiles, so that whole cache lines are used.

use std::sync::Mutex;

use ndarray::{ArrayViewMut2, ArrayViewMut3, Axis};
use rayon::prelude::*;

use crate::error::Result;
use crate::runtime::{Runtime, lock};

/// About so many values are a thread's turn.
const TURN: usize = 1 << 15;
/// The columns of a tile, if that makes no more than `LARGEST_TILE` values.
const COLUMNS: usize = 32;
const LARGEST_TILE: usize = 1 << 20;
/// So many rows are turned into columns together.
const ROWS: usize = 8;

/// Fills a lane of the result from one of the source.
pub type Work<'a, I, O, S> = &'a (dyn Fn(&[I], &mut [O], &mut S) + Sync);

/// The source is `[outer, given, inner]` and the result `[outer, kept, inner]`. None of them is 0.
pub struct Lanes<'a, I> {
    pub source: &'a [I],
    pub given: usize,
    /// How many samples of a lane are used.
    pub taken: usize,
    pub kept: usize,
    pub inner: usize,
}

impl<I: Copy + Default + Send + Sync> Lanes<'_, I> {
    pub fn map<O: Copy + Default + Send + Sync, S>(
        &self,
        runtime: &Runtime,
        result: &mut [O],
        scratch: &(dyn Fn() -> S + Sync),
        work: Work<I, O, S>,
    ) -> Result<()> {
        let Self { source, given, taken, kept, inner } = *self;
        let (lanes, longest) = (result.len() / kept, taken.max(kept));
        let threads = if lanes * longest <= TURN { 1 } else { runtime.threads().min(lanes) };
        let width =
            (TURN / longest).max(COLUMNS).min(LARGEST_TILE / longest).min(lanes / threads).clamp(1, inner);
        let depth = (TURN / (longest * width)).max(1);
        let whole =
            ArrayViewMut3::from_shape([lanes / inner, kept, inner], result).expect("the result's own shape");
        let tiles = cut(whole, 0, depth)
            .flat_map(|(outer, slab)| cut(slab, 2, width).map(move |(column, tile)| (outer, column, tile)));
        let tiles = Mutex::new(tiles);
        // An odd number of blocks apart, columns fall in different sets of the cache.
        let [from_pitch, to_pitch] = [taken, kept].map(|length| (length.div_ceil(ROWS) | 1) * ROWS);
        let copied = if inner == 1 { 0 } else { width };
        in_threads(runtime, threads, &|| {
            let mut scratch = scratch();
            let (mut from, mut to) =
                (vec![I::default(); copied * from_pitch], vec![O::default(); copied * to_pitch]);
            loop {
                let Some((outer, column, mut tile)) = lock(&tiles).next() else { return Ok(()) };
                runtime.check_interrupt()?;
                let planes = source[outer * given * inner..].chunks(given * inner);
                if inner == 1 {
                    let rows = tile.into_slice().expect("whole rows").chunks_mut(kept);
                    planes.zip(rows).for_each(|(lane, row)| work(&lane[..taken], row, &mut scratch));
                    continue;
                }
                for (plane, rows) in planes.zip(tile.outer_iter_mut()) {
                    let from = &mut from[..rows.ncols() * from_pitch];
                    gather(&plane[column..taken * inner], inner, from, from_pitch);
                    for (lane, result) in from.chunks(from_pitch).zip(to.chunks_mut(to_pitch)) {
                        work(&lane[..taken], &mut result[..kept], &mut scratch);
                    }
                    scatter(&to, to_pitch, rows);
                }
            }
        })
    }
}

fn in_threads(runtime: &Runtime, threads: usize, work: &(dyn Fn() -> Result<()> + Sync)) -> Result<()> {
    if threads == 1 {
        work()
    } else {
        runtime.parallel(|| (0..threads).into_par_iter().try_for_each(|_| work()))
    }
}

/// Pieces of `step` positions along an axis, each with its first position.
fn cut<O>(
    view: ArrayViewMut3<'_, O>,
    axis: usize,
    step: usize,
) -> impl Iterator<Item = (usize, ArrayViewMut3<'_, O>)> {
    let length = view.len_of(Axis(axis));
    (0..length).step_by(step).scan(Some(view), move |left, first| {
        let (piece, rest) = left.take()?.split_at(Axis(axis), step.min(length - first));
        *left = Some(rest);
        Some((first, piece))
    })
}

/// Copies the starts of rows that are `stride` apart to columns that are `pitch` apart.
fn gather<E: Copy>(rows: &[E], stride: usize, columns: &mut [E], pitch: usize) {
    let (count, width) = (rows.len().div_ceil(stride), columns.len() / pitch);
    for first in (0..count).step_by(ROWS) {
        // The last row repeats to fill the last block.
        let block: [&[E]; ROWS] =
            std::array::from_fn(|k| &rows[(first + k).min(count - 1) * stride..][..width]);
        for j in 0..width {
            for (value, row) in columns[j * pitch + first..][..ROWS].iter_mut().zip(&block) {
                *value = row[j];
            }
        }
    }
}

fn scatter<E: Copy>(columns: &[E], pitch: usize, mut rows: ArrayViewMut2<'_, E>) {
    let (count, width) = rows.dim();
    let mut rows = rows.outer_iter_mut().filter_map(|row| row.into_slice());
    let whole = count / ROWS * ROWS;
    for first in (0..whole).step_by(ROWS) {
        let mut block: [&mut [E]; ROWS] =
            std::array::from_fn(|_| &mut rows.next().expect("counted")[..width]);
        for j in 0..width {
            for (value, row) in columns[j * pitch + first..][..ROWS].iter().zip(&mut block) {
                row[j] = *value;
            }
        }
    }
    for (k, row) in (whole..).zip(rows) {
        row.iter_mut().zip(columns[k..].iter().step_by(pitch)).for_each(|(place, value)| *place = *value);
    }
}
