//! A run's snapshots from the last to the first, with room for only some of them.
//!
//! What does not fit is computed again from checkpoints, which are placed by the binomial rule: with `c` of them
//! and `r` passes, `C(c + r, r)` stretches of snapshots can be had.

use std::ops::Range;

use crate::error::Result;

/// Past so many passes over the run, more memory is asked for.
const MOST_PASSES: usize = 8;

/// A run that passes snapshot after snapshot.
pub trait Film {
    /// Goes to a checkpoint, or back to the start.
    fn resume(&mut self, checkpoint: Option<usize>) -> Result<()>;
    /// Runs on until a snapshot.
    fn run_to(&mut self, snapshot: usize) -> Result<()>;
    fn save(&mut self, checkpoint: usize) -> Result<()>;
    /// Copies the field into a frame.
    fn expose(&mut self, frame: usize) -> Result<()>;
    /// Uses a snapshot, which is in a frame.
    fn show(&mut self, snapshot: usize, frame: usize) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replay {
    snapshots: usize,
    pub frames: usize,
    pub checkpoints: usize,
    passes: usize,
}

fn stretches(checkpoints: usize, passes: usize) -> usize {
    (1..=passes).fold(1_usize, |ways, pass| ways.saturating_mul(checkpoints + pass) / pass)
}

impl Replay {
    /// Every way to do it, with the fewest passes first.
    fn ways(snapshots: usize) -> impl Iterator<Item = Self> {
        (0..MOST_PASSES).flat_map(move |passes| {
            let most = if passes == 0 { 0 } else { 2 * snapshots.isqrt() };
            (0..=most).map(move |checkpoints| {
                let frames = snapshots.div_ceil(stretches(checkpoints, passes));
                Self { snapshots, frames, checkpoints, passes }
            })
        })
    }

    /// `sizes` are those of a frame and of a checkpoint.
    fn bytes(&self, sizes: [u64; 2]) -> u64 {
        self.frames as u64 * sizes[0] + self.checkpoints as u64 * sizes[1]
    }

    pub fn least_bytes(snapshots: usize, sizes: [u64; 2]) -> u64 {
        Self::ways(snapshots).map(|way| way.bytes(sizes)).min().unwrap_or(0)
    }

    /// The smallest of the quickest ways within `bytes`, or else the smallest of all.
    pub fn within(snapshots: usize, sizes: [u64; 2], bytes: u64) -> Self {
        let rank =
            |way: &Self| (if way.bytes(sizes) <= bytes { way.passes } else { usize::MAX }, way.bytes(sizes));
        Self::ways(snapshots).min_by_key(rank).expect("there is a way with no checkpoint")
    }

    pub fn play(&self, film: &mut impl Film) -> Result<()> {
        self.reverse(film, 0..self.snapshots, 0, self.passes)
    }

    /// The last of the checkpoints that are `taken` is at or before the first snapshot.
    fn reverse(
        &self,
        film: &mut impl Film,
        mut snapshots: Range<usize>,
        taken: usize,
        mut passes: usize,
    ) -> Result<()> {
        while snapshots.len() > self.frames {
            // The later part has a checkpoint fewer, and the earlier a pass fewer.
            let later = self.frames.saturating_mul(stretches(self.checkpoints - taken - 1, passes));
            let middle = snapshots.end.saturating_sub(later).max(snapshots.start + self.frames);
            film.resume(taken.checked_sub(1))?;
            film.run_to(middle)?;
            film.save(taken)?;
            self.reverse(film, middle..snapshots.end, taken + 1, passes)?;
            (snapshots.end, passes) = (middle, passes - 1);
        }
        film.resume(taken.checked_sub(1))?;
        for (frame, snapshot) in snapshots.clone().enumerate() {
            film.run_to(snapshot)?;
            film.expose(frame)?;
        }
        snapshots.enumerate().rev().try_for_each(|(frame, snapshot)| film.show(snapshot, frame))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A run whose field is the number of the snapshot that it has reached.
    #[derive(Default)]
    struct Counter {
        at: usize,
        checkpoints: Vec<usize>,
        frames: Vec<usize>,
        shown: Vec<usize>,
        work: usize,
    }

    impl Film for Counter {
        fn resume(&mut self, checkpoint: Option<usize>) -> Result<()> {
            self.at = checkpoint.map_or(0, |number| self.checkpoints[number]);
            Ok(())
        }

        fn run_to(&mut self, snapshot: usize) -> Result<()> {
            self.work += snapshot.checked_sub(self.at).expect("a run goes only forwards");
            self.at = snapshot;
            Ok(())
        }

        fn save(&mut self, checkpoint: usize) -> Result<()> {
            self.checkpoints[checkpoint] = self.at;
            Ok(())
        }

        fn expose(&mut self, frame: usize) -> Result<()> {
            self.frames[frame] = self.at;
            Ok(())
        }

        fn show(&mut self, snapshot: usize, frame: usize) -> Result<()> {
            assert_eq!(self.frames[frame], snapshot);
            self.shown.push(snapshot);
            Ok(())
        }
    }

    #[test]
    fn every_snapshot_is_shown_backwards_within_the_memory_and_the_passes() {
        let sizes = [1, 3];
        for snapshots in (1..40).chain([100, 517, 1000]) {
            for bytes in Replay::least_bytes(snapshots, sizes)..=snapshots.min(150) as u64 {
                let way = Replay::within(snapshots, sizes, bytes);
                let mut film = Counter {
                    checkpoints: vec![0; way.checkpoints],
                    frames: vec![0; way.frames],
                    ..Counter::default()
                };
                way.play(&mut film).unwrap();
                assert_eq!(film.shown, (0..snapshots).rev().collect::<Vec<_>>());
                assert!(way.bytes(sizes) <= bytes && film.work <= (way.passes + 1) * snapshots, "{way:?}");
            }
        }
        // Two passes over n snapshots need 2 sqrt(3 n) - 3 frames' worth.
        assert_eq!(
            [1200, 1199, 117, 116].map(|bytes| Replay::within(1200, sizes, bytes).passes),
            [0, 1, 1, 2]
        );
    }
}
