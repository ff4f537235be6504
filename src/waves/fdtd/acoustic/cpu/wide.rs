//! Two vectors that go through a loop together, sharing its addresses and constants, or one that fills a cache line.

use std::ops::{Add, Mul, Sub};

use crate::runtime::simd::Lanes;
use crate::waves::floats::LINE;

#[derive(Clone, Copy)]
pub struct Wide<S: Lanes>(S, [S::f32s; 2]);

impl<S: Lanes> Wide<S> {
    const IS_PAIR: bool = 2 * S::COUNT <= LINE;
    pub const COUNT: usize = if Self::IS_PAIR { 2 * S::COUNT } else { S::COUNT };

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(simd, [simd.splat_f32s(value); 2])
    }

    /// # Safety
    /// There are `COUNT` floats to read.
    #[inline(always)]
    pub unsafe fn read(simd: S, from: *const f32) -> Self {
        let from = from.cast::<S::f32s>();
        // SAFETY: the caller's promise.
        unsafe { Self(simd, [from.read_unaligned(), from.add(usize::from(Self::IS_PAIR)).read_unaligned()]) }
    }

    /// # Safety
    /// There are `COUNT` floats to write.
    #[inline(always)]
    pub unsafe fn write(self, to: *mut f32) {
        let to = to.cast::<S::f32s>();
        // SAFETY: the caller's promise.
        unsafe {
            to.write_unaligned(self.1[0]);
            if Self::IS_PAIR {
                to.add(1).write_unaligned(self.1[1]);
            }
        }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let Self(simd, [a, b]) = self;
        Self(
            simd,
            [
                simd.mul_add_e_f32s(a, factor.1[0], addend.1[0]),
                simd.mul_add_e_f32s(b, factor.1[1], addend.1[1]),
            ],
        )
    }

    /// A `probe` of zeros stays so unless a value is not finite.
    #[inline(always)]
    pub fn probed(self, probe: S::f32s) -> S::f32s {
        let (Self(simd, [a, b]), zero) = (self, self.0.splat_f32s(0.0));
        let probe = simd.mul_add_e_f32s(a, zero, probe);
        if Self::IS_PAIR { simd.mul_add_e_f32s(b, zero, probe) } else { probe }
    }
}

macro_rules! operator {
    ($($trait:ident $method:ident $operation:ident),*) => {$(
        impl<S: Lanes> $trait for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self(simd, other): Self) -> Self {
                Self(simd, [simd.$operation(self.1[0], other[0]), simd.$operation(self.1[1], other[1])])
            }
        }
    )*};
}

operator!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s);
