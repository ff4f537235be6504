//! Numbers as integers that compare in the same order, with every NaN last.

use bytemuck::Pod;

use crate::array::Element;
use crate::runtime::simd::Lanes;

pub trait Key: Pod + Ord + Send + Sync + Into<i64> {
    const FIRST: Self;
    const LAST: Self;
    type Vector<S: Lanes>: Pod;

    /// The lesser and the greater in each lane.
    fn in_order<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> [Self::Vector<S>; 2];
}

impl Key for i32 {
    const FIRST: Self = Self::MIN;
    const LAST: Self = Self::MAX;
    type Vector<S: Lanes> = S::i32s;

    #[inline(always)]
    fn in_order<S: Lanes>(simd: S, a: S::i32s, b: S::i32s) -> [S::i32s; 2] {
        [simd.min_i32s(a, b), simd.max_i32s(a, b)]
    }
}

impl Key for i64 {
    const FIRST: Self = Self::MIN;
    const LAST: Self = Self::MAX;
    type Vector<S: Lanes> = S::i64s;

    // Only AVX-512 has a minimum of 64-bit lanes.
    #[inline(always)]
    fn in_order<S: Lanes>(simd: S, a: S::i64s, b: S::i64s) -> [S::i64s; 2] {
        let swaps = simd.greater_than_i64s(a, b);
        [simd.select_i64s(swaps, b, a), simd.select_i64s(swaps, a, b)]
    }
}

pub trait Ordered: Element + Pod {
    /// Of the same size.
    type Key: Key;

    fn key(self) -> Self::Key;

    fn from_key(key: Self::Key) -> Self;

    /// The same for values that compare equal, as the two zeros do.
    #[inline(always)]
    fn tie_key(self) -> Self::Key {
        self.key()
    }
}

impl Ordered for i64 {
    type Key = Self;

    #[inline(always)]
    fn key(self) -> Self {
        self
    }

    #[inline(always)]
    fn from_key(key: Self) -> Self {
        key
    }
}

macro_rules! ordered_float {
    ($float:ty, $key:ty) => {
        impl Ordered for $float {
            type Key = $key;

            #[inline(always)]
            fn key(self) -> $key {
                let bits = self.to_bits().cast_signed();
                if self.is_nan() { <$key>::MAX } else { bits ^ (bits >> (<$key>::BITS - 1) & <$key>::MAX) }
            }

            #[inline(always)]
            fn from_key(key: $key) -> Self {
                Self::from_bits((key ^ (key >> (<$key>::BITS - 1) & <$key>::MAX)).cast_unsigned())
            }

            #[inline(always)]
            fn tie_key(self) -> $key {
                (self + 0.0).key()
            }
        }
    };
}

ordered_float!(f32, i32);
ordered_float!(f64, i64);

/// Shares a range of keys evenly among a power of two of buckets, or fewer.
#[derive(Clone, Copy)]
pub struct Buckets {
    least: i64,
    /// The low bits of a key, which have no say in its bucket.
    pub shift: u32,
    pub count: usize,
}

impl Buckets {
    pub fn new([least, most]: [i64; 2], bits: u32) -> Self {
        let shift = (u64::BITS - most.abs_diff(least).leading_zeros()).saturating_sub(bits);
        Self { least, shift, count: (most.abs_diff(least) >> shift) as usize + 1 }
    }

    #[inline(always)]
    pub fn of(self, key: impl Key) -> usize {
        (key.into().wrapping_sub(self.least).cast_unsigned() >> self.shift) as usize
    }

    #[inline(always)]
    pub fn sizes<K: Key>(self, keys: impl Iterator<Item = K>) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        keys.for_each(|key| sizes[self.of(key)] += 1);
        sizes
    }
}

/// The least and the greatest.
#[inline(always)]
pub fn extremes<K: Key>(keys: impl Iterator<Item = K>) -> [i64; 2] {
    let (mut least, mut most) = (K::LAST, K::FIRST);
    for key in keys {
        (least, most) = (least.min(key), most.max(key));
    }
    [least.into(), most.into()]
}

/// The extremes of several parts together.
pub fn widest(parts: Vec<[i64; 2]>) -> [i64; 2] {
    parts.into_iter().fold([i64::MAX, i64::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
