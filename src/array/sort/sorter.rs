//! Sorts keys on the CPU. Their leading bits split them into short runs, and a sorting network orders those.

use std::ops::Range;

use rayon::prelude::*;

use super::keys::{Buckets, Key, extremes, widest};
use super::network::Network;
use crate::array::along::vectorised;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::Vectors;

/// The network's cost for each key grows with the length of a run, so longer ones are split first.
pub const RUN: usize = 2048;
/// Small buckets are joined up to this length.
const SHORT_RUN: usize = 64;
/// More buckets than this have more open ends than the cache holds.
const MOST_BITS: u32 = 11;
/// Keys enough to be worth sharing among threads.
pub const SHARED: usize = 1 << 18;

/// One thread's working memory.
pub struct Sorter<K> {
    spare: Vec<K>,
}

impl<K: Key> Sorter<K> {
    pub fn new() -> Self {
        Self { spare: Vec::new() }
    }

    pub fn sort_lanes(&mut self, keys: &mut [K], length: usize) {
        let (mut ranges, mut runs) = (Vec::new(), Vec::new());
        for start in (0..keys.len()).step_by(length) {
            ranges.push(start..start + length);
            while let Some(range) = ranges.pop() {
                if range.len() > RUN {
                    let sizes = self.split(&mut keys[range.clone()]);
                    ranges.extend(gathered(&sizes, range.start, SHORT_RUN));
                } else if range.len() > 1 {
                    runs.push(range);
                }
            }
        }
        // Runs that share a vector take as long as the longest.
        runs.sort_unstable_by_key(Range::len);
        Vectors::widest().run(Network { keys, runs: &runs });
    }

    /// Moves keys into buckets, and gives the sizes of those if they still need sorting.
    fn split(&mut self, keys: &mut [K]) -> Vec<usize> {
        let bits = (keys.len().ilog2() - 3).min(MOST_BITS);
        let mut range = [0; 2];
        vectorised(
            #[inline(always)]
            || range = extremes(keys.iter().copied()),
        );
        let buckets = Buckets::new(range, bits);
        let sizes = buckets.sizes(keys.iter().copied());
        let mut ends: Vec<usize> =
            sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
        self.spare.clear();
        self.spare.extend_from_slice(keys);
        for &key in &self.spare {
            let end = &mut ends[buckets.of(key)];
            keys[*end] = key;
            *end += 1;
        }
        if buckets.shift == 0 { Vec::new() } else { sizes }
    }
}

/// Neighbouring buckets joined into ranges of at most `most` keys, where they are small enough.
fn gathered(sizes: &[usize], mut start: usize, most: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut end) = (Vec::new(), start);
    for size in sizes {
        if end + size - start > most && end > start {
            ranges.push(start..end);
            start = end;
        }
        end += size;
    }
    ranges.push(start..end);
    ranges
}

/// Sorts one long lane with all the threads of the current pool. `spare` is as long as `keys`.
pub fn sort_together<K: Key>(runtime: &Runtime, keys: &mut [K], spare: &mut [K]) -> Result<()> {
    let share = keys.len().div_ceil(4 * rayon::current_num_threads()).clamp(1, 16 * SHARED);
    let copy = |(part, spare): (&[K], &mut [K])| {
        let mut range = [0; 2];
        vectorised(
            #[inline(always)]
            || range = extremes(part.iter().copied()),
        );
        spare.copy_from_slice(part);
        runtime.check_interrupt().map(|()| range)
    };
    let ranges = keys.par_chunks(share).zip(spare.par_chunks_mut(share)).map(copy).collect::<Result<_>>()?;
    let buckets = Buckets::new(widest(ranges), MOST_BITS);
    let shares: Vec<_> = spare.par_chunks(share).map(|part| buckets.sizes(part.iter().copied())).collect();

    // Each thread's part gets its own stretch of every bucket.
    let mut places: Vec<Vec<_>> = shares.iter().map(|_| Vec::with_capacity(buckets.count)).collect();
    let (mut sizes, mut rest) = (vec![0; buckets.count], &mut *keys);
    for (bucket, size) in sizes.iter_mut().enumerate() {
        for (share, places) in shares.iter().zip(&mut places) {
            places.push(rest.split_off_mut(..share[bucket]).unwrap_or_default().iter_mut());
            *size += share[bucket];
        }
    }
    spare.par_chunks(share).zip(places).try_for_each(|(part, mut places)| {
        for &key in part {
            if let Some(place) = places[buckets.of(key)].next() {
                *place = key;
            }
        }
        runtime.check_interrupt()
    })?;
    if buckets.shift == 0 {
        return Ok(());
    }

    let (mut keys, mut spare) = (keys, spare);
    let ranges = gathered(&sizes, 0, SHARED / 16).into_iter();
    let parts: Vec<_> = ranges
        .filter_map(|range| keys.split_off_mut(..range.len()).zip(spare.split_off_mut(..range.len())))
        .collect();
    parts.into_par_iter().try_for_each_init(Sorter::new, |sorter, (keys, spare)| {
        if keys.len() > 4 * SHARED {
            return sort_together(runtime, keys, spare);
        }
        sorter.sort_lanes(keys, keys.len().max(1));
        runtime.check_interrupt()
    })
}
