//! The threads and vector instructions that one stage on the CPU may use.

use rayon::prelude::*;

use crate::runtime::simd::Vectors;

#[derive(Clone, Copy)]
pub struct Cores {
    pub vectors: Vectors,
    /// With more than one, the stage runs inside the engine's pool. Small grids and shots side by side get one.
    pub threads: usize,
}

impl Cores {
    /// Works on every part, with denormal numbers taken as zero, and says whether each gave true.
    pub fn all<T: Send>(self, parts: Vec<T>, work: impl Fn(T) -> bool + Sync) -> bool {
        let flushed = |part| without_denormals(|| work(part));
        if self.threads == 1 {
            return parts.into_iter().map(flushed).filter(|&done| !done).count() == 0;
        }
        parts.into_par_iter().with_max_len(1).map(flushed).reduce(|| true, |a, b| a & b)
    }
}

/// A wave's tails decay through the denormal numbers, on which x86 cores are up to a hundred times slower.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
pub fn without_denormals<T>(work: impl FnOnce() -> T) -> T {
    use std::arch::asm;

    const FLUSH_RESULTS_AND_INPUTS: u32 = 0x8040;
    struct Restore(u32);
    fn set(mode: u32) {
        // SAFETY: only the two flush bits differ from the thread's own mode. They change no result that is
        // a normal number, and no memory access depends on the floats of a field.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
    impl Drop for Restore {
        fn drop(&mut self) {
            set(self.0);
        }
    }
    let mut saved = Restore(0);
    // SAFETY: it writes the four bytes that it is given.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut saved.0, options(nostack)) };
    set(saved.0 | FLUSH_RESULTS_AND_INPUTS);
    work()
}

#[cfg(not(target_arch = "x86_64"))]
pub fn without_denormals<T>(work: impl FnOnce() -> T) -> T {
    work()
}
