//! A buffer whose rows are lent to several threads.

use std::marker::PhantomData;

use crate::runtime::simd::{Lanes, prefetch};

pub struct Shared<'a> {
    start: *mut f32,
    length: usize,
    borrow: PhantomData<&'a mut [f32]>,
}

// SAFETY: the floats are reached only through `read` and `write`, whose callers keep threads apart.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn new(buffer: &'a mut [f32]) -> Self {
        Self { start: buffer.as_mut_ptr(), length: buffer.len(), borrow: PhantomData }
    }

    #[inline(always)]
    fn vectors<S: Lanes>(&self, first: usize, count: usize) -> *mut [S::f32s] {
        const { assert!(align_of::<S::f32s>() == align_of::<f32>()) };
        assert!(first + count * S::COUNT <= self.length);
        std::ptr::slice_from_raw_parts_mut(self.start.wrapping_add(first).cast(), count)
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch(self.start.wrapping_add(index));
    }

    /// # Safety
    /// Nothing may write these floats while the result lives.
    #[inline(always)]
    pub unsafe fn read<S: Lanes>(&self, first: usize, count: usize) -> &'a [S::f32s] {
        // SAFETY: they are within the buffer and aligned, and the caller promises the rest.
        unsafe { &*self.vectors::<S>(first, count) }
    }

    /// # Safety
    /// Nothing else may use these floats while the result lives.
    #[inline(always)]
    pub unsafe fn write<S: Lanes>(&self, first: usize, count: usize) -> &'a mut [S::f32s] {
        // SAFETY: as for `read`.
        unsafe { &mut *self.vectors::<S>(first, count) }
    }
}
