//! Batcher's bitonic network, which sorts several short runs at once, each in its own lane of a vector.

use std::ops::Range;

use bytemuck::Zeroable;

use super::keys::Key;
use crate::runtime::simd::{Kernel, Lanes};

pub struct Network<'a, K> {
    pub keys: &'a mut [K],
    /// Shortest first.
    pub runs: &'a [Range<usize>],
}

impl<K: Key> Kernel for Network<'_, K> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let width = size_of::<K::Vector<S>>() / size_of::<K>();
        let mut rows = Vec::new();
        for runs in self.runs.chunks(width) {
            if width == 1 || runs.len() == 1 {
                self.keys[runs[0].clone()].sort_unstable();
                continue;
            }
            rows.resize(runs[runs.len() - 1].len().next_multiple_of(8), K::Vector::<S>::zeroed());
            let table: &mut [K] = bytemuck::cast_slice_mut(&mut rows);
            table.fill(K::LAST);
            for (run, lane) in runs.iter().zip(0..width) {
                for (row, &key) in table.chunks_exact_mut(width).zip(&self.keys[run.clone()]) {
                    row[lane] = key;
                }
            }
            sort_rows::<K, S>(simd, &mut rows);
            let table: &[K] = bytemuck::cast_slice(&rows);
            for (run, lane) in runs.iter().zip(0..width) {
                for (row, key) in table.chunks_exact(width).zip(&mut self.keys[run.clone()]) {
                    *key = row[lane];
                }
            }
        }
    }
}

/// Takes a multiple of eight rows. Every exchange puts the lesser key first, so the rows that would fill a power
/// of two can be left out, as if they held the greatest key.
#[inline(always)]
fn sort_rows<K: Key, S: Lanes>(simd: S, rows: &mut [K::Vector<S>]) {
    macro_rules! in_registers {
        ($($low:literal $high:literal),*) => {
            for eight in rows.as_chunks_mut::<8>().0 {
                let mut held = *eight;
                $([held[$low], held[$high]] = K::in_order(simd, held[$low], held[$high]);)*
                *eight = held;
            }
        };
    }
    in_registers!(0 1, 2 3, 4 5, 6 7, 0 2, 1 3, 4 6, 5 7, 1 2, 5 6, 0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    let mut sorted = 8;
    while sorted < rows.len() {
        let mut gap = sorted;
        while gap >= 8 {
            for part in rows.chunks_mut(2 * gap) {
                let Some((lows, highs)) = part.split_at_mut_checked(gap) else { break };
                for (index, highs) in highs.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                    // Two sorted halves meet as mirror images.
                    if gap == sorted {
                        for (low, high) in lows[gap - 8 - 8 * index..][..8].iter_mut().rev().zip(highs) {
                            [*low, *high] = K::in_order(simd, *low, *high);
                        }
                    } else {
                        for (low, high) in lows[8 * index..][..8].iter_mut().zip(highs) {
                            [*low, *high] = K::in_order(simd, *low, *high);
                        }
                    }
                }
            }
            gap /= 2;
        }
        in_registers!(0 4, 1 5, 2 6, 3 7, 0 2, 1 3, 4 6, 5 7, 0 1, 2 3, 4 5, 6 7);
        sorted *= 2;
    }
}
