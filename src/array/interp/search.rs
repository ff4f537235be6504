//! Counts the thresholds, in rising order, that come before each of many values.

use std::hint::select_unpredictable;

use crate::array::Element;

/// Values whose searches advance together, so that their loads overlap.
pub const BLOCK: usize = 64;

pub trait Real: Element + PartialOrd {
    fn as_f64(self) -> f64;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.as_f64().is_nan()
    }
}

impl Real for f32 {
    #[inline(always)]
    fn as_f64(self) -> f64 {
        self.into()
    }
}

impl Real for f64 {
    #[inline(always)]
    fn as_f64(self) -> f64 {
        self
    }
}

impl Real for i64 {
    #[inline(always)]
    fn as_f64(self) -> f64 {
        self as f64
    }
}

/// A type in which tables are kept. A threshold rounded the right way sorts values just as the exact one does.
pub trait Float: Real + bytemuck::Pod + ndarray::NdFloat {
    fn nearest(value: f64) -> Self;
    fn at_least(value: f64) -> Self;

    fn at_most(value: f64) -> Self {
        -Self::at_least(-value)
    }
}

impl Float for f32 {
    fn nearest(value: f64) -> Self {
        value as Self
    }

    fn at_least(value: f64) -> Self {
        let near = value as Self;
        if f64::from(near) < value { near.next_up() } else { near }
    }
}

impl Float for f64 {
    fn nearest(value: f64) -> Self {
        value
    }

    fn at_least(value: f64) -> Self {
        value
    }
}

/// A straight line through the thresholds, which narrows a search: the count for `x` is from
/// `floor((x - origin) * scale + offset)` to `window` more. Even spacing leaves one comparison.
#[derive(Clone, Copy)]
pub struct Guide {
    pub origin: f64,
    pub scale: f64,
    pub offset: f64,
    pub window: usize,
}

impl Guide {
    pub fn none(thresholds: usize) -> Self {
        Self { origin: 0.0, scale: 0.0, offset: 0.0, window: thresholds }
    }

    pub fn new<T: Real>(thresholds: &[T]) -> Self {
        let count = thresholds.len();
        let [first, .., last] = thresholds else { return Self::none(count) };
        let (origin, scale) = (first.as_f64(), (count - 1) as f64 / (last.as_f64() - first.as_f64()));
        if !(1e-30..1e30).contains(&scale) || count > i32::MAX as usize {
            return Self::none(count);
        }
        let misses =
            thresholds.iter().enumerate().map(|(k, at)| ((at.as_f64() - origin) * scale - k as f64).abs());
        // With room for the rounding of float32.
        let miss = misses.fold(0.0, f64::max) + 1e-6 * count as f64;
        Self { origin, scale, offset: 1.0 - miss, window: ((1.0 + 2.0 * miss) as usize).min(count) }
    }

    /// For each of at most [`BLOCK`] values, how many thresholds are before it. NaN gets a count of no meaning.
    #[inline(always)]
    pub fn counts<T: Real>(
        &self,
        thresholds: &[T],
        values: &[T],
        is_before: impl Fn(T, T) -> bool,
    ) -> [usize; BLOCK] {
        let (mut counts, room) = ([0; BLOCK], (thresholds.len() - self.window).min(i32::MAX as usize) as f64);
        if room > 0.0 {
            for (count, value) in counts.iter_mut().zip(values) {
                let guess = (value.as_f64() - self.origin) * self.scale + self.offset;
                let guess = if guess > 0.0 { if guess < room { guess } else { room } } else { 0.0 };
                // SAFETY: it is from 0 to `room`, which fits an i32, and not NaN.
                *count = unsafe { guess.to_int_unchecked::<i32>() } as usize;
            }
        }
        let mut size = self.window;
        while size > 0 {
            let half = (size / 2).max(1);
            for (count, &value) in counts.iter_mut().zip(values) {
                *count = select_unpredictable(
                    is_before(thresholds[*count + half - 1], value),
                    *count + half,
                    *count,
                );
            }
            size -= half;
        }
        counts
    }
}
