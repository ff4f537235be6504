//! Tiles to and from arrays. Values are moved as words of their size, whatever they mean.

use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::tile::Tile;
use crate::array::values::with_values;
use crate::array::view::Walk;
use crate::array::{DType, Element, Scalar, Values};
use crate::runtime::simd::{Kernel, Lanes, Vectors};

pub fn spread(value: Scalar, dtype: DType, slot: &mut [u8]) {
    match (value, dtype) {
        (Scalar::Int(whole), DType::Int64) => cast_slice_mut(slot).fill(whole),
        (_, DType::Bool) => slot.fill(bool::narrow(value.widen()).into()),
        (_, DType::Float32) => cast_slice_mut(slot).fill(f32::narrow(value.widen())),
        _ => cast_slice_mut(slot).fill(f64::narrow(value.widen())),
    }
}

pub fn positions(tile: &Tile, walk: &Walk, result: &mut [i64]) {
    let [corner, down, across] = tile.place(walk).map(|offset| offset as i64);
    for (row, values) in (0..).zip(result.chunks_exact_mut(tile.columns)) {
        (0..).zip(values).for_each(|(column, value)| *value = corner + row * down + column * across);
    }
}

/// Gives the array's own bytes if the tile's values lie side by side in it, and else copies them to `result`.
pub fn load<'a>(
    vectors: Vectors,
    values: &'a Values,
    tile: &Tile,
    walk: &Walk,
    part: usize,
    result: &mut [u8],
) -> Option<&'a [u8]> {
    let (dtype, bytes) = (values.dtype(), values.bytes());
    let (size, parts) = (dtype.real().size(), if dtype.is_complex() { 2 } else { 1 });
    let [corner, down, across] = tile.place(walk).map(|offset| offset * parts);
    if across == 1 && (tile.rows == 1 || down == tile.columns as isize) {
        return Some(&bytes[corner as usize * size..][..result.len()]);
    }
    let place = [corner + part as isize, down, across];
    vectors.run(Gather { bytes, size, place, columns: tile.columns, result });
    None
}

struct Gather<'a> {
    bytes: &'a [u8],
    size: usize,
    place: [isize; 3],
    columns: usize,
    result: &'a mut [u8],
}

impl Kernel for Gather<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        match self.size {
            1 => self.words::<u8>(),
            4 => self.words::<u32>(),
            _ => self.words::<u64>(),
        }
    }
}

impl Gather<'_> {
    #[inline(always)]
    fn words<T: Pod>(self) {
        let (values, [corner, down, across]) = (cast_slice::<u8, T>(self.bytes), self.place);
        for (number, row) in (0..).zip(cast_slice_mut::<u8, T>(self.result).chunks_exact_mut(self.columns)) {
            let first = (corner + number * down) as usize;
            match across {
                0 => row.fill(values[first]),
                1 => row.copy_from_slice(&values[first..first + self.columns]),
                2 => {
                    let (pairs, last) = values[first..first + 2 * self.columns - 1].as_chunks::<2>();
                    for (value, pair) in row.iter_mut().zip(pairs) {
                        *value = pair[0];
                    }
                    row[self.columns - 1] = last[0];
                }
                -1 => {
                    for (value, &mirrored) in
                        row.iter_mut().zip(values[first + 1 - self.columns..=first].iter().rev())
                    {
                        *value = mirrored;
                    }
                }
                _ => {
                    for (column, value) in (0..).zip(row) {
                        *value = values[first.wrapping_add_signed(column * across)];
                    }
                }
            }
        }
    }
}

/// An array that several threads write at once.
pub struct Target<'a> {
    start: *mut u8,
    count: usize,
    dtype: DType,
    values: PhantomData<&'a mut Values>,
}

// SAFETY: it is written only by `store`, whose callers keep to their own elements.
unsafe impl Sync for Target<'_> {}

impl<'a> Target<'a> {
    pub fn new(values: &'a mut Values) -> Self {
        let dtype = values.dtype();
        let (start, count) = with_values!(values, values => {
            let elements = values.as_slice_mut().expect("stored values are row-major");
            (elements.as_mut_ptr().cast(), elements.len())
        });
        Self { start, count, dtype, values: PhantomData }
    }

    /// # Safety
    /// No other thread may be storing the same elements, and the bytes of a mask must each be 0 or 1.
    pub unsafe fn store(&self, tile: &Tile, walk: &Walk, results: &[&[u8]]) {
        // SAFETY: the caller's promise, and each word has the size and alignment of a value or of its parts.
        unsafe {
            match self.dtype {
                DType::Bool => self.scatter::<u8, 1>(tile, walk, results),
                DType::Float32 => self.scatter::<u32, 1>(tile, walk, results),
                DType::Int64 | DType::Float64 => self.scatter::<u64, 1>(tile, walk, results),
                DType::Complex64 => self.scatter::<u32, 2>(tile, walk, results),
                DType::Complex128 => self.scatter::<u64, 2>(tile, walk, results),
            }
        }
    }

    unsafe fn scatter<T: Pod, const PARTS: usize>(&self, tile: &Tile, walk: &Walk, results: &[&[u8]]) {
        let [corner, down, across] = tile.place(walk);
        let is_dense = across == 1 && down == tile.columns as isize;
        let (rows, columns) =
            if is_dense { (1, tile.rows * tile.columns) } else { (tile.rows, tile.columns) };
        for row in 0..rows {
            let parts: [&[T]; PARTS] =
                std::array::from_fn(|part| &cast_slice(results[part])[row * columns..][..columns]);
            let first = corner + row as isize * down;
            let ends = [first, first + (columns as isize - 1) * across];
            assert!(ends.iter().all(|&end| (end as usize) < self.count), "the walk stays within its target");
            // SAFETY: both ends of the row are within the array, and its elements are this thread's.
            unsafe {
                let start = self.start.cast::<[T; PARTS]>().offset(first);
                if across == 1 {
                    interleave(parts, std::slice::from_raw_parts_mut(start, columns));
                } else {
                    (0..columns)
                        .for_each(|k| start.offset(k as isize * across).write(parts.map(|part| part[k])));
                }
            }
        }
    }
}

fn interleave<T: Pod, const PARTS: usize>(parts: [&[T]; PARTS], row: &mut [[T; PARTS]]) {
    let words = row.as_flattened_mut();
    if let [re, im] = parts[..] {
        for (pair, (&re, &im)) in words.as_chunks_mut().0.iter_mut().zip(re.iter().zip(im)) {
            *pair = [re, im];
        }
    } else {
        words.copy_from_slice(parts[0]);
    }
}
