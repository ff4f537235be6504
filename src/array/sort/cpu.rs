//! Sorting and selection on the CPU, of arrays `[lane, position]`.

use bytemuck::cast_slice_mut;
use num_complex::Complex64;

use super::keys::{Buckets, Key, Ordered, extremes, widest};
use super::sorter::{RUN, SHARED, Sorter, sort_together};
use crate::array::along::{TASK, each, elements, fill, survey, vectorised};
use crate::array::{Array, blank};
use crate::error::Result;
use crate::runtime::Runtime;

pub fn sort<T: Ordered>(runtime: &Runtime, x: &Array) -> Result<Array> {
    let (values, mut results) = (x.host::<T>(runtime)?, blank::<T>(runtime, x.shape())?);
    let (values, length) = (elements(&values), x.shape()[1]);
    fill(runtime, &mut results, length, &|start, results| {
        fill(runtime, results, 1, &|offset, results| {
            encode(&values[start + offset..], cast_slice_mut(results));
            Ok(())
        })?;
        sort_keys::<T::Key>(runtime, cast_slice_mut(results), length)?;
        fill(runtime, results, 1, &|_, results| {
            vectorised(
                #[inline(always)]
                || {
                    results.iter_mut().for_each(|result| *result = T::from_key(bytemuck::cast(*result)));
                },
            );
            Ok(())
        })
    })?;
    Array::from_shape(x.shape(), results)
}

fn encode<T: Ordered>(values: &[T], keys: &mut [T::Key]) {
    vectorised(
        #[inline(always)]
        || keys.iter_mut().zip(values).for_each(|(key, value)| *key = value.key()),
    );
}

/// Sorts each lane, with every thread when it is long.
fn sort_keys<K: Key>(runtime: &Runtime, keys: &mut [K], length: usize) -> Result<()> {
    if length < 4 * SHARED {
        Sorter::new().sort_lanes(keys, length);
        return Ok(());
    }
    let mut spare = blank::<i64>(runtime, &[(length * size_of::<K>()).div_ceil(8)])?;
    let spare = &mut cast_slice_mut(&mut spare)[..length];
    runtime.parallel(|| keys.chunks_mut(length).try_for_each(|lane| sort_together(runtime, lane, spare)))
}

fn key_range<T: Ordered>(
    runtime: &Runtime,
    lane: &[T],
    key: impl Fn(T) -> T::Key + Sync,
) -> Result<[i64; 2]> {
    let of = |range| {
        let (part, mut found): (&[T], _) = (&lane[range], [0; 2]);
        vectorised(
            #[inline(always)]
            || found = extremes(part.iter().map(|&value| key(value))),
        );
        found
    };
    survey::<[i64; 2]>(runtime, lane.len(), SHARED, &of).map(widest)
}

/// Sorts words that hold a key above its position, which makes equal keys keep their order. A key that is too
/// wide for that gives up its last bits, and values that then tie are put in order afterwards.
pub fn argsort<T: Ordered>(runtime: &Runtime, x: &Array) -> Result<Array> {
    let (values, mut results) = (x.host::<T>(runtime)?, blank::<i64>(runtime, x.shape())?);
    let (values, length) = (elements(&values), x.shape()[1]);
    let position_bits = length.next_power_of_two().ilog2().max(1);
    let position = |word: i64| word & ((1 << position_bits) - 1);
    fill(runtime, &mut results, length, &|start, words| {
        let values = &values[start..][..words.len()];
        let leading = Buckets::new(key_range(runtime, values, T::tie_key)?, 63 - position_bits);
        fill(runtime, words, 1, &|offset, words| {
            let mut place = offset % length;
            for (word, value) in words.iter_mut().zip(&values[offset..]) {
                *word = (leading.of(value.tie_key()) << position_bits | place) as i64;
                place = if place + 1 == length { 0 } else { place + 1 };
            }
            Ok(())
        })?;
        sort_keys(runtime, words, length)?;
        if leading.shift > 0 {
            for (lane, words) in values.chunks(length).zip(words.chunks_mut(length)) {
                for tied in words
                    .chunk_by_mut(|a, b| a >> position_bits == b >> position_bits)
                    .filter(|tied| tied.len() > 1)
                {
                    runtime.check_interrupt()?;
                    tied.sort_by_cached_key(|&word| lane[position(word) as usize].tie_key());
                }
            }
        }
        fill(runtime, words, 1, &|_, words| {
            words.iter_mut().for_each(|word| *word = position(*word));
            Ok(())
        })
    })?;
    Array::from_shape(x.shape(), results)
}

