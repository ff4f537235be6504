//! Discrete Fourier transforms of any length, along any axis, with NumPy's conventions.

use std::ops::Range;

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Fft,
    Ifft,
    /// Real values to the `n / 2 + 1` frequencies that are not negative.
    Rfft,
    Irfft,
}

/// Which direction is divided by the length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    #[default]
    Backward,
    Ortho,
    Forward,
}

/// An axis to transform, and the length of the signal along it. The input is cut or padded with zeros to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Along {
    pub axis: usize,
    pub n: usize,
}

/// Transforms along each axis. With a real kind, the last one listed holds the half spectrum.
pub fn transform(
    _runtime: &Runtime,
    _x: &Array,
    _kind: Kind,
    _along: &[Along],
    _norm: Norm,
) -> Result<Array> {
    bail!("transforms are not built yet")
}

/// `ifft(fft(x, n) * gain)[keep]` along one axis, in one pass.
#[derive(Clone, Debug)]
pub struct Filter {
    pub along: Along,
    /// Whether the transforms are `rfft` and `irfft`.
    pub is_real: bool,
    /// Real or complex, of any precision, with one axis: `n / 2 + 1` values if `is_real`, else `n`.
    pub gain: Array,
    /// The samples of the result that are wanted, within `0..n`.
    pub keep: Range<usize>,
}

/// The result has the precision and the axes of `x`, with the origin moved to the first sample kept.
pub fn filter(_runtime: &Runtime, _x: &Array, _filter: &Filter) -> Result<Array> {
    bail!("transforms are not built yet")
}

/// The first length from `least` up that both devices transform quickly.
pub fn next_fast_len(least: usize) -> usize {
    least.next_power_of_two()
}
