//! The addresses of a cell's neighbours along an axis, from few registers.
//!
//! Left alone, the compiler keeps an address for each of a stencil's 25 cells, and loads most of them from the stack
//! in every turn of a loop. A processor can add a stride once, twice or four times as part of a load.

use crate::waves::fdtd::acoustic::stencil::REACH;

const _: () = assert!(REACH == 4, "`Column::at` has a case for each distance");

/// The bytes from a cell to some others along an axis.
#[derive(Clone, Copy)]
pub struct Stride {
    once: usize,
    thrice: usize,
    /// Negative, to the furthest cell before it.
    back: usize,
}

impl Stride {
    #[inline(always)]
    pub fn new(floats: usize) -> Self {
        let once = size_of::<f32>() * floats;
        let [once, thrice, back] = [once, 3 * once, (REACH * once).wrapping_neg()].map(opaque_number);
        Self { once, thrice, back }
    }
}

#[derive(Clone, Copy)]
pub struct Column {
    first: *const f32,
    centre: *const f32,
    stride: Stride,
}

impl Column {
    #[inline(always)]
    pub fn new(centre: *const f32, stride: Stride) -> Self {
        Self { first: opaque(centre.wrapping_byte_add(stride.back)), centre, stride }
    }

    /// Along z the distances are constants, which need no register.
    #[inline(always)]
    pub fn along_row(centre: *const f32) -> Self {
        let once = size_of::<f32>();
        Self { first: centre.wrapping_sub(REACH), centre, stride: Stride { once, thrice: 3 * once, back: 0 } }
    }

    /// The cell that is so many `away`, up to `REACH` on either side.
    #[inline(always)]
    pub fn at(self, away: isize) -> *const f32 {
        let (from, count) = if away < 0 { (self.first, away + REACH as isize) } else { (self.centre, away) };
        match count {
            0 => from,
            1 => from.wrapping_byte_add(self.stride.once),
            2 => from.cast::<[u8; 2]>().wrapping_add(self.stride.once).cast(),
            3 => from.wrapping_byte_add(self.stride.thrice),
            _ => from.cast::<[u8; 4]>().wrapping_add(self.stride.once).cast(),
        }
    }
}

macro_rules! opaque {
    ($($name:ident $kind:ty),*) => {$(
        /// The same value, of which the compiler then knows nothing.
        #[inline(always)]
        #[allow(unused_mut, clippy::pointers_in_nomem_asm_block)]
        pub fn $name(mut value: $kind) -> $kind {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: it is no instruction at all.
            unsafe {
                std::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
            }
            value
        }
    )*};
}

opaque!(opaque *const f32, opaque_number usize);
