//! Large windows: a tile is sorted once, and the window becomes a set of ranks, one bit each.
//!
//! The window snakes through the tile, so a step changes one face of it, and the median moves only a few ranks.

use bytemuck::Zeroable;

use super::cpu::Ordered;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::signal::window::Layout;

/// The ranks in the window, and how many of them lie in the words before `word`.
struct Members {
    bits: Vec<u64>,
    word: usize,
    before: usize,
}

impl Members {
    fn add(&mut self, rank: u32) {
        let word = rank as usize / 64;
        self.bits[word] |= 1 << (rank % 64);
        self.before += usize::from(word < self.word);
    }

    fn remove(&mut self, rank: u32) {
        let word = rank as usize / 64;
        self.bits[word] &= !(1 << (rank % 64));
        self.before -= usize::from(word < self.word);
    }

    /// The member that has `place` others below it.
    fn select(&mut self, place: usize) -> usize {
        while self.before > place {
            self.word -= 1;
            self.before -= self.bits[self.word].count_ones() as usize;
        }
        while self.before + self.bits[self.word].count_ones() as usize <= place {
            self.before += self.bits[self.word].count_ones() as usize;
            self.word += 1;
        }
        let bits = (self.before..place).fold(self.bits[self.word], |bits, _| bits & (bits - 1));
        self.word * 64 + bits.trailing_zeros() as usize
    }
}

pub fn median<T: Ordered>(runtime: &Runtime, layout: &Layout, input: &[T], output: &mut [T]) -> Result<()> {
    let [planes, tap_rows, tap_columns] = layout.taps();
    let fill = layout.fill.map(|value| T::rounded(value).key());
    // A larger tile has less margin to sort, but its window is a sparser set.
    let size = [tap_rows, tap_columns].map(|taps| 4 * taps - 3);
    layout.for_each_tile(runtime, output, size, |(): &mut (), tile| {
        let (rows, width) = tile.values.dim();
        let pitch = width + tap_columns - 1;
        let area = (rows + tap_rows - 1) * pitch;
        let mut staged = vec![T::Key::zeroed(); planes * area];
        for (plane, staged) in staged.chunks_exact_mut(area).enumerate() {
            let [first, row, column] = tile.corner;
            layout.stage(input, tile.item, [first + plane, row, column], staged, pitch, fill, T::key);
        }
        let mut sorted: Vec<(T::Key, u32)> = staged.into_iter().zip(0..).collect();
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let mut ranks = vec![0_u32; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&(_, place), rank)| ranks[place as usize] = rank);

        // Most steps go along the window's longer side, whose face is the smaller.
        let (taps, strides, counts) = ([tap_rows, tap_columns], [pitch, 1], [rows, width]);
        let [slow, fast] = if tap_rows > tap_columns { [1, 0] } else { [0, 1] };
        let faces = [1, 0].map(|across: usize| {
            let offset = |k: usize| k / taps[across] * area + k % taps[across] * strides[across];
            (0..planes * taps[across]).map(offset).collect::<Vec<_>>()
        });
        let mut members = Members { bits: vec![0; sorted.len().div_ceil(64)], word: 0, before: 0 };
        for layer in 0..taps[fast] {
            faces[fast].iter().for_each(|offset| members.add(ranks[layer * strides[fast] + offset]));
        }
        let mut at = [0, 0];
        for step in 1..=rows * width {
            let median = sorted[members.select(planes * tap_rows * tap_columns / 2)].0;
            tile.values[at] = T::from_key(median);
            if step == rows * width {
                break;
            }
            let axis = if step % counts[fast] == 0 { slow } else { fast };
            if axis == slow {
                runtime.check_interrupt()?;
            }
            let (corner, stride) = (at[0] * pitch + at[1], strides[axis]);
            let (leaving, entering);
            if axis == slow || at[slow] % 2 == 0 {
                (leaving, entering, at[axis]) = (corner, corner + taps[axis] * stride, at[axis] + 1);
            } else {
                (leaving, entering, at[axis]) =
                    (corner + (taps[axis] - 1) * stride, corner - stride, at[axis] - 1);
            }
            for offset in &faces[axis] {
                members.remove(ranks[leaving + offset]);
                members.add(ranks[entering + offset]);
            }
        }
        Ok(())
    })
}
