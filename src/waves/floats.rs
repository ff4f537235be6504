//! Floats on the host that start on a cache line, so that no vector load of a row straddles two.

use std::ops::{Deref, DerefMut};

use crate::array;
use crate::error::Result;
use crate::runtime::Runtime;

/// Floats in a cache line, and in the widest vector.
pub const LINE: usize = 16;

/// Buffers start at different lines of a page, since a core takes a load for a store that is whole pages away.
const STAGGERS: usize = 61;

pub struct Floats {
    all: Vec<f32>,
    first: usize,
    length: usize,
}

impl Floats {
    /// Values of no meaning.
    pub fn blank(runtime: &Runtime, length: usize) -> Result<Self> {
        let all = array::blank::<f32>(runtime, &[length + STAGGERS * LINE])?;
        let address = all.as_ptr().addr();
        Ok(Self {
            first: address.wrapping_neg() % (4 * LINE) / 4 + (address >> 12) % STAGGERS * LINE,
            all,
            length,
        })
    }

    pub fn zeros(runtime: &Runtime, length: usize) -> Result<Self> {
        let mut floats = Self::blank(runtime, length)?;
        floats.fill(0.0);
        Ok(floats)
    }
}

impl Deref for Floats {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.all[self.first..][..self.length]
    }
}

impl DerefMut for Floats {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.all[self.first..][..self.length]
    }
}