pub fn sort_complex(runtime: &Runtime, x: &Array) -> Result<Array> {
    let (values, order) = (x.host::<Complex64>(runtime)?, argsort_complex(runtime, x)?.host::<i64>(runtime)?);
    let (values, order, length) = (elements(&values), elements(&order), x.shape()[1]);
    let picked =
        order.iter().enumerate().map(|(index, &position)| values[index - index % length + position as usize]);
    Array::from_shape(x.shape(), picked.collect())
}

pub fn argsort_complex(runtime: &Runtime, x: &Array) -> Result<Array> {
    let (values, mut results) = (x.host::<Complex64>(runtime)?, blank::<i64>(runtime, x.shape())?);
    let (values, length) = (elements(&values), x.shape()[1]);
    fill(runtime, &mut results, length, &|start, results| {
        for (lane, results) in values[start..].chunks(length).zip(results.chunks_mut(length)) {
            let key = |(z, position): (&Complex64, i64)| {
                (z.re.is_nan(), z.im.is_nan(), z.re.tie_key(), z.im.tie_key(), position)
            };
            let mut keys: Vec<_> = lane.iter().zip(0..).map(key).collect();
            keys.sort_unstable();
            results.iter_mut().zip(keys).for_each(|(result, key)| *result = key.4);
        }
        Ok(())
    })?;
    Array::from_shape(x.shape(), results)
}

/// `[lane, rank]`: the values that sorting would put at the given positions.
pub fn select<T: Ordered>(runtime: &Runtime, x: &Array, ranks: &[usize]) -> Result<Array> {
    let (shape, length) = ([x.shape()[0], ranks.len()], x.shape()[1]);
    let (values, mut results) = (x.host::<T>(runtime)?, blank::<T>(runtime, &shape)?);
    let lanes = TASK.div_ceil(length);
    let tasks = elements(&values).chunks(lanes * length).zip(results.chunks_mut(lanes * ranks.len()));
    each(runtime, tasks.collect(), &|(values, results)| {
        let results = results.chunks_mut(ranks.len());
        if length > RUN {
            return values
                .chunks(length)
                .zip(results)
                .try_for_each(|(lane, results)| select_in(runtime, lane, ranks, results));
        }
        let mut keys = vec![T::Key::LAST; values.len()];
        encode(values, &mut keys);
        Sorter::new().sort_lanes(&mut keys, length);
        for (lane, results) in keys.chunks(length).zip(results) {
            results.iter_mut().zip(ranks).for_each(|(result, &rank)| *result = T::from_key(lane[rank]));
        }
        Ok(())
    })?;
    Array::from_shape(&shape, results)
}

/// Counts the keys by their leading bits, and sorts only the buckets that hold a rank.
fn select_in<T: Ordered>(runtime: &Runtime, lane: &[T], ranks: &[usize], results: &mut [T]) -> Result<()> {
    let buckets = Buckets::new(key_range(runtime, lane, T::key)?, (lane.len().ilog2() - 2).min(14));
    let share = lane.len().div_ceil(4 * runtime.threads()).clamp(SHARED, 64 * SHARED);
    let in_blocks = |range, visit: &mut dyn FnMut(&[T::Key])| {
        let (part, mut keys): (&[T], _) = (&lane[range], [T::Key::LAST; 1024]);
        for block in part.chunks(keys.len()) {
            encode(block, &mut keys);
            visit(&keys[..block.len()]);
        }
    };
    let shares = survey(runtime, lane.len(), share, &|range| {
        let mut sizes = vec![0; buckets.count];
        in_blocks(range, &mut |keys| keys.iter().for_each(|&key| sizes[buckets.of(key)] += 1));
        sizes
    })?;
    let mut ends = vec![0_usize];
    for bucket in 0..buckets.count {
        ends.push(ends[bucket] + shares.iter().map(|sizes| sizes[bucket]).sum::<usize>());
    }
    let bucket_of = |rank| ends.partition_point(|&end| end <= rank) - 1;
    let mut is_wanted = vec![false; buckets.count];
    ranks.iter().for_each(|&rank| is_wanted[bucket_of(rank)] = true);

    let kept = survey(runtime, lane.len(), share, &|range| {
        let mut kept = Vec::new();
        in_blocks(range, &mut |keys| kept.extend(keys.iter().filter(|&&key| is_wanted[buckets.of(key)])));
        kept
    })?;
    let mut kept: Vec<T::Key> = kept.concat();
    let count = kept.len();
    sort_keys(runtime, &mut kept, count)?;
    for (result, &rank) in results.iter_mut().zip(ranks) {
        let bucket = bucket_of(rank);
        *result =
            T::from_key(kept[kept.partition_point(|&key| buckets.of(key) < bucket) + rank - ends[bucket]]);
    }
    Ok(())
}
